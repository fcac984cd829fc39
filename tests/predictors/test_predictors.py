import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import sessions
from rough import batch, cut, live_observations, rough_recording, streamed

from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSample
from foveal.core.observation import NO_OBJECTS, Observation, Saliency
from foveal.features.timeline import Timeline
from foveal.geometry import Gaze, Pose
from foveal.predictors.registry import DEFAULT_PREDICTOR, describe_predictor, make_predictor
from foveal.predictors.weights import BUNDLED, bundled_weights
from foveal.recording.reader import read_recording

HEAD_ONLY = ["center", "mean", "object", "sgaze", "dgaze", "glance"]
ALL = [*HEAD_ONLY, "hold", "dgaze-et", "glance-et"]
NETWORKS = ["dgaze", "glance", "dgaze-et", "glance-et"]
REST = Gaze(0.0, -2.0)
# Rounding may tip an 8-bit activation over, by one step.
SAME_DEG = 0.01


@pytest.fixture(scope="module")
def rough():
    return rough_recording()


def steady(steps=100, velocity=(0.0, 0.0), objects=NO_OBJECTS, gaze=None):
    for time_s in np.arange(steps) / 100:
        sample = gaze and GazeSample(time_s, time_s, gaze)
        yield Observation(time_s, Pose(), velocity, objects, sample)


@pytest.mark.parametrize("name", ALL)
def test_cutting_a_recording_short_changes_no_earlier_prediction(name, rough):
    short = batch(name, cut(rough, 5.37), 150)
    assert len(short) == 538
    assert short == pytest.approx(batch(name, rough, 150)[:538], abs=SAME_DEG)


@pytest.mark.parametrize("name", ALL)
def test_only_predictors_with_a_tracker_see_the_gaze(name, rough):
    other = replace(rough, gaze=replace(rough.gaze, gaze_deg=5 - rough.gaze.gaze_deg))
    assert np.array_equal(batch(name, other), batch(name, rough)) == (name in HEAD_ONLY)


@pytest.mark.parametrize("name", ALL)
def test_live_and_batch_predictions_agree(name, rough):
    live = streamed(name, live_observations(rough), rough.resting_gaze, 130)
    assert live == pytest.approx(batch(name, rough, 130), abs=SAME_DEG)


@pytest.mark.parametrize("name", ["sgaze", "dgaze", "glance"])
def test_a_session_predicts_the_same_live_replayed_and_in_batch(name, tmp_path):
    run = sessions.Run("simulated", name)
    path = run.stage.start_recording(tmp_path, "P01").path
    ticks = run.steps(120)
    run.stage.stop_recording()
    live = np.array([tick.prediction for tick in ticks])
    assert np.ptp(live[:, 0]) > 1
    again, _ = sessions.replay(path)
    assert [tick.prediction for tick in again.steps(119)] == pytest.approx(live[:119], abs=SAME_DEG)
    steps = [round(tick.observations[-1].time_s * 100) for tick in ticks]
    at_once = batch(name, read_recording(path), ticks[0].horizon_ms)[steps]
    assert at_once == pytest.approx(live, abs=0.05)  # sessions keep single precision


def test_in_a_live_scene_an_animal_crossing_the_view_pulls_dgaze_towards_it(monkeypatch):
    monkeypatch.setattr(sessions, "turning_head", lambda _: Pose((0.0, 1.65, 0.0)))
    run = sessions.Run(predictor="dgaze")
    observations = []
    for _ in range(900):
        run.stage.world_time_s += 0.05  # so that the herd gets somewhere
        observations += run.step().observations
    alone = [replace(observation, objects=NO_OBJECTS) for observation in observations]
    pull = (streamed("dgaze", observations, REST) - streamed("dgaze", alone, REST))[:, 0]
    x_deg = np.array([observation.objects[0, 0] for observation in observations])
    near = np.abs(x_deg) < 20
    assert x_deg[near].min() < -5 and x_deg[near].max() > 5
    assert np.corrcoef(x_deg[near], pull[near])[0, 1] > 0.5


@pytest.mark.parametrize("name", ["sgaze", "dgaze", "glance"])
@pytest.mark.parametrize("axis", [0, 1])
def test_gaze_leads_the_way_the_head_turns(name, axis):
    ends = [
        streamed(name, steady(velocity=(v * (1 - axis), v * axis)), REST)[-1] for v in (-20.0, 20.0)
    ]
    assert ends[1][axis] - ends[0][axis] > 2


@pytest.mark.parametrize("name", ["mean", "object", "sgaze", "dgaze", "glance"])
def test_predictions_follow_the_resting_gaze(name):
    low, high = (streamed(name, steady(), Gaze(x, y)) for x, y in ((0.0, -12.0), (2.0, -2.0)))
    assert high - low == pytest.approx(np.tile([2, 10], (100, 1)), abs=SAME_DEG)
    assert np.abs(high - (2, -2)).max() < 4  # from the very first step


