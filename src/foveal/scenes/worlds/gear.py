"""What the participant holds, the marks of a teleport, and the game's targets."""

import numpy as np

from foveal.core.scenery import Material, Model
from foveal.geometry import Array
from foveal.scenes.game import BLADE_M
from foveal.scenes.shapes import (
    SQUARE,
    box,
    gone,
    lathe,
    linear,
    model,
    moved,
    sheet,
    srgb,
    stack,
    tube,
)
from foveal.scenes.worlds.paint import Canvas
from foveal.scenes.worlds.surfaces import planks

GLOW = Material(unlit=True, two_sided=True, casts_shadow=False)


def controller() -> Model:
    """A wand in the aim pose's space: its tip is at the origin, and it points along -Z."""
    plastic = Material(gloss=0.5)
    profile = [
        (0, -0.17),
        (0.014, -0.165),
        (0.017, -0.12),
        (0.023, -0.05),
        (0.021, -0.02),
        (0, -0.012),
    ]
    turn = np.linspace(0, 2 * np.pi, 13)
    hoop = stack(0.036 * np.cos(turn), 0.016 * np.sin(turn) - 0.008, 0.032 * np.sin(turn))
    pad = lathe([(0.017, 0), (0.016, 0.005), (0, 0.004)], 10, plastic, linear("#58c8b4"))
    body = moved(lathe(profile, 10, plastic, linear("#4a4e57")), (0, 0, 0), pitch_deg=-90)
    return model(
        "controller",
        [body, tube(hoop, 0.009, 5, plastic, linear("#7d838f")), moved(pad, (0, 0.02, 0.055))],
    )


def sword() -> Model:
    """Its grip is at the origin, and its blade lies along -Z with the edges up and down."""
    metal, gold = Material(gloss=0.9), linear("#d9a93f")
    along = np.array([0.05, 0.86, 1])[:, None] * BLADE_M
    section = np.array([(0, -0.03), (0.007, 0), (0, 0.03), (-0.007, 0), (0, -0.03)])
    points = np.dstack([section * np.reshape([1, 0.8, 0.01], (3, 1, 1)), -along + np.zeros(5)])
    steel = [
        sheet(points[:, [side + 1, side]], metal, colors=0.9 - 0.4 * (side % 2))
        for side in range(4)
    ]
    grip = tube(
        stack(0, 0, np.linspace(0.11, -0.04, 9)),
        np.resize([0.014, 0.017], 9),
        6,
        metal,
        linear("#5a3420"),
    )
    guard = tube(
        stack(
            0,
            [-0.11, -0.1, -0.05, 0, 0.05, 0.1, 0.11],
            [-0.075, -0.07, -0.05, -0.045, -0.05, -0.07, -0.075],
        ),
        [0, 0.013, 0.01, 0.02, 0.01, 0.013, 0],
        6,
        metal,
        gold,
    )
    pommel = tube(stack(0, 0, [0.1, 0.115, 0.135, 0.15]), [0.01, 0.025, 0.025, 0], 8, metal, gold)
    return model("sword", [*steel, grip, guard, pommel])


def bead() -> Model:
    return model(
        "bead", [lathe([(0, -0.015), (0.013, -0.007), (0.013, 0.007), (0, 0.015)], 5, GLOW)]
    )


def ring() -> Model:
    return model("ring", [lathe([(0.42, -0.05), (0.42, 0.09), (0.34, 0.09)], 20, GLOW)])


def crate_side(rng: np.random.Generator) -> Array:
    """Boards in a braced frame."""
    boards = planks(rng, 5)
    canvas = Canvas(512, boards)
    for width, color in ((0.135, "#4b3722"), (0.115, "#c5a473")):
        canvas.leaves((0, 1), np.pi / 4, 1.42, width, srgb(color), profile=(1, 1))
    for width, color in ((0.125, "#4b3722"), (0.112, "#cfae7c")):
        canvas.blocks(
            [(0, 0, 1, width), (0, 1 - width, 1, 1), (0, 0, width, 1), (1 - width, 0, 1, 1)],
            srgb(color),
        )
    canvas.dots([(x, y) for x in (0.04, 0.075, 0.925, 0.96) for y in (0.055, 0.945)], 0.008, 0.2)
    side = canvas.texture()
    side[..., :3] = side[..., :3] * (0.6 + 0.4 * boards[:, :, 1:2].swapaxes(0, 1) / 215).clip(0, 1)
    return side


def crate() -> Model:
    wood = Material(crate_side(np.random.default_rng(0)))
    return model("crate", [box((0, 0, 0), (0.65, 0.65, 0.65), wood, 1, SQUARE)], [gone(50, 0.65)])


def chest() -> Model:
    boards = planks(np.random.default_rng(0), 6).swapaxes(0, 1) * np.array([0.72, 0.42, 0.36, 1])
    canvas, gold = Canvas(512, boards.astype(np.uint8)), srgb("#e0b04a")
    bands = [
        (0, 0, 0.07, 1),
        (0.93, 0, 1, 1),
        (0.24, 0, 0.3, 1),
        (0.7, 0, 0.76, 1),
        (0, 0, 1, 0.07),
        (0, 0.92, 1, 1),
    ]
    canvas.blocks(bands, gold)
    canvas.dots(
        [(x, y) for x in (0.035, 0.27, 0.73, 0.965) for y in np.arange(0.1, 1, 0.16)],
        0.012,
        gold * 0.55,
    )
    wood = Material(canvas.texture(), gloss=0.4)
    turn = np.linspace(0, np.pi, 5)[:, None]
    lid = stack(
        [-0.42, -0.42, 0.42, 0.42], 0.42 + 0.2 * np.sin(turn) * [0, 1, 1, 0], 0.27 * np.cos(turn)
    )
    parts = [
        sheet(lid[:, k : k + 2], wood, stack([0, 1 if k == 1 else 0.2], turn / np.pi))
        for k in range(3)
    ]
    lock = box((0, 0.3, 0.27), (0.11, 0.15, 0.04), wood, 1, (0.02, 0.02))
    return model(
        "chest",
        [box((0, 0, 0), (0.84, 0.42, 0.54), wood, 1, SQUARE), *parts, lock],
        [gone(45, 0.62)],
    )
