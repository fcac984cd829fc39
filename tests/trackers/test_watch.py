import math
from types import SimpleNamespace

import pytest
from eyes import context, sight_at

from foveal.core.gaze import GazeSample, GazeSource
from foveal.geometry import Gaze, Pose
from foveal.trackers.registry import make_tracker
from foveal.trackers.watch import FrozenGazeError, GazeWatch


def turning(time_s):
    return Pose.looking((0, 1.6, 0), 25 * math.sin(1.3 * time_s))


def scripted(gaze_at, source=GazeSource.PERSON):
    def poll(sight):
        time_s = sight.frame.time_s
        return [GazeSample(time_s, time_s, gaze_at(time_s))]

    return SimpleNamespace(name="scripted", source=source, poll=poll)


def run(tracker, seconds, into=None, **frame):
    watch, samples = GazeWatch(tracker), [] if into is None else into
    for n in range(seconds * 90):
        samples += watch.poll(sight_at(n / 90, head=turning(n / 90), **frame))
    return samples


def test_frozen_gaze_is_first_invalid_and_then_an_error():
    samples = []
    with pytest.raises(FrozenGazeError, match=r"frozen: it is locked to the head.*restart"):
        run(make_tracker("simulated:freeze_s=15,blinks_per_min=0", context()), 30, samples)
    assert 16.9 < next(sample.time_s for sample in samples if not sample.valid) < 18.2
    assert samples[-1].time_s < 20.5


@pytest.mark.parametrize(
    "gaze_at, reason",
    [
        (lambda t: Gaze.towards(turning(t).inverse().forward()), "fixed in the world"),
        (lambda t: Gaze.towards((turning(t).inverse() @ turning(t - 0.07)).forward()), "locked"),
    ],
)
def test_dead_gaze_that_seems_to_move(gaze_at, reason):
    with pytest.raises(FrozenGazeError, match=reason):
        run(scripted(gaze_at), 15)


def test_a_short_freeze_passes():
    samples = run(scripted(lambda t: Gaze(1 if 3 < t < 6.5 else 9 * math.sin(5 * t), 0)), 10)
    assert not all(sample.valid for sample in samples)
    assert samples[-1].valid


def test_what_may_rest_and_what_is_alive():
    for samples in (
        run(scripted(lambda _: Gaze(1, 2), GazeSource.MOUSE), 8),
        run(scripted(lambda _: Gaze(1, 2)), 8, focused=False),
        run(make_tracker("simulated:blinks_per_min=0,noise_deg=0", context()), 60),
    ):
        assert all(sample.valid for sample in samples)


@pytest.mark.parametrize("x_deg", [math.nan, math.inf, 90, -1200])
def test_impossible_gaze_is_invalid(x_deg):
    sample = run(scripted(lambda _: Gaze(x_deg, 0)), 1)[0]
    assert (sample.valid, sample.gaze) == (False, Gaze())
