"""Inverse distance weighting (Shepard's method) and nearest-neighbour interpolation."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from morphpose._base.arrays import finite_number
from morphpose.schemes._pad import Fitted, Pad


@dataclass(frozen=True)
class InverseDistance:
    """Inverse distance weighting (Shepard's method).

    Weights are never negative, and between the keys, every key has some weight.

    Parameters
    ----------
    power : float
        Each weight is in proportion to ``distance ** -power``. It must be positive.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.schemes.InverseDistance(power=1)([(0, 0), (4, 0)])([(1, 0)]).round(3).tolist()
    [[0.75, 0.25]]
    """

    power: float = 2.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "power", finite_number(self.power, "power"))
        if self.power <= 0:
            raise ValueError(f"power must be positive, not {self.power:g}")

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
        """
        return Pad.of(sites).fitted("inverse-distance", self.power)


@dataclass(frozen=True)
class Nearest:
    """All the weight goes to the closest key. A tie goes to the one with the lowest coordinates.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.schemes.Nearest()([(0, 0), (4, 0)])([(1, 0), (3, 0)]).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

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
        """
        return Pad.of(sites).fitted("nearest")
