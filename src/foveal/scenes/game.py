"""The game of the DGaze paper: hit as many animals, chests and boxes as the time allows."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from foveal.core.frame import Button, Controls
from foveal.core.scenery import Instances
from foveal.geometry import Array, Gaze, Pose, Vector
from foveal.scenes.animals.herd import Herds
from foveal.scenes.scene import Game, Scene

BLADE_M = 1.0
TARGET_RADIUS_M = 0.5
CLICK_REACH_M = 3.5
SWING_S = 0.25
_SHARES = np.linspace(0, 1, 6)


def blade_pose(head: Pose, controls: Controls, since_click_s: float) -> Pose:
    """The sword's grip in the space of `head`, with the blade along -Z.

    It is in the right hand, or the only one. With no controller it follows the mouse.
    """
    if controls.hands:
        return max(controls.hands, key=lambda hand: hand.side == "right").aim
    swing = math.sin(math.pi * min(since_click_s / SWING_S, 1))
    x_deg, y_deg = controls.pointer or Gaze()
    yaw_deg, pitch_deg = x_deg / 2 - 8 - 25 * swing, y_deg / 2 + 42 - 55 * swing
    return head @ Pose.looking((0.32, -0.26, -0.56), yaw_deg, pitch_deg)


class Play:
    """One round. Targets are numbered with the animals first."""

    def __init__(self, scene: Scene, game: Game, herds: Herds) -> None:
        self._game, self._herds, self._solids = game, herds, scene.solids
        self._centers = game.targets.rows[:, :3] + (0, 0.3, 0)
        fixed_m = np.full(len(self._centers), TARGET_RADIUS_M)
        self._radii_m = np.r_[herds.sizes_m.max(1, initial=0) * 0.4, fixed_m]
        self._hit_s = np.full(len(self._radii_m), np.inf)
        self._blade: Array | None = None
        self.clicked_s = -math.inf

    def strike(self, time_s: float, head: Pose, rig: Pose, controls: Controls) -> list[int]:
        """The targets that the sword has just met. `head` and `controls` are in tracking space."""
        if controls.hands:
            grip = blade_pose(head, controls, 0)
            blade = np.array([grip.position, grip.apply((0, 0, -BLADE_M))])
            # The whole sweep since the last frame counts, so that no swing is too quick to hit.
            sweep = np.array([blade if self._blade is None else self._blade, blade])
            self._blade = blade
            centers, near = self._near(time_s, rig.apply(grip.position), BLADE_M + 1)
            if not near:
                return []
            weights = np.c_[1 - _SHARES, _SHARES]
            points = np.einsum("ia,jb,abk->ijk", weights, weights, sweep).reshape(-1, 3)
            back = rig.inverse()
            return [
                target
                for target in near
                if np.linalg.norm(points - back.apply(centers[target]), axis=1).min()
                <= self._radii_m[target]
            ]
        if Button.SELECT not in controls.pressed or 0 <= time_s - self.clicked_s < SWING_S:
            return []
        self.clicked_s, eye = time_s, rig @ head
        direction = eye.rotate((controls.pointer or Gaze()).direction())
        centers, near = self._near(time_s, eye.position, CLICK_REACH_M)
        for target in near:
            offset = centers[target] - eye.position
            miss_m = np.linalg.norm(offset - max(offset @ direction, 0) * np.array(direction))
            if miss_m <= self._radii_m[target] and not self._solids.hides(
                eye.position, centers[target]
            ):
                return [target]
        return []

    def _near(self, time_s: float, point: Vector, reach_m: float) -> tuple[Array, Sequence[int]]:
        """All centres, and the targets within reach that can still be hit, nearest first."""
        centers = np.concatenate([self._herds.centers(time_s), self._centers])
        offsets = centers - point
        gaps_m = np.sqrt(np.vecdot(offsets, offsets)) - self._radii_m
        near = np.flatnonzero((gaps_m <= reach_m) & (self._hit_s > time_s))
        return centers, [] if self.over(time_s) else near[gaps_m[near].argsort()].tolist()

    def describe(self, target: int, time_s: float) -> Mapping[str, int | bool]:
        """The details of the event for a hit that has not been applied yet."""
        return {
            "target": target,
            "animal": target < len(self._herds),
            "score": self.score(time_s) + 1,
        }

    def remove(self, target: int, time_s: float) -> None:
        self._hit_s[target] = min(time_s, self._hit_s[target])
        if target < len(self._herds):
            self._herds.remove(target, time_s)

    def standing(self, time_s: float) -> Instances:
        """The chests and boxes that have not been hit."""
        left, targets = self._hit_s[len(self._herds) :] > time_s, self._game.targets
        return Instances(targets.models[left], targets.rows[left])

    def score(self, time_s: float) -> int:
        return int(np.count_nonzero(self._hit_s <= time_s))

    def over(self, time_s: float) -> bool:
        return time_s >= self._game.seconds

    def caption(self, time_s: float) -> str:
        if self.over(time_s):
            return f"Time is up. Score {self.score(time_s)}"
        minutes, seconds = divmod(math.ceil(self._game.seconds - time_s), 60)
        return f"Score {self.score(time_s)}    {minutes}:{seconds:02}"
