"""The exceptions and the warning that morphpose raises."""

import math
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from morphpose._base.messages import one_line


class Error(Exception):
    """The base of morphpose's own exceptions.

    A wrong argument raises a plain `ValueError`, `TypeError` or `KeyError` instead. The error for an unknown
    name suggests the closest.

    Examples
    --------
    >>> import morphpose as mp
    >>> issubclass(mp.FormatError, mp.Error), issubclass(mp.GraphicsError, mp.Error)
    (True, True)
    """


class InputError(Error, ValueError):
    """The base of `FormatError` and `LimitError`: a cause, and where in a file it lies, if it does."""

    def __init__(
        self,
        cause: str,
        path: str | os.PathLike[str] | None = None,
        line: int | None = None,
        offset: int | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.path = None if path is None else os.fspath(path)
        self.line = line
        self.offset = offset

    def __str__(self) -> str:
        location = [self.path] if self.path else []
        if self.line is not None:
            location.append(f"line {self.line}")
        if self.offset is not None:
            location.append(f"offset {self.offset}")
        return f"{', '.join(location)}: {self.cause}" if location else self.cause


class FormatError(InputError):
    """A file can't be read.

    It is also a `ValueError`. Each parameter is kept as an attribute, and the path as a string.

    Parameters
    ----------
    cause : str
        What is wrong.
    path : str or path, optional
        The file.
    line : int, optional
        Where the fault is in a text file.
    offset : int, optional
        Where it is in a binary file, in bytes.

    Examples
    --------
    >>> import morphpose as mp
    >>> print(mp.FormatError("a face has only 2 corners", "cube.obj", line=12))
    cube.obj, line 12: a face has only 2 corners
    """


class LimitError(InputError):
    """The input is past one of the documented limits.

    It is also a `ValueError`. If the input is a file, the error is a `FormatError` as well.

    Parameters
    ----------
    cause, path, line, offset
        As for `FormatError`.

    Examples
    --------
    >>> import morphpose as mp
    >>> try:
    ...     mp.render(mp.samples.fish(), size=(9000, 9000))
    ... except mp.LimitError as error:
    ...     print(error.cause)
    9,000 pixels a side for a frame is past the limit of 8,192
    """


class FileLimitError(LimitError, FormatError):
    """A file that is being read is past a limit."""


FileLimitError.__name__ = "LimitError"  # the public name, for messages that report an error's type


class GraphicsError(Error, RuntimeError):
    """A window or OpenGL is unavailable.

    It is also a `RuntimeError`. The message says what is missing and how to get it.

    Examples
    --------
    >>> import morphpose as mp
    >>> try:  # doctest: +SKIP
    ...     picture = mp.render(mp.samples.fish(), backend="gl")
    ... except mp.GraphicsError:
    ...     picture = mp.render(mp.samples.fish())
    """


class MorphposeWarning(UserWarning):
    """There is a result, but something was left out or is unreliable.

    It is a `UserWarning`, so the usual filters apply.

    Examples
    --------
    >>> import morphpose as mp
    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=mp.MorphposeWarning):
    ...     model = mp.load(mp.samples.path("fish.dae"))  # raises if anything is left out
    """


@contextmanager
def located(path: str | os.PathLike[str]) -> Iterator[None]:
    """Name `path` in any `FormatError` that doesn't yet name a file, and make a `LimitError` one too."""
    try:
        yield
    except FormatError as error:
        error.path = error.path or os.fspath(path)
        raise
    except LimitError as error:
        raise FileLimitError(error.cause, path, error.line, error.offset) from error


def describe(error: BaseException) -> str:
    """An exception as one line for a person."""
    if isinstance(error, OSError) and error.strerror:
        return one_line(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
    if isinstance(error, MemoryError):
        return "out of memory"
    return one_line(str(error.args[0] if isinstance(error, KeyError) and error.args else error))


def warn(message: str) -> None:
    """Issue a `MorphposeWarning` that points at the user's own code."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith(("morphpose.", "functools")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, MorphposeWarning, stacklevel=level)


def check_limit(count: int, limit: int, what: str) -> None:
    """Refuse `count` of `what`, such as "vertices", if that is more than `limit`."""
    if count > limit:
        shown = f"{count:,}" if count < 10**18 else f"about 10^{math.log10(count):.0f}"
        raise LimitError(f"{shown} {what} is past the limit of {limit:,}")
