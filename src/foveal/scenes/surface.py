"""Points spread evenly over meshes, from which solid space and far pictures of trees are made."""

from collections.abc import Iterator

import numpy as np

from foveal.core.scenery import Material, Mesh
from foveal.geometry import Array

POINTS_AT_ONCE = 100_000


def corners(mesh: Mesh, *columns: Array) -> Array:
    """For each corner of each triangle (m, 3, k): its position, then the other `columns`."""
    values: Array = np.hstack([mesh.positions, *columns], dtype="f4")[mesh.triangles]
    return values


def _edges_m(triangles: Array) -> Array:
    """The length (m, 3) of the edge that faces each corner."""
    lengths: Array = np.linalg.norm(
        triangles[:, [1, 2, 0], :3] - triangles[:, [2, 0, 1], :3], axis=2
    )
    return lengths


def _widest_first(triangles: Array) -> Array:
    order = (_edges_m(triangles).argmax(1)[:, None] + np.arange(3)) % 3
    return np.take_along_axis(triangles, order[..., None], axis=1)


def within(triangles: Array, low: Array, high: Array) -> Array:
    """The triangles that touch a box, with huge ones halved until little of them lies outside."""
    limit_m, kept = max((high - low)[::2].max() / 4, 4), []
    while len(triangles):
        points = triangles[..., :3]
        triangles = triangles[((points.max(1) >= low) & (points.min(1) <= high)).all(1)]
        huge = _edges_m(triangles).max(1) > limit_m
        kept.append(triangles[~huge])
        a, b, c = _widest_first(triangles[huge]).swapaxes(0, 1)
        middle = (b + c) / 2
        triangles = np.concatenate([np.stack([a, b, middle], 1), np.stack([a, middle, c], 1)])
    return np.concatenate([*kept, triangles])


def spread(triangles: Array, spacing_m: float) -> Iterator[Array]:
    """Batches (n, k) of points at most `spacing_m` apart, with every column interpolated."""
    triangles = _widest_first(triangles)
    steps = np.ceil(_edges_m(triangles)[:, [2, 1]] / spacing_m).astype(np.int32).clip(1)
    counts = (steps + 1).prod(1)
    cuts = np.flatnonzero(np.diff(counts.cumsum() // POINTS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(counts)), cuts):
        owner = np.repeat(batch, counts[batch])
        index = np.arange(len(owner)) - np.repeat(
            counts[batch].cumsum() - counts[batch], counts[batch]
        )
        along_b, along_c = steps[owner].T
        j, i = np.divmod(index, along_b + 1)
        u, v = (i / along_b).astype("f4"), (j / along_c).astype("f4")
        inside = u + v <= 1.0001
        a, b, c = triangles[owner[inside]].swapaxes(0, 1)
        yield a + (b - a) * u[inside, None] + (c - a) * v[inside, None]


def texels(material: Material, uvs: Array) -> Array:
    """The texture's bytes (n, 4) at `uvs` (n, 2)."""
    if material.texture is None:
        return np.full((len(uvs), 4), 255, np.uint8)
    if material.wrap == "mirror":
        uvs = 1 - np.abs(uvs % 2 - 1)
    size = np.array(material.texture.shape[1::-1])
    x, y = np.clip((uvs % 1 if material.wrap == "repeat" else uvs) * size, 0, size - 1).T
    found: Array = material.texture[y.astype(np.intp), x.astype(np.intp)]
    return found


def opaque(material: Material, uvs: Array) -> Array:
    """Whether the surface is there at each of `uvs`, or cut out."""
    there: Array = texels(material, uvs)[:, 3] >= (material.alpha_cutoff or 0) * 255
    return there
