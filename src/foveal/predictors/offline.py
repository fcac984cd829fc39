"""Any predictor's output for a whole recording."""

import numpy as np

from foveal.core.observation import FollowsGaze, Predictor
from foveal.features.timeline import Timeline
from foveal.geometry import Array


def predictions(
    predictor: Predictor, timeline: Timeline, horizons_ms: list[float], every: int = 1
) -> Array:
    """What a fresh predictor says at `every` so many steps, as (horizons, steps, 2).

    One with `predict_timeline` does it at once, and any other as in the live loop.
    """
    if at_once := getattr(predictor, "predict_timeline", None):
        gaze: Array = at_once(timeline, horizons_ms, every)
        return gaze
    follower = predictor if isinstance(predictor, FollowsGaze) else None
    newest, arrived = timeline.gaze_index.tolist(), 0
    values: list[float] = []
    for step, observation in enumerate(timeline.observations()):
        predictor.observe(observation)
        while follower and arrived <= newest[step]:
            follower.observe_gaze(timeline.gaze_sample(arrived))
            arrived += 1
        if step % every == 0:
            for horizon_ms in horizons_ms:
                values += predictor.predict(horizon_ms)
    return np.reshape(values, (-1, len(horizons_ms), 2)).swapaxes(0, 1)
