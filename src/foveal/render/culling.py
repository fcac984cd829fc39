"""Decides, for all layers at once, which instances each draws and in what detail."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foveal.core.scenery import Instances, Scenery
from foveal.geometry import Array, rotate
from foveal.render.layout import FILTER_PX, Disc, Layer, pixel_size

OUTLINE_TOLERANCE_PX = 0.75
"""With a third of this in the fovea, outlines in two layers lie under a coarse pixel apart."""
_EYE_REACH_M = 0.05


class Batch(NamedTuple):
    """The rows from `first` on, all of one level. Levels are numbered through all models."""

    level: int
    first: int
    instances: int


class Culler:
    """The bounding spheres and detail rules of one scenery."""

    def __init__(self, scenery: Scenery) -> None:
        models = scenery.models
        counts = [len(model.levels) for model in models]
        self.levels = [level for model in models for level in model.levels]
        self.first_level = np.cumsum([0, *counts[:-1]], dtype=np.intp)
        # For each step down in detail and each model: the distance, and the error, that allow it.
        rules = np.full((2, max(counts, default=1) - 1, len(models)), np.inf, np.float32)
        for index, model in enumerate(models):
            for step, level in enumerate(model.levels[1:]):
                rules[:, step, index] = level.from_m, level.error_m
        self._from_m, self._error_m = np.minimum.accumulate(rules[:, ::-1], axis=1)[:, ::-1].copy()
        self._gone_m = np.array(
            [math.inf if m.levels[-1].meshes else m.levels[-1].from_m for m in models], np.float32
        )
        centers = np.array([model.center for model in models], np.float32).reshape(-1, 3)
        radii_m = np.array([model.radius_m for model in models], np.float32)
        self._reach_m = radii_m + np.linalg.norm(centers, axis=1)

        fixed = scenery.fixed
        scales = fixed.rows[:, 3]
        offsets = rotate(fixed.rows[:, 4:8], centers[fixed.models]) * scales[:, None]
        self._fixed_count = len(scales)
        self._models, self._rows = fixed.models, fixed.rows
        # Rows: x, y, z, 1, radius, scale, and the square of the distance at which it is gone.
        self._spheres = np.vstack(
            [
                (fixed.rows[:, :3] + offsets).T,
                np.ones_like(scales),
                radii_m[fixed.models] * scales,
                scales,
                (self._gone_m[fixed.models] * scales) ** 2,
            ]
        ).astype(np.float32)

    def move(self, movers: Instances) -> None:
        """Replace the instances that move."""
        first, end = self._fixed_count, self._fixed_count + len(movers.models)
        if end != len(self._models):
            self._models = np.concatenate([self._models[:first], movers.models])
            self._rows = np.concatenate([self._rows[:first], movers.rows])
            room = np.ones((7, end - first), np.float32)
            self._spheres = np.hstack([self._spheres[:, :first], room])
        if end == first:
            return
        self._models[first:], self._rows[first:] = movers.models, movers.rows
        self._rows[first:, 11] = np.arange(end - first)
        spheres, scales = self._spheres[:, first:], movers.rows[:, 3]
        # A sphere round the origin is looser, but needs no turning.
        spheres[:3], spheres[5] = movers.rows[:, :3].T, scales
        spheres[4] = self._reach_m[movers.models] * scales
        spheres[6] = (self._gone_m[movers.models] * scales) ** 2

    def fixed(self) -> tuple[Array, list[Batch]]:
        """Every fixed instance in full detail."""
        chosen = np.arange(self._fixed_count)
        rows, (batches,) = self._batches(chosen, self.first_level[self._models[chosen]], 1)
        return rows, batches

    def movers_near(
        self, center: Sequence[float], reach_m: float, texel_m: float
    ) -> tuple[Array, list[Batch]]:
        """The moving instances within reach, in the detail that a shadow map can show."""
        spheres = self._spheres[:, self._fixed_count :]
        distance_m = np.hypot(spheres[0] - center[0], spheres[2] - center[2])
        chosen = np.flatnonzero(distance_m < reach_m + spheres[4]) + self._fixed_count
        scales = self._spheres[5, chosen]
        levels = self._choose_levels(
            chosen, distance_m[chosen - self._fixed_count], texel_m, scales
        )
        rows, (batches,) = self._batches(chosen, levels, 1)
        return rows, batches

    def cull(
        self, layers: Sequence[Layer], viewer: Sequence[float]
    ) -> tuple[Array, list[list[Batch]]]:
        """The rows to draw, nearest first within each batch, and each layer's batches.

        Distances are from `viewer`, between the eyes, so that both eyes see the same levels.
        """
        offsets = self._spheres[:3] - np.array(viewer, np.float32)[:, None]
        squared = np.einsum("ij,ij->j", offsets, offsets)
        near = np.flatnonzero(squared < self._spheres[6])
        near = near[squared[near].argsort()]
        spheres, distance_m = self._spheres.take(near, axis=1), np.sqrt(squared[near])

        described = [_describe(layer) for layer in layers]
        planes = np.array([plane for planes, _ in described for plane in planes], np.float32)
        pixel, least_cosine, hole_sine, hole_cosine = np.array(
            [numbers for _, numbers in described], np.float32
        ).T
        heights = (planes @ spheres[:4]).reshape(len(layers), 6, -1)
        which, index = np.nonzero(heights[:, :4].min(axis=1) > -spheres[4])
        depth_m, along_m = heights[which, 4, index], heights[which, 5, index]
        radius_m, distance_m = spheres[4, index], distance_m[index] + 1e-6

        across_m = np.sqrt(np.maximum((distance_m + _EYE_REACH_M) ** 2 - along_m**2, 0))
        seen = along_m * hole_sine[which] - across_m * hole_cosine[which] < radius_m
        # Off the axis, a flat picture spends more pixels on each degree.
        cosine = np.maximum((depth_m - radius_m) / distance_m, least_cosine[which])
        pixel_m = (distance_m - radius_m) * cosine**2 * pixel[which]
        chosen = near[index]
        levels = self._choose_levels(chosen, distance_m, pixel_m, spheres[5, index])
        keys = which * len(self.levels) + levels
        return self._batches(chosen[seen], keys[seen], len(layers))

    def _choose_levels(
        self, chosen: Array, distance_m: Array, pixel_m: Array | float, scales: Array
    ) -> Array:
        models = self._models[chosen]
        far = self._from_m.take(models, axis=1) * scales <= distance_m
        unseen = self._error_m.take(models, axis=1) * scales < pixel_m * OUTLINE_TOLERANCE_PX
        levels: Array = self.first_level[models] + (far | unseen).sum(axis=0)
        return levels

    def _batches(self, chosen: Array, keys: Array, layers: int) -> tuple[Array, list[list[Batch]]]:
        counts = np.bincount(keys)
        used = np.flatnonzero(counts)
        batches: list[list[Batch]] = [[] for _ in range(layers)]
        first = 0
        for key, count in zip(used.tolist(), counts[used].tolist(), strict=True):
            layer, level = divmod(key, len(self.levels))
            batches[layer].append(Batch(level, first, count))
            first += count
        # numpy sorts small integers by radix, in linear time.
        order = keys.astype(np.min_scalar_type(len(counts))).argsort(kind="stable")
        return self._rows.take(chosen[order], axis=0), batches


def _describe(layer: Layer) -> tuple[list[tuple[float, ...]], tuple[float, ...]]:
    """A layer's planes in the world (four sides, then across its axis and across the gaze), and
    its pixel's size, the cosine of its widest angle, and the sine and cosine of its covered cone.
    """
    fov, camera = layer.fov, layer.camera
    normals = (
        (1.0, 0.0, fov.left),
        (-1.0, 0.0, -fov.right),
        (0.0, 1.0, fov.down),
        (0.0, -1.0, -fov.up),
        (0.0, 0.0, -1.0),
        layer.turn.rotate(layer.gaze),
    )
    px, py, pz = camera.position
    planes: list[tuple[float, ...]] = []
    for normal in normals:
        x, y, z = camera.rotate(normal)
        length = math.hypot(x, y, z)
        planes.append((x / length, y / length, z / length, -(x * px + y * py + z * pz) / length))
    pixel = min(pixel_size(layer.eye)) / layer.scale
    hole_rad = 0.0
    if isinstance(layer.covered, Disc):
        hole_rad = max(layer.covered.solid.radius_rad - FILTER_PX * pixel, 0.0)
    least_cosine = 1 / math.hypot(1, max(map(abs, layer.eye.fov)))
    return planes, (pixel, least_cosine, math.sin(hole_rad), math.cos(hole_rad))
