"""Scores predictors on recordings."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from foveal.analysis.metrics import recall_caps, recall_squares
from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSource
from foveal.core.observation import Predictor
from foveal.core.recording import Recording
from foveal.features.timeline import Timeline
from foveal.geometry import Array, gaze_error_deg
from foveal.predictors.offline import predictions
from foveal.predictors.registry import (
    describe_predictor,
    make_predictor,
    predictor_with,
    weights_of,
)
from foveal.predictors.weights import Card, Member, Weights
from foveal.recording.pooling import one_source

CURVE_HORIZONS_MS = [float(ms) for ms in range(0, 1001, 100)]
# Neighbouring steps are nearly alike, so the curve takes one in ten.
CURVE_EVERY = 10
CDF_DEG = np.arange(0, 40.5, 0.5)

Choice = str | Weights | Callable[[Recording], str | Weights]
"""A `--predictor` value or weights, or a function that picks one for each recording."""


@dataclass
class Score:
    """One predictor on one recording. `curve` holds summed errors and counts, (horizons, 2)."""

    member: Member
    errors_deg: Array
    covered_caps: float
    covered_squares: float
    curve: Array | None
    overlap: str


@dataclass
class Evaluation:
    """The scores of each predictor, and what a reader must know about them."""

    horizon_ms: float
    source: GazeSource = GazeSource.PERSON
    scores: dict[str, list[Score]] = field(default_factory=lambda: defaultdict(list))
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def summary(self) -> dict[str, Any]:
        """What `foveal evaluate --json` prints."""
        members = [score.member for score in next(iter(self.scores.values()))]
        return {
            "horizon_ms": self.horizon_ms,
            "source": self.source.value,
            "recordings": len(members),
            "people": len({member.participant for member in members}),
            "predictors": {
                name: _figures(scores) | {"model": self.models[name]}
                for name, scores in self.scores.items()
            },
            "notes": self.notes,
        }


def evaluate(
    recordings: Iterable[Recording],
    predictors: Sequence[str] | Mapping[str, Choice],
    horizon_ms: float = 0.0,
    curve: bool = False,
) -> Evaluation:
    """Score each on the same steps: those whose true gaze, `horizon_ms` later, is known.

    Recordings are taken one at a time. `curve` adds the error at each horizon up to 1000 ms.
    """
    choices = predictors if isinstance(predictors, Mapping) else {name: name for name in predictors}
    result = Evaluation(horizon_ms)
    for recording in one_source(recordings):
        result.source = recording.source
        timeline, member = Timeline.of(recording), Member.of(recording)
        true = timeline.true_gaze(horizon_ms)
        known = np.isfinite(true).all(axis=1)
        if not known.any():
            result.note(f"{recording.name} has no valid gaze, and is left out.")
            continue
        if recording.foveated:
            result.note("Some sessions were foveated, and the blur may have steered the eyes.")
        later = [timeline.true_gaze(ms)[::CURVE_EVERY] for ms in CURVE_HORIZONS_MS if curve]
        for name, choice in choices.items():
            chosen = choice(recording) if callable(choice) else choice
            predictor = _fresh(chosen, recording)
            predicted = predictions(predictor, timeline, [horizon_ms])[0][known]
            errors_deg = gaze_error_deg(predicted, true[known])
            weights = weights_of(chosen) if isinstance(chosen, str) else chosen
            result.models[name] = describe_predictor(predictor)
            result.scores[name].append(
                Score(
                    member,
                    errors_deg.astype(np.float32),
                    recall_caps(errors_deg).sum(),
                    recall_squares(predicted, true[known]).sum(),
                    _curve(_fresh(chosen, recording), timeline, np.array(later)) if curve else None,
                    _overlap(member, weights.card) if weights else "",
                )
            )
            if (
                weights
                and not weights.card.horizons_ms[0] <= horizon_ms <= weights.card.horizons_ms[-1]
            ):
                result.note(
                    f"{name} was not trained for {horizon_ms:g} ms; its nearest horizon stands in."
                )
    if not result.scores:
        raise FovealError(
            "These recordings have no valid gaze to score against. Record with a --tracker, "
            "or see what is in them with: foveal inspect"
        )
    if result.source != GazeSource.PERSON:
        result.note(f"The gaze is {result.source.value}, not a person's.")
    for name, scores in result.scores.items():
        for overlap in sorted({score.overlap for score in scores} - {""}):
            count = sum(score.overlap == overlap for score in scores)
            result.note(f"{name}: {count} of {len(scores)} recordings {_OVERLAPS[overlap]}.")
    return result


_OVERLAPS = {
    "recordings": "overlap its training data, so its error here is too low",
    "people": "are of people that it was trained on, and new people may differ",
    "scenes": "are of scenes that it was trained on, though its data were split by scene",
}


def _overlap(member: Member, card: Card) -> str:
    """The closest way in which a recording was seen in training, if any."""
    for seen in card.training:
        if seen.digest == member.digest or (seen.name, seen.participant) == (
            member.name,
            member.participant,
        ):
            return "recordings"
    if card.split_by == "scene" and member.scene in {seen.scene for seen in card.training}:
        return "scenes"
    return "people" if member.participant in {seen.participant for seen in card.training} else ""


def _fresh(chosen: str | Weights, recording: Recording) -> Predictor:
    if isinstance(chosen, str):
        return make_predictor(chosen, recording.resting_gaze)
    return predictor_with(chosen, recording.resting_gaze)


def _curve(predictor: Predictor, timeline: Timeline, true: Array) -> Array:
    errors = gaze_error_deg(predictions(predictor, timeline, CURVE_HORIZONS_MS, CURVE_EVERY), true)
    return np.stack([np.nansum(errors, axis=1), np.isfinite(errors).sum(axis=1)], axis=1)


def _means_by(scores: Sequence[Score], key: str) -> dict[str, float]:
    groups = defaultdict(list)
    for score in scores:
        groups[getattr(score.member, key)].append(score.errors_deg)
    return {name: float(np.concatenate(groups[name]).mean(dtype=float)) for name in sorted(groups)}


def _over_people(means_deg: list[float]) -> list[float] | None:
    """The 95% t interval of the mean of people's own mean errors."""
    if len(means_deg) < 2:
        return None
    from scipy.special import stdtrit

    count, mean = len(means_deg), np.mean(means_deg)
    half = stdtrit(count - 1, 0.975) * np.std(means_deg, ddof=1) / math.sqrt(count)
    return [float(mean - half), float(mean + half)]


