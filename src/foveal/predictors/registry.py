"""Finds the predictor that a `--predictor` value names."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from foveal.core.errors import FovealError
from foveal.core.observation import Predictor
from foveal.core.plugins import Plugins
from foveal.geometry import Gaze
from foveal.predictors.baselines import Constant, Hold, NearestObject
from foveal.predictors.dgaze import DGaze
from foveal.predictors.glance import Glance
from foveal.predictors.network import WithTracker
from foveal.predictors.plugin import make_plugin
from foveal.predictors.sgaze import Axis, SGaze
from foveal.predictors.tracker import TrackerPredictor
from foveal.predictors.weights import (
    BUNDLED,
    MODELS,
    Weights,
    bundled_weights,
    damaged,
    load_weights,
)

DEFAULT_PREDICTOR = "glance"

_NETWORKS: dict[str, type[DGaze | Glance]] = {"dgaze": DGaze, "glance": Glance}
_WITHOUT_WEIGHTS: dict[str, Callable[[Gaze], Predictor]] = {
    "center": lambda _: Constant(Gaze()),
    "mean": Constant,
    "object": NearestObject,
    "hold": Hold,
    "sgaze": SGaze,
    "tracker": lambda resting: TrackerPredictor(make_predictor(DEFAULT_PREDICTOR, resting)),
}
_PLUGINS = Plugins("predictor", dict.fromkeys([*_WITHOUT_WEIGHTS, *MODELS], ""))
_DESCRIPTIONS: WeakKeyDictionary[Predictor, dict[str, Any]] = WeakKeyDictionary()


def predictor_names() -> list[str]:
    return _PLUGINS.names()


def predictor_name(spec: str) -> str:
    """A `--predictor` value without its weights."""
    return _PLUGINS.split(spec)[0]


def weights_of(spec: str) -> Weights | None:
    """The trained weights behind a `--predictor` value, if Foveal's own models use any."""
    name, place = _PLUGINS.split(spec)
    if name in MODELS and place:
        return load_weights(place, name)
    return bundled_weights(name) if name in MODELS and name not in _WITHOUT_WEIGHTS else None


def make_predictor(spec: str, resting_gaze: Gaze) -> Predictor:
    """A fresh predictor for `NAME[:WEIGHTS]` or `FILE.py:Class[:WEIGHTS]`."""
    name, place = _PLUGINS.split(spec)
    about: dict[str, Any] = {"name": name, "bundled": False, "trained_on": ""}
    if weights := weights_of(spec):
        predictor = predictor_with(weights, resting_gaze)
        about["bundled"] = weights.path.parent == BUNDLED.resolve()
        about |= {"sha256": weights.sha256, "trained_on": weights.card.trained_on}
    elif name in _WITHOUT_WEIGHTS:
        if place:
            raise FovealError(f"The predictor {name} takes no weights. Leave out ':{place}'.")
        predictor = _WITHOUT_WEIGHTS[name](resting_gaze)
        if name == "sgaze":
            about |= {"bundled": True, "trained_on": "The SGaze data set, by its authors."}
        if isinstance(predictor, TrackerPredictor):
            about["fallback"] = describe_predictor(predictor.fallback)
    else:
        kind = _PLUGINS.load(name)
        about["name"] = Path(name).name
        predictor = make_plugin(about["name"], kind, place, resting_gaze)
        about |= _hashes(
            sha256=getattr(inspect.getmodule(kind), "__file__", None), weights_sha256=place
        )
    _DESCRIPTIONS[predictor] = about
    return predictor


def predictor_with(weights: Weights, resting_gaze: Gaze) -> Predictor:
    """A fresh predictor of the model that these weights are for."""
    card = weights.card
    origin = resting_gaze if card.relative else Gaze()
    numbers, size = card.parameters, len(Axis._fields)
    if card.model == "mean" and len(numbers) == 2:
        return Constant(Gaze(origin[0] + numbers[0], origin[1] + numbers[1]))
    if card.model == "sgaze" and len(numbers) == 2 * size:
        return SGaze(origin, [Axis(*numbers[:size]), Axis(*numbers[size:])])
    family = card.model.removesuffix("-et")
    if family not in _NETWORKS or ("gaze" in card.inputs) != (family != card.model):
        raise damaged(weights)
    network = _NETWORKS[family](origin, weights)
    if family == card.model:
        return network
    head_only = _NETWORKS[family](resting_gaze, bundled_weights(family))
    return WithTracker(network, head_only, resting_gaze)


def describe_predictor(predictor: Predictor) -> dict[str, Any]:
    """`name`, `bundled`, `trained_on`, and the `sha256` of its weights or source. No paths."""
    return dict(_DESCRIPTIONS.get(predictor, {"name": type(predictor).__name__}))


def _hashes(**places: str | None) -> dict[str, str]:
    files = {key: Path(place) for key, place in places.items() if place and Path(place).is_file()}
    return {key: hashlib.sha256(file.read_bytes()).hexdigest() for key, file in files.items()}
