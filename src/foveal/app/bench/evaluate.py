"""`foveal predict` and `foveal evaluate`, from the file to the result."""

import io
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from foveal.app.bench._command import run_command
from foveal.app.commands.evaluate import HEAD_ONLY, evaluate
from foveal.app.commands.predict import predict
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


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    lengths_s = {"seconds": 5} if quick else {"minute": 60, "hour": 3600}
    with tempfile.TemporaryDirectory() as folder:
        _within_process(Path(folder), 1)  # loads the libraries and the weights
        speeds = {name: _within_process(Path(folder), s) for name, s in lengths_s.items()}
    figures: dict[str, Any] = {"input": "simulated", "times_real_time": speeds}
    if recording:
        whole = run_command("evaluate", str(recording))
        figures["evaluate_recording"] = {"predictors": ",".join(HEAD_ONLY), **whole}
    return figures
