"""A whole simulated recording at once, for tests and benchmarks."""

import numpy as np

from foveal.core.gaze import GazeSource
from foveal.core.headset import EYE_HEIGHT_M, headset_profile
from foveal.core.observation import GRID_HZ, SALIENCY_FIELD_DEG, SALIENCY_PERIOD_S
from foveal.core.recording import GazeTrack, HeadTrack, ObjectTrack, Recording, SaliencyTrack
from foveal.geometry import Array, look_rotation
from foveal.simulation.behaviour import (
    BLINK_S,
    FOLLOWING,
    HEAD_COUPLING_S,
    REACH_DEG,
    REACTION_MS,
    blink_gaps_s,
    plan_fixations,
)

# The shares of time with 0, 1, 2 and 3 animals in view, from the DGaze paper's Table 1.
COUNT_SHARES = (0.051, 0.371, 0.254, 0.324)


def simulate_recording(
    duration_s: float = 60.0,
    seed: int = 0,
    *,
    participant: str = "simulated",
    following: float = FOLLOWING,
    reaction_ms: tuple[float, float] = REACTION_MS,
    head_lag_ms: float = 0.0,
    noise_deg: float = 0.1,
    blinks_per_min: float = 12.0,
    saliency: bool = False,
) -> Recording:
    """Head poses, three animals and gaze at 100 Hz, marked as simulated.

    For the share `following` of the time, gaze is where an animal was `reaction_ms` (x, y) before.
    For the rest it leans with the head's velocity of `head_lag_ms` before. With `saliency`, there
    are maps with a blob at the nearest animal.
    """
    rng = np.random.default_rng(seed)
    time_s = np.arange(max(2, round(duration_s * GRID_HZ) + 1)) / GRID_HZ
    head_deg = _wander(rng, time_s, 5.0, (50, 5)) + _wander(rng, time_s, 0.9, (14, 5))
    velocity_dps = np.gradient(head_deg, 1 / GRID_HZ, axis=0)
    # The head turns towards the animals, as late as the eyes do.
    turns_dps = [velocity_dps[_earlier(time_s, head_lag_ms - reaction_ms[a]), a] for a in (0, 1)]
    objects = _objects(rng, time_s, 0.1 * np.stack(turns_dps, axis=-1))
    rest = headset_profile("vive").resting_gaze

    plan = plan_fixations(rng, int(duration_s / 2) + 10, following)
    fixation = np.searchsorted(np.cumsum(plan.duration_s), time_s) % len(plan.duration_s)
    rank = plan.followed[fixation]
    gaze_deg = np.empty((len(time_s), 2))
    for axis in (0, 1):
        seen = _earlier(time_s, reaction_ms[axis])
        animal = objects[seen, rank]
        lean_deg = HEAD_COUPLING_S[axis] * velocity_dps[_earlier(time_s, head_lag_ms), axis]
        aim_deg = np.where(
            (rank >= 0) & (animal[:, 2] > 0),
            animal[:, axis] + plan.offset_deg[fixation, axis],
            rest[axis] + plan.free_deg[fixation, axis] + lean_deg,
        )
        # A centred window makes each step a 30 ms saccade, and adds no lag.
        gaze_deg[:, axis] = np.convolve(np.pad(aim_deg, 1, "edge"), (0.25, 0.5, 0.25), "valid")
    gaze_deg = gaze_deg.clip(-REACH_DEG, REACH_DEG) + rng.normal(0, noise_deg, gaze_deg.shape)

    gaps_s = blink_gaps_s(rng, int(duration_s * blinks_per_min / 30) + 10, blinks_per_min)
    blinks_s = np.concatenate([[-np.inf], np.cumsum(gaps_s)])
    valid = time_s - blinks_s[np.searchsorted(blinks_s, time_s) - 1] > BLINK_S
    head = HeadTrack(
        time_s,
        np.tile((0.0, EYE_HEIGHT_M, 0.0), (len(time_s), 1)),
        look_rotation(head_deg[:, 0], head_deg[:, 1]),
        np.ones(len(time_s), bool),
    )
    return Recording(
        name=f"{participant}-{seed}",
        format="simulated",
        participant=participant,
        scene="simulated",
        duration_s=float(time_s[-1]),
        head=head,
        gaze=GazeTrack(time_s, time_s, gaze_deg, valid),
        resting_gaze=rest,
        source=GazeSource.SIMULATED,
        objects=ObjectTrack(time_s, objects),
        saliency=_saliency(time_s, objects) if saliency else None,
    )


def _earlier(time_s: Array, lag_ms: float) -> Array:
    return (np.arange(len(time_s)) - round(lag_ms * GRID_HZ / 1000)).clip(0, len(time_s) - 1)


def _wander(
    rng: np.random.Generator, time_s: Array, period_s: float, spread: tuple[float, ...]
) -> Array:
    """(n, len(spread)) curves that ease from one random value to the next."""
    share, knot = np.modf(time_s / period_s + rng.random())
    values = rng.normal(0, spread, (int(knot[-1]) + 2, len(spread)))
    index, ease = knot.astype(np.intp), share * share * (3 - 2 * share)
    curves: Array = values[index] + np.diff(values, axis=0)[index] * ease[:, None]
    return curves


def _objects(rng: np.random.Generator, time_s: Array, shared_deg: Array) -> Array:
    objects = np.empty((len(time_s), 3, 3), np.float32)
    for rank in range(3):
        path = _wander(rng, time_s, 1.3 + 0.4 * rank, (10 + 4 * rank, 5, 0.6))
        darts_deg = _wander(rng, time_s, 0.2, (2.0, 1.5))
        objects[:, rank, :2] = path[:, :2] + darts_deg + shared_deg + (0, -4)
        objects[:, rank, 2] = 4 + 4 * rank + path[:, 2].clip(-1.9, 1.9)
    spell = (time_s / 4).astype(np.intp)
    counts = rng.choice(4, spell[-1] + 1, p=COUNT_SHARES)[spell]
    objects[np.arange(3) >= counts[:, None]] = 0
    return objects


def _saliency(time_s: Array, objects: Array) -> SaliencyTrack:
    every = round(SALIENCY_PERIOD_S * GRID_HZ)
    nearest = np.tan(np.radians(objects[::every, 0, :2])) / np.tan(np.radians(SALIENCY_FIELD_DEG))
    cells = (np.arange(24, dtype=np.float32) - 11.5) / 12
    across = np.exp(-(((cells - nearest[:, :1]) / 0.25) ** 2))
    down = np.exp(-(((cells + nearest[:, 1:]) / 0.25) ** 2))
    maps = (down[:, :, None] * across[:, None, :]).astype(np.float32)
    return SaliencyTrack(time_s[::every], time_s[::every], maps)
