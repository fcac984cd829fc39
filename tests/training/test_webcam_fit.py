import json
import shutil

import cv2
import numpy as np
import onnx
import pytest
import scipy.io
import torch
from portrait import portrait

from foveal.core.errors import FovealError
from foveal.geometry import gaze_error_deg
from foveal.trackers.webcam.network import GazeModel
from foveal.training.webcam import evaluate
from foveal.training.webcam.datasets import read_examples
from foveal.training.webcam.fit import Recipe, fit_network
from foveal.training.webcam.networks import BatchRenorm, GazeNetwork
from foveal.training.webcam.weights import exported, starting_network

BRIEF = Recipe(2, 1e-3, 1.0)


def shapes(layers, tensor):
    """The shape after each layer."""
    return [tuple((tensor := layer(tensor)).shape[1:]) for layer in layers]


def test_the_layers_have_the_published_shapes():
    network = GazeNetwork("dilated-multi").eval()
    *eyes, face = network.frozen(torch.zeros(1, 2, 64, 96), torch.zeros(1, 96, 96))
    convs = [layer for layer in network.features if isinstance(layer, torch.nn.Conv2d)]
    assert [conv.out_channels for conv in convs] == [64, 64, 128, 128, 256, 256, 256]
    assert [eye.shape[1:] for eye in eyes] == [(128, 32, 48)] * 2
    trunk = [(64, 32, 48), (64, 28, 44), (64, 22, 38), (128, 14, 28), (128, 4, 6)]
    assert shapes(network.eye_trunk, eyes[0]) == trunk
    rates = [layer[0].dilation for layer in network.eye_trunk[1:]]
    assert rates == [(2, 2), (3, 3), (4, 5), (5, 11)]
    assert [dense[1].weight.shape for dense in network.eye_dense] == [(256, 3072)] * 2
    face_maps = [(64, 24, 24), *[(64, 12, 12)] * 3, (64, 6, 6)]
    assert shapes(network.context, face) == [*face_maps, (256,), (32,)]
    assert (network.joint[1].weight.shape, network.gaze.weight.shape) == ((256, 544), (2, 256))
    assert GazeNetwork("dilated-single").joint[1].weight.shape == (256, 258)


@pytest.mark.parametrize("regions", ["single", "multi"])
def test_the_plain_cnn_has_the_same_parameters_and_final_maps(regions):
    plain, dilated = GazeNetwork(f"cnn-{regions}"), GazeNetwork(f"dilated-{regions}")
    assert [p.shape for p in plain.parameters()] == [p.shape for p in dilated.parameters()]
    assert shapes(plain.eye_trunk, torch.zeros(1, 128, 32, 48))[-1] == (128, 4, 6)


def test_renormalisation_begins_as_batch_norm_and_ends_as_in_use():
    torch.manual_seed(0)
    norm, batch = BatchRenorm(3), torch.randn(64, 3) * 1.5 + 2
    assert norm(batch).mean().item() == pytest.approx(0, abs=1e-5)
    norm.num_batches_tracked += 10_000
    in_use = norm.eval()(batch)
    torch.testing.assert_close(norm.train()(batch), in_use)


def test_contact_scores_of_known_rankings():
    scores = evaluate.contact_scores(np.array([4.0, 3, 2, 1]), np.array([1, 0, 1, 0], bool))
    assert scores == pytest.approx({"pr_auc": (1 + 2 / 3) / 2, "f1": 0.8})
    tied = evaluate.contact_scores(np.zeros(4), np.array([1, 0, 0, 0], bool))
    assert tied == pytest.approx({"pr_auc": 0.25, "f1": 0.4})


def test_fit_and_evaluate_never_score_what_was_learned(foveal, public_data, tmp_path, monkeypatch):
    folder, weights = tmp_path / "eyes", tmp_path / "base.onnx"
    folder.mkdir()
    for path in public_data("columbia-eyes").glob("002[0-49]_2m_0P_*"):
        shutil.copy(path, folder)
    fit = ["webcam", "fit", folder, "-o", weights, "--network", "cnn-single", "--json"]
    fitted = json.loads(foveal(*fit, "--steps", 8).stdout)
    (stranger,) = fitted["people"]
    model = GazeModel.read(weights)
    assert len(model.about.people) == 5 and stranger not in model.about.people
    own = read_examples(folder, multi=False)
    own = own[own.people == stranger]
    errors_deg = gaze_error_deg(model.estimate(own.eyes, own.context)[0], own.gaze_deg)
    assert fitted["mean_error_deg"] == pytest.approx(errors_deg.mean(), abs=1e-3)
    assert "--overwrite" in foveal(*fit, fails=True).output

    score = ["webcam", "evaluate", folder, "--weights", weights]
    assert json.loads(foveal(*score, "--json").stdout).items() <= fitted.items()
    monkeypatch.setattr(evaluate, "usual_recipe", lambda *_: BRIEF)
    assert "fitted to each person, 16 images" in foveal(*score, "--personal").stdout
    for path in folder.glob(f"{stranger[-4:]}_*"):
        path.unlink()
    assert "every one of these images" in foveal(*score, fails=True).output

    newer = onnx.load(weights)
    entry = newer.metadata_props[-1]
    entry.value = entry.value.replace('"version":1', '"version":2')
    with pytest.raises(FovealError, match="newer Foveal"):
        GazeModel(newer.SerializeToString())


