"""Keys that are clips. They loop in sync: all are at the same fraction of their cycles, called the phase."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.layers import Pool, blend_layers
from morphpose._animation.pose import Pose, channels
from morphpose._animation.splicing import straight_tracks
from morphpose._animation.take import Take, take_key_times
from morphpose._base.arrays import F64, starts_of

NUMBERS_AT_ONCE = 2**22  # values in a chunk of poses that are sampled together
# Values in the poses at all the clips' key times; with more, the clips are sampled in Python.
MOST_POOLED = 2**24
CURVE_SAMPLES = 2**12  # samples of a clip that is curved between its keys, to find the extremes of its morphs
PACE_RATE = 240  # samples a second of the blended period, when it is integrated along a take
MOST_PACE_STEPS = 2**20


@dataclass(frozen=True, eq=False)
class Cycle:
    clip: Clip  # one cycle; its duration is positive
    phase: float  # the fraction of the clip that has played when the space's phase is 0

    def times(self, phases: F64) -> F64:
        return self.clip.start + (phases + self.phase) % 1 * self.clip.duration

    def __call__(self, phases: F64) -> Pose:
        return self.clip(self.times(phases))

    @cached_property
    def morph_extremes(self) -> F64:
        """The least and the greatest weight that the clip gives each morph; shape (2, M)."""
        clip = self.clip
        between = np.linspace(clip.start, clip.end, CURVE_SAMPLES + 1)
        sample, times = _straight_keys(clip) or (clip, np.union1d(clip._span.key_times, between))
        morphs = np.vstack([sample(times[run]).morphs for run in runs(len(times), [clip(clip.start)])])
        return np.array([morphs.min(axis=0), morphs.max(axis=0)])


Cycles = Sequence[Cycle | None]  # for each key; None for a pose


def poses_at(poses: Sequence[Pose], cycles: Cycles, phases: F64) -> list[Pose]:
    """Each key's poses at `phases` (N,): a batch of N for a clip, and of 1 for a pose."""
    return [cycle(phases) if cycle else pose[None] for pose, cycle in zip(poses, cycles, strict=True)]


def runs(count: int, poses: Sequence[Pose]) -> list[slice]:
    """Split `count` phases into one or more chunks, in which the keys' poses take little memory."""
    step = 1 + NUMBERS_AT_ONCE // (len(poses) * _numbers_in(poses[0]))
    return [slice(first, first + step) for first in range(0, max(count, 1), step)]


class CycleBlender:
    """Blends keys at a phase. If all the clips' tracks are linear or stepped, C samples them too."""

    __slots__ = ("_cycles", "_pool", "_poses", "_rotation", "_times")

    def __init__(self, poses: Sequence[Pose], cycles: Cycles, rotation: str) -> None:
        self._poses, self._cycles, self._rotation = poses, cycles, rotation
        self._times: list[F64] = []
        self._pool = None
        pairs = zip(poses, cycles, strict=True)
        found = [
            _straight_keys(cycle.clip) if cycle else (Keyframes(pose, ()), np.zeros(1))
            for pose, cycle in pairs
        ]
        keys = list(filter(None, found))
        if (
            len(keys) == len(cycles)
            and sum(len(times) for _, times in keys) * _numbers_in(poses[0]) <= MOST_POOLED
        ):
            self._times = [times for _, times in keys]
            self._pool = Pool(Pose.concatenate(keyframes(times) for keyframes, times in keys), rotation)

    def __call__(self, weights: F64, phases: F64) -> Pose:
        """N poses, from `weights` (N, K) and `phases` (N,)."""
        if self._pool is None:
            return Pose.concatenate(
                blend_layers(poses_at(self._poses, self._cycles, phases[run]), weights[run], self._rotation)
                for run in runs(len(phases), self._poses)
            )
        frames = np.tile(
            starts_of([len(times) for times in self._times])[:-1].astype(float), (len(phases), 1)
        )
        for key, (cycle, times) in enumerate(zip(self._cycles, self._times, strict=True)):
            if cycle:
                frames[:, key] += np.interp(cycle.times(phases), times, np.arange(len(times)))
        return self._pool.blend(frames, weights)


def blended_periods(weights: F64, cycles: Cycles) -> F64:
    """The weighted mean of the clips' durations; shape (N,).

    A pose has no period, so its weight goes to the clips with positive weights. Negative weights can take the
    mean to half of the shortest or twice the longest, and no further.

    The page does the same, in browser/cycles.js.
    """
    periods = np.array([cycle.clip.duration for cycle in cycles if cycle])
    clip_weights = weights[:, [cycle is not None for cycle in cycles]]
    positive = np.maximum(clip_weights, 0) + 1e-12
    mean_period = positive @ periods / positive.sum(axis=1)
    blended: F64 = clip_weights @ periods + (1 - clip_weights.sum(axis=1)) * mean_period
    return blended.clip(periods.min() / 2, 2 * periods.max())


@dataclass(frozen=True, eq=False)
class Pace:
    """The phase as a function of time along a take. It is 0 at the take's start."""

    times: F64  # (N,) over the take's first lap
    phases: F64
    rates: tuple[float, float] | None  # cycles a second before and after the take; None if it loops

    @staticmethod
    def along(take: Take, weigh: Callable[[F64], F64], cycles: Cycles) -> Pace:
        corners = take_key_times(take)
        steps = min(math.ceil(take.duration * PACE_RATE), MOST_PACE_STEPS)
        times = np.union1d(corners, np.linspace(corners[0], corners[-1], steps + 1))
        points = np.vstack([take.points[0], take(times[:-1] + np.diff(times) / 2), take.points[-1]])
        batches = np.array_split(points, 1 + len(points) * len(cycles) // NUMBERS_AT_ONCE)
        rates = np.concatenate([1 / blended_periods(weigh(batch), cycles) for batch in batches])
        phases = np.append(0, np.cumsum(rates[1:-1] * np.diff(times)))
        return Pace(times, phases, None if take.loop is not None and take.duration else (rates[0], rates[-1]))

    def __call__(self, times: F64) -> F64:
        start, end = self.times[0], self.times[-1]
        if self.rates is None:
            laps, within = np.divmod(times - start, end - start)
            times, outside = start + within, laps * self.phases[-1]
        else:
            outside = self.rates[0] * np.minimum(times - start, 0) + self.rates[1] * np.maximum(
                times - end, 0
            )
        phases: F64 = np.interp(times, self.times, self.phases) + outside
        return phases


def _numbers_in(pose: Pose) -> int:
    return 1 + sum(array.size for array in channels(pose))


def _straight_keys(clip: Clip) -> tuple[Keyframes, F64] | None:
    """The clip's tracks, if all are linear or stepped, and the times between which every track is linear.

    Those include a time just before each jump. Only the tracks can be sampled there: the clip's edits could
    round such a time to either side of the jump.
    """
    if (tracks := straight_tracks(clip._span)) is None:
        return None
    jumps = (
        track.times if track.interpolation == "step" else track.times[1:][np.diff(track.times) == 0]
        for track in tracks
    )
    before = np.nextafter(np.concatenate([np.empty(0), *jumps]), -np.inf)
    times = np.concatenate([[clip.start, clip.end], before, *(track.times for track in tracks)])
    return Keyframes(clip(clip.start), tuple(tracks)), np.unique(times.clip(clip.start, clip.end))
