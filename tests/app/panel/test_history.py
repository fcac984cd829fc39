from collections import deque

import pytest

from foveal.app.panel.history import History
from foveal.core.foveation import Foveation
from foveal.core.frame import Frame
from foveal.core.gaze import GazeSample
from foveal.core.tick import Tick
from foveal.geometry import Gaze, Pose


def test_it_counts_every_frame_though_it_is_asked_only_now_and_then():
    history, frames, ticks = History(), deque(maxlen=8), deque(maxlen=8)
    for index in range(1, 601):
        time_s = index / 100
        frames.append(Frame(index, time_s, time_s, Pose(), (), ()))
        sample = GazeSample(time_s, time_s, Gaze(7, 0), valid=index % 4 > 0)
        fovea = Gaze(2, 0)
        ticks.append(Tick(frames[-1], 0, [sample], [], [], fovea, 0, fovea, Foveation(), []))
        if index % 3 == 0:
            history.update(frames, ticks)
    assert history.frame_ms.count == 599
    assert (history.frame_ms.lately(), history.error_deg.mean()) == pytest.approx((10, 5))
    assert history.gaze_rates() == pytest.approx((100, 0.75), abs=0.01)
    assert history.gaze is None  # the last sample is a blink
