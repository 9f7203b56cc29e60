"""Poses over time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._animation.frame_rate import DEFAULT_RATE, OFF_FRAME, nominal_rate
from morphpose._animation.keyframes import Keyframes, keyframes_through
from morphpose._animation.nesting import safe_to_nest, sources_first
from morphpose._animation.pose import Pose, channels, check_pose, reshaped
from morphpose._animation.rig import Nodes, nodes_and_morphs
from morphpose._animation.sampler import Formula, Sampler, Span
from morphpose._animation.sequence import ClipSequence
from morphpose._animation.splines import Curve, SchemeCurve, check_curve, spline_through
from morphpose._animation.time_warp import TimeWarp
from morphpose._animation.timing import Layered, Looped, Retimed, Trimmed, Warped
from morphpose._animation.tracks import Track
from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F64, finite, finite_number, positive_number, rising_times, seconds_of
from morphpose._base.errors import check_limit
from morphpose._base.transforms import degrees_between

Easing = Literal["linear", "smooth", "step"]

# The most by which the ends of a seamless loop differ, in radians or relative to the value; files round about
# this much.
SEAMLESS = 1e-5

# For `is_still`: the most keys that are looked at, and the change in a number that is only rounding.
STILL_SAMPLES, STILL_CHANGE = 4096, 1e-4


class Clip:
    """A motion: call it with times in seconds to get poses.

    Clips usually come from `Model.clips`, `PoseSpace.animate` and `Clip.from_keys`. A clip is immutable, so
    each edit returns a new one.

    Parameters
    ----------
    sample : callable
        A function that takes times (N,) and returns a batch of N poses. It may be another clip, which then
        keeps its exact keys in an export, and its overlay in a video.
    start, end : float
        The clip's span, in seconds.

    Examples
    --------
    >>> import morphpose as mp
    >>> rest = mp.Pose(mp.Rig(["wheel"], [-1]))
    >>> mp.Clip(lambda t: rest.rotate("wheel", z=90 * t), 0, 4)([1, 2]).shape
    (2,)
    """

    __slots__ = ("_end", "_sampler", "_start")

    def __init__(self, sample: Callable[[F64], Pose], start: float, end: float) -> None:
        if not callable(sample):
            raise TypeError(f"sample must be callable, not {type(sample).__name__}")
        self._sampler = safe_to_nest(_as_sampler(sample))
        self._start = finite_number(start, "start")
        self._end = finite_number(end, "end")
        if self._end < self._start:
            raise ValueError(f"a clip can't end at {end} s, before its start at {start} s")

    @staticmethod
    def from_keys(
        poses: Pose | Iterable[Pose], times: ArrayLike, *, easing: Easing = "linear", curve: Curve = "linear"
    ) -> Clip:
        """Make a clip that passes through each pose at its time.

        From each key to the next, rotations turn the short way.

        Parameters
        ----------
        poses : Pose or iterable of Pose
            K poses, as a batch or a list. Give one twice in a row to dwell on it.
        times : array_like (K,)
            Rising times in seconds. Before the first and after the last, the clip stands still.
        easing : {"linear", "smooth", "step"}
            "smooth" comes to rest at each key, and "step" holds each key until the next. It is for the
            linear curve only.
        curve : {"linear", "cubic", "monotone"} or callable
            "cubic" is a natural spline, which is the smoothest. "monotone" is PCHIP, which never overshoots
            the keys. Under both, a joint's angular velocity is continuous. A callable is a scheme, on a pad
            whose one axis is time.

        Returns
        -------
        Clip
            It runs from the first time to the last.

        Examples
        --------
        >>> import morphpose as mp
        >>> rest = mp.samples.pyramid().rest
        >>> clip = mp.Clip.from_keys([rest, rest.morph(cube=1)], times=[0, 2])
        >>> clip(0.5).morphs.tolist()
        [0.25]
        """
        check_choice(easing, "easing", get_args(Easing))
        check_curve(curve)
        if easing != "linear" and curve != "linear":
            raise ValueError(f"a curve sets its own pace, so it can't have easing={easing!r} too")
        keys = Pose.stack(poses)
        if len(keys.shape) != 1:
            raise ValueError(f"each key must be a single pose, not a batch of shape {keys.shape[1:]}")
        at = rising_times(times, len(keys))
        if curve == "linear" or len(keys) == 1:
            return Clip(keyframes_through(keys, at, easing), at[0], at[-1])
        if not callable(curve):
            return Clip(spline_through(keys, at, is_monotone=curve == "monotone"), at[0], at[-1])
        clip = Clip(SchemeCurve(keys, at, curve), at[0], at[-1])
        clip(clip.start)  # a scheme that can't be fitted fails now
        return clip

    @property
    def start(self) -> float:
        """When it starts, in seconds. An imported clip keeps its file's time axis, so this need not be 0."""
        return self._start

    @property
    def end(self) -> float:
        """When it ends, in seconds."""
        return self._end

    @property
    def duration(self) -> float:
        """Seconds from `start` to `end`."""
        return self._end - self._start

    @property
    def fps(self) -> float | None:
        """The frames a second at which it is keyed, or None if it has no evenly spaced frames.

        Edits and motion tools keep it, whatever they do to the speed. Clips that are joined have the highest.
        """
        return nominal_rate(self._frame_rate) or None

    @property
    def _frame_rate(self) -> float:
        """As `fps`, but as it was measured, and 0 for None."""
        return max(sampler.frame_rate for sampler in sources_first(self._sampler))

    def times(self, fps: float | None = None) -> F64:
        """Give the times of the clip's frames.

        Parameters
        ----------
        fps : float, optional
            Frames a second. By default the clip's own, or 30 if it has none.

        Returns
        -------
        ndarray (T,)
            Evenly spaced seconds from `start`. The last is `end` if that falls on a frame.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.samples.swim().trim(1, 2).times(4).tolist()
        [1.0, 1.25, 1.5, 1.75, 2.0]
        """
        is_native = fps is None or positive_number(fps, "fps") == self.fps
        rate = (self._frame_rate or DEFAULT_RATE) if fps is None or is_native else float(fps)
        last = int(min(self.duration * rate + OFF_FRAME, 1e18))
        check_limit(last + 1, _core.MAX_ANIMATION_VALUES, "frames")
        return np.minimum(self._start + np.arange(last + 1) / rate, self._end)

    def __call__(self, t: ArrayLike) -> Pose:
        """Sample the clip.

        Parameters
        ----------
        t : array_like (...)
            Times in seconds, on the clip's own axis.

        Returns
        -------
        Pose
            A batch of shape (...), or a single pose for a single time.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.samples.swim()([0, 0.5, 1]).shape
        (3,)
        """
        times = finite(t, "t", "...")
        return reshaped(self._sampler(times.ravel()), times.shape)

    def trim(self, start: float | None = None, end: float | None = None) -> Clip:
        """Keep the part between two times.

        The span may be longer than the clip's own, to take several laps of one that is `looped`.

        Parameters
        ----------
        start, end : float, optional
            In seconds, on the clip's own axis. By default, its own ends.

        Returns
        -------
        Clip
            It keeps the time axis, and stands still outside the span.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.samples.swim().trim(1, 2.5)
        <Clip of 1.5 s, from 1 to 2.5>
        """
        first, last = self._start if start is None else start, self._end if end is None else end
        span = Clip(self._sampler, first, last)._span
        is_outside = span.end < self._start or span.start > self._end
        if is_outside and len(span.key_times) < 3 and span.exact_tracks is not None:
            raise ValueError(
                f"the clip runs from {self._start:g} to {self._end:g} s, so nothing would be left"
            )
        return Clip(Trimmed(span), span.start, span.end)

    def retime(self, speed: float) -> Clip:
        """Play the clip faster or slower.

        Parameters
        ----------
        speed : float
            How many times as fast. It must be positive.

        Returns
        -------
        Clip
            It has the same start.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.samples.swim().retime(2)
        <Clip of 2 s, from 0 to 2>
        """
        retimed = Retimed(self._span, positive_number(speed, "speed"))
        return Clip(retimed, self._start, retimed.end)

    def looped(self, fade: float = 0.2) -> Clip:
        """Repeat the clip for ever, with no seam.

        Pass one that travels through `motion.in_place` first.

        Parameters
        ----------
        fade : float
            Over this many seconds at the end, whatever differs between the last pose and the first is eased
            in. So a clip that already loops is unchanged.

        Returns
        -------
        Clip
            It has the same span, which is one lap, and repeats outside it.

        Examples
        --------
        >>> import morphpose as mp
        >>> import numpy as np
        >>> stroke = mp.samples.swim().trim(0, 0.9).looped()
        >>> bool(np.allclose(stroke(0.9).morphs, stroke(0).morphs))
        True
        """
        span, fade = self._span, min(seconds_of(fade, "fade"), self.duration)
        if not self.duration:
            return self.trim()
        return Clip(Looped(span, fade if has_seam(self) else 0.0), self._start, self._end)

    def then(self, other: Clip, fade: float = 0) -> Clip:
        """Follow this clip with another.

        Parameters
        ----------
        other : Clip
            A clip of the same rig.
        fade : float
            The seconds for which they overlap, while one eases into the other.

        Returns
        -------
        Clip
            It starts when this one does, and lasts both durations, less `fade`.

        Raises
        ------
        ValueError
            If `fade` is longer than either clip.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.samples.walk().then(mp.samples.run(), fade=0.2)
        <Clip of 1.2 s, from 0 to 1.2>
        """
        second, fade = self._span_of_same_rig(other), seconds_of(fade, "fade")
        if fade > (shortest := min(self.duration, other.duration)):
            raise ValueError(f"a fade of {fade:g} s is longer than a clip of {shortest:g} s")
        sequence = ClipSequence.joining(self._span, second, fade)
        return Clip(sequence, self._start, sequence.end)

    def layer(self, other: Clip, nodes: Nodes) -> Clip:
        """Take some nodes and morphs from another clip.

        Parameters
        ----------
        other : Clip
            A clip of the same rig. The two start together. If it is the shorter, make it `looped`.
        nodes : str, int or iterable
            The names of nodes, which bring their descendants, and of morphs. An index is a node's.

        Returns
        -------
        Clip
            It has this clip's span.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.samples.walk().layer(mp.samples.run().looped(), ["left_arm", "right_arm"])
        <Clip of 0.9 s, from 0 to 0.9>
        """
        over, chosen = self._span_of_same_rig(other), nodes_and_morphs(self(self._start).rig, nodes)
        return Clip(Layered(self._span, over, *chosen), self._start, self._end)

    def warp(self, times: ArrayLike, new_times: ArrayLike) -> Clip:
        """Move some moments, and stretch what lies between them.

        What comes before the first moment, or after the last, keeps its speed and moves along with it.

        Parameters
        ----------
        times : array_like (N,)
            Moments of the clip, in order. One that is given twice is held.
        new_times : array_like (N,)
            When each is to come, in rising seconds.

        Returns
        -------
        Clip
            It runs from where its start has moved to where its end has.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.samples.walk().warp([0.3, 0.3], [0.3, 1.3])
        <Clip of 1.9 s, from 0 to 1.9>
        """
        warped = Warped(self._span, TimeWarp.of(times, new_times))
        return Clip(warped, warped.start, warped.end)

    def _span_of_same_rig(self, other: Clip) -> Span:
        check_clip(other)
        check_pose(other(other.start), self(self._start).rig)
        return other._span

    @property
    def _span(self) -> Span:
        return Span(self._sampler, self._start, self._end)

    def __repr__(self) -> str:
        return f"<Clip of {self.duration:g} s, from {self._start:g} to {self._end:g}>"


