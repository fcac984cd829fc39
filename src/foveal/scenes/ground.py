"""Where feet can go: the height of the ground and the room round each point, on a grid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from foveal.geometry import Array


@dataclass(frozen=True, eq=False)
class Ground:
    """Two float32 grids (nz, nx), whose node [j, i] lies at `origin_m` + (i, j) × `cell_m` in x, z.

    `clearance_m` is the distance to the nearest wall, trunk, water, cliff or edge of the world. It
    is negative inside them and on the rim of the grid. Points off the grid read as its rim.
    """

    origin_m: tuple[float, float]
    cell_m: float
    height_m: Array
    clearance_m: Array

    def sample(self, grid: Array, x: ArrayLike, z: ArrayLike) -> Array:
        """A grid of this ground's shape, interpolated at many points."""
        rows, columns = grid.shape
        u = np.clip((np.asarray(x) - self.origin_m[0]) / self.cell_m, 0, columns - 1.001)
        v = np.clip((np.asarray(z) - self.origin_m[1]) / self.cell_m, 0, rows - 1.001)
        i, j = u.astype(np.intp), v.astype(np.intp)
        u, v = u - i, v - j
        near = grid[j, i] * (1 - u) + grid[j, i + 1] * u
        far = grid[j + 1, i] * (1 - u) + grid[j + 1, i + 1] * u
        values: Array = near + (far - near) * v
        return values

    def at(self, grid: Array, x: float, z: float) -> float:
        """The same as `sample` for one point, in plain floats, which is ten times as quick."""
        rows, columns = grid.shape
        u = min(max((x - self.origin_m[0]) / self.cell_m, 0.0), columns - 1.001)
        v = min(max((z - self.origin_m[1]) / self.cell_m, 0.0), rows - 1.001)
        i, j = int(u), int(v)
        (a, b), (c, d) = grid[j : j + 2, i : i + 2].tolist()
        near, far = a + (b - a) * (u - i), c + (d - c) * (u - i)
        return float(near + (far - near) * (v - j))

    def nodes(self) -> tuple[Array, Array]:
        """The x and the z of every node, each (nz, nx)."""
        rows, columns = self.height_m.shape
        x, z = np.meshgrid(np.arange(columns), np.arange(rows))
        return self.origin_m[0] + x * self.cell_m, self.origin_m[1] + z * self.cell_m
