"""Answers from results folders and CSV files, in groups that may be pooled."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from foveal.core.errors import FovealError
from foveal.recording.tables import has_columns, read_table, top_lines
from foveal.study.design import Design
from foveal.study.progress import Attempt, Progress, Setup
from foveal.study.store import FILE_NAME, Store

COLUMNS = ("participant", "scene", "first", "second", "chosen")
_MARKS = ("trial_kind", "left_out", "run_group")
MAX_CSV_BYTES = 100_000_000
MAX_CSV_PAIRS = 200


@dataclass(frozen=True, slots=True)
class Answer:
    """One attempt at a trial. `left_out` says why it is not counted, if it is not."""

    participant: str
    scene: str
    shown: tuple[str, ...]
    chosen: str
    kind: str = "pair"
    left_out: str = ""
    attempt: Attempt | None = None


@dataclass
class Group:
    """Runs of one study with one setup, or answers from elsewhere, which have no `design`."""

    label: str
    simulated: bool
    design: Design | None = None
    setup: Setup | None = None
    people: list[Progress] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    withdrawn: int = 0


def read_groups(paths: Sequence[Path]) -> list[Group]:
    """The answers in these folders, `answers.db` files and CSV files. Each is read once."""
    files = list({file.resolve(): file for path in paths for file in _files(path)}.values())
    stores = [Store(file.parent) for file in files if file.name == FILE_NAME]
    tables = [file for file in files if file.name != FILE_NAME]
    return _stored_groups(stores) + _table_groups(tables)


def check_outputs(paths: Sequence[Path], page: Path | None, table: Path | None) -> None:
    """Refuse to write a report over answers."""
    for output, suffixes in ((page, (".html", ".htm")), (table, (".csv",))):
        if output and output.suffix.lower() not in suffixes:
            raise FovealError(f"Cannot write {output}. Give a name that ends in {suffixes[0]}.")
    if table and table.exists():
        ours = has_columns(top_lines(table), ["run_group"])
        if not ours or any(map(table.samefile, paths)):
            raise FovealError(
                f"{table} holds other data, which would be lost. Choose another name."
            )


def failed_catch_trials(answers: Iterable[Answer], design: Design) -> int:
    """In how many of the counted catch trials the obviously worse condition was chosen."""
    worse = design.catch_pair[1] if design.catch_pair else None
    return sum(a.kind == "catch" and not a.left_out and a.chosen == worse for a in answers)


def exclusion(person: Progress) -> str:
    """Why none of a participant's answers count: the operator's reason, or the study's rule."""
    allowed = person.design.limits.catch_failures
    if person.excluded or allowed is None:
        return person.excluded
    failed = failed_catch_trials(own_answers(person), person.design)
    return f"failed {failed} catch trials; the study allows {allowed}" if failed > allowed else ""


def own_answers(person: Progress, excluded: bool = False) -> Iterator[Answer]:
    """A participant's attempts, in the order in which they were made."""
    for attempt in person.attempts:
        trial = person.enrolment.trials[attempt.trial]
        if trial.kind == "familiarise":
            continue
        reasons = {
            "participant excluded": excluded,
            "practice": trial.kind == "practice",
            "repeated by the operator": attempt.discarded,
            attempt.marked: attempt.marked,
        }
        yield Answer(
            person.enrolment.participant,
            trial.scene,
            trial.shown,
            "" if attempt.chosen is None else trial.shown[attempt.chosen],
            trial.kind,
            next((reason for reason, holds in reasons.items() if holds), ""),
            attempt,
        )


def tidy_columns(groups: Sequence[Group]) -> dict[str, list[Any]]:
    """A row for each attempt, by column. `read_groups` reads the table back."""
    rows = [_tidy_row(group, answer) for group in groups for answer in group.answers]
    names = dict.fromkeys([*COLUMNS, *_MARKS, *(name for row in rows for name in row)])
    return {name: [row.get(name) for row in rows] for name in names}


