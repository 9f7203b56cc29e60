"""Small FBX files, written object by object, as binary or text. As a module, it writes fuzzing seeds."""

import base64
import struct
import sys
import zlib
from pathlib import Path

import numpy as np

import morphpose as mp
from tests.formats.gltf.builder import png

TICKS = 46_186_158_000
CONSTANT, LINEAR, CUBIC, AUTOMATIC, TCB = 0x2, 0x4, 0x408, 0x6108, 0x208
SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)
LETTERS = {"float64": b"d", "float32": b"f", "int32": b"i", "int64": b"l"}


class Record:
    def __init__(self, name, *values, **members):
        self.name, self.values = name, list(values)
        self.children = [Record(key, value) for key, value in members.items()]

    def add(self, *arguments, **members):
        self.children.append(Record(*arguments, **members))
        return self.children[-1]

    def __getitem__(self, name):
        return next(child for child in self.children if child.name == name)

    def set(self, properties):
        listing = self.add("Properties70")
        for name, value in properties.items():
            values = [value] if isinstance(value, str | int) else np.ravel(value).astype(float).tolist()
            kind = {str: "KString", int: "KTime" if "Local" in name else "enum"}.get(type(value), "double")
            listing.add(
                "P", name.replace("_", " "), "Vector3D" if len(values) == 3 else kind, "", "A", *values
            )
        return self

    def binary(self, at, version, deflate):
        header = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")
        is_long = self.name == "C" or "KTime" in self.values[1:2]
        values = b"".join(_packed(value, deflate, is_long) for value in self.values)
        pieces = [self.name.encode(), values]
        end = at + header.size + len(self.name) + len(values)
        for child in self.children:
            pieces.append(child.binary(end, version, deflate))
            end += len(pieces[-1])
        pieces.append(bytes(header.size * bool(self.children)))
        return header.pack(end + len(pieces[-1]), len(self.values), len(values), len(self.name)) + b"".join(
            pieces
        )

    def text(self, indent=""):
        values = ", ".join(_spelt(value, self.name, indent) for value in self.values)
        block = "".join(child.text(indent + "\t") for child in self.children)
        return f"{indent}{self.name}: {values}" + (f" {{\n{block}{indent}}}\n" if block else "\n")


class Letter(str):
    """A character, which is one byte in a binary file and has no quotes in a text one."""


def _packed(value, deflate, is_long):
    if isinstance(value, Letter):
        return b"C" + value.encode()
    if isinstance(value, np.ndarray):
        content = zlib.compress(value.tobytes(), 1) if deflate and value.size > 8 else value.tobytes()
        return (
            LETTERS[value.dtype.name]
            + struct.pack("<III", value.size, deflate and value.size > 8, len(content))
            + content
        )
    if isinstance(value, int):
        return (
            b"L" + struct.pack("<q", value) if is_long or value >= 2**31 else b"I" + struct.pack("<i", value)
        )
    if isinstance(value, float):
        return b"D" + struct.pack("<d", value)
    if isinstance(value, tuple):
        value = f"{value[1]}\0\1{value[0]}"
    content = value.encode() if isinstance(value, str) else value
    return (b"S" if isinstance(value, str) else b"R") + struct.pack("<I", len(content)) + content


def _spelt(value, owner, indent):
    if isinstance(value, Letter):
        return value
    if isinstance(value, np.ndarray):
        numbers = value.view(np.int32) if owner == "KeyAttrDataFloat" else value
        return f"*{value.size} {{\n{indent}\ta: {','.join(map(repr, numbers.ravel().tolist()))}\n{indent}}}"
    if isinstance(value, bytes):
        return f',\n"{base64.b64encode(value).decode()}"'
    value = "::".join(value) if isinstance(value, tuple) else value
    return '"' + value.replace('"', "&quot;") + '"' if isinstance(value, str) else repr(value)


