"""glTF primitives and materials as Foveal's meshes, in their own space."""

from dataclasses import replace
from typing import Any

import numpy as np

from foveal.core.scenery import Material, Mesh
from foveal.geometry import Array, normalized
from foveal.scenes.gltf.document import Document

TRIANGLES, STRIP, FAN = 4, 5, 6
CLAMP, MIRROR, NEAREST = 33071, 33648, 9728
WHITE = (1.0, 1.0, 1.0, 1.0)


class Primitives:
    """Colour factors go into the vertices, so that materials which differ only in them merge."""

    def __init__(self, document: Document) -> None:
        self._document, self._gltf = document, document.gltf
        self._materials: dict[tuple[Any, ...], Material] = {}

    def count_triangles(self, node: Any) -> int:
        """Of a node's mesh, without reading it."""
        total = 0
        for primitive in self._drawn(node):
            source = (
                primitive.attributes.POSITION if primitive.indices is None else primitive.indices
            )
            count = self._gltf.accessors[source].count
            total += count // 3 if primitive.mode == TRIANGLES else count - 2
        return total

    def meshes(self, node: Any) -> list[Mesh]:
        """A node's meshes. Their joints, if it has a skin, index that skin's."""
        meshes = (self._mesh(node, primitive) for primitive in self._drawn(node))
        return [mesh for mesh in meshes if len(mesh.triangles)]

    def _drawn(self, node: Any) -> list[Any]:
        primitives = self._gltf.meshes[node.mesh].primitives
        return [p for p in primitives if p.mode >= TRIANGLES and p.attributes.POSITION is not None]

    def _mesh(self, node: Any, primitive: Any) -> Mesh:
        def attribute(name: str) -> Array | None:
            if (index := getattr(primitive.attributes, name, None)) is None:
                return None
            values = self._document.array(index).astype(np.float32)
            morphs = zip(self._gltf.meshes[node.mesh].weights, primitive.targets, strict=False)
            for weight, target in morphs:
                if weight and name in target:
                    values += weight * self._document.array(target[name])
            return values

        positions, normals = attribute("POSITION"), attribute("NORMAL")
        assert positions is not None
        triangles = self._triangles(primitive, len(positions))
        material, factor, texture = self._material(primitive.material)
        colors = np.tile(factor.astype(np.float32), (len(positions), 1))
        if (painted := attribute("COLOR_0")) is not None:
            colors[:, : painted.shape[1]] *= painted
        if material.alpha_cutoff is not None:
            triangles = triangles[colors[triangles, 3].mean(1) / factor[3] >= material.alpha_cutoff]

        transform = texture.get("extensions", {}).get("KHR_texture_transform", {})
        uvs = attribute(f"TEXCOORD_{transform.get('texCoord', texture.get('texCoord', 0))}")
        uvs = np.zeros((len(positions), 2)) if uvs is None else uvs * transform.get("scale", 1)
        cos, sin = np.cos(angle := transform.get("rotation", 0)), np.sin(angle)
        uvs = uvs @ np.array([[cos, -sin], [sin, cos]]) + transform.get("offset", 0)

        shading = positions if normals is None else normals
        mesh = Mesh(positions, shading, uvs.astype(np.float32), colors[:, :3], triangles, material)
        if node.skin is not None and primitive.attributes.JOINTS_0 is not None:
            joints, weights = (
                np.hstack([a for k in range(4) if (a := attribute(f"{name}_{k}")) is not None])
                for name in ("JOINTS", "WEIGHTS")
            )
            strongest = np.argsort(-weights, axis=1)[:, :4]
            joints, weights = (np.take_along_axis(a, strongest, 1) for a in (joints, weights))
            weights[weights[:, 0] == 0, 0] = 1
            weights /= weights.sum(1, keepdims=True)
            mesh = replace(mesh, joints=(joints * (weights > 0)).astype(np.intp), weights=weights)
        if normals is not None:
            return compact(mesh)
        a, b, c = positions[triangles.T]  # The specification asks for flat shading.
        flat = pick(mesh, triangles.ravel(), np.arange(triangles.size).reshape(-1, 3))
        return replace(flat, normals=normalized(np.cross(b - a, c - a)).repeat(3, 0))

    def _triangles(self, primitive: Any, vertices: int) -> Array:
        indexed = primitive.indices is not None
        order = self._document.array(primitive.indices)[:, 0] if indexed else np.arange(vertices)
        k = np.arange(len(order) - 2)[:, None]
        if primitive.mode == STRIP:
            return order[np.hstack([k, k + 1 + k % 2, k + 2 - k % 2])]
        if primitive.mode == FAN:
            return order[np.hstack([k + 1, k + 2, 0 * k])]
        return order.reshape(-1, 3)

    def _material(self, index: int | None) -> tuple[Material, Array, dict[str, Any]]:
        """The material, its RGBA factor, and the reference to its texture (empty if none)."""
        source = {} if index is None else _plain(self._gltf.materials[index])
        extensions = source.get("extensions", {})
        surface = source.get("pbrMetallicRoughness", {})
        factor, texture = surface.get("baseColorFactor", WHITE), surface.get("baseColorTexture", {})
        smooth = 1 - surface.get("roughnessFactor", 1)
        if (older := extensions.get("KHR_materials_pbrSpecularGlossiness")) is not None:
            factor, texture = older.get("diffuseFactor", WHITE), older.get("diffuseTexture", {})
            smooth = older.get("glossinessFactor", 1) * max(older.get("specularFactor", WHITE))
        unlit = "KHR_materials_unlit" in extensions

        # A surface is either lit or glowing, so whichever outshines the other is shown.
        strength = extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
        glow = strength * np.array(source.get("emissiveFactor", (0, 0, 0)))
        glow_texture = source.get("emissiveTexture", {})
        if (
            glow.any()
            and not unlit
            and self._light(glow, glow_texture) >= self._light(factor, texture)
        ):
            factor, texture, unlit = (*glow / max(glow.max(), 1), factor[3]), glow_texture, True

        alpha = max(factor[3], 1e-6)
        cutoffs = {"MASK": source.get("alphaCutoff", 0.5) / alpha, "BLEND": 0.5 / alpha}
        cutoff = cutoffs.get(source.get("alphaMode", "OPAQUE"))
        two_sided, gloss = source.get("doubleSided", False), round(smooth**2, 1)
        key = (texture.get("index"), cutoff, two_sided, unlit, gloss)
        if key not in self._materials:
            pixels, wrap = self._texture(texture["index"]) if texture else (None, "repeat")
            self._materials[key] = Material(
                pixels, wrap, alpha_cutoff=cutoff, two_sided=two_sided, unlit=unlit, gloss=gloss
            )
        return self._materials[key], np.array([*factor[:3], alpha]), texture

    def _light(self, factor: Any, texture: dict[str, Any]) -> float:
        """Roughly how bright a surface is on average."""
        texels = self._texture(texture["index"])[0][::8, ::8, :3] / 255 if texture else 1.0
        return float(np.mean(np.square(texels) * np.array(factor[:3])))

    def _texture(self, index: int) -> tuple[Array, str]:
        texture = self._gltf.textures[index]
        webp = texture.extensions.get("EXT_texture_webp", {})
        pixels = self._document.image(webp.get("source", texture.source))
        if texture.sampler is None:
            return pixels, "repeat"
        sampler = self._gltf.samplers[texture.sampler]
        if sampler.magFilter == NEAREST and (zoom := 256 // max(pixels.shape[:2])) > 1:
            pixels = pixels.repeat(zoom, 0).repeat(zoom, 1)  # Keeps a palette's squares crisp.
        wraps = {sampler.wrapS, sampler.wrapT}
        return pixels, "clamp" if wraps == {CLAMP} else "mirror" if MIRROR in wraps else "repeat"


def _plain(item: Any) -> dict[str, Any]:
    """A pygltflib object as the dictionary that extensions are left as, without absent keys."""
    fields = vars(item).items()
    return {k: _plain(v) if hasattr(v, "extensions") else v for k, v in fields if v is not None}


def pick(mesh: Mesh, vertices: Array, triangles: Array) -> Mesh:
    """New triangles over some of a mesh's vertices."""
    names = ("positions", "normals", "uvs", "colors", "joints", "weights")
    picked = {n: values[vertices] for n in names if (values := getattr(mesh, n)) is not None}
    return replace(mesh, triangles=triangles, **picked)


def compact(mesh: Mesh) -> Mesh:
    """The mesh without the vertices that no triangle uses."""
    used, triangles = np.unique(mesh.triangles, return_inverse=True)
    return pick(mesh, used, triangles.reshape(-1, 3))
