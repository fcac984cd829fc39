"""How the head moves, from two measured poses. The live loop and recordings share these rules."""

from typing import Any

import numpy as np

from foveal.geometry import Pose, turn_deg

# Poses closer together than this would turn tracking noise into speed.
MIN_SPAN_S = 0.009
# Across a longer silence the head's path is unknown, and it counts as still.
MAX_GAP_S = 0.15
MAX_TURN_DPS = 700.0
MAX_TRAVEL_MPS = 4.0
# Times that differ by less are the same time, whatever rounding they have been through.
TOLERANCE_S = 1e-6


def limited(value: Any, limit: float) -> Any:
    """A float or an array, kept within ±`limit`."""
    if isinstance(value, np.ndarray):
        return value.clip(-limit, limit)
    return limit if value > limit else -limit if value < -limit else value


def head_motion(before: Pose, after: Pose, span_s: Any) -> tuple[Any, Any]:
    """Turning (right, up) in °/s and travel (x, y, z) in m/s, both in the head's own frame.

    The poses' components, and so the results', are floats or arrays.
    """
    right, up = turn_deg(before.orientation, after.orientation)
    x, y, z = after.inverse().apply(before.position)
    return (
        (limited(right / span_s, MAX_TURN_DPS), limited(up / span_s, MAX_TURN_DPS)),
        (
            limited(-x / span_s, MAX_TRAVEL_MPS),
            limited(-y / span_s, MAX_TRAVEL_MPS),
            limited(-z / span_s, MAX_TRAVEL_MPS),
        ),
    )
