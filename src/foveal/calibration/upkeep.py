"""Keeps a tracker calibrated while another activity runs."""

from foveal.calibration.procedure import (
    Calibration,
    can_calibrate,
    check_drift,
    ensure_calibrated,
    profile_in_use,
)
from foveal.calibration.profiles import profile_path
from foveal.calibration.resting import restore_resting_gaze
from foveal.calibration.targets import attended
from foveal.core.gaze import GazeSource
from foveal.core.interleave import interleaved
from foveal.core.tick import Activity, Result, Tick
from foveal.stage.stage import Stage

ANONYMOUS = "anonymous"
CALIBRATE, DRIFT = "Calibrate", "Drift check"


def keep_calibrated(
    stage: Stage, participant: str | None, activity: Activity[Result]
) -> Activity[Result]:
    """Run `activity`, and pause it to validate whenever the headset is put back on.

    Before it begins, a stored profile is validated, and a named person who has none is calibrated.
    """
    tracker, console = stage.tracker, stage.console
    if participant:
        restore_resting_gaze(stage, participant)
    if tracker is None or not can_calibrate(stage):
        return (yield from activity)
    real = tracker.source == GazeSource.PERSON
    whose = participant or (ANONYMOUS if real else None)
    stored = whose is not None and profile_path(whose, tracker.name).exists()
    wanted = stored or participant or getattr(tracker, "needs_calibration", False)
    if (wanted and attended(stage)) or (stored and not real):
        yield from ensure_calibrated(stage, whose)
    elif real:
        console.tell(f"The {tracker.name} tracker's gaze is used as it is, with no calibration.")
    console.buttons += (CALIBRATE, DRIFT)
    worn = True

    def look_after(tick: Tick) -> Activity[None]:
        nonlocal worn
        returned, worn = tick.frame.focused and not worn, tick.frame.focused
        if console.clicked(CALIBRATE):
            yield from Calibration(stage, whose).run()
        elif console.clicked(DRIFT):
            yield from check_drift(stage)
        elif returned and profile_in_use(stage):
            yield from ensure_calibrated(stage, whose)

    return (yield from interleaved(activity, look_after))
