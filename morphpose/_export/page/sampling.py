"""Adaptive sampling of a function on a square, for linear interpolation over a Delaunay triangulation."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import Delaunay, KDTree

from morphpose._base.arrays import F32, F64, I32
from morphpose._base.immutable import immutable
from morphpose._geometry.edges import edges_of

Function = Callable[[F64], F32]  # positions (N, 2) → values (N, C)

GRID_STEPS = 16  # of the initial grid, along each side
TOLERANCE = 1e-3
SHORTEST_EDGE = 2e-3  # a pixel or two; an edge this short isn't split, as its error must be a discontinuity
MAX_ROUNDS = 20
BATCH_NUMBERS = 2**21  # limits the size of one batch's result


@immutable
class Samples:
    positions: F64  # (N, 2), each exact in single precision
    values: F32  # (N, C)
    triangles: I32  # (T, 3)
    error: float  # the largest error among the C values, measured at edge midpoints and averaged by area


def sample(function: Function, positions: F64, values: F32, limit: int) -> Samples:
    """Sample `function` from (−1, −1) to (1, 1), adding about `limit` samples at most to the given ones.

    Each round splits the edges whose midpoints are interpolated worst.
    """
    limit += len(positions)
    grid = _grid_around(positions)
    positions, values = _float32_rounded(np.vstack([positions, grid])), np.vstack([values, function(grid)])
    known, known_errors = np.empty(0, np.int64), np.empty(0, np.float32)  # by edge ID
    for rounds_left in reversed(range(MAX_ROUNDS)):
        triangles = Delaunay(positions).simplices.astype(np.int32)
        edges = edges_of(triangles)
        midpoints = _float32_rounded(positions[edges].mean(axis=1))
        lengths = np.hypot(*(positions[edges[:, 0]] - positions[edges[:, 1]]).T)
        edge_ids = edges.astype(np.int64) @ (2**32, 1)
        _, kept, old = np.intersect1d(edge_ids, known, assume_unique=True, return_indices=True)
        errors, new = np.empty(len(edges), np.float32), np.delete(np.arange(len(edges)), kept)
        errors[kept], errors[new] = known_errors[old], _errors(function, midpoints[new], values, edges[new])
        known, known_errors = edge_ids, errors
        # Short edges count for less. Otherwise a discontinuity would take every sample.
        priority = errors * lengths * ((errors > TOLERANCE) & (lengths > SHORTEST_EDGE))
        count = min(int(np.count_nonzero(priority)), len(positions) // 3, limit - len(positions))
        if count <= 0 or not rounds_left:
            break
        added = midpoints[np.sort(np.argsort(-priority, kind="stable")[:count])]
        positions, values = np.vstack([positions, added]), np.vstack([values, function(added)])
    return Samples(positions, values, triangles, float(np.average(errors, weights=lengths**2)))


def _grid_around(positions: F64) -> F64:
    """A regular grid over the square, without the interior points that are close to one of `positions`."""
    steps = np.linspace(-1, 1, GRID_STEPS + 1)
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    apart = KDTree(positions).query(grid)[0] > 0.5 / GRID_STEPS
    kept: F64 = grid[apart | (abs(grid).max(axis=1) == 1)]
    return kept


def _errors(function: Function, midpoints: F64, values: F32, edges: I32) -> F32:
    step = 1 + BATCH_NUMBERS // max(values.shape[1], 1024)
    batches = (slice(first, first + step) for first in range(0, len(edges), step))
    return np.concatenate(
        [
            np.empty(0, np.float32),
            *(
                abs(function(midpoints[rows]) - values[edges[rows]].mean(axis=1)).max(axis=1, initial=0)
                for rows in batches
            ),
        ]
    )


def _float32_rounded(positions: F64) -> F64:
    return positions.astype(np.float32).astype(np.float64)
