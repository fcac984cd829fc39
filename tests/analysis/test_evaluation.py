import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from foveal.analysis.evaluation import evaluate
from foveal.analysis.metrics import recall_caps
from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSource
from foveal.geometry import angle_between_deg, gaze_directions, normalized
from foveal.predictors.weights import bundled_weights
from foveal.recording.dataframes import tables_of
from foveal.recording.exports.tidy import write_file
from foveal.recording.importers.eyenavgs import TEST_PARTICIPANTS
from foveal.recording.reader import read_recordings
from foveal.simulation.recording import simulate_recording
from foveal.training.gaze.grafting import with_animals, with_strays, with_unrelated_saliency


def errors(*arguments):
    scores = evaluate(*arguments).summary()["predictors"]
    return {name: score["mean_error_deg"] for name, score in scores.items()}


def on_card(model, test):
    return pytest.approx(bundled_weights(model).card.figures[test]["error_deg"], abs=0.002)


@pytest.fixture(scope="module")
def held_out(public_data):
    names = [name.partition("-")[2] for name in TEST_PARTICIPANTS]
    files = [f for name in names for f in public_data("eyenavgs").rglob(f"{name}_*.csv")]
    return list(read_recordings(files, "test"))


@pytest.fixture
def csv(tmp_path):
    write_file(tmp_path / "one.csv", tables_of(simulate_recording(3, participant="<b>P</b>")))
    return tmp_path / "one.csv"


def test_the_figures_on_sgazes_test_split(public_data, foveal):
    run = foveal("evaluate", public_data("sgaze"), "--split", "test", "--json")
    scores = json.loads(run.stdout)["predictors"]
    keys = ("n", "mean_error_deg", "p95_deg", "recall_caps", "recall_squares")
    for name, expected in {
        "center": (72952, 9.889, 20.59, 0.8146, 0.8201),
        "mean": (72952, 9.581, 20.26, 0.8245, 0.8293),
        "sgaze": (72952, 7.965, 17.36, 0.8778, 0.8790),
    }.items():
        assert [scores[name][key] for key in keys] == pytest.approx(expected, rel=5e-4)
    assert scores["dgaze"]["mean_error_deg"] <= 7.21
    assert scores["glance"]["mean_error_deg"] <= 0.97 * scores["dgaze"]["mean_error_deg"]
    for name in ("dgaze", "glance"):
        assert scores[name]["mean_error_deg"] == on_card(name, "SGaze, test scene")
    assert scores["glance"]["overlap"] == {"recordings": 0, "people": 4, "scenes": 0}


def test_the_figures_on_people_never_trained_on(held_out):
    now, later = errors(held_out, ["mean", "glance"]), errors(held_out, ["hold", "glance-et"], 100)
    assert now["glance"] <= 0.88 * now["mean"]
    assert later["glance-et"] == on_card("glance-et", "EyeNavGS, test people")
    assert later["glance-et"] <= 0.82 * later["hold"]


def test_unrelated_animals_and_saliency_do_little_harm(held_out):
    names, random = ["dgaze", "dgaze-et", "glance", "glance-et"], np.random.default_rng(7)
    cluttered = [with_unrelated_saliency(with_strays(r, random), random) for r in held_out[::5]]
    plain, distracted = errors(held_out[::5], names, 100), errors(cluttered, names, 100)
    assert all(0 < abs(distracted[name] / plain[name] - 1) <= 0.02 for name in names)


def test_invented_animals_have_the_papers_statistics(held_out):
    random = np.random.default_rng(0)
    grafted = [with_animals(recording, random) for recording in held_out]
    counts = np.hstack([(r.objects.objects[..., 2] > 0).sum(axis=1) for r in grafted])
    shares = np.bincount(counts) / len(counts)
    assert shares == pytest.approx([0.051, 0.371, 0.254, 0.324], abs=0.035)
    followed = errors(grafted, ["mean", "object", "glance"])
    assert followed["object"] / followed["mean"] == pytest.approx(1.32, abs=0.1)
    assert 0 < 1 - followed["glance"] / errors(held_out, ["glance"])["glance"] <= 0.075


