"""Geometry as files describe it: meshes in the file's vertex order, each attached to a node.

Readers make these objects, and check every index first. Instances of a mesh share its arrays, so treat all of
them as immutable.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._base.arrays import F32, F64, I32, U32, starts_of
from morphpose._base.immutable import immutable
from morphpose._geometry.passthrough import GltfPassthrough


@immutable
class Attribute:
    """An indexed vertex attribute, with a value at each corner of each face."""

    values: F32  # (N, width)
    corners: I32  # (F, 3) indices into `values`; the part's `faces` if there is one value per vertex


@immutable
class Smoothing:
    """Smoothing groups, which say where adjacent faces share normals. A face in group 0 is flat."""

    groups: U32  # (F,)
    masks: bool = False  # if true, groups match when they share a bit, as in 3ds Max; otherwise when equal


@immutable
class Shape:
    """A sparse morph target: the vertices that it moves, and their deltas."""

    vertices: I32  # (N,) strictly increasing
    deltas: F32  # (N, 3) in the frame of the part's positions

    @staticmethod
    def from_deltas(deltas: NDArray[Any]) -> Shape:
        """Make a shape from dense deltas (V, 3), dropping the zeros."""
        moved = np.flatnonzero((deltas[:, 0] != 0) | (deltas[:, 1] != 0) | (deltas[:, 2] != 0))
        return Shape(moved.astype(np.int32), deltas[moved].astype(np.float32))

    @staticmethod
    def from_entries(vertices: I32, deltas: F32) -> Shape:
        """Make a shape from sparse deltas in any order. Several deltas for one vertex are summed."""
        if (np.diff(vertices) <= 0).any():
            vertices, inverse = np.unique(vertices, return_inverse=True)
            deltas = np.column_stack([np.bincount(inverse, column) for column in deltas.T])
        moved = Shape.from_deltas(deltas)
        return Shape(vertices[moved.vertices], moved.deltas)

    @staticmethod
    def mixed(terms: Sequence[tuple[Shape, float]]) -> Shape:
        """The sum of one or more shapes, each times its weight."""
        vertices = np.concatenate([shape.vertices for shape, _ in terms])
        return Shape.from_entries(
            vertices, np.concatenate([shape.deltas * weight for shape, weight in terms])
        )

    def transformed_deltas(self, matrices: F32) -> F32:
        """Each delta times its vertex's matrix in `matrices` (V, 3, 3). Non-finite values count as 0."""
        deltas = np.where(np.isfinite(self.deltas), self.deltas, np.float32(0))
        transformed: F32 = np.einsum("vij,vj->vi", matrices.take(self.vertices, axis=0), deltas)
        return transformed

    def in_range(self, first: int, end: int) -> Shape:
        """The shape restricted to the vertices from `first` up to `end`, which are renumbered from 0."""
        entries = slice(*np.searchsorted(self.vertices, (first, end)))
        return Shape(self.vertices[entries] - np.int32(first), self.deltas[entries])

    def dense(self, vertex_count: int) -> F32:
        deltas = np.zeros((vertex_count, 3), np.float32)
        deltas[self.vertices] = self.deltas
        return deltas


EMPTY_SHAPE = Shape(np.empty(0, np.int32), np.empty((0, 3), np.float32))


def renumbered(shapes: dict[int, Shape], first: int) -> dict[int, Shape]:
    return {first + index: shape for index, shape in shapes.items()}


