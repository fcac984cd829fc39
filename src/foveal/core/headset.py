"""Headset profiles: what each eye sees, and where a wearer's gaze rests."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from foveal.core.errors import FovealError, unknown
from foveal.geometry import Array, Fov, Gaze, Pose

MIN_EYE_PX = 16
MAX_EYE_PX = 4096
EYE_HEIGHT_M = 1.65
STANDING = Pose((0.0, EYE_HEIGHT_M, 0.0))


@dataclass(frozen=True, slots=True)
class Eye:
    """One eye's camera.

    `pose` is relative to the head. `hidden` holds the triangles that the lens never shows, as
    (n, 3, 2) tangents on the plane z = -1, which is how OpenXR gives them.
    """

    pose: Pose
    fov: Fov
    size: tuple[int, int]
    hidden: Array | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Headset:
    """`resting_source` says where the resting gaze comes from, for the log."""

    name: str
    eyes: tuple[Eye, ...]
    refresh_hz: float
    resting_gaze: Gaze
    resting_source: str

    def resized(self, size: tuple[int, int] | None) -> Self:
        """The same optics at another size an eye; `None` keeps the size."""
        if size is None:
            return self
        check_eye_size(size)
        return replace(self, eyes=tuple(replace(eye, size=size) for eye in self.eyes))


def check_eye_size(size: tuple[int, int]) -> None:
    """Refuse a size past the limits."""
    if not all(MIN_EYE_PX <= side <= MAX_EYE_PX for side in size):
        raise FovealError(
            f"An eye size of {size[0]}x{size[1]} is past the limit. "
            f"Choose a width and a height from {MIN_EYE_PX} to {MAX_EYE_PX} pixels."
        )


def _lens_corners(fov: Fov) -> Array:
    """A stand-in for a runtime's mask: the corners outside an ellipse, 17% of the picture."""
    reach = 1.036
    angles = np.linspace(0, 2 * math.pi, 33)
    ring = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    inner, outer = ring * reach, ring * 2
    corners = [inner[:-1], outer[:-1], outer[1:], inner[:-1], outer[1:], inner[1:]]
    unit = np.stack(corners, axis=1).reshape(-1, 3, 2)
    low, high = np.array([fov.left, fov.down]), np.array([fov.right, fov.up])
    triangles: Array = low + (unit + 1) / 2 * (high - low)
    return triangles


def _eyes(size: tuple[int, int], left: Fov, cant_deg: float = 0.0) -> tuple[Eye, Eye]:
    """The left eye and its mirror image, 63 mm apart."""
    right = Fov(-left.right, -left.left, left.down, left.up)
    return (
        Eye(Pose.looking((-0.0315, 0.0, 0.0), -cant_deg), left, size, _lens_corners(left)),
        Eye(Pose.looking((0.0315, 0.0, 0.0), cant_deg), right, size, _lens_corners(right)),
    )


_VIVE_REST = (Gaze(0.03, -2.34), "the mean of the SGaze data set (HTC Vive)")
_QUEST_REST = (Gaze(3.3, -11.1), "the mean of 26 people in the EyeNavGS data set (Quest Pro)")

HEADSETS = {
    headset.name: headset
    for headset in (
        Headset("vive", _eyes((1080, 1200), Fov.symmetric(110, 0.9)), 90, *_VIVE_REST),
        Headset("vive-pro-eye", _eyes((1440, 1600), Fov.symmetric(110, 0.9)), 90, *_VIVE_REST),
        Headset(
            "quest-pro", _eyes((1800, 1920), Fov.from_degrees(-54, 40, -54, 42)), 90, *_QUEST_REST
        ),
        Headset("hires", _eyes((2160, 2160), Fov.symmetric(100, 1.0)), 90, *_VIVE_REST),
        Headset(
            "canted", _eyes((1440, 1440), Fov.from_degrees(-57, 45, -52, 52), 10), 90, *_VIVE_REST
        ),
    )
}


def headset_profile(name: str) -> Headset:
    """The profile of that name; raises `FovealError` for an unknown one."""
    if name not in HEADSETS:
        raise unknown("headset", name, HEADSETS)
    return HEADSETS[name]
