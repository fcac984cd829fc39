"""The body plan that the built-in species share, drawn from the side in centimetres."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foveal.geometry import Array
from foveal.scenes.animals.coat import Coat
from foveal.scenes.animals.loft import Loft, from_profile, strand

Rows = Sequence[Sequence[float]]

SPINE = ("body", "neck", "nape", "head")
TAIL = ("body", "dock", "tail", "tip")
LEG = ("upper", "lower", "cannon", "foot")
JOINTS = (
    *SPINE,
    *TAIL[1:],
    *(f"{side} ear" for side in ("right", "left")),
    *(
        f"{side} {leg} {bone}"
        for side in ("right", "left")
        for leg in ("fore", "hind")
        for bone in LEG
    ),
)

# For each section of the trunk: its place along SPINE, and how much narrower it is at the top.
TRUNK_PLACES = (0, 0, 0, 0, 0, 0, 0.2, 0.7, 1.3, 2, 2.75, 3, 3, 3, 3)
TRUNK_TAPERS = (0, 0, -0.1, -0.05, 0.1, 0.2, 0.25, 0.2, 0.15, 0.1, -0.1, -0.25, -0.15, 0, 0)
LEG_PLACES = (0, 0.55, 1.4, 2, 2.1, 2.5, 3, 3, 3.5, 4, 4)


@dataclass(frozen=True, eq=False)
class Anatomy:
    """An animal's measurements, with the ground at 0 and forward positive.

    `trunk` has 15 sections: tail end, buttock, croup, flank, barrel, withers, breast, three of the
    neck, poll, brow, face, muzzle and nose. Each is the forward and up of its top, the same of its
    bottom, and its half-width. A leg has 11 level sections: top, shoulder or hip, elbow or stifle,
    forearm or gaskin, three round the knee or hock, cannon, fetlock, pastern and sole. Each is its
    height, its front, its back, its half-width and its distance from the middle. `ear` and `tail`
    are paths for `strand`. `wag` is the tail's swing in degrees, and its swings in a stride.
    """

    trunk: Rows
    fore: Rows
    hind: Rows
    ear: Rows
    tail: Rows
    extras: Sequence[Loft]
    paint: Callable[[Coat], None]
    stride_m: float
    period_s: float
    wag: tuple[float, int] = (5.0, 1)

    @cached_property
    def lofts(self) -> dict[str, Loft]:
        """Every part, the trunk first."""
        tail_places = np.linspace(0.5, 3.4, len(self.tail)).clip(max=3)
        parts = (
            _trunk(np.array(self.trunk)),
            _leg("fore", np.array(self.fore)),
            _leg("hind", np.array(self.hind)),
            strand("ear", self.ear, ("ear",), across=(-0.45, 0, 1)),
            strand("tail", self.tail, TAIL, tail_places),
            *self.extras,
        )
        return {part.name: part for part in parts}


def _trunk(rows: Array) -> Loft:
    flat = np.pad(rows[:, :4].reshape(-1, 2, 2), ((0, 0), (0, 0), (0, 1)))
    top, bottom = from_profile(flat).swapaxes(0, 1)
    wide = rows[:, 4:] * (0.01, 0, 0)
    columns = [(top + bottom) / 2, (top - bottom) / 2, wide, TRUNK_TAPERS, TRUNK_PLACES]
    return Loft("trunk", np.column_stack(columns), SPINE)


def _leg(name: str, rows: Array) -> Loft:
    up, front, back, half_width, right = rows.T
    centers = from_profile(np.column_stack([(front + back) / 2, up, right]))
    axes = [np.outer(front - back, (0, 0, -0.005)), np.outer(half_width, (0.01, 0, 0))]
    sections = np.column_stack([centers, *axes, np.zeros(len(rows)), LEG_PLACES])
    return Loft(name, sections, ("body", *(f"{name} {bone}" for bone in LEG)), paired=True)
