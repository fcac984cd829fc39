"""An hour's frames of one tiny eye, with recording, scene changes and tracker drop-outs."""

import gc
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil
from tqdm import tqdm

from foveal.app.bench._tour import SCENES, Tour
from foveal.app.displays.headless import STEP_S, HeadlessDisplay
from foveal.app.launch import open_app
from foveal.core.foveation import foveation_preset
from foveal.core.gaze import GazeSample
from foveal.core.headset import HEADSETS
from foveal.core.tick import Activity
from foveal.recording.reader import read_recording
from foveal.scenes.catalog import load_scene
from foveal.stage.stage import Condition, Stage

ROUNDS = 4
"""Each round visits all five scenes, so the memory at its end compares with the round before."""
DROP_OUT_S, DROP_OUT_EVERY_S = 3.0, 20.0


def _dropping_out(sample: GazeSample) -> GazeSample:
    lost = sample.time_s % DROP_OUT_EVERY_S > DROP_OUT_EVERY_S - DROP_OUT_S
    return replace(sample, valid=False) if lost else sample


class _Collections:
    """Times the collector, in the CPU time of the thread that it stops."""

    def __init__(self) -> None:
        self.longest_ms = 0.0
        self._began_s = 0.0

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        if phase == "start":
            self._began_s = time.thread_time()
        else:
            self.longest_ms = max(self.longest_ms, (time.thread_time() - self._began_s) * 1000)


def _soak(stage: Stage, scenes: Sequence[str], frames_each: int) -> Activity[dict[str, Any]]:
    collections, memory_mb = _Collections(), []
    sent = {"frames": 0, "gaze": 0, "head": 0, "objects": 0}
    losses = 0
    for _ in tqdm(range(ROUNDS), "Rounds", disable=None):
        for scene in scenes:
            stage.enter(load_scene(scene), seed=0)
            for frame in range(frames_each):
                if frame == 1:  # the scene's first frame is its loading pause
                    gc.callbacks.append(collections)
                tick = yield
                sent["frames"] += 1
                sent["gaze"] += len(tick.gaze_samples)
                sent["head"] += len(tick.frame.head_samples)
                sent["objects"] += len(tick.observations)
                losses += sum(event.details.get("state") == "lost" for event in tick.events)
            gc.callbacks.remove(collections)
        memory_mb.append(round(psutil.Process().memory_info().rss / 1e6, 1))
    return {
        "sent": sent,
        "gaze_losses": losses,
        "memory_mb_after_each_round": memory_mb,
        "longest_collection_ms": collections.longest_ms,
    }


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    tour = Tour(recording)
    scenes = SCENES[: 1 if quick else None]
    frames_each = 5 if quick else round(3600 / STEP_S / ROUNDS / len(scenes))
    tiny = HEADSETS["vive"].resized((16, 16))
    # The minute of head movement runs forwards and backwards, so that it never jumps.
    display = HeadlessDisplay(
        replace(tiny, eyes=tiny.eyes[:1]), lambda time_s: tour.head(abs(time_s % 120 - 60))
    )
    with tempfile.TemporaryDirectory() as folder:
        with open_app(display, "simulated") as app:
            stage = app.stage
            stage.correct = _dropping_out
            stage.use(Condition("tracker", foveation_preset("paper", blend_deg=7.0)))
            path = stage.start_recording(Path(folder), "soak").path
            result = app.run(_soak(stage, scenes, frames_each)) or {}
        session = read_recording(path)
        kept: dict[str, Any] = {
            "gaze": session.gaze,
            "head": session.head,
            "objects": session.objects,
        }
        lost = {name: result["sent"][name] - len(t.time_s if t else ()) for name, t in kept.items()}
        size_mb = path.stat().st_size / 1e6
    return {"head": tour.source, **result, "lost": lost, "session_mb": size_mb}
