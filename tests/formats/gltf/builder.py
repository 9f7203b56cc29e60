"""Small glTF files, written array by array."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

import morphpose as mp

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], np.float32)
COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
PIXELS = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (9, 9, 9, 0)]], np.uint8)


def png():
    stream = io.BytesIO()
    Image.fromarray(PIXELS).save(stream, "PNG")
    return stream.getvalue()


def matrix_of(translation=(0, 0, 0), rotation=(0, 0, 0, 1), scale=(1, 1, 1)):
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([Rotation.from_quat(rotation).as_matrix() * scale, translation])
    return matrix


def moved(matrix, points):
    return np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]


def seen(model, shading="unlit"):
    """The most common colour in a render of the model, or zeros if none of it is visible."""
    pixels = mp.render(model, size=(24, 24), shading=shading, antialias=False, background=None).reshape(-1, 4)
    colors, counts = np.unique(pixels[pixels[:, 3] > 0], axis=0, return_counts=True)
    return colors[counts.argmax()] if len(colors) else np.zeros(4)


def facts_of(model):
    """Values that are enough to tell whether two models are the same."""
    poses = [model.rest, *(clip(0.4) for clip in model.clips.values())]
    shapes = [model.vertices(pose).tolist() for pose in poses]
    return model.rig, model.up, model.meters_per_unit, model.warnings, model.faces.tolist(), shapes


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


def glb_of(text, binary):
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class Gltf(dict):
    """The JSON of a file that starts as one node with one triangle, and its buffer."""

    def __init__(self, positions=TRIANGLE):
        super().__init__(asset={"version": "2.0"}, nodes=[{"name": "body", "mesh": 0}])
        self.binary = b""
        self.attributes = {"POSITION": self.accessor(positions)}
        self.primitive = {"attributes": self.attributes}
        self.mesh = {"primitives": [self.primitive]}
        self.node = self["nodes"][0]
        self["meshes"] = [self.mesh]

    def add(self, collection, **members):
        self.setdefault(collection, []).append(members)
        return len(self[collection]) - 1

    def view(self, content, **members):
        start = len(self.binary)
        self.binary += content + bytes(-len(content) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(content), **members)

    def accessor(self, values, dtype="float32", **members):
        rows = np.asarray(values, dtype).reshape(len(values), -1)
        described = {"componentType": COMPONENTS[dtype], "count": len(rows), "type": TYPES[rows.shape[1]]}
        return self.add("accessors", bufferView=self.view(rows.tobytes()), **described | members)

    def sparse(self, places, values):
        indices = {"bufferView": self.view(np.uint16(places).tobytes()), "componentType": 5123}
        values = {"bufferView": self.view(np.float32(values).tobytes())}
        return {"count": len(places), "indices": indices, "values": values}

    def texture(self, **sampler):
        image = self.add("images", bufferView=self.view(png()), mimeType="image/png")
        return self.add("textures", source=image, sampler=self.add("samplers", **sampler))

    def animate(self, path, times, values, node=0, interpolation="LINEAR", **output):
        sampler = {"input": self.accessor(times), "output": self.accessor(values, **output)}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", samplers=[sampler | {"interpolation": interpolation}], channels=[channel])
        return channel

    def text(self, **buffer):
        buffer = {"byteLength": len(self.binary), "uri": data_uri(self.binary)} | buffer
        return json.dumps({"buffers": [buffer]} | self, indent=1)

    def glb(self):
        return glb_of(
            json.dumps({"buffers": [{"byteLength": len(self.binary)}]} | self).encode(), self.binary
        )

    def load(self, folder):
        path = folder / "model.gltf"
        path.write_text(self.text())
        return mp.load(path)


def everything():
    """A valid file that uses every feature of the reader."""
    file = Gltf([*TRIANGLE, (1, 1, 0)])
    file.attributes.update(
        NORMAL=file.accessor([(0, 0, 1)] * 4),
        TEXCOORD_0=file.accessor([(0, 0), (255, 0), (0, 255), (255, 255)], "uint8", normalized=True),
        COLOR_0=file.accessor([(1, 0.5, 0)] * 4),
        JOINTS_0=file.accessor([(0, 1, 0, 0)] * 4, "uint8"),
        WEIGHTS_0=file.accessor([(0.75, 0.25, 0, 0)] * 4),
    )
    sparse = file.add(
        "accessors", componentType=5126, count=4, type="VEC3", sparse=file.sparse([2], [(0, 0, 1)])
    )
    transform = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "scale": [2, 2], "texCoord": 0}}
    surface = {
        "baseColorFactor": [1, 1, 1, 0.5],
        "baseColorTexture": {"index": file.texture(wrapS=33071), "extensions": transform},
    }
    file.primitive.update(
        indices=file.accessor([0, 1, 2], "uint16"),
        material=file.add("materials", pbrMetallicRoughness=surface, alphaMode="MASK", doubleSided=True),
        targets=[{"POSITION": sparse}, {"POSITION": file.accessor([(1, 0, 0)] * 4)}],
    )
    file.mesh["primitives"].append(file.primitive | {"mode": 5, "indices": file.accessor([1, 3, 2], "uint8")})
    file["extras"] = {"morphpose": {"morphs": {"spare": 0.5}}}
    file.mesh.update(weights=[0.5, 0], extras={"targetNames": ["lift", "slide"]})
    file.add("nodes", name="hip", children=[2], matrix=[1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1])
    file.add("nodes", name="knee", translation=[0, 1, 0], rotation=[0, 0, 0.6, 0.8], scale=[1, 2, 1])
    file.node["skin"] = file.add("skins", joints=[1, 2], inverseBindMatrices=file.accessor([np.eye(4)] * 2))
    fan = file.add("meshes", primitives=[{"attributes": {"POSITION": 0}, "mode": 6}])
    copies = {"attributes": {"TRANSLATION": file.accessor([(2, 0, 0), (4, 0, 0)])}}
    file.add("nodes", name="row", mesh=fan, extensions={"EXT_mesh_gpu_instancing": copies})
    file.update(
        scene=0, scenes=[{"nodes": [0, 1, 3]}], extensionsUsed=["EXT_mesh_gpu_instancing", *transform]
    )
    file.animate("weights", [0, 1], [0, 1, 1, 0], interpolation="STEP")
    file.animate("translation", [0, 1], [(0, 0, 0), (1, 1, 1)], node=2)
    file.animate("rotation", [0, 1], [(0, 0, 0, 1)] * 3 + [(0, 1, 0, 0)] * 3, 3, "CUBICSPLINE")
    return file


def with_meshopt():
    """The triangle as a meshopt stream, in which each byte plane is stored uncompressed."""
    file = Gltf()
    steps = np.diff(TRIANGLE.view(np.int8), axis=0, prepend=np.int8(0)).astype(int)
    stream = (
        b"\xa1\xff\xff\xff"
        + np.where(steps < 0, ~(2 * steps), 2 * steps).T.astype(np.uint8).tobytes()
        + bytes(24)
    )
    place = file["bufferViews"][file.view(stream)]
    file["bufferViews"][0]["extensions"] = {
        "KHR_meshopt_compression": place | {"mode": "ATTRIBUTES", "count": 3, "byteStride": 12}
    }
    file.binary = bytes(36) + file.binary[36:]
    file["extensionsRequired"] = ["KHR_meshopt_compression"]
    return file


def early_avatar():
    """As UniGLTF wrote them at first, with a binary expression and vertex colours that MToon ignores."""
    file, absent = Gltf(), dict.fromkeys(["NORMAL", "TANGENT", "TEXCOORD_0", "JOINTS_0", "WEIGHTS_0"], -1)
    file.attributes.update(absent, COLOR_0=file.accessor([(0, 0, 1)] * 3))
    target = {"POSITION": file.accessor([(0, 0, 1)] * 3), "extra": {"name": "lift"}} | absent
    material = file.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": -1, "texCoord": 0}})
    file.primitive.update(targets=[target], indices=-1, material=material)
    file.node.update(skin=-1, rotation=[0, 1, 0, 0])
    joy = {"presetName": "joy", "isBinary": True, "binds": [{"mesh": 0, "index": 0, "weight": 100}]}
    vrm = {
        "humanoid": {"humanBones": [{"bone": "hips", "node": 0}]},
        "blendShapeMaster": {"blendShapeGroups": [joy]},
    }
    file["extensions"] = {"VRM": vrm | {"materialProperties": [{"shader": "VRM/MToon"}]}}
    return file


def vrm_animation():
    """A .vrma of one expression, whose node goes from 0 to 2 in a second."""
    file = Gltf()
    del file["meshes"]
    file["nodes"] = [{"name": "carrier"}]
    file.animate("translation", [0, 0.5, 1], [(0, 0, 0), (1, 0, 0), (2, 0, 0)])
    file["extensions"] = {"VRMC_vrm_animation": {"expressions": {"preset": {"happy": {"node": 0}}}}}
    file["extensionsUsed"] = ["VRMC_vrm_animation"]
    return file


def avatar(version):
    """A VRM whose "blink" expression is one target, and whose "aa" mixes that with a target named "aa"."""
    file = Gltf()
    file.primitive["targets"] = [{"POSITION": file.accessor([move] * 3)} for move in [(0, 0, 1), (1, 0, 0)]]
    file.mesh["extras"] = {"targetNames": ["lid", "aa"]}
    mixtures = {"neutral": {}, "blink": {0: 1}, "aa": {0: 0.25, 1: 0.5}}
    if version == "VRM":
        groups = [
            {
                "name": name.upper(),
                "presetName": name,
                "binds": [{"mesh": 0, "index": i, "weight": 100 * w} for i, w in mixture.items()],
            }
            for name, mixture in mixtures.items()
        ]
        members = {
            "blendShapeMaster": {"blendShapeGroups": groups},
            "humanoid": {"humanBones": [{"bone": "hips", "node": 0}]},
        }
    else:
        preset = {
            name: {"morphTargetBinds": [{"node": 0, "index": i, "weight": w} for i, w in mixture.items()]}
            for name, mixture in mixtures.items()
        }
        members = {"expressions": {"preset": preset}, "humanoid": {"humanBones": {"hips": {"node": 0}}}}
    file.update(extensionsUsed=[version], extensions={version: members})
    return file
