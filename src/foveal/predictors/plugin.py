"""A user's own predictor, made from its class and kept from harming a session."""

import inspect
import logging
import math
from collections.abc import Callable
from typing import Any

from foveal.core.errors import FovealError
from foveal.core.gaze import MAX_GAZE_DEG, GazeSample
from foveal.core.observation import FollowsGaze, Observation
from foveal.features.motion import limited
from foveal.geometry import Gaze

log = logging.getLogger(__name__)


class Plugin:
    """Any pair of numbers will do as a prediction. One that is not finite becomes resting gaze."""

    def __init__(self, name: str, predictor: Any, resting_gaze: Gaze) -> None:
        self._name = name
        self._predictor = predictor
        self._resting = resting_gaze
        self._warned = False
        self.uses_saliency = getattr(predictor, "uses_saliency", False)
        self.needs_gaze = getattr(predictor, "needs_gaze", False)

    def observe(self, observation: Observation) -> None:
        _called(self._name, self._predictor.observe, observation)

    def predict(self, horizon_ms: float) -> Gaze:
        x, y = _called(self._name, self._predicted, horizon_ms)
        if math.isfinite(x + y):
            return Gaze(limited(x, float(MAX_GAZE_DEG)), limited(y, float(MAX_GAZE_DEG)))
        if not self._warned:
            self._warned = True
            log.warning("%s predicted (%s, %s); the resting gaze stands in.", self._name, x, y)
        return self._resting

    def _predicted(self, horizon_ms: float) -> tuple[float, float]:
        x, y = self._predictor.predict(horizon_ms)
        return float(x), float(y)


class GazePlugin(Plugin):
    """A plug-in that is also `FollowsGaze`."""

    @property
    def gaze_state(self) -> str:
        return str(self._predictor.gaze_state)

    def observe_gaze(self, sample: GazeSample) -> None:
        _called(self._name, self._predictor.observe_gaze, sample)


def make_plugin(name: str, kind: Any, weights: str, resting_gaze: Gaze) -> Plugin:
    """The constructor is given `resting_gaze` and `weights`, each if it has that parameter."""
    wanted = _called(name, inspect.signature, kind).parameters
    if weights and "weights" not in wanted:
        raise FovealError(f"{name} takes no weights. Leave out ':{weights}'.")
    arguments: dict[str, Any] = {"weights": weights} if weights else {}
    if "resting_gaze" in wanted:
        arguments["resting_gaze"] = resting_gaze
    predictor = _called(name, lambda given: kind(**given), arguments)
    if not all(callable(getattr(predictor, method, None)) for method in ("observe", "predict")):
        raise FovealError(
            f"{name} is not a predictor. Give it observe(observation) and predict(horizon_ms)."
        )
    guard = GazePlugin if isinstance(predictor, FollowsGaze) else Plugin
    return guard(name, predictor, resting_gaze)


def _called(name: str, function: Callable[[Any], Any], argument: Any) -> Any:
    try:
        return function(argument)
    except Exception as error:
        code = inspect.trace()[-1]
        place = "" if code.filename == __file__ else f" in {code.filename}, line {code.lineno}"
        raise FovealError(
            f"The predictor {name} failed{place}: {type(error).__name__}: {error}. Mend it; "
            "predict must return (x_deg, y_deg)."
        ) from error
