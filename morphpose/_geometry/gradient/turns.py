"""How each face turns on its way to a target."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.sparse.linalg import spsolve

from morphpose import _core
from morphpose._base.arrays import F64, I32, unit
from morphpose._base.transforms import quaternion_of
from morphpose._geometry.gradient.web import Web
from morphpose._geometry.graphs import laplacian

THINNEST = 1e-5  # a face's width over its length, below which it has no turn of its own
SMOOTHED = np.radians(30)  # axes are smoothed over the faces across which the angle grows by this
TOGETHER = np.cos(np.radians(60 / 2))  # of the quaternions of two pieces, if one carries the other round


def edges_of(points: F64, faces: I32) -> F64:
    """From the first corner to the others; shape (F, 2, 3)."""
    edges: F64 = points[faces[:, 1:]] - points[faces[:, :1]]
    return edges


def turns_between(before: F64, after: F64) -> F64:
    """The quaternion in the polar decomposition of each face's map; 0 if either face is too thin."""
    (start, start_thin), (end, end_thin) = _frames(before), _frames(after)
    (a, _), (b, c) = (before @ start[:, :2].swapaxes(1, 2)).transpose(1, 2, 0)
    (d, _), (e, f) = (after @ end[:, :2].swapaxes(1, 2)).transpose(1, 2, 0)
    # In their frames, both faces have their first edge along x. So the map is triangular.
    cosine, sine = unit(np.column_stack([d * c + f * a, d * b - e * a])).T[..., None]
    x, y, z = end.transpose(1, 0, 2)
    turned = np.stack([cosine * x + sine * y, cosine * y - sine * x, z], axis=2)
    return np.where((start_thin | end_thin)[:, None], 0.0, quaternion_of(turned @ start))


def _frames(edges: F64) -> tuple[F64, NDArray[np.bool_]]:
    """Rows along the first edge, across it, and along the normal; and which faces are too thin."""
    normals = np.cross(edges[:, 0], edges[:, 1])
    x, z = unit(edges[:, 0]), unit(normals)
    is_thin = (normals * z).sum(axis=1) <= THINNEST * (edges**2).sum(axis=(1, 2))
    return np.stack([x, np.cross(z, x), z], axis=1), is_thin


class Unwrapping:
    """A turn of 270° looks like one of −90°. Only the faces between it and the still ones can tell which.

    So the turns are followed outward from the calmest face, always by the smallest change that is left.
    """

    def __init__(self, web: Web) -> None:
        self._web = web
        corners = np.argsort(web.faces.ravel(), kind="stable")
        points = web.faces.ravel()[corners]
        is_shared = points[1:] == points[:-1]
        self._shared_points = points[1:][is_shared]
        self._neighbors = np.column_stack([corners[:-1], corners[1:]])[is_shared] // 3

    def __call__(self, moves: F64) -> F64:
        """Each face's axis times its angle; shape (F, 3)."""
        web, distances = self._web, np.linalg.norm(moves, axis=1)
        farthest = distances[web.faces].max(axis=1)
        moving, vectors = np.flatnonzero(farthest), np.zeros((len(web.faces), 3))
        if not moving.size:
            return vectors
        faces, places = web.faces[moving], np.cumsum(farthest > 0) - 1
        turns = turns_between(edges_of(web.points, faces), edges_of(web.points + moves, faces))
        contacts = places[web.contacts[farthest[web.contacts].all(axis=1)]]
        pairs = np.vstack(
            [
                places[self._neighbors[distances[self._shared_points] > 0]],
                contacts[_likeness(turns, contacts) > TOGETHER],
            ]
        )
        unrest = 1 - abs(turns[:, 3]) + farthest[moving] / farthest.max() + ~turns.any(axis=1)
        order, parents = _spanning_order(pairs, 1 - _likeness(turns, pairs), unrest)
        vectors[moving[order]] = _core.unwrap_rotations(turns[order], parents)
        vectors[moving] = _steadied(vectors[moving], pairs)
        return vectors


def _steadied(vectors: F64, pairs: I32) -> F64:
    """Towards a whole turn, a slight shear swings a face's axis far round. So there the axes are smoothed."""
    angles = np.linalg.norm(vectors, axis=1)
    pairs = pairs[(angles[pairs] > np.pi).all(axis=1)]
    if not len(pairs):
        return vectors
    far, ends = np.unique(pairs, return_inverse=True)
    first, second = ends.reshape(-1, 2).T.astype(np.int32)
    angles, axes = angles[far, None], unit(vectors[far])
    steps = SMOOTHED / max(float(np.sqrt(np.mean((angles[first] - angles[second]) ** 2))), 1e-3)
    trust = np.sin(angles / 2) ** 2 + 1e-3
    system = laplacian(np.column_stack([first, second]), np.full(len(first), steps**2), trust[:, 0])
    shares = np.minimum(angles / (np.pi / 2) - 2, 1)
    steadied = vectors.copy()
    steadied[far] = angles * unit(axes + shares * (unit(spsolve(system, trust * axes)) - axes))
    return steadied


def _likeness(turns: F64, pairs: I32) -> F64:
    likeness: F64 = abs(np.einsum("ij,ij->i", turns[pairs[:, 0]], turns[pairs[:, 1]]))
    return likeness


def _spanning_order(pairs: I32, costs: F64, unrest: F64) -> tuple[I32, I32]:
    """The cheapest trees, each from its calmest member: an order, and each one's parent's place in it."""
    count = len(unrest)
    codes, firsts = np.unique(pairs.astype(np.int64) @ (count, 1), return_index=True)
    rows, columns = np.divmod(codes, count)
    # One more node is joined to all, at such a cost that each tree uses it only once.
    ends = np.append(rows, np.arange(count)), np.append(columns, np.full(count, count))
    weights = np.append(1 + costs[firsts], 3 + unrest)
    graph = coo_array((weights, tuple(own.astype(np.int32) for own in ends)), (count + 1, count + 1))
    order, parents = breadth_first_order(minimum_spanning_tree(graph), count, directed=False)
    return order[1:], (np.argsort(order)[parents[order[1:]]] - 1).astype(np.int32)
