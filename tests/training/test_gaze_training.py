import json
from dataclasses import replace

import numpy as np
import pytest
import sessions
import torch
from rough import batch

from foveal.analysis.evaluation import evaluate
from foveal.core.errors import FovealError
from foveal.core.recording import HeadTrack
from foveal.features.dgaze import DGazeLayout, DGazeTable, authors_rows
from foveal.features.glance import glance_features
from foveal.features.timeline import Timeline
from foveal.predictors.dgaze import run_table
from foveal.predictors.weights import Weights, bundled_weights, load_weights
from foveal.recording.dataframes import tables_of
from foveal.recording.exports.tidy import write_file
from foveal.simulation.recording import simulate_recording
from foveal.training.gaze import dgaze, glance
from foveal.training.gaze.recipe import Progress, Recipe
from foveal.training.gaze.train import Plan, train_predictor, usable_recordings


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def leaning(seed, participant="P"):
    """Gaze that leads the head by an amount that a few seconds of training can learn."""
    recording = simulate_recording(20, seed, participant=participant, blinks_per_min=0)
    gaze_deg = 0.2 * Timeline.of(recording).velocity_dps.clip(-80, 80) + recording.resting_gaze
    return replace(recording, gaze=replace(recording.gaze, gaze_deg=gaze_deg), objects=None)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for i in range(3):
        write_file(folder / f"P{i}.csv", tables_of(leaning(i, f"P{i}")))
    return folder


@pytest.fixture
def arrays(tmp_path):
    for seed, name in enumerate(["training", "test"]):
        timeline = Timeline.of(leaning(seed))
        steps = np.arange(50, 1900)
        np.save(tmp_path / f"{name}X.npy", authors_rows(timeline, steps, gaze=True))
        np.save(tmp_path / f"{name}Y.npy", timeline.true_gaze()[steps])
    return tmp_path


def trained(foveal, *arguments):
    return json.loads(foveal("train", *arguments, "--json").stdout)


def restored(network, weights):
    network.load_state_dict({k: torch.from_numpy(v) for k, v in weights.tensors().items()})
    return network.eval().requires_grad_(False)


@pytest.mark.parametrize("model", ["sgaze", "glance"])
def test_training_learns_holds_a_person_out_and_evaluate_flags_the_rest(
    model, data, tmp_path, foveal
):
    output = tmp_path / "lab.weights"
    card = trained(foveal, model, data, "-o", output, "--epochs", 4)
    assert (card["split_by"], card["source"]) == ("person", "simulated")
    assert [len(card[part]) for part in ("training", "validation")] == [2, 1]
    score = card["figures"]["validation"]
    assert score["error_deg"] < 0.7 * score["baseline_deg"]
    run = foveal("evaluate", data, "--predictor", f"{model}:{output}")
    assert "2 of 3 recordings overlap its training data" in run.stderr
    assert "--overwrite" in foveal("train", model, data, "-o", output, fails=True).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["lab.weights"]


def test_record_train_and_run_with_the_new_weights(tmp_path, foveal):
    session, output = sessions.record(tmp_path, 200), tmp_path / "new.weights"
    options = ["--epochs", 1, "--include-foveated", "--without", "objects", "--horizon-ms", 50]
    card = trained(foveal, "dgaze-et", session, "-o", output, *options)
    assert (card["inputs"], card["blobs"]) == (["gaze", "head", "saliency"], False)
    assert {key: card["recipe"][key] for key in ("batch", "rate")} == {"batch": 64, "rate": 0.01}
    ticks = sessions.Run("simulated", f"dgaze-et:{output}").steps(60)
    assert len({tick.fovea for tick in ticks}) > 30


@pytest.mark.parametrize("model", ["dgaze", "glance"])
def test_inputs_that_training_never_saw_have_no_effect_later(model):
    rich = simulate_recording(4, saliency=True)
    bare = replace(rich, objects=None, saliency=None)
    weights = train_predictor(Plan(model, changes={"epochs": 1}), [bare])
    scores = (evaluate([r], {model: weights}).scores[model][0].errors_deg for r in (rich, bare))
    assert next(scores) == pytest.approx(next(scores), abs=1e-4)


def test_foveated_sessions_are_left_out_unless_asked():
    plain = simulate_recording(1)
    blurred = replace(plain, foveated=True)
    assert usable_recordings([plain, blurred]) == [plain]
    assert usable_recordings([plain, blurred], foveated=True) == [plain, blurred]
    with pytest.raises(FovealError, match="--include-foveated"):
        usable_recordings([blurred])


def test_fine_tuning_starts_from_the_weights_and_keeps_their_split(data, tmp_path, foveal):
    output, start = tmp_path / "tuned.weights", bundled_weights("glance")
    card = trained(foveal, "glance", data, "-o", output, "--fine-tune", "bundled", "--epochs", 1)
    assert len(card["training"]) == len(start.card.training) + 2
    before, after = (w.tensors()["encoder.weight"] for w in (start, load_weights(output)))
    assert 0 < np.abs(after - before).max() < 0.02


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    timeline, layout = Timeline.of(simulate_recording(2)), DGazeLayout(["head"])
    table, labels = DGazeTable.of(timeline, layout), timeline.true_gaze().astype(np.float32)
    start, path, keep = dgaze.DGazeNetwork(2, False), tmp_path / "resume", Progress.keep

    def train(progress, seed=0):
        recipe = Recipe(epochs=3, seed=seed)
        return (
            dgaze.train_dgaze(start, table, labels, layout, recipe, progress, "x").PrdFC[8].weight
        )

    def interrupt(*arguments, **state):
        keep(*arguments, **state)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Progress, "keep", interrupt)
        train(Progress("job", path))
    with pytest.raises(FovealError, match="other data or with other settings"):
        Progress("another job", path)
    resumed = Progress("job", path)
    assert resumed.stages["x"]["epochs"] == 1
    assert torch.equal(train(resumed), train(Progress()))
    assert not torch.equal(train(Progress(), seed=1), train(Progress()))


