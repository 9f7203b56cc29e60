"""Poses over time."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from morphpose._arrays import F64, finite, finite_number, rising_times
from morphpose._names import check_choice
from morphpose._pose import Pose, channels, reshaped
from morphpose._tracks import WIDTHS, Channel, Track, Tracks

Easing = Literal["linear", "smooth", "step"]


class Clip:
    """Time in seconds → pose. Immutable.

    Clips come from `model.clips`, `space.animate` and `Clip.from_keys`. To make one from a formula, pass
    `sample`, which takes times of shape (N,) and returns a batch of N poses.

    >>> from morphpose import Rig
    >>> rest = Pose(Rig(["wheel"], [-1]))
    >>> Clip(lambda t: rest.rotate("wheel", z=90 * t), 0, 4)([1, 2]).shape
    (2,)
    """

    __slots__ = ("_end", "_sample", "_start")

    def __init__(self, sample: Callable[[F64], Pose], start: float, end: float) -> None:
        if not callable(sample):
            raise TypeError(f"sample must be callable, not {type(sample).__name__}")
        self._sample = sample
        self._start = finite_number(start, "start")
        self._end = finite_number(end, "end")
        if self._end < self._start:
            raise ValueError(f"a clip can't end at {end} s, before its start at {start} s")

    @staticmethod
    def from_keys(poses: Pose | Iterable[Pose], times: ArrayLike, *, easing: Easing = "linear") -> Clip:
        """Pass through each pose at its time, and hold the first and last. A pose given twice is a dwell.

        `easing` is "linear", "smooth" (at rest at each key) or "step". Rotations turn the short way.
        """
        check_choice(easing, "easing", get_args(Easing))
        keys = Pose.stack(poses)
        if len(keys.shape) != 1:
            raise ValueError(f"each key must be a single pose, not a batch of shape {keys.shape[1:]}")
        at = rising_times(times, len(keys))
        tracks = []
        for channel, array in zip(get_args(Channel), channels(keys), strict=True):
            values = array.reshape(len(keys), array.shape[1], WIDTHS[channel])
            moving = np.flatnonzero((values != values[0]).any(axis=(0, 2)))
            tracks += [Track(channel, int(index), at, values[:, index], easing) for index in moving]
        return Clip(Tracks(keys[0], tracks), at[0], at[-1])

    @property
    def start(self) -> float:
        """When the clip starts. An imported clip keeps its file's time axis, so this need not be 0."""
        return self._start

    @property
    def end(self) -> float:
        """When the clip ends."""
        return self._end

    @property
    def duration(self) -> float:
        """Seconds from `start` to `end`."""
        return self._end - self._start

    def __call__(self, t: ArrayLike) -> Pose:
        """The pose at a time, or a batch of poses in the shape of an array of times."""
        times = finite(t, "t", "...")
        poses = self._sample(times.ravel())
        if not isinstance(poses, Pose) or poses.shape != (times.size,):
            raise ValueError(f"a clip's function must return a batch of {times.size} poses, not {poses!r}")
        return reshaped(poses, times.shape)

    def __repr__(self) -> str:
        return f"<Clip of {self.duration:g} s, from {self._start:g} to {self._end:g}>"


def clip_of_tracks(rest: Pose, tracks: Iterable[Track]) -> Clip:
    """A clip that runs from the earliest key of `tracks` to the latest."""
    sample = Tracks(rest, tracks)
    start = min((track.times[0] for track in sample.tracks), default=0)
    return Clip(sample, start, max((track.times[-1] for track in sample.tracks), default=0))


def key_times(clip: Clip) -> F64:
    """The clip's ends, and the times between them at which it is known to have a key or a corner."""
    times = np.unique(np.append(getattr(clip._sample, "key_times", ()), [clip.start, clip.end]))
    return times[(times >= clip.start) & (times <= clip.end)]
