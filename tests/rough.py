"""Recordings with the faults of real ones, and the same data fed to a predictor as if live."""

from dataclasses import replace

import numpy as np

from foveal.core.frame import HeadSample
from foveal.core.gaze import GazeSample
from foveal.core.observation import Saliency
from foveal.core.recording import HeadTrack
from foveal.features.observer import Observer
from foveal.features.timeline import Timeline
from foveal.geometry import Gaze, Pose
from foveal.predictors.offline import predictions
from foveal.predictors.registry import make_predictor
from foveal.simulation.recording import simulate_recording


def rough_recording(seed=0):
    """Eight seconds with uneven times, a gap, NaN, a recentring, and gaze that is lost a while."""
    clean, random = simulate_recording(8, seed, saliency=True), np.random.default_rng(seed)
    head, gaze = clean.head, clean.gaze
    time_s = head.time_s + random.uniform(0, 0.009, len(head.time_s))
    positions = head.positions + np.cumsum(random.normal(0, 0.001, head.positions.shape), axis=0)
    positions[300:] += 2
    positions[400:404] = np.nan
    kept = (random.random(len(time_s)) < 0.7) & ~((time_s > 2) & (time_s < 2.4))
    time_s[0], kept[[0, 300]] = 0, True
    continuous = np.arange(len(time_s)) != 300
    gaze_deg = gaze.gaze_deg.copy()
    gaze_deg[100:103] = np.nan
    return replace(
        clean,
        head=HeadTrack(time_s[kept], positions[kept], head.orientations[kept], continuous[kept]),
        gaze=replace(
            gaze,
            gaze_deg=gaze_deg,
            arrival_s=gaze.time_s + 0.013,
            valid=gaze.valid & ~((gaze.time_s > 5) & (gaze.time_s < 6)),
        ),
    )


def cut(recording, end_s):
    """The recording as it stood at `end_s`."""

    def shortened(track):
        kept = getattr(track, "arrival_s", track.time_s) <= end_s
        arrays = {k: v[kept] for k, v in vars(track).items() if isinstance(v, np.ndarray)}
        return replace(track, **arrays)

    tracks = {n: shortened(getattr(recording, n)) for n in ("head", "gaze", "objects", "saliency")}
    return replace(recording, duration_s=end_s, **tracks)


def live_observations(recording, frame_hz=90):
    """Through the live loop's observer, with each frame bringing what has arrived."""
    head, gaze, maps = recording.head, recording.gaze, recording.saliency
    poses = map(Pose, map(tuple, head.positions.tolist()), map(tuple, head.orientations.tolist()))
    places = map(Gaze._make, gaze.gaze_deg.tolist())
    streams = [
        (head.time_s, list(map(HeadSample, head.time_s.tolist(), poses, head.continuous))),
        (gaze.arrival_s, list(map(GazeSample, gaze.time_s, gaze.arrival_s, places, gaze.valid))),
        (maps.arrival_s, list(map(Saliency, maps.time_s, maps.arrival_s, maps.maps))),
    ]
    observer, observations, before_s = Observer(), [], -1.0
    for now_s in np.arange(recording.duration_s * frame_hz + 1) / frame_hz:
        observer.feed(
            *(s[slice(*at.searchsorted([before_s, now_s + 1e-9], "right"))] for at, s in streams)
        )
        observations += observer.due(now_s, lambda t, _: recording.objects.objects[round(t * 100)])
        before_s = now_s + 1e-9
    return observations


def streamed(spec, observations, resting_gaze, horizon_ms=0.0):
    predictor = make_predictor(spec, resting_gaze)
    return np.array([predictor.observe(o) or predictor.predict(horizon_ms) for o in observations])


def batch(spec, recording, horizon_ms=0.0):
    predictor = make_predictor(spec, recording.resting_gaze)
    return predictions(predictor, Timeline.of(recording), [horizon_ms])[0]
