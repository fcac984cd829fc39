"""Fits the gaze network to labelled images."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from foveal.trackers.webcam.examples import Examples
from foveal.trackers.webcam.network import GazeModel, Kind
from foveal.training.pretrained import fast_arithmetic
from foveal.training.webcam.networks import BatchRenorm, GazeNetwork

BATCH = 32
CHUNK = 1024
ECHOES = 2
DECAY = 0.05
SETTLING_SHARE = 0.15


@dataclass(frozen=True)
class Recipe:
    """`steps` are batches, `rate` is Adam's at its peak, and `jitter` scales the augmentation."""

    steps: int
    rate: float
    jitter: float


def usual_recipe(examples: Examples, start: Kind | GazeModel) -> Recipe:
    """Twelve passes from scratch, within limits; a fitted network needs less of everything."""
    batches = len(examples) / BATCH
    if isinstance(start, GazeModel):
        return Recipe(round(min(max(8 * batches, 150), 16_000)), 1e-3, 0.4)
    return Recipe(round(min(max(12 * batches, 500), 16_000)), 2e-3, 1.0)


def _jittered(eyes: Tensor, jitter: float) -> Tensor:
    """Crops (n, k, h, w) as slightly wrong landmarks, other light and glare would give them."""
    count, per_view, height, width = eyes.shape
    scale, stretch, turn, x, y, gamma = (torch.rand(6, count) * 2 - 1) * jitter
    across, down, turn = (0.2 * scale).exp(), (0.2 * scale + 0.08 * stretch).exp(), 0.1 * turn
    rows = [across, -turn * height / width, 0.14 * x, turn * width / height, down, 0.18 * y]
    grid = functional.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), list(eyes.shape), False)
    moved = functional.grid_sample(eyes / 255, grid, padding_mode="border", align_corners=False)
    spots = torch.randn(2 * count, per_view, 5, 7) * torch.rand(2 * count, 1, 1, 1) * jitter
    shade, glare = functional.interpolate(spots, (height, width), mode="bicubic").chunk(2)
    lit: Tensor = moved ** (0.4 * gamma).exp().view(-1, 1, 1, 1) * (0.3 * shade).exp()
    lit += 0.25 * glare.relu() * (1 - lit)
    return 255 * lit.clamp(0, 1)


def _batches(
    network: GazeNetwork, examples: Examples, jitter: float, device: torch.device
) -> Iterator[list[Tensor]]:
    """Endless batches of frozen features, gaze and contact.

    VGG costs more than the layers that learn, so each chunk's features serve several passes. A
    chunk at a time keeps memory level, whatever the number of images.
    """
    order = torch.empty(0, dtype=torch.long)
    size = min(CHUNK, math.ceil(2 * len(examples) / BATCH) * BATCH)
    while True:
        while len(order) < size:
            order = torch.cat([order, torch.randperm(len(examples))])
        chunk, order = examples[order[:size].numpy()], order[size:]
        inputs = _jittered(torch.from_numpy(chunk.eyes), jitter), torch.from_numpy(chunk.context)
        labels = [torch.tensor(c, device=device).float() for c in (chunk.gaze_deg, chunk.contact)]
        rows: list[tuple[Tensor, ...]] = []
        with torch.no_grad(), fast_arithmetic(device):
            for eyes, context in zip(*(part.to(device).split(8) for part in inputs), strict=True):
                rows += zip(*(part.split(1) for part in network.frozen(eyes, context)), strict=True)
        for _ in range(ECHOES):
            for batch in torch.randperm(size).split(BATCH):
                features = zip(*(rows[row] for row in batch.tolist()), strict=True)
                yield [*map(torch.cat, features), *(label[batch] for label in labels)]


def fit_network(
    network: GazeNetwork,
    examples: Examples,
    recipe: Recipe,
    seed: int,
    progress: Callable[[], object] = lambda: None,
) -> None:
    """Train both heads at once, in place, calling `progress` after each batch."""
    steps = recipe.steps
    torch.manual_seed(seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.train().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(learning, recipe.rate, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.05 * steps), 1 - step / steps)
    )
    batches = _batches(network, examples, recipe.jitter, device)
    for step in range(steps):
        if step == int(steps * (1 - SETTLING_SHARE)):
            # The running statistics' noise would end up as a bias of a degree or two.
            for layer in network.modules():
                if isinstance(layer, BatchRenorm):
                    layer.eval()
        *features, gaze_deg, contact = next(batches)
        with fast_arithmetic(device):
            angles_deg, logits = network.learned(features)
        loss = (angles_deg - gaze_deg).norm(dim=1).mean()
        loss += 2 * functional.binary_cross_entropy_with_logits(logits, contact)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        progress()
    network.eval().to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]
