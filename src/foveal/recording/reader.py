"""Any file or folder of gaze data as `Recording`s, whatever its format."""

import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from foveal.core.errors import FovealError
from foveal.core.recording import Recording
from foveal.recording import session
from foveal.recording.importers import eyenavgs, sgaze
from foveal.recording.tables import top_lines

log = logging.getLogger(__name__)

SPLITS = ("all", "train", "test")
SUFFIXES = (".sqlite", ".csv", ".tsv", ".txt")
FORMATS = "a Foveal session, an SGaze, EyeNavGS or SRanipal file, or CSV with a time_s column"

Reader = Callable[[Path], Recording]


def _reader(path: Path) -> Reader | None:
    if session.is_session(path):
        return lambda file: session.read_session(file).recording()
    lines = top_lines(path)
    for importer in (sgaze, eyenavgs):
        if importer.recognises(lines):
            read: Reader = importer.read
            return read
    return None


def find_recordings(path: Path) -> list[tuple[Path, Reader]]:
    """The recordings at or under `path`, in order of name, each with the reader of its format."""
    if not path.exists():
        raise FovealError(f"There is no file or folder {path}. Check the path.")
    files = [path]
    if path.is_dir():
        files = sorted(p for p in path.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file())
    if found := [(file, read) for file in files if (read := _reader(file))]:
        return found
    if path.is_dir():
        raise FovealError(f"The folder {path} holds no recording. Foveal reads {FORMATS}.")
    if not "".join(top_lines(path)).strip():
        raise FovealError(f"{path} is empty. Copy or record it again.")
    raise FovealError(
        f"{path} is not a recording that Foveal knows. Give {FORMATS}; save a table as CSV UTF-8."
    )


def in_test_split(recording: Recording) -> bool:
    """Whether its authors keep it for testing: SGaze's scene 6."""
    return recording.format == "sgaze" and recording.scene == sgaze.TEST_SCENE


def read_recordings(paths: Iterable[Path | str], split: str = "all") -> Iterator[Recording]:
    """Each recording in these files and folders, once, read when it is asked for.

    `split` "test" keeps only those `in_test_split`, and "train" only the others. A damaged file is
    an error, unless it lies in a folder beside others: then it is reported and left out.
    """
    found: dict[Path, tuple[Path, Reader, bool]] = {}
    for path in map(Path, paths):
        files = find_recordings(path)
        found |= {file.resolve(): (file, read, len(files) > 1) for file, read in files}
    given = 0
    for file, read, among_others in found.values():
        try:
            recording = read(file)
        except FovealError as error:
            if not among_others:
                raise
            log.warning("Left out: %s", error)
            continue
        if split == "all" or in_test_split(recording) == (split == "test"):
            for note in recording.notes:
                log.warning("%s: %s", file, note)
            given += 1
            yield recording
    if not given:
        raise FovealError(
            "None of these recordings could be read. Copy or record them again."
            if split == "all"
            else f"None of these recordings is in the {split} split; the test split is SGaze's "
            "scene 6. Leave out --split to use them all."
        )


def only_file(path: Path | str) -> Path:
    """The one recording that a file or folder holds."""
    (file, _), *others = find_recordings(Path(path))
    if others:
        raise FovealError(f"{path} holds {len(others) + 1} recordings. Name one, such as {file}.")
    return file


def read_recording(path: Path | str) -> Recording:
    """The recording in a file, or in a folder that holds just one."""
    return next(read_recordings([only_file(path)]))
