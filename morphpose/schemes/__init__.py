"""Interpolation schemes: how much each key counts at each point of the pad.

A scheme is any callable `sites (K, D) → weigh`, with `weigh(points (N, D)) → weights (N, K)`.

Examples
--------
>>> weigh = get("heightfield")([(0, 0), (1, 0), (0, 1)])
>>> weigh([(0.25, 0.5)]).round(3).tolist()
[[0.25, 0.25, 0.5]]
"""

from morphpose.schemes._band import GradientBand, LocalHeightField
from morphpose.schemes._catalog import get
from morphpose.schemes._delaunay import Barycentric, NaturalNeighbor
from morphpose.schemes._distance import InverseDistance, Nearest
from morphpose.schemes._radial import HeightField

__all__ = [
    "Barycentric",
    "GradientBand",
    "HeightField",
    "InverseDistance",
    "LocalHeightField",
    "NaturalNeighbor",
    "Nearest",
    "get",
]
