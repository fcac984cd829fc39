"""A glTF scene as a place."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foveal.core.scenery import Instances, Level, Mesh, Model
from foveal.geometry import Array, Vector
from foveal.scenes.animals.species import skin
from foveal.scenes.gltf.document import Document, reading
from foveal.scenes.gltf.nodes import Nodes
from foveal.scenes.gltf.rig import MAX_JOINTS, Rig, frozen, read_meshes
from foveal.scenes.shapes import merge, model

log = logging.getLogger(__name__)

MAX_TRIANGLES = 1_000_000
FPS = 30
MAX_FRAMES = 900
CELLS = 4  # Fixed objects merge within this many cells a side: few draws, and still some culling.


@dataclass(frozen=True, eq=False)
class Motion:
    """All that moves, as one skinned model.

    Joint j runs through `frames[:, j]`, of (f, j, 3, 4), once in every `periods_s[j]`.
    """

    model: Model
    frames: Array
    periods_s: Array

    def pose(self, time_s: float) -> Array:
        """The skinning matrices (j, 3, 4)."""
        share, frame = np.modf(max(time_s, 0) / self.periods_s % 1 * (len(self.frames) - 1))
        index, joints = frame.astype(np.intp), np.arange(len(frame))
        before, after = self.frames[index, joints], self.frames[index + 1, joints]
        pose: Array = before + (after - before) * share.astype(np.float32)[:, None, None]
        return pose

    def join(self, placed: Instances, animals: Instances, time_s: float) -> Instances:
        """One instance of the model, `placed`, and the animals, as one skinned group."""
        pose = self.pose(time_s)
        theirs = np.zeros((0, 0, 3, 4)) if animals.joints is None else animals.joints
        joints = np.zeros((1 + len(theirs), max(len(pose), theirs.shape[1]), 3, 4), np.float32)
        joints[0, : len(pose)], joints[1:, : theirs.shape[1]] = pose, theirs
        return Instances.join([Instances(placed.models, placed.rows, joints), animals])


@dataclass(frozen=True, eq=False)
class Environment:
    """Fixed `models` and the `motion`, in the file's own space and units, from `low` to `high`."""

    models: tuple[Model, ...]
    motion: Motion | None
    low: Vector
    high: Vector


def load_environment(path: Path) -> Environment:
    """The file's default scene. Its clips loop; where several move one node, the first plays."""
    with reading(path):
        document = Document(path)
        nodes, gltf = Nodes(document), document.gltf
        meshes = read_meshes(document, nodes, MAX_TRIANGLES)
        if any(c.target.path == "weights" for clip in gltf.animations for c in clip.channels):
            log.warning(
                "%s animates morph targets, which are shown at their default weights.", path
            )
        players: dict[int, int] = {}
        for number, clip in enumerate(gltf.animations):
            moved = {channel.target.node for channel in nodes.channels(clip)}
            if moved.isdisjoint(players):
                players |= dict.fromkeys(moved, number)

        def moves(index: int) -> bool:
            number = gltf.nodes[index].skin
            carriers = [index] if number is None else gltf.skins[number].joints
            return any(above in players for k in carriers for above in nodes.lineage(k))

        fixed, motion, corners = [], None, []
        if moving := {index: group for index, group in meshes.items() if moves(index)}:
            motion, box = _motion(document, nodes, Rig(document, nodes, moving), players)
            corners.append(box)
        if still := {index: group for index, group in meshes.items() if index not in moving}:
            rig = Rig(document, nodes, still)
            pose = rig.pose(rig.rest)[0]
            fixed = [frozen(mesh, pose) for mesh in rig.meshes]
        boxes = np.reshape([(m.positions.min(0), m.positions.max(0)) for m in fixed], (-1, 2, 3))
        extremes = np.concatenate([*corners, *boxes])
        low, high = extremes.min(0), extremes.max(0)
        if (low == high).all():
            raise ValueError("it has no size")
        cells: dict[bytes, list[Mesh]] = {}
        for mesh, cell in zip(
            fixed, (boxes.mean(1) - low) * CELLS // (high - low).max(), strict=True
        ):
            cells.setdefault(cell.tobytes(), []).append(mesh)
        models = tuple(model(path.stem, group) for group in cells.values())
        return Environment(models, motion, tuple(low.tolist()), tuple(high.tolist()))


def _motion(
    document: Document, nodes: Nodes, rig: Rig, players: dict[int, int]
) -> tuple[Motion, Array]:
    """The baked motion, and the corners (2, 3) of a box round it."""
    document.limit("moving joints and objects", len(rig.anchors), MAX_JOINTS, "Animate fewer")
    clips = {
        k: document.gltf.animations[k] for n in rig.wanted if (k := players.get(n)) is not None
    }
    ends_s = {number: max(nodes.span_s(clip)[1], 0.1) for number, clip in clips.items()}
    loops_s = {node: ends_s[players[node]] for node in rig.wanted if node in players}
    # A joint under several clips repeats with the longest of them.
    periods_s = np.array([max(loops_s.get(n, 0.1) for n in nodes.lineage(k)) for k in rig.anchors])
    shares = np.linspace(0, 1 - 1e-9, min(round(periods_s.max() * FPS), MAX_FRAMES) + 1)
    frames = np.zeros((len(shares), len(periods_s), 3, 4), np.float32)
    for period_s in np.unique(periods_s):
        posture = rig.rest.repeat(len(shares), 0)
        for number, clip in clips.items():
            own = np.flatnonzero([players.get(node) == number for node in rig.wanted])
            times_s = shares * period_s % ends_s[number]
            posture[:, own] = nodes.play(clip, times_s, [rig.wanted[k] for k in own])
        frames[:, periods_s == period_s] = rig.pose(posture)[:, periods_s == period_s]

    meshes = merge(rig.meshes)
    clouds = (skin(mesh, pose) for pose in frames[:: len(frames) // 24 + 1] for mesh in meshes)
    corners = np.concatenate([(cloud.min(0), cloud.max(0)) for cloud in clouds])
    box = np.array([corners.min(0), corners.max(0)])
    # The spare fifth covers the frames that were not measured.
    radius = 0.6 * float(np.linalg.norm(box[1] - box[0]))
    moving = Model(document.path.stem, (Level(meshes),), tuple(box.mean(0).tolist()), radius)
    return Motion(moving, frames, periods_s), box