def _figures(scores: Sequence[Score]) -> dict[str, Any]:
    errors = np.sort(np.concatenate([score.errors_deg for score in scores])).astype(float)
    count, people = len(errors), _means_by(scores, "participant")
    figures = {
        "n": count,
        "mean_error_deg": errors.mean(),
        "sem_deg": errors.std(ddof=1) / math.sqrt(count) if count > 1 else math.nan,
        "p95_deg": np.percentile(errors, 95),
        "recall_caps": sum(score.covered_caps for score in scores) / count,
        "recall_squares": sum(score.covered_squares for score in scores) / count,
        "people_ci95_deg": _over_people(list(people.values())),
        "by_person_deg": people,
        "by_scene_deg": _means_by(scores, "scene"),
        "cdf": {f"{deg:g}": errors.searchsorted(deg, "right") / count for deg in CDF_DEG},
        "overlap": {kind: sum(score.overlap == kind for score in scores) for kind in _OVERLAPS},
    }
    if curves := [score.curve for score in scores if score.curve is not None]:
        figures["by_horizon_deg"] = {
            f"{ms:g}": summed / steps if steps else math.nan
            for ms, (summed, steps) in zip(CURVE_HORIZONS_MS, np.sum(curves, axis=0), strict=True)
        }
    return figures
