"""From a new observation to a prediction, beside the published DGaze network in eager PyTorch."""

import importlib.util
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from foveal.core.observation import Observation, Predictor
from foveal.features.dgaze import MAP_VALUES, WINDOW_STEPS
from foveal.features.timeline import Timeline
from foveal.predictors.registry import make_predictor
from foveal.recording.reader import read_recordings
from foveal.simulation.recording import simulate_recording

PREDICTORS = ("sgaze", "dgaze", "dgaze-et", "glance", "glance-et")
# A frame is shown about two refreshes after it begins, which takes two of DGaze's networks.
HORIZONS_MS = (0, 22)
BLOCK_STEPS = 100
PEER = "published_dgaze_in_torch"

Work = Callable[[Sequence[Observation]], None]


def _predict(predictor: Predictor, horizon_ms: float, block: Sequence[Observation]) -> None:
    for observation in block:
        predictor.observe(observation)
        predictor.predict(horizon_ms)


@contextmanager
def _published() -> Iterator[Work]:
    """Its forward pass alone, on one thread, with the inputs ready."""
    import torch

    from foveal.training.gaze.dgaze import DGazeNetwork

    network = DGazeNetwork(11).eval()
    sequence, saliency = torch.randn(1, WINDOW_STEPS, 11), torch.rand(1, 2 * MAP_VALUES)

    def forward(block: Sequence[Observation]) -> None:
        with torch.inference_mode():
            for _ in block:
                network(sequence, saliency)

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield forward
    finally:
        torch.set_num_threads(threads)


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    """Medians over blocks of one second, with the contenders taking turns. Features included."""
    source = next(read_recordings([recording])) if recording else simulate_recording(saliency=True)
    observations = list(islice(Timeline.of(source).observations(), 300 if quick else 6000))
    works: dict[str, Work] = {
        f"{name}_at_{ms}_ms": partial(_predict, make_predictor(name, source.resting_gaze), ms)
        for name in PREDICTORS
        for ms in HORIZONS_MS
    }
    with ExitStack() as stack:
        if importlib.util.find_spec("torch"):
            works[PEER] = stack.enter_context(_published())
        times_us: dict[str, list[float]] = {name: [] for name in works}
        for first in range(0, len(observations), BLOCK_STEPS):
            block = observations[first : first + BLOCK_STEPS]
            for name, work in works.items():
                start_s = time.perf_counter()
                work(block)
                times_us[name].append((time.perf_counter() - start_s) / len(block) * 1e6)
    medians = {name: float(np.median(times)) for name, times in times_us.items()}
    figures: dict[str, Any] = {"input": source.source.value, "prediction_us": medians}
    if peer_us := medians.get(PEER):
        figures["times_faster_than_published"] = {
            name: peer_us / us for name, us in medians.items() if name != PEER
        }
    return figures
