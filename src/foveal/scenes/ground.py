"""Where feet can go: the height of the ground and the room round each point, on a grid."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from foveal.geometry import Array

MAX_CLEARANCE_M = 4.0


@dataclass(frozen=True, eq=False)
class Ground:
    """Two grids (nz, nx), whose node [j, i] lies at `origin_m` + (i, j) × `cell_m` in x, z.

    `clearance_m` is the distance to the nearest wall, trunk, water, cliff or edge of the world, up
    to `MAX_CLEARANCE_M`. Points off the grid read as its rim.
    """

    origin_m: tuple[float, float]
    cell_m: float
    height_m: Array
    clearance_m: Array

    @classmethod
    def around(
        cls, blocked: Array, height_m: Array, origin_m: tuple[float, float], cell_m: float
    ) -> Self:
        """The ground round the nodes that are `blocked`, each of which fills its cell."""
        reach = math.ceil(MAX_CLEARANCE_M / cell_m) + 1
        squares = np.where(blocked, 0, reach**2).astype(np.float32)
        for _ in range(2):  # A squared distance separates into one pass along each axis.
            padded = np.pad(squares, ((reach, reach), (0, 0)))
            for shift in range(-reach, reach + 1):
                nearby = padded[reach + shift : reach + shift + len(squares)]
                np.minimum(squares, nearby + shift**2, out=squares)
            squares = squares.T.copy()
        clearance_m = np.clip((np.sqrt(squares) - math.sqrt(0.5)) * cell_m, 0, MAX_CLEARANCE_M)
        return cls(origin_m, cell_m, height_m, clearance_m)

    def sample(self, grid: Array, x: ArrayLike, z: ArrayLike) -> Array:
        """A grid of this ground's shape, interpolated at many points."""
        rows, columns = grid.shape
        u = (np.subtract(x, self.origin_m[0]) / self.cell_m).clip(0, columns - 1.001)
        v = (np.subtract(z, self.origin_m[1]) / self.cell_m).clip(0, rows - 1.001)
        i, j = u.astype(np.intp), v.astype(np.intp)
        u, v, index = u - i, v - j, j * columns + i
        near = grid.take(index) * (1 - u) + grid.take(index + 1) * u
        far = grid.take(index + columns) * (1 - u) + grid.take(index + columns + 1) * u
        values: Array = near + (far - near) * v
        return values

    def room_m(self, x: float, z: float) -> float:
        """The clearance at one point."""
        return float(self.sample(self.clearance_m, x, z))

    def open_spots(self, room_m: float) -> Array:
        """The x, z (n, 2) of every node that has that much room round it."""
        spots: Array = (
            np.argwhere(self.clearance_m >= room_m)[:, ::-1] * self.cell_m + self.origin_m
        )
        return spots

    def reachable(self, spots: Array) -> Self:
        """Only what can be walked to from `spots` (n, 2), which leaves out the inside of a rock."""
        free = self.clearance_m > 0
        reached, count = self._marked(spots), 0
        # Each pass floods whole runs of free nodes along the rows, and then along the columns.
        runs = (np.cumsum(~free).reshape(free.shape), np.cumsum(~free.T).reshape(free.T.shape).T)
        while count != (count := int(reached.sum())):
            for run in runs:
                reached = free & (np.bincount(run[reached], minlength=free.size + 1) > 0)[run]
        return self._barring(~reached)

    def without(self, spots: Array, radius_m: float) -> Self:
        """The ground with a disc barred round each of `spots` (n, 2)."""
        to_spot_m = self._barring(self._marked(spots)).clearance_m
        return self._barring((self.clearance_m <= 0) | (to_spot_m < radius_m - self.cell_m))

    def _marked(self, spots: Array) -> Array:
        marked = np.zeros(self.height_m.shape, bool)
        i, j = np.rint((spots - self.origin_m) / self.cell_m).astype(np.intp).T
        marked[j, i] = True
        return marked

    def _barring(self, blocked: Array) -> Self:
        return self.around(blocked, self.height_m, self.origin_m, self.cell_m)
