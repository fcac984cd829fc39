"""Land: the ground underfoot, the mountains behind it, rocks and water."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from foveal.core.scenery import Level, Material, Mesh, Model
from foveal.geometry import Array, normalized
from foveal.scenes.layout import Field, Layout
from foveal.scenes.shapes import UP, linear, merge, model, sheet, stack
from foveal.scenes.worlds.paint import noise, ramp, texture

MAP_PX = 1024
AXIS_M = np.r_[-150, -100, -72, -57, np.linspace(-50, 50, 35), 57, 72, 100, 150]


def swell(rng: Generator, length_m: float, waves: int = 7) -> Field:
    """A smooth random field of about unit deviation, whose humps are about `length_m` apart."""
    angles, phases = rng.uniform(0, 2 * np.pi, (2, waves))
    rates = 2 * np.pi / length_m * rng.uniform(0.6, 1.6, waves)
    terms = np.c_[rates * np.cos(angles), rates * np.sin(angles), phases].tolist()
    return lambda x, z: (
        reduce(np.add, (np.sin(a * x + b * z + c) for a, b, c in terms)) * (2 / waves) ** 0.5
    )


def away_m(x: Array, z: Array, spots: ArrayLike) -> Array:
    """The distance to the nearest of `spots` (n, 2)."""
    distances: Array = reduce(
        np.minimum, (np.hypot(x - a, z - b) for a, b in np.reshape(spots, (-1, 2)).tolist())
    )
    return distances


class Terrain:
    """A grid that is fine where it can be visited, and one painted map over all of it.

    `x`, `z` and `height_m` are those of the map's texels, for painting.
    """

    def __init__(
        self, layout: Layout, shape: Field, water_m: float = -np.inf, axis_m: Array = AXIS_M
    ) -> None:
        self._grid_m, self._water_m = axis_m, water_m
        self._nodes = stack(axis_m, shape(*np.meshgrid(axis_m, axis_m)), axis_m[:, None])
        self._shares = np.linspace(0, 1, len(axis_m))
        self._axis = np.interp((np.arange(MAP_PX) + 0.5) / MAP_PX, self._shares, axis_m)
        self.x, self.z = np.meshgrid(*[self._axis.astype("f4")] * 2)
        self.height_m = self.height(self._axis, self._axis[:, None])
        self._light = np.ones((MAP_PX, MAP_PX), "f4")
        layout.floor = lambda x, z: np.maximum(self.height(x, z), water_m)
        layout.dry = lambda x, z: self.height(x, z) > water_m + 0.08

    def height(self, x: Array, z: Array) -> Array:
        """The height of the triangles that are drawn."""
        steps = np.arange(len(self._grid_m)) * (1 - 1e-9)
        u, v = np.interp(x, self._grid_m, steps), np.interp(z, self._grid_m, steps)
        i, j, nodes = u.astype(np.intp), v.astype(np.intp), self._nodes[..., 1].astype("f4")
        u, v = (u - i).astype("f4"), (v - j).astype("f4")
        side = np.where(u > v, nodes[j, i + 1], nodes[j + 1, i])
        heights: Array = (
            nodes[j, i] * (1 - np.maximum(u, v))
            + side * abs(u - v)
            + nodes[j + 1, i + 1] * np.minimum(u, v)
        )
        return heights

    def blot(self, spots: ArrayLike, radius_m: float) -> Array:
        """A map that is 1 at each of `spots` (n, 2) and fades to 0 at `radius_m`."""
        blots = np.zeros_like(self._light)
        for x, z in np.reshape(spots, (-1, 2)).tolist():
            near = tuple(
                slice(*self._axis.searchsorted([at - radius_m, at + radius_m])) for at in (z, x)
            )
            share = ramp(np.hypot(self.x[near] - x, self.z[near] - z), radius_m, 0)
            blots[near] = np.maximum(blots[near], share)
        return blots

    def darken(self, spots: ArrayLike, radius_m: float, by: float = 0.45) -> None:
        """Shade the ground where something keeps the sky's light off it."""
        self._light *= 1 - by * self.blot(spots, radius_m)

    def finish(
        self, layout: Layout, colors: Array, detail: Array, detail_m: float, gloss: float = 0
    ) -> None:
        """Add the ground, painted with `colors`, under a detail map that is `detail_m` wide."""
        repeat = float((len(self._grid_m) - 1) * np.diff(self._grid_m).min() / detail_m)
        material = Material(texture(colors, self._light), "clamp", detail, repeat, gloss=gloss)
        uvs = stack(self._shares[:, None], self._shares)
        layout.add_passable(
            "ground", [above(sheet(self._nodes.swapaxes(0, 1), material, uvs), self._water_m)]
        )


