"""From recordings to a trained predictor."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from foveal.analysis.evaluation import evaluate
from foveal.core.errors import FovealError
from foveal.core.extras import require_extra
from foveal.core.recording import Recording
from foveal.features.splits import folds, group_of, natural_grouping, split
from foveal.features.timeline import Timeline
from foveal.geometry import Gaze
from foveal.predictors.weights import Card, Member, Weights
from foveal.recording.pooling import one_source
from foveal.training.gaze.formulas import fit_mean, fit_sgaze, labels_deg

log = logging.getLogger(__name__)

MIN_LABELS = 100
_FORMULAS = {"mean": fit_mean, "sgaze": fit_sgaze}
_INPUTS = {
    "mean": [],
    "sgaze": ["head", "saliency"],
    "glance": ["head", "objects"],
    "dgaze": ["head", "objects", "saliency"],
}


@dataclass(frozen=True)
class Plan:
    """What to train. `changes` are to the model's `Recipe`, and `start` is what to fine-tune.

    `horizons_ms` defaults to 0, and 100 too for `dgaze-et`. Glance learns them all at once.
    """

    model: str
    horizons_ms: Sequence[float] = ()
    without: Collection[str] = ()
    changes: Mapping[str, Any] = field(default_factory=dict)
    start: Weights | None = None
    blobs: bool = False

    def __post_init__(self) -> None:
        family = self.model.removesuffix("-et")
        if self.without and family != "dgaze":
            raise FovealError("Only dgaze and dgaze-et have ablations. Leave out --without.")
        if self.model == "dgaze" and {"head", "objects"} <= set(self.without):
            raise FovealError("dgaze needs the head or the objects. Keep one of them.")
        if self.model not in _FORMULAS:
            require_extra("train", f"Training {self.model}", "torch", "onnx", "onnxscript")
        elif len(self.horizons_ms) > 1 or self.start:
            raise FovealError(
                f"{self.model} takes one --horizon-ms and no --fine-tune. Leave out the rest."
            )

    def card(self, trained_on: str, **more: Any) -> Card:
        family = self.model.removesuffix("-et")
        inputs: list[Any] = ["gaze"] * (family != self.model) + _INPUTS[family]
        inputs = self.start.card.inputs if self.start else inputs
        card = Card(
            model=self.model,
            inputs=[name for name in inputs if name not in self.without],
            horizons_ms=sorted(set(self.horizons_ms))
            or [0.0] + [100.0] * (self.model == "dgaze-et"),
            blobs=self.blobs,
            trained_on=trained_on,
            **more,
        )
        if start := self.start:
            card.relative, card.blobs = start.card.relative, start.card.blobs
            card.trained_on += f" Fine-tuned from weights trained on: {start.card.trained_on}"
            card.training += start.card.training
            card.recipe["fine_tuned_from"] = start.sha256
        return card


def usable_recordings(recordings: Iterable[Recording], foveated: bool = False) -> list[Recording]:
    """Those with valid gaze, all from one kind of source, and foveated ones only if asked."""
    kept = []
    for recording in one_source(recordings):
        if not recording.gaze.valid.any():
            log.warning("Left out %s: it has no valid gaze.", recording.name)
        elif recording.foveated and not foveated:
            log.warning("Left out %s: it was foveated, and blur steers the eyes.", recording.name)
        else:
            kept.append(recording)
    if not kept:
        raise FovealError(
            "No recording is left to train on. Record with a --tracker, or add --include-foveated."
        )
    return kept


def train_predictor(
    plan: Plan, recordings: Sequence[Recording], resume: Path | None = None, **about: Any
) -> Weights:
    """Train on all these recordings. Progress is kept at `resume`; `about` goes on the card."""
    members = list(dict.fromkeys(map(Member.of, recordings)))
    source = recordings[0].source
    described = (
        f"{len(members)} recording(s) of {len({m.participant for m in members})} participant(s), "
        f"{sum(r.duration_s for r in recordings) / 60:.1f} minutes of {source.value} gaze."
    )
    card = plan.card(**{"trained_on": described, **about}, source=source, training=members)
    timelines = [Timeline.of(recording) for recording in recordings]
    if np.isfinite(labels_deg(timelines, card.horizons_ms[-1])[:, 0]).sum() < MIN_LABELS:
        raise FovealError(
            "These recordings hold under a second of valid gaze. Add more to train on."
        )
    if not card.relative:
        timelines = [replace(timeline, resting_gaze=Gaze()) for timeline in timelines]
    if formula := _FORMULAS.get(plan.model):
        card.parameters = formula(timelines, card.horizons_ms[0])
        return Weights(card)
    from foveal.training.gaze.networks import recipe_for, train_network

    recipe = recipe_for(plan.model, plan.start is not None, **plan.changes)
    if recipe.centre:
        timelines = _centred(recordings, timelines)
    return train_network(card, timelines, recipe, plan.start, resume)


def train_and_validate(
    plan: Plan,
    recordings: Sequence[Recording],
    by: str | None = None,
    share: float = 0.2,
    resume: Path | None = None,
) -> Weights:
    """Hold out `share` of the people or scenes, train on the rest, and score it on the card."""
    by = (by or natural_grouping(recordings)) if share else None
    if by is None:
        log.info("Nothing is held out, so there is no figure for new people or scenes.")
        return train_predictor(plan, recordings, resume)
    training, validation = split(recordings, by, share, plan.changes.get("seed", 0))
    members = list(map(Member.of, validation))
    weights = train_predictor(plan, training, resume, split_by=by, validation=members)
    weights.card.figures["validation"] = scored(weights, validation)
    return weights


def fold_weights(
    plan: Plan, recordings: Sequence[Recording], by: str
) -> Callable[[Recording], Weights]:
    """Train once without each person or scene; gives the weights that never saw a recording's."""
    trained = {}
    for training, held_out in folds(recordings, by):
        log.info("Training %s without %s.", plan.model, group_of(held_out[0], by))
        trained[group_of(held_out[0], by)] = train_predictor(plan, training, split_by=by)
    return lambda recording: trained[group_of(recording, by)]


def scored(weights: Weights, recordings: Sequence[Recording]) -> dict[str, Any]:
    """Its mean error beside its baseline's: 100 ms ahead with a tracker, and else at once."""
    tracked, trained_ms = "gaze" in weights.card.inputs, weights.card.horizons_ms
    horizon_ms = min(max(100.0 * tracked, trained_ms[0]), trained_ms[-1])
    choices: dict[str, Any] = {"error_deg": weights, "baseline_deg": "hold" if tracked else "mean"}
    summary = evaluate(recordings, choices, horizon_ms).summary()["predictors"]
    return {"horizon_ms": horizon_ms, "baseline": choices["baseline_deg"]} | {
        k: round(float(v["mean_error_deg"]), 3) for k, v in summary.items()
    }


def _centred(recordings: Sequence[Recording], timelines: Sequence[Timeline]) -> list[Timeline]:
    """Resting gaze moved so that each person's mean lies where their whole data set's does."""
    groups: dict[tuple[str, str | None], list[Timeline]] = defaultdict(list)
    for recording, timeline in zip(recordings, timelines, strict=True):
        groups[recording.format, recording.participant].append(timeline)
        groups[recording.format, None].append(timeline)
    means = {key: np.array(fit_mean(group, 0)) for key, group in groups.items()}
    return [
        replace(
            t,
            resting_gaze=Gaze(
                *(means[r.format, r.participant] - means[r.format, None] + t.resting_gaze).tolist()
            ),
        )
        for r, t in zip(recordings, timelines, strict=True)
    ]
