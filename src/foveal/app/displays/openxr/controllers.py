"""Vive, Index, Touch and simple controllers, as hands and buttons."""

from collections.abc import Set
from typing import Any

import xr

from foveal.app.displays.openxr.actions import Actions
from foveal.app.displays.openxr.calls import ORIENTATION_VALID, POSITION_VALID, read_pose
from foveal.core.frame import Button, Hand
from foveal.geometry import Pose

SIDES = ("left", "right")
LOCATED = ORIENTATION_VALID | POSITION_VALID
PUSHED, RELEASED = 0.6, 0.4  # of full deflection; the gap keeps a trembling thumb from repeating
PAD_CENTRE = 0.3

ACTIONS = {
    "select": xr.ActionType.BOOLEAN_INPUT,
    "teleport": xr.ActionType.BOOLEAN_INPUT,
    "next_start": xr.ActionType.BOOLEAN_INPUT,
    "stick": xr.ActionType.VECTOR2F_INPUT,
    "pad": xr.ActionType.VECTOR2F_INPUT,
    "grip": xr.ActionType.POSE_INPUT,
    "aim": xr.ActionType.POSE_INPUT,
}
_POSES = {"grip": "grip/pose", "aim": "aim/pose"}
_STICK = {"select": "trigger/value", "teleport": "thumbstick/click", "stick": "thumbstick"}
# An input is the same on both hands, or a pair for the left and the right.
PROFILES: dict[str, dict[str, str | tuple[str, str]]] = {
    "htc/vive_controller": {
        **_POSES,
        "select": "trigger/value",
        "teleport": "trackpad/click",
        "pad": "trackpad",
        "next_start": "menu/click",
    },
    "valve/index_controller": {**_POSES, **_STICK, "next_start": "b/click"},
    "oculus/touch_controller": {**_POSES, **_STICK, "next_start": ("y/click", "b/click")},
    "khr/simple_controller": {**_POSES, "select": "select/click", "next_start": "menu/click"},
}
DIRECTIONS = frozenset({Button.LEFT, Button.RIGHT, Button.UP, Button.DOWN})


def direction(x: float, y: float, threshold: float, before: Set[Button]) -> Set[Button]:
    """The one direction of a thumb. It stays as it began, so that one push is one answer."""
    held = before & DIRECTIONS
    if max(abs(x), abs(y)) < (min(threshold, RELEASED) if held else threshold):
        return frozenset()
    if abs(x) > abs(y):
        return held or {Button.RIGHT if x > 0 else Button.LEFT}
    return held or {Button.UP if y > 0 else Button.DOWN}


class Controllers:
    """A trackpad gives a direction while it is clicked, and a stick while it is pushed."""

    def __init__(self, actions: Actions) -> None:
        self._session = actions.session
        users = [self._session.runtime.path(f"/user/hand/{side}") for side in SIDES]
        made = {name: actions.add(name, kind, users) for name, kind in ACTIONS.items()}
        for profile, inputs in PROFILES.items():
            actions.bind(
                profile,
                (
                    (made[name], f"/user/hand/{side}/input/{to if isinstance(to, str) else to[n]}")
                    for name, to in inputs.items()
                    for n, side in enumerate(SIDES)
                ),
            )
        self._queries = [
            {name: xr.ActionStateGetInfo(action, user) for name, action in made.items()}
            for user in users
        ]
        self._spaces = [[actions.space(made[name], user) for name in _POSES] for user in users]
        self._flag, self._vector = xr.ActionStateBoolean(), xr.ActionStateVector2f()
        self._location = xr.SpaceLocation()
        self._held: list[frozenset[Button]] = [frozenset(), frozenset()]

    def read(self, xr_ns: int) -> tuple[frozenset[Button], frozenset[Button], tuple[Hand, ...]]:
        """The buttons held and newly pressed, and the hands that are tracked, at that time.

        A hand that the base stations cannot see still gives its buttons.
        """
        before, self._held = self._held, [*map(self._buttons, self._queries, self._held)]
        hands = []
        for side, (grip_space, aim_space), held in zip(
            SIDES, self._spaces, self._held, strict=True
        ):
            if (grip := self._pose(grip_space, xr_ns)) and (aim := self._pose(aim_space, xr_ns)):
                hands.append(Hand(side, grip, aim, held))
        left, right = self._held
        return left | right, (left - before[0]) | (right - before[1]), tuple(hands)

    def _buttons(self, queries: dict[str, Any], before: frozenset[Button]) -> frozenset[Button]:
        calls, handle = self._session.calls, self._session.handle
        held = set()
        for button in (Button.SELECT, Button.TELEPORT, Button.NEXT_START):
            calls.xrGetActionStateBoolean(handle, queries[button.name.lower()], self._flag)
            if self._flag.current_state:
                held.add(button)
        calls.xrGetActionStateVector2f(handle, queries["stick"], self._vector)
        thumb = self._vector.current_state
        if self._vector.is_active:
            held |= direction(thumb.x, thumb.y, PUSHED, before)
            if Button.UP in held:
                held.add(Button.TELEPORT)
        elif Button.TELEPORT in held:
            calls.xrGetActionStateVector2f(handle, queries["pad"], self._vector)
            held |= direction(thumb.x, thumb.y, PAD_CENTRE, before)
        return frozenset(held)

    def _pose(self, space: Any, xr_ns: int) -> Pose | None:
        location = self._location
        self._session.calls.xrLocateSpace(space, self._session.floor, xr_ns, location)
        return read_pose(location.pose) if location.location_flags & LOCATED == LOCATED else None
