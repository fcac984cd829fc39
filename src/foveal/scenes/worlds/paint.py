"""Tools for painting textures. Colours here are sRGB from 0 to 1, and noise tiles."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from foveal.geometry import Array
from foveal.scenes.shapes import srgb


def noise(
    rng: Generator, size: int, cycles: float, rough: float = 1.0, stretch: float = 1.0
) -> Array:
    """(size, size) with unit deviation, whose largest features come `cycles` to a side.

    Finer ones fade less as `rough` rises, and `stretch` draws them all out vertically.
    """
    down, across = np.fft.fftfreq(size, 1 / size)[:, None], np.fft.rfftfreq(size, 1 / size)
    squared = ((across**2 + (down * stretch) ** 2) / cycles**2).astype("f4")
    spectrum = rng.standard_normal((*squared.shape, 2), "f4").view("c8")[..., 0]
    values = np.fft.irfft2(spectrum * np.sqrt(squared) * (1 + squared) ** (rough / 2 - 2))
    scaled: Array = values / values.std()
    return scaled


def ramp(values: ArrayLike, low: float, high: float) -> Array:
    """Rises smoothly from 0 at `low` to 1 at `high`, which may be the smaller."""
    share = np.clip((np.asarray(values) - low) / (high - low), 0, 1)
    smooth: Array = share * share * (3 - 2 * share)
    return smooth


def mix(under: str | Array, over: str | Array, share: ArrayLike) -> Array:
    """Colours (..., 3) that are `share` (...) of the way from `under` to `over`."""
    a, b = (srgb(c).astype("f4") if isinstance(c, str) else c for c in (under, over))
    mixed: Array = a + (b - a) * np.asarray(share, "f4")[..., None]
    return mixed


def texture(colors: Array, light: ArrayLike = 1.0) -> Array:
    """An opaque texture of colours (h, w, 3), each scaled by `light` (h, w)."""
    values = np.clip(colors * np.asarray(light, "f4")[..., None] * 255, 0, 255).astype(np.uint8)
    return np.dstack([values, np.full(values.shape[:2], 255, np.uint8)])


def detail(light: Array) -> Array:
    """A detail map that scales by `light`, and on average changes nothing."""
    values: Array = np.clip(light / light.mean() * 128, 0, 255).astype(np.uint8)
    return values


def cells(rng: Generator, size: int, count: int) -> tuple[Array, Array]:
    """Tiling stones, `count` to a side: each texel's way to a joint, and its stone's number."""
    seeds = rng.uniform(0.1, 0.9, (2, count, count)).astype("f4")
    place = np.indices((size, size), "f4") * count / size
    home = place.astype(int)
    distances, owners = [], []
    for step in np.ndindex(3, 3):
        near = home + np.reshape(step, (2, 1, 1)) - 1
        row, column = near % count
        distances.append(np.hypot(*(near + seeds[:, row, column] - place)))
        owners.append(row * count + column)
    first, second = np.partition(distances, 1, axis=0)[:2]
    return second - first, np.choose(np.argmin(distances, axis=0), owners)


class Canvas:
    """A square to draw on, from (0, 0) at the top left to (1, 1). A `tiled` one wraps round."""

    def __init__(self, size: int, under: Array | None = None, tiled: bool = False) -> None:
        self._size, self._tiled = size, tiled
        self._image = Image.new("RGBA", (2 * size, 2 * size))
        if under is not None:
            self._image = Image.fromarray(under).resize(self._image.size, Image.Resampling.NEAREST)
        self._draw = ImageDraw.Draw(self._image)

    def shapes(self, outlines: ArrayLike, colors: ArrayLike) -> None:
        """Fill polygons (n, k, 2), each with its colour."""
        points = np.asarray(outlines)
        fills = np.clip(np.broadcast_to(colors, (len(points), 3)) * 255, 0, 255).astype(int)
        for shift in np.ndindex(3, 3) if self._tiled else [(1, 1)]:
            moved = points + shift - 1
            shown = ((moved.max(1) > 0) & (moved.min(1) < 1)).all(1)
            flat = (moved[shown] * 2 * self._size).reshape(-1, 2 * points.shape[1])
            for outline, fill in zip(flat.tolist(), fills[shown].tolist(), strict=True):
                self._draw.polygon(outline, (*fill, 255))

    def leaves(
        self,
        roots: ArrayLike,
        angles: ArrayLike,
        lengths: ArrayLike,
        widths: ArrayLike,
        colors: ArrayLike,
        curl: ArrayLike = 0.0,
        profile: ArrayLike = (0, 0.8, 1, 0.7, 0),
    ) -> Array:
        """Leaves or stalks from `roots` (n, 2), at `angles` in radians right of straight up.

        Each bends right by `curl`, and has the `profile` of widths. Returns their spines (n, k, 2).
        """
        along = np.linspace(0, 1, np.size(profile))
        turn = np.asarray(angles)[..., None] + np.asarray(curl)[..., None] * along
        ahead = np.atleast_2d(np.sin(turn) - 1j * np.cos(turn))
        spine = (
            np.reshape(roots, (-1, 2)) @ [[1], [1j]]
            + ahead * along * np.asarray(lengths)[..., None]
        )
        side = 0.5j * ahead * np.asarray(widths)[..., None] * np.asarray(profile)
        outline = np.hstack([spine + side, (spine - side)[:, ::-1]])
        self.shapes(np.dstack([outline.real, outline.imag]), colors)
        return np.dstack([spine.real, spine.imag])

    def dots(self, centers: ArrayLike, radii: ArrayLike, colors: ArrayLike) -> None:
        turn = np.linspace(0, 2 * np.pi, 14, endpoint=False)
        ring = np.c_[np.cos(turn), np.sin(turn)] * np.reshape(radii, (-1, 1, 1))
        self.shapes(np.reshape(centers, (-1, 1, 2)) + ring, colors)

    def blocks(self, edges: ArrayLike, colors: ArrayLike) -> None:
        """Rectangles (n, 4) from their left, top, right and bottom edges."""
        self.shapes(np.reshape(edges, (-1, 4))[:, [[0, 1], [2, 1], [2, 3], [0, 3]]], colors)

    def texture(self) -> Array:
        return cut_out(np.array(self._image.reduce(2)))

    def detail(self) -> Array:
        return detail(self.texture()[..., 1])


def cut_out(pixels: Array) -> Array:
    """Give empty texels the mean colour, so that filtering leaves no dark fringe."""
    empty = pixels[..., 3] < 32
    pixels[empty, :3] = pixels[~empty, :3].mean(0)
    return pixels
