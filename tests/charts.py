"""Plain sceneries whose right picture is known."""

import numpy as np

from foveal.core.scenery import Instances, Level, Lighting, Material, Mesh, Model, Scenery

CLEAR_AIR = Lighting(haze_m=1e9, clouds=0.0)


def square(half_m=1.0, material=None, color=(1.0, 1.0, 1.0), repeats=1.0):
    """An upright square round the origin that faces +Z."""
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
    return Mesh(
        corners * half_m,
        np.tile([0.0, 0.0, 1.0], (4, 1)),
        (corners[:, :2] + 1) / 2 * repeats,
        np.tile(color, (4, 1)),
        np.array([[0, 1, 2], [0, 2, 3]]),
        material or Material(unlit=True),
    )


def model(mesh, *coarser):
    radius_m = float(np.linalg.norm(mesh.positions, axis=1).max())
    return Model("chart", (Level((mesh,)), *coarser), (0.0, 0.0, 0.0), radius_m)


def scenery(models, instances, lighting=CLEAR_AIR):
    return Scenery(tuple(models), instances, lighting, ((-20, -20, -20), (20, 20, 20)))


def wall(material=None, color=(1.0, 1.0, 1.0), repeats=1.0, distance_m=5.0):
    """One wall, 100 m wide, that fills the view from the origin."""
    mesh = square(50.0, material, color, repeats)
    return scenery([model(mesh)], Instances.place(0, (0, 0, -distance_m)))


def speckle(side=256):
    texels = np.random.default_rng(0).integers(0, 230, (side, side, 1), dtype=np.uint8)
    return np.dstack([texels, texels, texels, np.full_like(texels, 255)])


def eccentricity_deg(eye, gaze):
    """Each pixel's angle from the gaze, top row first; worked out apart from the renderer."""
    (width, height), fov = eye.size, eye.fov
    x = fov.left + (np.arange(width) + 0.5) / width * (fov.right - fov.left)
    y = fov.up - (np.arange(height) + 0.5) / height * (fov.up - fov.down)
    rays = np.stack([*np.meshgrid(x, y), np.full((height, width), -1.0)], axis=-1)
    rays = rays @ eye.pose.matrix()[:3, :3].T
    towards = np.array([*np.tan(np.radians(gaze)), -1.0])
    cosine = rays @ towards / np.linalg.norm(rays, axis=-1) / np.linalg.norm(towards)
    return np.degrees(np.arccos(np.clip(cosine, -1, 1)))
