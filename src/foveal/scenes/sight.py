"""What the predictors see of a scene: the nearest animals that are in view and not hidden."""

import functools
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from foveal.core.headset import Eye
from foveal.geometry import Array, Gaze, Pose, Vector
from foveal.scenes.solids import Solids

REPORTED = 3
SNAP_M = 1 / 16
MASK_PX = 128


@functools.lru_cache(maxsize=8)
def _lens(triangles: bytes, fov: tuple[float, float, float, float]) -> Array:
    """Where the lens shows the picture: a grid over the field of view, bottom row first."""
    left, right, down, up = fov
    tangents = np.frombuffer(triangles).reshape(-1, 3, 2)
    image = Image.new("1", (MASK_PX, MASK_PX), 1)
    for corners in (tangents - (left, down)) / (right - left, up - down) * MASK_PX:
        ImageDraw.Draw(image).polygon(corners.ravel().tolist(), 0)
    return np.asarray(image)


def _in_view(point: Vector, eye: Eye) -> bool:
    x, y, z = eye.pose.inverse().apply(point)
    if z >= 0:
        return False
    left, right, down, up = eye.fov
    u, v = (x / -z - left) / (right - left), (y / -z - down) / (up - down)
    if not (0 <= u < 1 and 0 <= v < 1):
        return False
    if eye.hidden is None:
        return True
    lens = _lens(eye.hidden.astype(float, copy=False).tobytes(), eye.fov)
    return bool(lens[int(v * MASK_PX), int(u * MASK_PX)])


def _snapped(point: Sequence[float]) -> Vector:
    x, y, z = point
    return round(x / SNAP_M) * SNAP_M, round(y / SNAP_M) * SNAP_M, round(z / SNAP_M) * SNAP_M


class Lookout:
    """Casts rays from between the eyes to the animals' centres. `girths_m` are their radii."""

    def __init__(self, solids: Solids, girths_m: Array) -> None:
        self._girths_m = girths_m.tolist()
        # With their ends snapped to a grid, most rays are the same from one frame to the next.
        self._hides = functools.lru_cache(maxsize=1024)(solids.hides)

    def nearest(self, head: Pose, eyes: Sequence[Eye], centers: Array, present: Array) -> Array:
        """(3, 3): x°, y° and metres, nearest first, and zeros where fewer are seen."""
        local = (centers - head.position) @ head.matrix()[:3, :3]
        distances_m = np.sqrt(np.vecdot(local, local))
        ahead = np.flatnonzero((local[:, 2] < -0.1 * distances_m) & present)
        found = np.zeros((REPORTED, 3), np.float32)
        count, origin = 0, _snapped(head.position)
        bodies: list[tuple[Vector, float]] = []
        for animal in ahead[distances_m[ahead].argsort()].tolist():
            x, y, z = point = local[animal].tolist()
            if not any(_in_view(point, eye) for eye in eyes):
                continue
            if self._hides(origin, _snapped(centers[animal].tolist())):
                continue
            distance_m = math.hypot(x, y, z)
            direction = (x / distance_m, y / distance_m, z / distance_m)
            if all(math.dist(direction, nearer) > angle for nearer, angle in bodies):
                bodies.append((direction, self._girths_m[animal] / distance_m))
                found[count] = (*Gaze.towards(direction), distance_m)
                if (count := count + 1) == REPORTED:
                    break
        return found
