"""Changing each pose of a motion, whether that is a pose, a batch or a clip."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TypeVar

from morphpose._animation.clip import Clip, sampler_of
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._animation.sampler import Altered, Formula
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64

Motion = TypeVar("Motion", Pose, Clip)


class Change(ABC):
    """Poses → poses of the same shape, each on its own. Make it a dataclass, so that clips can be pickled."""

    @abstractmethod
    def __call__(self, poses: Pose) -> Pose: ...

    def of_tracks(self, tracks: tuple[Track, ...]) -> tuple[Track, ...] | None:
        """The same change to tracks, if it can be made exactly."""
        return None


@dataclass(frozen=True)
class Changed(Altered):
    change: Change

    def __call__(self, times: F64) -> Pose:
        return self.change(self.source(times))

    @property
    def exact_tracks(self) -> tuple[Track, ...] | None:
        tracks = self.source.exact_tracks
        return None if tracks is None else self.change.of_tracks(tracks)


def changed(motion: Motion, change: Change) -> Motion:
    if isinstance(motion, Pose):
        return change(motion)
    source = (
        sampler_of(motion) if type(motion) is Clip else Formula(motion)
    )  # a subclass may give other poses
    return Clip(Changed(source, change), motion.start, motion.end)


def rig_of(motion: Pose | Clip) -> Rig:
    if not isinstance(motion, Pose | Clip):
        raise TypeError(f"a motion must be a Pose or a Clip, not {type(motion).__name__}")
    return motion.rig if isinstance(motion, Pose) else motion(motion.start).rig
