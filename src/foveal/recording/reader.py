"""Any file or folder of gaze data as `Recording`s, whatever its format."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from foveal.core.errors import FovealError
from foveal.core.frozen import find_frozen
from foveal.core.gaze import GazeSource
from foveal.core.recording import Recording
from foveal.recording.exclusion import why_left_out
from foveal.recording.importers import eyenavgs, plain, sgaze, sranipal
from foveal.recording.sampling import poses_at
from foveal.recording.session import RECORDING_STREAMS, is_session, read_session
from foveal.recording.tables import top_lines

log = logging.getLogger(__name__)

SPLITS = ("all", "train", "test")
SUFFIXES = (".sqlite", ".csv", ".tsv", ".txt")
FORMATS = (
    "a Foveal session, an SGaze, EyeNavGS or SRanipal file, or CSV UTF-8 with columns such as "
    "time_s, gaze_x_deg, gaze_y_deg, head_yaw_deg and head_pitch_deg"
)
_IMPORTERS = [(module.recognises, module.read) for module in (eyenavgs, sranipal, plain, sgaze)]

Result = TypeVar("Result")


def _reader(path: Path) -> Callable[[Path], Recording] | None:
    if is_session(path):
        return lambda file: read_session(file, RECORDING_STREAMS).recording()
    if plain.export_of(path):
        return plain.read
    lines = top_lines(path)
    return next((read for recognises, read in _IMPORTERS if recognises(lines)), None)


def _left_out(file: Path) -> bool:
    if (reason := why_left_out(file)) is not None:
        log.warning("Left out: %s (%s). Name the file to read it.", file, reason)
    return reason is not None


def find_recordings(path: Path) -> list[Path]:
    """The recordings at or under `path`, in order of name. An exported folder counts as one."""
    if not path.exists():
        raise FovealError(f"There is no file or folder {path}. Check the path.")
    if path.is_dir():
        files = sorted(p for p in path.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file())
        # An empty file may have been a recording, so it is reported instead of passed over.
        files = [file for file in files if _reader(file) or not file.stat().st_size]
        if not files:
            raise FovealError(f"The folder {path} holds no recording. Foveal reads {FORMATS}.")
        files = [file for file in files if not _left_out(file)]
        if not files:
            raise FovealError(f"Every recording in {path} is left out. Name a file to read it.")
    else:
        files = [path]
    return list(dict.fromkeys(plain.export_of(file) or file for file in files))


def without_frozen_gaze(recording: Recording) -> Recording:
    """The recording with a person's frozen gaze marked invalid, and a note that says so."""
    gaze, head = recording.gaze, recording.head
    if recording.source != GazeSource.PERSON or not len(head.time_s):
        return recording
    orientations = None if head.orientations is None else poses_at(head, gaze.time_s)[1]
    valid, notes = gaze.valid, recording.notes
    for reason, frozen in find_frozen(gaze.time_s, gaze.gaze_deg, gaze.valid, orientations).items():
        valid = valid & ~frozen
        notes += (
            f"The gaze is frozen, {reason}, in {frozen.sum() / gaze.valid.sum():.0%} of the valid "
            "samples. Those are left out of training and scores.",
        )
    return replace(recording, gaze=replace(gaze, valid=valid), notes=notes)


def load(file: Path) -> Recording:
    """One of the files that `find_recordings` gives."""
    read = _reader(file)
    if read is None:
        if not "".join(top_lines(file)).strip():
            raise FovealError(f"{file} is empty. Copy or record it again.")
        raise FovealError(f"{file} is not a recording that Foveal knows. Give {FORMATS}.")
    recording = read(file)
    if not len(recording.head.time_s):
        raise FovealError(f"{file} is empty: it ended before its first frame. Record it again.")
    return without_frozen_gaze(recording)


def for_each_file(
    paths: Iterable[Path | str], read: Callable[[Path], Result]
) -> Iterator[tuple[Path, Result]]:
    """Each recording's file, once, with what `read` makes of it when it is asked for.

    A damaged file is an error, unless it lies in a folder beside sound ones: then it is reported
    and left out.
    """
    found: dict[Path, tuple[Path, bool]] = {}
    for path in map(Path, paths):
        files = find_recordings(path)
        found |= {file.resolve(): (file, len(files) > 1) for file in files}
    sound = False
    for number, (file, among_others) in enumerate(found.values(), 1):
        try:
            result = read(file)
        except FovealError as error:
            if not among_others or (number == len(found) and not sound):
                raise
            log.warning("Left out: %s", error)
        else:
            sound = True
            yield file, result


def in_test_split(recording: Recording) -> bool:
    """Whether it is kept for testing: SGaze's scene 6, and six people of EyeNavGS."""
    origin = recording.settings.get("original_format", recording.format)
    if origin == "eyenavgs":
        return recording.participant in eyenavgs.TEST_PARTICIPANTS
    return origin == "sgaze" and recording.scene == sgaze.TEST_SCENE


def read_files(paths: Iterable[Path | str], split: str = "all") -> Iterator[tuple[Path, Recording]]:
    """As `read_recordings`, with the file of each."""
    given = False
    for file, recording in for_each_file(paths, load):
        if split == "all" or in_test_split(recording) == (split == "test"):
            for note in recording.notes:
                log.warning("%s: %s", file, note)
            given = True
            yield file, recording
    if not given:
        raise FovealError(
            f"None of these recordings is in the {split} split; the test split is SGaze's scene 6 "
            f"and EyeNavGS's {', '.join(eyenavgs.TEST_PARTICIPANTS)}. "
            "Leave out --split to use them all."
        )


def read_recordings(paths: Iterable[Path | str], split: str = "all") -> Iterator[Recording]:
    """Each recording in these files and folders, read when it is asked for. Notes are logged.

    `split` "test" keeps only those `in_test_split`, and "train" only the others.
    """
    return (recording for _, recording in read_files(paths, split))


def only_file(path: Path | str) -> Path:
    """The one recording that a file or folder holds."""
    file, *others = find_recordings(Path(path))
    if others:
        raise FovealError(f"{path} holds {len(others) + 1} recordings. Name one, such as {file}.")
    return file


def read_recording(path: Path | str) -> Recording:
    """The recording in a file, or in a folder that holds just one."""
    return next(read_recordings([only_file(path)]))
