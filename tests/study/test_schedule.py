import itertools
from collections import Counter

import pytest
from studies import RADIUS, small_design

from foveal.study.schedule import schedule
from foveal.study.study import load_study


def spread(counts, cells):
    assert len(counts) == cells
    return max(counts.values()) - min(counts.values())


@pytest.mark.parametrize("seed", range(5))
def test_fifteen_participants_balance_the_papers_scenes_and_orders(seed):
    design = load_study("paper").design.model_copy(update={"seed": seed})
    schedules = [schedule(design, number) for number in range(1, 16)]
    trials = [(at, trial) for own in schedules for at, trial in enumerate(own)]
    assert all(len({trial.scene for trial in own}) == 3 for own in schedules)
    assert all(len({trial.shown for trial in own}) == 2 for own in schedules)
    assert spread(Counter((at, trial.scene) for at, trial in trials), 15) == 0
    assert spread(Counter((at, trial.shown) for at, trial in trials), 6) == 1
    assert spread(Counter((trial.scene, trial.shown) for _, trial in trials), 10) == 1


@pytest.mark.parametrize(("scenes", "seen"), [(1, 1), (2, 2), (4, 2), (4, 3), (6, 1)])
def test_two_blocks_balance_any_design_exactly(scenes, seen):
    pairs = [["moving", "still"], ["full", "still"]]
    names = [f"s{index}" for index in range(scenes)]
    design = small_design(scenes=names, scenes_per_participant=seen, pairs=pairs, repeats=3)
    trials = itertools.chain(*(schedule(design, n) for n in range(1, 2 * scenes + 1)))
    assert spread(Counter((trial.scene, trial.shown) for trial in trials), 4 * scenes) == 0


def test_a_schedule_follows_from_the_seed_and_the_number():
    design = small_design(repeats=8)
    assert schedule(design, 3) == schedule(design, 3) != schedule(design, 5)
    assert schedule(design, 3) != schedule(small_design(repeats=8, seed=1), 3)


def test_lead_in_comes_first_and_the_rest_is_interleaved_within_scenes():
    keys = {"practice_trials": 2, "catch_trials": 2, "catch_pair": ["full", "still"]}
    scenes = {"scenes": ["a", "b", "c"], "scenes_per_participant": 2, "familiarise_s": 5}
    trials = schedule(small_design(RADIUS, **keys, **scenes), 1)
    lead_in, tested = trials[:3], trials[3:]
    assert [trial.kind for trial in lead_in] == ["familiarise", "practice", "practice"]
    assert not {trial.scene for trial in lead_in} & {trial.scene for trial in tested}
    assert Counter(trial.kind for trial in tested) == {"staircase": 40, "pair": 4, "catch": 2}
    assert [len(list(run)) for _, run in itertools.groupby(t.scene for t in tested)] == [23, 23]
    assert len(list(itertools.groupby(trial.kind for trial in tested))) > 6
    assert sum(trial.shown[0] == "radius" for trial in tested) == 20
