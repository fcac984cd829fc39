"""What the participant reads and presses, and the operator's say over every frame."""

from collections.abc import Callable, Sequence

from foveal.calibration.wording import on_desktop, spelt
from foveal.core.frame import Button
from foveal.core.prompt import Prompt
from foveal.core.tick import Activity, Tick
from foveal.stage.stage import Stage
from foveal.study.design import Text

PAUSE, RESUME, STOP = "Pause", "Resume", "Stop"
HOLD_S = 3.0
DEAF_S = 0.25
"""A press this soon after a screen appears was meant for the one before."""
MAX_NUMBERED = 5
_KEYS = (Button.ONE, Button.TWO)


class Stopped(Exception):  # noqa: N818
    """The participant or the operator has stopped the study; the argument says who."""


class Repeated(Exception):  # noqa: N818
    """The operator has asked for a trial again."""


class Screens:
    """All waiting goes through `frame`, so the study can be paused or stopped at any moment.

    `revalidate` runs once the headset has been off. A `simulated` participant waits for nothing.
    """

    def __init__(
        self, stage: Stage, text: Text, simulated: bool, revalidate: Callable[[], Activity[object]]
    ) -> None:
        self.pauses = 0
        self._stage, self._text = stage, text
        self._simulated, self._revalidate = simulated, revalidate
        self._repeat = ""
        self._pressed_s: float | None = None
        self._paused = self._was_off = False

    def offer(self, repeat: str = "") -> None:
        """Give the operator the usual buttons, and one of that name that raises `Repeated`."""
        self._repeat = repeat
        self._stage.console.clicked(repeat)
        self._stage.console.buttons = tuple(filter(None, (PAUSE, repeat, STOP)))

    def show(self, *paragraphs: str) -> None:
        """Hide the scene behind text, and halt its time."""
        aim = "right mouse button" if on_desktop(self._stage) else "trackpad or stick"
        text = spelt(self._stage, "\n\n".join(paragraphs)).replace("{aim}", aim)
        self._stage.prompt = Prompt(text, curtain=True)
        self._stage.playing = False

    def frame(self) -> Activity[Tick]:
        """Wait for the next frame that the participant has seen, through any pause."""
        console = self._stage.console
        while True:
            tick = yield
            self._was_off |= not tick.frame.focused
            if console.clicked(STOP):
                raise Stopped("the operator")
            if self._paused:
                return tick
            if self._repeat and console.clicked(self._repeat):
                raise Repeated
            if not (reason := self._reason_to_pause(tick)):
                return tick
            yield from self._pause(reason, tick)

    def wait_for_headset(self) -> Activity[None]:
        """Wait until it is first put on."""
        self._paused = True
        while not (yield from self.frame()).frame.focused:
            self._stage.console.status = "Waiting for the headset to be put on"
        self._paused = self._was_off = False

    def linger(self, text: str, seconds: float) -> Activity[None]:
        """Show text until a press, the time is up or the headset comes off."""
        self.show(text)
        frame = (yield).frame
        end_s = frame.time_s + seconds * (not self._simulated)
        while (
            frame.time_s < end_s and frame.focused and Button.SELECT not in frame.controls.pressed
        ):
            frame = (yield).frame

    def proceed(self, *paragraphs: str) -> Activity[None]:
        """Show text until the participant is ready."""
        self.show(*paragraphs, self._text.proceed)
        shown_s = (yield from self.frame()).frame.time_s
        while not self._simulated:
            frame = (yield from self.frame()).frame
            if Button.SELECT in frame.controls.pressed and frame.time_s - shown_s >= DEAF_S:
                return

    def choose(
        self, question: str, options: Sequence[int] = (1, 2), simulated: int = 0
    ) -> Activity[tuple[int, float]]:
        """The index of the chosen option, and the seconds from the question until then.

        No option is preselected. The keys 1 and 2 answer a choice between those two at once.
        """
        at: int | None = None
        shown_s, pauses = None, self.pauses
        keys = _KEYS if tuple(options) == (1, 2) else ()
        while True:
            self.show(question, _scale(options, at), self._text.choose)
            frame = (yield from self.frame()).frame
            if self._simulated:
                return simulated, 0.0
            if shown_s is None or pauses != self.pauses:
                shown_s, pauses = frame.display_time_s, self.pauses
            response_s, pressed = frame.time_s - shown_s, frame.controls.pressed
            if response_s < DEAF_S:
                continue
            if len(typed := [index for index, key in enumerate(keys) if key in pressed]) == 1:
                return typed[0], response_s
            if Button.SELECT in pressed and at is not None:
                return at, response_s
            at = _moved(at, pressed, len(options))

    def _reason_to_pause(self, tick: Tick) -> str:
        frame = tick.frame
        if Button.SELECT in frame.controls.pressed:
            self._pressed_s = frame.time_s
        if Button.SELECT not in frame.controls.held:
            self._pressed_s = None
        if not frame.focused:
            return "the headset is off, or a system menu is up"
        if self._stage.console.clicked(PAUSE):
            return "the operator asked"
        if self._pressed_s is not None and frame.time_s - self._pressed_s >= HOLD_S:
            return "the participant asked"
        return ""

    def _pause(self, reason: str, tick: Tick) -> Activity[None]:
        stage, console = self._stage, self._stage.console
        before = (stage.prompt, stage.playing, console.status, console.buttons)
        self._paused, self._pressed_s = True, None
        self.pauses += 1
        stage.mark("paused", reason=reason)
        console.status = f"Paused: {reason}"
        console.tell(f"{console.status}.")
        self.show(self._text.paused)
        held = "operator" in reason
        console.buttons = (RESUME, STOP) if held else (STOP,)
        while held or not tick.frame.focused:
            tick = yield from self.frame()
            held = held and not console.clicked(RESUME)
        console.buttons = (STOP,)
        stop, _ = yield from self.choose(self._text.stop)
        if stop:
            raise Stopped("the participant")
        if self._was_off:
            yield from self._revalidate()
        stage.mark("resumed")
        self._paused = self._was_off = False
        stage.prompt, stage.playing, console.status, console.buttons = before


def _scale(options: Sequence[int], at: int | None) -> str:
    """The options on one line. Of many, only the ends and the selected one have their numbers."""
    marks = ["●" if index == at else "○" for index in range(len(options))]
    if len(options) <= MAX_NUMBERED:
        return "     ".join(map("{} {}".format, marks, options))
    row = (" " if len(options) <= 15 else "").join(marks)
    return f"{options[0]} {row} {options[-1]}\n{'?' if at is None else options[at]}"


def _moved(at: int | None, pressed: frozenset[Button], count: int) -> int | None:
    """The selection after a press. The menu button steps round, for controllers with no stick."""
    if Button.LEFT in pressed:
        return (count - 1) // 2 if at is None else max(at - 1, 0)
    if Button.RIGHT in pressed:
        return count // 2 if at is None else min(at + 1, count - 1)
    if Button.NEXT_START in pressed:
        return 0 if at is None else (at + 1) % count
    return at