def above(mesh: Mesh, water_m: float) -> Mesh:
    """The mesh without the triangles that the water hides."""
    return replace(
        mesh, triangles=mesh.triangles[mesh.positions[mesh.triangles, 1].max(1) > water_m]
    )


def ring(radii_m: ArrayLike, sides: int, height: Field) -> Array:
    """Points (radii, sides + 1, 3) round the origin. With the outermost first, they face up."""
    turn = np.linspace(0, 2 * np.pi, sides + 1)
    x, z = (np.reshape(radii_m, (-1, 1)) * way for way in (np.cos(turn), -np.sin(turn)))
    return stack(x, height(x, z), z)


def mountains(
    layout: Layout, radii_m: ArrayLike, height: Field, paint: Callable[[Array, Array], Array]
) -> None:
    """A far range. `paint` colours it from maps of the height and of a fine relief."""
    points = ring(radii_m, 96, height)
    reach_m = float(np.max(radii_m))
    axis = np.linspace(-reach_m, reach_m, MAP_PX, dtype="f4")
    relief = -np.abs(noise(layout.rng, MAP_PX, 22, 1.2)) + 0.8
    light = 1 + 0.22 * np.clip(relief - np.roll(relief, 2, 1), -1, 1)
    colors = paint(height(axis, axis[:, None]), relief)
    material = Material(texture(colors, light), "clamp", casts_shadow=False)
    uvs = points[..., [0, 2]] / (2 * reach_m) + 0.5
    layout.add_passable("mountains", [above(sheet(points, material, uvs), -1)])


def pool(
    layout: Layout, center: tuple[float, float], radius_m: float, level_m: float, color: str
) -> None:
    """A disc of still water, whose edge lies under the banks."""
    points = ring([radius_m, 0.01], 12, lambda x, z: 0 * x + level_m) + stack(
        center[0], 0, center[1]
    )
    material = Material(water=True, gloss=1.0, casts_shadow=False)
    layout.add_passable("water", [sheet(points, material, 0, linear(color), UP)])


def circle(center: ArrayLike, radii_m: Array) -> Array:
    """Spots (n, 2) evenly round `center`, one at each radius."""
    turn = np.arange(len(radii_m)) * 2 * np.pi / len(radii_m)
    spots: Array = np.asarray(center) + stack(np.cos(turn), np.sin(turn)) * radii_m[:, None]
    return spots


def boulder(rng: Generator, material: Material, cap: ArrayLike = 1.0, tall: float = 0.7) -> Model:
    """A ball of 1 m radius, cut by random planes. `cap` tints its top, as moss does."""
    planes, depths = normalized(rng.normal(size=(26, 3))), rng.uniform(0.75, 1.05, 26)
    planes[0], depths[0] = (0.2, 0.98, 0), 0.72

    def rock(rows: int, sides: int) -> Mesh:
        up, turn = (
            np.linspace(-0.6, np.pi / 2 - 1e-3, rows)[:, None],
            np.linspace(0, 2 * np.pi, sides + 1),
        )
        ball = stack(np.cos(up) * np.cos(turn), np.sin(up), -np.cos(up) * np.sin(turn))
        reach = 1 / np.maximum((ball @ planes.T / depths).max(-1, keepdims=True), 0.85)
        points = ball * reach * (1, tall, 0.85) + (0, 0.15, 0)
        uvs = stack(turn / np.pi, -(up + points[..., 1] * (1 - 1 / tall)) * 0.35)
        mesh = sheet(points, material, uvs, 0.5 + 0.5 * ramp(ball[..., 1:2], -0.3, 0.4))
        topped = 1 + (np.asarray(cap) - 1) * ramp(mesh.normals[:, 1:2], 0.55, 0.95)
        return replace(mesh, colors=mesh.colors * topped)

    return model(
        "rock",
        [rock(7, 12)],
        [Level(merge([rock(4, 6)]), 0.25, 30), Level(merge([rock(3, 4)]), 0.45, 70)],
    )
