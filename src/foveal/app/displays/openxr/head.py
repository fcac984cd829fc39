"""Measures the head's pose 200 times a second, whatever the frame rate."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import xr

from foveal.app.displays.openxr.calls import TRACKED, XrCallError, read_pose
from foveal.app.displays.openxr.session import Session
from foveal.app.displays.openxr.timing import XrClock
from foveal.core.frame import HeadSample
from foveal.geometry import Pose

PERIOD_S = 0.005
HISTORY_S = 0.05
KEPT = 2000


class HeadSampler:
    """Asks for the present pose from a thread of its own, which calls `also` as often.

    It asks for past poses only to fill in when it has woken late: runtimes need keep just 50 ms of
    them, and some answer with the newest pose, which would make the velocity wrong.
    """

    def __init__(self, session: Session, clock: XrClock, also: Callable[[], None]) -> None:
        self._session, self._clock, self._also = session, clock, also
        self._samples: deque[HeadSample] = deque(maxlen=KEPT)
        self._jumps_s: deque[float] = deque()
        self._location = xr.SpaceLocation()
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
        last: HeadSample | None = None
        while not self._stopping:
            # Event.wait is too coarse for this on Windows.
            time.sleep(PERIOD_S - self._clock.now_s() % PERIOD_S)
            # The frame loop's own next call reports a lost runtime.
            with suppress(XrCallError):
                last = self._measure(last)
                self._also()

    def _measure(self, last: HeadSample | None) -> HeadSample | None:
        now_s = self._clock.now_s()
        if (pose := self._locate(now_s)) is None:
            return None
        overslept = round(min(now_s - last.time_s, HISTORY_S) / PERIOD_S) - 1 if last else 0
        for time_s in (now_s - steps * PERIOD_S for steps in range(overslept, 0, -1)):
            past = self._locate(time_s)
            if past is None or past == pose:  # the runtime has no such history
                break
            self._samples.append(HeadSample(time_s, past))
        self._samples.append(sample := HeadSample(now_s, pose, continuous=last is not None))
        return sample

    def _locate(self, time_s: float) -> Pose | None:
        session, location = self._session, self._location
        session.calls.xrLocateSpace(
            session.view, session.floor, self._clock.to_xr(time_s), location
        )
        return read_pose(location.pose) if location.location_flags & TRACKED == TRACKED else None

    def close(self) -> None:
        self._stopping = True
        self._thread.join()
