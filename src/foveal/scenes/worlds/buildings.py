"""Buildings that serve as landmarks. Each stands on y = 0, with its front towards +Z."""

import numpy as np
from numpy.random import Generator

from foveal.core.scenery import Material, Mesh, Model
from foveal.scenes.shapes import box, lathe, linear, model, moved, quad, sheet, stack, tube
from foveal.scenes.worlds import surfaces
from foveal.scenes.worlds.paint import mix, noise, texture


def _window(x: float, y: float, z: float, wood: Material, glass: Material) -> list[Mesh]:
    frame = linear("#f2e8d8") * 1.6
    parts = [
        quad((x - 0.4, y, z + 0.02), (0.8, 0, 0), (0, 0.85, 0), glass, colors=linear("#ffc866"))
    ]
    parts += [box((x + side, y, z), (0.06, 0.85, 0.1), wood, frame) for side in (-0.4, 0, 0.4)]
    parts += [box((x, y + rise, z), (0.86, 0.06, 0.11), wood, frame) for rise in (-0.03, 0.4, 0.82)]
    return parts + [
        box((x + side, y, z), (0.36, 0.85, 0.06), wood, linear("#5c9a80")) for side in (-0.63, 0.63)
    ]


def cabin(rng: Generator) -> Model:
    """Log walls under a shingle roof, with a stone chimney."""
    wood, stone, glass = Material(surfaces.planks(rng)), surfaces.cobbles(rng), Material(unlit=True)
    shingles = Material(
        surfaces.masonry(rng, 6, 6, "#5a4034", "#8c6a50", "#2a201a"), two_sided=True
    )
    parts = [box((0, -0.6, 0), (6.2, 0.9, 4.6), stone), box((3.3, 0, 0), (0.9, 5.3, 1.1), stone)]
    for course in range(9):
        y, brown = 0.42 + course * 0.28, linear("#b08c70") * rng.uniform(0.75, 1.1)
        for side in (-1, 1):
            for line in (
                stack([-3.3, 3.3], y, 2.1 * side),
                stack(2.9 * side, y + 0.1, [-2.5, 2.5]),
            ):
                parts.append(tube(line, 0.17, 5, wood, brown, (0.16, 0.4)))
    for turn in (0, 180):
        roof = quad(
            (-3.7, 2.55, 2.9),
            (7.4, 0, 0),
            (0, 2.2, -2.9),
            shingles,
            stack([0, 4.5], [[2.4], [0.0]]),
        )
        gable = sheet(
            stack(-2.95, [[2.7], [4.7]], [[-2.6, 2.6], [0.0, 0.0]]),
            wood,
            stack([[0, 4], [2, 2]], [[1], [0]]),
            0.5,
            (-1, 0, 0),
        )
        eaves = box((0, 2.45, 2.9), (7.4, 0.14, 0.06), wood, 0.4, underside=True)
        parts += [
            moved(part, (0, 0, 0), turn)
            for part in (roof, gable, eaves, *_window(-1.6, 1.2, 2.28, wood, glass))
        ]
    parts += _window(1.8, 1.2, 2.28, wood, glass)
    parts += [
        box((0.1, 0.3, 2.25), (1, 2, 0.14), wood, linear("#b0523c")),
        box((0.1, -0.2, 2.7), (1.6, 0.4, 0.8), stone),
    ]
    return model("cabin", parts)


def column(material: Material, height_m: float, radius_m: float, whole: bool = True) -> list[Mesh]:
    """A column on a plinth; a broken one has no capital."""
    r, top = radius_m, height_m - 0.2
    profile = [(1.25 * r, 0.2), (1.25 * r, 0.32), (r, 0.45), (0.85 * r, top - 0.5)]
    profile += (
        [(1.05 * r, top - 0.42), (1.35 * r, top)]
        if whole
        else [(0.8 * r, top - 0.45), (0, top - 0.4)]
    )
    uvs = stack(np.linspace(0, 1, 11), np.array(profile)[:, 1:] * -0.4)
    light = np.reshape([0.7, 0.95, 1, 1, 0.7, 0.85], (-1, 1, 1))
    parts = [
        lathe(profile, 10, material, light, uvs),
        box((0, -0.4, 0), (2.7 * r, 0.6, 2.7 * r), material, 0.85),
    ]
    return parts + [box((0, top, 0), (2.8 * r, 0.2, 2.8 * r), material, underside=True)] * whole


