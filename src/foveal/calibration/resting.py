"""A person's resting gaze, measured without a tracker."""

import math

from foveal.calibration.profiles import RestingGaze, load_profile, save_profile
from foveal.calibration.targets import attended, curtained, instruct
from foveal.calibration.wording import ENGLISH, Wording, on_desktop, spelt
from foveal.core.frame import Button
from foveal.core.prompt import Dot, Prompt
from foveal.core.tick import Activity
from foveal.geometry import Gaze
from foveal.stage.stage import Stage

SPEED_DPS = 8.0
LIMIT_DEG = 35.0
MARKER_DEG = 0.8
STILL_DPS = 20.0
START_DEG = (3.0, 6.0)
SOURCE = "placed by the participant"


def resting_device(stage: Stage) -> str:
    """The name that it is stored under: it depends on how the display sits before the eyes."""
    return f"resting-{'desktop' if on_desktop(stage) else stage.headset.name}"


def restore_resting_gaze(stage: Stage, participant: str) -> bool:
    """Use the person's stored resting gaze, and say whether there was one."""
    stored = load_profile(participant, resting_device(stage), RestingGaze)
    if stored:
        stage.rest_at(stored.gaze, f"{SOURCE} in an earlier run")
    return stored is not None


def measure_resting_gaze(
    stage: Stage, participant: str | None = None, wording: Wording = ENGLISH
) -> Activity[Gaze]:
    """The person places a marker twice, from opposite sides, so that its start does not bias it.

    The mean is put to use and stored. With nobody there, the headset's own is returned.
    """
    rest = stage.headset.resting_gaze
    if not attended(stage):
        return rest
    with curtained(stage):
        yield from instruct(stage, wording.resting, wording)
        placed: list[Gaze] = []
        for side in (1, -1):
            stage.console.status = f"Resting gaze: marker {len(placed) + 1} of 2"
            start = Gaze(rest.x_deg + side * START_DEG[0], rest.y_deg + side * START_DEG[1])
            placed.append((yield from _place(stage, start, wording)))
    gaze = Gaze(*((a + b) / 2 for a, b in zip(*placed, strict=True)))
    stage.rest_at(gaze, SOURCE)
    stage.console.tell(
        f"Resting gaze is {gaze.x_deg:.1f}° right and {gaze.y_deg:.1f}° up; "
        f"the two markers were {math.dist(*placed):.1f}° apart."
    )
    if participant:
        save_profile(participant, resting_device(stage), RestingGaze(gaze=gaze))
    return gaze


def _place(stage: Stage, at: Gaze, wording: Wording) -> Activity[Gaze]:
    """Nothing else is shown, as it would give the eyes something to judge by."""
    caption, last_s = "", math.inf
    while True:
        stage.prompt = Prompt(
            caption=spelt(stage, caption), dots=(Dot(at, MARKER_DEG),), curtain=True
        )
        tick = yield
        controls = tick.frame.controls
        step_deg = SPEED_DPS * min(max(tick.frame.time_s - last_s, 0.0), 0.1)
        last_s, held = tick.frame.time_s, controls.held | controls.pressed
        x_deg = at.x_deg + step_deg * ((Button.RIGHT in held) - (Button.LEFT in held))
        y_deg = at.y_deg + step_deg * ((Button.UP in held) - (Button.DOWN in held))
        if math.hypot(x_deg, y_deg) < LIMIT_DEG:
            at = Gaze(x_deg, y_deg)
        if Button.SELECT in controls.pressed:
            if all(math.hypot(*seen.head_velocity_dps) < STILL_DPS for seen in tick.observations):
                return at
            caption = wording.keep_still
