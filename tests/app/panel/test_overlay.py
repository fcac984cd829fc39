import math

import numpy as np

from foveal.app.panel.overlay import outline_tangents
from foveal.core.headset import HEADSETS
from foveal.geometry import Gaze, angle_between_deg, normalized
from foveal.render.layout import Outline, pixel_size


def test_the_outline_is_the_cone_and_the_border_is_pushed_out_by_its_pixels():
    eye, gaze = HEADSETS["canted"].eyes[0], Gaze(25, -15).direction()
    cone, border = (outline_tangents(eye, gaze, Outline(math.radians(20), px)) for px in (0, 60))
    inner, outer = (
        angle_between_deg(normalized(np.insert(points, 2, -1, axis=1)), gaze)
        for points in (cone, border)
    )
    np.testing.assert_allclose(inner, 20)
    assert outer.min() > 21
    apart_px = np.linalg.norm((border[:, None] - cone) / pixel_size(eye), axis=-1).min(axis=1)
    np.testing.assert_allclose(apart_px, 60, atol=0.1)
