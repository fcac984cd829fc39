"""A user's glTF file as a layout: a place to walk in, or else an object to walk round."""

import logging
import math
from pathlib import Path

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.scenery import Instances, Material
from foveal.geometry import Array, Pose
from foveal.scenes.gltf.environment import Environment, load_environment
from foveal.scenes.ground import Ground
from foveal.scenes.layout import Layout
from foveal.scenes.settings import StartSettings
from foveal.scenes.shapes import SQUARE, quad
from foveal.scenes.surface import corners
from foveal.scenes.survey import facing
from foveal.scenes.worlds.surfaces import masonry

log = logging.getLogger(__name__)

MAX_SIDE_M = 120.0
MAX_SIZE_M = 5000.0
MIN_FLOOR_M2 = 9.0
EXHIBIT_M = 2.0


def _floor_area(environment: Environment) -> float:
    """How much level ground lies in its lower half, in its own units."""
    width, height, depth = np.subtract(environment.high, environment.low)
    top = environment.low[1] + max(height / 2, min(width, depth) / 3)
    area = 0.0
    for mesh in (mesh for model in environment.models for mesh in model.levels[0].meshes):
        triangles = corners(mesh)
        normals = facing(triangles[triangles[..., 1].mean(1) <= top])
        area += normals[normals[:, 1] > 0.8 * np.linalg.norm(normals, axis=1), 1].sum() / 2
    return float(area)


def build(layout: Layout, path: Path, scale: float | None) -> tuple[StartSettings, ...]:
    """Lay the file out. Returns starts that face an object, and none for a place.

    A file that is given starts or homes keeps its own coordinates, and gets a floor if it has none.
    """
    environment = load_environment(path)
    low, high = np.array([environment.low, environment.high])
    (width, _, depth), size, placed = (
        high - low,
        float((high - low).max()),
        len(layout.clearings) > 0,
    )
    area = _floor_area(environment)
    has_floor = area * (scale or 1) ** 2 > MIN_FLOOR_M2 and (placed or area > width * depth / 3)
    if not (has_floor or placed or scale):
        scale = EXHIBIT_M / size
        log.info("%s has no floor to walk on, so it is shown as an object 2 m across.", path.name)
    scale = scale or 1.0
    if size * scale > MAX_SIZE_M:
        raise FovealError(
            f"{path} is {size * scale:.0f} m across, past the limit of {MAX_SIZE_M:.0f} m. "
            "If its units are not metres, give its scale in a scene file."
        )
    low, high = low * scale, high * scale
    shift = np.zeros(3) if has_floor or placed else -(low + high * (1, 0, 1)) / (2, 1, 2)
    for model in environment.models:
        layout.add(model, shift, scales=scale)
    if motion := environment.motion:
        layout.motion = motion, Instances.place(layout.register(motion.model), shift, scales=scale)
    low, high = low + shift, high + shift
    if has_floor:
        _bound(layout, low[::2], high[::2])
        return ()
    away_m = min(size * scale * 1.1 + 1.2, MAX_SIDE_M / 2 - 1)
    _bound(layout, low[::2] - away_m - 14, high[::2] + away_m + 14)
    _pave(layout, float(low[1]) - 0.01)
    views = {
        yaw_deg: Pose.looking(tuple((low + high) / 2), yaw_deg) for yaw_deg in (-30, 60, 150, 240)
    }
    return tuple(
        StartSettings(at=view.apply((0, 0, away_m))[::2], yaw_deg=yaw)
        for yaw, view in views.items()
    )


def _pave(layout: Layout, y: float) -> None:
    layout.floor = lambda x, z: 0 * x + y
    paving = Material(masonry(layout.rng, 4, 4, "#73726e", "#7e7d78", "#64635f"))
    floor = quad((-1e3, y, 1e3), (2e3, 0, 0), (0, 0, -2e3), paving, SQUARE * 800)
    layout.add_passable("floor", [floor])


def _bound(layout: Layout, low: Array, high: Array) -> None:
    """Keep what can be visited within `MAX_SIDE_M` round the starts, or round the middle."""
    points = layout.clearings if len(layout.clearings) else np.array([low, high])
    middle = np.clip((points.min(0) + points.max(0)) / 2, low, high)
    low, high = np.maximum(low, middle - MAX_SIDE_M / 2), np.minimum(high, middle + MAX_SIDE_M / 2)
    layout.bounds = tuple(np.r_[low, high].tolist())


def find_starts(ground: Ground) -> tuple[StartSettings, ...]:
    """Four places that are open and well apart, each facing the middle of the ground."""
    spots = ground.open_spots(min(max(0.5 * ground.clearance_m.max(), 0.4), 1.5))
    if not len(spots):
        raise FovealError("there is no floor with room to stand on. Check the model's scale.")
    middle = spots.mean(0)
    spread_m = np.sqrt(((spots - middle) ** 2).mean(0))
    starts = []
    for side in ((0, 1), (-1, 0), (0, -1), (1, 0)):
        wanted = middle + np.minimum(1.4 * spread_m, 20) * side
        x, z = spots[np.hypot(*(spots - wanted).T).argmin()].tolist()
        yaw_deg = math.degrees(math.atan2(middle[0] - x, z - middle[1]))
        starts.append(StartSettings(at=(x, z), yaw_deg=yaw_deg))
    return tuple(starts)
