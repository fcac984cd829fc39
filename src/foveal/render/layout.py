"""Where each layer of a foveated picture lies, and how finely it is sampled. No OpenGL here."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from foveal.core.foveation import Foveation
from foveal.core.headset import Eye
from foveal.geometry import Fov, Gaze, Pose, Quaternion, Vector

MAX_FOVEA_DEG = 60.0
INSET_SHARE = 0.35
"""The side of the quad-views inset, as a share of the picture's."""
INSET_BLEND_SHARE = 0.2
"""Its border, which lies inside it, as a share of its half side."""
FILTER_PX = 2.0
"""How far the enlargement of a layer reaches, in the layer's own pixels."""
MAX_DRIFT_DEG = 3.0
"""How far the head turns before the coarse layers' grid catches up with it."""


class Outline(NamedTuple):
    """The cut of a cone round the gaze with the picture, pushed out by some eye-buffer pixels."""

    radius_rad: float
    push_px: float = 0.0


class Disc(NamedTuple):
    """A layer shows whole within `solid`, and fades to nothing at `edge`."""

    solid: Outline
    edge: Outline


class Inset(NamedTuple):
    """The same for a rectangle."""

    solid: Fov
    edge: Fov


@dataclass(frozen=True, slots=True)
class Layer:
    """One pass over the scene, for one eye.

    `camera` is in world space, and `fov` and `size` are its window. `turn` takes directions from
    the eye's space to the camera's. At `scale` 1 the pixels are the eye's own, from `origin`.
    `shown` is the part that the layer supplies (`None` for all), and `covered` the part that a
    finer one does. `gaze` is a unit vector in the eye's space.
    """

    eye: Eye
    gaze: Vector
    scale: float
    camera: Pose
    turn: Pose
    fov: Fov
    size: tuple[int, int]
    origin: tuple[int, int]
    shown: Disc | Inset | None
    covered: Disc | Inset | None


def pixel_size(eye: Eye) -> tuple[float, float]:
    """The width and height of one of the eye's pixels, in tangents."""
    fov, (width, height) = eye.fov, eye.size
    return (fov.right - fov.left) / width, (fov.up - fov.down) / height


def hold_grid(held: Quaternion | None, head: Quaternion) -> Quaternion:
    """The orientation of the coarse layers' grid, given the one before.

    A grid that turned with the head would sweep over the scene, and its aliasing would shimmer.
    This one stays fixed in the world until the head has drifted away from it.
    """
    if held is None:
        return head
    alike = abs(sum(a * b for a, b in zip(held, head, strict=True)))
    return held if alike > math.cos(math.radians(MAX_DRIFT_DEG / 2)) else head


def plan_layers(
    eye: Eye, head: Pose, grid: Quaternion, fovea: Gaze, foveation: Foveation
) -> list[Layer]:
    """One eye's layers, coarsest first. `head` and `grid` are in world space."""
    x_deg, y_deg = (
        min(max(angle, -MAX_FOVEA_DEG), MAX_FOVEA_DEG) if math.isfinite(angle) else 0.0
        for angle in fovea
    )
    gaze = eye.pose.inverse().rotate(Gaze(x_deg, y_deg).direction())
    own = head @ eye.pose
    held = Pose(own.position, (Pose(orientation=grid) @ eye.pose).orientation)
    regions = _regions(eye, gaze, foveation)
    layers = []
    for index, (scale, shown) in enumerate(regions):
        bounds = eye.fov if shown is None else _bounds(eye, gaze, shown)
        if bounds.left >= bounds.right or bounds.down >= bounds.up:
            break
        camera, turn = own, Pose()
        # A window that has drifted is larger, and must still fit in a buffer of the eye's size.
        if scale <= 0.7 and foveation.mode != "quad-views":
            camera, turn = held, held.inverse() @ own
        covered = regions[index + 1][1] if index + 1 < len(regions) else None
        window = _window(eye, scale, _turned(bounds, turn))
        layers.append(Layer(eye, gaze, scale, camera, turn, *window, shown, covered))
    return layers


