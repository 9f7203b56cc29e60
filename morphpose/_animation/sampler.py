"""Samplers: the objects behind clips, which give poses for times and describe the motion's structure.

Exporters and the overlay use only the `Sampler` interface. So a new kind of clip, such as a trimmed or a
mirrored one, works in all of them once it implements that.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64
from morphpose._base.immutable import immutable


class KeyedPad(Protocol):
    """The part of `PoseSpace` that is needed to draw a cursor among its keys."""

    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def sites(self) -> F64: ...

    def weights(self, points: ArrayLike) -> F64: ...


@dataclass(frozen=True)
class Performance:
    """A cursor that follows a take over a pad. The take is on the clip's own time axis."""

    pad: KeyedPad
    take: Take


class Sampler(ABC):
    """A function from times (N,) to a batch of N poses. The other members default to "unknown"."""

    @abstractmethod
    def __call__(self, times: F64) -> Pose: ...

    def key_times(self, start: float, end: float) -> F64:
        """The times of the motion's keys and corners, in any order. Those outside the span may be omitted."""
        return np.empty(0)

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        """Tracks that reproduce the poses exactly over a span, or None. A value with no track is constant."""
        return None

    def root_rates(self, times: F64) -> F64 | None:
        """The motion over the ground that the poses leave out and the feet don't show, for `travel` to add.

        Shape (N, 3): units a second to the figure's front and to its left, and radians a second about up.
        """
        return None

    def travelling(self, model: object, start: float, end: float) -> Sampler | None:
        """These poses with `model` carried over the ground, if the sampler has its own way to do that."""
        return None

    @property
    def frame_rate(self) -> float:
        """The frames a second at which it is keyed, or 0. An edit has none of its own; see `Clip.fps`."""
        return 0.0

    @property
    def performance(self) -> Performance | None:
        """The cursor that made these poses, if one did."""
        return None

    @property
    def sources(self) -> tuple[Sampler, ...]:
        """The samplers that this one wraps."""
        return ()

    @cached_property
    def depth(self) -> int:
        """The depth of nested samplers that run in one thread, counting this one; see nesting.py."""
        return 1 + max((source.depth for source in self.sources), default=0)

    @cached_property
    def size(self) -> int:
        """How many samplers it is made of. One that is used twice counts twice."""
        return 1 + sum(source.size for source in self.sources)


@dataclass(frozen=True)
class Span:
    """A sampler with a start and an end: the contents of a `Clip`."""

    sampler: Sampler
    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def ends(self) -> Pose:
        """The first pose and the last."""
        return self.sampler(np.array([self.start, self.end]))

    @property
    def key_times(self) -> F64:
        """The start, the end and the key times between them, in increasing order."""
        times = np.unique(np.append(self.sampler.key_times(self.start, self.end), [self.start, self.end]))
        return times[(times >= self.start) & (times <= self.end)]

    @property
    def exact_tracks(self) -> tuple[Track, ...] | None:
        return self.sampler.exact_tracks(self.start, self.end)


@immutable
class Formula(Sampler):
    """Wraps a user's function of time, and checks what it returns."""

    function: Callable[[F64], Pose]

    def __call__(self, times: F64) -> Pose:
        poses = self.function(times)
        if not isinstance(poses, Pose) or poses.shape != times.shape:
            raise ValueError(f"a clip's function must return a batch of {times.size} poses, not {poses!r}")
        return poses


@immutable
class Altered(Sampler):
    """The base of samplers that keep another's timing and change its poses, as mirroring does.

    A subclass that can apply its change to tracks should also override `exact_tracks`.
    """

    source: Sampler

    def key_times(self, start: float, end: float) -> F64:
        return self.source.key_times(start, end)

    def root_rates(self, times: F64) -> F64 | None:
        return self.source.root_rates(times)

    @property
    def performance(self) -> Performance | None:
        return self.source.performance

    @property
    def sources(self) -> tuple[Sampler, ...]:
        return (self.source,)


@immutable
class Unaltered(Altered):
    """The base of wrappers that change neither poses nor times, and so forward the tracks too."""

    def __call__(self, times: F64) -> Pose:
        return self.source(times)

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        return self.source.exact_tracks(start, end)
