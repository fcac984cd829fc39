"""The main thread's time for a frame, with everything on and a driver that draws nothing.

On a real GPU, this is what decides whether a frame is late. OpenXR's own calls are not in it.
"""

import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from foveal.app.bench._tour import SCENES, Tour
from foveal.app.displays.headless import STEP_S, HeadlessDisplay
from foveal.app.launch import open_app
from foveal.core.clock import WallClock
from foveal.core.errors import FovealError
from foveal.core.headset import HEADSETS
from foveal.core.tick import Activity
from foveal.render.context import is_software
from foveal.scenes.catalog import load_scene
from foveal.stage.stage import Condition, Stage

_SETTLING_FRAMES = 30


class _PacedDisplay(HeadlessDisplay):
    """Runs at 90 Hz in real time, so that the worker threads compete as in a headset."""

    def __init__(self, tour: Tour) -> None:
        super().__init__(HEADSETS["vive"], tour.head)
        self.clock = WallClock()

    def _next_time_s(self) -> float:
        time.sleep(STEP_S - self.clock.now_s() % STEP_S)
        return self.clock.now_s()


def _visit(stage: Stage, scene: str, frames: int) -> Activity[list[float]]:
    stage.enter(load_scene(scene), seed=0)
    spent_ms = []
    for _ in range(_SETTLING_FRAMES + frames):
        tick = yield
        spent_ms.append((stage.clock.now_s() - tick.frame.time_s) * 1000)
    return spent_ms[_SETTLING_FRAMES:]


def _summary(spent_ms: list[float]) -> dict[str, float]:
    median_ms, p99_ms = np.percentile(spent_ms, [50, 99]).tolist()
    return {"median_ms": median_ms, "p99_ms": p99_ms}


def _measure_here(recording: Path | None, quick: bool) -> dict[str, Any]:
    os.environ["GALLIUM_NOOP"] = "1"
    tour = Tour(recording)
    scenes = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        open_app(_PacedDisplay(tour), "simulated") as app,
    ):
        if is_software(app.display.gl):
            raise FovealError("This software renderer cannot be told to skip its drawing.")
        stage = app.stage
        stage.use(Condition("dgaze"))
        stage.start_recording(Path(folder), "bench")
        for scene in SCENES[: 1 if quick else None]:
            scenes[scene] = app.run(_visit(stage, scene, 10 if quick else 900)) or []
        return {
            "driver": app.display.about()["gpu"],
            "head": tour.source,
            **_summary([spent for scene in scenes.values() for spent in scene]),
            "scenes": {name: _summary(spent_ms) for name, spent_ms in scenes.items()},
        }


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    # Mesa reads its switch once in a process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure_here, recording, quick).result()
