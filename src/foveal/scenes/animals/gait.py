"""Clips for the built-in body plan. Legs follow their feet by inverse kinematics.

Poses are (f, j, 4, 4) skinning matrices. Points seen from the side are complex: forward + i up.
"""

import numpy as np
from numpy.typing import ArrayLike

from foveal.geometry import Array, axis_rotation, rotation_matrices
from foveal.scenes.animals.anatomy import JOINTS, LEG, TAIL, Anatomy
from foveal.scenes.animals.species import REST_FPS, TURN_DEG
from foveal.scenes.worlds.paint import ramp

CYCLE_FRAMES = 40
PHASES = np.arange(CYCLE_FRAMES) / CYCLE_FRAMES
DUTY = 0.625  # The share of a cycle for which a foot is down.
# When each foot lands: the lateral-sequence walk of nearly all mammals.
FOOTFALLS = {
    ("left", "hind"): 0,
    ("left", "fore"): 0.25,
    ("right", "hind"): 0.5,
    ("right", "fore"): 0.75,
}
X, Y, Z = np.eye(3)


def stand(anatomy: Anatomy) -> Array:
    return _pose(anatomy, np.zeros(1))


def walk(anatomy: Anatomy) -> Array:
    """One stride. The body dips and the head nods with each step."""
    beat = np.cos(4 * np.pi * (PHASES - 0.3))
    swing_deg, swings = anatomy.wag
    return _pose(
        anatomy,
        PHASES,
        stride_m=anatomy.stride_m,
        lift=1.0,
        sink=0.022 + 0.006 * beat,
        stoop=0.1 + 0.018 * beat,
        tail_deg=swing_deg
        * np.sin(2 * np.pi * (swings * PHASES - np.array([[0], [0.12], [0.24]]))),
    )


def turn(anatomy: Anatomy, way: int) -> Array:
    """One cycle of steps on the spot, to the right (1) or the left (-1), led by the head."""
    return _pose(anatomy, PHASES, turn_deg=way * TURN_DEG, lift=0.45, look_deg=way * 22.0)


def holds(anatomy: Anatomy) -> Array:
    """Cycles (3, f, j, 3, 4) that lean the legs against the body's three accelerations.

    A time t before or after mid-stance, a foot that stays put is a·t²/2 from where an even pace
    and turn would have it.
    """
    cycles = np.zeros((3, CYCLE_FRAMES, len(JOINTS), 3, 4), np.float32)
    for (side, leg), footfall in FOOTFALLS.items():
        sections = anatomy.lofts[leg].sections
        lean = np.outer(_travel((PHASES - footfall) % 1) ** 2 / 2, (0, -1 / sections[1, 1], 0, 1))
        turn_rad, stride_m = np.radians(TURN_DEG), anatomy.stride_m
        ways = np.array([-stride_m * Z, turn_rad * stride_m * X, -turn_rad * sections[-1, 2] * X])
        for bone in LEG:
            joint = JOINTS.index(f"{side} {leg} {bone}")
            cycles[:, :, joint] = ways[:, None, :, None] * lean[:, None]
    return cycles


def idle(anatomy: Anatomy) -> Array:
    """Five seconds of looking to each side."""
    time_s = np.arange(5 * REST_FPS + 1) / REST_FPS
    look = 38 * ramp(time_s, 0.2, 1) - 70 * ramp(time_s, 2.1, 3.1) + 32 * ramp(time_s, 4.1, 5)
    return _rest(anatomy, time_s, -0.04 * np.sin(time_s * np.pi / 5), look)


def graze(anatomy: Anatomy) -> Array:
    """Eight seconds with the muzzle at the ground, cropping or sniffing from side to side."""
    trials = np.linspace(0.5, 1.3, 81)
    nose = np.append(anatomy.lofts["trunk"].sections[-1, :3], 1)
    heights_m = _pose(anatomy, trials * 0, stoop=trials)[:, JOINTS.index("head"), 1] @ nose
    lowest = trials[np.abs(heights_m - 0.05 * nose[1]).argmin()]
    time_s = np.arange(8 * REST_FPS + 1) / REST_FPS
    down = ramp(time_s, 0, 1.6) * ramp(time_s, 8, 6.6)
    stoop = down * (lowest - 0.008 * (1 + np.sin(9 * time_s)))
    return _rest(anatomy, time_s, stoop, 9 * down * np.sin(1.3 * time_s))


