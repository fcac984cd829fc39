"""`foveal predict` and `foveal evaluate`, from the file to the result."""

import io
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import psutil

from foveal.app.commands.evaluate import HEAD_ONLY, evaluate
from foveal.app.commands.predict import predict
from foveal.core.errors import FovealError
from foveal.recording.dataframes import tables_of
from foveal.recording.exports.tidy import write_file
from foveal.simulation.recording import simulate_recording


def _within_process(folder: Path, duration_s: float) -> dict[str, float]:
    """How many times faster than real time each command is on simulated CSV, without start-up."""
    path, output = folder / f"{duration_s}.csv", folder / "prediction.csv"
    write_file(path, tables_of(simulate_recording(duration_s)))
    runs = {
        f"predict_{name}": (predict, [str(path), "--predictor", name, "-o", str(output)])
        for name in ("sgaze", "dgaze", "glance")
    } | {"evaluate_six_predictors": (evaluate, [str(path)])}
    speeds = {}
    for name, (command, arguments) in runs.items():
        start_s = time.perf_counter()
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            command.main(arguments, standalone_mode=False)
        speeds[name] = duration_s / (time.perf_counter() - start_s)
    return speeds


def _whole_command(recording: Path) -> dict[str, Any]:
    """`foveal evaluate` in a process of its own, start-up included."""
    start_s, peak = time.perf_counter(), 0
    arguments = [sys.executable, "-m", "foveal", "evaluate", str(recording)]
    with psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                # On Windows, an environment's python.exe only launches the real one.
                family = [process, *process.children()]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.02)
    if process.returncode:
        raise FovealError(
            f"{recording} cannot be scored. To see why, run: foveal evaluate {recording}"
        )
    return {
        "predictors": ",".join(HEAD_ONLY),
        "time_s": time.perf_counter() - start_s,
        "peak_memory_mb": peak / 1e6,
    }


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    lengths_s = {"seconds": 5} if quick else {"minute": 60, "hour": 3600}
    with tempfile.TemporaryDirectory() as folder:
        _within_process(Path(folder), 1)  # loads the libraries and the weights
        speeds = {name: _within_process(Path(folder), s) for name, s in lengths_s.items()}
    figures = {"input": "simulated", "times_real_time": speeds}
    return figures | ({"evaluate_recording": _whole_command(recording)} if recording else {})
