"""File names for what users type."""

import hashlib
import re
import unicodedata

from foveal.core.errors import FovealError

MAX_ID_CHARS = 200
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def participant_id(typed: str) -> str:
    """The ID without surrounding spaces; refuses one that is empty, too long or not printable."""
    text = unicodedata.normalize("NFC", typed).strip()
    if not 0 < len(text) <= MAX_ID_CHARS or not text.isprintable():
        raise FovealError(
            f"The participant ID {text[:40]!r} cannot be used. "
            f"Give 1 to {MAX_ID_CHARS} printable characters, such as P01."
        )
    return text


def safe_name(participant: str) -> str:
    """A name for a participant's file or folder that is valid on every system.

    A plain ID such as `P01` or `pilot_2` is its own name. Any other keeps its plain characters and
    gains `~` and a hash, so different IDs get different names; but on Windows and macOS, plain
    names that differ only in letter case are the same file.
    """
    text = participant_id(participant)
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", text).strip("_-")[:40]
    if plain == text and not _RESERVED.fullmatch(text):
        return text
    return f"{plain or 'id'}~{hashlib.sha256(text.encode()).hexdigest()[:10]}"
