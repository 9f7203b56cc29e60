"""An FBX file's records and values, which the C parser has put in two tables (csrc/core/parse/fbx/fbx.h).

A file has many thousands of records, so they are never made into Python objects. A record is referred to by
its row number, and `MISSING` stands for one that isn't there. Names are compared by their hashes, or keys.
"""

import math
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, takewhile
from typing import Any, NoReturn

import deflate
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from morphpose import _core
from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError, InputError
from morphpose._formats.common.parsed import Parsed
from morphpose._formats.common.source import Source

Records = NDArray[np.int64]

BINARY = re.compile(rb"\AKaydara FBX Binary")
ROOT, MISSING = -1, -2
# The kinds of value. Those of arrays are lower case.
ELEMENTS = dict(zip("bcilfd", map(np.dtype, ("u1", "u1", "<i4", "<i8", "<f4", "<f8")), strict=True))
TEXT_ARRAY, STRINGS, NO_VALUE = "a", "SR", "\0"
ESCAPES = {"&quot;": '"', "&cr;": "\r", "&lf;": "\n"}

# The arrays that make up most of a file. The reader takes a mesh's vertices and polygons before these, and a
# curve's times before its values, so it and the other threads start on different arrays.
BULK = ("Normals", "UV", "UVIndex", "KeyValueFloat")
FEWEST_NUMBERS_AHEAD = 4096  # a shorter array is read sooner than it is handed to another thread
MOST_NUMBERS_AHEAD = 2**23  # so that a file that is refused has cost little time and memory


def key_of(name: str) -> int:
    return _core.fbx_key(name)


