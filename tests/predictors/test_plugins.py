import hashlib

import pytest
import sessions
from rough import batch, rough_recording

from foveal.core.errors import FovealError
from foveal.core.observation import FollowsGaze
from foveal.geometry import Gaze
from foveal.predictors.registry import describe_predictor, make_predictor, predictor_names

SOURCE = """
class Lean:
    def observe(self, observation):
        self.velocity = observation.head_velocity_dps

    def predict(self, horizon_ms):
        return [0.1 * v for v in self.velocity]

class Scaled(Lean):
    def __init__(self, resting_gaze, weights):
        self.answer = resting_gaze.x_deg + float(weights), 500

    def predict(self, horizon_ms):
        return self.answer

class Follower(Lean):
    gaze_state, x = "tracking", 0

    def observe_gaze(self, sample):
        self.x += 0.01

    def predict(self, horizon_ms):
        return self.x, 0

class Broken(Lean):
    def predict(self, horizon_ms):
        return 1 / 0

class Mute:
    pass
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "mine.py"
    path.write_bytes(SOURCE.encode())
    return path


def test_two_methods_are_enough_for_a_session_and_the_commands(file, tmp_path, foveal):
    spec = f"{file}:Lean"
    path = sessions.record(tmp_path, 60, predictor=spec)
    assert spec in foveal("evaluate", path, "--predictor", f"{spec},mean").stdout
    foveal("predict", path, "--predictor", spec, "-o", tmp_path / "out.csv")
    assert float((tmp_path / "out.csv").read_text().splitlines()[5].split(",")[1]) > 3
    about = describe_predictor(make_predictor(spec, Gaze()))
    assert about["name"] == "mine.py:Lean"
    assert about["sha256"] == hashlib.sha256(SOURCE.encode()).hexdigest()


def test_an_entry_point_adds_a_name(file, tmp_path, monkeypatch):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[foveal.predictors]\nlean = mine:Lean\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "lean" in predictor_names()
    assert batch("lean", rough_recording()).std() > 0.1


def test_absurd_answers_are_tamed(file, caplog):
    assert make_predictor(f"{file}:Scaled:2", Gaze(1.0, 0.0)).predict(0) == (3, 80)
    assert make_predictor(f"{file}:Scaled:nan", Gaze(1.0, 0.0)).predict(0) == (1, 0)
    assert "resting gaze stands in" in caplog.text


def test_a_follower_of_gaze_gets_each_sample_once(file):
    assert not isinstance(make_predictor(f"{file}:Lean", Gaze()), FollowsGaze)
    recording = rough_recording()
    arrived = (recording.gaze.arrival_s <= recording.duration_s).sum()
    assert batch(f"{file}:Follower", recording)[-1, 0] == pytest.approx(arrived / 100)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Broken", r"mine.py, line 27: ZeroDivisionError"),
        ("Mute", "is not a predictor"),
        ("Scaled", "missing 1 required"),
        ("Lean:some.weights", "takes no weights"),
    ],
)
def test_a_faulty_plugin_gets_one_message(file, name, message):
    with pytest.raises(FovealError, match=message):
        make_predictor(f"{file}:{name}", Gaze()).predict(0)
