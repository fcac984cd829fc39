"""A window's keyboard and mouse."""

import math
from typing import Any

from foveal.app.displays.glfw_library import glfw
from foveal.core.frame import Button

DRAG_FROM = 4  # cursor units; a press that moves less than this is a click

# Mouse buttons count from 0 and keys from 32, so one table holds both.
BUTTONS = {
    glfw.KEY_SPACE: Button.SELECT,
    glfw.KEY_ENTER: Button.SELECT,
    glfw.KEY_KP_ENTER: Button.SELECT,
    glfw.KEY_N: Button.NEXT_START,
    glfw.KEY_LEFT: Button.LEFT,
    glfw.KEY_RIGHT: Button.RIGHT,
    glfw.KEY_UP: Button.UP,
    glfw.KEY_DOWN: Button.DOWN,
    **{glfw.KEY_1 + n: Button(str(n + 1)) for n in range(4)},
    **{glfw.KEY_KP_1 + n: Button(str(n + 1)) for n in range(4)},
    glfw.MOUSE_BUTTON_LEFT: Button.SELECT,
    glfw.MOUSE_BUTTON_RIGHT: Button.TELEPORT,
}


class Inputs:
    """Collects events between frames, so that a tap shorter than a frame still counts.

    The mouse is ignored unless it is `steering`, and right of `picture_width`, where the panel is.
    Keys are ignored while the operator is `typing`, and give no buttons while `muted`.
    """

    def __init__(self, handle: Any) -> None:
        self.steering = self.typing = self.muted = False
        self.picture_width = math.inf
        self.down: set[int] = set()
        self.cursor: tuple[float, float] | None = None
        self.captured = False
        self._handle = handle
        self._tapped: set[int] = set()
        self._motion = [0.0, 0.0]
        self._dragged: float | None = None
        glfw.set_key_callback(handle, self._on_key)
        glfw.set_mouse_button_callback(handle, self._on_button)
        glfw.set_cursor_pos_callback(handle, self._on_move)
        glfw.set_cursor_enter_callback(handle, self._on_cross)

    def took(self, key: int) -> bool:
        """Whether that key was pressed since this was last asked."""
        was = key in self._tapped
        self._tapped.discard(key)
        return was

    def buttons(self) -> tuple[frozenset[Button], frozenset[Button]]:
        """Those that are held, and those pressed since the last call, which count as held."""
        tapped = self._tapped & BUTTONS.keys()
        self._tapped -= tapped
        if self.muted:
            return frozenset(), frozenset()
        pressed = frozenset(BUTTONS[code] for code in tapped)
        return pressed.union(BUTTONS[code] for code in self.down if code in BUTTONS), pressed

    def motion(self) -> list[float]:
        """How far the view was turned since the last call, in cursor units right and down."""
        motion, self._motion = self._motion, [0.0, 0.0]
        return motion

    def capture(self, captured: bool) -> None:
        """Hide the cursor, so that the mouse turns the view with no button held; or free it."""
        mode = glfw.CURSOR_DISABLED if captured else glfw.CURSOR_NORMAL
        glfw.set_input_mode(self._handle, glfw.CURSOR, mode)
        self.captured, self.cursor = captured, glfw.get_cursor_pos(self._handle)

    def _press(self, code: int) -> None:
        self.down.add(code)
        self._tapped.add(code)

    def _on_key(self, _: object, key: int, _scancode: int, action: int, _mods: int) -> None:
        if action == glfw.RELEASE:
            self.down.discard(key)
        elif action == glfw.PRESS and not self.typing:
            self._press(key)

    def _on_button(self, _: object, button: int, action: int, _mods: int) -> None:
        left = button == glfw.MOUSE_BUTTON_LEFT
        if action == glfw.RELEASE:
            self.down.discard(button)
            if left:
                if self._dragged is not None and self._dragged < DRAG_FROM:
                    self._tapped.add(button)
                self._dragged = None
        elif self.captured:
            self._press(button)
        elif self.steering and self.cursor and self.cursor[0] < self.picture_width:
            if left:
                self._dragged = 0.0
            else:
                self._press(button)

    def _on_cross(self, _: object, entered: int) -> None:
        if not entered:
            self.cursor = None

    def _on_move(self, _: object, x: float, y: float) -> None:
        before, self.cursor = self.cursor or (x, y), (x, y)
        dx, dy = x - before[0], y - before[1]
        if self._dragged is not None:
            self._dragged += math.hypot(dx, dy)
        if self.captured or (self._dragged or 0) >= DRAG_FROM:
            self._motion[0] += dx
            self._motion[1] += dy
