"""Smooth closed surfaces through a few cross-sections, at any level of detail."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from foveal.geometry import Array, normalized

STEPS = 4  # Rings can be placed this many times between two sections.


@dataclass(frozen=True, eq=False)
class Loft:
    """A tube with closed ends.

    Each row of `sections` is a centre, two half-axes, how much narrower the section is at the tip
    of the first axis, and a place along `bones`, where 1.5 is half bone 1 and half bone 2.
    A `paired` loft lies on the right, and has a mirror image on the left.
    """

    name: str
    sections: Array
    bones: tuple[str, ...]
    paired: bool = False

    @cached_property
    def _rows(self) -> Array:
        """The sections, and a point just beyond each end that closes the tube."""
        ends, inner = self.sections[[0, -1]], self.sections[[1, -2]]
        radii = np.linalg.norm(ends[:, 3:9].reshape(2, 2, 3), axis=2).min(1, keepdims=True)
        ends[:, :3] += normalized(ends[:, :3] - inner[:, :3]) * 0.4 * radii
        ends[:, 1] = np.maximum(ends[:, 1], 0)  # Soles are flat.
        ends[:, 3:9] *= 1e-3
        return np.concatenate([ends[:1], self.sections, ends[1:]])

    @property
    def span(self) -> int:
        """Places along the tube run from 0 to this; section k lies at k + 1."""
        return len(self.sections) + 1

    def section(self, along: Array) -> Array:
        """Sections (n, 11) on a cubic that does not overshoot, so that joints stay crisp."""
        chords = np.diff(self._rows, axis=0)
        before, after = np.vstack([chords[:1], chords]), np.vstack([chords, chords[-1:]])
        limit = 3 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)
        slopes = ((before + after) / 2).clip(-limit, limit)
        k = np.clip(along.astype(np.intp), 0, self.span - 1)
        s = (along - k)[:, None]
        bend = (1 - s) * (slopes[k] - chords[k]) - s * (slopes[k + 1] - chords[k])
        sections: Array = self._rows[k] + s * chords[k] + s * (1 - s) * bend
        return sections

    def points(self, along: Array, around: Array) -> Array:
        """The surface (n, m, 3) at n places along it and m shares of the way round."""
        rows = self.section(along)[:, None]
        cos, sin = np.cos(2 * np.pi * around)[:, None], np.sin(2 * np.pi * around)[:, None]
        width = sin * (1 - rows[..., 9:10] * cos)
        points: Array = rows[..., :3] + rows[..., 3:6] * cos + rows[..., 6:9] * width
        return points

    def normals(self, along: Array, around: Array) -> Array:
        """Outward normals (n, m, 3), averaged over about the size of a triangle."""
        along = along.clip(0.02, self.span - 0.02)
        ahead, behind = np.minimum(along + 0.4, self.span), np.maximum(along - 0.4, 0)
        lengthwise = self.points(ahead, around) - self.points(behind, around)
        crosswise = self.points(along, around + 0.04) - self.points(along, around - 0.04)
        return normalized(np.cross(crosswise, lengthwise)) * self.handedness

    @cached_property
    def handedness(self) -> float:
        """1 if the two axes and the way along the tube are right-handed, else -1."""
        first, second = self.sections[:2]
        return float(np.sign(np.cross(first[3:6], first[6:9]) @ (second[:3] - first[:3])))

    def grid(self, tolerance_m: float) -> tuple[Array, Array]:
        """The fewest places along and round the tube that follow it to about a tolerance."""
        along = np.arange(self.span * STEPS + 1) / STEPS
        outline = self.points(along, np.arange(4) / 4)
        kept = [0, len(along) - 1]
        while True:
            errors = _strays(outline, kept)
            if errors.max() < tolerance_m and len(kept) > 2:
                break
            kept = sorted([*kept, int(errors.argmax())])
        radius_m = np.linalg.norm(self.sections[:, 3:9].reshape(-1, 3), axis=1).mean()
        sides = math.pi * (radius_m / tolerance_m) ** 0.6
        return along[kept], np.linspace(0, 1, (2 * round(sides / 2) if sides > 3.2 else 3) + 1)

    def triangles(self, rings: int, columns: int) -> Array:
        """Outward triangles of a grid whose first and last rings are points."""
        index = np.arange(rings * columns).reshape(rings, columns)
        a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
        halves = [np.stack([a, b, c], -1)[1:], np.stack([a, c, d], -1)[:-1]]
        return np.concatenate(halves).reshape(-1, 3)[:, :: int(self.handedness)]


def _strays(outline: Array, kept: list[int]) -> Array:
    """How far each ring of lines (n, m, 3) lies from the chords between the rings that are kept."""
    after = np.searchsorted(kept, np.arange(len(outline))).clip(1)
    start, end = outline[np.take(kept, after - 1)], outline[np.take(kept, after)]
    chord = end - start
    share = np.vecdot(outline - start, chord) / (np.vecdot(chord, chord) + 1e-12)
    distances = np.linalg.norm(start + chord * share.clip(0, 1)[..., None] - outline, axis=-1)
    farthest: Array = distances.max(1)
    return farthest


def from_profile(centimetres: ArrayLike) -> Array:
    """Model-space metres (..., 3) of points that are drawn as centimetres forward, up and right."""
    points: Array = np.asarray(centimetres)[..., ::-1] * (0.01, 0.01, -0.01)
    return points


def strand(
    name: str,
    path: ArrayLike,
    bones: tuple[str, ...] = ("head",),
    places: ArrayLike = 0.0,
    across: ArrayLike = (0, 0, 1),
) -> Loft:
    """A tail, an ear or a horn: rows of forward, up, right, half-depth and half-width, in cm.

    Its width lies as nearly `across` as the path allows. It is paired if it starts off the middle.
    """
    rows = np.asarray(path, float)
    centers = from_profile(rows[:, :3])
    tangents = normalized(np.gradient(centers, axis=0))
    deep = normalized(np.cross(from_profile(across), tangents))
    axes = [deep * rows[:, 3:4] / 100, np.cross(tangents, deep) * rows[:, 4:5] / 100]
    blank = np.zeros(len(rows))
    sections = np.column_stack([centers, *axes, blank, blank + np.asarray(places)])
    return Loft(name, sections, bones, paired=bool(rows[0, 2]))
