"""What `foveal doctor` looks at: graphics, the headset, trackers and extras."""

import platform
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib import metadata
from typing import TYPE_CHECKING, Literal

from foveal.core.errors import FovealError
from foveal.core.extras import require_extra
from foveal.core.folders import cache_folder, data_folder
from foveal.core.tick import Activity
from foveal.render.context import describe_gpu, is_software, offscreen_context
from foveal.trackers.registry import tracker_names

if TYPE_CHECKING:
    from foveal.app.displays.openxr.runtime import Runtime

WARM_UP_S = 1.0
MOST_MISSED = 0.01
LEAST_HEAD_HZ = 100
LEAST_VALID = 0.8

EXTRAS = {
    "lsl": ("The lsl tracker", "pylsl"),
    "webcam": ("The webcam tracker", "cv2", "torch"),
    "video": ("Video export", "av"),
    "train": ("Training", "torch"),
}


@dataclass(frozen=True)
class Finding:
    """A part is "absent" where Foveal runs without it, and "failed" where it cannot."""

    name: str
    status: Literal["ok", "warning", "absent", "failed"]
    detail: str
    remedy: str = ""


def check_installation() -> Iterator[Finding]:
    python = f"Python {platform.python_version()} on {platform.platform(terse=True)}"
    yield Finding("Foveal", "ok", f"{metadata.version('foveal')}, {python}")
    yield Finding("Folders", "ok", f"data in {data_folder()}, cache in {cache_folder()}")


def check_offscreen() -> Finding:
    """Leaves a context current, after which this thread can open no window on Linux."""
    try:
        gl = offscreen_context()
    except FovealError as error:
        return Finding("OpenGL", "failed", str(error))
    detail = "{opengl} on {gpu}".format(**describe_gpu(gl))
    if is_software(gl):
        remedy = "The CPU does the drawing: too slow for a headset. Install the GPU maker's driver."
        return Finding("OpenGL", "warning", detail, remedy)
    return Finding("OpenGL", "ok", detail)


def check_window() -> Finding:
    from foveal.app.displays.window import Window

    try:
        window = Window(vsync=False, hidden=True)
    except FovealError as error:
        return Finding("Window", "absent", str(error))
    with closing(window):
        gpu = describe_gpu(window.gl)["gpu"]
        return Finding("Window", "ok", f"{gpu}, {window.refresh_hz} Hz, {window.scale:.0%} scaling")


def check_headset(runtime: "Runtime") -> Iterator[Finding]:
    from foveal.app.displays.openxr.eye_gaze import require_eye_gaze
    from foveal.app.displays.openxr.runtime import MASK

    yield Finding("OpenXR", "ok", f"{runtime.name} {runtime.version}")
    width, height = runtime.eye_size
    yield Finding("Headset", "ok", f"{runtime.system_name}, {width}x{height} an eye")
    extensions = ", ".join(runtime.extensions)
    if MASK in runtime.extensions:
        yield Finding("Extensions", "ok", extensions)
    else:
        remedy = f"Without {MASK}, hidden pixels are shaded too. Update the runtime."
        yield Finding("Extensions", "warning", extensions, remedy)
    try:
        require_eye_gaze(runtime)
        yield Finding("Eye tracking", "ok", "the headset has it: use --tracker openxr")
    except FovealError as error:
        yield Finding("Eye tracking", "absent", str(error))


def check_extras() -> Iterator[Finding]:
    """Opens no camera, and asks nothing of the network."""
    yield Finding("Trackers", "ok", ", ".join(tracker_names()))
    for extra, (purpose, *modules) in EXTRAS.items():
        try:
            require_extra(extra, purpose, *modules)
            yield Finding(f"Extra {extra}", "ok", "installed")
        except FovealError as error:
            yield Finding(f"Extra {extra}", "absent", str(error))


def measure_rates(seconds: float) -> Activity[dict[str, float]]:
    """Counts what arrives in that time, after the scene has warmed up."""
    ready_s = (yield).frame.time_s + WARM_UP_S
    while (start_s := (yield).frame.time_s) < ready_s:
        pass
    took_s = 0.0
    frames = focused = missed = heads = gazes = valid = 0
    while took_s < seconds:
        tick = yield
        took_s = tick.frame.time_s - start_s
        frames += 1
        focused += tick.frame.focused
        missed += tick.frame.missed
        heads += len(tick.frame.head_samples)
        gazes += len(tick.gaze_samples)
        valid += sum(sample.valid for sample in tick.gaze_samples)
    return {
        "frame_hz": frames / took_s,
        "missed_fraction": missed / (frames + missed),
        "focused_fraction": focused / frames,
        "head_hz": heads / took_s,
        "gaze_hz": gazes / took_s,
        "gaze_valid_fraction": valid / max(gazes, 1),
    }


def judge_rates(rates: dict[str, float], tracked: bool) -> Iterator[Finding]:
    def finding(name: str, good: bool, detail: str, remedy: str) -> Finding:
        return Finding(name, "ok", detail) if good else Finding(name, "warning", detail, remedy)

    yield finding(
        "Focus",
        rates["focused_fraction"] == 1,
        f"in {rates['focused_fraction']:.0%} of the frames",
        "Wear the headset and close its menus, or the rates below are too low.",
    )
    yield finding(
        "Frames",
        rates["missed_fraction"] <= MOST_MISSED,
        f"{rates['frame_hz']:.1f} Hz, {rates['missed_fraction']:.1%} of refreshes missed",
        "Give a smaller --size, or lower the runtime's resolution, and close other programs.",
    )
    yield finding(
        "Head",
        rates["head_hz"] >= LEAST_HEAD_HZ,
        f"{rates['head_hz']:.0f} Hz",
        "Keep the headset in view of its tracking, and close programs that load the CPU.",
    )
    if tracked:
        yield finding(
            "Gaze",
            rates["gaze_valid_fraction"] >= LEAST_VALID,
            f"{rates['gaze_hz']:.0f} distinct samples a second, "
            f"{rates['gaze_valid_fraction']:.0%} valid",
            "Adjust the headset's fit, and run the eye tracker's own calibration.",
        )
