"""DGaze's inputs: 50 steps of gaze, head velocity and objects, and the last two saliency maps."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from foveal.core.observation import Observation, Saliency
from foveal.features.last_gaze import LastGaze
from foveal.features.salient import MAP_CELLS, blobs, salient_positions_deg
from foveal.features.timeline import Timeline
from foveal.geometry import Array, Gaze

WINDOW_STEPS = 50
MAP_VALUES = MAP_CELLS**2
STEP_WIDTHS = {"gaze": 2, "head": 2, "objects": 9}


@dataclass(frozen=True)
class DGazeLayout:
    """Which of gaze, head, objects and saliency a network takes, and in what form.

    Gaze and objects are measured from `origin`. With `blobs`, each map is reduced to one blob at
    its most salient position.
    """

    inputs: Collection[str]
    origin: Gaze = Gaze()  # noqa: RUF009
    blobs: bool = False

    @property
    def width(self) -> int:
        return sum(width for name, width in STEP_WIDTHS.items() if name in self.inputs)

    def step(self, gaze: Any, velocity: Any, objects: Any) -> list[Any]:
        """One step's values, from components that are floats or arrays."""
        origin_x, origin_y = self.origin
        row = [gaze[0] - origin_x, gaze[1] - origin_y] if "gaze" in self.inputs else []
        if "head" in self.inputs:
            row.extend(velocity)
        if "objects" in self.inputs:
            for x, y, distance_m in objects:
                seen = distance_m > 0
                row += (x - origin_x) * seen, (y - origin_y) * seen, distance_m
        return row

    def flat_maps(self, maps: Array) -> Array:
        """Maps (..., 24, 24) as the network takes them, (..., 576)."""
        maps = np.nan_to_num(maps, posinf=0, neginf=0)
        shown = blobs(salient_positions_deg(maps)) if self.blobs else maps
        return shown.reshape(*maps.shape[:-2], MAP_VALUES).astype(np.float32)


class DGazeStream:
    """Keeps the live inputs in place: `sequence` (1, 50, width) and `saliency` (1, 1152)."""

    def __init__(self, layout: DGazeLayout) -> None:
        self._layout = layout
        self.sequence = np.zeros((1, WINDOW_STEPS, layout.width), np.float32)
        self.saliency = np.zeros((1, 2 * MAP_VALUES), np.float32)
        flat = self.sequence.reshape(-1)
        self._older, self._newer = flat[: -layout.width], flat[layout.width :]
        self._newest = self.sequence[0, -1]
        self._last = LastGaze(layout.origin)
        self._map: Saliency | None = None

    def step(self, observation: Observation) -> None:
        self._last.step(observation)
        row = self._layout.step(
            self._last.gaze, observation.head_velocity_dps, observation.objects.tolist()
        )
        self._older[:] = self._newer
        self._newest[:] = row if math.isfinite(sum(row)) else 0
        if observation.saliency is not self._map and observation.saliency:
            self._map = observation.saliency
            maps = self.saliency.reshape(2, -1)
            maps[0], maps[1] = maps[1], self._layout.flat_maps(self._map.map)


class DGazeRows(Protocol):
    def __len__(self) -> int: ...

    def rows(self, index: Array) -> tuple[Array, Array]:
        """Those rows' sequences (n, 50, width) and saliency (n, 1152), oldest first."""


@dataclass(frozen=True, eq=False)
class DGazeTable:
    """The inputs of many steps, stored without the overlap of their windows.

    Row i has the window `steps[starts[i] : starts[i] + 50]` and the two `maps` at `pairs[i]`.
    """

    steps: Array
    starts: Array
    maps: Array
    pairs: Array

    @classmethod
    def of(cls, timeline: Timeline, layout: DGazeLayout) -> "DGazeTable":
        """A row for each step. Time before the recording, and a missing map, are zeros."""
        gaze, age_s = timeline.last_gaze()
        gaze[np.isinf(age_s)] = layout.origin
        columns = layout.step(gaze.T, timeline.velocity_dps.T, timeline.objects.transpose(1, 2, 0))
        steps = np.zeros((WINDOW_STEPS - 1 + len(timeline), layout.width), np.float32)
        steps[WINDOW_STEPS - 1 :] = np.stack(columns, axis=1)
        maps, newest = np.zeros((1, MAP_VALUES), np.float32), np.zeros(len(timeline), int)
        if timeline.saliency and "saliency" in layout.inputs:
            changed = np.diff(timeline.saliency_index, prepend=-1) > 0
            shown = timeline.saliency.maps[timeline.saliency_index[changed]]
            maps, newest = np.vstack([maps, layout.flat_maps(shown)]), np.cumsum(changed)
        pairs = np.stack([np.maximum(newest - 1, 0), newest], axis=1)
        return cls(steps, np.arange(len(timeline)), maps, pairs)

    @classmethod
    def joined(cls, tables: Sequence["DGazeTable"]) -> "DGazeTable":
        steps = np.cumsum([0] + [len(table.steps) for table in tables])
        maps = np.cumsum([0] + [len(table.maps) for table in tables])
        return cls(
            np.vstack([table.steps for table in tables]),
            np.hstack([table.starts + steps[i] for i, table in enumerate(tables)]),
            np.vstack([table.maps for table in tables]),
            np.vstack([table.pairs + maps[i] for i, table in enumerate(tables)]),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def rows(self, index: Array) -> tuple[Array, Array]:
        windows = sliding_window_view(self.steps, WINDOW_STEPS, axis=0).swapaxes(1, 2)
        saliency = self.maps.take(self.pairs[index], axis=0).reshape(-1, 2 * MAP_VALUES)
        return np.ascontiguousarray(windows[self.starts[index]]), saliency


def authors_rows(timeline: Timeline, steps: Array, gaze: bool = False) -> Array:
    """Rows of the DGaze authors' X arrays at these steps: 1,702 values, or 1,802 with `gaze`."""
    layout = DGazeLayout(["gaze"] * gaze + ["head", "objects", "saliency"])
    sequence, saliency = DGazeTable.of(timeline, layout).rows(steps)
    return np.hstack([sequence.reshape(-1, WINDOW_STEPS * layout.width), saliency])
