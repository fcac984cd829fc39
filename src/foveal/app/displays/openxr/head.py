"""Measures the head's pose 200 times a second, whatever the frame rate."""

import threading
import time
from collections import deque
from collections.abc import Callable

import xr

from foveal.app.displays.openxr.calls import TRACKED, XrCallError, read_pose
from foveal.app.displays.openxr.session import Session
from foveal.app.displays.openxr.timing import XrClock
from foveal.core.frame import HeadSample

PERIOD_S = 0.005
KEPT = 2000


class HeadSampler:
    """Asks for the present pose from a thread of its own, which calls `also` as often.

    Asking for past poses once a frame would need no thread, but runtimes need keep only 50 ms of
    them, and some answer with the newest pose, which makes the velocity wrong.
    """

    def __init__(self, session: Session, clock: XrClock, also: Callable[[], None]) -> None:
        self._session, self._clock, self._also = session, clock, also
        self._samples: deque[HeadSample] = deque(maxlen=KEPT)
        self._jumps_s: deque[float] = deque()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="head", daemon=True)
        self._thread.start()

    def recentre(self, xr_ns: int) -> None:
        """The tracking space jumps at that time."""
        self._jumps_s.append(self._clock.from_xr(xr_ns))

    def take(self, until_s: float) -> tuple[HeadSample, ...]:
        """The samples up to that time that have not been taken yet."""
        taken = []
        while self._samples and self._samples[0].time_s <= until_s:
            sample = self._samples.popleft()
            while self._jumps_s and self._jumps_s[0] <= sample.time_s:
                self._jumps_s.popleft()
                sample = sample._replace(continuous=False)
            taken.append(sample)
        return tuple(taken)

    def _run(self) -> None:
        session, clock = self._session, self._clock
        location = xr.SpaceLocation()
        continuous = False
        while not self._stopping:
            time.sleep(PERIOD_S - clock.now_s() % PERIOD_S)  # Event.wait is too coarse on Windows
            time_s = clock.now_s()
            try:
                session.calls.xrLocateSpace(
                    session.view, session.floor, clock.to_xr(time_s), location
                )
                self._also()
            except XrCallError:  # the frame loop's own next call reports a lost runtime
                location.location_flags = 0
            tracked = location.location_flags & TRACKED == TRACKED
            if tracked:
                self._samples.append(HeadSample(time_s, read_pose(location.pose), continuous))
            continuous = tracked

    def close(self) -> None:
        self._stopping = True
        self._thread.join()
