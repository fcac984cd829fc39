import json
from dataclasses import replace

import pytest
from eyes import idle, play, stage_with

from foveal.calibration.fit import CalibrationError
from foveal.calibration.procedure import Calibration, Plan, check_drift, ensure_calibrated
from foveal.calibration.profiles import Profile, delete_profiles, load_profile, profile_path
from foveal.calibration.resting import measure_resting_gaze, restore_resting_gaze
from foveal.calibration.upkeep import keep_calibrated
from foveal.calibration.wording import Wording
from foveal.core.errors import FovealError
from foveal.core.frame import Button, Controls
from foveal.core.prompt import Prompt
from foveal.geometry import Gaze, Pose
from foveal.recording.session import read_session

OFF = "simulated:offset_deg=3,gain=0.9"
FIVE = Plan(points=5)
SELECT = {"controls": Controls(pressed=frozenset({Button.SELECT}))}


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FOVEAL_HOME", str(tmp_path))


def kinds(events):
    return [e.kind for e in events if e.kind.startswith(("calibration", "validation", "drift"))]


def operator(stage, *clicks, before_click=lambda button: None):
    """Clicks Begin whenever it shows, and each of `clicks` in turn when it does."""
    waiting = list(clicks)

    def script():
        if "Begin" in stage.console.buttons:
            stage.console.click("Begin")
        elif waiting and waiting[0] in stage.console.buttons:
            before_click(waiting[0])
            stage.console.click(waiting.pop(0))

    return script


def distract(stage, when):
    """The eye looks 8° too far right while `when(status)` holds."""
    poll = stage.tracker.poll

    def astray(sight):
        shift = 8 * when(stage.console.status)
        return [replace(s, gaze=Gaze(s.gaze.x_deg + shift, s.gaze.y_deg)) for s in poll(sight)]

    stage.tracker.poll = astray


def test_a_stored_profile_is_validated_and_copied_into_the_session(tmp_path):
    stage = stage_with(OFF)
    assert kinds(play(stage, ensure_calibrated(stage, "P01", FIVE))[1]) == [
        "calibration",
        "calibration-attempt",
    ]
    stage = stage_with(OFF, seed=1)
    stage.prompt, stage.console.buttons = Prompt("before"), ("Stop",)
    outcome, events = play(stage, ensure_calibrated(stage, "P01"))
    assert kinds(events) == ["validation", "calibration"]
    assert outcome.validation.accuracy_deg < 0.5
    assert (stage.prompt.text, stage.console.buttons, stage.playing) == ("before", ("Stop",), True)
    path = stage.start_recording(tmp_path, "P01").path
    play(stage, idle(3))
    stage.stop_recording()
    assert (
        read_session(path).settings["calibration"]
        == load_profile("P01", "simulated", Profile).summary()
    )


def test_a_stored_profile_that_no_longer_fits_is_never_used():
    stage = stage_with(OFF)
    play(stage, ensure_calibrated(stage, "P01", FIVE))
    stage = stage_with("simulated:attentive=no")
    with pytest.raises(CalibrationError, match="did not follow"):
        play(stage, ensure_calibrated(stage, "P01"))
    assert stage.correct is None
    stage = stage_with("simulated:offset_deg=-3")
    outcome, events = play(stage, ensure_calibrated(stage, "P01", FIVE))
    assert [e.details["passed"] for e in events if "passed" in e.details] == [False, True]
    assert outcome.profile == load_profile("P01", "simulated", Profile)


def test_the_delay_is_stored_and_comes_back():
    first, second = (
        stage_with("simulated:latency_ms=50", person=True),
        stage_with("simulated", person=True),
    )
    for stage in (first, second):
        play(stage, ensure_calibrated(stage, "P01", FIVE), operator(stage, "Accept"))
    assert second.tracker.delay_ms == second.about["calibration"]["delay_ms"] == 50


@pytest.mark.parametrize("points", [5, 9])
def test_a_missed_point_is_shown_again_by_itself(points):
    stage = stage_with(OFF)
    distract(stage, lambda status: status.startswith("Calibrating: target 3,"))
    outcome, _ = play(stage, ensure_calibrated(stage, None, Plan(points)))
    assert outcome.missed == ()
    assert outcome.validation.accuracy_deg < 0.3


@pytest.mark.parametrize("repeat", ["Repeat C", "Repeat 2"])
def test_the_operator_repeats_one_point(repeat):
    stage, clicked = stage_with(OFF, person=True), []
    distract(stage, lambda status: "target C" in status and not clicked)

    def note(button):
        clicked.append((stage.console.status, profile_path("P01", "simulated").exists()))

    calibration = Calibration(stage, "P01", FIVE)
    assert play(stage, calibration.run(), operator(stage, repeat, "Accept", before_click=note))[0]
    assert "from target C" in clicked[0][0]
    assert [stored for _, stored in clicked] == [False, True]
    assert calibration.outcome.summary()["repeats"] == 1
    assert stage.console.pictures["Calibration"].shape == (560, 640, 3)


