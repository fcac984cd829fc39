import numpy as np
import pytest
import torch

from foveal.features.saliency import WEIGHTS, SaliencyModel
from foveal.training.saliency.fit import export_saliency, fit_saliency, mean_nss
from foveal.training.saliency.osie import Photograph, read_osie


@pytest.fixture(scope="module")
def osie(public_data):
    return read_osie(public_data("osie"))


def test_nss_of_a_known_map():
    saliency = np.array([[0, 4], [0, 0]])
    top_right = Photograph(None, np.array([[0.9, 0.1]]))
    assert top_right.nss(saliency) == pytest.approx(3 / np.sqrt(3))


def test_the_bundled_weights_score_as_their_card_says(osie):
    nss = mean_nss(SaliencyModel(), osie["test"])
    assert nss >= 2.0
    card = WEIGHTS.with_suffix(".md").read_text(encoding="utf-8")
    assert f"| test | {len(osie['test'])} | {nss:.2f} |" in card


def test_a_short_fit_beats_the_centre_and_exports_unchanged(osie, tmp_path):
    network = fit_saliency(osie["training"][:64], variants=1, epochs=8)
    export_saliency(network, tmp_path / "saliency.onnx")
    model = SaliencyModel(tmp_path / "saliency.onnx")
    assert mean_nss(model, osie["validation"]) > 1.5
    rgb = np.array(osie["validation"][0].image.resize((192, 192)))
    with torch.no_grad():
        expected = network(torch.from_numpy(rgb)[None])[0]
    np.testing.assert_allclose(model.map(rgb), expected, atol=1e-3)
