"""Calls a test file's function in a new process, which may have its own screen and runtime."""

import os
import pickle
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

LIMIT_S = 300


def call_in_child(function, *args, python=(sys.executable,), env=None):
    """Returns what a module-level function returns, and all that its process printed."""
    with tempfile.TemporaryDirectory() as folder:
        parcel = Path(folder, "parcel")
        parcel.write_bytes(pickle.dumps((function.__code__.co_filename, function.__name__, args)))
        done = subprocess.run(
            [*python, __file__, parcel],
            env=env or os.environ,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=LIMIT_S,
        )
        assert done.returncode == 0, done.stdout
        return pickle.loads(parcel.read_bytes()), done.stdout


if __name__ == "__main__":
    parcel = Path(sys.argv[1])
    file, name, args = pickle.loads(parcel.read_bytes())
    parcel.write_bytes(pickle.dumps(runpy.run_path(file)[name](*args)))
