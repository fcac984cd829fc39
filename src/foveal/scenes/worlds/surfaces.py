"""Tiling surfaces that several worlds share. Most are pale, and take their hue from the mesh."""

import numpy as np
from numpy.random import Generator

from foveal.core.scenery import Material
from foveal.geometry import Array
from foveal.scenes.worlds.paint import Canvas, cells, detail, mix, noise, ramp, texture


def grain(rng: Generator, strength: float = 0.1) -> Array:
    """A detail map of sand, plaster or concrete."""
    return detail(1 + strength * noise(rng, 256, 40, 2.2))


def bark(rng: Generator) -> Material:
    ridges = np.abs(noise(rng, 256, 9, 0.8, stretch=6))
    colors = mix("#33271e", "#8d7760", ramp(ridges, 0, 0.9))
    colors = mix(colors, "#76824e", ramp(noise(rng, 256, 2, 1.6), 0.6, 2) * 0.6)
    return Material(texture(colors, 1 + 0.1 * noise(rng, 256, 40)))


def stone(rng: Generator) -> Material:
    """Weathered rock with cracks and lichen."""
    relief = noise(rng, 512, 3, 1.7)
    colors = mix("#6f6c68", "#aaa69c", ramp(noise(rng, 512, 2, 1.8), -2, 2))
    colors = mix(colors, "#bcbb90", ramp(noise(rng, 512, 9, 1.6), 1.3, 1.6) * 0.7)
    cracks = ramp(np.abs(noise(rng, 512, 1.5, 1.1)), 0.05, 0)
    light = 1 + 0.35 * (relief - np.roll(relief, -2, 0)) - 0.3 * cracks
    return Material(texture(colors, light))


def planks(rng: Generator, boards: int = 6) -> Array:
    """Upright boards with grain, joints and nails."""
    across, down = np.meshgrid(*[np.arange(512) / 512] * 2)
    board, within = np.divmod(across * boards, 1)
    tone, shift = rng.random((2, boards))[:, board.astype(int)]
    rings = np.sin(noise(rng, 512, 5, 0.2, stretch=7) * 9 + tone * 40)
    colors = mix("#a5825a", "#dcc096", 0.25 + 0.45 * tone + 0.13 * rings)
    along = (down + shift) % 1
    joints = (within < 0.035) | (along < 0.005)
    nails = np.hypot((np.abs(within - 0.52) - 0.25) / boards, np.abs(along - 0.5) - 0.475) < 0.004
    light = 1 + 0.06 * noise(rng, 512, 70, 1.2, stretch=14)
    return texture(colors, light * np.where(joints | nails, 0.42, 1))


def masonry(
    rng: Generator, rows: int, columns: int, dark: str, light: str, mortar: str, worn: float = 1.0
) -> Array:
    """Courses of bricks or blocks in running bond."""
    across, down = np.meshgrid(*[np.arange(512) / 512] * 2)
    row, v = np.divmod(down * rows, 1)
    column, u = np.divmod(across * columns + row / 2, 1)
    tone = rng.random((rows, columns))[row.astype(int), column.astype(int) % columns]
    wear = worn * noise(rng, 512, 12, 1.9)
    edge = np.minimum(np.minimum(u, 1 - u) * rows / columns, np.minimum(v, 1 - v)) + 0.014 * wear
    colors = mix(mortar, mix(dark, light, tone), ramp(edge, 0.035, 0.075))
    bevel = 0.12 * ramp(v, 0.22, 0.05) - 0.2 * ramp(v, 0.8, 0.97)
    return texture(colors, 1 + worn * bevel + 0.05 * wear + 0.04 * worn * noise(rng, 512, 2))


def cobbles(rng: Generator) -> Material:
    joint, owner = cells(rng, 256, 6)
    colors = mix("#7d7a72", "#bdb5a4", rng.random(36)[owner])
    return Material(
        texture(colors, 0.4 + 0.6 * ramp(joint, 0, 0.2) + 0.06 * noise(rng, 256, 20, 2))
    )


def strewn(rng: Generator, light: Array, count: int, length: float, width: float) -> Array:
    """A detail map of blades, leaves or pebbles that lie on `light`, each with its shadow."""
    canvas = Canvas(len(light), texture(np.full(3, 0.5), light), tiled=True)
    for _ in range(3):
        roots, angles = rng.random((count // 3, 2)), rng.uniform(0, 7, count // 3)
        sizes = rng.uniform(0.4, 1.3, count // 3) ** 2
        shape = (angles, sizes * length, sizes * width)
        canvas.leaves(roots + 0.0025, *shape, 0.27)
        canvas.leaves(roots, *shape, rng.uniform(0.42, 0.85, (count // 3, 1)))
    return canvas.detail()
