"""Takes out of settings what could tell whose computer it was, or when."""

import re
from collections.abc import Mapping
from typing import Any

_PRIVATE_KEY = re.compile(r"started|created|(^|_)(date|path|folder|host|hostname|user|serial)(_|$)")
_FOLDER = re.compile(
    r"""(?:\b[A-Za-z]:(?=[\\/]))?
    (?: (?<![^\s:=,('"])[~.]*[\\/](?=\S)              # from the root or the home folder
      | (?<![^=:])[^=:]*[\\/](?=[^=:]*\.[A-Za-z]) )  # or from anywhere, if it leads to a file
    (?:[^=:]*[\\/])?""",
    re.VERBOSE,
)
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d-\d\d-\d\d(?:[T ][\d:.+Z-]+)?")


def anonymous(value: Any) -> Any:
    """A JSON value without folders and dates. A path keeps only its file's name."""
    if isinstance(value, Mapping):
        return {anonymous(k): anonymous(v) for k, v in value.items() if not _PRIVATE_KEY.search(k)}
    if isinstance(value, list | tuple):
        return [anonymous(item) for item in value]
    if isinstance(value, str):
        return _DATE.sub("(date)", _FOLDER.sub("", value))
    return value
