"""A cache that an immutable object keeps as a member."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Protocol, TypeVar

Value = TypeVar("Value")


class Cache:
    """Values derived from the cache's owner. A pickled or deep-copied cache is empty.

    It has no lock, because a fork could leave one held. At worst, two threads compute the same value.
    """

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        value: Value = self._values[key] if key in self._values else self._values.setdefault(key, compute())
        return value

    def __reduce__(self) -> tuple[object, ...]:
        return Cache, ()


class HasCache(Protocol):
    _cache: Cache


Owner = TypeVar("Owner", bound=HasCache)


def cached_in_argument(function: Callable[[Owner], Value]) -> Callable[[Owner], Value]:
    """`cached_property` for a function that the class of its only argument can't import."""

    @wraps(function)
    def cached(owner: Owner) -> Value:
        return owner._cache.get(function, lambda: function(owner))

    return cached
