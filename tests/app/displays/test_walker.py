import numpy as np
import pytest

from foveal.app.displays.walker import Walker
from foveal.geometry import look_angles_deg


@pytest.mark.parametrize("frame_hz", [20, 60, 500])
def test_the_head_is_sampled_at_200_hz_and_walks_where_it_looks(frame_hz):
    walker, samples = Walker(), []
    walker.turn(90, 200)
    for frame in range(2 * frame_hz + 1):
        samples += walker.advance(frame / frame_hz, 0.0, 1.5 * (frame > frame_hz))
    np.testing.assert_allclose(np.diff([sample.time_s for sample in samples]), 0.005, atol=1e-9)
    np.testing.assert_allclose(look_angles_deg(walker.pose.orientation), (90, 89), atol=1e-3)
    np.testing.assert_allclose(walker.pose.position, (1.5, 1.65, 0), atol=0.01)


def test_a_stall_does_not_carry_the_head_away():
    walker = Walker()
    assert len(walker.advance(60.0, 0.0, 1.5)) < 200
    assert -1 < walker.pose.position[2] < 0
