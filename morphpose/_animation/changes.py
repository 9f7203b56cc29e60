"""Changing each pose of a motion, whether that is a pose, a batch or a clip."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TypeVar

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose, flattened
from morphpose._animation.rig import Rig
from morphpose._animation.sampler import Altered
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64
from morphpose._base.immutable import immutable

SAMPLES = 64

Motion = TypeVar("Motion", Pose, Clip)


class Change(ABC):
    """A function from poses to poses that treats each pose independently.

    Subclasses should be dataclasses, so that the clips that use them can be pickled.
    """

    @abstractmethod
    def __call__(self, poses: Pose) -> Pose: ...

    def of_tracks(self, tracks: tuple[Track, ...]) -> tuple[Track, ...] | None:
        """The same change to tracks, if it can be made exactly."""
        return None

    def of_root_rates(self, rates: F64) -> F64:
        """The same change to `Sampler.root_rates`."""
        return rates

    def after(self, earlier: Change) -> Change | None:
        """A single change equal to `earlier` followed by this one, if that is no more work than either."""
        return None


@immutable
class Changed(Altered):
    change: Change

    def __call__(self, times: F64) -> Pose:
        return self.change(self.source(times))

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        tracks = self.source.exact_tracks(start, end)
        return None if tracks is None else self.change.of_tracks(tracks)

    def root_rates(self, times: F64) -> F64 | None:
        rates = self.source.root_rates(times)
        return None if rates is None else self.change.of_root_rates(rates)


def changed(motion: Motion, change: Change) -> Motion:
    if isinstance(motion, Pose):
        return change(motion)
    source = motion._sampler
    if isinstance(source, Keyframes) and (tracks := change.of_tracks(source.tracks)) is not None:
        return Clip(Keyframes(change(source.base), tracks, source.frame_rate), motion.start, motion.end)
    if isinstance(source, Changed) and (both := change.after(source.change)):
        source, change = source.source, both
    return Clip(Changed(source, change), motion.start, motion.end)


def sample_of(motion: Pose | Clip) -> Pose:
    """A flat batch that shows what a motion does: all its poses, or a clip's at some keys and even times."""
    if isinstance(motion, Pose):
        return flattened(motion)
    keys = motion._span.key_times
    return motion(
        np.append(keys[:: 1 + len(keys) // SAMPLES], np.linspace(motion.start, motion.end, SAMPLES))
    )


def rig_of(motion: Pose | Clip) -> Rig:
    if not isinstance(motion, Pose | Clip):
        raise TypeError(f"a motion must be a Pose or a Clip, not {type(motion).__name__}")
    return motion.rig if isinstance(motion, Pose) else motion(motion.start).rig


def check_motion(motion: Pose | Clip, rig: Rig) -> None:
    if (actual := rig_of(motion)) != rig:
        raise ValueError(f"the motion is for another rig: {actual!r}, not {rig!r}")
