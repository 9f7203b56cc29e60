"""Curves through key poses: cubic splines, and a user's scheme on a pad whose one axis is time.

A spline is stored as ordinary "cubic" tracks, so it is sampled, edited, saved and exported as glTF's own are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from morphpose import _core
from morphpose._animation.blend import blend
from morphpose._animation.frame_rate import rate_of_keys
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose
from morphpose._animation.sampler import Sampler
from morphpose._animation.tracks import Channel, Track, continuous_signs, values_of
from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F64, finite
from morphpose._base.immutable import immutable
from morphpose._base.rotation_forms import from_axis_angle, in_form
from morphpose._base.transforms import inverse, multiply

TimeScheme = Callable[[F64], Callable[[F64], Any]]
CurveName = Literal["linear", "cubic", "monotone"]
Curve = CurveName | TimeScheme

# A "cubic" track blends the components of quaternions, which strays from a steady turn if the turn is wide.
# So a gap that turns by more than this many radians gets further keys, up to MOST_PIECES in all.
WIDEST_TURN, MOST_PIECES = 0.35, 64
DIFFERENCE_STEP = 1e-5  # of a gap, to find the slope at such a key
WEIGHTS_AT_ONCE = 2**20


def check_curve(curve: object) -> None:
    if not callable(curve):
        check_choice(curve, "curve", get_args(CurveName))


def spline_through(keys: Pose, times: F64, *, is_monotone: bool) -> Keyframes:
    """Keyframes through two poses or more (K,), with a track for each value that moves."""
    tracks: list[Track] = []
    for channel in get_args(Channel):
        values = values_of(keys, channel)
        moving = np.flatnonzero((values != values[0]).any(axis=(0, 2)))
        fit = _rotation_keys if channel == "rotation" else _plain_keys
        curves = zip(moving.tolist(), fit(times, values[:, moving], is_monotone), strict=True)
        tracks += [Track(channel, index, *curve, "cubic") for index, curve in curves]
    return Keyframes(keys[0], tuple(tracks), rate_of_keys(times))


def _slopes(times: F64, changes: F64, is_monotone: bool) -> F64:
    """The slopes (K, C, W) of curves that change by this much in each gap."""
    gaps = np.diff(times)
    rates = changes.reshape(len(gaps), changes[0].size) / gaps[:, None]
    slopes = _core.spline_slopes(gaps, rates, is_monotone)[0]
    return finite(slopes, "the slopes between the keys", "K", "C").reshape(len(times), *changes.shape[1:])


def _hermite_keys(values: F64, slopes: F64) -> F64:
    return np.stack([slopes, values, slopes], axis=1)


def _plain_keys(times: F64, values: F64, is_monotone: bool) -> Iterator[tuple[F64, F64]]:
    slopes = _slopes(times, np.diff(values, axis=0), is_monotone)
    return ((times, _hermite_keys(values[:, curve], slopes[:, curve])) for curve in range(values.shape[1]))


def _rotation_keys(times: F64, quaternions: F64, is_monotone: bool) -> Iterator[tuple[F64, F64]]:
    """The spline is fitted to the turns from key to key, so a joint may go round any number of times."""
    quaternions = continuous_signs(quaternions)
    turns = in_form(multiply(inverse(quaternions[:-1]), quaternions[1:]), "axis-angle")
    velocities = _slopes(times, turns, is_monotone)
    for joint in range(quaternions.shape[1]):
        yield _RotationCurve(times, quaternions[:, joint], turns[:, joint], velocities[:, joint]).keys()


@immutable
class _RotationCurve:
    """One joint's spline. About a fixed axis, its angle is exactly the spline of the keys' angles."""

    times: F64  # (K,)
    quaternions: F64  # (K, 4)
    turns: F64  # (K − 1, 3) rotation vectors from each key to the next, in the joint's frame
    velocities: F64  # (K, 3) radians a second at each key, in the joint's frame

    def keys(self) -> tuple[F64, F64]:
        """The times and values of a "cubic" track."""
        slopes = multiply(self.quaternions, np.pad(self.velocities / 2, ((0, 0), (0, 1))))
        given, seconds = _hermite_keys(self.quaternions, slopes), np.diff(self.times)
        speeds = np.linalg.norm(self.velocities, axis=1)
        widths = np.maximum(np.linalg.norm(self.turns, axis=1), seconds * np.maximum(speeds[:-1], speeds[1:]))
        pieces = np.ceil(widths / WIDEST_TURN).clip(1, MOST_PIECES).astype(int)
        gaps = np.repeat(np.arange(len(pieces)), pieces - 1)  # that of each further key
        if not gaps.size:
            return self.times, given
        fractions = (1 + np.arange(len(gaps)) - np.searchsorted(gaps, gaps)) / pieces[gaps]
        before, at, after = (self._at(gaps, fractions + side * DIFFERENCE_STEP) for side in (-1, 0, 1))
        further = _hermite_keys(at, (after - before) / (2 * DIFFERENCE_STEP * seconds[gaps, None]))
        times = np.insert(self.times, gaps + 1, self.times[gaps] + fractions * seconds[gaps])
        return times, np.insert(given, gaps + 1, further, axis=0)

    def _at(self, gaps: Any, fractions: F64) -> F64:
        """The steady turn across each gap, and then the cubic correction that gives its ends their speeds."""
        done, turns, seconds = fractions[:, None], self.turns[gaps], np.diff(self.times)[gaps, None]
        leaving, arriving = (seconds * self.velocities[key] - turns for key in (gaps, gaps + 1))
        correction = done * (1 - done) * ((1 - done) * leaving - done * arriving)
        steady = multiply(self.quaternions[gaps], from_axis_angle(np, done * turns))
        return multiply(steady, from_axis_angle(np, correction))


@immutable
class SchemeCurve(Sampler):
    """Blends key poses (K,) by a scheme whose sites are their times. It stands still outside them."""

    keys: Pose
    times: F64
    scheme: TimeScheme

    def __call__(self, times: F64) -> Pose:
        points = times.clip(self.times[0], self.times[-1])[:, None]
        runs = np.array_split(points, 1 + len(points) * len(self.keys) // WEIGHTS_AT_ONCE)
        return Pose.concatenate(map(self._blended, runs))

    def _blended(self, points: F64) -> Pose:
        if not len(points):
            return self.keys[:0]
        return blend(
            self.keys, finite(self._weigh(points), "the curve's weights", len(points), len(self.keys))
        )

    @cached_property
    def _weigh(self) -> Callable[[F64], Any]:
        weigh = self.scheme(self.times[:, None].copy())
        if not callable(weigh):
            raise TypeError(
                f"a curve must return a function from points to weights, not {type(weigh).__name__}"
            )
        return weigh

    def key_times(self, start: float, end: float) -> F64:
        return self.times

    @cached_property
    def frame_rate(self) -> float:
        return rate_of_keys(self.times)

    def __reduce__(self) -> tuple[object, ...]:
        return SchemeCurve, (self.keys, self.times, self.scheme)  # a fitted scheme may not pickle
