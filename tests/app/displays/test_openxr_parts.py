"""The OpenXR display's rules that need no runtime, and what Monado cannot show."""

import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

if sys.platform == "darwin":
    pytest.skip("pyopenxr does not import on macOS", allow_module_level=True)

from foveal.app.displays.openxr.controllers import Controllers
from foveal.app.displays.openxr.head import HeadSampler
from foveal.app.displays.openxr.swapchains import choose_format
from foveal.app.displays.openxr.timing import Cadence
from foveal.core.errors import FovealError
from foveal.core.frame import Button

SRGB8_ALPHA8, RGBA16F, RGBA16, RGBA8, DEPTH24 = 0x8C43, 0x881A, 0x805B, 0x8058, 0x81A6


def test_formats_are_taken_by_merit_and_not_in_the_runtimes_order():
    assert choose_format([RGBA16, RGBA16F, SRGB8_ALPHA8]) == SRGB8_ALPHA8
    assert choose_format([RGBA8, RGBA16]) == RGBA16
    with pytest.raises(FovealError, match="GL_SRGB8_ALPHA8"):
        choose_format([DEPTH24])


def test_a_halved_rate_counts_as_missed_and_a_hidden_app_misses_nothing():
    cadence, period = Cadence(), 11_111_111
    # Refresh at which it is shown, periods that the runtime reports, and whether it is visible.
    frames = [(0, 1, True), (1, 1, True), (3, 2, True), (5, 2, True), (15, 9, False), (25, 1, True)]
    missed = [cadence.missed(at * period, n * period, visible) for at, n, visible in frames]
    assert missed == [0, 0, 1, 1, 0, 0]


@pytest.mark.parametrize("has_history", [True, False])
def test_a_late_sampler_fills_in_only_from_a_runtime_that_knows_the_past(has_history):
    clock = SimpleNamespace(time_s=1.0, to_xr=lambda time_s: time_s)
    clock.now_s = lambda: clock.time_s

    def locate(space, base, time_s, location):
        location.location_flags = 0xF
        location.pose.position.x = time_s if has_history else clock.time_s

    def oversleep():
        clock.time_s += 0.03

    session = SimpleNamespace(calls=SimpleNamespace(xrLocateSpace=locate), view=0, floor=0)
    sampler = HeadSampler(session, clock, oversleep)
    while clock.time_s < 1.1:
        time.sleep(0.01)
    sampler.close()
    times_s, x_m = np.array([(s.time_s, s.pose.position[0]) for s in sampler.take(1.1)]).T
    np.testing.assert_allclose(np.diff(times_s), 0.005 if has_history else 0.03)
    np.testing.assert_allclose(x_m, times_s, rtol=1e-6)


class Wand:
    """The right-hand controller, out of the base stations' sight. Monado drives no Vive wand."""

    def __init__(self, thumb_action):
        self.thumb_action, self.thumb, self.clicked = thumb_action, (0, 0), False
        calls = SimpleNamespace(
            xrGetActionStateBoolean=self._flag,
            xrGetActionStateVector2f=self._vector,
            xrLocateSpace=lambda *_: None,
        )
        runtime = SimpleNamespace(path=lambda text: int(text.endswith("right")))
        session = SimpleNamespace(calls=calls, runtime=runtime, handle=None, floor=None)
        ignore = lambda *_: None  # noqa: E731
        self.controllers = Controllers(
            SimpleNamespace(session=session, add=ignore, bind=ignore, space=ignore)
        )
        self._queries = self.controllers._queries[1]

    def _flag(self, _, query, state):
        state.current_state = self.clicked and query is self._queries["teleport"]

    def _vector(self, _, query, state):
        state.is_active = query is self._queries[self.thumb_action]
        state.current_state.x, state.current_state.y = self.thumb if state.is_active else (0, 0)

    def pressed(self, x, y, clicked=False):
        self.thumb, self.clicked = (x, y), clicked
        _, pressed, hands = self.controllers.read(0)
        assert hands == ()
        return pressed


def test_a_trackpad_answers_when_clicked_and_not_when_touched():
    wand = Wand("pad")
    assert wand.pressed(-0.9, 0.1) == set()
    assert wand.pressed(-0.9, 0.1, clicked=True) == {Button.LEFT, Button.TELEPORT}
    assert wand.pressed(0.9, 0.1, clicked=True) == set()  # a sliding thumb is no second answer
    assert wand.pressed(0.9, 0.1) == set()
    assert wand.pressed(0.1, 0.1, clicked=True) == {Button.TELEPORT}


def test_a_trembling_stick_answers_once():
    wand = Wand("stick")
    presses = [wand.pressed(x, 0) for x in (0.5, 0.65, 0.55, 0.65, 0.1, 0.7)]
    assert presses == [set(), {Button.RIGHT}, set(), set(), set(), {Button.RIGHT}]
