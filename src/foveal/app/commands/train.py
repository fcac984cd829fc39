"""`foveal train`."""

from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from foveal.app.options import Number, json_option, print_json, seed_option
from foveal.app.prediction_options import (
    check_output,
    epochs_option,
    horizon_option,
    overwrite_option,
    recordings_argument,
    split_option,
)
from foveal.predictors.weights import MODELS, bundled_weights, load_weights
from foveal.recording.reader import read_recordings
from foveal.training.gaze.arrays import find_arrays, train_on_arrays
from foveal.training.gaze.train import Plan, train_and_validate, usable_recordings


@click.command(epilog="Example: foveal train glance data -o lab.weights")
@click.argument("model", type=click.Choice(MODELS))
@recordings_argument
@click.option("-o", "--output", metavar="WEIGHTS", type=Path, required=True)
@horizon_option(
    multiple=True, help="Repeat it for several DGaze networks.  [default: 0; dgaze-et: 0 and 100]"
)
@click.option(
    "--without",
    type=click.Choice(["saliency", "head", "objects"]),
    multiple=True,
    help="An ablation of DGaze.",
)
@split_option
@click.option(
    "--split-by",
    type=click.Choice(["person", "scene"]),
    help="[default: person, if there are several]",
)
@click.option(
    "--hold-out", type=Number(0, 0.9), default=0.2, help="Share of them kept for validation."
)
@click.option("--fine-tune", metavar="WEIGHTS", help="Start from these weights, or from 'bundled'.")
@click.option(
    "--include-foveated", is_flag=True, help="Also use sessions with a blurred periphery."
)
@epochs_option
@click.option(
    "--batch-size", "batch", type=click.IntRange(2, 4096), help="[default: dgaze 64, glance 32]"
)
@click.option(
    "--learning-rate",
    "rate",
    type=Number(0, 1, min_open=True),
    help="[default: 0.01; a tenth to fine-tune]",
)
@seed_option
@overwrite_option
@json_option
def train(
    model: str,
    recordings: tuple[Path, ...],
    output: Path,
    horizon_ms: tuple[float, ...],
    without: tuple[str, ...],
    split: str,
    split_by: str | None,
    hold_out: float,
    fine_tune: str | None,
    include_foveated: bool,
    overwrite: bool,
    as_json: bool,
    **recipe: Any,
) -> None:
    """Train a predictor on recordings, or on the DGaze authors' four .npy files.

    After an interruption, the same command goes on from the last whole epoch.
    """
    check_output(output, overwrite)
    start = None
    if fine_tune:
        start = bundled_weights(model) if fine_tune == "bundled" else load_weights(fine_tune, model)
    changes = {name: value for name, value in recipe.items() if value is not None}
    plan = Plan(model, horizon_ms, without, changes, start)
    resume = output.with_name(output.name + ".resume")
    if arrays := find_arrays(recordings):
        weights = train_on_arrays(plan, arrays, resume)
    else:
        each = tqdm(
            read_recordings(recordings, split), unit=" recordings", disable=None, leave=False
        )
        usable = usable_recordings(each, include_foveated)
        weights = train_and_validate(plan, usable, split_by, hold_out, resume)
    weights.save(output)
    resume.unlink(missing_ok=True)
    if as_json:
        print_json(weights.card.model_dump(mode="json"))
        return
    click.echo(f"Trained on: {weights.card.trained_on}")
    if score := weights.card.figures.get("validation"):
        click.echo(
            f"Held out, {score['horizon_ms']:g} ms ahead: {score['error_deg']:.2f}°, "
            f"against {score['baseline_deg']:.2f}° for {score['baseline']}."
        )
    click.echo(f"Use it with: --predictor {model}:{output}")
