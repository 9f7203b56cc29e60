"""Runs of triangles as glTF and COLLADA store them, and their attributes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._base.arrays import F32, I32, starts_of
from morphpose._geometry.parts import Attribute


def _steps(lengths: I32) -> tuple[I32, I32]:
    """For each triangle of some strips or fans, where its run starts and its number within the run."""
    counts = np.maximum(lengths - 2, 0)
    firsts = starts_of(counts)
    numbers = np.arange(firsts[-1], dtype=np.int32) - np.repeat(firsts[:-1], counts)
    return np.repeat(starts_of(lengths)[:-1], counts), numbers


def strip_corners(lengths: I32) -> I32:
    """The triangles of strips that lie end to end, as places among all their corners; shape (F, 3)."""
    starts, numbers = _steps(lengths)
    first, odd = starts + numbers, numbers & 1
    return np.column_stack([first, first + 1 + odd, first + 2 - odd])


def fan_corners(lengths: I32) -> I32:
    """The same for fans."""
    starts, numbers = _steps(lengths)
    return np.column_stack([starts, starts + numbers + 1, starts + numbers + 2])


def end_to_end(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """One or more arrays joined. A lone one isn't copied."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def join_attributes(
    attributes: Sequence[Attribute | None], face_counts: Sequence[int], default: Sequence[float]
) -> Attribute | None:
    """One attribute for several runs of faces. A run that has none gets `default` at every corner."""
    if not any(attributes):
        return None
    if len(attributes) == 1:
        return attributes[0]
    filler = np.array([default], np.float32)
    complete = [
        attribute or Attribute(filler, np.zeros((count, 3), np.int32))
        for attribute, count in zip(attributes, face_counts, strict=True)
    ]
    tables = {id(attribute.values): attribute.values for attribute in complete}
    firsts = dict(zip(tables, starts_of([len(table) for table in tables.values()]), strict=False))
    corners = [attribute.corners + firsts[id(attribute.values)] for attribute in complete]
    return Attribute(end_to_end(list(tables.values())), end_to_end(corners))


def finite_or_zero(values: NDArray[Any]) -> F32:
    """As float32, with 0 for what isn't finite: exporters leave NaN in the UVs of unmapped faces."""
    result = values.astype(np.float32)
    result[~np.isfinite(result)] = 0
    return result


def rgba(colors: NDArray[Any]) -> F32:
    """Colours (N, 3) or (N, 4) as RGBA from 0 to 1."""
    result = np.ones((len(colors), 4), np.float32)
    result[:, : colors.shape[1]] = finite_or_zero(colors).clip(0, 1)
    return result
