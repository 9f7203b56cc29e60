"""A model as renderers and exporters need it: vertices split wherever a normal, UV or colour differs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, I32, gather_rows, starts_of
from morphpose._base.immutable import immutable
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import Deformer, MorphTable, joined, skin_of_vertices, weld
from morphpose._geometry.materials import Material
from morphpose._geometry.normals import NormalChanges, corner_normals, with_computed_changes
from morphpose._geometry.parts import Attribute, Part, Shape, SplitPart


def split_part(part: Part) -> SplitPart:
    """Split a part's vertices. The result is cached in the part, so callers must not modify it."""
    if part._split is None:
        part._split = _split(part)
    return part._split


def _split(part: Part) -> SplitPart:
    normals = corner_normals(part)
    columns = [
        part.faces,
        normals.clusters,
        *(_distinct(attribute) for attribute in (part.uvs, part.colors) if attribute),
    ]
    labels, corners = weld(np.column_stack([column.ravel() for column in columns]))
    order = np.argsort(part.faces.ravel()[corners], kind="stable")
    corners, ranks = corners[order], np.argsort(order).astype(np.int32)
    sources, clusters = part.faces.ravel()[corners], normals.clusters.ravel()[corners]
    triangles, rest = ranks[labels].reshape(-1, 3), normals.rest[clusters].astype(np.float32)
    shapes = copied_shapes(part.shapes, sources, len(part.positions))
    normal_shapes = copied_shapes(part.normal_shapes, sources, len(part.positions))
    if missing := [morph for morph in shapes if morph not in normal_shapes]:
        points = part.positions[sources]
        changes = NormalChanges(points, rest, triangles, weld(clusters[:, None])[0])
        normal_shapes |= {morph: changes.shape(points, shapes[morph]) for morph in missing}
    return SplitPart(
        sources,
        triangles,
        rest,
        clusters,
        part.uvs.values[part.uvs.corners.ravel()[corners]] if part.uvs else None,
        part.colors.values[part.colors.corners.ravel()[corners]] if part.colors else None,
        shapes,
        normal_shapes,
    )


def _distinct(attribute: Attribute) -> I32:
    """The attribute's corner indices, with equal values mapped to the same index."""
    return weld(attribute.values)[0][attribute.corners]


def copied_shapes(shapes: dict[int, Shape], sources: I32, count: int) -> dict[int, Shape]:
    """Give each split vertex the deltas of the vertex that it copies.

    `sources` has the index of each copy's original vertex, and `count` is the number of originals.
    """
    if not shapes:
        return {}
    copies = np.argsort(sources, kind="stable").astype(np.int32)
    starts = starts_of(np.bincount(sources, minlength=count))
    result = {}
    for morph, shape in shapes.items():
        copy_starts, entries = gather_rows(starts, shape.vertices)
        order = np.argsort(copies[entries], kind="stable")
        result[morph] = Shape(
            copies[entries][order], np.repeat(shape.deltas, np.diff(copy_starts), axis=0)[order]
        )
    return result


@immutable
class Surface:
    """The concatenation of a model's split parts: D vertices, and the model's F faces."""

    sources: I32  # (D,) the model's vertex that each one copies
    triangles: I32  # (F, 3) anticlockwise from outside, unless a mirroring bone moves them
    materials: I32  # (F,) indices into `palette`
    palette: tuple[Material, ...]
    uvs: F32  # (D, 2); 0 where a part has none
    colors: F32 | None  # (D, 4); white where a part has none, and None if no part has any
    points: Deformer
    normals: Deformer  # with the same skin as `points`
    controlling_joints: I32  # (J,) as in `Asset`
    nonlinear_vertices: I32  # the only vertices for which the two deformers may have offsets
    normal_changes: NormalChanges | None = None  # of those vertices

    @staticmethod
    def of(asset: Asset, deformer: Deformer, is_nonlinear: list[bool]) -> Surface:
        """`deformer` moves the unsplit vertices. `is_nonlinear` says which parts it has offsets for."""
        parts = with_computed_changes([part.as_shown() for part in asset.linear_parts], is_nonlinear)
        splits = [split_part(part) for part in parts]
        firsts = starts_of([len(split.sources) for split in splits])
        first_sources, vertex_parts = (
            asset.first_vertices,
            np.repeat(np.arange(len(parts), dtype=np.int32), np.diff(firsts)),
        )
        sources = joined((split.sources + first_sources[i] for i, split in enumerate(splits)), np.int32)
        skin = skin_of_vertices(deformer.skin, sources)
        uvs = (np.zeros((len(split.sources), 2)) if split.uvs is None else split.uvs for split in splits)
        colors = (
            np.ones((len(split.sources), 4)) if split.colors is None else split.colors for split in splits
        )
        surface = Surface(
            sources,
            joined((split.triangles + firsts[i] for i, split in enumerate(splits)), np.int32, 3),
            joined((part.materials for part in parts), np.int32),
            asset.materials,
            joined(uvs, np.float32, 2),
            joined(colors, np.float32, 4) if any(part.colors for part in parts) else None,
            Deformer(
                deformer.base[sources],
                skin,
                MorphTable.join(asset.target_count, [split.shapes for split in splits], firsts),
                driven_targets=asset.driven_targets,
            ),
            Deformer(
                joined((split.normals for split in splits), np.float32, 3),
                skin,
                MorphTable.join(asset.target_count, [split.normal_shapes for split in splits], firsts),
                for_normals=True,
                driven_targets=asset.driven_targets,
            ),
            asset.controlling_joints,
            np.flatnonzero(np.array(is_nonlinear, bool)[vertex_parts]).astype(np.int32),
        )
        if not deformer.offsets:
            return surface
        clusters = np.column_stack([vertex_parts, joined((split.clusters for split in splits), np.int32)])
        return _with_offsets(surface, deformer.offsets, weld(clusters)[0])


def _with_offsets(surface: Surface, offsets: Callable[[Pose], F32], clusters: I32) -> Surface:
    """Give a linear surface the `offsets` of a non-linear morphing, and normals that follow them."""
    points = replace(surface.points, offsets=partial(_copied_offsets, offsets, surface.sources))
    is_nonlinear = np.isin(np.arange(len(clusters)), surface.nonlinear_vertices)
    faces = surface.triangles[is_nonlinear[surface.triangles[:, 0]]]
    changes = NormalChanges(points.base, surface.normals.base, faces, clusters)
    linear_deltas = replace(surface.normals, base=np.zeros_like(points.base))
    normal_offsets = partial(_normal_offsets, points, changes, linear_deltas, np.flatnonzero(~is_nonlinear))
    normals = replace(surface.normals, offsets=normal_offsets)
    return replace(surface, points=points, normals=normals, normal_changes=changes)


def _copied_offsets(offsets: Callable[[Pose], F32], sources: I32, pose: Pose) -> F32:
    return offsets(pose).take(sources, axis=1)


def _normal_offsets(
    points: Deformer,
    changes: NormalChanges,
    linear_deltas: Deformer,
    linear_vertices: NDArray[np.intp],
    pose: Pose,
) -> F32:
    """The normals of the non-linearly morphed shape, minus the linearly blended normals."""
    offsets = changes(points.unskinned(pose)) - linear_deltas.unskinned(pose)
    offsets[:, linear_vertices] = 0
    return offsets
