"""Moving a whole figure rigidly, by changing only its topmost nodes."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.pose import Pose, unchecked_pose
from morphpose._animation.rig import children_of
from morphpose._base.arrays import F64, I32
from morphpose._base.immutable import immutable
from morphpose._base.transforms import multiply, rotation_matrix, rotations_of
from morphpose._geometry.asset import Asset


@immutable
class Placement:
    carriers: I32  # (C,) the nodes that are changed, none of which is below another
    frames: F64  # (C, 4, 4) the world matrices of their parents, which stay at rest

    @staticmethod
    def of(asset: Asset, needed: Collection[int]) -> Placement:
        """Carries the `needed` nodes and all that move a mesh. A scene's nodes above them are left alone."""
        children = children_of(asset.rest.rig)
        needed = {*needed, *asset.skinning_nodes, *(part.node for part in asset.parts if not part.skin)}
        carriers, waiting = [], list(children[-1])
        while waiting:
            if (node := waiting.pop()) in needed:
                carriers.append(node)
            else:
                waiting += children[node]
        nodes = np.array(sorted(carriers), np.int32)
        return Placement(nodes, asset.parent_transforms(asset.rest)[nodes])

    def __call__(self, poses: Pose, rotation: ArrayLike, pivot: F64, destination: F64) -> Pose:
        """`poses` (...), rotated about `pivot` by a quaternion, and moved so that it is at `destination`."""
        translations, rotations = poses.translation.copy(), poses.rotation.copy()
        translations[..., self.carriers, :] = self.translations(
            translations[..., self.carriers, :], rotation, pivot, destination
        )
        rotations[..., self.carriers, :] = self.rotations(rotations[..., self.carriers, :], rotation)
        return unchecked_pose(poses.rig, translations, rotations, poses.scale, poses.morphs)

    def translations(self, local: F64, rotation: ArrayLike, pivot: F64, destination: F64) -> F64:
        """The new values of the carriers' `local` translations (..., C, 3)."""
        linear, origins = self.frames[:, :3, :3], self.frames[:, :3, 3]
        offsets = np.einsum("cab,...cb->...ca", linear, local) + origins - pivot[..., None, :]
        positions = offsets @ np.swapaxes(rotation_matrix(rotation), -1, -2) + destination[..., None, :]
        moved: F64 = np.einsum("cab,...cb->...ca", np.linalg.pinv(linear), positions - origins)
        return moved

    def rotations(self, local: F64, rotation: ArrayLike) -> F64:
        """The new values of the carriers' `local` quaternions (..., C, 4)."""
        to_parents = np.tile(np.eye(4), (len(self.frames), 1, 1))  # they rotate a quaternion's axis
        to_parents[:, :3, :3] = rotations_of(self.frames)
        return multiply(np.einsum("cba,...b->...ca", to_parents, np.asarray(rotation)), local)
