"""Pictures for the gallery's walls, in six manners."""

import numpy as np
from numpy.random import Generator

from foveal.geometry import Array
from foveal.scenes.shapes import srgb, stack
from foveal.scenes.worlds.paint import Canvas, mix, noise, ramp, texture

SIZE_PX = 256
_Y, _X = np.indices((SIZE_PX, SIZE_PX), "f4") / SIZE_PX
SKIES = (
    ("#35508f", "#f6b26a"),
    ("#5b9ad6", "#eef0dc"),
    ("#59386e", "#f08a5a"),
    ("#2f7f8f", "#f3e3a8"),
)
BRIGHTS = np.array(
    [srgb(c) for c in ("#d8342a", "#f2c12e", "#21509e", "#ee7f2d", "#2f8f6b", "#8d3f8f", "#f0e8d8")]
)


def _brushed(rng: Generator, colors: Array, flow: Array | float, length: float = 0.05) -> Canvas:
    """The picture gone over in dabs that follow `flow`, in radians from upright."""
    canvas, spots = Canvas(SIZE_PX, texture(colors)), rng.random((2200, 2))
    column, row = (spots * SIZE_PX).astype(int).T
    angles = (flow + 0 * _X)[row, column] + rng.normal(0, 0.2, len(spots))
    dabs = colors[row, column] * rng.normal(1, 0.07, (len(spots), 1)) + rng.normal(
        0, 0.02, (len(spots), 3)
    )
    canvas.leaves(
        spots - stack(np.sin(angles), -np.cos(angles)) * length / 2,
        angles,
        length,
        0.011,
        dabs,
        profile=(0.5, 1, 0.5),
    )
    return canvas


def _sky(rng: Generator, horizon: float, sun_x: float) -> Array:
    high, low = SKIES[rng.integers(len(SKIES))]
    sky = mix(high, low, ramp(_Y + 0.06 * noise(rng, SIZE_PX, 4, 1, 4).T, 0, horizon))
    return mix(sky, "#fff6d0", ramp(np.hypot(_X - sun_x, (_Y - horizon + 0.2) * 0.75), 0.07, 0.04))


def _hills(rng: Generator) -> Canvas:
    colors = _sky(rng, 0.5, rng.uniform(0.2, 0.8))
    for far, (top, color) in enumerate(
        ((0.45, "#7f86ad"), (0.56, "#4f7480"), (0.68, "#4f7a3c"), (0.8, "#c9a53c"))
    ):
        ridge = top + (0.05 - 0.01 * far) * noise(rng, SIZE_PX, 2, 0.8)[0]
        colors = mix(colors, color, (ridge < _Y) * (1 - 0.4 * ramp(_Y - ridge, 0, 0.2)))
    canvas = _brushed(rng, colors, 1.4)
    canvas.leaves(
        stack(rng.random(5), 0.84), np.zeros(5), rng.uniform(0.15, 0.4, 5), 0.055, srgb("#1f3a28")
    )
    canvas.dots(rng.uniform((0, 0.85), 1, (70, 2)), 0.008, BRIGHTS[0])
    return canvas


def _harbour(rng: Generator) -> Canvas:
    sun_x = rng.uniform(0.3, 0.7)
    sky = _sky(rng, 0.58, sun_x)
    sea = mix(sky[np.clip(297 - np.arange(SIZE_PX), 0, SIZE_PX - 1)], "#1d4a66", ramp(_Y, 0.3, 1.2))
    canvas = _brushed(rng, mix(sky, sea, _Y > 0.58), np.pi / 2, 0.08)
    for x, y in stack(rng.permutation([0.18, 0.5, 0.8]), [0.62, 0.7, 0.84]):
        shapes = [
            [(0, -1.6), (0, -0.15), (0.65, -0.15)],
            [(-0.06, -1.3), (-0.06, -0.15), (-0.5, -0.15)],
            [(-0.6, -0.1), (0.75, -0.1), (0.1, 0.2)],
        ]
        canvas.shapes(
            np.array(shapes) * (y - 0.5) * (0.6, 0.9) + (x, y),
            [BRIGHTS[6], BRIGHTS[3], (0.15, 0.12, 0.15)],
        )
    return canvas


