"""The headset as a display, with a mirror window for the operator."""

import logging
import math
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

import xr

from foveal.app.displays.display import DisplayOptions
from foveal.app.displays.openxr.actions import Actions
from foveal.app.displays.openxr.binding import graphics_binding, wants_egl
from foveal.app.displays.openxr.calls import XrCallError
from foveal.app.displays.openxr.controllers import Controllers
from foveal.app.displays.openxr.eye_gaze import EyeGaze
from foveal.app.displays.openxr.head import HeadSampler
from foveal.app.displays.openxr.runtime import Runtime
from foveal.app.displays.openxr.session import Session
from foveal.app.displays.openxr.swapchains import Swapchains
from foveal.app.displays.openxr.timing import Cadence, XrClock
from foveal.app.displays.openxr.views import Views
from foveal.app.displays.window import Window, side_by_side
from foveal.core.clock import Clock
from foveal.core.errors import FovealError
from foveal.core.frame import Controls, Frame
from foveal.core.gaze import EyeGazePort
from foveal.core.headset import MAX_EYE_PX, Headset
from foveal.render.context import SAMPLES, describe_gpu
from foveal.render.target import Target

log = logging.getLogger(__name__)

MIRROR_PERIOD_S = 0.03
IDLE_FRAME_S = 0.02
PATIENCE_S = 2.0


def eye_size(runtime: Runtime, size: tuple[int, int] | None) -> tuple[int, int]:
    """`size` if the runtime allows it, or else the runtime's advice, which depends on the GPU."""
    if size is None:
        scale = min(1, MAX_EYE_PX / max(runtime.eye_size))
        return round(runtime.eye_size[0] * scale), round(runtime.eye_size[1] * scale)
    width, height = runtime.max_eye_size
    if size[0] > width or size[1] > height:
        raise FovealError(
            f"An eye size of {size[0]}x{size[1]} is past the limit of {runtime.name}. "
            f"Choose at most {width}x{height}."
        )
    return size


