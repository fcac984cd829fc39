"""Glance's network, and its training."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from foveal.features.glance import MEMORY_STRIDE, UNIT_DEG, glance_columns, glance_features
from foveal.features.timeline import Timeline
from foveal.geometry import Array
from foveal.predictors.glance import MEMORY_WIDTH
from foveal.training.export import network_bytes
from foveal.training.gaze.recipe import Progress, Recipe, device, fit

HORIZONS_MS = [0.0, 25.0, 50.0, 100.0, 200.0, 300.0, 500.0, 750.0, 1000.0]
RECIPE = Recipe(
    epochs=20,
    batch=32,
    one_cycle=True,
    weight_decay=0.3,
    offset_deg=2.0,
    gain=0.1,
    mirror=True,
    centre=True,
)
MIN_BATCHES = 10
WHITENING_FLOOR = 0.003


class Design(NamedTuple):
    """Head motion alone says little about gaze, so that network needs more restraint."""

    width: int
    input_noise: float
    dropout: float
    sequence_steps: int


HEAD_ONLY, TRACKED = Design(96, 0.05, 0.2, 48), Design(128, 0.02, 0.1, 24)


class GlanceNetwork(nn.Module):
    """Features (time, batch, columns) to gaze (time, batch, horizons × 2), and the next memory.

    With measured gaze, which is the last two columns, it learns the change from that. Objects only
    pull on the estimate made without them, and the less the further they are from it.
    """

    centre: Tensor
    whitening: Tensor

    def __init__(self, with_gaze: bool) -> None:
        super().__init__()
        names = glance_columns(with_gaze)
        columns, self._objects = len(names), names.index("object_x")
        self.register_buffer("centre", torch.zeros(columns))
        self.register_buffer("whitening", torch.eye(columns))
        self.design = design = TRACKED if with_gaze else HEAD_ONLY
        width = design.width
        self.encoder = nn.Linear(columns, width)
        self.memory = nn.LSTM(width, MEMORY_WIDTH)
        self.decoder = nn.Sequential(
            nn.Dropout(design.dropout),
            nn.Linear(width + MEMORY_WIDTH, width),
            nn.SiLU(),
            nn.Linear(width, 2 * len(HORIZONS_MS) + 3),
        )
        each_horizon = torch.eye(2).repeat(1, len(HORIZONS_MS))
        self.carry = nn.Parameter(each_horizon.clone()) if with_gaze else None
        self.nearness = nn.Parameter(torch.zeros(3))
        self.falloff = nn.Parameter(torch.zeros(()))
        self.pull = nn.Parameter(each_horizon / 4)

    def whiten_for(self, features: Tensor) -> None:
        """Averages over neighbouring spans are nearly equal, and learning needs them told apart."""
        objects = features[:, self._objects : self._objects + 12]
        self.pull.data *= objects.any()
        objects.zero_()
        scale = features.std(0).clamp(min=0.1)
        variances, axes = torch.linalg.eigh(torch.cov((features / scale).double().T))
        whitening = axes / (variances.clamp(min=0) + WHITENING_FLOOR).sqrt() @ axes.T
        # What never varied cannot be learned from, so it must have no effect later.
        varied = features.std(0) > 1e-6
        self.centre, self.whitening = (
            features.mean(0),
            whitening.float() * (varied / scale)[:, None],
        )

    def forward(self, features: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, ...]:
        if self.training:
            white = (features - self.centre) @ self.whitening
            encoded = self.encoder(white + self.design.input_noise * torch.randn_like(white[0]))
        else:  # one product, which the export works out beforehand
            weight = self.whitening @ self.encoder.weight.T
            encoded = features @ weight + (self.encoder.bias - self.centre @ weight)
        encoded = nn.functional.silu(encoded)
        remember = self._onnx_memory if torch.onnx.is_in_onnx_export() else self.memory
        remembered, (hidden, cell) = remember(encoded, (hidden, cell))
        decoded = self.decoder(torch.cat([encoded, remembered], dim=-1))
        gaze, interest = decoded[..., :-3], decoded[..., -3:]
        if self.carry is not None:
            gaze = gaze + features[..., -2:] @ self.carry
        first = self._objects
        places, seen, near = (
            features[..., first + a : first + b] for a, b in ((0, 6), (6, 9), (9, 12))
        )
        towards = places.unflatten(-1, (3, 2)) - gaze[..., None, :2]
        interest = interest + near * self.nearness - (towards**2).sum(-1) * self.falloff.exp()
        pulled = (towards * (interest.sigmoid() * seen)[..., None]).sum(-2) @ self.pull
        return (gaze + pulled) * UNIT_DEG, hidden, cell

    def _onnx_memory(self, steps: Tensor, state: tuple[Tensor, ...]) -> tuple[Tensor, list[Tensor]]:
        """`memory` as ONNX's own operator, since torch's export fixes the number of steps."""

        def gates(tensor: Tensor) -> Tensor:
            return torch.cat([tensor.unflatten(0, (4, -1))[gate] for gate in (0, 3, 1, 2)])[None]

        weight, recurrent, *biases = map(gates, self.memory.parameters())
        remembered, *after = torch.onnx.ops.symbolic_multi_out(
            "LSTM",
            [steps, weight, recurrent, torch.cat(biases, dim=1), None, *state],
            {"hidden_size": MEMORY_WIDTH},
            dtypes=[torch.float32] * 3,
            shapes=[(steps.shape[0], *state[0].shape), state[0].shape, state[0].shape],
        )
        return remembered.squeeze(1), after

    def graph(self) -> bytes:
        memory = {name: torch.zeros(1, 2, MEMORY_WIDTH) for name in ("hidden", "cell")}
        inputs = {"features": torch.zeros(3, 2, len(self.centre)), **memory}
        free_axes = {"features": (0, 1), "hidden": (1,), "cell": (1,)}
        return network_bytes(self, inputs, ["gaze", "next_hidden", "next_cell"], free_axes)


class _Examples:
    """Random stretches of the recordings, varied as the recipe says."""

    def __init__(self, timelines: Sequence[Timeline], with_gaze: bool, recipe: Recipe) -> None:
        self._recipe = recipe
        self.features = np.concatenate([glance_features(t, with_gaze) for t in timelines])
        self._labels = np.concatenate([
            np.stack([t.true_gaze(h) - t.resting_gaze for h in HORIZONS_MS], 1, dtype=np.float32)
            for t in timelines
        ])  # fmt: skip
        ends = np.cumsum([len(t) for t in timelines])
        self._last = np.repeat(ends - 1, np.diff(ends, prepend=0))
        self._starts = np.flatnonzero(np.isfinite(self._labels[:, 0, 0]))
        names = np.array(glance_columns(with_gaze))
        self.sides = np.where(np.strings.endswith(names, "_x"), -1, 1).astype(np.float32)
        self._objects = np.flatnonzero(np.strings.startswith(names, "object"))
        self._seen = np.flatnonzero(names == "object_seen")
        self._axes = [
            [np.flatnonzero(names == f"{kind}_{axis}") for kind in ("object", "gaze", "gaze_step")]
            for axis in "xy"
        ]

    def __len__(self) -> int:
        return len(self._starts)

    def batch(self, length: int, random: np.random.Generator) -> tuple[Array, Array]:
        """Features (time, batch, columns) and labels (time, batch, horizons, 2), NaN if unknown."""
        count = self._recipe.batch
        starts = random.choice(self._starts, count)
        steps = starts + MEMORY_STRIDE * np.arange(length)[:, None]
        within = np.minimum(steps, self._last[starts])
        features, labels = self.features[within], self._labels[within]
        labels[steps > within] = np.nan
        side, gains, offsets = self._recipe.variations(count, random)
        shown = random.random((count, 1)) >= self._recipe.blank
        features[..., self._objects] *= shown
        for axis, (objects, gaze, gaze_steps) in enumerate(self._axes):
            gain, offset = gains[:, [axis]], offsets[:, [axis]] / UNIT_DEG
            features[..., np.r_[objects, gaze, gaze_steps]] *= gain
            features[..., objects] += features[..., self._seen] * offset
            features[..., gaze] += offset
        labels = labels * gains[:, None] + offsets[:, None]
        features[:, side < 0] *= self.sides
        labels[..., 0] *= side[:, None]
        return features, labels


def train_glance(
    network: GlanceNetwork,
    timelines: Sequence[Timeline],
    recipe: Recipe,
    progress: Progress,
    fresh: bool,
) -> None:
    """Minimise the distance to the true gaze, most of all at the short horizons of rendering."""
    examples = _Examples(timelines, network.carry is not None, recipe)
    if fresh:
        sample = examples.features[:: max(len(examples.features) // 100_000, 1)]
        network.whiten_for(torch.from_numpy(np.vstack([sample, sample * examples.sides])))
    length = network.design.sequence_steps
    batch_steps = recipe.batch * length * MEMORY_STRIDE
    batches = max(round(len(examples) * recipe.share / batch_steps), MIN_BATCHES)
    importance = 1 / (1 + (torch.tensor(HORIZONS_MS, device=device()) / 200) ** 2)
    memory = torch.zeros(1, recipe.batch, MEMORY_WIDTH, device=device())

    def losses(random: np.random.Generator) -> Iterator[Tensor]:
        for _ in range(batches):
            features, labels = (
                torch.from_numpy(a).to(device()) for a in examples.batch(length, random)
            )
            misses = network(features, memory, memory)[0].view_as(labels) - labels.nan_to_num()
            weights = importance * labels[..., 0].isfinite()
            distances = (misses[..., 0] ** 2 + misses[..., 1] ** 2 + 1e-4).sqrt()
            yield (distances * weights).sum() / weights.sum()

    fit(network, losses, batches, recipe, progress, "glance")
