"""The seam between the frame loop and its three displays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import moderngl

from foveal.core.clock import Clock
from foveal.core.frame import Frame
from foveal.core.gaze import EyeGazePort
from foveal.core.headset import Headset
from foveal.render.target import Target


@dataclass(frozen=True)
class DisplayOptions:
    """`size` fixes the size of an eye. Only an `adaptive` preview may lower its quality."""

    kind: str = "auto"
    headset: str = "vive"
    size: tuple[int, int] | None = None
    both_eyes: bool = False
    adaptive: bool = True


class Display(Protocol):
    """`kind` is "xr", "desktop" or "headless". `samples` is the antialiasing to draw with."""

    kind: str
    gl: moderngl.Context
    clock: Clock
    headset: Headset
    samples: int
    eye_gaze: EyeGazePort | None

    def about(self) -> Mapping[str, Any]:
        """The runtime and the GPU, for the session's log."""

    def begin_frame(self) -> Frame | None:
        """Wait for the next frame; `None` once the user or the runtime has ended the run."""

    def end_frame(self, draw: Callable[[Sequence[Target]], None]) -> None:
        """Have `draw` fill one target for each eye, if the frame is visible, and show them."""

    def close(self) -> None: ...
