"""Weighted blends of poses."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._animation.pose import Pose, channels, reshaped, unchecked_pose
from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F64, I32, finite, frozen, rounded_up

CustomRotationMethod = Callable[[F64, F64], Any]
RotationMethod = str | CustomRotationMethod


class BuiltInRotation(NamedTuple):
    """One row of the table of rotation methods in csrc/core/blend/blend.c. mix.h describes the fields."""

    code: int
    summary: str
    max_degrees: float
    aligns_signs: bool


ROTATION_METHODS = {name: BuiltInRotation(*row) for name, row in _core.ROTATION_METHODS.items()}


def blend(poses: Pose | Iterable[Pose], weights: ArrayLike, rotation: RotationMethod = "matrix") -> Pose:
    """Blend poses by weights from anywhere.

    Translations, scales and morphs become weighted sums, and rotations are averaged by the chosen method.

    Parameters
    ----------
    poses : Pose or iterable of Pose
        K poses, as a batch or a list.
    weights : array_like (..., K)
        They are neither clamped nor normalised.
    rotation : {"matrix", "nlerp", "geodesic"} or callable
        "matrix" takes the rotation nearest to the weighted sum of matrices. "nlerp" normalises the weighted
        sum of quaternions, and is the fastest. "geodesic" takes the Karcher mean, which turns at an even
        speed. A callable takes the keys' quaternions (K, J, 4) and the weights (N, K), and returns
        quaternions (N, J, 4) of any length.

    Returns
    -------
    Pose
        A batch of shape (...), or a single pose for one row of weights.

    Examples
    --------
    >>> import morphpose as mp
    >>> rest = mp.Pose(mp.Rig(["arm"], [-1]))
    >>> mp.blend([rest, rest.translate("arm", x=8)], [0.75, 0.25]).translation.tolist()
    [[2.0, 0.0, 0.0]]
    """
    keys = poses if isinstance(poses, Pose) else Pose.stack(poses)
    if len(keys.shape) != 1 or not keys:
        raise ValueError(f"poses must be a batch of shape (K,), with K at least 1, not {keys.shape}")
    amounts = finite(weights, "weights", "...", len(keys))
    check_rotation(rotation)
    rows = amounts.reshape(-1, len(keys))
    blended = Blender(keys, rotation)(rows, amounts.shape[:-1])
    return blended if isinstance(rotation, str) else with_custom_rotations(rotation, keys, blended, rows)


def check_rotation(rotation: object) -> None:
    if isinstance(rotation, str):
        check_choice(rotation, "rotation", ROTATION_METHODS)
    elif not callable(rotation):
        raise TypeError(f"rotation must be a name or a callable, not {type(rotation).__name__}")


class Blender:
    """Key poses (K,), packed once so that the C core can blend them many times.

    With a custom rotation method it leaves the first key's rotations, for `with_custom_rotations` to replace.
    """

    __slots__ = ("_packed", "_rig")

    def __init__(self, keys: Pose, rotation: RotationMethod) -> None:
        self._rig = keys.rig
        if isinstance(rotation, str):
            self._packed = key_poses(channels(keys), turning_joints(keys.rotation), rotation)
        else:
            self._packed = key_poses(channels(keys), np.empty(0, np.int32), "matrix")
        if isinstance(rotation, str) and ROTATION_METHODS[rotation].aligns_signs:
            turns = self._packed.turns.swapaxes(1, 2)
            turns[:] = aligned(turns)

    def __call__(self, weights: F64, shape: tuple[int, ...]) -> Pose:
        """The poses for `weights` (N, K), as a batch of `shape`."""
        poses = unchecked_pose(self._rig, *_core.blend(self._packed, weights, shape != ()))
        return poses if len(shape) < 2 else reshaped(poses, shape)


def with_custom_rotations(method: CustomRotationMethod, keys: Pose, poses: Pose, weights: F64) -> Pose:
    """`poses`, with the rotations that a user's `method` makes of `keys` and `weights` (N, K)."""
    result = method(keys.rotation, frozen(weights.view()))
    checked = finite(result, "the rotation method's result", len(weights), *keys.rotation.shape[1:])
    return poses.replace(rotation=checked.reshape(poses.rotation.shape))


def turning_joints(quaternions: F64) -> I32:
    """The joints whose quaternions (K, J, 4) are not the same in every key."""
    return np.flatnonzero((quaternions != quaternions[0]).any(axis=(0, 2))).astype(np.int32)


def aligned(quaternions: F64) -> F64:
    """Flip the signs of quaternions (K, J, 4), so that each is on the same side as its joint's mean."""
    count, joints = quaternions.shape[:2]
    zeros = np.zeros((count, joints, 3))
    keys = key_poses((zeros, quaternions, zeros, np.zeros((count, 0))), turning_joints(quaternions), "matrix")
    mean = _core.blend(keys, np.ones((1, count)), False)[1]
    toward = np.einsum("kji,ji->kj", quaternions, mean)
    # Half a turn from the mean, both signs are equally near. An arbitrary direction then decides, so that the
    # result depends neither on the signs that were given nor on the order of the keys.
    arbitrary = np.array([0.13, 0.17, 0.29, 1.0])
    toward = np.where(abs(toward) > 1e-12, toward, (quaternions @ arbitrary) * (mean @ arbitrary))
    return np.where(toward[..., None] < 0, -quaternions, quaternions)


class KeyPoses(NamedTuple):
    """The fields of an mp_key_poses."""

    translation: F64
    rotation: F64
    scale: F64
    morphs: F64
    turning: I32
    turns: F64
    method: int


def key_poses(arrays: tuple[F64, F64, F64, F64], turning: I32, method: str) -> KeyPoses:
    """Pack poses for the C core. Only the rotations of the `turning` joints are blended."""
    translation, rotation, scale, morphs = map(np.ascontiguousarray, arrays)
    turns = rotation[:, np.resize(turning, rounded_up(len(turning), _core.JOINT_PADDING))].swapaxes(1, 2)
    code = ROTATION_METHODS[method].code
    return KeyPoses(translation, rotation, scale, morphs, turning, turns.copy(), code)
