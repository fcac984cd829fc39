"""The panel in a real window. Functions that begin `client_` run in the window's process."""

import os
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from monado import compositor_eyes, running_monado
from xvfb import PATIENCE_S, Screen, virtual_screen

from foveal.app.displays.display import DisplayOptions
from foveal.app.launch import open_app
from foveal.app.viewing import FreeViewing
from foveal.core.foveation import PRESETS
from foveal.recording.session import read_session
from foveal.stage.stage import Condition

WIDGETS = ("button", "begin_combo", "selectable", "slider_float", "checkbox", "input_text")


@pytest.fixture(scope="module")
def screen(missing):
    with virtual_screen(missing) as screen:
        yield screen


class Operator:
    """Finds widgets by their labels as they are drawn, and works them with the real mouse."""

    def __init__(self):
        from imgui_bundle import imgui

        self.screen = Screen()
        self.window = self.screen.window()
        self.places = {}

        def noting(widget):
            def noted(label, *arguments):
                x, y = imgui.get_cursor_screen_pos()
                self.places[label] = (round(x + 12), round(y + 8))
                return widget(label, *arguments)

            return noted

        for name in (*WIDGETS, "input_text_with_hint"):
            setattr(imgui, name, noting(getattr(imgui, name)))

    def waits(self, condition=lambda: True):
        deadline_s = time.monotonic() + PATIENCE_S
        for _ in range(4):  # Dear ImGui takes one event a frame
            yield
        while not condition():
            assert time.monotonic() < deadline_s
            yield

    def does(self, *words):
        self.screen.xdotool(*words)
        yield from self.waits()

    def clicks(self, *labels, right=0):
        for label in labels:
            yield from self.waits(lambda label=label: label in self.places)
            yield from self.waits()  # a list finds its place in its second frame
            x, y = self.places[label]
            yield from self.does("mousemove", "--window", self.window, x + right, y)
            yield from self.does("click", 1)

    def sees(self):
        """The labels of the widgets that are there now."""
        yield from self.waits()
        self.places.clear()
        yield from self.waits()
        return set(self.places)

    def looks(self):
        yield from self.waits()
        return self.screen.picture(self.window)


def operate(script, *arguments, display="desktop", tracker=None):
    with open_app(DisplayOptions(display, size=(160, 180)), tracker) as app:
        result = app.run(script(app.stage, Operator(), *arguments))
        assert app.display.gl.error == "GL_NO_ERROR"
        return result


def client_settings():
    def script(stage, operator):
        yield from operator.clicks("##Predictor", "sgaze", "##Foveation", "tracked")
        yield from operator.clicks("##Fovea", right=100)
        yield from operator.clicks("##Predictor", "tracker")
        assert not any(tick.frame.controls.pressed for tick in stage.ticks)
        yield from operator.clicks("##Scene", "forest")
        yield from operator.waits(lambda: stage.world)
        predictor = type(stage.predictor).__name__
        return stage.condition, predictor, stage.world.scene.name, stage.console.notices

    return operate(script)


def test_the_panel_changes_predictor_foveation_and_scene_and_survives_a_refusal(screen):
    (condition, predictor, scene, notices), _ = screen.call(client_settings)
    assert (condition.predictor, predictor, scene) == ("sgaze", "SGaze", "forest")
    assert 25 < condition.foveation.fovea_deg < 40
    assert replace(condition.foveation, fovea_deg=10) == PRESETS["tracked"]
    assert "needs measured gaze" in notices[-1]


def client_recording(folder):
    def script(stage, operator):
        stage.console.record = FreeViewing(stage).record
        yield from operator.clicks("##Folder")
        yield from operator.does("key", "ctrl+a")
        yield from operator.does("type", "data")
        yield from operator.clicks("Start recording")
        yield from operator.waits(lambda: stage.console.notices)  # there is no participant yet
        assert stage.recorder is None
        yield from operator.clicks("##Participant")
        yield from operator.does("type", "wd 14")
        yield from operator.clicks("Start recording")
        yield from operator.waits(lambda: stage.recorder)
        path = stage.recorder.path
        yield from operator.clicks("Stop recording")
        yield from operator.waits(lambda: not stage.recorder)
        frames = [tick.frame for tick in stage.ticks]
        assert not any(frame.controls.pressed or frame.head.position[0] for frame in frames)
        return path

    os.chdir(folder)
    return operate(script, tracker="simulated")