def test_a_cut_eyenavgs_file_predicts_as_the_whole_one(public_data, foveal, tmp_path):
    whole = next(public_data("eyenavgs").rglob("user104_room.csv"))
    (tmp_path / "cut.csv").write_text("".join(whole.read_text().splitlines(keepends=True)[:801]))
    rows = []
    for path in (tmp_path / "cut.csv", whole):
        foveal("predict", path, "-o", tmp_path / "out.csv")
        rows.append(np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1))
    assert rows[0] == pytest.approx(rows[1][: len(rows[0])], abs=1e-3)


def test_recall_on_caps_matches_counting_points():
    points = normalized(np.random.default_rng(0).normal(size=(1_000_000, 3)))
    inside = points[angle_between_deg(points, (0, 0, -1)) < 15]
    apart = np.array([0, 5, 12, 20, 30, 35, 70.0])
    counted = [(angle_between_deg(inside, gaze_directions((a, 0))) < 20).mean() for a in apart]
    assert recall_caps(apart) == pytest.approx(counted, abs=0.01)


def test_the_interval_is_over_people_and_the_sem_over_samples():
    recordings = [simulate_recording(5, i, participant=f"P{i % 4}") for i in range(8)]
    result = evaluate(recordings, ["mean", "hold"], 100, curve=True)
    score = result.summary()["predictors"]["hold"]
    interval = stats.ttest_1samp(list(score["by_person_deg"].values()), 0).confidence_interval()
    assert score["people_ci95_deg"] == pytest.approx(list(interval))
    each = np.hstack([one.errors_deg for one in result.scores["hold"]])
    assert score["sem_deg"] == pytest.approx(stats.sem(each), rel=1e-4)
    assert score["cdf"]["5"] == (each <= 5).mean()
    curve = score["by_horizon_deg"]
    assert curve["0"] < 0.01 < curve["100"] < curve["1000"]
    assert result.notes == ["The gaze is simulated, not a person's."]


def test_sources_are_never_pooled_and_dead_gaze_is_left_out():
    simulated = simulate_recording(1)
    dead = replace(simulated, gaze=replace(simulated.gaze, valid=simulated.gaze.valid & False))
    with pytest.raises(FovealError, match="never pooled"):
        evaluate([simulated, replace(simulated, source=GazeSource.PERSON)], ["mean"])
    with pytest.raises(FovealError, match="no valid gaze"):
        evaluate([dead], ["mean"])
    assert errors([dead, simulated], ["mean"]) == errors([simulated], ["mean"])


def test_the_page_has_both_plots_and_keeps_text_as_text(csv, foveal):
    page = csv.with_suffix(".html")
    foveal("evaluate", csv, "--predictor", "mean,glance", "-o", page)
    html = page.read_text("utf-8")
    assert html.count("<img") == 2 and "simulated, not a person" in html
    assert "<b>P" not in html and "&lt;b&gt;P" in html


def test_predict_writes_a_row_each_10_ms_and_overwrites_only_predictions(csv, foveal):
    output, before = csv.with_name("out.csv"), csv.read_bytes()
    for _ in range(2):
        foveal("predict", csv, "--predictor", "sgaze", "-o", output)
    header, *rows = output.read_text().splitlines()
    assert header == "time_s,x_deg,y_deg"
    assert [float(row.split(",")[0]) for row in rows] == [i / 100 for i in range(301)]
    assert "exists" in foveal("predict", csv, "-o", csv, fails=True).stderr
    assert csv.read_bytes() == before
    for horizon in ("1001", "-1", "nan"):
        foveal("predict", csv, "--horizon-ms", horizon, "-o", output, fails=True)


def test_the_benchmarks_run(foveal):
    speeds = json.loads(foveal("bench", "predict", "--quick", "--json").stdout)["predict"]
    assert speeds["times_faster_than_published"]["glance_at_22_ms"] > 0
    speeds = json.loads(foveal("bench", "evaluate", "--quick", "--json").stdout)["evaluate"]
    assert speeds["times_real_time"]["seconds"]["predict_dgaze"] > 0
