"""Undergrowth. Grass, flowers and ferns are too low to hide an animal, and end at a distance."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from foveal.core.scenery import Material, Model
from foveal.scenes.shapes import SQUARE, UP, gone, merge, model, quad, srgb, stack
from foveal.scenes.worlds.paint import Canvas, mix
from foveal.scenes.worlds.trees import STALK, bunch, feather, frond, leafy, portrait


def grass(
    rng: Generator,
    dark: str,
    light: str,
    blooms: Sequence[str] = (),
    height_m: float = 0.36,
    radius_m: float = 1.1,
    tufts: int = 9,
) -> Model:
    """A patch of tufts, with flowers of the colours in `blooms`."""
    canvas, count = Canvas(256), 80
    offsets = rng.uniform(-1, 1, count) * rng.uniform(0.3, 1, count)
    lengths = (
        rng.uniform(0.35, 0.95, count) * (1 - 0.45 * np.abs(offsets)) * (0.75 if blooms else 1)
    )
    colors = mix(dark, light, np.linspace(0, 0.4, count) + 0.6 * rng.random(count) ** 2)
    curls = offsets * 0.25 + rng.normal(0, 0.14, count)
    canvas.leaves(
        stack(0.5 + 0.3 * offsets, 1),
        offsets * 0.15,
        lengths,
        0.014,
        colors,
        curls,
        (1, 1, 0.9, 0.6, 0.1),
    )
    for bloom in blooms:
        roots, lengths = stack(rng.uniform(0.25, 0.75, 3), 1), rng.uniform(0.5, 0.9, 3)
        heads = canvas.leaves(roots, rng.normal(0, 0.12, 3), lengths, 0.012, srgb(dark), 0, STALK)[
            :, -1
        ]
        petals = srgb(bloom) * rng.uniform(0.88, 1, (21, 1))
        canvas.leaves(np.repeat(heads, 7, 0), np.arange(21) * 2 * np.pi / 7, 0.045, 0.028, petals)
        canvas.dots(heads, 0.012, srgb("#e8b020"))
    material = leafy(canvas.texture(), casts_shadow=False)
    cards = []
    for index in range(tufts):
        reach_m, size_m = radius_m * np.sqrt(index / tufts), height_m * rng.uniform(0.7, 1.2)
        root = stack(reach_m * np.cos(index * 2.4), -0.03, reach_m * np.sin(index * 2.4))
        right = (
            stack(np.cos(index * 1.2), 0, np.sin(index * 1.2)) * size_m * (1.3 if blooms else 1.9)
        )
        up = (UP + np.cross(UP, right) / size_m * rng.normal(0, 0.15)) * size_m
        cards.append(quad(root - right / 2, right, up, material, SQUARE, [[[0.5]], [[1.5]]], UP))
    return model("grass", cards, [gone(23, height_m * 1.2)])


def fern(rng: Generator, dark: str = "#35611f", light: str = "#86b040") -> Model:
    material = leafy(feather(rng, 15, dark, light, 0.042, 1.2).texture())
    fronds = [
        frond(
            UP * 0.03, index * 2.4, rng.uniform(0.55, 0.8), 1.5 + 0.12 * index, 1.2, material, 0.45
        )
        for index in range(6)
    ]
    return model("fern", fronds, [gone(20, 0.6)])


def bush(rng: Generator, leaves: Material) -> Model:
    centers = stack([-0.45, 0.4, 0.05], [0.5, 0.55, 0.95], [0.2, 0.25, -0.25])
    cards = merge(card for at in centers for card in bunch(rng, at, 0.62, 6, leaves, UP * 0.2))
    return model("bush", cards, [portrait(cards, 24, 96)])
