"""Playing a take: the sampler of a clip from `PoseSpace.animate`.

A clip may be sampled at any time, but phase and root depend on all that came before. So the runtime's player
is stepped along the take once, and they are interpolated between its steps.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from morphpose import _core
from morphpose._animation.pose import Pose, channels, unchecked_pose
from morphpose._animation.rig import nodes_and_morphs
from morphpose._animation.sampler import KeyedPad, Performance, Sampler
from morphpose._animation.take import Take, lap_of, rebuilt, take_key_times, unrolled
from morphpose._base.arrays import F64, I32, interpolated
from morphpose._base.errors import check_limit
from morphpose._base.immutable import immutable
from morphpose._base.tables import START
from morphpose._body.root import MOST_SECONDS
from morphpose._spaces.pipeline import Pipeline

MOST_STEPS = 2**20
NUMBERS_AT_ONCE = 2**19  # in the weights and poses of the steps that are taken together


class Playable(KeyedPad, Protocol):
    """A `PoseSpace`, which this module can't import."""

    @property
    def _pipeline(self) -> Pipeline: ...


@immutable
class Pace:
    """The phase as a function of time along a take."""

    times: F64  # (N,) over the take's first lap
    phases: F64
    rates: tuple[float, float] | None  # cycles a second before and after the take; None if it loops

    @staticmethod
    def along(take: Take, pipeline: Pipeline) -> Pace:
        times, player = _step_times(take), _core.new_player(pipeline.compiled().handle, START)
        points, seconds = interpolated(*lap_of(take), times), np.diff(times, prepend=times[0])
        phases = np.concatenate(
            [
                _core.advance_phases(player, pipeline.weights(points[run]), seconds[run])
                for run in _runs(len(times), pipeline)
            ]
        )
        if take.phases is not None:
            phases += np.interp(times, take.times, take.phases - np.interp(take.times, times, phases))
        before, after = 1 / pipeline.periods(pipeline.weights(take.points[[0, -1]]))
        return Pace(times, phases, None if take.loop is not None and take.duration else (before, after))

    def __call__(self, times: F64) -> F64:
        start, end = self.times[0], self.times[-1]
        if self.rates is None:
            laps, within = np.divmod(times - start, end - start)
            times, outside = start + within, laps * (self.phases[-1] - self.phases[0])
        else:
            before, after = np.minimum(times - start, 0), np.maximum(times - end, 0)
            outside = self.rates[0] * before + self.rates[1] * after
        phases: F64 = np.interp(times, self.times, self.phases) + outside
        return phases


class Pass(NamedTuple):
    """One cursor of a take, and what it drives."""

    path: Take
    pace: Pace | None  # None unless a key is a clip
    nodes: I32
    morphs: I32

    def phases(self, times: F64) -> F64 | None:
        return self.pace(times) if self.pace else None


@immutable
class PlayedTake(Sampler):
    pad: Playable  # a copy of the space, which nothing may edit
    take: Take
    passes: tuple[Pass, ...]  # the first drives everything, and each later one overrides those before it
    roots: tuple[F64, F64] | None = None  # times (N,) and mp_roots (N, 3), if the take travels

    @staticmethod
    def of(pad: Playable, take: Take) -> PlayedTake:
        pipeline = pad._pipeline
        rig, has_clips = pipeline.state.model.rig, pipeline.state.keys.has_clips
        passes = tuple(
            Pass(path, Pace.along(path, pipeline) if has_clips else None, *nodes_and_morphs(rig, names))
            for path, names in [(take, ()), *take.layers]
        )
        played = PlayedTake(pad, take, passes)
        return replace(played, roots=played._stepped_roots()) if take.travels else played

    def __call__(self, times: F64) -> Pose:
        if self.roots is None:
            return self._on_the_spot(times)
        start, end = self.roots[0][[0, -1]]  # outside these, the figure stands still
        return self.pad._pipeline.placed(
            self._first_lap(times.clip(start, end)), interpolated(*self.roots, times)
        )

    def _on_the_spot(self, times: F64) -> Pose:
        return self._layered([(each.path(times), each.phases(times)) for each in self.passes])

    def _first_lap(self, times: F64) -> Pose:
        """At the lap's very end, this gives its last pose, and not the next lap's first."""
        return self._layered(
            [(interpolated(*lap_of(each.path), times), each.phases(times)) for each in self.passes]
        )

    def _layered(self, cursors: list[tuple[F64, F64 | None]]) -> Pose:
        """The poses for each pass's points and phases."""
        poses, *others = (self.pad._pipeline.poses(*cursor) for cursor in cursors)
        arrays = [array.copy() if others else array for array in channels(poses)]
        for each, other in zip(self.passes[1:], others, strict=True):
            for ours, theirs, chosen in zip(
                arrays, channels(other), [each.nodes] * 3 + [each.morphs], strict=True
            ):
                ours[:, chosen] = theirs[:, chosen]
        return unchecked_pose(poses.rig, *arrays)

    def _stepped_roots(self) -> tuple[F64, F64]:
        check_limit(math.ceil(self.take.duration), MOST_SECONDS, "seconds of travel")
        pipeline, pace, times = self.pad._pipeline, self.passes[0].pace, _step_times(self.take)
        player = _core.new_player(pipeline.compiled(travels=True).handle, START)
        points, seconds = interpolated(*lap_of(self.take), times), np.diff(times, prepend=times[0])
        phases = pace.phases if pace else np.zeros(len(times))
        roots = [
            _core.advance_roots(
                player,
                channels(self._first_lap(times[run])),
                pipeline.weights(points[run]),
                phases[run],
                seconds[run],
                0,
            )
            for run in _runs(len(times), pipeline)
        ]
        return times, np.concatenate(roots)

    def root_rates(self, times: F64) -> F64 | None:
        pipeline = self.pad._pipeline
        unstepped = np.array(
            [cycle.unstepped if cycle else (0, 0, 0) for cycle in pipeline.state.keys.cycles]
        )
        if self.roots or not unstepped.any():
            return None
        weights = pipeline.weights(self.take(times))
        rates: F64 = weights @ unstepped / pipeline.periods(weights)[:, None]
        return rates

    def travelling(self, model: object, start: float, end: float) -> Sampler | None:
        is_whole = (start, end) == tuple(take_key_times(self.take)[[0, -1]])
        if is_whole and model is self.pad._pipeline.state.model:
            return PlayedTake.of(self.pad, rebuilt(self.take, travels=True))
        return None

    def key_times(self, start: float, end: float) -> F64:
        return np.concatenate([unrolled(each.path, start, end)[0] for each in self.passes])

    @property
    def performance(self) -> Performance:
        return Performance(self.pad, self.take)


def _step_times(take: Take) -> F64:
    corners = take_key_times(take)
    steps = min(math.ceil(take.duration * _core.STEP_RATE - 1e-6), MOST_STEPS)
    return np.union1d(corners, np.linspace(corners[0], corners[-1], steps + 1))


def _runs(count: int, pipeline: Pipeline) -> list[slice]:
    state = pipeline.state
    step = 1 + NUMBERS_AT_ONCE // (state.keys.count + sum(array.size for array in channels(state.model.rest)))
    return [slice(first, first + step) for first in range(0, count, step)]
