"""Divides recordings by person or by scene, and never within one."""

import random
from collections.abc import Iterator, Sequence

from foveal.core.errors import FovealError
from foveal.core.recording import Recording

Split = tuple[list[Recording], list[Recording]]


def group_of(recording: Recording, by: str) -> str:
    """Its person or its scene."""
    return {"person": recording.participant, "scene": recording.scene}[by]


def natural_grouping(recordings: Sequence[Recording]) -> str | None:
    """By person if there are several, else by scene if there are several."""
    return next(
        (by for by in ("person", "scene") if len({group_of(r, by) for r in recordings}) > 1), None
    )


def split(
    recordings: Sequence[Recording], by: str = "person", share: float = 0.2, seed: int = 0
) -> Split:
    """Training and validation recordings; the latter have about `share` of the people or scenes."""
    groups = _groups(recordings, by)
    count = min(max(round(len(groups) * share), 1), len(groups) - 1)
    return _without(recordings, by, random.Random(seed).sample(groups, count))


def folds(recordings: Sequence[Recording], by: str = "person") -> Iterator[Split]:
    """Leave one out: for each person or scene, all the other recordings and then its own."""
    return (_without(recordings, by, [group]) for group in _groups(recordings, by))


def _groups(recordings: Sequence[Recording], by: str) -> list[str]:
    groups = sorted({group_of(recording, by) for recording in recordings})
    if len(groups) < 2:
        raise FovealError(
            f"These recordings are all of one {by}, so none can be held out. "
            "Add recordings, or split them the other way."
        )
    return groups


def _without(recordings: Sequence[Recording], by: str, groups: Sequence[str]) -> Split:
    return (
        [recording for recording in recordings if group_of(recording, by) not in groups],
        [recording for recording in recordings if group_of(recording, by) in groups],
    )
