"""What the participant sees: instructions, and head-fixed targets that shrink to draw the eye."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from foveal.calibration.wording import ENGLISH, Wording, on_desktop, spelt
from foveal.core.frame import Button, Frame
from foveal.core.gaze import GazeSample, GazeSource
from foveal.core.prompt import Dot, Prompt
from foveal.core.tick import Activity
from foveal.geometry import Gaze
from foveal.stage.stage import Stage

SHOWN_S = 1.5
SETTLE_S = 0.5
SHRINK_S = 0.8
LARGE_DEG, SMALL_DEG = 1.8, 0.45
HEADSET_REACH_DEG = (16.0, 13.0)
BEGIN = "Begin"

# In shares of the reach. Each calibration layout extends the one before.
CALIBRATION_PLACES = (
    *((0, 0), (-1, 1), (1, 1), (1, -1), (-1, -1)),
    *((0, 1), (1, 0), (0, -1), (-1, 0)),
    *((-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)),
)
VALIDATION_PLACES = (
    *((-0.55, 0.9), (0.9, 0.55), (0.55, -0.9), (-0.9, -0.55)),
    *((0.15, 0.4), (0.4, -0.15), (-0.15, -0.4), (-0.4, 0.15)),
)


@dataclass(frozen=True)
class Look:
    """One showing of a target. The eye should be on it from `start_s` to `end_s`."""

    target: Gaze
    start_s: float
    end_s: float
    samples: tuple[GazeSample, ...]


def attended(stage: Stage) -> bool:
    """Whether a person is there to read and to press buttons."""
    simulated = stage.tracker is not None and stage.tracker.source == GazeSource.SIMULATED
    return stage.clock.paced and not simulated


def reach_deg(stage: Stage, frame: Frame) -> tuple[float, float]:
    """How far right and up the outermost targets lie. On the desktop they span the picture."""
    across = min(min(-eye.fov.left, eye.fov.right) for eye in frame.eyes)
    up = min(min(-eye.fov.down, eye.fov.up) for eye in frame.eyes)
    most = (40.0, 40.0) if on_desktop(stage) else HEADSET_REACH_DEG
    x_deg, y_deg = (math.degrees(math.atan(0.8 * edge)) for edge in (across, up))
    return min(x_deg, most[0]), min(y_deg, most[1])


@contextmanager
def curtained(stage: Stage) -> Iterator[None]:
    """Hide and pause the scene and take over the console; put it all back afterwards."""
    console = stage.console
    scene = stage.prompt, stage.playing, stage.interactive
    panel = console.status, console.buttons, console.locked
    stage.prompt, stage.playing, stage.interactive = Prompt(curtain=True), False, False
    console.buttons, console.locked = (), True
    try:
        yield
    finally:
        stage.prompt, stage.playing, stage.interactive = scene
        console.status, console.buttons, console.locked = panel


def ask(stage: Stage, text: str, buttons: tuple[str, ...]) -> Activity[str]:
    """Show `text` until the operator clicks a button. The participant's select is the first."""
    stage.prompt, stage.console.buttons = Prompt(spelt(stage, text), curtain=True), buttons
    while True:
        tick = yield
        clicked = [button for button in buttons if stage.console.clicked(button)]
        if clicked or Button.SELECT in tick.frame.controls.pressed:
            stage.console.buttons = ()
            return (clicked or buttons)[0]


def instruct(stage: Stage, text: str, wording: Wording = ENGLISH) -> Activity[None]:
    """Show instructions until the participant or the operator begins, if anybody is there."""
    if attended(stage):
        stage.console.status = "Waiting for the participant to begin"
        yield from ask(stage, f"{text}\n\n{wording.begin}", (BEGIN,))


def fixate(stage: Stage, at: Gaze) -> Activity[Look]:
    """Show one target. It starts again if the headset is taken off."""
    delay_s = stage.tracker.delay_ms / 1000 if stage.tracker else 0.0
    scale = 2 if on_desktop(stage) else 1  # a window shows the virtual degrees small
    onset_s, age_s = math.inf, 0.0
    samples: list[GazeSample] = []
    while age_s < SHOWN_S + delay_s:
        size = max(0.0, 1 - age_s / SHRINK_S) ** 2
        dot = Dot(at, scale * (SMALL_DEG + (LARGE_DEG - SMALL_DEG) * size))
        stage.prompt = Prompt(dots=(dot,), curtain=True)
        tick = yield
        samples += tick.gaze_samples
        if tick.frame.focused:
            onset_s = min(onset_s, tick.frame.display_time_s)
        else:
            onset_s, samples = math.inf, []
        age_s = max(0.0, tick.frame.time_s - onset_s)
    # The last tenth of a second lets samples that are still on their way arrive.
    start_s, end_s = onset_s + delay_s + SETTLE_S, onset_s + delay_s + SHOWN_S - 0.1
    return Look(at, start_s, end_s, tuple(s for s in samples if start_s <= s.time_s <= end_s))
