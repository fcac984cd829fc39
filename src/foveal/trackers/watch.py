"""Checks any tracker's samples as they arrive."""

import logging
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.frame import HeadSample
from foveal.core.frozen import THINNED_HZ, TRAILING_WINDOW_S, find_frozen
from foveal.core.gaze import MAX_GAZE_DEG, GazeSample, GazeSource, Sight, Tracker
from foveal.geometry import Gaze

log = logging.getLogger(__name__)

CHECK_S = 1.0
PATIENCE_S = 1.5
KEPT_HZ = 3 * THINNED_HZ


class FrozenGazeError(FovealError):
    """The tracker calls its gaze valid, but the gaze does not follow the eyes."""


class GazeWatch:
    """Marks impossible and frozen gaze as invalid, and raises `FrozenGazeError` if it lasts.

    A mouse may rest, and so may a headset that has been taken off.
    """

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._may_rest = tracker.source == GazeSource.MOUSE
        self._history: deque[tuple[float, ...]] = deque(
            maxlen=round(1.1 * TRAILING_WINDOW_S * KEPT_HZ)
        )
        self._tick = -1
        self._check_s = 0.0
        self._frozen_s: float | None = None

    def poll(self, sight: Sight) -> Sequence[GazeSample]:
        frame, samples = sight.frame, list(self._tracker.poll(sight))
        for index, sample in enumerate(samples):
            x_deg, y_deg = sample.gaze
            if not (abs(x_deg) < MAX_GAZE_DEG and abs(y_deg) < MAX_GAZE_DEG):
                samples[index] = replace(sample, gaze=Gaze(), valid=False)
        if self._may_rest or not frame.focused:
            self._history.clear()
            self._frozen_s = None
        elif samples and samples[-1].valid and (tick := int(frame.time_s * KEPT_HZ)) > self._tick:
            self._tick = tick
            newest = samples[-1]
            heads = frame.head_samples or (HeadSample(frame.time_s, frame.head),)
            head = min(heads, key=lambda head: abs(head.time_s - newest.time_s))
            self._history.append((frame.time_s, *newest.gaze, *head.pose.orientation))
            if frame.time_s >= self._check_s:
                self._check(frame.time_s)
        if self._frozen_s is None:
            return samples
        return [replace(sample, valid=False) for sample in samples]

    def _check(self, now_s: float) -> None:
        self._check_s = now_s + CHECK_S
        rows = np.array(self._history)
        faults = find_frozen(rows[:, 0], rows[:, 1:3], np.ones(len(rows), bool), rows[:, 3:])
        reason = next((reason for reason, frozen in faults.items() if frozen[-1]), None)
        if reason is None:
            self._frozen_s = None
        elif self._frozen_s is None:
            self._frozen_s = now_s
            log.warning("The gaze is %s, so it is marked invalid.", reason)
        elif now_s - self._frozen_s >= PATIENCE_S:
            raise FrozenGazeError(
                f"The {self._tracker.name} tracker's gaze is frozen: it is {reason}. Check that "
                "eye tracking is switched on and allowed, restart the maker's software and run its "
                "own calibration, then start again."
            )
