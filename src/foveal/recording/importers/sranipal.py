"""Vive Pro Eye logs from SRanipal: both eyes at 120 Hz, with the head as Unity gives it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from foveal.core.headset import HEADSETS
from foveal.core.recording import HeadTrack, Recording
from foveal.geometry import Array, axis_rotation, look_rotation, multiply, normalized
from foveal.recording.importers.tracks import check_times, gaze_track, head_track, still_head
from foveal.recording.tables import has_columns, read_table

CLOCK = "time_stamp(ms)"
EYES = [[f"eye_valid_{eye}", *(f"gaze_direct_{eye}.{axis}" for axis in "xyz")] for eye in "LR"]
HEAD = [f"helmet_{part}_{axis}" for part in ("pos", "rot") for axis in "xyz"]
ALL_VALID = 31


def recognises(lines: Sequence[str]) -> bool:
    return has_columns(lines, ("eye_valid_L", "gaze_direct_L.x"))


def _head(time_s: Array, values: Array) -> HeadTrack:
    """Poses from Unity's left-handed positions and Euler degrees (about z, then x, then y).

    Unity moves the head once a frame, so a log at 120 Hz repeats some poses and has the others up
    to a row late. Left so, the head would seem to stop and start 30 times a second.
    """
    repeats = np.append(False, (values[1:] == values[:-1]).all(axis=1))
    kept = ~repeats | np.roll(repeats, 1)  # a head that really is still keeps its samples
    time_s, values = time_s[kept], values[kept]
    evened_s = (time_s[:-2] + time_s[1:-1] + time_s[2:]) / 3
    time_s[1:-1] = np.where(np.abs(evened_s - time_s[1:-1]) < 0.005, evened_s, time_s[1:-1])
    roll = axis_rotation((0.0, 0.0, 1.0), values[:, 5])
    orientations = multiply(look_rotation(values[:, 4], -values[:, 3]), roll)
    return head_track(np.maximum.accumulate(time_s), values[:, :3] * (1, 1, -1), orientations)


def read(path: Path) -> Recording:
    """Gaze is the mean of the valid eyes. The file's name up to `_` is the participant."""
    table = read_table(path, (CLOCK, *EYES[0], *EYES[1]))
    clock_ms = table.numbers(CLOCK)[:, 0]
    check_times(table, clock_ms / 1000)
    new = np.diff(clock_ms, prepend=-np.inf) > 0
    time_s = (clock_ms[new] - clock_ms[0]) / 1000
    eyes = np.nan_to_num(table.numbers(*EYES[0], *EYES[1], blanks=True)[new]).reshape(-1, 2, 4)
    directions = (normalized(eyes[..., 1:]) * (eyes[..., :1] == ALL_VALID)).sum(axis=1)
    has_head = any(column in table for column in HEAD)
    head, notes = (_head(time_s, table.numbers(*HEAD)[new]), ()) if has_head else still_head(time_s)
    return Recording(
        name=path.stem,
        format="sranipal",
        participant=path.stem.partition("_")[0] or path.stem,
        scene="",
        duration_s=float(time_s[-1]),
        head=head,
        gaze=gaze_track(time_s, directions * (-1, 1, -1)),  # its +x is left, and +z is ahead
        resting_gaze=HEADSETS["vive-pro-eye"].resting_gaze,
        settings={"headset": "vive-pro-eye"},
        notes=notes,
    )
