"""Interpolation schemes: the weight of each key at each point of the pad.

A scheme is any callable that takes the keys' sites (K, D), and returns a function from points (N, D) to
weights (N, K). Wherever a scheme is expected, give a name that `get` knows, an instance of one of these
classes, or a callable of your own. The built-in schemes are immutable, and their weights sum to 1.

Examples
--------
>>> import morphpose as mp
>>> weigh = mp.schemes.get("heightfield")([(0, 0), (1, 0), (0, 1)])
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
