"""Algorithms on graphs given as pairs of indices. Import this module lazily: SciPy is slow to import."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csc_array
from scipy.sparse.csgraph import connected_components

from morphpose._base.arrays import F64, I32


def components(count: int, pairs: NDArray[np.integer]) -> I32:
    """Label the connected components of the graph with `count` nodes and the edges `pairs`."""
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T.astype(np.int32))), (count, count))
    return connected_components(graph, directed=False)[1].astype(np.int32)


def laplacian(pairs: I32, weights: F64, diagonal: F64) -> csc_array[np.float64]:
    """The Laplacian matrix of the graph with these weighted edges, plus a `diagonal`."""
    (starts, ends), nodes = pairs.T, np.arange(len(diagonal), dtype=np.int32)
    coordinates = (
        np.concatenate([starts, ends, starts, ends, nodes]),
        np.concatenate([starts, ends, ends, starts, nodes]),
    )
    entries = np.append(np.outer((1, 1, -1, -1), weights), diagonal)
    return coo_array((entries, coordinates), (len(nodes), len(nodes))).tocsc()
