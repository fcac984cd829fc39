"""Recordings as the frames of a run, to be played again."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from foveal.core.foveation import Foveation
from foveal.core.frame import Button, Controls, Frame, Hand, HeadSample
from foveal.core.gaze import EyeDetail, GazeSample
from foveal.core.headset import Eye
from foveal.core.observation import NO_OBJECTS, Saliency
from foveal.core.prompt import Dot, Prompt
from foveal.core.recording import Recording
from foveal.core.tick import Event, Tick
from foveal.geometry import Array, Fov, Gaze, Pose
from foveal.recording.reader import only_file, read_recording
from foveal.recording.sampling import poses_at, with_poses
from foveal.recording.session import Session, is_session, read_session
from foveal.recording.streams import BUTTON_BITS

FRAME_HZ = 90


class Script(Protocol):
    """Frames at `times_s`. Only an `exact` script knows the scene, the eyes and what was drawn."""

    recording: Recording
    times_s: Array
    exact: bool

    def tick(self, index: int) -> Tick:
        """A frame and all that came with it, but for observations."""

    def events_before(self, index: int) -> Sequence[Event]: ...

    def objects_at(self, time_s: float) -> Array: ...


def _pose(values: Sequence[float]) -> Pose:
    x, y, z, qx, qy, qz, qw = values
    return Pose((x, y, z), (qx, qy, qz, qw))


def _buttons(bits: int) -> frozenset[Button]:
    return frozenset(button for button, bit in BUTTON_BITS.items() if bits & bit)


def _detail(values: Array) -> EyeDetail | None:
    x_deg, y_deg, pupil_mm, openness = values.tolist()
    return None if np.isnan(values).all() else EyeDetail(Gaze(x_deg, y_deg), pupil_mm, openness)


def _prompt(details: Mapping[str, Any]) -> Prompt:
    dots = (
        Dot(Gaze(*dot["at"]), dot["radius_deg"], tuple(dot["color"]), dot["ring"])
        for dot in details["dots"]
    )
    return Prompt(details["text"], details["caption"], tuple(dots), details["curtain"])


class SessionScript:
    """A session's own frames, on the clock of its run."""

    exact = True

    def __init__(self, recording: Recording, session: Session) -> None:
        self.recording = recording
        self._streams = streams = session.streams
        self.times_s: Array = streams["frames"]["time_s"].copy()
        self._events, self._event_frames = session.events, session.event_frames.tolist()
        # Contiguous and of Python's own types, or each search would copy the column.
        self._keys = {
            name: rows[key].astype(float if key == "time_s" else int)
            for name, rows in streams.items()
            for key in (rows.dtype.names or ())[:1]
        }
        self._changes = {
            kind: [at for at, event in enumerate(self._events) if event.kind == kind]
            for kind in ("drawn", "prompt")
        }

    def events_before(self, index: int) -> Sequence[Event]:
        return self._events[: bisect_left(self._event_frames, index)]

    def objects_at(self, time_s: float) -> Array:
        rows = self._streams["observations"]["objects"]
        count = self._keys["observations"].searchsorted(time_s + 1e-6)
        return rows[count - 1].reshape(3, 3) if count else NO_OBJECTS

    def tick(self, index: int) -> Tick:
        row = self._streams["frames"][index]
        first, end = bisect_left(self._event_frames, index), bisect_right(self._event_frames, index)
        drawn, prompt = self._newest("drawn", end), self._newest("prompt", end)
        last = index == len(self.times_s) - 1  # it also takes the events that came after it
        return Tick(
            self._frame(index, row),
            float(row["world_time_s"]),
            self._gaze(index),
            [
                Saliency(time_s, arrival_s, values.reshape(24, 24))
                for _, time_s, arrival_s, values in self._rows("saliency", index)
            ],
            (),
            Gaze(*row["prediction_deg"].tolist()),
            float(row["horizon_ms"]),
            Gaze(*row["fovea_deg"].tolist()),
            Foveation(**drawn["foveation"]) if drawn else Foveation(),
            self._events[first : None if last else end],
            _prompt(prompt) if prompt else Prompt(),
            bool(row["playing"]),
        )

    def _newest(self, kind: str, end: int) -> Mapping[str, Any] | None:
        count = bisect_left(self._changes[kind], end)
        return self._events[self._changes[kind][count - 1]].details if count else None

    def _rows(self, stream: str, key: int) -> list[Any]:
        first, end = self._keys[stream].searchsorted((key, key + 1))
        rows: list[Any] = self._streams[stream][first:end].tolist()
        return rows

    def _frame(self, index: int, row: Any) -> Frame:
        changes = self._keys["views"].searchsorted(index + 1)
        views = self._rows("views", self._keys["views"][changes - 1]) if changes else []
        hands = tuple(
            Hand(
                "right" if right else "left",
                _pose(grip.tolist()),
                _pose(aim.tolist()),
                _buttons(held),
            )
            for _, right, grip, aim, held in self._rows("hands", index)
        )
        pointer = Gaze(*row["pointer_deg"].tolist())
        return Frame(
            index,
            float(row["time_s"]),
            float(row["display_time_s"]),
            _pose(row["head"].tolist()),
            tuple(
                Eye(_pose(pose.tolist()), Fov(*fov.tolist()), tuple(size.tolist()))
                for _, pose, fov, size in views
            ),
            tuple(
                HeadSample(time_s, _pose(pose.tolist()), continuous)
                for _, time_s, pose, continuous in self._rows("head", index)
            ),
            Controls(
                _buttons(int(row["held"])),
                _buttons(int(row["pressed"])),
                hands,
                None if math.isnan(pointer.x_deg) else pointer,
            ),
            int(row["missed"]),
            bool(row["focused"]),
            bool(row["visible"]),
        )

    def _gaze(self, index: int) -> list[GazeSample]:
        samples = []
        rows = enumerate(self._rows("gaze", index), int(self._keys["gaze"].searchsorted(index)))
        for at, (_, time_s, arrival_s, asked_s, gaze, raw, valid) in rows:
            eyes = [_detail(eye) for row in self._rows("eyes", at) for eye in row[1:]]
            asked_s = None if math.isnan(asked_s) else asked_s
            gaze, raw = Gaze(*gaze.tolist()), Gaze(*raw.tolist())
            samples.append(GazeSample(time_s, arrival_s, gaze, valid, raw, asked_s, *eyes))
        return samples


