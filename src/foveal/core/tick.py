"""The account of one frame, and the activities that are told it."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from foveal.core.foveation import Foveation
from foveal.core.frame import Frame
from foveal.core.gaze import GazeSample
from foveal.core.observation import Observation, Saliency
from foveal.core.prompt import Prompt
from foveal.geometry import Gaze


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened: a teleport, a hit, a change of settings. `details` fit in JSON."""

    time_s: float
    kind: str
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Tick:
    """All that arrived and was decided in one frame.

    `prediction` was made for `horizon_ms` ahead. `fovea` and `foveation` are what was drawn, after
    any added latency or widening. `world_time_s` is the scene's own time at `frame.time_s`,
    and stands still unless `playing`.
    """

    frame: Frame
    world_time_s: float
    gaze_samples: Sequence[GazeSample]
    saliency: Sequence[Saliency]
    observations: Sequence[Observation]
    prediction: Gaze
    horizon_ms: float
    fovea: Gaze
    foveation: Foveation
    events: Sequence[Event]
    prompt: Prompt = field(default_factory=Prompt)
    playing: bool = True


Result = TypeVar("Result")

Activity = Generator[None, Tick, Result]
"""Something that the frame loop runs: free viewing, a calibration, a study.

It sets up the stage, and each `tick = yield` waits until a frame has been shown. Activities nest
with `yield from`. When the display closes first, the generator is closed.
"""
