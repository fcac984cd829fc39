"""Scores the gaze network on images that it has not learned from."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
from tqdm import tqdm, trange

from foveal.core.errors import FovealError
from foveal.geometry import Array, gaze_error_deg
from foveal.trackers.webcam.examples import Examples
from foveal.trackers.webcam.network import GazeModel
from foveal.training.webcam.fit import fit_network, usual_recipe
from foveal.training.webcam.weights import starting_network

log = logging.getLogger(__name__)

PERSONAL_TEST_SHARE = 0.4
BATCH = 8


def contact_scores(logits: Array, contact: Array) -> dict[str, float | None]:
    """The area under the precision-recall curve, as average precision, and the best F1 on it."""
    if not contact.any():
        return {"pr_auc": None, "f1": None}
    _, ranks, counts = np.unique(-logits, return_inverse=True, return_counts=True)
    gained = np.bincount(ranks, contact)
    hits, called = gained.cumsum(), counts.cumsum()
    return {
        "pr_auc": float((gained * hits / called).sum() / hits[-1]),
        "f1": float((2 * hits / (called + hits[-1])).max()),
    }


def _estimates(estimate: Callable[[Array, Array], Any], examples: Examples) -> Array:
    """Rows of x°, y° and the contact logit."""
    starts = trange(0, len(examples), BATCH, desc="Scoring", leave=False, disable=None)
    batches = (examples[start : start + BATCH] for start in starts)
    return np.vstack([np.column_stack(estimate(b.eyes, b.context)) for b in batches])


def _scores(examples: Examples, estimates: Array) -> dict[str, Any]:
    errors = gaze_error_deg(estimates[:, :2], examples.gaze_deg)
    people = {
        str(p): float(errors[examples.people == p].mean()) for p in np.unique(examples.people)
    }
    means = list(people.values())
    return {
        "n": len(examples),
        "mean_error_deg": float(errors.mean()),
        "median_error_deg": float(np.median(errors)),
        "sem_people_deg": float(np.std(means, ddof=1) / len(means) ** 0.5) if means[1:] else None,
        **contact_scores(estimates[:, 2], examples.contact),
        "contact_share": float(examples.contact.mean()),
        "people": people,
    }


def _unlearned(model: GazeModel, examples: Examples) -> tuple[Examples, bool]:
    """The people who are new to the model or, if there are none, the images that are."""
    strangers = examples[~np.isin(examples.people, model.about.people)]
    fresh = strangers or examples[~np.isin(examples.names, model.about.names)]
    if not fresh:
        raise FovealError(
            "These weights were fitted to every one of these images, so a score would mean "
            "nothing. Give other people or other images, or fit again with --hold-out."
        )
    if len(fresh) < len(examples):
        log.info("Left out %d images of people who were fitted to", len(examples) - len(fresh))
    return fresh, bool(strangers)


def evaluate(model: GazeModel, examples: Examples) -> dict[str, Any]:
    """The error for each eye image (each face, for a multi-region network) as the model stands."""
    fresh, strangers = _unlearned(model, examples)
    protocol = "unseen people" if strangers else "unseen images of known people"
    scores = _scores(fresh, _estimates(model.estimate, fresh))
    return {"network": model.about.kind, "protocol": protocol, **scores}


def evaluate_personal(model: GazeModel, examples: Examples, seed: int) -> dict[str, Any]:
    """The error on 40% of each person's photographs, after fitting further to the other 60%."""
    fresh, _ = _unlearned(model, examples)
    rows, estimates = [], []
    for person in tqdm(np.unique(fresh.people), "Fitting to each person", disable=None):
        own = fresh[fresh.people == person]
        known, tested = own.split(own.photographs, PERSONAL_TEST_SHARE, seed)
        if not tested:
            raise FovealError(f"{person} has one photograph. Add more, or leave out --personal.")
        network = starting_network(model, seed)
        fit_network(network, known, usual_recipe(known, model), seed)
        estimates.append(_estimates(network.estimate, tested))
        rows += tested.rows()
    scores = _scores(Examples.of(rows), np.vstack(estimates))
    return {"network": model.about.kind, "protocol": "fitted to each person", **scores}
