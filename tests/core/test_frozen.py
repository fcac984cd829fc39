import numpy as np
import pytest

from foveal.core.frozen import FIXED, LOCKED, find_frozen
from foveal.geometry import conjugate, gaze_positions_deg, look_rotation, rotate
from foveal.recording.importers import eyenavgs
from foveal.simulation.recording import simulate_recording

TIME_S = np.arange(6001) / 100
HEADS = look_rotation(25 * np.sin(TIME_S * 1.3), 5 * np.sin(TIME_S * 0.7))
VALID = np.ones(len(TIME_S), bool)
LIVELY = simulate_recording(60).gaze.gaze_deg


def seen(in_world):
    return gaze_positions_deg(rotate(conjugate(HEADS), in_world))


def test_a_repeated_value_is_found_to_the_sample_without_a_head():
    gaze = LIVELY.copy()
    gaze[1000:1300] = gaze[1000]
    gaze[3000:3100] = gaze[3000]  # as long as a slow blink
    found = find_frozen(TIME_S, gaze, VALID)
    assert list(found) == [LOCKED]
    assert np.flatnonzero(found[LOCKED]).tolist() == list(range(1000, 1300))


def test_a_stretch_that_is_fixed_in_the_world():
    gaze = np.where(((TIME_S >= 20) & (TIME_S < 40))[:, None], seen((0.1, -0.1, -1)), LIVELY)
    found = find_frozen(TIME_S, gaze, VALID, HEADS)
    assert list(found) == [FIXED]
    assert found[FIXED][2200:3800].all()
    assert not found[FIXED][:1990].any()
    assert not found[FIXED][4010:].any()


def test_gaze_that_trails_the_head_is_locked_to_it():
    earlier = HEADS[(np.arange(len(HEADS)) - 8).clip(0)]
    gaze = seen(rotate(earlier, (0, -0.15, -1)))
    assert gaze[:, 0].std() > 1
    assert find_frozen(TIME_S, gaze, VALID, HEADS)[LOCKED].all()


def test_eyes_that_hold_a_point_or_lead_the_head_are_alive():
    noise = np.random.default_rng(0).normal(0, 0.2, LIVELY.shape)
    later = HEADS[(np.arange(len(HEADS)) + 20).clip(max=len(HEADS) - 1)]
    for gaze in (seen((0, 0, -1)) + noise, seen(rotate(later, (0, 0, -1))), LIVELY):
        assert find_frozen(TIME_S, gaze, VALID, HEADS) == {}


@pytest.mark.parametrize("count", [0, 1, 2, 150])
def test_too_little_to_judge(count):
    valid = np.arange(len(TIME_S)) < count
    assert find_frozen(TIME_S, np.zeros_like(LIVELY), valid, HEADS) == {}


@pytest.mark.parametrize("folder, reason", [("frozen_in_world", FIXED), ("locked_to_head", LOCKED)])
def test_real_dead_gaze(public_data, folder, reason):
    files = sorted((public_data("samples") / "dead-gaze" / folder).glob("*.csv"))
    assert len(files) == 2
    for recording in map(eyenavgs.read, files):
        gaze = recording.gaze
        found = find_frozen(gaze.time_s, gaze.gaze_deg, gaze.valid, recording.head.orientations)
        assert np.array_equal(found[reason], gaze.valid)
