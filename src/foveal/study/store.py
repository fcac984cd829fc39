"""A results folder: every answer in `answers.db`, and the sessions in a folder for each person."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from foveal.core.errors import FovealError, unknown
from foveal.recording.names import participant_id, safe_name
from foveal.study.design import Design
from foveal.study.progress import Attempt, Enrolment, Progress, RatingAnswer

FILE_NAME = "answers.db"
FORMAT = 1
APPLICATION_ID = int.from_bytes(b"FVST")
_TABLES = (
    """participants (key TEXT PRIMARY KEY, design TEXT, enrolment TEXT,
        finished INTEGER DEFAULT 0, excluded TEXT DEFAULT '')""",
    """attempts (key TEXT REFERENCES participants ON DELETE CASCADE, serial INTEGER, attempt TEXT,
        PRIMARY KEY (key, serial))""",
    """ratings (key TEXT REFERENCES participants ON DELETE CASCADE, serial INTEGER, rating TEXT,
        PRIMARY KEY (key, serial))""",
    "withdrawals (study TEXT, simulated INTEGER)",
)
_ENROLMENT, _ATTEMPT = TypeAdapter(Enrolment), TypeAdapter(Attempt)
_RATING = TypeAdapter(RatingAnswer)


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

    def enrol(self, design: Design, make: Callable[[list[Progress]], Enrolment]) -> Progress:
        """Add the enrolment that `make` derives from everyone so far, with no one in between."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._transaction() as db:
            if not _has_tables(db):
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {FORMAT}")
                for table in _TABLES:
                    db.execute(f"CREATE TABLE {table}")
            enrolment = make(_read(db))
            db.execute(
                "INSERT INTO participants (key, design, enrolment) VALUES (?, ?, ?)",
                (
                    person_key(enrolment.participant),
                    design.model_dump_json(),
                    _ENROLMENT.dump_json(enrolment).decode(),
                ),
            )
        return Progress(design, enrolment)

    def add(self, progress: Progress, answer: Attempt | RatingAnswer) -> None:
        if isinstance(answer, Attempt):
            row = (len(progress.attempts), _ATTEMPT.dump_json(answer).decode())
            self._change(progress, "INSERT INTO attempts VALUES (?, ?, ?)", *row)
            progress.attempts.append(answer)
        else:
            row = (len(progress.ratings), _RATING.dump_json(answer).decode())
            self._change(progress, "INSERT INTO ratings VALUES (?, ?, ?)", *row)
            progress.ratings.append(answer)

    def revise(self, progress: Progress, serial: int, attempt: Attempt) -> None:
        statement = "UPDATE attempts SET attempt = ?3 WHERE key = ?1 AND serial = ?2"
        self._change(progress, statement, serial, _ATTEMPT.dump_json(attempt).decode())
        progress.attempts[serial] = attempt

    def finish(self, progress: Progress) -> None:
        self._change(progress, "UPDATE participants SET finished = 1 WHERE key = ?")
        progress.finished = True

    def exclude(self, progress: Progress, reason: str) -> None:
        """An empty reason takes the participant back in."""
        self._change(progress, "UPDATE participants SET excluded = ?2 WHERE key = ?1", reason)
        progress.excluded = reason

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


def _read(db: sqlite3.Connection) -> list[Progress]:
    design_of = cache(Design.model_validate_json)
    people = {
        key: Progress(
            design_of(design), _ENROLMENT.validate_json(enrolment), [], [], bool(end), why
        )
        for key, design, enrolment, end, why in db.execute(
            "SELECT * FROM participants ORDER BY rowid"
        )
    }
    for key, attempt in db.execute("SELECT key, attempt FROM attempts ORDER BY key, serial"):
        people[key].attempts.append(_ATTEMPT.validate_json(attempt))
    for key, rating in db.execute("SELECT key, rating FROM ratings ORDER BY key, serial"):
        people[key].ratings.append(_RATING.validate_json(rating))
    return list(people.values())
