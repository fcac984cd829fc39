"""The `lsl` tracker against real outlets in other processes.

LSL binds every address, so only the functions that begin `client_` and the outlets import it, and
they run in a network that has nothing but loopback.
"""

import json
import math
import signal
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from child import call_in_child
from eyes import VIVE, context, frame_at, idle
from netns import private_network
from xvfb import PATIENCE_S, ending

from foveal.core.clock import WallClock
from foveal.core.errors import FovealError
from foveal.stage.stage import Condition, Stage
from foveal.trackers.publish import published
from foveal.trackers.registry import make_tracker

MAP = "x=-azimuth,y=elevation,valid=confidence,units=rad,wait_s=60"
# A host name of its own and a clock that is 5 s ahead, as another computer would have.
ELSEWHERE = (
    "unshare",
    "--uts",
    "--time",
    "--monotonic=5",
    "sh",
    "-c",
    'hostname pc && exec "$@"',
    "-",
)


@pytest.fixture
def in_private(missing):
    with private_network(missing) as inside:
        if subprocess.run([*ELSEWHERE, "true"]).returncode:
            missing("needs time namespaces, from Linux 5.6")
        yield lambda function: inside(call_in_child, function)


def send(name, y_deg, clock_error_s):
    """1 kHz gaze whose x counts the samples in thousandths of a degree."""
    import pylsl

    info = pylsl.StreamInfo(name, "Gaze", 3, 1000, "double64", "")
    info.set_channel_labels(["confidence", "azimuth", "elevation"])
    outlet = pylsl.StreamOutlet(info)
    print("ready", flush=True)
    for count in range(10**6):
        row = [1.0, -math.radians(count % 30_000 / 1000), math.radians(float(y_deg))]
        outlet.push_sample(row, pylsl.local_clock() + float(clock_error_s))
        time.sleep(0.001)


def outlet(name, y_deg, clock_error_s=0):
    code = f"import runpy, sys; runpy.run_path({__file__!r})['send'](*sys.argv[1:])"
    command = [*ELSEWHERE, sys.executable, "-c", code, name, str(y_deg), str(clock_error_s)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, cwd=sys.path[0])
    assert process.stdout.readline()
    return ending(process)


def follow(stage, condition):
    """Steps frames until the condition holds, and returns their samples."""
    samples, deadline_s = [], stage.clock.now_s() + PATIENCE_S
    while not condition(samples):
        assert stage.clock.now_s() < deadline_s
        time.sleep(0.011)
        samples += stage.advance(frame_at(stage.clock.now_s())).gaze_samples
    return samples


def client_loses_and_finds_the_stream():
    clock, runs = WallClock(), []

    def state_is(state):
        return lambda samples: stage.predictor.gaze_state == state

    def tracked(samples):
        return len(samples) > 400 and stage.predictor.gaze_state == "tracking"

    with (
        outlet("eyes", 5) as first,
        closing(make_tracker(f"lsl:{MAP}", context(clock=clock))) as lsl,
    ):
        stage = Stage(clock, VIVE, lsl, {})
        stage.use(Condition("tracker"))
        before = follow(stage, tracked)
        time.sleep(0.6)  # a stall of more samples than one pull takes
        runs.append(before + follow(stage, tracked))
        first.kill()
        follow(stage, state_is("lost"))
        with outlet("next room", -20), outlet("eyes", 7, clock_error_s=1.7e9) as second:
            runs.append(follow(stage, tracked))
            second.send_signal(signal.SIGSTOP)  # as if its computer had lost power
            follow(stage, state_is("lost"))
            with outlet("eyes", 9):
                runs.append(follow(stage, tracked))
                fovea = stage.ticks[-1].fovea
                second.kill()
                with pytest.raises(FovealError, match=r"Several LSL streams fit.*'next room'"):
                    make_tracker("lsl", context())
                with pytest.raises(
                    FovealError, match=r"which channel is x.*0 confidence, 1 azimuth"
                ):
                    make_tracker("lsl:name=next room", context())
    return runs, fovea


def test_a_stream_is_followed_lost_and_found_again(in_private):
    (runs, fovea), output = in_private(client_loses_and_finds_the_stream)
    for samples, y_deg in zip(runs, (5, 7, 9), strict=True):
        x_deg, y = np.transpose([sample.gaze for sample in samples])
        ages_s = np.array([sample.arrival_s - sample.time_s for sample in samples])
        assert np.allclose(y, y_deg)
        assert np.allclose(np.diff(x_deg) % 30, 0.001), "a sample was lost or repeated"
        assert -0.05 <= ages_s.min() < 0.05
    assert (np.diff([sample.time_s for samples in runs for sample in samples]) >= 0).all()
    assert fovea.y_deg == pytest.approx(9)
    assert "'eyes' is lost" in output
    assert output.count("'eyes' is back") == 2
    assert output.count("aligned by arrival") == 1


def client_hears_the_app():
    import pylsl

    with pytest.raises(FovealError, match=r"No LSL stream of type Gaze.*Found: none"):
        make_tracker("lsl:wait_s=0", context())
    stage = Stage(WallClock(), VIVE, None, {})
    stage.use(Condition("mean"))
    activity = published(idle(9), stage.clock)
    next(activity)
    inlets = [
        pylsl.StreamInlet(pylsl.resolve_byprop("name", name, timeout=PATIENCE_S)[0])
        for name in ("FovealPredictions", "FovealMarkers")
    ]
    for inlet in inlets:
        inlet.open_stream(PATIENCE_S)
    stage.advance(frame_at(0.0))
    before_s = pylsl.local_clock()
    stage.mark("marker", note="größer")
    activity.send(stage.advance(frame_at(stage.clock.now_s())))
    return before_s, pylsl.local_clock(), [inlet.pull_sample(PATIENCE_S) for inlet in inlets]


def test_no_stream_is_an_error_and_the_app_can_publish(in_private):
    (before_s, after_s, heard), _ = in_private(client_hears_the_app)
    (values, frame_s), ((text,), marker_s) = heard
    assert values[:5] == pytest.approx([*VIVE.resting_gaze, *VIVE.resting_gaze, 20])
    assert json.loads(text) == {"event": "marker", "details": {"note": "größer"}}
    assert before_s - (after_s - before_s) <= marker_s <= frame_s <= after_s
