"""Progress bars for long work."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

# A callback that replaces the bar. It gets the number of items done and the total, and may raise to cancel.
watcher: ContextVar[Callable[[int, int | None], None]] = ContextVar("watcher")


def progress(
    items: Iterable[Item], total: int | None, unit: str, *, in_notebooks: bool = False
) -> Iterable[Item]:
    """`items`, with a bar that appears on a terminal, once the work has taken half a second."""
    if report := watcher.get(None):
        return _reporting(items, total, report)
    from tqdm import tqdm

    is_forced = in_notebooks and "ipykernel" in sys.modules
    return tqdm(items, total=total, unit=unit, disable=False if is_forced else None, leave=False, delay=0.5)


@contextmanager
def without_progress() -> Iterator[None]:
    """Hide the bars of work that is one step of something longer."""
    token = watcher.set(lambda _done, _total: None)
    try:
        yield
    finally:
        watcher.reset(token)


def _reporting(
    items: Iterable[Item], total: int | None, report: Callable[[int, int | None], None]
) -> Iterator[Item]:
    for done, item in enumerate(items):
        report(done, total)
        yield item
