"""Reading the arrays of an .npy or an .npz, with no pickles, and within the limits before any is inflated."""

import lzma
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.arrays import F64, I32, check_shape, finite, indices
from morphpose._base.errors import FormatError, InputError, check_limit

# What NumPy and zipfile raise for a damaged file. RuntimeError is for a password or an unknown compression.
DAMAGE = (
    ValueError,
    EOFError,
    SyntaxError,
    RuntimeError,
    TokenError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


class Member(NamedTuple):
    open: Callable[[], IO[bytes]]
    size: int  # bytes, once inflated


class Members:
    """A file's arrays by name, each read only when it is asked for. That of an .npy is named ""."""

    def __init__(self, members: Mapping[str, Member]) -> None:
        self._members, self._bytes_read = members, 0

    @property
    def names(self) -> list[str]:
        return list(self._members)

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def shape(self, name: str) -> tuple[int, ...]:
        """An array's shape, from its header alone. It fails for an array that couldn't be read."""
        return self._header(name)[0]

    def read(self, name: str, *shape: int | str) -> NDArray[Any]:
        """An array of this `shape`; see `check_shape`."""
        actual, dtype = self._header(name)
        check_shape(np.broadcast_to(0, actual), name, *shape)
        self._bytes_read += math.prod(actual) * max(dtype.itemsize, 1)
        check_limit(self._bytes_read, _core.MAX_FILE_BYTES, "bytes of arrays")
        with _reporting_damage(), self._members[name].open() as file:
            return npy.read_array(file, allow_pickle=False)

    def numbers(self, name: str) -> F64:
        """An array of a motion's numbers, which may hold NaN."""
        check_limit(math.prod(self.shape(name)), _core.MAX_ANIMATION_VALUES, "animation values")
        array = self.read(name, "...")
        if array.dtype.kind not in "fiu":
            raise FormatError(f"{name or 'the array'} must hold real numbers, not {array.dtype.name}")
        return _within_range(array.astype(np.float64), name or "the array")

    def finite(self, name: str, *shape: int | str) -> F64:
        return _within_range(finite(self.read(name, *shape), name, *shape), name)

    def indices(self, name: str, low: int, end: int, *shape: int | str) -> I32:
        """Integers from `low`, which is 0 or -1, up to `end`."""
        array = self.read(name, *shape)
        indices(array[array != -1] if low else array, name, end, "...")
        return array.astype(np.int32)

    def texts(self, name: str, *shape: int | str) -> Any:
        """A string, or nested lists of them."""
        array = self.read(name, *shape)
        if array.dtype.kind != "U":
            raise FormatError(f"{name} must hold text, not {array.dtype.name}")
        array.astype(array.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")  # NumPy doesn't check this
        return array.tolist()

    def _header(self, name: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
        if name not in self._members:
            raise FormatError(f"the file has no array named {name!r}")
        with _reporting_damage(), self._members[name].open() as file:
            is_first_version = npy.read_magic(file) == (1, 0)
            shape, _, dtype = (npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0)(
                file
            )
        if dtype.hasobject:
            raise FormatError(
                f"{name or 'the file'} holds pickled objects, which are never loaded, "
                "as they can run any code; save the motion as a plain array of numbers"
            )
        size = math.prod(shape) * max(dtype.itemsize, 1)
        check_limit(max([size, *shape]), _core.MAX_FILE_BYTES, "bytes of arrays")
        if size > self._members[name].size or min(shape, default=0) < 0:
            raise FormatError(f"{name or 'the file'} is cut off: it is too short for its shape, {shape}")
        return shape, dtype


def _within_range(array: F64, name: str) -> F64:
    if (abs(array) > np.finfo(np.float32).max).any():
        raise FormatError(f"{name} must be finite, and fit in float32")
    return array


@contextmanager
def opened_members(path: Path) -> Iterator[Members]:
    if path.suffix.lower() == ".npy":
        yield Members({"": Member(partial(path.open, "rb"), path.stat().st_size)})  # type: ignore[arg-type]
        return
    with _reporting_damage():
        archive = zipfile.ZipFile(path)
    with archive:
        entries = (entry for entry in archive.infolist() if entry.filename[1:].endswith(".npy"))
        yield Members(
            {each.filename[:-4]: Member(partial(archive.open, each), each.file_size) for each in entries}
        )


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*DAMAGE, OSError) as error:
        raise FormatError(f"the file is damaged, or NumPy didn't write it: {error}") from error