def _as_sampler(sample: Callable[[F64], Pose]) -> Sampler:
    if isinstance(sample, Clip):
        return sample._sampler
    return sample if isinstance(sample, Sampler) else Formula(sample)


def check_clip(clip: object) -> None:
    if not isinstance(clip, Clip):
        raise TypeError(
            f"expected a Clip, not {type(clip).__name__}; model.clips[name], space.animate(take) and "
            "Clip.from_keys give one"
        )


def is_still(clip: Clip) -> bool:
    """Whether nothing moves during the clip, by more than a file's rounding."""
    keys = clip._span.key_times
    times = np.union1d(keys[:: 1 + len(keys) // STILL_SAMPLES], np.linspace(clip.start, clip.end, 17))
    first = clip(clip.start)
    units = abs(first.translation).max(initial=0), 1, 1, 1
    for poses in map(clip, np.array_split(times, 1 + len(times) // 32)):
        signs = np.where((poses.rotation * first.rotation).sum(axis=-1, keepdims=True) < 0, -1, 1)
        arrays = poses.translation, signs * poses.rotation, poses.scale, poses.morphs
        for array, start, unit in zip(arrays, channels(first), units, strict=True):
            if (abs(array - start) > STILL_CHANGE * unit).any():
                return False
    return True


def has_seam(clip: Clip) -> bool:
    """Whether the clip's last pose differs from its first."""
    translation, rotation, *others = channels(clip([clip.start, clip.end]))
    return bool((degrees_between(*rotation) > np.degrees(SEAMLESS)).any()) or any(
        (abs(first - last) > SEAMLESS * abs(first).max(initial=1)).any()
        for first, last in (translation, *others)
    )


def clip_of_frames(poses: Pose, times: F64, rate: float) -> Clip:
    """A linear clip through `poses` (T,), with a stated frame rate that their `times` may not show."""
    at = rising_times(times, len(poses))
    return Clip(replace(keyframes_through(poses, at), stated_rate=rate), at[0], at[-1])


def clip_of_tracks(rest: Pose, tracks: Sequence[Track]) -> Clip:
    """A clip that runs from the earliest key of `tracks` to the latest."""
    start = min((track.times[0] for track in tracks), default=0)
    end = max((track.times[-1] for track in tracks), default=0)
    return Clip(Keyframes(rest, tuple(tracks)), start, end)
