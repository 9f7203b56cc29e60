"""Poses over time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.keyframes import Keyframes, keyframes_through
from morphpose._animation.pose import Pose, reshaped
from morphpose._animation.sampler import Formula, Sampler, Unaltered
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64, finite, finite_number, rising_times
from morphpose._base.names import check_choice

Easing = Literal["linear", "smooth", "step"]


class Clip:
    """Time in seconds → pose. Immutable.

    Clips usually come from `model.clips`, `space.animate` and `Clip.from_keys`.

    Parameters
    ----------
    sample
        A function that takes times of shape (N,) and returns a batch of N poses. It may be another clip,
        which then keeps its exact keys in an export, and its overlay in a video.
    start, end
        In seconds.

    Examples
    --------
    >>> from morphpose import Rig
    >>> rest = Pose(Rig(["wheel"], [-1]))
    >>> Clip(lambda t: rest.rotate("wheel", z=90 * t), 0, 4)([1, 2]).shape
    (2,)
    """

    __slots__ = ("_end", "_sampler", "_start")

    def __init__(self, sample: Callable[[F64], Pose], start: float, end: float) -> None:
        if not callable(sample):
            raise TypeError(f"sample must be callable, not {type(sample).__name__}")
        self._sampler = _as_sampler(sample)
        self._start = finite_number(start, "start")
        self._end = finite_number(end, "end")
        if self._end < self._start:
            raise ValueError(f"a clip can't end at {end} s, before its start at {start} s")

    @staticmethod
    def from_keys(poses: Pose | Iterable[Pose], times: ArrayLike, *, easing: Easing = "linear") -> Clip:
        """A clip that passes through each pose at its time. Rotations turn the short way.

        Parameters
        ----------
        poses
            K poses, as a list or a batch. Give one twice in a row to dwell on it.
        times
            K rising times in seconds. Before the first and after the last, the clip stands still.
        easing
            "linear", "smooth" (which comes to rest at each key) or "step".
        """
        check_choice(easing, "easing", get_args(Easing))
        keys = Pose.stack(poses)
        if len(keys.shape) != 1:
            raise ValueError(f"each key must be a single pose, not a batch of shape {keys.shape[1:]}")
        at = rising_times(times, len(keys))
        return Clip(keyframes_through(keys, at, easing), at[0], at[-1])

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
        poses = self._sampler(times.ravel())
        if not isinstance(poses, Pose) or poses.shape != (times.size,):
            raise ValueError(f"a clip's function must return a batch of {times.size} poses, not {poses!r}")
        return reshaped(poses, times.shape)

    def __repr__(self) -> str:
        return f"<Clip of {self.duration:g} s, from {self._start:g} to {self._end:g}>"


class Excerpt(Unaltered):
    """What `Clip(clip, start, end)` plays."""

    @property
    def key_times(self) -> F64:
        """Always empty. The default camera looks at key times, so passing them on would change old videos."""
        return np.empty(0)


def _as_sampler(sample: Callable[[F64], Pose]) -> Sampler:
    if type(sample) is Clip:  # a subclass may give other poses than its sampler does
        return Excerpt(sampler_of(sample))
    return sample if isinstance(sample, Sampler) else Formula(sample)


# The interface for the rest of the package.


def check_clip(clip: object) -> None:
    if not isinstance(clip, Clip):
        raise TypeError(
            f"expected a Clip, not {type(clip).__name__}; model.clips[name], space.animate(take) and "
            "Clip.from_keys give one"
        )


def sampler_of(clip: Clip) -> Sampler:
    """What gives the clip's poses, and knows its keys, tracks, performance and saved form."""
    return clip._sampler


def key_times(clip: Clip) -> F64:
    """The clip's ends, and the times between them at which it has a key or a corner; rising."""
    times = np.unique(np.append(sampler_of(clip).key_times, [clip.start, clip.end]))
    return times[(times >= clip.start) & (times <= clip.end)]


def clip_of_tracks(rest: Pose, tracks: Sequence[Track]) -> Clip:
    """A clip that runs from the earliest key of `tracks` to the latest."""
    start = min((track.times[0] for track in tracks), default=0)
    end = max((track.times[-1] for track in tracks), default=0)
    return Clip(Keyframes(rest, tuple(tracks)), start, end)
