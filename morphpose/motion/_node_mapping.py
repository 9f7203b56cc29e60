"""A change that is linear in each node's translation, quaternion and scale, and so maps tracks exactly."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from morphpose._animation.changes import Change
from morphpose._animation.pose import Pose, unchecked_pose
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64, I32
from morphpose._base.immutable import immutable
from morphpose._base.transforms import multiply


@immutable
class NodeMapping(Change):
    """Each node takes the values of its *source*: itself, or a node whose source it is in turn."""

    nodes: I32  # (J,) the source of each
    morphs: I32  # (M,) likewise
    base: Pose  # translations and scales are mapped as differences from this
    homes: F64  # (J, 3) the node's translation when its source's is as in `base`
    translations: F64  # (J, 3, 3) from the source's difference to the node's
    rotations: F64  # (J, 4, 4) from the source's quaternion to the node's
    scales: F64  # (J, 3, 3) as `translations`
    root_factors: tuple[float, float, float] = (1, 1, 1)  # for `Sampler.root_rates`

    def __call__(self, poses: Pose) -> Pose:
        moved = (poses.translation - self.base.translation)[..., self.nodes, :]
        grown = (poses.scale - self.base.scale)[..., self.nodes, :]
        return unchecked_pose(
            poses.rig,
            self.homes + np.einsum("jab,...jb->...ja", self.translations, moved),
            np.einsum("jab,...jb->...ja", self.rotations, poses.rotation[..., self.nodes, :]),
            self.base.scale + np.einsum("jab,...jb->...ja", self.scales, grown),
            poses.morphs[..., self.morphs],
        )

    def of_tracks(self, tracks: tuple[Track, ...]) -> tuple[Track, ...]:
        return tuple(map(self._of_track, tracks))

    def of_root_rates(self, rates: F64) -> F64:
        return rates * self.root_factors

    def _of_track(self, track: Track) -> Track:
        if track.channel == "morphs":
            return replace(track, index=int(self.morphs[track.index]))
        node = int(self.nodes[track.index])
        matrix = getattr(self, f"{track.channel}s")[node]
        values = track.values @ matrix.T
        if track.channel != "rotation":
            base = getattr(self.base, track.channel)
            keys = values[:, 1] if track.interpolation == "cubic" else values  # slopes get no offset
            keys += (base if track.channel == "scale" else self.homes)[node] - matrix @ base[track.index]
        return replace(track, index=node, values=values)


def between(before: F64, after: F64) -> F64:
    """The matrices (J, 4, 4) that take a quaternion q to `before` q `after`."""
    return multiply(multiply(before[:, None], np.eye(4)), after[:, None]).swapaxes(1, 2)
