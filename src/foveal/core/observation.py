"""What predictors see, and their protocol."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from foveal.core.gaze import GazeSample
from foveal.geometry import Array, Gaze, Pose, Vector

GRID_HZ = 100
SALIENCY_PERIOD_S = 0.25
SALIENCY_FIELD_DEG = 35.0
MAX_HORIZON_MS = 1000.0

NO_OBJECTS = np.zeros((3, 3), np.float32)
NO_OBJECTS.flags.writeable = False


@dataclass(frozen=True, slots=True)
class Saliency:
    """A 24×24 map from 0 to 1 of the central ±35°, top row first, even in tangent space."""

    time_s: float
    arrival_s: float
    map: Array


@dataclass(frozen=True, slots=True)
class Observation:
    """What was known at one time of the 100 Hz grid.

    `head` is in tracking space. `head_velocity_dps` is +x turning right and +y looking up, and
    `head_travel_mps` is along the head's own axes. `objects` is (3, 3): the nearest visible
    animals, nearest first, as x°, y° and metres, and zeros where there are fewer. `gaze` and
    `saliency` are the newest that had arrived. Only SGaze's files have `sgaze_terms`: their own
    salient position, acceleration, mean acceleration and velocity deviation, x before y.
    """

    time_s: float
    head: Pose | None
    head_velocity_dps: tuple[float, float]
    objects: Array
    gaze: GazeSample | None = None
    saliency: Saliency | None = None
    head_travel_mps: Vector = (0.0, 0.0, 0.0)
    sgaze_terms: Sequence[float] | None = None


class Predictor(Protocol):
    """Estimates where the eyes point from what has been observed so far."""

    def observe(self, observation: Observation) -> None: ...

    def predict(self, horizon_ms: float) -> Gaze: ...


@runtime_checkable
class FollowsGaze(Protocol):
    """A predictor that takes every gaze sample as it arrives, ahead of the grid.

    `gaze_state` is "tracking", "holding" through a blink, or "lost", which widens the fovea.
    """

    gaze_state: str

    def observe_gaze(self, sample: GazeSample) -> None: ...
