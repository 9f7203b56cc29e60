"""Playing tracks."""

from __future__ import annotations

from functools import cached_property
from typing import get_args

import numpy as np

from morphpose import _core
from morphpose._animation.frame_rate import rate_of_keys
from morphpose._animation.pose import Pose, channels, unchecked_pose
from morphpose._animation.sampler import Sampler
from morphpose._animation.tracks import (
    WIDTHS,
    Channel,
    Interpolation,
    Track,
    first_column,
    flat_poses,
    values_of,
)
from morphpose._base.arrays import F64, I32, starts_of
from morphpose._base.immutable import immutable


@immutable
class Keyframes(Sampler):
    """Plays tracks. A value with no track stays as in `base`; if it has two, the later one is used."""

    base: Pose
    tracks: tuple[Track, ...]
    stated_rate: float | None = None  # the `frame_rate`, where the tracks' times may not show it

    def __call__(self, times: F64) -> Pose:
        rows = _core.sample_tracks(*self._compiled, times)
        singles = channels(self.base)
        blocks = np.split(rows, np.cumsum([single.size for single in singles[:-1]]), axis=1)
        pairs = zip(blocks, singles, strict=True)
        return unchecked_pose(
            self.base.rig, *(block.reshape(len(times), *single.shape) for block, single in pairs)
        )

    def key_times(self, start: float, end: float) -> F64:
        return self._compiled[1]

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...]:
        return self.tracks

    @cached_property
    def frame_rate(self) -> float:
        if self.stated_rate is not None:
            return self.stated_rate
        distinct = {id(track.times): track.times for track in self.tracks}
        return rate_of_keys(np.concatenate([np.empty(0), *distinct.values()]))

    @cached_property
    def _compiled(self) -> tuple[I32, F64, F64, F64]:
        """The arguments of `_core.sample_tracks`.

        They are a table with an mp_track for each track, all the times joined, all the values joined, and the
        base pose as one row.
        """
        first_times = starts_of([len(track.times) for track in self.tracks]).tolist()
        first_values = starts_of([track.values.size for track in self.tracks]).tolist()
        rows = [
            (
                first_column(track, len(self.base.rig.names)),
                WIDTHS[track.channel],
                _core.INTERPOLATIONS.index(track.interpolation),
                len(track.times),
                first_times[number],
                first_values[number],
            )
            for number, track in enumerate(self.tracks)
        ]
        values = np.concatenate([np.empty(0), *(track.values.ravel() for track in self.tracks)])
        times = np.concatenate([np.empty(0), *(track.times for track in self.tracks)])
        return np.array(rows, np.int32).reshape(-1, 6), times, values, flat_poses(self.base[None])[0]

    def __reduce__(self) -> tuple[object, ...]:
        return Keyframes, (self.base, self.tracks, self.stated_rate)


def keyframes_through(keys: Pose, times: F64, interpolation: Interpolation = "linear") -> Keyframes:
    """Keyframes through a batch of poses (K,) at `times`, with a track for each value that moves."""
    tracks = []
    for channel in get_args(Channel):
        values = values_of(keys, channel)
        moving = np.flatnonzero((values != values[0]).any(axis=(0, 2))).tolist()
        tracks += [Track(channel, index, times, values[:, index], interpolation) for index in moving]
    return Keyframes(keys[0], tuple(tracks), None if tracks else rate_of_keys(times))
