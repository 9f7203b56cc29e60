"""Geometries, whose vertices are the entries of their position source, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from morphpose._base.arrays import F32, I32
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element
from morphpose._formats.collada.faces import SURFACES, Faces
from morphpose._formats.collada.materials import Binding
from morphpose._formats.collada.sources import Sources
from morphpose._formats.primitives import end_to_end, finite_or_zero, join_attributes, rgba
from morphpose._geometry.parts import Attribute, Part

# The fewest and most numbers in a value, and the value of a corner that has none. A zero normal is computed.
SEMANTICS = {"NORMAL": (3, 3, (0, 0, 0)), "TEXCOORD": (2, 2, (0, 0)), "COLOR": (3, 4, (1, 1, 1, 1))}
MOST_SETS = {"TEXCOORD": 8}


@dataclass
class Primitive:
    symbol: str  # of its material
    faces: I32
    attributes: dict[str, dict[str, Attribute]] = field(default_factory=dict)  # by semantic, then by set

    def attribute(self, semantic: str, preferred_set: str | None = None) -> Attribute | None:
        sets = self.attributes.get(semantic, {})
        return sets.get(preferred_set or "") or next(iter(sets.values()), None)


@dataclass(eq=False)
class Geometry:
    positions: F32
    primitives: list[Primitive]

    def __post_init__(self) -> None:
        self.face_counts = [len(primitive.faces) for primitive in self.primitives]
        self.face_count = sum(self.face_counts)

    def part(self, bindings: Sequence[Binding]) -> Part:
        """The geometry, on no node yet, with a material bound to each primitive."""
        primitives, counts = self.primitives, self.face_counts
        uvs = [_mapped(primitive, binding) for primitive, binding in zip(primitives, bindings, strict=True)]
        normals, colors = (
            join_attributes([own.attribute(semantic) for own in primitives], counts, SEMANTICS[semantic][2])
            for semantic in ("NORMAL", "COLOR")
        )
        return Part(
            name="",
            node=0,
            positions=self.positions,
            faces=end_to_end([own.faces for own in primitives] or [np.empty((0, 3), np.int32)]),
            materials=np.repeat(np.array([binding.material for binding in bindings], np.int32), counts),
            normals=normals,
            uvs=join_attributes(uvs, counts, SEMANTICS["TEXCOORD"][2]),
            colors=colors,
        )


def _mapped(primitive: Primitive, binding: Binding) -> Attribute | None:
    uvs = primitive.attribute("TEXCOORD", binding.uv_set)
    if uvs is None or (binding.repeat, binding.offset) == ((1, 1), (0, 0)):
        return uvs
    used, corners = np.unique(uvs.corners, return_inverse=True)
    (across, up), (right, higher) = binding.repeat, binding.offset
    values = uvs.values[used] * (across, up) + (right, 1 - up - higher)  # v already runs from the top
    return Attribute(finite_or_zero(values), corners.astype(np.int32).reshape(-1, 3))


class Geometries:
    """Reads each geometry once."""

    def __init__(self, document: ColladaDocument, sources: Sources) -> None:
        self._document = document
        self._sources = sources
        self._geometries: dict[Element, Geometry] = {}
        self._tables: dict[tuple[Element, str], F32] = {}

    def positions(self, geometry: Element) -> F32:
        mesh = geometry.require("mesh")
        return self._sources.vectors(self._sources.of(mesh.require("vertices"), "POSITION", mesh), 3, 3)

    def get(self, element: Element) -> Geometry:
        if element not in self._geometries:
            self._geometries[element] = self._read(element)
        return self._geometries[element]

    def _read(self, element: Element) -> Geometry:
        self._document.check_frame(element)
        mesh = element.find("mesh")
        if mesh is None or not mesh.children:
            kind = next((f"<{own.tag}>" for own in element.all("spline", "convex_mesh", "brep")), "empty")
            self._document.omissions.add(f"{kind} geometries", element.name)
            return Geometry(np.empty((0, 3), np.float32), [])
        for child in mesh.children:
            if child.tag not in (*SURFACES, "source", "vertices", "extra"):
                self._document.omissions.add(f"the <{child.tag}> of geometries", element.name)
        positions, shared = self.positions(element), mesh.require("vertices").all("input")
        primitives = [self._primitive(own, shared, positions, element) for own in mesh.all(*SURFACES)]
        return Geometry(positions, [primitive for primitive in primitives if len(primitive.faces)])

    def _primitive(
        self, element: Element, shared: list[Element], positions: F32, geometry: Element
    ) -> Primitive:
        inputs = [(item, item.integer("offset", 0)) for item in element.all("input")]
        vertex = next((pair for pair in inputs if pair[0].get("semantic") == "VERTEX"), None)
        if vertex is None and not element.children:
            return Primitive("", np.empty((0, 3), np.int32))
        if vertex is None:
            element.fail("it has no VERTEX <input>")
        mesh = geometry.require("mesh")
        self._document.follow(vertex[0], "source", "vertices", "source", near=mesh)
        faces = Faces(element, max(offset for _, offset in inputs) + 1, vertex[1], positions, self._document)
        columns = {vertex[1]: faces.column(vertex[1])}
        primitive = Primitive(element.get("material"), columns[vertex[1]])
        for item, offset in inputs + [(item, vertex[1]) for item in shared]:
            semantic = item.get("semantic")
            sets = primitive.attributes.setdefault(semantic, {})
            if semantic in SEMANTICS and len(primitive.faces) and len(sets) < MOST_SETS.get(semantic, 1):
                if offset not in columns:
                    columns[offset] = faces.column(offset)
                source = self._document.follow(item, "source", "source", near=mesh)
                sets.setdefault(item.get("set", "0"), self._attribute(source, semantic, columns[offset]))
        return primitive

    def _attribute(self, source: Element, semantic: str, corners: I32) -> Attribute:
        values = self._table(source, semantic)
        if 0 <= corners.min() <= corners.max() < len(values):
            return Attribute(values, corners)
        strays = (corners < 0) | (corners >= len(values))
        self._document.warn(
            f"{semantic.lower()} index {corners[strays][0]} is out of range: {source.label} has "
            f"{len(values)} entries; such corners were left without one"
        )
        used, places = np.unique(np.where(strays, -1, corners), return_inverse=True)
        values = np.vstack([SEMANTICS[semantic][2], values[used[1:]]]).astype(np.float32)
        return Attribute(values, places.astype(np.int32).reshape(-1, 3))

    def _table(self, source: Element, semantic: str) -> F32:
        if (source, semantic) not in self._tables:
            values = self._sources.vectors(source, *SEMANTICS[semantic][:2])
            if semantic == "TEXCOORD":
                values = finite_or_zero(values)
                values[:, 1] = 1 - values[:, 1]
            self._tables[source, semantic] = rgba(values) if semantic == "COLOR" else values
        return self._tables[source, semantic]
