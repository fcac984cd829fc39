"""How animals choose their way, one fixed tick at a time.

Places and directions on the ground are complex numbers, x + iz, so a positive turn is to the right.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foveal.geometry import Array
from foveal.scenes.ground import Ground

TICK_S = 0.25
MARGIN_M = 0.1
WALK_S = (6.0, 20.0)
EASE_S = 1.0  # From standing to full pace.
BEARINGS = np.radians([0, -12, 12, -35, 35, -65, 65, -100, 100, -150, 150])


@dataclass(frozen=True, eq=False)
class Traits:
    """What never changes, for each of n animals.

    `haunts` (n, h) are places to head for, and `rests_s` (n, r) how long each rest clip lasts.
    """

    reach_m: Array
    speed_m_s: Array
    turn_rad_s: Array
    haunts: Array
    rests_s: Array


class State(NamedTuple):
    """Every animal at one tick.

    `pace` and `turn` are shares of its full rates, over the tick that led here. It walks towards
    `goal` until `until_s`; or, where `rest` is not negative, plays that clip, which ends then.
    """

    place: Array
    heading_rad: Array
    pace: Array
    turn: Array
    goal: Array
    rest: Array
    until_s: Array


def step(state: State, tick: int, traits: Traits, ground: Ground, seed: int) -> State:
    """The state at `tick`, from the one before. Chance depends on the seed and the tick alone."""
    state = _decide(state, tick * TICK_S, traits, np.random.default_rng([seed, tick]))
    walking = (state.rest < 0) & (state.until_s > tick * TICK_S)
    bearing, room_m = _look_ahead(state, traits, ground)

    ease = TICK_S / EASE_S
    turn = (bearing / traits.turn_rad_s).clip(-1, 1) * walking
    turn = turn.clip(state.turn - ease, state.turn + ease)
    pace = np.minimum(room_m / (traits.speed_m_s * EASE_S), 1 - 0.5 * np.abs(turn)) * walking
    pace = pace.clip(state.pace - ease, state.pace + ease)
    heading = state.heading_rad + turn * traits.turn_rad_s * TICK_S
    ahead = np.exp(0.5j * (heading + state.heading_rad))

    # Steering only makes collisions rare. These two limits rule them out.
    full_m = traits.speed_m_s * TICK_S
    one, toward, gap_m = _neighbours(state.place, traits.reach_m, 2 * full_m.max())
    closing_m = (ahead[one] * toward.conj()).real * full_m[one]
    np.minimum.at(pace, one, _allowance(gap_m / 2, closing_m))
    place = state.place + ahead * pace * full_m
    free = ground.sample(ground.clearance_m, place.real, place.imag) >= traits.reach_m + MARGIN_M
    place = np.where(free, place, state.place)
    return state._replace(place=place, heading_rad=heading, pace=pace * free, turn=turn)


def _decide(state: State, time_s: float, traits: Traits, random: np.random.Generator) -> State:
    """Those that have come to a halt take a rest, and those that have rested set off again."""
    each = np.arange(len(state.place))
    chance = random.random((4, len(each)))
    due = (state.until_s <= time_s) & (state.pace == 0) & (state.turn == 0)
    rests = due & ((state.rest < 0) | (chance[0] < 0.15))
    clip = (chance[1] * traits.rests_s.shape[1]).astype(np.intp)
    span_s = np.where(rests, traits.rests_s[each, clip], np.interp(chance[2], (0, 1), WALK_S))
    arrived = np.abs(state.goal - state.place) < 2 * traits.reach_m
    haunt = traits.haunts[each, (chance[3] * traits.haunts.shape[1]).astype(np.intp)]
    return state._replace(
        goal=np.where(due | arrived, haunt, state.goal),
        rest=np.where(due, np.where(rests, clip, -1), state.rest),
        until_s=np.where(due, time_s + span_s, state.until_s),
    )


def _look_ahead(state: State, traits: Traits, ground: Ground) -> tuple[Array, Array]:
    """Each animal's best bearing off its heading, and how far it can go straight on."""
    ways = np.exp(1j * (state.heading_rad[:, None] + BEARINGS))
    sight_m = 2 * EASE_S * traits.speed_m_s
    shares = np.array([0.1, 0.25, 0.45, 0.7, 1.0])
    probes = state.place[:, None] + ways * (shares[:, None] * sight_m)[..., None]
    spare_m = ground.sample(ground.clearance_m, probes.real, probes.imag) - traits.reach_m[:, None]
    room_m = np.append(0, shares)[(spare_m > 1.3 * MARGIN_M).cumprod(0).sum(0)] * sight_m[:, None]
    berth = (spare_m / traits.reach_m[:, None]).clip(0, 0.6).mean(0)

    one, toward, gap_m = _neighbours(state.place, traits.reach_m, sight_m.max())
    closing = (ways[one] * toward.conj()[:, None]).real
    np.minimum.at(room_m, one, _allowance(gap_m[:, None] - MARGIN_M, closing**3))

    wanted = np.exp(-1j * np.angle(state.goal - state.place))
    free = room_m / sight_m[:, None]
    # Keeping to the turn that it has begun stops an animal dithering in front of an obstacle.
    steady = state.turn[:, None] * BEARINGS.clip(-1, 1) * (1 - free[:, :1])
    score = 4 * free + 2 * berth + (ways * wanted[:, None]).real + 0.4 * np.cos(BEARINGS) + steady
    return BEARINGS[score.argmax(1)], room_m[:, 0]


def _allowance(gap_m: Array, closing: Array) -> Array:
    """How many times a gap can be closed by so much; without end, where it is opening."""
    return np.where(closing > 0, np.maximum(gap_m, 0) / np.maximum(closing, 1e-9), np.inf)


def _neighbours(place: Array, reach_m: Array, within_m: float) -> tuple[Array, Array, Array]:
    """For each ordered pair that is close: the first's index, the way to the other, and the gap."""
    close_m = within_m + 2 * reach_m.max() + MARGIN_M
    x, z = place.real.astype(np.float32), place.imag.astype(np.float32)
    one, other = np.nonzero((x - x[:, None]) ** 2 + (z - z[:, None]) ** 2 < np.float32(close_m**2))
    one, other = one[one != other], other[one != other]
    offset = place[other] - place[one]
    distance_m = np.abs(offset)
    return one, offset / distance_m, distance_m - reach_m[one] - reach_m[other] - MARGIN_M
