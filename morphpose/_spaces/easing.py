"""Easing a pointer's cursor to a stop a little beyond the keys, where a scheme would extrapolate wildly."""

import warnings

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F64
from morphpose._base.tables import START, Compiled, table
from morphpose.schemes import Barycentric

# Of the keys' extent; the cursor moves freely this far outside their convex hull, and stops at twice that.
MARGIN = 0.125
FLAT = 1e-6  # of the longest extent; an axis with a smaller extent counts as flat


class Easing:
    def __init__(self, sites: F64) -> None:
        """`sites` (K, D) has two keys or more."""
        centred = sites - sites.mean(axis=0)
        # Margins are measured along the keys' principal axes, so that keys in a thin band keep the cursor
        # near it.
        axes = np.linalg.eigh(centred.T @ centred)[1].T[::-1]  # a row for each, the longest first
        extents = np.ptp(centred @ axes.T, axis=0)
        is_flat = extents <= FLAT * extents.max()
        margins = MARGIN * np.where(is_flat, extents.max(), extents)
        # The scheme warns of keys too close to tell apart, which don't matter to the hull.
        with warnings.catch_warnings(action="ignore"):
            hull = Barycentric()(_outermost(sites, centred @ axes[~is_flat].T / extents[~is_flat]))
        self.compiled = Compiled([*hull.compiled.tables, table("easing", axes, margins)])

    def __call__(self, point: F64) -> F64:
        return _core.ease_cursor(_core.new_player(self.compiled.handle, START), point)


def _outermost(sites: F64, coordinates: F64) -> F64:
    """The sites at the corners of their convex hull, given `coordinates` in the space that they span."""
    from scipy.spatial import ConvexHull

    if coordinates.shape[1] == 1:
        return sites[[coordinates.argmin(), coordinates.argmax()]]
    return sites[ConvexHull(coordinates).vertices]
