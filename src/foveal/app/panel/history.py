"""The recent past of a run, as the panel plots it."""

import math
import statistics
from collections import deque
from collections.abc import Reversible
from itertools import takewhile
from typing import TypeVar

import numpy as np

from foveal.core.frame import Frame
from foveal.core.gaze import GazeSample
from foveal.core.observation import NO_OBJECTS
from foveal.core.tick import Tick
from foveal.geometry import Array

POINTS = 240
LATELY = 30
GAZE_SPAN_S = 2.0
STALE_S = 0.25
HEAT = np.array([(12, 14, 40), (110, 30, 120), (230, 90, 60), (252, 245, 170)])

Item = TypeVar("Item")


def _after(items: Reversible[Item], last: Item | None) -> list[Item]:
    return [*takewhile(lambda item: item is not last, reversed(items))][::-1]


class Trace:
    """A plot's newest values. `values` is a ring whose oldest entry is at `start`."""

    def __init__(self) -> None:
        self.values = np.zeros(POINTS, np.float32)
        self.count = 0

    @property
    def start(self) -> int:
        return self.count % POINTS

    def add(self, value: float) -> None:
        self.values[self.start] = value
        self.count += 1

    def mean(self) -> float:
        return float(self.values.sum()) / max(1, min(self.count, POINTS))

    def lately(self) -> float:
        """The median of the newest values, which a loading pause does not move."""
        newest = self.values.take(range(max(0, self.count - LATELY), self.count), mode="wrap")
        return float(statistics.median(newest.tolist() or [0]))


class History:
    """`frame_ms` is the display's own, also in a replay.

    `error_deg` is the angle from the fovea to the newest valid gaze. `gaze` is that sample, or
    `None` in a blink. `saliency` is the newest map as an RGB picture.
    """

    def __init__(self) -> None:
        self.frame_ms, self.error_deg = Trace(), Trace()
        self.tick: Tick | None = None
        self.gaze: GazeSample | None = None
        self.objects = NO_OBJECTS
        self.saliency: Array | None = None
        self._frame: Frame | None = None
        self._arrivals: deque[tuple[float, int, int]] = deque()
        self._samples = self._valid = 0

    def update(self, frames: Reversible[Frame], ticks: Reversible[Tick]) -> None:
        """Take in those of the latest frames and ticks that are new."""
        for frame in _after(frames, self._frame):
            if self._frame:
                self.frame_ms.add((frame.time_s - self._frame.time_s) * 1000)
            self._frame = frame
        for tick in _after(ticks, self.tick):
            self._take(tick)

    def gaze_rates(self) -> tuple[float, float] | None:
        """Samples a second and the share that is valid, if any arrived lately."""
        if not self._arrivals:
            return None
        span_s, samples, valid = np.subtract(self._arrivals[-1], self._arrivals[0]).tolist()
        return (samples / span_s, valid / samples) if samples and span_s else None

    def _take(self, tick: Tick) -> None:
        self.tick, now_s = tick, tick.frame.time_s
        if tick.gaze_samples:
            self.gaze = tick.gaze_samples[-1] if tick.gaze_samples[-1].valid else None
            self._samples += len(tick.gaze_samples)
            self._valid += sum(sample.valid for sample in tick.gaze_samples)
        elif self.gaze and abs(now_s - self.gaze.arrival_s) > STALE_S:
            self.gaze = None
        arrivals = self._arrivals
        if arrivals and now_s < arrivals[-1][0]:  # a replay has jumped back
            arrivals.clear()
        arrivals.append((now_s, self._samples, self._valid))
        while len(arrivals) > 2 and now_s - arrivals[0][0] > GAZE_SPAN_S:
            arrivals.popleft()
        if self.gaze:
            chord = math.dist(tick.fovea.direction(), self.gaze.gaze.direction())
            self.error_deg.add(math.degrees(2 * math.asin(chord / 2)))
        if tick.observations:
            self.objects = tick.observations[-1].objects
        if tick.saliency:
            stops = np.linspace(0, 1, len(HEAT))
            channels = [np.interp(tick.saliency[-1].map, stops, channel) for channel in HEAT.T]
            self.saliency = np.dstack(channels).astype(np.uint8)
