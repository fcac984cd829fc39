"""CSV: read as spreadsheets save it, and written so that they take text as text."""

import csv
import io
import itertools
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from foveal.core.errors import FovealError
from foveal.geometry import Array

MAX_BYTES = 2_000_000_000
HEADER_WITHIN_CHARS = 65_536
HEADER_WITHIN_LINES = 50

_WORDS = dict.fromkeys(("", "na", "n/a", "#n/a", "nan", "null", "none"), math.nan)
_WORDS |= dict.fromkeys(("true", "yes"), 1.0) | dict.fromkeys(("false", "no"), 0.0)
# Numbers whose mark cannot be a separator of thousands, and numbers whose marks can.
_DECIMAL = re.compile(r"[-+]?(?:(?:0|\d{4,})?([.,])\d+|[\d., ]*\d([.,])(?:\d\d?|\d{4,}))(?:e.+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[.,' ]\d{3})+(?:[.,]\d*)?")
_NUMBERS = re.compile(r"[-+\d.,;\seE]*")
_SPELLING = str.maketrans({"−": "-", "\xa0": " ", "\u202f": " ", "’": "'"})
_QUOTED = re.compile(r'"([^"]*(?:""[^"]*)*)"')
_FORMULA = re.compile(r"'*\s*[-=+@\t\r]")


def _key(name: str) -> str:
    """A column's name without the case, spaces and hyphens that people vary."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def _spelled(cell: str) -> str:
    return cell.translate(_SPELLING).strip().lower()


def _text(path: Path, chars: int = -1) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(chars)


def top_lines(path: Path) -> list[str]:
    """The lines among which a header is looked for."""
    return _text(path, HEADER_WITHIN_CHARS).split("\n")[:HEADER_WITHIN_LINES]


def _headers(lines: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each way to read a line as the header: its number, the delimiter and the names."""
    for number, line in enumerate(lines, 1):
        for delimiter in "" if _NUMBERS.fullmatch(line) else ",;\t|":
            yield number, delimiter, list(map(_key, next(csv.reader([line], delimiter=delimiter))))


def has_columns(lines: Sequence[str], columns: Collection[str]) -> bool:
    """Whether one of the `top_lines` is a header with all these columns."""
    keys = set(map(_key, columns))
    return any(keys.issubset(names) for _, _, names in _headers(lines))


