"""Fitting a scheme to a space's keys, and checking the results of a user's scheme."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from morphpose._base.arrays import F64, U8, check_shape, finite, finite_rows, real
from morphpose._spaces.keys import Keys
from morphpose.schemes._catalog import label
from morphpose.schemes._pad import Fitted, Scheme, Weigh, naming

DIFFERENCE_STEP = 1e-6  # of the keys' extent; the step of finite differences


class Weigher(NamedTuple):
    """A fitted scheme, as three functions of points (N, D)."""

    strict: Callable[[F64], F64]  # weights that are sure to be finite and of shape (N, K)
    lenient: Callable[[F64], F64]  # the same, but they may be NaN, for a search that can look elsewhere
    gradients: Callable[[F64], F64]  # (N, K, D)
    tables: tuple[U8, ...] = ()  # for the runtime, if the scheme is built in


def fit_scheme(scheme: Scheme, keys: Keys) -> Weigher:
    if not keys.names:
        raise ValueError("the space has no keys; add one with space.add(point, pose)")
    with naming(keys.sites, keys.names):
        weigh = scheme(keys.sites.copy())
    if type(weigh) is Fitted and (weigh.keys, weigh.dims) == keys.sites.shape:
        return Weigher(
            weigh.unchecked,
            weigh.unchecked,
            weigh.gradients
            if weigh.has_gradients
            else partial(_central_differences, weigh.unchecked, keys.sites),
            weigh.compiled.tables,
        )
    checked = _checked(scheme, weigh)
    strict = partial(_strict, *checked, keys)
    return Weigher(
        strict,
        partial(_lenient, *checked, len(keys.names)),
        partial(_central_differences, strict, keys.sites),
    )


def lenient_weights(scheme: Scheme, sites: F64, points: F64) -> F64:
    """Fit a scheme for one use. The weights (N, K) may be NaN."""
    return _lenient(*_checked(scheme, scheme(sites.copy())), len(sites), points)


def _checked(scheme: Scheme, weigh: Weigh) -> tuple[Weigh, str]:
    """What a scheme returned, and what to call its weights in a message."""
    what = f"scheme {label(scheme)!r}"
    if not callable(weigh):
        raise TypeError(f"{what} must return a function from points to weights, not {type(weigh).__name__}")
    return weigh, f"the weights from {what}"


def _strict(weigh: Weigh, name: str, keys: Keys, rows: F64) -> F64:
    points, count = finite(rows, "points", "N", "D"), len(keys.names)
    weights = real(weigh(points.copy()), name, len(rows), count) if len(points) else np.empty((0, count))
    if not np.isfinite(weights).all():
        point = points[finite_rows(weights).argmin()]
        place = f"({', '.join(f'{number:g}' for number in point)})"
        if (is_there := (keys.sites == point).all(axis=1)).any():
            place += f", which is exactly on the key {keys.names[is_there.argmax()]!r}"
        raise ValueError(f"{name} must be finite, but have NaN or infinity at {place}")
    return weights.copy()


def _lenient(weigh: Weigh, name: str, count: int, points: F64) -> F64:
    with np.errstate(all="ignore"):
        weights = np.array(weigh(points.copy()) if len(points) else np.empty((0, count)), np.float64)
    check_shape(weights, name, len(points), count)
    return weights


def _central_differences(weigh: Callable[[F64], F64], sites: F64, rows: F64) -> F64:
    points, extent = finite(rows, "points", "N", "D"), np.ptp(sites, axis=0)
    steps = np.maximum(
        DIFFERENCE_STEP * np.where(extent > 0, extent, extent.max() or 1), 1e3 * np.spacing(abs(points))
    )
    derivatives = []
    for axis, unit in enumerate(np.eye(sites.shape[1])):
        ahead, behind = points + steps * unit, points - steps * unit
        derivatives.append((weigh(ahead) - weigh(behind)) / (ahead - behind)[:, [axis]])
    return np.stack(derivatives, axis=-1)
