"""Helpers for vertex attributes, and for joining the runs of triangles that glTF and COLLADA store."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morphpose import _core
from morphpose._base.arrays import F32, starts_of
from morphpose._geometry.parts import Attribute


def concatenated(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Concatenate one or more arrays. A single array is returned without a copy."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def join_attributes(
    attributes: Sequence[Attribute | None], face_counts: Sequence[int], default: Sequence[float]
) -> Attribute | None:
    """Join the attributes of several runs of faces. A run that has none gets `default` at every corner."""
    if len(attributes) == 1:
        return attributes[0]
    if not any(attributes):
        return None
    filler = np.array([default], np.float32)
    complete = [
        attribute or Attribute(filler, np.zeros((count, 3), np.int32))
        for attribute, count in zip(attributes, face_counts, strict=True)
    ]
    tables = {id(attribute.values): attribute.values for attribute in complete}
    firsts = dict(zip(tables, starts_of([len(table) for table in tables.values()]), strict=False))
    corners = [attribute.corners + firsts[id(attribute.values)] for attribute in complete]
    return Attribute(concatenated(list(tables.values())), concatenated(corners))


def finite_or_zero(values: NDArray[Any]) -> F32:
    """Convert to float32, with 0 for NaN and infinity. Exporters leave NaN in unmapped faces' UVs."""
    result = values.astype(np.float32)
    result[~np.isfinite(result)] = 0
    return result


def transformed_uvs(uvs: F32, matrix: ArrayLike | None) -> F32:
    """Apply an affine matrix (2, 3), if any, to UVs, and replace any result that isn't finite with 0."""
    moved = uvs if matrix is None else _core.transform_rows(uvs, matrix)
    return moved if _core.all_finite(moved) else finite_or_zero(moved)


def rgba(colors: NDArray[Any]) -> F32:
    """Colours (N, 3) or (N, 4) as RGBA from 0 to 1."""
    result = np.ones((len(colors), 4), np.float32)
    result[:, : colors.shape[1]] = finite_or_zero(colors).clip(0, 1)
    return result
