"""Changing the timing of part of a take, with the joins eased. Times are on the take's own axis."""

from collections.abc import Callable, Sequence

import numpy as np

from morphpose._animation.take import Take, rebuilt
from morphpose._animation.timing import eased
from morphpose._base.arrays import F64

Span = tuple[float, float]

EASE = 0.12  # the most seconds, on each side of a join, that are spent on easing
EASE_SAMPLES = 9


def eased_warp(take: Take, times: Sequence[float], new_times: Sequence[float]) -> Take:
    """As `Take.warp`, but the speed changes gradually at each moment that isn't one of the take's ends."""
    first, last = take.times[[0, -1]]
    corners = np.column_stack([times, new_times])
    before = corners[0] - (times[0] - first), *corners[:-1]
    after = *corners[1:], corners[-1] + (last - times[-1])
    along, knots = np.linspace(0, 1, EASE_SAMPLES)[:, None], []
    for previous, corner, following in zip(before, corners, after, strict=True):
        arriving, leaving = corner - previous, following - corner
        radius = min(EASE, 0.4 * arriving[1], 0.4 * leaving[1])
        if radius > 1e-6:  # the corner is replaced by a parabola that is tangent to both sides
            knots += [
                *corner
                + radius * (along**2 * leaving / leaving[1] - (1 - along) ** 2 * arriving / arriving[1])
            ]
        else:
            knots.append(corner)
    old, new = np.transpose(knots)
    return take.warp(np.maximum.accumulate(old), new)


def held(take: Take, time: float, seconds: float) -> Take:
    """Stop at a moment, which makes the take `seconds` longer."""
    return eased_warp(take, [time, time], [time, time + seconds])


def with_speed(take: Take, span: Span, speed: float) -> Take:
    return eased_warp(take, span, [span[0], span[0] + (span[1] - span[0]) / speed])


def cut(take: Take, span: Span) -> Take:
    """Leave out a span. The cursor bridges the gap around the join, and a gait keeps its stride."""
    (start, end), (first, last) = span, take.times[[0, -1]]
    if start <= first and end >= last:
        raise ValueError("That span is the whole take")
    if start <= first or end >= last:
        return take.trim(end, last) if start <= first else take.trim(first, start)
    join = np.linspace(max(start - EASE, first), min(start + EASE, last - (end - start)), 2 * EASE_SAMPLES)
    times = np.union1d(
        np.append(take.times[take.times < start], take.times[take.times > end] - (end - start)), join
    )
    is_after = times > start
    old_times = np.minimum(times + is_after * (end - start), last)
    shares = eased((times - join[0]) / (join[-1] - join[0])) - is_after
    points = take(old_times) + shares[:, None] * (take(end) - take(start))
    phases = None
    if take.phases is not None:
        skipped = np.diff(np.interp(span, take.times, take.phases))
        phases = np.interp(old_times, take.times, take.phases) - is_after * skipped
    layers = [(cut(other, span), names) for other, names in take.layers]
    return rebuilt(take, points=points, times=times, phases=phases, layers=layers)


def overwritten(take: Take, span: Span, path: Callable[[F64], F64], rate: float) -> Take:
    """Replace a span with a `path` of the seconds since its start, which fades in and out within the span."""
    (start, end), (first, last) = span, take.times[[0, -1]]
    inside = np.linspace(start, end, 2 * int((end - start) * rate / 2) + 3)  # with one in the middle
    times = np.union1d(take.times[(take.times < start) | (take.times > end)], inside)
    fade = min(2 * EASE, (end - start) / 2)
    shares = eased((times - start) / fade + (start <= first)) * eased((end - times) / fade + (end >= last))
    # The take's last sample may be at the time of a jump back to its start, so it isn't called there.
    old = np.vstack([take(times[:-1]), take.points[-1]])
    phases = None if take.phases is None else np.interp(times, take.times, take.phases)
    return rebuilt(
        take, points=old + shares[:, None] * (path(times - start) - old), times=times, phases=phases
    )
