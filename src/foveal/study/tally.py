"""Counts an interval's frames, missed frames and tracker loss as it runs."""

from collections.abc import Iterable

from foveal.core.tick import Tick
from foveal.geometry import Gaze
from foveal.predictors.tracker import SILENCE_S
from foveal.study.design import Limits
from foveal.study.observer import blur_seen_deg
from foveal.study.progress import Interval


class Tally:
    """Tracker loss counts only in a `tracked` interval. `before` is the last unseen tick."""

    def __init__(self, session: str, tracked: bool, before: Tick) -> None:
        self.pauses = 0
        self._session, self._tracked = session, tracked
        self._frames = self._missed = self._lost = 0
        self._blur_deg = 0.0
        self._valid_until_s = before.frame.time_s + SILENCE_S

    @property
    def blur_deg(self) -> float:
        """The mean blur that the simulated observer has seen."""
        return self._blur_deg / self._frames

    def add(self, tick: Tick, true_gaze: Gaze | None) -> None:
        time_s = tick.frame.time_s
        if tick.gaze_samples:
            self._valid_until_s = time_s + SILENCE_S * tick.gaze_samples[-1].valid
        self._frames += 1
        self._missed += tick.frame.missed
        self._lost += time_s >= self._valid_until_s
        if true_gaze is not None:
            self._blur_deg += blur_seen_deg(tick, true_gaze)

    def interval(self) -> Interval:
        loss = self._lost / self._frames if self._tracked else None
        return Interval(self._frames, self._missed, loss, self.pauses, self._session)


def past_limits(intervals: Iterable[Interval], limits: Limits) -> str:
    """The limit that an interval is past, if any."""
    for interval in intervals:
        if interval.missed_share > limits.missed_frames:
            return "missed frames"
        if (interval.tracker_loss or 0) > limits.tracker_loss:
            return "tracker loss"
    return ""
