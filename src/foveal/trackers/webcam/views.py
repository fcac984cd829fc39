"""The network's inputs: a face as a virtual camera sees it (section 3.4 of the paper).

Camera space is OpenCV's, in millimetres: +x to the picture's right, +y down, +z into the scene.
Angles are those of a direction (tan x, tan y) towards the camera, +x to the picture's right and +y
up, so (0, 0) is eye contact. "Left" is the picture's left.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from foveal.geometry import Array, gaze_directions, gaze_positions_deg, normalized

EYE_SIZE = (96, 64)
FACE_SIZE = (96, 96)
EYE_CORNERS_PX = np.array([[15.5, 31.5], [79.5, 31.5]])
FACE_EYES_PX = np.array([[29.5, 33.5], [65.5, 33.5]])

_UP = np.array([1, -1, 1])
_MIRROR = np.diag([-1.0, 1.0, 1.0])


@dataclass(frozen=True)
class Face:
    """`camera` is the intrinsic matrix. `corners_px` (2, 2, 2) are the eyes', left to right.

    `rotation` (3, 3) turns head space into camera space; the two agree for a face that squarely
    faces the camera. `eyes_mm` (2, 3) are the eyes' centres and `center_mm` is the face's.
    """

    camera: Array
    corners_px: Array
    rotation: Array
    eyes_mm: Array
    center_mm: Array


@dataclass(frozen=True)
class View:
    """One input of the network, and the virtual camera that saw it.

    A single-eye network takes `eyes` (1, 64, 96) with the head's angles (2,) as `context`. A
    multi-region one takes `eyes` (2, 64, 96) with the face (96, 96). `axes` (3, 3) turns camera
    space into the virtual camera's, and `origin_mm` is where the gaze starts.
    """

    eyes: Array
    context: Array
    axes: Array
    origin_mm: Array

    def angles_deg(self, direction: Array) -> Array:
        """A camera-space direction as the network gives it."""
        return facing_deg(self.axes @ direction)

    def direction(self, angles_deg: Array) -> Array:
        """The network's angles as a unit direction in camera space."""
        return np.asarray(self.axes.T @ facing_direction(angles_deg))


def facing_deg(directions: Array) -> Array:
    """The angles (..., 2) of directions (..., 3)."""
    return gaze_positions_deg(directions * _UP)


def facing_direction(angles_deg: Array) -> Array:
    """The unit directions (..., 3) of angles (..., 2)."""
    return np.asarray(gaze_directions(angles_deg) * _UP)


def axes_towards(point_mm: Array, right: Array) -> Array:
    """The axes, as rows, of a camera that faces the point and sees `right` as level."""
    forward = normalized(point_mm)
    down = normalized(np.cross(forward, right))
    return np.stack([np.cross(down, forward), down, forward])


def aligned(
    grey: Array, warp: Array, anchors_px: Array, places_px: Array, size: tuple[int, int]
) -> Array:
    """The picture through `warp`, scaled, turned and moved to put two anchors in their places.

    Fixing the anchors also does the work of the paper's fixed distance.
    """
    warped = cv2.perspectiveTransform(anchors_px[None].astype(float), warp)[0] @ [1, 1j]
    # Anchors in the order that they have after the warp, which may mirror them.
    (a, b), (p, q) = np.sort_complex(warped), places_px @ [1, 1j]
    turn = (q - p) / (b - a)
    move = p - turn * a
    place = [[turn.real, -turn.imag, move.real], [turn.imag, turn.real, move.imag], [0, 0, 1]]
    return cv2.warpPerspective(grey, place @ warp, size, borderMode=cv2.BORDER_REPLICATE)


def _eye(grey: Array, warp: Array, corners_px: Array) -> Array:
    return cv2.equalizeHist(aligned(grey, warp, corners_px, EYE_CORNERS_PX, EYE_SIZE))


def face_views(grey: Array, face: Face, multi: bool) -> list[View]:
    """One view of the whole face, or one of each eye with the right mirrored to match the left."""
    rays = np.linalg.inv(face.camera)
    if multi:
        axes = axes_towards(face.center_mm, face.rotation[:, 0])
        warp = axes @ rays
        eyes = [_eye(grey, warp, pair) for pair in face.corners_px]
        whole = aligned(grey, warp, face.corners_px.mean(1), FACE_EYES_PX, FACE_SIZE)
        return [View(np.stack(eyes), cv2.equalizeHist(whole), axes, face.center_mm)]
    views = []
    for pair, origin, flip in zip(face.corners_px, face.eyes_mm, (np.eye(3), _MIRROR), strict=True):
        axes = flip @ axes_towards(origin, face.rotation[:, 0])
        eye = _eye(grey, axes @ rays, pair)
        head_deg = facing_deg(axes @ -face.rotation[:, 2]).astype(np.float32)
        views.append(View(eye[None], head_deg, axes, origin))
    return views
