"""Reading files within the size limit, and writing them whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from morphpose import _core
from morphpose._base.errors import FormatError, check_limit, located

PathLike = str | os.PathLike[str]


def readable_size(path: PathLike) -> int:
    """The size of a file that is safe to read: within the limit, and no endless pipe or device."""
    status = Path(path).stat()
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path))
    if not stat.S_ISREG(status.st_mode):
        raise FormatError("not a regular file", path)
    with located(path):
        check_limit(status.st_size, _core.MAX_FILE_BYTES, "bytes")
    return status.st_size


def read_bytes(path: PathLike) -> bytes:
    readable_size(path)
    return Path(path).read_bytes()


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a new, empty file to write, which replaces `path` only if the block ends without an error."""
    final = Path(path).resolve()
    # Its name has no extension of ours, so that what a killed process leaves is never taken for a result.
    draft = final.with_name(f".{final.name[:40]}.{os.urandom(4).hex()}.tmp")
    try:
        if final.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        if final.exists() and not final.is_file():
            raise OSError(errno.EINVAL, "Not a regular file")
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(final.stat().st_mode))
        draft.replace(final)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft), draft):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_bytes(path: PathLike, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
