"""Spearman's correlation between signals with gaps, at one time and against lag."""

import numpy as np

from foveal.geometry import Array

MIN_SAMPLES = 100
_BLOCK = 1 << 16


def _ranks(values: Array, reference: Array) -> Array:
    """Where each value falls among those of the `reference` mask, from -0.5 to 0.5; 0 for NaN."""
    known = np.isfinite(values)
    index = np.unique(values[known], return_inverse=True)[1]
    ties = np.bincount(index, reference[known])
    ranks = np.zeros(len(values))
    ranks[known] = ((np.cumsum(ties) - ties / 2) / reference.sum() - 0.5)[index]
    return ranks


def spearman_by_lag(a: Array, b: Array, max_lag: int) -> Array:
    """The correlation of a[t] with b[t + lag], for each lag from -max_lag to max_lag.

    Samples that are NaN are left out, and so a gap of `max_lag` keeps recordings apart. Ranks are
    taken once, among the pairs at lag 0, where the result is exact. It is NaN where there are too
    few pairs or a signal is constant.
    """
    has_a, has_b = np.isfinite(a), np.isfinite(b)
    both = has_a & has_b
    if both.sum() < MIN_SAMPLES:
        return np.full(2 * max_lag + 1, np.nan)
    x, y = _ranks(a, both), _ranks(b, both)
    sums = np.zeros((3, 3, 2 * max_lag + 1))
    left, right = np.stack([has_a, x, x * x]), np.pad([has_b, y, y * y], ((0, 0), (max_lag,) * 2))
    for start in range(0, len(a), _BLOCK):  # in blocks that stay in the processor's cache
        block = left[:, start : start + _BLOCK]
        for shift in range(2 * max_lag + 1):
            sums[..., shift] += block @ right[:, start + shift : start + shift + block.shape[1]].T
    means = sums / np.where(sums[0, 0] >= MIN_SAMPLES, sums[0, 0], np.nan)
    spread = (means[2, 0] - means[1, 0] ** 2) * (means[0, 2] - means[0, 1] ** 2)
    covariance = means[1, 1] - means[1, 0] * means[0, 1]
    correlations: Array = covariance / np.sqrt(np.where(spread > 1e-12, spread, np.nan))
    return correlations


def spearman(a: Array, b: Array) -> float:
    """The correlation of the pairs in which neither is NaN."""
    both = np.isfinite(a) & np.isfinite(b)
    return float(spearman_by_lag(a[both], b[both], 0)[0])
