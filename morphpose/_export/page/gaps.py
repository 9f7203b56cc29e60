"""Fills the gaps of a user's scheme, since a page's pointer can go anywhere.

A scheme may raise or give NaN exactly on a key, or outside the keys' hull. Only such a point takes the
weights from just beside it, or else from just inside the hull.
"""

from contextlib import suppress
from copy import copy
from functools import cache, partial

import numpy as np

from morphpose._base.arrays import F64
from morphpose._spaces.space import PoseSpace
from morphpose.schemes import Barycentric
from morphpose.schemes._pad import Weigh


def without_gaps(space: PoseSpace) -> PoseSpace:
    """A copy whose scheme has weights everywhere; or the space itself, if its scheme is built in."""
    if not len(space) or space._pipeline.weigher.tables:
        return space
    filled = copy(space)
    filled.scheme = lambda _: _filled_weights(space)
    return filled


def _filled_weights(space: PoseSpace) -> Weigh:
    sites, lenient = space.sites, space._pipeline.weigher.lenient
    # The weights are unequal, because the plain mean may be a key.
    inside = np.average(sites, axis=0, weights=np.sqrt(2 + np.arange(len(sites))))
    in_hull = cache(partial(Barycentric(), sites))

    def nudged(points: F64) -> F64:
        return np.array(inside + (1 - 1e-9) * (points - inside))

    def weigh(points: F64) -> F64:
        weights, missing = np.empty((len(points), len(sites))), np.arange(len(points))
        for moved in (np.asarray, nudged):
            with suppress(ValueError):
                weights[missing] = lenient(moved(points[missing]))
                missing = missing[~np.isfinite(weights[missing]).all(axis=1)]
            if not missing.size:
                return weights
        weights[missing] = space.weights(nudged(in_hull()(points[missing]) @ sites))
        return weights

    return weigh