def test_the_fast_encoder_is_the_published_one():
    torch.manual_seed(0)
    fast, sequence = dgaze.DGazeNetwork(11).SeqCNN1D, torch.randn(64, 50, 11) * 20 + 5
    plain = dgaze.DGazeNetwork(11).SeqCNN1D[:4]
    plain.load_state_dict(fast.state_dict())
    code = dgaze._encode_in_training(fast[0], fast[1], sequence)
    expected = plain(sequence.transpose(1, 2)).flatten(1)
    kept = code > 0
    assert kept.sum() / (expected > 0).sum() == pytest.approx(0.5, abs=0.01)
    torch.testing.assert_close(code, 2 * expected * kept, atol=1e-4, rtol=1e-4)
    (code.sum() + (2 * expected * kept).sum()).backward()
    torch.testing.assert_close(fast[0].weight.grad, plain[0].weight.grad, atol=0.05, rtol=0.01)
    torch.testing.assert_close(fast[1].running_var, plain[1].running_var)
    torch.testing.assert_close(fast[1].running_mean, plain[1].running_mean)


@pytest.mark.parametrize("model", ["dgaze", "dgaze-et"])
def test_dgaze_in_onnx_agrees_with_torch(model):
    weights, timeline = bundled_weights(model), Timeline.of(simulate_recording(10, saliency=True))
    layout = DGazeLayout(weights.card.inputs, timeline.resting_gaze, blobs=True)
    table, network = (
        DGazeTable.of(timeline, layout),
        restored(dgaze.DGazeNetwork(layout.width), weights),
    )
    expected = network(*map(torch.from_numpy, table.rows(np.arange(len(table))))).numpy()
    apart = np.abs(run_table(weights.sessions[0], table) - expected)
    assert apart.mean() < 0.05 and np.quantile(apart, 0.99) < 0.2  # eight bits
    if model == "dgaze":
        exact = Weights(weights.card, [network.graph()]).sessions[0]
        assert run_table(exact, table) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("model", ["glance", "glance-et"])
def test_glance_in_onnx_agrees_with_torch(model):
    recording = simulate_recording(10, blinks_per_min=0)
    weights = bundled_weights(model)
    network = restored(glance.GlanceNetwork(model == "glance-et"), weights)
    features = torch.from_numpy(glance_features(Timeline.of(recording), model == "glance-et"))
    memory = torch.zeros(1, 1, 64)
    expected = network(features[3::4, None], memory, memory)[0][:, 0, 6:8].numpy()
    gaze = batch(model, recording, 100)
    assert gaze[3::4] - recording.resting_gaze == pytest.approx(expected, abs=1e-3)


def test_refitting_sgaze_recovers_the_coefficients_behind_the_gaze():
    recording = simulate_recording(60)
    velocity = 25 * np.sin(recording.head.time_s[:, None] * (1.0, 2.0))
    velocity += np.random.default_rng(0).normal(0, 0.5, velocity.shape)
    recording = replace(recording, head=HeadTrack(recording.head.time_s, velocity_dps=velocity))
    gaze = replace(recording.gaze, gaze_deg=batch("sgaze", recording))
    fitted = train_predictor(Plan("sgaze"), [replace(recording, gaze=gaze)]).card.parameters
    assert fitted[4:8] == pytest.approx([-0.0015, 0.2491, 0.148, 0.0006], abs=5e-4)
    assert fitted[14:17] == pytest.approx([-0.0053, 0.5293, 0.0304], abs=2e-3)


def test_folds_never_score_what_they_trained_on(data, foveal):
    run = foveal(
        "evaluate", data, "--predictor", "center,mean,sgaze", "--folds", "person", "--json"
    )
    result = json.loads(run.stdout)
    assert "Trained afresh without each person, for 0 ms: mean, sgaze." in result["notes"]
    scores = result["predictors"]
    assert scores["sgaze"]["mean_error_deg"] < scores["mean"]["mean_error_deg"]
    assert not any(scores["sgaze"]["overlap"].values())
    assert "all of one scene" in foveal("evaluate", data, "--folds", "scene", fails=True).stderr


@pytest.mark.parametrize("model", ["dgaze", "sgaze"])
def test_training_on_the_authors_arrays(model, arrays, foveal):
    card = trained(foveal, model, arrays, "-o", arrays / "out", "--epochs", 4)
    score = card["figures"]["validation"]
    assert score["error_deg"] < 0.7 * score["baseline_deg"] and not card["relative"]


def test_faulty_arrays_are_refused(arrays, foveal):
    def refusal(model, *paths):
        return foveal("train", model, *paths, "-o", arrays / "out", fails=True).stderr

    assert "Give all of" in refusal("dgaze", arrays / "trainingX.npy")
    np.save(arrays / "trainingX.npy", np.load(arrays / "trainingX.npy")[::-1])
    assert "not in order of time" in refusal("glance", arrays)
    np.save(arrays / "testY.npy", np.zeros((3, 2)))
    assert "have the shapes" in refusal("dgaze", arrays)
    (arrays / "testX.npy").write_bytes(b"")
    assert "not a whole .npy array" in refusal("dgaze", arrays)
