"""Whole sittings in a real OpenXR runtime and in a real window."""

import json
from pathlib import Path

from monado import Rig, running_monado, validation_messages
from studies import write_study
from xvfb import FOVEAL, virtual_screen, wait_for

from foveal.app.displays.display import DisplayOptions
from foveal.app.sitting import open_sitting
from foveal.geometry import Pose
from foveal.study.store import Store
from foveal.study.study import load_study

# A software renderer misses frames all the time.
LENIENT = "[limits]\nmissed_frames = 1\n"


def take_part_with_controllers(path):
    """Answers 2 and then 1, with the stick and the trigger."""
    study, store = load_study(path), Store(Path(path).parent)
    options = DisplayOptions("xr", size=study.design.eye_size, adaptive=False)
    with open_sitting(study, store, "P01", {}, options) as sitting:
        rig, stage = Rig(), sitting.app.stage
        rig.head(Pose((0.0, 1.6, 0.0)))

        def scripted():
            next(sitting.activity)
            while not sitting.progress.finished:
                tick = yield
                sitting.activity.send(tick)
                text, side = stage.prompt.text, -1 if sitting.progress.attempts else 1
                if tick.frame.controls.held or not stage.prompt.curtain:
                    rig.hand("right", Pose((0.2, 1.2, -0.3)))
                elif "○" in text and "●" not in text:
                    rig.hand("right", stick=(side, 0))
                else:
                    rig.hand("right", trigger=True)

        sitting.app.run(scripted())
        sitting.activity.close()
        return stage.headset.resting_source, stage.headset.eyes[0].size


def test_a_study_is_completed_with_controllers(missing, tmp_path):
    path = write_study(tmp_path, LENIENT)
    with running_monado(missing) as monado:
        (resting, size), output = monado.call(take_part_with_controllers, str(path))
    assert validation_messages(output) == []
    assert (resting, size) == ("placed by the participant", (32, 36))
    progress = Store(tmp_path).find("P01")
    assert (progress.finished, progress.enrolment.setup.display) == (True, "xr")
    assert [attempt.chosen for attempt in progress.attempts] == [1, 0]
    assert all(attempt.response_s > 0 for attempt in progress.attempts)


def test_a_study_is_completed_with_keys(missing, tmp_path):
    path, store = write_study(tmp_path, LENIENT + '[fields]\nage = "Age"'), Store(tmp_path)
    command = ("study", "run", path, "--participant", "P01", "--out", tmp_path, "--json")
    intake = ("--consent", "--field", "age=23", "--display", "desktop")
    with virtual_screen(missing) as screen, screen.start(*FOVEAL, *command, *intake) as process:
        screen.window()

        def press():
            screen.xdotool("key", "space", "2")
            return process.poll() is not None

        wait_for(press, "the end of the study")
        result, errors = process.communicate()
    assert json.loads(result)["finished"], errors
    progress = store.find("P01")
    assert progress.enrolment.fields == {"age": "23"}
    assert [attempt.chosen for attempt in progress.attempts] == [1, 1]