class FbxDocument:
    def __init__(self, source: Source) -> None:
        self.source = source
        parsed = Parsed(source, _core.parse_fbx, binary=BINARY)
        self.is_binary, self.version = parsed.is_binary, int(parsed["version"])
        self._content, self._index, self._locations = (
            parsed.content,
            parsed["index"],
            parsed["records"]["location"],
        )
        self.keys, self.parents = parsed["records"]["key"].copy(), parsed["records"]["parent"].copy()
        self._ahead: dict[int, Future[NDArray[Any]]] = {}

    @contextmanager
    def reading_ahead(self) -> Iterator[None]:
        """Have other threads inflate or scan the largest arrays, while this one reads the rest."""
        helpers = _core.runtime()[1] - 1
        records = np.concatenate([(self.keys == key_of(name)).nonzero()[0] for name in BULK])
        lengths = self.lengths(records)
        chosen = records[(lengths >= FEWEST_NUMBERS_AHEAD) & (lengths.cumsum() <= MOST_NUMBERS_AHEAD)]
        pool = ThreadPoolExecutor(max(helpers, 1), "morphpose-fbx")
        try:
            for record in chosen.tolist() if helpers else ():
                self._ahead[record] = pool.submit(self._read, record)
            yield
        finally:
            pool.shutdown(cancel_futures=True)

    def fail(self, record: int, cause: str) -> NoReturn:
        position = int(self._locations[record]) if record >= 0 else int(not self.is_binary)
        raise FormatError(cause, offset=position) if self.is_binary else FormatError(cause, line=position)

    def children(self, parent: int, name: str) -> list[int]:
        return _core.fbx_children(self._index, parent, name)

    def child(self, parent: int, name: str) -> int:
        return _core.fbx_find(self._index, parent, name, False)

    def child_of_each(self, parents: ArrayLike, name: str) -> Records:
        return _core.fbx_find_each(self._index, parents, name, False)

    def own_property(self, item: int, name: str) -> int:
        """The record of a property that is set on the object itself, and not on its template."""
        return _core.fbx_find(self._index, item, name, True)

    def own_property_of_each(self, items: ArrayLike, name: str) -> Records:
        return _core.fbx_find_each(self._index, items, name, True)

    def wholes(self, records: Records, position: int) -> NDArray[np.int64]:
        """The integer, or the string's key, at `position` in each record; 0 where there is none."""
        return _core.fbx_column(self._index, records, position)[1]

    def numbers(self, records: Records, first: int, defaults: Sequence[float]) -> F64:
        """Each record's values from `first` on; shape (N, len(defaults)). One that isn't a number is NaN."""
        return _core.fbx_numbers(self._index, records, first, defaults)

    def number(self, record: int, default: float = 0.0, position: int = 0) -> float:
        found = _core.fbx_value(self._index, record, position)[2]
        return found if math.isfinite(found) else default

    def raw(self, record: int, position: int = 0) -> bytes:
        """The bytes of a record's string value, or b"" if it has none."""
        kind, _, _, start, stop, _ = _core.fbx_value(self._index, record, position)
        return self._content[start:stop].tobytes() if kind in STRINGS else b""

    def pieces(self, record: int) -> list[memoryview]:
        """The bytes of each of a record's string values."""
        values = (_core.fbx_value(self._index, record, position) for position in count())
        present = takewhile(lambda value: value[0] != NO_VALUE, values)
        return [self._content[start:stop] for kind, _, _, start, stop, _ in present if kind in STRINGS]

    def decode(self, raw: bytes) -> str:
        if not self.is_binary:
            text = self.source.decode(raw)
            return re.sub("|".join(ESCAPES), lambda found: ESCAPES[found[0]], text) if "&" in text else text
        return (
            raw.decode(self.source.encoding, "backslashreplace")
            if self.source.encoding
            else self.source.decode(raw)
        )

    def text(self, record: int, position: int = 0) -> str:
        return self.decode(self.raw(record, position))

    def length(self, record: int) -> int:
        """The length of a record's array, without reading the array."""
        kind, length, *_ = _core.fbx_value(self._index, record, 0)
        return length if kind >= TEXT_ARRAY else 0

    def lengths(self, records: Records) -> NDArray[np.int64]:
        kinds, lengths = _core.fbx_column(self._index, records, 0)
        return lengths * (kinds >= ord(TEXT_ARRAY))

    def array(self, record: int, dtype: DTypeLike, width: int = 1) -> NDArray[Any]:
        """A record's array, with shape (N, width), or (N,) if `width` is 1. It may be read-only."""
        numbers = self._numbers(record)
        if len(numbers) % width:
            self.fail(record, f"an array has {len(numbers)} numbers, which don't make rows of {width}")
        return self._cast(numbers, dtype, record).reshape((-1, width) if width > 1 else -1)

    def joined(self, records: Records, dtype: DTypeLike) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """Return the arrays of many records, concatenated, and their lengths."""
        kinds, lengths = _core.fbx_column(self._index, records, 0)
        found = set(kinds.tobytes().decode())
        if len(found) != 1 or (element := ELEMENTS.get(found.pop())) is None:
            arrays = [self.array(record, dtype) for record in records.tolist()]
            return np.concatenate([np.empty(0, dtype), *arrays]), np.array(list(map(len, arrays)), np.int64)
        numbers = np.empty(lengths.sum(), element)
        _core.fbx_join(self._index, self._content, records, self._numbers, numbers.view(np.uint8))
        return self._cast(numbers, dtype, records[0]), lengths

    def _cast(self, numbers: NDArray[Any], dtype: DTypeLike, record: int) -> NDArray[Any]:
        result = numbers.astype(dtype, copy=False)
        is_exact = result.dtype.kind == "f" or np.can_cast(numbers.dtype, dtype)
        if not is_exact and not np.array_equal(result, numbers):
            self.fail(record, "an array needs whole numbers, and has others or ones that are too large")
        return result

    def _numbers(self, record: int) -> NDArray[Any]:
        ahead = self._ahead.pop(record, None)
        return self._read(record) if ahead is None or ahead.cancel() else ahead.result()

    def _read(self, record: int) -> NDArray[Any]:
        kind, length, _, start, stop, is_deflated = _core.fbx_value(self._index, record, 0)
        if kind == NO_VALUE:
            return np.empty(0)
        if kind == TEXT_ARRAY:
            return self._scanned(record, self._content[start:stop], length)
        if kind not in ELEMENTS:
            self.fail(record, "a record needs an array of numbers")
        stored, element = self._content[start:stop], ELEMENTS[kind]
        return np.frombuffer(
            self._inflated(record, stored, length * element.itemsize) if is_deflated else stored, element
        )

    def _scanned(self, record: int, text: memoryview, length: int) -> F64:
        try:
            return _core.scan_fbx_array(text, length)
        except InputError as error:
            error.line = int(self._locations[record]) + (error.line or 1)
            raise

    def _inflated(self, record: int, stored: memoryview, size: int) -> bytearray:
        cause = f"a deflated array is damaged, or doesn't hold the {size:,} bytes that it claims"
        try:
            content = deflate.zlib_decompress(stored, size)
        except deflate.DeflateError:
            self.fail(record, cause)
        if len(content) != size:
            self.fail(record, cause)
        return content


def first_for_each(wanted: NDArray[Any], records: Records, owners: NDArray[Any]) -> Records:
    """Look up each of `wanted` in `owners`, and return the first matching record, or `MISSING`."""
    if not len(records):
        return np.full(len(wanted), MISSING)
    order = owners.argsort(kind="stable")
    rows = order.take(owners[order].searchsorted(wanted), mode="clip")
    return np.where(owners[rows] == wanted, records[rows], MISSING)