class ImportedScript:
    """Frames at 90 Hz that move as a recording's head did, and bring its gaze."""

    exact = False

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.times_s: Array = np.arange(int(recording.duration_s * FRAME_HZ + 1e-6) + 1) / FRAME_HZ
        self._head = head = with_poses(recording.head)
        self._shown = np.hstack(poses_at(head, self.times_s + 1 / FRAME_HZ))
        self._head_ends, self._gaze_ends = (
            np.append(0, np.searchsorted(times_s, self.times_s + 1e-9))
            for times_s in (head.time_s, recording.gaze.arrival_s)
        )

    def events_before(self, index: int) -> Sequence[Event]:
        return ()

    def objects_at(self, time_s: float) -> Array:
        return NO_OBJECTS

    def tick(self, index: int) -> Tick:
        head, gaze, time_s = self._head, self.recording.gaze, float(self.times_s[index])
        assert head.positions is not None and head.orientations is not None
        heads = tuple(
            HeadSample(
                float(head.time_s[at]),
                _pose(head.positions[at].tolist() + head.orientations[at].tolist()),
                head.continuous is None or bool(head.continuous[at]),
            )
            for at in range(*self._head_ends[index : index + 2])
        )
        samples = [
            GazeSample(
                float(gaze.time_s[at]),
                float(gaze.arrival_s[at]),
                Gaze(*gaze.gaze_deg[at].tolist()),
                bool(gaze.valid[at]),
            )
            for at in range(*self._gaze_ends[index : index + 2])
        ]
        shown = _pose(self._shown[index].tolist())
        frame = Frame(index, time_s, time_s + 1 / FRAME_HZ, shown, (), heads)
        return Tick(frame, time_s, samples, (), (), Gaze(), 0.0, Gaze(), Foveation(), ())


def read_script(path: Path) -> Script:
    """The script of the one recording in a file or folder."""
    file = only_file(path)
    recording = read_recording(file)
    return (
        SessionScript(recording, read_session(file))
        if is_session(file)
        else ImportedScript(recording)
    )
