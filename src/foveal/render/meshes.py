"""A scenery's meshes on the GPU, and the draw calls for batches of them."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import moderngl
import numpy as np

from foveal.core.scenery import Level, Material, Mesh
from foveal.geometry import Array
from foveal.render.culling import Batch
from foveal.render.programs import UNITS, Programs, uniform
from foveal.render.textures import upload_texture

GL_SAMPLE_ALPHA_TO_COVERAGE = 0x809E
_ROW_BYTES = 48
# The attribute locations of surface.vert, with the floats in each.
_VERTEX = ((0, 3), (1, 3), (2, 2), (3, 3), (7, 4), (8, 4))


class _Look(NamedTuple):
    """The state that a material needs. Sorting by `rank` draws solid things first."""

    rank: tuple[bool, int, int]
    cutout: bool
    one_sided: bool
    textures: tuple[tuple[moderngl.Texture, int], ...]
    setting: Any
    numbers: tuple[float, float, float]


class _Part(NamedTuple):
    look: _Look
    array: moderngl.VertexArray
    indices: int


class Meshes:
    """`lit` and `casting` hold the parts of each level, for the picture and for shadow maps."""

    def __init__(self, programs: Programs, levels: Sequence[Level], lamps: int) -> None:
        self._gl, self._programs, self._lamps = programs.gl, programs, lamps
        self._owned = ExitStack()
        self._rows = self._own(self._gl.buffer(reserve=_ROW_BYTES, dynamic=True))
        self._textures: dict[tuple[int, str], moderngl.Texture] = {}
        self._looks: dict[tuple[Material, moderngl.Program], _Look] = {}
        meshes = dict.fromkeys(m for level in levels for m in level.meshes if len(m.triangles))
        parts = {mesh: self._upload(mesh) for mesh in meshes}
        self.lit = [[parts[m][0] for m in level.meshes if m in parts] for level in levels]
        self.casting = [
            [parts[m][1] for m in level.meshes if m in parts and m.material.casts_shadow]
            for level in levels
        ]

    def place(self, rows: Array) -> None:
        """Upload the instance rows that batches refer to."""
        if len(rows):
            self._rows.orphan(rows.nbytes)  # fresh storage, so that the GPU is not waited for
            self._rows.write(rows)

    def draw(self, parts: Sequence[Sequence[_Part]], batches: Iterable[Batch]) -> None:
        """Draw batches of `lit` or `casting` into the bound framebuffer."""
        draws = [(part, first, count) for level, first, count in batches for part in parts[level]]
        draws.sort(key=lambda draw: draw[0].look.rank)
        gl, rows, current = self._gl, self._rows, None
        for (look, array, indices), first, count in draws:
            if look is not current:
                if current is None or look.one_sided != current.one_sided:
                    (gl.enable if look.one_sided else gl.disable)(gl.CULL_FACE)
                if look.cutout and not (current and current.cutout):
                    gl.enable_direct(GL_SAMPLE_ALPHA_TO_COVERAGE)
                for texture, unit in look.textures:
                    texture.use(unit)
                look.setting.value = look.numbers
                current = look
            # OpenGL 4.1 has no base instance, so the attributes are pointed at the first row.
            offset = first * _ROW_BYTES
            array.bind(4, "f", rows, "4f", offset, _ROW_BYTES, 1)
            array.bind(5, "f", rows, "4f", offset + 16, _ROW_BYTES, 1)
            array.bind(6, "f", rows, "4f", offset + 32, _ROW_BYTES, 1)
            array.render(moderngl.TRIANGLES, indices, 0, count)
        gl.disable_direct(GL_SAMPLE_ALPHA_TO_COVERAGE)
        gl.disable(gl.CULL_FACE)

    def release(self) -> None:
        self._owned.close()

    def _own(self, resource: Any) -> Any:
        self._owned.callback(resource.release)
        return resource

    def _upload(self, mesh: Mesh) -> tuple[_Part, _Part]:
        material = mesh.material
        uvs = mesh.uvs / 2 if material.wrap == "mirror" else mesh.uvs
        columns = [mesh.positions, mesh.normals, uvs, mesh.colors]
        skinned = mesh.joints is not None and mesh.weights is not None
        if mesh.joints is not None and mesh.weights is not None:
            columns += [mesh.joints, mesh.weights]
        table = np.hstack(columns, dtype=np.float32, casting="unsafe")
        vertices = self._own(self._gl.buffer(np.ascontiguousarray(table)))
        indices = self._own(self._gl.buffer(np.ascontiguousarray(mesh.triangles, np.uint32)))

        def part(program: moderngl.Program, casting: bool) -> _Part:
            array = self._own(self._gl.vertex_array(program, [], indices))
            offset = 0
            for location, floats in _VERTEX[: len(columns)]:
                array.bind(location, "f", vertices, f"{floats}f", offset, table.shape[1] * 4)
                offset += floats * 4
            return _Part(self._look(material, program, casting), array, mesh.triangles.size)

        cutout = material.alpha_cutoff is not None and material.texture is not None
        lit = self._programs.get(
            "surface",
            "surface",
            SKINNED=skinned,
            TEXTURED=material.texture is not None,
            DETAILED=material.detail is not None,
            CUTOUT=cutout,
            TWO_SIDED=material.two_sided and not material.foliage,
            FOLIAGE=material.foliage,
            UNLIT=material.unlit,
            WATER=material.water,
            GLOSSY=material.gloss > 0,
            LAMPS=self._lamps,
        )
        shadow = self._programs.get("surface", "shadow", SHADOW=1, SKINNED=skinned, CUTOUT=cutout)
        return part(lit, casting=False), part(shadow, casting=True)

    def _look(self, material: Material, program: moderngl.Program, casting: bool) -> _Look:
        if (material, program) not in self._looks:
            textures = []
            if material.texture is not None:
                albedo = self._texture(material.texture, material.wrap, material.alpha_cutoff)
                textures.append((albedo, UNITS["albedo_map"]))
            if material.detail is not None:
                textures.append((self._texture(material.detail), UNITS["detail_map"]))
            cutout = not casting and material.alpha_cutoff is not None
            self._looks[material, program] = _Look(
                (cutout, program.glo, len(self._looks)),
                cutout,
                not (casting or material.two_sided or material.foliage),
                tuple(textures),
                uniform(program, "material"),
                (material.alpha_cutoff or 0.0, material.detail_repeat, material.gloss),
            )
        return self._looks[material, program]

    def _texture(
        self, pixels: Array, wrap: str = "repeat", alpha_cutoff: float | None = None
    ) -> moderngl.Texture:
        key = (id(pixels), wrap)
        if key not in self._textures:
            self._textures[key] = self._own(upload_texture(self._gl, pixels, wrap, alpha_cutoff))
        return self._textures[key]
