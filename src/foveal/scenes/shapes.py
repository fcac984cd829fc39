"""Meshes from a few numbers. Texture coordinates are in metres unless they are given."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from foveal.core.scenery import Level, Material, Mesh, Model
from foveal.geometry import Array, look_rotation, normalized, rotate

UP = np.array([0.0, 1.0, 0.0])
SQUARE = np.array([[(0, 1), (1, 1)], [(0, 0), (1, 0)]], float)


def srgb(color: str) -> Array:
    """A colour such as "#a0c040", from 0 to 1."""
    values: Array = np.array(ImageColor.getrgb(color)[:3]) / 255
    return values


def linear(color: str | Array) -> Array:
    """The light that an sRGB colour, or an array of them from 0 to 1, stands for."""
    values = srgb(color) if isinstance(color, str) else color
    return np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def stack(*components: ArrayLike) -> Array:
    """Vectors (..., n) from n components that broadcast."""
    return np.stack(np.broadcast_arrays(*components), axis=-1).astype(float)


def sheet(
    points: ArrayLike,
    material: Material,
    uvs: ArrayLike | None = None,
    colors: ArrayLike = 1.0,
    normals: ArrayLike | None = None,
) -> Mesh:
    """A smooth surface through `points` (rows, columns, 3); other arrays broadcast to those.

    From the front, columns run to the right and rows run upwards.
    """
    grid = np.asarray(points, float)
    rows, columns = grid.shape[:2]
    if normals is None:
        across, along = np.gradient(grid, axis=1), np.gradient(grid, axis=0)
        if columns > 2 and np.allclose(grid[:, 0], grid[:, -1]):
            across[:, 0] = across[:, -1] = grid[:, 1] - grid[:, -2]
        normals = np.cross(across, along)
    if uvs is None:
        u, v = (np.linalg.norm(np.diff(grid, axis=a), axis=-1).mean(1 - a) for a in (1, 0))
        uvs = stack(np.r_[0, u.cumsum()], -np.r_[0, v.cumsum()][:, None])
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    triangles = (first + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)
    a, b, c = grid.reshape(-1, 3)[triangles.T]
    triangles = triangles[np.linalg.norm(np.cross(b - a, c - a), axis=-1) > 1e-7]

    def flat(values: ArrayLike, width: int = 3) -> Array:
        return np.broadcast_to(values, (rows, columns, width)).reshape(-1, width).astype("f4")

    unit = normalized(normals)
    return Mesh(flat(grid), flat(unit), flat(uvs, 2), flat(colors), triangles, material)


def quad(
    corner: ArrayLike,
    right: ArrayLike,
    up: ArrayLike,
    material: Material,
    uvs: ArrayLike | None = None,
    colors: ArrayLike = 1.0,
    normals: ArrayLike | None = None,
) -> Mesh:
    """A parallelogram from its bottom left corner. `SQUARE` shows a whole texture upright."""
    low = np.asarray(corner) + np.outer((0, 1), np.asarray(right))
    facing = np.cross(np.asarray(right), np.asarray(up)) if normals is None else normals
    return sheet([low, low + np.asarray(up)], material, uvs, colors, facing)


def box(
    base: ArrayLike,
    size: ArrayLike,
    material: Material,
    color: ArrayLike = 1.0,
    uvs: ArrayLike | None = None,
    underside: bool = False,
) -> Mesh:
    """A block that stands on the point `base`."""
    x, y, z = np.diag(np.asarray(size, float))
    low = np.asarray(base) - (x + z) / 2
    faces = [(low + z, x, y), (low + x + z, -z, y), (low + x, -x, y), (low, z, y)]
    faces += [(low + y + z, x, -z)] + [(low, x, z)] * underside
    return merge(quad(*face, material, uvs, color) for face in faces)[0]


def tube(
    path: ArrayLike,
    radii: ArrayLike,
    sides: int,
    material: Material,
    colors: ArrayLike = 1.0,
    repeat: tuple[float, float] = (1.0, 1.0),
) -> Mesh:
    """An open pipe along `path` (n, 3); its texture repeats round it, and along each metre."""
    line = np.asarray(path, float)
    ahead = normalized(np.gradient(line, axis=0))
    right = normalized(np.cross(ahead, np.eye(3)[np.abs(ahead).max(0).argmin()]))
    turn = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    out = right[:, None] * np.cos(turn) + np.cross(ahead, right)[:, None] * np.sin(turn)
    length_m = np.r_[0, np.linalg.norm(np.diff(line, axis=0), axis=-1).cumsum()]
    uvs = stack(np.linspace(0, 1, sides + 1), -length_m[:, None]) * repeat
    return sheet(line[:, None] + out * np.reshape(radii, (-1, 1, 1)), material, uvs, colors, out)


def lathe(
    profile: ArrayLike,
    sides: int,
    material: Material,
    colors: ArrayLike = 1.0,
    uvs: ArrayLike | None = None,
) -> Mesh:
    """The shape that a profile of (radius, height) pairs, bottom first, sweeps round +Y."""
    radius, height = np.asarray(profile, float).T[..., None]
    turn = np.linspace(0, 2 * np.pi, sides + 1)
    radius = np.maximum(radius, 1e-8)
    return sheet(
        stack(radius * np.cos(turn), height, -radius * np.sin(turn)), material, uvs, colors
    )


def moved(mesh: Mesh, position: ArrayLike, yaw_deg: float = 0.0, pitch_deg: float = 0.0) -> Mesh:
    """The mesh tipped back by `pitch_deg`, turned right by `yaw_deg` and then shifted."""
    turn = look_rotation(yaw_deg, pitch_deg)
    positions = rotate(turn, mesh.positions) + np.asarray(position)
    return replace(mesh, positions=positions, normals=rotate(turn, mesh.normals))


def merge(meshes: Iterable[Mesh]) -> tuple[Mesh, ...]:
    """One mesh, and so one draw, for each material."""
    groups: dict[Material, list[Mesh]] = {}
    for mesh in meshes:
        groups.setdefault(mesh.material, []).append(mesh)
    merged = []
    for material, group in groups.items():
        firsts = np.cumsum([0] + [len(mesh.positions) for mesh in group[:-1]])
        triangles = [mesh.triangles + first for mesh, first in zip(group, firsts, strict=True)]
        columns: dict[str, Any] = {"triangles": np.concatenate(triangles).astype(np.uint32)}
        for name in ("positions", "normals", "uvs", "colors", "weights", "joints"):
            if getattr(group[0], name) is not None:
                parts = [getattr(mesh, name) for mesh in group]
                columns[name] = np.concatenate(parts, dtype=None if name == "joints" else "f4")
        merged.append(Mesh(material=material, **columns))
    return tuple(merged)


def model(name: str, meshes: Iterable[Mesh], coarser: Sequence[Level] = ()) -> Model:
    """A model of the meshes, with a sphere that bounds all of its levels."""
    levels = (Level(merge(meshes)), *coarser)
    points = np.concatenate([mesh.positions for level in levels for mesh in level.meshes])
    center = (points.min(0) + points.max(0)) / 2
    radius_m = float(np.linalg.norm(points - center, axis=-1).max())
    return Model(name, levels, tuple(center.tolist()), radius_m)


def gone(from_m: float, size_m: float) -> Level:
    """The last level of a small thing `size_m` high, which is not drawn from `from_m` away."""
    return Level((), size_m, from_m)
