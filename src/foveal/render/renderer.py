"""A shot's way to the screen: shadows, then each eye's layers from coarse to fine, then prompts."""

from collections.abc import Sequence
from dataclasses import replace

import moderngl

from foveal.core.foveation import PRESETS
from foveal.core.headset import Eye
from foveal.core.scenery import Scenery
from foveal.core.shot import Shot
from foveal.geometry import Quaternion
from foveal.render.compositor import Compositor
from foveal.render.context import SAMPLES
from foveal.render.layout import hold_grid, plan_layers
from foveal.render.meters import FULL_RESOLUTION, PERIPHERY, Meters
from foveal.render.programs import Programs
from foveal.render.prompts import PromptPass, show_neutral
from foveal.render.scene_pass import ScenePass
from foveal.render.target import Target

_KEPT_SIZES = 3


class Renderer:
    """Holds one scenery on the GPU: the first shot of another replaces it, and takes longer."""

    def __init__(self, gl: moderngl.Context) -> None:
        self.gl = gl
        self.meters = Meters(gl)
        self._programs = Programs(gl)
        self._prompts = PromptPass(self._programs)
        self._scene: ScenePass | None = None
        self._compositors: dict[tuple[tuple[int, int], int], Compositor] = {}
        self._grid: Quaternion | None = None

    def draw(self, shot: Shot, targets: Sequence[Target], samples: int = SAMPLES) -> None:
        """Draw a picture for each of the shot's eyes, with `samples` for each pixel."""
        gl = self.gl
        keeping_alpha = (gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE)
        gl.blend_func = keeping_alpha  # type: ignore[assignment]
        if shot.scenery is None:
            for target in targets:
                show_neutral(target)
        else:
            if self._scene is None or self._scene.scenery is not shot.scenery:
                self._scene = self._load(shot.scenery, shot, targets[0], samples)
            self.meters.begin_frame()
            with self.meters.measure("shadows"):
                self._scene.begin_frame(shot.movers, shot.head.position, shot.time_s)
            self._grid = hold_grid(self._grid, shot.head.orientation)
            self._draw_eyes(self._scene, shot, self._grid, targets, samples)
        for eye, target in zip(shot.eyes, targets, strict=True):
            self._prompts.draw(shot.prompt, eye, target)
        gl.enable_only(gl.NOTHING)

    def draw_again(self, shot: Shot, eye: Eye, target: Target) -> None:
        """The shot that was drawn last, through another eye, without foveation or prompts."""
        if shot.scenery is None or shot.prompt.curtain or self._scene is None:
            show_neutral(target)
            return
        plain = replace(shot, eyes=(eye,), foveation=PRESETS["off"])
        self._draw_eyes(self._scene, plain, shot.head.orientation, [target], SAMPLES)

    def close(self) -> None:
        self._release_scene()
        for compositor in self._compositors.values():
            compositor.release()
        self._prompts.release()
        self._programs.release()

    def _load(self, scenery: Scenery, shot: Shot, target: Target, samples: int) -> ScenePass:
        """Upload it and use every program: drivers finish one at its first use, with a pause."""
        self._release_scene()
        scene = ScenePass(self._programs, scenery)
        scene.begin_frame(shot.movers, shot.head.position, shot.time_s)
        for mode in ("tracked", "quad-views", "off"):
            trial = replace(shot, eyes=shot.eyes[:1], foveation=PRESETS[mode])
            self._draw_eyes(scene, trial, shot.head.orientation, [target], samples, dry=True)
        return scene

    def _draw_eyes(
        self,
        scene: ScenePass,
        shot: Shot,
        grid: Quaternion,
        targets: Sequence[Target],
        samples: int,
        dry: bool = False,
    ) -> None:
        samples = min(samples, self.gl.max_samples) if samples > 1 else 0
        work = [
            (layer, target)
            for eye, target in zip(shot.eyes, targets, strict=True)
            for layer in plan_layers(eye, shot.head, grid, shot.fovea, shot.foveation)
        ]
        culled = scene.cull([layer for layer, _ in work], shot.head.position)
        for (layer, target), batches in zip(work, culled, strict=True):
            compositor = self._compositor(layer.eye.size, samples)
            compositor.begin(layer, scene.background)
            with self.meters.measure(FULL_RESOLUTION if layer.scale == 1 else PERIPHERY):
                scene.draw(layer, scene.every_level() if dry else batches, samples > 0)
            with self.meters.measure("composite"):
                compositor.finish(layer, target)

    def _compositor(self, size: tuple[int, int], samples: int) -> Compositor:
        compositor = self._compositors.pop((size, samples), None)
        if compositor is None:
            if len(self._compositors) >= _KEPT_SIZES:
                self._compositors.pop(next(iter(self._compositors))).release()
            compositor = Compositor(self._programs, size, samples)
        self._compositors[size, samples] = compositor
        return compositor

    def _release_scene(self) -> None:
        if self._scene:
            self._scene.release()
        self._scene = self._grid = None
