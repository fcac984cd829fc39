"""A tropical island at noon: beaches, palms, a fishing village and a lighthouse on the headland."""

import numpy as np

from foveal.core.scenery import Material
from foveal.geometry import Array
from foveal.scenes.layout import Field, Layout
from foveal.scenes.shapes import UP, sheet
from foveal.scenes.worlds import buildings, plants, surfaces, trees
from foveal.scenes.worlds.paint import mix, noise, ramp, texture
from foveal.scenes.worlds.terrain import Terrain, away_m, boulder, mountains, ring, swell

LIGHTHOUSE, HILL = (24.0, -27.0), (-12.0, -8.0)
HUTS = ((-6.0, 19.0), (-14.0, 22.0), (2.0, 13.0))
LAGOON_M = 90.0


def _inland_m(x: Array, z: Array) -> Array:
    """The distance from the shore, which is negative at sea. A bay opens to the south-east."""
    turn = np.arctan2(z, x)
    coast_m = (
        39
        + 2.5 * np.sin(3 * turn + 4.2)
        + 1.2 * np.sin(7 * turn)
        - 19 * np.exp(-(((turn - 0.35) / 0.5) ** 2))
    )
    inland: Array = np.maximum(coast_m - np.hypot(x, z), 12 - away_m(x, z, LIGHTHOUSE))
    return inland


def _sea(layout: Layout, bed: Field) -> None:
    """Water out to the horizon, painted with its depth, its reefs and its foam."""
    axis = np.linspace(-LAGOON_M, LAGOON_M, 1024, dtype="f4")
    x, z = np.meshgrid(axis, axis)
    depth_m, fine = -bed(axis, axis[:, None]), noise(layout.rng, 1024, 60, 1.8)
    colors = mix("#7fb8a0", "#1a9aa4", ramp(depth_m, 0, 1))
    colors = mix(
        colors,
        "#137488",
        ramp(noise(layout.rng, 1024, 14, 1.6), 0.7, 1.3) * ramp(depth_m, 0.7, 1.6),
    )
    colors = mix(colors, "#0c4c84", ramp(np.hypot(x, z), 48, LAGOON_M - 4))
    surf = ramp(np.abs(depth_m - 0.42 + 0.03 * fine), 0.05, 0) * ramp(fine, -1, 1)
    colors = mix(colors, "#dcdcdc", np.maximum(ramp(depth_m + 0.03 * fine, 0.13, 0.04), 0.8 * surf))
    material = Material(texture(colors), "clamp", water=True, gloss=1.0, casts_shadow=False)
    points = ring([2500, 300, 60, 15], 12, lambda x, z: 0 * x)
    layout.add_passable(
        "sea", [sheet(points, material, points[..., ::2] / (2 * LAGOON_M) + 0.5, 1, UP)]
    )


