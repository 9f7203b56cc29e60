"""Geometries, which C reads (csrc/core/parse/collada/collada.h), and the parts that they become."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F32, I32
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element
from morphpose._formats.collada.materials import Binding
from morphpose._formats.common.primitives import concatenated, finite_or_zero, join_attributes
from morphpose._geometry.parts import Attribute, Part, Shape

SUPPORTED_TAGS = ("triangles", "polylist", "polygons", "tristrips", "trifans", "source", "vertices", "extra")


@dataclass
class Primitive:
    symbol: str  # the material symbol, which each instance binds to a material
    faces: I32
    normals: Attribute | None = None
    colors: Attribute | None = None
    uvs: dict[str, Attribute] = field(default_factory=dict)  # by the input's `set`


@dataclass(eq=False)
class Geometry:
    positions: F32
    primitives: list[Primitive]

    def __post_init__(self) -> None:
        self.face_counts = [len(primitive.faces) for primitive in self.primitives]
        self.face_count = sum(self.face_counts)

    def part(self, bindings: Sequence[Binding], shapes: dict[int, Shape]) -> Part:
        """Make a part, not yet on any node. `bindings` has a material for each primitive."""
        primitives, counts = self.primitives, self.face_counts
        uvs = [
            _bound_uvs(primitive, binding) for primitive, binding in zip(primitives, bindings, strict=True)
        ]
        return Part(
            name="",
            node=0,
            positions=self.positions,
            faces=concatenated([primitive.faces for primitive in primitives] or [np.empty((0, 3), np.int32)]),
            materials=np.array([binding.material for binding in bindings], np.int32).repeat(counts),
            normals=join_attributes([primitive.normals for primitive in primitives], counts, (0, 0, 0)),
            uvs=join_attributes(uvs, counts, (0, 0)),
            colors=join_attributes([primitive.colors for primitive in primitives], counts, (1, 1, 1, 1)),
            shapes=shapes,
        )


def _bound_uvs(primitive: Primitive, binding: Binding) -> Attribute | None:
    uvs = primitive.uvs.get(binding.uv_set or "") or next(iter(primitive.uvs.values()), None)
    if uvs is None or (binding.repeat, binding.offset) == ((1, 1), (0, 0)):
        return uvs
    used, corners = np.unique(uvs.corners, return_inverse=True)
    (repeat_u, repeat_v), (offset_u, offset_v) = binding.repeat, binding.offset
    values = uvs.values[used] * (repeat_u, repeat_v) + (
        offset_u,
        1 - repeat_v - offset_v,
    )  # v has already been flipped
    return Attribute(finite_or_zero(values), corners.astype(np.int32).reshape(-1, 3))


def positions_of(geometry: Element) -> F32:
    """A geometry's positions (V, 3). Callers share the array, and must not change it."""
    return geometry.read(_core.collada_mesh, False)[0]


def read_geometry(element: Element, document: ColladaDocument) -> Geometry:
    positions, attributes, notes, has_unread = element.read(_core.collada_mesh, True)
    if has_unread:
        _note_skipped(element, document)
    for index, message in notes:
        document.warn(message.format(document.tree[index].label))
    primitives = []
    for semantic, label, values, corners in attributes:
        if semantic == "POSITION":
            primitives.append(Primitive(label, corners))
        elif semantic == "NORMAL":
            primitives[-1].normals = Attribute(values, corners)
        elif semantic == "COLOR":
            primitives[-1].colors = Attribute(values, corners)
        else:
            primitives[-1].uvs[label] = Attribute(values, corners)
    return Geometry(positions, primitives)


def _note_skipped(element: Element, document: ColladaDocument) -> None:
    document.check_axis_and_unit(element)
    mesh = element.find("mesh")
    if mesh is None or not mesh.children:
        kind = next((f"<{shape.tag}>" for shape in element.all("spline", "convex_mesh", "brep")), "empty")
        document.skipped.add(f"{kind} geometries", element.name)
    for child in mesh.children if mesh else ():
        if child.tag not in SUPPORTED_TAGS:
            document.skipped.add(f"the <{child.tag}> of geometries", element.name)