def _night(rng: Generator) -> Canvas:
    currents = noise(rng, SIZE_PX, 2, -1)
    colors = mix("#16285e", "#6f9cc8", ramp(np.sin(currents * 3), -0.8, 1.6))
    for x, y in rng.uniform(0.08, (0.92, 0.55), (7, 2)):
        colors = mix(colors, "#f7de6a", ramp(np.hypot(_X - x, _Y - y), 0.075, 0.02))
    colors = mix(colors, "#14242c", 0.8 + 0.04 * currents[0] < _Y)
    down, across = np.gradient(currents)
    return _brushed(rng, colors, np.arctan2(down, across), 0.06)


def _flowers(rng: Generator) -> Canvas:
    ground = mix(("#27343a", "#b9c4a0", "#3a2a24")[rng.integers(3)], "#8a5a34", _Y > 0.8)
    canvas = _brushed(rng, ground * (1.15 - 0.4 * _X[..., None]), 0.3)
    angles = rng.uniform(-1, 1, 40)
    tips = canvas.leaves(
        (0.5, 0.66),
        angles,
        rng.uniform(0.2, 0.52, 40),
        0.025,
        mix("#23481f", "#6d9440", rng.random(40)),
        angles * 0.2,
    )[:15, -1]
    canvas.leaves((0.5, 0.92), 0, 0.3, 0.24, srgb("#3d66a8"), profile=(0.5, 0.85, 1, 0.9, 0.5, 0.6))
    for tip, color in zip(tips, BRIGHTS[rng.choice([0, 1, 3, 6], 15)], strict=True):
        canvas.leaves(
            tip, np.arange(11) * 0.571, 0.07, 0.03, color * rng.uniform(0.8, 1.1, (11, 1))
        )
        canvas.dots(tip, 0.018, srgb("#4a2c14"))
    return canvas


def _grid(rng: Generator) -> Canvas:
    canvas, blocks = Canvas(SIZE_PX, texture(np.full((8, 8, 3), 0.08))), [np.array([0.0, 0, 1, 1])]
    for _ in range(13):
        block = blocks.pop(0)
        axis = int(np.argmax(block[2:] - block[:2]))
        first, second = block.copy(), block.copy()
        first[axis + 2] = second[axis] = np.interp(rng.uniform(0.25, 0.75), (0, 1), block[axis::2])
        blocks += [first, second]
    canvas.blocks(
        np.array(blocks) + np.array([1, 1, -1, -1]) * 0.01,
        BRIGHTS[rng.permutation([0, 0, 1, 1, 2, 2] + [6] * 8)],
    )
    return canvas


def _circles(rng: Generator) -> Canvas:
    canvas, count = Canvas(SIZE_PX), int(rng.integers(2, 5))
    centers = (np.indices((count, count)).reshape(2, -1).T + 0.5) / count
    canvas.blocks(
        np.c_[centers - 0.51 / count, centers + 0.51 / count],
        rng.choice(BRIGHTS, len(centers)) * 0.8,
    )
    for radius in (0.46, 0.35, 0.24, 0.12):
        canvas.dots(
            centers + rng.normal(0, 0.006, centers.shape),
            radius / count,
            rng.choice(BRIGHTS, len(centers)),
        )
    return _brushed(rng, canvas.texture()[..., :3] / 255, 0.8, 0.02)


def paintings(rng: Generator, modern: bool) -> Array:
    """A texture of four by four pictures."""
    manners = (
        (_grid, _circles, _night)
        if modern
        else (_hills, _flowers, _harbour, _night, _hills, _harbour, _flowers)
    )
    pictures = [manners[index % len(manners)](rng).texture() for index in range(16)]
    return np.vstack([np.hstack(pictures[first : first + 4]) for first in range(0, 16, 4)])
