"""A scene in play: its animals, the participant's place in it, and what the participant has done.

Heads and controls are in tracking space. Times are the world's own, and may come in any order:
every answer follows from the seed and the actions up to that time, so a replay is exact.
"""

import bisect
import math
from collections.abc import Iterator, Sequence

import numpy as np

from foveal.core.frame import Button, Controls, Hand
from foveal.core.headset import Eye
from foveal.core.scenery import Instances
from foveal.core.tick import Event
from foveal.geometry import Array, Gaze, Pose, Vector, look_angles_deg
from foveal.scenes.animals.herd import Herds
from foveal.scenes.game import Play, blade_pose
from foveal.scenes.scene import Scene
from foveal.scenes.sight import Lookout
from foveal.scenes.teleport import Aim, aim

START_KEYS = (Button.ONE, Button.TWO, Button.THREE, Button.FOUR)
SHOW_SCORE_S = 5.0
ALLOWED, REFUSED = (0.1, 0.9, 0.7), (1.0, 0.1, 0.06)


class World:
    """`start` counts from 0, and wraps round in a scene with fewer starts."""

    def __init__(self, scene: Scene, seed: int, start: int = 0) -> None:
        self.scene = scene
        self.herds = Herds(scene.herds, scene.pasture, seed)
        self._lookout = Lookout(scene.solids, self.herds.sizes_m[:, 0] / 2)
        self._play = Play(scene, scene.game, self.herds) if scene.game else None
        self._start = start % len(scene.starts)
        first = scene.starts[self._start]
        self._moves = [(-math.inf, Pose.looking(first.position, first.yaw_deg))]
        self._yaw_deg = first.yaw_deg
        self._aiming: set[str] = set()

    def control(self, time_s: float, head: Pose, controls: Controls) -> list[Event]:
        """Turn a frame's input into "start", "teleport" and "hit" actions, and apply them."""
        actions = []
        for action in self._actions(time_s, head, controls):
            self.apply(action)
            actions.append(action)
        return actions

    def recentre(self, time_s: float, head: Pose) -> Event:
        """Go back to the current start, facing its way however the head is turned in the room."""
        start = self.scene.starts[self._start]
        yaw_deg = start.yaw_deg - float(look_angles_deg(head.orientation)[0])
        action = Event(
            time_s, "start", {"start": self._start, **_move(head, start.position, yaw_deg)}
        )
        self.apply(action)
        return action

    def apply(self, event: Event) -> None:
        """Repeat an action, at its `world_time_s` if it has one. Other events change nothing."""
        details = event.details
        time_s = details.get("world_time_s", event.time_s)
        if event.kind in ("start", "teleport"):
            self._start, self._yaw_deg = details.get("start", self._start), details["yaw_deg"]
            x, z = details["origin"]
            move = (time_s, Pose.looking((x, 0.0, z), self._yaw_deg))
            bisect.insort(self._moves, move, key=lambda move: move[0])
        elif event.kind == "hit" and self._play:
            self._play.remove(details["target"], time_s)

    def rig(self, time_s: float, head: Pose) -> Pose:
        """From tracking space to the world, with the room's floor on the ground under the head."""
        _, place = self._moves[bisect.bisect(self._moves, time_s, key=lambda move: move[0]) - 1]
        x, _, z = place.apply(head.position)
        foot_x, foot_y, foot_z = self.scene.solids.footing(x, z)
        origin = (place.position[0] + foot_x - x, foot_y, place.position[2] + foot_z - z)
        return Pose(origin, place.orientation)

    def nearest(self, time_s: float, head: Pose, eyes: Sequence[Eye]) -> Array:
        """The three nearest animals that can be seen, as in `Observation.objects`."""
        centers, present = self.herds.centers(time_s), self.herds.present(time_s)
        return self._lookout.nearest(self.rig(time_s, head) @ head, eyes, centers, present)

    def movers(self, time_s: float, head: Pose, controls: Controls) -> Instances:
        """The animals, targets, controllers, sword and teleport marks."""
        groups, gear = [self.herds.instances(time_s)], self.scene.gear
        if self.scene.motion:
            motion, placed = self.scene.motion
            groups = [motion.join(placed, groups[0], time_s)]
        if not (self._play or controls.hands or controls.held):
            return groups[0]
        rig = self.rig(time_s, head)
        held = [(gear.controller, hand.aim) for hand in controls.hands]
        if self._play:
            groups.append(self._play.standing(time_s))
            blade = blade_pose(head, controls, abs(time_s - self._play.clicked_s))
            held = [item for item in held if item[1] is not blade] + [(gear.sword, blade)]
        if held:
            models, poses = zip(*((model, rig @ pose) for model, pose in held), strict=True)
            positions, orientations = zip(*poses, strict=True)
            groups.append(Instances.place(models, positions, orientations))
        for hand in _aimers(controls):
            groups += self._marks(self._aim(rig, head, controls, hand), arc=hand is not None)
        return Instances.join(groups)

    def caption(self, time_s: float) -> str:
        """The game's score and clock."""
        return self._play.caption(time_s) if self._play else ""

    def finished(self, time_s: float) -> bool:
        """Whether a game is over and its score has been shown."""
        return bool(self._play and self._play.over(time_s - SHOW_SCORE_S))

    def _actions(self, time_s: float, head: Pose, controls: Controls) -> Iterator[Event]:
        starts = self.scene.starts
        keys = dict(zip(START_KEYS, range(len(starts)), strict=False))
        keys[Button.NEXT_START] = (self._start + 1) % len(starts)
        for start in [start for key, start in keys.items() if key in controls.pressed]:
            move = _move(head, starts[start].position, starts[start].yaw_deg)
            yield Event(time_s, "start", {"start": start, **move})
        for hand in self._released(controls):
            if landing := self._aim(self.rig(time_s, head), head, controls, hand).landing:
                yield Event(time_s, "teleport", _move(head, landing, self._yaw_deg))
        if self._play:
            for target in self._play.strike(time_s, head, self.rig(time_s, head), controls):
                yield Event(time_s, "hit", self._play.describe(target, time_s))

    def _released(self, controls: Controls) -> Sequence[Hand | None]:
        """The hands that have just let go of a teleport; `None` stands for the mouse."""
        before, self._aiming = (
            self._aiming,
            {hand.side if hand else "" for hand in _aimers(controls)},
        )
        if controls.hands:
            return [hand for hand in controls.hands if hand.side in before - self._aiming][:1]
        let_go = ("" in before or Button.TELEPORT in controls.pressed) and not self._aiming
        clicked = Button.SELECT in controls.pressed and not self._play
        return [None] if controls.pointer and (let_go or clicked) else []

    def _aim(self, rig: Pose, head: Pose, controls: Controls, hand: Hand | None) -> Aim:
        source = rig @ (hand.aim if hand else head)
        ahead = Gaze() if hand else controls.pointer or Gaze()
        return aim(self.scene, source.position, source.rotate(ahead.direction()), hand is not None)

    def _marks(self, aimed: Aim, arc: bool) -> Iterator[Instances]:
        gear, tint = self.scene.gear, ALLOWED if aimed.landing else REFUSED
        if arc:
            steps = np.linspace(0, 1, 48) ** 2 * (len(aimed.path) - 1)
            beads = aimed.path[steps.astype(np.intp)]
            yield Instances.place(gear.bead, beads, scales=0.4 + steps / 60, tints=tint)
        yield Instances.place(gear.ring, aimed.landing or aimed.path[-1], tints=tint)


def _aimers(controls: Controls) -> Sequence[Hand | None]:
    """The hands that are aiming a teleport; `None` stands for the mouse."""
    if controls.hands:
        return [hand for hand in controls.hands if Button.TELEPORT in hand.held]
    return [None] if Button.TELEPORT in controls.held and controls.pointer else []


def _move(head: Pose, to: Vector, yaw_deg: float) -> dict[str, object]:
    """The details of an action that puts the head over `to`, wherever it is in the room."""
    x, _, z = Pose.looking((0.0, 0.0, 0.0), yaw_deg).rotate(head.position)
    return {"to": list(to), "origin": [to[0] - x, to[2] - z], "yaw_deg": yaw_deg}
