"""Between a gaze ray in front of the monitor and a place in the window.

The camera is taken to sit at the middle of the monitor's top edge, and the screen to be its plane
z = 0. It faces the viewer, whose right is therefore its -x.
"""

import math
from dataclasses import dataclass
from typing import Self

from foveal.core.frame import Frame, WindowPlace
from foveal.geometry import Fov, Gaze

USUAL_MONITOR_MM = (531.0, 299.0)  # 24 inches, 16:9
MARGIN = 0.5  # in sizes of the picture


@dataclass(frozen=True, slots=True)
class Screen:
    """The picture's top left corner and size in the camera's plane, and the field that it shows."""

    left_mm: float
    top_mm: float
    width_mm: float
    height_mm: float
    fov: Fov

    @classmethod
    def of(cls, frame: Frame, diagonal_in: float | None = None) -> Self:
        """Without a window, the picture is taken to fill the height of a usual monitor."""
        eye, place = frame.eyes[0], frame.window
        if place is None or min(place.width, place.height) <= 0:
            share = eye.size[0] / eye.size[1] * USUAL_MONITOR_MM[1] / USUAL_MONITOR_MM[0]
            place = WindowPlace((1 - share) / 2, 0, share, 1, USUAL_MONITOR_MM)
        width, height = place.monitor_mm if min(place.monitor_mm) > 0 else USUAL_MONITOR_MM
        scale = diagonal_in * 25.4 / math.hypot(width, height) if diagonal_in else 1
        width, height = width * scale, height * scale
        left, top = (0.5 - place.left) * width, place.top * height
        return cls(left, top, place.width * width, place.height * height, eye.fov)

    def gaze_at(self, x_mm: float, y_mm: float) -> Gaze | None:
        """The virtual camera's direction through a point, unless it is well outside the picture."""
        across, down = (self.left_mm - x_mm) / self.width_mm, (y_mm - self.top_mm) / self.height_mm
        if max(abs(across - 0.5), abs(down - 0.5)) > 0.5 + MARGIN:
            return None
        left, right, bottom, top = self.fov
        return Gaze.towards((left + across * (right - left), top + down * (bottom - top), -1))

    def point_mm(self, gaze: Gaze) -> tuple[float, float, float]:
        """Where on the screen a gaze position is drawn, in camera space."""
        left, right, bottom, top = self.fov
        across = (math.tan(math.radians(gaze.x_deg)) - left) / (right - left)
        down = (math.tan(math.radians(gaze.y_deg)) - top) / (bottom - top)
        return self.left_mm - across * self.width_mm, self.top_mm + down * self.height_mm, 0.0
