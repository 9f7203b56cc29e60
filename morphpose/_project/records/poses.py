"""Rigs, poses and tracks, as they are stored in an archive's index."""

from __future__ import annotations

from typing import Literal

import numpy as np
from msgspec import Struct

from morphpose._animation.pose import Pose, normalised
from morphpose._animation.rig import Rig, plain_morph_names
from morphpose._animation.tracks import WIDTHS, Track
from morphpose._base.arrays import F64, I32, finite, indices


class RigRecord(Struct):
    names: tuple[str, ...]
    parents: I32
    morph_names: tuple[str, ...]  # the morphs of a group repeat its name

    @staticmethod
    def of(rig: Rig) -> RigRecord:
        return RigRecord(rig.names, rig.parents, tuple(plain_morph_names(rig)))

    def restored(self) -> Rig:
        return Rig(self.names, self.parents, self.morph_names)


class PoseRecord(Struct):
    translation: F64
    rotation: F64
    scale: F64
    morphs: F64

    @staticmethod
    def of(pose: Pose) -> PoseRecord:
        return PoseRecord(pose.translation, pose.rotation, pose.scale, pose.morphs)

    def restored(self, rig: Rig) -> Pose:
        pose = Pose(rig, self.translation, self.rotation, self.scale, self.morphs)
        if pose.shape:
            raise ValueError("must be a single pose")
        return pose


class TrackRecord(Struct):
    channel: Literal["translation", "rotation", "scale", "morphs"]
    index: int
    times: F64
    values: F64
    interpolation: Literal["step", "linear", "smooth", "cubic"] = "linear"

    @staticmethod
    def of(track: Track) -> TrackRecord:
        return TrackRecord(track.channel, track.index, track.times, track.values, track.interpolation)

    def restored(self, rig: Rig) -> Track:
        indices(self.index, "a track", len(rig.morph_names if self.channel == "morphs" else rig.names))
        times, width = finite(self.times, "a track's times", "K"), WIDTHS[self.channel]
        if not times.size or (np.diff(times) < 0).any():
            raise ValueError("a track must have at least one time, and its times must never fall")
        key_shape = (3, width) if self.interpolation == "cubic" else (width,)
        finite(self.values, "a track's values", len(times), *key_shape)
        is_quaternion = self.channel == "rotation" and self.interpolation != "cubic"
        values = normalised(self.values) if is_quaternion else self.values
        return Track(self.channel, self.index, self.times, values, self.interpolation)
