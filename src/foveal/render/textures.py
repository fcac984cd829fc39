"""Textures on the GPU, with mipmaps that keep cut-outs as dense from afar as from near."""

import functools

import moderngl
import numpy as np

from foveal.geometry import Array
from foveal.render.context import is_software

GL_SRGB8_ALPHA8 = 0x8C43


def upload_texture(
    gl: moderngl.Context, pixels: Array, wrap: str = "repeat", alpha_cutoff: float | None = None
) -> moderngl.Texture:
    """A mipmapped texture from bytes: (h, w, 4) are sRGB colour, other shapes are plain numbers."""
    if wrap == "mirror":  # moderngl has no mirrored wrap; the mesh's uvs are halved to match
        pixels = np.concatenate([pixels, pixels[::-1]])
        pixels = np.concatenate([pixels, pixels[:, ::-1]], axis=1)
    height, width, channels = np.atleast_3d(pixels).shape
    texture = gl.texture(
        (width, height),
        channels,
        np.ascontiguousarray(pixels),
        internal_format=GL_SRGB8_ALPHA8 if channels == 4 else None,
    )
    texture.build_mipmaps()
    if alpha_cutoff is not None:
        _keep_coverage(texture, float(np.mean(pixels[..., 3] >= alpha_cutoff * 255)), alpha_cutoff)
    texture.repeat_x = texture.repeat_y = wrap != "clamp"
    if not is_software(gl):  # nearly free on a GPU, and triples the cost of a pixel on a CPU
        texture.anisotropy = 8.0
    return texture


def _keep_coverage(texture: moderngl.Texture, coverage: float, cutoff: float) -> None:
    """Scale each mipmap's alpha so that the same share of it passes the cutoff."""
    for level in range(1, max(texture.size).bit_length() - 2):
        texels = np.frombuffer(texture.read(level), np.uint8).reshape(-1, 4).copy()
        alpha = texels[:, 3]
        passing = np.bincount(alpha, minlength=256)[::-1].cumsum() / len(alpha)
        threshold = 255 - int(np.searchsorted(passing, coverage))
        texels[:, 3] = np.minimum(alpha * max(cutoff * 255 / max(threshold, 1), 1.0), 255)
        texture.write(texels, level=level)


@functools.cache
def noise_texels() -> Array:
    """Tiling noise as (512, 512, 3) bytes: cloud depth, evenly spread, and two slopes of waves."""
    side = 512
    fx, fy = np.meshgrid(np.fft.rfftfreq(side) * side, np.fft.fftfreq(side) * side)
    spectrum = np.fft.rfft2(np.random.default_rng(0).standard_normal((side, side), np.float32))
    cycles = np.hypot(fx, fy)
    clouds = np.fft.irfft2(spectrum / (cycles**2 + 16) ** 0.9)
    waves = spectrum * 1j / (cycles**2 + 100) ** 1.35
    depth = 0.5 + 0.5 * np.tanh(0.8 * (clouds - clouds.mean()) / clouds.std())
    slopes = [np.fft.irfft2(waves * along) for along in (fx, fy)]
    channels = [depth, *(0.5 + slope / (6 * slope.std()) for slope in slopes)]
    texels: Array = (np.clip(np.stack(channels, axis=-1), 0, 1) * 255).astype(np.uint8)
    return texels
