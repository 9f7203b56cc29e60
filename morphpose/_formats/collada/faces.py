"""One primitive element of a <mesh>, as triangles."""

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.arrays import F32, I32, gather_rows, starts_of
from morphpose._base.errors import check_limit
from morphpose._base.names import counted
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element
from morphpose._formats.primitives import end_to_end, fan_corners, strip_corners

Flags = NDArray[np.bool_]

SURFACES = ("triangles", "polylist", "polygons", "tristrips", "trifans")


class Faces:
    """The indices of a primitive, which has `stride` of them at each corner, with the vertex at `offset`."""

    def __init__(
        self, primitive: Element, stride: int, offset: int, positions: F32, document: ColladaDocument
    ) -> None:
        self._primitive = primitive
        self._warn = document.warn
        indices, lengths, holes = _lists(primitive)
        sizes, over = np.divmod(lengths, min(stride, len(indices) + 1))
        if over.any():
            primitive.fail(f"its inputs need {stride} indices for each corner, and a <p> has some over")
        self._corners = indices.reshape(-1, stride) if len(indices) else np.empty((0, 1), np.int32)
        vertices = self._at_corners(offset)
        if len(vertices) and not 0 <= vertices.min() <= vertices.max() < len(positions):
            stray = vertices[(vertices < 0) | (vertices >= len(positions))][0]
            primitive.fail(f"vertex index {stray} is out of range: there are {len(positions)} positions")
        self._triangles = self._cut(sizes, holes, vertices, positions)  # None: every three corners are one

    def column(self, offset: int) -> I32:
        """The indices at one offset; shape (F, 3)."""
        indices = self._at_corners(offset)
        return (
            np.ascontiguousarray(indices).reshape(-1, 3)
            if self._triangles is None
            else indices[self._triangles]
        )

    def _at_corners(self, offset: int) -> I32:
        return self._corners[:, offset if len(self._corners) else 0]

    def _cut(self, sizes: I32, holes: Flags, vertices: I32, positions: F32) -> I32 | None:
        primitive = self._primitive
        if primitive.tag == "triangles":
            if len(vertices) % 3:
                primitive.fail(f"its {len(vertices)} corners don't make whole triangles")
            self._check_count(len(vertices) // 3)
            return None
        if primitive.tag == "polylist":
            sizes = self._listed_sizes()
            holes = np.zeros(len(sizes), bool)
        if primitive.tag in ("tristrips", "trifans"):
            # Exporters disagree on whether `count` is of strips or of triangles.
            return (strip_corners if primitive.tag == "tristrips" else fan_corners)(sizes)
        self._check_count(len(sizes) - int(holes.sum()))
        if (sizes == 3).all() and not holes.any():
            return None
        return self._cut_polygons(sizes, holes, vertices, positions)

    def _listed_sizes(self) -> I32:
        vcount = self._primitive.find("vcount")
        sizes = vcount.integers() if vcount else np.empty(0, np.int32)
        total = int(sizes.sum(dtype=np.int64))
        if total != len(self._corners) or (sizes < 0).any():
            self._primitive.fail(f"its <vcount> adds up to {total} corners, but <p> has {len(self._corners)}")
        return sizes

    def _check_count(self, found: int) -> None:
        declared = self._primitive.integer("count", found)
        if declared > found:
            self._primitive.fail(f"its count is {declared}, but it holds {found}")
        if declared < found:
            self._warn(f"{self._primitive.label} has a count of {declared}, but holds {found}; all were read")

    def _cut_polygons(self, sizes: I32, holes: Flags, vertices: I32, positions: F32) -> I32:
        whole = sizes >= 3
        check_limit(int((sizes + np.where(holes, 2, -2))[whole].sum()), _core.MAX_TRIANGLES, "triangles")
        if whole.all():
            return _core.triangulate(positions, vertices, starts_of(sizes), holes)
        self._warn(f"{counted(int((~whole).sum()), 'polygon')} with fewer than 3 corners had to be left out")
        outline_is_whole = whole[~holes][np.cumsum(~holes) - 1]
        kept = np.flatnonzero(whole & outline_is_whole).astype(np.int32)
        starts, corners = gather_rows(starts_of(sizes), kept)
        return corners[_core.triangulate(positions, vertices[corners], starts, holes[kept])]


def _lists(primitive: Element) -> tuple[I32, I32, Flags]:
    """All the indices, how many each <p> or <h> has, and which of those are holes."""
    elements: list[Element] = []
    for child in primitive.all("p", "ph") if primitive.tag == "polygons" else primitive.all("p"):
        elements += [child.require("p"), *child.all("h")] if child.tag == "ph" else [child]
    if not elements:
        return np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, bool)
    indices, lengths = zip(*(element.rows() for element in elements), strict=True)
    holes = np.repeat([element.tag == "h" for element in elements], [len(own) for own in lengths])
    return end_to_end(indices), end_to_end(lengths), holes
