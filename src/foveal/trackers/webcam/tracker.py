"""`--tracker webcam`."""

import logging
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from foveal.core.errors import FovealError
from foveal.core.extras import require_extra
from foveal.core.gaze import GazeSample, GazeSource, Sight, TrackerContext
from foveal.geometry import Array, Gaze
from foveal.trackers.webcam.network import GazeModel
from foveal.trackers.webcam.screen import Screen

if TYPE_CHECKING:
    from foveal.trackers.webcam.watcher import Reading

log = logging.getLogger(__name__)

LASTING_S = 1.0  # a state is announced once it has lasted this long, which a blink does not


class WebcamTracker:
    """Gaze on the desktop preview, from a camera or a video file.

    `state` says what the camera sees, and `pictures` holds the network's crops. `recent` are
    the last readings with their capture times, for calibration.
    """

    name = "webcam"
    source = GazeSource.PERSON
    # In the virtual camera's degrees, three or more to a real one: half of the paper's fovea,
    # and out of reach of a network that always gives the centre.
    threshold_deg = 10.0

    def __init__(
        self,
        context: TrackerContext,
        camera: Annotated[int, Field(ge=0, le=99)] = 0,
        video: Path | None = None,
        weights: Path | None = None,
        screen_in: Annotated[float, Field(ge=7, le=100)] | None = None,
        distance_cm: Annotated[float, Field(ge=20, le=300)] | None = None,
        delay_ms: Annotated[float, Field(ge=0, le=1000)] = 50.0,
        face_models: Path | None = None,
        keep: Path | None = None,
    ) -> None:
        require_extra("webcam", "The webcam tracker", "cv2")
        if context.display == "xr":
            raise FovealError("A webcam cannot see eyes inside a headset. Add --display desktop.")
        from foveal.trackers.webcam import face_models as fetch
        from foveal.trackers.webcam.feeds import LiveFeed, SteppedFeed

        self.delay_ms, self.keep, self.participant = delay_ms, keep, context.participant
        self.base = GazeModel.read(weights).content if weights else b""
        self.needs_calibration = not self.base
        self.state = self._announced = "Starting"
        self.pictures: dict[str, Array] = {}
        self.recent: deque[tuple[float, Reading]] = deque(maxlen=128)
        self.screen: Screen | None = None
        self._screen_in = screen_in
        self._state_since_s = 0.0
        setup = fetch.face_models(face_models), distance_cm and distance_cm * 10, self.base
        if keep:
            keep.mkdir(parents=True, exist_ok=True)
        self._feed = (
            SteppedFeed(video, *setup)
            if video and not context.clock.paced
            else LiveFeed(video or camera, *setup)
        )

    def load_model(self, model: bytes) -> None:
        """Switch to a person's network or, given nothing, back to `weights`. Never waits."""
        self._feed.load(model or self.base)

    @property
    def ready(self) -> bool:
        """Whether the readings come from the network that was loaded last."""
        return self._feed.ready

    def poll(self, sight: Sight) -> list[GazeSample]:
        now_s = sight.frame.time_s
        samples = []
        for age_s, reading in self._feed.take(now_s):
            time_s = now_s - age_s
            self.recent.append((time_s, reading))
            self.screen = Screen.of(sight.frame, self._screen_in)
            gaze = self.screen.gaze_at(*reading.point_mm) if reading.point_mm else None
            samples.append(GazeSample(time_s, now_s, gaze or Gaze(), gaze is not None))
            self.pictures = {} if reading.crops is None else {"Webcam crops": reading.crops}
            state = reading.trouble or ("Tracking" if gaze else "Looking away from the window")
            if state != self.state:
                self.state, self._state_since_s = state, now_s
        if self.state != self._announced and now_s - self._state_since_s >= LASTING_S:
            self._announced = self.state
            log.info("Webcam: %s", self.state)
        return samples

    def close(self) -> None:
        self._feed.close()
