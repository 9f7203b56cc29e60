"""Cutting tracks and joining them end to end, so that an edited clip keeps its exact keys.

A time is rounded on its way through a clip's edits, so sampling the clip at a jump may give the pose on
either side of it. The values at a cut therefore come from the tracks themselves.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose
from morphpose._animation.sampler import Span
from morphpose._animation.tracks import Channel, Target, Track, by_target, values_of
from morphpose._base.arrays import F64

STRAIGHT = ("linear", "step")  # the interpolations whose curve is unchanged by adding a key on it
ROUNDING = 1e-9  # a difference below this, relative to the value or to 1, is rounding and not a jump


def straight_tracks(span: Span) -> list[Track] | None:
    """The span's exact tracks, if it has them and all are linear or stepped."""
    tracks = span.exact_tracks
    if tracks is None or any(track.interpolation not in STRAIGHT for track in tracks):
        return None
    return list(by_target(tracks).values())


def cut(tracks: Sequence[Track], start: float, end: float, ends: Pose) -> list[Track]:
    """Linear or stepped tracks, cut or extended so that each has keys at `start` and `end`.

    Outside those times, they hold the two poses of `ends`. Where that needs a jump, two keys share a time.
    """
    sampled = Keyframes(ends[0], tuple(tracks))(np.array([start, end]))
    return [
        _cut_track(
            track, start, end, *(values_of(poses, track.channel)[:, track.index] for poses in (sampled, ends))
        )
        for track in tracks
    ]


def _cut_track(track: Track, start: float, end: float, sampled: F64, held: F64) -> Track:
    """`sampled` has the track's values at `start` and `end`, and `held` those to hold outside; (2, width)."""
    if start == end:
        return replace(track, times=np.array([start]), values=held[:1])
    gaps = abs(sampled - held).max(axis=1)
    if track.channel == "rotation":
        gaps = np.minimum(gaps, abs(sampled + held).max(axis=1))
    jumps_first, jumps_last = gaps > ROUNDING * max(abs(held).max(), 1)
    first, last = np.searchsorted(track.times, [start, end], "right")
    before = [held[0], sampled[0]] if jumps_first else [held[0]]
    after = [sampled[1], held[1]] if jumps_last else [held[1]]
    if last > first and track.times[last - 1] == end:  # it has a key there already
        after = after[1:]
    times = np.concatenate([[start] * len(before), track.times[first:last], [end] * len(after)])
    return replace(track, times=times, values=np.vstack([*before, track.values[first:last], *after]))


def spliced(spans: Sequence[Span], shifts: Sequence[float]) -> tuple[Track, ...] | None:
    """Tracks that play each span in turn, delayed by its shift; None unless all have `straight_tracks`."""
    ends, known = {}, {}
    for span in dict.fromkeys(spans):
        if (tracks := straight_tracks(span)) is None:
            return None
        ends[span] = span.ends
        known[span] = by_target(cut(tracks, span.start, span.end, ends[span]))
    targets = {target for tracks in known.values() for target in tracks}
    firsts = Pose.stack(poses[0] for poses in ends.values())
    for channel in get_args(Channel):
        values = values_of(firsts, channel)
        targets |= {
            (channel, index) for index in np.flatnonzero((values != values[0]).any(axis=(0, 2))).tolist()
        }
    joined = []
    for target in sorted(targets):
        pieces = {
            span: known[span].get(target) or _constant_track(target, span, ends[span]) for span in known
        }
        if any(track.interpolation == "linear" for track in pieces.values()):
            pieces = {span: as_linear(track) for span, track in pieces.items()}
        times = np.concatenate(
            [pieces[span].times + shift for span, shift in zip(spans, shifts, strict=True)]
        )
        values = np.concatenate([pieces[span].values for span in spans])
        # Rounding could leave a time just before the one that it follows.
        joined.append(replace(pieces[spans[0]], times=np.maximum.accumulate(times), values=values))
    return tuple(joined)


def _constant_track(target: Target, span: Span, ends: Pose) -> Track:
    channel, index = target
    return Track(channel, index, np.array([span.start, span.end]), values_of(ends, channel)[:, index], "step")


def as_linear(track: Track) -> Track:
    """The same curve with linear interpolation: each step becomes two keys at one time."""
    if track.interpolation == "linear":
        return track
    times, values = np.repeat(track.times, 2)[1:], np.repeat(track.values, 2, axis=0)[:-1]
    return replace(track, times=times, values=values, interpolation="linear")
