import math
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from foveal.study.answers import Group, own_answers
from foveal.study.observer import answers_alone
from foveal.study.report import build_report
from foveal.study.statistics import holm, participant_test, participants_needed, power, trial_tests
from foveal.study.study import load_study


@pytest.mark.parametrize(("wins", "count"), [(31, 45), (1, 2), (3, 10), (520, 1000)])
def test_trial_tests_match_scipy_on_the_papers_scores(wins, count):
    scores = np.arange(count) < wins
    a, b = scores.astype(float), (~scores).astype(float)
    paired = stats.ttest_rel(a, b)
    assert trial_tests(wins, count) == pytest.approx(
        {
            "t": paired.statistic,
            "p_t": paired.pvalue,
            "p_wilcoxon": 2 * stats.norm.sf(abs(2 * wins - count) / math.sqrt(count)),
            "p_binomial": min(1, 2 * stats.binom.cdf(min(wins, count - wins), count, 0.5)),
        }
    )


def test_the_test_by_participant_matches_scipy():
    shares = [2 / 3, 1, 1 / 3, 2 / 3, 1, 0, 2 / 3, 1]
    expected = stats.ttest_1samp(shares, 0.5)
    assert participant_test(shares) == pytest.approx(
        (np.mean(shares), *expected.confidence_interval(), expected.statistic, expected.pvalue)
    )


@pytest.mark.parametrize("count", [1, 4, 15])
def test_unanimous_participants_get_the_exact_test(count):
    exact, test = stats.binomtest(count, count), participant_test([1.0] * count)
    assert (test.low, test.high, test.p) == pytest.approx((*exact.proportion_ci(), exact.pvalue))
    assert participant_test([0.5] * count).p == 1


def test_holm_steps_down_and_skips_what_was_not_tested():
    adjusted = holm([0.04, math.nan, 0.01, 0.03, 0.9])
    assert adjusted == pytest.approx([0.09, math.nan, 0.04, 0.09, 0.9], nan_ok=True)


@pytest.mark.parametrize(("participants", "trials"), [(15, 3), (10, 12), (30, 3)])
@pytest.mark.parametrize("correlation", [0, 0.33, 0.6])
def test_no_preference_is_significant_one_time_in_twenty(participants, trials, correlation):
    assert power(participants, trials, 0.5, correlation) == pytest.approx(0.05, abs=0.012)


def test_reports_hold_their_level_where_the_papers_test_does_not():
    design, rng = load_study("paper").design, random.Random(1)
    people = [answers_alone(design, number, lambda *_: 0) for number in range(1, 16)]
    shown = [list(own_answers(person)) for person in people]
    significant = []
    for _ in range(600):
        answers = []
        for own in shown:
            liking = rng.random()  # gives one person's answers a correlation of 1/3
            chosen = ["dgaze" if rng.random() < liking else "sgaze" for _ in own]
            answers += [replace(a, chosen=c) for a, c in zip(own, chosen, strict=True)]
        (found,) = build_report([Group("null", True, answers=answers)])["comparisons"]
        significant.append((found["by_participant"]["p"] < 0.05, found["p_t"] < 0.05))
    by_participant, by_trial = np.mean(significant, axis=0)
    assert 0.03 < by_participant < 0.07
    assert by_trial > 0.08


def test_power_matches_the_noncentral_t():
    spread = math.sqrt(0.689 * 0.311 / 3 * (1 + 2 * 0.33))
    expected = stats.nct.sf(stats.t.isf(0.025, 29), 29, 0.189 / spread * math.sqrt(30))
    assert power(30, 3, 0.689, 0.33) == pytest.approx(expected, abs=0.03)
    assert participants_needed(3, 0.689, 0.33, most=1000) == pytest.approx(29, abs=2)
    assert participants_needed(3, 0.5, 0.33, most=40) is None
