"""What a 1 kHz tracker costs the frame loop, and whether its samples are used at once.

LSL listens on every network interface, so it is measured only in a private network namespace.
"""

import gc
import importlib.util
import itertools
import json
import math
import multiprocessing
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import Any

import numpy as np

from foveal.app.displays.headless import STEP_S
from foveal.calibration.fit import Correction
from foveal.core.clock import WallClock
from foveal.core.errors import FovealError
from foveal.core.frame import Frame, HeadSample
from foveal.core.frozen import find_frozen
from foveal.core.gaze import GazeSample, GazeSource, Sight, Tracker, TrackerContext
from foveal.core.headset import STANDING, headset_profile
from foveal.core.tick import Tick
from foveal.geometry import Gaze
from foveal.predictors.tracker import TrackerPredictor
from foveal.simulation.recording import simulate_recording
from foveal.stage.stage import Stage
from foveal.trackers.registry import make_tracker

RATE_HZ = 1000
STEPS = 2000
HEADSET = headset_profile("vive")
PRIVATE = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-")
STREAMS = {"one_ray": "lsl:x=0,y=1", "both_eyes": "lsl:x=0/0,y=1/1,pupil=2/2,valid=2/2"}


def _gaze(count: int) -> Gaze:
    """x counts the samples, in `STEPS` steps, and y makes a saccade about five times a second."""
    return Gaze(count % STEPS / 100, 5.0 if count // 197 % 2 else -5.0)


class _InMemory:
    """The same stream with no network."""

    name, source, delay_ms = "in-memory", GazeSource.SIMULATED, 0.0

    def __init__(self) -> None:
        self._count = 0

    def poll(self, sight: Sight) -> list[GazeSample]:
        now_s = sight.frame.time_s
        counts = range(self._count, math.floor(now_s * RATE_HZ) + 1)
        self._count = counts.stop
        return [GazeSample(count / RATE_HZ, now_s, _gaze(count)) for count in counts]

    def close(self) -> None:
        pass


def _timed(stage: Stage, frame: Frame) -> tuple[Tick, float]:
    start_s = time.perf_counter()
    tick = stage.advance(frame)
    return tick, (time.perf_counter() - start_s) * 1000


def _follow(open_tracker: Callable[[TrackerContext], Tracker], frames: int) -> dict[str, float]:
    """Steps two stages at 90 Hz: one with the tracker, calibrated and followed, and one without."""
    clock = WallClock()
    with closing(open_tracker(TrackerContext(clock, HEADSET, "headless"))) as tracker:
        plain, tracked = Stage(clock, HEADSET, None, {}), Stage(clock, HEADSET, tracker, {})
        tracked.predictor = TrackerPredictor(tracked.predictor)
        tracked.correct = Correction().apply
        costs_ms: dict[Stage, list[float]] = {plain: [], tracked: []}
        ticks = []
        gc.freeze()  # as the frame loop does
        for index in range(frames):
            time.sleep(STEP_S - clock.now_s() % STEP_S)
            now_s = clock.now_s()
            heads = (HeadSample(now_s, STANDING),)
            frame = Frame(index, now_s, now_s + STEP_S, STANDING, HEADSET.eyes, heads)
            for stage in (plain, tracked) if index % 2 else (tracked, plain):
                tick, cost_ms = _timed(stage, frame)
                costs_ms[stage].append(cost_ms)
                if tick.gaze_samples:
                    ticks.append(tick)
        gc.unfreeze()
    counts = [round(sample.gaze.x_deg * 100) for tick in ticks for sample in tick.gaze_samples]
    saccades = [
        tick
        for before, tick in itertools.pairwise(ticks)
        if tick.gaze_samples[-1].gaze.y_deg != before.gaze_samples[-1].gaze.y_deg
    ]
    ages_ms = [(t.gaze_samples[-1].arrival_s - t.gaze_samples[-1].time_s) * 1000 for t in ticks]
    # Whichever stage goes first meets cold caches, so each pair of frames has one of either order.
    added_ms = np.subtract(costs_ms[tracked], costs_ms[plain]).reshape(-1, 2).mean(axis=1)
    return {
        "samples": len(counts),
        "samples_lost": int(((np.diff(counts) - 1) % STEPS).sum()),
        "saccades": len(saccades),
        "saccades_in_that_frames_fovea": sum(
            math.dist(t.fovea, t.gaze_samples[-1].gaze) < 1 for t in saccades
        ),
        "newest_sample_age_median_ms": float(np.median(ages_ms)),
        "newest_sample_age_p99_ms": float(np.percentile(ages_ms, 99)),
        "frame_cost_median_ms": float(np.median(added_ms)),
        "frame_cost_mean_ms": float(added_ms.mean()),
    }


def _send(stop: Event) -> None:
    import pylsl

    outlet = pylsl.StreamOutlet(pylsl.StreamInfo("bench", "Gaze", 3, RATE_HZ, "double64", "bench"))
    start_s, count = time.perf_counter(), 0
    while not stop.is_set():
        time.sleep(max(0.0, start_s + count / RATE_HZ - time.perf_counter()))
        outlet.push_sample([*_gaze(count), 3.0])
        count += 1


def _over_lsl(frames: int, streams: list[str]) -> dict[str, Any]:
    spawn = multiprocessing.get_context("spawn")
    stop = spawn.Event()
    sender = spawn.Process(target=_send, args=(stop,), daemon=True)
    sender.start()
    try:
        return {
            name: _follow(partial(make_tracker, f"{STREAMS[name]},wait_s=30"), frames)
            for name in streams
        }
    finally:
        stop.set()
        sender.join()


def _in_private_network(frames: int, streams: list[str]) -> dict[str, Any]:
    if not importlib.util.find_spec("pylsl"):
        return {"skipped": "needs the lsl extra"}
    if (
        not shutil.which("unshare")
        or subprocess.run([*PRIVATE, "true"], capture_output=True).returncode
    ):
        return {"skipped": "needs Linux, iproute2 and the right to make a network namespace"}
    command = [*PRIVATE, sys.executable, "-m", __name__, str(frames), *streams]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise FovealError(f"The LSL benchmark failed. It printed:\n{done.stderr}")
    figures: dict[str, Any] = json.loads(done.stdout)
    return figures


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    frames, seconds = (30, 60) if quick else (900, 3600)
    start_s = time.perf_counter()
    simulated = simulate_recording(seconds)
    made_s, gaze = time.perf_counter(), simulated.gaze
    find_frozen(gaze.time_s, gaze.gaze_deg, gaze.valid, simulated.head.orientations)
    checked_s = time.perf_counter()
    return {
        "input": f"simulated, {RATE_HZ} Hz",
        "in_memory": _follow(lambda _: _InMemory(), frames),
        "lsl": _in_private_network(frames, list(STREAMS)[: 1 if quick else None]),
        "simulate_recording_times_real_time": seconds / (made_s - start_s),
        "find_frozen_times_real_time": seconds / (checked_s - made_s),
    }


if __name__ == "__main__":
    print(json.dumps(_over_lsl(int(sys.argv[1]), sys.argv[2:])))
