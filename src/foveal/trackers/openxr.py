"""The `openxr` tracker: the headset's own, through XR_EXT_eye_gaze_interaction."""

import logging
from dataclasses import replace

from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSample, GazeSource, Sight, TrackerContext
from foveal.trackers.registry import DelayMs

log = logging.getLogger(__name__)

REPEAT_S = 0.1
SILENCE_S = 5.0


class OpenXrTracker:
    """Passes on only distinct samples, so that the rate is the tracker's own.

    A runtime may stamp an old sample with the time that was asked for, so a repeat is known by its
    gaze. One that goes on is passed ten times a second, for it to be found frozen. Invalid
    samples are passed at about the tracker's rate, so that their share is that of the time.
    """

    name = "openxr"
    source = GazeSource.PERSON

    def __init__(self, context: TrackerContext, delay_ms: DelayMs = 0.0) -> None:
        if context.eye_gaze is None:
            raise FovealError(
                f"The openxr tracker needs a headset, and the display is {context.display}. "
                "Start the headset's runtime and add --display xr, or choose another tracker."
            )
        context.eye_gaze.require()
        self.delay_ms = delay_ms
        self._port = context.eye_gaze
        self._last: GazeSample | None = None
        self._period_s = 0.0
        self._warn_s: float | None = None
        self._seen = False

    def poll(self, sight: Sight) -> list[GazeSample]:
        distinct = []
        for sample in self._port.samples():
            if not self._seen:
                self._await_first(sample, sight.frame.focused)
            if last := self._last:
                step_s = sample.arrival_s - last.arrival_s
                if (sample.valid, sample.gaze) == (last.valid, last.gaze):
                    if step_s < (REPEAT_S if sample.valid else 0.9 * self._period_s):
                        continue
                elif sample.valid and last.valid:
                    self._period_s += 0.05 * (min(step_s, REPEAT_S) - self._period_s)
                if sample.time_s <= last.time_s:  # a stuck sample time says nothing
                    sample = replace(sample, time_s=max(sample.arrival_s, last.time_s))
            self._last = sample
            distinct.append(sample)
        return distinct

    def close(self) -> None:
        pass

    def _await_first(self, sample: GazeSample, focused: bool) -> None:
        self._seen = sample.valid
        if self._warn_s is None or not focused:
            self._warn_s = sample.arrival_s + SILENCE_S
        elif sample.arrival_s > self._warn_s and not sample.valid:
            self._seen = True
            log.warning(
                "The runtime has reported no gaze yet. Check that the headset is worn, and that "
                "eye tracking is switched on, allowed for this app and calibrated in its settings."
            )
