"""Barycentric and natural neighbour (Sibson) interpolation on a Delaunay triangulation of the keys."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64, I32
from morphpose._base.errors import LimitError, warn
from morphpose.schemes._pad import Fitted, Pad, keys_text, squared_distances

_MAX_SIMPLICES = 1_000_000

# Cocircular or cospherical keys have several Delaunay triangulations. To choose one that doesn't depend on
# rounding, each key's lifted height is perturbed by up to this fraction of its squared nearest-neighbour
# distance.
_TIE_BREAK = 1e-7


@dataclass(frozen=True)
class Barycentric:
    """Weights that are linear within each Delaunay triangle or simplex.

    A point outside the keys' convex hull gets the weights of the nearest point on the hull.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.schemes.Barycentric()([(0, 0), (1, 0), (0, 1)])([(0.25, 0.5), (0.5, -3)]).round(3).tolist()
    [[0.25, 0.25, 0.5], [0.5, 0.5, 0.0]]
    """

    def __call__(self, sites: ArrayLike) -> Fitted:
        """Fit the scheme to the keys' points.

        Parameters
        ----------
        sites : array_like (K, D)
            The keys' points, which must be distinct.

        Returns
        -------
        callable
            A function from points (..., D) to float64 weights (..., K).

        Raises
        ------
        LimitError
            If the triangulation would have more than about a million simplices.
        """
        return _fit(Pad.of(sites).spanned(), natural=False)


@dataclass(frozen=True)
class NaturalNeighbor:
    """Natural neighbour interpolation with Sibson's weights, for keys in a plane.

    A new key at the point would take some area from its neighbours' Voronoi cells. Each neighbour's weight is
    its fraction of that area. Like `Barycentric`, this is local and non-negative, and reproduces linear
    functions. Outside the convex hull the two are equal. Between keys, only this one is smooth.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.schemes.NaturalNeighbor()([(0, 0), (1, 0), (0, 1), (1, 1)])([(0.5, 0.5)]).round(3).tolist()
    [[0.25, 0.25, 0.25, 0.25]]
    """

    def __call__(self, sites: ArrayLike) -> Fitted:
        """Fit the scheme to the keys' points.

        Parameters
        ----------
        sites : array_like (K, D)
            The keys' points, which must be distinct.

        Returns
        -------
        callable
            A function from points (..., D) to float64 weights (..., K).

        Raises
        ------
        ValueError
            If the keys span more than two dimensions.
        """
        pad = Pad.of(sites).spanned()
        if (rank := pad.local.shape[1]) > 2:
            raise ValueError(
                f"natural-neighbor needs keys in 2D, but these span {rank} dimensions; try barycentric"
            )
        return _fit(pad, natural=rank == 2)


def _fit(pad: Pad, *, natural: bool) -> Fitted:
    count, rank = pad.local.shape
    if rank == 0:
        return pad.fitted("nearest")
    _check_size(count, rank)
    local = pad.local[pad.order]
    cells = _segments(local[:, 0]) if rank == 1 else _simplices(local, 0 if natural else _TIE_BREAK)
    corners = pad.order[cells]
    edges = pad.local[corners[:, 1:]] - pad.local[corners[:, :1]]
    if rank == 2:
        clockwise = np.linalg.det(edges) < 0
        corners[clockwise], edges[clockwise] = corners[clockwise][:, [0, 2, 1]], edges[clockwise, ::-1]
    _warn_of_omitted_keys(pad, corners)
    inverses = np.linalg.inv(edges)
    circumcenters = pad.local[corners[:, 0]] + np.einsum(
        "sij,sj->si", inverses, np.square(edges).sum(axis=2) / 2
    )
    neighbors = _neighbors(corners)
    outer = neighbors < 0  # (S, R + 1) whether the face opposite each corner is on the hull
    on_outer_face = outer.sum(axis=1, keepdims=True) - outer > 0
    on_hull = np.bincount(corners[on_outer_face], minlength=count) > 0
    mesh = corners, neighbors, pad.order[on_hull[pad.order]], inverses.swapaxes(1, 2), circumcenters
    grid = _grid(local, pad.local[corners].mean(axis=1))
    return pad.fitted("natural-neighbors" if natural else "barycentric", *mesh, *grid)


def _check_size(count: int, rank: int) -> None:
    """Raise LimitError if the triangulation would have too many simplices.

    The estimate is the smaller of the worst case (the upper bound theorem) and the usual count for random
    keys.
    """
    worst = sum(math.comb(count - (rank + 2 + odd) // 2, (rank + 1 - odd) // 2) for odd in (0, 1))
    if min(worst, count * math.factorial(rank)) > _MAX_SIMPLICES:
        raise LimitError(
            f"triangulating {count:,} keys in {rank} dimensions is past the limit of about "
            f"{_MAX_SIMPLICES:,} simplices; gradient-band and local-heightfield have no such limit"
        )


def _segments(along: F64) -> I32:
    keys = np.unique(along, return_index=True)[1].astype(np.int32)
    return np.stack([keys[:-1], keys[1:]], axis=1)


def _simplices(local: F64, tie_break: float) -> I32:
    """The Delaunay simplices, as rows of corners.

    The keys are lifted onto a paraboloid. The lower faces of their convex hull are the simplices (Brown,
    1979).
    """
    from scipy.spatial import ConvexHull, KDTree

    count, rank = local.shape
    spacing = np.asarray(KDTree(local).query(local, 2)[0])[:, 1]
    jitter = np.arange(1, count + 1) ** 3 * math.sqrt(2) % 1
    heights = np.square(local).sum(axis=1) + tie_break * spacing**2 * jitter
    heights /= heights.max()
    # Whiten the coordinates. An affine map changes no simplex, and Qhull then doesn't merge thin ones.
    spread = np.linalg.svd(local, full_matrices=False)[0]
    spread /= abs(spread).max(axis=0)
    apex = np.append(np.zeros(rank), 2)  # an extra point above the rest, so that the hull is never flat
    hull = ConvexHull(np.vstack([np.column_stack([spread, heights]), apex]), qhull_options="Qt Q12")
    corners = np.sort(hull.simplices[hull.equations[:, rank] < -1e-10], axis=1)
    corners = np.unique(corners[corners[:, -1] < count], axis=0)
    nondegenerate: I32 = corners[np.linalg.slogdet(local[corners[:, 1:]] - local[corners[:, :1]])[0] != 0]
    return nondegenerate


def _neighbors(corners: I32) -> I32:
    """The simplex across the face opposite each corner, or -1."""
    size = corners.shape[1]
    faces = np.stack([np.delete(corners, corner, axis=1) for corner in range(size)], axis=1)
    faces = np.sort(faces.reshape(-1, size - 1), axis=1)
    order = np.lexsort(faces.T)
    shared = np.flatnonzero((faces[order[1:]] == faces[order[:-1]]).all(axis=1))
    neighbors = np.full(len(faces), -1, np.int32)
    neighbors[order[shared]], neighbors[order[shared + 1]] = order[shared + 1] // size, order[shared] // size
    return neighbors.reshape(corners.shape)


def _grid(local: F64, centroids: F64) -> tuple[I32, int, F64]:
    """A uniform grid for point location: each cell holds a nearby simplex from which to start the walk.

    Returns the `starts`, `side` and `grid` of an mp_triangulation.
    """
    from scipy.spatial import KDTree

    rank = local.shape[1]
    side = int(min(16 * len(centroids), 4096) ** (1 / rank))
    low, density = local.min(axis=0), side / np.ptp(local, axis=0)
    cells = np.array(list(itertools.product(range(side), repeat=rank))) + 0.5
    starts = np.asarray(KDTree(centroids).query(low + cells / density)[1], np.int32)
    return starts, side, np.array([low, density])


def _warn_of_omitted_keys(pad: Pad, corners: I32) -> None:
    omitted = np.setdiff1d(pad.order, corners)
    if omitted.size:
        crowded = np.argsort(squared_distances(pad.local[omitted], pad.local))[:, :2]
        warn(
            f"the triangulation is ill-conditioned: it can't tell {keys_text(pad.sites, np.unique(crowded))} "
            "apart; move them apart, or remove one"
        )
