"""Dunes in the late afternoon, with an oasis, a ruined temple, sandstone buttes and pyramids."""

import numpy as np
from numpy.random import Generator

from foveal.core.scenery import Material, Mesh, Model
from foveal.geometry import Array
from foveal.scenes.layout import Field, Layout
from foveal.scenes.shapes import box, lathe, linear, model, moved, sheet, stack, tube
from foveal.scenes.worlds import buildings, plants, surfaces, trees
from foveal.scenes.worlds.paint import Canvas, mix, noise, ramp, texture
from foveal.scenes.worlds.terrain import Terrain, away_m, boulder, circle, mountains, pool, swell

OASIS, TEMPLE, ARCH, CAMP = (10.0, -6.0), (-13.0, -17.0), (-24.0, 17.0), (27.0, 20.0)
BUTTES = (
    (-44, -2, 9, 15),
    (6, 30, 8, 9),
    (40, -2, 8, 12),
    (-38, -42, 10, 17),
    (-20, 50, 11, 18),
    (50, 46, 9, 21),
)
FAR_BUTTES = (
    (-125, 40, 24, 42),
    (-85, 105, 17, 36),
    (60, 130, 30, 34),
    (135, -20, 18, 40),
    (-115, -85, 20, 30),
)
WATER_M = -0.5


def _strata(rng: Generator) -> Material:
    beds = noise(rng, 512, 4, 1.5, stretch=5).T
    colors = mix("#96563a", "#c89466", ramp(beds, -1.8, 1.8))
    streaks = ramp(noise(rng, 512, 9, 1.3, stretch=6), 0.6, 2)
    light = 1 + 0.2 * (beds - np.roll(beds, -2, 0)).clip(-1, 1) - 0.2 * streaks
    return Material(texture(colors, light), detail=surfaces.grain(rng, 0.16), detail_repeat=5)


def _butte(
    rng: Generator, rock: Material, x: float, z: float, radius_m: float, height_m: float
) -> Mesh:
    """Scree, then cliffs with a ledge, then a flat top."""
    radii = np.array([1.3, 0.95, 0.78, 0.76, 0.66, 0.69, 0.6, 1e-3])[:, None] * radius_m
    heights = np.array([-0.1, 0.2, 0.33, 0.62, 0.66, 0.94, 1, 1.03])[:, None] * height_m
    turn = np.linspace(0, 2 * np.pi, 21)
    flutes = rng.uniform(0.82, 1.15, 20) + rng.normal(0, 0.03, (8, 20))
    flutes = np.c_[flutes, flutes[:, 0]]
    points = stack(
        x + radii * flutes * np.cos(turn),
        heights * (0.8 + 0.2 * flutes),
        z - radii * flutes * np.sin(turn),
    )
    uvs = stack(turn / 2 / np.pi * 3, (radii * 0.6 - heights) / height_m * 1.1)
    return sheet(points, rock, uvs, flutes[..., None] ** 2)


def _arch(rng: Generator, rock: Material) -> Model:
    turn = np.linspace(-0.15, np.pi + 0.15, 15)
    line = stack(6.5 * np.cos(turn), 7.5 * np.sin(turn) ** 3 * 0.15 + 7 * np.sin(turn), 0)
    radii = (0.85 + 1.2 * np.cos(turn) ** 4) * rng.uniform(0.85, 1.2, 15)
    span = tube(line, radii, 7, rock)
    x, y, z = span.positions.T
    span.uvs[:] = stack(x + z, 0.4 * z - y) / 9
    return model("arch", [span])


