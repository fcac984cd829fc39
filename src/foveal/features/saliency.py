"""Where a picture draws the eye, from the bundled network."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from foveal.core.observation import Saliency
from foveal.features.runtime import open_network
from foveal.geometry import Array

WEIGHTS = Path(__file__).with_name("saliency.onnx")
IMAGE_PX = 192


@cache
def _bundled() -> Any:
    return open_network(WEIGHTS)


def saliency_map(rgb: Array) -> Array:
    """The map (h / 8, w / 8) of sRGB bytes (h, w, 3) whose sides are multiples of 32.

    It is proportional to the chance of a fixation, and 1 at its peak.
    """
    (density,) = _bundled().run(None, {"rgb": np.ascontiguousarray(rgb)[None]})
    return np.asarray(density[0])


class SaliencyWorker:
    """Turns pictures of the central ±35° into 24×24 maps, on a thread of its own.

    With `in_step`, for headless runs, each map is made at once, so that a run repeats exactly.
    The network is loaded with the first picture.
    """

    def __init__(self, in_step: bool) -> None:
        self._in_step = in_step
        self._thread = ThreadPoolExecutor(1, "saliency")
        self._pending: deque[tuple[float, Future[Array]]] = deque()

    def submit(self, rgb: Array, capture_s: float) -> None:
        """Take a picture, (IMAGE_PX, IMAGE_PX, 3) sRGB bytes with the top row first.

        It is dropped if the one before is still being worked on.
        """
        if self._pending and not self._pending[-1][1].done():
            return
        work = self._thread.submit(saliency_map, rgb.copy())
        self._pending.append((capture_s, work))
        if self._in_step:
            work.result()

    def poll(self, now_s: float) -> list[Saliency]:
        """The maps finished since the last call. Never waits."""
        maps = []
        while self._pending and self._pending[0][1].done():
            capture_s, work = self._pending.popleft()
            maps.append(Saliency(capture_s, now_s, work.result()))
        return maps

    def close(self) -> None:
        self._thread.shutdown()
