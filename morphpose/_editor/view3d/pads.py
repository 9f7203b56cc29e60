"""The pad in the window: between its points and pixels, in one, two or three dimensions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64
from morphpose._editor import shapes
from morphpose._editor.events import Pixel
from morphpose._editor.shapes import Box, Line, Shape
from morphpose._editor.view3d.viewport import Lens
from morphpose._geometry.camera import UPRIGHT
from morphpose._geometry.model import Model
from morphpose._rendering.floor_level import ground_under

INSET = 8  # pixels from an edge at which a marker is whole
FILL = np.array([0.72, 0.6])  # the shares of the window that keys span once the pad is fitted to them
LEAST_FILL = 0.25
ALIKE = 3  # axes whose scales differ by less than this are given the same one
RAIL = 0.76  # how far down the window a 1D pad lies
NEAR_FIGURE = 2.5  # in the figure's sizes


class ScreenPad(ABC):
    dims: int
    size: Pixel

    @abstractmethod
    def pixels(self, points: ArrayLike) -> F64:
        """From points (..., D) to pixels (..., 2)."""

    @abstractmethod
    def points(self, pixels: ArrayLike) -> F64:
        """The other way."""

    def dragged(self, point: F64, pixel: Pixel) -> F64:
        """Where a key that was at `point` goes, as its marker is dragged to `pixel`."""
        return self.points(np.clip(pixel, 0, self.size))

    @abstractmethod
    def guides(self, points: F64) -> list[Shape]:
        """What helps to see where points (N, D) are."""

    def markers(self, sites: F64, covered: Sequence[Box]) -> F64:
        """Where keys are marked: at their pixels, or as near as leaves them in the window and uncovered."""
        pixels: F64 = np.clip(self.pixels(sites), INSET, np.subtract(self.size, INSET))
        lows = np.reshape([box[:2] for box in covered], (-1, 2)) - INSET
        highs = lows + np.reshape([box[2:4] for box in covered], (-1, 2)) + 2 * INSET

        def is_hidden(spots: F64) -> F64:
            hidden: F64 = ((spots[..., None, :] > lows) & (spots[..., None, :] < highs)).all(-1).any(-1)
            return hidden

        if (hidden := np.flatnonzero(is_hidden(pixels))).size:
            own, edges = pixels[hidden, None], np.vstack([lows, highs])
            ways = np.concatenate([np.where(axis, edges, own) for axis in np.eye(2, dtype=bool)], axis=1)
            is_bad = is_hidden(ways) + ((ways < INSET) | (ways > np.subtract(self.size, INSET))).any(-1)
            costs = abs(ways - own).sum(-1) + 1e6 * is_bad
            pixels[hidden] = ways[np.arange(len(hidden)), costs.argmin(axis=1)]
        return pixels


@dataclass(frozen=True)
class FlatPad(ScreenPad):
    dims: int
    size: Pixel
    middle: tuple[float, ...]  # the point in the middle of the window
    steps: tuple[float, ...]  # the length of a pixel along each axis; y's is negative

    @staticmethod
    def holding(sites: F64, size: Pixel, old: ScreenPad | None) -> FlatPad:
        """The usual pad, whose shorter side spans −1 to 1, if that holds the keys; or else one that does."""
        dims, signs = sites.shape[1], np.array([1, -1])[: sites.shape[1]]
        usual = FlatPad(dims, size, (0.0,) * dims, tuple(signs * 2 / min(size)))
        if usual.holds(sites):
            return usual
        spans = np.ptp(sites, axis=0)
        if isinstance(old, FlatPad) and (old.dims, old.size) == (dims, size) and old.holds(sites):
            fills = spans / np.abs(old.steps) / size[:dims]
            if fills.max() >= LEAST_FILL:
                return old
        steps = spans / (FILL * size)[:dims]
        is_alike = (steps * ALIKE >= steps.max()) | (steps == 0)
        steps = np.where(is_alike, steps.max() or usual.steps[0], steps)
        return FlatPad(dims, size, tuple(sites.min(axis=0) + spans / 2), tuple(signs * steps))

    def pixels(self, points: ArrayLike) -> F64:
        offsets = np.subtract(points, self.middle) / self.steps
        if self.dims == 1:
            offsets = offsets * (1, 0) + (0, (RAIL - 0.5) * self.size[1])
        return np.add(offsets, np.divide(self.size, 2))

    def points(self, pixels: ArrayLike) -> F64:
        offsets = np.subtract(pixels, np.divide(self.size, 2))[..., : self.dims]
        return np.add(offsets * self.steps, self.middle)

    def guides(self, points: F64) -> list[Shape]:
        return [Box(0, RAIL * self.size[1] - 1, self.size[0], 2, shapes.DISABLED)] * (self.dims == 1)

    def holds(self, sites: F64) -> bool:
        reach = abs(np.subtract(sites, self.middle) / self.steps)
        return bool((reach <= np.divide(self.size, 2)[: self.dims] + 1e-6).all())


@dataclass(frozen=True, eq=False)
class Berth:
    """Where a 3D pad lies in a figure's world."""

    model: Model
    centre: F64  # of the figure
    size: float
    floor: float
    origin: F64
    axes: F64  # a row for each of the pad's

    @staticmethod
    def holding(sites: F64, model: Model, outline: F64, old: Berth | None) -> Berth:
        """The pad's points are the world's, unless that would leave the keys far off or in a heap."""
        if old and old.model is model and old.suits(sites):
            return old
        ground, centre = ground_under(model), (outline.min(axis=0) + outline.max(axis=0)) / 2
        world = Berth(model, centre, ground.size, ground.level, np.zeros(3), np.eye(3))
        if world.suits(sites):
            return world
        spans = np.ptp(sites, axis=0)
        sides = np.where((spans * 4 * ALIKE >= spans.max()) | (spans == 0), spans.max() or 1, spans)
        axes = 0.8 * ground.size / sides[:, None] * UPRIGHT[model.up]
        return replace(world, origin=centre - (sites.min(axis=0) + spans / 2) @ axes, axes=axes)

    def to_world(self, points: ArrayLike) -> F64:
        return np.array(np.matmul(points, self.axes) + self.origin)

    def to_pad(self, places: F64) -> F64:
        return np.array((places - self.origin) @ np.linalg.inv(self.axes))

    def suits(self, sites: F64) -> bool:
        places = self.to_world(sites)
        is_spread = len(sites) < 3 or np.ptp(places, axis=0).max() > 0.05 * self.size
        return bool(is_spread and abs(places - self.centre).max(initial=0) <= NEAR_FIGURE * self.size)


