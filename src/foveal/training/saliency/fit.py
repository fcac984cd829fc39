"""Trains the saliency network's head, and rebuilds the bundled weights."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import scipy.ndimage
import torch
from PIL import Image
from torch import Tensor
from tqdm import trange

from foveal.features.saliency import WEIGHTS, SaliencyModel
from foveal.geometry import Array
from foveal.training.export import export_network
from foveal.training.pretrained import load_pretrained
from foveal.training.saliency.network import BACKBONE, SaliencyNetwork
from foveal.training.saliency.osie import Photograph, read_osie

SIZE = (256, 192)
BATCH = 16


def _variant(photograph: Photograph, random: np.random.Generator) -> tuple[Array, Array]:
    """A random crop, perhaps mirrored, and the share of its fixations in each 8×8 cell."""
    side = random.uniform(0.8, 1.0)
    corner = random.uniform(0, 1 - side, 2)
    left, top, right, bottom = np.r_[corner, corner + side] * np.tile(photograph.image.size, 2)
    rgb = np.asarray(
        photograph.image.resize(SIZE, Image.Resampling.BICUBIC, (left, top, right, bottom))
    )
    x, y = ((photograph.fixations - corner) / side).T
    counts = np.histogram2d(y, x, (SIZE[1] // 8, SIZE[0] // 8), [(0, 1), (0, 1)])[0]
    density = scipy.ndimage.gaussian_filter(counts / counts.sum(), 0.5).astype(np.float32)
    step = random.choice([1, -1])
    return rgb[:, ::step], density[:, ::step]


def fit_saliency(
    photographs: Sequence[Photograph], variants: int = 6, epochs: int = 4, seed: int = 0
) -> SaliencyNetwork:
    """Maximise the likelihood of the fixations on that many `variants` of each photograph."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = SaliencyNetwork()
    load_pretrained(network.backbone, BACKBONE)
    rows: list[list[Tensor]] = []
    for index in trange(variants * len(photographs), desc="Saliency features", disable=None):
        rgb, density = _variant(photographs[index % len(photographs)], random)
        maps = network.backbone(torch.from_numpy(rgb.copy())[None])
        rows.append([*maps, torch.from_numpy(density.copy())[None]])
    steps = epochs * len(rows) // BATCH
    optimizer = torch.optim.AdamW(network.head.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, steps)
    for _ in trange(steps, desc="Saliency head", disable=None):
        batch = (rows[index] for index in random.integers(len(rows), size=BATCH))
        *maps, densities = map(torch.cat, zip(*batch, strict=True))
        logits = network.head(*maps).flatten(1)
        loss = torch.nn.functional.cross_entropy(logits, densities.flatten(1))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return network.eval()


def export_saliency(network: SaliencyNetwork, path: Path) -> None:
    example = torch.zeros((1, SIZE[1], SIZE[0], 3), dtype=torch.uint8)
    export_network(network, {"rgb": example}, ["map"], path, {"backbone": BACKBONE}, (1, 2))


def mean_nss(model: SaliencyModel, photographs: Sequence[Photograph]) -> float:
    """The score of the very pictures that `foveal saliency` writes."""
    return float(np.mean([p.nss(np.asarray(model.picture(p.image))) for p in photographs]))


def rebuild_saliency(osie_folder: Path, out: Path = WEIGHTS) -> dict[str, dict[str, float]]:
    """Train, write the weights, and give each split's size and score."""
    splits = read_osie(osie_folder)
    export_saliency(fit_saliency(splits["training"]), out)
    model = SaliencyModel(out)
    return {name: {"n": len(part), "nss": mean_nss(model, part)} for name, part in splits.items()}
