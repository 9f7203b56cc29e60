"""The part of a space's pad that a page shows, as the square from (−1, −1) to (1, 1)."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from morphpose._animation.take import Take
from morphpose._base.arrays import F64
from morphpose.schemes import HeightField
from morphpose.schemes._pad import Weigh

MARGIN = 1.25  # how much wider the square is than what it holds
FLAT = 1e-6  # of the longest side; a shorter one has no length of its own, and gets half of that
FARTHEST_TAKE = 3  # times as far from the middle as the keys; a wider take would crowd them


class PagePad:
    """Maps the pad to the square, so that it holds the keys at `sites` (K, D) and the `takes`.

    A take that strays too far is left out; see `can_follow`. A pad of one dimension runs from left to right.
    A pad of more than two is seen at a slant, and the square then stands for a curved surface through all the
    keys.
    """

    def __init__(self, sites: F64, takes: Iterable[Take] = ()) -> None:
        self._sites = sites
        slants = 0.6 + 1.9 * np.arange(max(sites.shape[1] - 2, 0))  # radians, unlikely to line keys up
        depths = 0.4 * np.column_stack([np.cos(slants), np.sin(slants)])
        self._units = _box(sites)[1] if sites.shape[1] > 2 else np.ones(sites.shape[1])
        self._flatten = np.vstack([np.eye(2), depths])[: sites.shape[1]] / self._units[:, None]
        held = np.vstack([sites, *(take.points for take in takes if self.can_follow(take))]) @ self._flatten
        self._middle, half = _box(held)
        self._half = MARGIN * half

    def can_follow(self, take: Take) -> bool:
        middle, half = _box(self._sites)
        return len(middle) <= 2 and bool(abs(take.points - middle).max() <= FARTHEST_TAKE * half.max())

    def places(self, points: F64) -> F64:
        """Where points (N, D) of the pad are in the square; shape (N, 2)."""
        return (points @ self._flatten - self._middle) / self._half

    def points(self, places: F64) -> F64:
        """The points of the pad at `places` (N, 2); shape (N, D)."""
        flat, dimensions = places * self._half + self._middle, self._sites.shape[1]
        if dimensions <= 2:
            return flat[:, :dimensions]
        weigh, depths_at_keys = self._surface
        depths = weigh(flat) @ depths_at_keys
        return np.hstack([(flat - depths @ self._flatten[2:]) * self._units[:2], depths])

    @cached_property
    def _surface(self) -> tuple[Weigh, F64]:
        flat, visible = np.unique(self._sites @ self._flatten, axis=0, return_index=True)
        return HeightField()(flat), self._sites[visible, 2:]


def _box(points: F64) -> tuple[F64, F64]:
    """The middle, and half of each side."""
    low, high = points.min(axis=0), points.max(axis=0)
    half = (high - low) / 2
    return low + half, np.where(half > FLAT * half.max(), half, half.max() / 2 or 1)
