"""An FBX file's records and values, which the C parser has put in two tables (csrc/core/parse/fbx/fbx.h).

A file has many thousands of records, so they are never made into Python objects. A record is referred to by
its row number, and `MISSING` stands for one that isn't there. Names are compared by their hashes, or keys.
"""

import math
import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from morphpose import _core
from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError, InputError
from morphpose._formats.common.parsed import Parsed
from morphpose._formats.common.source import Source

Records = NDArray[np.intp]

BINARY = re.compile(rb"\AKaydara FBX Binary")
ROOT, MISSING = -1, -2
ELEMENTS = {b"b": "u1", b"c": "u1", b"i": "<i4", b"l": "<i8", b"f": "<f4", b"d": "<f8"}
TEXT_ARRAY, STRING, BYTES = b"a", b"S", b"R"  # type codes; those of arrays are lower case
ESCAPES = {"&quot;": '"', "&cr;": "\r", "&lf;": "\n"}


@cache
def key_of(name: str) -> int:
    return _core.fbx_key(name)


class FbxDocument:
    def __init__(self, source: Source) -> None:
        self.source = source
        parsed = Parsed(source, _core.parse_fbx, binary=BINARY)
        self.is_binary, self.version = parsed.is_binary, int(parsed["version"])
        self._content, self._records, self._values = parsed.content, parsed["records"], parsed["values"]
        self.keys, self.parents = self._records["key"].copy(), self._records["parent"].copy()
        self._children: dict[str, dict[int, list[int]]] = {}

    def fail(self, record: int, cause: str) -> NoReturn:
        position = int(self._records["location"][record]) if record >= 0 else int(not self.is_binary)
        raise FormatError(cause, offset=position) if self.is_binary else FormatError(cause, line=position)

    def named(self, name: str) -> Records:
        return np.flatnonzero(self.keys == key_of(name))

    def children(self, parent: int, name: str) -> list[int]:
        if name not in self._children:
            records, by_parent = self.named(name), defaultdict(list)
            for record, owner in zip(records.tolist(), self.parents[records].tolist(), strict=True):
                by_parent[owner].append(record)
            self._children[name] = by_parent
        return self._children[name].get(parent, [])

    def child(self, parent: int, name: str) -> int:
        return next(iter(self.children(parent, name)), MISSING)

    def child_of_each(self, parents: Records, name: str) -> Records:
        return self.first_for_each(parents, found := self.named(name), self.parents[found])

    @staticmethod
    def first_for_each(wanted: NDArray[Any], records: Records, owners: NDArray[Any]) -> Records:
        """Look up each of `wanted` in `owners`, and return the first matching record, or `MISSING`."""
        if not len(records):
            return np.full(len(wanted), MISSING)
        order = np.argsort(owners, kind="stable")
        rows = order[np.searchsorted(owners, wanted, sorter=order).clip(max=len(order) - 1)]
        return np.where(owners[rows] == wanted, records[rows], MISSING)

    def column(self, records: Records, index: int | Records, field: str, default: Any) -> NDArray[Any]:
        """One field of `mp_fbx_value`, from the value at `index` in each record, or else `default`."""
        if not len(self._values):
            return np.full(np.broadcast_shapes(records.shape, np.shape(index)), default)
        present = (records >= 0) & (self._records["value_count"][records * (records >= 0)] > index)
        rows = self._records["first_value"][records * (records >= 0)] + index
        values: NDArray[Any] = np.where(present, self._values[field][rows * present], default)
        return values

    def values(self, record: int) -> list[tuple[int, float, int, int, bytes, bool]]:
        if record < 0:
            return []
        _, _, first, count, _ = self._records.item(record)
        rows: list[Any] = self._values[first : first + count].tolist()
        return rows

    def number(self, record: int, default: float = 0.0, index: int = 0) -> float:
        found = self.values(record)[index : index + 1]
        return found[0][1] if found and math.isfinite(found[0][1]) else default

    def raw(self, record: int, index: int = 0) -> bytes:
        """The bytes of a record's string value, or b"" if it has none."""
        for _, _, start, stop, kind, _ in self.values(record)[index : index + 1]:
            return self._content[start:stop].tobytes() if kind in (STRING, BYTES) else b""
        return b""

    def pieces(self, record: int) -> list[memoryview]:
        """The bytes of each of a record's string values."""
        spans = (value[2:4] for value in self.values(record) if value[4] in (STRING, BYTES))
        return [self._content[start:stop] for start, stop in spans]

    def decode(self, raw: bytes) -> str:
        if not self.is_binary:
            text = self.source.decode(raw)
            return re.sub("|".join(ESCAPES), lambda found: ESCAPES[found[0]], text) if "&" in text else text
        return (
            raw.decode(self.source.encoding, "backslashreplace")
            if self.source.encoding
            else self.source.decode(raw)
        )

    def text(self, record: int, index: int = 0) -> str:
        return self.decode(self.raw(record, index))

    def length(self, record: int) -> int:
        """The length of a record's array, without reading the array."""
        values = self.values(record)
        return values[0][0] if values and values[0][4] >= TEXT_ARRAY else 0

    def lengths(self, records: Records) -> NDArray[np.int64]:
        is_array = self.column(records, 0, "kind", STRING) >= TEXT_ARRAY
        return np.where(is_array, self.column(records, 0, "whole", 0), 0)

    def array(self, record: int, dtype: DTypeLike, width: int = 1) -> NDArray[Any]:
        """A record's array, with shape (N, width), or (N,) if `width` is 1. It may be read-only."""
        values = self.values(record)
        numbers = self._numbers(record, values[0]) if values else np.empty(0)
        if len(numbers) % width:
            self.fail(record, f"an array has {len(numbers)} numbers, which don't make rows of {width}")
        return self._cast(numbers, dtype, record).reshape((-1, width) if width > 1 else -1)

    def joined(self, records: Records, dtype: DTypeLike) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """Return the arrays of many records, concatenated, and their lengths."""
        kinds = set(self.column(records, 0, "kind", b"").tolist())
        if len(kinds) != 1 or (element := ELEMENTS.get(kinds.pop())) is None:
            arrays = [self.array(record, dtype) for record in records.tolist()]
            return np.concatenate([np.empty(0, dtype), *arrays]), np.array(list(map(len, arrays)), np.int64)
        # A capture has thousands of short arrays. Copying their bytes into one buffer avoids a NumPy array
        # for each.
        values = self._values[self._records["first_value"][records]]
        numbers = np.empty(values["whole"].sum(), element)
        ends, content, buffer = (
            np.cumsum(values["whole"] * numbers.itemsize),
            self._content,
            numbers.view(np.uint8).data,
        )
        columns = records, values["start"], values["stop"], values["deflated"], np.append(0, ends[:-1]), ends
        for record, start, stop, deflated, first, end in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            stored = content[start:stop]
            buffer[first:end] = self._inflated(record, stored, end - first) if deflated else stored
        return self._cast(numbers, dtype, records[0]), values["whole"]

    def _cast(self, numbers: NDArray[Any], dtype: DTypeLike, record: int) -> NDArray[Any]:
        result = numbers.astype(dtype, copy=False)
        is_exact = result.dtype.kind == "f" or np.can_cast(numbers.dtype, dtype)
        if not is_exact and not np.array_equal(result, numbers):
            self.fail(record, "an array needs whole numbers, and has others or ones that are too large")
        return result

    def _numbers(self, record: int, value: Sequence[Any]) -> NDArray[Any]:
        count, _, start, stop, kind, deflated = value
        stored = self._content[start:stop]
        if kind == TEXT_ARRAY:
            return self._scanned(record, stored, count)
        if kind not in ELEMENTS:
            self.fail(record, "a record needs an array of numbers")
        dtype = np.dtype(ELEMENTS[kind])
        return np.frombuffer(
            self._inflated(record, stored, count * dtype.itemsize) if deflated else stored, dtype
        )

    def _scanned(self, record: int, text: memoryview, count: int) -> F64:
        try:
            return _core.scan_fbx_array(text, count)
        except InputError as error:
            error.line = int(self._records["location"][record]) + (error.line or 1)
            raise

    def _inflated(self, record: int, stored: memoryview, size: int) -> bytes:
        try:
            content = zlib.decompressobj().decompress(stored, size + 1)
        except zlib.error as error:
            self.fail(record, f"a deflated array is damaged: {error}")
        if len(content) != size:
            self.fail(record, f"a deflated array doesn't hold the {size:,} bytes that it claims")
        return content
