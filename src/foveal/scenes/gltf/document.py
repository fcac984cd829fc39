"""A glTF file and the data that it refers to, within the stated limits."""

import base64
import functools
import io
import json
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np
from PIL import Image

from foveal.core.errors import FovealError
from foveal.geometry import Array

MAX_FILE_MB = 256
MAX_ITEMS = 20_000  # Nodes, meshes, accessors and the like, each.
MAX_ELEMENTS = 6_000_000
MAX_IMAGE_PX = 8192
KEPT_IMAGE_PX = 2048
MAX_MEGAPIXELS = 64
EXTENSIONS = (
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
)
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns what a malformed file raises, such as an index that leads nowhere, into one message."""
    try:
        with np.errstate(divide="raise", over="raise", invalid="raise"):
            yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, struct.error) as e:
        raise FovealError(
            f"{path} is cut off, damaged or not glTF 2.0 ({e}). Copy or export it again."
        ) from None


def source_files(path: Path) -> list[Path]:
    """The file, and the buffers and images beside it that it refers to."""
    with reading(path):
        tree = json.loads(_split(path)[0])
        uris = [item.get("uri") for key in ("buffers", "images") for item in tree.get(key, ())]
        return [path, *(_locate(path, uri) for uri in uris if uri and not uri.startswith("data:"))]


class Document:
    """`gltf` is the pygltflib tree. Use it inside `reading`."""

    def __init__(self, path: Path) -> None:
        import pygltflib

        self.path = path
        text, self._blob = _split(path)
        self._check(json.loads(text, parse_constant=_not_a_number))
        self.gltf = pygltflib.GLTF2.from_json(text, infer_missing=True)
        self._fetch = functools.cache(self._read_uri)
        self._images: dict[int, Array] = {}

    def limit(self, what: str, count: float, most: int, remedy: str) -> None:
        """Refuse a count past its limit."""
        if count > most:
            raise FovealError(
                f"{self.path} has {count:,.0f} {what}; the limit is {most:,}. {remedy}."
            )

    def array(self, index: int) -> Array:
        """An accessor's values (count, width): integers as they are, the rest as floats."""
        accessor = self.gltf.accessors[index]
        self.limit("values in one accessor", accessor.count, MAX_ELEMENTS, "Simplify the model")
        kind, shape = COMPONENTS[accessor.componentType], (accessor.count, WIDTHS[accessor.type])
        values = np.zeros(shape, kind)
        if accessor.bufferView is not None:
            values[:] = self._view_as(accessor, kind, shape)
        if sparse := accessor.sparse:
            index_kind = COMPONENTS[sparse.indices.componentType]
            rows = self._view_as(sparse.indices, index_kind, (sparse.count, 1))[:, 0]
            values[rows] = self._view_as(sparse.values, kind, (sparse.count, shape[1]))
        if not np.isfinite(values).all():
            raise ValueError(f"accessor {index} holds values that are not numbers")
        if accessor.normalized:
            return np.maximum(values / np.float32(np.iinfo(kind).max), -1, dtype=np.float32)
        return values

    def image(self, index: int) -> Array:
        """An image as (h, w, 4) bytes, reduced to `KEPT_IMAGE_PX`."""
        if index not in self._images:
            self._images[index] = self._decode(self.gltf.images[index], index)
            total = sum(image.size for image in self._images.values()) / 4 / 2**20
            self.limit("megapixels of textures", np.ceil(total), MAX_MEGAPIXELS, "Scale them down")
        return self._images[index]

    def _check(self, tree: Any) -> None:
        """Refuses from the plain JSON, which is read far sooner than pygltflib's tree."""
        version = tree["asset"].get("minVersion", tree["asset"]["version"].split(".")[0] + ".0")
        if version != "2.0":
            raise FovealError(f"{self.path} needs glTF {version}. Export it as glTF 2.0.")
        if lacking := [
            name for name in tree.get("extensionsRequired", ()) if name not in EXTENSIONS
        ]:
            raise FovealError(
                f"{self.path} requires {', '.join(lacking)}, which Foveal does not support. "
                "Export it again without that extension (turn off compression and lights)."
            )
        for key, items in tree.items():
            if isinstance(items, list):
                self.limit(key, len(items), MAX_ITEMS, "Join objects, and remove unused clips")
        for item in (*tree.get("buffers", ()), *tree.get("images", ())):
            if not item.get("uri", "data:").startswith("data:"):
                _locate(self.path, item["uri"])

    def _decode(self, entry: Any, index: int) -> Array:
        data = self._fetch(entry.uri) if entry.uri else self._view(entry.bufferView)
        name = unquote(entry.uri) if entry.uri and entry.uri[:5] != "data:" else entry.name or index
        try:
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                image: Image.Image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
            self.limit(
                f"pixels a side in texture '{name}'", max(image.size), MAX_IMAGE_PX, "Scale it down"
            )
            if image.mode == "I;16":  # Converting would clip it to white.
                image = image.point(lambda value: value / 257)
            bands = image.convert("RGBA").split()
        except (OSError, SyntaxError, Image.DecompressionBombError):
            raise FovealError(
                f"The texture '{name}' of {self.path} is cut off, too large, or not PNG, JPEG or "
                "WebP. Save it again as one of those."
            ) from None
        for band in bands:  # One at a time, or colour would be lost where alpha is 0.
            band.thumbnail((KEPT_IMAGE_PX, KEPT_IMAGE_PX))
        return np.dstack([np.asarray(band) for band in bands])

    def _read_uri(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return _read(_locate(self.path, uri))

    def _view(self, index: int) -> memoryview:
        view = self.gltf.bufferViews[index]
        uri = self.gltf.buffers[view.buffer].uri
        data = memoryview(self._fetch(uri) if uri else self._blob)
        if view.byteOffset + view.byteLength > len(data):
            beside = uri and not uri.startswith("data:")
            raise _cut_off(_locate(self.path, uri) if beside else self.path)
        return data[view.byteOffset : view.byteOffset + view.byteLength]

    def _view_as(self, source: Any, kind: str, shape: tuple[int, int]) -> Array:
        size = np.dtype(kind).itemsize
        stride = self.gltf.bufferViews[source.bufferView].byteStride or size * shape[1]
        return np.ndarray(
            shape, kind, self._view(source.bufferView), source.byteOffset, (stride, size)
        )


def _split(path: Path) -> tuple[str, memoryview]:
    """The JSON and the binary chunk. pygltflib would read a cut-off GLB without noticing."""
    data = memoryview(_read(path))
    if bytes(data[:4]) != b"glTF":
        return str(data, "utf-8-sig"), data[:0]
    if len(data) < max(20, int.from_bytes(data[8:12], "little")):
        raise _cut_off(path)
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return str(data[20:end], "utf-8-sig"), data[end + 8 :]


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise FovealError(f"There is no file {path}. Check the model's path.")
    if path.stat().st_size > MAX_FILE_MB * 2**20:
        raise FovealError(f"{path} is over the limit of {MAX_FILE_MB} MB. Simplify the model.")
    return path.read_bytes()


def _locate(path: Path, uri: str) -> Path:
    """The file at a relative URI. Nothing else is opened: on Windows, //host/file is a download."""
    relative = PureWindowsPath(unquote(uri))
    if urlsplit(uri).scheme or relative.anchor:
        raise FovealError(
            f"{path} refers to '{uri}', and Foveal reads no URLs or absolute paths. "
            "Export it as .glb, or with its files beside it."
        )
    found = path.parent / relative.as_posix()
    if not found.is_file():
        raise FovealError(
            f"{path} needs '{relative.as_posix()}', which is missing. "
            f"Put it at {found}, or export the model as .glb."
        )
    return found


def _not_a_number(word: str) -> None:
    raise ValueError(f"it holds {word}, which is not a number")


def _cut_off(path: Path) -> FovealError:
    return FovealError(f"{path} is cut off. Copy or export it again.")