class XrDisplay:
    """Takes over `runtime`. `profile` gives only the resting gaze."""

    kind = "xr"
    samples = SAMPLES

    def __init__(self, runtime: Runtime, profile: Headset, options: DisplayOptions) -> None:
        self._runtime = runtime
        self._cadence = Cadence()
        self._index = -1
        self._mirror_due_s = 0.0
        self._begun = self._visible = False
        self._cleanup = ExitStack()
        try:
            self._connect(eye_size(runtime, options.size))
            self.window.both_eyes = options.both_eyes
            self._wait_for_eyes()
        except BaseException:
            self.close()
            raise
        self.headset = replace(
            profile,
            name=runtime.system_name,
            eyes=self._views.eyes,
            refresh_hz=round(1e9 / self._cadence.period_ns, 2),
        )

    def _connect(self, size: tuple[int, int]) -> None:
        runtime, later = self._runtime, self._cleanup.callback
        egl = wants_egl(runtime)
        # With vsync, a 60 Hz monitor would hold the headset to its own rate.
        self.window = Window(vsync=False, egl=egl)
        later(self.window.close)
        self.gl = self.window.gl
        self._session = Session(runtime, graphics_binding(egl), self.gl.info["GL_RENDERER"])
        later(self._session.close)
        self._clock = XrClock(runtime)
        self.clock: Clock = self._clock
        self._reclaim_gl()
        self._swapchains = Swapchains(self._session, self.gl, size)
        self._views = Views(self._session, size)
        self._actions = Actions(self._session)
        self._controllers = Controllers(self._actions)
        gaze = EyeGaze(self._actions, self._clock)
        self.eye_gaze: EyeGazePort | None = gaze
        self._actions.attach()
        self._sampler = HeadSampler(self._session, self._clock, gaze.collect)
        later(self._sampler.close)
        self._session.on_recentre = self._sampler.recentre
        self._session.on_new_mask = self._views.refresh
        self._wait, self._state = xr.FrameWaitInfo(), xr.FrameState()
        self._begin = xr.FrameBeginInfo()
        self._end = xr.FrameEndInfo(
            0, xr.EnvironmentBlendMode.OPAQUE, layers=self._swapchains.layers
        )

    def _wait_for_eyes(self) -> None:
        """A runtime gives the optics only once it runs frames, and some only when it is worn."""
        say_at_s = self.clock.now_s() + PATIENCE_S
        while not self._views.eyes:
            if self.begin_frame() is None:
                raise FovealError("The run was ended before the headset became active.")
            self._visible = False
            self.end_frame(lambda _: None)
            if self.clock.now_s() > say_at_s:
                log.info("Waiting for the headset: put it on, in view of its tracking.")
                say_at_s = math.inf
        self._index = -1
        self.window.frames.clear()
        self._cadence.interrupt()

    def about(self) -> Mapping[str, Any]:
        runtime = self._runtime
        return {
            **describe_gpu(self.gl),
            "runtime": f"{runtime.name} {runtime.version}",
            "extensions": runtime.extensions,
            "swapchain_format": self._swapchains.format,
        }

    def begin_frame(self) -> Frame | None:
        session, state, clock = self._session, self._state, self._clock
        if not (self.window.poll() and session.poll()):
            return None
        clock.sync()
        held, pressed = self.window.inputs.buttons()
        controls, missed = Controls(held, pressed), 0
        self._begun, self._visible = session.running, False
        if session.running:
            session.calls.xrWaitFrame(session.handle, self._wait, state)
            session.calls.xrBeginFrame(session.handle, self._begin)
            shown_ns, self._visible = state.predicted_display_time, bool(state.should_render)
            missed = self._cadence.missed(shown_ns, state.predicted_display_period, self._visible)
            self._views.locate(shown_ns)
            if self._actions.sync():
                gripped, squeezed, hands = self._controllers.read(shown_ns)
                controls = Controls(held | gripped, pressed | squeezed, hands)
            self._reclaim_gl()
        else:
            time.sleep(IDLE_FRAME_S)
            self._cadence.interrupt()
            shown_ns = 0
        now_s = clock.now_s()
        self._index += 1
        frame = Frame(
            self._index,
            now_s,
            max(now_s, clock.from_xr(shown_ns)),
            self._views.head,
            self._views.eyes,
            self._sampler.take(now_s),
            controls,
            missed,
            session.focused,
            self._visible,
        )
        return self.window.note(frame)

    def end_frame(self, draw: Callable[[Sequence[Target]], None]) -> None:
        session, window, swapchains = self._session, self.window, self._swapchains
        now_s = self.clock.now_s()
        mirror = window.visible and now_s >= self._mirror_due_s
        if self._visible:
            names = swapchains.acquire()
            self._reclaim_gl()
            targets = [swapchains.target(name) for name in names]
            draw(targets)
            if mirror:  # now, because the images are the runtime's again once released
                shown = targets[: 1 + window.both_eyes]
                sizes = [target.framebuffer.size for target in shown]
                window.paint(shown, side_by_side(sizes, window.area(), math.inf))
            swapchains.release(self._views.head, self._views.eyes)
        if self._begun:
            self._end.display_time = self._state.predicted_display_time
            self._end.layer_count = int(self._visible)
            session.calls.xrEndFrame(session.handle, self._end)
            self._reclaim_gl()
        if mirror:  # after the headset has its frame
            self._mirror_due_s = now_s + MIRROR_PERIOD_S
            if not self._visible:
                window.paint([], [])
            window.present()

    def _reclaim_gl(self) -> None:
        """Undo what a runtime's call may have done to OpenGL.

        SteamVR on Linux leaves its own context current. SteamVR also leaves errors pending, and
        then fails the next swapchain call because of them.
        """
        if sys.platform == "linux":
            self.window.make_current()
        _ = self.gl.error

    def close(self) -> None:
        with suppress(XrCallError):  # a runtime that has died cannot be taken leave of
            try:
                self._cleanup.close()
            finally:
                self._runtime.close()
