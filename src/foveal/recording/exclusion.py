"""Notes that keep recordings out of whatever reads their folder, without touching the data."""

from pathlib import Path


def _note(path: Path) -> Path:
    return path / "all.left-out" if path.is_dir() else path.with_name(f"{path.name}.left-out")


def leave_out(path: Path, reason: str) -> None:
    """Mark a recording, or all in a folder. An empty reason takes the mark away."""
    if not reason:
        _note(path).unlink(missing_ok=True)
    elif path.exists():
        _note(path).write_text(reason, encoding="utf-8")


def why_left_out(file: Path) -> str | None:
    """The reason that the file or its folder is marked with, if either is."""
    note = next((note for note in map(_note, (file.parent, file)) if note.exists()), None)
    return note.read_text(encoding="utf-8-sig") if note else None
