"""Draco meshes, which DracoPy decodes. Each is replaced by ordinary accessors before the meshes are read."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._core import Field
from morphpose._formats.gltf.accessors import WIDTHS
from morphpose._formats.gltf.document import GltfDocument
from morphpose._formats.gltf.extensions import DRACO
from morphpose._formats.gltf.properties import extension_of

DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
MAGIC = b"DRACO"
MESH, EDGEBREAKER, HAS_METADATA = 1, 1, 0x8000


def decompress_draco(document: GltfDocument) -> None:
    root = document.root
    accessors = root.each("accessors")
    decoded: dict[str, dict[str, Any]] = {}  # the new members for each stream, which primitives may share
    for primitive in (item for mesh in root.each("meshes") for item in mesh.each("primitives")):
        extension, attributes = extension_of(primitive, DRACO), primitive.get("attributes", {})
        if (
            extension
            and "POSITION" in attributes
            and "bufferView" not in attributes["POSITION"].link(accessors)
        ):
            key = repr((extension.value, attributes.value))
            if key not in decoded:
                decoded[key] = _decoded_members(primitive, extension, accessors, document)
            primitive.value.update(decoded[key])


def _decoded_members(
    primitive: Field, extension: Field, accessors: list[Field], document: GltfDocument
) -> dict[str, Any]:
    content = bytes(document.view(extension["bufferView"].link(document.views)))
    attributes, numbers = primitive["attributes"], extension["attributes"]
    vertices, faces = DracoHeader(content, extension).vertices_and_faces()
    corners = primitive["indices"].link(accessors)["count"].whole() if "indices" in primitive else 0
    declared = attributes["POSITION"].link(accessors)["count"].whole()
    document.budget.spend(vertices=max(vertices, declared), triangles=max(faces, corners // 3))
    mesh = _decode(content, extension)

    def added(accessor: dict[str, Any], values: NDArray[Any]) -> int:
        """Add an accessor for `values`. Exporters often leave a stale count, so use the stream's."""
        stored = {"bufferView": document.add_view(values.tobytes()), "byteOffset": 0, "count": len(values)}
        document.root["accessors"].value.append(accessor | stored)
        return len(document.root["accessors"].value) - 1

    replaced = {}
    for name in (name for name in attributes.of(dict) if name in numbers):
        accessor, found = (
            attributes[name].link(accessors),
            mesh.get_attribute_by_unique_id(numbers[name].whole()),
        )
        if not found or np.shape(found["data"])[1:] != (accessor["type"].pick(WIDTHS),):
            numbers[name].fail(f"the Draco mesh has no attribute that fits {accessor.path}")
        replaced[name] = added(accessor.value, found["data"].astype(accessor["componentType"].pick(DTYPES)))
    indices = added({"componentType": 5125, "type": "SCALAR"}, np.asarray(mesh.faces, "<u4").ravel())
    return {"attributes": attributes.value | replaced, "indices": indices, "mode": 4}


def _decode(content: bytes, extension: Field) -> Any:
    try:
        import DracoPy
    except ImportError:
        extension.fail("Draco meshes need DracoPy: pip install 'morphpose[draco]'")
    try:
        return DracoPy.decode(content)
    except MemoryError:
        raise
    except Exception as error:  # DracoPy raises several types
        extension.fail(f"the Draco mesh is damaged: {error}")


class DracoHeader:
    """Reads a mesh's size from the start of a Draco stream, so that limits are checked before decoding."""

    def __init__(self, content: bytes, extension: Field) -> None:
        self._stream, self._extension = io.BytesIO(content), extension

    def vertices_and_faces(self) -> tuple[int, int]:
        if self._stream.read(len(MAGIC)) != MAGIC:
            self._extension.fail("its bufferView is not a Draco mesh")
        major, minor, kind, method, flags = map(self._fixed, (1, 1, 1, 1, 2))
        if kind != MESH or (major, minor) < (2, 1):
            self._extension.fail(
                "only Draco meshes of version 2.1 and later are supported; compress it again"
            )
        if flags & HAS_METADATA:
            for _ in range(self._varint()):  # each attribute's id, and then its metadata
                self._varint()
                self._skip_metadata()
            self._skip_metadata()
        is_version_2_1 = (major, minor) == (2, 1)
        if method != EDGEBREAKER:
            faces, vertices = (self._fixed(4) if is_version_2_1 else self._varint() for _ in range(2))
            return vertices, faces
        self._fixed(1)
        if is_version_2_1:
            self._varint()
        return self._varint(), self._varint()

    def _skip_metadata(self) -> None:
        """Skip a metadata tree, in which each node has named values and named children."""
        branches = 0
        while True:
            for _ in range(self._varint()):
                self._fixed(self._fixed(1))
                self._stream.seek(self._varint(), io.SEEK_CUR)
            branches += self._varint()
            if not branches:
                return
            branches -= 1
            self._fixed(self._fixed(1))

    def _fixed(self, size: int) -> int:
        if len(piece := self._stream.read(size)) < size:
            self._extension.fail("the Draco mesh is cut off")
        return int.from_bytes(piece, "little")

    def _varint(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte = self._fixed(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                break
        return value