@dataclass(frozen=True, eq=False)
class SolidPad(ScreenPad):
    """The pointer moves on a sheet that passes through every marker, or `push` behind that."""

    lens: Lens
    berth: Berth
    sites: F64
    push: float  # in the figure's sizes
    dims = 3

    @property
    def size(self) -> Pixel:  # type: ignore[override]
        return self.lens.width, self.lens.height

    def pixels(self, points: ArrayLike) -> F64:
        return self.lens.pixels(self.berth.to_world(points))

    def points(self, pixels: ArrayLike) -> F64:
        places = self.berth.to_world(self.sites) if len(self.sites) else self.berth.centre[None]
        squares = ((np.expand_dims(pixels, -2) - self.lens.pixels(places)) ** 2).sum(axis=-1)
        pulls = 1 / (squares + 1e-9)
        depths = pulls @ self.lens.depths(places) / pulls.sum(axis=-1) + self.push * self.berth.size
        return self.berth.to_pad(self.lens.points(pixels, np.maximum(depths, self.lens.view.near)))

    def dragged(self, point: F64, pixel: Pixel) -> F64:
        depth = self.lens.depths(self.berth.to_world(point))
        return self.berth.to_pad(self.lens.points(np.clip(pixel, 0, self.size), depth))

    def shadows(self, points: F64) -> F64:
        """The pixels of the floor under points (..., 3)."""
        return self.lens.pixels(self._on_floor(self.berth.to_world(points)))

    def dragged_by_shadow(self, point: F64, pixel: Pixel) -> F64:
        """The point keeps its height, and its shadow goes to `pixel`, or as far that way as is sensible."""
        berth, (origin, direction) = self.berth, self.lens.ray(pixel)
        place, up = berth.to_world(point), UPRIGHT[berth.model.up][1]
        drop, slope = berth.floor - origin @ up, direction @ up
        spot = origin + direction * drop / slope if drop * slope > 0 else self._on_floor(place)
        wanted, reach = place + spot - self._on_floor(place), NEAR_FIGURE * berth.size
        return berth.to_pad(wanted.clip(berth.centre - reach, berth.centre + reach))

    def guides(self, points: F64) -> list[Shape]:
        drawn: list[Shape] = []
        for top, (x, y) in zip(self.pixels(points).tolist(), self.shadows(points).tolist(), strict=True):
            drawn += [
                Line(np.array([top, (x, y)]), shapes.INK + "30", 1),
                Box(x - 7, y - 3, 14, 6, shapes.INK + "70", 3),
            ]
        return drawn

    def _on_floor(self, places: F64) -> F64:
        up = UPRIGHT[self.berth.model.up][1]
        return np.array(places + (self.berth.floor - places @ up)[..., None] * up)
