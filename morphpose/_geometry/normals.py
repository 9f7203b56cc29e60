"""The normals of a part, and how they change when it is reshaped."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.arrays import F32, F64, I32, unit
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import Deformer, MorphTable, joined, joined_faces, weld
from morphpose._geometry.parts import Part, Shape

# A sum of normals weighted by angles that is shorter than this has cancelled out.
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
    """As `Normals.shape`, for whole batches of shapes and with a normal for each vertex."""

    def __init__(self, points: F32, normals: F32, faces: I32, clusters: I32) -> None:
        """`points` and `normals` are those at rest. Vertices with one number in `clusters` share a normal."""
        self._mesh = faces, clusters
        computed = _core.normal_changes(points[None], *self._mesh, np.zeros_like(points))[0]
        self._before = np.where(computed.any(axis=1, keepdims=True), computed, normals)

    def __call__(self, points: F32) -> F32:
        """Both have shape (N, V, 3)."""
        return _core.normal_changes(points, *self._mesh, self._before)

    def shape(self, points: F32, target: Shape) -> Shape:
        """The normal deltas of a morph target, which moves the rest `points`."""
        with np.errstate(invalid="ignore", over="ignore"):
            (deltas,) = self((points + target.dense(len(points)))[None])
        return Shape.from_deltas(deltas * (abs(deltas) > NEGLIGIBLE))


def with_computed_changes(parts: list[Part], is_bent: list[bool]) -> list[Part]:
    """A file's own changes to the normals hold only on a morph's straight path."""
    return [
        replace(part, normal_shapes={}) if bent else part for part, bent in zip(parts, is_bent, strict=True)
    ]


def normal_deformer(asset: Asset, points: Deformer, is_bent: list[bool]) -> Deformer:
    """What moves the normals of a model's own vertices, given what moves those."""
    parts, firsts = with_computed_changes(asset.linear_parts, is_bent), asset.first_vertices
    rest = joined((vertex_normals(part).rest for part in parts), np.float32, 3)
    given = MorphTable.join(asset.target_count, [part.normal_shapes for part in parts], firsts)
    normals = Deformer(rest, points.skin, given, for_normals=True, driven_targets=asset.driven_targets)
    if any(part.normal_shapes for part in parts):
        others = [{m: own for m, own in part.shapes.items() if m not in part.normal_shapes} for part in parts]
        points = replace(points, targets=MorphTable.join(asset.target_count, others, firsts))
    is_moved = np.repeat(np.array(is_bent, bool), np.diff(firsts))
    is_moved[points.targets.vertices] = True
    if not is_moved.any():
        return normals
    faces = joined_faces(parts, firsts)
    is_moved[_faces_at(faces, is_moved)] = True
    changes = NormalChanges(
        points.base, rest, _faces_at(faces, is_moved), np.arange(len(rest), dtype=np.int32)
    )
    return replace(normals, offsets=lambda pose: changes(points.unskinned(pose)))


def _faces_at(faces: I32, is_chosen: NDArray[np.bool_]) -> I32:
    chosen: I32 = faces[is_chosen[faces].any(axis=1)]
    return chosen


def corner_normals(part: Part) -> Normals:
    """Normals for drawing: hard edges split a vertex's corners into several clusters."""
    if part.normals is None:
        return _rest_normals(part, _smoothing_clusters(part), None)
    values, corners = unit(part.normals.values), part.normals.corners.ravel()
    # Corners with the same position and normal share a cluster, even if the file repeats their vertex.
    # Adding 0 turns −0.0 into 0.0, which `weld` would tell apart.
    places, directions = weld(part.positions + np.float32(0))[0], weld(values + 0.0)[0]
    clusters, firsts = weld(np.column_stack([places[part.faces.ravel()], directions[corners]]))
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
        at_corners = _core.join_smoothing_groups(part.faces, groups, len(part.positions)).ravel()
    else:
        at_corners = np.repeat(groups, 3)
    # The three corners of a flat face are a cluster of their own.
    owners = np.where(at_corners == 0, np.arange(part.faces.size) // 3, part.faces.ravel())
    return weld(np.column_stack([owners, at_corners]).astype(np.uint32))[0].reshape(-1, 3)
