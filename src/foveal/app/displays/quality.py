"""Keeps the preview usable where the CPU does the drawing."""

import math
import statistics

from foveal.render.context import SAMPLES

TARGET_S = 1 / 20
VERDICT_S = 0.6
RETRY_S = 20.0
SCALES = (1.0, 1.0, 0.8, 0.64, 0.5, 0.4, 0.32, 0.25)  # the first level alone has antialiasing
STEP_COST = 1.6  # how much slower a level is at most than the next one down


class AdaptiveQuality:
    """Picks the best level that holds 20 frames a second.

    Each change has the renderer allocate anew, so it judges several frames at a time, and does not
    soon return to a level that was too slow.
    """

    def __init__(self) -> None:
        self.level = 0
        self._frames_s: list[float] = []
        self._retry_in_s = 0.0

    @property
    def scale(self) -> float:
        return SCALES[self.level]

    @property
    def samples(self) -> int:
        return 1 if self.level else SAMPLES

    def update(self, frame_s: float) -> None:
        """Count a frame that took so long."""
        self._frames_s.append(frame_s)
        self._retry_in_s -= frame_s
        if len(self._frames_s) < 3 or sum(self._frames_s) < VERDICT_S:
            return
        load = statistics.median(self._frames_s) / TARGET_S  # the median ignores a loading pause
        self._frames_s.clear()
        if load > 1:
            self.level = min(self.level + math.ceil(math.log(load, STEP_COST)), len(SCALES) - 1)
            self._retry_in_s = RETRY_S
        elif load * STEP_COST < 1 and self.level and self._retry_in_s <= 0:
            self.level -= 1
