"""Locks that a forked child can't inherit in a held state."""

import os
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class ProcessLock:
    """A re-entrant lock, of which each process has its own.

    An ordinary lock that another thread holds during a fork stays held in the child for ever.
    """

    __slots__ = ("_by_process",)

    def __init__(self) -> None:
        self._by_process: dict[int, threading.RLock] = {}

    def for_this_process(self) -> "threading.RLock":
        """This process's lock, for a `with` statement."""
        return self._by_process.setdefault(os.getpid(), threading.RLock())


class Once(Generic[Value]):
    """A lazily computed value, made once even if many threads ask. A failed attempt is retried."""

    __slots__ = ("_lock", "_make", "_value")

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self._lock = ProcessLock()
        self._value: Value | None = None

    def get(self) -> Value:
        if self._value is None:
            with self._lock.for_this_process():
                if self._value is None:
                    self._value = self._make()
        return self._value
