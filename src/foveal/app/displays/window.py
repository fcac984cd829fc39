"""The window that the desktop display and the headset's mirror draw in."""

import ctypes
import os
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any, NamedTuple

import moderngl

from foveal.app.displays.glfw_library import glfw
from foveal.app.displays.inputs import Inputs
from foveal.core.errors import FovealError
from foveal.core.frame import Frame, WindowPlace
from foveal.render.context import no_opengl
from foveal.render.target import Target

# These three are at 100% scaling.
USUAL_PICTURE = (1200, 760)
PANEL_WIDTH = 340
MIN_SIZE = (PANEL_WIDTH + 160, 240)
COARSE_PX = (512, 256, 128, 64)  # halving averages; one big step would alias, and show the fovea
KEPT_FRAMES = 256

GL_READ_FRAMEBUFFER = 0x8CA8
GL_FRAMEBUFFER_SRGB = 0x8DB9
GL_COLOR_BUFFER_BIT = 0x4000
GL_LINEAR = 0x2601


class Box(NamedTuple):
    """A rectangle in the window's pixels, from the top left."""

    left: int
    top: int
    width: int
    height: int


def side_by_side(sizes: Sequence[tuple[int, int]], area: tuple[int, int], zoom: float) -> list[Box]:
    """Pictures in a centred row, as large as fits, and magnified by at most `zoom`."""
    total, tallest = sum(width for width, _ in sizes), max(height for _, height in sizes)
    scale = min(area[0] / total, area[1] / tallest, zoom)
    boxes, left = [], round((area[0] - total * scale) / 2)
    for size in sizes:
        width, height = (max(1, round(side * scale)) for side in size)
        boxes.append(Box(left, (area[1] - height) // 2, width, height))
        left += width
    return boxes


def _glfw_error() -> str:
    return os.fsdecode(glfw.get_error()[1] or "no reason given")


class Window:
    """A window with an OpenGL context. The pictures fill it, but for the panel's strip.

    `panel` draws the panel and keeps `panel_px` at its width. While `coarse`, the pictures are
    shown too blurred to tell how they were drawn. `boxes` are where they were last shown.
    `frames` are the display's latest, and `missed` its total. `cleanup` runs before closing.
    """

    def __init__(
        self,
        picture_px: tuple[int, int] | None = None,
        *,
        vsync: bool,
        egl: bool = False,
        hidden: bool = False,
    ) -> None:
        glfw.ERROR_REPORTING = "log"  # it would warn of each; those that matter are raised here
        if not glfw.init():
            raise FovealError(
                f"No window can be opened: {_glfw_error()}. "
                "Start Foveal from a desktop session, or use --display headless."
            )
        for hint, value in {
            glfw.CONTEXT_VERSION_MAJOR: 4,  # drivers give their newest version, and macOS 4.1
            glfw.CONTEXT_VERSION_MINOR: 1,
            glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
            glfw.OPENGL_FORWARD_COMPAT: sys.platform == "darwin",
            glfw.CONTEXT_CREATION_API: glfw.EGL_CONTEXT_API if egl else glfw.NATIVE_CONTEXT_API,
            glfw.SRGB_CAPABLE: True,
            glfw.DEPTH_BITS: 0,
            glfw.STENCIL_BITS: 0,
            glfw.SCALE_TO_MONITOR: True,
            glfw.AUTO_ICONIFY: False,
            glfw.VISIBLE: False,
        }.items():
            glfw.window_hint(hint, value)
        self.handle = glfw.create_window(*MIN_SIZE, "Foveal", None, None)
        if not self.handle:
            error = no_opengl(_glfw_error())
            glfw.terminate()
            raise error
        self.make_current()
        glfw.swap_interval(int(vsync))
        load: Callable[[str], Any] = glfw.get_proc_address
        moderngl.init_context(SimpleNamespace(load_opengl_function=lambda name: load(name) or 0))
        self.gl = moderngl.get_context()
        self._bind = ctypes.CFUNCTYPE(None, *[ctypes.c_uint] * 2)(load("glBindFramebuffer"))
        self._blit = ctypes.CFUNCTYPE(None, *[ctypes.c_int] * 10)(load("glBlitFramebuffer"))
        self._halves = [Target.create(self.gl, (px, px)).framebuffer for px in COARSE_PX]
        self._windowed: tuple[int, int, int, int] | None = None
        self.panel: Callable[[], None] | None = None
        self.panel_px = 0
        self.coarse = self.both_eyes = False
        self.frames: deque[Frame] = deque(maxlen=KEPT_FRAMES)
        self.missed = 0
        self.cleanup = ExitStack()
        self.boxes: list[Box] = []
        self.inputs = Inputs(self.handle)
        self._open(picture_px, hidden)

    def _open(self, picture_px: tuple[int, int] | None, hidden: bool) -> None:
        """Make room for a picture of that many pixels and the panel, as far as the monitor has."""
        self._measure()
        left, top, *room = glfw.get_monitor_workarea(self._monitor)
        usual = [side * self.scale for side in USUAL_PICTURE]
        across, down = picture_px or usual
        wanted = (across + PANEL_WIDTH * self.scale, max(down, usual[1]))
        width, height = (
            round(min(side / self.density, 0.95 * limit))
            for side, limit in zip(wanted, room, strict=True)
        )
        glfw.set_window_size_limits(self.handle, *MIN_SIZE, glfw.DONT_CARE, glfw.DONT_CARE)
        glfw.set_window_size(self.handle, width, height)
        glfw.set_window_pos(
            self.handle, left + (room[0] - width) // 2, top + (room[1] - height) // 2
        )
        glfw.set_framebuffer_size_callback(self.handle, self._measure)
        glfw.set_window_pos_callback(self.handle, self._measure)
        glfw.set_window_content_scale_callback(self.handle, self._measure)
        glfw.set_window_iconify_callback(self.handle, self._measure)
        if not hidden:
            glfw.show_window(self.handle)
        self._measure()

    def _measure(self, *_: object) -> None:
        """Ask only when the window changes: each of these calls waits for the window system."""
        self.size: tuple[int, int] = glfw.get_framebuffer_size(self.handle)
        self.visible = min(self.size) > 0 and not glfw.get_window_attrib(
            self.handle, glfw.ICONIFIED
        )
        if not self.visible:
            return
        width, height = glfw.get_window_size(self.handle)
        self.density: float = self.size[0] / width  # pixels to a unit of the cursor; 2 on Retina
        self.scale: float = glfw.get_window_content_scale(self.handle)[0]
        x, y = glfw.get_window_pos(self.handle)

        def distance(monitor: Any) -> float:
            left, top, across, down = glfw.get_monitor_workarea(monitor)
            dx, dy = x + width / 2 - left - across / 2, y + height / 2 - top - down / 2
            return float(max(abs(dx) / across, abs(dy) / down))

        self._monitor = min(glfw.get_monitors(), key=distance)
        left, top = glfw.get_monitor_pos(self._monitor)
        mode = glfw.get_video_mode(self._monitor)
        self.refresh_hz: float = mode.refresh_rate or 60
        self._corner_px = ((x - left) * self.density, (y - top) * self.density)
        self._monitor_px = (mode.size.width * self.density, mode.size.height * self.density)
        self._monitor_mm = glfw.get_monitor_physical_size(self._monitor)

    def area(self) -> tuple[int, int]:
        """The pixels that are left for pictures."""
        return max(1, self.size[0] - self.panel_px), max(1, self.size[1])

    def place(self, box: Box) -> WindowPlace:
        (x, y), (across, down) = self._corner_px, self._monitor_px
        shares = (
            (x + box.left) / across,
            (y + box.top) / down,
            box.width / across,
            box.height / down,
        )
        return WindowPlace(*shares, self._monitor_mm)

    def note(self, frame: Frame) -> Frame:
        """Keep a frame for the panel, which is not drawn with each."""
        self.frames.append(frame)
        self.missed += frame.missed
        return frame

    def make_current(self) -> None:
        glfw.make_context_current(self.handle)

    def poll(self) -> bool:
        """Take in events; false once the user has closed the window."""
        self.inputs.picture_width = self.area()[0] / self.density
        glfw.poll_events()
        if self.inputs.took(glfw.KEY_F11):
            self._toggle_full_screen()
        if self.inputs.took(glfw.KEY_ESCAPE):
            if not self.inputs.captured:
                return False
            self.inputs.capture(False)
        return not glfw.window_should_close(self.handle)

    def _toggle_full_screen(self) -> None:
        if self._windowed:
            no_monitor: Any = None
            glfw.set_window_monitor(self.handle, no_monitor, *self._windowed, glfw.DONT_CARE)
            self._windowed = None
        else:
            self._windowed = (*glfw.get_window_pos(self.handle), *glfw.get_window_size(self.handle))
            mode = glfw.get_video_mode(self._monitor)
            glfw.set_window_monitor(self.handle, self._monitor, 0, 0, *mode.size, mode.refresh_rate)

    def paint(self, targets: Sequence[Target], boxes: list[Box]) -> None:
        """Copy the pictures to the back buffer."""
        self.boxes = boxes
        self.gl.screen.use()
        self.gl.screen.clear(0.05, 0.055, 0.065, 1.0)
        for target, (left, top, width, height) in zip(targets, boxes, strict=True):
            self.gl.disable_direct(GL_FRAMEBUFFER_SRGB)
            source = target.framebuffer
            for half in self._halves if self.coarse else ():
                self._copy(source, half, 0, 0, *half.size)
                source = half
            if target.linear:
                self.gl.enable_direct(GL_FRAMEBUFFER_SRGB)
            self._copy(source, self.gl.screen, left, self.size[1] - top - height, width, height)
        self.gl.disable_direct(GL_FRAMEBUFFER_SRGB)

    def _copy(
        self, source: moderngl.Framebuffer, to: moderngl.Framebuffer, x: int, y: int, w: int, h: int
    ) -> None:
        """moderngl's own copy cannot scale."""
        to.use()
        self._bind(GL_READ_FRAMEBUFFER, source.glo)
        self._blit(0, 0, *source.size, x, y, x + w, y + h, GL_COLOR_BUFFER_BIT, GL_LINEAR)

    def present(self) -> None:
        """Add the panel to what was painted, and show it."""
        if self.panel:
            self.gl.screen.use()
            self.panel()
        glfw.swap_buffers(self.handle)

    def close(self) -> None:
        self.cleanup.close()
        glfw.terminate()
