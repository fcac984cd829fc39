"""`foveal analyze`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from foveal.analysis.behaviour import describe_behaviour
from foveal.app.options import json_option, print_json
from foveal.core.errors import FovealError
from foveal.recording.reader import read_recordings

_LINES = (
    ("gaze", "mean_deg", "Mean gaze in degrees", ".2f"),
    ("saccades", "share_of_time", "Time in saccades", ".2%"),
    ("saccades", "share_up_to_5_deg", "Saccades up to 5°", ".1%"),
    ("objects", "share_by_count", "Time with 0 to 3 objects", ".1%"),
    ("objects", "spearman", "Gaze against the nearest object", ".3f"),
    ("objects", "reaction_time_ms", "Reaction time in ms", "d"),
    ("head", "spearman", "Gaze against head velocity", ".3f"),
    ("head", "peak_lag_ms", "Its peak, at a lag in ms of", "d"),
)


def _listed(values: Sequence[float | None], form: str) -> str:
    return ", ".join("none" if v is None or math.isnan(v) else format(v, form) for v in values)


def _lines(result: Mapping[str, Any]) -> Iterator[str]:
    yield (
        f"{result['samples']} samples of {result['source']} gaze. Pairs are x, y, and correlations "
        "are Spearman's."
    )
    yield f"{'Gaze within ±35°':<34}{result['gaze']['share_within_35_deg']:.1%}"
    for part, key, label, form in _LINES:
        if key in result[part]:
            yield f"{label:<34}{_listed(result[part][key], form)}"
    if shares := result["saliency"].get("share_by_decile"):
        yield f"{'Gaze in the most salient tenth':<34}{shares[0][0]:.1%}"
    parts = (result[part] for part in ("objects", "head", "saliency"))
    yield from (part["reason"] for part in parts if "reason" in part)


@click.command(epilog="Example: foveal analyze data -o behaviour.html")
@click.argument("recordings", metavar="RECORDING...", nargs=-1, required=True, type=Path)
@click.option("-o", "--output", metavar="F.html", type=Path, help="Write a page with the plots.")
@json_option
def analyze(recordings: tuple[Path, ...], output: Path | None, as_json: bool) -> None:
    """Describe gaze behaviour, as section 4 of the DGaze paper does."""
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise FovealError(f"Cannot write the page to {output}. End its name with .html.")
    each = tqdm(read_recordings(recordings), unit=" recordings", disable=None, leave=False)
    result = describe_behaviour(each)
    if output:
        from foveal.analysis.behaviour_page import behaviour_page

        behaviour_page(result).write(output)
    if as_json:
        print_json(result)
    else:
        click.echo("\n".join(_lines(result)))
