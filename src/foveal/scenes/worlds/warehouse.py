"""A brick warehouse: a hall of racks, a store of drums, and a loading bay with containers."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from foveal.core.scenery import Level, Material, Mesh, Model
from foveal.scenes.layout import Layout
from foveal.scenes.shapes import (
    SQUARE,
    UP,
    box,
    lathe,
    linear,
    merge,
    model,
    moved,
    quad,
    srgb,
    stack,
    tube,
)
from foveal.scenes.worlds import gear, rooms, surfaces
from foveal.scenes.worlds.paint import Canvas, detail, mix, noise, ramp, texture
from foveal.scenes.worlds.rooms import GLOW, Door, Room

HALL = Room(-18, -15, 6, 15, 7.0, "#ffffff")
BAY = Room(6, -15, 18, 2, 7.0, "#dfe6ee")
STORE = Room(6, 2, 18, 15, 7.0, "#f4ecd4")
ROOMS = (HALL, BAY, STORE)
DOORS = (Door(6, -4, 4.4, 4.2), Door(6, 9, 3.6, 3.6), Door(13, 2, 3.4, 3.4))
RACKS = (
    [(x, z) for x in (-16.9, -11.6, -0.6) for z in (-12.4, -9.5, -6.6, -3.7)]
    + [(x, z) for x in (-16.9, 16.9) for z in (5, 7.9, 10.8)]
    + [(-11.6, 12.4), (0.5, 9), (0.5, 11.9)]
)
CRATES = (
    (-11, 6),
    (-10.4, 7.4),
    (4.4, 13.4),
    (-1.6, 13.6),
    (-14, 13.6),
    (10.4, 3.4),
    (-2.6, -9),
    (4.4, 2),
    (16.4, 0.3),
    (4.3, -13),
    (8, 13.4),
)
DRUMS = (
    (16.4, 13.6),
    (14.2, 13.4),
    (12.6, 13.5),
    (14.8, 4.2),
    (12, 7.5),
    (-9.4, -1.5),
    (8, 3.8),
    (-1, 5),
    (-8.6, -13.4),
    (8.2, 0.3),
)
LAMPS = [(x, 4.7, z) for x in (-14.2, -5.5) for z in (-8, 8)] + [
    (2.5, 4.7, 0),
    (12, 4.7, -6),
    (12, 4.7, 8.5),
]


def _carton(rng: Generator) -> Material:
    card = texture(
        srgb("#b98f5c"), 1 + 0.035 * noise(rng, 256, 6, 2) + 0.015 * np.sin(np.arange(256) * 1.6)
    )
    canvas = Canvas(256, card)
    canvas.blocks(
        [(0, 0, 1, 0.012), (0, 0, 0.012, 1), (0, 0.985, 1, 1), (0.988, 0, 1, 1)], srgb("#76562f")
    )
    canvas.blocks([(0.44, 0, 0.56, 0.3), (0.44, 0.86, 0.56, 1)], srgb("#dcc08c"))
    canvas.blocks(
        [(0.56, 0.48, 0.92, 0.78), (0.08, 0.1, 0.3, 0.2)], [srgb("#f2efe6"), srgb("#c23a2c")]
    )
    bars = np.linspace(0.6, 0.87, 17)
    canvas.blocks(stack(bars, 0.63, bars + rng.uniform(0.002, 0.01, 17), 0.75), 0.1)
    canvas.blocks([(0.6, 0.52, 0.85, 0.535), (0.6, 0.565, 0.76, 0.58)], 0.2)
    canvas.leaves(
        [(0.15, 0.8), (0.27, 0.8)], np.zeros(2), 0.2, 0.09, 0.16, profile=(0.3, 0.3, 0.3, 1, 0.5, 0)
    )
    return Material(canvas.texture())


def _pallet(wood: Material, y: float = 0.0, z: float = 0.0) -> list[Mesh]:
    runners = [box((0, y, z + at), (1.15, 0.1, 0.1), wood, 0.5) for at in (-0.52, 0.52)]
    return [box((0, y + 0.1, z), (1.2, 0.04, 1.2), wood, underside=True), *runners]


def _rack(rng: Generator, steel: Material, carton: Material) -> Model:
    """One bay 2.9 m long with three loaded shelves."""
    parts = [
        box((x, 0, z), (0.09, 4.9, 0.09), steel, linear("#24589c"))
        for x in (-0.6, 0.6)
        for z in (-1.4, 1.4)
    ]
    for z in (-1.4, 1.4):
        zigzag = stack(np.resize([-0.6, 0.6], 6), np.linspace(0.3, 4.7, 6), z)
        parts.append(tube(zigzag, 0.025, 3, steel, linear("#24589c")))
    for y in (0.1, 1.7, 3.3):
        parts.append(box((0, y, 0), (1.26, 0.12, 2.72), steel, linear("#e2701e"), underside=True))
        for z in (-0.9, 0, 0.9):
            top = y + 0.12
            for tier in range(rng.choice(3, p=(0.1, 0.4, 0.5))):
                size = rng.uniform((0.85, 0.45, 0.68), (1.1, 0.68, 0.85)) * (1 - 0.15 * tier)
                tint = rng.uniform(0.65, 1.1) * np.array(
                    [(1, 1, 1), (1.3, 1.9, 3.2)][rng.random() < 0.2]
                )
                parts.append(
                    moved(box((0, 0, 0), size, carton, tint, SQUARE), (0, top, z), rng.normal(0, 4))
                )
                top += size[1]
    return model("rack", parts)


def _drum(steel: Material) -> Model:
    heights = [0, 0.27, 0.3, 0.33, 0.57, 0.6, 0.63, 0.9, 0.87, 0.87]
    radii = [0.29, 0.29, 0.305, 0.29, 0.29, 0.305, 0.29, 0.3, 0.27, 0]
    light = np.reshape([0.5, 0.9, 1.3, 0.8, 1, 1.3, 0.9, 1.1, 0.6, 0.9], (-1, 1, 1))
    coarse = lathe(np.c_[radii, heights][[0, 7, 9]], 10, steel, light[[1, 7, 9]] * 0.9)
    return model(
        "drum",
        [lathe(np.c_[radii, heights], 10, steel, light)],
        [Level(merge([coarse]), 0.015, 12)],
    )


def _forklift(steel: Material) -> Model:
    yellow, black = linear("#f0b018"), linear("#2c2d30")
    parts = [
        box((0, 0.25, 0.3), (1.1, 0.6, 1.9), steel, yellow),
        box((0, 0.85, 0.95), (1.1, 0.35, 0.6), steel, yellow),
    ]
    parts += [
        box((0, 0.85, 0.55), (0.55, 0.65, 0.15), steel, black),
        box((0, 0.85, -0.45), (0.9, 0.35, 0.25), steel, black),
    ]
    parts += [
        box((0, 2.1, 0.15), (1.1, 0.06, 1.3), steel, yellow, underside=True),
        box((0, 0.3, -0.9), (1, 0.4, 0.06), steel, black),
    ]
    wheel = moved(
        lathe(
            [(0, -0.12), (0.16, -0.12), (0.32, -0.1), (0.32, 0.1), (0.16, 0.12), (0, 0.12)],
            10,
            steel,
            np.reshape([0.5, 0.3, 0.02, 0.02, 0.3, 0.5], (-1, 1, 1)),
        ),
        (0, 0, 0),
        90,
        90,
    )
    for side in (-1, 1):
        parts += [moved(wheel, (side * 0.52, 0.32, z)) for z in (-0.35, 0.85)]
        parts += [
            box((side * 0.5, 0.85, z), (0.06, 1.25, 0.06), steel, black) for z in (-0.45, 0.75)
        ]
        parts += [
            box((side * 0.35, 0.1, -0.8), (0.1, 2.5, 0.14), steel, black),
            box((side * 0.3, 0.22, -1.45), (0.12, 0.05, 1.1), steel, 0.2),
        ]
    return model("forklift", parts)


def _shell(layout: Layout, steel: Material, ribbed: Material) -> None:
    """Walls with windows and shutters, and a roof of trusses and skylights."""
    bricks = Material(
        surfaces.masonry(layout.rng, 16, 6, "#87412c", "#bd7350", "#b5ab9b"), casts_shadow=False
    )
    blocks = Material(
        surfaces.masonry(layout.rng, 8, 4, "#b4b2aa", "#cfcdc4", "#8f8d86"), casts_shadow=False
    )
    trim, sheeting = (replace(each, casts_shadow=False) for each in (steel, ribbed))
    grey, day = linear("#4a5560"), linear("#e4f0ff") * 1.3
    panes = [(x, y) for x in (-1.2, -0.6, 0, 0.6) for y in (4.4, 4.95, 5.5)]
    window = [
        quad((x + 0.03, y, 0.06), (0.54, 0, 0), (0, 0.49, 0), GLOW, colors=day * (y / 5.5) ** 2)
        for x, y in panes
    ]
    window.append(box((0, 4.3, 0), (2.6, 1.8, 0.08), trim, grey))
    walls, roof = [], []
    for room in ROOMS:
        walls += room.walls(DOORS, bricks if room is HALL else blocks, 1.7, trim, linear("#e0b020"))
        roof.append(room.ceiling(sheeting, 2.4, 1.0))
        for wall, _ in room.stretches(DOORS):
            middle = wall.corner + wall.right * wall.length_m / 2
            if abs(middle[0]) > 17 or abs(middle[2]) > 14:
                count = round(wall.length_m / 5)
                for bay in range(count):
                    walls += wall.hang(window, (bay + 0.5) * wall.length_m / count)
    for x, z, yaw_deg in ((-6, -14.8, 0), (-6, 14.8, 180), (17.8, -3.5, 90)):
        shutter = quad(
            (-2, 0, 0.14),
            (4, 0, 0),
            (0, 3.8, 0),
            sheeting,
            stack([[0], [3]], [0, 1]),
            linear("#5f9c94"),
        )
        walls += [
            moved(part, (x, 0, z), yaw_deg)
            for part in (shutter, box((0, 0, 0), (4.4, 4.1, 0.24), trim, grey))
        ]
    for z in np.arange(-12.5, 15, 5):
        roof += [box((0, y, z), (36, 0.14, 0.16), steel, grey, underside=True) for y in (5.8, 6.84)]
        roof.append(
            tube(
                stack(np.linspace(-18, 18, 25), np.resize([5.85, 6.9], 25), z), 0.06, 3, steel, grey
            )
        )
        roof += [
            quad((x - 1.2, 6.97, z + 1), (2.4, 0, 0), (0, 0, 3), GLOW, colors=day)
            for x in (-12, -1, 12)
            if z < 12
        ]
    roof.append(tube([(3.5, 5.2, -15), (3.5, 5.2, 15)], 0.35, 8, trim, 0.45))
    shade = [
        lathe(
            [(0.5, 0), (0.36, 0.25), (0.1, 0.4), (0.015, 0.45), (0.015, 2)],
            8,
            trim,
            linear("#2f5c48"),
        )
    ]
    shade.append(lathe([(0, -0.08), (0.48, 0)], 8, GLOW, linear("#ffe8b0") * 2))
    roof += [moved(part, np.add(at, (0, 0.3, 0))) for at in LAMPS for part in shade]
    layout.add(model("walls", walls))
    layout.add_passable("roof", roof)
    rooms.light_with(layout, LAMPS, "#ffdca8", 0.75, 11)


def build(layout: Layout) -> None:
    rng = layout.rng
    terrain, light = rooms.floor(layout, ROOMS, DOORS)
    rust = ramp(noise(rng, 256, 5, 1.8, stretch=3), 1.2, 2.4)
    worn = mix("#e8e8e8", "#8a6248", rust * 0.8)
    steel, wood = Material(texture(worn), gloss=0.35), Material(surfaces.planks(rng))
    ribs = np.sin(np.arange(256) / 256 * 2 * np.pi * 8).clip(-0.6, 0.6)
    ribbed = Material(texture(worn, 0.82 + 0.08 * ribs + 1.1 * np.gradient(ribs)))
    _shell(layout, steel, ribbed)

    carton, spots = _carton(rng), np.array(RACKS)
    for kind in range(3):
        bays = layout.on_floor(spots[kind::3])
        layout.add(_rack(rng, steel, carton), bays, rng.choice([0, 180], len(bays)))
    crate = Material(gear.crate_side(rng))
    load = [*_pallet(wood), box((0, 0.14, 0), (1.1, 1.05, 1.1), crate, 1, SQUARE)]
    stacks = layout.on_floor(CRATES)
    stacks = np.concatenate([stacks, stacks[::2] + UP * 1.19])
    layout.add(
        model("crate", load),
        stacks,
        rng.normal(0, 9, len(stacks)),
        1,
        rng.uniform(0.75, 1.1, (len(stacks), 1)),
    )
    paints = np.array([linear(c) for c in ("#2466b0", "#c23a28", "#3f8a4c", "#e0ac24")])
    drums = (
        np.array(DRUMS)[:, None] + [(-0.32, -0.32), (0.32, -0.3), (-0.3, 0.32), (0.33, 0.33)]
    ).reshape(-1, 2)
    layout.add(model("pallet", _pallet(wood)), layout.on_floor(DRUMS), 0, 1.1)
    colors = np.repeat(paints[np.arange(len(DRUMS)) % 4], 4, 0) * rng.uniform(
        0.7, 1.1, (len(drums), 1)
    )
    layout.add(
        _drum(steel),
        layout.on_floor(drums) + UP * 0.15,
        rng.uniform(0, 360, len(drums)),
        1,
        colors,
    )
    posts = [
        box((x, 0, z), (0.2, 2.62, 0.2), steel, 0.6) for x in (-1.15, 1.15) for z in (-2.95, 2.95)
    ]
    container = model(
        "container", [box((0, 0, 0), (2.4, 2.6, 6), ribbed, 1, stack([0, 2], [[1], [0]])), *posts]
    )
    layout.add(
        container,
        [(8.2, 0, -11.2), (11.2, 0, -11.3), (9.6, 2.6, -11.3), (16, 0, -11)],
        [0, 0, 2, -3],
        1,
        paints,
    )
    layout.add(_forklift(steel), [(-3, 0, -1.5), (15, 0, -5.8)], [-125, 60])

    x, z = terrain.x, terrain.z
    stains, fine = noise(rng, len(x), 9, 1.7), noise(rng, len(x), 120, 1.9)
    colors = mix("#6c6c6c", "#96938a", ramp(stains, -2.5, 2))
    colors = mix(colors, "#4b4a48", ramp(noise(rng, len(x), 20, 1.5), 2, 2.8) * 0.7)
    lanes = (np.abs(np.abs(x + 6) - 2.1) < 0.07) | (
        (np.abs(np.abs(z - 1.5) - 1.3) < 0.07) & (x < -8)
    )
    colors = mix(colors, "#4f7d68", (np.abs(x + 6) < 2.1) * ramp(fine + stains, -4, -1) * 0.75)
    hatched = (terrain.blot([door[:2] for door in DOORS], 1.8) > 0) & (
        np.minimum(abs(x - 6), abs(z - 2)) < 0.5
    )
    colors = mix(
        colors, "#e2b828", (lanes | (hatched & ((x + z) % 0.6 < 0.3))) * ramp(fine, -2.2, -0.8)
    )
    joints = np.minimum(x % 4, z % 4) < 0.035
    terrain.darken(
        np.concatenate([np.add(spots, (0, -0.8)), np.add(spots, (0, 0.8)), CRATES, DRUMS]), 1.5, 0.4
    )
    terrain.finish(
        layout,
        colors * (light * (1 - 0.3 * joints))[..., None],
        detail(1 + 0.09 * noise(rng, 512, 25, 2.3)),
        2.0,
        0.15,
    )
