"""Easing a pointer's cursor to a stop a little beyond the keys, where a scheme would extrapolate wildly.

The exported page does the same, in browser/easing.js.
"""

import warnings
from functools import cached_property

import numpy as np

from morphpose._base.arrays import F64
from morphpose.schemes import Barycentric
from morphpose.schemes._pad import Weigh

# Of the keys' extent; the cursor moves freely this far outside their convex hull, and stops at twice that.
MARGIN = 0.125
FLAT = 1e-6  # of the longest extent; an axis with a smaller extent counts as flat


class Easing:
    def __init__(self, sites: F64) -> None:
        """`sites` (K, D) has two keys or more."""
        self._sites, centred = sites, sites - sites.mean(axis=0)
        # Margins are measured along the keys' principal axes, so that keys in a thin band keep the cursor
        # near it.
        self.axes: F64 = np.linalg.eigh(centred.T @ centred)[1].T[::-1]  # a row for each, the longest first
        extents = np.ptp(centred @ self.axes.T, axis=0)
        self.is_flat = extents <= FLAT * extents.max()
        self.margins: F64 = MARGIN * np.where(self.is_flat, extents.max(), extents)

    def __call__(self, point: F64) -> F64:
        excess = self.axes @ (point - self._weigh_in_hull(point) @ self._sites) / self.margins
        beyond = np.maximum(abs(excess) - 1, 0)
        eased: F64 = point - (np.sign(excess) * (beyond - np.tanh(beyond)) * self.margins) @ self.axes
        return eased

    @cached_property
    def _weigh_in_hull(self) -> Weigh:
        """Barycentric weights, whose mean of the sites is the nearest point of the keys' convex hull."""
        # The scheme warns of keys too close to tell apart, which don't matter to the hull.
        with warnings.catch_warnings(action="ignore"):
            return Barycentric()(self._sites)
