"""Finds the walkable ground and the solid space of a layout from its triangles."""

import math
from collections.abc import Iterator

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.scenery import Instances, Material
from foveal.geometry import Array, normalized, rotation_matrices
from foveal.scenes.ground import Ground
from foveal.scenes.layout import Layout
from foveal.scenes.solids import CELL_M, REACH_M, Solids, layers
from foveal.scenes.surface import corners, opaque, spread, within

MARGIN_M = 2.0
STEP_UP_M = 0.2
LOW_PLANTS_M = 0.9
HEADROOM_M = 1.9
STEEPEST = 0.75
MAX_SURFACE_M2 = 400_000


def _triangles(layout: Layout) -> Iterator[tuple[Material, Array]]:
    """The world's triangles (m, 3, 5) as position and uv, but for ground cover and the passable."""
    fixed = Instances.join(layout.groups)
    for index, model in enumerate(layout.models):
        rows = fixed.rows[fixed.models == index]
        if index in layout.passable or not model.levels[-1].meshes or not len(rows):
            continue
        turns = (rotation_matrices(rows[:, 4:8]) * rows[:, 3, None, None]).swapaxes(1, 2)
        for mesh in model.levels[0].meshes:
            placed = np.tile(corners(mesh, mesh.uvs).reshape(-1, 5), (len(rows), 1, 1))
            placed[..., :3] = placed[..., :3] @ turns + rows[:, None, :3]
            yield mesh.material, placed.reshape(-1, 3, 5)


def facing(triangles: Array) -> Array:
    """Each triangle's normal (m, 3), as long as twice its area."""
    a, b, c = triangles[..., :3].swapaxes(0, 1)
    return np.cross(b - a, c - a)


def _leafy(material: Material) -> bool:
    """Whether much of it is cut out. Exporters also mark solid walls and floors as cut-outs."""
    if material.alpha_cutoff is None or material.texture is None:
        return False
    return bool(np.mean(material.texture[..., 3] < material.alpha_cutoff * 255) > 0.1)


def _find_floor(parts: list[tuple[Material, Array]], solids: Solids) -> Array:
    """In each cell, the lowest surface that faces up and has no other close above it; or inf."""
    cells, heights = [np.empty(0, np.intp)], [np.empty(0, "f4")]
    for triangles in (triangles for material, triangles in parts if not _leafy(material)):
        level = triangles[normalized(facing(triangles))[:, 1] > 0.6, :, :3]
        for points in spread(level, CELL_M * 0.6):
            x, y, z = points.T
            cells.append(solids.cells(x, z))
            heights.append(y)
    cell, height = np.concatenate(cells), np.concatenate(heights)
    floor = np.full(solids.floor_m.size, np.inf, "f4")
    np.minimum.at(floor, cell, height)
    while len(cell):
        close = height < floor[cell] + HEADROOM_M
        np.maximum.at(floor, cell[close], height[close])
        cell, height = (cell[~close], height[~close]) if close.any() else (cell[:0], height[:0])
    return floor.reshape(solids.floor_m.shape)


def _fill(parts: list[tuple[Material, Array]], solids: Solids) -> Array:
    """Set the bits of `solids`, and return the cells in which something bars the way."""
    barred = np.zeros(solids.floor_m.size, bool)
    for material, triangles in parts:
        leafy = _leafy(material)
        lowest = triangles[np.arange(len(triangles)), triangles[..., 1].argmin(1)]
        ground_m = solids.floor_m.take(solids.cells(lowest[:, 0], lowest[:, 2]))
        triangles = triangles[lowest[:, 1] < ground_m + REACH_M]
        if not leafy:
            # A second skin behind the first, so that no ray steps through a thin, slanting wall.
            behind = triangles[..., :3] - normalized(facing(triangles))[:, None] * CELL_M / 2
            triangles = np.concatenate([triangles[..., :3], behind])
        spacing_m = CELL_M * (1.2 if leafy else 0.65)
        for points in spread(triangles, spacing_m):
            x, y, z = (points[opaque(material, points[:, 3:])] if leafy else points)[:, :3].T
            cells = solids.cells(x, z)
            above_m = y - solids.floor_m.take(cells)
            kept = (above_m > 0.06) & (above_m < REACH_M)
            # Low layers are thinner than the gaps between points, so each point fills its share.
            low, high = (layers(above_m[kept] + side * spacing_m / 2) for side in (-1, 1))
            np.bitwise_or.at(solids.columns.ravel(), cells[kept], (2 << high) - (1 << low))
            low_m = LOW_PLANTS_M if leafy else STEP_UP_M
            barred[cells[(above_m > low_m) & (above_m < HEADROOM_M)]] = True
    return barred.reshape(solids.floor_m.shape)


def survey(layout: Layout) -> tuple[Ground, Solids]:
    """The ground has a node for each two by two cells of the solids."""
    x0, z0, x1, z1 = (layout.bounds + np.array([-1, -1, 1, 1]) * MARGIN_M).tolist()
    rows, columns = (math.ceil(side_m / (2 * CELL_M)) for side_m in (z1 - z0, x1 - x0))
    shape = (2 * rows, 2 * columns)
    solids = Solids((x0, z0), np.zeros(shape, "f4"), np.zeros(shape, np.uint64))
    x, z = np.meshgrid(
        *(
            low + (np.arange(count, dtype="f4") + 0.5) * CELL_M
            for low, count in zip(solids.origin_m, shape[::-1], strict=True)
        )
    )
    box = np.array([x0, -np.inf, z0]), np.array([x1, np.inf, z1])
    parts = [(material, within(found, *box)) for material, found in _triangles(layout)]
    area_m2 = sum(np.linalg.norm(facing(found), axis=1).sum() / 2 for _, found in parts)
    if area_m2 > MAX_SURFACE_M2:
        raise FovealError(
            f"the part that can be visited has {area_m2:,.0f} m² of surface, past the limit of "
            f"{MAX_SURFACE_M2:,} m². Check its scale, or remove what cannot be seen."
        )

    floor = layout.floor(x, z) if layout.floor else _find_floor(parts, solids)
    there = np.isfinite(floor)
    solids.floor_m[:] = np.where(there, floor, floor[there].min() if there.any() else 0)
    solids.columns[:] = there
    barred = _fill(parts, solids) | ~there
    solids.columns[[0, -1]] = solids.columns[:, [0, -1]] = 0
    barred |= (np.minimum(x - x0, x1 - x) < MARGIN_M) | (np.minimum(z - z0, z1 - z) < MARGIN_M)
    if layout.dry:
        barred |= ~layout.dry(x, z)

    blocks, cell_m = (rows, 2, columns, 2), 2 * CELL_M
    height_m = solids.floor_m.reshape(blocks).mean((1, 3))
    steep = np.hypot(*np.gradient(height_m, cell_m)) > STEEPEST
    free = ~barred.reshape(blocks).any((1, 3)) & ~steep
    origin_m = (x0 + CELL_M, z0 + CELL_M)
    return Ground.around(~free, height_m, origin_m, cell_m), solids
