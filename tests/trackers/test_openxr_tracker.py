"""The `openxr` tracker. Functions that begin `client_` run in a client of Monado."""

import logging
import math
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from charts import eccentricity_deg, speckle, wall
from eyes import context, sight_at
from monado import Rig, running_monado, validation_messages
from xvfb import PATIENCE_S

from foveal.app.displays.display import DisplayOptions
from foveal.app.launch import open_app
from foveal.core.foveation import PRESETS, foveation_preset
from foveal.core.gaze import GazeSample
from foveal.core.headset import HEADSETS
from foveal.core.scenery import Material
from foveal.geometry import Gaze, Pose
from foveal.stage.stage import Condition
from foveal.trackers.registry import make_tracker
from foveal.trackers.watch import FrozenGazeError

OPTIONS = DisplayOptions("xr", size=(144, 144))
# The head's yaw and pitch, and the direction in the room that the eyes look in.
GLANCES = [((0, 0), (12, 8)), ((25, -5), (12, 8)), ((-20, 10), (-35, -6))]


@pytest.fixture(scope="module")
def monado(missing):
    with running_monado(missing) as monado:
        yield monado


def until(condition):
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition(tick := (yield)):
        assert time.monotonic() < deadline_s
    return tick


def sharp_parts(app):
    """Draws the next frame on a speckled wall, and says where each eye's picture is unchanged."""
    draw, masks = app.renderer.draw, []
    chart = wall(Material(speckle(), unlit=True), repeats=2)

    def draw_twice(shot, targets, samples):
        shot, pictures = replace(shot, scenery=chart, head=Pose()), []
        for foveation in (PRESETS["off"], shot.foveation):
            draw(replace(shot, foveation=foveation), targets, samples)
            pictures.append([target.read().astype(int) for target in targets])
        masks[:] = [np.abs(a - b).max(axis=-1) <= 2 for a, b in zip(*pictures, strict=True)]

    app.renderer.draw = draw_twice
    yield from until(lambda _: masks)
    app.renderer.draw = draw
    return masks


def client_follows():
    from gaze_layer import GazeLayer

    layer, rig, seen = GazeLayer(), Rig(), {"glances": []}
    rig.eyes(HEADSETS["canted"].eyes)

    def glance(app, head, ray):
        layer.gaze = gaze = Gaze.towards(head.inverse().rotate(ray))
        rig.head(head)
        tick = yield from until(
            lambda t: (
                math.dist(t.frame.head.forward(), head.forward()) < 1e-3
                and math.dist(t.frame.head.rotate(t.fovea.direction()), ray) < 5e-3
                and t.foveation.fovea_deg == 10
            )
        )
        masks = yield from sharp_parts(app)
        for eye, sharp in zip(tick.frame.eyes, masks, strict=True):
            away_deg = eccentricity_deg(eye, gaze)
            ring = (away_deg > 14) & (away_deg < 25)
            seen["glances"].append((sharp[away_deg < 9].mean(), sharp[ring].mean()))

    def activity(app):
        app.stage.use(Condition("tracker", foveation_preset("tracked", blend_px=2)))
        for head, aim in GLANCES:
            yield from glance(
                app, Pose.looking((0, 1.6, 0), *head), Pose.looking((0, 0, 0), *aim).forward()
            )
        seen["samples"] = [s for tick in app.stage.ticks for s in tick.gaze_samples if s.valid]
        layer.gaze = None
        yield from until(lambda tick: tick.foveation.fovea_deg == 20)
        layer.gaze, layer.noise_deg = Gaze(3, 3), 0
        yield from until(lambda _: False)

    with open_app(OPTIONS, "openxr") as app, pytest.raises(FrozenGazeError, match="locked"):
        app.run(activity(app))
    return seen


def test_the_fovea_follows_in_both_eyes_widens_on_loss_and_frozen_gaze_is_an_error(monado):
    seen, output = monado.call(client_follows)
    assert validation_messages(output) == []
    inside, outside = np.transpose(seen["glances"])
    assert len(inside) == 2 * len(GLANCES)
    assert inside.min() > 0.98
    assert outside.max() < 0.3
    samples = seen["samples"]
    assert np.median([s.requested_s - s.time_s for s in samples]) == pytest.approx(0.008, abs=1e-4)
    assert all(s.requested_s <= s.arrival_s for s in samples)
    assert len(samples) <= 2 + 60 * (samples[-1].time_s - samples[0].time_s)


def test_monado_alone_lists_the_extension_without_supporting_it(monado):
    with monado.foveal("run", "--tracker", "openxr", "--size", "64x72", "--frames", 5) as process:
        _, errors = process.communicate(timeout=PATIENCE_S)
    assert process.returncode == 1
    assert "lists XR_EXT_eye_gaze_interaction, but reports no eye tracking" in errors
    assert "VIVE Console" in errors
    assert "Traceback" not in errors


def polled(answer, seconds):
    """What the tracker passes on, from a runtime that is asked at 200 Hz."""
    port = SimpleNamespace(require=lambda: None)
    tracker, samples = make_tracker("openxr", context("xr", eye_gaze=port)), []
    for step in range(seconds * 200):
        port.samples = lambda now_s=step / 200: [answer(now_s)]
        samples += tracker.poll(sight_at(step / 200))
    return samples


def test_the_rate_and_the_valid_share_are_the_trackers_own():
    def answer(now_s):  # 50 Hz, stamped with the time asked for, and closed a fifth of the time
        valid = now_s % 1 < 0.8
        return GazeSample(now_s, now_s, Gaze(int(now_s * 50 + 1e-6) * 0.01 * valid, 0), valid)

    samples = [sample for sample in polled(answer, 6) if sample.time_s >= 2]
    assert len(samples) / 4 == pytest.approx(50, abs=2)
    assert np.mean([sample.valid for sample in samples]) == pytest.approx(0.8, abs=0.03)


def test_times_rise_even_if_the_runtimes_are_stuck():
    samples = polled(lambda now_s: GazeSample(0.0, now_s, Gaze(now_s, 0)), 1)
    assert (np.diff([sample.time_s for sample in samples]) > 0).all()


def test_a_runtime_that_never_gives_gaze_is_reported_once(caplog):
    with caplog.at_level(logging.WARNING):
        polled(lambda now_s: GazeSample(now_s, now_s, Gaze(), False), 12)
    assert caplog.text.count("allowed for this app") == 1
