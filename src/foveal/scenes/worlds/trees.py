"""Trees: a trunk, and foliage painted on cards. From afar, each is a picture of itself."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from PIL import Image

from foveal.core.scenery import Level, Material, Mesh, Model
from foveal.geometry import Array, normalized
from foveal.scenes.shapes import SQUARE, UP, merge, model, moved, quad, sheet, stack, tube
from foveal.scenes.surface import corners, opaque, spread, texels
from foveal.scenes.worlds.paint import Canvas, cut_out, mix, noise, ramp, texture

FAR_M = 32.0
STALK = (1, 0.9, 0.75, 0.6, 0.45, 0.3)


def leafy(picture: Array, casts_shadow: bool = True) -> Material:
    return Material(picture, "clamp", alpha_cutoff=0.5, foliage=True, casts_shadow=casts_shadow)


def portrait(meshes: Sequence[Mesh], from_m: float = FAR_M, rows: int = 384) -> Level:
    """Two crossed cards that show the tree from the side."""
    points = np.concatenate([mesh.positions for mesh in meshes])
    half_m, height_m = float(np.abs(points[:, 0]).max()), float(points[:, 1].max())
    columns = 2 * round(rows * half_m / height_m)
    places, colors = [], []
    for mesh in meshes:
        for found in spread(corners(mesh, mesh.uvs, mesh.colors), height_m / rows * 1.3):
            found = found[opaque(mesh.material, found[:, 3:5])]
            places.append(found[:, :3])
            colors.append(texels(mesh.material, found[:, 3:5])[:, :3] * found[:, 5:] ** 0.45)
    x, y, z = np.concatenate(places).T
    row = np.clip((1 - y / height_m) * rows, 0, rows - 1).astype(np.intp)
    column = np.clip((x / half_m + 1) / 2 * columns, 0, columns - 1).astype(np.intp)
    picture, order = np.zeros((rows, columns, 4), np.uint8), z.argsort()
    picture[row[order], column[order]] = np.c_[np.concatenate(colors)[order], z * 0 + 255].clip(
        0, 255
    )
    material = leafy(cut_out(np.array(Image.fromarray(picture).reduce(2))))
    normals = [(-0.6, 0.8, 0), (0.6, 0.8, 0)]
    card = quad((-half_m, 0, 0), (2 * half_m, 0, 0), (0, height_m, 0), material, SQUARE, 1, normals)
    return Level(merge([card, moved(card, (0, 0, 0), 90)]), half_m / 2, from_m)


def _tree(name: str, meshes: Sequence[Mesh]) -> Model:
    return model(name, meshes, [portrait(merge(meshes))])


def _trunk(
    rng: Generator, height_m: float, radius_m: float, bark: Material, sway_m: float
) -> tuple[Mesh, Array]:
    """A tapering trunk with a flared foot, and its centre line."""
    heights = np.array([-0.4, 0.5, 0.25 * height_m, 0.6 * height_m, height_m])
    x, z = np.cumsum(rng.normal(0, sway_m, (2, 5)) * (0, 0, 0.5, 1, 1), axis=1)
    line, light = stack(x, heights, z), np.reshape([0.55, 1, 1, 0.7, 0.6], (-1, 1, 1))
    return tube(
        line, radius_m * np.array([1.7, 1, 0.85, 0.55, 0.08]), 7, bark, light, (2, 0.7)
    ), line


def feather(
    rng: Generator, pairs: int, dark: str, light: str, width: float, angle: float = 1.0
) -> Canvas:
    """A frond with its root at the bottom, and `pairs` of leaflets of that `width`."""
    canvas = Canvas(256)
    along = np.repeat(np.linspace(0.08, 0.93, pairs), 2)
    sides = np.resize([1, -1], len(along))
    lengths = 0.55 * np.sin(np.pi * along**0.7) ** 0.7 * rng.uniform(0.88, 1, len(along))
    angles = sides * (angle + 0.25 - 0.6 * along**2)
    colors = mix(dark, light, along * 0.5 + rng.random(len(along)) * 0.5)
    canvas.leaves(
        stack(0.5, 1 - along), angles, lengths, width, colors, -0.15 * sides, (0.6, 1, 0.9, 0.6, 0)
    )
    canvas.leaves((0.5, 1), 0, 0.98, 0.025, mix(dark, light, 0.8), profile=STALK)
    return canvas


def frond(
    root: Array,
    turn: float,
    length_m: float,
    rise: float,
    droop: float,
    material: Material,
    width: float = 0.5,
    joints: int = 2,
    light: float = 1.0,
) -> Mesh:
    """A ridged card that arches from `root`. `rise`, `droop` and `width` are in lengths."""
    out, side = (
        np.array([np.cos(turn), 0, np.sin(turn)]),
        np.array([-np.sin(turn), 0, np.cos(turn)]),
    )
    along, across = np.linspace(0, 1, joints + 1)[:, None], np.array([-0.5, 0, 0.5])
    lift = rise * along - droop * along**2 - np.abs(across) * width * 0.55
    points = root + length_m * (
        np.multiply.outer(along + 0 * across, out) + np.multiply.outer(lift, UP)
    )
    points = points + length_m * width * across[:, None] * side
    colors = light * (0.55 + 0.55 * along[..., None])
    return sheet(
        points,
        material,
        stack(across + 0.5, 1 - along),
        colors,
        out * 0.6 + UP + across[:, None] * side,
    )


def spruce(rng: Generator, bark: Material) -> Model:
    canvas = Canvas(256)
    along = np.repeat(np.linspace(0.1, 0.92, 15), 2)
    sides = np.resize([1, -1], 30)
    lengths = (0.56 - 0.46 * along) * np.minimum(along * 5, 1) * rng.uniform(0.8, 1.1, 30) + 0.03
    twigs = canvas.leaves(
        stack(0.5, 1 - along),
        sides * 1.0,
        lengths,
        0.03,
        mix("#1d3320", "#2b4526", along),
        -0.2 * sides,
        np.linspace(1, 0.3, 12),
    )
    roots = np.repeat(twigs.reshape(-1, 2), 5, axis=0)
    tips = np.tile(np.repeat(np.linspace(0, 0.6, 12), 5), 30) + 0.4 * rng.random(len(roots))
    angles = np.repeat(sides, 60) * 0.8 + rng.uniform(-1.1, 1.1, len(roots))
    canvas.leaves((0.5, 1), 0, 0.95, 0.03, (0.22, 0.17, 0.1), profile=STALK)
    canvas.leaves(roots, angles, 0.045, 0.008, mix("#24422a", "#6f9448", tips), profile=(1, 0.2))
    needles = leafy(canvas.texture())
    height_m = 15.0
    meshes = [_trunk(rng, height_m, 0.24, bark, 0.0)[0]]
    for index, share in enumerate(np.linspace(0, 1, 56) ** 0.75):
        length_m = (3.3 * (1 - share) + 0.55) * rng.uniform(0.85, 1.1)
        root = UP * (5 + (height_m - 4.9) * share)
        rise, light = -0.55 + 0.1 * share, rng.uniform(0.8, 1.15)
        meshes.append(frond(root, index * 2.4, length_m, rise, 0, needles, 0.9, 1, light))
    return _tree("spruce", meshes)


def spray(rng: Generator, dark: str, light: str, leaf: float = 0.042) -> Material:
    """A round bunch of twigs in leaf."""
    canvas = Canvas(256)
    angles = np.linspace(0, 2 * np.pi, 13, endpoint=False) + rng.normal(0, 0.15, 13)
    shape = (
        rng.uniform(0.3, 0.42, 13),
        0.008,
        (0.2, 0.16, 0.1),
        rng.normal(0, 0.3, 13),
        np.linspace(1, 0.4, 8),
    )
    roots = np.repeat(
        canvas.leaves((0.5, 0.5), angles, *shape)[:, 1:].reshape(-1, 2), round(0.3 / leaf), 0
    )
    roots = rng.permutation(roots + rng.normal(0, 0.022, roots.shape))
    colors = mix(dark, light, np.linspace(0, 0.7, len(roots)) + 0.3 * rng.random(len(roots)))
    canvas.leaves(roots, rng.uniform(0, 7, len(roots)), leaf, leaf * 0.62, colors)
    return leafy(canvas.texture())


def bunch(
    rng: Generator, center: Array, radius_m: float, cards: int, leaves: Material, heart: Array
) -> list[Mesh]:
    """Cards round `center`, shaded as one ball with the rest of the crown round `heart`."""
    meshes = []
    for out in normalized(rng.normal(size=(cards, 3)) + UP * 0.3):
        right = normalized(np.cross(out + rng.normal(0, 0.5, 3), rng.normal(size=3)))
        up = normalized(np.cross(out, right) + 0.4 * out)
        middle, (u, v) = center + out * radius_m * 0.55, (SQUARE - 0.5).T[..., None]
        points = middle + (u * right + v * up) * radius_m * 2
        normals = normalized(points - heart) + 0.6 * normalized(points - center) + 0.5 * UP
        light = (0.75 + 0.35 * normalized(points - heart)[..., 1:2]) * rng.uniform(0.65, 1.3)
        meshes.append(sheet(points, leaves, SQUARE, light, normals))
    return meshes


def broadleaf(
    rng: Generator,
    bark: Material,
    leaves: Material,
    height_m: float,
    spread_m: float,
    radius_m: float,
) -> Model:
    """An oak or a birch, with a crown of `spread_m` radius."""
    trunk, line = _trunk(rng, height_m * 0.9, radius_m, bark, 0.25)
    meshes, heart = [trunk], line[3]
    for index, share in enumerate(np.linspace(0, 1, 11)):
        out = np.array([np.cos(index * 2.4), 0, np.sin(index * 2.4)])
        fork = np.array(
            [np.interp(height_m * (0.26 + 0.5 * share), line[:, 1], axis) for axis in line.T]
        )
        reach_m = spread_m * np.sqrt(1.02 - share**2) * rng.uniform(0.6, 0.85)
        end = fork + out * reach_m + UP * height_m * 0.16
        if share < 0.65:
            limb = [fork, (fork + end) / 2 + out * reach_m * 0.12, end]
            meshes.append(tube(limb, radius_m * np.array([0.42, 0.26, 0.08]), 3, bark, 0.7))
        meshes += bunch(rng, end, 0.75 + spread_m * 0.22, 7, leaves, heart)
    return _tree("broadleaf", meshes)


def birch_bark(rng: Generator) -> Material:
    scars = ramp(noise(rng, 256, 14, 1.4, stretch=4).T + 0.6 * noise(rng, 256, 2), 1.1, 1.6)
    return Material(texture(mix("#e4e0d4", "#35302b", scars), 1 + 0.04 * noise(rng, 256, 20, 2)))


def palm(rng: Generator, height_m: float, lean_m: float, fronds: Material, bark: Material) -> Model:
    along = np.linspace(0, 1, 6)
    line = stack(lean_m * (1 - (1 - along) ** 2), height_m * along - 0.3, 0)
    meshes = [tube(line, [0.3, 0.19, 0.16, 0.15, 0.14, 0.17], 6, bark, 1, (1, 0.8))]
    for index, share in enumerate(np.linspace(0, 1, 19)):
        length_m, rise = rng.uniform(3, 3.6) * (1 - 0.45 * share**2), -0.2 + 2.2 * share**1.5
        meshes.append(
            frond(
                line[-1],
                index * 2.4,
                length_m,
                rise,
                0.6 + 0.5 * share,
                fronds,
                0.42,
                3,
                0.75 + 0.4 * share,
            )
        )
    return _tree("palm", meshes)


def palm_parts(rng: Generator) -> tuple[Material, Material]:
    """The fronds and the ringed bark."""
    rings = (np.arange(128)[:, None] / 16 + 0.12 * noise(rng, 128, 3)) % 1
    bark = texture(
        mix("#54432f", "#ad9878", ramp(rings, 0, 0.5)), 1 + 0.1 * noise(rng, 128, 30, 1, 5)
    )
    return leafy(feather(rng, 24, "#35591f", "#93ad48", 0.019).texture()), Material(bark)
