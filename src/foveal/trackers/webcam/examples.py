"""Labelled inputs of the gaze network."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from foveal.core.errors import FovealError
from foveal.geometry import Array, gaze_error_deg

CONTACT_DEG = 2.5
KEPT_SUFFIX = ".eyes.npz"
VERSION = 1


class Row(NamedTuple):
    """A `View`'s inputs and true angles. The two eyes of one `photograph` differ in `name`."""

    person: str
    photograph: str
    name: str
    eyes: Array
    context: Array
    gaze_deg: Array


@dataclass(frozen=True)
class Examples:
    """Rows, stored by column."""

    people: Array
    photographs: Array
    names: Array
    eyes: Array
    context: Array
    gaze_deg: Array

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Self:
        return cls(*(np.array(column) for column in zip(*rows, strict=True)))

    def rows(self) -> list[Row]:
        return [Row(*row) for row in zip(*vars(self).values(), strict=True)]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @property
    def multi(self) -> bool:
        return bool(self.eyes.shape[1] == 2)

    @property
    def contact(self) -> Array:
        """Which look at the camera."""
        return gaze_error_deg(self.gaze_deg, (0, 0)) < CONTACT_DEG

    def split(self, groups: Array, share: float, seed: int) -> tuple[Self, Self]:
        """The rest, and a random `share` of the groups, which are `people` or `photographs`."""
        order = np.random.default_rng(seed).permutation(np.unique(groups))
        count = min(max(round(share * len(order)), share > 0), len(order) - 1)
        held = np.isin(groups, order[:count])
        return self[~held], self[held]

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            np.savez(file, version=VERSION, **vars(self))

    @classmethod
    def read(cls, path: Path) -> Self:
        with path.open("rb") as file, np.load(file) as stored:
            if stored["version"] > VERSION:
                raise FovealError(f"{path} was written by a newer Foveal. Update Foveal.")
            return cls(*(stored[column.name] for column in fields(cls)))
