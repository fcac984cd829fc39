import itertools
import math

import numpy as np
import pytest
from eyes import frame_at, stage_with

from foveal.core.foveation import PRESETS
from foveal.core.gaze import GazeSample
from foveal.core.observation import NO_OBJECTS, Observation
from foveal.geometry import Gaze
from foveal.predictors.baselines import Constant
from foveal.predictors.tracker import TrackerPredictor
from foveal.stage.stage import Condition

REST, THERE = Gaze(0, -2), Gaze(20, 10)


def follow(positions):
    """The foveae and states at 100 Hz. `None` is an invalid sample, and `...` is no sample."""
    predictor, foveae, states = TrackerPredictor(Constant(REST)), [], []
    for step, at in enumerate(positions):
        time_s = step / 100
        predictor.observe(Observation(time_s, None, (0, 0), NO_OBJECTS))
        if at is not ...:
            gaze = Gaze(-50, -50) if at is None else Gaze(*at)
            predictor.observe_gaze(GazeSample(time_s, time_s, gaze, at is not None))
        states.append(predictor.gaze_state)
        foveae.append(predictor.predict(10))
    return np.array(foveae), states


@pytest.mark.parametrize("noise_deg", [0.2, 1.0])
def test_it_smooths_a_fixation(noise_deg):
    gaze = np.random.default_rng(0).normal(THERE, noise_deg, (1000, 2))
    foveae = follow(gaze)[0][300:]
    assert foveae.mean(axis=0) == pytest.approx(THERE, abs=0.1)
    assert np.diff(foveae, axis=0).std() < 0.25 * np.diff(gaze, axis=0).std()


def test_it_adds_no_lag_to_a_saccade_and_little_to_pursuit():
    saccade = [(x, 0) for x in [0] * 50 + [1.5, 6, 12, 17, 19.5, 20] + [20] * 20]
    assert np.allclose(follow(saccade)[0], saccade)
    pursuit = [(step * 0.15, 0) for step in range(200)]
    assert np.abs(follow(pursuit)[0] - pursuit).max() < 1


@pytest.mark.parametrize("closed", [None, ...])
def test_it_holds_through_a_blink(closed):
    foveae, states = follow([THERE] * 50 + [closed] * 30 + [THERE] * 5)
    assert np.allclose(foveae, THERE)
    assert [state for state, _ in itertools.groupby(states)] == ["tracking", "holding", "tracking"]


@pytest.mark.parametrize("lost_steps", [45, 200])
def test_it_goes_over_to_the_head_and_comes_back_without_a_jump(lost_steps):
    back = Gaze(-15, 5)
    foveae, states = follow([THERE] * 50 + [None] * lost_steps + [back] * 50)
    assert [s for s, _ in itertools.groupby(states)] == ["tracking", "holding", "lost", "tracking"]
    assert np.linalg.norm(np.diff(foveae, axis=0), axis=1).max() < 3
    assert np.allclose(foveae[49 + lost_steps], REST) == (lost_steps == 200)
    assert all(
        np.allclose(f, back)
        for f, s in zip(foveae[60:], states[60:], strict=True)
        if s == "tracking"
    )


def test_with_no_gaze_at_all_the_head_decides():
    foveae, states = follow([...] * 100)
    assert np.allclose(foveae, REST)
    assert states[-1] == "lost"


def test_the_stage_widens_the_fovea_logs_it_and_tells_the_operator():
    stage = stage_with("simulated:blinks_per_min=0")
    stage.use(Condition("tracker", PRESETS["tracked"]))
    poll = stage.tracker.poll
    stage.tracker.poll = lambda sight: [s for s in poll(sight) if not 1 < s.time_s < 2]
    ticks = [stage.advance(frame_at(n / 90)) for n in range(270)]
    assert [ticks[n].foveation.fovea_deg for n in (80, 170, 260)] == [10, 20, 10]
    assert math.dist(ticks[260].fovea, stage.tracker.true_gaze) < 3
    states = [e.details["state"] for tick in ticks for e in tick.events if e.kind == "gaze-state"]
    assert states == ["tracking", "holding", "lost", "tracking"]
    assert [notice.split()[2].strip(":") for notice in stage.console.notices] == ["lost", "tracked"]
