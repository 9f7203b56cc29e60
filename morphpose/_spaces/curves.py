"""Compiling a clip into piecewise polynomials, which the runtime samples at one cost whatever the clip is.

Linear and stepped tracks become polynomials of degree 1, and eased ones of degree 3, exactly. Anything else
is fitted with cubics, on segments that are halved until they are within `TOLERANCE`. `mp_curves`, in
csrc/runtime/internal.h, describes the result.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation import baking
from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose
from morphpose._animation.rig import sizes_of
from morphpose._animation.splicing import STRAIGHT
from morphpose._animation.tracks import Track, by_target, channel_columns, flat_poses
from morphpose._base.arrays import F64, I32, U8, rounded_up, unit
from morphpose._base.errors import warn
from morphpose._base.immutable import immutable
from morphpose._base.tables import Item, table

TOLERANCE = 4e-9  # of the clip's longest translation, and of any other value's size or 1
# Halving a smooth segment cuts its error about 16 times. If it falls by less than this, the segment has
# a corner, as a root path has many. Those would take far too many knots, so they get a wider tolerance.
SMOOTH_GAIN, CORNER_TOLERANCE = 6, 1e-6
SHORTEST_SEGMENT = 2**-30  # of the clip; a change that is faster than this is taken to be a jump
MOST_NUMBERS = 2**20  # in a group's poses at its knots; segments are not halved past this, nor times merged
NUMBERS_AT_ONCE = 2**19  # in the poses that are sampled together
# Where a segment is sampled. A cubic passes through every other one of these, and the rest measure its error.
FRACTIONS = np.linspace(0, 1, 7)
POWERS = FRACTIONS[:, None] ** np.arange(1, 4)
TO_CUBIC = np.linalg.inv(POWERS[2::2]).astype(np.float64)


class CycleTable(NamedTuple):
    content: U8
    joints: frozenset[int]  # those that rotate


def cycle_table(clip: Clip) -> CycleTable:
    """The runtime's table of a key that is a clip. It leaves out the values that never change."""
    groups = [group for curves in _curves_of(clip) for group in curves.fitted()]
    items = [item for _, group in groups for item in group]
    content = table("cycle", *sizes_of(clip(clip.start).rig), clip.start, clip.duration, len(groups), *items)
    return CycleTable(content, frozenset(joint for joints, _ in groups for joint in joints.tolist()))


def _curves_of(clip: Clip) -> Iterator[_Curves]:
    first, tracks = clip(clip.start), clip._span.exact_tracks
    if tracks is None:
        # An edit could round a time at a jump to either side of it, so the samples keep just inside.
        inset = 64 * np.spacing(max(abs(clip.start), abs(clip.end)))
        yield _Curves.of(clip, baking.initial_times(clip, baking.MOST_KEYS), inset, is_straight=False)
        return
    latest = by_target(tracks).values()
    for group in _grouped(
        [
            track
            for track in latest
            if (track.values != track.values[0]).any() or track.interpolation == "cubic"
        ]
    ):
        knots = _knots_of(group, clip.start, clip.end)
        is_straight = all(track.interpolation in STRAIGHT for track in group)
        yield _Curves.of(Keyframes(first, tuple(group)), knots, 0, is_straight=is_straight)


def _knots_of(tracks: Sequence[Track], start: float, end: float) -> F64:
    return np.unique(np.concatenate([[start, end], *(track.times for track in tracks)]).clip(start, end))


def _grouped(tracks: list[Track]) -> list[list[Track]]:
    """One group is the fastest to sample. But long tracks with unlike times would make it far too large."""
    by_times = defaultdict(list)
    for track in tracks:
        by_times[track.times.tobytes()].append(track)
    times = np.unique(np.frombuffer(b"".join(by_times)))
    merged = len(times) * sum(track.values.shape[-1] for track in tracks)
    is_small = merged <= max(MOST_NUMBERS, 2 * sum(track.values.size for track in tracks))
    return [tracks] if tracks and is_small else list(by_times.values())


