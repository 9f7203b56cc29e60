"""Gradient band interpolation (Johansen, 2009), and radial basis functions masked by gradient bands."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64, I32, finite_number
from morphpose.schemes._pad import Fitted, Pad, padded, squared_distances
from morphpose.schemes._radial import HeightField, solve

# A key's guards are its ramps to this many nearest neighbours. The kernel tests them first, to skip the keys
# whose weight is 0.
_GUARDS = 8


@dataclass(frozen=True)
class GradientBand:
    """Gradient bands: weights that are local and never negative.

    A linear ramp falls from 1 at each key to 0 at each other key. A key's weight is the minimum of its ramps,
    and the weights are then normalised.

    Parameters
    ----------
    polar : bool
        Measure the ramps in distance and direction from the origin of a 2D pad. This suits velocities.
    angle_weight : float
        With `polar`, the weight of one radian of direction, compared with a relative change of distance.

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
        """Fit the scheme to the keys' points.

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
            return pad.fitted("bands", *_guards(pad.local))
        dims = pad.sites.shape[1]
        if dims > 2:
            raise ValueError(f"polar gradient bands need a 2D pad, not a {dims}D one")
        pad = replace(pad, axes=np.eye(2, dims), local=pad.local @ np.eye(dims, 2))
        x, y = pad.local.T
        radii, angles = np.hypot(x, y), np.arctan2(y, x)
        guards = _polar_guards(radii, angles, _neighbors(pad.local), self.angle_weight)
        return pad.fitted("polar-bands", *guards, padded(np.array([radii, angles])), self.angle_weight)


@dataclass(frozen=True)
class LocalHeightField:
    """A height field with local support: a key's weight is exactly 0 beyond any other key.

    Gradient bands mask the height field's weights, and supply the weight that the masks remove. Unlike
    `HeightField`, it doesn't reproduce linear functions.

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
        """Fit the scheme to the keys' points.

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
        finish = partial(pad.fitted, "local-field", *_guards(pad.local))
        return solve(HeightField(self.kernel), pad, finish)


def _neighbors(local: F64) -> I32:
    """The indices of each key's G nearest neighbours; shape (G, K)."""
    squared = squared_distances(local, local)
    np.fill_diagonal(squared, np.inf)
    count = min(_GUARDS, len(local) - 1)
    return np.argpartition(squared, count, axis=1)[:, :count].T.astype(np.int32)


def _guards(local: F64) -> tuple[int, F64]:
    """The gradients of each key's ramps to its nearest neighbours. Where one is 0, so is the key's weight."""
    offsets = (local[_neighbors(local)] - local).swapaxes(1, 2)
    return _ramps(offsets, np.square(offsets).sum(axis=1))


def _polar_guards(radii: F64, angles: F64, neighbors: I32, angle_weight: float) -> tuple[int, F64]:
    """As `_guards`, for ramps in polar coordinates."""
    others = radii[neighbors]
    radial = others - radii
    angular = (angles[neighbors] - angles + np.pi) % (2 * np.pi) - np.pi
    arc = np.where(others * radii > 0, (0.5 * angle_weight * (others + radii)) ** 2 * angular, 0)
    # The ramp to a key nearly 180° away depends on which side the point is on, so it can't be a guard.
    squared = np.where(abs(angular) < 3, radial * radial + angular * arc, 0)
    return _ramps(np.stack([radial, arc], axis=1), squared)


def _ramps(directions: F64, squared: F64) -> tuple[int, F64]:
    """G, and the ramps' gradients: `directions` (G, R, K) over their `squared` lengths (G, K), or else 0."""
    return len(directions), padded(directions / np.where(squared > 1e-280, squared, np.inf)[:, None])
