"""Whether an interval starts without a hitch, and how long a report takes."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from foveal.app.displays.display import DisplayOptions
from foveal.app.sitting import open_sitting
from foveal.core.tick import Activity
from foveal.study.observer import answers_alone
from foveal.study.store import Store
from foveal.study.study import Study, load_study

FIRST_FRAMES = 5


def _interval_frames(study: Study, folder: Path) -> dict[str, Any]:
    """Whole frames of `paper`, waiting for the GPU. The head is still, so the work is even."""
    options = DisplayOptions("headless", size=study.design.eye_size)
    intervals: list[list[float]] = []
    with open_sitting(study, Store(folder), "bench", {}, options, simulated=True) as sitting:
        app, activity = sitting.app, sitting.activity

        def timed() -> Activity[None]:
            next(activity)
            before_s = time.perf_counter()
            while not sitting.progress.finished:
                tick = yield
                app.display.gl.finish()
                now_s = time.perf_counter()
                intervals.extend([] for event in tick.events if event.kind == "interval")
                if tick.playing:
                    intervals[-1].append((now_s - before_s) * 1000)
                before_s = now_s
                activity.send(tick)

        app.run(timed())
        activity.close()
    first, rest = np.split(np.array(intervals), [FIRST_FRAMES], axis=1)
    return {
        "input": "simulated",
        "eye_size": "{}x{}".format(*study.design.eye_size),
        "intervals": len(intervals),
        "very_first_median_ms": float(np.median(first[:, 0])),
        "first_median_ms": float(np.median(first)),
        "rest_median_ms": float(np.median(rest)),
        "first_worst_ms": float(first.max()),
        "rest_worst_ms": float(rest.max()),
        "first_over_rest": float(np.median(first.mean(axis=1) / rest.mean(axis=1))),
    }


def _report(study: Study, folder: Path, participants: int) -> dict[str, Any]:
    """The whole command, from the start of Python to the page and the table."""
    rng = random.Random(0)
    people = [
        answers_alone(study.written, number, lambda *_: rng.randrange(2))
        for number in range(1, participants + 1)
    ]
    Store(folder).enrol(lambda _: people)
    outputs = ("-o", folder / "report.html", "--csv", folder / "trials.csv", "--json")
    command = [sys.executable, "-m", "foveal", "study", "report", folder, *outputs]
    start_s = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return {
        "input": "simulated",
        "participants": participants,
        "time_s": time.perf_counter() - start_s,
    }


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    size, interval_s = ((32, 32), 0.1) if quick else ((360, 400), 0.5)
    study = load_study("paper", interval_s=interval_s, eye_size=size)
    if quick:
        one = {"scenes": ("forest",), "scenes_per_participant": 1}
        written, design = (each.model_copy(update=one) for each in (study.written, study.design))
        study = Study(written, design, study.path)
    with tempfile.TemporaryDirectory() as folder:
        return {
            "interval_frames": _interval_frames(study, Path(folder, "frames")),
            "report": _report(study, Path(folder, "report"), 10 if quick else 1000),
        }
