"""Command-line options that the prediction commands share."""

from pathlib import Path
from typing import Any

import click

from foveal.app.options import Decorator, Number
from foveal.core.errors import FovealError
from foveal.core.observation import MAX_HORIZON_MS
from foveal.recording.reader import SPLITS

recordings_argument = click.argument(
    "recordings", metavar="RECORDING...", nargs=-1, required=True, type=Path
)
epochs_option = click.option(
    "--epochs", type=click.IntRange(1, 10_000), help="[default: dgaze 30, glance 20]"
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace weights that exist.")
split_option = click.option(
    "--split",
    type=click.Choice(SPLITS),
    default="all",
    help="test is SGaze's scene 6 and the six EyeNavGS people whom no bundled model has seen.",
)


def horizon_option(**settings: Any) -> Decorator:
    settings = settings or {"default": 0.0, "help": "How far ahead to predict."}
    return click.option("--horizon-ms", type=Number(0, MAX_HORIZON_MS), **settings)


def check_output(path: Path, replace: bool = True) -> None:
    """Refuse before the long work, and not after it."""
    if path.is_dir() or not path.parent.is_dir():
        raise FovealError(f"Cannot write {path}. Name a file in a folder that exists.")
    if path.exists() and not replace:
        raise FovealError(f"{path} exists. Choose another name, or add --overwrite.")
