"""What lies behind a clip: something that gives poses for times, and says what else is known about them.

Exporters, the overlay and project files ask a `Sampler` what it has, and never what type it is. So a new kind
of clip, such as a trimmed or a mirrored one, works in all of them once it answers these questions.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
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

    @property
    def key_times(self) -> F64:
        """The times at which the motion has a key or a corner, in any order."""
        return np.empty(0)

    @property
    def exact_tracks(self) -> tuple[Track, ...] | None:
        """Tracks that give exactly these poses, if there are any. Whatever has no track stands still."""
        return None

    @property
    def performance(self) -> Performance | None:
        """The cursor that made these poses, if one did."""
        return None

    @property
    def saved_form(self) -> Sampler | None:
        """An equal sampler that is a dataclass of plain data. With None, a project saves tracks instead."""
        return None


@dataclass(frozen=True)
class Formula(Sampler):
    """A user's own function of time."""

    function: Callable[[F64], Pose]

    def __call__(self, times: F64) -> Pose:
        return self.function(times)


@dataclass(frozen=True)
class Altered(Sampler):
    """The base of samplers that keep another's timing and change its poses, as mirroring does.

    A subclass that can apply its change to tracks should also override `exact_tracks`.
    """

    source: Sampler

    @property
    def key_times(self) -> F64:
        return self.source.key_times

    @property
    def performance(self) -> Performance | None:
        performance = self.source.performance
        return performance and replace(performance, altered=True)


@dataclass(frozen=True)
class Unaltered(Sampler):
    """The base of samplers that give another's poses at the same times, and so keep all that it knows."""

    source: Sampler

    def __call__(self, times: F64) -> Pose:
        return self.source(times)

    @property
    def key_times(self) -> F64:
        return self.source.key_times

    @property
    def exact_tracks(self) -> tuple[Track, ...] | None:
        return self.source.exact_tracks

    @property
    def performance(self) -> Performance | None:
        return self.source.performance

    @property
    def saved_form(self) -> Sampler | None:
        return self.source.saved_form
