"""A kind of animal: its model and its baked movements."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from foveal.core.scenery import Level, Mesh, Model
from foveal.geometry import Array, Vector

REST_FPS = 15
TURN_DEG = 40.0


@dataclass(frozen=True, eq=False)
class Species:
    """An animal in metres, standing on y = 0 and facing -Z.

    A pose is (j, 3, 4) skinning matrices. `walk` (f, j, 3, 4) is one cycle, which takes `period_s`
    and covers `stride_m`. `turns` (2, f, j, 3, 4) are cycles that step `TURN_DEG` to the left and
    to the right on the spot. `holds` (3, f, j, 3, 4) are added to them to keep planted feet still
    while the animal gains pace, walks a curve and tightens its turn. Each of `rests` is a clip at
    `REST_FPS` that starts and ends in `stand`. `center` and `size_m` give the standing animal's
    bounding box, and in no clip does it reach further than `reach_m` from the vertical axis.
    """

    name: str
    model: Model
    stand: Array
    walk: Array
    turns: Array
    holds: Array
    rests: tuple[Array, ...]
    period_s: float
    stride_m: float
    center: Vector
    size_m: Vector
    reach_m: float

    @classmethod
    def measure(
        cls,
        name: str,
        levels: tuple[Level, ...],
        stand: Array,
        walk: Array,
        turns: Array,
        rests: Sequence[Array],
        period_s: float,
        stride_m: float,
    ) -> Self:
        """A species whose bounds are measured from its clips."""
        poses = np.concatenate([stand[None], walk[::2], *turns[:, :1], *(r[::2] for r in rests)])
        boxes, reach_m = [], 0.0
        for pose in poses:
            points = np.concatenate([skin(mesh, pose) for mesh in levels[0].meshes])
            boxes.append((points.min(0), points.max(0)))
            reach_m = max(reach_m, float(np.hypot(points[:, 0], points[:, 2]).max()))
        low, high = boxes[0]
        center = (low + high) / 2
        # The spare tenth covers blends of these poses.
        radius_m = 1.1 * float(np.linalg.norm(np.abs(boxes - center).max(1), axis=1).max())
        model = Model(name, levels, tuple(center.tolist()), radius_m)
        stand, walk, turns, *clips = (c.astype(np.float32) for c in (stand, walk, turns, *rests))
        size_m = tuple((high - low).tolist())
        return cls(
            name,
            model,
            stand,
            walk,
            turns,
            np.zeros((3, *walk.shape), np.float32),
            tuple(clips),
            period_s,
            stride_m,
            model.center,
            size_m,
            reach_m,
        )


def blend_joints(mesh: Mesh, pose: Array) -> Array:
    """The matrix (n, 3, 4) of each of a skinned mesh's vertices in a pose (j, 3, 4)."""
    assert mesh.joints is not None and mesh.weights is not None
    blends: Array = mesh.weights[:, None] @ pose.reshape(-1, 12)[mesh.joints]
    return blends.reshape(-1, 3, 4)


def skin(mesh: Mesh, pose: Array) -> Array:
    """The positions (n, 3) of a skinned mesh's vertices in a pose."""
    blends = blend_joints(mesh, pose)
    points: Array = np.vecdot(blends[..., :3], mesh.positions[:, None]) + blends[..., 3]
    return points
