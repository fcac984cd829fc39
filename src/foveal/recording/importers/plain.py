"""CSV with Foveal's column names: one file, or the folder that `foveal export` writes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.gaze import MAX_GAZE_DEG, GazeSource
from foveal.core.headset import EYE_HEIGHT_M, headset_profile
from foveal.core.recording import (
    GazeTrack,
    HeadTrack,
    ObjectTrack,
    Recording,
    SaliencyTrack,
    SGazeColumns,
)
from foveal.geometry import Array, Gaze, look_rotation
from foveal.recording import columns
from foveal.recording.importers.tracks import (
    MAX_HOURS,
    check_times,
    head_track,
    still_head,
    unit_quaternions,
)
from foveal.recording.tables import Table, has_columns, read_table, top_lines

_CLOCKS = {"time_s": 1, "time_ms": 1000}
_SIGNALS = (columns.GAZE, columns.ORIENTATION, columns.ANGLES, columns.VELOCITY)
_VERSION = "foveal_format"
_NUMBERS = (
    *chain(_CLOCKS, *_SIGNALS, columns.POSITION, columns.OBJECTS, columns.SGAZE),
    *("gaze_valid", "gaze_arrival_s", "head_continuous", "saliency_arrival_s"),
    *(_VERSION, "duration_s", "gaze_delay_ms", "foveated", "complete", *columns.RESTING),
)


def recognises(lines: Sequence[str]) -> bool:
    return any(has_columns(lines, names[:1]) for names in _SIGNALS)


def export_of(path: Path) -> Path | None:
    """The table that describes an exported folder, if `path` is one of that folder's tables."""
    about = path.with_name("recording.csv")
    if path.stem in columns.PARTS and about.is_file():
        lines = top_lines(about)
        if has_columns(lines, (_VERSION,)) and not recognises(lines):
            return about
    return None


class _Samples:
    """The rows of a table in which any of some columns has a value."""

    def __init__(self, table: Table, names: Sequence[str], origin_s: float) -> None:
        self.table, self._origin_s = table, origin_s
        time_s = _times(table)
        self.rows = np.flatnonzero(~np.isnan(table.numbers(*names, blanks=True)).all(axis=1))
        self.time_s = time_s[self.rows] - origin_s
        check_times(table, self.time_s, self.rows)

    def values(self, *names: str, default: float | None = None) -> Array:
        """Columns at these rows. Without a `default`, each must be there and filled in."""
        values = np.full((len(self.rows), len(names)), np.nan)
        there = [at for at, name in enumerate(names) if default is None or name in self.table]
        if there:
            values[:, there] = self.table.numbers(*(names[at] for at in there), blanks=True)[
                self.rows
            ]
        if default is not None:
            return np.where(np.isnan(values), default, values)
        for row, column in np.argwhere(np.isnan(values))[:1]:
            raise FovealError(
                f"{self.table.place(self.rows[row])} has no {names[column]}. Fill it in or delete "
                "the line; a file that is cut off needs copying again."
            )
        return values

    def arrival_s(self, name: str) -> Array:
        arrival_s = self.values(name, default=np.nan)[:, 0] - self._origin_s
        return np.maximum.accumulate(np.where(np.isnan(arrival_s), self.time_s, arrival_s))


def _clock(table: Table) -> str:
    return next(name for name in _CLOCKS if name in table)


def _times(table: Table) -> Array:
    time_s: Array = table.numbers(_clock(table))[:, 0] / _CLOCKS[_clock(table)]
    return time_s


def _read(path: Path) -> Table:
    table = read_table(path, ["time_ms" if has_columns(top_lines(path), ["time_ms"]) else "time_s"])
    # The table keeps what it has parsed, and one pass is far quicker than one for each track.
    table.numbers(*(name for name in _NUMBERS if name in table), blanks=True)
    return table


def _head(table: Table, origin_s: float) -> tuple[HeadTrack, SGazeColumns | None] | None:
    kinds = [names for names in _SIGNALS[1:] if any(name in table for name in names)]
    if not kinds:
        return None
    samples = _Samples(table, kinds[0], origin_s)
    values, sgaze = samples.values(*kinds[0]), None
    if columns.SGAZE[0] in table:
        sgaze = SGazeColumns(*np.hsplit(samples.values(*columns.SGAZE), 4))
    if kinds[0] == columns.VELOCITY:
        return HeadTrack(samples.time_s, velocity_dps=values), sgaze
    if kinds[0] == columns.ANGLES:
        values = look_rotation(values[:, 0], values[:, 1])
    positions = np.tile((0.0, EYE_HEIGHT_M, 0.0), (len(values), 1))
    if columns.POSITION[0] in table:
        positions = samples.values(*columns.POSITION)
    track = head_track(samples.time_s, positions, unit_quaternions(table, values, samples.rows))
    if "head_continuous" in table:
        track = replace(track, continuous=samples.values("head_continuous", default=1)[:, 0] != 0)
    return track, sgaze


