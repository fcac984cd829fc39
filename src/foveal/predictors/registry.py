"""Finds the predictor that a `--predictor` value names."""

from collections.abc import Callable
from typing import Any

from foveal.core.errors import unknown
from foveal.core.observation import Predictor
from foveal.geometry import Gaze
from foveal.predictors.baselines import Constant, Hold, NearestObject
from foveal.predictors.sgaze import SGaze

DEFAULT_PREDICTOR = "sgaze"


def _tracker(resting_gaze: Gaze) -> Predictor:
    from foveal.predictors.tracker import TrackerPredictor

    return TrackerPredictor(make_predictor(DEFAULT_PREDICTOR, resting_gaze))


_BUILT_IN: dict[str, Callable[[Gaze], Predictor]] = {
    "center": lambda _: Constant(Gaze()),
    "mean": Constant,
    "object": NearestObject,
    "hold": Hold,
    "sgaze": SGaze,
    "tracker": _tracker,
}


def predictor_names() -> list[str]:
    return list(_BUILT_IN)


def make_predictor(spec: str, resting_gaze: Gaze) -> Predictor:
    """A fresh predictor for a `--predictor` value."""
    if spec not in _BUILT_IN:
        raise unknown("predictor", spec, predictor_names())
    predictor = _BUILT_IN[spec](resting_gaze)
    vars(predictor)["description"] = {"name": spec}
    return predictor


def describe_predictor(predictor: Predictor) -> dict[str, Any]:
    """Its name, the hashes of its weights or source, and what it was trained on."""
    return dict(vars(predictor)["description"])
