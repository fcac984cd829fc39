"""A real window under Xvfb. Functions that begin `client_` run in the window's process."""

import logging
import time
from contextlib import closing

import numpy as np
import pytest
from xvfb import FOVEAL, PATIENCE_S, Screen, virtual_screen, wait_for

from foveal.app.displays.choose import open_display
from foveal.app.displays.display import DisplayOptions
from foveal.core.frame import Button
from foveal.core.headset import HEADSETS
from foveal.geometry import look_angles_deg

COLORS = [(255, 0, 0), (0, 0, 255)]


@pytest.fixture(scope="module")
def screen(missing):
    with virtual_screen(missing) as screen:
        yield screen


class User:
    """Sits before a display that shows each eye a plain colour."""

    def __init__(self, **options):
        self.display = open_display(DisplayOptions("desktop", **options))
        self.screen = Screen()
        self.window = self.screen.window()
        self.pause_s = 0.0

    def frame(self):
        def draw(targets):
            time.sleep(self.pause_s)
            for target, color in zip(targets, COLORS, strict=False):
                target.framebuffer.clear(*np.divide(color, 255), 1)

        if frame := self.display.begin_frame():
            self.display.end_frame(draw)
        return frame

    def does(self, action, until):
        """The first frame after an xdotool action for which `until` holds."""
        self.screen.xdotool(*action.replace("WINDOW", self.window).split())
        return wait_for(lambda: until(frame := self.frame()) and (frame or True), action)

    def close(self):
        self.display.close()


def client_input():
    with closing(User(size=(400, 400))) as user:
        pressed = [
            set(user.does(action, lambda frame: frame.controls.pressed).controls.pressed)
            for action in (
                *("key space", "key Return", "key Left", "key 3", "key n"),
                *("mousemove --window WINDOW 300 300 click 1", "click 3"),
            )
        ]
        box = user.display.window.boxes[0]
        to = f"mousemove --window WINDOW {box.left + 300} {box.top + 200}"
        pointer = user.does(to, lambda frame: frame.controls.pointer.x_deg > 0).controls.pointer

        def turned(frame):
            assert not frame.controls.pressed  # a drag is no click
            return look_angles_deg(frame.head.orientation)[0] < -29.999

        drag = "mousedown 1 mousemove_relative -- -200 -100 mouseup 1"
        angles = look_angles_deg(user.does(drag, turned).head.orientation)
        walked = user.does("keydown w", lambda frame: frame.head.position[2] < -0.2).head.position
        user.does("keyup w key m", lambda frame: frame.controls.pointer == (0, 0))
        user.does(
            "mousemove_relative 100 0", lambda f: look_angles_deg(f.head.orientation)[0] > -20
        )
        user.does("key Escape", lambda frame: frame.controls.pointer != (0, 0))
        user.does("key Escape", lambda frame: frame is None)
    return pressed, pointer, angles, walked


def test_mouse_and_keys(screen):
    (pressed, pointer, angles, (x, y, z)), _ = screen.call(client_input)
    keys = [Button.SELECT, Button.SELECT, Button.LEFT, Button.THREE, Button.NEXT_START]
    assert pressed == [{button} for button in (*keys, Button.SELECT, Button.TELEPORT)]
    # Half way from the centre to the edge of a field of 110°.
    assert pointer == pytest.approx((np.degrees(np.arctan(np.tan(np.radians(55)) / 2)), 0), abs=0.3)
    assert angles == pytest.approx((-30, 15), abs=0.01)
    assert (np.degrees(np.arctan2(x, -z)), y) == pytest.approx((-30, 1.65), abs=0.01)


def client_sizes():
    with closing(User(adaptive=False)) as user:
        eyes = user.does("windowsize WINDOW 700 350", lambda f: f.eyes[0].size == (700, 350)).eyes
        assert eyes[0].fov == pytest.approx((-1.428, 1.428, -0.714, 0.714), abs=1e-3)
        user.display.window.both_eyes = True
        frame = user.does("windowmove WINDOW 100 200", lambda frame: len(frame.eyes) == 2)
        assert frame.eyes == HEADSETS["vive"].resized((315, 350)).eyes
        place = user.frame().window
        left, top, width, height = np.rint(np.multiply(place[:4], (1280, 800) * 2)).astype(int)
        row = user.screen.picture()[top + height // 2]
        return (left, top, width, height), row[[left - 1, left, left + width - 1, left + width]]


def test_any_size_both_eyes_and_the_pictures_place_on_the_monitor(screen):
    (place, pixels), _ = screen.call(client_sizes)
    assert place == (135, 200, 315, 350)
    assert pixels[0].max() < 30
    assert pixels[1:].tolist() == [[255, 0, 0], [255, 0, 0], [0, 0, 255]]


def client_coarse():
    noise = np.random.default_rng(0).integers(0, 256, (720, 720, 4), np.uint8)
    with closing(User(size=(720, 720))) as user:
        contrasts = []
        for coarse in (False, True):
            user.display.window.coarse = coarse
            for _ in range(3):
                user.display.begin_frame()
                user.display.end_frame(lambda targets: targets[0].texture.write(noise))
            contrasts.append(user.screen.picture(user.window)[100:600, 300:800].std())
        return contrasts


def test_a_coarse_window_averages_away_the_detail_that_would_show_the_fovea(screen):
    (sharp, coarse), _ = screen.call(client_coarse)
    assert sharp > 70 and coarse < 7


def client_slow():
    logging.basicConfig(level=logging.INFO)
    seen = []
    for options in ({}, {"adaptive": False}, {"size": (320, 360)}):
        with closing(User(**options)) as user:
            user.pause_s = 0.1
            first, *rest = [user.frame() for _ in range(14)]
            assert min(frame.missed for frame in rest) >= 4
            seen.append((rest[-1].eyes != first.eyes, user.display.samples))
    return seen


def test_only_a_preview_lowers_its_quality_and_it_says_so(screen):
    seen, output = screen.call(client_slow)
    assert seen == [(True, 1), (False, 4), (False, 4)]
    assert output.count("to hold 20 frames a second") == 1


def test_the_app_takes_the_desktop_says_why_and_closes_with_escape(screen, monkeypatch):
    monkeypatch.setenv("XR_RUNTIME_JSON", "/dev/null")
    with screen.start(*FOVEAL) as process:
        window = screen.window()
        wait_for(lambda: screen.picture(window)[:, :800].std() > 30, "the forest")
        screen.xdotool("key", "Escape")
        _, err = process.communicate(timeout=PATIENCE_S)
    assert process.returncode == 0
    assert "Using the desktop. No OpenXR runtime" in err
