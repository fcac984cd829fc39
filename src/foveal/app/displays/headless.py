"""The display without a window, for tests, benchmarks and video."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from foveal.core.clock import Clock, SteppedClock
from foveal.core.frame import Frame, HeadSample
from foveal.core.gaze import EyeGazePort
from foveal.core.headset import STANDING, Headset
from foveal.geometry import Pose
from foveal.render.context import SAMPLES, describe_gpu, offscreen_context
from foveal.render.target import Target

STEP_S = 1 / 90


class HeadlessDisplay:
    """Steps 1/90 s a frame, unpaced. `head` gives the head's pose at any time."""

    kind = "headless"
    samples = SAMPLES
    eye_gaze: EyeGazePort | None = None

    def __init__(self, headset: Headset, head: Callable[[float], Pose] = lambda _: STANDING):
        self.gl = offscreen_context()
        self.headset = headset
        self.head = head
        self._clock = SteppedClock()
        self.clock: Clock = self._clock
        self.targets = [Target.create(self.gl, eye.size) for eye in headset.eyes]
        self._index = -1

    def about(self) -> Mapping[str, Any]:
        return describe_gpu(self.gl)

    def begin_frame(self) -> Frame:
        self._index += 1
        now_s = self._next_time_s()
        times_s = (now_s - STEP_S / 2, now_s) if self._index else (now_s,)
        samples = tuple(HeadSample(time_s, self.head(time_s)) for time_s in times_s)
        shown_s = now_s + STEP_S
        return Frame(self._index, now_s, shown_s, self.head(shown_s), self.headset.eyes, samples)

    def _next_time_s(self) -> float:
        self._clock.time_s = self._index * STEP_S
        return self._clock.time_s

    def end_frame(self, draw: Callable[[Sequence[Target]], None]) -> None:
        draw(self.targets)

    def close(self) -> None:
        for target in self.targets:
            target.release()
