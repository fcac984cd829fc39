"""Turns an anatomy into skinned meshes at three levels of detail, which share one texture."""

import numpy as np

from foveal.core.scenery import Level, Material, Mesh
from foveal.geometry import Array, normalized
from foveal.scenes.animals.anatomy import JOINTS, Anatomy
from foveal.scenes.animals.coat import Coat
from foveal.scenes.animals.loft import Loft
from foveal.scenes.worlds.paint import ramp

# For each level, in lengths of the trunk: its tolerance, and the distance that it is used from.
LEVELS = ((0.0052, 0.0), (0.014, 9.0), (0.04, 32.0))
ATLAS_PX = 512
PAD_PX = 4

Tile = tuple[int, int, int, int]  # Left, top, width and height, in texels.


def build_levels(anatomy: Anatomy) -> tuple[Level, ...]:
    """The animal's meshes in the pose that it was drawn in."""
    lofts = list(anatomy.lofts.values())
    length_m = float(np.ptp(lofts[0].sections[:, 2]))
    tiles = _pack(lofts)
    material = Material(_paint(anatomy, tiles), wrap="clamp", gloss=0.08)
    meshes = [_mesh(tiles, tolerance * length_m, material) for tolerance, _ in LEVELS]
    return tuple(
        Level((mesh,), _error_m(meshes[0], mesh) if distance else 0.0, distance * length_m)
        for mesh, (_, distance) in zip(meshes, LEVELS, strict=True)
    )


def _pack(lofts: list[Loft]) -> dict[Loft, Tile]:
    """A tile for each part, in columns, sized so that texels are about equal everywhere."""
    sizes = []
    for loft in lofts:
        girth = 6 * np.linalg.norm(loft.sections[:, 3:9].reshape(-1, 3), axis=1).mean()
        sizes.append((girth, np.linalg.norm(np.diff(loft.sections[:, :3], axis=0), axis=1).sum()))
    texels = np.maximum(np.array(sizes) * (ATLAS_PX - 2 * PAD_PX) / sizes[0][1], 12)
    tiles, left, top, right = {}, 0, 0, 0
    for loft, (width, height) in zip(lofts, texels.round().astype(int).tolist(), strict=True):
        if top + height + 2 * PAD_PX > ATLAS_PX:
            left, top = right, 0
        tiles[loft] = left + PAD_PX, top + PAD_PX, width, height
        top, right = top + height + 2 * PAD_PX, max(right, left + width + 2 * PAD_PX)
    return tiles


def _atlas_size(tiles: dict[Loft, Tile]) -> tuple[int, int]:
    return max(left + width for left, _, width, _ in tiles.values()) + PAD_PX, ATLAS_PX


def _paint(anatomy: Anatomy, tiles: dict[Loft, Tile]) -> Array:
    """The texture: the species' markings, under a grain of hairs that lie along each part."""
    atlas = np.full((*_atlas_size(tiles)[::-1], 4), 255, np.uint8)
    random = np.random.default_rng(0)
    for loft, (left, top, width, height) in tiles.items():
        along = (np.arange(-PAD_PX, height + PAD_PX) + 0.5).clip(0, height) / height * loft.span
        around = (np.arange(-PAD_PX, width + PAD_PX) + 0.5) / width
        points, normals = loft.points(along, around), loft.normals(along, around)
        rows, columns = np.meshgrid(along - 1, np.cos(2 * np.pi * around), indexing="ij")
        coat = Coat(
            loft.name, points.reshape(-1, 3), normals.reshape(-1, 3), rows.ravel(), columns.ravel()
        )
        anatomy.paint(coat)
        hairs = random.normal(size=rows.shape)
        grain = 1 + 0.02 * sum(np.roll(hairs, shift, 0) for shift in range(5))
        colors = coat.colors.reshape(*rows.shape, 3) * np.asarray(grain)[..., None]
        if loft.name == "trunk":
            atlas[..., :3] = colors.mean((0, 1))  # Far away, the gaps between tiles show.
        tile = atlas[top - PAD_PX : top + height + PAD_PX, left - PAD_PX : left + width + PAD_PX]
        tile[..., :3] = colors.clip(0, 255)
    return atlas


def _mesh(tiles: dict[Loft, Tile], tolerance_m: float, material: Material) -> Mesh:
    trunk = next(iter(tiles))
    parts, triangles, count = [], [], 0
    for loft, (left, top, width, height) in tiles.items():
        along, around = loft.grid(tolerance_m)
        points = loft.points(along, around).reshape(-1, 3)
        normals = loft.normals(along, around).reshape(-1, 3)
        if loft.name in ("fore", "hind"):
            normals = _faired(points, normals, trunk)
        texels = np.meshgrid(left + around * width, top + along / loft.span * height)
        uvs = np.stack(texels, -1).reshape(-1, 2) / _atlas_size(tiles)
        place = loft.section(along)[:, 10].repeat(len(around))
        bones = (place.astype(np.intp)[:, None] + (0, 1, 0, 0)).clip(max=len(loft.bones) - 1)
        weights = np.outer(place % 1, (-1, 1, 0, 0)) + np.array([1, 0, 0, 0])
        faces = loft.triangles(len(along), len(around))
        for side, sign in (("right", 1), ("left", -1))[: 1 + loft.paired]:
            joints = [JOINTS.index(b if b in JOINTS else f"{side} {b}") for b in loft.bones]
            mirror = np.array([sign, 1, 1])
            parts.append((points * mirror, normals * mirror, uvs, weights, np.take(joints, bones)))
            triangles.append(faces[:, ::sign] + count)
            count += len(points)
    points, normals, uvs, weights, bones = (
        np.concatenate(c, dtype=np.float32) for c in zip(*parts, strict=True)
    )
    faces = np.concatenate(triangles).astype(np.uint32)
    return Mesh(
        points, normals, uvs, np.ones_like(points), faces, material, bones.astype(np.uint8), weights
    )


def _faired(points: Array, normals: Array, trunk: Loft) -> Array:
    """A leg's normals, turned to the trunk's where it comes close, so that no seam shows."""
    grid = np.linspace(0, 8, 40), np.linspace(0, 0.5, 16)
    skin, outward = trunk.points(*grid).reshape(-1, 3), trunk.normals(*grid).reshape(-1, 3)
    nearest = np.linalg.norm(points[:, None] - skin, axis=2).argmin(1)
    height_m = np.vecdot(points - skin[nearest], outward[nearest])
    share = ramp(height_m, 0.4 * trunk.sections[:, 6].max(), 0)[:, None]
    return normalized(normals + (outward[nearest] - normals) * 0.9 * share)


def _error_m(fine: Mesh, coarse: Mesh) -> float:
    """How far the finest level's vertices lie from a coarser surface, at most."""
    corners = coarse.positions[coarse.triangles]
    shares = [(a, b, 6 - a - b) for a in range(7) for b in range(7 - a)]
    samples = (np.array(shares, np.float32) / 6 @ corners).reshape(-1, 3)
    lengths = np.vecdot(samples, samples)
    # All pairs at once would take 200 MB.
    parts = np.array_split(fine.positions, 100)
    squares = np.concatenate([(lengths - 2 * part @ samples.T).min(1) for part in parts])
    return float(np.sqrt((squares + np.vecdot(fine.positions, fine.positions)).max()))
