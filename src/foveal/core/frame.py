"""What a display reports at the start of each frame.

Poses are in tracking space: the floor of the room is y = 0, and teleports do not change them.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from foveal.core.headset import Eye
from foveal.geometry import Gaze, Pose


class Button(StrEnum):
    """What the participant can press, whatever the device."""

    SELECT = "select"  # trigger; space, enter or a left click
    TELEPORT = "teleport"  # held to aim and released to go: trackpad or stick; right mouse button
    NEXT_START = "next-start"  # menu, B or Y
    LEFT = "left"  # trackpad or stick directions; arrow keys
    RIGHT = "right"
    UP = "up"
    DOWN = "down"
    ONE = "1"  # number keys
    TWO = "2"
    THREE = "3"
    FOUR = "4"


@dataclass(frozen=True, slots=True)
class Hand:
    """A tracked controller. `aim` points along -Z; `held` are its own buttons that are down."""

    side: str
    grip: Pose
    aim: Pose
    held: frozenset[Button] = frozenset()


@dataclass(frozen=True, slots=True)
class Controls:
    """`pressed` went down since the last frame. `pointer` is the direction under the mouse."""

    held: frozenset[Button] = frozenset()
    pressed: frozenset[Button] = frozenset()
    hands: tuple[Hand, ...] = ()
    pointer: Gaze | None = None


class HeadSample(NamedTuple):
    """A measured head pose.

    `continuous` is false after recentring or lost tracking, when the step from the sample before
    is not a movement.
    """

    time_s: float
    pose: Pose
    continuous: bool = True


class WindowPlace(NamedTuple):
    """Where the first eye's picture lies on its monitor, in shares of it from the top left."""

    left: float
    top: float
    width: float
    height: float
    monitor_mm: tuple[float, float]


@dataclass(frozen=True, slots=True)
class Frame:
    """One frame's times, poses and input.

    `time_s` is when the frame began. `display_time_s` is when it is predicted to be shown, and
    `head` is the pose predicted for then. `head_samples` are those measured since the last frame,
    oldest first and none after `time_s`. `missed` counts the refreshes skipped since the last
    frame. `focused` is false while the headset is off or a system menu is up, and `visible` is
    false when nothing needs drawing.
    """

    index: int
    time_s: float
    display_time_s: float
    head: Pose
    eyes: tuple[Eye, ...]
    head_samples: tuple[HeadSample, ...]
    controls: Controls = field(default_factory=Controls)
    missed: int = 0
    focused: bool = True
    visible: bool = True
    window: WindowPlace | None = None
