"""`foveal doctor`, and the messages on a machine that lacks something."""

import json
import os
import subprocess
import sys

import pytest
from xvfb import FOVEAL, virtual_screen

from foveal.app.checks import judge_rates

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="hides drivers as Linux does")

NO_RUNTIME = {"XR_RUNTIME_JSON": os.devnull}
NO_OPENGL = {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull, "MESA_GL_VERSION_OVERRIDE": "3.3"}


def run(*arguments, **environment):
    environment = os.environ | NO_RUNTIME | {"DISPLAY": ""} | environment
    return subprocess.run([*FOVEAL, *arguments], env=environment, capture_output=True, text=True)


def only_message(done):
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    (message,) = [line for line in done.stderr.splitlines() if not line.startswith("Building")]
    return message


def test_a_machine_without_a_headset_or_a_screen_works():
    done = run("doctor", "--json")
    report = json.loads(done.stdout)
    checks = {check["name"]: check for check in report["checks"]}
    assert (done.returncode, done.stderr, report["ok"], report["live"]) == (0, "", True, None)
    assert checks["OpenGL"]["status"] in ("ok", "warning")
    assert checks["Window"]["status"] == checks["OpenXR"]["status"] == "absent"
    assert "SteamVR" in checks["OpenXR"]["remedy"]


def test_doctor_fails_without_opengl_and_live_without_a_runtime():
    done = run("doctor", "--live", **NO_OPENGL)
    failed = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("failed")]
    assert (done.returncode, failed) == (1, ["OpenGL", "OpenXR"])


def test_xr_never_falls_back(missing):
    with virtual_screen(missing) as screen:
        message = only_message(run("run", "--display", "xr", "--frames", "1", DISPLAY=screen.name))
    assert "No OpenXR runtime" in message
    assert "SteamVR" in message


def test_no_screen_names_the_headless_display():
    assert "--display headless" in only_message(run("run", "--frames", "1"))


@pytest.mark.parametrize("display", ["desktop", "headless"])
def test_no_opengl(missing, display):
    with virtual_screen(missing) as screen:
        done = run("run", "--display", display, "--frames", "1", DISPLAY=screen.name, **NO_OPENGL)
    assert "OpenGL 4.1 is not available" in only_message(done)
    assert "driver" in done.stderr


def test_poor_rates_get_a_remedy():
    good = {"frame_hz": 90, "missed_fraction": 0, "focused_fraction": 1}
    good |= {"head_hz": 200, "gaze_hz": 120, "gaze_valid_fraction": 0.95}
    assert {finding.status for finding in judge_rates(good, tracked=True)} == {"ok"}
    poor = good | {"missed_fraction": 0.5, "gaze_valid_fraction": 0.2}
    assert [f.name for f in judge_rates(poor, tracked=True) if f.remedy] == ["Frames", "Gaze"]
    assert [f.name for f in judge_rates(poor, tracked=False) if f.remedy] == ["Frames"]
