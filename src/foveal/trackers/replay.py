"""The `replay` tracker: the gaze of a recording, as it arrived then."""

from pathlib import Path

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSample, GazeSource, Sight, TrackerContext
from foveal.geometry import Gaze
from foveal.recording.reader import read_recording


class ReplayTracker:
    """Starts at the first frame, and falls silent at the recording's end.

    The gaze does not answer to the head and scene of this run, so it counts as simulated.
    """

    name = "replay"
    source = GazeSource.SIMULATED
    calibrated = True

    def __init__(self, context: TrackerContext, path: Path) -> None:
        self._track = read_recording(path.expanduser()).gaze
        if not self._track.valid.any():
            raise FovealError(f"{path} holds no valid gaze to replay. Choose another recording.")
        self.delay_ms = self._track.delay_ms
        self._start_s: float | None = None
        self._next = 0

    def poll(self, sight: Sight) -> list[GazeSample]:
        if self._start_s is None:
            self._start_s = sight.frame.time_s
        track, start_s = self._track, self._start_s
        end = int(np.searchsorted(track.arrival_s, sight.frame.time_s - start_s, "right"))
        due, self._next = slice(self._next, end), end
        columns = (track.time_s, track.arrival_s, track.gaze_deg, track.valid)
        return [
            GazeSample(start_s + time_s, start_s + arrival_s, Gaze(*gaze), valid)
            for time_s, arrival_s, gaze, valid in zip(
                *(column[due].tolist() for column in columns), strict=True
            )
        ]

    def close(self) -> None:
        pass
