"""What scenes hand to the renderer: plain arrays, with no OpenGL. Colours are linear RGB."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from foveal.geometry import Array, Vector

MAX_LAMPS = 16


@dataclass(frozen=True, eq=False)
class Material:
    """A surface, whose colour is texture × detail × vertex colour × instance tint.

    `texture` is (h, w, 4) sRGB bytes; v = 0 is its first row. `wrap` is "repeat", "clamp" or
    "mirror". `detail` is (h, w) bytes, where 128 changes nothing, repeated `detail_repeat` times in
    each unit of uv. Texels with alpha under `alpha_cutoff` are cut out. A `two_sided` surface is
    lit from the side that is seen; `foliage` is two-sided, keeps its normals and lets light
    through. `water` ripples and mirrors the sky, over its own colour.
    """

    texture: Array | None = None
    wrap: str = "repeat"
    detail: Array | None = None
    detail_repeat: float = 1.0
    alpha_cutoff: float | None = None
    two_sided: bool = False
    foliage: bool = False
    unlit: bool = False
    water: bool = False
    gloss: float = 0.0
    casts_shadow: bool = True


@dataclass(frozen=True, eq=False)
class Mesh:
    """Counter-clockwise triangles (m, 3) of one material.

    For each of n vertices: `positions` (n, 3), `normals` (n, 3), `uvs` (n, 2) and `colors` (n, 3).
    A skinned mesh also has `joints` (n, 4) and `weights` (n, 4).
    """

    positions: Array
    normals: Array
    uvs: Array
    colors: Array
    triangles: Array
    material: Material
    joints: Array | None = None
    weights: Array | None = None


@dataclass(frozen=True, eq=False)
class Level:
    """One level of detail; with no meshes, the model is not drawn.

    Every layer uses it from `from_m` metres away (measured to the bounding sphere's centre, for
    scale 1). `error_m` bounds how far its outline lies from that of the first level, and a layer
    uses it sooner where that is less than one of its pixels.
    """

    meshes: tuple[Mesh, ...]
    error_m: float = float("inf")
    from_m: float = float("inf")


@dataclass(frozen=True, eq=False)
class Model:
    """Levels from fine to coarse. The sphere bounds them all, in any pose."""

    name: str
    levels: tuple[Level, ...]
    center: Vector
    radius_m: float


@dataclass(frozen=True, eq=False)
class Instances:
    """Placed models.

    `models` (n,) indexes `Scenery.models`. `rows` is (n, 12) float32: position, scale, orientation
    quaternion, tint, and one column that the renderer uses. `joints` is (k, j, 3, 4) float32: the
    model-space skinning matrices of the first k instances, which are the skinned ones.
    """

    models: Array
    rows: Array
    joints: Array | None = None

    @classmethod
    def place(
        cls,
        models: ArrayLike,
        positions: ArrayLike,
        orientations: ArrayLike = (0, 0, 0, 1),
        scales: ArrayLike = 1.0,
        tints: ArrayLike = (1, 1, 1),
        joints: Array | None = None,
    ) -> Self:
        """One instance for each of `positions` (n, 3); the other arguments broadcast."""
        places = np.reshape(positions, (-1, 3))
        rows = np.zeros((len(places), 12), np.float32)
        rows[:, :3], rows[:, 3], rows[:, 4:8], rows[:, 8:11] = places, scales, orientations, tints
        return cls(np.full(len(places), models, np.intp), rows, joints)

    @classmethod
    def join(cls, groups: Sequence["Instances"]) -> Self:
        """All of the groups in order. Only the first may be skinned."""
        models = np.concatenate([group.models for group in groups])
        return cls(models, np.concatenate([group.rows for group in groups]), groups[0].joints)


@dataclass(frozen=True)
class Lamp:
    """A point light that fades to nothing at `range_m`."""

    position: Vector
    color: Vector
    range_m: float


@dataclass(frozen=True)
class Lighting:
    """`sun_direction` points at the one light that casts shadows.

    Ambient light runs from `ambient_down` on faces that look down to `ambient_up`. Haze has the
    horizon's colour and hides half of what is `haze_m` away. `clouds` is the share of the sky.
    """

    sun_direction: Vector = (0.45, 0.75, 0.48)
    sun_color: Vector = (1.9, 1.75, 1.5)
    ambient_up: Vector = (0.45, 0.53, 0.68)
    ambient_down: Vector = (0.22, 0.2, 0.15)
    zenith: Vector = (0.12, 0.3, 0.75)
    horizon: Vector = (0.62, 0.72, 0.85)
    haze_m: float = 250.0
    clouds: float = 0.4
    lamps: tuple[Lamp, ...] = ()


@dataclass(frozen=True, eq=False)
class Scenery:
    """Every model that a scene can show, and the instances that never move.

    Shadows are cast within `shadow_box`, the low and high corners of the part that can be visited.
    """

    models: tuple[Model, ...]
    fixed: Instances
    lighting: Lighting
    shadow_box: tuple[Vector, Vector]
