"""Buildings that serve as landmarks. Each stands on y = 0, with its front towards +Z."""

from numpy.random import Generator

from foveal.core.scenery import Material, Mesh, Model
from foveal.scenes.shapes import box, linear, model, moved, quad, sheet, stack, tube
from foveal.scenes.worlds import surfaces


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
            (-3.7, 2.55, 2.9), (7.4, 0, 0), (0, 2.2, -2.9), shingles, stack([0, 4.5], [[2.4], [0]])
        )
        gable = sheet(
            stack(-2.95, [[2.7], [4.7]], [[-2.6, 2.6], [0, 0]]),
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
