"""The node tree of a glTF scene, and its clips.

A posture is (f, nodes, 10): each node's own translation, rotation and scale at f times.
"""

from typing import Any

import numpy as np

from foveal.geometry import Array, nlerp, normalized, rotation_matrices
from foveal.scenes.gltf.document import Document

FIELDS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}


class Nodes:
    """`parents` maps each node to its parent, parents first; `shown` is the default scene."""

    def __init__(self, document: Document) -> None:
        self._document, gltf = document, document.gltf
        self._nodes = gltf.nodes
        above = {child: k for k, node in enumerate(gltf.nodes) for child in node.children}
        roots = [k for k in range(len(gltf.nodes)) if k not in above]
        self.parents = self._descend(roots)
        self.shown = list(
            self._descend(gltf.scenes[gltf.scene or 0].nodes if gltf.scenes else roots)
        )
        rows = [
            [*(n.translation or (0, 0, 0)), *(n.rotation or (0, 0, 0, 1)), *(n.scale or (1, 1, 1))]
            for n in gltf.nodes
        ]
        self.rest = np.array(rows, float).reshape(1, -1, 10)

    def _descend(self, roots: list[int]) -> dict[int, int | None]:
        parents: dict[int, int | None] = dict.fromkeys(roots)
        for index in (queue := list(parents)):
            for child in self._nodes[index].children:
                if child in parents:
                    raise ValueError(f"node {child} has two parents, or is its own ancestor")
                parents[child] = index
                queue.append(child)
        return parents

    def lineage(self, index: int | None) -> list[int]:
        """A node and all that are above it."""
        line = []
        while index is not None:
            line.append(index)
            index = self.parents[index]
        return line

    def channels(self, clip: Any) -> list[Any]:
        """A clip's channels that move nodes."""
        return [c for c in clip.channels if c.target.node is not None and c.target.path in FIELDS]

    def span_s(self, clip: Any) -> tuple[float, float]:
        """The times of a clip's first and last keys."""
        keys = np.concatenate([self._document.array(k) for k in {s.input for s in clip.samplers}])
        return float(keys.min()), float(keys.max())

    def play(self, clip: Any, times_s: Array, wanted: list[int]) -> Array:
        """The posture of the `wanted` nodes; before and after its keys, a channel holds still."""
        posture = self.rest[:, wanted].repeat(len(times_s), 0)
        columns = {index: k for k, index in enumerate(wanted)}
        for channel in self.channels(clip):
            if (column := columns.get(channel.target.node)) is not None:
                sampler = clip.samplers[channel.sampler]
                keys_s, values = (self._document.array(k) for k in (sampler.input, sampler.output))
                sampled = sample(keys_s[:, 0], values.astype(float), sampler.interpolation, times_s)
                posture[:, column, FIELDS[channel.target.path]] = sampled
        return posture

    def closure(self, indices: list[int]) -> list[int]:
        """The nodes and their ancestors, parents first."""
        needed = {above for index in set(indices) for above in self.lineage(index)}
        return [index for index in self.parents if index in needed]

    def matrices(self, posture: Array, wanted: list[int]) -> dict[int, Array]:
        """The world matrices (f, 4, 4) of a posture of the nodes in a `closure`."""
        own = np.tile(np.eye(4), (*posture.shape[:2], 1, 1))
        own[..., :3, :3] = rotation_matrices(normalized(posture[..., 3:7])) * posture[..., None, 7:]
        own[..., :3, 3] = posture[..., :3]
        world: dict[int, Array] = {}
        for index, matrix in zip(wanted, own.swapaxes(0, 1), strict=True):
            if columns := self._nodes[index].matrix:
                matrix = matrix @ np.reshape(columns, (4, 4)).T
            parent = self.parents[index]
            world[index] = matrix if parent is None else world[parent] @ matrix
        return world


def sample(keys_s: Array, values: Array, interpolation: str, times_s: Array) -> Array:
    """A sampler's values at some times, as Appendix C of the glTF 2.0 specification defines."""
    before = (np.searchsorted(keys_s, times_s, "right") - 1).clip(0)
    after = np.minimum(before + 1, len(keys_s) - 1)
    gap_s = np.maximum(keys_s[after] - keys_s[before], 1e-9)[:, None]
    s = ((times_s - keys_s[before])[:, None] / gap_s).clip(0, 1)
    if interpolation == "CUBICSPLINE":
        arriving, value, leaving = values.reshape(len(keys_s), 3, -1).swapaxes(0, 1)
        slopes = gap_s * s * (1 - s) * ((1 - s) * leaving[before] - s * arriving[after])
        return np.asarray(
            value[before] + (value[after] - value[before]) * s * s * (3 - 2 * s) + slopes
        )
    start, end = values[before], values[after]
    if interpolation == "STEP":
        return np.asarray(start)
    if values.shape[1] == 3:
        return np.asarray(start + (end - start) * s)
    # Warping the share makes a normalised blend turn at an even rate.
    angle = np.arccos(np.abs(np.vecdot(start, end)).clip(0, 1 - 1e-9))[:, None]
    share = np.sin(s * angle) / (np.sin(s * angle) + np.sin((1 - s) * angle))
    return nlerp(start, end, share[:, 0])


def blend(a: Array, b: Array, share: Array) -> Array:
    """Postures that are `share` (f,) of the way from `a` to `b`."""
    posture: Array = a + (b - a) * share[:, None, None]
    posture[..., 3:7] = nlerp(a[..., 3:7], b[..., 3:7], share[:, None])
    return posture
