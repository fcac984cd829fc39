"""The sun's two shadow maps: one drawn once for all that is fixed, one each frame for movers."""

import itertools

import moderngl
import numpy as np

from foveal.core.scenery import Scenery
from foveal.geometry import Array, Vector, normalized
from foveal.render.target import release_framebuffer

FIXED_PX = 3072
MOVER_PX = 1024
MOVER_REACH_M = 24.0


class ShadowMap:
    """A square depth map whose outermost texels stay clear, so that all beyond it is lit."""

    def __init__(self, gl: moderngl.Context, side_px: int) -> None:
        self.side_px = side_px
        self.texture = gl.depth_texture((side_px, side_px))
        self.texture.filter = (gl.LINEAR, gl.LINEAR)
        self.texture.repeat_x = self.texture.repeat_y = False
        self._framebuffer = gl.framebuffer(depth_attachment=self.texture)

    def begin(self) -> None:
        """Clear the map, and draw into it from now on."""
        self._framebuffer.use()
        self._framebuffer.scissor = None  # type: ignore[assignment]
        self._framebuffer.clear(depth=1.0)
        self._framebuffer.scissor = (1, 1, self.side_px - 2, self.side_px - 2)

    def release(self) -> None:
        release_framebuffer(self._framebuffer)
        self.texture.release()


class SunView:
    """How the sun sees a scenery. `to_shadow` takes the world to the fixed map's 0 to 1."""

    def __init__(self, scenery: Scenery) -> None:
        back = normalized(scenery.lighting.sun_direction)
        # With one world axis upright in the map, a box wastes the least of it.
        right = normalized(np.cross((0, 0, 1) if abs(back[2]) < abs(back[0]) else (1, 0, 0), back))
        if not right.any():
            right = np.array([1.0, 0.0, 0.0])
        axes = np.stack([right, np.cross(back, right), -back])
        seen = np.array([*itertools.product(*zip(*scenery.shadow_box, strict=True))]) @ axes.T
        low, span = seen.min(axis=0), np.maximum(np.ptp(seen, axis=0), 1e-3)
        span[:2] = span[:2].max()
        # Room for casters that stand between the sun and the box.
        low[2], span[2] = low[2] - span[2], 2.01 * span[2]
        self.to_shadow = np.eye(4)
        self.to_shadow[:3, :3], self.to_shadow[:3, 3] = axes / span[:, None], -low / span
        self.texel_m = float(span[0]) / FIXED_PX
        self._zoom = max(float(span[0]) / (2 * MOVER_REACH_M), 1.0)
        self.mover_texel_m = float(span[0]) / self._zoom / MOVER_PX

    def mover_window(self, viewer: Vector) -> Vector:
        """The offset and scale from the fixed map's coordinates to the movers' map's."""
        if self._zoom == 1:
            return 0.0, 0.0, 1.0
        # Moving by whole texels keeps the shadows' edges still.
        x, y = (
            round((0.5 - at * self._zoom) * MOVER_PX) / MOVER_PX
            for at in (self.to_shadow[:2] @ (*viewer, 1.0)).tolist()
        )
        return x, y, self._zoom

    def projection(self, window: Vector = (0.0, 0.0, 1.0)) -> Array:
        """The matrix from the world to clip space, for a map with that window."""
        x, y, zoom = window
        to_clip = [
            [2 * zoom, 0, 0, 2 * x - 1],
            [0, 2 * zoom, 0, 2 * y - 1],
            [0, 0, 2, -1],
            [0, 0, 0, 1],
        ]
        projection: Array = np.array(to_clip) @ self.to_shadow
        return projection
