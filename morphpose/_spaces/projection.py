"""Showing a pad of any dimension in the square from (−1, −1) to (1, 1), as a page does."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.take import Take
from morphpose._base.arrays import F64
from morphpose.schemes import Barycentric, HeightField
from morphpose.schemes._pad import Fitted

MARGIN = 1.25  # the square's size, as a multiple of the bounding box of the keys and takes
FLAT = 1e-6  # a side of a box below this fraction of the longest is degenerate, and gets half the longest
MAX_TAKE_EXTENT = 3  # as a multiple of the keys' extent; fitting a wider take would crowd the keys together
MOST_SMOOTH_KEYS = 128  # with more, the surface through the keys is made of triangles, whose table is small


class PadProjection:
    """Maps the pad to the square, so that the square contains the keys at `sites` (K, D) and the `takes`.

    A take that strays too far is left out; see `shows`. A pad of one dimension runs from left to right. A pad
    of more than two is projected obliquely, and the square then maps to a surface through all the keys.
    """

    def __init__(self, sites: F64, takes: Iterable[Take] = ()) -> None:
        self.sites, dims = sites, sites.shape[1]
        angles = 0.6 + 1.9 * np.arange(max(dims - 2, 0))  # radians, unlikely to line keys up
        depths = 0.4 * np.column_stack([np.cos(angles), np.sin(angles)])
        units = _box(sites)[1] if dims > 2 else np.ones(dims)
        projection = np.vstack([np.eye(2), depths])[:dims] / units[:, None]
        middle, half = _box(
            np.vstack([sites, *(take.points for take in takes if self.shows(take))]) @ projection
        )
        # Each is affine: a row vector multiplies all but its last row, which is then added.
        self.to_square_matrix: F64 = np.vstack([projection, -middle]) / (MARGIN * half)
        self.from_square_matrix: F64 = np.vstack([np.diag(MARGIN * half), middle]) @ np.eye(2, dims) * units

    def shows(self, take: Take) -> bool:
        """Whether the take stays near enough to the keys to be in the square."""
        middle, half = _box(self.sites)
        return bool(abs(take.points - middle).max() <= MAX_TAKE_EXTENT * half.max())

    def to_square(self, points: ArrayLike) -> F64:
        """Convert pad points (..., D) to positions (..., 2) in the square."""
        return _transformed(points, self.to_square_matrix)

    def from_square(self, positions: ArrayLike) -> F64:
        """Convert positions (..., 2) in the square to pad points (..., D)."""
        points = _transformed(positions, self.from_square_matrix)
        return points + self.surface[0](positions) @ self.surface[1] if self.surface else points

    @cached_property
    def surface(self) -> tuple[Fitted, F64] | None:
        """For more than two dimensions, a scheme on the square, and what each weight adds to a point."""
        if self.sites.shape[1] <= 2:
            return None
        positions, visible = np.unique(self.to_square(self.sites), axis=0, return_index=True)
        scheme = HeightField() if len(positions) <= MOST_SMOOTH_KEYS else Barycentric()
        return scheme(positions), self.sites[visible] - _transformed(positions, self.from_square_matrix)


def _transformed(rows: ArrayLike, matrix: F64) -> F64:
    return np.asarray(np.matmul(rows, matrix[:-1]) + matrix[-1])


def _box(points: F64) -> tuple[F64, F64]:
    """The centre and the half-extents of the points' bounding box."""
    low, high = points.min(axis=0), points.max(axis=0)
    half = (high - low) / 2
    return low + half, np.where(half > FLAT * half.max(), half, half.max() / 2 or 1)
