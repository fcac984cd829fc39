"""An art gallery: a colonnaded hall under a glass roof, and three rooms of paintings."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from foveal.core.scenery import Material, Mesh, Model
from foveal.geometry import Array
from foveal.scenes.layout import Layout
from foveal.scenes.shapes import (
    SQUARE,
    UP,
    box,
    lathe,
    linear,
    model,
    quad,
    sheet,
    srgb,
    stack,
    tube,
)
from foveal.scenes.worlds import buildings, rooms, surfaces, trees
from foveal.scenes.worlds.paint import Canvas, detail, mix, noise, ramp, texture
from foveal.scenes.worlds.paintings import paintings
from foveal.scenes.worlds.rooms import GLOW, Door, Room
from foveal.scenes.worlds.terrain import away_m

HALL = Room(-7, -6, 7, 16, 6.5, "#cdb996")
RED = Room(-18, -6, -7, 16, 5.0, "#963038")
GREEN = Room(7, -6, 18, 16, 5.0, "#356b68")
MODERN = Room(-18, -16, 18, -6, 5.0, "#e9e9e6")
ROOMS = (HALL, RED, GREEN, MODERN)
DOORS = (Door(-7, 5), Door(7, 5), Door(0, -6, 3.6, 3.8), Door(-12.5, -6), Door(12.5, -6))
COLUMNS = [(x, z) for x in (-4.2, 4.2) for z in (-2.5, 2.2, 7.8, 12.5)]
BENCHES = ((-12.5, 1), (-12.5, 10), (12.5, 1), (12.5, 10))
PLANTS = ((-5.9, -4.9), (5.9, -4.9), (-5.9, 14.9), (5.9, 14.9), (-16.8, -14.8), (16.8, -14.8))
VASES = ((-12.5, 5.5), (12.5, 5.5), (-2.8, -5), (2.8, -5), (-8.2, 14.8), (8.2, 14.8))
SCULPTURES = ((0, 3), (-8, -11), (8, -11))
LAMPS = [(x, 3.6, z) for x in (-12.5, 0, 12.5) for z in (0, 10)] + [(-8, 3.6, -11), (8, 3.6, -11)]
GOLD = linear("#c99b3e")


def _parquet(rng: Generator) -> Array:
    """A detail map of herringbone blocks."""
    v, u = np.indices((512, 512)) / 32
    step = (u.astype(int) - v.astype(int)) % 8
    lying = step < 4
    along, across = np.where(lying, step + u % 1, 7 - step + v % 1), np.where(lying, v, u) % 1
    owner = np.floor(np.where(lying, [v, u - step], [v - (7 - step), u])).astype(int) % 16
    figure = noise(rng, 512, 60, 1.3, stretch=9)
    tone = rng.uniform(0.8, 1.15, (16, 16))[owner[0], owner[1]] + 0.07 * np.where(
        lying, figure.T, figure
    )
    return detail(tone * np.where((across < 0.05) | (along < 0.05), 0.55, 1))


def _framed(
    rng: Generator, atlas: Material, index: int, plain: Material, modern: bool
) -> list[Mesh]:
    """A painting with its frame, its label and a lamp above, for `Wall.hang`."""
    width_m = rng.uniform(1.5, 2.2)
    half = np.array([width_m, width_m * rng.uniform(0.72, 0.95)]) / 2
    middle = UP * (1.05 + half[1])
    uvs = (SQUARE * 0.98 + 0.01 + divmod(index % 16, 4)[::-1]) / 4
    parts = [
        quad(
            middle + stack(*-half, 0.04), (2 * half[0], 0, 0), (0, 2 * half[1], 0), atlas, uvs, 1.15
        )
    ]
    moulding = (
        [(0, 0.04), (0.03, 0.07), (0.04, 0)]
        if modern
        else [(0, 0.04), (0.04, 0.07), (0.08, 0.06), (0.14, 0.12), (0.17, 0)]
    )
    out, depth = np.array(moulding).T[..., None]
    color = 0.02 if modern else GOLD * np.reshape([0.5, 1.2, 0.55, 1.3, 0.4], (-1, 1, 1))
    for signs in itertools.pairwise([(-1, 1), (1, 1), (1, -1), (-1, -1), (-1, 1)]):
        x, y = np.transpose(signs)
        parts.append(
            sheet(
                middle + stack(x * (half[0] + out), y * (half[1] + out), depth), plain, colors=color
            )
        )
    parts.append(quad((half[0] + 0.3, 1.25, 0.01), (0.2, 0, 0), (0, 0.13, 0), plain, colors=0.85))
    if not modern:
        parts.append(
            quad(
                (-0.3, 2 * half[1] + 1.36, 0.2),
                (0.6, 0, 0),
                (0, 0.035, 0),
                GLOW,
                colors=linear("#ffe6b0") * 2,
            )
        )
    return parts


def _roof(room: Room, plain: Material) -> Iterator[Mesh]:
    """A ceiling with a laylight of many panes."""
    yield room.ceiling(plain, 1, 1.0)
    xs, zs = (
        np.arange(room.west + 3, room.east - 3.5),
        np.arange(room.north + 3, room.south - 3.5, 2),
    )
    y = room.height_m
    yield box(
        (xs.mean() + 0.5, y - 0.1, zs.mean() + 1),
        (len(xs) + 0.5, 0.1, 2 * len(zs) + 0.5),
        plain,
        0.45,
        underside=True,
    )
    for x, z in itertools.product(xs, zs):
        yield quad(
            (x + 0.05, y - 0.12, z + 0.05),
            (0.9, 0, 0),
            (0, 0, 1.9),
            GLOW,
            colors=linear("#eaf3ff") * 1.2,
        )
    for wall, _ in room.stretches(()):
        cornice = sheet(
            stack(
                [0, wall.length_m],
                y - np.array([[0.6], [0.5], [0.2], [0]]),
                [[0.0], [0.08], [0.12], [0.45]],
            ),
            plain,
            colors=[[[0.6]], [[1.0]], [[0.7]], [[1.0]]],
        )
        yield from wall.hang([cornice], 0)


def _knot(loops: int, winds: int, color: Array, marble: Material) -> Model:
    """A torus knot on a round plinth."""
    turn = np.linspace(0, 2 * np.pi, 73)
    reach_m = 0.62 + 0.3 * np.cos(winds * turn)
    line = stack(
        reach_m * np.sin(loops * turn),
        1.85 - reach_m * np.cos(loops * turn),
        0.34 * np.sin(winds * turn),
    )
    plinth = lathe(
        [(0.95, 0), (0.95, 0.16), (0.7, 0.22), (0.62, 0.7), (0.72, 0.78), (0.72, 0.84), (0, 0.85)],
        16,
        marble,
    )
    return model("sculpture", [tube(line, 0.11, 7, Material(gloss=0.6), color), plinth])


def _vase(rng: Generator, marble: Material) -> Model:
    """Blue and white porcelain on a pedestal."""
    glaze, blue = Canvas(256, texture(np.full((8, 8, 3), 0.93)), tiled=True), srgb("#234a9e")
    glaze.blocks([(0, y, 1, y + 0.025) for y in (0.04, 0.2, 0.25, 0.82, 0.9)], blue)
    for center in rng.uniform((0, 0.33), (1, 0.75), (16, 2)):
        glaze.leaves(center, np.arange(7) * 0.9, rng.uniform(0.04, 0.08), 0.02, blue, 0.6)
    profile = np.array(
        [
            (0.13, 0),
            (0.2, 0.2),
            (0.29, 0.45),
            (0.26, 0.62),
            (0.1, 0.76),
            (0.1, 0.88),
            (0.17, 0.96),
            (0, 0.9),
        ]
    )
    uvs = stack(np.linspace(0, 2, 13), 1 - profile[:, 1:])
    vase = lathe(np.add(profile, (0, 1)), 12, Material(glaze.texture(), gloss=0.8), 1, uvs)
    return model(
        "vase",
        [vase, box((0, 0, 0), (0.55, 1, 0.55), marble), box((0, 0, 0), (0.66, 0.14, 0.66), marble)],
    )


def build(layout: Layout) -> None:
    rng = layout.rng
    terrain, light = rooms.floor(layout, ROOMS, DOORS)
    veins = ramp(np.abs(noise(rng, 512, 2, 1.3)), 0.12, 0) * 0.45 + 0.06 * noise(rng, 512, 4, 1.6)
    marble = Material(texture(mix("#d8d3c8", "#6f6c6c", veins)))
    plain = Material(detail=surfaces.grain(rng, 0.06), casts_shadow=False)
    damask = Canvas(
        256, texture(np.full(3, 0.9), 1 + 0.025 * noise(rng, 256, 70, 2, stretch=5)), tiled=True
    )
    for root in ((0.25, 0.25), (0.75, 0.75)):
        damask.leaves(root, np.arange(4) * np.pi / 2, 0.15, 0.11, 1.0)
        damask.leaves(root, np.arange(0.5, 4) * np.pi / 2, 0.36, 0.012, 0.97, profile=(1, 1))
    silk = Material(damask.texture(), casts_shadow=False)
    ashlar = Material(
        surfaces.masonry(rng, 6, 3, "#efefef", "#ffffff", "#dadada", 0.3), casts_shadow=False
    )
    old, new = (
        Material(paintings(rng, modern), "clamp", casts_shadow=False) for modern in (False, True)
    )

    walls, hung = [], itertools.count()
    for room, surface, tile_m in zip(
        ROOMS, (ashlar, silk, silk, plain), (3, 0.7, 0.7, 1), strict=True
    ):
        walls += room.walls(DOORS, surface, tile_m, plain, linear("#ece6d8"))
        for wall, door in room.stretches(DOORS):
            count = 0 if door else int(wall.length_m / (4.5 if room is HALL else 3.3))
            for place in range(count):
                frame = _framed(
                    rng, new if room is MODERN else old, next(hung), plain, room is MODERN
                )
                walls += wall.hang(frame, (place + 0.5) * wall.length_m / count)
    layout.add(model("walls", walls))
    layout.add_passable("roof", [mesh for room in ROOMS for mesh in _roof(room, plain)])
    rooms.light_with(layout, LAMPS, "#ffe9c8", 0.6, 11)

    layout.add(
        model("column", buildings.column(marble, HALL.height_m, 0.36)), layout.on_floor(COLUMNS)
    )
    knots = ((2, 3, GOLD), (3, 4, linear("#c8281e")), (2, 5, linear("#1f5fb4")))
    for knot, spot in zip(knots, SCULPTURES, strict=True):
        layout.add(_knot(*knot, marble), layout.on_floor(spot))
    layout.add(
        _vase(rng, marble), layout.on_floor(VASES), rng.uniform(0, 4, len(VASES)).round() * 90
    )
    leather = Material(detail=plain.detail, gloss=0.2)
    bench = [
        box((0, 0.34, z), (0.75, 0.13, 0.58), leather, linear("#2f4a66"))
        for z in (-0.9, -0.3, 0.3, 0.9)
    ]
    bench += [box((0, 0, z), (0.65, 0.34, 0.08), leather, 0.03) for z in (-1, 1)]
    layout.add(model("bench", bench), layout.on_floor(BENCHES))
    fronds = trees.palm_parts(rng)[0]
    palm = [
        trees.frond(
            UP * 0.7, k * 2.4, 0.95 - 0.04 * k, 1.4 + 0.35 * k, 1.1 + 0.1 * k, fronds, 0.75, 3
        )
        for k in range(12)
    ]
    pot = lathe(
        [(0.22, 0), (0.38, 0.5), (0.42, 0.75), (0.36, 0.72), (0, 0.7)],
        10,
        leather,
        linear("#a65a38"),
    )
    layout.add(
        model("palm", [*palm, pot]), layout.on_floor(PLANTS), rng.uniform(0, 360, len(PLANTS))
    )

    x, z = terrain.x, terrain.z
    colors = mix("#6a4a34", "#7f5e42", ramp(noise(rng, len(x), 14), -2, 2))
    colors = mix(colors, "#b0a590", MODERN.depth_m(x, z) > -0.2)
    depth_m = np.max([room.depth_m(x, z) for room in ROOMS], 0)
    radius_m, turn = away_m(x, z, SCULPTURES[0]), np.arctan2(z - SCULPTURES[0][1], x)
    star = radius_m < 1.2 + 1.5 * np.abs(turn * 4 / np.pi % 1 * 2 - 1)
    colors = mix(colors, "#c0a478", radius_m < 2.9)
    colors = mix(
        colors, "#33221a", (np.abs(depth_m - 0.9) < 0.09) | (np.abs(radius_m - 2.9) < 0.1) | star
    )
    terrain.darken([*COLUMNS, *BENCHES, *PLANTS, *VASES], 1.0, 0.35)
    terrain.finish(layout, colors * light[..., None], _parquet(rng), 2.0, 0.3)
