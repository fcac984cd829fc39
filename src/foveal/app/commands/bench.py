"""`foveal bench`."""

import importlib
import logging
import pkgutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

import foveal.app.bench
from foveal.app.options import json_option, print_json
from foveal.core.errors import FovealError

log = logging.getLogger(__name__)

PARTS = [
    module.name
    for module in pkgutil.iter_modules(foveal.app.bench.__path__)
    if not module.name.startswith("_")
]
ON_REQUEST = ("soak", "quality")


def _lines(figures: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in figures.items():
        if isinstance(value, Mapping):
            yield f"{indent}{name}"
            yield from _lines(value, indent + "  ")
        else:
            shown = f"{value:.4g}" if isinstance(value, float) else value
            yield f"{indent}{name}: {shown}"


@click.command(epilog="Example: foveal bench render --json")
@click.argument("part", type=click.Choice(PARTS), required=False)
@click.option(
    "--recording",
    type=click.Path(exists=True, path_type=Path),
    help="Real head and gaze to measure on, in place of simulated ones.",
)
@click.option("--quick", is_flag=True, help="Small inputs, only to check that it runs.")
@json_option
def bench(part: str | None, recording: Path | None, quick: bool, as_json: bool) -> None:
    """Measure speed and picture quality. With no PART, all but soak and quality run."""
    results: dict[str, Any] = {}
    for name in [part] if part else [name for name in PARTS if name not in ON_REQUEST]:
        log.info("Measuring %s", name)
        try:
            module = importlib.import_module(f"foveal.app.bench.{name}")
            results[name] = module.measure(recording, quick)
        except FovealError as error:
            if part:
                raise
            results[name] = {"skipped": str(error)}
        if not as_json:
            click.echo("\n".join(_lines({name: results[name]})))
    if as_json:
        print_json(results)