@pytest.mark.parametrize("name", ALL)
def test_faulty_input_never_puts_the_fovea_somewhere_absurd(name, rough):
    assert np.abs(batch(name, rough)).max() <= 60
    nan, time_s = float("nan"), 0.0
    faults = [
        {"objects": np.full((3, 3), nan)},
        {"head_velocity_dps": (nan, nan), "head_travel_mps": (nan, nan, nan)},
        {"head_velocity_dps": (700.0, -700.0)},
        {"gaze": GazeSample(time_s, time_s, Gaze(nan, nan))},
        {"saliency": Saliency(time_s, time_s, np.full((24, 24), nan))},
        {"head": None},
    ]
    faulty = [replace(o, **fault) for fault in faults for o in steady(20)]
    gaze = streamed(name, [*faulty, *steady(2500)], REST)
    assert np.abs(gaze).max() <= 50
    assert gaze[-1] == pytest.approx(streamed(name, steady(2500), REST)[-1], abs=1)


def test_dgaze_interpolates_between_its_two_nearest_networks(rough):
    assert bundled_weights("dgaze").card.horizons_ms == list(range(0, 1001, 100))
    earlier, between, later = (batch("dgaze", rough, ms) for ms in (200, 230, 300))
    assert np.abs(earlier - later).max() > 0.1
    assert between == pytest.approx(0.7 * earlier + 0.3 * later, abs=1e-4)


@pytest.mark.parametrize("name", ["dgaze", "glance"])
def test_without_gaze_the_tracked_model_becomes_the_head_only_one(name, rough):
    tracked, head_only = batch(f"{name}-et", rough), batch(name, rough)
    assert tracked[545:600] == pytest.approx(head_only[545:600], abs=1e-6)
    assert np.abs(tracked[620:] - head_only[620:]).mean() > 0.5


def test_glance_et_reports_its_state_and_takes_the_newest_sample_ahead_of_the_grid():
    predictor = make_predictor("glance-et", REST)
    for observation in steady(gaze=Gaze(10.0, 5.0)):
        predictor.observe(observation)
        predictor.observe_gaze(observation.gaze)
    assert predictor.predict(0) == pytest.approx((10, 5), abs=0.5)
    predictor.observe_gaze(GazeSample(0.995, 0.995, Gaze(-10.0, 5.0)))
    assert predictor.predict(0) == pytest.approx((-10, 5), abs=0.5)
    states = [predictor.gaze_state]
    for time_s in (1.2, 1.5):
        predictor.observe(replace(observation, time_s=time_s))
        states.append(predictor.gaze_state)
    assert states == ["tracking", "holding", "lost"]


def rewritten(tmp_path, model, graphs_of=None, **card):
    """A copy of bundled weights with a changed card, or with another model's graphs."""
    path = tmp_path / "changed.weights"
    with (
        zipfile.ZipFile(BUNDLED / f"{graphs_of or model}.weights") as old,
        zipfile.ZipFile(path, "w") as new,
    ):
        fields = bundled_weights(model).card.model_dump(mode="json") | card
        for name in old.namelist():
            new.writestr(name, json.dumps(fields) if name == "card.json" else old.read(name))
    return f"{model}:{path}"


def test_wrong_weights_are_refused_at_the_start(tmp_path):
    (tmp_path / "cut").write_bytes((BUNDLED / "glance.weights").read_bytes()[:5000])
    cases = [
        (lambda: f"dgaze:{BUNDLED / 'glance.weights'}", "holds weights for glance, not for dgaze"),
        (lambda: f"glance:{tmp_path / 'absent'}", "no weights file"),
        (lambda: f"glance:{tmp_path / 'cut'}", "is damaged"),
        (lambda: rewritten(tmp_path, "glance", format=2), "newer Foveal"),
        (lambda: rewritten(tmp_path, "glance", "glance-et"), "do not fit a glance model"),
        (lambda: rewritten(tmp_path, "dgaze", "glance"), "do not fit a dgaze model"),
        (lambda: "center:some.weights", "takes no weights"),
        (lambda: "glanse", "Did you mean 'glance'"),
    ]
    for spec, message in cases:
        with pytest.raises(FovealError, match=message):
            make_predictor(spec(), REST)


@pytest.mark.parametrize("name", NETWORKS)
def test_bundled_models_say_what_they_are(name, foveal):
    about = describe_predictor(make_predictor(name, REST))
    assert about["bundled"] and len(about["sha256"]) == 64
    assert "objects are invented" in about["trained_on"]
    assert foveal("models", "list", name).stdout == (BUNDLED / f"{name}.md").read_text("utf-8")


def test_the_default_is_the_better_head_only_model(foveal):
    listed = json.loads(foveal("models", "list", "--json").stdout)["models"]
    for test in listed["glance"]["figures"]:
        errors = {n: listed[n]["figures"][test]["error_deg"] for n in ("dgaze", "glance")}
        assert min(errors, key=errors.get) == DEFAULT_PREDICTOR


def test_observations_of_sgaze_files_carry_their_own_terms(public_data):
    recording = read_recording(sorted(public_data("sgaze").rglob("Gaze*.txt"))[1])
    first = next(Timeline.of(recording).observations())
    assert first.sgaze_terms[:2] == recording.sgaze_columns.salient_deg[0].tolist()
    assert first.head is None and first.saliency.map.max() > 0.9
