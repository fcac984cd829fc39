"""`foveal saliency`."""

from pathlib import Path

import click
from tqdm import tqdm

from foveal.core.errors import FovealError
from foveal.features.saliency import SaliencyModel, read_picture


@click.command(epilog="Example: foveal saliency forest.png street.jpg -o maps")
@click.argument(
    "images", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for the maps.",
)
@click.option("--overwrite", is_flag=True, help="Replace maps that are there already.")
def saliency(images: tuple[Path, ...], out: Path, overwrite: bool) -> None:
    """Write a grey PNG of each image's name and size, brightest where people would look."""
    jobs = {image.resolve(): out / f"{image.stem}.png" for image in images}
    owners: dict[str, Path] = {}
    for image, target in jobs.items():
        if (other := owners.setdefault(target.name.casefold(), image)) != image:
            raise FovealError(f"{other} and {image} would both be written to {target}. Rename one.")
        if target.resolve() in jobs:
            raise FovealError(f"A map would replace the image {target}. Choose another folder.")
        if target.exists() and not overwrite:
            raise FovealError(f"{target} exists. Choose another folder, or add --overwrite.")
    model, failures = SaliencyModel(), []
    for image, target in tqdm(jobs.items(), unit="image", disable=None):
        try:
            picture = model.picture(read_picture(image))
        except FovealError as error:
            failures.append(str(error))
            continue
        out.mkdir(parents=True, exist_ok=True)
        picture.save(target, compress_level=1)
        click.echo(target)
    if failures:
        raise FovealError("\n".join(failures))
