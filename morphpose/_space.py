"""Key poses pinned to the points of a pad."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose._arrays import F64
from morphpose._blend import RotationMethod, check_rotation
from morphpose._clip import Clip
from morphpose._keys import Evaluator, Keys
from morphpose._model import Model, check_model
from morphpose._names import counted, listed, unknown
from morphpose._pose import Pose, check_pose
from morphpose._take import Take
from morphpose.schemes._catalog import label, resolve
from morphpose.schemes._pad import Scheme

if TYPE_CHECKING:
    from morphpose._camera import Camera


@dataclass(frozen=True)
class State:
    """All of a space that can change. Every edit makes a new one, so holding one is a snapshot."""

    keys: Keys
    takes: Mapping[str, Take]
    scheme: Scheme
    rotation: RotationMethod
    camera: Camera | None


class PoseSpace:
    """Key poses of a model, pinned to points of a pad of any dimension D. Call it to blend them.

    `scheme` is a name or a callable (see `morphpose.schemes`), and so is `rotation` (see `blend`).
    The scheme is fitted on first use after an edit. Any number of threads may evaluate a space at once.

    >>> model = Model.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    >>> space = PoseSpace(model)
    >>> space.add((0, 0), model.rest, name="low")
    'low'
    >>> space.add((1, 0), model.rest.translate("root", y=4), name="high")
    'high'
    >>> space((0.25, 0)).translation.round(3).tolist()
    [[0.0, 1.0, 0.0]]
    """

    _model: Model
    _state: State
    _evaluator: Evaluator
    _observers: list[Callable[[], None]]

    def __init__(
        self, model: Model, scheme: str | Scheme = "heightfield", rotation: RotationMethod = "matrix"
    ) -> None:
        check_model(model)
        check_rotation(rotation)
        self.__setstate__((model, State(Keys(), {}, resolve(scheme), rotation, None)))

    @property
    def model(self) -> Model:
        """The model that the keys pose."""
        return self._model

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each key."""
        return self._state.keys.names

    @property
    def sites(self) -> F64:
        """The point of each key, read-only; shape (K, D), or (0, 2) while there are none."""
        return self._state.keys.sites

    @property
    def poses(self) -> Pose:
        """The key poses, as a batch of shape (K,)."""
        keys = self._state.keys
        return keys.batch if keys.names else self._model.rest[None][:0]

    @property
    def scheme(self) -> Scheme:
        """What gives the keys their weights. Assign a name or a callable; it reads as the callable."""
        return self._state.scheme

    @scheme.setter
    def scheme(self, scheme: str | Scheme) -> None:
        self._edit(scheme=resolve(scheme))

    @property
    def rotation(self) -> RotationMethod:
        """How rotations blend: "matrix", "nlerp", "geodesic" or a callable."""
        return self._state.rotation

    @rotation.setter
    def rotation(self, rotation: RotationMethod) -> None:
        check_rotation(rotation)
        self._edit(rotation=rotation)

    @property
    def camera(self) -> Camera | None:
        """The view that is saved with the project, or None for the default one."""
        return self._state.camera

    @camera.setter
    def camera(self, camera: Camera | None) -> None:
        from morphpose._camera import Camera

        if not isinstance(camera, Camera | None):
            raise TypeError(f"camera must be a Camera or None, not {type(camera).__name__}")
        self._edit(camera=camera)

    @property
    def takes(self) -> MutableMapping[str, Take]:
        """Cursor paths by name, to edit like a dict. They are saved and exported with the space."""
        return _Takes(self)

    @takes.setter
    def takes(self, takes: Mapping[str, Take]) -> None:
        copied = dict(takes)
        for name, take in copied.items():
            _check_name(name, "take")
            if not isinstance(take, Take):
                raise TypeError(f"take {name!r} must be a Take, not {type(take).__name__}")
        self._edit(takes=copied)

    def add(self, point: ArrayLike, pose: Pose, name: str | None = None) -> str:
        """Pin `pose` to `point` (D,), and return the key's name.

        A key of the same name or at the same point is replaced in its place, so a notebook cell can be run
        twice. If those are two keys, the new one replaces both. With no `name`, a replaced key keeps its own,
        and a new one gets one such as "key.3".
        """
        check_pose(pose, self._model.rig)
        if pose.shape:
            raise ValueError(f"a key must be a single pose, not a batch of shape {pose.shape}")
        if name is not None:
            _check_name(name, "key")
        keys, name = self._state.keys.added(point, pose, None if name is None else str(name))
        self._edit(keys=keys)
        return name

    def move(self, key: str | int, point: ArrayLike) -> None:
        """Move a key, given by name or index, to a point where there is no other."""
        keys = self._state.keys
        self._edit(keys=keys.moved(keys.index(key), point))

    def remove(self, key: str | int) -> None:
        """Remove a key, given by name or index. The others keep their names and their order."""
        keys = self._state.keys
        self._edit(keys=keys.without(keys.index(key)))

    def weights(self, points: ArrayLike) -> F64:
        """The weight of each key at `points` (..., D); shape (..., K). On a 1D pad, numbers will do."""
        return self._evaluator.weights(points)

    def __call__(self, points: ArrayLike) -> Pose:
        """The blended poses at `points` (..., D); a batch of shape (...)."""
        return self._evaluator.poses(points)

    def animate(self, take: Take | str) -> Clip:
        """The clip of a cursor that follows `take`, which may be the name of one of `takes`.

        It starts at the take's first time and lasts its duration. Later edits to the space don't change it.
        """
        path = self.takes[take] if isinstance(take, str) else take
        if not isinstance(path, Take):
            raise TypeError(f"expected a Take or the name of one, not {type(path).__name__}")
        space = self.__copy__()
        space._evaluator.prepare()
        if (dims := path.points.shape[1]) != space.sites.shape[1]:
            raise ValueError(f"the take is {dims}D, but the keys are on a {space.sites.shape[1]}D pad")
        return Clip(Performance(space, path), path.times[0], path.times[0] + path.duration)

    def _edit(self, **changes: Any) -> None:
        self._restore(replace(self._state, **changes))

    def _restore(self, state: State) -> None:
        """Adopt `state`, which may be an earlier `_state` of this space, and call each of `_observers`."""
        old = self._state
        if state.keys is not old.keys or state.scheme is not old.scheme:
            self._evaluator = Evaluator(state.keys, state.scheme, state.rotation)
        elif state.rotation is not old.rotation:
            self._evaluator = self._evaluator.with_rotation(state.rotation)
        self._state = state
        for observer in tuple(self._observers):
            observer()

    def __len__(self) -> int:
        return len(self._state.keys.names)

    def __bool__(self) -> bool:
        """True even with no keys, so that `space or default` keeps an empty space."""
        return True

    def __copy__(self) -> PoseSpace:
        twin = object.__new__(type(self))
        twin.__setstate__(self.__getstate__())
        twin._evaluator = self._evaluator
        return twin

    def __getstate__(self) -> tuple[Model, State]:
        return self._model, self._state

    def __setstate__(self, saved: tuple[Model, State]) -> None:
        self._model, self._state = saved
        self._evaluator = Evaluator(self._state.keys, self._state.scheme, self._state.rotation)
        self._observers = []

    def __repr__(self) -> str:
        keys = f" on a {self.sites.shape[1]}D pad: {listed(self.names, 6)}" if self.names else ""
        takes = f"; takes {listed(self.takes, 4)}" if self.takes else ""
        methods = f"scheme {label(self.scheme)}, rotation {label(self.rotation)}"
        return f"<PoseSpace of {counted(len(self), 'key')}{keys}; {methods}{takes}>"


