"""Gradient bands (Johansen, 2009), and a height field confined to them."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._base.arrays import F64, I32, finite_number
from morphpose.schemes._pad import Fitted, Pad, padded, squared_distances
from morphpose.schemes._radial import HeightField, solve

_GUARDS = 8  # how many neighbours may rule a key out before all of its bands are computed


@dataclass(frozen=True)
class GradientBand:
    """Gradient bands: weights that are local and never negative.

    From each key, a ramp falls from 1 to 0 towards each other key. The key's weight is its lowest ramp.

    Parameters
    ----------
    polar : bool
        Measure the ramps in distance and direction from the origin of a 2D pad. This suits velocities.
    angle_weight : float
        With `polar`, how much one radian counts, compared with a relative change of distance.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.schemes.GradientBand()([(0, 0), (1, 0), (2, 0)])([(0.25, 0)]).tolist()
    [[0.75, 0.25, 0.0]]
    """

    polar: bool = False
    angle_weight: float = field(default=2.0, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.polar, bool):
            raise TypeError(f"polar must be True or False, not {self.polar!r}")
        object.__setattr__(self, "angle_weight", finite_number(self.angle_weight, "angle_weight"))
        if not 1e-6 <= self.angle_weight <= 1e6:
            raise ValueError(f"angle_weight must be from 1e-6 to 1e6, not {self.angle_weight:g}")

    def __call__(self, sites: ArrayLike) -> Fitted:
        """Fit the scheme to some keys.

        Parameters
        ----------
        sites : array_like (K, D)
            The keys' points, which must be distinct.

        Returns
        -------
        callable
            A function from points (..., D) to float64 weights (..., K).

        Raises
        ------
        ValueError
            If the bands are polar and D is more than 2.
        """
        pad = Pad.of(sites)
        if not self.polar:
            return pad.fitted(_core.weigh_bands, _guards(pad.local), None, 0.0)
        dims = pad.sites.shape[1]
        if dims > 2:
            raise ValueError(f"polar gradient bands need a 2D pad, not a {dims}D one")
        pad = replace(pad, axes=np.eye(2, dims), local=pad.local @ np.eye(dims, 2))
        x, y = pad.local.T
        radii, angles = np.hypot(x, y), np.arctan2(y, x)
        guards = _polar_guards(radii, angles, _neighbors(pad.local), self.angle_weight)
        return pad.fitted(_core.weigh_bands, guards, padded(np.array([radii, angles])), self.angle_weight)


@dataclass(frozen=True)
class LocalHeightField:
    """A height field in which far keys weigh exactly 0: a key has no weight beyond any other key.

    Gradient bands mask the height field, and fill in what the masks took away. The price is that linear
    fields are no longer reproduced.

    Parameters
    ----------
    kernel : str
        As for `HeightField`.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.schemes.LocalHeightField()([(0, 0), (1, 0), (2, 1)])([(0.5, 0)]).round(3).tolist()
    [[0.5, 0.5, 0.0]]
    """

    kernel: str = "linear"

    def __post_init__(self) -> None:
        HeightField(self.kernel)

    def __call__(self, sites: ArrayLike) -> Fitted:
        """Fit the scheme to some keys.

        Parameters
        ----------
        sites : array_like (K, D)
            The keys' points, which must be distinct.

        Returns
        -------
        callable
            A function from points (..., D) to float64 weights (..., K).

        Warns
        -----
        MorphposeWarning
            If the fit is ill-conditioned. The message names the keys at fault.
        """
        pad = Pad.of(sites).spanned()
        finish = partial(pad.fitted, _core.weigh_local_field, _guards(pad.local))
        return solve(HeightField(self.kernel), pad, finish)


def _neighbors(local: F64) -> I32:
    """The nearest other keys to each; shape (G, K)."""
    squared = squared_distances(local, local)
    np.fill_diagonal(squared, np.inf)
    count = min(_GUARDS, len(local) - 1)
    return np.argpartition(squared, count, axis=1)[:, :count].T.astype(np.int32)


def _guards(local: F64) -> F64:
    """Each key's ramps towards its nearest neighbours. If one of them is at 0, so is the key's weight."""
    apart = (local[_neighbors(local)] - local).swapaxes(1, 2)
    return _ramps(apart, np.square(apart).sum(axis=1))


def _polar_guards(radii: F64, angles: F64, neighbors: I32, angle_weight: float) -> F64:
    """The same as `_guards`, for ramps in distance and direction."""
    others = radii[neighbors]
    out = others - radii
    around = (angles[neighbors] - angles + np.pi) % (2 * np.pi) - np.pi
    arc = np.where(others * radii > 0, (0.5 * angle_weight * (others + radii)) ** 2 * around, 0)
    # The ramp to a key straight opposite depends on the side that the point is on, so it can't be a guard.
    squared = np.where(abs(around) < 3, out * out + around * arc, 0)
    return _ramps(np.stack([out, arc], axis=1), squared)


def _ramps(directions: F64, squared: F64) -> F64:
    """The slopes of ramps: directions (G, R, K) divided by squared lengths (G, K), or 0 for no length."""
    return padded(directions / np.where(squared > 1e-280, squared, np.inf)[:, None])
