"""A rigged glTF model as a species."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from foveal.core.errors import FovealError, unknown
from foveal.core.scenery import Level, Mesh
from foveal.geometry import Array, Pose
from foveal.scenes.animals.species import REST_FPS, Species, skin
from foveal.scenes.gltf.document import Document, reading
from foveal.scenes.gltf.nodes import Nodes, blend
from foveal.scenes.gltf.primitives import compact, pick
from foveal.scenes.gltf.rig import MAX_JOINTS, Rig, read_meshes
from foveal.scenes.shapes import merge
from foveal.scenes.worlds.paint import ramp

MAX_TRIANGLES = 100_000
MAX_CLIP_S = 60
CYCLE_FRAMES = 48
FADE_S = 0.5
FACINGS = {"-z": 0, "-x": 90, "+z": 180, "+x": 270}  # The turn to the right that faces it to -Z.
HINTS = {
    "walk": ("walk", "trot", "run"),
    "idle": ("idle", "stand", "survey"),
    "graze": ("graz", "(?<![a-z])eat"),
}


def load_species(
    path: Path,
    height_m: float,
    facing: str | None = None,
    walk: str | None = None,
    idle: str | None = None,
    graze: str | None = None,
) -> Species:
    """The model, scaled to stand `height_m` high.

    Clips that are not given are found by name, and the facing from how the feet move.
    """
    if facing is not None and facing not in FACINGS:
        raise unknown("facing", facing, FACINGS)
    with reading(path):
        document = Document(path)
        nodes = Nodes(document)
        clips = _choose_clips(document, {"walk": walk, "graze": graze, "idle": idle})
        rig = Rig(document, nodes, read_meshes(document, nodes, MAX_TRIANGLES))
        document.limit("joints", len(rig.anchors), MAX_JOINTS, "Export only the deforming bones")
        spans_s = {role: nodes.span_s(document.gltf.animations[k]) for role, k in clips.items()}
        lengths_s = {role: max(end - start, 0.1) for role, (start, end) in spans_s.items()}
        document.limit("seconds in a clip", max(lengths_s.values()), MAX_CLIP_S, "Shorten it")

        def play(role: str, shares: Array) -> Array:
            times_s = spans_s[role][0] + shares * lengths_s[role]
            return nodes.play(document.gltf.animations[clips[role]], times_s, rig.wanted)

        standing = play("idle", np.zeros(1)) if "idle" in clips else rig.rest
        meshes = merge(rig.meshes)
        points = _points(meshes, rig.pose(standing)[0])
        cycle = _on_the_spot(meshes, rig.pose(play("walk", np.linspace(0, 1, CYCLE_FRAMES + 1))))
        feet = _feet(meshes, points, cycle)
        fit = _fit(points, height_m, facing or _facing(feet))

        def fitted(pose: Array) -> Array:
            matrices: Array = fit[:, :3] @ pose
            matrices[..., 3] += fit[:, 3]
            return matrices

        rests = []
        for role in (role for role in clips if role != "walk"):
            loops = math.ceil(3 / lengths_s[role])
            time_s = np.arange(round(loops * lengths_s[role] * REST_FPS) + 1) / REST_FPS
            fade = ramp(time_s, 0, FADE_S) * ramp(time_s[::-1], 0, FADE_S)
            posture = blend(standing, play(role, time_s / lengths_s[role] % 1), fade)
            rests.append(fitted(rig.pose(posture)))
        stand, cycle = fitted(rig.pose(standing)[0]), fitted(cycle)
        # With no clip for turning, it marks time: the walk's rise and fall without its travel.
        marking = stand + (cycle - stand) * np.array([[0], [0.5], [0]])
        return Species.measure(
            path.stem,
            _levels(meshes, stand, height_m),
            stand,
            cycle,
            np.array([marking, marking]),
            rests or [np.array([stand] * 2 * REST_FPS)],
            lengths_s["walk"],
            _stride_m(feet @ fit[2, :3], height_m),
        )


def _choose_clips(document: Document, asked: dict[str, str | None]) -> dict[str, int]:
    """The animation for each role that has one. Unnamed clips are numbered from 1."""
    names = [clip.name or str(k + 1) for k, clip in enumerate(document.gltf.animations)]
    if not names:
        raise FovealError(f"{document.path} has no animation. Export it with a walking clip.")
    short = [name.rpartition("|")[2].lower() for name in names]  # Blender writes Armature|Walk.
    chosen = {"walk": 0} if len(names) == 1 else {}
    plainest = sorted(range(len(names)), key=lambda k: len(short[k]))  # Walk before Walk_Left.
    for role, name in asked.items():
        if name is None:
            found = [k for hint in HINTS[role] for k in plainest if re.search(hint, short[k])]
        else:
            found = [k for k in plainest if name == names[k]]
            found += [k for k in plainest if name.lower() == short[k]]
        if found:
            chosen[role] = found[0]
        elif name is not None:
            raise FovealError(f"In {document.path}: {unknown(f'{role} clip', name, names)}")
    if "walk" not in chosen:
        raise FovealError(
            f"{document.path} has no clip named as a walk. Set walk to one of: {', '.join(names)}."
        )
    return chosen


def _points(meshes: tuple[Mesh, ...], pose: Array) -> Array:
    return np.concatenate([skin(mesh, pose) for mesh in meshes])


def _fit(points: Array, height_m: float, facing: str) -> Array:
    """The matrix (3, 4) that stands the points on the origin at their height, facing -Z."""
    low, high = points.min(0), points.max(0)
    if high[1] == low[1]:
        raise ValueError("it has no height")
    fit: Array = Pose.looking((0, 0, 0), FACINGS[facing]).matrix()[:3] * height_m / (high - low)[1]
    fit[:, 3] = -fit[:, :3] @ ((low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2)
    return fit


def _on_the_spot(meshes: tuple[Mesh, ...], cycle: Array) -> Array:
    """A cycle less its root motion, and less its last frame, which repeats the first."""
    drift = (_points(meshes, cycle[-1]) - _points(meshes, cycle[0])).mean(0) * (1, 0, 1)
    cycle[..., 3] -= np.linspace(0, 1, len(cycle))[:, None, None] * drift
    return cycle[:-1]


def _feet(meshes: tuple[Mesh, ...], standing: Array, cycle: Array) -> Array:
    """The tracks (f, n, 3) of the vertices that touch the ground when the animal stands."""
    soles = standing[:, 1] <= standing[:, 1].min() + 0.02 * np.ptp(standing[:, 1])
    return np.array([_points(meshes, pose)[soles] for pose in cycle])


def _facing(feet: Array) -> str:
    """The way that feet go while they are lifted; where they hardly move, glTF's usual +Z."""
    steps = np.roll(feet, -1, 0) - np.roll(feet, 1, 0)
    lifted = (feet[..., 1] > np.median(feet[..., 1], axis=0))[..., None]
    x, _, z = (steps * lifted).sum((0, 1))
    scores = {"+z": max(z, 0.1 * np.abs(steps).sum()), "-z": -z, "+x": x, "-x": -x}
    return max(scores, key=scores.__getitem__)


