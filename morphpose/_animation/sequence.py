"""The sampler behind `Clip.then`: any number of spans, one after another."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from morphpose._animation.blend import blend_layers
from morphpose._animation.pose import Pose, channels, unchecked_pose
from morphpose._animation.sampler import Performance, Sampler, Span
from morphpose._animation.splicing import spliced
from morphpose._animation.timing import CURSOR_STEPS, eased, performance_of, take_through
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64
from morphpose._base.immutable import immutable


@immutable
class ClipSequence(Sampler):
    """Plays spans in turn, each fading in over the end of those before it. The first keeps its time axis."""

    spans: tuple[Span, ...]
    fades: tuple[float, ...]  # seconds, for each span; the first is 0

    @staticmethod
    def joining(first: Span, second: Span, fade: float) -> ClipSequence:
        """Join two spans. Nested sequences are flattened, so that a long one takes no longer to sample."""
        before, after = _as_sequence(first), _as_sequence(second)
        # Spans that overlap the fade must be blended with each other first.
        if (after.starts[1:] < second.start + fade).any():
            after = ClipSequence((second,), (0.0,))
        return ClipSequence(before.spans + after.spans, (*before.fades, fade, *after.fades[1:]))

    @cached_property
    def _ends(self) -> F64:
        later = zip(self.spans[1:], self.fades[1:], strict=True)
        ends = accumulate(
            later, lambda end, step: end - step[1] + step[0].duration, initial=self.spans[0].end
        )
        return np.maximum.accumulate(list(ends))

    @cached_property
    def starts(self) -> F64:
        return np.append(self.spans[0].start, self._ends[:-1] - self.fades[1:])

    @cached_property
    def _shifts(self) -> F64:
        """For each span, the offset from its own time axis to the sequence's."""
        return self.starts - [span.start for span in self.spans]

    @property
    def end(self) -> float:
        return float(self._ends[-1])

    def __call__(self, times: F64) -> Pose:
        if not times.size:
            return self.spans[0].sampler(times)
        order = np.argsort(times, kind="stable")
        sorted_times = times[order]
        # Each span is sampled from where it starts to fade in, to where the next one has taken over.
        lasts = np.append(np.searchsorted(sorted_times, self._ends[:-1]), len(times))
        fade_ends = np.append(0, lasts[:-1])  # the row at which each span has fully faded in
        firsts = np.append(0, np.searchsorted(sorted_times, self.starts[1:], "right").clip(max=fade_ends[1:]))
        arrays: list[F64] = []
        for index in np.flatnonzero(firsts < lasts).tolist():
            rows, fading = order[firsts[index] : lasts[index]], fade_ends[index] - firsts[index]
            poses = self._span_poses(index, times[rows])
            arrays = arrays or [np.empty((len(times), *values.shape[1:])) for values in channels(poses)]
            if fading:
                earlier = unchecked_pose(poses.rig, *(array[rows[:fading]] for array in arrays))
                fade_in = self._fade_weights(index, times[rows[:fading]])
                weights = np.column_stack([1 - fade_in, fade_in])
                blended = blend_layers([earlier, poses[:fading]], weights, "geodesic")
                poses = Pose.concatenate([blended, poses[fading:]])
            for array, values in zip(arrays, channels(poses), strict=True):
                array[rows] = values
        return unchecked_pose(poses.rig, *arrays)

    def _span_poses(self, index: int, times: F64) -> Pose:
        """Sample one span. Its ends map to exact times, since rounding could put a time past a jump there."""
        span = self.spans[index]
        shifted = np.where(times == self.starts[index], span.start, times - self._shifts[index])
        return span.sampler(np.where(times == self._ends[index], span.end, shifted))

    def _fade_weights(self, index: int, times: F64) -> F64:
        """The weight of a span as it fades in, from 0 to 1."""
        late, fade = times - self._ends[index - 1], self.fades[index]
        return eased(1 + late / fade) if fade else (late >= 0).astype(np.float64)

    def root_rates(self, times: F64) -> F64 | None:
        total = None
        for index, (span, start) in enumerate(zip(self.spans, self.starts, strict=True)):
            rows = np.flatnonzero((times >= start) & (times <= self._ends[index]))
            rates = span.sampler.root_rates(times[rows] - self._shifts[index])
            if total is None and rates is None:
                continue
            total = np.zeros((len(times), 3)) if total is None else total
            fade_in = self._fade_weights(index, times[rows])[:, None] if index else 1.0
            total[rows] += fade_in * ((0 if rates is None else rates) - total[rows])
        return total

    def key_times(self, start: float, end: float) -> F64:
        known = {span: span.key_times for span in set(self.spans)}
        return np.concatenate(
            [known[span] + shift for span, shift in zip(self.spans, self._shifts, strict=True)]
        )

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        if any(self.fades):
            return None
        first, *middle, last = self.spans
        first = replace(first, start=min(start, first.start))
        last = replace(last, end=end - self._shifts[-1]) if end > self.end else last
        return spliced([first, *middle, last], self._shifts.tolist())

    @property
    def performance(self) -> Performance | None:
        """The joined cursor path of the spans that share the first pad. In other spans the cursor waits."""
        found = enumerate(map(performance_of, self.spans, self._shifts.tolist()))
        if not (performed := {index: performance for index, performance in found if performance}):
            return None
        first = next(iter(performed.values()))
        takes = {
            index: performance.take
            for index, performance in performed.items()
            if np.array_equal(performance.pad.sites, first.pad.sites)
        }
        later = np.array(list(takes)[1:], int)
        fading = np.linspace(self.starts[later], self._ends[later - 1], CURSOR_STEPS)
        corners = [*(take.times for take in takes.values()), *fading, np.nextafter(fading[0], -np.inf)]
        times = np.unique(np.concatenate(corners))
        points = first.take(times)
        for index in later.tolist():
            rows = slice(np.searchsorted(times, self.starts[index]), None)
            points[rows] += self._fade_weights(index, times[rows])[:, None] * (
                takes[index](times[rows]) - points[rows]
            )
        return replace(first, take=take_through(times, points))

    @property
    def sources(self) -> tuple[Sampler, ...]:
        return tuple(span.sampler for span in self.spans)


def _as_sequence(span: Span) -> ClipSequence:
    sampler = span.sampler
    if isinstance(sampler, ClipSequence) and (span.start, span.end) == (sampler.spans[0].start, sampler.end):
        return sampler
    return ClipSequence((span,), (0.0,))
