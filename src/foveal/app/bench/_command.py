"""Runs `foveal` in a process of its own, start-up included."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

from foveal.core.errors import FovealError


def run_command(*arguments: str) -> dict[str, float]:
    """Its time and its largest resident size, both to within 5 ms."""
    start_s, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "foveal", *arguments]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                # On Windows, an environment's python.exe only launches the real one.
                family = [process, *(process.children() if psutil.WINDOWS else ())]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.005)
    if process.returncode:
        raise FovealError(f"A command failed. To see why, run: foveal {' '.join(arguments)}")
    return {"time_s": time.perf_counter() - start_s, "peak_memory_mb": peak / 1e6}
