"""The samplers behind `Clip.trim`, `retime`, `warp`, `looped` and `layer`."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from morphpose._animation.blend import blend_layers
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose, channels, unchecked_pose
from morphpose._animation.sampler import Performance, Sampler, Span
from morphpose._animation.splicing import spliced, straight_tracks
from morphpose._animation.take import Take, laps_between, unrolled
from morphpose._animation.time_warp import TimeWarp
from morphpose._animation.tracks import Track, values_of
from morphpose._base.arrays import F64, I32
from morphpose._base.immutable import immutable
from morphpose._base.transforms import about_axis, inverse, multiply

CURSOR_STEPS = 8  # samples of the cursor's path during a fade, for the overlay


@immutable
class SpanEdit(Sampler):
    """The base of the samplers that wrap a single span."""

    span: Span

    @property
    def sources(self) -> tuple[Sampler, ...]:
        return (self.span.sampler,)


@immutable
class Trimmed(SpanEdit):
    """Holds its first pose before the span, and its last pose after it."""

    def __call__(self, times: F64) -> Pose:
        return self.span.sampler(times.clip(self.span.start, self.span.end))

    def key_times(self, start: float, end: float) -> F64:
        return self.span.key_times

    def root_rates(self, times: F64) -> F64 | None:
        rates = self.span.sampler.root_rates(times)
        return (
            None
            if rates is None
            else rates * ((times >= self.span.start) & (times <= self.span.end))[:, None]
        )

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        if self.span.start <= start and end <= self.span.end:
            return self.span.sampler.exact_tracks(start, end)
        return spliced([self.span], [0.0])

    @property
    def performance(self) -> Performance | None:
        return performance_of(self.span)


@immutable
class Retimed(SpanEdit):
    """Plays a span `speed` times as fast, from the same start."""

    speed: float

    @property
    def end(self) -> float:
        return self.span.start + self.span.duration / self.speed

    def __call__(self, times: F64) -> Pose:
        return self.span.sampler(self._to_source_times(times))

    def root_rates(self, times: F64) -> F64 | None:
        rates = self.span.sampler.root_rates(self._to_source_times(times))
        return None if rates is None else rates * self.speed

    def _to_source_times(self, times: F64) -> F64:
        """The end maps to the span's exact end, since rounding could miss a step key there."""
        origin = self.span.start
        return np.where(times == self.end, self.span.end, origin + (times - origin) * self.speed)

    def _source_span(self, start: float, end: float) -> Span:
        return Span(self.span.sampler, *self._to_source_times(np.array([start, end])).tolist())

    def _from_source_times(self, times: F64) -> F64:
        return self.span.start + (times - self.span.start) / self.speed

    def key_times(self, start: float, end: float) -> F64:
        return self._from_source_times(self._source_span(start, end).key_times[1:-1])

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        slopes = np.array([[self.speed], [1], [self.speed]])
        tracks = self._source_span(start, end).exact_tracks
        return tracks and tuple(
            replace(
                track,
                times=self._from_source_times(track.times),
                values=track.values * slopes if track.interpolation == "cubic" else track.values,
            )
            for track in tracks
        )

    @property
    def performance(self) -> Performance | None:
        if (performance := performance_of(self.span)) is None:
            return None
        return replace(
            performance,
            take=take_through(self._from_source_times(performance.take.times), performance.take.points),
        )


@immutable
class Warped(SpanEdit):
    warp: TimeWarp

    @cached_property
    def start(self) -> float:
        return float(self.warp.earliest(self.span.start))

    @cached_property
    def end(self) -> float:
        return float(self.warp.latest(self.span.end))

    def __call__(self, times: F64) -> Pose:
        return self.span.sampler(self._to_source_times(times))

    def _to_source_times(self, times: F64) -> F64:
        """The ends map to the span's exact ends, since rounding could miss a step key there."""
        ends = [times == self.start, times == self.end]
        return np.select(ends, [self.span.start, self.span.end], self.warp.to_old(times))

    def _source_span(self, start: float, end: float) -> Span:
        return Span(self.span.sampler, *self._to_source_times(np.array([start, end])).tolist())

    def root_rates(self, times: F64) -> F64 | None:
        rates = self.span.sampler.root_rates(self._to_source_times(times))
        return None if rates is None else rates * self.warp.speeds(times)[:, None]

    def key_times(self, start: float, end: float) -> F64:
        return np.append(self.warp.new, self.warp.latest(self._source_span(start, end).key_times[1:-1]))

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        """Linear and stepped tracks stay exact, if each gets a key at every moment of the warp."""
        span, (old, new) = self._source_span(start, end), self.warp
        if (tracks := straight_tracks(span)) is None:
            return None
        moments = Keyframes(span.ends[0], tuple(tracks))(old)
        warped = []
        for track in tracks:
            times = np.append(self.warp.earliest(track.times), new)
            values = np.vstack([track.values, values_of(moments, track.channel)[:, track.index]])
            order = np.argsort(times, kind="stable")
            warped.append(replace(track, times=times[order], values=values[order]))
        return tuple(warped)

    @property
    def performance(self) -> Performance | None:
        performance = performance_of(self.span)
        return performance and replace(performance, take=performance.take.warp(*self.warp))


