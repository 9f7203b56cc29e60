"""Dots and lines on a stage."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arguments import check_flag
from morphpose._base.arrays import F64, frozen, positive_number, real
from morphpose._base.colors import Color, immutable_color
from morphpose._base.errors import check_limit

MAX_POINTS = 20_000


@dataclass(frozen=True, eq=False)
class Marks:
    """Dots or a line, for a `Stage`. They are solid, so figures hide them, and they cast shadows.

    Marks are immutable, and have each parameter as an attribute.

    Parameters
    ----------
    points : array_like (N, 3) or callable
        Up to 20,000 points in the stage's coordinates, which `Actor.to_stage` gives; or a function from the
        stage's time to any number of them. A point with a NaN is left out, and breaks a line.
    color : str or array_like (3,) or (4,)
        As for `Actor`.
    size : float, optional
        The width of a dot or the line, in metres. By default, it suits the largest figure.
    line : bool
        Join the points in their order.

    Examples
    --------
    >>> import morphpose as mp
    >>> path = mp.Marks([(0, 0, 0), (0, 0, 1), (1, 0, 2)], color="teal", line=True)
    >>> mp.Stage(mp.Actor(mp.samples.fish()), marks=path).render(size=(64, 48)).shape
    (48, 64, 4)
    """

    points: ArrayLike | Callable[[float], ArrayLike]
    _: KW_ONLY
    color: Color = "#e11d48"
    size: float | None = None
    line: bool = False

    def __post_init__(self) -> None:
        if not callable(self.points):
            object.__setattr__(self, "points", frozen(self._at(0).copy()))
        if self.size is not None:
            object.__setattr__(self, "size", positive_number(self.size, "size"))
        object.__setattr__(self, "color", immutable_color(self.color))
        check_flag(self.line, "line")

    def _at(self, time: float) -> F64:
        """The points (N, 3) at a time. A single point or an empty list will do too."""
        points = real(self.points(time) if callable(self.points) else self.points, "points", "...")
        points = real(points.reshape(-1, 3) if points.shape in ((0,), (3,)) else points, "points", "N", 3)
        check_limit(len(points), MAX_POINTS, "points in one Marks")
        if np.isinf(points).any():
            raise ValueError("points must be finite, or NaN where one is left out")
        return points
