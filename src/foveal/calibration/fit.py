"""The map from what a tracker reports to where the eyes point, and its robust fit."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from foveal.calibration.fixation import Fixation
from foveal.core.errors import FovealError
from foveal.core.gaze import MAX_GAZE_DEG, GazeSample
from foveal.geometry import Array, Gaze

Terms = tuple[float, float, float, float, float, float]

OUTLIER_DEG = 1.5
CLOSED = "The eyes were closed or not found"
CLOSED_REMEDY = "Refit the headset or camera, clean the lenses, and keep the eyes open."


class CalibrationError(FovealError):
    """A calibration that gave nothing to use; the message is the reason."""


@dataclass(frozen=True)
class Correction:
    """Each axis is a sum of terms in 1, x, y, x², xy and y² of the raw gaze.

    The curved terms stop growing outside `bounds_deg` (left, right, down, up), where no target was.
    """

    x_terms: Terms = (0.0, 1.0, 0.0, 0.0, 0.0, 0.0)
    y_terms: Terms = (0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
    bounds_deg: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)

    def at(self, x: float, y: float) -> Gaze:
        left, right, down, up = self.bounds_deg
        u = left if x < left else right if x > right else x
        v = down if y < down else up if y > up else y
        a0, a1, a2, a3, a4, a5 = self.x_terms
        b0, b1, b2, b3, b4, b5 = self.y_terms
        x_deg = a0 + a1 * x + a2 * y + (a3 * u + a4 * v) * u + a5 * v * v
        y_deg = b0 + b1 * x + b2 * y + (b3 * u + b4 * v) * u + b5 * v * v
        return Gaze(x_deg, y_deg)

    def apply(self, s: GazeSample) -> GazeSample:
        """The sample with its gaze corrected, and the tracker's own kept as `raw`."""
        gaze, valid = self.at(s.gaze[0], s.gaze[1]), s.valid
        if not (abs(gaze[0]) < MAX_GAZE_DEG and abs(gaze[1]) < MAX_GAZE_DEG):
            gaze, valid = Gaze(), False
        return GazeSample(
            s.time_s, s.arrival_s, gaze, valid, s.gaze, s.requested_s, s.left, s.right
        )

    def findings(self) -> list[str]:
        """Faults of the driver or the channel map that this correction undoes."""
        (xx, xy), (yx, yy) = self.x_terms[1:3], self.y_terms[1:3]
        if abs(xy * yx) > abs(xx * yy):
            return ["The tracker's axes are swapped."]
        gains = {"horizontal": xx, "vertical": yy}
        return [f"The tracker's {axis} axis is flipped." for axis, g in gains.items() if g < 0]


def fit_correction(fixations: Mapping[str, Fixation]) -> tuple[Correction, list[str]]:
    """The correction, and the labels of the targets that it leaves out as missed.

    Up to a third may be missed. It is affine, unless a quadratic predicts left-out targets clearly
    better. Raises `CalibrationError` where the gaze does not follow the targets.
    """
    usable = {label: fixation for label, fixation in fixations.items() if fixation.usable}
    needed = math.ceil(2 * len(fixations) / 3)
    if len(usable) < needed:
        lost = len(fixations) - len(usable)
        raise CalibrationError(f"{CLOSED} at {lost} of {len(fixations)} targets. {CLOSED_REMEDY}")
    targets = np.array([fixation.target for fixation in usable.values()])
    raw = np.array([np.median(fixation.raw_deg, axis=0) for fixation in usable.values()])
    if raw.std(axis=0).min() < 0.1 * targets.std(axis=0).min():
        raise CalibrationError(
            "The gaze hardly moved: the tracker is frozen, or the eyes did not follow the targets. "
            "Restart the tracker's own software, and check its units and channels."
        )
    x, y = raw.T
    design = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1)
    good = _consensus(design[:, :3], targets, needed)
    terms, error_deg = _least_squares(design[good, :3], targets[good])
    if error_deg > 0.25 * np.linalg.norm(targets.std(axis=0)):
        raise CalibrationError(
            f"The eyes did not follow the targets: the best fit is {error_deg:.1f}° off. Ask the "
            "participant to look at each dot until it goes, and try again."
        )
    if good.sum() >= 9:
        curved, curved_error_deg = _least_squares(design[good], targets[good])
        terms = curved if curved_error_deg < 0.7 * error_deg else terms
    x_terms, y_terms = np.pad(terms, ((0, 6 - len(terms)), (0, 0))).T.tolist()
    (left, down), (right, up) = raw[good].min(axis=0).tolist(), raw[good].max(axis=0).tolist()
    kept = set(itertools.compress(usable, good))
    correction = Correction(tuple(x_terms), tuple(y_terms), (left, right, down, up))
    return correction, [label for label in fixations if label not in kept]


def _consensus(design: Array, targets: Array, needed: int) -> Array:
    """The targets that agree with the best exact fit to any three (least quantile of squares)."""
    triples = np.array(list(itertools.combinations(range(len(design)), 3)))
    fits = np.linalg.pinv(design[triples]) @ targets[triples]
    errors_deg = np.linalg.norm(design @ fits - targets, axis=-1)
    quantile_deg = np.sort(errors_deg, axis=1)[:, needed - 1]
    best = quantile_deg.argmin()
    agreeing: Array = errors_deg[best] <= max(OUTLIER_DEG, 4 * quantile_deg[best])
    return agreeing


def _least_squares(design: Array, targets: Array) -> tuple[Array, float]:
    """The terms (k, 2), and the mean error at each target when it is left out of the fit."""
    inverse = np.linalg.pinv(design)
    terms = inverse @ targets
    own_weight = np.minimum((design * inverse.T).sum(axis=1), 0.9)
    errors_deg = np.linalg.norm(design @ terms - targets, axis=1) / (1 - own_weight)
    return terms, float(errors_deg.mean())
