"""Glance's inputs: running averages of motion over many spans, then the present state.

Nothing is in world axes, so a tilted world, a recentring or a teleport changes nothing.
"""

import math
from typing import Any

import numpy as np

from foveal.core.observation import GRID_HZ, Observation
from foveal.features.last_gaze import LastGaze
from foveal.features.motion import limited
from foveal.features.timeline import Timeline
from foveal.geometry import Array, Gaze

SPANS_S = 0.01 * 2.0 ** np.arange(7)
UNIT_DEG = 10.0
# The network hands its memory to the step this many later: 25 Hz is cheaper, and reaches further.
MEMORY_STRIDE = 4

_KEPT = np.exp(-1 / (SPANS_S * GRID_HZ))
_HEAD = [
    "turn_x",
    "turn_y",
    "travel_x",
    "travel_y",
    "travel_z",
    "slow_x",
    "slow_y",
    "push_x",
    "push_y",
]
_EYES = ["gaze_step_x", "gaze_step_y", "drift_x", "drift_y", "saccade"]
_OBJECTS = ["object_x", "object_y"] * 3 + ["object_seen"] * 3 + ["object_near"] * 3
# Keeps the averages of a still head from fading into denormal numbers, which are slow.
_TRACE = 1e-9


def glance_columns(with_gaze: bool) -> list[str]:
    """What each input is. Those that end in `_x` change sign in a mirror."""
    present = [*_OBJECTS, "side_x", "has_pose"] + ["gaze_age", "gaze_x", "gaze_y"] * with_gaze
    return (_HEAD + _EYES * with_gaze) * len(SPANS_S) + present


def _soft(value: Any, knee: float) -> Any:
    """From -1 to 1, and steepest within ±`knee`: small movements are not drowned by large ones."""
    return value / (knee * knee + value * value) ** 0.5


def _head(velocity: Any, before: Any, travel: Any) -> list[Any]:
    """The signals to average, by components that are floats or arrays."""
    x, y = velocity
    turn = [x / 30, y / 30, travel[0] * 5, travel[1] * 5, travel[2] * 5, _soft(x, 15), _soft(y, 15)]
    return [*turn, _soft(x - before[0], 0.5), _soft(y - before[1], 0.5)]


def _eyes(gaze: Any, before: Any) -> list[Any]:
    x, y = gaze[0] - before[0], gaze[1] - before[1]
    return [x, y, _soft(x, 0.3), _soft(y, 0.3), _soft(x * x + y * y, 2)]


def _present(has_pose: Any, objects: Any, origin: Gaze) -> list[Any]:
    places, seen, near = [], [], []
    for x, y, distance_m in objects:
        there = (distance_m > 0) * 1.0
        places += [(x - origin[0]) * there / UNIT_DEG, (y - origin[1]) * there / UNIT_DEG]
        seen.append(there)
        near.append(there / (1 + distance_m / 5))
    # `side_x` is 1, and so -1 in mirrored training data: habits of left and right can be learned.
    return [*places, *seen, *near, 1.0, has_pose]


def _gaze(gaze: Any, age_s: Any, origin: Gaze) -> list[Any]:
    return [
        limited(age_s * 20, 1.0),
        (gaze[0] - origin[0]) / UNIT_DEG,
        (gaze[1] - origin[1]) / UNIT_DEG,
    ]


class GlanceStream:
    """Keeps the live inputs in place, as `features` (1, 1, columns)."""

    def __init__(self, resting_gaze: Gaze, with_gaze: bool) -> None:
        self._origin = resting_gaze
        self._last = LastGaze(resting_gaze) if with_gaze else None
        self._velocity = (0.0, 0.0)
        self.features = np.zeros((1, 1, len(glance_columns(with_gaze))), np.float32)
        signals = len(_HEAD + _EYES * with_gaze)
        averages, self._present = np.split(self.features[0, 0], [signals * len(SPANS_S)])
        self._averages = averages.reshape(-1, signals)
        self._kept = np.repeat(_KEPT[:, None], signals, axis=1).astype(np.float32)
        self._trace = np.full(signals, _TRACE, np.float32)

    def step(self, observation: Observation) -> None:
        motion = _head(observation.head_velocity_dps, self._velocity, observation.head_travel_mps)
        self._velocity = observation.head_velocity_dps
        present = _present(observation.head is not None, observation.objects.tolist(), self._origin)
        if last := self._last:
            before = last.gaze
            last.step(observation)
            motion += _eyes(last.gaze, before)
            present += _gaze(last.gaze, last.age_s, self._origin)
        if math.isfinite(sum(motion)):
            signals = np.array(motion, np.float32) + self._trace
            self._averages -= signals
            self._averages *= self._kept
            self._averages += signals
        if math.isfinite(sum(present)):
            self._present[:] = present


def glance_features(timeline: Timeline, with_gaze: bool) -> Array:
    """What `GlanceStream` holds at each step, (n, columns)."""
    origin, velocity = timeline.resting_gaze, timeline.velocity_dps
    motion = _head(velocity.T, np.vstack([(0, 0), velocity[:-1]]).T, timeline.travel_mps.T)
    present = _present(~np.isnan(timeline.poses[:, 0]), timeline.objects.transpose(1, 2, 0), origin)
    if with_gaze:
        gaze, age_s = timeline.last_gaze()
        motion += _eyes(gaze.T, np.vstack([origin, gaze[:-1]]).T)
        present += _gaze(gaze.T, age_s, origin)
    signals = np.stack(motion, axis=1, dtype=np.float32) + _TRACE
    averages = [_running_average(signals, kept) for kept in _KEPT.tolist()]
    return np.hstack([*averages, np.stack(np.broadcast_arrays(*present), axis=1)], dtype=np.float32)


def _running_average(signals: Array, kept: float) -> Array:
    """a[i] = kept · a[i - 1] + (1 - kept) · signals[i], doubling its reach in each pass."""
    averages, reach = signals * (1 - kept), 1
    while kept**reach > 1e-7:
        averages[reach:] += kept**reach * averages[:-reach]
        reach *= 2
    return averages
