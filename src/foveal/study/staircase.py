"""Up-down staircases, and the psychometric function that is fitted to their answers.

An answer is correct when the reference was preferred, so a guess is correct half of the time.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from foveal.geometry import Array
from foveal.study.design import Staircase

GUESS = 0.5
LAPSE = 0.02
CRITERION = 0.75
# Where the logistic function passes the criterion, in units of its spread.
_CRITERION_AT = math.log((CRITERION - GUESS) / (1 - LAPSE - CRITERION))


def next_level(stairs: Staircase, correct: Iterable[bool]) -> float:
    """The level after these answers: harder after `down` correct in a row, easier after an error.

    Until the first error, every correct answer makes it harder, to reach the threshold soon.
    """
    low, high = sorted((stairs.start, stairs.limit))
    harder = stairs.step if stairs.limit > stairs.start else 1 / stairs.step
    level, streak, needed = stairs.start, 0, 1
    for right in correct:
        streak += 1
        if not right:
            level, streak, needed = level / harder, 0, stairs.down
        elif streak == needed:
            level, streak = level * harder, 0
        level = min(max(level, low), high)
    return level


def share_correct(
    stairs: Staircase, level: ArrayLike, threshold: ArrayLike, spread: ArrayLike
) -> Array:
    """A logistic function of the level's logarithm, which is 75% at `threshold`."""
    easier = math.copysign(1, stairs.start - stairs.limit)
    ease = easier * (np.log(level) - np.log(threshold)) / np.asarray(spread) + _CRITERION_AT
    share: Array = GUESS + (1 - GUESS - LAPSE) * (1 + np.tanh(ease / 2)) / 2
    return share


@dataclass(frozen=True)
class Fit:
    """The level of 75% correct with its 95% credible interval.

    Unless it is `within` the levels shown, the answers only tell that it lies beyond them.
    """

    threshold: float
    low: float
    high: float
    spread: float
    within: bool


def fit_threshold(stairs: Staircase, levels: ArrayLike, correct: ArrayLike) -> Fit:
    """The likelihood's maximum on a bounded grid, so it exists even for answers with no error.

    The interval has flat priors on the logarithms of the threshold and the spread.
    """
    tested, which = np.unique(np.asarray(levels, float).round(6), return_inverse=True)
    right = np.bincount(which, np.asarray(correct, float))
    wrong = np.bincount(which) - right
    low, high = np.log(sorted((stairs.start, stairs.limit)))
    reach = high - low
    thresholds = np.linspace(low - reach / 4, high + reach / 4, 241)
    spreads = reach * np.geomspace(0.02, 0.3, 9)
    share = share_correct(stairs, tested, np.exp(thresholds)[:, None, None], spreads[:, None])
    log_likelihood = np.log(share) @ right + np.log1p(-share) @ wrong
    best, slope = np.unravel_index(log_likelihood.argmax(), log_likelihood.shape)
    mass = np.exp(log_likelihood - log_likelihood.max()).sum(axis=1)
    ends = np.interp([0.025, 0.975], (np.cumsum(mass) - mass / 2) / mass.sum(), thresholds)
    lowest, _, highest = np.exp(np.sort([*ends, thresholds[best]])).tolist()
    threshold = math.exp(thresholds[best])
    within = bool(tested[0] <= threshold <= tested[-1])
    return Fit(threshold, lowest, highest, float(spreads[slope]), within)
