"""Herds that wander from a seed, and can be asked about any time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.scenery import Instances
from foveal.geometry import Array, look_rotation, rotate
from foveal.scenes.animals.posing import Poser
from foveal.scenes.animals.species import TURN_DEG, Species
from foveal.scenes.animals.wander import MARGIN_M, TICK_S, WALK_S, State, Traits, step
from foveal.scenes.ground import Ground

HAUNTS = 64
RECENT_TICKS = 16
MAX_CHECKPOINTS = 64

# Rows are the coefficients of 1, s, s² and s³ in a cubic B-spline through four ticks, which is
# smooth and never leaves their hull. From the rates that led to those ticks, SLOPE gives that
# curve's first derivative and BEND its second.
SPLINE = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6
SLOPE = np.array([[0, 1, 1, 0], [0, -2, 2, 0], [0, 1, -2, 1], [0, 0, 0, 0]]) / 2
BEND = np.diag([1, 2, 3], 1) @ SLOPE / TICK_S
ROW, CENTER, BANK, GAIT, CHANGE = slice(0, 12), slice(12, 15), 15, slice(16, 18), slice(18, 20)


@dataclass(frozen=True)
class Herd:
    """`count` animals that roam within `range_m` of `center` (x, z), drawn as model `model`.

    `speed` multiplies the pace of their walk.
    """

    species: Species
    model: int
    count: int
    center: tuple[float, float]
    range_m: float
    speed: float = 1.0


class Herds:
    """All the animals of a scene, numbered in the order of their herds.

    What it answers depends only on the seed and the time asked about, never on earlier questions.
    `sizes_m` (n, 3) are the width, height and length of each animal's bounding box.
    """

    def __init__(self, herds: Sequence[Herd], ground: Ground, seed: int) -> None:
        members = [herd for herd in herds for _ in range(herd.count)]
        species, count = [herd.species for herd in members], len(members)
        self._ground, self._seed = ground, seed % 2**64
        random = np.random.default_rng([self._seed, 0])
        self._scales, tempos = random.uniform(0.92, 1.05, (2, count))
        self._tints = random.uniform(0.8, 1.1, (count, 1)) * random.uniform(0.96, 1.04, (count, 3))
        self._models = np.array([herd.model for herd in members], np.intp)
        self._centers = np.reshape([s.center for s in species], (-1, 3)) * self._scales[:, None]
        self.sizes_m = np.reshape([s.size_m for s in species], (-1, 3)) * self._scales[:, None]
        self._gone_s = np.full(count, np.inf)
        self._first_gone_s = math.inf
        self._tick = -1
        if not species:
            return

        cycles_hz = tempos * [herd.speed / herd.species.period_s for herd in members]
        self._poser = Poser(species, cycles_hz, random.random(count))
        reach_m = self._scales * [s.reach_m for s in species]
        places, haunts = _settle(herds, reach_m, ground, random)
        speed_m_s = self._scales * cycles_hz * [s.stride_m for s in species]
        turn_rad_s = cycles_hz * math.radians(TURN_DEG)
        self._traits = Traits(reach_m, speed_m_s, turn_rad_s, haunts, self._poser.rests_s)

        rest = np.where(random.random(count) < 0.35, 0, -1)
        until_s = random.random(count) * np.where(rest, WALK_S[1], self._poser.rests_s[:, 0])
        heading = random.uniform(-np.pi, np.pi, count)
        still = np.zeros(count)
        start = State(places, heading, 0.75 * (rest < 0), still, haunts[:, 0], rest, until_s)
        self._checkpoints, self._checkpoint_ticks = {0: start}, 64
        self._recent: dict[int, tuple[State, Array]] = {}

    def __len__(self) -> int:
        return len(self._models)

    def remove(self, animal: int, time_s: float) -> None:
        """Takes an animal out of the scene from `time_s` on. The others keep their paths."""
        self._gone_s[animal] = min(time_s, self._gone_s[animal])
        self._first_gone_s = min(time_s, self._first_gone_s)

    def present(self, time_s: float) -> Array:
        """Which animals (n,) have not been removed by `time_s`."""
        return self._gone_s > time_s

    def centers(self, time_s: float) -> Array:
        """The world positions (n, 3) of all bounding boxes' centres, removed animals included."""
        return self._channels(time_s)[:, CENTER] if len(self) else self._centers

    def instances(self, time_s: float) -> Instances:
        """The animals that are present, posed."""
        if not len(self):
            return Instances.place(0, [])
        channels = self._channels(time_s)
        rows = channels[:, ROW].astype(np.float32)
        turned = rows[:, 4:8]
        turned /= np.sqrt(np.vecdot(turned, turned))[:, None]
        # The curve at a time is drawn through the next three ticks, so rests keep to their clock.
        ahead_s, state = max(time_s, 0) + 3 * TICK_S, self._state
        joints = self._poser.pose(ahead_s, channels[:, BANK:].T, state.rest, state.until_s)
        if time_s < self._first_gone_s:
            return Instances(self._models, rows, joints)
        present = self.present(time_s)
        return Instances(self._models[present], rows[present], joints[present])

    def _channels(self, time_s: float) -> Array:
        """Everything that is interpolated, as (n, 20)."""
        tick, share = divmod(max(time_s, 0) / TICK_S, 1)
        if tick != self._tick:
            self._tick = int(tick)
            states, channels = zip(*(self._at(self._tick + k) for k in range(4)), strict=True)
            ticks = np.array(channels)
            curves = np.tensordot(SPLINE, ticks, 1)
            curves[..., GAIT] = np.tensordot(SLOPE, ticks[..., GAIT], 1)
            curves[..., CHANGE] = np.tensordot(BEND, ticks[..., GAIT], 1)
            self._curves, self._state = curves.reshape(4, -1), states[-1]
        values: Array = np.dot((1.0, share, share**2, share**3), self._curves)
        return values.reshape(len(self), -1)

    def _at(self, tick: int) -> tuple[State, Array]:
        """A tick's state and channels, stepping on from the latest state that is kept before it."""
        if tick not in self._recent:
            known = self._checkpoints | {t: state for t, (state, _) in self._recent.items()}
            start = max(t for t in known if t <= tick)
            state = known[start]
            for now in range(start + 1, tick + 1):
                state = step(state, now, self._traits, self._ground, self._seed)
                self._keep(now, state)
            if len(self._recent) == RECENT_TICKS:
                del self._recent[next(iter(self._recent))]
            self._recent[tick] = state, self._stance(state)
        return self._recent[tick]

    def _keep(self, tick: int, state: State) -> None:
        """Keeps a bounded number of evenly spread states, to seek back from."""
        if tick % self._checkpoint_ticks == 0:
            self._checkpoints[tick] = state
        if len(self._checkpoints) > MAX_CHECKPOINTS:
            every = self._checkpoint_ticks = 2 * self._checkpoint_ticks
            self._checkpoints = {t: s for t, s in self._checkpoints.items() if t % every == 0}

    def _stance(self, state: State) -> Array:
        """The channels of animals that stand on the plane through the ground under their feet."""
        ahead = np.exp(1j * state.heading_rad)
        span_m = 0.4 * self._traits.reach_m
        feet = state.place + np.array([[1], [-1], [0.3j], [-0.3j]]) * ahead * span_m
        front, back, right, left = self._ground.sample(self._ground.height_m, feet.real, feet.imag)
        pitch = np.arctan2(front - back, 2 * span_m)
        channels = np.zeros((len(self), 20))
        x, y, z = state.place.real, (front + back) / 2, state.place.imag
        channels[:, :4] = np.transpose([x, y, z, self._scales])
        channels[:, 4:8] = look_rotation(np.degrees(state.heading_rad) + 90, np.degrees(pitch))
        channels[:, 8:11] = self._tints
        channels[:, CENTER] = channels[:, :3] + rotate(channels[:, 4:8], self._centers)
        channels[:, BANK] = (right - left) / (0.6 * span_m)
        channels[:, GAIT] = np.transpose([state.pace, state.turn])
        return channels


