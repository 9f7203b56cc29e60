"""Limiting BLAS to one thread, for many small solves in a row.

BLAS wakes its threads for any matrix of about a hundred rows or more. They then busy-wait, and take the cores
from the C core's own threads.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

from morphpose._base.locks import ProcessLock

# The limit is process-wide, so it is counted: the first thread to enter sets it, and the last to leave lifts
# it.
_lock, _limit, _users = ProcessLock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _users
    with _lock.for_this_process():
        if not _users:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock.for_this_process():
            _users -= 1
            if not _users:
                _limit.close()
