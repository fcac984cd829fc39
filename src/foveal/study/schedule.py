"""The counterbalanced order of a participant's trials."""

import itertools
import random
from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from foveal.study.design import Design

Kind = Literal["familiarise", "explore", "practice", "pair", "catch", "staircase"]


@dataclass(frozen=True, slots=True)
class Trial:
    """`shown` names the condition or staircase of each interval.

    `start` counts round the scene's start positions, and `seed` decides the animals' paths.
    """

    kind: Kind
    scene: str
    shown: tuple[str, ...]
    start: int = 0
    seed: int = 0

    @property
    def tested(self) -> bool:
        """Whether it is a trial proper, and not part of the lead-in."""
        return self.kind not in ("familiarise", "practice")


def schedule(design: Design, number: int) -> list[Trial]:
    """The trials of the participant with that number, from 1.

    With n scenes, each block of n participants sees every scene once in every position. Which
    condition comes first alternates between neighbouring participants, scenes and repeats, and the
    next block sees the same scenes with the opposite orders.
    """
    block, row = divmod(number - 1, len(design.scenes))
    scenes = _scene_rows(design, block // 2)[row]
    rng = random.Random(f"{design.seed}/participant/{number}")
    phase = row + block
    runs = [_scene_trials(design, scene, phase + at) for at, scene in enumerate(scenes)]
    spread = itertools.cycle(zip(runs, scenes, strict=True))
    for kind, pair, count in _spread_trials(design):
        orders = [_ordered(pair, phase + turn) for turn in range(count)]
        rng.shuffle(orders)
        for shown, (run, scene) in zip(orders, spread, strict=False):
            run.append(Trial(kind, scene, shown))
    for run in runs:
        rng.shuffle(run)
    trials = [*_lead_in(design, scenes, phase), *itertools.chain(*runs)]
    return [
        replace(trial, start=block + at, seed=rng.randrange(2**31))
        for at, trial in enumerate(trials)
    ]


def _ordered(pair: tuple[str, str], phase: int) -> tuple[str, str]:
    return (pair[1], pair[0]) if phase % 2 else pair


def _scene_rows(design: Design, cycle: int) -> list[list[str]]:
    """Rows of a cyclic Latin square, one for each participant of a block."""
    rng = random.Random(f"{design.seed}/scenes/{cycle}")
    count = len(design.scenes)
    scenes = rng.sample(design.scenes, count)

    def order_imbalance(offsets: list[int]) -> int:
        lead: Counter[int] = Counter()
        for row, (at, offset) in itertools.product(range(count), enumerate(offsets)):
            lead[(row + offset) % count] += (-1) ** (row + at)
        return sum(excess**2 for excess in lead.values())

    squares = (rng.sample(range(count), design.scene_count) for _ in range(64))
    offsets = min(squares, key=order_imbalance)
    return [[scenes[(row + offset) % count] for offset in offsets] for row in range(count)]


def _scene_trials(design: Design, scene: str, phase: int) -> list[Trial]:
    if design.explore:
        return [Trial("explore", scene, (design.explore,))] * design.repeats
    return [
        Trial("pair", scene, _ordered(pair, phase + at + repeat))
        for at, pair in enumerate(design.pairs)
        for repeat in range(design.repeats)
    ]


def _spread_trials(design: Design) -> list[tuple[Kind, tuple[str, str], int]]:
    """The trials that are dealt out over the scenes: their kind, what they show, and how many."""
    spread: list[tuple[Kind, tuple[str, str], int]] = [
        ("staircase", (name, stairs.reference), stairs.trials)
        for name, stairs in design.staircases.items()
    ]
    if design.catch_pair:
        spread.append(("catch", design.catch_pair, design.catch_trials))
    return spread


def _lead_in(design: Design, scenes: list[str], phase: int) -> list[Trial]:
    """Familiarisation and practice, in a scene that the participant is not tested in, if any."""
    scene = next((scene for scene in design.scenes if scene not in scenes), scenes[-1])
    trials = [Trial("familiarise", scene, ())] if design.familiarise_s else []
    if design.practice_trials:
        pair = design.catch_pair or [*design.pairs, *(p for _, p, _ in _spread_trials(design))][0]
        trials += [
            Trial("practice", scene, _ordered(pair, phase + turn))
            for turn in range(design.practice_trials)
        ]
    return trials
