"""A kind of animal: its model and its baked movements."""

from dataclasses import dataclass

from foveal.core.scenery import Model
from foveal.geometry import Array, Vector

REST_FPS = 15
TURN_DEG = 45.0


@dataclass(frozen=True, eq=False)
class Species:
    """An animal in metres, standing on y = 0 and facing -Z.

    A pose is (j, 3, 4) skinning matrices. `walk` (f, j, 3, 4) is one cycle, which takes `period_s`
    and covers `stride_m`. `turns` (2, f, j, 3, 4) are cycles that step `TURN_DEG` to the left and
    to the right on the spot. Each of `rests` is a clip at `REST_FPS` that starts and ends in
    `stand`. `center` and `size_m` give the standing animal's bounding box, and no part of it ever
    lies further than `reach_m` from the vertical axis.
    """

    name: str
    model: Model
    stand: Array
    walk: Array
    turns: Array
    rests: tuple[Array, ...]
    period_s: float
    stride_m: float
    center: Vector
    size_m: Vector
    reach_m: float
