"""The desktop display: a window, with the mouse and keys standing in for the head."""

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from foveal.app.displays.display import DisplayOptions
from foveal.app.displays.glfw_library import glfw
from foveal.app.displays.quality import AdaptiveQuality
from foveal.app.displays.walker import Walker
from foveal.app.displays.window import Box, Window, side_by_side
from foveal.core.clock import Clock, WallClock
from foveal.core.frame import Controls, Frame
from foveal.core.gaze import EyeGazePort
from foveal.core.headset import MAX_EYE_PX, MIN_EYE_PX, Eye, Headset
from foveal.geometry import Fov, Gaze, Pose
from foveal.render.context import SAMPLES, describe_gpu, is_software
from foveal.render.target import Target

log = logging.getLogger(__name__)

TURN_DEG = 0.15  # for each unit that the cursor moves
WALK_MPS, RUN_MPS = 1.5, 4.5
RESIZE_AFTER_S = 0.2
HIDDEN_FRAME_S = 0.02


def window_eyes(headset: Headset, size: tuple[int, int], both: bool) -> tuple[Eye, ...]:
    """The headset's own eyes, or one camera whose longer side spans the headset's wider field."""
    if both:
        return headset.resized(size).eyes
    left, right, down, up = headset.eyes[0].fov
    per_px = max(right - left, up - down) / max(size)
    x, y = size[0] * per_px / 2, size[1] * per_px / 2
    return (Eye(Pose(), Fov(-x, x, -y, y), size),)


class DesktopDisplay:
    """The picture follows the window's size, unless `options.size` fixes it."""

    kind = "desktop"
    eye_gaze: EyeGazePort | None = None

    def __init__(self, profile: Headset, options: DisplayOptions) -> None:
        self._profile, self._fixed_size = profile, options.size
        picture_px = options.size and (options.size[0] * (1 + options.both_eyes), options.size[1])
        self.window = Window(picture_px, vsync=True)
        self.window.both_eyes, self.window.inputs.steering = options.both_eyes, True
        self.gl = self.window.gl
        self.clock: Clock = WallClock()
        self.samples = SAMPLES
        adaptive = options.adaptive and not options.size and is_software(self.gl)
        self._quality = AdaptiveQuality() if adaptive else None
        self._said_lowered = False
        self._walker = Walker()
        self._targets: list[Target] = []
        self._wanted = self._allocated = self._wanted_view()
        self._wanted_since_s = 0.0
        self._allocate()
        self.headset = replace(profile, eyes=self._eyes, refresh_hz=self.window.refresh_hz)
        self._boxes: list[Box] = []
        self._index = -1
        self._last_s: float | None = None

    def about(self) -> Mapping[str, Any]:
        return {**describe_gpu(self.gl), "adaptive_quality": self._quality is not None}

    def begin_frame(self) -> Frame | None:
        window, inputs = self.window, self.window.inputs
        if not window.visible:
            time.sleep(HIDDEN_FRAME_S)  # no vsync paces a minimised window
        if not window.poll():
            return None
        now_s, period_s = self.clock.now_s(), 1 / window.refresh_hz
        took_s = period_s if self._last_s is None else now_s - self._last_s
        self._last_s = now_s if window.visible else None
        if window.visible:
            self._adapt(took_s)
            self._fit(now_s)
        self._steer()
        speed_mps = RUN_MPS if glfw.KEY_LEFT_SHIFT in inputs.down else WALK_MPS
        right = (glfw.KEY_D in inputs.down) - (glfw.KEY_A in inputs.down)
        ahead = (glfw.KEY_W in inputs.down) - (glfw.KEY_S in inputs.down)
        samples = self._walker.advance(now_s, right * speed_mps, ahead * speed_mps)
        self._index += 1
        frame = Frame(
            self._index,
            now_s,
            now_s + period_s,
            self._walker.pose,
            self._eyes,
            samples,
            Controls(*inputs.buttons(), pointer=self._pointer()),
            missed=max(0, round(took_s / period_s) - 1),
            focused=window.visible,
            visible=window.visible,
            window=window.place(self._boxes[0]) if self._boxes else None,
        )
        return window.note(frame)

    def end_frame(self, draw: Callable[[Sequence[Target]], None]) -> None:
        if self.window.visible:
            draw(self._targets)
            self.window.paint(self._targets, self._boxes)
            self.window.present()

    def close(self) -> None:
        self.window.close()

    def _steer(self) -> None:
        inputs = self.window.inputs
        if inputs.took(glfw.KEY_M):
            inputs.capture(not inputs.captured)
        right, down = inputs.motion()
        self._walker.turn(right * TURN_DEG, -down * TURN_DEG)

    def _pointer(self) -> Gaze | None:
        inputs = self.window.inputs
        if inputs.captured:
            return Gaze()
        if inputs.cursor is None:
            return None
        x, y = (unit * self.window.density for unit in inputs.cursor)
        for eye, box in zip(self._eyes, self._boxes, strict=False):
            u, v = (x + 0.5 - box.left) / box.width, (y + 0.5 - box.top) / box.height
            if 0 <= u <= 1 and 0 <= v <= 1:
                left, right, down, up = eye.fov
                ray = (left + u * (right - left), up + v * (down - up), -1.0)
                return Gaze.towards(eye.pose.rotate(ray))
        return None

    def _adapt(self, frame_s: float) -> None:
        if self._quality is None:
            return
        self._quality.update(frame_s)
        self.samples = self._quality.samples
        if self._quality.level and not self._said_lowered:
            self._said_lowered = True
            log.info(
                "The CPU is doing the drawing, so the preview lowers its size and antialiasing to "
                "hold 20 frames a second. Give --size to keep the quality fixed."
            )

    def _wanted_view(self) -> tuple[tuple[int, int], bool]:
        """The size of an eye, and whether there are two."""
        if self._fixed_size:
            return self._fixed_size, self.window.both_eyes
        size = area = self.window.area()
        if self.window.both_eyes:
            size = side_by_side([eye.size for eye in self._profile.eyes], area, math.inf)[0][2:]
        scale = min(self._quality.scale if self._quality else 1, MAX_EYE_PX / max(size))
        width, height = (max(MIN_EYE_PX, round(side * scale)) for side in size)
        return (width, height), self.window.both_eyes

    def _fit(self, now_s: float) -> None:
        """Follow the window's size once it has stopped changing, and stretch until then."""
        if (wanted := self._wanted_view()) != self._wanted:
            self._wanted, self._wanted_since_s = wanted, now_s
        settled = self._index < 0 or now_s - self._wanted_since_s >= RESIZE_AFTER_S
        if wanted != self._allocated and settled:
            self._allocate()
        zoom = 1 if self._fixed_size else math.inf
        self._boxes = side_by_side([eye.size for eye in self._eyes], self.window.area(), zoom)

    def _allocate(self) -> None:
        for target in self._targets:
            target.release()
        self._allocated = self._wanted
        self._eyes = window_eyes(self._profile, *self._wanted)
        self._targets = [Target.create(self.gl, eye.size) for eye in self._eyes]
