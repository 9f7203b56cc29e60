"""Progress bars for long work."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def progress(items: Iterable[Item], total: int | None, unit: str) -> Iterable[Item]:
    """`items`, with a bar that appears on a terminal only, once the work has taken half a second."""
    from tqdm import tqdm

    return tqdm(items, total=total, unit=unit, disable=None, leave=False, delay=0.5)