@immutable
class _Curves:
    """Some values of a clip, which are smooth between the `knots`."""

    sample: Callable[[F64], Pose]
    first: Pose
    knots: F64
    inset: float  # how far inside a segment its ends are sampled
    is_straight: bool  # known to be linear between the knots
    columns: I32  # of `flat_poses`; none is a rotation's
    joints: I32  # whose rotations are among the values
    sizes: F64  # what an error is relative to, for each column of `flat_poses`

    @staticmethod
    def of(sample: Callable[[F64], Pose], knots: F64, inset: float, *, is_straight: bool) -> _Curves:
        """All the values that change."""
        first = sample(knots[:1])
        translations, rotations, *others = channel_columns(first.rig)
        columns = np.concatenate([channel.ravel() for channel in (translations, *others)])
        joints, sizes = np.arange(len(rotations), dtype=np.int32), abs(flat_poses(first)[0])
        curves = _Curves(sample, first, knots, inset, is_straight, columns, joints, sizes)
        fractions = FRACTIONS[[0, -1]] if is_straight else FRACTIONS
        changes = np.zeros(len(columns) + rotations.size, bool)
        for rows in curves._rows(knots[:-1], knots[1:], fractions):
            changes |= (rows != curves._chosen(first)).any(axis=(0, 1))
            sizes[columns] = np.maximum(sizes[columns], abs(rows[..., : len(columns)]).max(axis=(0, 1)))
        longest = sizes[translations].max(initial=0) or 1.0
        sizes[:] = np.maximum(sizes, 1)
        sizes[translations] = longest
        return curves._only(changes)

    def fitted(self) -> Iterator[tuple[I32, list[Item]]]:
        """The joints and the arrays of an mp_curves for the values that are linear, and for the others."""
        is_curved = np.zeros(len(self.columns) + 4 * len(self.joints), bool)
        if not self.is_straight and is_curved.size:
            for _, offsets in self._offsets(self.knots[:-1], self.knots[1:], FRACTIONS):
                errors = abs(offsets - FRACTIONS[:, None] * offsets[:, -1:]).max(axis=(0, 1))
                is_curved |= errors > TOLERANCE * self._scales
        curved = self._only(is_curved)
        linear = replace(
            self,
            columns=np.setdiff1d(self.columns, curved.columns),
            joints=np.setdiff1d(self.joints, curved.joints),
        )
        if linear.columns.size or linear.joints.size:
            yield linear.joints, linear._arrays(FRACTIONS[[0, -1]], np.ones((1, 1)))
        if is_curved.any():
            yield curved.joints, curved._refined()._arrays(FRACTIONS[::2], TO_CUBIC)

    def _only(self, is_chosen: NDArray[np.bool_]) -> _Curves:
        """Those of the values that have a chosen number."""
        plain, rotations = np.split(is_chosen, [len(self.columns)])
        return replace(
            self, columns=self.columns[plain], joints=self.joints[rotations.reshape(-1, 4).any(axis=1)]
        )

    @property
    def _scales(self) -> F64:
        return np.append(self.sizes[self.columns], np.ones(4 * len(self.joints)))

    def _chosen(self, poses: Pose) -> F64:
        """A row for each pose: the columns, and then the quaternions."""
        rotations = poses.rotation[:, self.joints].reshape(len(poses), -1)
        return np.hstack([flat_poses(poses)[:, self.columns], rotations])

    def _rows(self, starts: F64, ends: F64, fractions: F64) -> Iterator[F64]:
        """For a few segments at a time, the `_chosen` rows at each of the `fractions`; shape (S, F, W)."""
        step = 1 + NUMBERS_AT_ONCE // (len(fractions) * (1 + flat_poses(self.first).size))
        for first in range(0, len(starts), step):
            start, end = starts[first : first + step, None], ends[first : first + step, None]
            latest = np.maximum(np.nextafter(end - self.inset, -np.inf), start)
            times = np.minimum(np.maximum(start + (end - start) * fractions, start + self.inset), latest)
            rows = self._chosen(self.sample(times.ravel()))
            yield rows.reshape(*times.shape, rows.shape[1])

    def _offsets(self, starts: F64, ends: F64, fractions: F64) -> Iterator[tuple[F64, F64]]:
        """Like `_rows`, as each segment's first row (S, 1, W) and the offsets from it (S, F, W)."""
        for rows in self._rows(starts, ends, fractions):
            offsets, count = rows - rows[:, :1], len(self.columns)
            quaternions = rows[..., count:].reshape(*rows.shape[:2], -1, 4)
            offsets[..., count:] = _tangents(quaternions[:, :1], quaternions).reshape(*rows.shape[:2], -1)
            yield rows[:, :1], offsets

    def _refined(self) -> _Curves:
        """With enough knots for cubics to be within the tolerance."""
        knots, starts, ends = self.knots, self.knots[:-1], self.knots[1:]
        shortest = SHORTEST_SEGMENT * (knots[-1] - knots[0]) + 256 * np.spacing(abs(knots).max())
        before = np.full(len(starts), np.inf)  # the error of the segment that each is half of
        while starts.size:
            errors = np.concatenate(
                [
                    (abs(offsets - POWERS @ TO_CUBIC @ offsets[:, 2::2]) / self._scales).max(axis=(1, 2))
                    for _, offsets in self._offsets(starts, ends, FRACTIONS)
                ]
            )
            allowed = np.where(SMOOTH_GAIN * errors < before, TOLERANCE, CORNER_TOLERANCE)
            fails = (errors > allowed) & (ends - starts > shortest)
            if (len(knots) + fails.sum()) * len(self._scales) > MOST_NUMBERS or len(knots) > baking.MOST_KEYS:
                if (errors * fails).max() > baking.TOLERANCE:
                    warn("a key's clip changes too fast or too long, so it is only approximated")
                break
            middles = (starts + ends)[fails] / 2
            knots = np.union1d(knots, middles)
            starts, ends = np.append(starts[fails], middles), np.append(middles, ends[fails])
            before = np.tile(errors[fails], 2)
        return replace(self, knots=knots)

    def _arrays(self, fractions: F64, to_coefficients: F64) -> list[Item]:
        pieces = self._offsets(self.knots[:-1], self.knots[1:], fractions)
        rows = np.concatenate(
            [np.hstack([first, to_coefficients @ offsets[:, 1:]]) for first, offsets in pieces]
        )
        values, rotations = np.split(rows, [len(self.columns)], axis=2)
        padding = rounded_up(len(self.joints), _core.JOINT_PADDING) - len(self.joints)
        rotations = rotations.reshape(*rows.shape[:2], len(self.joints), 4).swapaxes(2, 3)
        padded = np.pad(rotations, [(0, 0)] * 3 + [(0, padding)])
        return [len(to_coefficients), self.knots, self.columns, self.joints, values, padded]


def _tangents(starts: F64, ends: F64) -> F64:
    """The short great arcs between quaternions, as tangents at their starts that are as long as the arcs."""
    cosines = (starts * ends).sum(axis=-1, keepdims=True)
    tangents = np.copysign(1, cosines) * (ends - cosines * starts)
    arcs: F64 = unit(tangents) * np.arctan2(np.linalg.norm(tangents, axis=-1, keepdims=True), abs(cosines))
    return arcs
