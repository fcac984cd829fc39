"""A recording on the 100 Hz grid: the observations of the live loop, as arrays."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Self

import numpy as np

from foveal.core.gaze import GazeSample
from foveal.core.observation import GRID_HZ, NO_OBJECTS, SALIENCY_PERIOD_S, Observation, Saliency
from foveal.core.recording import GazeTrack, HeadTrack, Recording, SaliencyTrack
from foveal.features.motion import MAX_GAP_S, MAX_TURN_DPS, MIN_SPAN_S, TOLERANCE_S, head_motion
from foveal.features.salient import blobs
from foveal.geometry import Array, Gaze, Pose

# Gaze is not interpolated across a longer gap, which could hide a whole saccade.
MAX_LABEL_GAP_S = 0.075
_CHUNK_STEPS = 4096


@dataclass(frozen=True, eq=False)
class Timeline:
    """What was known at each of n steps, 10 ms apart from the recording's start.

    `poses` (n, 7) holds position and orientation, and is NaN where there is none. `velocity_dps`
    (n, 2), `travel_mps` (n, 3), `objects` (n, 3, 3) and `sgaze_terms` (n, 8) are as in
    `Observation`. `gaze_index` and `saliency_index` (n,) give the newest sample of `gaze` and
    `saliency` that had arrived, or -1.
    """

    time_s: Array
    poses: Array
    velocity_dps: Array
    travel_mps: Array
    objects: Array
    gaze: GazeTrack
    gaze_index: Array
    saliency: SaliencyTrack | None
    saliency_index: Array
    sgaze_terms: Array | None
    resting_gaze: Gaze

    @classmethod
    def of(cls, recording: Recording) -> Self:
        time_s = np.arange(math.floor((recording.duration_s + TOLERANCE_S) * GRID_HZ) + 1) / GRID_HZ
        objects = np.broadcast_to(NO_OBJECTS, (len(time_s), 3, 3))
        if track := recording.objects:
            seen = np.nan_to_num(track.objects, posinf=0, neginf=0).astype(np.float32)
            objects = take(seen, _newest(track.time_s, time_s, MAX_GAP_S), 0)
        saliency, terms = recording.saliency, None
        if columns := recording.sgaze_columns:
            terms = np.hstack([*vars(columns).values()])
            terms = take(terms, _newest(recording.head.time_s, time_s), 0)
            shown = slice(None, None, round(SALIENCY_PERIOD_S * GRID_HZ))
            shown_s = time_s[shown]
            saliency = saliency or SaliencyTrack(shown_s, shown_s, blobs(terms[shown, :2]))
        return cls(
            time_s,
            *_head_on_grid(recording.head, time_s),
            objects,
            recording.gaze,
            _newest(recording.gaze.arrival_s, time_s),
            saliency,
            _newest(saliency.arrival_s if saliency else np.empty(0), time_s),
            terms,
            recording.resting_gaze,
        )

    def __len__(self) -> int:
        return len(self.time_s)

    def true_gaze(self, horizon_ms: float = 0.0) -> Array:
        """Where the eyes were `horizon_ms` after each step, (n, 2), and NaN where that is unknown.

        This is the label for training and scoring. It takes the tracker's delay off its times.
        """
        track = self.gaze
        known = np.where(track.valid[:, None], track.gaze_deg, np.nan)
        wanted_s = self.time_s + (horizon_ms + track.delay_ms) / 1000
        before = _newest(track.time_s, wanted_s)
        after = np.minimum(before + 1, len(known) - 1)
        start_s, end_s = take(track.time_s, before, np.nan), take(track.time_s, after, np.nan)
        start, end = take(known, before, np.nan), take(known, after, np.nan)
        since_s, gap_s = wanted_s - start_s, end_s - start_s
        share = since_s / np.where((gap_s > 0) & (gap_s <= MAX_LABEL_GAP_S), gap_s, np.nan)
        between = start + (end - start) * share[:, None]
        return np.where((since_s <= TOLERANCE_S)[:, None], start, between)

    def last_gaze(self) -> tuple[Array, Array]:
        """`LastGaze` at each step: the gaze (n, 2) and the seconds since it arrived (n,)."""
        track, index = self.gaze, self.gaze_index
        usable = track.valid & np.isfinite(track.gaze_deg).all(axis=1)
        index = np.maximum.accumulate(np.where(take(usable, index, False), index, -1))
        return (
            take(track.gaze_deg.astype(float), index, self.resting_gaze),
            self.time_s - take(track.arrival_s, index, -np.inf),
        )

    def observations(self) -> Iterator[Observation]:
        """The steps one by one, as a predictor meets them in the live loop."""
        gaze_index = saliency_index = -1
        gaze = saliency = None
        for start in range(0, len(self), _CHUNK_STEPS):
            part = slice(start, start + _CHUNK_STEPS)
            for time_s, pose, velocity, travel, objects, g, s, terms in zip(
                self.time_s[part].tolist(),
                map(tuple, self.poses[part].tolist()),
                map(tuple, self.velocity_dps[part].tolist()),
                map(tuple, self.travel_mps[part].tolist()),
                self.objects[part],
                self.gaze_index[part].tolist(),
                self.saliency_index[part].tolist(),
                repeat(None) if self.sgaze_terms is None else self.sgaze_terms[part].tolist(),
                strict=False,
            ):
                if g != gaze_index:
                    gaze_index, gaze = g, self.gaze_sample(g)
                if s != saliency_index and (maps := self.saliency):
                    saliency_index = s
                    saliency = Saliency(maps.time_s.item(s), maps.arrival_s.item(s), maps.maps[s])
                head = None if math.isnan(pose[0]) else Pose(pose[:3], pose[3:])
                yield Observation(time_s, head, velocity, objects, gaze, saliency, travel, terms)

    def gaze_sample(self, index: int) -> GazeSample:
        track = self.gaze
        gaze = Gaze(*track.gaze_deg[index].tolist())
        return GazeSample(
            track.time_s.item(index), track.arrival_s.item(index), gaze, track.valid.item(index)
        )


def take(values: Array, index: Array, otherwise: Any) -> Array:
    """The rows of `values` at `index`, and `otherwise` where that is -1."""
    if not len(values):
        return np.full((*index.shape, *values.shape[1:]), otherwise, values.dtype)
    rows: Array = values.take(index, axis=0)
    rows[index < 0] = otherwise
    return rows


def _newest(sample_s: Array, time_s: Array, max_age_s: float = math.inf) -> Array:
    """The index of the last sample at or before each time, or -1 if there is none so recent."""
    index = np.searchsorted(sample_s, time_s + TOLERANCE_S, side="right") - 1
    return np.where(time_s - take(sample_s, index, 0) <= max_age_s + TOLERANCE_S, index, -1)


def _head_on_grid(head: HeadTrack, time_s: Array) -> tuple[Array, Array, Array]:
    """Poses, velocity and travel, by the rules of `Observer`."""
    if head.positions is None or head.orientations is None:
        assert head.velocity_dps is not None
        velocity = np.nan_to_num(head.velocity_dps).clip(-MAX_TURN_DPS, MAX_TURN_DPS)
        return (
            np.broadcast_to(np.nan, (len(time_s), 7)),
            take(velocity, _newest(head.time_s, time_s, MAX_GAP_S), 0),
            np.zeros((len(time_s), 3)),
        )
    poses = np.hstack([head.positions, head.orientations], dtype=float)
    usable = np.isfinite(poses).all(axis=1)
    poses, sample_s = poses[usable], head.time_s[usable]
    breaks = np.zeros(len(poses)) if head.continuous is None else ~head.continuous[usable]
    stretch = np.cumsum(breaks)
    before = _newest(sample_s, sample_s - MIN_SPAN_S, MAX_GAP_S - MIN_SPAN_S)
    joined = (before >= 0) & (stretch[before] == stretch)
    start: Any = np.ascontiguousarray(poses[before].T)
    end: Any = np.ascontiguousarray(poses.T)
    velocity, travel = head_motion(
        Pose(start[:3], start[3:]),
        Pose(end[:3], end[3:]),
        np.where(joined, sample_s - sample_s[before], np.inf),
    )
    fresh = _newest(sample_s, time_s, MAX_GAP_S)
    return (
        take(poses, _newest(sample_s, time_s), np.nan),
        take(np.stack(velocity, axis=1), fresh, 0),
        take(np.stack(travel, axis=1), fresh, 0),
    )
