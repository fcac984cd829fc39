"""The gaze network's one file: ONNX that the tracker runs and a later fit starts from."""

import tempfile
from pathlib import Path

import onnx
import torch

from foveal.trackers.webcam.examples import Examples
from foveal.trackers.webcam.network import METADATA_KEY, About, GazeModel, Kind
from foveal.trackers.webcam.views import EYE_SIZE, FACE_SIZE
from foveal.training.export import export_network
from foveal.training.webcam.networks import GazeNetwork


def starting_network(start: Kind | GazeModel, seed: int) -> GazeNetwork:
    """A fitted network as it was left, or a new one of that kind over VGG-16's layers."""
    torch.manual_seed(seed)
    if isinstance(start, str):
        network = GazeNetwork(start)
        network.load_vgg()
        return network
    network = GazeNetwork(start.about.kind)
    stored = onnx.load_model_from_string(start.content).graph.initializer
    tensors = {t.name: torch.tensor(onnx.numpy_helper.to_array(t)) for t in stored}
    # The norms' counts are not exported, so their limits widen afresh.
    network.load_state_dict(
        {
            name: value if name.endswith("num_batches_tracked") else tensors[name]
            for name, value in network.state_dict().items()
        }
    )
    return network


def exported(
    network: GazeNetwork, examples: Examples | None = None, start: Kind | GazeModel | None = None
) -> bytes:
    """The file's content. It lists the examples, and those of a base, as learned from."""
    sources = [source for source in (examples, getattr(start, "about", None)) if source]
    about = About(
        kind=network.kind,
        people=sorted({str(person) for source in sources for person in source.people}),
        names=sorted({str(name) for source in sources for name in source.names}),
    )
    face, head_deg = torch.zeros(2, *FACE_SIZE, dtype=torch.uint8), torch.zeros(2, 2)
    inputs = {
        "eyes": torch.zeros(2, 1 + network.multi, *EYE_SIZE[::-1], dtype=torch.uint8),
        "context": face if network.multi else head_deg,
    }
    with tempfile.TemporaryDirectory() as folder:
        path, metadata = Path(folder, "network.onnx"), {METADATA_KEY: about.model_dump_json()}
        export_network(network, inputs, ["angles_deg", "contact"], path, metadata, fold=False)
        return path.read_bytes()
