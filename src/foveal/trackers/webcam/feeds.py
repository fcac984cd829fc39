"""The two ways that readings reach the frame loop. Both give (age in seconds, reading) pairs."""

import time
from pathlib import Path

from foveal.core.errors import FovealError
from foveal.trackers.webcam.camera import Video
from foveal.trackers.webcam.child import Child
from foveal.trackers.webcam.watcher import Reading, Watcher, watch

OPEN_TIMEOUT_S = 60.0
SILENCE_S = 2.0


class LiveFeed:
    """A camera or a video in real time, read in another process. Only opening it waits."""

    def __init__(
        self, source: int | Path, face_models: Path, distance_mm: float | None, model: bytes
    ) -> None:
        self._child = Child(watch, source, face_models, distance_mm)
        self._sent = self._loaded = 0
        self._trouble = ""
        self.load(model)
        self._child.spoke.wait(OPEN_TIMEOUT_S)
        self._heard_s = time.perf_counter()
        silent = FovealError("The webcam did not start. Unplug it, plug it in and try again.")
        first = next(iter(self._child.inbox.copy()), silent)
        if isinstance(first, FovealError):
            self.close()
            raise first

    def load(self, model: bytes) -> None:
        self._child.send(model)
        self._sent += 1

    @property
    def ready(self) -> bool:
        return self._loaded == self._sent or bool(self._trouble)

    def take(self, time_s: float) -> list[tuple[float, Reading]]:
        now_s, inbox, readings = time.perf_counter(), self._child.inbox, []
        while inbox:
            message = inbox.popleft()
            if isinstance(message, FovealError):
                self._trouble = str(message)
                return [(0.0, Reading(self._trouble))]
            captured_s, self._loaded, reading = message
            self._heard_s, self._trouble = now_s, ""
            readings.append((max(now_s - captured_s, 0.0), reading))
        if not self._trouble and now_s - self._heard_s > SILENCE_S:
            self._trouble = "The camera has stopped sending pictures"
            readings.append((0.0, Reading(self._trouble)))
        return readings

    def close(self) -> None:
        self._child.close()


class SteppedFeed:
    """A video read in step with a headless run, which then repeats exactly."""

    ready = True

    def __init__(
        self, path: Path, face_models: Path, distance_mm: float | None, model: bytes
    ) -> None:
        self._watcher = Watcher(face_models, distance_mm)
        self._video = Video(path)
        self._index = -1
        self.load(model)

    def load(self, model: bytes) -> None:
        self._watcher.load(model)

    def take(self, time_s: float) -> list[tuple[float, Reading]]:
        index = int(time_s / self._video.period_s + 1e-6)
        if index <= self._index:
            return []
        self._index = index
        picture = self._video.at(index)
        reading = Reading(self._video.absence) if picture is None else self._watcher.read(picture)
        return [(max(time_s - index * self._video.period_s, 0.0), reading)]

    def close(self) -> None:
        pass
