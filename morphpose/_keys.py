"""A pose space's keys as an immutable value, and their evaluation."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._arrays import F64, finite, frozen
from morphpose._blend import Blender, RotationMethod
from morphpose._errors import check_limit
from morphpose._names import index_of
from morphpose._pose import Pose
from morphpose._snaps import warn_of_snaps
from morphpose.schemes._catalog import label
from morphpose.schemes._pad import Fitted, Scheme, naming, point_rows, point_text

Point = tuple[float, ...]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Keys:
    """Named poses at distinct points. Each edit returns new keys that share the poses."""

    names: tuple[str, ...] = ()
    points: tuple[Point, ...] = ()
    poses: tuple[Pose, ...] = ()

    @cached_property
    def sites(self) -> F64:
        return frozen(np.array(self.points) if self.points else np.empty((0, 2)))

    @cached_property
    def batch(self) -> Pose:
        return Pose.stack(self.poses)

    def index(self, key: str | int) -> int:
        return index_of(key, dict(zip(self.names, itertools.count())), "key")

    def added(self, point: ArrayLike, pose: Pose, name: str | None) -> tuple[Keys, str]:
        """These keys with one more, or with one replaced; and its name."""
        at = self._checked(point)
        here = self.points.index(at) if at in self.points else None
        if name is None:
            name = self._unused_name() if here is None else self.names[here]
        named = self.names.index(name) if name in self.names else None
        slot = next(index for index in (named, here, len(self.names)) if index is not None)
        check_limit(slot + 1, _core.MAX_KEYS, "keys")
        keys = Keys(_put(self.names, slot, name), _put(self.points, slot, at), _put(self.poses, slot, pose))
        return keys if here is None or here == slot else keys.without(here), name

    def moved(self, index: int, point: ArrayLike) -> Keys:
        at = self._checked(point)
        if at != self.points[index] and at in self.points:
            other = self.names[self.points.index(at)]
            raise ValueError(f"can't move key {self.names[index]!r} to {point_text(at)}: {other!r} is there")
        return Keys(self.names, _put(self.points, index, at), self.poses)

    def without(self, index: int) -> Keys:
        return Keys(_put(self.names, index), _put(self.points, index), _put(self.poses, index))

    def _checked(self, point: ArrayLike) -> Point:
        numbers = np.atleast_1d(finite(point, "point", "..."))
        if not numbers.size:
            raise ValueError("point must have at least one coordinate")
        return tuple(finite(numbers, "point", len(self.points[0]) if self.points else "D").tolist())

    def _unused_name(self) -> str:
        candidates = (f"key.{number}" for number in itertools.count(len(self.names)))
        return next(name for name in candidates if name not in self.names)

    def __reduce__(self) -> tuple[object, ...]:
        return Keys, (self.names, self.points, self.poses)


def _put(items: tuple[Item, ...], index: int, *new: Item) -> tuple[Item, ...]:
    return items[:index] + new + items[index + 1 :]


class Evaluator:
    """Weights and poses for one set of keys. Each half is prepared once, by the first thread to need it."""

    __slots__ = ("_blender", "_dims", "_keys", "_lock", "_rotation", "_scheme", "_weigh")

    def __init__(self, keys: Keys, scheme: Scheme, rotation: RotationMethod) -> None:
        self._keys, self._scheme, self._rotation = keys, scheme, rotation
        self._dims = len(keys.points[0]) if keys.points else 0
        self._lock = threading.RLock()
        self._weigh: Callable[[F64], F64] | None = None
        self._blender: Blender | None = None

    def with_rotation(self, rotation: RotationMethod) -> Evaluator:
        other = Evaluator(self._keys, self._scheme, rotation)
        other._weigh = self._weigh
        return other

    def weights(self, points: ArrayLike) -> F64:
        weigh = self._weigh or self._fit()
        rows, batch = point_rows(points, self._dims)
        return weigh(rows).reshape(*batch, len(self._keys.names))

    def poses(self, points: ArrayLike) -> Pose:
        blender = self._blender or self.prepare()
        rows, batch = point_rows(points, self._dims)
        return blender((self._weigh or self._fit())(rows), batch)

    def prepare(self) -> Blender:
        with self._lock:
            self._fit()
            if self._blender is None:
                keys = self._keys
                warn_of_snaps(keys.sites, keys.batch, self._rotation, keys.names)
                self._blender = Blender(keys.batch, self._rotation)
            return self._blender

    def _fit(self) -> Callable[[F64], F64]:
        with self._lock:
            if self._weigh is None:
                self._weigh = _fitted(self._scheme, self._keys)
            return self._weigh


def _fitted(scheme: Scheme, keys: Keys) -> Callable[[F64], F64]:
    """A function from rows of points to weights that are known to be sound."""
    if not keys.names:
        raise ValueError("the space has no keys; add one with space.add(point, pose)")
    with naming(keys.sites, keys.names):
        weigh = scheme(keys.sites.copy())
    if type(weigh) is Fitted and (weigh.keys, weigh.dims) == keys.sites.shape:
        return weigh.unchecked
    what = f"scheme {label(scheme)!r}"
    if not callable(weigh):
        raise TypeError(f"{what} must return a function from points to weights, not {type(weigh).__name__}")

    def checked(rows: F64) -> F64:
        points = finite(rows, "points", "N", "D").copy()
        if not len(points):
            return np.empty((0, len(keys.names)))
        return finite(weigh(points), f"the weights from {what}", len(rows), len(keys.names)).copy()

    return checked
