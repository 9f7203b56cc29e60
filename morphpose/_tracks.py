"""Channels of a pose that are keyed in time, as files store animation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from morphpose import _core
from morphpose._arrays import F64, starts_of
from morphpose._pose import CHANNELS, Pose, adopt, channels

Channel = Literal["translation", "rotation", "scale", "morphs"]
Interpolation = Literal["step", "linear", "smooth", "cubic"]  # in the order of mp_interpolation

INTERPOLATIONS = get_args(Interpolation)
WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "morphs": 1}


@dataclass(frozen=True, eq=False)
class Track:
    """Keys for one node's translation, rotation or scale, or for one morph. Rotations turn the short way."""

    channel: Channel
    index: int  # of the node or morph
    times: F64  # (K,) finite seconds that never fall; K ≥ 1
    values: (
        F64  # (K, width), finite, with unit quaternions; "cubic": (K, 3, width), slope in, value, slope out
    )
    interpolation: Interpolation = "linear"


class Tracks:
    """Times (N,) → poses (N,), with `base` wherever no track has a say."""

    def __init__(self, base: Pose, tracks: Iterable[Track]) -> None:
        self.base = base
        self.tracks = tuple(tracks)
        self._defaults = np.concatenate([array.ravel() for array in channels(base)])
        self._columns = starts_of([array.size for array in channels(base)]).tolist()
        self._times = np.concatenate([np.empty(0), *(track.times for track in self.tracks)])
        self._values = np.concatenate([np.empty(0), *(track.values.ravel() for track in self.tracks)])
        first_times = starts_of([len(track.times) for track in self.tracks]).tolist()
        first_values = starts_of([track.values.size for track in self.tracks]).tolist()
        rows = [
            (*self._describe(track), first_times[i], first_values[i]) for i, track in enumerate(self.tracks)
        ]
        self._table = np.array(rows, np.int32).reshape(-1, 6)

    def _describe(self, track: Track) -> tuple[int, int, int, int]:
        width = WIDTHS[track.channel]
        column = self._columns[CHANNELS.index(track.channel)] + width * track.index
        return column, width, INTERPOLATIONS.index(track.interpolation), len(track.times)

    @property
    def key_times(self) -> F64:
        """Every time at which some track has a key, in order."""
        return np.unique(self._times)

    def __call__(self, times: F64) -> Pose:
        rows = _core.sample_tracks(self._table, self._times, self._values, self._defaults, times)
        blocks = zip(np.split(rows, self._columns[1:-1], axis=1), channels(self.base), strict=True)
        return adopt(self.base.rig, *(block.reshape(len(times), *single.shape) for block, single in blocks))
