"""Rooms with doorways, and the lamps in them. Shade in corners is painted on."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from foveal.core.scenery import Lamp, Material, Mesh
from foveal.geometry import Array
from foveal.scenes.layout import Layout
from foveal.scenes.shapes import UP, box, linear, moved, quad, sheet, stack
from foveal.scenes.worlds.paint import ramp
from foveal.scenes.worlds.terrain import Terrain

WALL_M = 0.4
GLOW = Material(unlit=True, two_sided=True, casts_shadow=False)


class Door(NamedTuple):
    """An opening centred on x, z, in whichever walls pass there."""

    x: float
    z: float
    width_m: float = 3.2
    height_m: float = 3.4


class Wall(NamedTuple):
    """A stretch of wall, from its bottom left corner as seen from the room."""

    corner: Array
    right: Array
    length_m: float

    def hang(self, meshes: Sequence[Mesh], along_m: float) -> list[Mesh]:
        """Meshes that were made for a wall on z = 0 that faces +Z, moved to this one."""
        yaw_deg = np.degrees(np.arctan2(self.right[2], self.right[0]))
        return [moved(mesh, self.corner + self.right * along_m, yaw_deg) for mesh in meshes]


class Room(NamedTuple):
    """The edges are the centre lines of its walls."""

    west: float
    north: float
    east: float
    south: float
    height_m: float
    color: str

    def depth_m(self, x: Array, z: Array) -> Array:
        """How far inside the walls each point is."""
        across, along = (
            np.minimum(x - self.west, self.east - x),
            np.minimum(z - self.north, self.south - z),
        )
        depths: Array = np.minimum(across, along) - WALL_M / 2
        return depths

    def stretches(self, doors: Sequence[Door]) -> Iterator[tuple[Wall, Door | None]]:
        """Its walls in pieces: each is solid, or is the piece that has a door in it."""
        west, north, east, south = np.array(self[:4]) + np.array([1, 1, -1, -1]) * WALL_M / 2
        corners = stack([west, east, east, west, west], 0, [north, north, south, south, north])
        for start, end in itertools.pairwise(corners):
            length_m = float(np.linalg.norm(end - start))
            right, done_m = (end - start) / length_m, 0.0
            along = {door: float((stack(door.x, 0, door.z) - start) @ right) for door in doors}
            for door in sorted(doors, key=along.__getitem__):
                off_m = np.linalg.norm(start + right * along[door] - (door.x, 0, door.z))
                if off_m < WALL_M and 0 < along[door] < length_m:
                    left_m = along[door] - door.width_m / 2
                    yield Wall(start + right * done_m, right, left_m - done_m), None
                    yield Wall(start + right * left_m, right, door.width_m), door
                    done_m = left_m + door.width_m
            yield Wall(start + right * done_m, right, length_m - done_m), None

    def walls(
        self,
        doors: Sequence[Door],
        material: Material,
        tile_m: float,
        trim: Material,
        trim_color: ArrayLike,
    ) -> list[Mesh]:
        """The walls, with a skirting board and door frames of `trim`."""
        meshes = []
        for wall, door in self.stretches(doors):
            length_m, foot_m = wall.length_m, door.height_m if door else 0.0
            x = np.array([0, 0.7, length_m - 0.7, length_m])
            y = np.maximum([[0.0], [0.9], [self.height_m - 1.4], [self.height_m]], foot_m)
            world = wall.corner + np.multiply.outer(x, wall.right) + np.cross(wall.right, UP) * 0.7
            corner = 0.72 + 0.28 * ramp(self.depth_m(world[:, 0], world[:, 2]), 0, 0.7)
            light = corner * np.interp(
                y, [0, 0.9, self.height_m - 1.4, self.height_m], [0.7, 1, 1, 0.6]
            )
            uvs = stack(x + wall.corner @ wall.right, -y) / tile_m
            parts = [
                sheet(
                    stack(x, y, 0), material, uvs, light[..., None] * linear(self.color), (0, 0, 1)
                )
            ]
            if door:
                parts += [
                    box((at, 0, -0.07), (0.3, foot_m, 0.26), trim, trim_color)
                    for at in (0, length_m)
                ]
                parts.append(
                    box(
                        (length_m / 2, foot_m - 0.05, -0.06),
                        (length_m + 0.5, 0.35, 0.28),
                        trim,
                        trim_color,
                        underside=True,
                    )
                )
            else:
                parts.append(box((length_m / 2, 0, 0), (length_m, 0.2, 0.06), trim, trim_color))
            meshes += wall.hang(parts, 0)
        return meshes

    def ceiling(self, material: Material, tile_m: float, color: ArrayLike) -> Mesh:
        uvs = stack([self.west, self.east], [[self.north], [self.south]]) / tile_m
        corner = (self.west, self.height_m, self.north)
        return quad(
            corner,
            (self.east - self.west, 0, 0),
            (0, 0, self.south - self.north),
            material,
            uvs,
            color,
        )


def floor(layout: Layout, rooms: Sequence[Room], doors: Sequence[Door]) -> tuple[Terrain, Array]:
    """A level floor under all the rooms, and a map of its light, which dims towards the walls."""
    edges = np.array([room[:4] for room in rooms])
    layout.bounds = tuple(np.r_[edges[:, :2].min(0), edges[:, 2:].max(0)].tolist())
    terrain = Terrain(
        layout, lambda x, z: 0.0 * x, axis_m=np.linspace(-1, 1, 5) * np.abs(edges).max()
    )
    depth_m = np.max([room.depth_m(terrain.x, terrain.z) for room in rooms], 0)
    light = np.maximum(
        ramp(depth_m, -0.5, 1.3), terrain.blot([door[:2] for door in doors], 2.6) ** 0.5
    )
    return terrain, 0.68 + 0.32 * light


def light_with(
    layout: Layout, places: ArrayLike, color: str, strength: float, range_m: float
) -> None:
    light = tuple((linear(color) * strength).tolist())
    layout.lamps += [
        Lamp(tuple(place), light, range_m) for place in np.asarray(places, float).tolist()
    ]
