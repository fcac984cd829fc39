"""Builds the gaze predictors' weights that ship with Foveal, from the public recordings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.recording import Recording
from foveal.predictors.cards import card_text
from foveal.predictors.weights import SUFFIX, Member, Weights
from foveal.recording.reader import in_test_split
from foveal.training.gaze.grafting import with_animals, with_strays, with_unrelated_saliency
from foveal.training.gaze.train import Plan, scored, train_predictor


class Build(NamedTuple):
    """The mix of the data sets, and the changes to the model's recipe.

    SGaze is short, so it is taken `sgaze_copies` times, each with other invented animals. Of
    EyeNavGS's recordings, one in `eyenavgs_every` is taken.
    """

    sgaze_copies: int
    eyenavgs_every: int
    changes: dict[str, Any]


_DGAZE = {
    "batch": 128,
    "rate": 1e-2,
    "one_cycle": True,
    "chain_epochs": 1,
    "offset_deg": 1.0,
    "gain": 0.05,
    "mirror": True,
    "blank": 0.3,
    "centre": True,
}
_SGAZE_FIRST = {"epochs": 18, "share": 0.013, "offset_deg": 0.5, "gain": 0.03, "blank": 0.6}
BUILDS = {
    "glance": Build(6, 1, {"epochs": 10, "offset_deg": 1.0, "gain": 0.05}),
    "glance-et": Build(2, 1, {"epochs": 16, "batch": 64, "gain": 0.05}),
    "dgaze": Build(32, 2, _DGAZE | _SGAZE_FIRST | {"mirror": False, "weight_decay": 0.05}),
    "dgaze-et": Build(2, 1, _DGAZE | {"epochs": 8, "share": 0.04}),
}
STRAY_SHARE = 0.5

_DATA = (
    "Real head and gaze from the SGaze data set (Hu, Zhang, Li, Wang and Manocha 2019, MIT) and "
    "EyeNavGS (Ding, Lee, Zhu, Guan, Sun, Hsu and Liu 2025, Apache-2.0). The objects are "
    "invented, and accuracy among real animals is unmeasured."
)
_LIMITS = [
    "Both data sets show static scenes. The figure with invented animals says only how hard the "
    "model pulls towards them, and is no measure of accuracy.",
    "SGaze's recordings are probably all of one person, so its test scene is not a new person.",
    "SGaze's velocities are smoother and slower than a tracked head's. The EyeNavGS figure is the "
    "better guide to a live headset.",
    "EyeNavGS's gaze seems to lag its head poses by about 60 ms, and was learned as recorded.",
    "People's mean gaze differs by about 5°. Measuring a person's resting gaze removes that error.",
]


def build(model: str, recordings: Sequence[Recording]) -> Weights:
    """Train on all but the test split, with invented animals, and saliency where there is none."""
    copies, every, changes = BUILDS[model]
    training = [r for r in recordings if not in_test_split(r) and r.gaze.valid.any()]
    if {recording.format for recording in training} != {"sgaze", "eyenavgs"}:
        raise FovealError(
            "The bundled weights need SGaze's and EyeNavGS's recordings, and no others."
        )
    random, grafted = np.random.default_rng(0), []
    for index, real in enumerate(training):
        for _ in range(copies if real.format == "sgaze" else index % every == 0):
            copy = (with_strays if random.random() < STRAY_SHARE else with_animals)(real, random)
            # Some of SGaze too, or blobs would tell the data sets apart.
            if model.startswith("dgaze") and (real.format != "sgaze" or random.random() < 0.3):
                copy = with_unrelated_saliency(copy, random)
            grafted.append(copy)
    return train_predictor(
        Plan(model, range(0, 1001, 100), changes=changes, blobs=True),
        grafted,
        trained_on=_DATA,
        split_by="person in EyeNavGS, scene in SGaze",
        validation=[Member.of(r) for r in recordings if in_test_split(r)],
        recipe={"sgaze_copies": copies, "eyenavgs_every": every, "stray_share": STRAY_SHARE},
        limits=_LIMITS,
    )


def assess(weights: Weights, recordings: Sequence[Recording]) -> None:
    """Put the test split's figures on the card."""
    random = np.random.default_rng(1)
    for name, kind in {"SGaze, test scene": "sgaze", "EyeNavGS, test people": "eyenavgs"}.items():
        test = [r for r in recordings if in_test_split(r) and r.format == kind]
        unrelated = [with_unrelated_saliency(with_strays(r, random), random) for r in test]
        followed = [with_animals(r, random) for r in test]
        weights.card.figures[name] = scored(weights, test) | {
            "with_unrelated_animals_and_saliency_deg": scored(weights, unrelated)["error_deg"],
            "with_invented_followed_animals_deg": scored(weights, followed)["error_deg"],
        }


def rebuild(model: str, recordings: Sequence[Recording], folder: Path) -> Weights:
    """Write the model's weights and its card into `folder`."""
    weights = build(model, recordings)
    weights.save(folder / f"{model}{SUFFIX}")  # in case scoring fails
    assess(weights, recordings)
    weights.save(folder / f"{model}{SUFFIX}")
    (folder / f"{model}.md").write_text(card_text(weights.card), "utf-8", newline="\n")
    return weights
