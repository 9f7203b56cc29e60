"""Detecting a morph target that has the right number of vertices, but doesn't match its base mesh."""

import numpy as np
from numpy.typing import NDArray

from morphpose._base.arrays import F32, I32
from morphpose._geometry.asset import Asset
from morphpose._geometry.axes import WorldAxes

# A target has other axes or units if converting it divides its distance from the base by this or more.
MIN_IMPROVEMENT = 3


def in_axes_and_units_of(base: Asset, points: F32, target: Asset, target_points: F32) -> F32:
    """The target's points, converted if it was saved with other axes or units than the base.

    Comparing what the files declare isn't enough, since OBJ declares neither and ASE declares no unit. So
    converting the target must also bring it much closer to the base.
    """
    if (base.up, base.meters_per_unit) == (target.up, target.meters_per_unit):
        return target_points
    rotation = WorldAxes.usual(target.up).matrix.T @ WorldAxes.usual(base.up).matrix
    with np.errstate(all="ignore"):
        converted = target_points @ rotation * (target.meters_per_unit / base.meters_per_unit)
        before, after = (np.nansum(abs(shape - points)) for shape in (target_points, converted))
        return converted.astype(np.float32) if MIN_IMPROVEMENT * after < before else target_points


def faces_differ(faces: I32, points: F32, target_faces: I32, target_points: F32) -> bool:
    """Whether two meshes on the same vertices have different faces, ignoring order and winding."""
    if faces.shape != target_faces.shape:
        return True
    if np.array_equal(faces, target_faces):
        return False
    changed = (np.sort(faces) != np.sort(target_faces)).any(axis=1)
    base_changed, target_changed = faces[changed], target_faces[changed]
    return not (
        np.array_equal(_sorted_faces(base_changed), _sorted_faces(target_changed))
        or _only_diagonals_differ(base_changed, points, target_changed, target_points)
    )


def _sorted_faces(faces: I32) -> I32:
    corners = np.sort(faces)
    return corners[np.lexsort(corners.T)]


def _only_diagonals_differ(faces: I32, points: F32, target_faces: I32, target_points: F32) -> bool:
    """Whether the faces differ only in how quads were triangulated.

    A quad that is concave in one of the two shapes has to be split along its other diagonal there.
    """
    if len(faces) % 2:
        return False
    faces, target_faces = faces.reshape(-1, 6), target_faces.reshape(-1, 6)
    shared = faces[:, :, None] == target_faces[:, None]
    same_corners = shared.any(axis=1).all() and shared.any(axis=2).all()
    return bool(same_corners and (_is_folded(target_points[faces]) | _is_folded(points[target_faces])).all())


def _is_folded(pairs: F32) -> NDArray[np.bool_]:
    """For each pair of triangles (N, 6, 3), whether one is degenerate or they face opposite ways."""
    a, b, c = np.moveaxis(np.nan_to_num(pairs).reshape(-1, 2, 3, 3).astype(np.float64), 2, 0)
    normals = np.cross(b - a, c - a)
    folded: NDArray[np.bool_] = ~((normals[:, 0] * normals[:, 1]).sum(axis=1) > 0)
    return folded
