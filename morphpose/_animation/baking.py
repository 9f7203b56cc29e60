"""Baking: turning any clip into keys that need only linear and step interpolation."""

from dataclasses import replace
from itertools import chain
from typing import Protocol, get_args

import numpy as np

from morphpose._animation.clip import Clip, key_times, span_of
from morphpose._animation.keyframes import Keyframes, keyframes_through
from morphpose._animation.pose import CHANNELS, Pose, channels, check_pose
from morphpose._animation.rig import roots_of
from morphpose._animation.splicing import STRAIGHT, cut
from morphpose._animation.tracks import Channel, Track, values_of
from morphpose._base.arrays import F32, F64, extent_of
from morphpose._base.errors import warn
from morphpose._base.transforms import degrees_between

TOLERANCE = 2e-4
LONGEST_GAP = 0.1  # seconds between the first samples, so that a brief move between two keys is noticed
SHORTEST_GAP = 2**-16  # seconds; a change that is faster than this is taken to be a jump
# Where each gap is checked. The middle isn't enough: an eased curve crosses the straight line there.
PROBES = np.array([0.25, 0.5, 0.75])
MOST_KEYS = 2**17
MOST_NUMBERS = 2**24  # in all the keys of one clip
NUMBERS_AT_ONCE = 2**17  # in the poses that are sampled together


class Posable(Protocol):
    """The part of a `Model` that baking needs, to judge how visible an error in a translation is."""

    @property
    def rest(self) -> Pose: ...

    def vertices(self) -> F32: ...

    def transforms(self) -> F64: ...


def bake(model: Posable, clip: Clip, tolerance: float = TOLERANCE) -> list[Track]:
    """Tracks over `model.rest` that play as `clip` does, each "linear" or "step".

    There is at least one track, and each has keys at `clip.start` and `clip.end`. A time may repeat, at a
    jump. Each quaternion has the sign that is nearer to the one before it.

    `tolerance` bounds the error: in radians for a rotation, as a share of the model's size for a translation,
    and as it stands for a scale or a morph. A clip that can't meet it gets a warning.
    """
    ends = clip([clip.start, clip.end])
    check_pose(ends, model.rest.rig)
    exact, curved = _divide(clip, ends[0])
    times = _refine(curved, _allowances(model, tolerance))
    found = chain(_held(ends[0], model.rest, clip), _sampled(curved, times), exact)
    tracks = {(track.channel, track.index): track for track in found}
    if not tracks:
        tracks["translation", 0] = Track("translation", 0, np.array([clip.start]), ends.translation[:1, 0])
    # Each track is dropped as its copy is made, so that a long clip is never held twice.
    return [_continuous(cut(tracks.pop(place), clip.start, clip.end, ends)) for place in list(tracks)]


def _divide(clip: Clip, first: Pose) -> tuple[list[Track], Clip]:
    """Split a clip into the tracks that need no baking, and a clip of everything else that moves."""
    tracks = span_of(clip).exact_tracks
    if tracks is None:
        return [], clip
    latest = {(track.channel, track.index): track for track in tracks}.values()
    exact = [track for track in latest if track.interpolation in STRAIGHT]
    curved = tuple(track for track in latest if track.interpolation not in STRAIGHT)
    return exact, Clip(Keyframes(first, curved), clip.start, clip.end if curved else clip.start)


def _allowances(model: Posable, tolerance: float) -> dict[Channel, F64 | float]:
    """The error allowed in each channel."""
    steps = tolerance * size_as_translations(model)
    return {"translation": steps, "rotation": np.degrees(tolerance), "scale": tolerance, "morphs": tolerance}


def size_as_translations(model: Posable) -> F64:
    """The model's size in the units of each node's parent; shape (J,)."""
    points = model.vertices()
    size = extent_of(points if len(points) else _from_their_roots(model))
    scales = np.append(np.linalg.norm(model.transforms()[:, :3, :3], axis=1).max(axis=1), 1)
    sizes: F64 = (size or 1) / np.maximum(scales[model.rest.rig.parents], 1e-12)
    return sizes


def _from_their_roots(model: Posable) -> F64:
    """The nodes of a skeleton. Its file may also have cameras and lights, which stand far off."""
    places: F64 = model.transforms()[:, :3, 3]
    return places - places[roots_of(model.rest.rig)]


