"""A place being put together: its models, where they stand, and the shape of its floor."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from foveal.core.scenery import Instances, Lamp, Mesh, Model
from foveal.geometry import Array, look_rotation, multiply, normalized
from foveal.scenes.gltf.environment import Motion
from foveal.scenes.shapes import model, stack

Field = Callable[[Array, Array], Array]
"""A value for each x, z."""


@dataclass
class Layout:
    """Generators leave `clearings` (n, 2) open: starts, the ground before them, and herds' homes.

    `bounds` is the x, z of the low and high corners of what can be visited. `floor` is the height
    of the ground, or `None` to find it from the meshes, and `dry` says where it can be walked on.
    `passable` holds the models that need no survey: the floor itself, and what is out of reach.
    """

    rng: np.random.Generator
    clearings: Array
    bounds: tuple[float, float, float, float] = (-45.0, -45.0, 45.0, 45.0)
    floor: Field | None = None
    dry: Field | None = None
    models: list[Model] = field(default_factory=list)
    groups: list[Instances] = field(default_factory=list)
    passable: set[int] = field(default_factory=set)
    lamps: list[Lamp] = field(default_factory=list)
    motion: tuple[Motion, Instances] | None = None

    def register(self, new: Model) -> int:
        """The model's index in the scenery."""
        if new not in self.models:
            self.models.append(new)
        return self.models.index(new)

    def add(
        self,
        new: Model,
        positions: ArrayLike = (0, 0, 0),
        yaw_deg: ArrayLike = 0.0,
        scales: ArrayLike = 1.0,
        tints: ArrayLike = (1, 1, 1),
    ) -> None:
        """Place instances at `positions` (n, 3)."""
        turns = look_rotation(yaw_deg)
        self.groups.append(Instances.place(self.register(new), positions, turns, scales, tints))

    def add_passable(self, name: str, meshes: Iterable[Mesh]) -> None:
        """Place meshes that nothing can hide behind or walk into."""
        self.add(model(name, meshes))
        self.passable.add(len(self.models) - 1)

    def on_floor(self, spots: ArrayLike) -> Array:
        """The points (..., 3) of the ground at `spots` (..., 2)."""
        assert self.floor
        x, z = np.moveaxis(np.asarray(spots, float), -1, 0)
        return stack(x, self.floor(x, z), z)

    def scatter(self, spacing_m: float, reach_m: float, chance: Field, clear_m: float = 4) -> Array:
        """Spots (n, 2) of a shaken grid round the origin, each kept with its `chance`."""
        axis = np.arange(-reach_m, reach_m, spacing_m)
        spots = stack(*np.meshgrid(axis, axis)).reshape(-1, 2)
        spots += self.rng.uniform(-0.38, 0.38, spots.shape) * spacing_m
        to_clearing_m = np.linalg.norm(spots[:, None] - self.clearings, axis=-1).min(1)
        kept: Array = spots[
            (self.rng.random(len(spots)) < chance(*spots.T)) & (to_clearing_m > clear_m)
        ]
        return kept

    def plant(
        self,
        new: Model,
        spots: ArrayLike,
        scales: tuple[float, float] = (0.8, 1.2),
        tints: ArrayLike = ((0.85, 0.85, 0.85), (1.1, 1.1, 1.1)),
        lean: float = 0.0,
    ) -> None:
        """Stand instances on the ground, turned, sized and tinted at random between the limits.

        With a `lean` of 1 they follow the slope, and with 0 they are upright.
        """
        flat = np.reshape(spots, (-1, 2))
        count, points = len(flat), self.on_floor(flat)
        east, south = ((self.on_floor(flat + step) - points)[:, 1] for step in np.eye(2))
        tilts = normalized(stack(-south * lean / 2, 0, east * lean / 2, 1))
        turns = multiply(tilts, look_rotation(self.rng.uniform(0, 360, count)))
        low, high = np.asarray(tints)
        colors = low + (high - low) * self.rng.random((count, 1))
        sizes = self.rng.uniform(*scales, count)
        self.groups.append(Instances.place(self.register(new), points, turns, sizes, colors))
