"""The headset's own eye tracker: `XR_EXT_eye_gaze_interaction`."""

import threading
from collections import deque

import xr

from foveal.app.displays.openxr.actions import Actions
from foveal.app.displays.openxr.calls import TRACKED, read_pose
from foveal.app.displays.openxr.runtime import EYE_GAZE, Runtime
from foveal.app.displays.openxr.timing import XrClock
from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSample
from foveal.geometry import Gaze

KEPT = 2000


def require_eye_gaze(runtime: Runtime) -> None:
    """Raise `FovealError`, with the remedy, unless the headset reports gaze."""
    if runtime.has_eye_gaze:
        return
    if EYE_GAZE in runtime.extensions:
        cause = f"{runtime.name} lists {EYE_GAZE}, but reports no eye tracking on this headset"
    else:
        cause = f"{runtime.name} has no eye tracking: it lacks {EYE_GAZE}"
    raise FovealError(
        f"{cause}. Switch eye tracking on in the headset's software and restart the runtime "
        "(a Vive Pro Eye needs VIVE Console), or stream the gaze with --tracker lsl."
    )


class EyeGaze:
    """An `EyeGazePort`. It reads no gaze until a tracker has asked for it with `require`."""

    def __init__(self, actions: Actions, clock: XrClock) -> None:
        self._session, self._clock = actions.session, clock
        self._captured = xr.EyeGazeSampleTimeEXT()
        self._location = xr.SpaceLocation(next=self._captured)
        self._wanted = False
        self._samples: deque[GazeSample] = deque(maxlen=KEPT)
        self._lock = threading.Lock()
        if self._session.runtime.has_eye_gaze:
            action = actions.add("gaze", xr.ActionType.POSE_INPUT)
            actions.bind(
                "ext/eye_gaze_interaction", [(action, "/user/eyes_ext/input/gaze_ext/pose")]
            )
            self._space = actions.space(action)

    def require(self) -> None:
        require_eye_gaze(self._session.runtime)
        self._wanted = True

    def collect(self) -> None:
        """Call between frames, from any thread: many trackers are faster than the display."""
        if self._wanted:
            with self._lock:
                self._samples.append(self.sample())

    def samples(self) -> list[GazeSample]:
        """Those collected since the last call and the present one, oldest first, with repeats."""
        self.collect()
        return [self._samples.popleft() for _ in range(len(self._samples))]

    def sample(self) -> GazeSample:
        """The gaze now. Where the runtime gives no capture time, `time_s` equals `requested_s`.

        It is located in the head's space, so that no prediction of the head's pose enters it.
        """
        session, clock, location = self._session, self._clock, self._location
        asked_s = clock.now_s()
        self._captured.time = 0
        session.calls.xrLocateSpace(self._space, session.view, clock.to_xr(asked_s), location)
        valid = location.location_flags & TRACKED == TRACKED
        gaze = Gaze.towards(read_pose(location.pose).forward()) if valid else Gaze()
        time_s = clock.from_xr(self._captured.time) if self._captured.time else asked_s
        return GazeSample(time_s, clock.now_s(), gaze, valid, requested_s=asked_s)
