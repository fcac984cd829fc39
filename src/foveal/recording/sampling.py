"""A recording's head pose and gaze at any time."""

from collections.abc import Callable

import numpy as np

from foveal.core.headset import EYE_HEIGHT_M
from foveal.core.recording import HeadTrack, Recording
from foveal.geometry import Array, Gaze, Pose, look_rotation, nlerp

PITCH_SETTLES_S = 10.0
MAX_PITCH_DEG = 80.0


def poses_at(head: HeadTrack, time_s: Array) -> tuple[Array, Array]:
    """Positions (n, 3) and orientations (n, 4); before and after the track, its ends.

    Velocities alone turn a standing head. Summed, they drift, so its pitch slowly settles to level.
    """
    if head.positions is None or head.orientations is None:
        assert head.velocity_dps is not None
        steps_s = np.diff(head.time_s, prepend=head.time_s[0])
        turns_deg = head.velocity_dps * steps_s[:, None]
        pitch_deg, pitches_deg = 0.0, []
        for kept, up_deg in zip(
            np.exp(-steps_s / PITCH_SETTLES_S).tolist(), turns_deg[:, 1].tolist(), strict=True
        ):
            pitch_deg = max(-MAX_PITCH_DEG, min(MAX_PITCH_DEG, pitch_deg * kept + up_deg))
            pitches_deg.append(pitch_deg)
        standing = np.broadcast_to((0.0, EYE_HEIGHT_M, 0.0), (len(steps_s), 3))
        head = HeadTrack(
            head.time_s, standing, look_rotation(turns_deg[:, 0].cumsum(), pitches_deg)
        )
        return poses_at(head, time_s)
    place = np.interp(time_s, head.time_s, np.arange(len(head.time_s)))
    before = place.astype(int)
    after, share = np.minimum(before + 1, len(head.time_s) - 1), place - before
    start = head.positions[before]
    return (
        start + (head.positions[after] - start) * share[:, None],
        nlerp(head.orientations[before], head.orientations[after], share),
    )


def with_poses(head: HeadTrack) -> HeadTrack:
    """The track as poses, which `poses_at` is quick on."""
    if head.orientations is not None:
        return head
    return HeadTrack(head.time_s, *poses_at(head, head.time_s), np.ones(len(head.time_s), bool))


def head_path(recording: Recording) -> Callable[[float], Pose]:
    """The head's pose in tracking space, by the recording's time."""
    head = with_poses(recording.head)

    def pose(time_s: float) -> Pose:
        at = int(np.searchsorted(head.time_s, time_s))
        near = slice(max(at - 1, 0), at + 1)
        assert head.positions is not None and head.orientations is not None
        pair = HeadTrack(head.time_s[near], head.positions[near], head.orientations[near])
        position, orientation = poses_at(pair, np.array([time_s]))
        return Pose(tuple(position[0].tolist()), tuple(orientation[0].tolist()))

    return pose


def gaze_path(recording: Recording) -> Callable[[float], Gaze]:
    """The newest valid gaze, by the recording's time; before the first, the resting gaze."""
    gaze = recording.gaze
    times_s, gazes_deg = gaze.time_s[gaze.valid], gaze.gaze_deg[gaze.valid]

    def newest(time_s: float) -> Gaze:
        count = np.searchsorted(times_s, time_s, "right")
        return Gaze(*gazes_deg[count - 1].tolist()) if count else recording.resting_gaze

    return newest
