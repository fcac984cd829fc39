import math

import numpy as np
import pytest

from foveal.calibration.fit import CalibrationError, Correction, fit_correction
from foveal.calibration.fixation import Fixation, find_fixation
from foveal.calibration.targets import CALIBRATION_PLACES, VALIDATION_PLACES, Look
from foveal.calibration.validation import Validation
from foveal.core.gaze import GazeSample
from foveal.geometry import Gaze

TARGETS = np.multiply(CALIBRATION_PLACES, (16, 13))
OTHERS = np.multiply(VALIDATION_PLACES, (16, 13))


def fixations(targets, raw):
    pairs = enumerate(zip(targets, raw, strict=True), 1)
    return {str(n): Fixation(Gaze(*at), np.tile(seen, (5, 1)), 0) for n, (at, seen) in pairs}


def worst_deg(correction, distort):
    return max(math.dist(correction.at(*distort(at)), at) for at in OTHERS)


def skewed(gaze):
    return gaze @ np.array([[0.9, 0.1], [-0.05, -1.1]]) + (3, -2)


def look(positions):
    """At 100 Hz. `None` is an invalid sample, and `...` is no sample."""
    samples = [
        GazeSample(n / 100, n / 100, Gaze(*at or (0, 0)), at is not None)
        for n, at in enumerate(positions)
        if at is not ...
    ]
    return Look(Gaze(10, 0), 0, len(positions) / 100, tuple(samples))


def test_validation_uses_other_targets():
    assert min(math.dist(a, b) for a in TARGETS for b in OTHERS) > 3


@pytest.mark.parametrize(
    "count, wrong", [(5, []), (9, [1, 6]), (9, [0, 2, 3]), (13, [1, 2, 9, 12])]
)
def test_missed_targets_do_not_bend_the_fit(count, wrong):
    rng = np.random.default_rng(0)
    raw = skewed(TARGETS[:count]) + rng.normal(0, 0.1, (count, 2))
    raw[wrong] += rng.choice([-1, 1], (len(wrong), 2)) * rng.uniform(4, 10, (len(wrong), 2))
    correction, missed = fit_correction(fixations(TARGETS[:count], raw))
    assert missed == [str(index + 1) for index in wrong]
    assert worst_deg(correction, skewed) < 0.25
    assert correction.findings() == ["The tracker's vertical axis is flipped."]


def test_a_curved_error_is_fitted_and_stays_tame_beyond_the_targets():
    def bent(gaze):
        return gaze + 0.006 * gaze[..., :1] ** 2

    correction, _ = fit_correction(fixations(TARGETS, bent(TARGETS)))
    assert worst_deg(correction, bent) < 0.2
    assert math.dist(correction.at(60, 0), (60, 0)) < 4


def test_swapped_axes_are_named():
    correction, _ = fit_correction(fixations(TARGETS, TARGETS[:, ::-1]))
    assert correction.findings() == ["The tracker's axes are swapped."]


@pytest.mark.parametrize("scale", [(0, 0), (1, 0), (0.017, 0.017)])
def test_gaze_that_hardly_moves_on_either_axis_is_refused(scale):
    with pytest.raises(CalibrationError, match=r"frozen.*units"):
        fit_correction(fixations(TARGETS, TARGETS * scale))


def test_a_correction_keeps_the_raw_gaze_and_never_leaves_the_field():
    double = Correction((0, 2, 0, 0, 0, 0))
    near, far = (double.apply(GazeSample(0, 0, Gaze(x, 1))) for x in (5, 50))
    assert (near.gaze, near.raw, near.valid, far.valid) == ((10, 1), (5, 1), True, False)


def test_a_late_saccade_and_an_early_departure_are_left_out():
    fixation = find_fixation(
        look([(0, 0)] * 30 + [(3, 0), (8, 0)] + [(10, 0)] * 55 + [(15, 0)] * 3)
    )
    assert fixation.raw_deg.tolist() == [[10, 0]] * 55


def test_the_few_samples_of_a_slow_noisy_tracker_are_not_taken_for_closed_eyes():
    assert find_fixation(look([(12, 2), (10, 0), (10.1, 0), (13, 0)])).usable


@pytest.mark.parametrize("closed", [None, ...])
def test_silence_and_invalid_samples_are_the_same_loss(closed):
    fixation = find_fixation(look([(10, 0)] * 40 + [closed] * 20 + [(10, 0)] * 40))
    assert fixation.data_loss == pytest.approx(0.2, abs=0.011)


def validation(raw, loss=0.0):
    at = {"A": Fixation(Gaze(), np.array(raw, float), loss)}
    return Validation.of(at, Correction(), 1.5)


def test_the_figures_follow_their_definitions():
    figures = validation([(0.7, 0), (1.3, 0)] * 20, loss=0.1).summary()
    expected = {"accuracy_deg": 1, "precision_deg": 0.6, "precision_sd_deg": 0.3, "data_loss": 0.1}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert figures["passed"]


def test_each_limit_fails_with_its_reason():
    assert "1.60° from the targets" in validation([(1.6, 0)] * 9).reason
    assert "scatters by 2.00°" in validation([(2, 0), (-2, 0)] * 9).reason
    assert "for 40% of the time" in validation([(0, 0)] * 9, loss=0.4).reason
    raw = OTHERS.copy()
    raw[2, 0] += 5
    assert "from target 3" in Validation.of(fixations(OTHERS, raw), Correction(), 1.5).reason