def lighthouse(rng: Generator) -> Model:
    bricks = surfaces.masonry(rng, 12, 8, "#e4e1da", "#faf8f2", "#bdb8ae")
    paint, lamp = Material(bricks), Material(unlit=True)
    red, iron = linear("#d0382c"), linear("#33373c")
    parts = []
    for band in range(5):
        heights = np.array([band, band + 1]) * 2.8 - 0.8
        uvs = stack(np.linspace(0, 4, 15), heights[:, None] / -2.8)
        radii = 2.3 - heights * 0.065
        parts.append(lathe(np.c_[radii, heights], 14, paint, red if band % 2 else 1.0, uvs))
        size = (0.5, 0.9, 0.2) if band else (1, 2.1, 0.3)
        parts.append(box((0, heights[0] + 0.9, radii.mean() - 0.02), size, paint, iron))
    parts += [
        lathe([(1.4, 12.7), (2.2, 13.2), (2.2, 13.4), (0, 13.45)], 14, paint, iron),
        lathe([(1, 13.4), (1, 15.2)], 8, lamp, linear("#fff0b8")),
        lathe([(0, 15.15), (1.45, 15.2), (0.25, 16.4), (0, 17.2)], 14, paint, red),
    ]
    turn = np.linspace(0, 2 * np.pi, 9)
    rim = stack(np.cos(turn), 0, np.sin(turn))
    parts.append(tube(rim * 2.1 + (0, 14.4, 0), 0.05, 3, paint, iron))
    for out in rim[1:]:
        parts.append(tube(out * 2.1 + stack(0, [13.4, 14.4], 0), 0.04, 3, paint, iron))
        parts.append(tube(out + stack(0, [13.4, 15.2], 0), 0.06, 3, paint, iron))
    return model("lighthouse", parts)


def hut(rng: Generator, wood: Material) -> Model:
    """A round hut of boards under three tiers of thatch."""
    straw = noise(rng, 256, 50, 1.5, stretch=14) + 0.4 * noise(rng, 256, 5)
    thatch = Material(texture(mix("#9c7f4c", "#c2a56c", straw * 0.8 + 0.5)), two_sided=True)
    parts = [
        lathe([(2.1, -0.5), (2.1, 2.5)], 10, wood, [[[0.8]], [[0.5]]]),
        box((0, 0, 1.95), (1, 1.95, 0.3), wood, 0.06),
    ]
    for radius_m, y in ((3.1, 2.1), (2.2, 3.0), (1.2, 3.9)):
        tier = [(radius_m, y - 0.12), (radius_m - 0.05, y + 0.05), (radius_m - 1.2, y + 1.15)]
        parts.append(lathe(tier, 12, thatch, [[[0.55]], [[1.1]], [[0.75]]]))
    return model("hut", parts)


def boat(wood: Material, sail: bool) -> Model:
    """A painted boat 4.4 m long, afloat at y = 0."""
    along, across = np.linspace(-1, 1, 9)[:, None], np.linspace(-1.5, 1.5, 7)
    points = stack(
        0.8 * (1 - np.abs(along) ** 2.4) * np.sin(across),
        0.65 + 0.25 * along**2 - 0.62 * np.cos(across),
        2.2 * along,
    )
    paints = [linear(c) * 1.7 for c in ("#f4f0e6", "#2f86b8", "#2f86b8", "#c8503c")]
    parts = [
        sheet(points, wood, stack(across / 2, along), paints + paints[2::-1]),
        sheet(points[::-1], wood, stack(across / 2, along)),
    ]
    parts += [box((0, 0.45, z), (1.3, 0.05, 0.3), wood) for z in (-0.8, 0.6)]
    if sail:
        cloth = Material(two_sided=True)
        parts.append(tube([(0, 0, -0.6), (0, 6, -0.6)], 0.05, 4, wood))
        for foot in (2.0, -2.2):
            parts.append(
                sheet(
                    np.array(
                        [[(0, 1.1, -0.6), (0.5, 1.1, foot)], [(0, 5.9, -0.6), (0, 5.9, -0.59)]]
                    ),
                    cloth,
                    colors=0.9,
                )
            )
    return model("boat", parts)


def jetty(wood: Material, length_m: int) -> Model:
    """A deck on posts that runs along -Z."""
    deck = moved(box((0, 0.75, 0), (length_m, 0.12, 1.8), wood, 0.9), (0, 0, -length_m / 2), 90)
    posts = [(side, -z) for side in (-0.9, 0.9) for z in range(0, length_m + 1, 2)]
    shape = [(0.11, -1), (0.1, 1.3), (0, 1.33)]
    return model("jetty", [deck, *(moved(lathe(shape, 5, wood, 0.5), (x, 0, z)) for x, z in posts)])


def tent(rng: Generator) -> Model:
    """A striped awning over a rug."""
    dyes = np.array([linear(c) ** 0.45 for c in ("#a52f26", "#ead9b8", "#23405e", "#d98f2b")])
    stripes = dyes[np.repeat([0, 0, 1, 2, 1, 0, 0, 3] * 2, 16)] * np.ones((256, 1, 1))
    cloth = Material(texture(stripes, 1 + 0.06 * noise(rng, 256, 60, 2)), two_sided=True)
    x, z = np.linspace(-2.8, 2.8, 7), np.array([[2.3], [1.1], [0], [-1.1], [-2.1], [-2.8]])
    y = np.array([[2.15], [2.4], [3.1], [2.3], [1.9], [-0.2]]) - 0.22 * (np.arange(7) % 3 > 0)
    parts = [
        sheet(stack(x, y, z), cloth, stack(x / 3, z / 3)),
        box((0, -0.2, 0.3), (3.6, 0.42, 2.6), cloth, 0.8),
    ]
    for px in x[::3]:
        for pz, top in ((2.3, 2.3), (0, 3.3)):
            parts.append(tube([(px, -0.3, pz), (px, top, pz)], 0.045, 4, cloth, 0.25, (0, 0)))
    return model("tent", parts)
