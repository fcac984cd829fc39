"""`foveal export`."""

from collections import Counter
from pathlib import Path

import click
from tqdm import tqdm

from foveal.app.options import Number, size_option
from foveal.core.errors import FovealError
from foveal.recording.names import safe_name
from foveal.recording.pooling import one_source
from foveal.recording.reader import find_recordings, only_file, read_files, read_recordings

_ONLY_FOR = {"dgaze": ("horizon_ms", "with_gaze"), "video": ("eye", "overlay", "size")}


def _write_tables(recording: Path, kind: str, output: Path) -> None:
    from foveal.recording.dataframes import read_tables, tables_of
    from foveal.recording.exports import bids, tidy

    if kind == "csv" and output.suffix.lower() == ".csv":
        tidy.write_file(output, read_tables(recording))
        return
    count = len(find_recordings(recording))
    files = tqdm(read_files([recording]), total=count, unit="recording", disable=None)
    if kind == "bids":
        bids.write_bids(output, (tables_of(data, file) for file, data in files))
        return
    numbers: Counter[str] = Counter()
    for file, data in files:
        name = safe_name(data.participant)
        numbers[name.lower()] += 1
        folder = output / f"{name}_{numbers[name.lower()]:03}" if count > 1 else output
        tidy.write_folder(folder, tables_of(data, file), data.settings)


@click.command(epilog="Example: foveal export data/P01_001.sqlite --format bids -o shared/bids")
@click.argument("recording", type=Path)
@click.option(
    "--format", "kind", type=click.Choice(["csv", "bids", "dgaze", "video"]), required=True
)
@click.option(
    "-o",
    "--output",
    type=Path,
    required=True,
    help="A new folder, or a new file that ends in .csv or, for video, .mp4.",
)
@click.option("--horizon-ms", type=Number(0, 1000), help="dgaze: how far ahead the labels lie.")
@click.option("--with-gaze", is_flag=True, help="dgaze: past gaze as an input, for DGaze_ET.")
@click.option("--eye", type=click.Choice(["left", "right", "both"]), help="video  [default: left]")
@click.option(
    "--overlay",
    type=click.Choice(["gaze", "fovea"]),
    multiple=True,
    help="video: give one or both.",
)
@size_option
def export(
    recording: Path,
    kind: str,
    output: Path,
    horizon_ms: float | None,
    with_gaze: bool,
    eye: str | None,
    overlay: tuple[str, ...],
    size: tuple[int, int] | None,
) -> None:
    """Write a recording, or a folder of them, for other programs. Nothing is overwritten."""
    given = click.get_current_context().params
    for other, names in _ONLY_FOR.items():
        for name in (name for name in names if given[name] and other != kind):
            raise FovealError(f"--{name.replace('_', '-')} is for --format {other}. Leave it out.")
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise FovealError(f"{output} already exists. Give -o a new name, or remove it first.")
    find_recordings(recording)
    output.parent.mkdir(parents=True, exist_ok=True)
    if kind == "video":
        from foveal.app.video import write_video

        write_video(only_file(recording), output, eye or "left", size, overlay)
    elif kind == "dgaze":
        from foveal.analysis.dgaze_arrays import write_dgaze

        recordings = list(one_source(read_recordings([recording])))
        rule = write_dgaze(output, recordings, horizon_ms or 0.0, with_gaze)
        click.echo(f"The test set is {rule}.")
    else:
        _write_tables(recording, kind, output)
    click.echo(f"Wrote {output}")
