"""Blending keys that are clips: their poses at a phase, and the pace at which the phase advances."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from morphpose._animation.keyframes import Keyframes
from morphpose._animation.layers import Pool, blend_layers
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take, take_key_times
from morphpose._base.arrays import F64, starts_of
from morphpose._spaces.cycles import NUMBERS_AT_ONCE, Cycles, numbers_in, poses_at, runs, straight_keys

MOST_POOLED = 2**24
PACE_RATE = 240  # samples a second of the blended period, when it is integrated along a take
MOST_PACE_STEPS = 2**20


class CycleBlender:
    """Blends keys at a phase. If all the clips' tracks are linear or stepped, C samples them too."""

    __slots__ = ("_cycles", "_pool", "_poses", "_rotation", "_times")

    def __init__(self, poses: Sequence[Pose], cycles: Cycles, rotation: str) -> None:
        self._poses, self._cycles, self._rotation = poses, cycles, rotation
        self._times: list[F64] = []
        self._pool = None
        pairs = zip(poses, cycles, strict=True)
        found = [
            straight_keys(cycle.clip) if cycle else (Keyframes(pose, ()), np.zeros(1))
            for pose, cycle in pairs
        ]
        keys = list(filter(None, found))
        if (
            len(keys) == len(cycles)
            and sum(len(times) for _, times in keys) * numbers_in(poses[0]) <= MOST_POOLED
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
