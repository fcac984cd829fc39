"""The one clock of a run: seconds since it began."""

import time
from typing import Protocol


class Clock(Protocol):
    """`paced` is false where time steps with the frames and not with the wall."""

    paced: bool

    def now_s(self) -> float: ...


class WallClock:
    """Real time, from `perf_counter_ns`: `monotonic` ticks at 15.6 ms on Windows before 3.13."""

    paced = True

    def __init__(self) -> None:
        self.origin_ns = time.perf_counter_ns()

    def now_s(self) -> float:
        return (time.perf_counter_ns() - self.origin_ns) / 1e9


class SteppedClock:
    """Time that its owner sets, for headless runs."""

    paced = False

    def __init__(self) -> None:
        self.time_s = 0.0

    def now_s(self) -> float:
        return self.time_s
