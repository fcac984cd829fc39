"""Where a finished picture goes."""

from dataclasses import dataclass
from typing import Self

import moderngl
import numpy as np

from foveal.geometry import Array


def release_framebuffer(framebuffer: moderngl.Framebuffer) -> None:
    """Release it safely: moderngl would later bind it again if it was the last one used."""
    if framebuffer.ctx.fbo is framebuffer:
        framebuffer.ctx.detect_framebuffer(0).use()
    framebuffer.release()


@dataclass(frozen=True)
class Target:
    """One eye's picture.

    The renderer stores sRGB-encoded values, with `GL_FRAMEBUFFER_SRGB` off, so the texture may be
    RGBA8 or SRGB8_ALPHA8. With `linear` it stores linear light, which OpenXR expects of every
    format that is not sRGB.
    """

    texture: moderngl.Texture
    framebuffer: moderngl.Framebuffer
    linear: bool = False

    @classmethod
    def create(cls, gl: moderngl.Context, size: tuple[int, int]) -> Self:
        texture = gl.texture(size, 4)
        return cls(texture, gl.framebuffer([texture]))

    def read(self) -> Array:
        """The picture as (h, w, 3) bytes, top row first. Waits for the GPU."""
        width, height = self.framebuffer.size
        pixels = np.frombuffer(self.framebuffer.read(components=4), np.uint8)
        return pixels.reshape(height, width, 4)[::-1, :, :3].copy()

    def release(self) -> None:
        release_framebuffer(self.framebuffer)
        self.texture.release()
