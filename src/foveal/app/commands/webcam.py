"""`foveal webcam`."""

import logging
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click
from tqdm import tqdm

from foveal.app.options import Number, json_option, print_json, seed_option
from foveal.core.errors import FovealError
from foveal.core.extras import require_extra
from foveal.trackers.webcam.network import FIT_MODULES, GazeModel, Kind

log = logging.getLogger(__name__)

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
folder_argument = click.argument("folder", metavar="DIR", type=FOLDER)
face_models_option = click.option(
    "--face-models", type=FOLDER, help="MediaPipe's two models, in place of a download."
)


@click.group(epilog="Example: foveal webcam fit columbia -o base.onnx")
def webcam() -> None:
    """Fit and score Dilated-Net, the network of --tracker webcam.

    DIR holds Columbia Gaze (photographs or eye patches), MPIIGaze, or the crops kept from
    calibrations.
    """


@webcam.command(epilog="Example: foveal webcam fit columbia -o base.onnx")
@folder_argument
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The weights file to write.",
)
@click.option("--network", type=click.Choice(get_args(Kind)), help="[default: dilated-single]")
@click.option("--base", type=FILE, help="Weights to start from.")
@click.option(
    "--hold-out",
    type=Number(0, 0.9),
    default=0.2,
    help="The share of people kept for the score, or of one person's photographs.",
)
@click.option("--steps", type=click.IntRange(1, 10**7), help="Batches.  [default: by the data]")
@click.option("--overwrite", is_flag=True, help="Replace the weights file.")
@face_models_option
@seed_option
@json_option
def fit(
    folder: Path,
    out: Path,
    network: Kind | None,
    base: Path | None,
    hold_out: float,
    steps: int | None,
    overwrite: bool,
    face_models: Path | None,
    seed: int,
    as_json: bool,
) -> None:
    """Fit the network to labelled images, and score it on people kept out of the fit."""
    require_extra("webcam", "Fitting the webcam's network", *FIT_MODULES)
    if out.exists() and not overwrite:
        raise FovealError(f"{out} exists. Choose another name, or add --overwrite.")
    start = GazeModel.read(base) if base else network or "dilated-single"
    kind = start if isinstance(start, str) else start.about.kind
    if network and network != kind:
        raise FovealError(f"{base} is a {kind} network, not {network}. Leave out --network.")
    out.parent.mkdir(parents=True, exist_ok=True)

    from foveal.training.webcam import datasets, evaluate, fit, weights

    examples = datasets.read_examples(folder, kind.endswith("multi"), face_models)
    groups = examples.people if len(set(examples.people)) > 1 else examples.photographs
    known, held = examples.split(groups, hold_out, seed)
    log.info("Fitting %s to %d images of %d people", kind, len(known), len(set(known.people)))
    fitted, began_s = weights.starting_network(start, seed), time.process_time()
    recipe = fit.usual_recipe(known, start)
    steps = steps or recipe.steps
    with tqdm(total=steps, desc="Fitting", unit="batch", disable=None) as bar:
        fit.fit_network(fitted, known, replace(recipe, steps=steps), seed, bar.update)
    result = {"network": kind, "steps": steps, "fit_cpu_s": time.process_time() - began_s}
    out.write_bytes(weights.exported(fitted, known, start))
    log.info("Wrote %s", out)
    if held:
        result |= evaluate.evaluate(GazeModel.read(out), held)
    else:
        log.info("Nothing was held out. Score it on other images with `foveal webcam evaluate`.")
    _show(result, as_json)


@webcam.command(epilog="Example: foveal webcam evaluate columbia --weights base.onnx --json")
@folder_argument
@click.option("--weights", type=FILE, required=True, help="From `foveal webcam fit`.")
@click.option(
    "--personal",
    is_flag=True,
    help="First fit to 60% of each person's photographs, and score the rest.",
)
@face_models_option
@seed_option
@json_option
def evaluate(
    folder: Path, weights: Path, personal: bool, face_models: Path | None, seed: int, as_json: bool
) -> None:
    """Score gaze and eye contact, leaving out what the weights were fitted to."""
    require_extra("webcam", "Scoring the webcam's network", *FIT_MODULES)
    model = GazeModel.read(weights)

    from foveal.training.webcam.datasets import read_examples
    from foveal.training.webcam.evaluate import evaluate, evaluate_personal

    examples = read_examples(folder, model.multi, face_models)
    _show(
        evaluate_personal(model, examples, seed) if personal else evaluate(model, examples), as_json
    )


def _show(result: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(result)
    elif "n" in result:
        click.echo(f"{result['network']}, {result['protocol']}, {result['n']} images")
        for person, error_deg in result["people"].items():
            click.echo(f"  {person:<20} {error_deg:5.2f}°")
        click.echo(f"  {'mean error':<20} {result['mean_error_deg']:5.2f}°")
        if result["pr_auc"] is not None:
            click.echo(
                f"Eye contact: PR-AUC {result['pr_auc']:.2f} (chance "
                f"{result['contact_share']:.2f}), best F1 {result['f1']:.2f}"
            )
