"""Colouring surfaces by a user's values.

The colour map is a texture, and each frame's values are its UVs. So a triangle interpolates the values and
not their colours, and every pixel has a colour of the map.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arguments import check_flag
from morphpose._base.arrays import F32, F64, I32, U8, finite, finite_number, frozen, real
from morphpose._base.immutable import immutable
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import joined
from morphpose._geometry.materials import Material, Texture
from morphpose._geometry.parts import Attribute
from morphpose._geometry.surface import Surface
from morphpose._model.model import Model
from morphpose._rendering.color_maps import LEVELS, ColorMap, color_table

Values = ArrayLike | Callable[[float], ArrayLike] | None
ValueRange = tuple[float, float] | None

NAN_GREY = 160


class ColorScale(NamedTuple):
    table: bytes  # the map's RGB colours; as bytes, so that equal maps compare equal
    low: float
    high: float

    @property
    def colors(self) -> U8:
        return np.frombuffer(self.table, np.uint8).reshape(LEVELS, 3)


@immutable
class VertexValues:
    """The arguments `values`, `cmap`, `value_range` and `colorbar` for one model, validated."""

    model: Model
    given: F64 | Callable[[float], ArrayLike]
    table: bytes
    limits: ValueRange
    has_bar: bool
    _extremes: dict[float, tuple[float, float]] = field(default_factory=dict, init=False)  # by time

    @staticmethod
    def of(
        model: Model,
        values: Values,
        cmap: ColorMap = "viridis",
        value_range: ValueRange = None,
        colorbar: bool = True,
    ) -> VertexValues | None:
        if values is None:
            return None
        check_flag(colorbar, "colorbar")
        if value_range is not None:
            low, high = finite(value_range, "value_range", 2).tolist()
            if not finite_number(high - low, "value_range") > 0:
                raise ValueError(f"value_range must rise, not run from {low:g} to {high:g}")
            value_range = low, high
        given = values if callable(values) else frozen(checked_values(model, values).copy())
        return VertexValues(model, given, color_table(cmap).tobytes(), value_range, bool(colorbar))

    @property
    def varies(self) -> bool:
        return callable(self.given)

    def at(self, time: float) -> F64:
        """The value of each vertex of the drawn model."""
        values = checked_values(self.model, self.given(time)) if callable(self.given) else self.given
        return values[self.model._drawn_model.skin[0][:, 0]] if self.model._asset.is_skeleton else values

    def extremes(self, times: F64) -> tuple[float, float]:
        """The least and the greatest finite value at these times; or infinity and its negative if none is."""
        chosen = times.tolist() if self.varies else [0.0]
        for time in chosen:
            if time not in self._extremes:
                values = self.at(time)
                values = values[np.isfinite(values)]
                self._extremes[time] = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
        lows, highs = zip((np.inf, -np.inf), *map(self._extremes.__getitem__, chosen), strict=True)
        return min(lows), max(highs)

    def uvs(self, time: float, scale: ColorScale) -> F32:
        """The place of each vertex of the drawn model in the texture of `color_mapped`; shape (V, 2)."""
        values = self.at(time).clip(scale.low, scale.high)
        fractions = (values / 2 - scale.low / 2) / (scale.high / 2 - scale.low / 2)  # halves can't overflow
        if (is_missing := np.isnan(values)).any():
            fractions[is_missing] = _means_of_neighbours(self.model._drawn_model, fractions)[is_missing]
        return np.asarray(
            (0.5 + (LEVELS - 1) * np.column_stack([fractions, is_missing])) / LEVELS, np.float32
        )


def checked_values(model: Model, values: ArrayLike, *batch: str) -> F64:
    """A number for each vertex, or for each node of a skeleton. A masked one becomes NaN."""
    asset = model._asset
    count = len(model.rig.names) if asset.is_skeleton else int(asset.first_vertices[-1])
    numbers = real(
        values, f"values, one for each {'node' if asset.is_skeleton else 'vertex'},", *batch, count
    )
    return np.where(np.ma.getmaskarray(values), np.nan, numbers) if np.ma.isMA(values) else numbers


def _means_of_neighbours(model: Model, fractions: F64) -> F64:
    """The mean of the numbers around each vertex. A triangle with a NaN corner shows no others."""
    corners = fractions[model.faces]
    sums, counts = (
        np.bincount(model.faces.ravel(), np.repeat(per_face, 3), len(fractions))
        for per_face in (np.nansum(corners, axis=1), np.isfinite(corners).sum(axis=1))
    )
    return np.asarray(sums / np.maximum(counts, 1), np.float64)


def color_mapped(asset: Asset, table: bytes, uvs: F32 | None = None) -> Asset:
    """The asset with the colour map as its only texture. `uvs` (V, 2) are for an export."""
    # The lower half is for NaN. The image is square, so that its halves stay apart in the mipmap.
    pixels = np.full((LEVELS, LEVELS, 4), (NAN_GREY, NAN_GREY, NAN_GREY, 255), np.uint8)
    pixels[: LEVELS // 2, :, :3] = np.frombuffer(table, np.uint8).reshape(LEVELS, 3)
    texture = Texture("color map", pixels, ("clamp", "clamp"))
    parts = (
        replace(
            part,
            uvs=None if uvs is None else Attribute(uvs[first : first + len(part.positions)], part.faces),
            colors=None,
            passthrough=None,
            passthrough_attributes={},
            tangent_shapes={},
        )
        for part, first in zip(asset.parts, asset.first_vertices, strict=False)
    )
    materials = (
        Material(material.name, (1, 1, 1, 1), texture, two_sided=material.two_sided)
        for material in asset.materials
    )
    return replace(asset, parts=tuple(parts), materials=tuple(materials))


def scales_of(figures: Sequence[VertexValues], times: F64) -> list[ColorScale]:
    """A scale for each. Those that have the same map and no `value_range` share one, so that they compare."""
    found: dict[bytes, tuple[float, float]] = {}
    for values in (values for values in figures if not values.limits):
        low, high = values.extremes(times)
        least, most = found.get(values.table, (low, high))
        found[values.table] = min(low, least), max(high, most)
    return [ColorScale(each.table, *(each.limits or _widened(*found[each.table]))) for each in figures]


def _widened(low: float, high: float) -> tuple[float, float]:
    """A range that isn't empty. Values that are all equal get one that reaches to 0."""
    if low < high:
        return low, high
    return (min(low, 0), max(high, 0)) if low == high != 0 else (0, 1)


