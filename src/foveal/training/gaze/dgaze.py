"""The DGaze network as published, its export, and its training."""

import copy
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, relu

from foveal.features.dgaze import MAP_VALUES, WINDOW_STEPS, DGazeLayout, DGazeRows
from foveal.features.salient import MAP_CELLS
from foveal.geometry import Array
from foveal.training.export import network_bytes
from foveal.training.gaze.quantize import quantized
from foveal.training.gaze.recipe import Progress, Recipe, device, fit

CHANNELS = 128
POOLED_STEPS = (WINDOW_STEPS - 1) // 2
SALIENCY_CODE = 64


def _block(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(0.5)]


class DGazeNetwork(nn.Module):
    """Sequences (n, 50, width) and saliency (n, 1152) to gaze (n, 2).

    The layers have the names of the authors' checkpoints.
    """

    def __init__(self, width: int, with_saliency: bool = True) -> None:
        super().__init__()
        self.SeqCNN1D = nn.Sequential(
            nn.Conv1d(width, CHANNELS, 2),
            nn.BatchNorm1d(CHANNELS),
            nn.ReLU(),
            nn.MaxPool1d(2),
            nn.Dropout(0.5),
        )
        self.SaliencyFC = (
            nn.Sequential(*_block(2 * MAP_VALUES, SALIENCY_CODE)) if with_saliency else None
        )
        code = CHANNELS * POOLED_STEPS + SALIENCY_CODE * with_saliency
        self.PrdFC = nn.Sequential(*_block(code, 128), *_block(128, 128), nn.Linear(128, 2))

    def forward(self, sequence: Tensor, saliency: Tensor) -> Tensor:
        if self.training and sequence.is_cpu:
            code = _encode_in_training(self.SeqCNN1D[0], self.SeqCNN1D[1], sequence)
        else:
            code = self.SeqCNN1D(sequence.transpose(1, 2)).flatten(1)
        if self.SaliencyFC:
            code = torch.cat([code, self.SaliencyFC(saliency)], dim=1)
        gaze: Tensor = self.PrdFC(code)
        return gaze

    def graph(self, examples: tuple[Array, Array] | None = None) -> bytes:
        """The ONNX graph. With `examples` of its inputs, the two large products are 8-bit."""
        folded = _Folded(self.eval())
        inputs = {"sequence": torch.zeros(2, WINDOW_STEPS, folded.width)}
        if self.SaliencyFC:
            inputs["saliency"] = torch.zeros(2, 2 * MAP_VALUES)
        graph = network_bytes(folded, inputs, ["gaze"], dict.fromkeys(inputs, (0,)))
        if examples is None:
            return graph
        with torch.no_grad():
            code = folded.code(*map(torch.from_numpy, examples)).numpy()
        return quantized(graph, {"wide": code, "salient": examples[1]})


def _kernel(convolution: nn.Module) -> Tensor:
    """The convolution as a matrix (channels, 2 × width) on two steps side by side."""
    return convolution.get_parameter("weight").transpose(1, 2).flatten(1)


