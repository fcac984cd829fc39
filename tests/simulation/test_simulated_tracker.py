import numpy as np
import pytest
from eyes import context, sight_at

from foveal.core.prompt import Dot, Prompt
from foveal.geometry import Gaze
from foveal.trackers.registry import make_tracker

TARGET = Prompt(dots=(Dot(Gaze(10, 5)),))


def watch(options, seconds, **sight):
    tracker = make_tracker(f"simulated:{options}", context())
    frames = range(round(seconds * 90) + 1)
    return [sample for n in frames for sample in tracker.poll(sight_at(n / 90, **sight))]


def positions(samples):
    return np.array([sample.gaze for sample in samples if sample.valid])


def test_each_fault_is_as_large_as_asked():
    samples = watch(
        "offset_deg=3,gain=0.9,flip=y,noise_deg=0.5,blinks_per_min=40", 60, prompt=TARGET
    )
    gaze = positions(samples[100:])
    assert len(samples) == 6001
    assert gaze.mean(axis=0) == pytest.approx((9 + 2.4, -4.5 + 1.8), abs=0.05)
    assert gaze.std(axis=0) == pytest.approx((0.5, 0.5), abs=0.03)
    assert len(gaze) / 5901 == pytest.approx(0.9, abs=0.03)


def test_it_reacts_late_and_latency_adds_to_that():
    def arrival_s(options):
        samples = watch(f"noise_deg=0,blinks_per_min=0,{options}", 1, prompt=TARGET)
        return next(sample.time_s for sample in samples if abs(sample.gaze.x_deg - 10) < 0.5)

    assert 0.23 <= arrival_s("latency_ms=0") < 0.3
    assert arrival_s("latency_ms=80") - arrival_s("latency_ms=0") == pytest.approx(0.08)


def test_it_looks_at_nearer_animals_more():
    animals = np.array([[25.0, 0, 3], [-25, 0, 6], [0, 0, 0]])
    x_deg = positions(watch("blinks_per_min=0", 200, objects=animals))[:, 0]
    nearest, second = np.mean(abs(x_deg - 25) < 4), np.mean(abs(x_deg + 25) < 4)
    assert 0.2 < nearest < 0.5
    assert 0 < second < nearest
