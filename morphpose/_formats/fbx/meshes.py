"""Geometry: polygons, and the layers that give them normals, UVs, colours and materials."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from morphpose import _core
from morphpose._base.arrays import F32, F64, I32, starts_of
from morphpose._formats.common.budget import Budget
from morphpose._formats.common.primitives import rgba, transformed_uvs
from morphpose._formats.common.textures import FLIP_V
from morphpose._formats.fbx.document import MISSING
from morphpose._formats.fbx.scene import FbxScene
from morphpose._geometry.parts import Attribute, Part, Smoothing
from morphpose._geometry.shear import transformed_shapes


class FbxMesh:
    """One Geometry object, which any number of FBX models may instance."""

    def __init__(self, scene: FbxScene, item: int, owner: str, budget: Budget) -> None:
        """`owner` is the name to use for it in messages."""
        self._document = document = scene.document
        self._item, self._owner, self._budget = item, owner, budget
        points, indices = (document.child(item, name) for name in ("Vertices", "PolygonVertexIndex"))
        budget.spend(vertices=document.length(points) // 3, triangles=document.length(indices) // 3)
        self.positions: F32 = document.array(points, np.float32, 3)
        self._corners, self._polygon_starts, self.faces = self._triangles(indices)
        budget.spend(triangles=len(self.faces) - document.length(indices) // 3)
        self.normals = self._attribute("Normal", "Normals", "NormalsIndex", 3)
        self.smoothing = None if self.normals else self._smoothing()
        self.slots = self._by_face("Material", "Materials")
        self._uvs: dict[int, Attribute | None] = {}

    def _triangles(self, record: int) -> tuple[I32, I32, I32]:
        """Triangulate the polygons.

        Returns the triangles as indices of polygon corners, each polygon's first corner, and the triangles as
        indices of vertices.
        """
        stored = self._document.array(record, np.int32)
        vertices = stored ^ (stored >> 31)  # each polygon's last index is stored as its bitwise complement
        if len(vertices) and vertices.max() >= len(self.positions):
            self._document.fail(
                record,
                f"{self._owner!r} uses vertex index {vertices.max()}, but has {len(self.positions)} vertices",
            )
        starts = np.concatenate([[0], np.flatnonzero(stored[:-1] < 0) + 1, [len(stored)]], dtype=np.int32)
        sizes = np.diff(starts)
        if not len(stored):
            corners = np.empty((0, 3), np.int32)
        elif (sizes >= 3).all():
            corners = _core.triangulate(self.positions, vertices, starts, np.zeros(len(sizes), bool))
        else:
            self._document.source.warn(f"the points and lines of {self._owner!r} were left out")
            kept, sizes = np.flatnonzero(np.repeat(sizes >= 3, sizes)).astype(np.int32), sizes[sizes >= 3]
            corners = kept[
                _core.triangulate(
                    self.positions, vertices[kept], starts_of(sizes), np.zeros(len(sizes), bool)
                )
            ]
        return corners, starts, vertices.take(corners)

    def uvs(self, name: str) -> Attribute | None:
        """The UV set with this name, or else the first."""
        document = self._document
        layers = document.children(self._item, "LayerElementUV")
        layer = next(
            (item for item in layers if name and document.text(document.child(item, "Name")) == name), MISSING
        )
        if layer not in self._uvs:
            found = self._attribute("UV", "UV", "UVIndex", 2, layer)
            self._uvs[layer] = found and Attribute(transformed_uvs(found.values, FLIP_V), found.corners)
        return self._uvs[layer]

    @cached_property
    def colors(self) -> Attribute | None:
        """The vertex colours, or None if all are white or all black, as on a mesh that was never painted."""
        found = self._attribute("Color", "Colors", "ColorIndex", 4)
        colors = found and Attribute(rgba(found.values[:, :3]), found.corners)
        return colors if colors and colors.values[:, :3].any() and colors.values.min() < 1 else None

    def _smoothing(self) -> Smoothing | None:
        groups = self._by_face("Smoothing", "Smoothing")
        return None if groups is None else Smoothing(groups.view(np.uint32), masks=True)

    def _by_face(self, kind: str, name: str) -> I32 | None:
        layer = self._document.child(self._item, f"LayerElement{kind}")
        rows = self._corner_indices(layer)
        if rows is None:
            return None
        values = self._read(layer, name, np.int64).astype(np.int32)
        return values[rows[:, 0]] if self._indices_fit(rows, len(values), name) else None

    def _attribute(
        self, kind: str, name: str, index_name: str, width: int, layer: int = MISSING
    ) -> Attribute | None:
        document = self._document
        layer = document.child(self._item, f"LayerElement{kind}") if layer == MISSING else layer
        rows = self._corner_indices(layer)
        if rows is None:
            return None
        values = self._read(layer, name, np.float32, width)
        is_direct = document.raw(document.child(layer, "ReferenceInformationType")) == b"Direct"
        if not is_direct and document.child(layer, index_name) != MISSING:
            indices = self._read(layer, index_name, np.int32)
            if not self._indices_fit(rows, len(indices), index_name):
                return None
            rows = indices.take(rows)
            if rows.min() < 0:  # a corner that has no value
                rows, values = np.where(rows < 0, len(values), rows), np.pad(values, ((0, 1), (0, 0)))
        return Attribute(values, rows) if self._indices_fit(rows, len(values), name) else None

    def _read(self, layer: int, name: str, dtype: DTypeLike, width: int = 1) -> NDArray[Any]:
        record = self._document.child(layer, name)
        self._budget.spend(source_values=self._document.length(record))
        return self._document.array(record, dtype, width)

    def _corner_indices(self, layer: int) -> I32 | None:
        """Each triangle corner's index (F, 3) into a layer's array. None if the mapping is unsupported."""
        mapping = self._document.raw(self._document.child(layer, "MappingInformationType"))
        if not len(self.faces):
            return None
        if mapping == b"ByPolygon":
            polygons = np.searchsorted(self._polygon_starts, self._corners[:, :1], side="right").astype(
                np.int32
            )
            return np.broadcast_to(polygons - 1, self.faces.shape).copy()
        if mapping == b"AllSame":
            return np.zeros_like(self.faces)
        by_vertex = mapping in (b"ByVertice", b"ByVertex", b"ByControlPoint")
        return self._corners if mapping == b"ByPolygonVertex" else self.faces if by_vertex else None

    def _indices_fit(self, rows: I32, count: int, name: str) -> bool:
        largest = int(rows.max())
        if largest >= count > 0:
            self._document.source.warn(
                f"the {name} of {self._owner!r} were left out: "
                f"there are {count}, but a face uses index {largest}"
            )
        return largest < count


def transformed(part: Part, matrix: F64) -> Part:
    """Apply a matrix (4, 4) to the part's vertices, normals and shapes."""
    if np.array_equal(matrix, np.eye(4)):
        return part
    linear = matrix[:3, :3].T
    cofactors, normals = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]]), part.normals
    mirrors = linear[0] @ cofactors[0] < 0
    part = replace(
        part,
        positions=_core.transform_rows(part.positions, matrix[:3]),
        normals=normals
        and replace(normals, values=(normals.values @ cofactors * (-1 if mirrors else 1)).astype(np.float32)),
        shapes=transformed_shapes(part.shapes, linear),
        in_between_shapes=transformed_shapes(part.in_between_shapes, linear),
    )
    if not mirrors:
        return part
    normals, uvs, colors = (
        attribute and replace(attribute, corners=attribute.corners[:, [0, 2, 1]])
        for attribute in (part.normals, part.uvs, part.colors)
    )
    return replace(part, faces=part.faces[:, [0, 2, 1]], normals=normals, uvs=uvs, colors=colors)
