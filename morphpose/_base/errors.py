"""The exceptions and the warning that morphpose raises."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class Error(Exception):
    """The base of morphpose's own exceptions."""


class FormatError(Error, ValueError):
    """A file can't be read. Has the `cause`, the `path`, and a `line` or byte `offset` where there is one."""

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
        place = [self.path] if self.path else []
        if self.line is not None:
            place.append(f"line {self.line}")
        if self.offset is not None:
            place.append(f"offset {self.offset}")
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


class LimitError(FormatError):
    """The input is past one of the documented limits."""


class GraphicsError(Error, RuntimeError):
    """A window or OpenGL is unavailable. The message says what is missing and how to get it."""


class MorphposeWarning(UserWarning):
    """There is a result, but something was left out or is unreliable."""


@contextmanager
def located(path: str | os.PathLike[str]) -> Iterator[None]:
    """Name `path` in any `FormatError` that doesn't yet name a file."""
    try:
        yield
    except FormatError as error:
        error.path = error.path or os.fspath(path)
        raise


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
        raise LimitError(f"{count:,} {what} is past the limit of {limit:,}")
