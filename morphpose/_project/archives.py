"""A ZIP whose numbered members each hold one array's raw bytes. JSON refers to an array by that number."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, Literal, cast, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.errors import FormatError, InputError, check_limit


class ArrayRecord(msgspec.Struct):
    member: int
    dtype: Literal["<f4", "<f8", "<i4", "<i8", "<u4", "|u1"]
    shape: tuple[int, ...]


class ArchiveWriter:
    def __init__(self) -> None:
        self.members: dict[bytes, int] = {}  # each content's number, so that equal arrays are stored once

    def encode(self, value: object) -> object:
        """msgspec's `enc_hook`: converts a NumPy scalar to Python's, and an array to an `ArrayRecord`."""
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"a project can't hold a {type(value).__name__}")
        return self.add(value)

    def add(self, array: NDArray[Any]) -> ArrayRecord:
        little_endian = array.astype(array.dtype.newbyteorder("<"), copy=False)
        member = self.members.setdefault(little_endian.tobytes(), len(self.members))
        return ArrayRecord(member, cast(Any, little_endian.dtype.str), array.shape)

    def zipped(self, others: Mapping[str, bytes]) -> bytes:
        """The ZIP's bytes: the arrays, then the named members in `others`. The output is deterministic."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in [*enumerate(self.members), *others.items()]:
                archive.writestr(zipfile.ZipInfo(str(name)), content, zipfile.ZIP_DEFLATED, compresslevel=1)
        return buffer.getvalue()


class ArchiveReader:
    def __init__(self, content: bytes | None, description: str) -> None:
        """`content` is a ZIP's bytes, or None for an empty archive. Errors call it by `description`."""
        self.description = description
        self.members: dict[str, bytes] = {}
        if content is None:
            return
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                check_limit(sum(info.file_size for info in archive.infolist()), _core.MAX_FILE_BYTES, "bytes")
                self.members = {name: archive.read(name) for name in archive.namelist()}
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            raise FormatError(f"{description} is damaged: {error}") from error

    def decode(self, kind: Any, value: object) -> NDArray[Any]:
        """msgspec's `dec_hook`: reads the array that `value` refers to, as an array type such as `F32`."""
        return self.array(msgspec.convert(value, ArrayRecord), _scalar_type(kind))

    def array(self, record: ArrayRecord, scalar: type[np.generic]) -> NDArray[Any]:
        if str(record.member) not in self.members:
            raise ValueError(f"there is no member {record.member}")
        stored = np.frombuffer(self.members[str(record.member)], record.dtype).reshape(record.shape)
        with np.errstate(over="ignore"):
            return stored.astype(scalar, casting="same_kind", copy=False)


def _scalar_type(annotation: Any) -> type[np.generic]:
    """The element type of an array annotation, such as np.float32 for `F32`."""
    while arguments := get_args(annotation):
        annotation = arguments[-1]
    return cast(type[np.generic], annotation)
