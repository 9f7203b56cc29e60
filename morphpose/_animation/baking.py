"""Baking: turning any clip into keys that need only linear and step interpolation."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Protocol, get_args

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes, keyframes_through
from morphpose._animation.pose import CHANNELS, Pose, channels, check_pose
from morphpose._animation.rig import roots_of
from morphpose._animation.splicing import STRAIGHT, cut
from morphpose._animation.tracks import WIDTHS, Channel, Target, Track, by_target, continuous_signs, values_of
from morphpose._base.arrays import F32, F64, extent_of
from morphpose._base.errors import warn
from morphpose._base.transforms import degrees_between

TOLERANCE = 2e-4
LONGEST_GAP = 0.1  # seconds between the first samples, so that a brief move between two keys is noticed
SHORTEST_GAP = 2**-16  # seconds; a change that is faster than this is taken to be a jump
# The fractions of each gap at which the error is measured. The midpoint alone isn't enough, since an eased
# curve crosses the straight line there.
PROBES = np.array([0.25, 0.5, 0.75])
MOST_KEYS = 2**17
MOST_NUMBERS = 2**24  # values in all the baked keys of one clip; a constant value has no keys
STILL = 0.01  # of a value's tolerance; a smaller change, such as a file's rounding, counts as none
NUMBERS_AT_ONCE = 2**17  # values in a chunk of poses that are sampled together

Tolerances = dict[Channel, F64 | float]  # the error allowed in each channel, per node or for all


class Posable(Protocol):
    """The part of a `Model` that baking needs, to judge how visible an error in a translation is."""

    @property
    def rest(self) -> Pose: ...

    def vertices(self) -> F32: ...

    def transforms(self) -> F64: ...


def bake(
    model: Posable, clip: Clip, tolerance: float = TOLERANCE, *, keeps_splines: bool = False
) -> list[Track]:
    """Tracks over `model.rest` that play as `clip` does, each "linear" or "step".

    There is at least one track, and each has keys at `clip.start` and `clip.end`. A time may repeat, at a
    jump. Each quaternion has the sign that is nearer to the one before it.

    `tolerance` bounds the error: in radians for a rotation, as a share of the model's size for a translation,
    and as it stands for a scale or a morph. A clip that can't meet it gets a warning.

    With `keeps_splines`, a "cubic" track stays one wherever glTF can hold it exactly.
    """
    ends = clip([clip.start, clip.end])
    check_pose(ends, model.rest.rig)
    exact, splines, curved = _split_exact(clip, ends[0], keeps_splines)
    tolerances = _tolerances(model, tolerance)
    times = _refine(curved, tolerances)
    found = chain(
        _constant_tracks(ends[0], model.rest, clip),
        _sampled(curved, times, tolerances),
        cut(exact, clip.start, clip.end, ends),
        (_extended_spline(track, clip.start, clip.end) for track in splines),
    )
    tracks = by_target(found)
    if not tracks:
        return [_constant_track("translation", 0, ends[0], clip)]
    # Each track is dropped as its copy is made, so that a long clip is never held twice.
    return [_with_continuous_signs(tracks.pop(target)) for target in list(tracks)]


def _split_exact(clip: Clip, first: Pose, keeps_splines: bool) -> tuple[list[Track], list[Track], Clip]:
    """Split a clip into its straight tracks, the splines to keep, and a clip of all else that moves."""
    tracks = clip._span.exact_tracks
    if tracks is None:
        return [], [], clip
    latest = list(by_target(tracks).values())
    exact = [track for track in latest if track.interpolation in STRAIGHT]
    splines = _whole_splines(latest, clip) if keeps_splines else []
    kept = {*exact, *splines}
    curved = tuple(track for track in latest if track not in kept)
    return exact, splines, Clip(Keyframes(first, curved), clip.start, clip.end if curved else clip.start)


def _whole_splines(tracks: list[Track], clip: Clip) -> list[Track]:
    """The cubic tracks that the clip doesn't cut. glTF keys a mesh's morphs together, so those must agree."""
    whole = [
        track
        for track in tracks
        if track.interpolation == "cubic" and clip.start <= track.times[0] < track.times[-1] <= clip.end
    ]
    morphs = [track for track in tracks if track.channel == "morphs"]
    agree = set(morphs) <= set(whole) and all(np.array_equal(one.times, morphs[0].times) for one in morphs)
    return [track for track in whole if agree or track.channel != "morphs"]


def _extended_spline(track: Track, start: float, end: float) -> Track:
    """A cubic track with keys at `start` and `end`, which is level outside its own keys."""
    added = int(start < track.times[0]), int(track.times[-1] < end)
    values = np.pad(track.values, (added, (0, 0), (0, 0)), "edge")
    values[: 1 + added[0], 0] = values[: added[0], 2] = 0
    values[len(values) - added[1] :, 0] = values[len(values) - 1 - added[1] :, 2] = 0
    return replace(track, times=np.pad(track.times, added, constant_values=(start, end)), values=values)


def _tolerances(model: Posable, tolerance: float) -> Tolerances:
    steps = tolerance * size_as_translations(model)
    return {"translation": steps, "rotation": tolerance, "scale": tolerance, "morphs": tolerance}


def size_as_translations(model: Posable) -> F64:
    """The model's size in the units of each node's parent; shape (J,)."""
    points = model.vertices()
    size = extent_of(points if len(points) else _positions_from_roots(model))
    scales = np.append(np.linalg.norm(model.transforms()[:, :3, :3], axis=1).max(axis=1), 1)
    sizes: F64 = (size or 1) / np.maximum(scales[model.rest.rig.parents], 1e-12)
    return sizes


def _positions_from_roots(model: Posable) -> F64:
    """Each node's position relative to its root, so that a distant camera doesn't add to the size."""
    positions: F64 = model.transforms()[:, :3, 3]
    return positions - positions[roots_of(model.rest.rig)]


def _refine(clip: Clip, tolerances: Tolerances) -> F64:
    """Choose the key times, by bisecting each gap whose interpolation error is too large until none is."""
    budget = _key_budget(clip, tolerances)
    times = initial_times(clip, budget // 4)
    unchecked = np.arange(len(times) - 1)
    while True:
        starts, ends = times[unchecked], times[unchecked + 1]
        gaps = ends - starts
        excess = np.zeros(len(gaps))
        for chunk in _chunks(clip, len(gaps)):
            excess[chunk] = _excess_in_gaps(clip, starts[chunk], ends[chunk], tolerances)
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


def _key_budget(clip: Clip, tolerances: Tolerances) -> int:
    moving = {
        target for _, target, _ in _moving_values(clip, initial_times(clip, MOST_KEYS // 4), tolerances)
    }
    return min(MOST_KEYS, MOST_NUMBERS // (1 + sum(WIDTHS[channel] for channel, _ in moving)))


def _numbers_in_a_pose(clip: Clip) -> int:
    return 1 + sum(array.size for array in channels(clip(clip.start)))


def _chunks(clip: Clip, count: int) -> list[slice]:
    """Split `count` times into chunks whose poses take little memory."""
    step = 1 + NUMBERS_AT_ONCE // _numbers_in_a_pose(clip)
    return [slice(first, first + step) for first in range(0, count, step)]


def initial_times(clip: Clip, most: int) -> F64:
    """The times to start from: the clip's keys, with evenly spaced times added in the long gaps."""
    times = clip._span.key_times
    return subdivided(times, np.ceil(np.diff(times) / max(LONGEST_GAP, clip.duration / (most + 1))))


