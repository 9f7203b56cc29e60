"""Capturing warnings and exceptions as text, for reports."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from morphpose._base.locks import ProcessLock

# Warning filters are global to the process, so only one thread at a time may change them.
_FILTERS = ProcessLock()


@contextmanager
def collecting_warnings(messages: list[str]) -> Iterator[None]:
    """Add the distinct warnings of the block to `messages`, instead of showing them."""
    with _FILTERS.for_this_process(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield
        finally:
            messages[:] = dict.fromkeys([*messages, *(str(warning.message) for warning in caught)])


def cause_of(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
