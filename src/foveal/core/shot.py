"""One picture to draw."""

from dataclasses import dataclass, field

from foveal.core.foveation import Foveation
from foveal.core.headset import Eye
from foveal.core.prompt import Prompt
from foveal.core.scenery import Instances, Scenery
from foveal.geometry import Gaze, Pose


@dataclass(frozen=True, slots=True)
class Shot:
    """`head` is in world space, and `time_s` is the scene's own. No `scenery` shows as grey."""

    scenery: Scenery | None
    movers: Instances | None
    time_s: float
    head: Pose
    eyes: tuple[Eye, ...]
    fovea: Gaze
    foveation: Foveation
    prompt: Prompt = field(default_factory=Prompt)
