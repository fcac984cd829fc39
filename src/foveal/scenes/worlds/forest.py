"""Glades in a mountain forest in early autumn, with a pond, a cabin and standing stones."""

import numpy as np
from numpy.random import Generator

from foveal.core.scenery import Material, Model
from foveal.geometry import Array
from foveal.scenes.layout import Layout
from foveal.scenes.shapes import model, stack, tube
from foveal.scenes.worlds import plants, surfaces, trees
from foveal.scenes.worlds.buildings import cabin
from foveal.scenes.worlds.paint import mix, noise, ramp
from foveal.scenes.worlds.terrain import Terrain, away_m, boulder, circle, mountains, pool, swell

POND, CABIN, STONES = (9.0, -7.0), (-10.0, -17.0), (-24.0, 24.0)
GLADES = ((0, 0, 19), (-8, -15, 12), (*STONES, 12), (27, 24, 11), (24, -27, 9))
WATER_M = -0.55
MOSS = (0.5, 0.75, 0.25)


def _trail_m(x: Array, z: Array) -> Array:
    """The distance to a loop through the outer glades, or to the path across it."""
    turn = np.arctan2(z, x)
    loop = np.abs(np.hypot(x, z) - 31 - 2.5 * np.sin(3 * turn + 1) - np.sin(7 * turn))
    across = np.hypot(x + 4.5 - 2.2 * np.sin(z / 6) - z * 0.2, np.maximum(np.abs(z - 8) - 22, 0))
    nearest: Array = np.minimum(loop, across)
    return nearest


def _wooded(x: Array, z: Array) -> Array:
    """0 in a glade, rising to 1 under the trees."""
    return ramp(np.min([np.hypot(x - a, z - b) - radius for a, b, radius in GLADES], 0), -2, 2)


def _log(rng: Generator, bark: Material) -> Model:
    line = stack([-2.2, -2.2, 0, 2, 2.05], 0.2, [0, 0, 0.12, 0, 0]) + stack(
        [-0.01, 0, 0, 0, 0], 0, 0
    )
    stub = tube([(0.6, 0.3, 0.1), (0.9, 1.0, 0.4)], [0.09, 0.03], 4, bark)
    return model("log", [tube(line, [0, 0.32, 0.28, 0.24, 0], 7, bark, 1, (2, 0.7)), stub])


