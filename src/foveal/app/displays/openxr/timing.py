"""Relates the runtime's times to the run's clock, and counts the refreshes that were missed."""

import ctypes
import sys
import time

import xr

from foveal.app.displays.openxr.calls import fetched
from foveal.app.displays.openxr.runtime import Runtime
from foveal.core.clock import WallClock

SYNC_EVERY_S = 1.0
SYNC_WITHIN_NS = 100_000


class XrClock(WallClock):
    """The run's clock, with conversions to and from `XrTime`."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__()
        self._runtime = runtime
        self._next_sync_s = self._xr_origin_ns = 0
        self.sync()

    def sync(self) -> None:
        """Measure the offset again now and then: a streamed headset's clock drifts."""
        if self.now_s() < self._next_sync_s:
            return
        calls = self._runtime.calls
        before_ns = after_ns = 0
        while not before_ns or after_ns - before_ns > SYNC_WITHIN_NS:  # interrupted: read again
            before_ns = time.perf_counter_ns()
            reading = _system_time()
            after_ns = time.perf_counter_ns()
        if sys.platform == "win32":
            convert = calls.xrConvertWin32PerformanceCounterToTimeKHR
        else:
            convert = calls.xrConvertTimespecTimeToTimeKHR
        system_time = convert.argtypes[1]._type_.from_buffer_copy(reading)
        xr_ns = fetched(xr.Time(), convert, self._runtime.instance, system_time).value
        self._xr_origin_ns = xr_ns - ((before_ns + after_ns) // 2 - self.origin_ns)
        self._next_sync_s = int(self.now_s() + SYNC_EVERY_S)

    def to_xr(self, time_s: float) -> int:
        return self._xr_origin_ns + round(time_s * 1e9)

    def from_xr(self, xr_ns: int) -> float:
        return (xr_ns - self._xr_origin_ns) / 1e9


def _system_time() -> "ctypes.Array[ctypes.c_int64]":
    """The clock that the runtime converts from: the performance counter, or a `timespec`."""
    reading = (ctypes.c_int64 * 2)()
    if sys.platform == "win32":
        ctypes.windll.kernel32.QueryPerformanceCounter(reading)
    else:
        reading[0], reading[1] = divmod(time.monotonic_ns(), 10**9)
    return reading


class Cadence:
    """Counts missed refreshes from the steps between predicted display times.

    A runtime that halves the rate also doubles the period that it reports, so the shortest period
    seen is taken as the display's.
    """

    def __init__(self) -> None:
        self.period_ns = 10**9
        self._last_ns: int | None = None

    def missed(self, display_ns: int, period_ns: int, visible: bool) -> int:
        """Refreshes since the frame before. Runtimes slow down a hidden app, which misses none."""
        if period_ns > 0:
            self.period_ns = min(self.period_ns, period_ns)
        last_ns, self._last_ns = self._last_ns, display_ns if visible else None
        if last_ns is None or not visible:
            return 0
        return max(0, round((display_ns - last_ns) / self.period_ns) - 1)

    def interrupt(self) -> None:
        """The time until the next frame is not the frame loop's."""
        self._last_ns = None
