"""GPU queries that are read some frames late, so that nothing waits for them."""

from collections import defaultdict, deque
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import moderngl

FRAMES_LATE = 3
FULL_RESOLUTION, PERIPHERY = "full resolution", "periphery"


class Meters:
    """While `enabled`, `gpu_ms` and `samples` hold a recent frame's totals by kind of pass."""

    def __init__(self, gl: moderngl.Context) -> None:
        self.enabled = False
        self.gpu_ms: dict[str, float] = {}
        self.samples: dict[str, int] = {}
        self._gl = gl
        self._frames: deque[list[tuple[str, moderngl.Query]]] = deque()
        self._spare: list[moderngl.Query] = []  # moderngl cannot release a query

    def begin_frame(self) -> None:
        if len(self._frames) > FRAMES_LATE:
            self._collect()
        if self.enabled:
            self._frames.append([])

    def measure(self, name: str) -> AbstractContextManager[Any]:
        if not (self.enabled and self._frames):
            return nullcontext()
        query = self._spare.pop() if self._spare else self._gl.query(samples=True, time=True)
        self._frames[-1].append((name, query))
        return query  # type: ignore[return-value]

    def wait(self) -> None:
        """Bring the totals up to the last frame, waiting for the GPU."""
        while self._frames:
            self._collect()

    def scene_samples(self) -> int:
        """How many samples of the scene passed the depth test, in all layers."""
        return sum(self.samples.get(name, 0) for name in (FULL_RESOLUTION, PERIPHERY))

    def _collect(self) -> None:
        self.gpu_ms, self.samples = defaultdict(float), defaultdict(int)
        for name, query in self._frames.popleft():
            self.gpu_ms[name] += query.elapsed / 1e6
            self.samples[name] += query.samples
            self._spare.append(query)
