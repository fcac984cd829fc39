"""The SGaze data set (Hu, Zhang, Li, Wang and Manocha 2019): twelve columns at 100 Hz."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from foveal.core.gaze import MAX_GAZE_DEG
from foveal.core.headset import HEADSETS
from foveal.core.recording import GazeTrack, HeadTrack, Recording, SGazeColumns
from foveal.recording.importers.tracks import check_times
from foveal.recording.tables import read_headerless, top_lines

TEST_SCENE = "6"
COLUMNS = [
    name + axis
    for name in ("Gaze", "Sal", "HeadVel", "HeadAcc", "HeadAccMean", "HeadVelStd")
    for axis in "XY"
]
_ROW = re.compile(r"(?:-?\d[\d.,eE+-]*\t){11}-?\d[\d.,eE+-]*\s*")
# The test scene's files by their start times, for copies that have left their labels behind.
_TEST_STARTS = ("14-06-16-873", "14-14-36-432", "14-44-02-371", "14-52-07-524")


def recognises(lines: Sequence[str]) -> bool:
    return any(map(_ROW.fullmatch, lines[:3]))


def _scene(path: Path) -> str:
    folder = path.resolve().parent
    names, labels = folder / "filelist.txt", folder.parent / "SceneLabels" / "SceneLabels.txt"
    if names.is_file() and labels.is_file():
        for name, label in zip(top_lines(names), top_lines(labels), strict=False):
            if name.strip() == path.name:
                return label.strip()
    return TEST_SCENE if path.stem.endswith(_TEST_STARTS) else ""


def read(path: Path) -> Recording:
    """The scene is the authors' label. They name no participants, so all count as one."""
    table = read_headerless(path, COLUMNS, "\t")
    values = table.numbers(*COLUMNS)
    time_s = np.arange(len(values)) / 100
    check_times(table, time_s)
    gaze_deg, salient, velocity, *rest = (part.copy() for part in np.hsplit(values, 6))
    return Recording(
        name=path.stem.rpartition("bandicam ")[2],
        format="sgaze",
        participant="sgaze",
        scene=_scene(path),
        duration_s=float(time_s[-1]),
        head=HeadTrack(time_s, velocity_dps=velocity),
        gaze=GazeTrack(time_s, time_s, gaze_deg, (np.abs(gaze_deg) < MAX_GAZE_DEG).all(axis=1)),
        resting_gaze=HEADSETS["vive"].resting_gaze,
        sgaze_columns=SGazeColumns(salient, *rest),
        settings={"headset": "vive"},
    )
