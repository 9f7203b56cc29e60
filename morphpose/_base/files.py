"""Reading files within the size limit, and writing them whole or not at all."""

import errno
import os
import stat
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from morphpose import _core
from morphpose._base.errors import FormatError, check_limit, located
from morphpose._base.signals import unwinding_on_termination

PathLike = str | os.PathLike[str]

# While inputs are protected, the device and inode of each file that was read, which identify it through any
# link. The set is global, because a video is written on another thread than the one that read the model.
_inputs: set[tuple[int, int]] | None = None
_guards: list[Callable[[], None]] = []  # global for the same reason


@contextmanager
def protecting_inputs(protect: bool = True) -> Iterator[None]:
    """Within the block, refuse to replace any file that is read there. With False, suspend that."""
    global _inputs
    outer, _inputs = _inputs, set() if protect else None
    try:
        yield
    finally:
        _inputs = outer


@contextmanager
def guarding_writes(check: Callable[[], None]) -> Iterator[None]:
    """Within the block, call `check` as each draft is started and finished, so that it can stop a write."""
    _guards.append(check)
    try:
        yield
    finally:
        _guards.remove(check)


def readable_size(path: PathLike) -> int:
    """The size of a file that is about to be read. It must be a regular file, within the size limit."""
    status = Path(path).stat()
    if _inputs is not None:
        _inputs.add((status.st_dev, status.st_ino))
    if stat.S_ISDIR(status.st_mode):
        raise _os_error(errno.EISDIR, path)
    if not stat.S_ISREG(status.st_mode):
        raise FormatError("not a regular file", path)
    with located(path):
        check_limit(status.st_size, _core.MAX_FILE_BYTES, "bytes")
    return status.st_size


def read_bytes(path: PathLike) -> bytes:
    readable_size(path)
    return Path(path).read_bytes()


def is_same_file(one: PathLike, other: PathLike) -> bool:
    """Whether both exist, and are one file by whatever paths or links."""
    try:
        return Path(one).samefile(other)
    except OSError:
        return False


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a new, empty file to write, which replaces `path` only if the block ends without an error."""
    final = Path(path).resolve()
    # The temporary name ends in .tmp, so that what a killed process leaves is never taken for a result.
    draft = final.with_name(f".{final.name[:40]}.{os.urandom(4).hex()}.tmp")
    with unwinding_on_termination():
        try:
            start_draft(draft, path)
            yield draft
            flush(draft)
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


def start_draft(draft: Path, path: PathLike) -> None:
    """Create the empty file that is to replace `path`, with the owner and permissions of what is there."""
    for check in _guards:
        check()
    try:
        old = Path(path).stat()
    except FileNotFoundError:
        draft.touch(exist_ok=False)
        return
    import shutil  # slow to import, and only writing needs it

    _check_replaceable(path, old)
    draft.touch(mode=0o600, exist_ok=False)
    if sys.platform != "win32":
        # Only root may change a file's owner, but anyone may change its group to one of their own.
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    shutil.copystat(path, draft)  # the mode, and any access control list
    draft.touch()


def flush(draft: Path) -> None:
    for check in _guards:
        check()
    with draft.open("ab") as written:
        os.fsync(written.fileno())


def _check_replaceable(path: PathLike, status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise _os_error(errno.EISDIR, path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", os.fspath(path))
    if _inputs and (status.st_dev, status.st_ino) in _inputs:
        raise ValueError(
            f"{path} is one of this command's inputs, so it won't be replaced; give another output"
        )
    # The system lets a rename replace a read-only file, and lets root write to one, so both are checked here.
    if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only", os.fspath(path))


def _os_error(number: int, path: PathLike) -> OSError:
    return OSError(number, os.strerror(number), os.fspath(path))


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files with these suffixes, in any case and at any depth, in order. Hidden ones are left out."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )
