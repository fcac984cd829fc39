"""What the neural predictors share: bound graphs, horizons, limits and the loss of gaze."""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from foveal.core.gaze import GazeSample
from foveal.core.observation import Observation, Predictor
from foveal.features.last_gaze import LastGaze, usable
from foveal.features.motion import limited
from foveal.features.timeline import Timeline
from foveal.geometry import Array, Gaze
from foveal.predictors.tracker import HOLD_S, SILENCE_S
from foveal.predictors.weights import Weights, damaged

# People turn their heads before their eyes go further than this.
REACH_DEG = 50.0
# A change of gaze has lost most of its bearing on the future after about one fixation.
FIXATION_MS = 300.0


class Network(Predictor, Protocol):
    uses_saliency: bool

    def predict_timeline(
        self, timeline: Timeline, horizons_ms: list[float], every: int
    ) -> Array: ...


def bind(weights: Weights, index: int, arrays: Mapping[str, Array]) -> Callable[[], None]:
    """A call that runs a graph in place on these float32 arrays, which the caller keeps alive.

    That saves copying and checking on each run. It runs once here, to refuse what does not fit.
    """
    try:
        session = weights.sessions[index]
        binding = session.io_binding()
        for ports, attach in (
            (session.get_inputs(), binding.bind_input),
            (session.get_outputs(), binding.bind_output),
        ):
            for port in ports:
                array = arrays[port.name]
                attach(port.name, "cpu", 0, np.float32, array.shape, array.ctypes.data)
        session.run_with_iobinding(binding)
    except (IndexError, KeyError, RuntimeError) as error:
        raise damaged(weights) from error
    if not np.isfinite(arrays["gaze"]).all():
        raise damaged(weights)
    return partial(session.run_with_iobinding, binding)


def neighbours(horizons_ms: Sequence[float], horizon_ms: float) -> list[tuple[int, float]]:
    """The earlier and later models with their shares (the paper's equation 2), or just one."""
    later = bisect_right(horizons_ms, horizon_ms)
    if later in (0, len(horizons_ms)) or horizons_ms[later - 1] == horizon_ms:
        return [(max(later - 1, 0), 1.0)]
    share = (horizon_ms - horizons_ms[later - 1]) / (horizons_ms[later] - horizons_ms[later - 1])
    return [(later - 1, 1 - share), (later, share)]


def placed(origin: Gaze, x_deg: float, y_deg: float) -> Gaze:
    """A network's output as a gaze that is never absurd."""
    if not math.isfinite(x_deg + y_deg):
        return origin
    return Gaze(limited(origin[0] + x_deg, REACH_DEG), limited(origin[1] + y_deg, REACH_DEG))


def all_placed(
    origin: Gaze,
    outputs: Callable[[int], Array],
    trained_ms: Sequence[float],
    wanted_ms: list[float],
) -> Array:
    """Gaze (horizons, n, 2) from the `outputs` (n, 2) of the models by their index."""
    mixed = [sum(outputs(i) * share for i, share in neighbours(trained_ms, h)) for h in wanted_ms]
    gaze: Array = np.nan_to_num(np.array(mixed, float), posinf=0, neginf=0) + origin
    return gaze.clip(-REACH_DEG, REACH_DEG)


class WithTracker:
    """A network that takes measured gaze, and glides over to a head-only one when that is lost."""

    needs_gaze = True

    def __init__(self, tracked: Network, head_only: Network, resting_gaze: Gaze) -> None:
        self._tracked, self._head_only = tracked, head_only
        self.uses_saliency = tracked.uses_saliency or head_only.uses_saliency
        self._last = LastGaze(resting_gaze)
        self._now_s = -math.inf
        self._newest: GazeSample | None = None
        self._open = False

    def observe(self, observation: Observation) -> None:
        self._tracked.observe(observation)
        self._head_only.observe(observation)
        self._last.step(observation)
        self._now_s = observation.time_s

    def observe_gaze(self, sample: GazeSample) -> None:
        self._open = usable(sample)
        if self._open:
            self._newest = sample

    @property
    def gaze_state(self) -> str:
        if self._last.age_s > HOLD_S:
            return "lost"
        return "tracking" if self._open and self._last.age_s < SILENCE_S else "holding"

    def predict(self, horizon_ms: float) -> Gaze:
        lost = _lost_share(self._last.age_s)
        if lost == 1:
            return self._head_only.predict(horizon_ms)
        x, y = self._tracked.predict(horizon_ms)
        if self._newest and self._newest.arrival_s > self._now_s:
            # What the eyes did since the last step of the grid.
            bearing = math.exp(-max(horizon_ms, 0) / FIXATION_MS)
            x += (self._newest.gaze[0] - self._last.gaze[0]) * bearing
            y += (self._newest.gaze[1] - self._last.gaze[1]) * bearing
        if lost:
            other = self._head_only.predict(horizon_ms)
            x, y = x + (other[0] - x) * lost, y + (other[1] - y) * lost
        return placed(_AHEAD, x, y)

    def predict_timeline(self, timeline: Timeline, horizons_ms: list[float], every: int) -> Array:
        gaze = self._tracked.predict_timeline(timeline, horizons_ms, every)
        lost = _lost_share(timeline.last_gaze()[1][::every, None])
        if lost.any():
            gaze += (self._head_only.predict_timeline(timeline, horizons_ms, every) - gaze) * lost
        return gaze


_AHEAD = Gaze()


def _lost_share(age_s: Any) -> Any:
    """0 while gaze is fresh, rising to 1 as a blink becomes a loss."""
    return limited((age_s - SILENCE_S) / (HOLD_S - SILENCE_S) - 0.5, 0.5) + 0.5
