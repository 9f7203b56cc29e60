"""The rotation of each face from the rest mesh to a target, unwrapped past 180°."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.sparse.linalg import spsolve

from morphpose import _core
from morphpose._base.arrays import F64, I32, unit
from morphpose._base.transforms import quaternion_of
from morphpose._geometry.gradient.solver_mesh import SolverMesh
from morphpose._geometry.graphs import laplacian

MIN_ASPECT = 1e-5  # a face with a smaller width for its length is degenerate, and has no rotation
SMOOTHING_ANGLE = np.radians(30)  # axes are smoothed over the distance in which the angle grows by this
# Unwrapping crosses a contact if its faces' rotations are within 60°.
MIN_CONTACT_DOT = np.cos(np.radians(60 / 2))


def edges_of(points: F64, faces: I32) -> F64:
    """The edges from each face's first corner to its other two; shape (F, 2, 3)."""
    edges: F64 = points[faces[:, 1:]] - points[faces[:, :1]]
    return edges


def rotations_between(before: F64, after: F64) -> F64:
    """The rotation in the polar decomposition of each face's deformation gradient, as a quaternion.

    `before` and `after` come from `edges_of`. The result is 0 where either face is degenerate.
    """
    (start, start_thin), (end, end_thin) = _frames(before), _frames(after)
    (a, _), (b, c) = (before @ start[:, :2].swapaxes(1, 2)).transpose(1, 2, 0)
    (d, _), (e, f) = (after @ end[:, :2].swapaxes(1, 2)).transpose(1, 2, 0)
    # In its local frame, each face has its first edge along x. So the 2×2 gradient is triangular, and its
    # polar rotation has a closed form.
    cosine, sine = unit(np.column_stack([d * c + f * a, d * b - e * a])).T[..., None]
    x, y, z = end.transpose(1, 0, 2)
    rotated = np.stack([cosine * x + sine * y, cosine * y - sine * x, z], axis=2)
    return np.where((start_thin | end_thin)[:, None], 0.0, quaternion_of(rotated @ start))


def _frames(edges: F64) -> tuple[F64, NDArray[np.bool_]]:
    """Each face's tangent frame, with rows (first edge, bitangent, normal); and which are degenerate."""
    normals = np.cross(edges[:, 0], edges[:, 1])
    x, z = unit(edges[:, 0]), unit(normals)
    is_thin = (normals * z).sum(axis=1) <= MIN_ASPECT * (edges**2).sum(axis=(1, 2))
    return np.stack([x, np.cross(z, x), z], axis=1), is_thin


class RotationUnwrapper:
    """Phase unwrapping for rotations, which tells 270° from −90° by continuity across the mesh.

    Rotations are propagated along a minimum spanning tree of neighbouring faces, whose costs are the
    differences in rotation. Each tree starts from the face that moves and rotates least.
    """

    def __init__(self, mesh: SolverMesh) -> None:
        self._mesh = mesh
        corners = np.argsort(mesh.faces.ravel(), kind="stable")
        points = mesh.faces.ravel()[corners]
        is_shared = points[1:] == points[:-1]
        self._shared_points = points[1:][is_shared]
        self._neighbors = np.column_stack([corners[:-1], corners[1:]])[is_shared] // 3

    def __call__(self, deltas: F64) -> F64:
        """Each face's rotation vector (axis times angle) for a target's `deltas`; shape (F, 3)."""
        mesh, distances = self._mesh, np.linalg.norm(deltas, axis=1)
        farthest = distances[mesh.faces].max(axis=1)
        moving, vectors = np.flatnonzero(farthest), np.zeros((len(mesh.faces), 3))
        if not moving.size:
            return vectors
        faces, moving_index = mesh.faces[moving], np.cumsum(farthest > 0) - 1
        rotations = rotations_between(edges_of(mesh.points, faces), edges_of(mesh.points + deltas, faces))
        contacts = moving_index[mesh.contacts[farthest[mesh.contacts].all(axis=1)]]
        pairs = np.vstack(
            [
                moving_index[self._neighbors[distances[self._shared_points] > 0]],
                contacts[_abs_dots(rotations, contacts) > MIN_CONTACT_DOT],
            ]
        )
        root_costs = 1 - abs(rotations[:, 3]) + farthest[moving] / farthest.max() + ~rotations.any(axis=1)
        order, parents = _spanning_order(pairs, 1 - _abs_dots(rotations, pairs), root_costs)
        vectors[moving[order]] = _core.unwrap_rotations(rotations[order], parents)
        vectors[moving] = _smoothed_axes(vectors[moving], pairs)
        return vectors


def _smoothed_axes(vectors: F64, pairs: I32) -> F64:
    """Laplacian smoothing of the axes of rotations past 180°.

    Near 360° the axis is ill-conditioned: a slight shear changes it greatly.
    """
    angles = np.linalg.norm(vectors, axis=1)
    pairs = pairs[(angles[pairs] > np.pi).all(axis=1)]
    if not len(pairs):
        return vectors
    far, ends = np.unique(pairs, return_inverse=True)
    first, second = ends.reshape(-1, 2).T.astype(np.int32)
    angles, axes = angles[far, None], unit(vectors[far])
    steps = SMOOTHING_ANGLE / max(float(np.sqrt(np.mean((angles[first] - angles[second]) ** 2))), 1e-3)
    confidence = np.sin(angles / 2) ** 2 + 1e-3
    system = laplacian(np.column_stack([first, second]), np.full(len(first), steps**2), confidence[:, 0])
    fractions = np.minimum(angles / (np.pi / 2) - 2, 1)
    smoothed = vectors.copy()
    smoothed[far] = angles * unit(axes + fractions * (unit(spsolve(system, confidence * axes)) - axes))
    return smoothed


def _abs_dots(rotations: F64, pairs: I32) -> F64:
    """The absolute dot product of each pair of quaternions, which is 1 for equal rotations."""
    dots: F64 = abs(np.einsum("ij,ij->i", rotations[pairs[:, 0]], rotations[pairs[:, 1]]))
    return dots


def _spanning_order(pairs: I32, costs: F64, root_costs: F64) -> tuple[I32, I32]:
    """A minimum spanning forest, with each tree rooted at its node of least `root_costs`.

    Returns the nodes in breadth-first order, and the position of each one's parent in that order, or -1.
    """
    count = len(root_costs)
    codes, firsts = np.unique(pairs.astype(np.int64) @ (count, 1), return_index=True)
    rows, columns = np.divmod(codes, count)
    # A virtual root is joined to every node. Its edges cost more than any other, so each tree uses just one.
    ends = np.append(rows, np.arange(count)), np.append(columns, np.full(count, count))
    weights = np.append(1 + costs[firsts], 3 + root_costs)
    graph = coo_array((weights, tuple(end.astype(np.int32) for end in ends)), (count + 1, count + 1))
    order, parents = breadth_first_order(minimum_spanning_tree(graph), count, directed=False)
    return order[1:], (np.argsort(order)[parents[order[1:]]] - 1).astype(np.int32)
