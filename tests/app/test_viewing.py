import pytest
from sessions import Run

from foveal.app.viewing import MARKER, FreeViewing
from foveal.core.frame import Button
from foveal.recording.session import read_session


def test_a_paced_recording_starts_after_the_loading_frames_and_takes_markers(tmp_path):
    run = Run(scene=None, paced=True)
    viewing = FreeViewing(run.stage, max_seconds=0.1)
    activity = viewing.activity(tmp_path, "P01")
    next(activity)
    run.stage.console.click(MARKER)
    with pytest.raises(StopIteration):
        while True:
            activity.send(run.step())
    run.stage.stop_recording()
    session = read_session(viewing.recorders[0].path)
    assert len(session.streams["frames"]) == viewing.frames == run.index - 2 == 10
    assert session.details("marker") == [{"number": 1}]


def test_the_select_button_starts_a_finished_game_again(monkeypatch):
    run = Run(paced=True)
    activity, first = FreeViewing(run.stage).activity(None, "P01"), run.stage.world
    monkeypatch.setattr(first, "finished", lambda _: True)
    next(activity)
    for _ in range(4):
        activity.send(run.step())
    assert run.stage.world is first
    activity.send(run.step(Button.SELECT))
    assert run.stage.world is not first and run.stage.world_time_s == 0
