"""The edges of a triangle mesh."""

import numpy as np

from morphpose._base.arrays import I32
from morphpose._geometry.deformation import weld


def half_edges_of(faces: I32) -> I32:
    """Each side of each triangle, in the triangle's direction; shape (3 F, 2)."""
    return faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def edges_of(faces: I32) -> I32:
    """The distinct edges of triangles, each with its lower vertex first; shape (E, 2)."""
    edges = np.sort(half_edges_of(faces), axis=1)
    return edges[weld(edges)[1]]
