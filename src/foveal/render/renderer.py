"""A shot's way to the screen: shadows, then each eye's layers from coarse to fine, then prompts."""

from collections.abc import Sequence

import moderngl

from foveal.core.foveation import PRESETS
from foveal.core.headset import Eye
from foveal.core.shot import Shot
from foveal.geometry import Quaternion
from foveal.render.compositor import Compositor
from foveal.render.context import SAMPLES
from foveal.render.culling import Batch
from foveal.render.layout import Layer, hold_grid, plan_layers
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
        samples = min(samples, gl.max_samples) if samples > 1 else 0
        gl.blend_func = (gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE)
        self.meters.begin_frame()
        if shot.scenery is None:
            for target in targets:
                show_neutral(target)
        else:
            fresh = self._scene is None or self._scene.scenery is not shot.scenery
            if fresh or self._scene is None:
                self._release_scene()
                self._scene = ScenePass(self._programs, shot.scenery)
            with self.meters.measure("shadows"):
                self._scene.begin_frame(shot.movers, shot.head.position, shot.time_s)
            if fresh:
                self._warm_up(self._scene, shot, targets[0], samples)
            grid = self._grid = hold_grid(self._grid, shot.head.orientation)
            work = [
                (layer, target)
                for eye, target in zip(shot.eyes, targets, strict=True)
                for layer in plan_layers(eye, shot.head, grid, shot.fovea, shot.foveation)
            ]
            culled = self._scene.cull([layer for layer, _ in work], shot.head.position)
            for (layer, target), batches in zip(work, culled, strict=True):
                self._draw_layer(self._scene, layer, batches, target, samples)
        for eye, target in zip(shot.eyes, targets, strict=True):
            self._prompts.draw(shot.prompt, eye, target)
        gl.enable_only(gl.NOTHING)

    def draw_again(self, shot: Shot, eye: Eye, target: Target) -> None:
        """The shot that was drawn last, through another eye, without foveation or prompts."""
        if shot.scenery is None or shot.prompt.curtain or self._scene is None:
            show_neutral(target)
            return
        layers = plan_layers(eye, shot.head, shot.head.orientation, shot.fovea, PRESETS["off"])
        (batches,) = self._scene.cull(layers, shot.head.position)
        self._draw_layer(self._scene, layers[0], batches, target, min(SAMPLES, self.gl.max_samples))

    def close(self) -> None:
        self._release_scene()
        for resource in (*self._compositors.values(), self._prompts, self._programs):
            resource.release()

    def _draw_layer(
        self, scene: ScenePass, layer: Layer, batches: list[Batch], target: Target, samples: int
    ) -> None:
        compositor = self._compositor(layer.eye.size, samples)
        compositor.begin(layer, scene.background)
        with self.meters.measure(FULL_RESOLUTION if layer.scale == 1 else PERIPHERY):
            scene.draw(layer, batches, antialiased=samples > 0)
        with self.meters.measure("composite"):
            compositor.finish(layer, target)

    def _warm_up(self, scene: ScenePass, shot: Shot, target: Target, samples: int) -> None:
        """Drivers finish a program at its first use. That must not be in the middle of a trial."""
        eye, head = shot.eyes[0], shot.head
        for foveation in (PRESETS["tracked"], PRESETS["off"]):
            layers = plan_layers(eye, head, head.orientation, shot.fovea, foveation)
            scene.cull(layers, head.position)
            for layer in layers:
                self._draw_layer(scene, layer, scene.every_level(), target, samples)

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
