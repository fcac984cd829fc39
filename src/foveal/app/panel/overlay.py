"""Marks over the window's pictures: the layers' outlines, the gaze, and the nearest animals."""

import math
from dataclasses import dataclass

import numpy as np
from imgui_bundle import ImVec4, imgui

from foveal.app.displays.window import Box
from foveal.app.panel.history import History
from foveal.app.panel.toolkit import ACCENT, GAZE, TEXT
from foveal.core.headset import Eye
from foveal.core.tick import Tick
from foveal.geometry import Array, Fov, Gaze, Pose, Vector
from foveal.render.layout import Outline, pixel_size, plan_layers

_TURNS = np.linspace(0, 2 * math.pi, 48, endpoint=False)
_CIRCLE = np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=-1)
_NEXT = np.roll(np.arange(len(_TURNS)), -1)
_SHADE = 0x90000000


def outline_tangents(eye: Eye, gaze: Vector, outline: Outline | Fov) -> Array:
    """Points (n, 2) round a layer's outline, on the eye's plane z = -1."""
    if isinstance(outline, Fov):
        left, right, down, up = outline
        return np.array([(left, down), (right, down), (right, up), (left, up)])
    x, y, z = gaze
    flat = math.hypot(x, z)
    across = np.array([(-z, 0, x), (-x * y, flat * flat, -y * z)]) / flat
    rays = math.sin(outline.radius_rad) * _CIRCLE @ across
    rays += np.multiply(gaze, math.cos(outline.radius_rad))
    points: Array = rays[:, :2] / np.maximum(-rays[:, 2:], 0.02)
    if outline.push_px:
        pixel = np.array(pixel_size(eye))
        dx, dy = ((points[_NEXT] - points[_NEXT - 2]) / pixel).T
        points += (np.array([dy, -dx]) / np.hypot(dx, dy)).T * outline.push_px * pixel
    return points


@dataclass
class Overlay:
    """Which marks are drawn."""

    fovea: bool = True
    gaze: bool = True
    animals: bool = False

    def draw(self, history: History, tick: Tick, eye: Eye, box: Box, density: float) -> None:
        """Mark one eye's picture. `density` is pixels to a unit of the toolkit."""
        canvas, em = imgui.get_background_draw_list(), imgui.get_font_size()
        left, top, width, height = (side / density for side in box)
        fov, to_eye = eye.fov, eye.pose.inverse()
        sx, sy = width / (fov.right - fov.left), height / (fov.down - fov.up)
        x0, y0 = left - fov.left * sx, top - fov.up * sy

        def ring(gaze: Gaze, radius: float, color: ImVec4) -> tuple[float, float]:
            x, y, z = to_eye.rotate(gaze.direction())
            at = (x0 + sx * x / max(-z, 0.02), y0 + sy * y / max(-z, 0.02))
            canvas.add_circle(at, radius * em, _SHADE, 0, 0.27 * em)
            canvas.add_circle(at, radius * em, imgui.get_color_u32(color), 0, 0.14 * em)
            return at

        canvas.push_clip_rect((left, top), (left + width, top + height))
        if self.fovea:
            still = Pose()
            for layer in plan_layers(eye, still, still.orientation, tick.fovea, tick.foveation)[1:]:
                assert layer.shown is not None
                for outline, alpha in ((layer.shown.solid, 0.9), (layer.shown.edge, 0.45)):
                    points = outline_tangents(eye, layer.gaze, outline) * (sx, sy) + (x0, y0)
                    color = imgui.get_color_u32(ImVec4(ACCENT.x, ACCENT.y, ACCENT.z, alpha))
                    canvas.add_polyline(points.tolist(), color, 0.1 * em, imgui.ImDrawFlags_.closed)
        if self.gaze:
            ring(tick.fovea, 0.2, ACCENT)
            if history.gaze:
                ring(history.gaze.gaze, 0.55, GAZE)
        for x_deg, y_deg, distance_m in history.objects.tolist() if self.animals else ():
            if distance_m:
                x, y = ring(Gaze(x_deg, y_deg), 0.35, TEXT)
                label = f"{distance_m:.1f} m"
                canvas.add_text((x + 0.7 * em, y - em / 2), imgui.get_color_u32(TEXT), label)
        canvas.pop_clip_rect()
