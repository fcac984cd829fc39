"""Foveal's CSV: a folder with a table for each kind of sample, or all of them in one file."""

import json
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foveal.recording.columns import PARTS
from foveal.recording.privacy import anonymous
from foveal.recording.tables import write_table

_MAP = " ".join(["%.6g"] * 24 * 24)


def _write(path: Path, table: pd.DataFrame) -> None:
    values: dict[str, Any] = {str(name): column.to_numpy() for name, column in table.items()}
    if "saliency_map" in values:
        values["saliency_map"] = [
            _MAP % tuple(cell.ravel().tolist()) if isinstance(cell, np.ndarray) else None
            for cell in values["saliency_map"]
        ]
    write_table(path, values)


def write_folder(
    folder: Path, tables: Mapping[str, pd.DataFrame], settings: Mapping[str, Any]
) -> None:
    """One file a table, and the settings as JSON."""
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(anonymous(settings), indent=2, ensure_ascii=False)
    (folder / "settings.json").write_text(text, encoding="utf-8")
    # recording.csv comes last, so that an interrupted export is not taken for a whole one.
    for name, table in reversed(list(tables.items())):
        _write(folder / f"{name}.csv", table)


def write_file(path: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    """A row for each time at which anything was sampled. The first row also describes the whole."""
    parts = []
    for name in (name for name in PARTS[1:] if name in tables):
        part = tables[name].drop(columns="source", errors="ignore")
        flags = dict.fromkeys(part.select_dtypes(bool).columns, np.float32)
        parts.append(part.astype(flags).assign(repeat=part.groupby("time_s").cumcount()))
    joined = reduce(lambda a, b: a.merge(b, "outer", on=["time_s", "repeat"], sort=True), parts)
    about = tables["recording"]
    joined = pd.concat([joined.drop(columns="repeat"), about], axis=1)
    _write(path, joined.assign(source=about["source"][0]))
