"""A pose space's keys as an immutable value."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, check_shape, finite, frozen
from morphpose._base.errors import check_limit
from morphpose._base.names import index_of
from morphpose.schemes._pad import point_text

if TYPE_CHECKING:
    from morphpose._spaces.cycles import Cycle

Point = tuple[float, ...]


class Key(NamedTuple):
    name: str
    point: Point
    pose: Pose  # for a clip, its pose at phase 0
    cycle: Cycle | None = None


class Keys:
    """Named poses or clips at distinct points. Each edit returns a new `Keys` that shares the poses.

    Adding a key takes constant time: the new object appends to the same list, and each object reads only the
    first `count` entries.
    """

    def __init__(self, members: Iterable[Key] = ()) -> None:
        self._shared = list(members)
        self.count = len(self._shared)

    @property
    def members(self) -> list[Key]:
        return self._shared[: self.count]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(key.name for key in self.members)

    @cached_property
    def points(self) -> tuple[Point, ...]:
        return tuple(key.point for key in self.members)

    @cached_property
    def poses(self) -> tuple[Pose, ...]:
        return tuple(key.pose for key in self.members)

    @cached_property
    def cycles(self) -> tuple[Cycle | None, ...]:
        return tuple(key.cycle for key in self.members)

    @cached_property
    def sites(self) -> F64:
        return frozen(np.array(self.points) if self.points else np.empty((0, 2)))

    @cached_property
    def batch(self) -> Pose:
        return Pose.stack(self.poses)

    @cached_property
    def has_clips(self) -> bool:
        """Whether any key is a clip."""
        return any(self.cycles)

    def poses_at(self, phases: F64) -> list[Pose]:
        """Each key's poses at `phases` (N,): a batch of N for a clip, and of 1 for a pose."""
        pairs = zip(self.poses, self.cycles, strict=True)
        return [cycle(phases) if cycle else pose[None] for pose, cycle in pairs]

    def forget_arrays(self) -> None:
        """Drop the cached arrays, for keys that are kept only for undo."""
        for name in ("names", "points", "poses", "cycles", "sites", "batch", "_slots"):
            vars(self).pop(name, None)

    def index(self, key: str | int) -> int:
        return index_of(key, dict(zip(self.names, itertools.count())), "key")

    def added(
        self, point: ArrayLike, pose: Pose, name: str | None, cycle: Cycle | None = None
    ) -> tuple[Keys, str]:
        """These keys with a new one, and its name. It replaces any that has its name or its point."""
        at = self._checked(point)
        # `_slots` maps each name and point to its index. It passes to the new `Keys` by an atomic pop, so
        # that two threads never share it.
        slots: dict[str | Point, int] = vars(self).pop("_slots", None) or {
            label: index for index, key in enumerate(self.members) for label in (key.name, key.point)
        }
        occupant = slots.get(at)
        if name is None:
            unused = (
                free for number in itertools.count(self.count) if (free := f"key.{number}") not in slots
            )
            name = next(unused) if occupant is None else self._shared[occupant].name
        new, slot = Key(name, at, pose, cycle), slots.get(name, occupant)
        if occupant is not None:  # the very same point, by which the compiler knows that it hasn't moved
            new = new._replace(point=self._shared[occupant].point)
        if slot is None:
            slots[name] = slots[at] = self.count
            return self._appended(new, slots), name
        keys = self._with(slot, new)
        return (keys if occupant is None or occupant == slot else keys.without(occupant)), name

    def _appended(self, new: Key, slots: dict[str | Point, int]) -> Keys:
        check_limit(self.count + 1, _core.MAX_KEYS, "keys")
        keys = Keys()
        if len(self._shared) == self.count:
            self._shared.append(new)
        # Another `Keys`, perhaps on another thread, may already have appended to the list. Then it is copied.
        keys._shared = self._shared if self._shared[self.count] is new else [*self.members, new]
        keys.count, vars(keys)["_slots"] = self.count + 1, slots
        return keys

    def _with(self, index: int, *replacements: Key) -> Keys:
        members = self.members
        members[index : index + 1] = replacements
        return Keys(members)

    def moved(self, key: str | int, point: ArrayLike) -> Keys:
        index, at = self.index(key), self._checked(point)
        if at != self.points[index] and at in self.points:
            other = self.names[self.points.index(at)]
            raise ValueError(f"can't move key {self.names[index]!r} to {point_text(at)}: {other!r} is there")
        return self._with(index, self._shared[index]._replace(point=at))

    def renamed(self, key: str | int, name: str) -> Keys:
        index = self.index(key)
        if name != self.names[index] and name in self.names:
            raise ValueError(f"can't rename key {self.names[index]!r} to {name!r}: another has that name")
        return self._with(index, self._shared[index]._replace(name=name))

    def without(self, key: str | int) -> Keys:
        return self._with(self.index(key))

    def at_points(self, points: Iterable[Point]) -> Keys:
        return Keys(map(Key, self.names, points, self.poses, self.cycles))

    def _checked(self, point: ArrayLike) -> Point:
        numbers = np.atleast_1d(finite(point, "point", "..."))
        if not numbers.size:
            raise ValueError("point must have at least one coordinate")
        check_shape(numbers, "point", len(self._shared[0].point) if self.count else "D")
        return tuple(numbers.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Keys) and self.members == other.members

    def __reduce__(self) -> tuple[object, ...]:
        return Keys, (self.members,)
