"""The head that the mouse and keys move."""

import math

from foveal.core.frame import HeadSample
from foveal.core.headset import STANDING
from foveal.geometry import Pose

STEP_S = 0.005
LAG_S = 0.04
LONGEST_FRAME_S = 0.5
MAX_PITCH_DEG = 89.0


class Walker:
    """A head that follows the mouse with a short lag, in 200 steps a second.

    A mouse reports jumps, once a frame. The lag gives them a velocity that predictors can use.
    """

    def __init__(self) -> None:
        self.pose = STANDING
        self._step = -1
        self._yaw_deg = self._pitch_deg = self._aim_yaw_deg = self._aim_pitch_deg = 0.0

    def turn(self, right_deg: float, up_deg: float) -> None:
        self._aim_yaw_deg += right_deg
        self._aim_pitch_deg = max(-MAX_PITCH_DEG, min(MAX_PITCH_DEG, self._aim_pitch_deg + up_deg))

    def advance(self, time_s: float, right_mps: float, ahead_mps: float) -> tuple[HeadSample, ...]:
        """Move on to `time_s`, and give the poses on the way. A long stall is skipped."""
        last = int(time_s / STEP_S)
        first = max(self._step + 1, last - round(LONGEST_FRAME_S / STEP_S))
        share = 1 - math.exp(-STEP_S / LAG_S)
        samples = []
        for step in range(first, last + 1):
            self._yaw_deg += (self._aim_yaw_deg - self._yaw_deg) * share
            self._pitch_deg += (self._aim_pitch_deg - self._pitch_deg) * share
            sin, cos = math.sin(math.radians(self._yaw_deg)), math.cos(math.radians(self._yaw_deg))
            x, y, z = self.pose.position
            x += (right_mps * cos + ahead_mps * sin) * STEP_S
            z += (right_mps * sin - ahead_mps * cos) * STEP_S
            self.pose = Pose.looking((x, y, z), self._yaw_deg, self._pitch_deg)
            samples.append(HeadSample(min(step * STEP_S, time_s), self.pose))
        self._step = last
        return tuple(samples)
