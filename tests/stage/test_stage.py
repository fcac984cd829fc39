from dataclasses import replace

import pytest
from sessions import Run

from foveal.core.errors import FovealError
from foveal.core.foveation import PRESETS
from foveal.core.frame import Button
from foveal.recording.session import read_session
from foveal.stage.stage import Condition


def test_only_another_predictor_or_fresh_drops_the_history():
    stage = Run(scene=None).stage
    first = stage.predictor
    stage.use(replace(stage.condition, foveation=PRESETS["off"]))
    assert stage.predictor is first
    stage.use(stage.condition, fresh=True)
    assert stage.predictor is not first


def test_a_predictor_that_needs_gaze_is_refused_without_a_tracker():
    stage = Run(scene=None).stage
    with pytest.raises(FovealError, match="--tracker"):
        stage.use(Condition("tracker"))
    assert stage.condition.predictor == "sgaze"


def test_added_latency_delays_the_fovea():
    run = Run(scene=None)
    run.stage.use(Condition("sgaze", latency_ms=100))
    ticks = run.steps(40)
    assert [tick.fovea for tick in ticks[9:]] == [tick.prediction for tick in ticks[:-9]]
    assert ticks[-1].fovea != ticks[-1].prediction


def test_the_world_stands_still_unless_playing():
    run = Run()
    run.steps(10)
    run.stage.playing = False
    assert run.steps(10)[-1].world_time_s == pytest.approx(0.1)


def test_a_recording_that_starts_late_holds_what_came_before(tmp_path):
    run = Run("simulated")
    run.stage.mark("calibration", accuracy_deg=0.4)
    run.stage.mark("marker")
    run.step(Button.THREE)
    run.steps(5)
    path = run.stage.start_recording(tmp_path, "P01").path
    run.step()
    run.stage.mark("last")
    run.stage.stop_recording()
    session = read_session(path)
    kinds = [event.kind for event in session.events]
    assert kinds == ["resting-gaze", "scene", "calibration", "start", "condition", "drawn", "last"]
    assert session.details("calibration") == [{"accuracy_deg": 0.4, "earlier": True}]
    assert session.details("scene")[0]["digest"] == run.stage.world.scene.digest
    assert (session.settings["tracker"], session.source) == ("simulated", "simulated")


def test_a_failing_disk_is_told_with_the_next_frame(tmp_path, monkeypatch):
    run = Run(scene=None)
    recorder = run.stage.start_recording(tmp_path, "P01")
    monkeypatch.setattr(type(recorder), "failure", "The disk is full.")
    run.steps(3)
    run.stage.stop_recording()
    assert list(run.stage.console.notices) == ["The disk is full."]
