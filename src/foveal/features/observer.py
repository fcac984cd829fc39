"""Turns what arrives in the live loop into observations on the 100 Hz grid."""

import math
from collections import deque
from collections.abc import Callable, Iterable

from foveal.core.frame import HeadSample
from foveal.core.gaze import GazeSample
from foveal.core.observation import GRID_HZ, NO_OBJECTS, Observation, Saliency
from foveal.features.motion import MAX_GAP_S, MIN_SPAN_S, TOLERANCE_S, head_motion
from foveal.geometry import Array, Pose, Vector

# After a stall, catching up on more than this would only cause the next one.
MAX_BACKLOG_STEPS = 100

_STILL = ((0.0, 0.0), (0.0, 0.0, 0.0))


class Observer:
    """Each observation holds only what was measured, and had arrived, by its own time.

    `foveal.features.timeline.Timeline` gives the same observations from a recording.
    """

    def __init__(self) -> None:
        self._waiting_heads: deque[HeadSample] = deque()
        self._waiting_gaze: deque[GazeSample] = deque()
        self._waiting_saliency: deque[Saliency] = deque()
        self._heads: deque[HeadSample] = deque()
        self._gaze: GazeSample | None = None
        self._saliency: Saliency | None = None
        self._step: int | None = None

    def feed(
        self,
        head_samples: Iterable[HeadSample],
        gaze_samples: Iterable[GazeSample] = (),
        saliency: Iterable[Saliency] = (),
    ) -> None:
        """Take what has arrived since the last call, each kind oldest first."""
        self._waiting_heads.extend(head_samples)
        self._waiting_gaze.extend(gaze_samples)
        self._waiting_saliency.extend(saliency)

    def due(self, now_s: float, nearest: Callable[[float, Pose], Array]) -> list[Observation]:
        """The observations that have come due; `nearest(time_s, head)` gives their objects."""
        if self._step is None:
            start_s = self._waiting_heads[0].time_s if self._waiting_heads else now_s
            self._step = math.ceil((start_s - TOLERANCE_S) * GRID_HZ)
        end = math.floor((now_s + TOLERANCE_S) * GRID_HZ) + 1
        steps = range(max(self._step, end - MAX_BACKLOG_STEPS), end)
        self._step = max(self._step, end)
        return [self._observe(step / GRID_HZ, nearest) for step in steps]

    def _observe(self, time_s: float, nearest: Callable[[float, Pose], Array]) -> Observation:
        until_s = time_s + TOLERANCE_S
        while self._waiting_heads and self._waiting_heads[0].time_s <= until_s:
            self._take(self._waiting_heads.popleft())
        while self._waiting_gaze and self._waiting_gaze[0].arrival_s <= until_s:
            self._gaze = self._waiting_gaze.popleft()
        while self._waiting_saliency and self._waiting_saliency[0].arrival_s <= until_s:
            self._saliency = self._waiting_saliency.popleft()
        head = self._heads[-1].pose if self._heads else None
        velocity, travel = self._motion(time_s)
        objects = nearest(time_s, head) if head else NO_OBJECTS
        return Observation(time_s, head, velocity, objects, self._gaze, self._saliency, travel)

    def _take(self, sample: HeadSample) -> None:
        """Keep the samples back to the newest that is old enough to measure motion from."""
        if not math.isfinite(sum(sample.pose.position) + sum(sample.pose.orientation)):
            return
        heads = self._heads
        if not sample.continuous:
            heads.clear()
        heads.append(sample)
        while len(heads) > 1 and heads[1].time_s <= sample.time_s - MIN_SPAN_S + TOLERANCE_S:
            heads.popleft()

    def _motion(self, time_s: float) -> tuple[tuple[float, float], Vector]:
        if not self._heads:
            return _STILL
        before, after = self._heads[0], self._heads[-1]
        span_s = after.time_s - before.time_s
        silence_s = max(span_s, time_s - after.time_s)
        if span_s < MIN_SPAN_S - TOLERANCE_S or silence_s > MAX_GAP_S + TOLERANCE_S:
            return _STILL
        return head_motion(before.pose, after.pose, span_s)
