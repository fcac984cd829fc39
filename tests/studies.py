"""Small studies, and a sitting that is stepped by hand with no renderer."""

import tomllib
from dataclasses import replace

from foveal.core.clock import SteppedClock
from foveal.core.frame import Button, Controls, Frame, HeadSample
from foveal.core.gaze import TrackerContext
from foveal.core.headset import EYE_HEIGHT_M, headset_profile
from foveal.geometry import Pose
from foveal.stage.stage import Stage
from foveal.study.apparatus import Apparatus
from foveal.study.design import Design
from foveal.study.enrolment import earlier_progress, enrol
from foveal.study.progress import Setup
from foveal.study.runner import Runner
from foveal.study.store import Store
from foveal.study.study import load_study
from foveal.trackers.registry import make_tracker

STEP_S = 0.05
TABLES = """
[foveation]
mode = "paper"
fovea_deg = 20
blend_px = 4
periphery_scale = 0.5
[conditions.moving]
predictor = "sgaze"
[conditions.still]
predictor = "center"
[conditions.full]
foveation.mode = "off"
"""
RADIUS = """
[staircases.radius]
condition = "still"
reference = "full"
parameter = "fovea_deg"
start = 5
limit = 50
"""


def study_text(tables="", **keys):
    """A study file; `keys` are TOML values, and `None` leaves one out."""
    usual = {
        "format": 1,
        "name": '"small"',
        "eye_size": [32, 36],
        "scenes": ["forest"],
        "interval_s": 0.3,
        "gap_s": 0.5,
        "repeats": 2,
        "pairs": [["moving", "still"]],
    }
    lines = [f"{key} = {value}" for key, value in (usual | keys).items() if value is not None]
    return "\n".join(lines) + TABLES + tables


def small_design(tables="", **keys):
    return Design.model_validate(tomllib.loads(study_text(tables, **keys)))


def write_study(folder, tables="", **keys):
    path = folder / "study.toml"
    path.write_text(study_text(tables, **keys), encoding="utf-8")
    return path


def small_setup(design, **changes):
    setup = Setup(False, "xr", "vive", design.eye_size, design.interval_s, design.tracker, {})
    return replace(setup, **changes)


class HandSitting:
    """Begins or resumes `path` for P01, who keeps walking and turning."""

    def __init__(self, path, simulated=False):
        study, self.store = load_study(str(path)), Store(path.parent / "results")
        design, headset = study.design, headset_profile("vive")
        self.text, self.clock, self.ticks, self.over = design.text, SteppedClock(), [], False
        context = TrackerContext(self.clock, headset, "headless")
        trackers = {spec: make_tracker(spec, context) for spec in design.trackers}
        eyes = make_tracker("simulated", context) if simulated else None
        self.stage = Stage(self.clock, headset, next(iter(trackers.values()), eyes), {})
        setup = small_setup(design, simulated=simulated)
        self.progress = earlier_progress(self.store, design, "P01") or enrol(
            self.store, design, setup, "P01", {}
        )
        self.sessions = self.store.sessions_folder("P01")
        apparatus = Apparatus(self.stage, study, trackers, self.progress, self.sessions)
        self._activity = Runner(apparatus, design, self.store, self.progress).run()
        next(self._activity)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._activity.close()
        self.stage.stop_recording()

    def step(self, *pressed, held=(), **changes):
        now_s = self.clock.time_s = len(self.ticks) * STEP_S
        head = Pose.looking((now_s / 5, EYE_HEIGHT_M, 0.0), 20 * now_s)
        controls = Controls(frozenset((*pressed, *held)), frozenset(pressed))
        eyes, samples = self.stage.headset.eyes, (HeadSample(now_s, head),)
        frame = Frame(len(self.ticks), now_s, now_s, head, eyes, samples, controls, **changes)
        self.ticks.append(self.stage.advance(frame))
        try:
            self._activity.send(self.ticks[-1])
        except StopIteration:
            self.over = True

    def until(self, condition, **changes):
        """Step, going on from every screen that waits, until the condition or that text shows."""
        for _ in range(5000):
            text = self.stage.prompt.text
            if condition in text if isinstance(condition, str) else condition():
                return
            self.step(*[Button.SELECT] * ("trigger to go on" in text), **changes)
        raise AssertionError(f"stuck at {self.stage.prompt}")

    def press(self, *buttons):
        """Read the screen for a moment, and press the buttons in turn."""
        for _ in range(8):
            self.step()
        for button in buttons:
            self.step(button)

    def answer(self, button=Button.ONE, **changes):
        self.until(self.text.question, **changes)
        self.press(button)

    def finish(self):
        self.until(lambda: self.over)
