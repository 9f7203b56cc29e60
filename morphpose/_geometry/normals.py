"""A part's normals, and how they change when its vertices move."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.arrays import F32, F64, I32, unit
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import Deformer, MorphTable, joined, joined_faces, weld
from morphpose._geometry.parts import Part, Shape

# A shorter sum of angle-weighted face normals has cancelled out, and gives no direction.
CANCELLED = 1e-6
NEGLIGIBLE = 1e-6  # a smaller change in a unit normal is rounding error


class Normals(NamedTuple):
    """A part's normals at rest. The face corners that share one normal form a cluster."""

    clusters: I32  # (F, 3) the cluster of each corner
    rest: F64  # (C, 3) the unit normal of each cluster, or 0 if its faces have no area


def _rest_normals(part: Part, clusters: I32, authored: F64 | None) -> Normals:
    """Use the `authored` unit normals (C, 3), and compute angle-weighted ones where those are 0 or None."""
    if authored is None:
        authored = np.zeros((int(clusters.max(initial=-1)) + 1, 3))
    is_usable = authored.any(axis=1, keepdims=True)
    if is_usable.all():
        return Normals(clusters, authored)
    computed = unit(_core.normal_sums(part.positions, part.faces, clusters, len(authored)), CANCELLED)
    return Normals(clusters, np.where(is_usable, authored, computed))


class NormalChanges:
    """Computes how a mesh's angle-weighted normals differ from their values at rest.

    Callers add the difference to the rest normals, which may be the file's and not the computed ones.
    """

    def __init__(self, points: F32, normals: F32, faces: I32, clusters: I32) -> None:
        """`points` and `normals` (V, 3) are at rest. Vertices with equal `clusters` (V,) share a normal."""
        self.faces, self.clusters = faces, clusters
        computed = _core.normal_changes(points[None], faces, clusters, np.zeros_like(points))[0]
        self.before = np.where(computed.any(axis=1, keepdims=True), computed, normals)

    def __call__(self, points: F32) -> F32:
        """The change in each unit normal, for a batch of deformed `points`. Both have shape (N, V, 3)."""
        return _core.normal_changes(points, self.faces, self.clusters, self.before)

    def shape(self, points: F32, target: Shape) -> Shape:
        """The normal deltas of a morph target, which moves the rest `points`."""
        with np.errstate(invalid="ignore", over="ignore"):
            (deltas,) = self((points + target.dense(len(points)))[None])
        return Shape.from_deltas(deltas * (abs(deltas) > NEGLIGIBLE))


def with_computed_changes(parts: list[Part], is_nonlinear: list[bool]) -> list[Part]:
    """Drop the file's normal deltas from parts that morph non-linearly. They hold only for linear morphs."""
    return [
        replace(part, normal_shapes={}) if drop else part
        for part, drop in zip(parts, is_nonlinear, strict=True)
    ]


def normal_deformer(asset: Asset, points: Deformer, is_nonlinear: list[bool]) -> Deformer:
    """The deformer of the normals of a model's unsplit vertices. `points` is the deformer of the vertices."""
    parts, first_vertices = with_computed_changes(asset.linear_parts, is_nonlinear), asset.first_vertices
    rest = joined((vertex_normals(part).rest for part in parts), np.float32, 3)
    authored = MorphTable.join(asset.target_count, [part.normal_shapes for part in parts], first_vertices)
    normals = Deformer(rest, points.skin, authored, for_normals=True, driven_targets=asset.driven_targets)
    if any(part.normal_shapes for part in parts):
        without_normals = [
            {morph: shape for morph, shape in part.shapes.items() if morph not in part.normal_shapes}
            for part in parts
        ]
        points = replace(points, targets=MorphTable.join(asset.target_count, without_normals, first_vertices))
    is_moved = np.repeat(np.array(is_nonlinear, bool), np.diff(first_vertices))
    is_moved[points.targets.vertices] = True
    if not is_moved.any():
        return normals
    faces = joined_faces(parts, first_vertices)
    is_moved[_faces_at(faces, is_moved)] = True
    changes = NormalChanges(
        points.base, rest, _faces_at(faces, is_moved), np.arange(len(rest), dtype=np.int32)
    )
    return replace(normals, offsets=lambda pose: changes(points.unskinned(pose)))


def _faces_at(faces: I32, is_chosen: NDArray[np.bool_]) -> I32:
    """The faces that use any chosen vertex."""
    chosen: I32 = faces[is_chosen[faces].any(axis=1)]
    return chosen


def corner_normals(part: Part) -> Normals:
    """Normals for drawing: hard edges split a vertex's corners into several clusters."""
    if part.normals is None:
        return _rest_normals(part, _smoothing_clusters(part), None)
    values, corners = unit(part.normals.values), part.normals.corners.ravel()
    # Corners with the same position and normal share a cluster, even if the file duplicates their vertex.
    # Adding 0 changes −0.0 to 0.0, which `weld` would treat as different.
    position_labels, normal_labels = weld(part.positions + np.float32(0))[0], weld(values + 0.0)[0]
    clusters, firsts = weld(np.column_stack([position_labels[part.faces.ravel()], normal_labels[corners]]))
    return _rest_normals(part, clusters.reshape(-1, 3), values[corners[firsts]])


def vertex_normals(part: Part) -> Normals:
    """One normal for each vertex: the mean of those that the file gives it, if it gives any."""
    sums = np.zeros((len(part.positions), 3))
    if part.normals is not None:
        pairs = np.column_stack([part.faces.ravel(), part.normals.corners.ravel()])
        values = unit(part.normals.values)
        distinct = pairs[weld(np.column_stack([pairs[:, 0], weld(values + 0.0)[0][pairs[:, 1]]]))[1]]
        np.add.at(sums, distinct[:, 0], values[distinct[:, 1]])
    return _rest_normals(part, part.faces, unit(sums, CANCELLED))


def _smoothing_clusters(part: Part) -> I32:
    if part.smoothing is None:
        return part.faces
    groups = part.smoothing.groups
    if part.smoothing.masks:
        corner_groups = _core.join_smoothing_groups(part.faces, groups, len(part.positions)).ravel()
    else:
        corner_groups = np.repeat(groups, 3)
    # The three corners of a flat face form one cluster.
    keys = np.where(corner_groups == 0, np.arange(part.faces.size) // 3, part.faces.ravel())
    return weld(np.column_stack([keys, corner_groups]).astype(np.uint32))[0].reshape(-1, 3)
