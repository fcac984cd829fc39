"""Trains the networks of a card, and packs them as weights."""

import io
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from foveal.core.errors import FovealError
from foveal.features.dgaze import DGazeLayout, DGazeRows, DGazeTable
from foveal.features.timeline import Timeline
from foveal.geometry import Array
from foveal.predictors.dgaze import layout_of
from foveal.predictors.weights import Card, Weights
from foveal.training.gaze import glance
from foveal.training.gaze.dgaze import DGazeNetwork, train_dgaze
from foveal.training.gaze.formulas import labels_deg
from foveal.training.gaze.recipe import Progress, Recipe

log = logging.getLogger(__name__)

CALIBRATION_ROWS = 4096


def recipe_for(model: str, fine_tune: bool, **changes: Any) -> Recipe:
    """The model's own recipe. Fine-tuning starts from a tenth of the rate."""
    recipe = glance.RECIPE if model.startswith("glance") else Recipe()
    return replace(recipe, **{"rate": recipe.rate / (10 if fine_tune else 1), **changes})


def packed(card: Card, graphs: Sequence[bytes], network: torch.nn.Module) -> Weights:
    """Weights whose state is that network's; its largest matrices are kept in half precision."""
    arrays = {name: value.numpy() for name, value in network.state_dict().items()}
    state = io.BytesIO()
    np.savez(
        state, **{k: v.astype(np.float16) if v.size > 50_000 else v for k, v in arrays.items()}
    )
    return Weights(card, graphs, state.getvalue())


def train_network(
    card: Card,
    timelines: Sequence[Timeline],
    recipe: Recipe,
    start: Weights | None,
    resume: Path | None,
) -> Weights:
    if card.model.startswith("dgaze"):
        table = DGazeTable.joined(
            [DGazeTable.of(t, layout_of(card, t.resting_gaze)) for t in timelines]
        )
        return train_dgaze_rows(
            card, table, lambda ms: labels_deg(timelines, ms), recipe, start, resume
        )
    card, progress = _begin(
        card.model_copy(update={"horizons_ms": glance.HORIZONS_MS}), recipe, resume
    )
    network = _started(glance.GlanceNetwork("gaze" in card.inputs), start)
    glance.train_glance(network, timelines, recipe, progress, fresh=start is None)
    return packed(card, [network.graph()], network)


def train_dgaze_rows(
    card: Card,
    table: DGazeRows,
    labels: Callable[[float], Array],
    recipe: Recipe,
    start: Weights | None,
    resume: Path | None,
) -> Weights:
    """One network for each of the card's horizons."""
    card, progress = _begin(card, recipe, resume)
    layout = DGazeLayout(card.inputs)
    examples = table.rows(np.linspace(0, len(table) - 1, CALIBRATION_ROWS, dtype=int))
    if "saliency" in card.inputs and not examples[1].any():
        log.info("These data have no saliency maps, so the network is built without them.")
        card.inputs = [name for name in card.inputs if name != "saliency"]
    first = _started(DGazeNetwork(layout.width, "saliency" in card.inputs), start)
    if not start:
        # Weights on an input that is always zero never learn, and would act at random when live.
        unseen = torch.from_numpy(~examples[0].any(axis=(0, 1)))
        first.state_dict()["SeqCNN1D.0.weight"][:, unseen] = 0
    networks: list[DGazeNetwork] = []
    for ms in card.horizons_ms:
        if networks and recipe.chain_epochs:
            before, followed = (
                networks[-1],
                replace(recipe, epochs=recipe.chain_epochs, rate=recipe.rate / 4),
            )
        else:
            before, followed = first, recipe
        stage = f"{card.model} at {ms:g} ms"
        networks.append(train_dgaze(before, table, labels(ms), layout, followed, progress, stage))
    return packed(card, [network.graph(examples) for network in networks], networks[0])


def _begin(card: Card, recipe: Recipe, resume: Path | None) -> tuple[Card, Progress]:
    torch.manual_seed(recipe.seed)
    card = card.model_copy(update={"recipe": card.recipe | asdict(recipe)})
    return card, Progress(card.model_dump_json(), resume)


def _started(network: Any, start: Weights | None) -> Any:
    if start:
        tensors = {name: torch.from_numpy(value) for name, value in start.tensors().items()}
        try:
            if isinstance(network, DGazeNetwork):  # which may be without the start's saliency
                wide = network.PrdFC[0].in_features
                tensors["PrdFC.0.weight"] = tensors["PrdFC.0.weight"][:, :wide]
            network.load_state_dict({name: tensors[name] for name in network.state_dict()})
        except (KeyError, RuntimeError):
            raise FovealError(
                f"{start.path} takes {', '.join(start.card.inputs)}, and this model has other "
                "inputs. Train it from scratch, or change --without."
            ) from None
    return network
