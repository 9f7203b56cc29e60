"""The rectangle of a pad that a plot shows."""

from __future__ import annotations

import operator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arguments import check_count
from morphpose._base.arrays import F64, finite
from morphpose._base.immutable import immutable
from morphpose._spaces.space import PoseSpace

BATCH_ELEMENTS = 2**22


@immutable
class PadWindow:
    """A rectangle of the pad. A 1D pad is constant along y; one of 3 or more is sliced at `through`."""

    space: PoseSpace
    bounds: F64  # (2, 2): the minimum and maximum of x, and then of y
    through: F64  # (D,) a point in the plane of the slice

    @staticmethod
    def of(space: PoseSpace, bounds: ArrayLike | None, through: ArrayLike, margin: float) -> PadWindow:
        """With no `bounds`, it is the keys' bounding box, plus `margin` times that box's longer side."""
        point = finite(np.atleast_1d(through), "through", space.sites.shape[1])
        if bounds is not None:
            given = finite(bounds, "bounds", 4).reshape(2, 2)
            if (given[:, 0] >= given[:, 1]).any():
                raise ValueError("bounds must be (left, right, bottom, top), each pair rising")
            return PadWindow(space, given, point)
        sites = on_plane(space.sites)
        low, high = sites.min(axis=0), sites.max(axis=0)
        longest = (high - low).max() or 2.0
        half = np.maximum(high - low, 1e-6 * longest) / 2 + margin * longest
        return PadWindow(space, ((low + high) / 2)[:, None] + half[:, None] * (-1, 1), point)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        left, right, bottom, top = self.bounds.ravel().tolist()
        return left, right, bottom, top

    def points(self, xs: F64, ys: F64) -> F64:
        """The pad point at each (x, y) of a grid; shape (len(ys), len(xs), D)."""
        points = np.tile(self.through, (len(ys), len(xs), 1))
        points[..., :2] = np.stack(np.meshgrid(xs, ys), axis=-1)[..., : len(self.through)]
        return points

    def grid(self, columns: int, rows: int) -> tuple[F64, F64]:
        """The x and the y of the centres of cells that fill the window."""
        left, right, bottom, top = self.extent
        return np.linspace(left, right, 2 * columns + 1)[1::2], np.linspace(bottom, top, 2 * rows + 1)[1::2]

    def tiled(self, grid: int | tuple[int, int]) -> tuple[PadWindow, list[int]]:
        """Lay a grid of cells over the window, with the outermost cells centred on its edges.

        Returns the wider window that the cells fill, and the number of columns and rows.
        """
        counts = np.array([operator.index(count) for count in np.atleast_1d(grid)])
        if len(counts) not in (1, 2) or counts.min() < 1:
            raise ValueError(f"grid must be a count or (columns, rows), each at least 1, not {grid!r}")
        spans = np.diff(self.bounds)[:, 0]
        if len(counts) == 1:
            counts = 1 + np.rint((counts - 1) * spans / spans.max()).astype(int)
        steps = np.where(counts > 1, spans / np.maximum(counts - 1, 1), spans.max() / counts.max())
        bounds = self.bounds.mean(axis=1, keepdims=True) + (steps * counts)[:, None] * (-0.5, 0.5)
        return replace(self, bounds=bounds), counts.tolist()

    def bands(self, count: int) -> list[F64]:
        """The points of a `count` × `count` grid, split into bands of rows whose weights fit in memory."""
        check_count(count, "resolution", 2)
        pieces = 1 + count**2 * len(self.space.names) // BATCH_ELEMENTS
        return np.array_split(self.points(*self.grid(count, count)), min(pieces, count))

    def field(self, key: int, count: int) -> F64:
        """One key's weight over a `count` × `count` grid."""
        return np.concatenate([self.space.weights(band)[..., key].copy() for band in self.bands(count)])


def on_plane(sites: F64) -> F64:
    """The x and y of each site; shape (K, 2)."""
    return np.pad(sites, [(0, 0), (0, 1)])[:, :2]
