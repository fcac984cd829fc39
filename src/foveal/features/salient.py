"""Saliency maps reduced to their most salient position, and positions drawn as maps."""

import math

import numpy as np

from foveal.core.observation import SALIENCY_FIELD_DEG
from foveal.geometry import Array

MAP_CELLS = 24
BLOB_SIGMA_DEG = 6.0

_EDGE = math.tan(math.radians(SALIENCY_FIELD_DEG))
_COLUMN_DEG = np.degrees(np.arctan(((np.arange(MAP_CELLS) + 0.5) / MAP_CELLS * 2 - 1) * _EDGE))


def salient_positions_deg(maps: Array) -> Array:
    """The positions (..., 2) of the brightest cells of maps (..., 24, 24); NaN for a flat map."""
    cells = maps.reshape(*maps.shape[:-2], MAP_CELLS**2)
    row, column = np.divmod(cells.argmax(-1), MAP_CELLS)
    positions = np.stack([_COLUMN_DEG[column], -_COLUMN_DEG[row]], axis=-1)
    return np.where((cells.max(-1) > cells.min(-1))[..., None], positions, np.nan)


def blobs(positions_deg: Array) -> Array:
    """Maps (..., 24, 24) with one Gaussian blob at each position (..., 2); empty for NaN."""
    offsets = (positions_deg[..., None] - [_COLUMN_DEG, -_COLUMN_DEG]) / BLOB_SIGMA_DEG
    profiles = np.nan_to_num(np.exp(-0.5 * offsets**2)).astype(np.float32)
    profiles[profiles < 1e-4] = 0  # products of such tails are denormal, which processors do slowly
    maps: Array = profiles[..., 1, :, None] * profiles[..., 0, None, :]
    return maps
