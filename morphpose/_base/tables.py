"""Writing and opening the flat tables that the C runtime evaluates; see csrc/runtime/space.h."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.arrays import U8, frozen

Item = int | float | NDArray[Any]
Progress = tuple[float, float, float, float]  # a player's phase, and then the members of its mp_root
START: Progress = 0.0, 0.0, 0.0, 0.0

_ARRAY_TYPES = {np.dtype(name): number for number, name in enumerate(_core.ARRAY_TYPES)}
_STORED_AS: dict[object, type] = dict.fromkeys([int, bool, np.dtype(np.int64), np.dtype(bool)], np.int32)


def table(kind: str, *items: Item) -> U8:
    """A table of these arrays, in the order that C reads them. A number is an array of one."""
    arrays = [np.asarray(item, _STORED_AS.get(getattr(item, "dtype", type(item)))) for item in items]
    words = [_core.TABLE_KINDS.index(kind), len(arrays)]
    for array in arrays:
        words += _ARRAY_TYPES[array.dtype], array.size
    arrays.insert(0, np.array(words, np.int32))
    starts = [0, *accumulate(array.nbytes + -array.nbytes % _core.TABLE_ALIGNMENT for array in arrays)]
    content = _aligned_zeros(starts.pop())
    for array, start in zip(arrays, starts, strict=True):
        np.ndarray(array.shape, array.dtype, content, start)[...] = array
    return frozen(content)


def _aligned_zeros(size: int) -> U8:
    """They start on a cache line, so that no vector load straddles two."""
    memory = np.zeros(size + _core.TABLE_ALIGNMENT, np.uint8)
    return memory[-memory.ctypes.data % _core.TABLE_ALIGNMENT :][:size]


class Compiled:
    """Some tables, opened and checked. `_core`'s functions take the `handle` as their space."""

    __slots__ = ("handle", "tables")

    def __init__(self, tables: Iterable[U8]) -> None:
        self.tables = tuple(tables)
        self.handle = _core.open_space(self.tables)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, tuple(content.tobytes() for content in self.tables)


def _unpickled(*contents: bytes) -> Compiled:
    tables = [_aligned_zeros(len(content)) for content in contents]
    for copy, content in zip(tables, contents, strict=True):
        copy[:] = np.frombuffer(content, np.uint8)
    return Compiled(tables)
