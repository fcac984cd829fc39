"""The `tracker` predictor: the fovea goes where the eyes are measured to be."""

import math

from foveal.core.gaze import GazeSample
from foveal.core.observation import Observation, Predictor
from foveal.geometry import Gaze

SILENCE_S = 0.15
HOLD_S = 0.4
HANDOVER_S = 0.2
SMOOTHING_S = 0.05
SACCADE_DEG = 1.0
SACCADE_TAIL_S = 0.025


class GazeFilter:
    """Averages within a fixation, and passes samples straight through in a saccade.

    A saccade is a step of over 1°, or of over three times the tracker's own scatter.
    """

    def __init__(self) -> None:
        self.x_deg = self.y_deg = 0.0
        self._time_s = self._saccade_s = -math.inf
        self._scatter_deg = 0.0

    def add(self, time_s: float, gaze: Gaze) -> None:
        # Plain comparisons: at 1 kHz, calls of min and max would double the cost.
        step_s, self._time_s = time_s - self._time_s, time_s
        right_deg, up_deg = gaze[0] - self.x_deg, gaze[1] - self.y_deg
        distance_deg = math.hypot(right_deg, up_deg)
        if not 0 <= step_s < SILENCE_S:
            self._saccade_s, step_s = time_s, 0.0
        elif distance_deg > SACCADE_DEG and distance_deg > 3 * self._scatter_deg:
            self._saccade_s, distance_deg = time_s, max(SACCADE_DEG, 3 * self._scatter_deg)
        self._scatter_deg += step_s * (distance_deg - self._scatter_deg)  # over about a second
        fixated_s = time_s - self._saccade_s - SACCADE_TAIL_S
        if fixated_s <= 0:
            self.x_deg, self.y_deg = gaze
        else:
            share = step_s / (step_s + (fixated_s if fixated_s < SMOOTHING_S else SMOOTHING_S))
            self.x_deg += share * right_deg
            self.y_deg += share * up_deg


class TrackerPredictor:
    """Follows measured gaze, holds through a blink, and hands over to `fallback` on longer loss.

    Both handovers glide. `gaze_state` stays "lost", and so the fovea wide, until it is back.
    """

    needs_gaze = True

    def __init__(self, fallback: Predictor) -> None:
        self.fallback = fallback
        self.uses_saliency = getattr(fallback, "uses_saliency", False)
        self._filter = GazeFilter()
        self._now_s = -math.inf
        self._valid_s: float | None = None
        self._open = False
        self._measured = False
        self._lost = False
        self._handover_s = -math.inf
        self._handover_from = self._last = Gaze()

    def observe(self, observation: Observation) -> None:
        self.fallback.observe(observation)
        self._now_s = max(self._now_s, observation.time_s)
        if self._valid_s is None:
            self._valid_s = self._now_s  # the first sample gets as long as a blink to arrive

    def observe_gaze(self, sample: GazeSample) -> None:
        self._open = sample.valid
        if sample.valid:
            self._filter.add(sample.time_s, sample.gaze)
            self._valid_s, self._measured = sample.arrival_s, True

    @property
    def gaze_state(self) -> str:
        silent_s = self._hand_over()
        if self._lost or self._now_s - self._handover_s < HANDOVER_S:
            return "lost"
        return "tracking" if self._open and silent_s < SILENCE_S else "holding"

    def predict(self, horizon_ms: float) -> Gaze:
        self._hand_over()
        if self._lost or not self._measured:
            goal = self.fallback.predict(horizon_ms)
        else:
            goal = Gaze(self._filter.x_deg, self._filter.y_deg)
        share = (self._now_s - self._handover_s) / HANDOVER_S
        if share < 1:
            ease, (x_deg, y_deg) = share * share * (3 - 2 * share), self._handover_from
            goal = Gaze(x_deg + ease * (goal.x_deg - x_deg), y_deg + ease * (goal.y_deg - y_deg))
        self._last = goal
        return goal

    def _hand_over(self) -> float:
        """Begin a handover if one is due; returns the time since the last valid sample.

        It is decided only when asked, as a slow frame's observations come before its samples.
        """
        silent_s = 0.0 if self._valid_s is None else self._now_s - self._valid_s
        if (silent_s > HOLD_S) != self._lost:
            self._lost = not self._lost
            self._handover_s, self._handover_from = self._now_s, self._last
        return silent_s
