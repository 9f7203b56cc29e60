"""Signs that a target which has the right number of vertices is still not a reshaped copy of its base."""

import numpy as np
from numpy.typing import NDArray

from morphpose._base.arrays import F32, I32
from morphpose._geometry.asset import Asset
from morphpose._geometry.camera import UPRIGHT

# A target that comes this much closer to its base once it is converted was saved with other axes or units.
CLOSER = 3


def axes_or_units_differ(base: Asset, points: F32, target: Asset, target_points: F32) -> bool:
    """Whether the target was saved with other axes or units than the base.

    What the files declare isn't enough, since OBJ declares neither and ASE no unit. So converting the target
    must also bring it much closer to the base.
    """
    if (base.up, base.meters_per_unit) == (target.up, target.meters_per_unit):
        return False
    turn = UPRIGHT[target.up].T @ UPRIGHT[base.up]
    with np.errstate(all="ignore"):
        converted = target_points @ turn * (target.meters_per_unit / base.meters_per_unit)
        return bool(CLOSER * np.nansum(abs(converted - points)) < np.nansum(abs(target_points - points)))


def faces_differ(faces: I32, points: F32, target_faces: I32, target_points: F32) -> bool:
    """Whether two meshes on the same vertices have other faces, whatever their order or winding."""
    if faces.shape != target_faces.shape:
        return True
    if np.array_equal(faces, target_faces):
        return False
    changed = (np.sort(faces) != np.sort(target_faces)).any(axis=1)
    ours, theirs = faces[changed], target_faces[changed]
    return not (
        np.array_equal(_in_order(ours), _in_order(theirs)) or _recut(ours, points, theirs, target_points)
    )


def _in_order(faces: I32) -> I32:
    corners = np.sort(faces)
    return corners[np.lexsort(corners.T)]


def _recut(ours: I32, points: F32, theirs: I32, target_points: F32) -> bool:
    """Whether the faces differ only in how quads were cut into triangles.

    A quad that is concave in one of the two shapes has to be cut along its other diagonal there.
    """
    if len(ours) % 2:
        return False
    ours, theirs = ours.reshape(-1, 6), theirs.reshape(-1, 6)
    shared = ours[:, :, None] == theirs[:, None]
    same_corners = shared.any(axis=1).all() and shared.any(axis=2).all()
    return bool(same_corners and (_folded(target_points[ours]) | _folded(points[theirs])).all())


def _folded(pairs: F32) -> NDArray[np.bool_]:
    """For pairs of triangles (N, 6, 3), whether one has no area or faces away from the other."""
    a, b, c = np.moveaxis(np.nan_to_num(pairs).reshape(-1, 2, 3, 3).astype(np.float64), 2, 0)
    normals = np.cross(b - a, c - a)
    folded: NDArray[np.bool_] = ~((normals[:, 0] * normals[:, 1]).sum(axis=1) > 0)
    return folded