def _regions(
    eye: Eye, gaze: Vector, foveation: Foveation
) -> list[tuple[float, Disc | Inset | None]]:
    """Each layer's scale and the part that it supplies."""
    if foveation.mode == "off":
        return [(1.0, None)]
    if foveation.mode == "quad-views":
        return [(foveation.periphery_scale, None), (1.0, _inset(eye.fov, gaze))]

    def disc(radius_deg: float) -> Disc:
        solid = Outline(math.radians(radius_deg))
        if foveation.blend_deg is None:
            return Disc(solid, Outline(solid.radius_rad, foveation.blend_px))
        return Disc(solid, Outline(math.radians(radius_deg + foveation.blend_deg)))

    fovea = (1.0, disc(foveation.fovea_deg))
    if foveation.outer_deg is None or foveation.outer_deg <= foveation.fovea_deg:
        return [(foveation.periphery_scale, None), fovea]
    outer_scale = min(foveation.outer_scale, foveation.periphery_scale)
    return [(outer_scale, None), (foveation.periphery_scale, disc(foveation.outer_deg)), fovea]


def _inset(fov: Fov, gaze: Vector) -> Inset:
    half_x, half_y = (fov.right - fov.left) * INSET_SHARE / 2, (fov.up - fov.down) * INSET_SHARE / 2
    x = min(max(gaze[0] / -gaze[2], fov.left + half_x), fov.right - half_x)
    y = min(max(gaze[1] / -gaze[2], fov.down + half_y), fov.up - half_y)
    solid, edge = (
        Fov(x - half_x * share, x + half_x * share, y - half_y * share, y + half_y * share)
        for share in (1 - INSET_BLEND_SHARE, 1)
    )
    return Inset(solid, edge)


def _bounds(eye: Eye, gaze: Vector, shown: Disc | Inset) -> Fov:
    """The rectangle round a region, within the eye's field."""
    if isinstance(shown, Inset):
        return shown.edge
    sine = math.sin(shown.edge.radius_rad)
    edges = []
    for across, pixel in zip(gaze[:2], pixel_size(eye), strict=True):
        # The two planes through the eye and the other axis that touch the cone.
        middle = math.atan2(across, -gaze[2])
        spread = math.asin(min(sine / math.hypot(across, gaze[2]), 1))
        if spread == math.pi / 2:
            spread = math.pi
        push = shown.edge.push_px * pixel
        edges += [
            math.tan(max(middle - spread, -1.57)) - push,
            math.tan(min(middle + spread, 1.57)) + push,
        ]
    left, right, down, up = edges
    fov = eye.fov
    return Fov(max(left, fov.left), min(right, fov.right), max(down, fov.down), min(up, fov.up))


def _turned(bounds: Fov, turn: Pose) -> Fov:
    """The rectangle round `bounds` as a turned camera sees it."""
    corners = [turn.rotate((x, y, -1.0)) for x in bounds[:2] for y in bounds[2:]]
    xs = [x / max(-z, 0.01) for x, _, z in corners]
    ys = [y / max(-z, 0.01) for _, y, z in corners]
    return Fov(min(xs), max(xs), min(ys), max(ys))


def _window(eye: Eye, scale: float, bounds: Fov) -> tuple[Fov, tuple[int, int], tuple[int, int]]:
    """The field, size and origin of the whole pixels that hold `bounds`.

    The grid starts at the eye's corner whatever the gaze. Origins are even, because GPUs take
    derivatives over 2×2 blocks, and a shifted block would filter textures differently.
    """
    edges, size, origin = [], [], []
    spans = (bounds[:2], bounds[2:])
    for (low, high), corner, pixel, side in zip(
        spans, eye.fov[::2], pixel_size(eye), eye.size, strict=True
    ):
        pitch, pad = pixel / scale, 0 if scale == 1 else 1
        first = math.floor((low - corner) / pitch + 1e-6 - pad) // 2 * 2
        count = min(math.ceil((high - corner) / pitch - 1e-6) + pad - first, side)
        edges += [corner + first * pitch, corner + (first + count) * pitch]
        size.append(count)
        origin.append(first)
    return Fov(*edges), (size[0], size[1]), (origin[0], origin[1])
