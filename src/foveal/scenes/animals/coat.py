"""Markings, painted in three dimensions onto the texels of an animal's skin."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from foveal.geometry import Array
from foveal.scenes.worlds.paint import ramp


class Coat:
    """The n texels of one part, whose sRGB `colors` (n, 3) are painted layer on layer.

    `forward`, `up` and `side` place them in centimetres, the same on both sides. `faces_forward`,
    `faces_up` and `faces_out` are their normals. `along` counts the part's sections, and `top` runs
    from 1 on a section's first axis (the trunk's top, a leg's front) to -1 opposite it.
    """

    def __init__(self, part: str, points: Array, normals: Array, along: Array, top: Array) -> None:
        self.part, self.along, self.top = part, along, top
        self.forward, self.up = -100 * points[:, 2], 100 * points[:, 1]
        self.side = 100 * np.abs(points[:, 0])
        self.faces_forward, self.faces_up = -normals[:, 2], normals[:, 1]
        self.faces_out = normals[:, 0] * np.sign(points[:, 0])
        self.colors = np.zeros((len(points), 3))
        self._place = np.column_stack([self.forward, self.up, self.side])

    def paint(self, color: str, cover: ArrayLike = 1.0, on: str = "") -> None:
        """Lays a colour over the parts whose names are in `on`, or over any part."""
        if not on or self.part.split()[0] in on.split():
            self.colors += (ImageColor.getrgb(color) - self.colors) * np.reshape(cover, (-1, 1))

    def patch(self, center: ArrayLike, radii: ArrayLike, soft: float = 0.5) -> Array:
        """Cover inside an ellipsoid, or with two coordinates, inside an ellipse seen side on."""
        offsets = (self._place[:, : np.size(center)] - center) / radii
        return ramp(np.linalg.norm(offsets, axis=1), 1 + soft, 1 - soft)

    def mottle(self, size_cm: float, seed: int = 0) -> Array:
        """Smooth noise of about ±1."""
        waves = np.random.default_rng(seed).normal(size=(4, 10)).astype(np.float32)
        angles = self._place.astype(np.float32) @ waves[:3] * (2 / size_cm) + 9 * waves[3]
        noise: Array = np.sin(angles).sum(1) / 3
        return noise

    def eye(self, center: ArrayLike, radius_cm: float, iris: str = "#24140a") -> None:
        """An eye with its lids and its glint, at a point on the trunk's surface."""
        if self.part != "trunk":
            return
        center = self._place[np.linalg.norm(self._place - center, axis=1).argmin()]
        self.paint("#120d0a", self.patch(center, radius_cm * np.array([1.55, 1.0, 1.4]), 0.2))
        self.paint(iris, self.patch(center, radius_cm * 0.9, 0.15))
        self.paint("#050404", self.patch(center, radius_cm * np.array([0.5, 0.7, 0.5]), 0.2))
        glint = center + radius_cm * np.array([0.2, 0.4, -0.1])
        self.paint("#e8eef2", 0.8 * self.patch(glint, radius_cm * 0.3))
