"""The saliency network on one core. Its speed does not depend on what the picture shows."""

import statistics
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from foveal.features.saliency import IMAGE_PX, SaliencyModel


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    def median_ms(work: Callable[[], object]) -> float:
        return 1000 * statistics.median(timeit.repeat(work, number=1, repeat=3 if quick else 100))

    model = SaliencyModel()
    rgb = np.random.default_rng(0).integers(0, 256, (IMAGE_PX, IMAGE_PX, 3), np.uint8)
    photograph = Image.fromarray(rgb).resize((800, 600))
    return {
        "input": "noise",
        "live_map_ms": median_ms(lambda: model.map(rgb)),
        "image_800x600_ms": median_ms(lambda: model.picture(photograph)),
    }
