"""Mapping between a pad's points and the window's pixels, for pads of any dimension."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64
from morphpose._base.immutable import immutable
from morphpose._editor import shapes
from morphpose._editor.events import Pixel
from morphpose._editor.shapes import Box, Line, Shape
from morphpose._editor.view3d.picking import sample_points
from morphpose._editor.view3d.viewport import Viewport
from morphpose._model.model import Model
from morphpose._rendering.floor_level import ground_under
from morphpose._spaces.projection import MARGIN, PadProjection

INSET = 8  # the least distance in pixels from a marker's centre to the window's edge or a panel
FILL = np.array([0.72, 0.6])  # the fractions of the width and height that keys span after a refit
MIN_FILL = 0.25  # a fitted pad is fitted again once its keys span less of the window than this
SHARED_SCALE_RATIO = 3  # axes whose scales differ by less than this factor share one scale
LINE_POSITION = 0.76  # the y of a 1D pad's line, as a fraction of the window's height
MAX_DISTANCE = 2.5  # from the figure's centre to a 3D pad's keys along any axis, in figure sizes


class PadMapping(ABC):
    dims: int
    size: Pixel

    @abstractmethod
    def pixels(self, points: ArrayLike) -> F64:
        """From points (..., D) to pixels (..., 2)."""

    @abstractmethod
    def points(self, pixels: ArrayLike) -> F64:
        """From pixels (..., 2) to points (..., D)."""

    def dragged(self, point: F64, pixel: Pixel) -> F64:
        """Where a key that was at `point` goes, as its marker is dragged to `pixel`."""
        return self.points(np.clip(pixel, 0, self.size))

    @abstractmethod
    def guides(self, points: F64) -> list[Shape]:
        """Shapes that show where points (N, D) lie: a 1D pad's line, or a 3D pad's drop lines and shadows."""

    def markers(self, sites: F64, covered: Sequence[Box]) -> F64:
        """The markers' pixels: each key's pixel, or the nearest one that is in the window and not covered."""
        pixels: F64 = np.clip(self.pixels(sites), INSET, np.subtract(self.size, INSET))
        lows = np.reshape([box[:2] for box in covered], (-1, 2)) - INSET
        highs = lows + np.reshape([box[2:4] for box in covered], (-1, 2)) + 2 * INSET

        def is_hidden(points: F64) -> F64:
            hidden: F64 = ((points[..., None, :] > lows) & (points[..., None, :] < highs)).all(-1).any(-1)
            return hidden

        if (hidden := np.flatnonzero(is_hidden(pixels))).size:
            covered_pixels, edges = pixels[hidden, None], np.vstack([lows, highs])
            candidates = np.concatenate(
                [np.where(axis, edges, covered_pixels) for axis in np.eye(2, dtype=bool)], axis=1
            )
            is_bad = is_hidden(candidates) + (
                (candidates < INSET) | (candidates > np.subtract(self.size, INSET))
            ).any(-1)
            costs = abs(candidates - covered_pixels).sum(-1) + 1e6 * is_bad
            pixels[hidden] = candidates[np.arange(len(hidden)), costs.argmin(axis=1)]
        return pixels


@dataclass(frozen=True)
class FlatMapping(PadMapping):
    """A 1D or 2D pad, which is scaled and translated onto the window."""

    dims: int
    size: Pixel
    centre: tuple[float, ...]  # the point of the pad at the centre of the window
    steps: tuple[float, ...]  # the length of a pixel along each axis; y's is negative

    @staticmethod
    def fitted_to(sites: F64, size: Pixel, old: PadMapping | None) -> FlatMapping:
        """A mapping that shows all `sites`.

        It is the default one, whose shorter side spans −1 to 1, if they fit in that. Otherwise it is `old` if
        that still suits them, or else a new one.
        """
        dims, signs = sites.shape[1], np.array([1, -1])[: sites.shape[1]]
        default = FlatMapping(dims, size, (0.0,) * dims, tuple(signs * 2 / min(size)))
        if default.holds(sites):
            return default
        spans = np.ptp(sites, axis=0)
        if isinstance(old, FlatMapping) and (old.dims, old.size) == (dims, size) and old.holds(sites):
            fills = spans / np.abs(old.steps) / size[:dims]
            if fills.max() >= MIN_FILL:
                return old
        steps = spans / (FILL * size)[:dims]
        is_alike = (steps * SHARED_SCALE_RATIO >= steps.max()) | (steps == 0)
        steps = np.where(is_alike, steps.max() or default.steps[0], steps)
        return FlatMapping(dims, size, tuple(sites.min(axis=0) + spans / 2), tuple(signs * steps))

    def pixels(self, points: ArrayLike) -> F64:
        offsets = np.subtract(points, self.centre) / self.steps
        if self.dims == 1:
            offsets = offsets * (1, 0) + (0, (LINE_POSITION - 0.5) * self.size[1])
        return np.add(offsets, np.divide(self.size, 2))

    def points(self, pixels: ArrayLike) -> F64:
        offsets = np.subtract(pixels, np.divide(self.size, 2))[..., : self.dims]
        return np.add(offsets * self.steps, self.centre)

    def guides(self, points: F64) -> list[Shape]:
        return [Box(0, LINE_POSITION * self.size[1] - 1, self.size[0], 2, shapes.DISABLED)] * (self.dims == 1)

    def holds(self, sites: F64) -> bool:
        extent = abs(np.subtract(sites, self.centre) / self.steps)
        return bool((extent <= np.divide(self.size, 2)[: self.dims] + 1e-6).all())


@immutable
class ProjectedMapping(PadMapping):
    """A pad of more than three dimensions, seen at a slant as in a page. The pointer stays in its square."""

    size: Pixel
    projection: PadProjection

    @property
    def dims(self) -> int:  # type: ignore[override]
        return int(self.projection.sites.shape[1])

    @property
    def _scales(self) -> F64:
        return np.asarray(FILL * self.size * (0.5 * MARGIN, -0.5 * MARGIN))

    def pixels(self, points: ArrayLike) -> F64:
        return np.asarray(self.projection.to_square(points) * self._scales + np.divide(self.size, 2))

    def points(self, pixels: ArrayLike) -> F64:
        return self.projection.from_square(
            (np.subtract(pixels, np.divide(self.size, 2)) / self._scales).clip(-1, 1)
        )

    def dragged(self, point: F64, pixel: Pixel) -> F64:
        """Only the first two coordinates change."""
        moved = (np.clip(pixel, 0, self.size) - self.pixels(point)) / self._scales
        return np.asarray(point + moved @ self.projection.from_square_matrix[:2])

    def guides(self, points: F64) -> list[Shape]:
        return []


@immutable
class PadPlacement:
    """The affine map from a 3D pad's coordinates to the figure's world."""

    model: Model
    centre: F64  # of the figure's bounding box
    size: float  # of the figure
    floor: float  # the height of the ground
    origin: F64  # the world position of the pad's origin
    axes: F64  # (3, 3); each row is one of the pad's axes in the world

    @staticmethod
    def fitted_to(sites: F64, model: Model, old: PadPlacement | None) -> PadPlacement:
        """`old` if it still fits, or else the identity, unless that leaves the keys far off or bunched up.

        In that case, the keys' bounding box is scaled and centred on the figure.
        """
        if old and old.model is model and old.fits(sites):
            return old
        ground, points = ground_under(model), sample_points(model)
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        world = PadPlacement(model, centre, ground.size, ground.level, np.zeros(3), np.eye(3))
        if world.fits(sites):
            return world
        spans = np.ptp(sites, axis=0)
        sides = np.where(
            (spans * 4 * SHARED_SCALE_RATIO >= spans.max()) | (spans == 0), spans.max() or 1, spans
        )
        axes = 0.8 * ground.size / sides[:, None] * model._axes.matrix
        return replace(world, origin=centre - (sites.min(axis=0) + spans / 2) @ axes, axes=axes)

    def to_world(self, points: ArrayLike) -> F64:
        return np.array(np.matmul(points, self.axes) + self.origin)

    def to_pad(self, positions: F64) -> F64:
        return np.array((positions - self.origin) @ np.linalg.inv(self.axes))

    def fits(self, sites: F64) -> bool:
        positions = self.to_world(sites)
        is_spread = len(sites) < 3 or np.ptp(positions, axis=0).max() > 0.05 * self.size
        return bool(is_spread and abs(positions - self.centre).max(initial=0) <= MAX_DISTANCE * self.size)


@immutable
class SpatialMapping(PadMapping):
    """A 3D pad. The cursor's depth is interpolated between the markers' depths, plus `depth_offset`."""

    viewport: Viewport
    placement: PadPlacement
    sites: F64
    depth_offset: float  # in figure sizes
    dims = 3

    @property
    def size(self) -> Pixel:  # type: ignore[override]
        return self.viewport.width, self.viewport.height

    def pixels(self, points: ArrayLike) -> F64:
        return self.viewport.pixels(self.placement.to_world(points))

    def points(self, pixels: ArrayLike) -> F64:
        positions = self.placement.to_world(self.sites) if len(self.sites) else self.placement.centre[None]
        squares = ((np.expand_dims(pixels, -2) - self.viewport.pixels(positions)) ** 2).sum(axis=-1)
        weights = 1 / (squares + 1e-9)
        depths = (
            weights @ self.viewport.depths(positions) / weights.sum(axis=-1)
            + self.depth_offset * self.placement.size
        )
        return self.placement.to_pad(
            self.viewport.points(pixels, np.maximum(depths, self.viewport.view.near))
        )

    def dragged(self, point: F64, pixel: Pixel) -> F64:
        depth = self.viewport.depths(self.placement.to_world(point))
        return self.placement.to_pad(self.viewport.points(np.clip(pixel, 0, self.size), depth))

    def shadows(self, points: F64) -> F64:
        """The pixels of the floor under points (..., 3)."""
        return self.viewport.pixels(self._on_floor(self.placement.to_world(points)))

    def dragged_by_shadow(self, point: F64, pixel: Pixel) -> F64:
        """Move `point` horizontally so that its shadow is at `pixel`, but no farther than MAX_DISTANCE."""
        placement, (origin, direction) = self.placement, self.viewport.ray(pixel)
        position, up = placement.to_world(point), placement.model._axes.matrix[1]
        drop, slope = placement.floor - origin @ up, direction @ up
        on_floor = origin + direction * drop / slope if drop * slope > 0 else self._on_floor(position)
        wanted, extent = position + on_floor - self._on_floor(position), MAX_DISTANCE * placement.size
        return placement.to_pad(wanted.clip(placement.centre - extent, placement.centre + extent))

    def guides(self, points: F64) -> list[Shape]:
        drawn: list[Shape] = []
        for top, (x, y) in zip(self.pixels(points).tolist(), self.shadows(points).tolist(), strict=True):
            drawn += [
                Line(np.array([top, (x, y)]), shapes.INK + "30", 1),
                Box(x - 7, y - 3, 14, 6, shapes.INK + "70", 3),
            ]
        return drawn

    def _on_floor(self, positions: F64) -> F64:
        up = self.placement.model._axes.matrix[1]
        return np.array(positions + (self.placement.floor - positions @ up)[..., None] * up)
