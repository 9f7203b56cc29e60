"""What lies behind a clip: something that gives poses for times, and says what else is known about them.

Exporters, the overlay and project files ask a `Sampler` what it has, and never what type it is. So a new kind
of clip, such as a trimmed or a mirrored one, works in all of them once it answers these questions.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64


class KeyedPad(Protocol):
    """As much of a `PoseSpace` as it takes to show a cursor among its keys."""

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
    altered: bool = False  # the clip changes the blended poses, so blending alone wouldn't replay it


class Sampler(ABC):
    """Times (N,) → a batch of N poses. By default, nothing else is known."""

    @abstractmethod
    def __call__(self, times: F64) -> Pose: ...

    def key_times(self, start: float, end: float) -> F64:
        """When the motion has a key or a corner, in any order. Times outside the span may be left out."""
        return np.empty(0)

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        """Tracks that give exactly its poses over a span, if any do. Whatever has no track stands still."""
        return None

    @property
    def performance(self) -> Performance | None:
        """The cursor that made these poses, if one did."""
        return None

    @property
    def sources(self) -> tuple[Sampler, ...]:
        """The samplers that this one is an edit of."""
        return ()

    @cached_property
    def depth(self) -> int:
        """How many samplers call each other in one thread, from this one down; see nesting.py."""
        return 1 + max((source.depth for source in self.sources), default=0)

    @cached_property
    def size(self) -> int:
        """How many samplers it is made of. One that is used twice counts twice."""
        return 1 + sum(source.size for source in self.sources)


@dataclass(frozen=True)
class Span:
    """A sampler from one time to another: all that a clip is."""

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
        """The ends, and the times between them at which there is a key or a corner; rising."""
        times = np.unique(np.append(self.sampler.key_times(self.start, self.end), [self.start, self.end]))
        return times[(times >= self.start) & (times <= self.end)]

    @property
    def exact_tracks(self) -> tuple[Track, ...] | None:
        return self.sampler.exact_tracks(self.start, self.end)


@dataclass(frozen=True, eq=False)
class Formula(Sampler):
    """A user's own function of time."""

    function: Callable[[F64], Pose]

    def __call__(self, times: F64) -> Pose:
        poses = self.function(times)
        if not isinstance(poses, Pose) or poses.shape != times.shape:
            raise ValueError(f"a clip's function must return a batch of {times.size} poses, not {poses!r}")
        return poses


@dataclass(frozen=True, eq=False)
class Altered(Sampler):
    """The base of samplers that keep another's timing and change its poses, as mirroring does.

    A subclass that can apply its change to tracks should also override `exact_tracks`.
    """

    source: Sampler

    def key_times(self, start: float, end: float) -> F64:
        return self.source.key_times(start, end)

    @property
    def performance(self) -> Performance | None:
        performance = self.source.performance
        return performance and replace(performance, altered=True)

    @property
    def sources(self) -> tuple[Sampler, ...]:
        return (self.source,)


@dataclass(frozen=True, eq=False)
class Unaltered(Sampler):
    """The base of samplers that give another's poses at the same times, and so keep all that it knows."""

    source: Sampler

    def __call__(self, times: F64) -> Pose:
        return self.source(times)

    def key_times(self, start: float, end: float) -> F64:
        return self.source.key_times(start, end)

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        return self.source.exact_tracks(start, end)

    @property
    def performance(self) -> Performance | None:
        return self.source.performance

    @property
    def sources(self) -> tuple[Sampler, ...]:
        return (self.source,)
