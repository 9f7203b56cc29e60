"""Accessors: typed arrays that may be strided, quantised or sparse."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.arrays import F32, F64, I32, U32
from morphpose._core import Field
from morphpose._formats.common.assembly import fits_float32
from morphpose._formats.gltf.document import GltfDocument
from morphpose._geometry.parts import EMPTY_SHAPE, Shape

UNSIGNED = {code: code for code in (5121, 5123, 5125)}
COMPONENTS = {code: code for code in (5120, 5122, *UNSIGNED, 5126)}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

Components = tuple[int, bool, bool]  # their type, whether to read them as floats, and whether normalised

# The most elements in an accessor with no bufferView. It is all zeros, so the file's size doesn't limit it.
MAX_UNBACKED_COUNT = 1 << 20


class Accessors:
    """Reads and checks accessors.

    The methods take an accessor, the `kinds` (such as "VEC3") that it may have, and the `count` that it must
    have, if any.
    """

    def __init__(self, document: GltfDocument) -> None:
        self._storage = document.storage
        self._items = document.root.each("accessors")
        self._floats: dict[Field, F32] = {}
        self._shapes: dict[Field, Shape] = {}

    def of(self, owner: Field, key: str) -> Field:
        return owner[key].link(self._items)

    def floats(self, accessor: Field, *kinds: str, count: int | None = None) -> F32:
        """Shape (count, width). Callers share the array, and must not change it."""
        shape = _checked_shape(accessor, kinds, count)
        if (values := self._floats.get(accessor)) is None:
            values = self._floats[accessor] = self._values(accessor, shape, as_floats=True)
        return values

    def finite(self, accessor: Field, *kinds: str, count: int | None = None) -> F64:
        values = self.floats(accessor, *kinds, count=count).astype(np.float64)
        if not fits_float32(values):
            accessor.fail("it holds NaN or infinity")
        return values

    def unsigned(self, accessor: Field, kind: str, count: int | None = None) -> U32:
        accessor["componentType"].pick(UNSIGNED)
        return self._values(accessor, _checked_shape(accessor, (kind,), count), as_floats=False)

    def shape(self, accessor: Field, count: int) -> Shape:
        """A morph target's deltas. A sparse accessor with no bufferView stays sparse."""
        shape = _checked_shape(accessor, ("VEC3",), count)
        if accessor not in self._shapes:
            self._shapes[accessor] = self._read_shape(accessor, shape)
        return self._shapes[accessor]

    def _read_shape(self, accessor: Field, shape: tuple[int, int]) -> Shape:
        if "bufferView" in accessor:
            return Shape.from_deltas(self._values(accessor, shape, as_floats=True))
        components = _components(accessor, as_floats=True)
        if "sparse" not in accessor:
            return EMPTY_SHAPE
        indices, values = self._sparse(accessor, shape[1], components)
        moved = Shape.from_deltas(values)
        return Shape(indices[moved.vertices], moved.deltas)

    def _values(self, accessor: Field, shape: tuple[int, int], *, as_floats: bool) -> NDArray[Any]:
        components = _components(accessor, as_floats=as_floats)
        if "bufferView" in accessor:
            values = _core.gltf_rows(self._storage, accessor, shape, components)
        else:
            values = np.zeros(shape, np.float32 if as_floats else np.uint32)
        if "sparse" in accessor:
            indices, replacements = self._sparse(accessor, shape[1], components)
            values[indices] = replacements
        return values

    def _sparse(self, accessor: Field, width: int, components: Components) -> tuple[I32, NDArray[Any]]:
        """The indices of the elements that `sparse` replaces, in ascending order, and their values."""
        sparse = accessor["sparse"]
        indices, count = sparse.get("indices", {}), sparse["count"].whole()
        index_components = _components(indices, as_floats=False)
        replaced = _core.gltf_rows(self._storage, indices, (count, 1), index_components)[:, 0]
        if count and replaced.max() >= accessor["count"].whole():
            indices.fail(
                f"index {replaced.max()} is past the accessor's {accessor['count'].whole()} elements"
            )
        values = _core.gltf_rows(self._storage, sparse.get("values", {}), (count, width), components)
        ascending, order = np.unique(replaced, return_index=True)
        if len(ascending) < count:
            indices.fail("an index is repeated")
        return ascending.astype(np.int32), values[order]


def stored_count(accessor: Field) -> int:
    """How many elements the file stores, which for a sparse accessor may be fewer than its count."""
    return (
        accessor["count"].whole()
        if "bufferView" in accessor
        else accessor.get("sparse", {}).get("count", 0).whole()
    )


def _components(typed: Field, *, as_floats: bool) -> Components:
    """How to read the components. They are checked even if there is no data."""
    component = typed["componentType"].pick(COMPONENTS if as_floats else UNSIGNED)
    return component, as_floats, as_floats and typed.get("normalized", False).of(bool)


def _checked_shape(accessor: Field, kinds: tuple[str, ...], count: int | None) -> tuple[int, int]:
    width = accessor["type"].pick(_widths(kinds))
    declared = accessor["count"].whole()
    if count is not None and declared != count:
        accessor.fail(f"it has {declared} elements, where {count} are needed")
    if count is None and "bufferView" not in accessor and declared > MAX_UNBACKED_COUNT:
        accessor.fail(f"it declares {declared} elements, but has no bufferView to hold them")
    return declared, width


@cache
def _widths(kinds: tuple[str, ...]) -> dict[str, int]:
    return {kind: WIDTHS[kind] for kind in kinds}
