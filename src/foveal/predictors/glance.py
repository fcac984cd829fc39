"""Glance: one small recurrent network for all horizons, with or without measured gaze."""

from itertools import cycle

import numpy as np

from foveal.core.observation import Observation
from foveal.features.glance import MEMORY_STRIDE, GlanceStream, glance_features
from foveal.features.timeline import Timeline
from foveal.geometry import Array, Gaze
from foveal.predictors.network import all_placed, bind, neighbours, placed
from foveal.predictors.weights import Weights

MEMORY_WIDTH = 64
_BATCH_STEPS = 1024 * MEMORY_STRIDE


def _ports(before: Array, after: Array) -> dict[str, Array]:
    return {"hidden": before[0], "cell": before[1], "next_hidden": after[0], "next_cell": after[1]}


class Glance:
    """Each observation runs the network once, and `predict` interpolates between its horizons."""

    uses_saliency = False

    def __init__(self, resting_gaze: Gaze, weights: Weights) -> None:
        self._resting = resting_gaze
        self._weights = weights
        self._horizons_ms = weights.card.horizons_ms
        self._with_gaze = "gaze" in weights.card.inputs
        self._stream = GlanceStream(resting_gaze, self._with_gaze)
        self._output = np.zeros((1, 1, 2 * len(self._horizons_ms)), np.float32)
        # A ring with one place more than the stride, so that no run writes where it reads.
        self._memory = ring = np.zeros((MEMORY_STRIDE + 1, 2, 1, 1, MEMORY_WIDTH), np.float32)
        ends = {"features": self._stream.features, "gaze": self._output}
        places = zip(np.roll(range(len(ring)), MEMORY_STRIDE), range(len(ring)), strict=True)
        self._runs = cycle([bind(weights, 0, ends | _ports(ring[i], ring[j])) for i, j in places])
        ring[:] = self._output[:] = 0

    def observe(self, observation: Observation) -> None:
        self._stream.step(observation)
        next(self._runs)()

    def predict(self, horizon_ms: float) -> Gaze:
        x = y = 0.0
        for index, share in neighbours(self._horizons_ms, horizon_ms):
            x += self._output.item(2 * index) * share
            y += self._output.item(2 * index + 1) * share
        return placed(self._resting, x, y)

    def predict_timeline(self, timeline: Timeline, horizons_ms: list[float], every: int) -> Array:
        features = glance_features(timeline, self._with_gaze)
        features = np.pad(features, [(0, -len(features) % MEMORY_STRIDE), (0, 0)])
        hidden = cell = np.zeros((1, MEMORY_STRIDE, MEMORY_WIDTH), np.float32)
        parts = []
        for start in range(0, len(features), _BATCH_STEPS):
            part = features[start : start + _BATCH_STEPS].reshape(
                -1, MEMORY_STRIDE, features.shape[1]
            )
            inputs = {"features": part, "hidden": hidden, "cell": cell}
            gaze, hidden, cell = self._weights.sessions[0].run(None, inputs)
            parts.append(gaze.reshape(-1, len(self._horizons_ms), 2))
        outputs = np.concatenate(parts)[: len(timeline) : every]
        return all_placed(self._resting, lambda i: outputs[:, i], self._horizons_ms, horizons_ms)
