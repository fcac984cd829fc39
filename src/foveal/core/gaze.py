"""Measured gaze, and the protocol of its sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from foveal.core.clock import Clock
from foveal.core.frame import Frame
from foveal.core.headset import Headset
from foveal.core.prompt import Prompt
from foveal.geometry import Array, Gaze

MAX_GAZE_DEG = 80.0  # no eye turns so far


class GazeSource(StrEnum):
    """Whose gaze it is. Different sources are never pooled."""

    PERSON = "person"
    MOUSE = "mouse"
    SIMULATED = "simulated"


# Samples are never changed, but are not frozen: that makes them five times as slow to build.
@dataclass(slots=True)
class EyeDetail:
    """What some trackers tell about one eye; NaN where they do not."""

    gaze: Gaze
    pupil_mm: float = float("nan")
    openness: float = float("nan")


@dataclass(slots=True)
class GazeSample:
    """One measurement, on the run's clock.

    `time_s` is the capture time that the tracker reports, before its delay is taken off.
    `requested_s` is the time that was asked for, where a tracker is asked. `raw` is the gaze
    before calibration, if one was applied.
    """

    time_s: float
    arrival_s: float
    gaze: Gaze
    valid: bool = True
    raw: Gaze | None = None
    requested_s: float | None = None
    left: EyeDetail | None = None
    right: EyeDetail | None = None


@dataclass(frozen=True, slots=True)
class Sight:
    """What is before the eyes. `objects` is as in `Observation`."""

    frame: Frame
    prompt: Prompt
    objects: Array


class EyeGazePort(Protocol):
    """A display's own eye tracker."""

    def require(self) -> None:
        """Raise `FovealError`, with the remedy, unless the system reports gaze."""

    def samples(self) -> Sequence[GazeSample]:
        """What was read since the last call, and the gaze now; oldest first, with repeats."""


@dataclass(frozen=True)
class TrackerContext:
    """What a tracker is made with. `eye_gaze` is `None` outside OpenXR."""

    clock: Clock
    headset: Headset
    display: str
    seed: int = 0
    participant: str | None = None
    eye_gaze: EyeGazePort | None = None


class Tracker(Protocol):
    """A source of gaze. `delay_ms` is how far its samples lag the eyes.

    It may also have `calibrated`, true where a calibration would mean nothing;
    `needs_calibration`, true where it gives no gaze without one; `threshold_deg`, its own pass mark
    for validation; and `state`, a few words for the operator.
    """

    name: str
    source: GazeSource
    delay_ms: float

    def poll(self, sight: Sight) -> Sequence[GazeSample]:
        """The samples that arrived since the last call, oldest first. Never waits."""

    def close(self) -> None: ...
