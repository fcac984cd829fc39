"""`foveal models`."""

import logging
from pathlib import Path

import click

from foveal.app.options import json_option, print_json
from foveal.app.prediction_options import check_output, horizon_option, overwrite_option
from foveal.core.errors import FovealError
from foveal.core.extras import require_extra
from foveal.predictors.cards import card_text
from foveal.predictors.fetch import AUTHORS_URL, CHECKPOINTS, FILE_NAME, MAX_BYTES, download
from foveal.predictors.weights import BUNDLED, SUFFIX, Weights, load_weights, models_folder

log = logging.getLogger(__name__)

_BUNDLED = ("glance", "glance-et", "dgaze", "dgaze-et")


@click.group(epilog="Example: foveal models list")
def models() -> None:
    """List, fetch and import predictors' weights."""


@models.command("list", epilog="Example: foveal models list glance")
@click.argument("name", metavar="[WEIGHTS]", required=False)
@json_option
def list_models(name: str | None, as_json: bool) -> None:
    """Show the bundled and the stored weights, or the card of one name or file."""
    found: dict[str, Weights] = {}
    if name:
        found[name] = load_weights(BUNDLED / f"{name}{SUFFIX}" if name in _BUNDLED else name)
    else:
        found = {name: load_weights(BUNDLED / f"{name}{SUFFIX}") for name in _BUNDLED}
        for path in sorted(models_folder().glob(f"*{SUFFIX}")):
            try:
                weights = load_weights(path)
                found[f"{weights.card.model}:{path.stem}"] = weights
            except FovealError as error:
                log.warning("%s", error)
    if as_json:
        print_json(
            {
                "models": {
                    n: {"sha256": w.sha256, **w.card.model_dump(mode="json")}
                    for n, w in found.items()
                }
            }
        )
    elif name:
        click.echo(card_text(found[name].card), nl=False)
    else:
        for spec, weights in found.items():
            card = weights.card
            reach = "–".join(dict.fromkeys(f"{card.horizons_ms[end]:g}" for end in (0, -1)))
            click.echo(f"{spec}: from {', '.join(card.inputs)}; {reach} ms ahead")
            click.echo(click.wrap_text(card.trained_on, 96, "    ", "    "))


@models.command("import", epilog=f"Example: foveal models import DGaze_100/{FILE_NAME}")
@click.argument("checkpoint", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@horizon_option(help="What it was trained for.  [default: by its folder's name, and else 0]")
@click.option("-o", "--output", metavar="WEIGHTS", type=Path, help="[default: among the stored]")
@overwrite_option
def import_model(
    checkpoint: Path, horizon_ms: float | None, output: Path | None, overwrite: bool
) -> None:
    """Convert a checkpoint in the DGaze authors' layout. No code in it is run."""
    if checkpoint.stat().st_size > MAX_BYTES:
        raise FovealError(
            f"{checkpoint} is over the 100 MB limit for a checkpoint. Check the path."
        )
    name = checkpoint.resolve().parent.name if checkpoint.name == FILE_NAME else checkpoint.stem
    if horizon_ms is None:
        horizon_ms = CHECKPOINTS[name].horizon_ms if name in CHECKPOINTS else 0.0
    path = output or _stored(name)
    check_output(path, overwrite)
    _convert(checkpoint.read_bytes(), str(checkpoint), horizon_ms, path)


@models.command(epilog="Example: foveal models fetch DGaze")
@click.argument("names", nargs=-1, type=click.Choice(list(CHECKPOINTS), case_sensitive=False))
@click.option(
    "--from", "base_url", metavar="URL", default=AUTHORS_URL, help="A copy of their folder."
)
@overwrite_option
def fetch(names: tuple[str, ...], base_url: str, overwrite: bool) -> None:
    """Download the DGaze authors' checkpoints, check their hashes and import them."""
    require_extra("train", "Importing a checkpoint", "torch", "onnx", "onnxscript")
    for name in names or CHECKPOINTS:
        if _stored(name).exists() and not overwrite:
            log.info("%s is here already.", name)
            continue
        log.info("Downloading %s", name)
        _convert(download(name, base_url), name, CHECKPOINTS[name].horizon_ms, _stored(name))


@models.command(epilog="Example: foveal models rebuild data -o rebuilt")
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-o", "--output", metavar="DIR", type=Path, help="[default: replace the bundled ones]"
)
@click.option("--only", type=click.Choice([*_BUNDLED, "saliency"]), multiple=True)
def rebuild(data: Path, output: Path | None, only: tuple[str, ...]) -> None:
    """Train the bundled weights again, from DATA's folders sgaze, eyenavgs and osie."""
    require_extra("train", "Rebuilding the weights", "torch", "onnx", "onnxscript")
    from foveal.features.saliency import WEIGHTS
    from foveal.recording.reader import read_recordings
    from foveal.training.gaze import bundled
    from foveal.training.saliency.fit import rebuild_saliency

    (output or BUNDLED).mkdir(parents=True, exist_ok=True)
    if names := [name for name in _BUNDLED if name in (only or _BUNDLED)]:
        recordings = list(read_recordings([data / "sgaze", data / "eyenavgs"]))
        for name in names:
            click.echo(card_text(bundled.rebuild(name, recordings, output or BUNDLED).card))
    if not only or "saliency" in only:
        print_json(rebuild_saliency(data / "osie", output / WEIGHTS.name if output else WEIGHTS))


def _stored(name: str) -> Path:
    models_folder().mkdir(parents=True, exist_ok=True)
    return models_folder() / f"{name}{SUFFIX}"


def _convert(content: bytes, name: str, horizon_ms: float, path: Path) -> None:
    require_extra("train", "Importing a checkpoint", "torch", "onnx", "onnxscript")
    from foveal.training.gaze.checkpoints import import_checkpoint

    weights = import_checkpoint(content, name, horizon_ms)
    weights.save(path)
    place = path.stem if path.parent == models_folder() else path
    click.echo(
        f"Imported {name}: from {', '.join(weights.card.inputs)}; {horizon_ms:g} ms ahead. "
        f"Use it with: --predictor {weights.card.model}:{place}"
    )
