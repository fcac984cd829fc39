"""Trackers by name, as `--tracker NAME[:KEY=VALUE,...]` gives them."""

import inspect
import re
from typing import Annotated, Any

import pydantic

from foveal.core.errors import FovealError, unknown
from foveal.core.gaze import Tracker, TrackerContext
from foveal.core.plugins import Plugins

DelayMs = Annotated[float, pydantic.Field(ge=0, le=1000)]

TRACKERS = Plugins(
    "tracker",
    {
        "openxr": "foveal.trackers.openxr:OpenXrTracker",
        "lsl": "foveal.trackers.lsl:LslTracker",
        "webcam": "foveal.trackers.webcam.tracker:WebcamTracker",
        "mouse": "foveal.trackers.mouse:MouseTracker",
        "replay": "foveal.trackers.replay:ReplayTracker",
        "simulated": "foveal.simulation.tracker:SimulatedTracker",
    },
)


def tracker_names() -> list[str]:
    return TRACKERS.names()


def resolve_tracker(spec: str) -> tuple[Any, dict[str, Any]]:
    """The tracker's class and its options, converted and checked by their annotations.

    The options are the constructor's parameters after the context. Nothing is opened.
    """
    name, text = TRACKERS.split(spec)
    kind = TRACKERS.load(name)
    parameters = dict(list(inspect.signature(kind, eval_str=True).parameters.items())[1:])
    options: dict[str, Any] = {}
    # A comma ends a value only where a key follows, so that paths and names may hold commas.
    for pair in re.split(r",(?=\s*\w+\s*=)", text) if text.strip() else []:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not parameters:
            raise FovealError(f"The {name} tracker has no options. Write just: {name}")
        if not equals or key in options:
            raise FovealError(
                f"Cannot read '{pair}' in the tracker's options. Give each once, as in "
                f"{name}:KEY=VALUE,KEY=VALUE. The keys are: {', '.join(parameters)}."
            )
        if key not in parameters:
            raise unknown(f"option of the {name} tracker", key, parameters)
        options[key] = _converted(name, parameters[key], value)
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in options:
            raise FovealError(f"The {name} tracker needs its {key}. Write {name}:{key}=...")
    return kind, options


def make_tracker(spec: str, context: TrackerContext) -> Tracker:
    """Open a tracker; raises `FovealError`, with the remedy, where it is missing."""
    kind, options = resolve_tracker(spec)
    tracker: Tracker = kind(context, **options)
    lacking = [
        n for n in ("name", "source", "delay_ms", "poll", "close") if not hasattr(tracker, n)
    ]
    if lacking:
        raise FovealError(f"{kind.__name__} is not a tracker. Give it: {', '.join(lacking)}.")
    return tracker


def _converted(tracker: str, parameter: inspect.Parameter, text: str) -> Any:
    annotation = parameter.annotation
    if annotation is parameter.empty:
        annotation = (
            str if parameter.default in (None, parameter.empty) else type(parameter.default)
        )
    adapter = pydantic.TypeAdapter(annotation, config=pydantic.ConfigDict(allow_inf_nan=False))
    try:
        return adapter.validate_python(text)
    except pydantic.ValidationError as error:
        raise FovealError(
            f"The {tracker} tracker cannot take {parameter.name}={text}. "
            f"{error.errors()[0]['msg']}."
        ) from None
