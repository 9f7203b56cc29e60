"""Keeping BLAS to one thread, for many small solves in a row.

From a hundred rows on it wakes its threads for each one. They then spin, and stall the core's own.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

from morphpose._base.locks import ProcessLock

# The setting is the whole process's, so the first thread to ask makes it, and the last one undoes it.
_lock, _limit, _askers = ProcessLock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _askers
    with _lock.own():
        if not _askers:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _askers += 1
    try:
        yield
    finally:
        with _lock.own():
            _askers -= 1
            if not _askers:
                _limit.close()
