import math

import pytest

from foveal.core.errors import FovealError
from foveal.geometry import Fov
from foveal.trackers.channels import ChannelMap

FOV = Fov(-1, 1, -1, 1)
EYES = ["lx", "ly", "lz", "rx", "ry", "rz", "lv", "rv", "Left/mm", "rp"]


def sample(labels, row, units="deg", min_valid=0.6, **given):
    return ChannelMap(labels, given, units, min_valid, FOV).sample(row, 1.0, 2.0)


@pytest.mark.parametrize(
    "labels, row, options",
    [
        (["", ""], [45, -45], {}),
        (["confidence", "Gaze_Y", "Gaze_X"], [1, -45, 45], {}),
        (["a", "b", "c"], [0, 45, 45], {"x": "2", "y": "-B"}),
        (["", ""], [math.pi / 4, -math.pi / 4], {"units": "rad"}),
        (["x", "y", "z"], [2, -2, -2], {"units": "direction"}),
        (["x", "y", "z"], [-2, -2, 2], {"units": "direction", "x": "-x"}),
        (["", ""], [1, 0], {"units": "picture"}),
        (["", ""], [1, 1], {"units": "picture", "y": "-1"}),
    ],
)
def test_every_way_to_say_right_and_down(labels, row, options):
    assert sample(labels, row, **options).gaze == pytest.approx((45, -45))


def test_both_eyes_are_averaged_and_one_serves_when_the_other_is_lost():
    given = {"x": "lx/rx", "y": "ly/ry", "z": "lz/rz", "valid": "lv/rv", "pupil": "8/rp"}
    row = [1, 0, 1, 0, 0, 1, 31, 31, 3.5, 4.0]
    both = sample(EYES, row, "direction", 31, **given)
    assert both.gaze == pytest.approx((22.5, 0))
    assert (both.left.gaze.x_deg, both.left.pupil_mm, both.right.pupil_mm) == (45, 3.5, 4.0)
    for lost in ({6: 8}, {0: math.nan}, {2: 0}):
        one = sample(EYES, [lost.get(i, v) for i, v in enumerate(row)], "direction", 31, **given)
        assert (one.valid, one.gaze) == (True, (0, 0))
        assert math.isnan(one.left.gaze.x_deg)
    assert not sample(EYES, [*row[:6], 0, math.nan, 0, 0], "direction", 31, **given).valid


def test_a_label_may_hold_a_slash_and_a_blink_flag_may_serve_as_validity():
    assert sample(EYES, range(10), x="left/mm", y="0").gaze == (8, 0)
    flagged = [sample(["x", "y", "blink"], [1, 1, b], min_valid=0, valid="-blink") for b in (0, 1)]
    assert [each.valid for each in flagged] == [True, False]


@pytest.mark.parametrize(
    "given, words",
    [
        ({}, "which channel is x.*0 lx, 1 ly"),
        ({"x": "10", "y": "0"}, "no channel '10' for x"),
        ({"x": "lx/", "y": "0/1"}, "no channel '' for x"),
        ({"x": "lx/rx", "y": "ly"}, "both eyes"),
        ({"x": "0", "y": "1", "z": "2"}, "units=direction"),
    ],
)
def test_a_doubtful_map_is_refused(given, words):
    with pytest.raises(FovealError, match=words):
        sample(EYES, range(10), **given)
