"""Any clip as keys that a player with only linear and step interpolation follows closely."""

from dataclasses import replace
from typing import get_args

import numpy as np

from morphpose._arrays import F64
from morphpose._clip import Clip, key_times
from morphpose._errors import warn
from morphpose._model import Model
from morphpose._pose import Pose, adopt, channels, check_pose
from morphpose._tracks import Channel, Track, Tracks
from morphpose._transforms import degrees_between

TOLERANCE = 2e-4
LONGEST_GAP = 0.1  # seconds between the first samples, so that a flourish between two keys is noticed
SHORTEST_GAP = 2**-16  # seconds; what still differs over so little time is a jump
PROBES = np.array([0.25, 0.5, 0.75])  # an eased curve meets its chord in the middle, so that isn't enough
MOST_KEYS = 2**17
MOST_NUMBERS = 2**24  # in all the keys of one clip


def bake(model: Model, clip: Clip, tolerance: float = TOLERANCE) -> list[Track]:
    """Tracks over `model.rest` that play as `clip` does, each "linear" or "step".

    There is at least one. Each has keys at `clip.start` and `clip.end`, and neighbouring quaternions on one
    side of the sphere. A time may repeat, at a jump. `tolerance` bounds each channel's error: in radians, as
    a share of the model's size, or of a scale or morph of 1. A clip too wild to meet it gets a warning.
    """
    ends = clip([clip.start, clip.end])
    check_pose(ends, model.rig)
    exact, curved = _divide(clip)
    found = [*_refine(curved, _allowances(model, tolerance)), *exact]
    tracks = {(track.channel, track.index): track for track in [*_held(ends[0], model.rest, clip), *found]}
    if not tracks:
        tracks["translation", 0] = Track("translation", 0, np.array([clip.start]), ends.translation[:1, 0])
    return [_continuous(_spanning(track, clip, ends)) for track in tracks.values()]


def values_of(poses: Pose, channel: Channel) -> F64:
    """One channel of a batch of N poses; shape (N, nodes or morphs, width)."""
    array: F64 = getattr(poses, channel)
    return array[..., None] if channel == "morphs" else array


def _divide(clip: Clip) -> tuple[list[Track], Clip]:
    """The clip's own tracks that need no baking, and a clip of whatever else moves."""
    source = clip._sample
    if not isinstance(source, Tracks):
        return [], clip
    latest = {(track.channel, track.index): track for track in source.tracks}.values()
    exact = [track for track in latest if track.interpolation in ("linear", "step")]
    curved = [track for track in latest if track.interpolation not in ("linear", "step")]
    return exact, Clip(Tracks(source.base, curved), clip.start, clip.end if curved else clip.start)


def _allowances(model: Model, tolerance: float) -> dict[Channel, F64 | float]:
    """The error allowed in each channel. A translation is in the units of its node's parent."""
    points = model.vertices()
    points = points[np.isfinite(points).all(axis=1)].astype(np.float64)
    size = float(np.ptp(points, axis=0).max()) if len(points) else 0.0
    scales = np.append(np.linalg.norm(model.transforms()[:, :3, :3], axis=1).max(axis=1), 1)
    steps = tolerance * (size or 1) / np.maximum(scales[model.rig.parents], 1e-12)
    return {"translation": steps, "rotation": np.degrees(tolerance), "scale": tolerance, "morphs": tolerance}


def _refine(clip: Clip, allowances: dict[Channel, F64 | float]) -> tuple[Track, ...]:
    """Halve every stretch in which the straight way from key to key strays too far, the worst first."""
    budget = min(MOST_KEYS, MOST_NUMBERS // (1 + sum(array.size for array in channels(clip(clip.start)))))
    times = _first_times(clip, budget // 4)
    keys = clip(times)
    unchecked = np.arange(len(times) - 1)
    while True:
        straight = Clip.from_keys(keys, times)
        starts, gaps = times[unchecked], np.diff(times)[unchecked]
        probes = starts[:, None] + gaps[:, None] * PROBES
        excess = _excess(clip(probes.ravel()), straight(probes.ravel()), allowances)
        worst = excess.reshape(probes.shape).max(axis=1) * (gaps > SHORTEST_GAP + 4 * np.spacing(abs(starts)))
        failed = np.argsort(-worst, kind="stable")[: np.count_nonzero(worst > 1)]
        if not failed.size or len(times) >= budget:
            break
        middles = probes[failed[: budget - len(times)], 1]
        times, keys = _merged(times, keys, middles, clip(middles))
        added = np.searchsorted(times, middles)
        unchecked = np.union1d(np.append(added - 1, added), np.searchsorted(times, starts[failed]))
    if failed.size:
        warn(f"a clip changes too fast or too long for {len(times):,} keys, so it is only approximated")
    assert isinstance(straight._sample, Tracks)
    return straight._sample.tracks


def _first_times(clip: Clip, most: int) -> F64:
    """The clip's keys, and even steps across the longer gaps between them."""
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
    if track.channel != "rotation":
        return track
    flips = np.where((track.values[1:] * track.values[:-1]).sum(axis=1) < 0, -1, 1)
    return replace(track, values=track.values * np.append(1, np.cumprod(flips))[:, None])
