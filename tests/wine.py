"""Windows' Python under Wine, with Foveal's wheel. `.ci/wine` sets it up."""

import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from child import LIMIT_S
from xvfb import virtual_screen

ROOT = platformdirs.user_cache_path("foveal-tests") / "wine"
CHECKOUT = Path(__file__).parents[1]


def windows_paths(*paths):
    return ";".join("Z:" + str(path).replace("/", "\\") for path in paths)


@contextmanager
def windows_python(missing, folder):
    """Gives `python(*arguments)`, which runs in `folder`, must succeed, and returns its output."""
    if not (ROOT / "site" / "requirements.txt").exists():
        missing("needs Wine: run .ci/wine")
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", folder, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "wheel")
    with virtual_screen(missing) as screen:
        environment = screen.environment() | {
            "WINEPREFIX": str(ROOT / "prefix"),
            "WINEDEBUG": "-all",
            "PYGLFW_LIBRARY": "",  # importing imgui_bundle in this process points it at Linux's
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",
            "WINEPATH": windows_paths(ROOT / "python" / "Library" / "bin"),
            "PYTHONPATH": windows_paths(folder / "wheel", ROOT / "site"),
            "FOVEAL_HOME": windows_paths(folder / "home"),
        }

        def python(*arguments):
            command = ["wine", ROOT / "python" / "python.exe", *map(str, arguments)]
            pipes = {"input": "", "capture_output": True, "encoding": "utf-8", "errors": "replace"}
            done = subprocess.run(command, env=environment, cwd=folder, timeout=LIMIT_S, **pipes)
            assert done.returncode == 0, done.stderr
            return done.stdout

        # Started by the first command, Wine's services would hold its pipes open.
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": environment}
        try:
            subprocess.run(["wineserver", "--persistent"], **quiet)
            subprocess.run(["wine", "wineboot"], **quiet)
            yield python
        finally:
            subprocess.run(["wineserver", "--kill"], **quiet)  # that of this prefix only
