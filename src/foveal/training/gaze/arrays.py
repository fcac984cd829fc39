"""Training on the DGaze authors' four `.npy` files."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.observation import GRID_HZ
from foveal.core.recording import GazeTrack, HeadTrack, ObjectTrack, Recording, SaliencyTrack
from foveal.features.dgaze import MAP_VALUES, WINDOW_STEPS
from foveal.features.salient import MAP_CELLS
from foveal.geometry import Array, Gaze, gaze_error_deg
from foveal.predictors.dgaze import run_table
from foveal.predictors.weights import Weights
from foveal.training.gaze.train import MIN_LABELS, Plan, scored, train_predictor

FILES = ("trainingX.npy", "trainingY.npy", "testX.npy", "testY.npy")
_WIDTHS = {WINDOW_STEPS * width + 2 * MAP_VALUES: width for width in (11, 13)}


@dataclass(frozen=True, eq=False)
class AuthorsRows:
    """X (n, 1702 or 1802), which stays on disk, and Y (n, 2). `inputs` pick X's columns."""

    path: Path
    x: Array
    y: Array
    inputs: Sequence[str]

    @classmethod
    def open(cls, x_path: Path, y_path: Path, inputs: Sequence[str]) -> "AuthorsRows":
        x, y = map(_numbers, (x_path, y_path))
        if x.ndim != 2 or x.shape[1] not in _WIDTHS or y.shape != (len(x), 2):
            raise FovealError(
                f"{x_path} and {y_path.name} have the shapes {x.shape} and {y.shape}. "
                "Give n rows of 1702 or 1802 inputs, and n rows of 2 labels."
            )
        if np.isfinite(y).all(axis=1).sum() < MIN_LABELS:
            raise FovealError(f"{y_path} has fewer than {MIN_LABELS} labels. Give more rows.")
        if "gaze" in inputs and _WIDTHS[x.shape[1]] != 13:
            raise FovealError(
                f"{x_path} holds no past gaze. Give rows of 1802 inputs, or leave out -et."
            )
        return cls(x_path, x, np.array(y, np.float32), inputs)

    def __len__(self) -> int:
        return len(self.x)

    def rows(self, index: Array) -> tuple[Array, Array]:
        rows = np.nan_to_num(np.array(self.x[index], np.float32), posinf=0, neginf=0)
        steps = rows[:, : -2 * MAP_VALUES].reshape(len(rows), WINDOW_STEPS, -1)
        kinds = (["gaze"] * 2 + ["head"] * 2 + ["objects"] * 9)[-steps.shape[2] :]
        return steps.compress(np.isin(kinds, self.inputs), axis=2), rows[:, -2 * MAP_VALUES :]

    def recordings(self, horizon_ms: float, resting_gaze: Gaze) -> list[Recording]:
        """The stretches whose rows follow one another at 100 Hz, for models with longer memory."""
        width, end = _WIDTHS[self.x.shape[1]], -2 * MAP_VALUES
        newest = np.array(self.x[:, end - width : end])
        follows = (self.x[1:, end - 2 * width : end - width] == newest[:-1]).all(axis=1)
        edges = [0, *np.flatnonzero(~follows) + 1, len(self)]
        parts = [slice(a, b) for a, b in pairwise(edges) if b - a >= MIN_LABELS]
        if not parts:
            raise FovealError(
                f"The rows of {self.path} are not in order of time, 10 ms apart, so only dgaze "
                "and dgaze-et can train on them. Train this model on the recordings themselves."
            )
        return [self._recording(part, newest[part], horizon_ms, resting_gaze) for part in parts]

    def _recording(
        self, part: slice, steps: Array, horizon_ms: float, resting_gaze: Gaze
    ) -> Recording:
        time_s = np.arange(len(steps)) / GRID_HZ
        gaze, gaze_s = (
            (steps[:, :2], time_s)
            if steps.shape[1] == 13
            else (self.y[part], time_s + horizon_ms / 1000)
        )
        maps = np.array(self.x[part][::25, -MAP_VALUES:]).reshape(-1, MAP_CELLS, MAP_CELLS)
        return Recording(
            name=f"{self.path.stem}-{part.start}",
            format="dgaze",
            participant=self.path.stem,
            scene="",
            duration_s=time_s[-1],
            head=HeadTrack(time_s, velocity_dps=steps[:, -11:-9]),
            gaze=GazeTrack(gaze_s, gaze_s, gaze, np.isfinite(gaze.sum(axis=1))),
            resting_gaze=resting_gaze,
            objects=ObjectTrack(time_s, steps[:, -9:].reshape(-1, 3, 3)),
            saliency=SaliencyTrack(time_s[::25], time_s[::25], maps),
        )


def _numbers(path: Path) -> Array:
    try:
        array: Array = np.lib.format.open_memmap(path, "r")
        if array.dtype.kind in "fiu":
            return array
    except ValueError:
        pass
    raise FovealError(f"{path} is not a whole .npy array of numbers. Copy or export it again.")


def find_arrays(paths: Sequence[Path]) -> list[Path] | None:
    """The four files, if these paths are them or their folder; `None` for recordings."""
    folder = paths[0] if len(paths) == 1 and (paths[0] / FILES[0]).is_file() else None
    if not folder and not any(path.suffix.lower() == ".npy" for path in paths):
        return None
    given = {path.name.lower(): path for path in (folder.iterdir() if folder else paths)}
    if any(name.lower() not in given for name in FILES) or len(paths) > len(FILES):
        raise FovealError(f"Give all of {', '.join(FILES)}, or their folder, and nothing else.")
    return [given[name.lower()] for name in FILES]


def train_on_arrays(plan: Plan, files: Sequence[Path], resume: Path | None = None) -> Weights:
    """Train on the training pair and score the test pair. Y is for the plan's one horizon."""
    if len(plan.horizons_ms) > 1:
        raise FovealError("The labels of .npy files are for one horizon. Give just that one.")
    horizon_ms = plan.horizons_ms[0] if plan.horizons_ms else 0.0
    inputs = plan.card("").inputs
    training, test = (AuthorsRows.open(files[i], files[i + 1], inputs) for i in (0, 2))
    mean = Gaze(*np.nanmean(training.y, axis=0).tolist())
    digest = hashlib.sha256(training.y.tobytes()).hexdigest()[:16]
    about: dict[str, Any] = {
        "trained_on": f"{len(training)} rows in the DGaze authors' layout (labels {digest}).",
        "relative": False,
        "limits": [
            "The arrays name no people, source or resting gaze, so no overlap can be found."
        ],
    }
    if not plan.model.startswith("dgaze"):
        weights = train_predictor(plan, training.recordings(horizon_ms, mean), resume, **about)
        weights.card.figures["validation"] = scored(weights, test.recordings(horizon_ms, mean))
        return weights
    from foveal.training.gaze.networks import recipe_for, train_dgaze_rows

    card = plan.card(**about).model_copy(
        update={"horizons_ms": [horizon_ms], "relative": False, "blobs": False}
    )
    recipe = recipe_for(plan.model, plan.start is not None, **plan.changes)
    weights = train_dgaze_rows(card, training, lambda _: training.y, recipe, plan.start, resume)
    outputs = {
        "error_deg": run_table(weights.sessions[0], test),
        "baseline_deg": np.array(mean),
    }
    weights.card.figures["validation"] = {"horizon_ms": horizon_ms, "baseline": "mean"} | {
        name: round(float(np.nanmean(gaze_error_deg(gaze, test.y))), 3)
        for name, gaze in outputs.items()
    }
    return weights