def test_columbia_patches_are_all_left_eyes_whose_irises_follow_their_labels(public_data, tmp_path):
    for path in public_data("columbia-eyes").glob("002[0-49]_2m_0P_0V_*15H*"):
        shutil.copy(path, tmp_path)
    examples = read_examples(tmp_path, multi=False)
    middle = examples.eyes[:, 0, 24:40].astype(float)
    darker_right = middle[..., 24:48].mean((1, 2)) - middle[..., 48:72].mean((1, 2))
    assert np.corrcoef(darker_right, examples.gaze_deg[:, 0])[0, 1] > 0.7


def test_whole_photographs_fit_the_multi_region_network_which_exports_and_reloads(tmp_path, caplog):
    (tmp_path / "0007").mkdir()
    pictures = {"10V_-15H": portrait(), "0V_10H": portrait(turn_deg=-20), "0V_5H": portrait() * 0}
    for name, picture in pictures.items():
        large = cv2.resize(picture, None, fx=4, fy=4)
        cv2.imwrite(str(tmp_path / "0007" / f"0007_2m_0P_{name}.jpg"), large)
    examples = read_examples(tmp_path, multi=True)
    assert "0V_5H.jpg: Too dark" in caplog.text
    # The head that is rolled clockwise by 20° sees a level glance rise by as much.
    np.testing.assert_allclose(examples.gaze_deg, [(9.4, 3.4), (-15, 10)], atol=0.7)
    left, right = read_examples(tmp_path, multi=False).gaze_deg[2:]
    np.testing.assert_allclose([left, right], [(-15, 10), (15, 10)], atol=0.7)

    network = starting_network("dilated-multi", 0)
    fit_network(network, examples, BRIEF, 0)
    model = GazeModel(exported(network, examples))
    expected = np.column_stack(network.estimate(examples.eyes, examples.context))
    for copy in (model, starting_network(model, 1).eval()):
        got = np.column_stack(copy.estimate(examples.eyes, examples.context))
        np.testing.assert_allclose(got, expected, rtol=1e-3, atol=1e-3)


def test_mpiigaze_is_read_in_its_published_layout(tmp_path):
    grey = np.full((36, 60), 200, np.uint8)
    grey[14:22, 40:48] = 0
    up_right = np.array([np.tan(np.radians(10)), -np.tan(np.radians(5)), -1])
    day = tmp_path / "Data" / "Normalized" / "p03"
    day.mkdir(parents=True)
    for name, count in (("day01", 3), ("day02", 1)):
        sample = {"image": grey, "gaze": up_right, "pose": [0, np.radians(-20), 0]}
        eye = {key: np.stack([value] * count) for key, value in sample.items()}
        files = np.array([[f"{n + 1:04d}.jpg"] for n in range(count)], object)
        content = {"data": {"right": eye, "left": eye}, "filenames": files}
        scipy.io.savemat(day / f"{name}.mat", content)
    assert len(read_examples(tmp_path, multi=False)) == 8

    lists = tmp_path / "Evaluation Subset" / "sample list for eye image"
    lists.mkdir(parents=True)
    (lists / "p03.txt").write_bytes(b"day01/0002.jpg right\r\nday02/0001.jpg left\r\n")
    examples = read_examples(tmp_path, multi=False)
    np.testing.assert_allclose(examples.gaze_deg, [(10, 5), (-10, 5)])
    np.testing.assert_allclose(examples.context, [(20, 0), (-20, 0)], atol=1e-4)
    columns = [np.argwhere(eye[0] < 128)[:, 1].mean() for eye in examples.eyes]
    assert columns == pytest.approx([68.5, 26.5], abs=0.5)
    with pytest.raises(FovealError, match="eyes without faces"):
        read_examples(tmp_path, multi=True)


@pytest.mark.parametrize("content", [b"", b"half a download " * 20])
@pytest.mark.parametrize(
    "name", ["0001_2m_0P_0V_0H_L.jpg", "p00/day01.mat", "P01.eyes.npz", "holiday.jpg"]
)
def test_damaged_or_unknown_files_get_one_message(foveal, tmp_path, name, content):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    result = foveal("webcam", "fit", tmp_path, "-o", tmp_path / "w.onnx", fails=True)
    assert ("no usable labelled images" if name == "holiday.jpg" else path.name) in result.output
