"""What recording costs a frame, and how a long session opens and exports."""

import sqlite3
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from foveal.analysis.behaviour import describe_behaviour
from foveal.core.foveation import PRESETS
from foveal.core.frame import Controls, Frame, Hand, HeadSample
from foveal.core.gaze import EyeDetail, GazeSample
from foveal.core.headset import HEADSETS
from foveal.core.observation import Observation, Saliency
from foveal.core.recording import Recording
from foveal.core.tick import Tick
from foveal.recording.dataframes import tables_of
from foveal.recording.exports.tidy import write_folder
from foveal.recording.reader import read_recording
from foveal.recording.recorder import Recorder
from foveal.recording.sampling import gaze_path, head_path
from foveal.recording.session import read_session
from foveal.recording.writer import COMMIT_EVERY_S
from foveal.simulation.recording import simulate_recording

FRAME_HZ = 90


def headset_ticks(recording: Recording, seconds: float) -> Iterator[Tick]:
    """Frames with all that a headset gives: 200 Hz poses, both eyes at 120 Hz, two controllers."""
    head, gaze, rng = head_path(recording), gaze_path(recording), np.random.default_rng(0)

    def due_s(index: int, rate_hz: int) -> list[float]:
        first, end = ((at * rate_hz) // FRAME_HZ + 1 for at in (index - 1, index))
        return [step / rate_hz for step in range(max(first, 0), end)]

    def sample(time_s: float, now_s: float) -> GazeSample:
        eye = EyeDetail(gaze(time_s), *rng.uniform((3, 0), (4, 1)).tolist())
        return GazeSample(time_s, now_s, eye.gaze, True, eye.gaze, now_s, eye, eye)

    for index in range(round(seconds * FRAME_HZ)):
        now_s = index / FRAME_HZ
        pose, eyes = head(now_s), HEADSETS["vive"].eyes
        heads = tuple(HeadSample(time_s, head(time_s)) for time_s in due_s(index, 200))
        hands = Controls(hands=(Hand("left", pose, pose), Hand("right", pose, pose)))
        yield Tick(
            Frame(index, now_s, now_s + 1 / FRAME_HZ, pose, eyes, heads, hands),
            now_s,
            [sample(time_s, now_s) for time_s in due_s(index, 120)],
            [Saliency(t, now_s, rng.random((24, 24), np.float32)) for t in due_s(index, 4)],
            [
                Observation(t, pose, (1, 1), rng.random((3, 3), np.float32))
                for t in due_s(index, 100)
            ],
            gaze(now_s),
            1000 / FRAME_HZ,
            gaze(now_s),
            PRESETS["off"],
            (),
        )


def _recorder(folder: Path) -> Recorder:
    return Recorder(folder, "bench", {"source": "simulated"})


def _frame_cost(folder: Path, ticks: list[Tick]) -> dict[str, float]:
    recorder, times_ms = _recorder(folder), []
    start_s = time.process_time()
    for tick in ticks:
        before = time.perf_counter()
        recorder.write(tick)
        times_ms.append((time.perf_counter() - before) * 1000)
    recorder.close()
    return {
        "median_ms": float(np.median(times_ms)),
        "p99_ms": float(np.percentile(times_ms, 99)),
        "cpu_with_writer_ms": (time.process_time() - start_s) * 1000 / len(ticks),
    }


def _growth_bytes_a_frame(folder: Path, ticks: list[Tick], rounds: int) -> float:
    """What each frame leaves behind in Python's memory, once the disk has taken it."""
    recorder, held = _recorder(folder), []
    tracemalloc.start()
    for _ in range(rounds):
        for tick in ticks:
            recorder.write(tick)
        while recorder.waiting_frames and not recorder.failure:
            time.sleep(0.01)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    recorder.close()
    return (held[-1] - held[0]) / (len(ticks) * (rounds - 1))


def long_session(folder: Path, ticks: list[Tick], repeats: int) -> Path:
    """A session that repeats the ticks, stored in blocks as small as those of a live run."""
    recorder = _recorder(folder)
    for tick in ticks:
        recorder.write(tick)
    recorder.close()
    streams, seconds = read_session(recorder.path).streams, len(ticks) / FRAME_HZ
    steps = {"frame": len(ticks), "sample": len(streams["gaze"])}
    with closing(sqlite3.connect(recorder.path)) as database, database:
        database.execute("DELETE FROM blocks")
        for repeat in range(repeats):
            blocks = []
            for name, stored in streams.items():
                rows = stored.copy()
                for field in rows.dtype.names or ():
                    if step := seconds if field.endswith("_s") else steps.get(field):
                        rows[field] += repeat * step
                parts = np.array_split(rows, round(seconds / COMMIT_EVERY_S))
                blocks.append([(name, part.tobytes()) for part in parts])
            commits = zip(*blocks, strict=True)
            database.executemany(
                "INSERT INTO blocks VALUES (?, ?)", (b for c in commits for b in c if b[1])
            )
    return recorder.path


def _reading_cost(session: Path) -> dict[str, float]:
    start_s = time.perf_counter()
    recording = read_recording(session)
    opened_s = time.perf_counter()
    write_folder(session.with_suffix(""), tables_of(recording, session), recording.settings)
    exported_s = time.perf_counter()
    describe_behaviour([recording])
    return {
        "minutes": recording.duration_s / 60,
        "size_mb": session.stat().st_size / 1e6,
        "open_s": opened_s - start_s,
        "open_and_export_csv_s": exported_s - start_s,
        "analyze_s": time.perf_counter() - exported_s,
    }


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    """A tenth of an hour and an hour, whose ratios show how the costs grow."""
    seconds = 2 if quick else 60
    source = read_recording(recording) if recording else simulate_recording(seconds)
    ticks = list(headset_ticks(source, seconds))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        figures: dict[str, Any] = {
            "input": f"{source.source} head and gaze, repeated; simulated objects and saliency",
            "frame": _frame_cost(folder, ticks),
            "growth_bytes_a_frame": _growth_bytes_a_frame(folder, ticks, 2 if quick else 5),
        }
        short, long = (
            _reading_cost(long_session(folder, ticks, n)) for n in ((1, 10) if quick else (6, 60))
        )
    ratios = {name: long[name] / short[name] for name in long}
    return figures | {"short": short, "long": long, "long_over_short": ratios}
