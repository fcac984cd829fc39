"""A simulated eye that reacts to what the frame loop shows."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foveal.core.frame import HeadSample
from foveal.core.gaze import Sight
from foveal.core.observation import NO_OBJECTS
from foveal.geometry import Array, Gaze, turn_deg
from foveal.simulation.behaviour import (
    FOLLOWING,
    HEAD_COUPLING_S,
    REACH_DEG,
    REACTION_MS,
    plan_fixations,
)

# The eye closes on its aim with this time constant, so a 15° saccade takes about 50 ms.
SETTLING_S = 0.012
# Even a steady eye drifts, and misses a target slightly.
DRIFT_DEG = 0.08
DRIFT_S = 0.5


class _Seen(NamedTuple):
    time_s: float
    target: Gaze | None
    objects: Array
    head_dps: tuple[float, float]


class SimulatedEye:
    """Looks at a prompt's dot if it is `attentive`, and else behaves as `behaviour` describes."""

    def __init__(self, rng: np.random.Generator, rest: Gaze, attentive: bool = True) -> None:
        self._rng = rng
        self._rest = rest
        self._attentive = attentive
        nothing = _Seen(-math.inf, None, NO_OBJECTS, (0.0, 0.0))
        self._seen = (deque([nothing]), deque([nothing]))  # each axis has its own reaction time
        self._head: HeadSample | None = None
        self._head_dps = (0.0, 0.0)
        self._fixations = self._plan()
        self._fixation = next(self._fixations)
        self._until_s: float | None = None
        self._at = list(rest)
        self._drift = [0.0, 0.0]

    def see(self, sight: Sight) -> None:
        """Take in one frame."""
        for head in sight.frame.head_samples[-1:]:
            if self._head and head.continuous and head.time_s > self._head.time_s:
                right, up = turn_deg(self._head.pose.orientation, head.pose.orientation)
                step_s = head.time_s - self._head.time_s
                self._head_dps = (right / step_s, up / step_s)
            self._head = head
        dots = sight.prompt.dots
        target = dots[0].at if dots and self._attentive else None
        seen = _Seen(sight.frame.time_s, target, sight.objects, self._head_dps)
        for memory in self._seen:
            memory.append(seen)

    def look(self, time_s: float, step_s: float) -> Gaze:
        """Move on by `step_s` to `time_s`, and return where the eye points."""
        if self._until_s is None or time_s >= self._until_s:
            self._fixation = next(self._fixations)
            self._until_s = time_s + self._fixation[0]
        closing, kept = 1 - math.exp(-step_s / SETTLING_S), math.exp(-step_s / DRIFT_S)
        tremor_deg = DRIFT_DEG * math.sqrt(1 - kept * kept)
        for axis in (0, 1):
            self._at[axis] += closing * (self._aim_deg(axis, time_s) - self._at[axis])
            self._drift[axis] = kept * self._drift[axis] + tremor_deg * self._rng.standard_normal()
        return Gaze(self._at[0] + self._drift[0], self._at[1] + self._drift[1])

    def _aim_deg(self, axis: int, time_s: float) -> float:
        memory = self._seen[axis]
        while len(memory) > 1 and memory[1].time_s <= time_s - REACTION_MS[axis] / 1000:
            memory.popleft()
        seen = memory[0]
        if seen.target is not None:
            return seen.target[axis]
        _, rank, offset_deg, free_deg = self._fixation
        if rank >= 0 and seen.objects[rank, 2] > 0:
            aim_deg = float(seen.objects[rank, axis]) + offset_deg[axis]
        else:
            lean_deg = HEAD_COUPLING_S[axis] * seen.head_dps[axis]
            aim_deg = self._rest[axis] + free_deg[axis] + lean_deg
        return max(-REACH_DEG, min(REACH_DEG, aim_deg))

    def _plan(self) -> Iterator[tuple[float, int, list[float], list[float]]]:
        while True:
            plan = plan_fixations(self._rng, 16, FOLLOWING)
            columns = (plan.duration_s, plan.followed, plan.offset_deg, plan.free_deg)
            yield from zip(*(column.tolist() for column in columns), strict=True)
