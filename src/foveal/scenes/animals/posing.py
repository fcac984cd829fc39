"""Skinning matrices for many animals at once, blended from their baked clips."""

from collections.abc import Sequence

import numpy as np

from foveal.geometry import Array
from foveal.scenes.animals.species import REST_FPS, Species


class Poser:
    """Poses n animals, each as a weighted sum of seven rows of one table.

    A pose is the rest clip plus the walk, the turn and the bank, each as a difference from
    standing. Vertices are linear in the matrices, so at half the pace a planted foot moves back
    exactly half as fast, and stays put on the ground.
    """

    def __init__(self, animals: Sequence[Species], cycles_hz: Array, phases: Array) -> None:
        self._cycles_hz, self._phases = cycles_hz, phases
        joints = max(len(species.stand) for species in animals)
        choices = max(len(species.rests) for species in animals)
        clips: list[Array] = []
        layouts = {}
        for species in dict.fromkeys(animals):
            # Shearing up to the right keeps the legs upright and the feet down on a side slope.
            bank = np.zeros_like(species.stand)
            bank[:, 1] = species.stand[:, 0]
            cycles = [
                np.concatenate([c, c[:1]]) - species.stand for c in (species.walk, *species.turns)
            ]
            rests = [species.rests[k % len(species.rests)] for k in range(choices)]
            layout = []
            for clip in (bank[None], *cycles, *rests):
                layout.append((sum(map(len, clips)), len(clip) - 1))
                clips.append(np.pad(clip, ((0, 0), (0, joints - clip.shape[1]), (0, 0), (0, 0))))
            layouts[species] = layout
        self._table = np.concatenate(clips, dtype=np.float32).reshape(-1, joints * 12)
        starts, steps = np.array([layouts[species] for species in animals]).T
        self._bank, self._walk, self._left, self._right = starts[:4]
        self._cycle_steps, self._rest_starts, self._rest_steps = steps[1], starts[4:], steps[4:]
        self._each = np.arange(len(animals))
        self.rests_s: Array = self._rest_steps.T / REST_FPS

    def pose(
        self, time_s: float, pace: Array, turn: Array, bank: Array, rest: Array, until_s: Array
    ) -> Array:
        """Matrices (n, j, 3, 4). `bank` is the ground's slope up to the right; see `State`."""
        cycle = (self._phases + time_s * self._cycles_hz) % 1 * self._cycle_steps
        steps = self._rest_steps[rest, self._each]
        frame = (steps - (until_s - time_s) * REST_FPS).clip(0, steps - 1e-6) * (rest >= 0)
        shares, rows = np.modf(
            [
                self._rest_starts[rest, self._each] + frame,
                self._walk + cycle,
                np.where(turn < 0, self._left, self._right) + cycle,
            ]
        )
        amounts = np.array([np.ones_like(pace), pace, np.abs(turn)])
        later = amounts * shares
        weights = np.concatenate([amounts - later, later, [bank]], dtype=np.float32)
        picked = self._table.take(
            np.concatenate([rows, rows + 1, [self._bank]]).T.astype(np.intp), 0
        )
        joints: Array = np.ascontiguousarray(weights.T)[:, None] @ picked
        return joints.reshape(len(pace), -1, 3, 4)
