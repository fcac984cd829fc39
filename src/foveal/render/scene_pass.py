"""Draws one scenery: its shadows once a frame, and its surfaces and sky once for each layer."""

import struct
from collections.abc import Sequence

import moderngl
import numpy as np

from foveal.core.scenery import MAX_LAMPS, Instances, Lighting, Scenery
from foveal.geometry import Array, Vector, normalized
from foveal.render.culling import Batch, Culler
from foveal.render.layout import Layer
from foveal.render.meshes import Meshes
from foveal.render.programs import LIGHT_BLOCK, UNITS, VIEW_BLOCK, Programs
from foveal.render.shadows import FIXED_PX, MOVER_PX, MOVER_REACH_M, ShadowMap, SunView
from foveal.render.textures import noise_texels, upload_texture

NEAR_M, FAR_M = 0.08, 3000.0
COARSE_MIP_BIAS = -1.0
"""Mipmaps blur more than a pixel needs, which in a coarse layer shows as lost contrast."""
_NOTHING = Instances.place(0, np.zeros((0, 3)))


def _light_block(lighting: Lighting, sun: SunView) -> Array:
    """The `Light` block of blocks.glsl."""
    rows = [
        *sun.to_shadow,
        (*normalized(lighting.sun_direction), 1.2 * max(sun.texel_m, sun.mover_texel_m)),
        (*lighting.sun_color, 1 / lighting.haze_m),
        (*lighting.ambient_up, lighting.clouds),
        *((*color, 0) for color in (lighting.ambient_down, lighting.zenith, lighting.horizon)),
    ]
    lamps = np.zeros((MAX_LAMPS, 8))
    for row, lamp in zip(lamps, lighting.lamps, strict=False):
        row[:7] = *lamp.position, lamp.range_m**-2, *lamp.color
    return np.vstack([rows, lamps.reshape(-1, 4)]).astype(np.float32)


class ScenePass:
    """`background` is what layers are cleared to: the horizon, as a layer stores it."""

    def __init__(self, programs: Programs, scenery: Scenery) -> None:
        gl = self._gl = programs.gl
        self.scenery = scenery
        horizon = np.array(scenery.lighting.horizon)
        over = np.maximum(horizon - 0.8, 0)
        self.background = tuple(np.sqrt(horizon - over + over / (1 + 5 * over)).tolist())
        self._culler = Culler(scenery)
        self._meshes = Meshes(programs, self._culler.levels, len(scenery.lighting.lamps))
        self._sky = programs.bare(programs.get("sky", "sky"))
        self._sun = SunView(scenery)
        self._view = gl.buffer(reserve=112, dynamic=True)
        self._light = gl.buffer(_light_block(scenery.lighting, self._sun))
        self._noise = upload_texture(gl, noise_texels())
        self._palette = gl.texture((1, 1), 4, dtype="f4")
        self._fixed_shadows, self._mover_shadows = ShadowMap(gl, FIXED_PX), ShadowMap(gl, MOVER_PX)
        self._time_s = 0.0
        self._mover_window: Vector = (0.0, 0.0, 1.0)
        self._cast(self._fixed_shadows, self._sun.projection(), *self._culler.fixed())

    def begin_frame(self, movers: Instances | None, viewer: Vector, time_s: float) -> None:
        """Pose the movers and cast their shadows, once for all eyes and layers."""
        movers = movers or _NOTHING
        self._time_s = time_s
        self._culler.move(movers)
        if movers.joints is not None and len(movers.joints):
            size = (movers.joints.shape[1] * 3, len(movers.joints))
            if size[0] > self._palette.width or size[1] > self._palette.height:
                self._palette.release()
                self._palette = self._gl.texture(size, 4, dtype="f4")
            self._palette.write(np.ascontiguousarray(movers.joints, np.float32), (0, 0, *size))
        self._mover_window = self._sun.mover_window(viewer)
        near = self._culler.movers_near(viewer, 1.5 * MOVER_REACH_M, self._sun.mover_texel_m)
        self._cast(self._mover_shadows, self._sun.projection(self._mover_window), *near)

    def cull(self, layers: Sequence[Layer], viewer: Vector) -> list[list[Batch]]:
        """Each layer's batches, ready to draw until the next call."""
        rows, batches = self._culler.cull(layers, viewer)
        self._meshes.place(rows)
        self._noise.use(UNITS["noise_map"])
        self._fixed_shadows.texture.use(UNITS["fixed_shadows"])
        self._mover_shadows.texture.use(UNITS["mover_shadows"])
        return batches

    def every_level(self) -> list[Batch]:
        """One of each level, out of sight: drawing them makes the driver finish its set-up."""
        self._meshes.place(Instances.place(0, (0, -1e4, 0)).rows)
        return [Batch(level, 0, 1) for level in range(len(self._culler.levels))]

    def draw(self, layer: Layer, batches: Sequence[Batch], antialiased: bool) -> None:
        """Draw into the bound framebuffer."""
        camera = layer.camera
        projection = layer.fov.projection(NEAR_M, FAR_M) @ camera.inverse().matrix()
        mip_bias = 0.0 if layer.scale == 1 else COARSE_MIP_BIAS
        self._look_through(projection, camera.position, 0.02 if antialiased else 0.5, mip_bias)
        self._meshes.draw(self._meshes.lit, batches)
        self._sky.render(moderngl.TRIANGLE_FAN, 6)

    def release(self) -> None:
        maps = (self._fixed_shadows, self._mover_shadows)
        for resource in (self._meshes, self._view, self._light, self._noise, self._palette, *maps):
            resource.release()

    def _look_through(
        self, projection: Array, eye: Vector, least_alpha: float = 0.5, mip_bias: float = 0.0
    ) -> None:
        rest = struct.pack("9f", *eye, self._time_s, *self._mover_window, least_alpha, mip_bias)
        self._view.orphan()
        self._view.write(projection.astype(np.float32).tobytes() + rest)
        self._view.bind_to_uniform_block(VIEW_BLOCK)

    def _cast(self, onto: ShadowMap, projection: Array, rows: Array, batches: list[Batch]) -> None:
        gl = self._gl
        gl.enable_only(gl.DEPTH_TEST)
        self._light.bind_to_uniform_block(LIGHT_BLOCK)
        self._palette.use(UNITS["palette"])
        onto.begin()
        self._look_through(projection, (0.0, 0.0, 0.0))
        self._meshes.place(rows)
        gl.polygon_offset = (1.2, 2.0)
        self._meshes.draw(self._meshes.casting, batches)
        gl.polygon_offset = (0.0, 0.0)
