"""Approximating a function on a square with triangles: small where it bends, large where it is flat."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import Delaunay, KDTree

from morphpose._base.arrays import F32, F64, I32
from morphpose._geometry.deformation import weld

Function = Callable[[F64], F32]  # places (N, 2) → values (N, C)

FIRST_STEPS = 16  # along each side
TOLERANCE = 1e-3
SHORTEST_EDGE = 2e-3  # a pixel or two; a change over less than this is taken to be a jump
MOST_ROUNDS = 20
NUMBERS_AT_ONCE = 2**21


@dataclass(frozen=True, eq=False)
class Samples:
    places: F64  # (N, 2), each exact in single precision
    values: F32  # (N, C)
    triangles: I32  # (T, 3)
    error: float  # the mean over the square of the largest error in a value, judged at the edges' middles


def sample(function: Function, places: F64, values: F32, most: int) -> Samples:
    """Sample `function` from (−1, −1) to (1, 1), at up to `most` places besides the given ones."""
    most += len(places)
    grid = _grid_around(places)
    places, values = _single(np.vstack([places, grid])), np.vstack([values, function(grid)])
    known, known_errors = np.empty(0, np.int64), np.empty(0, np.float32)  # by a number for each edge
    for rounds_left in reversed(range(MOST_ROUNDS)):
        triangles = Delaunay(places).simplices.astype(np.int32)
        sides = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
        edges = sides[weld(sides)[1]]
        middles = _single(places[edges].mean(axis=1))
        lengths = np.hypot(*(places[edges[:, 0]] - places[edges[:, 1]]).T)
        numbers = edges.astype(np.int64) @ (2**32, 1)
        _, kept, old = np.intersect1d(numbers, known, assume_unique=True, return_indices=True)
        errors, new = np.empty(len(edges), np.float32), np.delete(np.arange(len(edges)), kept)
        errors[kept], errors[new] = known_errors[old], _errors(function, middles[new], values, edges[new])
        known, known_errors = numbers, errors
        # Short edges count for less. Otherwise a jump, whose error never shrinks, would take every sample.
        urgency = errors * lengths * ((errors > TOLERANCE) & (lengths > SHORTEST_EDGE))
        count = min(int(np.count_nonzero(urgency)), len(places) // 3, most - len(places))
        if count <= 0 or not rounds_left:
            break
        added = middles[np.sort(np.argsort(-urgency, kind="stable")[:count])]
        places, values = np.vstack([places, added]), np.vstack([values, function(added)])
    return Samples(places, values, triangles, float(np.average(errors, weights=lengths**2)))


def _grid_around(places: F64) -> F64:
    """An even grid that has the whole border, and no inner point close to one of `places`."""
    steps = np.linspace(-1, 1, FIRST_STEPS + 1)
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    apart = KDTree(places).query(grid)[0] > 0.5 / FIRST_STEPS
    kept: F64 = grid[apart | (abs(grid).max(axis=1) == 1)]
    return kept


def _errors(function: Function, middles: F64, values: F32, edges: I32) -> F32:
    step = 1 + NUMBERS_AT_ONCE // max(values.shape[1], 1024)
    batches = (slice(first, first + step) for first in range(0, len(edges), step))
    return np.concatenate(
        [
            np.empty(0, np.float32),
            *(
                abs(function(middles[rows]) - values[edges[rows]].mean(axis=1)).max(axis=1, initial=0)
                for rows in batches
            ),
        ]
    )


def _single(places: F64) -> F64:
    return places.astype(np.float32).astype(np.float64)
