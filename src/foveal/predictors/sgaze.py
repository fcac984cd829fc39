"""SGaze (Hu, Zhang, Li, Wang and Manocha, IEEE TVCG 2019): gaze from head velocity, by axis."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from foveal.core.headset import HEADSETS
from foveal.core.observation import Observation
from foveal.features.motion import limited
from foveal.features.sgaze import SGazeTerms
from foveal.geometry import Gaze

SUDDEN_MOVE_STEPS = 60
# The formula is linear in acceleration, so a jerk of the mouse would throw it off the screen.
REACH_DEG = 35.0


class Axis(NamedTuple):
    """One axis of the model. `still_deg` and `c6` are relative to the resting gaze."""

    still_dps: float
    still_deg: float
    low_dps: float
    high_dps: float
    c1: float
    c2: float
    c3: float
    c4: float
    c5: float
    c6: float


_REST = HEADSETS["vive"].resting_gaze
PUBLISHED = (
    Axis(
        0.5,
        -0.05 - _REST[0],
        -88.5,
        83.8,
        -0.0015,
        0.2491,
        0.148,
        0.0006,
        0.0344,
        0.1777 - _REST[0],
    ),
    Axis(
        0.2, -1.83 - _REST[1], -35.6, 36.0, -0.0053, 0.5293, 0.0304, 0.0, 0.0503, -2.5249 - _REST[1]
    ),
)


class SGaze:
    """It is fitted for one horizon, and gives the same answer whichever is asked for."""

    uses_saliency = True

    def __init__(self, resting_gaze: Gaze, axes: Sequence[Axis] = PUBLISHED) -> None:
        self._resting = resting_gaze
        self._axes = axes
        self._terms = SGazeTerms()
        self._earlier = [deque[float](maxlen=SUDDEN_MOVE_STEPS) for _ in axes]
        self._offset = [axis.still_deg for axis in axes]

    def observe(self, observation: Observation) -> None:
        if not math.isfinite(sum(observation.head_velocity_dps)):
            return
        terms = self._terms.step(observation)
        for index, velocity in enumerate(observation.head_velocity_dps):
            still_dps, still_deg, low_dps, high_dps, c1, c2, c3, c4, c5, c6 = self._axes[index]
            earlier = self._earlier[index]
            if abs(velocity) < still_dps:
                offset = still_deg
            elif low_dps <= velocity <= high_dps:
                salient, acceleration, mean_acceleration, deviation = terms[index::2]
                offset = (c1 * deviation + c2) * (velocity + c3 * mean_acceleration)
                offset = limited(offset + c4 * acceleration + c5 * salient + c6, REACH_DEG)
            else:
                offset = sum(earlier) / len(earlier) if earlier else still_deg
            earlier.append(offset)
            self._offset[index] = offset

    def predict(self, horizon_ms: float) -> Gaze:
        return Gaze(self._resting[0] + self._offset[0], self._resting[1] + self._offset[1])
