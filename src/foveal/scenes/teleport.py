"""Aiming a teleport: by an arc from a controller, or along the line under the mouse."""

from typing import NamedTuple

import numpy as np

from foveal.geometry import Array, Vector
from foveal.scenes.scene import Scene
from foveal.scenes.solids import STEP_M

ROOM_M = 0.25
THROW_M = 24.0
_ARC_M = np.arange(0.1, 40, STEP_M, dtype="f4")
_LINE_M = np.arange(0.2, 100, STEP_M, dtype="f4")


class Aim(NamedTuple):
    """The path (n, 3) up to whatever stops it, and the walkable ground there, if it is that."""

    path: Array
    landing: Vector | None


def aim(scene: Scene, origin: Vector, direction: Vector, arc: bool) -> Aim:
    """An arc thrown at 45° carries `THROW_M` over level ground."""
    along_m = _ARC_M if arc else _LINE_M
    x, y, z = (start + step * along_m for start, step in zip(origin, direction, strict=True))
    if arc:
        y -= along_m**2 / (2 * THROW_M)
    stops = np.flatnonzero(scene.solids.filled(x, y, z))
    path = np.array([x, y, z]).T[: stops[0] + 1 if len(stops) else None]
    end_x, end_y, end_z = path[-1].tolist()
    foot = scene.solids.footing(end_x, end_z)
    lands = len(stops) and end_y < foot[1] + 0.2 and scene.ground.room_m(end_x, end_z) >= ROOM_M
    return Aim(path, foot if lands else None)
