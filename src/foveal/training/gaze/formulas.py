"""Fits of the two predictors that are formulas: `mean` and `sgaze`. They need no torch."""

from collections.abc import Sequence

import numpy as np

from foveal.features.sgaze import SGazeTerms
from foveal.features.timeline import Timeline
from foveal.geometry import Array
from foveal.predictors.sgaze import PUBLISHED, Axis

LEADS_S = np.arange(0, 0.3, 0.002)


def labels_deg(timelines: Sequence[Timeline], horizon_ms: float) -> Array:
    """True gaze relative to the resting gaze, (all steps, 2), and NaN where it is unknown."""
    return np.vstack(
        [t.true_gaze(horizon_ms) - t.resting_gaze for t in timelines], dtype=np.float32
    )


def fit_mean(timelines: Sequence[Timeline], horizon_ms: float) -> list[float]:
    mean: list[float] = np.nanmean(labels_deg(timelines, horizon_ms), axis=0, dtype=float).tolist()
    return mean


def fit_sgaze(timelines: Sequence[Timeline], horizon_ms: float) -> list[float]:
    """Both axes' numbers. The thresholds of velocity stay as published."""
    labels = labels_deg(timelines, horizon_ms)
    velocity = np.vstack([timeline.velocity_dps for timeline in timelines])
    terms = np.vstack([list(map(SGazeTerms().step, t.observations())) for t in timelines])
    known = np.isfinite(labels).all(axis=1)
    return [
        number
        for i, axis in enumerate(PUBLISHED)
        for number in _fit_axis(axis, velocity[known, i], terms[known, i::2], labels[known, i])
    ]


def _fit_axis(published: Axis, velocity: Array, terms: Array, gaze: Array) -> Axis:
    """Least squares on the intentional moves, for each candidate of c3."""
    still = np.abs(velocity) < published.still_dps
    moving = ~still & (published.low_dps <= velocity) & (velocity <= published.high_dps)
    salient, acceleration, lead, deviation = terms.T
    columns = [deviation * velocity, velocity, acceleration, salient, np.ones_like(velocity)]
    table = np.stack([*columns, deviation * lead, lead, gaze], axis=1)[moving]
    # Every candidate's residual is the same on this small triangle as on the whole table.
    table = np.asarray(np.linalg.qr(table, mode="r"))

    def solved(c3: float) -> tuple[float, list[float]]:
        design = table[:, :5] + c3 * np.pad(table[:, 5:7], [(0, 0), (0, 3)])
        c1, c2, c4, c5, c6 = fitted = np.linalg.lstsq(design, table[:, 7])[0].tolist()
        return float(np.linalg.norm(design @ fitted - table[:, 7])), [c1, c2, c3, c4, c5, c6]

    still_deg = float(gaze[still].mean() if still.any() else gaze.mean())
    _, coefficients = min(map(solved, LEADS_S.tolist()))
    return Axis(
        published.still_dps, still_deg, published.low_dps, published.high_dps, *coefficients
    )
