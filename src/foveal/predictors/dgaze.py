"""DGaze and DGaze_ET (Hu, Li, Zhang, Yi, Wang and Manocha, IEEE TVCG 2020): a network a horizon."""

from functools import cache
from typing import Any

import numpy as np

from foveal.core.observation import Observation
from foveal.features.dgaze import DGazeLayout, DGazeRows, DGazeStream, DGazeTable
from foveal.features.timeline import Timeline
from foveal.geometry import Array, Gaze
from foveal.predictors.network import all_placed, bind, neighbours, placed
from foveal.predictors.weights import Card, Weights, damaged

# The activations of this many rows stay in the processor's cache.
_BATCH_ROWS = 32


def layout_of(card: Card, resting_gaze: Gaze) -> DGazeLayout:
    return DGazeLayout(card.inputs, resting_gaze if card.relative else Gaze(), card.blobs)


def run_table(session: Any, table: DGazeRows, every: int = 1) -> Array:
    """One graph's outputs (n, 2) for every so many rows."""
    rows, names = np.arange(0, len(table), every), [port.name for port in session.get_inputs()]
    batches = (table.rows(rows[i : i + _BATCH_ROWS]) for i in range(0, len(rows), _BATCH_ROWS))
    return np.vstack([session.run(None, dict(zip(names, b, strict=False)))[0] for b in batches])


class DGaze:
    """Horizons between two of the trained ones interpolate, and those beyond take the nearest."""

    def __init__(self, resting_gaze: Gaze, weights: Weights) -> None:
        self._weights = weights
        self._horizons_ms = weights.card.horizons_ms
        self._layout = layout_of(weights.card, resting_gaze)
        if not self._layout.width:
            raise damaged(weights)
        self.uses_saliency = "saliency" in weights.card.inputs
        self._stream = stream = DGazeStream(self._layout)
        self._output = np.zeros((1, 2), np.float32)
        arrays = {"sequence": stream.sequence, "saliency": stream.saliency, "gaze": self._output}
        self._runs = [bind(weights, index, arrays) for index in range(len(self._horizons_ms))]

    def observe(self, observation: Observation) -> None:
        self._stream.step(observation)

    def predict(self, horizon_ms: float) -> Gaze:
        x = y = 0.0
        for index, share in neighbours(self._horizons_ms, horizon_ms):
            self._runs[index]()
            x += self._output.item(0) * share
            y += self._output.item(1) * share
        return placed(self._layout.origin, x, y)

    def predict_timeline(self, timeline: Timeline, horizons_ms: list[float], every: int) -> Array:
        table = DGazeTable.of(timeline, self._layout)
        outputs = cache(lambda index: run_table(self._weights.sessions[index], table, every))
        return all_placed(self._layout.origin, outputs, self._horizons_ms, horizons_ms)
