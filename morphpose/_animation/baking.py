"""Baking: turning any clip into keys that need only linear and step interpolation."""

from dataclasses import replace
from typing import Protocol, get_args

import numpy as np

from morphpose._animation.clip import Clip, key_times, sampler_of
from morphpose._animation.keyframes import Keyframes, keyframes_through
from morphpose._animation.pose import Pose, adopt, channels, check_pose
from morphpose._animation.tracks import Channel, Track, values_of
from morphpose._base.arrays import F32, F64
from morphpose._base.errors import warn
from morphpose._base.transforms import degrees_between

TOLERANCE = 2e-4
LONGEST_GAP = 0.1  # seconds between the first samples, so that a brief move between two keys is noticed
SHORTEST_GAP = 2**-16  # seconds; a change that is faster than this is taken to be a jump
# Where each gap is checked. The middle isn't enough: an eased curve crosses the straight line there.
PROBES = np.array([0.25, 0.5, 0.75])
MOST_KEYS = 2**17
MOST_NUMBERS = 2**24  # in all the keys of one clip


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
    found = [*_refine(curved, _allowances(model, tolerance)), *exact]
    tracks = {(track.channel, track.index): track for track in [*_held(ends[0], model.rest, clip), *found]}
    if not tracks:
        tracks["translation", 0] = Track("translation", 0, np.array([clip.start]), ends.translation[:1, 0])
    return [_continuous(_spanning(track, clip, ends)) for track in tracks.values()]


def _divide(clip: Clip, first: Pose) -> tuple[list[Track], Clip]:
    """Split a clip into the tracks that need no baking, and a clip of everything else that moves."""
    tracks = sampler_of(clip).exact_tracks
    if tracks is None:
        return [], clip
    latest = {(track.channel, track.index): track for track in tracks}.values()
    exact = [track for track in latest if track.interpolation in ("linear", "step")]
    curved = tuple(track for track in latest if track.interpolation not in ("linear", "step"))
    return exact, Clip(Keyframes(first, curved), clip.start, clip.end if curved else clip.start)


def _allowances(model: Posable, tolerance: float) -> dict[Channel, F64 | float]:
    """The error allowed in each channel. A translation is in the units of its node's parent."""
    points = model.vertices()
    points = points[np.isfinite(points).all(axis=1)].astype(np.float64)
    size = float(np.ptp(points, axis=0).max()) if len(points) else 0.0
    scales = np.append(np.linalg.norm(model.transforms()[:, :3, :3], axis=1).max(axis=1), 1)
    steps = tolerance * (size or 1) / np.maximum(scales[model.rest.rig.parents], 1e-12)
    return {"translation": steps, "rotation": np.degrees(tolerance), "scale": tolerance, "morphs": tolerance}


def _refine(clip: Clip, allowances: dict[Channel, F64 | float]) -> tuple[Track, ...]:
    """Add a key in the middle of each gap where linear interpolation is too far off, until none is."""
    budget = min(MOST_KEYS, MOST_NUMBERS // (1 + sum(array.size for array in channels(clip(clip.start)))))
    times = _first_times(clip, budget // 4)
    keys = clip(times)
    unchecked = np.arange(len(times) - 1)
    while True:
        straight = keyframes_through(keys, times)
        starts, gaps = times[unchecked], np.diff(times)[unchecked]
        probes = starts[:, None] + gaps[:, None] * PROBES
        excess = _excess(clip(probes.ravel()), straight(probes.ravel()), allowances)
        divisible = gaps > SHORTEST_GAP + 4 * np.spacing(abs(starts))
        worst = np.where(divisible, excess.reshape(probes.shape).max(axis=1), 0)
        failed = np.argsort(-worst, kind="stable")[: np.count_nonzero(worst > 1)]
        if not failed.size or len(times) >= budget:
            break
        middles = probes[failed[: budget - len(times)], 1]
        times, keys = _merged(times, keys, middles, clip(middles))
        added = np.searchsorted(times, middles)
        unchecked = np.union1d(np.append(added - 1, added), np.searchsorted(times, starts[failed]))
    if failed.size:
        warn(f"a clip changes too fast or too long for {len(times):,} keys, so it is only approximated")
    return straight.tracks


def _first_times(clip: Clip, most: int) -> F64:
    """The times to start from: the clip's keys, with evenly spaced times added in the long gaps."""
    times = key_times(clip)
    steps = np.ceil(np.diff(times) / max(LONGEST_GAP, clip.duration / (most + 1)))
    places = np.append(0, np.cumsum(steps))
    return np.unique(np.interp(np.arange(places[-1] + 1), places, times))


def _excess(true: Pose, straight: Pose, allowances: dict[Channel, F64 | float]) -> F64:
    """The largest error in each pose, as a multiple of what is allowed."""
    excess = np.zeros(len(true))
    for channel, allowance in allowances.items():
        a, b = values_of(true, channel), values_of(straight, channel)
        errors = degrees_between(a, b) if channel == "rotation" else abs(a - b).max(axis=-1)
        excess = np.maximum(excess, (errors / allowance).max(axis=1, initial=0))
    return excess


def _merged(times: F64, keys: Pose, more_times: F64, more_keys: Pose) -> tuple[F64, Pose]:
    all_times = np.append(times, more_times)
    order = np.argsort(all_times)
    pairs = zip(channels(keys), channels(more_keys), strict=True)
    return all_times[order], adopt(keys.rig, *(np.concatenate(pair)[order] for pair in pairs))


def _held(pose: Pose, rest: Pose, clip: Clip) -> list[Track]:
    """A track of one key for each channel in which `pose` isn't at rest."""
    tracks = []
    for channel in get_args(Channel):
        values, usual = values_of(pose[None], channel), values_of(rest[None], channel)
        differing = np.flatnonzero((values != usual).any(axis=(0, 2))).tolist()
        tracks += [Track(channel, index, np.array([clip.start]), values[:, index]) for index in differing]
    return tracks


def _spanning(track: Track, clip: Clip, ends: Pose) -> Track:
    """`track` cut or extended to the clip's own span."""
    first, last = values_of(ends, track.channel)[:, track.index]
    if not clip.duration:
        return replace(track, times=np.array([clip.start]), values=first[None])
    inside = (track.times > clip.start) & (track.times <= clip.end)
    times, values = np.append(clip.start, track.times[inside]), np.vstack([first, track.values[inside]])
    if times[-1] < clip.end:
        times, values = np.append(times, clip.end), np.vstack([values, last])
    return replace(track, times=times, values=values)


def _continuous(track: Track) -> Track:
    """`track`, with each quaternion given the sign that is nearer to the one before it."""
    if track.channel != "rotation":
        return track
    flips = np.where((track.values[1:] * track.values[:-1]).sum(axis=1) < 0, -1, 1)
    return replace(track, values=track.values * np.append(1, np.cumprod(flips))[:, None])
