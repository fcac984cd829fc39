"""Angles, poses and projections: the only place that knows the conventions.

Space is OpenXR's: right-handed, metres, +Y up, -Z forward, quaternions x, y, z, w. A gaze position
is head-relative, in degrees, +x right and +y up, and stands for the direction (tan x, tan y, -1).
Matrices act on column vectors. Functions on arrays broadcast over all leading axes.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np
import pyrr
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]


class Gaze(NamedTuple):
    """A head-relative gaze position."""

    x_deg: float = 0.0
    y_deg: float = 0.0

    def direction(self) -> Vector:
        """The unit vector in head space."""
        x, y = math.tan(math.radians(self.x_deg)), math.tan(math.radians(self.y_deg))
        length = math.sqrt(x * x + y * y + 1)
        return x / length, y / length, -1 / length

    @classmethod
    def towards(cls, direction: Vector) -> Self:
        """The gaze position of a head-space direction of any length."""
        x, y, z = direction
        return cls(math.degrees(math.atan2(x, -z)), math.degrees(math.atan2(y, -z)))


def _product(a: Any, b: Any) -> Any:
    """The Hamilton product by components, which may be floats or arrays."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def _rotated(quaternion: Any, vector: Any) -> Any:
    """A vector turned by a unit quaternion, by components, which may be floats or arrays."""
    x, y, z, w = quaternion
    vx, vy, vz = vector
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    return (
        vx + w * tx + y * tz - z * ty,
        vy + w * ty + z * tx - x * tz,
        vz + w * tz + x * ty - y * tx,
    )


def _components(values: ArrayLike) -> Array:
    return np.moveaxis(np.asarray(values), -1, 0)


class Pose(NamedTuple):
    """A rigid transform from a body's own space to its parent's.

    It holds plain floats, because numpy costs more than it saves on one pose.
    """

    position: Vector = (0.0, 0.0, 0.0)
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)

    @classmethod
    def looking(cls, position: Vector, yaw_deg: float = 0.0, pitch_deg: float = 0.0) -> Self:
        """An upright pose turned right by `yaw_deg` and up by `pitch_deg`."""
        x, y, z, w = look_rotation(yaw_deg, pitch_deg).tolist()
        return cls(position, (x, y, z, w))

    def rotate(self, direction: Vector) -> Vector:
        """A direction in the body's space, expressed in the parent's."""
        turned: Vector = _rotated(self.orientation, direction)
        return turned

    def apply(self, point: Vector) -> Vector:
        """A point in the body's space, expressed in the parent's."""
        x, y, z = self.rotate(point)
        return x + self.position[0], y + self.position[1], z + self.position[2]

    def __matmul__(self, child: "Pose") -> "Pose":
        return Pose(self.apply(child.position), _product(self.orientation, child.orientation))

    def inverse(self) -> "Pose":
        x, y, z, w = self.orientation
        back = (-x, -y, -z, w)
        px, py, pz = self.position
        return Pose(_rotated(back, (-px, -py, -pz)), back)

    def forward(self) -> Vector:
        return self.rotate((0.0, 0.0, -1.0))

    def matrix(self) -> Array:
        """The 4×4 matrix."""
        right, up, back = self.rotate((1, 0, 0)), self.rotate((0, 1, 0)), self.rotate((0, 0, 1))
        return np.array([*zip(right, up, back, self.position, strict=True), (0.0, 0.0, 0.0, 1.0)])


class Fov(NamedTuple):
    """A field of view as the tangents of its edges; `left` and `down` are usually negative."""

    left: float
    right: float
    down: float
    up: float

    @classmethod
    def from_degrees(cls, left: float, right: float, down: float, up: float) -> Self:
        return cls(*(math.tan(math.radians(edge)) for edge in (left, right, down, up)))

    @classmethod
    def symmetric(cls, vertical_deg: float, aspect: float) -> Self:
        """A centred field with square pixels, for a picture `aspect` times as wide as high."""
        half = math.tan(math.radians(vertical_deg / 2))
        return cls(-half * aspect, half * aspect, -half, half)

    def projection(self, near_m: float, far_m: float) -> Array:
        """OpenGL's 4×4 projection."""
        edges = (edge * near_m for edge in self)
        rows = pyrr.matrix44.create_perspective_projection_from_bounds(*edges, near_m, far_m)
        return np.asarray(rows).T


