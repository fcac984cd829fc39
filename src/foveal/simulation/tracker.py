"""The `simulated` tracker: a simulated eye, seen through a tracker with chosen faults."""

import math
from collections import deque
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from foveal.core.gaze import GazeSample, GazeSource, Sight, TrackerContext
from foveal.geometry import Gaze
from foveal.simulation.behaviour import BLINK_S, blink_gaps_s
from foveal.simulation.eye import SimulatedEye
from foveal.trackers.registry import DelayMs


class SimulatedTracker:
    """Reports `gain` × gaze, mirrored along `flip`, and shifted right and up by `offset_deg`.

    `noise_deg` is the standard deviation on each axis. An eye that is not `attentive` ignores
    calibration targets. From `freeze_s` seconds on, the tracker repeats one gaze as valid.
    `true_gaze` is where the eye points now, without any of these faults.
    """

    name = "simulated"
    source = GazeSource.SIMULATED

    def __init__(
        self,
        context: TrackerContext,
        offset_deg: Annotated[float, Field(ge=-30, le=30)] = 0.0,
        gain: Annotated[float, Field(ge=-2, le=2)] = 1.0,
        noise_deg: Annotated[float, Field(ge=0, le=30)] = 0.1,
        latency_ms: DelayMs = 0.0,
        blinks_per_min: Annotated[float, Field(ge=0, le=6000)] = 12.0,
        flip: Literal["none", "x", "y", "xy"] = "none",
        rate_hz: Annotated[float, Field(ge=10, le=2000)] = 100.0,
        attentive: bool = True,
        freeze_s: Annotated[float, Field(ge=0)] = math.inf,
    ) -> None:
        self.delay_ms = latency_ms
        self._rng = np.random.default_rng(context.seed)
        self.true_gaze = context.headset.resting_gaze
        self._eye = SimulatedEye(self._rng, self.true_gaze, attentive)
        self._under_way = deque([self.true_gaze], maxlen=round(latency_ms * rate_hz / 1000) + 1)
        self._gain = (-gain if "x" in flip else gain, -gain if "y" in flip else gain)
        self._offset_deg = (0.8 * offset_deg, 0.6 * offset_deg)
        self._noise_deg = noise_deg
        self._blinks_per_min = blinks_per_min
        self._rate_hz = rate_hz
        self._freeze_s = freeze_s
        self._start_s: float | None = None
        self._count = 0
        self._blink_s = -math.inf
        self._next_blink_s = self._blink_gap_s()
        self._gaze = Gaze()

    def poll(self, sight: Sight) -> list[GazeSample]:
        now_s = sight.frame.time_s
        if self._start_s is None:
            self._start_s = now_s
        self._eye.see(sight)
        samples = []
        while self._start_s + (age_s := self._count / self._rate_hz) <= now_s:
            time_s = self._start_s + age_s
            self.true_gaze = self._eye.look(time_s, 1 / self._rate_hz)
            self._under_way.append(self.true_gaze)
            eye = self._under_way[0]
            valid = age_s >= self._freeze_s or self._is_open(age_s)
            if valid and age_s < self._freeze_s:
                self._gaze = Gaze(self._measured(eye, 0), self._measured(eye, 1))
            samples.append(GazeSample(time_s, now_s, self._gaze, valid))
            self._count += 1
        return samples

    def close(self) -> None:
        pass

    def _measured(self, eye: Gaze, axis: int) -> float:
        noise_deg = self._noise_deg * self._rng.standard_normal()
        return self._gain[axis] * eye[axis] + self._offset_deg[axis] + noise_deg

    def _is_open(self, age_s: float) -> bool:
        while age_s >= self._next_blink_s:
            self._blink_s = self._next_blink_s
            self._next_blink_s += self._blink_gap_s()
        return age_s - self._blink_s > BLINK_S

    def _blink_gap_s(self) -> float:
        return float(blink_gaps_s(self._rng, 1, self._blinks_per_min)[0])
