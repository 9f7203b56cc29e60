"""Cutting tracks and joining them end to end, so that an edited clip keeps its exact keys."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._animation.sampler import Span
from morphpose._animation.tracks import Channel, Track, values_of

STRAIGHT = ("linear", "step")  # the interpolations that are the same after a cut


def cut(track: Track, start: float, end: float, ends: Pose) -> Track:
    """A straight track, cut or extended to a span. `ends` has the poses at its two ends."""
    first, last = values_of(ends, track.channel)[:, track.index]
    if start == end:
        return replace(track, times=np.array([start]), values=first[None])
    inside = (track.times > start) & (track.times <= end)
    times, values = np.append(start, track.times[inside]), np.vstack([first, track.values[inside]])
    if times[-1] < end:
        times, values = np.append(times, end), np.vstack([values, last])
    return replace(track, times=times, values=values)


def spliced(spans: Sequence[Span], start: float) -> tuple[Track, ...] | None:
    """Tracks that play each span in turn from `start`, if theirs are all exact and straight."""
    if (known := _straight_tracks(spans)) is None:
        return None
    ends = {span: span.ends for span in known}
    places = {place for tracks in known.values() for place in tracks}
    firsts = Pose.stack(poses[0] for poses in ends.values())
    for channel in get_args(Channel):
        values = values_of(firsts, channel)
        places |= {
            (channel, index) for index in np.flatnonzero((values != values[0]).any(axis=(0, 2))).tolist()
        }
    shifts = start + np.cumsum([0, *(span.duration for span in spans[:-1])]) - [span.start for span in spans]
    joined = []
    for place in sorted(places):
        still = Track(*place, np.empty(0), values_of(firsts, place[0])[:0, place[1]], "step")
        own = {span: cut(known[span].get(place, still), span.start, span.end, ends[span]) for span in known}
        if any(track.interpolation == "linear" for track in own.values()):
            own = {span: _as_linear(track) for span, track in own.items()}
        times = np.concatenate([own[span].times + shift for span, shift in zip(spans, shifts, strict=True)])
        values = np.concatenate([own[span].values for span in spans])
        # Rounding could leave a time just before the one that it follows.
        joined.append(replace(own[spans[0]], times=np.maximum.accumulate(times), values=values))
    return tuple(joined)


def _straight_tracks(spans: Sequence[Span]) -> dict[Span, dict[tuple[Channel, int], Track]] | None:
    known = {}
    for span in dict.fromkeys(spans):
        tracks = span.exact_tracks
        if tracks is None or any(track.interpolation not in STRAIGHT for track in tracks):
            return None
        known[span] = {(track.channel, track.index): track for track in tracks}
    return known


def _as_linear(track: Track) -> Track:
    """A step is two linear keys at one time."""
    if track.interpolation == "linear":
        return track
    times, values = np.repeat(track.times, 2)[1:], np.repeat(track.values, 2, axis=0)[:-1]
    return replace(track, times=times, values=values, interpolation="linear")
