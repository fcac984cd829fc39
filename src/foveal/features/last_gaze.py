"""The last valid gaze in a stream of observations."""

import math

from foveal.core.gaze import GazeSample
from foveal.core.observation import Observation
from foveal.geometry import Gaze


def usable(sample: GazeSample) -> bool:
    return sample.valid and math.isfinite(sample.gaze[0] + sample.gaze[1])


class LastGaze:
    """`gaze` arrived `age_s` ago. Before any, it is the resting gaze and infinitely old."""

    def __init__(self, resting_gaze: Gaze) -> None:
        self.gaze = resting_gaze
        self.age_s = math.inf
        self._arrival_s = -math.inf

    def step(self, observation: Observation) -> None:
        sample = observation.gaze
        if sample and usable(sample):
            self.gaze, self._arrival_s = sample.gaze, sample.arrival_s
        self.age_s = observation.time_s - self._arrival_s