class ColoredFigure(NamedTuple):
    values: VertexValues
    first_vertex: int = 0  # among the unsplit vertices of the scene's draw list
    name: str = ""


class Coloring:
    """The values of a scene's figures. A range that isn't given holds the values at `times`."""

    def __init__(self, surface: Surface, figures: Sequence[ColoredFigure], times: F64) -> None:
        self._surface, self._figures = surface, figures
        self.scales = scales_of([figure.values for figure in figures], times)

    @property
    def bars(self) -> dict[ColorScale, str]:
        """The scales to show. If there are several, each has the name of its first figure."""
        names: dict[ColorScale, str] = {}
        for figure, scale in zip(self._figures, self.scales, strict=True):
            if figure.values.has_bar:
                names.setdefault(scale, figure.name)
        return names if len(names) > 1 else dict.fromkeys(names, "")

    @cached_property
    def vertices(self) -> I32:
        """The vertices of the surface whose values vary."""
        spans = (self._span(figure) for figure in self._figures if figure.values.varies)
        return joined((np.arange(span.start, span.stop) for span in spans), np.int32)

    def _span(self, figure: ColoredFigure) -> slice:
        count = figure.values.model._drawn_model._asset.first_vertices[-1]
        return slice(*np.searchsorted(self._surface.sources, np.add(figure.first_vertex, (0, count))))

    def uvs(self, time: float) -> F32:
        """The UVs (D, 2) of the whole surface."""
        uvs, sources = self._surface.uvs.copy(), self._surface.sources
        for figure, scale in zip(self._figures, self.scales, strict=True):
            span = self._span(figure)
            uvs[span] = figure.values.uvs(time, scale)[sources[span] - figure.first_vertex]
        return uvs
