"""`foveal render`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
from PIL import Image

from foveal.app.options import Number, chosen_foveation, seed_option, view_options
from foveal.core.frame import Controls
from foveal.core.headset import STANDING, headset_profile
from foveal.core.shot import Shot
from foveal.geometry import Gaze
from foveal.render.layout import MAX_FOVEA_DEG
from foveal.render.still import render_still
from foveal.scenes.catalog import load_scene
from foveal.scenes.world import World

EYES = {"left": slice(0, 1), "right": slice(1, 2), "both": slice(0, 2)}


def _gaze(ctx: click.Context, param: click.Parameter, text: str) -> Gaze:
    angles = text.split(",")
    if len(angles) != 2:
        raise click.BadParameter(f"'{text}' is not a gaze position. Write two angles, as 10,-5.")
    return Gaze(*(Number(-MAX_FOVEA_DEG, MAX_FOVEA_DEG).convert(a, param, ctx) for a in angles))


@click.command(epilog="Example: foveal render --scene forest --time 5 --gaze 10,-5 -o forest.png")
@click.option("--scene", default="forest", metavar="NAME|FILE", help="The scene to draw.")
@click.option("--time", "time_s", type=Number(0, 3600), default=0, help="Seconds into the scene.")
@click.option("--gaze", default="0,0", metavar="X,Y", callback=_gaze, help="Degrees right and up.")
@click.option("--eye", type=click.Choice(list(EYES)), default="left", help="both is side by side.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), required=True)
@seed_option
@view_options
def render(
    scene: str,
    time_s: float,
    gaze: Gaze,
    eye: str,
    output: Path,
    seed: int,
    headset: str,
    size: tuple[int, int] | None,
    **view: Any,
) -> None:
    """Draw one frame from the first start position, without overlays or the lens's mask."""
    if output.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise click.BadParameter("The picture's name must end in .png or .jpg.", param_hint="-o")
    eyes = headset_profile(headset).resized(size).eyes[EYES[eye]]
    foveation = chosen_foveation(**view)
    world = World(load_scene(scene, seed), seed)
    head = STANDING
    shot = Shot(
        world.scene.scenery,
        world.movers(time_s, head, Controls()),
        time_s,
        world.rig(time_s, head) @ head,
        tuple(replace(each, hidden=None) for each in eyes),
        gaze,
        foveation,
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.hstack(render_still(shot))).save(output, compress_level=1, quality=92)
