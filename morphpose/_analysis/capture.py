"""Keeping warnings and exceptions as data."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# Warning filters belong to the whole process, so threads take turns at changing them. A forked child starts
# with a lock of its own, which is why they are found by process.
_TURNS: "dict[int, threading.RLock]" = {}


@contextmanager
def collecting_warnings(messages: list[str]) -> Iterator[None]:
    """Add the distinct warnings of the block to `messages`, instead of showing them."""
    with _TURNS.setdefault(os.getpid(), threading.RLock()), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield
        finally:
            messages[:] = dict.fromkeys([*messages, *(str(warning.message) for warning in caught)])


def cause_of(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
