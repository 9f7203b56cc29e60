"""Channels of a pose that are keyed in time, as files store animation."""

import math
from collections.abc import Iterable
from typing import Literal

import numpy as np

from morphpose._animation.pose import CHANNELS, Pose, channels
from morphpose._animation.rig import Rig
from morphpose._base.arrays import F64, I32, starts_of
from morphpose._base.immutable import immutable

Channel = Literal["translation", "rotation", "scale", "morphs"]
Interpolation = Literal["step", "linear", "smooth", "cubic"]
Target = tuple[Channel, int]  # what a track animates: a channel, and the index of a node or a morph

WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "morphs": 1}


@immutable
class Track:
    """Keys for one node's translation, rotation or scale, or for one morph. Rotations turn the short way.

    A "cubic" key has three values: the slope into it, the value itself, and the slope out of it.
    """

    channel: Channel
    index: int  # the index of the node or morph
    times: F64  # (K,) finite seconds, non-decreasing; K ≥ 1
    values: F64  # (K, width), or (K, 3, width) if "cubic"; finite, with unit quaternions
    interpolation: Interpolation = "linear"


def by_target(tracks: Iterable[Track]) -> dict[Target, Track]:
    """The track that plays each value. Of two for one value, that is the later."""
    return {(track.channel, track.index): track for track in tracks}


def values_of(poses: Pose, channel: Channel) -> F64:
    """One channel of a batch of N poses; shape (N, nodes or morphs, width)."""
    array: F64 = getattr(poses, channel)
    return array[..., None] if channel == "morphs" else array


def continuous_signs(quaternions: F64) -> F64:
    """Quaternions (T, ..., 4), each with the sign that is nearer to the one before it in time."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=-1, keepdims=True) < 0, -1, 1)
    return np.concatenate([quaternions[:1], quaternions[1:] * np.cumprod(flips, axis=0)])


def flat_poses(poses: Pose) -> F64:
    """A row for each of a batch of poses: its translations, rotations, scales and morphs, end to end."""
    return np.hstack([array.reshape(len(poses), math.prod(array.shape[1:])) for array in channels(poses)])


def channel_columns(rig: Rig) -> list[I32]:
    """For each channel, its column indices in `flat_poses`; shape (nodes or morphs, width)."""
    counts = [len(rig.morph_names if channel == "morphs" else rig.names) for channel in CHANNELS]
    firsts = starts_of([count * WIDTHS[channel] for count, channel in zip(counts, CHANNELS, strict=True)])
    runs = np.split(np.arange(firsts[-1], dtype=np.int32), firsts[1:-1])
    return [run.reshape(-1, WIDTHS[channel]) for run, channel in zip(runs, CHANNELS, strict=True)]


def first_column(track: Track, node_count: int) -> int:
    """Where the track's values start in a row of `flat_poses`."""
    earlier_channels = CHANNELS[: CHANNELS.index(track.channel)]
    start = node_count * sum(WIDTHS[channel] for channel in earlier_channels)
    return start + WIDTHS[track.channel] * int(track.index)