def _stride_m(back_m: Array, height_m: float) -> float:
    """The ground that a cycle covers, from how fast the feet (f, n) typically go backwards."""
    steps_m = np.diff(back_m, axis=0)
    if np.ptp(back_m, axis=0).mean() < 0.05 * height_m or steps_m.max() <= 0:
        return 0.6 * height_m  # A hover or a slither gets the pace of an ordinary walk.
    return float(np.median(steps_m[steps_m > 0])) * CYCLE_FRAMES


def _levels(meshes: tuple[Mesh, ...], stand: Array, height_m: float) -> tuple[Level, ...]:
    """The meshes, then coarser ones in which the vertices in each cell of a grid become one."""
    levels = [Level(meshes)]
    for cell_m in (height_m / 60, height_m / 16):
        coarse = []
        for mesh in meshes:
            cells = np.floor(skin(mesh, stand) / cell_m)
            _, first, cell = np.unique(cells, axis=0, return_index=True, return_inverse=True)
            a, b, c = cell.ravel()[mesh.triangles.T]
            snapped = pick(
                mesh, first[cell.ravel()], mesh.triangles[(a != b) & (b != c) & (c != a)]
            )
            coarse.append(
                compact(replace(snapped, normals=mesh.normals, uvs=mesh.uvs, colors=mesh.colors))
            )
        kept = tuple(mesh for mesh in coarse if len(mesh.triangles))
        if (
            0
            < sum(len(m.triangles) for m in kept)
            < 0.7 * sum(len(m.triangles) for m in levels[-1].meshes)
        ):
            levels.append(Level(kept, math.sqrt(3) * cell_m))
    return tuple(levels)
