"""Running `finally` clauses when the process gets a termination signal."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Closing a terminal sends SIGBREAK on Windows, and SIGHUP elsewhere.
ENDING_SIGNALS = tuple(
    number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")
)


class Terminated(KeyboardInterrupt):
    """Unwinds the stack as Ctrl-C does."""


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """If an ending signal would kill the process inside the block, run its `finally` clauses first.

    The process then dies of that signal, as it would have. This does nothing where the program has a handler
    of its own, or off the main thread, where Python can't set one.
    """
    process, received = os.getpid(), []

    def unwind(number: int, _frame: object) -> None:
        if os.getpid() != process:  # a forked worker has nothing of ours to clean up
            _die_of(number)
        received.append(number)
        if len(received) == 1:  # a second signal must not interrupt the cleaning
            raise Terminated

    on_main_thread = threading.current_thread() is threading.main_thread()
    taken = [
        number for number in ENDING_SIGNALS if on_main_thread and signal.getsignal(number) == signal.SIG_DFL
    ]
    try:
        for number in taken:
            signal.signal(number, unwind)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            _die_of(received[0])


def _die_of(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