def build(layout: Layout) -> None:
    rng, bumps = layout.rng, swell(layout.rng, 19)

    def shape(x: Array, z: Array) -> Array:
        inland_m = _inland_m(x, z)
        beach = np.clip(0.11 * inland_m, -4, 1.1) + 0.18 * bumps(x, z) * ramp(inland_m, 6, 14)
        heights: Array = (
            beach
            + 3.6 * ramp(away_m(x, z, HILL), 22, 0)
            + 2.4 * ramp(away_m(x, z, LIGHTHOUSE), 12, 3)
        )
        return heights

    terrain = Terrain(layout, shape, 0.0)

    def free(x: Array, z: Array) -> Array:
        return (away_m(x, z, HUTS) > 4) & (away_m(x, z, LIGHTHOUSE) > 15)

    def green(x: Array, z: Array) -> Array:
        share: Array = ramp(_inland_m(x, z), 6.5, 9) * ramp(away_m(x, z, HUTS), 4, 8)
        return share

    wood = Material(surfaces.planks(rng))
    layout.add(buildings.lighthouse(rng), layout.on_floor(LIGHTHOUSE), 40)
    layout.add(buildings.hut(rng, wood), layout.on_floor(HUTS), [-30, -10, -70], [1, 0.85, 0.9])
    layout.add(buildings.jetty(wood, 14), (16.5, 0, 9), 95)
    layout.add(buildings.boat(wood, False), [(27, 0, 12.4), (15, 0.3, 17)], [80, 50])
    layout.add(
        buildings.boat(wood, True), [(46, 0, -3), (30, 0, 75), (-70, 0, -20)], [20, 100, 10], 1.5
    )

    thick, parts = swell(rng, 26), trees.palm_parts(rng)
    palms = layout.scatter(
        4.6,
        45,
        lambda x, z: (
            ramp(_inland_m(x, z), 3, 6) * (0.14 + 0.5 * ramp(thick(x, z), -0.4, 0.8)) * free(x, z)
        ),
    )
    leaning = _inland_m(*palms.T) < 11
    tints = ((0.8, 0.95, 0.8), (1.15, 1.1, 0.85))
    layout.plant(trees.palm(rng, 7, 3.2, *parts), palms[leaning], (0.75, 1.15), tints)
    layout.plant(trees.palm(rng, 9.5, 1, *parts), palms[~leaning], (0.65, 1.2), tints)
    flame = trees.broadleaf(rng, parts[1], trees.spray(rng, "#1c5a1c", "#f0482c"), 8, 4.6, 0.3)
    layout.plant(flame, [HILL, (-22, 9), (-6, -27)], (0.85, 1.1))
    bushes = layout.scatter(
        4.4, 45, lambda x, z: green(x, z) * (0.06 + 0.5 * ramp(thick(x, z), 0, 1)) * free(x, z)
    )
    blooming = rng.random(len(bushes)) < 0.3
    layout.plant(
        plants.bush(rng, trees.spray(rng, "#1f4d20", "#6aa83a", 0.08)),
        bushes[~blooming],
        (0.9, 1.6),
    )
    layout.plant(plants.bush(rng, trees.spray(rng, "#1c5a20", "#f268b0")), bushes[blooming])
    ferns = layout.scatter(2.4, 45, lambda x, z: green(x, z) * ramp(thick(x, z), -0.8, 1), 1.5)
    layout.plant(plants.fern(rng, "#28661f", "#7cba3a"), ferns, (0.9, 1.5), lean=1)
    meadow = layout.scatter(1.4, 45, lambda x, z: green(x, z) > 0.8, 0)
    layout.plant(plants.grass(rng, "#355c20", "#9cb650", height_m=0.3), meadow, lean=1)

    def rocky(x: Array, z: Array) -> Array:
        headland = ramp(away_m(x, z, LIGHTHOUSE), 17, 13)
        chance: Array = (np.abs(_inland_m(x, z)) < 3) * (0.07 + 0.8 * headland)
        return chance

    rocks = np.concatenate([layout.scatter(3.2, 50, rocky, 5), [(-47, 14), (-49, 10), (8, 50)]])
    layout.plant(
        boulder(rng, surfaces.stone(rng), tall=0.9),
        rocks,
        (0.5, 2),
        ((0.6, 0.55, 0.5), (1, 0.92, 0.8)),
    )

    x, z = terrain.x, terrain.z
    broad, fine = noise(rng, len(x), 12, 1.6), noise(rng, len(x), 90, 1.8)
    colors = mix("#94845f", "#c4b288", ramp(terrain.height_m + 0.02 * fine, 0.06, 0.24))
    lawn = mix("#3f6826", "#7f9a44", ramp(broad + 0.4 * fine, -1.8, 1.8))
    colors = mix(colors, lawn, ramp(green(x, z) + 0.1 * fine, 0.3, 0.75))
    terrain.darken(np.concatenate([palms, bushes]), 1.3, 0.35)
    terrain.darken((*HUTS, LIGHTHOUSE), 3.6)
    terrain.finish(
        layout,
        colors,
        surfaces.strewn(rng, 1 + 0.15 * noise(rng, 512, 30, 2.2), 600, 0.009, 0.006),
        2.4,
    )
    _sea(layout, terrain.height)

    crags = swell(rng, 70)

    def isles_m(x: Array, z: Array) -> Array:
        cones = [
            rise - 0.62 * away_m(x, z, at)
            for *at, rise in ((370, -90, 74), (330, 20, 38), (-60, 380, 55), (-330, -190, 60))
        ]
        heights: Array = np.max(cones, 0) + 4 * crags(x, z)
        return heights

    mountains(
        layout,
        np.linspace(520, 250, 12),
        isles_m,
        lambda height_m, relief: mix(
            mix("#a89c78", "#2f5a2c", ramp(height_m, 1, 4)),
            "#6d665c",
            ramp(height_m + 10 * relief, 42, 62),
        ),
    )
