"""Glance: small recurrent networks for all horizons, with or without measured gaze."""

from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import numpy as np

from foveal.core.observation import Observation
from foveal.features.glance import MEMORY_STRIDE, GlanceStream, glance_features
from foveal.features.timeline import Timeline
from foveal.geometry import Array, Gaze
from foveal.predictors.network import all_placed, bind, neighbours, placed
from foveal.predictors.weights import Weights, damaged

MEMORY_WIDTH = 64
_BATCH_STEPS = 1024 * MEMORY_STRIDE


class Glance:
    """Each observation runs the networks once; `predict` averages them and interpolates."""

    uses_saliency = False

    def __init__(self, resting_gaze: Gaze, weights: Weights) -> None:
        if not (members := len(weights.graphs)):
            raise damaged(weights)
        self._resting = resting_gaze
        self._weights = weights
        self._horizons_ms = weights.card.horizons_ms
        self._with_gaze = "gaze" in weights.card.inputs
        self._stream = GlanceStream(resting_gaze, self._with_gaze)
        self._outputs = list(np.zeros((members, 1, 1, 2 * len(self._horizons_ms)), np.float32))
        # Rings with one place more than the stride, so that no run writes where it reads.
        self._rings = np.zeros((members, MEMORY_STRIDE + 1, 2, 1, 1, MEMORY_WIDTH), np.float32)
        self._runs = cycle(list(zip(*map(self._bound, range(members)), strict=True)))
        for array in (self._rings, *self._outputs):
            array[:] = 0

    def _bound(self, member: int) -> Iterator[Callable[[], None]]:
        """A run for each place in that network's ring."""
        ring = self._rings[member]
        arrays = {"features": self._stream.features, "gaze": self._outputs[member]}
        for place in range(len(ring)):
            arrays["hidden"], arrays["cell"] = ring[place - MEMORY_STRIDE]
            arrays["next_hidden"], arrays["next_cell"] = ring[place]
            yield bind(self._weights, member, arrays)

    def observe(self, observation: Observation) -> None:
        self._stream.step(observation)
        for run in next(self._runs):
            run()

    def predict(self, horizon_ms: float) -> Gaze:
        x = y = 0.0
        for index, share in neighbours(self._horizons_ms, horizon_ms):
            for output in self._outputs:
                x += output.item(2 * index) * share
                y += output.item(2 * index + 1) * share
        return placed(self._resting, x / len(self._outputs), y / len(self._outputs))

    def predict_timeline(self, timeline: Timeline, horizons_ms: list[float], every: int) -> Array:
        features = glance_features(timeline, self._with_gaze)
        features = np.pad(features, [(0, -len(features) % MEMORY_STRIDE), (0, 0)])
        outputs = np.mean([_run(session, features) for session in self._weights.sessions], axis=0)
        gaze = outputs.reshape(len(features), -1, 2)[: len(timeline) : every]
        return all_placed(self._resting, lambda i: gaze[:, i], self._horizons_ms, horizons_ms)


def _run(session: Any, features: Array) -> Array:
    """The steps of one stride do not depend on one another, and go through as a batch."""
    hidden = cell = np.zeros((1, MEMORY_STRIDE, MEMORY_WIDTH), np.float32)
    parts = []
    for start in range(0, len(features), _BATCH_STEPS):
        part = features[start : start + _BATCH_STEPS].reshape(-1, MEMORY_STRIDE, features.shape[1])
        gaze, hidden, cell = session.run(None, {"features": part, "hidden": hidden, "cell": cell})
        parts.append(gaze)
    return np.concatenate(parts)
