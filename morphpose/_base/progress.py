"""Progress bars for long work."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

# A callback that replaces the bar. It gets the number of items done and the total, and may raise to cancel.
watcher: ContextVar[Callable[[int, int | None], None]] = ContextVar("watcher")


def progress(items: Iterable[Item], total: int | None, unit: str) -> Iterable[Item]:
    """`items`, with a bar that appears on a terminal only, once the work has taken half a second."""
    if report := watcher.get(None):
        return _reporting(items, total, report)
    from tqdm import tqdm

    return tqdm(items, total=total, unit=unit, disable=None, leave=False, delay=0.5)


def _reporting(
    items: Iterable[Item], total: int | None, report: Callable[[int, int | None], None]
) -> Iterator[Item]:
    for done, item in enumerate(items):
        report(done, total)
        yield item
