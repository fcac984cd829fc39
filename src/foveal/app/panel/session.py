"""The panel's controls for the running activity, a replay and a recording."""

from pathlib import Path

from imgui_bundle import imgui

from foveal.app.panel.toolkit import (
    ALARM,
    TEXT,
    Pictures,
    fact,
    labelled,
    note,
    reported,
    section,
)
from foveal.stage.console import Console, Transport
from foveal.stage.stage import Stage


def activity(console: Console, pictures: Pictures) -> None:
    """The status, buttons and pictures that an activity has set."""
    if console.status:
        note(console.status, TEXT)
    style, width = imgui.get_style(), imgui.get_content_region_avail().x
    room = 0.0
    for button in console.buttons:
        needed = imgui.calc_text_size(button).x + 2 * style.frame_padding.x
        if needed <= room:
            imgui.same_line()
        else:
            room = width
        room -= needed + style.item_spacing.x
        if imgui.button(button):
            console.click(button)
    for title, picture in console.pictures.items():
        pictures.show(title, picture, width)


class ReplayControls:
    """Seeks when the slider is let go, because each seek warms the predictor up again."""

    def __init__(self) -> None:
        self._dragged_s: float | None = None

    def draw(self, replay: Transport) -> None:
        if imgui.button("Play" if replay.paused else "Pause", (4 * imgui.get_font_size(), 0)):
            replay.paused = not replay.paused
        imgui.same_line()
        imgui.set_next_item_width(-1)
        position_s = replay.position_s if self._dragged_s is None else self._dragged_s
        shown = f"%.1f of {replay.duration_s:.1f} s"
        moved, position_s = imgui.slider_float(
            "##position", position_s, 0, replay.duration_s, shown
        )
        if moved:
            self._dragged_s = position_s
        if self._dragged_s is not None and not imgui.is_item_active():
            replay.seek(self._dragged_s)
            self._dragged_s = None


class RecordingControls:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._folder, self._participant = "recordings", ""

    def draw(self) -> None:
        stage, console, recorder = self._stage, self._stage.console, self._stage.recorder
        if not (recorder or console.record) or not section("Recording"):
            return
        if recorder:
            self._folder = str(recorder.path.parent)
            fact("File", recorder.path.name, ALARM if recorder.failure else TEXT)
            fact("Rates", ", ".join(f"{k} {hz:.0f} Hz" for k, hz in recorder.rates().items() if hz))
            if (share := recorder.valid_share()) is not None:
                fact("Valid gaze", f"{share:.0%}")
            if not console.locked and imgui.button("Stop recording", (-1, 0)):
                stage.stop_recording()
                if not recorder.failure:
                    console.tell(f"Saved {recorder.path}")
        elif console.record and not console.locked:
            _, self._folder = imgui.input_text(labelled("Folder"), self._folder)
            _, self._participant = imgui.input_text_with_hint(
                labelled("Participant"), "such as P01", self._participant
            )
            if imgui.button("Start recording", (-1, 0)):
                with reported(console):
                    console.record(Path(self._folder).expanduser(), self._participant)