def _encode_in_training(convolution: nn.Module, norm: nn.Module, sequence: Tensor) -> Tensor:
    """`SeqCNN1D`, flattened, several times faster on a CPU than layer by layer.

    The batch's statistics follow from those of its few inputs, and fold into the convolution.
    """
    assert isinstance(norm, nn.BatchNorm1d) and norm.running_mean is not None
    assert norm.running_var is not None
    pairs = torch.cat([sequence[:, :-1], sequence[:, 1:]], dim=2)
    rows, kernel = pairs.flatten(0, 1), _kernel(convolution)
    mean = kernel @ rows.mean(0)
    variance = (kernel @ torch.cov(rows.T, correction=0) * kernel).sum(1).clamp(min=0)
    with torch.no_grad():
        norm.running_mean.lerp_(mean + convolution.get_parameter("bias"), 0.1)
        norm.running_var.lerp_(variance * len(rows) / (len(rows) - 1), 0.1)
    scale = norm.weight * (variance + norm.eps).rsqrt()
    even, odd = pairs[:, :-1:2], pairs[:, 1::2]
    kernel = kernel * scale[:, None]
    # max(a, b) = a + relu(b - a), whose gradient costs less.
    pooled = linear(even, kernel, norm.bias - mean * scale) + relu(linear(odd - even, kernel))
    bits = np.unpackbits(torch.randint(256, (pooled.numel() // 8,), dtype=torch.uint8).numpy())
    return (relu(pooled) * torch.from_numpy(bits + bits).view_as(pooled)).transpose(1, 2).flatten(1)


def _fold(weight: Tensor, layers: nn.Sequential, index: int) -> tuple[nn.Parameter, nn.Parameter]:
    """The matrix (inputs, outputs) and the bias of a layer together with the norm after it."""
    norm = layers[index + 1].state_dict()
    scale = norm["weight"] * (norm["running_var"] + 1e-5).rsqrt()
    bias = (layers[index].get_parameter("bias") - norm["running_mean"]) * scale + norm["bias"]
    return nn.Parameter((weight.T * scale).contiguous()), nn.Parameter(bias)


class _Folded(nn.Module):
    """A trained network rearranged for speed: plain products, with the norms folded in."""

    def __init__(self, network: DGazeNetwork) -> None:
        super().__init__()
        head, weights = network.PrdFC, network.state_dict()
        self.kernel, self.kernel_bias = _fold(_kernel(network.SeqCNN1D[0]), network.SeqCNN1D, 0)
        self.width = len(self.kernel) // 2
        by_channel, rest = weights["PrdFC.0.weight"].tensor_split([CHANNELS * POOLED_STEPS], dim=1)
        by_step = by_channel.unflatten(1, (CHANNELS, -1)).transpose(1, 2).flatten(1)
        self.wide, self.wide_bias = _fold(torch.cat([by_step, rest], dim=1), head, 0)
        self.narrow, self.narrow_bias = _fold(weights["PrdFC.4.weight"], head, 4)
        self.last = head[8]
        self.salient = None
        if network.SaliencyFC:
            self.salient, self.salient_bias = _fold(
                weights["SaliencyFC.0.weight"], network.SaliencyFC, 0
            )

    def code(self, sequence: Tensor, saliency: Tensor | None) -> Tensor:
        even, odd = (
            sequence[:, first : first + 2 * POOLED_STEPS].reshape(-1, 2 * self.width)
            for first in (0, 1)
        )
        pooled = torch.maximum(
            *(torch.addmm(self.kernel_bias, x, self.kernel) for x in (even, odd))
        )
        code = pooled.reshape(-1, CHANNELS * POOLED_STEPS)
        if self.salient is not None and saliency is not None:
            code = torch.cat([code, torch.addmm(self.salient_bias, saliency, self.salient)], dim=1)
        return relu(code)

    def forward(self, sequence: Tensor, saliency: Tensor | None = None) -> Tensor:
        hidden = relu(torch.addmm(self.wide_bias, self.code(sequence, saliency), self.wide))
        gaze: Tensor = self.last(relu(torch.addmm(self.narrow_bias, hidden, self.narrow)))
        return gaze


def _varied(
    sequence: Array,
    saliency: Array,
    labels: Array,
    layout: DGazeLayout,
    recipe: Recipe,
    random: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """A batch with the recipe's offsets, gains, mirroring and blanks."""
    count = len(labels)
    side, gains, offsets = recipe.variations(count, random)
    mirror = np.stack([side, np.ones_like(side)], axis=1)
    gains, offsets = gains * mirror, offsets * mirror
    shown = (random.random((2, count)) >= recipe.blank).astype(np.float32)
    plain = DGazeLayout(layout.inputs)
    factors = np.stack(plain.step(gains.T, mirror.T, [(*gains.T, shown[0])] * 3), axis=1)
    sequence *= factors[:, None]
    if "gaze" in layout.inputs:
        sequence[..., :2] += offsets[:, None]
    if "objects" in layout.inputs:
        for x in range(layout.width - 9, layout.width, 3):
            sequence[..., x : x + 2] += offsets[:, None] * (sequence[..., x + 2, None] > 0)
    maps = saliency.reshape(count, -1, MAP_CELLS)
    maps[side < 0] = maps[side < 0, :, ::-1]
    return sequence, saliency * shown[1][:, None], labels * gains + offsets


def train_dgaze(
    start: DGazeNetwork,
    table: DGazeRows,
    labels: Array,
    layout: DGazeLayout,
    recipe: Recipe,
    progress: Progress,
    stage: str,
) -> DGazeNetwork:
    """A copy of `start`, trained with L1 loss on the rows whose `labels` (n, 2) are known."""
    network = copy.deepcopy(start)
    known = np.flatnonzero(np.isfinite(labels).all(axis=1))
    batches = max(round(len(known) * recipe.share) // recipe.batch, 1)

    def losses(random: np.random.Generator) -> Iterator[Tensor]:
        for rows in np.split(random.permutation(known)[: batches * recipe.batch], batches):
            batch = _varied(*table.rows(rows), labels[rows], layout, recipe, random)
            sequence, saliency, gaze = (torch.from_numpy(part).to(device()) for part in batch)
            yield nn.functional.l1_loss(network(sequence, saliency), gaze)

    fit(network, losses, batches, recipe, progress, stage)
    return network