def _temple(rng: Generator) -> Model:
    """A gate behind two rows of columns, some fallen, and an obelisk; all carved with signs."""
    carved = Canvas(512, surfaces.masonry(rng, 4, 2, "#d2ae78", "#e6c896", "#a5845a"))
    spots = stack(*np.meshgrid(np.arange(0.05, 1, 0.1), np.arange(0.08, 1, 0.125) - 0.015)).reshape(
        -1, 2
    )
    for _ in range(2):
        signs = spots + rng.uniform(-0.02, 0.02, spots.shape), rng.integers(0, 8, 80) * np.pi / 4
        carved.leaves(
            *signs, 0.035, rng.uniform(0.008, 0.02, 80), (0.62, 0.47, 0.3), rng.normal(0, 1, 80)
        )
    stone = Material(carved.texture())
    parts = []
    for side in (-1, 1):
        tower = lathe(
            [(3.4, -0.5), (2.7, 6.6), (3, 7.2), (0, 7.25)],
            4,
            stone,
            uvs=stack(np.arange(5) * 2, [[3.0], [0.0], [-0.25], [-1.0]]),
        )
        parts.append(moved(tower, (side * 4, 0, -7), 45))
        for row, height_m in enumerate((5.6, 5.6, 2.4, 5.6) if side < 0 else (5.6, 5.6, 3.6, 1.5)):
            column = buildings.column(stone, height_m, 0.5, whole=height_m > 5)
            parts += [moved(part, (side * 3.3, 0, -2.5 + row * 3.2)) for part in column]
        parts.append(box((side * 3.3, 5.6, -0.9), (1.1, 0.8, 4.8), stone, underside=True))
    parts.append(box((0, 4.4, -7), (4.4, 1.3, 2.6), stone, underside=True))
    obelisk = lathe(
        [(0.95, -0.5), (0.55, 9), (0, 10)],
        4,
        stone,
        uvs=stack(np.arange(5) / 2, [[4.0], [0.0], [-0.4]]),
    )
    parts.append(moved(obelisk, (-7.5, 0, 7), 45))
    for x, z in ((5.5, 5), (6.6, 2.6), (-5.6, 2), (7, -2)):
        parts.append(
            moved(box((0, 0, 0), (1.3, 0.8, 0.9), stone), (x, -0.2, z), rng.uniform(0, 90), 9)
        )
    return model("temple", parts)


def _pyramids(rng: Generator) -> list[Mesh]:
    blocks = Material(
        surfaces.masonry(rng, 16, 12, "#b8935f", "#cfae7c", "#98764a"), casts_shadow=False
    )
    faces = []
    for x, z, half_m in ((8, -210, 58), (100, -230, 44), (-62, -190, 22)):
        points = np.array([[(-1, 0, 1), (1, 0, 1)], [(0, 1.25, 0), (0, 1.25, 0)]]) * half_m
        face = sheet(points, blocks, points[..., :2] * (1, -1) / 17, normals=(0, 0.8, 1))
        faces += [moved(face, (x, 0, z), yaw_deg) for yaw_deg in range(32, 360, 90)]
    return faces


def _dunes(rng: Generator, length_m: float) -> Field:
    """Sharp crests from 0 to 1 that wind across the wind."""
    wind = swell(rng, length_m * 1.6)
    return lambda x, z: 1 - np.abs(np.sin((x + 0.5 * z) * np.pi / length_m + 0.7 * wind(x, z)))


