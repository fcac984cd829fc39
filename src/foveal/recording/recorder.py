"""The session logger: packs each tick, and leaves the disk to a thread."""

import math
import platform
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from foveal.core.foveation import Foveation
from foveal.core.frame import Button
from foveal.core.gaze import EyeDetail
from foveal.core.headset import Eye
from foveal.core.prompt import Prompt
from foveal.core.tick import Event, Tick
from foveal.recording.names import participant_id, safe_name
from foveal.recording.streams import BUTTON_BITS, PACK
from foveal.recording.writer import EventRow, Writer, to_json

_NOWHERE = (math.nan, math.nan)
_RATE_FRAMES = 180


@cache
def _versions() -> dict[str, str]:
    libraries = ("foveal", "numpy", "onnxruntime", "moderngl", "pyopenxr")
    system = {"python": platform.python_version(), "system": platform.system()}
    return system | {name: metadata.version(name) for name in libraries}


@cache
def _bits(buttons: frozenset[Button]) -> int:
    return sum(BUTTON_BITS[button] for button in buttons)


def _eye(detail: EyeDetail | None) -> tuple[float, ...]:
    return (*detail.gaze, detail.pupil_mm, detail.openness) if detail else _NOWHERE * 2


def _border(foveation: Foveation, eye: Eye) -> dict[str, float]:
    """The blend border in both units, for a gaze along the eye's axis."""
    focal_px = eye.size[1] / (eye.fov.up - eye.fov.down)
    edge = math.tan(math.radians(foveation.fovea_deg))
    if foveation.blend_deg is None:
        outer_deg = math.degrees(math.atan(edge + foveation.blend_px / focal_px))
    else:
        outer_deg = foveation.fovea_deg + foveation.blend_deg
    border_px = (math.tan(math.radians(outer_deg)) - edge) * focal_px
    return {
        "border_px": round(border_px, 3),
        "border_deg": round(outer_deg - foveation.fovea_deg, 3),
    }


class Recorder:
    """Writes one session to a new file in `folder`. `settings` must fit in JSON."""

    def __init__(self, folder: Path, participant: str, settings: Mapping[str, Any]) -> None:
        own = {
            "participant": participant_id(participant),
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "versions": _versions(),
            "complete": False,
        }
        self._writer = Writer(folder, safe_name(participant), {**settings, **own})
        self.path = self._writer.path
        self.frames = 0
        self._head_samples = self._gaze_samples = self._valid_samples = 0
        self._counts: deque[tuple[float, int, int, int, int]] = deque(maxlen=_RATE_FRAMES)
        self._drawn: tuple[Foveation, tuple[int, int]] | None = None
        self._eyes: tuple[Eye, ...] = ()
        self._prompt = Prompt()

    @property
    def failure(self) -> str | None:
        """Why the disk is not taking the session, with the remedy."""
        return self._writer.failure

    @property
    def waiting_frames(self) -> int:
        """How many frames are not yet on the disk."""
        return len(self._writer.waiting)

    def rates(self) -> dict[str, float]:
        """Frames, head samples and gaze samples a second, over the last seconds."""
        seconds, *counts = self._recent()[:4]
        labels = ("frames", "head", "gaze")
        return {k: n / seconds if seconds else 0.0 for k, n in zip(labels, counts, strict=True)}

    def valid_share(self) -> float | None:
        """The share of the last seconds' gaze samples that were valid, if there were any."""
        *_, samples, valid = self._recent()
        return valid / samples if samples else None

    def _recent(self) -> list[float]:
        counts = self._counts or [(0.0, 0, 0, 0, 0)]
        return [new - old for new, old in zip(counts[-1], counts[0], strict=True)]

    def write(self, tick: Tick) -> None:
        """Log a frame. It never waits."""
        frame, number = tick.frame, self.frames
        rows = [("frames", self._frame_row(tick))]
        for time_s, (position, orientation), continuous in frame.head_samples:
            rows.append(("head", PACK["head"](number, time_s, *position, *orientation, continuous)))
        for at, sample in enumerate(tick.gaze_samples, self._gaze_samples):
            asked_s = math.nan if sample.requested_s is None else sample.requested_s
            times_s = (sample.time_s, sample.arrival_s, asked_s)
            raw = sample.raw or sample.gaze
            rows.append(("gaze", PACK["gaze"](number, *times_s, *sample.gaze, *raw, sample.valid)))
            if sample.left or sample.right:
                rows.append(("eyes", PACK["eyes"](at, *_eye(sample.left), *_eye(sample.right))))
            self._valid_samples += sample.valid
        for seen in tick.observations:
            values = (seen.time_s, *seen.head_velocity_dps, *seen.objects.ravel().tolist())
            rows.append(("observations", PACK["observations"](*values)))
        for saliency in tick.saliency:
            values = (saliency.time_s, saliency.arrival_s, *saliency.map.ravel().tolist())
            rows.append(("saliency", PACK["saliency"](number, *values)))
        for hand in frame.controls.hands:
            poses = (*hand.grip[0], *hand.grip[1], *hand.aim[0], *hand.aim[1])
            right = hand.side == "right"
            rows.append(("hands", PACK["hands"](number, right, *poses, _bits(hand.held))))
        if frame.eyes != self._eyes:
            self._eyes = frame.eyes
            for eye in frame.eyes:
                view = (*eye.pose.position, *eye.pose.orientation, *eye.fov, *eye.size)
                rows.append(("views", PACK["views"](number, *view)))
        self._writer.put((rows, self._event_rows([*tick.events, *self._changes(tick)])))
        self.frames += 1
        self._head_samples += len(frame.head_samples)
        self._gaze_samples += len(tick.gaze_samples)
        counts = (self.frames, self._head_samples, self._gaze_samples, self._valid_samples)
        self._counts.append((frame.time_s, *counts))

    def close(self, last_events: Sequence[Event] = ()) -> None:
        """End the session complete, unless there is a `failure`."""
        self._writer.put(([], self._event_rows(last_events)))
        self._writer.close()

    def _frame_row(self, tick: Tick) -> bytes:
        frame, controls, prompt = tick.frame, tick.frame.controls, tick.prompt
        covered = prompt.curtain or prompt.text or prompt.dots
        return PACK["frames"](
            *(frame.time_s, frame.display_time_s, tick.world_time_s),
            *(*frame.head.position, *frame.head.orientation),
            *(*tick.prediction, tick.horizon_ms, *tick.fovea, *(controls.pointer or _NOWHERE)),
            *(frame.missed, _bits(controls.held), _bits(controls.pressed)),
            *(frame.focused, frame.visible, tick.playing),
            frame.focused and frame.visible and not covered,
        )

    def _changes(self, tick: Tick) -> Iterable[Event]:
        """Events for what is drawn, which changes too seldom to store with each frame."""
        frame = tick.frame
        if frame.eyes and (drawn := (tick.foveation, frame.eyes[0].size)) != self._drawn:
            self._drawn = drawn
            border = _border(tick.foveation, frame.eyes[0])
            yield Event(frame.time_s, "drawn", {"foveation": asdict(tick.foveation), **border})
        if tick.prompt != self._prompt:
            self._prompt = tick.prompt
            yield Event(frame.time_s, "prompt", asdict(tick.prompt))

    def _event_rows(self, events: Iterable[Event]) -> list[EventRow]:
        return [(self.frames, e.time_s, e.kind, to_json(dict(e.details))) for e in events]
