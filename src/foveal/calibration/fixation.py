"""The steady part of a look at a target."""

from dataclasses import dataclass

import numpy as np

from foveal.calibration.targets import Look
from foveal.geometry import Array, Gaze

MIN_SAMPLES = 3
MAX_LOSS = 0.5


@dataclass(frozen=True, eq=False)
class Fixation:
    """`raw_deg` is (n, 2), before any correction. `data_loss` is the share of time without gaze."""

    target: Gaze
    raw_deg: Array
    data_loss: float

    @property
    def usable(self) -> bool:
        return len(self.raw_deg) >= MIN_SAMPLES and self.data_loss <= MAX_LOSS


def find_fixation(look: Look) -> Fixation:
    """The valid samples from when the eye came to rest until it left.

    Where it rested is judged from the samples alone, as the tracker is not yet calibrated.
    """
    raw_deg = np.array([s.raw or s.gaze for s in look.samples if s.valid]).reshape(-1, 2)
    if len(raw_deg) >= MIN_SAMPLES:
        late = slice(len(raw_deg) // 3, None)
        away_deg = np.linalg.norm(raw_deg - np.median(raw_deg[late], axis=0), axis=1)
        near = np.flatnonzero(away_deg <= max(0.5, 3 * np.median(away_deg[late])))
        # A slow, noisy tracker may have few samples near, which must not pass for closed eyes.
        end = max(near[-1] + 1, MIN_SAMPLES)
        raw_deg = raw_deg[min(near[0], end - MIN_SAMPLES) : end]
    return Fixation(look.target, raw_deg, _data_loss(look))


def _data_loss(look: Look) -> float:
    """Gaps count as well as invalid samples: some trackers send nothing during a blink."""
    if len(look.samples) < MIN_SAMPLES:
        return 1.0
    steps_s = np.diff([look.start_s, *(sample.time_s for sample in look.samples), look.end_s])
    valid = np.array([sample.valid for sample in (look.samples[0], *look.samples)])
    lost = ~valid | (steps_s > max(0.06, 3 * np.median(steps_s)))
    return float(np.clip(steps_s[lost].sum() / (look.end_s - look.start_s), 0, 1))