def multiply(a: ArrayLike, b: ArrayLike) -> Array:
    """Quaternions (..., 4) that turn by `b` and then by `a`."""
    return np.stack(_product(_components(a), _components(b)), axis=-1)


def conjugate(quaternions: ArrayLike) -> Array:
    """The opposite rotations of unit quaternions (..., 4)."""
    opposite: Array = np.asarray(quaternions) * np.array([-1, -1, -1, 1], np.int8)
    return opposite


def rotate(quaternions: ArrayLike, vectors: ArrayLike) -> Array:
    """Vectors (..., 3) turned by unit quaternions (..., 4)."""
    return np.stack(_rotated(_components(quaternions), _components(vectors)), axis=-1)


def rotation_matrices(quaternions: ArrayLike) -> Array:
    """The matrices (..., 3, 3) of unit quaternions (..., 4)."""
    return rotate(np.asarray(quaternions)[..., None, :], np.eye(3)).swapaxes(-1, -2)


def normalized(vectors: ArrayLike) -> Array:
    """Vectors or quaternions scaled to unit length; zero stays zero."""
    values = np.asarray(vectors)
    unit: Array = values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-20)
    return unit


def axis_rotation(axis: ArrayLike, angle_deg: ArrayLike) -> Array:
    """Quaternions for right-handed turns about unit axes (..., 3)."""
    half = np.radians(angle_deg)[..., None] / 2
    vector = np.asarray(axis) * np.sin(half)
    return np.concatenate([vector, np.broadcast_to(np.cos(half), vector[..., :1].shape)], axis=-1)


def look_rotation(yaw_deg: ArrayLike, pitch_deg: ArrayLike = 0.0) -> Array:
    """Quaternions of upright bodies turned right by `yaw_deg` and up by `pitch_deg`."""
    yaw, pitch = np.radians(yaw_deg) / -2, np.radians(pitch_deg) / 2
    sy, cy, sp, cp = np.sin(yaw), np.cos(yaw), np.sin(pitch), np.cos(pitch)
    return np.stack([cy * sp, sy * cp, -sy * sp, cy * cp], axis=-1)


def look_angles_deg(quaternions: ArrayLike) -> Array:
    """Longitude (+ right) and latitude (+ up) of the forward vectors, as (..., 2)."""
    x, y, z = _rotated(_components(quaternions), (0.0, 0.0, -1.0))
    angles: Array = np.degrees(np.stack([np.arctan2(x, -z), np.arctan2(y, np.hypot(x, z))], -1))
    return angles


def nlerp(a: ArrayLike, b: ArrayLike, share: ArrayLike) -> Array:
    """Quaternions `share` of the way from `a` to `b`, the short way round."""
    start, end = np.asarray(a), np.asarray(b)
    end = np.where((start * end).sum(-1, keepdims=True) < 0, -end, end)
    return normalized(start + (end - start) * np.asarray(share)[..., None])


def turn_deg(before: Any, after: Any) -> Any:
    """How far a head turned right and up between two orientations, in its own frame.

    Takes and returns components (x, y, z, w in; right, up out), as floats or as arrays. The head's
    own frame keeps the result right where the world is tilted or the head looks straight down.
    """
    x, y, z, w = before
    dx, dy, _, dw = _product((-x, -y, -z, w), after)
    scale = math.degrees(2) * dw
    return -dy * scale, dx * scale


def gaze_directions(gaze_deg: ArrayLike) -> Array:
    """Unit head-space directions (..., 3) of gaze positions (..., 2)."""
    x, y = np.tan(np.radians(_components(gaze_deg)))
    return normalized(np.stack([x, y, -np.ones_like(x)], axis=-1))


def gaze_positions_deg(directions: ArrayLike) -> Array:
    """Gaze positions (..., 2) of head-space directions (..., 3)."""
    values = np.asarray(directions)
    positions: Array = np.degrees(np.arctan2(values[..., :2], -values[..., 2:]))
    return positions


def angle_between_deg(a: ArrayLike, b: ArrayLike) -> Array:
    """The angles between unit vectors (..., 3); exact for small angles too."""
    chord = np.linalg.norm(np.asarray(a) - np.asarray(b), axis=-1)
    angles: Array = np.degrees(2 * np.arcsin(np.minimum(chord / 2, 1)))
    return angles


def gaze_error_deg(a_deg: ArrayLike, b_deg: ArrayLike) -> Array:
    """The angles between gaze positions (..., 2)."""
    return angle_between_deg(gaze_directions(a_deg), gaze_directions(b_deg))