@pytest.mark.parametrize("choice, used", [("Use anyway", True), ("Give up", False)])
def test_a_failure_is_never_stored(choice, used):
    stage = stage_with(OFF, person=True)
    calibration = Calibration(stage, "P01", Plan(5, threshold_deg=0.01))
    assert play(stage, calibration.run(), operator(stage, choice))[0] == used
    assert (stage.correct is not None) == used
    assert not used or not stage.about["calibration"]["validation"]["passed"]
    assert not profile_path("P01", "simulated").exists()


def test_a_learnt_network_is_stored_only_on_a_pass_and_put_back_after_a_failure(monkeypatch):
    stage, loaded = stage_with("simulated"), []
    stage.tracker.load_model = loaded.append
    for model, threshold_deg in ((b"\xffgood", 1), (b"bad", 0.001)):

        def learn(stage, model=model):
            yield
            return model

        monkeypatch.setattr("foveal.calibration.webcam.learn_eyes", learn)
        play(stage, Calibration(stage, "P01", Plan(threshold_deg=threshold_deg)).run())
    assert loaded == [b"\xffgood", b"bad", b"\xffgood"]
    assert load_profile("P01", "simulated", Profile).model == b"\xffgood"
    assert "model" not in stage.about["calibration"]


def test_a_target_starts_again_after_the_headset_was_off():
    stage = stage_with("simulated")
    distract(stage, lambda _: 1 < stage.clock.time_s < 5)
    drift, _ = play(stage, check_drift(stage), lambda: {"focused": not 1 < stage.clock.time_s < 5})
    assert drift.passed
    assert stage.clock.time_s > 6.5


def test_upkeep_validates_when_the_headset_returns_and_checks_drift_on_request():
    stage = stage_with(OFF)
    play(stage, ensure_calibrated(stage, "P01", FIVE))
    stage, frames = stage_with(OFF), iter(range(10**6))

    def script():
        n = next(frames) if stage.playing else -1
        if n == 60:
            stage.console.click("Drift check")
        return {"focused": not 10 < n < 20}

    result, events = play(stage, keep_calibrated(stage, "P01", idle(90)), script)
    assert result == "done"
    assert kinds(events) == ["validation", "calibration"] * 2 + ["drift-check"]


@pytest.mark.parametrize(
    "participant, person, calibrates",
    [(None, True, False), ("P01", False, False), ("P01", True, True)],
)
def test_only_a_named_person_is_calibrated_unasked(participant, person, calibrates):
    stage = stage_with(OFF, person=person)
    play(stage, keep_calibrated(stage, participant, idle(5)), operator(stage, "Accept"))
    assert (stage.correct is not None) == calibrates


def test_resting_gaze_is_placed_used_and_stored():
    stage, aim, texts = stage_with(None, person=True), Gaze(2, -9), set()

    def participant():
        texts.add(stage.prompt.text)
        if not stage.prompt.dots:
            return SELECT
        x_deg, y_deg = (a - b for a, b in zip(aim, stage.prompt.dots[0].at, strict=True))
        wants = {Button.RIGHT: x_deg, Button.LEFT: -x_deg, Button.UP: y_deg, Button.DOWN: -y_deg}
        held = frozenset(button for button, gap_deg in wants.items() if gap_deg > 0.1)
        return {"controls": Controls(held)} if held else SELECT

    wording = Wording(resting="Geradeaus {x}", begin="Los")
    gaze, _ = play(stage, measure_resting_gaze(stage, "P01", wording), participant)
    assert gaze == stage.headset.resting_gaze == pytest.approx(aim, abs=0.1)
    assert "Geradeaus {x}\n\nLos" in texts
    later = stage_with(None)
    assert not restore_resting_gaze(later, "P02")
    assert restore_resting_gaze(later, "P01")
    assert later.headset.resting_gaze == gaze


def test_a_marker_is_not_accepted_while_the_head_turns():
    stage = stage_with(None, person=True)

    def turning():
        time_s = stage.clock.time_s
        head = {"head": Pose.looking((0, 1.6, 0), 60 * min(time_s, 2))}
        return head | (SELECT if time_s > 0.5 else {})

    play(stage, measure_resting_gaze(stage), turning)
    assert stage.clock.time_s > 2


@pytest.mark.parametrize("participant", ["../../up", "CON", "José"])
def test_profiles_stay_in_their_folder_and_can_be_deleted(tmp_path, participant):
    stage = stage_with(None, person=True)
    for each in (participant, "P02"):
        play(stage, measure_resting_gaze(stage, each), lambda: SELECT)
    (deleted,) = delete_profiles(participant)
    assert deleted.parent.parent == tmp_path / "data" / "profiles"
    assert [path.parent.name for path in tmp_path.rglob("*.json")] == ["P02"]
    assert delete_profiles(participant) == []


@pytest.mark.parametrize(
    "text, words",
    [
        (json.dumps({"version": 2}), "format version 2"),
        *((t, "damaged") for t in ("", "[]", '{"version": 1}')),
    ],
)
def test_a_newer_or_damaged_profile_is_refused(text, words):
    path = profile_path("P01", "openxr")
    path.parent.mkdir(parents=True)
    path.write_text(text)
    with pytest.raises(FovealError, match=words):
        load_profile("P01", "openxr", Profile)
