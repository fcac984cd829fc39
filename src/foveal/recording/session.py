"""Reads a session file, whether it was closed, cut short by a crash, or is still being written."""

import json
import math
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSource
from foveal.core.headset import HEADSETS
from foveal.core.observation import GRID_HZ
from foveal.core.recording import GazeTrack, HeadTrack, ObjectTrack, Recording, SaliencyTrack
from foveal.core.tick import Event
from foveal.geometry import Array, Gaze
from foveal.recording.streams import APPLICATION_ID, DTYPES, FORMAT_VERSION

RECORDING_STREAMS = ("frames", "head", "gaze", "observations", "saliency")


def is_session(path: Path) -> bool:
    with path.open("rb") as file:
        top = file.read(72)
    return top.startswith(b"SQLite format 3\0") and int.from_bytes(top[68:]) == APPLICATION_ID


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """One view of the file. A crash's log is folded in afterwards, where the file is writable."""
    try:
        with closing(sqlite3.connect(path.resolve(strict=True), timeout=10)) as database:
            database.execute("BEGIN")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise FovealError(
                    f"{path} is a session of format {version}, and this Foveal reads up to "
                    f"{FORMAT_VERSION}. Upgrade Foveal."
                )
            yield database
            database.rollback()
            with suppress(sqlite3.Error):  # it is still being recorded
                database.execute("PRAGMA busy_timeout = 0")
                database.execute("PRAGMA journal_mode = DELETE")
    except (sqlite3.Error, ValueError) as error:
        raise FovealError(
            f"The session {path} is cut off, damaged or locked ({error}). Copy it again to a local "
            "folder, along with its -wal file if it has one."
        ) from None


@dataclass(frozen=True, eq=False)
class Session:
    """A session as it was stored: times are on the clock of its run, and start at `origin_s`.

    `streams` are arrays of `foveal.recording.streams.DTYPES`. `event_frames` gives the row in
    "frames" that each event came with.
    """

    path: Path
    settings: Mapping[str, Any]
    streams: Mapping[str, Array]
    events: tuple[Event, ...]
    event_frames: Array

    @cached_property
    def origin_s(self) -> float:
        """The step of the observations' grid at or before the first frame and head sample."""
        firsts = [
            time_s for name in ("frames", "head") for time_s in self.streams[name]["time_s"][:1]
        ]
        return math.floor(min(firsts, default=0.0) * GRID_HZ + 1e-6) / GRID_HZ

    @property
    def duration_s(self) -> float:
        return float(self.streams["frames"]["time_s"].max(initial=0.0)) - self.origin_s

    @property
    def source(self) -> GazeSource:
        headless = self.settings.get("display") == "headless"
        return GazeSource(self.settings.get("source", "simulated" if headless else "person"))

    def details(self, kind: str) -> list[Mapping[str, Any]]:
        """The details of each event of a kind, oldest first."""
        return [event.details for event in self.events if event.kind == kind]

    def foveated(self) -> bool:
        """Whether the eyes that were tracked ever saw the scene foveated."""
        if "foveated" in self.settings:
            return bool(self.settings["foveated"])
        drawn = [at for at, event in enumerate(self.events) if event.kind == "drawn"]
        spans = np.split(self.streams["frames"]["viewing"], self.event_frames[drawn])[1:]
        return any(
            self.events[at].details["foveation"]["mode"] != "off" and viewing.any()
            for at, viewing in zip(drawn, spans, strict=True)
        )

    def recording(self) -> Recording:
        """Its gaze data. Gaze counts as valid only while the scene was in plain view."""
        frames, head, gaze, objects, saliency = (self.streams[name] for name in RECORDING_STREAMS)
        origin_s, settings = self.origin_s, self.settings
        notes = []
        if not settings["complete"]:
            notes.append("The session is incomplete: it was cut short, or is still being recorded.")
        if settings.get("scene_unseen"):
            notes.append("Its gaze is replayed from another scene, and unrelated to its objects.")
        rests = [Gaze(*details["gaze"]) for details in self.details("resting-gaze")]
        return Recording(
            name=self.path.stem,
            format="session",
            participant=settings["participant"],
            scene="+".join(dict.fromkeys(scene_label(d["name"]) for d in self.details("scene"))),
            duration_s=self.duration_s,
            head=HeadTrack(
                head["time_s"] - origin_s,
                head["pose"][:, :3].copy(),
                head["pose"][:, 3:].copy(),
                head["continuous"].copy(),
            ),
            gaze=GazeTrack(
                np.maximum.accumulate(gaze["time_s"] - origin_s),
                np.maximum.accumulate(gaze["arrival_s"] - origin_s),
                gaze["gaze_deg"].copy(),
                gaze["valid"] & frames["viewing"][gaze["frame"]],
                settings.get("delay_ms", 0.0),
            ),
            resting_gaze=rests[-1] if rests else HEADSETS["vive"].resting_gaze,
            source=self.source,
            objects=ObjectTrack(objects["time_s"] - origin_s, objects["objects"].reshape(-1, 3, 3))
            if len(objects)
            else None,
            saliency=SaliencyTrack(
                saliency["time_s"] - origin_s,
                saliency["arrival_s"] - origin_s,
                saliency["map"].reshape(-1, 24, 24),
            )
            if len(saliency)
            else None,
            foveated=self.foveated(),
            complete=settings["complete"],
            events=tuple(replace(e, time_s=max(0.0, e.time_s - origin_s)) for e in self.events),
            settings=settings,
            notes=tuple(notes),
        )


def scene_label(name: str) -> str:
    """A scene's name without the folder that its file was in."""
    return name.replace("\\", "/").rpartition("/")[2]


def read_session(path: Path, streams: Collection[str] = tuple(DTYPES)) -> Session:
    """The session with those of its streams; "frames" and "head" must be among them."""
    with _opened(path) as database:
        packed = {name: bytearray() for name in streams}
        wanted = f"SELECT * FROM blocks WHERE stream IN ({','.join('?' * len(packed))})"
        for name, data in database.execute(f"{wanted} ORDER BY rowid", list(packed)):
            packed[name] += data
        rows = database.execute("SELECT * FROM events ORDER BY rowid").fetchall()
        return Session(
            path,
            {key: json.loads(text) for key, text in database.execute("SELECT * FROM settings")},
            {name: np.frombuffer(data, DTYPES[name]) for name, data in packed.items()},
            tuple(Event(time_s, kind, json.loads(text)) for _, time_s, kind, text in rows),
            np.array([row[0] for row in rows], int),
        )
