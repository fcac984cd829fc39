"""Checked tracks from the columns of a table."""

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.gaze import MAX_GAZE_DEG
from foveal.core.recording import GazeTrack, HeadTrack
from foveal.geometry import Array, gaze_positions_deg, normalized
from foveal.recording.tables import Table

MAX_HOURS = 24
MAX_HEAD_GAP_S = 0.5


def check_times(table: Table, time_s: Array, rows: Array | None = None) -> None:
    """Refuse too few samples, and times that go back or span too long. `rows` are their rows."""
    if len(time_s) < 2:
        raise FovealError(
            f"{table.path} has a header but {'only one sample' if len(time_s) else 'no samples'}. "
            "It is empty or cut off: copy or record it again."
        )
    back = np.flatnonzero(np.diff(time_s) < 0) + 1
    if len(back):
        raise FovealError(
            f"{table.place(back[0] if rows is None else rows[back[0]])}: the time goes back. "
            "Sort the rows by time, keep one recording in a file, and check that it is not cut off."
        )
    if not 0 < time_s[-1] - time_s[0] <= MAX_HOURS * 3600:
        raise FovealError(
            f"{table.path} spans {time_s[-1] - time_s[0]:g} s, and a recording must last more "
            f"than 0 s and at most {MAX_HOURS} hours. Check the time column's unit and digits."
        )


def unit_quaternions(table: Table, quaternions: Array, rows: Array | None = None) -> Array:
    """Head orientations (n, 4) without their rounding; refuses what is no rotation."""
    wrong = np.flatnonzero(~(np.abs(np.linalg.norm(quaternions, axis=1) - 1) < 0.05))
    if len(wrong):
        raise FovealError(
            f"{table.place(wrong[0] if rows is None else rows[wrong[0]])}: the head's quaternion "
            "does not have length 1. Mend or delete the line."
        )
    return normalized(quaternions)


def head_track(time_s: Array, positions: Array, orientations: Array) -> HeadTrack:
    """Poses, with a long gap taken for lost tracking."""
    continuous = np.diff(time_s, prepend=time_s[0]) <= MAX_HEAD_GAP_S
    return HeadTrack(time_s, positions, orientations, continuous)


def gaze_track(time_s: Array, directions: Array) -> GazeTrack:
    """Gaze from head-space directions (n, 3); it is invalid where no eye could point so."""
    gaze_deg = gaze_positions_deg(directions)
    valid = (np.abs(gaze_deg) < MAX_GAZE_DEG).all(axis=1) & (directions[:, 2] < 0)
    return GazeTrack(time_s, time_s, np.where(valid[:, None], gaze_deg, 0.0), valid)


def still_head(time_s: Array) -> tuple[HeadTrack, tuple[str, ...]]:
    """The track for a file that says nothing of the head, and the note that says so."""
    note = "It has no head columns, so the head is taken to be still."
    return HeadTrack(time_s, velocity_dps=np.zeros((len(time_s), 2))), (note,)
