"""A results folder: every answer in `answers.db`, and the sessions in a folder for each person."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from foveal.core.errors import FovealError, unknown
from foveal.recording.exclusion import leave_out
from foveal.recording.names import participant_id, safe_name
from foveal.study.design import Design
from foveal.study.progress import Attempt, Enrolment, Progress, RatingAnswer

FILE_NAME = "answers.db"
FORMAT = 1
APPLICATION_ID = int.from_bytes(b"FVST")
_TABLES = (
    """participants (key TEXT PRIMARY KEY, design TEXT, enrolment TEXT,
        finished INTEGER, excluded TEXT)""",
    """attempts (key TEXT REFERENCES participants ON DELETE CASCADE, serial INTEGER, attempt TEXT,
        PRIMARY KEY (key, serial))""",
    """ratings (key TEXT REFERENCES participants ON DELETE CASCADE, serial INTEGER, rating TEXT,
        PRIMARY KEY (key, serial))""",
    "withdrawals (study TEXT, simulated INTEGER)",
)
_ADAPTERS: dict[type, TypeAdapter[Any]] = {
    kind: TypeAdapter(kind) for kind in (Enrolment, Attempt, RatingAnswer)
}


def person_key(participant: str) -> str:
    """IDs that differ only in letter case are one person, as their folders are on Windows."""
    return participant_id(participant).casefold()


class Store:
    """Each call is one transaction that is on the disk when it returns; any thread may call."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME

    def sessions_folder(self, participant: str) -> Path:
        return self.folder / "sessions" / safe_name(participant)

    def everyone(self) -> list[Progress]:
        """All participants, in the order of enrolment."""
        if not self.path.exists():
            return []
        with self._transaction(write=False) as db:
            return _read(db) if _has_tables(db) else []

    def find(self, participant: str) -> Progress:
        """Raises `FovealError` for someone who is not there."""
        people = {person_key(p.enrolment.participant): p for p in self.everyone()}
        if not people:
            raise FovealError(
                f"{self.folder} holds no participants. Give the study's --out folder."
            )
        if person_key(participant) not in people:
            known = [person.enrolment.participant for person in people.values()]
            raise unknown(f"participant in {self.folder}", participant, known)
        return people[person_key(participant)]

    def withdrawals(self) -> list[tuple[str, bool]]:
        """For each person who withdrew, the study's name and whether they were simulated."""
        with self._transaction(write=False) as db:
            return db.execute("SELECT * FROM withdrawals").fetchall() if _has_tables(db) else []

    def enrol(self, make: Callable[[list[Progress]], list[Progress]]) -> list[Progress]:
        """Add the people whom `make` derives from everyone so far, with no one in between."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._transaction() as db:
            if not _has_tables(db):
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {FORMAT}")
                for table in _TABLES:
                    db.execute(f"CREATE TABLE {table}")
            people = make(_read(db))
            for person in people:
                key, design = person_key(person.enrolment.participant), person.design
                row = (key, design.model_dump_json(), _json(person.enrolment), person.finished)
                db.execute("INSERT INTO participants VALUES (?, ?, ?, ?, '')", row)
                rows = [(key, at, _json(attempt)) for at, attempt in enumerate(person.attempts)]
                db.executemany("INSERT INTO attempts VALUES (?, ?, ?)", rows)
        return people

    def add(self, progress: Progress, answer: Attempt | RatingAnswer) -> None:
        table = "attempts" if isinstance(answer, Attempt) else "ratings"
        kept = getattr(progress, table)
        self._change(progress, f"INSERT INTO {table} VALUES (?, ?, ?)", len(kept), _json(answer))
        kept.append(answer)
        if (
            isinstance(answer, Attempt)
            and progress.enrolment.trials[answer.trial].kind == "explore"
        ):
            folder = self.sessions_folder(progress.enrolment.participant)
            for interval in answer.intervals:
                leave_out(folder / interval.session, answer.marked)

    def revise(self, progress: Progress, serial: int, attempt: Attempt) -> None:
        statement = "UPDATE attempts SET attempt = ?3 WHERE key = ?1 AND serial = ?2"
        self._change(progress, statement, serial, _json(attempt))
        progress.attempts[serial] = attempt

    def finish(self, progress: Progress) -> None:
        self._change(progress, "UPDATE participants SET finished = 1 WHERE key = ?")
        progress.finished = True

    def exclude(self, progress: Progress, reason: str) -> None:
        """An empty reason takes the participant back in."""
        self._change(progress, "UPDATE participants SET excluded = ?2 WHERE key = ?1", reason)
        progress.excluded = reason
        leave_out(self.sessions_folder(progress.enrolment.participant), reason)

    def withdraw(self, progress: Progress) -> None:
        """Delete the participant's sessions and answers, and keep only that someone withdrew."""
        participant = progress.enrolment.participant
        # The sessions go first: if a file is in use, the person can still be found for a new try.
        if self.sessions_folder(participant).exists():
            shutil.rmtree(self.sessions_folder(participant))
        with self._transaction() as db:
            db.execute("DELETE FROM participants WHERE key = ?", (person_key(participant),))
            row = (progress.design.name, progress.enrolment.setup.simulated)
            db.execute("INSERT INTO withdrawals VALUES (?, ?)", row)

    def _change(self, progress: Progress, statement: str, *values: object) -> None:
        with self._transaction() as db:
            db.execute(statement, (person_key(progress.enrolment.participant), *values))

    @contextmanager
    def _transaction(self, write: bool = True) -> Iterator[sqlite3.Connection]:
        # With a rollback journal, unlike a write-ahead log, the one file holds all that is done.
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db, db:
                db.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; "
                    "PRAGMA synchronous = EXTRA;"
                )
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._check_format(db)
                yield db
        except sqlite3.IntegrityError:
            raise FovealError(
                f"Another program has changed this participant in {self.path}. Check that the "
                "same ID is not running twice, and then run it again to resume."
            ) from None
        except (sqlite3.DatabaseError, ValidationError) as error:
            raise FovealError(
                f"Cannot use {self.path}: {str(error).splitlines()[0]}. Check the free space and "
                "the permissions; if the file is damaged, put its backup in its place."
            ) from None

    def _check_format(self, db: sqlite3.Connection) -> None:
        (application,) = db.execute("PRAGMA application_id").fetchone()
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if application != APPLICATION_ID and _has_tables(db):
            raise FovealError(f"{self.path} holds no answers of a study. Use another folder.")
        if version > FORMAT:
            raise FovealError(
                f"{self.path} has format {version}, and this Foveal reads {FORMAT}. Upgrade Foveal."
            )


def _has_tables(db: sqlite3.Connection) -> bool:
    """False for the empty file that a run leaves when it is killed before its first commit."""
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is not None


def _json(value: Enrolment | Attempt | RatingAnswer) -> str:
    return _ADAPTERS[type(value)].dump_json(value).decode()


def _read(db: sqlite3.Connection) -> list[Progress]:
    design_of, people = cache(Design.model_validate_json), {}
    for key, design, text, finished, why in db.execute("SELECT * FROM participants ORDER BY rowid"):
        enrolment = _ADAPTERS[Enrolment].validate_json(text)
        people[key] = Progress(design_of(design), enrolment, [], [], bool(finished), why)
    for table, kind in (("attempts", Attempt), ("ratings", RatingAnswer)):
        for key, _, text in db.execute(f"SELECT * FROM {table} ORDER BY key, serial"):
            getattr(people[key], table).append(_ADAPTERS[kind].validate_json(text))
    return list(people.values())
