"""How a network is trained, and the loop that follows it."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from foveal.core.errors import FovealError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """The defaults are the DGaze paper's.

    An epoch takes each sample once, or a random `share` of them. The rate falls to a tenth every
    five epochs, or with `one_cycle` rises briefly and then falls smoothly. With `chain_epochs`,
    each DGaze horizon after the first starts from the one before, and trains for that long.

    Each example's gaze and objects get a random offset and gain. `mirror` swaps left and right in
    half of them, and `blank` is the share that is shown no objects, and the share shown no
    saliency. With `centre`, each person's gaze is measured from their own mean, so that a network
    has no reason to learn who is who.
    """

    epochs: int = 30
    batch: int = 64
    rate: float = 1e-2
    one_cycle: bool = False
    weight_decay: float = 0.0
    share: float = 1.0
    chain_epochs: int = 0
    offset_deg: float = 0.0
    gain: float = 0.0
    mirror: bool = False
    blank: float = 0.0
    centre: bool = False
    seed: int = 0

    def variations(self, count: int, random: np.random.Generator) -> tuple[Any, Any, Any]:
        """Random mirror signs (count,), and gains and offsets in degrees (count, 2)."""
        side = np.where(self.mirror & (random.random(count) < 0.5), -1, 1)
        gains = np.exp(random.normal(0, self.gain, (count, 2)))
        offsets = random.normal(0, self.offset_deg, (count, 2))
        return side.astype(np.float32), gains.astype(np.float32), offsets.astype(np.float32)


@dataclass
class Progress:
    """What has been trained so far. With a `path` it is kept there after each epoch.

    `job` describes the data and the recipe: progress on any other job is not taken up.
    """

    job: str = ""
    path: Path | None = None
    stages: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.job = hashlib.sha256(self.job.encode()).hexdigest()
        if not (self.path and self.path.exists()):
            return
        try:
            job, self.stages = torch.load(self.path, "cpu", weights_only=True)
        except Exception:  # a damaged file fails in any of the unpickler's ways
            job = None
        if job != self.job:
            raise FovealError(
                f"{self.path} is left from training on other data or with other settings. Repeat "
                "that command to finish it, or delete the file to start afresh."
            )
        log.info("Resuming from %s.", self.path)

    def keep(self, stage: str, **state: Any) -> None:
        self.stages[stage] = state
        if self.path:
            unfinished = self.path.with_name(self.path.name + ".part")
            torch.save((self.job, self.stages), unfinished)
            unfinished.replace(self.path)


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Adam's averages for idle weights fade into numbers that many processors handle slowly."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def fit(
    network: torch.nn.Module,
    losses: Callable[[np.random.Generator], Iterator[torch.Tensor]],
    batches: int,
    recipe: Recipe,
    progress: Progress,
    stage: str,
) -> None:
    """Train with Adam. `losses` yields one epoch's `batches` losses.

    Each epoch is seeded on its own, so that a resumed run ends where an unbroken one would.
    """
    network.to(device()).train()
    optimizer = torch.optim.AdamW(
        network.parameters(), weight_decay=recipe.weight_decay, fused=True
    )
    done = 0
    if state := progress.stages.get(stage):
        done = state["epochs"]
        network.load_state_dict(state["network"])
        optimizer.load_state_dict(state["optimizer"])
    total = recipe.epochs * batches
    bar = tqdm(desc=stage, total=total, initial=done * batches, unit="batch", disable=None)
    with bar, _without_denormals():
        for epoch in range(done, recipe.epochs):
            random = np.random.default_rng([recipe.seed, epoch, *stage.encode()])
            torch.manual_seed(int(random.integers(2**32)))
            summed = torch.zeros((), device=device())
            for batch, loss in enumerate(losses(random)):
                along = (epoch * batches + batch + 0.5) / total
                cycle = min(along * 20, (1 + np.cos(np.pi * along)) / 2)
                factor = cycle if recipe.one_cycle else 0.1 ** (epoch // 5)
                optimizer.param_groups[0]["lr"] = recipe.rate * float(factor)
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                summed += loss.detach()
                bar.update()
            mean = summed.item() / batches
            if not np.isfinite(mean):
                raise FovealError(f"Training {stage} diverged. Lower the --learning-rate.")
            bar.set_postfix(epoch=epoch + 1, loss=mean)
            if bar.disable:
                log.info("%s: epoch %d of %d, loss %.3f", stage, epoch + 1, recipe.epochs, mean)
            weights = {name: value.clone() for name, value in network.state_dict().items()}
            progress.keep(
                stage, epochs=epoch + 1, network=weights, optimizer=optimizer.state_dict()
            )
    network.cpu().eval()
