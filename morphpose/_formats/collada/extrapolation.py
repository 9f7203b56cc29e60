"""Continuing a curve before its first key and after its last, by adding keys to it."""

import math
from typing import NamedTuple

import numpy as np

from morphpose._base.arrays import F64
from morphpose._formats.collada.curves import Curve
from morphpose._formats.collada.sampling import COST_OF_A_SAMPLE
from morphpose._formats.common.budget import Budget


class Segments(NamedTuple):
    """Pieces of a curve that each have their own two ends, so that they can be moved and reversed."""

    times: F64  # (S, 2)
    points: F64  # (S, 4, W, 2): Bézier control points, as (fraction of the duration, value)


def extrapolated(curve: Curve, start: float, end: float, budget: Budget) -> Curve:
    """The curve with the keys that its `behaviors` add to it, as far as `start` and `end`."""
    distances = curve.times[0] - start, end - curve.times[-1]
    sides = [side for side in (0, 1) if curve.behaviors[side] != "CONSTANT" and distances[side] > 0]
    if not sides or curve.times[0] == curve.times[-1]:
        return curve
    own = _segments(curve)
    added = {side: _beyond(own, side, curve.behaviors[side], distances[side], budget) for side in sides}
    pieces = [piece for piece in (added.get(0), own, added.get(1)) if piece]
    return _joined(Segments(*map(np.concatenate, zip(*pieces, strict=True))), curve.handles is not None)


def _lines(times: F64, first: F64, last: F64) -> Segments:
    """Straight segments from the values `first` (S, W) to `last`."""
    fractions = np.linspace(0, 1, 4)[:, None]
    values = first[:, None] * (1 - fractions) + last[:, None] * fractions
    return Segments(times, np.stack(np.broadcast_arrays(fractions, values), axis=-1))


def _segments(curve: Curve) -> Segments:
    """A step becomes a level line. One more segment, of no duration, has the last key's value."""
    times, values, is_level = curve.times, curve.values, np.append(curve.steps, True)
    ends = np.where(is_level[:, None], values, np.roll(values, -1, axis=0))
    segments = _lines(np.column_stack([times, np.append(times[1:], times[-1])]), values, ends)
    if curve.handles is not None:
        segments.points[~is_level, 1:3] = curve.handles.swapaxes(0, 1)[~curve.steps]
    return segments


def _beyond(own: Segments, side: int, behavior: str, distance: float, budget: Budget) -> Segments:
    """The segments that cover `distance` seconds before the curve, if `side` is 0, or after it."""
    ends, values = own.times[[0, -1], [0, 1]], own.points[[0, -1], [0, 3], :, 1]
    if behavior == "GRADIENT":
        segment = np.flatnonzero(np.diff(own.times))[-side]
        run, rise = np.diff(own.points[segment, 2 * side : 2 * side + 2], axis=0)[0].T
        slope = np.divide(rise, run * np.diff(own.times[segment]), np.zeros_like(rise), where=run > 0)
        offsets = np.array([side - 1, side]) * distance
        first, last = values[side] + offsets[:, None, None] * slope
        return _lines(ends[side] + offsets[None], first, last)
    count = math.ceil(min(distance / (ends[1] - ends[0]) - 1e-9, 1e12))
    budget.spend(animation_values=COST_OF_A_SAMPLE * count * own.points[:, 0, :, 0].size)
    repeats = np.arange(count) + 1 if side else np.arange(-count, 0)
    times, points = (np.repeat(array[None], count, axis=0) for array in own)
    if behavior == "OSCILLATE":
        odd = repeats % 2 == 1
        times[odd] = ends.sum() - own.times[::-1, ::-1]
        points[odd] = own.points[::-1, ::-1] * (-1, 1) + (1, 0)
    elif behavior == "CYCLE_RELATIVE":
        points[..., 1] += repeats[:, None, None, None] * (values[1] - values[0])
    times += repeats[:, None, None] * (ends[1] - ends[0])
    return Segments(times.reshape(-1, 2), points.reshape(-1, *own.points.shape[1:]))


def _joined(segments: Segments, is_curved: bool) -> Curve:
    """Two keys at one time make a jump, where a segment doesn't begin as the one before it ended."""
    times = np.maximum.accumulate(np.append(segments.times[:, 0], segments.times[-1, 1]))
    starts, ends = segments.points[:, 0, :, 1], segments.points[:, 3, :, 1]
    is_used = np.diff(times) > 0
    jumps = ~np.isclose(ends[is_used], np.vstack([starts[is_used][1:], ends[-1:]]), 1e-9, 0).all(axis=1)
    kept = np.column_stack([np.ones_like(jumps), jumps]).ravel()
    key_times = np.column_stack([times[:-1], times[1:]])[is_used].ravel()[kept]
    values = np.stack([starts, ends], axis=1)[is_used].reshape(len(kept), -1)[kept]
    handles = segments.points[is_used, 1:3].repeat(2, axis=0)[kept].swapaxes(0, 1) if is_curved else None
    return Curve(
        np.append(key_times, times[-1]), np.vstack([values, ends[-1:]]), np.zeros(len(values), bool), handles
    )
