"""The wheel, on Windows' Python under Wine."""

import json

import numpy as np
import pytest
from PIL import Image
from wine import windows_python

BINDING_AND_CLOCK = """
import ctypes, time
from foveal.app.displays.window import Window
from foveal.app.displays.openxr import binding, display, timing
window = Window(vsync=False)
made = binding.graphics_binding(egl=False)
print(type(made).__name__, bool(made.h_dc), bool(made.h_glrc))
window.close()

import xr
from types import SimpleNamespace
hz = ctypes.c_int64()
ctypes.windll.kernel32.QueryPerformanceFrequency(ctypes.byref(hz))
@xr.PFN_xrConvertWin32PerformanceCounterToTimeKHR
def convert(instance, counter, result):
    result[0] = ctypes.cast(counter, ctypes.POINTER(ctypes.c_int64))[0] * 10**9 // hz.value
    return 0
calls = SimpleNamespace(xrConvertWin32PerformanceCounterToTimeKHR=convert)
clock = timing.XrClock(SimpleNamespace(calls=calls, instance=None))
print(abs(clock.to_xr(0) - clock.origin_ns) < 1e6)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("Windows é")


@pytest.fixture(scope="module")
def python(missing, folder):
    with windows_python(missing, folder) as python:
        yield python


def test_xr_imports_and_binds_to_wgl_and_the_performance_counter(python):
    output = python("-c", BINDING_AND_CLOCK)
    assert output.split() == ["GraphicsBindingOpenGLWin32KHR", "True", "True", "True"]


def test_doctor(python):
    report = json.loads(python("-m", "foveal", "doctor", "--json"))
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ok"]
    assert "Windows" in checks["Foveal"]["detail"]
    assert checks["Window"]["status"] == "ok"
    assert checks["OpenXR"]["detail"] == "No OpenXR runtime is installed and running."


def test_a_window_draws_and_records(python):
    run = ("run", "--size", "96x108", "--frames", 12, "--tracker", "mouse", "--record", "sessions")
    (session,) = json.loads(python("-m", "foveal", *run, "--json"))["sessions"]
    summary = json.loads(python("-m", "foveal", "inspect", session, "--json"))
    assert (summary["frames"], summary["complete"]) == (12, True)


def test_the_picture_is_that_of_linux(python, folder, foveal):
    render = ("render", "--size", "160x180", "--time", 2, "-o")
    python("-m", "foveal", *render, "windows.png")
    foveal(*render, folder / "linux.png")
    windows, linux = (np.array(Image.open(folder / f"{n}.png"), int) for n in ("windows", "linux"))
    assert linux.std() > 20
    assert np.abs(windows - linux).mean() < 1