def _tidy_row(group: Group, answer: Answer) -> dict[str, Any]:
    row: dict[str, Any] = {
        "participant": answer.participant,
        "scene": answer.scene,
        **dict(zip(("first", "second"), answer.shown, strict=False)),
        "chosen": answer.chosen,
        "trial_kind": answer.kind,
        "left_out": answer.left_out,
        "simulated": group.simulated,
        "run_group": group.label,
    }
    if attempt := answer.attempt:
        row |= {"trial": attempt.trial + 1, "level": attempt.level}
        row["response_s"] = attempt.response_s
        row["accuracy_before_deg"], row["accuracy_after_deg"] = attempt.accuracy_deg
        for which, interval in zip(("first", "second"), attempt.intervals, strict=False):
            for name in ("frames", "missed", "tracker_loss", "pauses", "session"):
                row[f"{which}_{name}"] = getattr(interval, name)
    return row


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        if path.suffix == ".db" and path.name != FILE_NAME:
            raise FovealError(f"Name {path} {FILE_NAME} again, in a folder of its own.")
        return [path]
    if found := sorted(path.rglob(FILE_NAME)):
        return found
    raise FovealError(
        f"{path} holds no {FILE_NAME}. Give the folder that was `study run`'s --out, or a CSV file "
        f"with the columns {','.join(COLUMNS)}."
    )


def _stored_groups(stores: Sequence[Store]) -> list[Group]:
    # A backup holds the same sittings as its original; the one that got further is kept.
    sittings: dict[tuple[str, str, str], Progress] = {}
    for person in (person for store in stores for person in store.everyone()):
        enrolment = person.enrolment
        key = (enrolment.participant, enrolment.consented, repr(enrolment.setup))
        other = sittings.setdefault(key, person)
        sittings[key] = max(other, person, key=lambda p: (len(p.attempts), bool(p.excluded)))
    withdrawals = Counter(row for store in stores for row in store.withdrawals())
    groups: list[Group] = []
    for person in sittings.values():
        design, setup = person.design, person.enrolment.setup
        group = next((g for g in groups if g.setup == setup and g.design == design), None)
        if group is None:
            label = f"{design.name}, {setup.display}, {setup.interval_s:g} s"
            label += ", simulated" * setup.simulated
            if twins := sum(g.label.startswith(label) for g in groups):
                label += f" ({twins + 1})"
            group = Group(label, setup.simulated, design, setup)
            group.withdrawn = withdrawals.pop((design.name, setup.simulated), 0)
            groups.append(group)
        group.people.append(person)
        group.answers += own_answers(person, bool(exclusion(person)))
    return groups


def _table_groups(paths: Sequence[Path]) -> list[Group]:
    groups: dict[tuple[str, bool], Group] = {}
    spellings: dict[tuple[str, str], str] = {}

    def spelt(kind: str, text: str) -> str:
        """The first spelling of a name that people also type in other case or spacing."""
        key = unicodedata.normalize("NFKC", text).casefold().split()
        return spellings.setdefault((kind, " ".join(key)), text)

    for path in paths:
        if path.stat().st_size > MAX_CSV_BYTES:
            raise FovealError(f"{path} is over the 100 MB limit for answers. Is it the right file?")
        table = read_table(path, COLUMNS)
        columns = [table.texts(name) for name in COLUMNS]
        blank = [""] * len(columns[0])
        for name in _MARKS:
            columns.append(table.texts(name) if name in table else blank)
        marks = table.numbers("simulated", blanks=True)[:, 0] > 0 if "simulated" in table else blank
        for row, cells in enumerate(zip(*columns, strict=True)):
            participant, scene, *names, kind, left_out, label = cells
            first, second, chosen = (spelt("condition", name) for name in names)
            answer = Answer(
                spelt("participant", participant),
                spelt("scene", scene),
                (first, second),
                chosen,
                kind.lower() or "pair",
                left_out or ("" if chosen else "no answer"),
            )
            if answer.kind == "pair" and (mistake := _mistake(answer)):
                raise FovealError(f"{table.place(row)}: {mistake}")
            simulated = bool(marks[row])
            label = label or "answers from elsewhere" + ", simulated" * simulated
            groups.setdefault((label, simulated), Group(label, simulated)).answers.append(answer)
    for group in groups.values():
        if len({frozenset(answer.shown) for answer in group.answers}) > MAX_CSV_PAIRS:
            raise FovealError(
                f"{paths[0]} compares more than the limit of {MAX_CSV_PAIRS} pairs. "
                "Check that first and second name conditions, and not single trials."
            )
    return list(groups.values())


def _mistake(answer: Answer) -> str:
    first, second = answer.shown
    if not (answer.participant and first and second):
        return "participant, first or second is empty. Fill in all three on every line."
    if first == second:
        return f"first and second are both {first!r}. Give the two conditions different names."
    if answer.chosen and answer.chosen not in answer.shown:
        return f"chosen is {answer.chosen[:40]!r}. It must name {first!r} or {second!r}."
    return ""
