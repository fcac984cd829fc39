"""The EyeNavGS data sets (Ding et al. 2025): Quest Pro poses and gaze, a row for each eye."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from foveal.core.headset import EYE_HEIGHT_M, HEADSETS
from foveal.core.recording import Recording
from foveal.geometry import Array, conjugate, multiply, normalized, rotate
from foveal.recording.importers.tracks import check_times, gaze_track, head_track, unit_quaternions
from foveal.recording.tables import has_columns, read_table

COLUMNS = (
    "ViewIndex",
    *(f"Position{axis}" for axis in "XYZ"),
    *(f"Quaternion{axis}" for axis in "XYZW"),
    *(f"GazeQ{axis}" for axis in "XYZW"),
)
EYE_DISTANCE_M = 0.063
# The authors name no test split, so Foveal keeps these people out of all its bundled weights.
TEST_PARTICIPANTS = (
    *(f"nthu-user{number}" for number in (9, 11, 18, 23)),
    *(f"rutgers-user{number}" for number in (106, 117)),
)


def recognises(lines: Sequence[str]) -> bool:
    return has_columns(lines, ("ViewIndex", "GazeQX"))


def _levelling(orientations: Array) -> Array:
    """The turn that sets a tilted world upright, found from the head alone.

    People keep the line through their ears level as they turn, so up is the direction most
    nearly square to it. Where the head hardly turns, the head's mean up decides instead.
    """
    ears = rotate(orientations, (1.0, 0.0, 0.0))
    crown = normalized(rotate(orientations, (0.0, 1.0, 0.0)).mean(axis=0))
    up = np.linalg.eigh(ears.T @ ears / len(ears) - 0.01 * np.outer(crown, crown))[1][:, 0]
    x, y, z = up * np.copysign(1.0, up @ crown)
    return normalized((-z, 0.0, x, 1 + y) if y > -1 + 1e-9 else (1.0, 0.0, 0.0, 0.0))


def read(path: Path) -> Recording:
    """Gaze is the mean of both eyes. Poses are upright, in metres, and start standing."""
    table = read_table(path, COLUMNS)
    site, clock = ("nthu", "timestep") if "timestep" in table else ("rutgers", "Timestamp")
    values = table.numbers(*COLUMNS, clock)
    check_times(table, values[:, -1] / 1000)
    rows = np.flatnonzero((values[:-1, 0] == 0) & (values[1:, 0] == 1))
    left, right = values[rows], values[rows + 1]
    check_times(table, left[:, -1] / 1000, rows)
    time_s = (left[:, -1] - left[0, -1]) / 1000
    head = unit_quaternions(table, left[:, 4:8], rows)
    in_world = sum(
        rotate(normalized(eye[:, 8:12]), (0.0, 0.0, -1.0)) * eye[:, 8:12].any(axis=1, keepdims=True)
        for eye in (left, right)
    )
    # Each scene has a scale of its own, which the distance between the eyes gives away.
    apart = np.linalg.norm(left[:10, 1:4] - right[:10, 1:4], axis=1).mean() or EYE_DISTANCE_M
    middle = (left[:, 1:4] + right[:, 1:4]) / 2 * EYE_DISTANCE_M / apart
    level = _levelling(head)
    positions = rotate(level, middle - middle[0]) + np.array([0.0, EYE_HEIGHT_M, 0.0])
    named = re.search(r"(user\d+)_([a-z0-9]+)", path.stem.lower())
    return Recording(
        name=f"{site}-{path.stem}",
        format="eyenavgs",
        participant=f"{site}-{named[1] if named else path.stem}",
        scene=named[2] if named else "",
        duration_s=float(time_s[-1]),
        head=head_track(time_s, positions, multiply(level, head)),
        gaze=gaze_track(time_s, rotate(conjugate(head), in_world)),
        resting_gaze=HEADSETS["quest-pro"].resting_gaze,
        settings={"headset": "quest-pro"},
    )
