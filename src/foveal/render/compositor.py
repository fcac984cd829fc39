"""A layer's buffer: masks what need not be shaded, and blends what was into the target."""

import math
from collections.abc import Sequence

import moderngl
import numpy as np

from foveal.geometry import Array, Fov, Pose, Vector
from foveal.render.layout import FILTER_PX, Disc, Inset, Layer, Outline, pixel_size
from foveal.render.programs import UNITS, Programs, uniform
from foveal.render.target import Target, release_framebuffer

SEGMENTS = 36
_CENTER = Outline(1e-4)
_WHOLE = Fov(-1.0, 1.0, -1.0, 1.0)
_STRIP = ((0, 2), (1, 2), (1, 3), (0, 3), (0, 2))


def _homography(turn: Pose, window: Fov, low: float = -1.0) -> tuple[float, ...]:
    """By columns: from an eye's tangent plane to a turned window, which spans `low` to 1."""
    scale_x, scale_y = (
        (1 - low) / (window.right - window.left),
        (1 - low) / (window.up - window.down),
    )
    shift_x, shift_y = low - window.left * scale_x, low - window.down * scale_y
    columns: tuple[float, ...] = ()
    for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, -1.0)):
        x, y, z = turn.rotate(axis)
        columns += (x * scale_x - z * shift_x, y * scale_y - z * shift_y, -z)
    return columns


def _rectangle(fov: Fov) -> list[tuple[float, float, float]]:
    """A strip of (x, y, weight) that fills a rectangle."""
    return [(x, y, 1.0) for y in fov[2:] for x in fov[:2]]


def _frame(inset: Inset) -> list[tuple[float, float, float]]:
    """A strip of (x, y, weight) that fades from an inset's solid part to its edge."""
    sides = ((inset.solid, 1.0), (inset.edge, 0.0))
    return [(fov[x], fov[y], weight) for x, y in _STRIP for fov, weight in sides]


class _Shapes:
    """Draws regions of an eye's picture with one fragment shader."""

    def __init__(self, programs: Programs, fragment: str, **switches: int) -> None:
        self._rings = programs.get("region", fragment, SEGMENTS=SEGMENTS, **switches)
        self._strips = programs.get("region", fragment, SEGMENTS=SEGMENTS, STRIP=1, **switches)
        self._programs = programs
        self.settings: dict[str, object] = {}

    def _array(self, program: moderngl.Program) -> moderngl.VertexArray:
        for name, value in self.settings.items():
            uniform(program, name).value = value
        return self._programs.bare(program)

    def rings(self, layer: Layer, outlines: Sequence[tuple[float, float, float]]) -> None:
        """The bands between consecutive outlines, each (radius, push, weight)."""
        program = self._rings
        program["gaze"], program["pixel"] = layer.gaze, pixel_size(layer.eye)
        program["outlines"] = [*outlines, outlines[-1]][:3]
        self._array(program).render(moderngl.TRIANGLE_STRIP, 2 * SEGMENTS + 2, 0, len(outlines) - 1)

    def strip(self, corners: list[tuple[float, float, float]]) -> None:
        self._strips["corners"] = (corners * 3)[:10]
        self._array(self._strips).render(moderngl.TRIANGLE_STRIP, len(corners))


