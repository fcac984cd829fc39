import random

import pytest
from scipy import stats
from studies import RADIUS, small_design

from foveal.study.answers import read_groups
from foveal.study.design import Staircase
from foveal.study.observer import answers_alone
from foveal.study.report import build_report
from foveal.study.staircase import fit_threshold, next_level, share_correct
from foveal.study.store import Store

STAIRS = Staircase(condition="a", reference="b", parameter="fovea_deg", start=5, limit=30, step=2)
OTHERS = """
trials = 60
[staircases.scale]
condition = "still"
reference = "full"
parameter = "periphery_scale"
start = 0.05
limit = 1
trials = 60
[staircases.latency]
condition = "moving"
reference = "moving"
parameter = "latency_ms"
start = 300
limit = 5
trials = 60
"""


@pytest.mark.parametrize(
    ("answers", "level"),
    [("", 5), ("y", 10), ("yyy", 30), ("n", 5), ("yyn", 10), ("yynyy", 10), ("yynyyy", 20)],
)
def test_the_staircase_steps_three_down_and_one_up_after_the_first_error(answers, level):
    assert next_level(STAIRS, (answer == "y" for answer in answers)) == level


def test_the_curve_passes_75_percent_at_the_threshold():
    assert share_correct(STAIRS, [1e4, 12, 0.01], 12, 0.2) == pytest.approx([0.5, 0.75, 0.98])


def test_answers_without_an_error_give_only_a_bound():
    fit = fit_threshold(STAIRS, [5, 10, 20, 30, 30], [True] * 5)
    assert fit.threshold > 30
    assert not fit.within


def test_interleaved_staircases_recover_planted_thresholds(tmp_path, foveal):
    design, rng = small_design(RADIUS + OTHERS, pairs=None), random.Random(0)
    planted = {"radius": 18, "scale": 0.3, "latency": 60}

    def choose(trial, level):
        """A Gaussian observer, so not of the family that is fitted."""
        (name,) = planted.keys() & trial.shown
        ease = (level / planted[name] - 1) * (1 if name == "latency" else -1)
        correct = rng.random() < 0.5 + 0.5 * stats.norm.cdf(ease / 0.25)
        return trial.shown.index(name) ^ correct

    Store(tmp_path).enrol(lambda _: [answers_alone(design, n, choose) for n in range(1, 16)])
    thresholds = build_report(read_groups([tmp_path]))["thresholds"]
    assert {t["name"]: t["threshold"] for t in thresholds} == pytest.approx(planted, rel=0.1)
    foveal("study", "report", tmp_path, "-o", tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<img") == 3
