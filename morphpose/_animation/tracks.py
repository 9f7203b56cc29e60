"""Channels of a pose that are keyed in time, as files store animation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from morphpose._animation.pose import CHANNELS, Pose, channels
from morphpose._base.arrays import F64

Channel = Literal["translation", "rotation", "scale", "morphs"]
Interpolation = Literal["step", "linear", "smooth", "cubic"]

WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "morphs": 1}


@dataclass(frozen=True, eq=False)
class Track:
    """Keys for one node's translation, rotation or scale, or for one morph. Rotations turn the short way.

    A "cubic" key has three values: the slope into it, the value itself, and the slope out of it.
    """

    channel: Channel
    index: int  # of the node or morph
    times: F64  # (K,) finite seconds that never fall; K ≥ 1
    values: F64  # (K, width), or (K, 3, width) if "cubic"; finite, with unit quaternions
    interpolation: Interpolation = "linear"


def values_of(poses: Pose, channel: Channel) -> F64:
    """One channel of a batch of N poses; shape (N, nodes or morphs, width)."""
    array: F64 = getattr(poses, channel)
    return array[..., None] if channel == "morphs" else array


def flat_poses(poses: Pose) -> F64:
    """A row for each of a batch of poses: its translations, rotations, scales and morphs, end to end."""
    return np.hstack([array.reshape(len(poses), -1) for array in channels(poses)])


def first_column(track: Track, node_count: int) -> int:
    """Where the track's values start in a row of `flat_poses`."""
    earlier_channels = CHANNELS[: CHANNELS.index(track.channel)]
    start = node_count * sum(WIDTHS[channel] for channel in earlier_channels)
    return start + WIDTHS[track.channel] * int(track.index)
