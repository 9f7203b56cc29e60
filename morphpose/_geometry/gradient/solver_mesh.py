"""The mesh of the Poisson problem: seams are welded, and only the faces that can move are kept."""

from __future__ import annotations

from dataclasses import field

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from morphpose._base.arrays import F64, I32, distinct, finite_rows
from morphpose._base.immutable import immutable
from morphpose._geometry.deformation import weld
from morphpose._geometry.graphs import components
from morphpose._geometry.parts import Shape
from morphpose._geometry.rest_mesh import RestMesh

SEAM = 1e-6  # vertices are welded if they stay this close, as a fraction of the largest coordinate


def _no_pairs() -> I32:
    return np.empty((0, 2), np.int32)


@immutable
class SolverMesh:
    """P points and F faces. A target merges the morphs of one name, which move different parts."""

    points: F64  # (P, 3)
    is_free: NDArray[np.bool_]  # (P,) whether each point is an unknown; the others keep their linear blend
    labels: I32  # (V,) the point of each of the model's vertices
    faces: I32  # (F, 3)
    face_parts: I32  # (F,)
    targets: list[Shape]
    morphs: I32  # (targets, parts) the morph whose weight drives each target in each part
    # Links are virtual edges that attach floating components to the mesh; see floating.py.
    links: I32 = field(default_factory=_no_pairs)  # (S, 2) the points at the ends of each link
    # (S, 2) the face that a link rotates with, and a face of its floating component.
    link_faces: I32 = field(default_factory=_no_pairs)
    contacts: I32 = field(default_factory=_no_pairs)  # (C, 2) a host's face and a component's face

    @staticmethod
    def of(mesh: RestMesh) -> SolverMesh:
        targets, morphs = _merged_targets(mesh)
        is_finite = finite_rows(mesh.points)
        points = np.where(is_finite[:, None], mesh.points, 0)
        labels, firsts = _seams(points, targets)
        is_moved = np.zeros(len(points), bool)
        for target in targets:
            is_moved[target.vertices] = True
        is_free = np.bincount(labels, ~(is_moved & is_finite)) == 0
        faces = mesh.faces[is_finite[mesh.faces].all(axis=1) & is_free[labels[mesh.faces]].any(axis=1)]
        is_free &= np.bincount(labels[faces].ravel(), minlength=len(firsts)) > 0
        welded = [Shape.from_deltas(target.dense(len(points))[firsts]) for target in targets]
        return SolverMesh(
            points[firsts], is_free, labels, labels[faces], mesh.parts[faces[:, 0]], welded, morphs
        )

    def deltas(self, target: Shape) -> F64:
        """A target's dense deltas; shape (P, 3)."""
        return target.dense(len(self.points)).astype(np.float64)


def _merged_targets(mesh: RestMesh) -> tuple[list[Shape], I32]:
    """The `targets` and `morphs` of a `SolverMesh`. Morphs that move the same part are never merged."""
    part_count = int(mesh.parts.max(initial=0)) + 1
    named: dict[str, list[dict[int, int]]] = {}  # by name, each target as {part: morph}
    for morph, (name, shape) in enumerate(zip(mesh.names, mesh.shapes, strict=True)):
        if by_part := dict.fromkeys(distinct(mesh.parts[shape.vertices]).tolist(), morph):
            same_name = named.setdefault(name, [{}])
            if by_part.keys() & same_name[-1].keys():
                same_name.append({})
            same_name[-1] |= by_part
    merged = [target for same_name in named.values() for target in same_name]
    morphs = np.empty((len(merged), part_count), np.int32)
    for row, target in zip(morphs, merged, strict=True):
        row[:] = min(target.values())
        row[list(target)] = list(target.values())
    shapes = [Shape.mixed([(mesh.shapes[morph], 1) for morph in set(target.values())]) for target in merged]
    return shapes, morphs


def _seams(points: F64, targets: list[Shape]) -> tuple[I32, I32]:
    """Label the coincident points, as `weld` does but with a tolerance.

    Lips meet at rest but separate in some morph, so points must also coincide in a mixture of the targets.
    """
    mixed = points.copy()
    for number, target in enumerate(targets):
        mixed[target.vertices] += np.cos(number + 1) * target.deltas
    coordinates = np.hstack([points, mixed])
    exact, firsts = weld(coordinates)
    pairs = KDTree(coordinates[firsts]).query_pairs(
        SEAM * abs(coordinates).max(), np.inf, output_type="ndarray"
    )
    return weld(components(len(firsts), pairs)[exact, None])
