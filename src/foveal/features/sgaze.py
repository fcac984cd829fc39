"""The terms of SGaze's formula, from a stream of observations."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from foveal.core.observation import GRID_HZ, Observation, Saliency
from foveal.features.salient import salient_positions_deg

DEVIATION_STEPS = 10 * GRID_HZ


class _Axis:
    def __init__(self) -> None:
        self._history: deque[float] = deque()
        self._sum = self._squares = 0.0

    def step(self, velocity: float) -> tuple[float, float, float]:
        """Acceleration, its mean over 20 ms, and the deviation of velocity over 10 s."""
        history = self._history
        history.append(velocity)
        dropped = history.popleft() if len(history) > DEVIATION_STEPS else 0.0
        self._sum += velocity - dropped
        self._squares += velocity * velocity - dropped * dropped
        count = len(history)
        if count < 3:
            return 0.0, 0.0, 0.0
        variance = self._squares / count - (self._sum / count) ** 2
        return (
            (velocity - history[-2]) * GRID_HZ,
            (velocity - history[-3]) * GRID_HZ / 2,
            math.sqrt(variance) if variance > 0 else 0.0,
        )


class SGazeTerms:
    """Gives `Observation.sgaze_terms`: a file's own where it has them, and else derived ones."""

    def __init__(self) -> None:
        self._x, self._y = _Axis(), _Axis()
        self._saliency: Saliency | None = None
        self._salient = [0.0, 0.0]

    def step(self, observation: Observation) -> Sequence[float]:
        if observation.sgaze_terms is not None:
            return observation.sgaze_terms
        if observation.saliency and observation.saliency is not self._saliency:
            self._saliency = observation.saliency
            self._salient = np.nan_to_num(salient_positions_deg(self._saliency.map)).tolist()
        vx, vy = observation.head_velocity_dps
        x, y = self._x.step(vx), self._y.step(vy)
        return *self._salient, x[0], y[0], x[1], y[1], x[2], y[2]
