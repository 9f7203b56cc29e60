"""A pose space's keys as an immutable value."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, finite, frozen
from morphpose._base.errors import check_limit
from morphpose._base.names import index_of
from morphpose._spaces.cycles import Cycle
from morphpose.schemes._pad import point_text

Point = tuple[float, ...]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Keys:
    """Named poses or clips at distinct points. Each edit returns new keys that share the poses."""

    names: tuple[str, ...] = ()
    points: tuple[Point, ...] = ()
    poses: tuple[Pose, ...] = ()  # a clip's is the one at phase 0
    cycles: tuple[Cycle | None, ...] = ()

    @cached_property
    def sites(self) -> F64:
        return frozen(np.array(self.points) if self.points else np.empty((0, 2)))

    @cached_property
    def batch(self) -> Pose:
        return Pose.stack(self.poses)

    @cached_property
    def has_clips(self) -> bool:
        """Whether any is a clip."""
        return any(self.cycles)

    @cached_property
    def _slots(self) -> dict[str | Point, int]:
        return self._new_slots()

    def _new_slots(self) -> dict[str | Point, int]:
        """The index of each name and of each point."""
        return dict(zip(self.names, itertools.count())) | dict(zip(self.points, itertools.count()))

    def forget_arrays(self) -> None:
        """For keys that are put aside. They then hold little but what they share with their successors."""
        for name in ("sites", "batch", "_slots"):
            vars(self).pop(name, None)

    def index(self, key: str | int) -> int:
        return index_of(key, dict(zip(self.names, itertools.count())), "key")

    def name_at(self, point: ArrayLike) -> str:
        return self.names[self._slots[self._checked(point)]]

    def added(self, point: ArrayLike, pose: Pose, name: str | None, cycle: Cycle | None = None) -> Keys:
        """These keys with a new one, which replaces any that has its name or is at its point."""
        at = self._checked(point)
        # The table passes to the new keys, since making it afresh for each would take quadratic time.
        slots = vars(self).pop("_slots", None) or self._new_slots()
        occupant, count = slots.get(at), len(self.names)
        if name is None and occupant is None:
            name = next(own for number in itertools.count(count) if (own := f"key.{number}") not in slots)
        name = name or self.names[slots[at]]
        slot = slots.get(name, slots.get(at, count))
        check_limit(slot + 1, _core.MAX_KEYS, "keys")
        keys = Keys(
            _put(self.names, slot, name),
            _put(self.points, slot, at),
            _put(self.poses, slot, pose),
            _put(self.cycles, slot, cycle),
        )
        if slot == count:
            slots[name] = slots[at] = slot
            vars(keys)["_slots"] = slots
        return keys if occupant is None or occupant == slot else keys.without(occupant)

    def moved(self, key: str | int, point: ArrayLike) -> Keys:
        index, at = self.index(key), self._checked(point)
        if at != self.points[index] and at in self.points:
            other = self.names[self.points.index(at)]
            raise ValueError(f"can't move key {self.names[index]!r} to {point_text(at)}: {other!r} is there")
        return replace(self, points=_put(self.points, index, at))

    def renamed(self, key: str | int, name: str) -> Keys:
        index = self.index(key)
        if name in _drop(self.names, index):
            raise ValueError(f"can't rename key {self.names[index]!r} to {name!r}: another has that name")
        return replace(self, names=_put(self.names, index, name))

    def without(self, key: str | int) -> Keys:
        index = self.index(key)
        return Keys(
            _drop(self.names, index),
            _drop(self.points, index),
            _drop(self.poses, index),
            _drop(self.cycles, index),
        )

    def _checked(self, point: ArrayLike) -> Point:
        numbers = np.atleast_1d(finite(point, "point", "..."))
        if not numbers.size:
            raise ValueError("point must have at least one coordinate")
        return tuple(finite(numbers, "point", len(self.points[0]) if self.points else "D").tolist())

    def __reduce__(self) -> tuple[object, ...]:
        return Keys, (self.names, self.points, self.poses, self.cycles)


def _put(items: tuple[Item, ...], index: int, new: Item) -> tuple[Item, ...]:
    """`items` with one replaced, or with one more if `index` is their number."""
    return items[:index] + (new,) + items[index + 1 :]  # noqa: RUF005 (this copies once to append, and * thrice)


def _drop(items: tuple[Item, ...], index: int) -> tuple[Item, ...]:
    return items[:index] + items[index + 1 :]
