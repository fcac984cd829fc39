"""The strip at the window's right, and what it may show to whom."""

from dataclasses import replace

from imgui_bundle import imgui

from foveal.app.displays.glfw_library import glfw
from foveal.app.displays.window import PANEL_WIDTH, Window
from foveal.app.loop import App
from foveal.app.panel import readings, session
from foveal.app.panel.history import History
from foveal.app.panel.overlay import Overlay
from foveal.app.panel.settings import Settings
from foveal.app.panel.toolkit import (
    ACCENT,
    ALARM,
    FONT_PX,
    GAZE,
    Pictures,
    Toolkit,
    fact,
    note,
    section,
)

NOTICES = 2
DESKTOP_KEYS = {
    "Drag, M": "look round; M holds the mouse",
    "W A S D": "walk; Shift runs",
    "Right click": "teleport",
    "Click, Space": "select",
}
KEYS = {
    "1–4, N": "start positions",
    "O, B": "overlays, both eyes",
    "P": "pause a replay",
    "Tab, F11": "panel, full screen",
    "Esc": "quit",
}
_FIXED = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move


class Panel:
    """On the desktop the participant sees this window, so there a hidden condition stays hidden."""

    def __init__(self, app: App, window: Window) -> None:
        self._app, self._stage, self._window = app, app.stage, window
        self._on_desktop = app.display.kind == "desktop"
        self._toolkit = Toolkit(window)
        self._pictures = Pictures(window.gl)
        self._history = History()
        self._overlay = Overlay()
        self._settings = Settings(app.stage)
        self._replay = session.ReplayControls()
        self._recording = session.RecordingControls(app.stage)
        self._shown = self._marked = True
        self._revealed = False
        self._footer_height = 0.0
        window.panel_px = round(PANEL_WIDTH * window.scale)

    def draw(self) -> None:
        window, console = self._window, self._stage.console
        self._history.update(window.frames, self._stage.ticks)
        self._settings.finish_loading()
        self._app.renderer.meters.enabled = False
        self._revealed &= console.blind
        hidden = console.blind and not self._revealed
        self._toolkit.begin()
        if self._marked and not hidden:
            self._mark()
        if window.panel_px:
            self._strip(hidden)
        self._toolkit.end()
        self._follow_keys()
        window.panel_px = round(PANEL_WIDTH * window.scale) * self._shown
        # The mirror would show the operator where the blur is, and their keys would give answers.
        window.coarse = hidden and not self._on_desktop
        window.inputs.muted = console.locked and not self._on_desktop

    def _follow_keys(self) -> None:
        window, console = self._window, self._stage.console
        self._shown ^= window.inputs.took(glfw.KEY_TAB)
        self._marked ^= window.inputs.took(glfw.KEY_O)
        window.both_eyes ^= window.inputs.took(glfw.KEY_B) and not self._view_fixed()
        if window.inputs.took(glfw.KEY_P) and console.playback:
            console.playback.paused = not console.playback.paused

    def _view_fixed(self) -> bool:
        """Whether the window's picture is a stimulus, which nothing may mark or change."""
        stage = self._stage
        measuring = stage.console.locked or stage.recorder or stage.prompt.dots
        return self._on_desktop and bool(measuring) and not stage.playback

    def _mark(self) -> None:
        window, tick = self._window, self._history.tick
        if tick and not (self._view_fixed() or (self._on_desktop and tick.prompt.curtain)):
            if (replay := self._stage.console.playback) and replay.paused:  # so no new tick comes
                tick = replace(tick, foveation=self._stage.condition.foveation)
            for eye, box in zip(window.frames[-1].eyes, window.boxes, strict=False):
                self._overlay.draw(self._history, tick, eye, box, window.density)

    def _strip(self, hidden: bool) -> None:
        window, console = self._window, self._stage.console
        imgui.set_next_window_pos((window.area()[0] / window.density, 0))
        imgui.set_next_window_size(
            (window.panel_px / window.density, window.size[1] / window.density)
        )
        imgui.begin("Foveal", flags=_FIXED)
        self._heading()
        imgui.begin_child("sections", (0, -self._footer_height))
        session.activity(console, self._pictures)
        if console.blind and not self._on_desktop:
            _, self._revealed = imgui.checkbox("Show the condition", self._revealed)
        if not (hidden or (console.locked and self._on_desktop)):
            self._sections()
        elif not (hidden and self._on_desktop):
            readings.tracker(self._stage, self._history, self._pictures)
        imgui.end_child()
        top = imgui.get_cursor_pos_y()
        if not (hidden and self._on_desktop):
            for notice in list(console.notices)[-NOTICES:]:
                note(notice, GAZE)
        if self._on_desktop and not (console.notices or console.locked or console.playback):
            note("Drag to look, W A S D to walk, Tab to hide this.")
        if self._stage.recorder and self._stage.recorder.failure:
            note("The recording is not being saved.", ALARM)
        self._footer_height = imgui.get_cursor_pos_y() - top
        imgui.end()

    def _heading(self) -> None:
        imgui.push_font(None, 1.3 * FONT_PX)
        imgui.text_colored(ACCENT, "Foveal")
        imgui.pop_font()
        imgui.same_line()
        imgui.align_text_to_frame_padding()
        if not self._window.frames[-1].focused:
            note("the headset is off, or shows a menu", ALARM)
        elif self._stage.recorder:
            note("recording", ALARM)
        else:
            note("desktop" if self._on_desktop else self._app.display.headset.name)

    def _sections(self) -> None:
        stage, console = self._stage, self._stage.console
        if console.blind and console.secret:
            note(console.secret, ACCENT)
        if console.playback:
            self._replay.draw(console.playback)
        if section("Stimulus"):
            imgui.begin_disabled(console.locked)
            self._settings.draw()
            imgui.end_disabled()
        self._view_options()
        self._recording.draw()
        readings.frames(self._app, self._history, self._window)
        readings.gaze(stage, self._history, self._pictures)
        readings.saliency(stage, self._history, self._pictures)
        if section("Keys"):
            for key, effect in ((DESKTOP_KEYS if self._on_desktop else {}) | KEYS).items():
                fact(key, effect)

    def _view_options(self) -> None:
        imgui.begin_disabled(self._view_fixed())
        for name in vars(self._overlay):
            changed, on = imgui.checkbox(
                name.title(), self._marked and getattr(self._overlay, name)
            )
            if changed:
                setattr(self._overlay, name, on)
                self._marked = True
            imgui.same_line()
        _, self._window.both_eyes = imgui.checkbox("Both eyes", self._window.both_eyes)
        imgui.end_disabled()