@immutable
class Skin:
    """Sparse skin weights, with any number of bones for each vertex.

    A vertex whose weights sum to 0 is fixed in world space. The exception is a vertex that lists exactly one
    bone, with a weight of 0: it follows that bone.
    """

    nodes: I32  # (B,) the node of each bone; -1 is the world
    offsets: F64  # (B, 4, 4) inverse bind matrices, from the part's positions to each bone's frame
    starts: I32  # (V + 1,) where each vertex's entries start in `bones` and `weights`
    bones: I32
    weights: F32  # as the file has them; they are divided by their sum when the model is compiled
    conversion: F64 | None = None  # in a compiled skin, `Asset.conversion`
    dual_weights: F32 | None = None  # (V,) the fraction of dual-quaternion skinning; None means 0

    @staticmethod
    def from_columns(
        nodes: I32, offsets: F64, bones: NDArray[Any], weights: NDArray[Any], used: NDArray[np.bool_]
    ) -> Skin:
        """Make a skin from the entries of `bones` and `weights` where `used` is true. All are (V, I)."""
        starts = starts_of(used.sum(axis=1))
        return Skin(nodes, offsets, starts, bones[used].astype(np.int32), weights[used].astype(np.float32))

    @property
    def vertices(self) -> I32:
        """The vertex of each entry in `bones` and `weights`."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    @property
    def sums(self) -> F64:
        """Each vertex's total weight."""
        return np.bincount(self.vertices, self.weights, len(self.starts) - 1).astype(np.float64)


@immutable
class SplitPart:
    """A part's D vertices after splitting them by normal, UV and colour. Unused vertices are left out."""

    sources: I32  # (D,) the part's vertex that each one copies, in non-decreasing order
    triangles: I32  # (F, 3) the part's faces, in order
    normals: F32  # (D, 3) unit vectors in the part's frame, or 0 where the faces have no area at rest
    clusters: I32  # (D,) labels, which are equal for vertices that share a normal
    uvs: F32 | None  # (D, 2)
    colors: F32 | None  # (D, 4)
    shapes: dict[int, Shape]
    normal_shapes: dict[int, Shape]


@dataclass(eq=False, repr=False)
class Part:
    """One mesh on one node."""

    name: str
    node: int  # the node that the part follows rigidly, unless it has a skin
    positions: F32  # (V, 3) in the node's frame, or in the skin's bind space
    faces: I32  # (F, 3) anticlockwise from outside in that frame, even under a mirroring node
    materials: I32  # (F,) indices into the asset's materials
    normals: Attribute | None = None  # width 3, in the frame of `positions`; None: computed
    smoothing: Smoothing | None = None  # for computed normals; None: smooth everywhere
    uvs: Attribute | None = None  # width 2, finite, from the top left, with any texture transform applied
    colors: Attribute | None = None  # width 4
    skin: Skin | None = None
    shapes: dict[int, Shape] = field(default_factory=dict)  # by the index of a morph in the rig
    # The file's normal deltas. A part that has any has one normal per vertex. Missing ones are computed.
    normal_shapes: dict[int, Shape] = field(default_factory=dict)
    in_between_shapes: dict[int, Shape] = field(default_factory=dict)  # by index in `Asset.in_betweens`
    corrective_shapes: dict[int, Shape] = field(default_factory=dict)  # by index in `Asset.correctives`
    hidden: bool = False  # a hidden part keeps its vertices and morphs, but shows no faces
    # These three are only for exports. The attributes have glTF's names, and a row for each vertex.
    passthrough: GltfPassthrough | None = None
    passthrough_attributes: dict[str, F32] = field(default_factory=dict)
    tangent_shapes: dict[int, Shape] = field(default_factory=dict)
    # The cache of `split_part`. Copies and pickles start without it.
    _split: SplitPart | None = field(default=None, init=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_split": None}

    def changed(self, **members: Any) -> Part:
        """A faster `dataclasses.replace`, which would dominate the time to load a file of small meshes."""
        copy = object.__new__(Part)
        copy.__dict__ = vars(self) | members
        copy._split = None
        return copy

    def with_driven_targets(self, first_in_between: int, first_corrective: int) -> Part:
        """The part with its in-betweens and correctives among its `shapes`."""
        if not self.in_between_shapes and not self.corrective_shapes:
            return self
        added = renumbered(self.in_between_shapes, first_in_between)
        added |= renumbered(self.corrective_shapes, first_corrective)
        return replace(self, shapes=self.shapes | added, in_between_shapes={}, corrective_shapes={})

    def as_shown(self) -> Part:
        """The part itself, or if it is hidden, its vertices with no faces."""
        if not self.hidden:
            return self
        return Part(
            self.name,
            self.node,
            self.positions,
            self.faces[:0],
            self.materials[:0],
            skin=self.skin,
            shapes=self.shapes,
        )
