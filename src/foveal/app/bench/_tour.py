"""The shots that the picture benchmarks draw: a recorded head and gaze, in each scene."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from foveal.core.foveation import Foveation
from foveal.core.frame import Controls
from foveal.core.headset import Headset
from foveal.core.shot import Shot
from foveal.recording.reader import read_recordings
from foveal.recording.sampling import gaze_path, head_path
from foveal.scenes.catalog import load_scene
from foveal.scenes.world import World
from foveal.simulation.recording import simulate_recording

SCENES = ("forest", "desert", "island", "warehouse", "gallery")


class Tour:
    """Head and gaze come from the first recording at `path`, or are simulated without one."""

    def __init__(self, path: Path | None) -> None:
        recording = next(iter(read_recordings([path]))) if path else simulate_recording(60)
        self.source = f"{recording.name} ({recording.source})"
        self.head, self.gaze = head_path(recording), gaze_path(recording)
        # The renderer uploads a scene again unless it is the same object.
        self._load = lru_cache(1)(load_scene)
        self._duration_s = min(recording.duration_s, 60.0)

    def moments_s(self, count: int) -> list[float]:
        """Times spread evenly over the first minute."""
        return [self._duration_s * (index + 0.5) / count for index in range(count)]

    def shots(
        self, scene: str, headset: Headset, times_s: Sequence[float], start: int = 0
    ) -> list[Shot]:
        world = World(self._load(scene), 0, start)
        shots = []
        for time_s in times_s:
            head = self.head(time_s)
            movers = world.movers(time_s, head, Controls())
            view = (world.rig(time_s, head) @ head, headset.eyes, self.gaze(time_s), Foveation())
            shots.append(Shot(world.scene.scenery, movers, time_s, *view))
        return shots


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))
