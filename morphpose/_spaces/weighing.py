"""Fitting a scheme, which may be anyone's code, to a space's keys."""

from collections.abc import Callable

import numpy as np

from morphpose._base.arrays import F64, finite
from morphpose._spaces.keys import Keys
from morphpose.schemes._catalog import label
from morphpose.schemes._pad import Fitted, Scheme, naming


def fit_scheme(scheme: Scheme, keys: Keys) -> Callable[[F64], F64]:
    """A function from points (N, D) to weights that are sure to be finite and of shape (N, K)."""
    if not keys.names:
        raise ValueError("the space has no keys; add one with space.add(point, pose)")
    with naming(keys.sites, keys.names):
        weigh = scheme(keys.sites.copy())
    if type(weigh) is Fitted and (weigh.keys, weigh.dims) == keys.sites.shape:
        return weigh.unchecked
    what = f"scheme {label(scheme)!r}"
    if not callable(weigh):
        raise TypeError(f"{what} must return a function from points to weights, not {type(weigh).__name__}")

    def checked(rows: F64) -> F64:
        points = finite(rows, "points", "N", "D").copy()
        if not len(points):
            return np.empty((0, len(keys.names)))
        return finite(weigh(points), f"the weights from {what}", len(rows), len(keys.names)).copy()

    return checked
