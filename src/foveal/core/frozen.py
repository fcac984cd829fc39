"""Finds gaze that a tracker reports as valid although it no longer follows the eyes."""

import numpy as np

from foveal.geometry import Array, conjugate, gaze_directions, rotate

LOCKED = "locked to the head"
FIXED = "fixed in the world"

REPEAT_S = 2.0
FIXED_WINDOW_S = 2.0
TRAILING_WINDOW_S = 10.0
TRAILING_LAGS_S = np.array([0.0, 0.05, 0.1, 0.15])
THINNED_HZ = 10


def find_frozen(
    time_s: Array, gaze_deg: Array, valid: Array, orientations: Array | None = None
) -> dict[str, Array]:
    """For each fault that is found, `LOCKED` or `FIXED`, the mask (n,) of the samples that have it.

    `orientations` (n, 4) are the head's at the same times. Without them, only gaze that repeats
    one value is found. The other faults are found to the nearest window of 2 s or 10 s.
    """
    kept = np.flatnonzero(valid)
    if len(kept) < 2:
        return {}
    times_s, gaze = time_s[kept], gaze_deg[kept]
    faults = {LOCKED: _repeated(times_s, gaze)}
    if orientations is not None:
        trailing, faults[FIXED] = _against_head(times_s, gaze, orientations[kept])
        faults[LOCKED] |= trailing
    masks = {}
    for reason, frozen in faults.items():
        if frozen.any():
            masks[reason] = np.zeros(len(valid), bool)
            masks[reason][kept] = frozen
    return masks


def _repeated(time_s: Array, gaze_deg: Array) -> Array:
    """Runs of one value; time without valid samples does not count towards a run's length."""
    steps = np.abs(np.diff(gaze_deg, axis=0))
    moved = steps[:, 0] + steps[:, 1] > 1e-4
    run = np.concatenate([[0], np.cumsum(moved)])
    lasted_s = np.bincount(run[1:], np.minimum(np.diff(time_s), 0.25) * ~moved)
    frozen: Array = (lasted_s >= REPEAT_S)[run]
    return frozen


def _against_head(time_s: Array, gaze_deg: Array, orientations: Array) -> tuple[Array, Array]:
    """The samples that trail the head, and those that are fixed in the world."""
    thin = np.flatnonzero(np.diff(np.floor(time_s * THINNED_HZ), prepend=-np.inf))
    times_s = time_s[thin]
    in_world = rotate(orientations[thin], gaze_directions(gaze_deg[thin]))
    # Dead gaze that is smoothed in world space trails the head, and so seems to move.
    earlier = np.searchsorted(time_s, times_s[:, None] - TRAILING_LAGS_S - 0.01)
    in_head = rotate(conjugate(orientations[earlier]), in_world[:, None])
    frames = np.concatenate([in_world[:, None], in_head], axis=1)

    starts_s, spread_deg = _spreads(times_s, frames, TRAILING_WINDOW_S)
    world_deg, head_deg, least_deg = spread_deg[:, 0], spread_deg[:, 1], spread_deg[:, 1:].min(1)
    trailing = (world_deg > 5) & (least_deg < np.clip(0.6 * head_deg, 0.2, 1.5))
    if trailing.mean() > 0.5:
        trailing = least_deg < 2  # so also where the head is too still to prove it
    trailing = trailing[np.searchsorted(starts_s, time_s, "right") - 1]

    starts_s, spread_deg = _spreads(times_s, frames[:, :2], FIXED_WINDOW_S)
    # Head and gaze are not measured at quite the same moment, which shows as the head turns.
    fixed = spread_deg[:, 0] < np.minimum(0.05 + 0.02 * spread_deg[:, 1], 0.15)
    fixed &= (fixed & (spread_deg[:, 1] > 0.2)).any()  # the head must move to prove it
    return trailing, fixed[np.searchsorted(starts_s, time_s, "right") - 1]


def _spreads(time_s: Array, directions: Array, window_s: float) -> tuple[Array, Array]:
    """The starts (w,) of windows, and the RMS spread in degrees (w, k) of (n, k, 3) unit vectors.

    Windows hold equal numbers of samples, so that gaps lengthen them. Too few samples give NaN.
    """
    count = int(len(time_s) / (window_s * THINNED_HZ))
    if not count:
        return time_s[:1], np.full((1, directions.shape[1]), np.nan)
    edges = np.arange(count + 1) * len(time_s) // count
    sizes = np.diff(edges)[:, None, None]
    means = np.add.reduceat(directions, edges[:-1]) / sizes
    squares = np.add.reduceat(directions * directions, edges[:-1]) / sizes
    variance = np.maximum((squares - means * means).sum(axis=-1), 0)
    return time_s[edges[:-1]], np.degrees(np.sqrt(variance))
