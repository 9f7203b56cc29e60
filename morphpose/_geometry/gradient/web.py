"""The mesh that is solved for: seams are welded, and only the faces that can move are kept."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from morphpose._base.arrays import F64, I32, distinct, finite_rows
from morphpose._geometry.deformation import weld
from morphpose._geometry.graphs import components
from morphpose._geometry.parts import Shape
from morphpose._geometry.rest_mesh import RestMesh

SEAM = 1e-6  # of the largest coordinate: vertices that are, and stay, this close are one


def _no_pairs() -> I32:
    return np.empty((0, 2), np.int32)


@dataclass(frozen=True, eq=False)
class Web:
    """P points and F faces. A gesture is the morphs of one name, each in its own parts."""

    points: F64  # (P, 3)
    is_free: NDArray[np.bool_]  # (P,) the others stay where linear morphing puts them
    labels: I32  # (V,) the point of each of the model's vertices
    faces: I32  # (F, 3)
    face_parts: I32  # (F,)
    gestures: list[Shape]
    morphs: I32  # (gestures, parts) which one plays each gesture in each part
    # These tie loose pieces to the rest; see loose.py.
    struts: I32 = field(default_factory=_no_pairs)  # (S, 2) points
    strut_faces: I32 = field(default_factory=_no_pairs)  # (S, 2) the face it turns with, and one of its piece
    contacts: I32 = field(default_factory=_no_pairs)  # faces of two pieces that move together

    @staticmethod
    def of(mesh: RestMesh) -> Web:
        gestures, morphs = _gestures(mesh)
        is_finite = finite_rows(mesh.points)
        points = np.where(is_finite[:, None], mesh.points, 0)
        labels, firsts = _seams(points, gestures)
        is_moved = np.zeros(len(points), bool)
        for gesture in gestures:
            is_moved[gesture.vertices] = True
        is_free = np.bincount(labels, ~(is_moved & is_finite)) == 0
        faces = mesh.faces[is_finite[mesh.faces].all(axis=1) & is_free[labels[mesh.faces]].any(axis=1)]
        is_free &= np.bincount(labels[faces].ravel(), minlength=len(firsts)) > 0
        welded = [Shape.from_deltas(gesture.dense(len(points))[firsts]) for gesture in gestures]
        return Web(points[firsts], is_free, labels, labels[faces], mesh.parts[faces[:, 0]], welded, morphs)

    def moves(self, gesture: Shape) -> F64:
        """Of every point."""
        return gesture.dense(len(self.points)).astype(np.float64)


def _gestures(mesh: RestMesh) -> tuple[list[Shape], I32]:
    part_count = int(mesh.parts.max(initial=0)) + 1
    named: dict[str, list[dict[int, int]]] = {}  # each gesture's morph in each part that it moves
    for morph, (name, shape) in enumerate(zip(mesh.names, mesh.shapes, strict=True)):
        if own := dict.fromkeys(distinct(mesh.parts[shape.vertices]).tolist(), morph):
            alike = named.setdefault(name, [{}])
            if own.keys() & alike[-1].keys():
                alike.append({})
            alike[-1] |= own
    found = [gesture for alike in named.values() for gesture in alike]
    morphs = np.empty((len(found), part_count), np.int32)
    for row, gesture in zip(morphs, found, strict=True):
        row[:] = min(gesture.values())
        row[list(gesture)] = list(gesture.values())
    shapes = [Shape.mixed([(mesh.shapes[morph], 1) for morph in set(own.values())]) for own in found]
    return shapes, morphs


def _seams(points: F64, gestures: list[Shape]) -> tuple[I32, I32]:
    """As `weld`. Lips meet at rest but part in some morph, so a mixture of the morphs is compared too."""
    mixed = points.copy()
    for number, gesture in enumerate(gestures):
        mixed[gesture.vertices] += np.cos(number + 1) * gesture.deltas
    places = np.hstack([points, mixed])
    exact, firsts = weld(places)
    pairs = KDTree(places[firsts]).query_pairs(SEAM * abs(places).max(), np.inf, output_type="ndarray")
    return weld(components(len(firsts), pairs)[exact, None])
