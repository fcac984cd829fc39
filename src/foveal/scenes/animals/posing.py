"""Skinning matrices for many animals at once, blended from their baked clips."""

from collections.abc import Sequence

import numpy as np

from foveal.geometry import Array
from foveal.scenes.animals.species import REST_FPS, Species


class Poser:
    """Poses n animals, each as a weighted sum of rows of one table.

    A pose is the rest clip plus the cycles and the bank, each as a difference from standing.
    Vertices are linear in the matrices, so at half the pace a planted foot moves back exactly half
    as fast, and stays put on the ground. `rests_s` (n, r) is how long each rest clip lasts.
    """

    def __init__(self, animals: Sequence[Species], cycles_hz: Array, phases: Array) -> None:
        self._cycles_hz, self._phases = cycles_hz, phases
        joints = max(len(species.stand) for species in animals)
        choices = max(len(species.rests) for species in animals)
        clips: list[Array] = []
        layouts: dict[Species, list[tuple[int, int]]] = {species: [] for species in animals}
        for species, layout in layouts.items():
            # Shearing up to the right keeps the legs upright and the feet down on a side slope.
            bank = np.zeros_like(species.stand)
            bank[:, 1] = species.stand[:, 0]
            moves = [species.walk - species.stand, *species.turns - species.stand, *species.holds]
            cycles = [np.concatenate([cycle, cycle[:1]]) for cycle in moves]
            rests = [species.rests[k % len(species.rests)] for k in range(choices)]
            for clip in (bank[None], *cycles, *rests):
                layout.append((sum(map(len, clips)), len(clip) - 1))
                clips.append(np.pad(clip, ((0, 0), (0, joints - clip.shape[1]), (0, 0), (0, 0))))
        self._table = np.concatenate(clips, dtype=np.float32).reshape(-1, joints * 12)
        starts, steps = np.array([layouts[species] for species in animals]).T
        self._bank, self._cycle_starts, self._rest_starts = starts[:1], starts[1:7], starts[7:]
        self._cycle_steps, self._rest_steps = steps[1], steps[7:]
        self._each = np.arange(len(animals))
        self.rests_s: Array = self._rest_steps.T / REST_FPS

    def pose(self, time_s: float, gait: Array, rest: Array, until_s: Array) -> Array:
        """Matrices (n, j, 3, 4), for the `rest` and `until_s` of a `State`.

        `gait` (5, n) is the ground's slope up to the right, the pace, the turn, and how much those
        two change in a second.
        """
        bank, pace, turn = gait[:3]
        surge, swerve = gait[3:] / self._cycles_hz
        cycle = (self._phases + time_s * self._cycles_hz) % 1 * self._cycle_steps
        steps = self._rest_steps[rest, self._each]
        frame = (steps - (until_s - time_s) * REST_FPS).clip(0, steps - 1e-6) * (rest >= 0)
        frames = [[self._rest_starts[rest, self._each] + frame], self._cycle_starts + cycle]
        shares, rows = np.modf(np.concatenate(frames))
        right = np.maximum(turn, 0)
        amounts = np.array([0 * pace + 1, pace, right - turn, right, surge, pace * turn, swerve])
        later = amounts * shares
        weights = np.concatenate([amounts - later, later, [bank]]).T.astype(np.float32, order="C")
        picked = self._table.take(np.concatenate([rows, rows + 1, self._bank]).T.astype(np.intp), 0)
        joints: Array = weights[:, None] @ picked
        return joints.reshape(len(pace), -1, 3, 4)
