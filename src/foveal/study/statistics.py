"""Tests of a preference between two conditions, and their power."""

import bisect
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from foveal.geometry import Array

ALPHA = 0.05


class Estimate(NamedTuple):
    """A mean, its 95% interval and a two-sided test of it. What does not exist is NaN."""

    mean: Array
    low: Array
    high: Array
    t: Array
    p: Array


def mean_test(values: ArrayLike, null: float = 0.0) -> Estimate:
    """The one-sample t test along the last axis; it needs two values that differ."""
    samples = np.asarray(values, float)
    count, mean = samples.shape[-1], samples.mean(axis=-1)
    squares = ((samples - mean[..., None]) ** 2).sum(axis=-1)
    freedom = max(count - 1, 1)
    error = np.sqrt(np.where(np.ptp(samples, axis=-1) > 0, squares, np.nan) / freedom / count)
    t, margin = (mean - null) / error, error * stats.t.isf(ALPHA / 2, freedom)
    return Estimate(mean, mean - margin, mean + margin, t, 2 * stats.t.sf(np.abs(t), freedom))


def participant_test(shares: ArrayLike) -> Estimate:
    """Whether participants' shares for one condition, along the last axis, average a half.

    Where all have the same share, no t exists. The p is then the exact sign test's, and the
    interval allows for the largest share of people unlike them that the sample could have missed,
    which for unanimous answers is Clopper and Pearson's.
    """
    mean, low, high, t, p = mean_test(shares, 0.5)
    count, alike = np.shape(shares)[-1], np.isnan(t)
    seen = (ALPHA / 2) ** (1 / count)
    return Estimate(
        mean,
        np.where(alike, mean * seen, np.maximum(low, 0)),
        np.where(alike, 1 - (1 - mean) * seen, np.minimum(high, 1)),
        t,
        np.where(alike, np.where(mean == 0.5, 1, 0.5 ** (count - 1)), p),
    )


def trial_tests(wins: int, count: int) -> dict[str, float]:
    """The DGaze paper's tests and the exact binomial, which all take trials as independent."""
    if not count:
        return dict.fromkeys(("t", "p_t", "p_wilcoxon", "p_binomial"), math.nan)
    # The chosen condition scores 1 and the other 0, so the paired differences are 1 and -1.
    differences = np.repeat([1, -1], [wins, count - wins])
    paired = mean_test(differences)
    return {
        "t": float(paired.t),
        "p_t": float(paired.p),
        "p_wilcoxon": float(stats.wilcoxon(differences, correction=False, method="approx").pvalue),
        "p_binomial": float(stats.binomtest(wins, count).pvalue),
    }


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for several tests; NaN is no test, and stays."""
    values = np.array(p_values, float)
    order = np.argsort(values)[: np.isfinite(values).sum()]
    scaled = values[order] * np.arange(len(order), 0, -1)
    values[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return list(values.tolist())


def power(participants: int, trials: int, preference: float, correlation: float) -> float:
    """The share of simulated studies in which `participant_test` is significant.

    People's own preferences follow the beta distribution with the mean `preference` for which two
    answers of one person have that `correlation`. The result is good to about 0.01.
    """
    rng = np.random.default_rng(0)
    size = (5000, participants)
    weight = 1 / max(correlation, 1e-6) - 1
    own = rng.beta(preference * weight, (1 - preference) * weight, size)
    return float(np.mean(participant_test(rng.binomial(trials, own) / trials).p < ALPHA))


def participants_needed(
    trials: int, preference: float, correlation: float, most: int
) -> int | None:
    """The fewest participants, up to `most`, for 80% power."""

    def enough(count: int) -> bool:
        return power(count, trials, preference, correlation) >= 0.8

    reach = 8
    while not enough(reach := min(reach * 2, most)):
        if reach == most:
            return None
    return bisect.bisect_left(range(reach), True, lo=2, key=enough)