def build(layout: Layout) -> None:
    rng = layout.rng
    dunes, far_dunes, shore = _dunes(rng, 27), _dunes(rng, 110), swell(rng, 12)

    def shape(x: Array, z: Array) -> Array:
        to_oasis_m = away_m(x, z, OASIS)
        open_sand = ramp(away_m(x, z, (TEMPLE, CAMP, ARCH)), 8, 20) * ramp(to_oasis_m, 11, 24)
        sand = open_sand * dunes(x, z) * (2.2 + 5 * ramp(np.hypot(x, z), 40, 90))
        heights: Array = sand - 1.4 * ramp(to_oasis_m + 0.6 * shore(x, z), 9, 3)
        return heights

    terrain = Terrain(layout, shape, WATER_M)
    buttes = np.array(BUTTES)[:, :2]

    def free(x: Array, z: Array) -> Array:
        clear = (away_m(x, z, buttes) > 9) & (away_m(x, z, TEMPLE) > 8) & (away_m(x, z, CAMP) > 4)
        allowed: Array = clear & (terrain.height(x, z) > WATER_M + 0.1)
        return allowed

    rock = _strata(rng)
    for butte in BUTTES:
        layout.add(model("butte", [_butte(rng, rock, *butte)]))
    for butte in FAR_BUTTES:
        layout.add_passable("far butte", [_butte(rng, rock, *butte)])
    layout.add_passable("pyramids", _pyramids(rng))
    layout.add(_arch(rng, rock), layout.on_floor(ARCH), -35)
    layout.add(_temple(rng), layout.on_floor(TEMPLE), -20)
    layout.add(buildings.tent(rng), layout.on_floor([CAMP, (CAMP[0] + 6, CAMP[1] + 5)]), [60, 100])
    clay = Material(detail=surfaces.grain(rng))
    jar = lathe(
        [(0.12, 0), (0.27, 0.3), (0.28, 0.55), (0.1, 0.78), (0.15, 0.88), (0, 0.8)],
        9,
        clay,
        linear("#b8683c"),
    )
    layout.plant(
        model("jar", [jar]),
        np.add(CAMP, [(-0.6, -3.6), (0.1, -4), (-1.2, -4.1), (2, 4.2)]),
        (0.7, 1.2),
    )

    parts = trees.palm_parts(rng)
    grove = layout.scatter(
        3.6, 30, lambda x, z: ramp(away_m(x, z, OASIS), 15, 10) * free(x, z) * (z < 2 * x - 30)
    )
    grove = np.concatenate(
        [grove, np.add(CAMP, [(5, -2), (7, 0), (1, 8)]), np.add(TEMPLE, [(-10, -2), (-12, 3)])]
    )
    layout.plant(
        trees.palm(rng, 8.5, 1.3, *parts),
        grove,
        (0.65, 1.25),
        ((0.9, 0.85, 0.8), (1.1, 1.0, 0.8)),
    )
    reeds = layout.scatter(1.3, 25, lambda x, z: ramp(away_m(x, z, OASIS), 11, 7.5) * free(x, z), 1)
    layout.plant(plants.grass(rng, "#486428", "#a9b058", height_m=0.42), reeds, lean=1)
    patchy = swell(rng, 17)
    tufts = layout.scatter(2, 48, lambda x, z: 0.55 * ramp(patchy(x, z), -0.6, 1.4) * free(x, z), 1)
    layout.plant(
        plants.grass(rng, "#7d6a3a", "#e2cc90", (), 0.45, 0.25, 4), tufts, (0.7, 1.3), lean=1
    )
    scrub = layout.scatter(7, 50, lambda x, z: 0.35 * ramp(patchy(x, z), -0.5, 1) * free(x, z))
    layout.plant(plants.bush(rng, trees.spray(rng, "#4d5530", "#a3a668", 0.035)), scrub, (0.5, 1))
    rocks = layout.scatter(
        3.6,
        52,
        lambda x, z: (0.03 + 0.45 * ramp(away_m(x, z, [*buttes, ARCH]), 14, 8)) * free(x, z),
    )
    stone = boulder(rng, surfaces.stone(rng))
    layout.plant(stone, rocks, (0.2, 1.1), ((0.95, 0.45, 0.24), (1.3, 0.78, 0.45)), lean=1)
    layout.plant(
        stone, circle(OASIS, rng.uniform(5.5, 7, 11)), (0.2, 0.55), ((1.1, 0.8, 0.5), (1.3, 1, 0.7))
    )

    x, z = terrain.x, terrain.z
    broad, fine = noise(rng, len(x), 9, 1.4), noise(rng, len(x), 90, 1.8)
    colors = mix("#c2955e", "#d8b47e", ramp(broad * 0.5 + dunes(x, z) * 2 + 0.15 * fine, -1, 2.5))
    colors = mix(colors, "#b8794a", ramp(away_m(x, z, [*buttes, ARCH]) + fine + broad, 15, 6) * 0.8)
    colors = mix(colors, "#7f8a42", ramp(away_m(x, z, OASIS) + 0.8 * fine, 11, 7) * 0.85)
    colors = mix(
        colors, "#7b6644", ramp(terrain.height_m + 0.03 * fine, WATER_M + 0.16, WATER_M + 0.04)
    )
    terrain.darken(np.concatenate([grove, scrub, rocks]), 1.1, 0.3)
    phase = np.arange(512) / 512 * 2 * np.pi * 16 + 2.6 * noise(rng, 512, 3, 0.1, stretch=1.6)
    ripples = np.sin(phase + 0.6 * np.sin(phase)) * (0.15 + 0.05 * noise(rng, 512, 2))
    terrain.finish(
        layout,
        colors,
        surfaces.strewn(rng, 1 + ripples + 0.06 * noise(rng, 512, 90, 2), 120, 0.008, 0.007),
        3.2,
    )
    pool(layout, OASIS, 10, WATER_M, "#166a70")
    mountains(
        layout,
        np.linspace(520, 140, 6),
        lambda x, z: (12 + 22 * far_dunes(x, z)) * ramp(np.hypot(x, z), 140, 420),
        lambda height_m, relief: mix("#cf9a5e", "#e8c188", ramp(height_m + relief, 5, 30)),
    )
