"""Writes small glTF files for tests."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
COMPONENTS = {"int8": 5120, "uint8": 5121, "uint16": 5123, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels)).save(file, "PNG")
    return file.getvalue()


class Gltf(dict):
    """The JSON tree, with one node that shows one primitive: by default, a triangle."""

    def __init__(self, positions=TRIANGLE, **tree):
        super().__init__(asset={"version": "2.0"}, accessors=[], bufferViews=[])
        self.blob = b""
        self.primitive = {"attributes": {"POSITION": self.accessor(positions)}}
        self.update(meshes=[{"primitives": [self.primitive]}], nodes=[{"mesh": 0}])
        self.update({"scenes": [{"nodes": [0]}]} | tree)

    def accessor(self, values, kind="float32", **fields):
        rows = np.array(values, kind).reshape(len(values), -1)
        view = {"buffer": 0, "byteOffset": len(self.blob), "byteLength": rows.nbytes}
        self.blob += rows.tobytes() + bytes(-rows.nbytes % 4)
        self["bufferViews"].append(view)
        shape = {
            "componentType": COMPONENTS[kind],
            "count": len(rows),
            "type": TYPES[rows.shape[1]],
        }
        self["accessors"].append({"bufferView": len(self["bufferViews"]) - 1} | shape | fields)
        return len(self["accessors"]) - 1

    def attribute(self, name, *values, **fields):
        self.primitive["attributes"][name] = self.accessor(*values, **fields)

    def material(self, **fields):
        self["materials"], self.primitive["material"] = [fields], 0

    def texture(self, uri, sampler=None, reference=None, **material):
        self.update(images=[{"uri": uri}], textures=[{"source": 0, "sampler": 0}])
        self["samplers"] = [sampler or {}]
        surface = {"baseColorTexture": {"index": 0} | (reference or {})}
        self.material(pbrMetallicRoughness=surface, **material)

    def animate(self, name, node, path, times_s, values, interpolation="LINEAR"):
        sampler = {"input": self.accessor(times_s), "output": self.accessor(values)}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        clip = {"samplers": [sampler | {"interpolation": interpolation}], "channels": [channel]}
        self.setdefault("animations", []).append(clip | {"name": name})

    def save(self, path):
        """As GLB, or as JSON with its buffer inside, by the suffix."""
        self["buffers"] = [{"byteLength": len(self.blob)}]
        if path.suffix == ".gltf":
            self["buffers"][0]["uri"] = data_uri(self.blob)
            path.write_text(json.dumps(self), encoding="utf-8")
            return path
        text = json.dumps(self).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.blob), b"BIN\0") + self.blob
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return path