def _gaze(table: Table | None, origin_s: float, delay_ms: float) -> GazeTrack:
    if table is None or not any(name in table for name in columns.GAZE):
        return GazeTrack(np.empty(0), np.empty(0), np.empty((0, 2)), np.empty(0, bool))
    # With no column for validity, every row is a sample, and an empty one is a lost one.
    marker = "gaze_valid" if "gaze_valid" in table else _clock(table)
    samples = _Samples(table, (*columns.GAZE, marker), origin_s)
    gaze_deg = samples.values(*columns.GAZE, default=np.nan)
    valid = (np.abs(gaze_deg) < MAX_GAZE_DEG).all(axis=1)
    valid &= samples.values("gaze_valid", default=1)[:, 0] != 0
    arrival_s = samples.arrival_s("gaze_arrival_s")
    return GazeTrack(samples.time_s, arrival_s, np.nan_to_num(gaze_deg), valid, delay_ms)


def _objects(table: Table | None, origin_s: float) -> ObjectTrack | None:
    if table is None or columns.OBJECTS[0] not in table:
        return None
    # An export writes zeros for no object, so an empty row there is another kind of sample.
    marker = columns.OBJECTS[0] if _VERSION in table else _clock(table)
    samples = _Samples(table, [marker], origin_s)
    objects = samples.values(*columns.OBJECTS, default=0).astype(np.float32)
    return ObjectTrack(samples.time_s, objects.reshape(-1, 3, 3))


def _saliency(table: Table | None, origin_s: float) -> SaliencyTrack | None:
    if table is None or "saliency_map" not in table:
        return None
    cells = table.texts("saliency_map")
    rows = np.flatnonzero(list(map(len, cells)))
    if not len(rows):
        return None
    try:
        maps = np.loadtxt([cells[row] for row in rows], np.float32).reshape(len(rows), 24, 24)
    except ValueError:
        raise FovealError(
            f"{table.path} has a saliency_map that is not 576 numbers with spaces between them. "
            "Export it again, or delete that column."
        ) from None
    arrival_s = table.numbers("saliency_arrival_s", blanks=True)[rows, 0]
    return SaliencyTrack(_times(table)[rows] - origin_s, arrival_s - origin_s, maps)


class _About:
    """What the first row of a table says of the whole recording."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def text(self, name: str, default: str = "") -> str:
        return "".join(self._table.texts(name, 1) if name in self._table else ()) or default

    def check_constant(self, name: str) -> None:
        cells = self._table.texts(name) if name in self._table else []
        for row, cell in enumerate(cells):
            if cell and cell != cells[0]:
                raise FovealError(
                    f"{self._table.place(row)}: {name} differs from the first row's. "
                    "Keep one recording in a file."
                )

    def number(self, name: str, default: float, limit: float) -> float:
        value = self._table.numbers(name, blanks=True)[0, 0] if self.text(name) else np.nan
        if abs(value) > limit:
            raise FovealError(f"{self._table.place(0)}: {name} is past ±{limit:g}. Check its unit.")
        return default if np.isnan(value) else float(value)


def read(path: Path) -> Recording:
    """Times count from the first row, except in an export, which keeps its own."""
    folder = export_of(path)
    if folder:
        files = {part: folder.with_name(f"{part}.csv") for part in columns.PARTS[1:]}
        tables = {
            part: _read(file) for part, file in files.items() if part == "head" or file.exists()
        }
        about = _About(read_table(folder, (_VERSION,)))
    else:
        tables = dict.fromkeys(columns.PARTS, _read(path))
        about = _About(tables["head"])
    version = about.number(_VERSION, 0, np.inf)
    if version > columns.CSV_VERSION:
        raise FovealError(f"{path} is CSV of a newer format, {version:g}. Upgrade Foveal.")
    times_s = _times(tables["head"])
    check_times(tables["head"], times_s)
    for name in () if version else ("participant", "source"):
        about.check_constant(name)
    source = about.text("source", "person").lower()
    if source not in tuple(GazeSource):
        raise FovealError(f"{path} has the source {source!r}. Write person, mouse or simulated.")
    origin_s = 0.0 if version and abs(times_s[0]) < MAX_HOURS * 3600 else times_s[0]
    gaze = _gaze(tables.get("gaze"), origin_s, about.number("gaze_delay_ms", 0, 1000))
    moving = _head(tables["head"], origin_s)
    head, notes = (moving[0], ()) if moving else still_head(times_s - origin_s)
    headset = about.text("headset", "vive")
    # An export names the runtime's own headset, and gives its resting gaze.
    rest = Gaze() if version else headset_profile(headset.lower()).resting_gaze
    name = path.resolve().parent.name if folder else path.stem
    last_s = float(max([times_s[-1] - origin_s, *gaze.time_s[-1:]]))
    duration_s = about.number("duration_s", last_s, MAX_HOURS * 3600) if version else last_s
    if duration_s > min([head.time_s[-1], *gaze.time_s[-1:]]) + 1 and version:
        notes += ("Its samples end before it does: check that no file is cut off.",)
    return Recording(
        name=name,
        format="csv",
        participant=about.text("participant", name),
        scene=about.text("scene"),
        duration_s=duration_s,
        head=head,
        gaze=gaze,
        resting_gaze=Gaze(*map(about.number, columns.RESTING, rest, (45, 45))),
        source=GazeSource(source),
        objects=_objects(tables.get("objects"), origin_s),
        saliency=_saliency(tables.get("saliency"), origin_s),
        sgaze_columns=moving[1] if moving else None,
        foveated=bool(about.number("foveated", 0, 1)),
        complete=bool(about.number("complete", 1, 1)),
        settings={"headset": headset, "original_format": about.text("original_format", "csv")},
        notes=notes,
    )
