"""How gaze behaves: section 4 of the DGaze paper (Hu et al. 2020), on any recordings.

Everything is measured on the 100 Hz grid, with the tracker's delay taken off the gaze. Pairs of
values are [x, y]. A lag is the time of the other signal minus that of the gaze.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from foveal.analysis.correlation import MIN_SAMPLES, spearman, spearman_by_lag
from foveal.core.errors import FovealError
from foveal.core.observation import GRID_HZ, SALIENCY_FIELD_DEG, SALIENCY_PERIOD_S
from foveal.core.recording import Recording, SaliencyTrack
from foveal.features.timeline import Timeline
from foveal.geometry import Array
from foveal.recording.pooling import one_source

CENTRAL_DEG = 35.0
SACCADE_DPS = 75.0
SMALL_SACCADE_DEG = 5.0
MAX_LAG_STEPS = 100
MIN_PEAK = 0.1  # a weaker correlation has no peak worth the name
SALIENCY_LAGS_MS = (0, -250)
HEAT_EDGES_DEG = np.arange(-60, 61, 2)
AMPLITUDE_EDGES_DEG = np.arange(0, 41)

Part = dict[str, Any]


def _absent(reason: str) -> Part:
    return {"available": False, "reason": reason}


def _distribution(gaze_deg: Array) -> Part:
    known = gaze_deg[np.isfinite(gaze_deg[:, 0])]
    heat = np.histogram2d(known[:, 1], known[:, 0], [HEAT_EDGES_DEG] * 2)[0]
    return {
        "mean_deg": known.mean(axis=0).tolist(),
        "sd_deg": known.std(axis=0).tolist(),
        "share_within_35_deg": float((np.abs(known) <= CENTRAL_DEG).all(axis=1).mean()),
        "xy_spearman": spearman(known[:, 0], known[:, 1]),
        "heat_map": {"edges_deg": HEAT_EDGES_DEG.tolist(), "counts": heat.astype(int).tolist()},
    }


def _saccades(gaze_deg: Array) -> Part:
    """On each axis alone, a saccade is a run of steps that are faster than the threshold."""
    axes = []
    for angles_deg in gaze_deg.T:
        speed_dps = np.abs(np.diff(angles_deg)) * GRID_HZ
        fast = speed_dps > SACCADE_DPS
        starts, ends = np.flatnonzero(np.diff(fast, prepend=False, append=False)).reshape(-1, 2).T
        amplitudes_deg = np.abs(angles_deg[ends] - angles_deg[starts])
        known = max(int(np.isfinite(speed_dps).sum()), 1)
        small = float((amplitudes_deg <= SMALL_SACCADE_DEG).mean()) if len(starts) else None
        capped = np.minimum(amplitudes_deg, AMPLITUDE_EDGES_DEG[-1])
        axes.append(
            {
                "count": len(starts),
                "per_s": len(starts) / known * GRID_HZ,
                "share_of_time": int(fast.sum()) / known,
                "share_up_to_5_deg": small,
                "amplitude_counts": np.histogram(capped, AMPLITUDE_EDGES_DEG)[0].tolist(),
            }
        )
    return {"threshold_dps": SACCADE_DPS} | {key: [axis[key] for axis in axes] for key in axes[0]}


def _against_lag(gaze_deg: Array, other: Array) -> Part:
    lags_ms = np.arange(-MAX_LAG_STEPS, MAX_LAG_STEPS + 1) * 1000 // GRID_HZ
    curves = [spearman_by_lag(gaze_deg[:, a], other[:, a], MAX_LAG_STEPS) for a in (0, 1)]
    tops = [int(np.nan_to_num(curve, nan=-1).argmax()) for curve in curves]
    return {
        "available": True,
        "spearman": [float(curve[MAX_LAG_STEPS]) for curve in curves],
        "peak_lag_ms": [
            int(lags_ms[top]) if curve[top] >= MIN_PEAK and 0 < top < len(curve) - 1 else None
            for curve, top in zip(curves, tops, strict=True)
        ],
        "lags_ms": lags_ms.tolist(),
        "spearman_by_lag": [curve.tolist() for curve in curves],
    }


def _head(gaze_deg: Array, velocity_dps: Array) -> Part:
    if not np.nan_to_num(velocity_dps).any():
        return _absent("The head never turns in these recordings.")
    return _against_lag(gaze_deg, velocity_dps)


def _objects(gaze_deg: Array, objects: Array) -> Part:
    watched = np.isfinite(objects[:, 0, 2]) & np.isfinite(gaze_deg[:, 0])
    if not watched.any():
        return _absent("These recordings hold no object positions.")
    there = objects[:, :, 2] > 0
    counts, places_deg = there.sum(axis=1), np.where(there[..., None], objects[..., :2], np.nan)
    by_count = []
    for count in (1, 2, 3):
        gaze, places = gaze_deg[counts == count], places_deg[counts == count]
        by_count.append(
            [[spearman(gaze[:, a], places[:, rank, a]) for a in (0, 1)] for rank in range(count)]
        )
    part = _against_lag(gaze_deg, places_deg[:, 0])
    return part | {
        "share_by_count": (np.bincount(counts[watched], minlength=4) / watched.sum()).tolist(),
        "spearman_by_count": by_count,
        "reaction_time_ms": [None if ms is None or ms > 0 else -ms for ms in part["peak_lag_ms"]],
    }


def _deciles(track: SaliencyTrack, time_s: Array, gaze_deg: Array) -> Array:
    """How many gaze samples fall in each tenth of a map's pixels, the most salient first.

    A pixel that ties with others is shared among the tenths that they span.
    """
    shown = np.searchsorted(track.time_s, time_s + 1e-6) - 1
    kept = (shown >= 0) & (time_s - track.time_s[shown] < 2 * SALIENCY_PERIOD_S)
    kept &= (np.abs(gaze_deg) < SALIENCY_FIELD_DEG).all(axis=1)
    side = track.maps.shape[-1]
    place = np.tan(np.radians(gaze_deg[kept])) / np.tan(np.radians(SALIENCY_FIELD_DEG))
    column, row = ((place * (1, -1) + 1) / 2 * side).astype(int).clip(0, side - 1).T
    cells, repeats = np.unique((shown[kept] * side + row) * side + column, return_counts=True)
    counts = np.zeros(10)
    for start in range(0, len(cells), 10_000):
        part = cells[start : start + 10_000]
        maps = track.maps[part // side**2].reshape(len(part), -1)
        value = maps[np.arange(len(part)), part % side**2][:, None]
        above, level = (maps > value).mean(axis=1), (maps == value).mean(axis=1)
        reached = ((np.linspace(0, 1, 11)[:, None] - above) / level).clip(0, 1)
        counts += np.diff(reached, axis=0) @ repeats[start : start + 10_000]
    return counts


def _saliency(counts: Array) -> Part:
    if counts.sum(axis=1).min() < 1:
        return _absent("These recordings hold no saliency maps.")
    shares = counts / counts.sum(axis=1, keepdims=True)
    return {
        "available": True,
        "lags_ms": list(SALIENCY_LAGS_MS),
        "share_by_decile": shares.tolist(),
    }


def _apart(parts: Iterable[Array]) -> Iterator[Array]:
    for part in parts:
        yield part
        yield np.full((MAX_LAG_STEPS, *part.shape[1:]), np.nan, part.dtype)


def describe_behaviour(recordings: Iterable[Recording]) -> dict[str, Any]:
    """The pooled statistics, fit for JSON but for NaN. A part without data gives its `reason`."""
    gazes, velocities, objects, left_out = [], [], [], []
    used: list[Part] = []
    deciles, sources, people = np.zeros((len(SALIENCY_LAGS_MS), 10)), set(), set()
    for recording in one_source(recordings):
        timeline = Timeline.of(recording)
        gaze_deg = timeline.true_gaze()
        known = np.isfinite(gaze_deg[:, 0])
        if not known.any():
            left_out.append(recording.name)
            continue
        gazes.append(gaze_deg)
        velocities.append(timeline.velocity_dps)
        objects.append(
            timeline.objects if recording.objects else np.full_like(timeline.objects, np.nan)
        )
        if maps := recording.saliency:
            deciles += [
                _deciles(maps, timeline.time_s + ms / 1000, gaze_deg) for ms in SALIENCY_LAGS_MS
            ]
        sources.add(str(recording.source))
        people.add(recording.participant)
        used.append(
            {
                "name": recording.name,
                "participant": recording.participant,
                "scene": recording.scene,
                "duration_s": recording.duration_s,
                "samples": int(known.sum()),
                "foveated": recording.foveated,
                "notes": list(recording.notes),
            }
        )
    samples = sum(entry["samples"] for entry in used)
    if samples < MIN_SAMPLES:
        raise FovealError(
            "These recordings hold less than a second of valid gaze, so there is nothing to "
            "analyse. Record with --tracker; foveal inspect shows the share that is valid."
        )
    gaze_deg, velocity_dps, seen = (
        np.concatenate(list(_apart(p))) for p in (gazes, velocities, objects)
    )
    head = _head(gaze_deg, velocity_dps)
    return {
        "source": sources.pop(),
        "participants": len(people),
        "samples": samples,
        "gaze_head_spearman": head.get("spearman", [None, None]),
        "gaze": _distribution(gaze_deg),
        "saccades": _saccades(gaze_deg),
        "objects": _objects(gaze_deg, seen),
        "head": head,
        "saliency": _saliency(deciles),
        "recordings": used,
        "left_out": left_out,
    }