class Fbx(Record):
    def __init__(self, **settings):
        super().__init__("")
        self.add("FBXHeaderExtension", FBXHeaderVersion=1003, FBXVersion=7400)
        self.add("GlobalSettings", Version=1000).set(settings)
        self.definitions, self.objects, self.connections = map(
            self.add, ("Definitions", "Objects", "Connections")
        )

    def template(self, kind, **properties):
        self.definitions.add("ObjectType", kind).add("PropertyTemplate", f"Fbx{kind}").set(properties)

    def object(self, kind, name, subkind="", holder=None, slot=None, **members):
        item = self.objects.add(kind, 2**40 + len(self.objects.children), (kind, name), subkind, **members)
        if holder is not None:
            self.connect(item, holder, slot)
        return item

    def connect(self, item, holder, slot=None):
        ends = item.values[0], holder and holder.values[0]
        self.connections.add("C", *(("OP", *ends, slot) if slot else ("OO", *ends)))

    def model(self, name, parent=0, subkind="Null", **properties):
        return self.object("Model", name, subkind, parent, Version=232).set(properties)

    def mesh(self, model, vertices=SQUARE, polygons=((0, 1, 2, 3),)):
        indices = [index for *others, last in polygons for index in (*others, ~last)]
        arrays = {"Vertices": np.array(vertices, float), "PolygonVertexIndex": np.int32(indices)}
        return self.object("Geometry", "", "Mesh", model, **arrays)

    def layer(self, mesh, kind, mapping, **arrays):
        reference = "IndexToDirect" if len(arrays) > 1 or kind == "Material" else "Direct"
        layer = mesh.add(
            f"LayerElement{kind}",
            0,
            MappingInformationType=mapping,
            ReferenceInformationType=reference,
            **arrays,
        )
        if not any(child.name == "Layer" for child in mesh.children):
            mesh.add("Layer", 0)
        mesh["Layer"].add("LayerElement", Type=layer.name, TypedIndex=0)
        return layer

    def skin(self, mesh, clusters, **members):
        """`clusters` has a bone, indices, weights and a matrix for each."""
        skin = self.object("Deformer", "", "Skin", mesh, Version=101, **members)
        for bone, indices, weights, matrix in clusters:
            arrays = {"Indexes": np.int32(indices), "Weights": np.array(weights, float)}
            matrices = {
                "Transform": np.array(matrix, float).T.copy(),
                "TransformLink": np.linalg.inv(matrix).T.copy(),
            }
            self.connect(bone, self.object("Deformer", "", "Cluster", skin, **arrays, **matrices))
        return skin

    def channel(self, mesh, name, shapes, percent=0.0):
        """`shapes` has the indices and the offsets for each full weight."""
        deformer = self.object("Deformer", "blendShape1", "BlendShape", mesh, Version=100)
        full = np.array(list(shapes), float)
        channel = self.object(
            "Deformer", name, "BlendShapeChannel", deformer, DeformPercent=percent, FullWeights=full
        )
        for indices, offsets in shapes.values():
            self.object(
                "Geometry",
                name,
                "Shape",
                channel,
                Indexes=np.int32(indices),
                Vertices=np.array(offsets, float),
            )
        return channel

    def stack(self, name, **properties):
        """Returns the stack and its first layer."""
        stack = self.object("AnimationStack", name).set(properties)
        return stack, self.object("AnimationLayer", "", "", stack).set({})

    def animate(self, layer, item, slot, times, flags=LINEAR, data=(0, 0, 0, 0), **axes):
        driver = self.object("AnimationCurveNode", "", "", layer).set({})
        self.connect(driver, item, slot)
        for axis, values in axes.items():
            keys = {
                "KeyTime": np.rint(np.multiply(times, float(TICKS))).astype(np.int64),
                "KeyValueFloat": np.float32(values),
            }
            runs = np.int32([len(times)] if np.ndim(data) == 1 else [1] * len(times))
            attributes = {
                "KeyAttrFlags": np.resize(np.int32(flags), len(runs)),
                "KeyAttrDataFloat": np.float32(data),
                "KeyAttrRefCount": runs,
            }
            curve = self.object("AnimationCurve", "", "", driver, f"d|{axis}", **keys, **attributes)
        return curve

    def as_binary(self, version=7400, deflate=True):
        content = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version))
        for child in self.children:
            content += child.binary(len(content), version, deflate)
        return bytes(content + bytes(25 if version >= 7500 else 13))

    def as_text(self):
        return ("; FBX 7.4.0 project file\n" + "".join(child.text() for child in self.children)).encode()

    def load(self, folder, form="as_binary", **options):
        (folder / "model.fbx").write_bytes(getattr(self, form)())
        return mp.load(folder / "model.fbx", **options)