def build(layout: Layout) -> None:
    rng = layout.rng
    hills, bumps, shore = swell(rng, 46), swell(rng, 14), swell(rng, 11)

    def shape(x: Array, z: Array) -> Array:
        to_pond_m = away_m(x, z, POND)
        rolling = (0.9 + 0.55 * hills(x, z)) * ramp(to_pond_m, 7, 30) + 0.08 * bumps(x, z)
        land = np.maximum(rolling, -0.2) * ramp(away_m(x, z, CABIN), 5, 16)
        basin = 1.5 * ramp(to_pond_m + 0.6 * shore(x, z), 10, 3)
        heights: Array = land - basin + 9 * ramp(np.hypot(x, z), 42, 120)
        return heights

    terrain = Terrain(layout, shape, WATER_M)

    def free(x: Array, z: Array, trail_m: float = 2.2) -> Array:
        dry = (terrain.height(x, z) > WATER_M + 0.15) & (away_m(x, z, CABIN) > 4.5)
        allowed: Array = dry & (_trail_m(x, z) > trail_m)
        return allowed

    bark, stone = surfaces.bark(rng), surfaces.stone(rng)
    green, gold = trees.spray(rng, "#2c4d1a", "#8aab3c"), trees.spray(rng, "#80561a", "#e2bd4c")
    near = layout.scatter(5.6, 56, lambda x, z: _wooded(x, z) * free(x, z), 5.6)
    far = layout.scatter(
        6.5, 88, lambda x, z: (np.maximum(abs(x), abs(z)) > 55) & (np.hypot(x, z) < 104)
    )
    spots = np.concatenate([near, far])
    kind = (
        swell(rng, 38)(*spots.T) + rng.normal(0, 0.7, len(spots)) - ramp(np.hypot(*spots.T), 28, 60)
    )
    spruces, oaks, birches = (
        spots[kind < -0.1],
        spots[(kind >= -0.1) & (kind < 0.6)],
        spots[kind >= 0.6],
    )
    birches = np.concatenate([birches, [(17, -14), (19, -10.5), (2, -17), (-15, -11)]])
    layout.plant(
        trees.spruce(rng, bark), spruces, (0.8, 1.3), ((0.75, 0.85, 0.9), (1.2, 1.15, 0.95))
    )
    oak = trees.broadleaf(rng, bark, green, 11, 4.6, 0.34)
    layout.plant(oak, oaks, (0.85, 1.2), ((0.85, 0.95, 0.9), (1.45, 1.1, 0.8)))
    birch = trees.broadleaf(rng, trees.birch_bark(rng), gold, 11.5, 2.6, 0.16)
    layout.plant(birch, birches, (0.8, 1.2), ((0.9, 1, 0.9), (1.1, 0.88, 0.8)))

    bushes = layout.scatter(6, 54, lambda x, z: 0.45 * (_wooded(x, z) > 0.1) * free(x, z))
    layout.plant(plants.bush(rng, green), bushes, (0.8, 1.5), ((0.7, 0.9, 0.8), (1.7, 1.0, 0.7)))
    rocks = layout.scatter(9, 50, lambda x, z: (0.1 + 0.4 * _wooded(x, z)) * free(x, z))
    pebbles = rng.permutation(circle(POND, rng.uniform(6.3, 7.3, 50)))[:16]
    rock = boulder(rng, stone, MOSS)
    layout.plant(rock, rocks, (0.4, 1.5), lean=1)
    layout.plant(rock, pebbles, (0.25, 0.7))
    stones = circle(STONES, np.full(8, 6.0))
    layout.plant(boulder(rng, stone, MOSS, tall=4.8), stones, (0.6, 0.85))
    logs = layout.scatter(15, 45, lambda x, z: 0.6 * _wooded(x, z) * free(x, z, 3.5), 6)
    layout.plant(_log(rng, bark), logs, lean=1)
    layout.add(cabin(rng), layout.on_floor(CABIN), -25)

    patchy = swell(rng, 13)
    meadow = layout.scatter(1.4, 48, lambda x, z: (1 - 0.8 * _wooded(x, z)) * free(x, z, 1.5), 0)
    flowering = patchy(*meadow.T) + rng.normal(0, 0.6, len(meadow)) > 1.1
    greens = ((0.85, 0.95, 0.85), (1.25, 1.1, 0.85))
    layout.plant(plants.grass(rng, "#3c5a22", "#9aa85a"), meadow[~flowering], tints=greens, lean=1)
    flowers = plants.grass(rng, "#4f7026", "#94ab48", ("#ffffff", "#b48ae8", "#ffd83c"), 0.42)
    layout.plant(flowers, meadow[flowering], lean=1)
    ferns = layout.scatter(
        2.3, 48, lambda x, z: ramp(patchy(x, z), -1, 1) * _wooded(x, z) * free(x, z, 1.4), 1.5
    )
    layout.plant(plants.fern(rng), ferns, (0.8, 1.5), ((0.8, 0.9, 0.8), (1.5, 1.1, 0.7)), lean=1)

    x, z = terrain.x, terrain.z
    broad, fine = noise(rng, len(x), 12, 1.6), noise(rng, len(x), 90, 1.8)
    colors = mix("#4c6a2c", "#87934a", ramp(broad + 0.4 * fine, -1.8, 1.8))
    litter = mix("#47592a", "#75593a", ramp(fine - 0.7 * broad, -1, 1))
    colors = mix(colors, litter, ramp(terrain.blot(spots, 5.5) + 0.12 * fine, 0.1, 0.7))
    colors = mix(colors, "#b8913a", ramp(terrain.blot(birches, 3.5) + 0.25 * fine, 0.4, 1.1) * 0.8)
    colors = mix(colors, "#a68d68", ramp(_trail_m(x, z) + 0.16 * fine, 1.05, 0.55))
    colors = mix(
        colors, "#6a5c43", ramp(terrain.height_m + 0.04 * fine, WATER_M + 0.22, WATER_M + 0.05)
    )
    terrain.darken(np.concatenate([near, bushes, rocks, stones]), 1.7)
    terrain.darken(CABIN, 6)
    terrain.finish(
        layout,
        colors,
        surfaces.strewn(rng, 1 + 0.16 * noise(rng, 512, 30, 2), 5000, 0.022, 0.008),
        2.2,
    )
    pool(layout, POND, 11, WATER_M, "#1c3f38")

    peaks, crags = swell(rng, 330), swell(rng, 95)

    def range_m(x: Array, z: Array) -> Array:
        ridge = 215 - 55 * np.abs(peaks(x, z)) - 20 * np.abs(crags(x, z))
        heights: Array = ridge * ramp(np.hypot(x, z), 170, 480)
        return heights

    def alpine(height_m: Array, relief: Array) -> Array:
        slopes = mix("#2f4a30", "#7d7c80", ramp(height_m + 14 * relief, 70, 100))
        return mix(slopes, "#ffffff", ramp(height_m - 22 * relief, 138, 148))

    mountains(layout, np.linspace(480, 200, 7), range_m, alpine)