@dataclass(frozen=True)
class Table:
    """The rows under a header, which is on `header_line`. Empty rows are left out."""

    path: Path
    names: Sequence[str]
    delimiter: str
    header_line: int
    body: str
    _parsed: dict[str, Array] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return _key(name) in self.names

    def place(self, row: int) -> str:
        """Where a row (from 0) is, for a message."""
        line, _ = next(itertools.islice(self._rows(), row, None))
        return f"{self.path}, line {line}"

    def texts(self, name: str, rows: int | None = None) -> list[str]:
        """A column's cells, or its first `rows`, without surrounding spaces."""
        index = self._index(name)
        cells = [row[index].lstrip() for _, row in itertools.islice(self._rows(), rows)]
        for row, cell in enumerate(cells):
            if "\ufffd" in cell:
                raise FovealError(f"{self.place(row)} is not UTF-8. Save the file as CSV UTF-8.")
        escaped = [cell[:1] == "'" and bool(_FORMULA.match(cell)) for cell in cells]
        return [cell[skip:].rstrip() for cell, skip in zip(cells, escaped, strict=True)]

    def numbers(self, *names: str, blanks: bool = False) -> Array:
        """Columns as floats (rows, len(names)). With `blanks`, a missing value is NaN."""
        if new := [name for name in names if name not in self._parsed]:
            self._parsed.update(zip(new, self._parse(new).T, strict=True))
        values = np.stack([self._parsed[name] for name in names], axis=1)
        bad = np.isinf(values) if blanks else ~np.isfinite(values)
        if bad.any():
            row, column = np.argwhere(bad)[0]
            raise FovealError(
                f"{self.place(row)} has no finite number for {names[column]}. "
                "Fill it in or delete the line; a file that is cut off needs copying again."
            )
        return values

    def _index(self, name: str) -> int:
        count = self.names.count(_key(name))
        if count != 1:
            raise FovealError(
                f"{self.path} needs one column named {name}, and has {count}. Mend its header."
            )
        return self.names.index(_key(name))

    @cached_property
    def _regular_lines(self) -> list[str]:
        """The rows, if they are regular enough for numpy's parser, which is ten times as fast."""
        mark = self.delimiter
        body = (
            _QUOTED.sub(lambda cell: re.sub(rf'[{mark}"\n]', "?", cell[1]), self.body)
            if '"' in self.body
            else self.body
        )
        if mark != "," and "," in body:
            if "." in body:
                return []
            body = body.replace(",", ".")
        marks = len(self.names) - 1
        empty = mark * marks
        lines = [line for line in body.split("\n") if line and line != empty]
        if '"' in body or set(map(str.count, lines, itertools.repeat(mark))) != {marks}:
            return []
        if mark * 2 in body or f"{mark}\n" in body:
            gap, filled = mark * 2, f"{mark}nan{mark}"
            return [(line + mark).replace(gap, filled).replace(gap, filled)[:-1] for line in lines]
        return lines

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with its line number, padded to the header's width."""
        reader = csv.reader(io.StringIO(self.body), delimiter=self.delimiter, skipinitialspace=True)
        width = max(index for index, name in enumerate(self.names, 1) if name)
        open_line = self.body.count("\n") + 1  # has no line end, if it is there at all
        try:
            for row in reader:
                line = self.header_line + reader.line_num
                if not any(map(str.strip, row)) or row[0].startswith("# "):
                    continue
                if _key(row[0]) == self.names[0] and list(map(_key, row)) == self.names:
                    continue  # the header again, where files were joined
                if any(map(str.strip, row[len(self.names) :])):
                    raise FovealError(
                        f"{self.path}, line {line} has {len(row)} cells, but the header has "
                        f"{width}. Put quotes round each cell that holds a {self.delimiter!r}."
                    )
                if len(row) < width and reader.line_num == open_line:
                    raise FovealError(
                        f"{self.path} is cut off: its last line, {line}, has {len(row)} of "
                        f"{width} cells. Copy the file again, or delete that line."
                    )
                yield line, row + [""] * (width - len(row))
        except csv.Error as error:
            raise FovealError(
                f"{self.path}, line {self.header_line + reader.line_num} cannot be read: {error}. "
                "Look for a quote that is never closed."
            ) from None

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that the first rows show to be decimal ones, as in 0,5 or 1.25."""
        cells = (cell for _, row in itertools.islice(self._rows(), 1000) for cell in row)
        return {m[1] or m[2] for cell in cells if (m := _DECIMAL.fullmatch(_spelled(cell)))}

    def _parse(self, names: Sequence[str]) -> Array:
        indices = [self._index(name) for name in names]
        if lines := self._regular_lines:
            with suppress(ValueError):
                return np.loadtxt(lines, float, None, self.delimiter, usecols=indices, ndmin=2)
        cells = [_spelled(row[index]) for _, row in self._rows() for index in indices]
        # Thousands are taken to be grouped only where the table has just one decimal mark.
        marks = self._decimal_marks
        clear = len(marks) == 1
        decimal = "," if "," in marks or (not marks and self.delimiter == ";") else "."
        ungroup = str.maketrans(decimal, ".", ",' " if decimal == "." else ".' ")
        values = np.empty(len(cells))
        for at, cell in enumerate(cells):
            try:
                if cell in _WORDS:
                    values[at] = _WORDS[cell]
                elif clear and _GROUPED.fullmatch(cell):
                    values[at] = float(cell.translate(ungroup))
                else:
                    values[at] = float(cell.replace(decimal, "."))
            except ValueError:
                row, column = divmod(at, len(names))
                raise FovealError(
                    f"{self.place(row)}: {names[column]} is {cell[:40]!r}, which is not a number. "
                    f"Write it like 1234{decimal}5, or delete the line."
                ) from None
        return values.reshape(-1, len(names))


def _whole_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise FovealError(f"{path} is over the 2 GB limit for a table. Split it into parts.")
    return _text(path)


def read_table(path: Path, columns: Collection[str]) -> Table:
    """The table whose header has these columns, in any order and letter case, among others.

    It may have a title, empty rows, decimal commas, and commas, semicolons or tabs between cells.
    """
    wanted = {_key(column): column for column in columns}
    line, delimiter, names = max(
        _headers(top_lines(path)),
        key=lambda header: len(wanted.keys() & header[2]),
        default=(0, ",", []),
    )
    if absent := [column for key, column in wanted.items() if key not in names]:
        raise FovealError(
            f"{path} has no column named {', '.join(absent)}. Save it as CSV UTF-8, with a header "
            f"that names {', '.join(columns)}."
        )
    body = "".join(_whole_text(path).split("\n", line)[line:])
    return Table(path, names, delimiter, line, body)


def read_headerless(path: Path, columns: Sequence[str], delimiter: str) -> Table:
    """A table that has these columns in this order, and no header."""
    body = _whole_text(path).replace(f"{delimiter}\n", "\n")  # keeps such lines on the fast path
    return Table(path, [_key(column) for column in columns], delimiter, 0, body)


def _cell(value: Any, missing: str) -> str:
    if not isinstance(value, str):
        if value is None or value != value:
            return missing
        return str(int(value) if isinstance(value, bool | np.bool_) else value)
    text = f"'{value}" if _FORMULA.match(value) else value
    # Semicolons and tabs are quoted too, since some spreadsheets split at them.
    return '"' + text.replace('"', '""') + '"' if re.search('[",;\t\r\n]', text) else text


def format_rows(columns: Sequence[Any], delimiter: str = ",", missing: str = "") -> Iterator[str]:
    """The lines of equally long columns, many at a time. Arrays of numbers take a fast path."""
    for start in range(0, max(map(len, columns), default=0), 20_000):
        formats, cells = [], []
        for column in columns:
            part, form = column[start : start + 20_000], "%s"
            if not isinstance(part, np.ndarray) or part.dtype.kind not in "biuf":
                part = [_cell(value, missing) for value in part]
            else:
                form = "%d" if part.dtype.kind != "f" else "%.8g" if part.itemsize < 8 else "%.15g"
                absent = np.isnan(part)
                if absent.any():
                    texts = np.full(len(part), missing, object)
                    texts[~absent] = [form % value for value in part[~absent].tolist()]
                    part, form = texts, "%s"
                part = part.tolist()
            formats.append(form)
            cells.append(part)
        yield "".join(map((delimiter.join(formats) + "\n").__mod__, zip(*cells, strict=True)))


def write_table(path: Path, columns: Mapping[str, Any]) -> None:
    """Write columns (arrays or lists) as UTF-8 CSV with decimal points; NaN and `None` are empty.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which `Table.texts`
    takes off again.
    """
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(format_rows([[name] for name in columns]))
        file.writelines(format_rows(list(columns.values())))
