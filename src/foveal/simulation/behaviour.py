"""How the simulated observer looks about, after section 4 of the DGaze paper (Hu et al. 2020).

Gaze stays near the centre, moves mostly in small saccades, follows nearer animals more than farther
ones after a reaction time, and otherwise leans the way that the head turns.
"""

from dataclasses import dataclass

import numpy as np

from foveal.geometry import Array

REACTION_MS = (230.0, 280.0)
FOLLOWING = 0.5
OBJECT_SHARES = (0.7, 0.2, 0.1)
HEAD_COUPLING_S = (0.2, 0.12)
REACH_DEG = 40.0
BLINK_S = 0.15


@dataclass(frozen=True)
class Fixations:
    """A run of n fixations.

    `followed` (n,) is the rank of the animal looked at, or -1. `offset_deg` (n, 2) is from that
    animal, and `free_deg` (n, 2) is from the resting gaze, for when there is none.
    """

    duration_s: Array
    followed: Array
    offset_deg: Array
    free_deg: Array


def plan_fixations(rng: np.random.Generator, spells: int, following: float) -> Fixations:
    """Spells of interest in one thing, each of several fixations close together."""
    followed = np.where(rng.random(spells) < following, rng.choice(3, spells, p=OBJECT_SHARES), -1)
    places_deg = rng.normal(0, (7.0, 5.0), (spells, 2))
    spell = np.repeat(np.arange(spells), rng.integers(3, 12, spells))
    offset_deg = rng.normal(0, 1.0, (len(spell), 2))
    duration_s = 0.15 + rng.gamma(2.0, 0.15, len(spell))
    return Fixations(duration_s, followed[spell], offset_deg, places_deg[spell] + offset_deg)


def blink_gaps_s(rng: np.random.Generator, count: int, blinks_per_min: float) -> Array:
    """Times from the start of one blink to the next; those under `BLINK_S` run together."""
    return rng.gamma(4.0, 15 / max(blinks_per_min, 1e-9), count)
