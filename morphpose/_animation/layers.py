"""Blends of poses that change from frame to frame."""

from collections.abc import Sequence

import numpy as np

from morphpose import _core
from morphpose._animation.blend import key_poses, turning_joints
from morphpose._animation.pose import Pose, channels, unchecked_pose
from morphpose._base.arrays import F64, I32, unit


class Pool:
    """Poses (R,), packed once so that the C core can interpolate between them and blend the results.

    A frame number such as 2.5 is halfway from pose 2 to pose 3. Pass `whole_frames` if all will be integers.
    """

    __slots__ = ("_arcs", "_packed", "_rig")

    def __init__(self, poses: Pose, rotation: str, *, whole_frames: bool = False) -> None:
        self._rig = poses.rig
        self._packed = key_poses(channels(poses), turning_joints(poses.rotation), rotation)
        self._arcs = None if whole_frames else _arcs(self._packed.turns)

    def blend(self, frames: F64, weights: F64, mask: F64 | None = None) -> Pose:
        """Blend N poses, each from L layers that have these frame numbers and `weights` (N, L).

        `mask` (L, J + M) multiplies each layer's weight for each node and then each morph. The weights are
        then rescaled to their original sum.
        """
        grouped = (
            (np.empty((0, weights.shape[1])), np.empty(0, np.int32))
            if mask is None
            else _distinct_masks(mask)
        )
        return unchecked_pose(
            self._rig, *_core.blend_layers(self._packed, self._arcs, frames, weights, grouped)
        )


def blend_layers(layers: Sequence[Pose], weights: F64, rotation: str, mask: F64 | None = None) -> Pose:
    """Blend L batches of N poses, frame by frame, by `weights` (N, L). A batch of one pose is constant."""
    sizes = np.array([len(layer) for layer in layers])
    frames = np.cumsum(sizes) - sizes + np.minimum(np.arange(len(weights))[:, None], sizes - 1.0)
    return Pool(Pose.concatenate(layers), rotation, whole_frames=True).blend(frames, weights, mask)


def _arcs(turns: F64) -> F64:
    """The slerp from each pose's quaternions to the next's, as a tangent scaled by the angle; (R, 4, P)."""
    start = turns.swapaxes(1, 2)
    end = np.concatenate([start[1:], start[-1:]])
    cosines = np.einsum("rpi,rpi->rp", start, end)[..., None]
    tangent = np.where(cosines < 0, -1, 1) * (end - cosines * start)
    arcs: F64 = unit(tangent) * np.arctan2(np.linalg.norm(tangent, axis=-1, keepdims=True), abs(cosines))
    return arcs.swapaxes(1, 2).copy()


def _distinct_masks(mask: F64) -> tuple[F64, I32]:
    masks, groups = np.unique(mask.T, axis=0, return_inverse=True)
    return masks, groups.ravel().astype(np.int32)
