"""Accuracy, precision and data loss at known targets, and the verdict on them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from foveal.calibration.fit import CLOSED, CLOSED_REMEDY, Correction
from foveal.calibration.fixation import Fixation
from foveal.geometry import Array, Gaze, gaze_error_deg

MAX_DATA_LOSS = 0.3


@dataclass(frozen=True, eq=False)
class TargetQuality:
    """One target's figures, NaN where it has too little gaze. `gaze_deg` is (n, 2), corrected.

    `accuracy_deg` is the angle from the target to the median gaze. `rms_deg` is the root mean
    square of the angles between successive samples, and `sd_deg` of those to their mean.
    """

    label: str
    target: Gaze
    gaze_deg: Array
    data_loss: float
    accuracy_deg: float = math.nan
    rms_deg: float = math.nan
    sd_deg: float = math.nan


def measure_target(label: str, fixation: Fixation, correction: Correction) -> TargetQuality:
    if not fixation.usable:
        return TargetQuality(label, fixation.target, np.empty((0, 2)), fixation.data_loss)
    gaze = np.array([correction.at(x, y) for x, y in fixation.raw_deg.tolist()])
    return TargetQuality(
        label,
        fixation.target,
        gaze,
        fixation.data_loss,
        float(gaze_error_deg(np.median(gaze, axis=0), fixation.target)),
        math.sqrt(np.mean(gaze_error_deg(gaze[1:], gaze[:-1]) ** 2)),
        math.sqrt(np.mean(gaze_error_deg(gaze, gaze.mean(axis=0)) ** 2)),
    )


@dataclass(frozen=True)
class Validation:
    """Its figures are means over the targets. `tracker_state` is a tracker's own word on loss."""

    targets: tuple[TargetQuality, ...]
    threshold_deg: float
    tracker_state: str = ""

    @classmethod
    def of(
        cls,
        fixations: Mapping[str, Fixation],
        correction: Correction,
        threshold_deg: float,
        tracker_state: str = "",
    ) -> "Validation":
        targets = (measure_target(*item, correction) for item in sorted(fixations.items()))
        return cls(tuple(targets), threshold_deg, tracker_state)

    def _mean(self, figure: str) -> float:
        values = [v for target in self.targets if not math.isnan(v := getattr(target, figure))]
        return sum(values) / len(values) if values else math.nan

    @property
    def accuracy_deg(self) -> float:
        return self._mean("accuracy_deg")

    @property
    def precision_deg(self) -> float:
        return self._mean("rms_deg")

    @property
    def data_loss(self) -> float:
        return self._mean("data_loss")

    @property
    def passed(self) -> bool:
        return not self.reason

    @property
    def reason(self) -> str:
        """Why it fails, with the remedy; empty for a pass."""
        limit_deg, retry = self.threshold_deg, "Refit the headset and calibrate again."
        state = f" The tracker says: {self.tracker_state}." if self.tracker_state else ""
        if self.data_loss > MAX_DATA_LOSS:
            return f"{CLOSED} for {self.data_loss:.0%} of the time.{state} {CLOSED_REMEDY}"
        if lost := [t.label for t in self.targets if math.isnan(t.accuracy_deg)]:
            return f"{CLOSED} at target {', '.join(lost)}.{state} {CLOSED_REMEDY}"
        if self.accuracy_deg > limit_deg:
            return (
                f"The gaze is {self.accuracy_deg:.2f}° from the targets on average, and the limit "
                f"is {limit_deg:g}°. Check that the eyes follow the targets. {retry}"
            )
        worst = max(self.targets, key=lambda target: target.accuracy_deg)
        if worst.accuracy_deg > 2 * limit_deg:
            return (
                f"The gaze is {worst.accuracy_deg:.2f}° from target {worst.label}, and the limit "
                f"for one target is {2 * limit_deg:g}°. Repeat that target, or calibrate again."
            )
        if (sd_deg := self._mean("sd_deg")) > limit_deg:
            return f"The gaze scatters by {sd_deg:.2f}° (SD), over {limit_deg:g}°. {retry}"
        return ""

    def figures(self) -> str:
        if math.isnan(self.accuracy_deg):
            return "no gaze"
        return (
            f"accuracy {self.accuracy_deg:.2f}°, precision {self.precision_deg:.2f}° RMS, "
            f"{self.data_loss:.0%} of the data lost"
        )

    def headline(self) -> str:
        """The end of a sentence that begins with what was done."""
        return f"passed: {self.figures()}." if self.passed else f"failed. {self.reason}"

    def summary(self) -> dict[str, Any]:
        """For JSON, with `None` for what could not be measured."""

        def plain(**figures: float) -> dict[str, float | None]:
            return {name: None if math.isnan(v) else round(v, 4) for name, v in figures.items()}

        return {
            "passed": self.passed,
            "reason": self.reason,
            **plain(
                accuracy_deg=self.accuracy_deg,
                precision_deg=self.precision_deg,
                precision_sd_deg=self._mean("sd_deg"),
                data_loss=self.data_loss,
                threshold_deg=self.threshold_deg,
            ),
            "targets": [
                {"label": t.label}
                | plain(**t.target._asdict(), accuracy_deg=t.accuracy_deg, precision_deg=t.rms_deg)
                | plain(precision_sd_deg=t.sd_deg, data_loss=t.data_loss)
                for t in self.targets
            ],
        }
