from dataclasses import replace

import numpy as np
from eyes import context, sight_at

from foveal.core.frame import Controls
from foveal.core.gaze import GazeSource
from foveal.geometry import Gaze
from foveal.recording.tables import write_table
from foveal.trackers.registry import make_tracker


def test_the_mouse_is_valid_over_the_picture():
    mouse = make_tracker("mouse", context("desktop"))
    (over,) = mouse.poll(sight_at(1, controls=Controls(pointer=Gaze())))
    (off,) = mouse.poll(sight_at(1))
    assert (over.valid, over.gaze, mouse.source) == (True, Gaze(), GazeSource.MOUSE)
    assert off == replace(over, valid=False)


def test_a_replay_gives_each_sample_once_and_never_early(tmp_path):
    time_s = np.arange(240) / 120
    write_table(
        tmp_path / "gaze.csv", {"time_s": time_s, "gaze_x_deg": time_s, "gaze_y_deg": -time_s}
    )
    tracker = make_tracker(f"replay:path={tmp_path / 'gaze.csv'}", context())
    given = [(s, 5 + n / 90) for n in range(270) for s in tracker.poll(sight_at(5 + n / 90))]
    assert np.allclose([sample.gaze.x_deg for sample, _ in given], time_s, atol=1e-4)
    assert all(-1e-9 <= now_s - sample.arrival_s < 1 / 89 for sample, now_s in given)
    assert tracker.source == GazeSource.SIMULATED
