import json
import os

import numpy as np
import pytest
import torch
from rough import batch
from torch import nn

from foveal.features.dgaze import authors_rows
from foveal.features.timeline import Timeline
from foveal.predictors import fetch
from foveal.simulation.recording import simulate_recording


class Published(nn.Module):
    """The network as its authors lay it out, with one flat row of inputs."""

    def __init__(self, width, saliency):
        super().__init__()
        self.width, self.saliency = width, saliency

        def block(inputs, outputs):
            return nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout()

        self.SeqCNN1D = nn.Sequential(
            nn.Conv1d(width, 128, 2), nn.BatchNorm1d(128), nn.ReLU(), nn.MaxPool1d(2), nn.Dropout()
        )
        self.SaliencyFC = nn.Sequential(*block(1152, 64))
        self.PrdFC = nn.Sequential(
            *block(3072 + 64 * saliency, 128), *block(128, 128), nn.Linear(128, 2)
        )
        self.PrdFC2 = nn.Linear(3, 2)

    def forward(self, rows):
        steps, maps = rows[:, :-1152].reshape(len(rows), 50, self.width), rows[:, -1152:]
        codes = [
            self.SeqCNN1D(steps.permute(0, 2, 1)).reshape(len(rows), -1),
            self.SaliencyFC(maps),
        ]
        return self.PrdFC(torch.cat(codes[: 1 + self.saliency], 1))


def save(network, path):
    state = {f"module.{name}": value for name, value in network.state_dict().items()}
    path.parent.mkdir(exist_ok=True)
    saved = {
        "model_state_dict": state,
        "optimizer_state_dict": torch.optim.Adam(network.parameters()).state_dict(),
    }
    torch.save(saved, path, _use_new_zipfile_serialization=False)
    return path


@pytest.fixture(autouse=True)
def own_models(tmp_path, monkeypatch):
    monkeypatch.setenv("FOVEAL_HOME", str(tmp_path / "home"))


@pytest.mark.parametrize(
    ("model", "width", "saliency"), [("dgaze", 11, True), ("dgaze-et", 13, False)]
)
def test_a_checkpoint_in_the_authors_layout_loads_and_agrees(
    model, width, saliency, tmp_path, foveal
):
    torch.manual_seed(0)
    recording = simulate_recording(4, saliency=True, blinks_per_min=0)
    rows = torch.from_numpy(authors_rows(Timeline.of(recording), np.arange(401), width == 13))
    network = Published(width, saliency).requires_grad_(False)
    for name, value in network.named_parameters():
        if value.ndim == 1 and "weight" in name:
            value.normal_(0.5, 1)  # a negative scale does not pass through the pooling
    for _ in range(20):
        network(rows[::4])
    run = foveal("models", "import", save(network, tmp_path / "DGaze_100" / fetch.FILE_NAME))
    assert f"100 ms ahead. Use it with: --predictor {model}:DGaze_100" in run.stdout
    expected = network.eval()(rows).numpy()
    assert expected.std(axis=0).min() > 0.05
    assert batch(f"{model}:DGaze_100", recording)[5:] == pytest.approx(expected[5:], abs=1e-4)


def test_code_in_a_checkpoint_is_never_run(tmp_path, foveal):
    class Code:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"model_state_dict": Code()}, tmp_path / "code.tar")
    torch.save(nn.Linear(2, 2).state_dict(), tmp_path / "other.tar")
    assert "never run" in foveal("models", "import", tmp_path / "code.tar", fails=True).stderr
    assert not (tmp_path / "ran").exists()
    assert "DGaze's layers" in foveal("models", "import", tmp_path / "other.tar", fails=True).stderr


def test_fetch_takes_only_a_file_with_the_published_hash(tmp_path, foveal, monkeypatch):
    assert fetch.git_sha1(b"") == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
    command = ["models", "fetch", "DGaze", "--from", tmp_path.as_uri()]
    assert "Cannot download" in foveal(*command, fails=True).stderr
    path = save(Published(11, True), tmp_path / "DGaze" / fetch.FILE_NAME)
    assert "does not have the hash" in foveal(*command, fails=True).stderr
    assert "dgaze:DGaze" not in foveal("models", "list").stdout
    monkeypatch.setitem(
        fetch.CHECKPOINTS, "DGaze", fetch.Published(0, fetch.git_sha1(path.read_bytes()))
    )
    foveal(*command)
    listed = json.loads(foveal("models", "list", "--json").stdout)["models"]
    assert listed["dgaze:DGaze"]["inputs"] == ["head", "objects", "saliency"]
    assert "here already" in foveal(*command).stderr
