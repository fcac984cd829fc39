"""`foveal evaluate`."""

import logging
from collections.abc import Iterable
from pathlib import Path

import click
from tqdm import tqdm

from foveal.analysis import evaluation
from foveal.analysis.evaluation_page import HEADER, evaluation_page, headline, score_rows
from foveal.app.options import json_option, print_json, seed_option
from foveal.app.prediction_options import (
    check_output,
    epochs_option,
    horizon_option,
    recordings_argument,
    split_option,
)
from foveal.core.errors import FovealError
from foveal.core.recording import Recording
from foveal.geometry import Gaze
from foveal.predictors.registry import make_predictor
from foveal.predictors.weights import MODELS
from foveal.recording.reader import read_recordings

log = logging.getLogger(__name__)

HEAD_ONLY = ["center", "mean", "object", "sgaze", "dgaze", "glance"]
WITH_TRACKER = ["hold", "dgaze-et", "glance-et"]


@click.command(epilog="Example: foveal evaluate sgaze --split test --predictor sgaze,glance")
@recordings_argument
@click.option(
    "--predictor",
    "lists",
    metavar="A,B",
    multiple=True,
    help="Each as NAME[:WEIGHTS] or FILE.py:Class.  [default: the baselines and bundled models]",
)
@horizon_option()
@split_option
@click.option(
    "--folds",
    type=click.Choice(["person", "scene"]),
    help="Leave one out: train each model afresh without each person or scene, and score it there.",
)
@epochs_option
@seed_option
@click.option("--curve", is_flag=True, help="Add the error at each horizon, as the page does.")
@click.option("-o", "--output", metavar="F.html", type=Path, help="Write a page with the plots.")
@json_option
def evaluate(
    recordings: tuple[Path, ...],
    lists: tuple[str, ...],
    horizon_ms: float,
    split: str,
    folds: str | None,
    epochs: int | None,
    seed: int,
    curve: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    """Score predictors against recorded gaze, as section 6 of the DGaze paper does."""
    if output:
        check_output(output)
        if output.suffix.lower() not in (".html", ".htm"):
            raise FovealError(f"Cannot write the page to {output}. End its name with .html.")
    names = [name.strip() for names in lists for name in names.split(",") if name.strip()]
    names = names or HEAD_ONLY + WITH_TRACKER * (horizon_ms > 0)
    choices: dict[str, evaluation.Choice] = {name: name for name in names}
    for name in names:
        make_predictor(name, Gaze())  # a wrong one is refused before anything is read
    each: Iterable[Recording] = read_recordings(recordings, split)
    if folds:
        from foveal.training.gaze.train import Plan, fold_weights, usable_recordings

        changes = {"seed": seed} | ({"epochs": epochs} if epochs else {})
        plans = [Plan(name, [horizon_ms], changes=changes) for name in choices if name in MODELS]
        each = usable_recordings(each)
        choices |= {plan.model: fold_weights(plan, each, folds) for plan in plans}
    each = tqdm(each, unit=" recordings", disable=None, leave=False)
    result = evaluation.evaluate(each, choices, horizon_ms, curve or bool(output))
    if folds:
        retrained = ", ".join(plan.model for plan in plans) or "none of these"
        result.note(f"Trained afresh without each {folds}, for {horizon_ms:g} ms: {retrained}.")
    summary = result.summary()
    for note in result.notes:
        log.warning(note)
    if output:
        evaluation_page(summary).write(output)
    if as_json:
        print_json(summary)
        return
    rows = [HEADER, *score_rows(summary)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    click.echo(headline(summary))
    for name, *cells in rows:
        click.echo("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
    if curve:
        click.echo("Mean error in degrees at 0, 100 ... 1000 ms:")
        for name, score in summary["predictors"].items():
            errors = (f"{error:6.2f}" for error in score["by_horizon_deg"].values())
            click.echo(name.ljust(widths[0]) + "".join(errors))
