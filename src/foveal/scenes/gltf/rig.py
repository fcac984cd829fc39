"""The meshes of a glTF scene, bound to the nodes that carry them."""

from dataclasses import replace

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.scenery import Mesh
from foveal.geometry import Array, normalized
from foveal.scenes.animals.species import blend_joints
from foveal.scenes.gltf.document import Document
from foveal.scenes.gltf.nodes import Nodes
from foveal.scenes.gltf.primitives import Primitives

MAX_JOINTS = 512


def read_meshes(document: Document, nodes: Nodes, most_triangles: int) -> dict[int, list[Mesh]]:
    """The meshes of each node in the scene that has some."""
    primitives, tree = Primitives(document), document.gltf.nodes
    holders = [index for index in nodes.shown if tree[index].mesh is not None]
    count = sum(primitives.count_triangles(tree[index]) for index in holders)
    document.limit("triangles", count, most_triangles, "Decimate it, or leave objects out")
    first = {(tree[index].mesh, tree[index].skin): tree[index] for index in holders}
    read = {key: primitives.meshes(node) for key, node in first.items()}
    meshes = {k: found for k in holders if (found := read[tree[k].mesh, tree[k].skin])}
    if not meshes:
        raise FovealError(f"{document.path} has no triangles to show. Export it with its meshes.")
    return meshes


class Rig:
    """Meshes that are all skinned: one that merely hangs on a node has that node as its joint.

    `anchors` is each joint's node, and `wanted` the nodes that a posture must give.
    """

    def __init__(self, document: Document, nodes: Nodes, meshes: dict[int, list[Mesh]]) -> None:
        self._nodes = nodes
        self.anchors: list[int] = []
        self.meshes: list[Mesh] = []
        binds: list[Array] = []
        firsts: dict[tuple[str, int], int] = {}
        for index, group in meshes.items():
            for mesh in group:
                skin = None if mesh.joints is None else document.gltf.nodes[index].skin
                # The specification ignores the transform of a skinned mesh's own node.
                joints = [index] if skin is None else document.gltf.skins[skin].joints
                key = ("node", index) if skin is None else ("skin", skin)
                if key not in firsts:
                    firsts[key] = len(self.anchors)
                    self.anchors += joints
                    binds.append(_inverse_binds(document, skin, len(joints)))
                self.meshes.append(_bound(mesh, firsts[key], len(joints)))
        self._binds = np.concatenate(binds)
        self.wanted = nodes.closure(self.anchors)
        self.rest = nodes.rest[:, self.wanted]
        mirrored = np.linalg.det(self.pose(self.rest)[0, :, :, :3]) < 0
        for k, mesh in enumerate(self.meshes):
            if mesh.joints is not None and mirrored[mesh.joints[0, 0]]:
                self.meshes[k] = replace(mesh, triangles=mesh.triangles[:, ::-1])

    def pose(self, posture: Array) -> Array:
        """The skinning matrices (f, j, 3, 4) of a posture."""
        world = self._nodes.matrices(posture, self.wanted)
        matrices: Array = np.stack([world[k][:, :3] for k in self.anchors], axis=1) @ self._binds
        return matrices


def frozen(mesh: Mesh, pose: Array) -> Mesh:
    """A skinned mesh fixed in one pose."""
    assert mesh.joints is not None
    first = mesh.joints[0, :1]
    blends = pose[first] if (mesh.joints == first).all() else blend_joints(mesh, pose)
    x, y, z, shift = np.moveaxis(blends, 2, 0)
    # Normals follow the cofactors, which keeps them upright where a scale is uneven or negative.
    cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=1)
    cofactors *= np.sign(np.vecdot(x, cofactors[:, 0]))[:, None, None]
    normals = normalized((mesh.normals[:, None] @ cofactors)[:, 0]).astype("f4")
    positions = ((mesh.positions[:, None] @ np.stack([x, y, z], axis=1))[:, 0] + shift).astype("f4")
    return replace(mesh, positions=positions, normals=normals, joints=None, weights=None)


def _bound(mesh: Mesh, first: int, count: int) -> Mesh:
    """The mesh on joints that are numbered from `first`. One with no skin follows that joint."""
    if mesh.joints is not None:
        return replace(mesh, joints=np.arange(first, first + count)[mesh.joints])
    shape = (len(mesh.positions), 4)
    weights = np.broadcast_to(np.array([1, 0, 0, 0], np.float32), shape)
    return replace(mesh, joints=np.broadcast_to(first, shape), weights=weights)


def _inverse_binds(document: Document, skin: int | None, count: int) -> Array:
    accessor = None if skin is None else document.gltf.skins[skin].inverseBindMatrices
    if accessor is None:
        return np.tile(np.eye(4), (count, 1, 1))
    return document.array(accessor)[:count].reshape(count, 4, 4).swapaxes(1, 2)
