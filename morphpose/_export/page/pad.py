"""Mapping between a space's pad and the square from (−1, −1) to (1, 1), which fills a page's picture."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from morphpose._animation.take import Take
from morphpose._base.arrays import F64
from morphpose.schemes import HeightField
from morphpose.schemes._pad import Weigh

MARGIN = 1.25  # the square's size, as a multiple of the bounding box of the keys and takes
FLAT = 1e-6  # a side of a box below this fraction of the longest is degenerate, and gets half the longest
MAX_TAKE_EXTENT = 3  # as a multiple of the keys' extent; fitting a wider take would crowd the keys together


class PagePad:
    """Maps the pad to the square, so that the square contains the keys at `sites` (K, D) and the `takes`.

    A take that strays too far is left out; see `can_follow`. A pad of one dimension runs from left to right.
    A pad of more than two is projected obliquely, and the square then maps to a curved surface through all
    the keys.
    """

    def __init__(self, sites: F64, takes: Iterable[Take] = ()) -> None:
        self._sites = sites
        angles = 0.6 + 1.9 * np.arange(max(sites.shape[1] - 2, 0))  # radians, unlikely to line keys up
        depths = 0.4 * np.column_stack([np.cos(angles), np.sin(angles)])
        self._units = _box(sites)[1] if sites.shape[1] > 2 else np.ones(sites.shape[1])
        self._projection = np.vstack([np.eye(2), depths])[: sites.shape[1]] / self._units[:, None]
        projected = (
            np.vstack([sites, *(take.points for take in takes if self.can_follow(take))]) @ self._projection
        )
        self._middle, half = _box(projected)
        self._half = MARGIN * half

    def can_follow(self, take: Take) -> bool:
        """Whether the page can play a take by moving its cursor. Otherwise it plays baked tracks."""
        middle, half = _box(self._sites)
        return len(middle) <= 2 and bool(abs(take.points - middle).max() <= MAX_TAKE_EXTENT * half.max())

    def to_square(self, points: F64) -> F64:
        """Convert pad points (N, D) to positions (N, 2) in the square."""
        return (points @ self._projection - self._middle) / self._half

    def from_square(self, positions: F64) -> F64:
        """Convert positions (N, 2) in the square to pad points (N, D)."""
        flat, dimensions = positions * self._half + self._middle, self._sites.shape[1]
        if dimensions <= 2:
            return flat[:, :dimensions]
        weigh, depths_at_keys = self._surface
        depths = weigh(flat) @ depths_at_keys
        return np.hstack([(flat - depths @ self._projection[2:]) * self._units[:2], depths])

    @cached_property
    def _surface(self) -> tuple[Weigh, F64]:
        flat, visible = np.unique(self._sites @ self._projection, axis=0, return_index=True)
        return HeightField()(flat), self._sites[visible, 2:]


def _box(points: F64) -> tuple[F64, F64]:
    """The centre and the half-extents of the points' bounding box."""
    low, high = points.min(axis=0), points.max(axis=0)
    half = (high - low) / 2
    return low + half, np.where(half > FLAT * half.max(), half, half.max() / 2 or 1)