def everything():
    """A skinned and textured square with an in-between, on a scaled chain that moves."""
    file = Fbx(UpAxis=2, UnitScaleFactor=2.54)
    hip = file.model("hip", subkind="LimbNode", PreRotation=(0, 0, 10), Lcl_Scaling=(1, 2, 1))
    knee = file.model("knee", hip, "LimbNode", Lcl_Translation=(0, 1, 0), InheritType=2)
    body = file.model("body", subkind="Mesh", RotationPivot=(1, 0, 0))
    mesh = file.mesh(body)
    file.layer(mesh, "Normal", "ByVertice", Normals=np.tile([0.0, 0, 1], 4))
    file.layer(mesh, "UV", "ByPolygonVertex", UV=SQUARE[:, :2].copy(), UVIndex=np.int32([0, 1, 2, 3]))
    file.layer(mesh, "Material", "AllSame", Materials=np.int32([0]))
    file.skin(mesh, [(hip, [0, 1], [1, 1], np.eye(4)), (knee, [2], [1], np.eye(4))])
    smile = file.channel(mesh, "blendShape1.smile", {50: ([0], [(0, 0, 1)]), 100: ([0, 1], [(1, 0, 0)] * 2)})
    texture = file.object(
        "Texture",
        "map",
        "",
        file.object("Material", "skin", "", body).set({}),
        "DiffuseColor",
        FileName="a.png",
    )
    file.object("Video", "map", "Clip", texture, RelativeFilename="a.png", Content=png())
    _, layer = file.stack("kick")
    file.animate(layer, knee, "Lcl Rotation", [0, 0.5, 1], AUTOMATIC, X=[0, 40, 90])
    file.animate(layer, smile, "DeformPercent", [0, 1], DeformPercent=[0, 100])
    return file


def rarities():
    """A level of detail with a shape inside its geometry, on a layer that fades in over repeating curves."""
    file = Fbx(UpAxisSign=-1)
    body = file.model("body", file.model("levels", subkind="LodGroup"), "Mesh")
    mesh = file.mesh(body).set({"frown": 0.0})
    mesh.add("Shape", "frown", Indexes=np.int32([3]), Vertices=np.array([0, 0, 1.0]))
    file.object("Material", "skin", "", body).set({"Maya|baseColor": (1, 0, 0), "Maya|emission": 1.0})
    stack, layer = file.stack("sway", LocalStart=0, LocalStop=3 * TICKS)
    curve = file.animate(layer, body, "Lcl Rotation", [0.25, 0.5, 1], AUTOMATIC, X=[0, 40, 90])
    curve.add("Pre-Extrapolation", Type=Letter("K"))
    curve.add("Post-Extrapolation", Type=Letter("M"), Repetition=-1)
    upper = file.object("AnimationLayer", "", "", stack).set({"BlendMode": 2})
    file.animate(upper, body, "Lcl Rotation", [0, 1], TCB, Z=[0, 30])
    file.animate(upper, mesh, "frown", [0, 1], frown=[0, 100])
    file.animate(upper, upper, "Weight", [0, 2], Weight=[0, 100])
    return file


if __name__ == "__main__":
    Path(sys.argv[1], "binary.fbx").write_bytes(everything().as_binary())
    Path(sys.argv[1], "long.fbx").write_bytes(everything().as_binary(7500, deflate=False))
    Path(sys.argv[1], "text.fbx").write_bytes(everything().as_text())