@immutable
class Looped(SpanEdit):
    """Repeats a span. The difference between its last and first poses is eased in over the final `fade`."""

    fade: float

    def __call__(self, times: F64) -> Pose:
        within = within_span(times, self.span.start, self.span.end, repeats=True)
        poses = self.span.sampler(within)
        return self._with_seam_closed(poses, self._fade_weights(within)) if self.fade else poses

    def root_rates(self, times: F64) -> F64 | None:
        return self.span.sampler.root_rates(within_span(times, self.span.start, self.span.end, repeats=True))

    def _fade_weights(self, times: F64) -> F64:
        return eased(1 + (times - self.span.end) / self.fade)

    @cached_property
    def _seam(self) -> list[F64]:
        """The difference from the last pose to the first, for each channel."""
        ends = channels(self.span.ends)
        differences = [first - last for first, last in ends]
        rotation = multiply(ends[1][0], inverse(ends[1][1]))
        differences[1] = np.where(rotation[:, 3:] < 0, -rotation, rotation)
        return differences

    def _with_seam_closed(self, poses: Pose, weights: F64) -> Pose:
        fading = weights > 0
        translation, rotation, scale, morphs = (array.copy() for array in channels(poses))
        translation_gap, rotation_gap, scale_gap, morph_gap = self._seam
        weight = weights[fading, None]
        angles = 2 * np.arctan2(np.linalg.norm(rotation_gap[:, :3], axis=1), rotation_gap[:, 3])
        rotation[fading] = multiply(about_axis(rotation_gap[:, :3], weight * angles), rotation[fading])
        translation[fading] += weight[..., None] * translation_gap
        scale[fading] += weight[..., None] * scale_gap
        morphs[fading] += weight * morph_gap
        return unchecked_pose(poses.rig, translation, rotation, scale, morphs)

    def _laps(self, start: float, end: float) -> F64:
        return laps_between(start - self.span.start, end - self.span.start, self.span.duration, self._corners)

    @cached_property
    def _corners(self) -> F64:
        return np.append(self.span.key_times, self.span.end - self.fade)

    def key_times(self, start: float, end: float) -> F64:
        return (self._laps(start, end)[:, None] + self._corners).ravel()

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        if self.fade:
            return None
        laps = self._laps(start, end)
        return spliced([self.span] * len(laps), laps.tolist())

    @property
    def performance(self) -> Performance | None:
        if (performance := performance_of(self.span)) is None:
            return None
        times = np.union1d(
            performance.take.times, np.linspace(self.span.end - self.fade, self.span.end, CURSOR_STEPS)
        )
        points = performance.take(times)
        if self.fade:
            points += self._fade_weights(times)[:, None] * (points[0] - points[-1])
        return replace(performance, take=Take(points, times, loop=0))


@immutable
class Layered(Sampler):
    """Plays `base`, with some nodes and morphs taken from `over`. The two spans start together."""

    base: Span
    over: Span
    nodes: I32  # the nodes that are taken from `over`
    morphs: I32

    @property
    def _shift(self) -> float:
        return self.base.start - self.over.start

    def _over(self, start: float, end: float) -> Span:
        return Span(self.over.sampler, start - self._shift, end - self._shift)

    def __call__(self, times: F64) -> Pose:
        layers = self.base.sampler(times), self.over.sampler(times - self._shift)
        if not times.size:
            return layers[0]
        rig = layers[0].rig
        taken = np.zeros(len(rig.names) + len(rig.morph_names))
        taken[self.nodes] = taken[len(rig.names) + self.morphs] = 1
        return blend_layers(layers, np.full((len(times), 2), 0.5), "matrix", np.array([1 - taken, taken]))

    def root_rates(self, times: F64) -> F64 | None:
        return self.base.sampler.root_rates(times)

    def key_times(self, start: float, end: float) -> F64:
        later = self._over(start, end).key_times[1:-1] + self._shift
        return np.append(self.base.sampler.key_times(start, end), later)

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        base, over = self.base.sampler.exact_tracks(start, end), self._over(start, end).exact_tracks
        if base is None or over is None:
            return None

        def is_taken(track: Track) -> bool:
            return track.index in (self.morphs if track.channel == "morphs" else self.nodes)

        return (
            *(track for track in base if not is_taken(track)),
            *(replace(track, times=track.times + self._shift) for track in over if is_taken(track)),
        )

    @property
    def performance(self) -> Performance | None:
        return performance_of(self.base) or performance_of(self.over, self._shift)

    @property
    def sources(self) -> tuple[Sampler, ...]:
        return self.base.sampler, self.over.sampler


def within_span(times: F64, start: float, end: float, *, repeats: bool) -> F64:
    """Times outside a span go to its nearer end; or if it repeats, to the same moment of its first lap."""
    clipped = times.clip(start, end)
    return np.where(clipped == times, times, start + (times - start) % (end - start)) if repeats else clipped


def eased(fractions: F64) -> F64:
    """Smoothstep, clamped to [0, 1]."""
    within: F64 = fractions.clip(0, 1)
    return within * within * (3 - 2 * within)


def performance_of(span: Span, shift: float = 0) -> Performance | None:
    """The performance behind a span, cut to that span and delayed by `shift` seconds."""
    if (performance := span.sampler.performance) is None:
        return None
    times, points = unrolled(performance.take, span.start, span.end)
    return Performance(performance.pad, take_through(times + shift, points))


def take_through(times: F64, points: F64) -> Take:
    """A take from times that may repeat, or be out of order."""
    distinct, firsts = np.unique(times, return_index=True)
    return Take(points[firsts], distinct, loop=None)