class Compositor:
    """One multisampled buffer of the eye's size, whose corner each layer uses in turn.

    Nothing here depends on the foveation, so changing it allocates nothing.
    """

    def __init__(self, programs: Programs, size: tuple[int, int], samples: int) -> None:
        gl = self._gl = programs.gl
        self._color = gl.texture(size, 4, samples=samples)
        self._depth = gl.depth_renderbuffer(size, samples=samples)
        self._framebuffer = gl.framebuffer([self._color], self._depth)
        self._resolved = Target.create(gl, size)
        self._resolved.texture.repeat_x = self._resolved.texture.repeat_y = False
        self._mask = _Shapes(programs, "mask")
        self._lens = programs.get("region", "mask", SEGMENTS=SEGMENTS, MESH=1)
        self._lenses: dict[int, tuple[Array, moderngl.Buffer, moderngl.VertexArray]] = {}
        self._resolve = [_Shapes(programs, "resolve", SAMPLES=samples, LINEAR=n) for n in (0, 1)]
        self._enlarge = [_Shapes(programs, "enlarge", LINEAR=n) for n in (0, 1)]

    def begin(self, layer: Layer, background: Vector) -> None:
        """Bind and clear the buffer, and fill the depth of all that will never be seen."""
        gl, framebuffer, mask = self._gl, self._framebuffer, self._mask
        gl.enable_only(gl.DEPTH_TEST)
        framebuffer.use()
        framebuffer.viewport = (0, 0, *layer.size)
        framebuffer.clear(color=(*background, 1.0), viewport=layer.size)
        to_clip = mask.settings["to_clip"] = _homography(layer.turn, layer.fov)
        margin_px = 1.0 if layer.scale == 1 else FILTER_PX / layer.scale
        pixel = pixel_size(layer.eye)
        if layer.eye.hidden is not None and len(layer.eye.hidden):
            self._lens["to_clip"], self._lens["pixel"] = to_clip, pixel
            self._lens["push_px"] = 0.0 if layer.scale == 1 else margin_px
            self._lens_array(layer.eye.hidden).render()
        if isinstance(layer.shown, Disc):
            radius, push_px = layer.shown.edge
            beyond_px = push_px + math.hypot(*layer.size) / layer.scale
            mask.rings(layer, [(radius, push_px + margin_px, 1), (radius, beyond_px, 1)])
        margin = margin_px * max(pixel)
        match layer.covered:
            case Disc((radius, _), _) if radius > margin:
                mask.rings(layer, [(*_CENTER, 1), (radius - margin, 0, 1)])
            case Inset((left, right, down, up), _) if min(right - left, up - down) > 2 * margin:
                mask.strip(
                    _rectangle(Fov(left + margin, right - margin, down + margin, up - margin))
                )

    def finish(self, layer: Layer, target: Target) -> None:
        """Blend the layer that has just been drawn over the coarser ones in the target."""
        gl, eye = self._gl, layer.eye
        gl.enable_only(gl.NOTHING)
        self._color.use(UNITS["layer"])
        shapes = self._resolve[target.linear]
        shapes.settings["origin"] = layer.origin
        if layer.scale != 1:
            self._resolve_coarse(layer)
            shapes = self._enlarge[target.linear]
            shapes.settings["to_source"] = _homography(layer.turn, _buffer_field(layer), low=0.0)
        target.framebuffer.use()
        target.framebuffer.viewport = (0, 0, *eye.size)
        shapes.settings["to_clip"] = _homography(Pose(), eye.fov)
        if layer.shown is None:
            shapes.strip(_rectangle(eye.fov))
            return
        gl.enable_only(gl.BLEND)
        if isinstance(layer.shown, Disc):
            shapes.rings(layer, [(*_CENTER, 1), (*layer.shown.solid, 1), (*layer.shown.edge, 0)])
        else:
            shapes.strip(_rectangle(layer.shown.solid))
            shapes.strip(_frame(layer.shown))

    def release(self) -> None:
        self._release_lenses()
        release_framebuffer(self._framebuffer)
        for resource in (self._color, self._depth, self._resolved):
            resource.release()

    def _resolve_coarse(self, layer: Layer) -> None:
        framebuffer, resolve = self._resolved.framebuffer, self._resolve[False]
        framebuffer.use()
        framebuffer.viewport = (0, 0, *layer.size)
        resolve.settings |= {"origin": (0, 0), "to_clip": _homography(Pose(), _WHOLE)}
        resolve.strip(_rectangle(_WHOLE))
        self._resolved.texture.use(UNITS["layer"])

    def _lens_array(self, hidden: Array) -> moderngl.VertexArray:
        if id(hidden) not in self._lenses:
            if len(self._lenses) >= 4:  # a runtime may change its masks at any time
                self._release_lenses()
            buffer = self._gl.buffer(np.ascontiguousarray(hidden, np.float32))
            array = self._gl.vertex_array(self._lens, buffer, "in_tangent")
            self._lenses[id(hidden)] = (hidden, buffer, array)
        return self._lenses[id(hidden)][2]

    def _release_lenses(self) -> None:
        while self._lenses:
            _, (_, buffer, array) = self._lenses.popitem()
            array.release()
            buffer.release()


def _buffer_field(layer: Layer) -> Fov:
    """The field that the whole buffer would span, with the layer in its corner."""
    left, right, down, up = layer.fov
    (width, height), (full_width, full_height) = layer.size, layer.eye.size
    return Fov(
        left,
        left + (right - left) * full_width / width,
        down,
        down + (up - down) * full_height / height,
    )
