"""Converts the DGaze authors' checkpoints, without running any code that they hold."""

import hashlib
import io
import warnings
from typing import Any

import torch

from foveal.core.errors import FovealError
from foveal.predictors.weights import Card, Weights
from foveal.training.gaze.dgaze import CHANNELS, POOLED_STEPS, DGazeNetwork
from foveal.training.gaze.networks import packed

_INPUTS_BY_WIDTH: dict[int, list[Any]] = {
    2: ["head"],
    4: ["gaze", "head"],
    9: ["objects"],
    11: ["head", "objects"],
    13: ["gaze", "head", "objects"],
}


def import_checkpoint(content: bytes, name: str, horizon_ms: float) -> Weights:
    """Weights that give the checkpoint's own outputs, in full precision. `name` is for messages."""
    try:
        with warnings.catch_warnings(action="ignore"):  # torch warns before it refuses
            saved = torch.load(io.BytesIO(content), "cpu", weights_only=True)
    except Exception as error:  # a foreign file fails in any of the unpickler's ways
        raise FovealError(
            f"{name} is not a PyTorch checkpoint of plain tensors: it is damaged, or holds code, "
            "which is never run. Download it again, or save only its model_state_dict."
        ) from error
    try:
        tensors = saved.get("model_state_dict", saved)
        state = {key.removeprefix("module."): value for key, value in tensors.items()}
        width = state["SeqCNN1D.0.weight"].shape[1]
        with_saliency = state["PrdFC.0.weight"].shape[1] > CHANNELS * POOLED_STEPS
        inputs = _INPUTS_BY_WIDTH[width] + ["saliency"] * with_saliency
        network = DGazeNetwork(width, with_saliency)
        # The authors' files also hold layers that their network never uses.
        network.load_state_dict({k: state[k] for k in network.state_dict() if "batches" not in k})
    except (AttributeError, IndexError, KeyError, RuntimeError) as error:
        raise FovealError(
            f"{name} does not hold DGaze's layers (SeqCNN1D, SaliencyFC and PrdFC) in their "
            "published sizes. Choose a checkpoint of the authors' code."
        ) from error
    if not all(tensor.isfinite().all() for tensor in network.state_dict().values()):
        raise FovealError(f"{name} holds weights that are not numbers. Choose an earlier epoch.")
    card = Card(
        model="dgaze-et" if "gaze" in inputs else "dgaze",
        inputs=inputs,
        horizons_ms=[horizon_ms],
        relative=False,
        trained_on="Imported from a checkpoint, which does not say what it was trained on.",
        recipe={"checkpoint_sha256": hashlib.sha256(content).hexdigest()},
        limits=["It keeps the resting gaze of its training data, whatever the headset."],
    )
    return packed(card, [network.graph()], network)