@dataclass(frozen=True)
class Performance:
    """The sampler of a clip from `animate`: a copy of the space, which nothing may edit, and the take."""

    space: PoseSpace
    take: Take

    @property
    def key_times(self) -> F64:
        return np.append(self.take.times, self.take.times[0] + self.take.duration)

    def __call__(self, times: F64) -> Pose:
        return self.space(self.take(times))


class _Takes(MutableMapping[str, Take]):
    """A live view of a space's takes, through which a change is an edit like any other."""

    def __init__(self, space: PoseSpace) -> None:
        self._space = space

    def __getitem__(self, name: str) -> Take:
        takes = self._space._state.takes
        if name not in takes:
            raise KeyError(unknown("take", str(name), takes))
        return takes[name]

    def __setitem__(self, name: str, take: Take) -> None:
        self._space.takes = {**self._space._state.takes, name: take}

    def __delitem__(self, name: str) -> None:
        self[name]
        self._space.takes = {other: take for other, take in self.items() if other != name}

    def __contains__(self, name: object) -> bool:
        return name in self._space._state.takes

    def __iter__(self) -> Iterator[str]:
        return iter(self._space._state.takes)

    def __len__(self) -> int:
        return len(self._space._state.takes)

    def __repr__(self) -> str:
        return repr(dict(self))


def _check_name(name: object, kind: str) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a {kind}'s name must be a string, not {type(name).__name__}")
    if not name:
        raise ValueError(f"a {kind}'s name can't be empty")
