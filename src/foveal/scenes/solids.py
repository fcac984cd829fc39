"""What blocks a line of sight or a teleport: columns of voxels that stand on the ground."""

import math
from dataclasses import dataclass

import numpy as np

from foveal.geometry import Array, Vector

CELL_M = 0.125
STEP_M = 0.07
REACH_M = 10.0
_STEPS_M = np.arange(0.15, 200, STEP_M, dtype="f4")


def layers(above_ground_m: Array) -> Array:
    """The bit for each height. Layers are 4 cm thick at a cat's belly and 13 cm at the eyes."""
    bits: Array = (np.sqrt(np.maximum(above_ground_m, 0)) * 20).astype(np.uint64)
    return bits


@dataclass(frozen=True, eq=False)
class Solids:
    """Two grids (nz, nx) of `CELL_M`, whose low corner is at `origin_m` in x, z.

    `columns` has a bit set for each filled layer up to `REACH_M` above `floor_m`. Bit 0, the ground
    itself, is set wherever there is any. The rim is empty, and stands for all that lies beyond.
    """

    origin_m: tuple[float, float]
    floor_m: Array
    columns: Array

    def cells(self, x: Array, z: Array) -> Array:
        """Indices into the flattened grids."""
        rows, columns = self.floor_m.shape
        i = np.minimum(np.maximum((x - self.origin_m[0]) / CELL_M, 0), columns - 1)
        j = np.minimum(np.maximum((z - self.origin_m[1]) / CELL_M, 0), rows - 1)
        cells: Array = j.astype(np.intp) * columns + i.astype(np.intp)
        return cells

    def footing(self, x: float, z: float) -> Vector:
        """The point of the floor at x, z, or the nearest one on the grid."""
        rows, columns = self.floor_m.shape
        left, back = self.origin_m[0] + CELL_M / 2, self.origin_m[1] + CELL_M / 2
        x = min(max(x, left), left + (columns - 1.01) * CELL_M)
        z = min(max(z, back), back + (rows - 1.01) * CELL_M)
        (i, u), (j, v) = divmod((x - left) / CELL_M, 1), divmod((z - back) / CELL_M, 1)
        (a, b), (c, d) = self.floor_m[int(j) : int(j) + 2, int(i) : int(i) + 2].tolist()
        return x, (a + (b - a) * u) * (1 - v) + (c + (d - c) * u) * v, z

    def filled(self, x: Array, y: Array, z: Array) -> Array:
        """Not zero for each point that is inside something or under the ground."""
        cells = self.cells(x, z)
        bits: Array = self.columns.take(cells) >> layers(y - self.floor_m.take(cells)) & 1
        return bits

    def hides(self, eye: Vector, point: Vector) -> bool:
        """Whether anything lies between the two, leaving out a hand's breadth at each end."""
        length_m = math.dist(eye, point)
        shares = _STEPS_M[: max(0, int((length_m - 0.3) / STEP_M))] / max(length_m, STEP_M)
        x, y, z = (a + (b - a) * shares for a, b in zip(eye, point, strict=True))
        return bool(self.filled(x, y, z).any())
