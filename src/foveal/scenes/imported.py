"""A user's glTF file as a layout: a place to walk in, or else an object to walk round."""

import logging
import math
from pathlib import Path

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.scenery import Instances, Material
from foveal.geometry import Array
from foveal.scenes.gltf.environment import Environment, load_environment
from foveal.scenes.ground import Ground
from foveal.scenes.layout import Layout
from foveal.scenes.settings import StartSettings
from foveal.scenes.shapes import quad
from foveal.scenes.surface import corners
from foveal.scenes.survey import facing
from foveal.scenes.worlds.surfaces import masonry

log = logging.getLogger(__name__)

MAX_SIDE_M = 120.0
MAX_SIZE_M = 5000.0
MIN_FLOOR_M2 = 9.0
EXHIBIT_M = 2.0


def _has_floor(environment: Environment, scale: float) -> bool:
    """Whether ground in its lower half covers a third of its footprint, and is room to walk on."""
    width, height, depth = np.subtract(environment.high, environment.low)
    top = environment.low[1] + max(height / 2, min(width, depth) / 3)
    area = 0.0
    for mesh in (mesh for model in environment.models for mesh in model.levels[0].meshes):
        triangles = corners(mesh)
        normals = facing(triangles[triangles[..., 1].mean(1) <= top])
        area += normals[normals[:, 1] > 0.8 * np.linalg.norm(normals, axis=1), 1].sum() / 2
    return bool(area > width * depth / 3 and area * scale**2 > MIN_FLOOR_M2)


def build(layout: Layout, path: Path, scale: float | None) -> tuple[StartSettings, ...]:
    """Lay the file out. Returns starts that face an object, and none for a place."""
    environment = load_environment(path)
    low, high = np.array([environment.low, environment.high])
    size = float((high - low).max())
    is_place = _has_floor(environment, scale or 1.0)
    if scale is None and not is_place:
        scale = EXHIBIT_M / size
        log.info("%s has no floor to walk on, so it is shown as an object 2 m across.", path.name)
    scale = scale or 1.0
    if size * scale > MAX_SIZE_M:
        raise FovealError(
            f"{path} is {size * scale:.0f} m across, past the limit of {MAX_SIZE_M:.0f} m. "
            "If its units are not metres, give its scale in a scene file."
        )
    low, high = low * scale, high * scale
    shift = np.zeros(3) if is_place else -(low + high * (1, 0, 1)) / (2, 1, 2) + (0, 0.01, 0)
    for model in environment.models:
        layout.add(model, shift, scales=scale)
    if motion := environment.motion:
        layout.motion = motion, Instances.place(layout.register(motion.model), shift, scales=scale)
    if is_place:
        _bound(layout, low[::2], high[::2])
        return ()
    away_m = size * scale * 1.1 + 1.2
    _bound(layout, *np.outer([-1, 1], [away_m + 14] * 2))
    layout.floor = lambda x, z: 0 * x
    paving = Material(masonry(layout.rng, 4, 4, "#85847f", "#92918b", "#6c6b67"))
    uvs = np.array([[(0, 500), (500, 500)], [(0, 0), (500, 0)]])
    layout.add_passable("floor", [quad((-1e3, 0, 1e3), (2e3, 0, 0), (0, 0, -2e3), paving, uvs)])
    away_m = min(away_m, MAX_SIDE_M / 2 - 1)
    spots = ((0, away_m), (-away_m, 0), (0, -away_m), (away_m, 0))
    return tuple(StartSettings(at=spot, yaw_deg=90 * side) for side, spot in enumerate(spots))


def _bound(layout: Layout, low: Array, high: Array) -> None:
    """Keep what can be visited within `MAX_SIDE_M` round the starts, or round the middle."""
    points = layout.vistas if len(layout.vistas) else np.array([low, high])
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
