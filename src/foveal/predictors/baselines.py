"""The DGaze paper's baselines. None of them looks ahead, so the horizon changes nothing."""

import math

import numpy as np

from foveal.core.observation import Observation
from foveal.features.last_gaze import LastGaze
from foveal.features.timeline import Timeline
from foveal.geometry import Array, Gaze


class Constant:
    """Always the same position: `center` and `mean`."""

    def __init__(self, gaze: Gaze) -> None:
        self._gaze = gaze

    def observe(self, observation: Observation) -> None:
        pass

    def predict(self, horizon_ms: float) -> Gaze:
        return self._gaze

    def predict_timeline(self, timeline: Timeline, horizons_ms: list[float], every: int) -> Array:
        return np.broadcast_to(self._gaze, (len(horizons_ms), len(timeline), 2))[:, ::every]


class NearestObject:
    """`object`: the nearest visible animal, or the resting gaze when there is none."""

    def __init__(self, resting_gaze: Gaze) -> None:
        self._resting = self._gaze = resting_gaze

    def observe(self, observation: Observation) -> None:
        x, y, distance_m = observation.objects[0].tolist()
        self._gaze = Gaze(x, y) if distance_m > 0 and math.isfinite(x + y) else self._resting

    def predict(self, horizon_ms: float) -> Gaze:
        return self._gaze

    def predict_timeline(self, timeline: Timeline, horizons_ms: list[float], every: int) -> Array:
        nearest = timeline.objects[::every, 0]
        gaze = np.where(nearest[:, 2:] > 0, nearest[:, :2], self._resting)
        return np.stack([gaze] * len(horizons_ms))


class Hold:
    """`hold`, the paper's Gaze baseline: the last valid gaze, and the resting gaze before any."""

    needs_gaze = True

    def __init__(self, resting_gaze: Gaze) -> None:
        self._last = LastGaze(resting_gaze)

    def observe(self, observation: Observation) -> None:
        self._last.step(observation)

    def predict(self, horizon_ms: float) -> Gaze:
        return self._last.gaze

    def predict_timeline(self, timeline: Timeline, horizons_ms: list[float], every: int) -> Array:
        return np.stack([timeline.last_gaze()[0][::every]] * len(horizons_ms))
