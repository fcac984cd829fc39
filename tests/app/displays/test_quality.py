from itertools import pairwise

import pytest

from foveal.app.displays.quality import SCALES, AdaptiveQuality


def levels_over_a_minute(frame_s):
    quality, levels, time_s = AdaptiveQuality(), [], 0.0
    while time_s < 60:
        took_s = frame_s(quality, time_s)
        quality.update(took_s)
        time_s += took_s
        levels.append(quality.level)
    return levels


@pytest.mark.parametrize("full_s", [0.06, 0.15, 0.4, 1.0])
def test_it_settles_at_20_frames_a_second_in_few_changes(full_s):
    def frame_s(quality, _):
        return 0.005 + full_s * quality.scale**2 / (1 if quality.samples > 1 else 1.8)

    levels = levels_over_a_minute(frame_s)
    assert len(levels) > 20 * 55
    assert sum(a != b for a, b in pairwise(levels)) <= 6


def test_a_loading_pause_lowers_nothing():
    assert set(levels_over_a_minute(lambda _, at_s: 3.0 if at_s == 0 else 0.02)) == {0}


def test_quality_returns_when_the_load_has_gone():
    levels = levels_over_a_minute(lambda _, at_s: 0.3 if at_s < 5 else 0.017)
    assert (max(levels), levels[-1]) == (len(SCALES) - 1, 0)
