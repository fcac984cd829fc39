"""Keeps generated scenes on disk, as arrays and JSON. Nothing in a cache file is ever executed."""

import contextlib
import dataclasses
import json
import logging
import os
import sys
import uuid
from pathlib import Path
from typing import Any

import numpy as np

from foveal.core.folders import cache_folder
from foveal.geometry import Array

log = logging.getLogger(__name__)

MAX_BYTES = 500_000_000


def _path(key: str) -> Path:
    return cache_folder() / "scenes" / f"{key}.npz"


class _Flattened:
    """A tree's arrays by name, and `nodes`: each dataclass once, after all that it refers to."""

    def __init__(self, root: object) -> None:
        self.arrays: dict[str, Array] = {}
        self._nodes: list[tuple[str, str, dict[str, Any]]] = []
        self._numbers: dict[int, int] = {}
        self._refer(root)
        self.arrays["nodes"] = np.frombuffer(json.dumps(self._nodes).encode(), np.uint8)

    def _refer(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return [self._refer(item) for item in value]
        if isinstance(value, np.ndarray):
            self.arrays[f"a{id(value)}"] = value
            return {"array": f"a{id(value)}"}
        if not dataclasses.is_dataclass(value):
            return value.item() if isinstance(value, np.generic) else value
        if id(value) not in self._numbers:
            fields = {
                f.name: self._refer(getattr(value, f.name)) for f in dataclasses.fields(value)
            }
            self._numbers[id(value)] = len(self._nodes)
            self._nodes.append((type(value).__module__, type(value).__name__, fields))
        return {"node": self._numbers[id(value)]}


def _resolve(value: Any, arrays: dict[str, Array], built: list[Any]) -> Any:
    if isinstance(value, list):
        return tuple(_resolve(item, arrays, built) for item in value)
    if isinstance(value, dict):
        return arrays[value["array"]] if "array" in value else built[value["node"]]
    return value


def _rebuild(arrays: dict[str, Array]) -> Any:
    built: list[Any] = []
    for module, name, fields in json.loads(arrays["nodes"].tobytes()):
        kind = getattr(sys.modules[module], name)
        if not (module.startswith("foveal.") and dataclasses.is_dataclass(kind) and callable(kind)):
            raise ValueError(f"{module}.{name} is not one of Foveal's data types")
        built.append(
            kind(**{field: _resolve(value, arrays, built) for field, value in fields.items()})
        )
    return built[-1]


def fetch(key: str) -> Any:
    """What was stored under the key; `None` if that is missing or damaged."""
    path = _path(key)
    try:
        with path.open("rb") as file, np.load(file) as archive:
            found = _rebuild(dict(archive))
    except Exception:  # Damage can show as almost any error from zipfile, numpy or json.
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return found


def store(key: str, root: object) -> None:
    """Save a tree of dataclasses, tuples and arrays, and drop the least recently used others.

    Readers see a whole file or none. A cache that cannot be written only costs time.
    """
    path = _path(key)
    part = path.with_name(f"{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with part.open("wb") as file:
            np.savez(file, allow_pickle=False, **_Flattened(root).arrays)
        part.replace(path)
    except OSError as error:
        log.warning("The scene was not cached, so it will be generated again: %s", error)
    with contextlib.suppress(OSError):  # Another process may hold a file, or have removed it.
        part.unlink(missing_ok=True)
        total = 0
        for entry in sorted(path.parent.iterdir(), key=lambda p: -p.stat().st_mtime_ns):
            total += entry.stat().st_size
            if total > MAX_BYTES and entry != path:
                entry.unlink()
