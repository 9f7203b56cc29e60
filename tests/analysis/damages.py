"""Damages a GLB as an exporter or an artist might, by editing it with none of our code."""

import json
import struct

import numpy as np

TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Glb:
    def __init__(self, path):
        content = path.read_bytes()
        (length,) = struct.unpack_from("<I", content, 12)
        self.json, self.binary = json.loads(content[20 : 20 + length]), bytearray(content[28 + length :])

    def array(self, index):
        """A view of a dense accessor, through which it can be changed."""
        accessor = self.json["accessors"][index]
        start = self.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get(
            "byteOffset", 0
        )
        count = accessor["count"] * WIDTHS[accessor["type"]]
        return np.frombuffer(self.binary, TYPES[accessor["componentType"]], count, start).reshape(
            accessor["count"], -1
        )

    def named(self, kind, name):
        return next(item for item in self.json[kind] if item.get("name") == name)

    def primitives(self):
        return [primitive for mesh in self.json["meshes"] for primitive in mesh["primitives"]]

    def retime(self, clip, change):
        for index in {sampler["input"] for sampler in self.named("animations", clip)["samplers"]}:
            times = self.array(index)
            times[:] = change(times)

    def influences(self):
        """For each skinned primitive, its joints' names, its joints and its weights."""
        for node in (node for node in self.json["nodes"] if "skin" in node):
            names = [
                self.json["nodes"][joint]["name"] for joint in self.json["skins"][node["skin"]]["joints"]
            ]
            for primitive in self.json["meshes"][node["mesh"]]["primitives"]:
                yield (
                    names,
                    *(self.array(primitive["attributes"][name]) for name in ("JOINTS_0", "WEIGHTS_0")),
                )

    def save(self, path):
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN\0")
        )
        path.write_bytes(
            struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.binary)) + chunks + self.binary
        )
        return path
