"""Invented animals and saliency for real recordings that have neither. Head and gaze stay real."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from foveal.core.observation import GRID_HZ, SALIENCY_PERIOD_S
from foveal.core.recording import ObjectTrack, Recording, SaliencyTrack
from foveal.features.salient import blobs
from foveal.features.timeline import Timeline
from foveal.geometry import Array

# The DGaze paper's reaction times, and shares of 0 to 3 animals. Those left in view when the head
# has turned follow its Table 1.
LEAD_STEPS = (23, 28)
COUNT_SHARES = (0.04, 0.365, 0.245, 0.35)
# These three give the `object` baseline the paper's 1.32 times the error of `mean`.
EPISODE_STEPS = (50, 120)
SMOOTHING_STEPS = 30
SCATTER_DEG = 5.2
STRAY_STEPS = (100, 400)
FIELD_DEG = 50.0


def with_animals(recording: Recording, random: np.random.Generator) -> Recording:
    """In half the episodes the nearest animal leads the gaze; all others are unrelated to it.

    They keep to the world, not to the head, and followed or not they move alike.
    """
    timeline = Timeline.of(recording)
    steps, head = np.arange(len(timeline)), _head_deg(timeline)
    looked_at = gaussian_filter1d(head + timeline.last_gaze()[0], SMOOTHING_STEPS, axis=0)
    leader = np.take_along_axis(looked_at, np.minimum(steps[:, None] + LEAD_STEPS, steps[-1]), 0)
    episode, start = _episodes(len(steps), EPISODE_STEPS, random)
    count = episode[-1] + 1
    # An unrelated animal moves as the gaze did at another time, and mostly more slowly.
    borrowed = random.integers(len(steps), size=(count, 3))[episode]
    moved = leader[np.minimum(borrowed + (steps - start)[:, None], steps[-1])] - leader[borrowed]
    pace = random.random((count, 3, 1))[episode] ** 3
    scatter = random.standard_t(4, (count, 3, 2))[episode] * SCATTER_DEG * [[1], [3], [3]]
    anchor = head[np.minimum(start + EPISODE_STEPS[0] // 2, steps[-1])] + recording.resting_gaze
    places = anchor[:, None] + scatter + moved * pace
    followed = (random.random(count) < 0.5)[episode]
    places[followed, 0] = (leader + random.normal(0, SCATTER_DEG, (count, 2))[episode])[followed]
    return _with_objects(recording, places - head[:, None], episode, random)


def with_strays(recording: Recording, random: np.random.Generator) -> Recording:
    """Animals anywhere in view that nobody looks at. Some keep to the world, some to the head."""
    head = _head_deg(Timeline.of(recording))
    episode, start = _episodes(len(head), STRAY_STEPS, random)
    shape = (episode[-1] + 1, 3, 2)
    since_s = (np.arange(len(head)) - start)[:, None, None] / GRID_HZ
    places = (
        random.uniform(-1, 1, shape)[episode] * (40, 30)
        + random.normal(0, 4, shape)[episode] * since_s
    )
    in_world = (random.random((shape[0], 1)) < 0.7)[episode]
    return _with_objects(
        recording, places - ((head - head[start]) * in_world)[:, None], episode, random
    )


def with_unrelated_saliency(recording: Recording, random: np.random.Generator) -> Recording:
    """Blobs that have nothing to do with the gaze, and move every few maps."""
    time_s = np.arange(0, recording.duration_s, SALIENCY_PERIOD_S)
    positions = random.normal(0, 15, (len(time_s) + 1, 2)).clip(-34, 34)
    held = np.cumsum(random.random(len(time_s)) < 0.4)
    return replace(recording, saliency=SaliencyTrack(time_s, time_s, blobs(positions[held])))


def _head_deg(timeline: Timeline) -> Array:
    turned: Array = np.cumsum(timeline.velocity_dps, axis=0) / GRID_HZ
    return turned


def _episodes(
    steps: int, lengths: tuple[int, int], random: np.random.Generator
) -> tuple[Array, Array]:
    """Each step's episode, and the step at which that began."""
    starts = np.cumsum([0, *random.integers(*lengths, steps // lengths[0])])
    episode = np.searchsorted(starts, np.arange(steps), side="right") - 1
    return episode, starts[episode]


def _with_objects(
    recording: Recording, places_deg: Array, episode: Array, random: np.random.Generator
) -> Recording:
    """Gives head-relative places (n, 3, 2) their distances, and keeps those that are in view."""
    count = episode[-1] + 1
    distance_m = np.sort(random.lognormal(2.2, 0.7, (count, 3)), axis=1)[episode]
    present = np.arange(3) < random.choice(4, (count, 1), p=COUNT_SHARES)[episode]
    seen = present & (np.abs(places_deg) < FIELD_DEG).all(axis=2)
    objects = (np.dstack([places_deg, distance_m]) * seen[..., None]).astype(np.float32)
    nearest_first = np.take_along_axis(objects, np.argsort(~seen, kind="stable")[..., None], 1)
    return replace(recording, objects=ObjectTrack(np.arange(len(objects)) / GRID_HZ, nearest_first))