def _settle(
    herds: Sequence[Herd], reach_m: Array, ground: Ground, random: np.random.Generator
) -> tuple[Array, Array]:
    """Where each animal starts (n,), and open places in its range for it to visit (n, HAUNTS)."""
    places = np.zeros(len(reach_m), complex)
    haunts = np.zeros((len(reach_m), HAUNTS), complex)
    first = 0
    for herd in (herd for herd in herds if herd.count):
        members = range(first, first := first + herd.count)
        radius, angle = random.random((2, 2000 + 20 * herd.count))
        spots = complex(*herd.center) + herd.range_m * np.sqrt(radius) * np.exp(2j * np.pi * angle)
        room_m = reach_m[members].max() + 2 * MARGIN_M
        free = spots = spots[ground.sample(ground.clearance_m, spots.real, spots.imag) >= room_m]
        for animal in range(members.stop):
            if animal in members:
                if not len(free):
                    raise FovealError(
                        f"There is room for only {animal - members.start} of the {herd.count} in "
                        f"the {herd.species.name} herd within {herd.range_m:g} m of {herd.center}. "
                        "Move it to open ground, widen its range or lower its count."
                    )
                places[animal] = free[0]
            free = free[np.abs(free - places[animal]) >= reach_m[animal] + room_m]
        haunts[members] = random.choice(spots, (herd.count, HAUNTS))
    return places, haunts
