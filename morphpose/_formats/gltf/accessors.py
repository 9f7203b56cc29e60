"""Accessors: typed arrays that may be strided, quantised or sparse."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._base.arrays import F32, F64, I32
from morphpose._formats.assembly import in_range
from morphpose._formats.gltf.document import GltfDocument
from morphpose._formats.gltf.fields import Field
from morphpose._geometry.parts import Shape

UNSIGNED: dict[int, np.dtype[Any]] = {5121: np.dtype("u1"), 5123: np.dtype("<u2"), 5125: np.dtype("<u4")}
COMPONENTS: dict[int, np.dtype[Any]] = {
    5120: np.dtype("i1"),
    5122: np.dtype("<i2"),
    **UNSIGNED,
    5126: np.dtype("<f4"),
}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

# An accessor with no bufferView is all zeros, so the file's size doesn't limit its count.
MOST_UNBACKED = 1 << 20


class Accessors:
    """Each method takes an accessor, the types that it may have, and its count if another fixes that."""

    def __init__(self, document: GltfDocument) -> None:
        self._document = document
        self._items = document.root.each("accessors")
        self._floats: dict[Field, F32] = {}
        self._shapes: dict[Field, Shape] = {}

    def of(self, owner: Field, key: str) -> Field:
        return owner[key].link(self._items)

    def floats(self, accessor: Field, *kinds: str, count: int | None = None) -> F32:
        """Shape (count, width). Callers share the array, and must not change it."""
        width = _checked_width(accessor, kinds, count)
        if accessor not in self._floats:
            self._floats[accessor] = _as_floats(accessor, self._stored(accessor, width))
        return self._floats[accessor]

    def finite(self, accessor: Field, *kinds: str, count: int | None = None) -> F64:
        values = self.floats(accessor, *kinds, count=count).astype(np.float64)
        if not in_range(values):
            accessor.fail("it holds NaN or infinity")
        return values

    def unsigned(self, accessor: Field, kind: str, count: int | None = None) -> NDArray[Any]:
        """Indices, in the file's own integer type."""
        accessor["componentType"].pick(UNSIGNED)
        return self._stored(accessor, _checked_width(accessor, (kind,), count))

    def shape(self, accessor: Field, count: int) -> Shape:
        """A morph target's deltas. A wholly sparse one is never expanded."""
        width = _checked_width(accessor, ("VEC3",), count)
        if accessor not in self._shapes:
            self._shapes[accessor] = self._read_shape(accessor, width)
        return self._shapes[accessor]

    def _read_shape(self, accessor: Field, width: int) -> Shape:
        if "bufferView" in accessor:
            return Shape.from_deltas(_as_floats(accessor, self._stored(accessor, width)))
        places, values = self._sparse(accessor, width)
        moved = Shape.from_deltas(_as_floats(accessor, values))
        return Shape(places[moved.vertices], moved.deltas)

    def _stored(self, accessor: Field, width: int) -> NDArray[Any]:
        dtype, count = accessor["componentType"].pick(COMPONENTS), accessor["count"].whole()
        if "bufferView" in accessor:
            values = self._rows(accessor, dtype, count, width)
        else:
            values = np.zeros((count, width), dtype)
        if "sparse" in accessor:
            places, replacements = self._sparse(accessor, width)
            values = values.copy()
            values[places] = replacements
        return values

    def _sparse(self, accessor: Field, width: int) -> tuple[I32, NDArray[Any]]:
        """Which elements are replaced, in rising order, and by what."""
        dtype = accessor["componentType"].pick(COMPONENTS)
        if "sparse" not in accessor:
            return np.empty(0, np.int32), np.empty((0, width), dtype)
        sparse = accessor.get("sparse", {})
        indices, count = sparse.get("indices", {}), sparse["count"].whole()
        places = self._rows(indices, indices["componentType"].pick(UNSIGNED), count, 1)[:, 0]
        if count and places.max() >= accessor["count"].whole():
            indices.fail(f"index {places.max()} is past the accessor's {accessor['count'].whole()} elements")
        values = self._rows(sparse.get("values", {}), dtype, count, width)
        rising, order = np.unique(places, return_index=True)
        if len(rising) < count:
            indices.fail("an index is repeated")
        return rising.astype(np.int32), values[order]

    def _rows(self, owner: Field, dtype: np.dtype[Any], count: int, width: int) -> NDArray[Any]:
        view = owner["bufferView"].link(self._document.views)
        content, size = self._document.view(view), width * dtype.itemsize
        stride, start = view.get("byteStride", 0).whole() or size, owner.get("byteOffset", 0).whole()
        if not size <= stride <= 252:
            view.fail(f"byteStride is {stride}, but {owner.path} needs one from {size} to 252")
        end = start + (stride * (count - 1) + size if count else 0)
        if end > len(content):
            owner.fail(f"its {count} elements end at byte {end}, but {view.path} has {len(content)}")
        return np.ndarray((count, width), dtype, content[start:end], strides=(stride, dtype.itemsize))


def stored_count(accessor: Field) -> int:
    """How many elements the file spells out."""
    return (
        accessor["count"].whole()
        if "bufferView" in accessor
        else accessor.get("sparse", {}).get("count", 0).whole()
    )


def _checked_width(accessor: Field, kinds: tuple[str, ...], count: int | None) -> int:
    width = accessor["type"].pick({kind: WIDTHS[kind] for kind in kinds})
    declared = accessor["count"].whole()
    if count is not None and declared != count:
        accessor.fail(f"it has {declared} elements, where {count} are needed")
    if count is None and "bufferView" not in accessor and declared > MOST_UNBACKED:
        accessor.fail(f"it declares {declared} elements, but has no bufferView to hold them")
    return width


def _as_floats(accessor: Field, stored: NDArray[Any]) -> F32:
    values = stored.astype(np.float32, order="C")
    if accessor.get("normalized", False).of(bool) and stored.dtype.kind != "f":
        values /= np.iinfo(stored.dtype).max
        np.maximum(values, -1, out=values)
    return values
