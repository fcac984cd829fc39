"""Single pictures, drawn without a window."""

from contextlib import ExitStack, closing

from foveal.core.shot import Shot
from foveal.geometry import Array
from foveal.render.context import offscreen_context
from foveal.render.renderer import Renderer
from foveal.render.target import Target


def render_stills(shots: list[Shot]) -> list[list[Array]]:
    """For each shot, each eye's picture as (h, w, 3) sRGB bytes. Shots follow as frames do."""
    gl = offscreen_context()
    pictures = []
    with closing(Renderer(gl)) as renderer:
        for shot in shots:
            with ExitStack() as stack:
                targets = [Target.create(gl, eye.size) for eye in shot.eyes]
                for target in targets:
                    stack.callback(target.release)
                renderer.draw(shot, targets)
                pictures.append([target.read() for target in targets])
    return pictures


def render_still(shot: Shot) -> list[Array]:
    """Each eye's picture as (h, w, 3) sRGB bytes."""
    return render_stills([shot])[0]
