"""The `mouse` tracker: the pointer stands in for the eyes."""

from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSample, GazeSource, Sight, TrackerContext
from foveal.geometry import Gaze


class MouseTracker:
    """One sample a frame, invalid while the pointer is off the picture."""

    name = "mouse"
    source = GazeSource.MOUSE
    delay_ms = 0.0
    calibrated = True

    def __init__(self, context: TrackerContext) -> None:
        if context.display != "desktop":
            raise FovealError(
                f"The mouse tracker needs a window, and the display is {context.display}. "
                "Add --display desktop, or choose another tracker."
            )

    def poll(self, sight: Sight) -> list[GazeSample]:
        now_s, pointer = sight.frame.time_s, sight.frame.controls.pointer
        return [GazeSample(now_s, now_s, pointer or Gaze(), pointer is not None)]

    def close(self) -> None:
        pass
