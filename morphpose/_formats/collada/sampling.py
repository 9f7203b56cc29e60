"""Sampling curves densely enough for linear interpolation to follow them."""

from collections.abc import Callable, Sequence

import numpy as np

from morphpose._animation.tracks import Interpolation
from morphpose._base.arrays import F64, unit
from morphpose._formats.collada.curves import Curve
from morphpose._formats.common.budget import Budget

TOLERANCE = 1e-4  # as a fraction of a channel's largest value
JUMP_FRACTION = 1e-4  # a step in a linear track takes this fraction of the interval before it
MAX_PIECES = 256  # per interval, in one pass; enough for any curve that doesn't spin many times
PASSES = 3
COST_OF_A_SAMPLE = 20  # in values, for a Budget

# Times (N,) → an array (N, width) for each channel. One of width 4 holds quaternions.
Sampler = Callable[[F64], Sequence[F64]]


def key_times(curves: Sequence[Curve], budget: Budget) -> tuple[F64, F64, Interpolation]:
    """Return the times to sample `curves` at, those that come just before a jump, and the interpolation.

    A key just before a jump lets a linear track jump too.
    """
    budget.spend(animation_values=sum(curve.values.size for curve in curves))
    times = np.unique(np.concatenate([curve.times for curve in curves]))
    if all(curve.steps.all() and np.diff(curve.times).all() for curve in curves):
        return times, np.empty(0), "step"
    jumps = [curve.times[1:][curve.steps | (np.diff(curve.times) == 0)] for curve in curves]
    indices = np.searchsorted(times, np.unique(np.concatenate(jumps)))
    gaps = np.diff(times, prepend=times[0] - 1)[indices]
    before_jumps = times[indices] - JUMP_FRACTION * gaps
    return np.union1d(times, before_jumps), before_jumps, "linear"


def subdivided(keys: F64, times: F64, pieces: F64, budget: Budget) -> F64:
    """Split each interval of `times` into at least its number of equal `pieces`. `times` includes `keys`."""
    counts = np.ceil(np.minimum(pieces, 1e12)).clip(1)
    # Two keys with a huge spin between them could ask for any number of samples. So samples beyond
    # MAX_PIECES in one gap, which no ordinary curve needs, have a low limit of their own.
    segments = np.searchsorted(keys, times[:-1], side="right")
    before, after = (
        (np.bincount(segments, weights) - MAX_PIECES).clip(0).sum() for weights in (None, counts)
    )
    budget.spend(
        animation_values=COST_OF_A_SAMPLE * int(counts.sum() - len(counts)),
        samples_of_spins=int(after - before),
    )
    starts = np.append(0, np.cumsum(counts))
    return np.unique(np.interp(np.arange(starts[-1] + 1), starts, times))


def refined(sample: Sampler, keys: F64, times: F64, before_jumps: F64, budget: Budget) -> F64:
    """Add to `times` wherever linear interpolation is too far from `sample`, except across a jump."""
    for _ in range(PASSES):
        probes = np.interp(np.arange(4 * len(times) - 3) / 4, np.arange(len(times)), times)
        excess = np.max([_relative_errors(values) for values in sample(probes)], axis=0)
        excess[np.isin(times[:-1], before_jumps)] = 0
        if (excess <= 1).all():
            break
        # The error of a chord falls with the square of its length.
        pieces = np.where(excess > 1, np.sqrt(2 * excess), 1).clip(1, MAX_PIECES)
        times = subdivided(keys, times, pieces, budget)
    return times


def _relative_errors(values: F64) -> F64:
    """Each interval's worst error as a multiple of the tolerance, from values at its ends and quarters."""
    start, end = values[:-1:4], values[4::4]
    middle = _halfway(start, end)
    errors = np.zeros(len(start))
    for quarter, straight in enumerate([_halfway(start, middle), middle, _halfway(middle, end)], 1):
        errors = np.maximum(
            errors, abs(_same_hemisphere(values[quarter::4], straight) - straight).max(axis=1)
        )
    return errors / (TOLERANCE * max(float(abs(values).max()), 1e-9))


def _same_hemisphere(values: F64, reference: F64) -> F64:
    if values.shape[1] != 4:
        return values
    return np.where((values * reference).sum(axis=1, keepdims=True) < 0, -values, values)


def _halfway(a: F64, b: F64) -> F64:
    return unit(a + _same_hemisphere(b, a)) if a.shape[1] == 4 else (a + b) / 2
