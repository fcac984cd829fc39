"""How long the command takes to answer and to draw, and the memory that the app needs."""

from pathlib import Path
from statistics import median
from typing import Any

from foveal.app.bench._command import run_command


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    repeats, size = (1, ("--size", "64x64")) if quick else (5, ())
    run = ("run", "--display", "headless", *size, "--frames")
    longer = run_command(*run, "1" if quick else "30")  # also fills the caches
    return {
        "help_s": median(run_command("--help")["time_s"] for _ in range(repeats)),
        "first_frame_and_exit_s": median(run_command(*run, "1")["time_s"] for _ in range(repeats)),
        "peak_memory_mb": longer["peak_memory_mb"],
    }
