import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from sessions import Run, record, replay

from foveal.core.foveation import PRESETS
from foveal.core.frame import Button
from foveal.core.prompt import Dot, Prompt
from foveal.geometry import Gaze
from foveal.predictors.registry import DEFAULT_PREDICTOR
from foveal.recording.session import read_session
from foveal.stage import playback as playback_module
from foveal.stage.stage import Condition


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return record(tmp_path_factory.mktemp("data"))


def edited(session, folder, kind, old, new):
    path = shutil.copy(session, folder / "edited.sqlite")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(
            "UPDATE events SET json = replace(json, ?, ?) WHERE kind = ?", (old, new, kind)
        )
    return path


def test_record_replay_and_record_again_give_the_same_session(tmp_path):
    live = Run("simulated", DEFAULT_PREDICTOR)
    live.steps(20)
    live.step(Button.THREE)
    live.steps(12)
    first = live.stage.start_recording(tmp_path, "P01").path
    live.steps(60)
    live.stage.use(Condition("tracker", PRESETS["tracked"], latency_ms=30))
    live.stage.prompt = Prompt(dots=(Dot(Gaze(1, 2)),))
    live.step(Button.ONE)
    live.steps(30)
    live.stage.prompt, live.stage.playing = Prompt(curtain=True), False
    live.stage.rest_at(Gaze(1, -5), "measured")
    live.stage.use(Condition("object"))
    live.steps(10)
    live.stage.enter(live.stage.world.scene, seed=8, start=1)
    live.stage.prompt, live.stage.playing = Prompt(), True
    live.steps(40)
    live.stage.stop_recording()

    run, playback = replay(first)
    second = run.stage.start_recording(tmp_path, "P01").path
    while not playback.finished:
        run.step()
    run.stage.stop_recording()
    one, other = read_session(first), read_session(second)
    assert one.streams["observations"]["objects"].any() and not run.stage.console.notices
    for name, rows in one.streams.items():
        assert other.streams[name].tobytes() == rows.tobytes(), name
    assert other.source == "simulated" and other.foveated() == one.foveated()


def test_another_predictor_and_foveation_can_be_chosen(session):
    run, _ = replay(session, predictor="mean", foveation=PRESETS["off"])
    tick = run.steps(5)[-1]
    assert (tick.fovea, tick.foveation.mode) == (run.stage.headset.resting_gaze, "off")


@pytest.mark.parametrize("warm_up_s", [10, 0.5])
def test_seeking_shows_the_same_picture_as_playing(session, monkeypatch, warm_up_s):
    monkeypatch.setattr(playback_module, "WARM_UP_S", warm_up_s)
    run, playback = replay(session)
    shots = [run.stage.shot(run.step()) for _ in range(300)]
    for index in (30, 270, 0, 299):  # before and after the change of place
        playback.seek(index / 90)
        shot = run.stage.shot(run.step())
        assert (shot.head, shot.time_s) == (shots[index].head, shots[index].time_s)
        assert shot.fovea == shots[index].fovea or warm_up_s < index / 90
    assert shots[30].head.position != shots[270].head.position


def test_a_paced_replay_follows_the_wall_and_pauses(session):
    run, playback = replay(session, paced=True)
    run.step()
    run.index += 8  # a slow display
    assert run.step().frame.index == 9 and len(run.stage.ticks) == 10
    playback.paused = True
    run.stage.use(replace(run.stage.condition, foveation=PRESETS["off"]))
    held = run.steps(5)[-1]
    assert (held.frame.index, held.gaze_samples, held.foveation.mode) == (9, (), "off")
    playback.paused = False
    playback.seek(0)
    assert run.step().foveation.mode == "off"


def test_seeking_ends_a_recording(session, tmp_path):
    run, playback = replay(session)
    path = run.stage.start_recording(tmp_path, "P01").path
    run.steps(5)
    playback.seek(0)
    run.steps(5)
    assert len(read_session(path).streams["frames"]) == 5 and run.stage.recorder is None


@pytest.mark.parametrize(
    ("old", "new"), [('"digest": "', '"digest": "0'), ('"forest"', '"gone/barn.toml"')]
)
def test_a_changed_scene_is_told_and_the_data_still_play(session, tmp_path, old, new):
    path = edited(session, tmp_path, "scene", old, new)
    run, _ = replay(path)
    objects = [seen.objects.ravel() for tick in run.steps(300) for seen in tick.observations]
    np.testing.assert_equal(objects, read_session(session).streams["observations"]["objects"])
    (notice,) = run.stage.console.notices
    assert "picture cannot be reproduced" in notice


def test_a_session_cannot_name_code_to_run(session, tmp_path):
    (tmp_path / "mine.py").write_text("raise SystemExit('it ran')")
    spec = f'"predictor": "{(tmp_path / "mine.py").as_posix()}:Mine"'
    run, _ = replay(edited(session, tmp_path, "condition", '"predictor": "sgaze"', spec))
    foveae = [tick.fovea for tick in run.steps(50)]
    np.testing.assert_equal(
        np.float32(foveae), read_session(session).streams["frames"]["fovea_deg"][:50]
    )
    assert "recorded fovea is shown" in run.stage.console.notices[0]