def test_recording_starts_and_stops_and_typing_moves_nothing(screen, tmp_path):
    path, _ = screen.call(client_recording, tmp_path)
    settings = read_session(tmp_path / "data" / path.name).settings
    assert (settings["participant"], settings["complete"]) == ("wd 14", True)


def client_replay():
    def script(stage, operator):
        sought = []
        replay = SimpleNamespace(position_s=0.0, duration_s=100.0, paused=False, seek=sought.append)
        stage.console.playback = replay
        yield from operator.clicks("Pause")
        yield from operator.waits(lambda: replay.paused)
        yield from operator.clicks("##position", right=110)
        yield from operator.does("key", "p")
        yield from operator.waits(lambda: not replay.paused)
        return sought

    return operate(script)


def test_a_replay_pauses_and_seeks(screen):
    (sought_s,), _ = screen.call(client_replay)
    assert 40 < sought_s < 60


def blind_pictures(stage, operator):
    """The window during a study under two conditions, and then in free viewing."""
    console, pictures = stage.console, []
    console.status, console.buttons = "Trial 1 of 3", ("Pause", "Stop")
    console.pictures = {"Plot": np.full((20, 60, 3), 200, np.uint8)}
    console.locked = console.blind = True
    yield from operator.does("mousemove", 0, 0)
    for condition in (Condition("center"), Condition("mean", PRESETS["tracked"])):
        stage.use(condition)
        console.secret = condition.predictor
        pictures.append((yield from operator.looks()))
    widgets = yield from operator.sees()
    yield from operator.clicks("Stop")
    yield from operator.waits(lambda: console.clicked("Stop"))
    return pictures, widgets


def client_desktop_study():
    def script(stage, operator):
        def marked():
            picture = yield from operator.looks()
            return bool(np.ptp(picture[:, :160], axis=-1).max() > 100)

        marks = [(yield from marked())]
        blind = yield from blind_pictures(stage, operator)
        marks.append((yield from marked()))
        stage.console.blind = False
        marks.append((yield from marked()))
        return blind, marks

    return operate(script)


def test_nothing_in_a_desktop_studys_window_gives_the_condition_away(screen):
    (((first, second), widgets), marks), _ = screen.call(client_desktop_study)
    np.testing.assert_array_equal(first, second)
    assert widgets == {"Pause", "Stop"}
    assert marks == [True, False, False]


def client_headset_study():
    def script(stage, operator):
        yield from operator.waits(lambda: compositor_eyes(operator.screen)[1][5, 400, 1] > 60)
        in_headset = np.array(compositor_eyes(operator.screen))
        yield from operator.does("windowraise", operator.window)
        in_mirror = (yield from operator.looks())[:, :700]
        blind = yield from blind_pictures(stage, operator)
        yield from operator.clicks("Show the condition")
        revealed = yield from operator.sees()
        yield from operator.clicks("##Predictor")
        yield from operator.does("key", "space")
        assert "sgaze" not in (yield from operator.sees())
        assert not any(tick.frame.controls.pressed for tick in stage.ticks)
        return in_headset, in_mirror, blind, revealed

    return operate(script, display="xr")


def test_the_mirror_has_the_overlays_and_shows_the_condition_only_when_asked(missing):
    with running_monado(missing) as monado:
        (in_headset, in_mirror, (pictures, widgets), revealed), _ = monado.call(
            client_headset_study
        )
    assert np.ptp(in_headset, axis=-1).max() == 0  # all grey
    assert np.ptp(in_mirror, axis=-1).max() > 100
    np.testing.assert_array_equal(*pictures)
    assert widgets == {"Pause", "Stop", "Show the condition"}
    assert "##Predictor" in revealed
