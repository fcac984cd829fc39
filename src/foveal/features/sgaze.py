"""The terms of SGaze's formula, from a stream of observations."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from foveal.core.observation import GRID_HZ, Observation, Saliency
from foveal.features.salient import salient_positions_deg

DEVIATION_STEPS = 10 * GRID_HZ
# Poses slower than the grid repeat a velocity, whose next change then took all of those steps.
MAX_HELD_STEPS = 3


class _Axis:
    def __init__(self) -> None:
        self._history: deque[float] = deque()
        self._sum = self._squares = self._acceleration = 0.0
        self._held = 0

    def step(self, velocity: float) -> tuple[float, float, float]:
        """Acceleration, its mean over 20 ms, and the deviation of velocity over 10 s."""
        history, before = self._history, self._acceleration
        self._held += 1
        if history and (velocity != history[-1] or self._held > MAX_HELD_STEPS):
            self._acceleration = (velocity - history[-1]) * GRID_HZ / self._held
            self._held = 0
        history.append(velocity)
        dropped = history.popleft() if len(history) > DEVIATION_STEPS else 0.0
        self._sum += velocity - dropped
        self._squares += velocity * velocity - dropped * dropped
        variance = self._squares / len(history) - (self._sum / len(history)) ** 2
        deviation = math.sqrt(variance) if variance > 0 else 0.0
        return self._acceleration, (self._acceleration + before) / 2, deviation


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