def subdivided(times: F64, steps: F64) -> F64:
    """`times`, with each gap cut into its number of equal `steps`."""
    indices = np.append(0, np.cumsum(steps))
    return np.unique(np.interp(np.arange(indices[-1] + 1), indices, times))


def _excess_in_gaps(clip: Clip, starts: F64, ends: F64, tolerances: Tolerances) -> F64:
    """The largest error of linear interpolation across each gap, as a multiple of what is allowed."""
    keys = np.union1d(starts, ends)
    probes = (starts[:, None] + (ends - starts)[:, None] * PROBES).ravel()
    true, straight = clip(probes), keyframes_through(clip(keys), keys)(probes)
    excess = np.zeros(len(probes))
    for channel, tolerance in tolerances.items():
        a, b = values_of(true, channel), values_of(straight, channel)
        errors = np.radians(degrees_between(a, b)) if channel == "rotation" else abs(a - b).max(axis=-1)
        excess = np.maximum(excess, (errors / tolerance).max(axis=1, initial=0))
    worst: F64 = excess.reshape(-1, len(PROBES)).max(axis=1)
    return worst


def _moving_values(clip: Clip, times: F64, tolerances: Tolerances) -> Iterator[tuple[slice, Target, F64]]:
    """For each chunk of `times`, the samples of every value that has changed since the clip's start."""
    first = clip([clip.start])
    for chunk in _chunks(clip, len(times)):
        poses = clip(times[chunk])
        for channel, tolerance in tolerances.items():
            sampled = values_of(poses, channel)
            changes = abs(sampled - values_of(first, channel)).max(axis=(0, 2))
            for index in np.flatnonzero(changes > STILL * tolerance).tolist():
                yield chunk, (channel, index), sampled[:, index]


def _sampled(clip: Clip, times: F64, tolerances: Tolerances) -> list[Track]:
    """A track with a key at each of `times`, for each value that moves. Only those values are kept."""
    first = clip([clip.start])
    values: dict[Target, F64] = {}
    for chunk, (channel, index), sampled in _moving_values(clip, times, tolerances):
        if (channel, index) not in values:
            values[channel, index] = np.repeat(values_of(first, channel)[:, index], len(times), axis=0)
        values[channel, index][chunk] = sampled
    in_order = sorted(values, key=lambda target: (CHANNELS.index(target[0]), target[1]))
    return [Track(channel, index, times, values[channel, index]) for channel, index in in_order]


def _constant_tracks(pose: Pose, rest: Pose, clip: Clip) -> list[Track]:
    """A constant track for each value in which `pose` differs from the rest pose."""
    tracks = []
    for channel in get_args(Channel):
        differing = (values_of(pose, channel) != values_of(rest, channel)).any(axis=1)
        tracks += [
            _constant_track(channel, index, pose, clip) for index in np.flatnonzero(differing).tolist()
        ]
    return tracks


def _constant_track(channel: Channel, index: int, pose: Pose, clip: Clip) -> Track:
    times = np.unique([clip.start, clip.end])
    return Track(channel, index, times, np.tile(values_of(pose, channel)[index], (len(times), 1)))


def _with_continuous_signs(track: Track) -> Track:
    """`track`, with each quaternion given the sign that is nearer to the one before it."""
    is_linear_rotation = track.channel == "rotation" and track.interpolation != "cubic"
    return replace(track, values=continuous_signs(track.values)) if is_linear_rotation else track
