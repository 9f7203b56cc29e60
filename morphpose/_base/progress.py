"""Progress bars for long work."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

# In place of a bar, it hears how many items are done, and of how many. It may raise to stop.
watcher: ContextVar[Callable[[int, int | None], None]] = ContextVar("watcher")


def progress(items: Iterable[Item], total: int | None, unit: str) -> Iterable[Item]:
    """`items`, with a bar that appears on a terminal only, once the work has taken half a second."""
    if tell := watcher.get(None):
        return _told(items, total, tell)
    from tqdm import tqdm

    return tqdm(items, total=total, unit=unit, disable=None, leave=False, delay=0.5)


def _told(
    items: Iterable[Item], total: int | None, tell: Callable[[int, int | None], None]
) -> Iterator[Item]:
    for done, item in enumerate(items):
        tell(done, total)
        yield item