def _refine(clip: Clip, allowances: dict[Channel, F64 | float]) -> F64:
    """The times of keys: one is added in the middle of each gap that is too far off, until none is."""
    budget = min(MOST_KEYS, MOST_NUMBERS // _numbers_in_a_pose(clip))
    times = _first_times(clip, budget // 4)
    unchecked = np.arange(len(times) - 1)
    while True:
        starts, ends = times[unchecked], times[unchecked + 1]
        gaps = ends - starts
        excess = np.zeros(len(gaps))
        for piece in _pieces(clip, len(gaps)):
            excess[piece] = _excess_in_gaps(clip, starts[piece], ends[piece], allowances)
        worst = np.where(gaps > SHORTEST_GAP + 4 * np.spacing(abs(starts)), excess, 0)
        failed = np.argsort(-worst, kind="stable")[: np.count_nonzero(worst > 1)]
        if not failed.size or len(times) >= budget:
            break
        middles = (starts + gaps / 2)[failed[: budget - len(times)]]
        times = np.union1d(times, middles)
        added = np.searchsorted(times, middles)
        unchecked = np.union1d(np.append(added - 1, added), np.searchsorted(times, starts[failed]))
    if failed.size:
        warn(f"a clip changes too fast or too long for {len(times):,} keys, so it is only approximated")
    return times


def _numbers_in_a_pose(clip: Clip) -> int:
    return 1 + sum(array.size for array in channels(clip(clip.start)))


def _pieces(clip: Clip, count: int) -> list[slice]:
    """Split `count` times into runs whose poses take little memory."""
    step = 1 + NUMBERS_AT_ONCE // _numbers_in_a_pose(clip)
    return [slice(first, first + step) for first in range(0, count, step)]


def _first_times(clip: Clip, most: int) -> F64:
    """The times to start from: the clip's keys, with evenly spaced times added in the long gaps."""
    times = key_times(clip)
    return subdivided(times, np.ceil(np.diff(times) / max(LONGEST_GAP, clip.duration / (most + 1))))


def subdivided(times: F64, steps: F64) -> F64:
    """`times`, with each gap cut into its number of equal `steps`."""
    places = np.append(0, np.cumsum(steps))
    return np.unique(np.interp(np.arange(places[-1] + 1), places, times))


def _excess_in_gaps(clip: Clip, starts: F64, ends: F64, allowances: dict[Channel, F64 | float]) -> F64:
    """The largest error of linear interpolation across each gap, as a multiple of what is allowed."""
    keys = np.union1d(starts, ends)
    probes = (starts[:, None] + (ends - starts)[:, None] * PROBES).ravel()
    true, straight = clip(probes), keyframes_through(clip(keys), keys)(probes)
    excess = np.zeros(len(probes))
    for channel, allowance in allowances.items():
        a, b = values_of(true, channel), values_of(straight, channel)
        errors = degrees_between(a, b) if channel == "rotation" else abs(a - b).max(axis=-1)
        excess = np.maximum(excess, (errors / allowance).max(axis=1, initial=0))
    worst: F64 = excess.reshape(-1, len(PROBES)).max(axis=1)
    return worst


def _sampled(clip: Clip, times: F64) -> list[Track]:
    """A track with a key at each of `times`, for each value that moves. Only those values are kept."""
    first = clip(times[:1])
    values: dict[tuple[Channel, int], F64] = {}
    for piece in _pieces(clip, len(times)):
        poses = clip(times[piece])
        for channel in get_args(Channel):
            sampled, still = values_of(poses, channel), values_of(first, channel)
            for index in np.flatnonzero((sampled != still).any(axis=(0, 2))).tolist():
                if (channel, index) not in values:
                    values[channel, index] = np.repeat(still[:, index], len(times), axis=0)
                values[channel, index][piece] = sampled[:, index]
    in_order = sorted(values, key=lambda place: (CHANNELS.index(place[0]), place[1]))
    return [Track(channel, index, times, values[channel, index]) for channel, index in in_order]


def _held(pose: Pose, rest: Pose, clip: Clip) -> list[Track]:
    """A track of one key for each channel in which `pose` isn't at rest."""
    tracks = []
    for channel in get_args(Channel):
        values, usual = values_of(pose[None], channel), values_of(rest[None], channel)
        differing = np.flatnonzero((values != usual).any(axis=(0, 2))).tolist()
        tracks += [Track(channel, index, np.array([clip.start]), values[:, index]) for index in differing]
    return tracks


def _continuous(track: Track) -> Track:
    """`track`, with each quaternion given the sign that is nearer to the one before it."""
    if track.channel != "rotation":
        return track
    flips = np.where((track.values[1:] * track.values[:-1]).sum(axis=1) < 0, -1, 1)
    return replace(track, values=track.values * np.append(1, np.cumprod(flips))[:, None])
