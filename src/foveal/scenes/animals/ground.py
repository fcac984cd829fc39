"""Where animals can walk."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from foveal.geometry import Array

MAX_CLEARANCE_M = 4.0


@dataclass(frozen=True, eq=False)
class Ground:
    """Two grids whose [row, column] lies at x, z = `origin` + `cell_m` × (column, row).

    `clearance_m` is the distance to the nearest obstacle, water or edge, up to `MAX_CLEARANCE_M`.
    """

    heights_m: Array
    clearance_m: Array
    origin: tuple[float, float]
    cell_m: float

    @classmethod
    def around(
        cls, blocked: Array, heights_m: Array, origin: tuple[float, float], cell_m: float
    ) -> Self:
        """The ground round the grid points that are `blocked`, each of which fills its cell."""
        reach = math.ceil(MAX_CLEARANCE_M / cell_m) + 1
        squares = np.where(blocked, 0, reach**2).astype(np.float32)
        for _ in range(2):  # A squared distance separates into one pass along each axis.
            padded = np.pad(squares, ((reach, reach), (0, 0)))
            for shift in range(-reach, reach + 1):
                nearby = padded[reach + shift : reach + shift + len(squares)]
                np.minimum(squares, nearby + shift**2, out=squares)
            squares = squares.T.copy()
        clearance = np.clip((np.sqrt(squares) - math.sqrt(0.5)) * cell_m, 0, MAX_CLEARANCE_M)
        return cls(heights_m, clearance, origin, cell_m)

    def height(self, x: ArrayLike, z: ArrayLike) -> Array:
        return self._sample(self.heights_m, x, z)

    def clearance(self, x: ArrayLike, z: ArrayLike) -> Array:
        return self._sample(self.clearance_m, x, z)

    def _sample(self, grid: Array, x: ArrayLike, z: ArrayLike) -> Array:
        """Bilinear; beyond the grid, the value at its edge."""
        rows, columns = grid.shape
        u = (np.subtract(x, self.origin[0]) / self.cell_m).clip(0, columns - 1.000001)
        v = (np.subtract(z, self.origin[1]) / self.cell_m).clip(0, rows - 1.000001)
        column, row = u.astype(np.intp), v.astype(np.intp)
        u, v, index = u - column, v - row, row * columns + column
        near = grid.take(index) * (1 - u) + grid.take(index + 1) * u
        far = grid.take(index + columns) * (1 - u) + grid.take(index + columns + 1) * u
        values: Array = near + (far - near) * v
        return values
