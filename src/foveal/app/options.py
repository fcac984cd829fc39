"""Command-line options and output that several commands share."""

import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import click

from foveal.core.foveation import PRESETS, Foveation, foveation_preset

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Number(click.FloatRange):
    """A finite number within limits; click's own range lets NaN through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


def _size(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)
    if not match:
        raise click.BadParameter(f"'{text}' is not a size. Write it as 1080x1200.")
    return int(match[1]), int(match[2])


def _together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def display_option(default: str = "auto") -> Decorator:
    return click.option(
        "--display",
        type=click.Choice(["auto", "xr", "desktop", "headless"]),
        default=default,
        help="auto takes the headset if there is one, and else the desktop.",
    )


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Decides all that is random."
)
size_option = click.option("--size", metavar="WxH", callback=_size, help="Pixels of one eye.")
headset_option = click.option(
    "--headset",
    default="vive",
    metavar="PROFILE",
    help="vive, vive-pro-eye, quest-pro, hires or canted.",
)
foveation_options = _together(
    click.option("--foveation", type=click.Choice(list(PRESETS)), help="[default: paper]"),
    click.option("--fovea-deg", type=float, help="Radius of the fovea.  [paper: 20]"),
    click.option("--blend-px", type=float, help="Width of the border round it.  [paper: 60]"),
    click.option("--blend-deg", type=float, help="The border in degrees, in place of pixels."),
    click.option("--periphery-scale", type=float, help="Resolution outside it.  [paper: 0.3]"),
)
view_options = _together(headset_option, size_option, foveation_options)


def chosen_foveation(foveation: str | None, **changes: float | None) -> Foveation:
    """The settings that `foveation_options` spell."""
    return foveation_preset(foveation or "paper", **changes)


def print_json(result: Mapping[str, Any]) -> None:
    """Print strict JSON, with null for numbers that are not finite."""
    plain = json.loads(json.dumps(result), parse_constant=lambda _: None)
    click.echo(json.dumps(plain, indent=2))
