"""Graphs, given as pairs of indices. This needs SciPy, which is slow to import."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csc_array
from scipy.sparse.csgraph import connected_components

from morphpose._base.arrays import F64, I32


def components(count: int, pairs: NDArray[np.integer]) -> I32:
    """A label for each of `count` things, equal for those that `pairs` join."""
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T.astype(np.int32))), (count, count))
    return connected_components(graph, directed=False)[1].astype(np.int32)


def laplacian(pairs: I32, weights: F64, diagonal: F64) -> csc_array[np.float64]:
    """Of the graph with these edges, plus a `diagonal`."""
    (starts, ends), own = pairs.T, np.arange(len(diagonal), dtype=np.int32)
    places = (
        np.concatenate([starts, ends, starts, ends, own]),
        np.concatenate([starts, ends, ends, starts, own]),
    )
    entries = np.append(np.outer((1, 1, -1, -1), weights), diagonal)
    return coo_array((entries, places), (len(own), len(own))).tocsc()
