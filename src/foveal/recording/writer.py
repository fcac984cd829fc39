"""The thread that puts a session on disk."""

import itertools
import json
import re
import sqlite3
import threading
from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from foveal.core.errors import FovealError
from foveal.recording.streams import DTYPES, SCHEMA

COMMIT_EVERY_S = 0.25
COMMIT_EVERY_FRAMES = 45  # for headless runs, whose time can outrun the wall's
MAX_WAITING_FRAMES = 54_000  # ten minutes at 90 Hz

EventRow = tuple[int, float, str, str]
Parcel = tuple[list[tuple[str, bytes]], list[EventRow]]
"""What one frame adds: packed rows by stream, and events."""


def to_json(value: Any) -> str:
    return json.dumps(
        value, default=lambda v: v.tolist() if isinstance(v, np.ndarray | np.generic) else str(v)
    )


def _empty_session(settings: Mapping[str, Any]) -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(SCHEMA)
        with database:
            rows = [(key, to_json(value)) for key, value in settings.items()]
            database.executemany("INSERT INTO settings VALUES (?, ?)", rows)
            rows = [(name, to_json(dtype.descr)) for name, dtype in DTYPES.items()]
            database.executemany("INSERT INTO streams VALUES (?, ?)", rows)
        return database.serialize()


def check_folder(folder: Path) -> None:
    """Make the folder for sessions, or say why it will not do."""
    if folder.resolve().drive.startswith("\\\\"):
        raise FovealError(
            f"{folder} is on a network drive, where a session is not safe from a crash. "
            "Record on a local disk, and copy the files afterwards."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot_record(folder, error) from None


def _cannot_record(folder: Path, error: OSError) -> FovealError:
    return FovealError(
        f"Cannot record in {folder}: {error.strerror}. Name a folder that you may write to, on a "
        "disk with free space."
    )


def _create(folder: Path, stem: str, content: bytes) -> Path:
    """A new file with the next number. It opens from its first write on, and replaces none."""
    check_folder(folder)
    # A log that has lost its session holds its number too, or SQLite would apply it to this one.
    pattern = re.compile(rf"{re.escape(stem)}_(\d+)\.sqlite.*", re.IGNORECASE)
    taken = [int(match[1]) for file in folder.iterdir() if (match := pattern.fullmatch(file.name))]
    path = folder / f"{stem}_{max(taken, default=0) + 1:03}.sqlite"
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return _create(folder, stem, content)
    except OSError as error:
        with suppress(OSError):
            path.unlink()
        raise _cannot_record(folder, error) from None
    return path


class Writer:
    """Commits whole frames four times a second.

    While the disk refuses, `failure` says why and frames wait in memory for it to recover.
    """

    def __init__(self, folder: Path, stem: str, settings: Mapping[str, Any]) -> None:
        self.path = _create(folder, stem, _empty_session(settings))
        self._database = sqlite3.connect(self.path, check_same_thread=False)
        self.failure: str | None = None
        self.waiting: deque[Parcel] = deque()
        self._overflowed = False
        self._closing = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def put(self, parcel: Parcel) -> None:
        self._overflowed |= len(self.waiting) >= MAX_WAITING_FRAMES and self.failure is not None
        if not self._overflowed:
            self.waiting.append(parcel)
        if len(self.waiting) == COMMIT_EVERY_FRAMES:
            self._wake.set()

    def close(self) -> None:
        """Write the rest, mark the session complete and fold SQLite's log into it."""
        self._closing = True
        self._wake.set()
        self._thread.join()

    def _run(self) -> None:
        with closing(self._database) as database:
            last = False
            while not last:
                self._wake.wait(COMMIT_EVERY_S)
                self._wake.clear()
                last = self._closing
                try:
                    self._commit(database, last)
                    self.failure = None
                    if self._overflowed:
                        self.failure = f"{self.path} ends early: the disk refused for too long."
                except sqlite3.Error as error:
                    self.failure = (
                        f"Cannot write to {self.path}: {error}. What is already there is safe. "
                        + (
                            "The session ends early; free space on that disk before the next."
                            if last or self._overflowed
                            else "Free space on that disk now: new data wait for ten minutes."
                        )
                    )
            with suppress(sqlite3.Error):  # a reader has it open, and folds the log in itself
                database.execute("PRAGMA busy_timeout = 0")
                database.execute("PRAGMA journal_mode = DELETE")

    def _commit(self, database: sqlite3.Connection, last: bool) -> None:
        # The short log keeps the main file nearly current, for those who copy it alone.
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 32;"
        )
        parcels = list(self.waiting)
        blocks = defaultdict(list)
        for stream, data in itertools.chain.from_iterable(rows for rows, _ in parcels):
            blocks[stream].append(data)
        with database:
            database.executemany(
                "INSERT INTO blocks VALUES (?, ?)",
                [(stream, b"".join(rows)) for stream, rows in blocks.items()],
            )
            database.executemany(
                "INSERT INTO events VALUES (?, ?, ?, ?)",
                [event for _, events in parcels for event in events],
            )
            if last and not self._overflowed:
                database.execute("UPDATE settings SET json = 'true' WHERE key = 'complete'")
        for _ in parcels:
            self.waiting.popleft()
