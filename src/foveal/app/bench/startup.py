"""How long the command takes to answer and to draw, and the memory that the app needs."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import psutil

_COMMAND = (sys.executable, "-m", "foveal")
_RUN = ("run", "--display", "headless", "--frames")


def _time_s(*arguments: str) -> float:
    began = time.perf_counter()
    subprocess.run([*_COMMAND, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def peak_memory_mb(*arguments: str) -> float:
    """The largest resident size of the command, sampled every 10 ms."""
    peak = 0
    with psutil.Popen([*_COMMAND, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return peak / 1e6


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    repeats, size = (1, ("--size", "64x64")) if quick else (5, ())
    memory_mb = peak_memory_mb(*_RUN, "1" if quick else "60", *size)  # also fills the caches
    return {
        "help_s": median(_time_s("--help") for _ in range(repeats)),
        "first_frame_and_exit_s": median(_time_s(*_RUN, "1", *size) for _ in range(repeats)),
        "peak_memory_mb": memory_mb,
    }