def _rest(anatomy: Anatomy, time_s: Array, stoop: Array, look_deg: Array) -> Array:
    """Adds breath, a swishing tail and flicking ears, which all die away at both ends."""
    alive = ramp(time_s, 0, 0.7) * ramp(time_s, time_s[-1], time_s[-1] - 0.7)
    swing_deg, swings = anatomy.wag
    swish = np.sin(3.5 * swings * time_s - np.array([[0], [0.7], [1.4]]))
    flicks = np.exp(-(((time_s - np.array([[1.7], [3.6]])) / 0.2) ** 2))
    return _pose(
        anatomy,
        time_s * 0,
        sink=0.002 * alive * (1 + np.sin(2.5 * time_s)),
        stoop=stoop,
        look_deg=look_deg,
        tail_deg=(swing_deg + 5) * alive * swish,
        ears_deg=40 * flicks,
    )


def _pose(
    anatomy: Anatomy,
    phase: Array,
    stride_m: float = 0.0,
    turn_deg: float = 0.0,
    lift: float = 0.0,
    sink: Array | float = 0.0,
    stoop: Array | float = 0.0,
    look_deg: Array | float = 0.0,
    tail_deg: ArrayLike = (0, 0, 0),
    ears_deg: ArrayLike = (0, 0),
) -> Array:
    """`sink` is a share of the hips' height; `stoop` lowers the head, to the ground at about 1."""
    lofts, stoop = anatomy.lofts, stoop + 0 * phase
    spine, hips = lofts["trunk"].sections, lofts["hind"].sections[1, :3]
    body = _hinge(hips, X, -5 * np.maximum(stoop, 0) ** 2)
    body[:, 1, 3] -= sink * hips[1]
    pose = {"body": body}

    # The neck swings down from low in the chest, and the head opens out so that it hangs plumb.
    root = spine[6, :3] - 0.25 * spine[6, 3:6]
    rise_deg, face_deg = (
        np.degrees(np.angle(_side(way))) for way in (spine[10] - spine[6], spine[14] - spine[10])
    )
    drop_deg = rise_deg + 52
    bends = {
        "neck": (root, -0.8 * drop_deg),
        "nape": (spine[8, :3], -0.2 * drop_deg),
        "head": (spine[10, :3], drop_deg - face_deg - 68),
    }
    parent = body
    for name, (pivot, bend_deg) in bends.items():
        parent = pose[name] = (
            parent @ _hinge(pivot, Y, -look_deg / 3) @ _hinge(pivot, X, bend_deg * stoop)
        )

    parent, tail = body, lofts["tail"].sections
    for k, (name, swing_deg) in enumerate(zip(TAIL[1:], np.asarray(tail_deg), strict=True)):
        pivot = tail[k * len(tail) // 3, :3]
        way = _side(tail[-1, :3] - pivot)
        parent = pose[name] = parent @ _hinge(
            pivot, (way.real * Y + way.imag * Z) / abs(way), swing_deg
        )

    for side, sign, flick_deg in zip(("right", "left"), (1, -1), np.asarray(ears_deg), strict=True):
        base = lofts["ear"].sections[0, :3] * (sign, 1, 1)
        pose[f"{side} ear"] = pose["head"] @ _hinge(base, Y, -sign * flick_deg)
        for leg in ("fore", "hind"):
            step = (phase - FOOTFALLS[side, leg]) % 1
            bones = _leg(
                lofts[leg].sections, leg == "fore", sign, body, step, stride_m, turn_deg, lift
            )
            pose |= {f"{side} {leg} {name}": bone for name, bone in zip(LEG, bones, strict=True)}
    return np.stack([pose[name] for name in JOINTS], axis=1)


def _leg(
    sections: Array,
    fore: bool,
    sign: int,
    body: Array,
    step: Array,
    stride_m: float,
    turn_deg: float,
    lift: float,
) -> list[Array]:
    """The matrices of a leg's four bones, where `step` is 0 as the foot lands."""
    hip, stifle, hock, fetlock = (_side(sections[k]) for k in (1, 2, 5, 8))
    toe = _side(sections[-1, :3] + sections[-1, 3:6])
    # The shoulder lies ahead of the elbow, and the stifle ahead of the hip, so they fold apart.
    depth = -sections[1:3, 5]
    hip, stifle = (
        (hip + 0.7 * depth[0], stifle - 0.3 * depth[1]) if fore else (hip, stifle + 0.5 * depth[1])
    )

    swing, travel = np.maximum(step - DUTY, 0) / (1 - DUTY), _travel(step)
    raised = lift * np.sin(np.pi * swing**0.85)
    arc = (toe.real + 1j * sign * sections[-1, 0]) * (
        np.exp(1j * np.radians(turn_deg) * travel) - 1
    )
    forward_m, right_m = travel * stride_m + arc.real, arc.imag
    curl = np.exp(-1j * lift * 1.05 * ramp(step, DUTY - 0.15, DUTY + 0.1) * ramp(swing, 0.95, 0.35))
    ankle = toe + forward_m + 0.065j * hip.imag * raised + (fetlock - toe) * curl

    # The shoulder blade or pelvis follows the foot a little, and gives where the leg cannot reach.
    top = _side(body[:, :3] @ (0, hip.imag, -hip.real, 1)) + (0.3 if fore else 0.1) * forward_m
    flex = np.exp(1j * (-1.0 * raised if fore else 0.5 * raised + 0.5 * forward_m / hip.imag))
    thigh, shank = stifle - hip, hock - stifle + (fetlock - hock) * flex
    reach = ankle - top
    span = np.minimum(np.abs(reach), 0.995 * (abs(thigh) + np.abs(shank)))
    top = ankle - reach / np.abs(reach) * span
    cosine = (abs(thigh) ** 2 + span**2 - np.abs(shank) ** 2) / (2 * abs(thigh) * span)
    fold = np.exp(1j * (-1 if fore else 1) * np.arccos(cosine.clip(-1, 1)))
    knee = top + reach / np.abs(reach) * abs(thigh) * fold
    lower = (ankle - knee) / shank

    lean = np.tile(np.eye(4), (len(step), 1, 1))
    lean[:, 0, 1], lean[:, 0, 3] = -right_m / hip.imag, right_m
    moves = [
        (hip, top, (knee - top) / thigh),
        (stifle, knee, lower),
        (fetlock, ankle, lower * flex),
        (fetlock, ankle, curl),
    ]
    return [lean @ _planar(spin, end - spin * start) for start, end, spin in moves]


def _travel(step: Array) -> Array:
    """How far ahead a foot is, in strides. It goes back evenly, and swings without a jerk."""
    return DUTY / 2 - step + ramp(step, DUTY, 1)


def _side(points: Array) -> Array:
    return -points[..., 2] + 1j * points[..., 1]


def _planar(spin: Array, shift: Array) -> Array:
    """The matrices of side-on maps p → `spin` × p + `shift`."""
    matrices = _hinge(np.zeros(3), X, np.degrees(np.angle(spin)))
    matrices[:, 1, 3], matrices[:, 2, 3] = shift.imag, -shift.real
    return matrices


def _hinge(pivot: Array, axis: Array, angle_deg: ArrayLike) -> Array:
    """The matrices (f, 4, 4) of turns about an axis through a point."""
    turns = rotation_matrices(axis_rotation(axis, np.atleast_1d(angle_deg)))
    matrices = np.tile(np.eye(4), (len(turns), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = turns, pivot - turns @ pivot
    return matrices
