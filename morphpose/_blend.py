"""Weighted blends of poses."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._arrays import F64, finite, frozen
from morphpose._names import check_choice
from morphpose._pose import Pose, adopt, channels, reshaped

RotationMethod = str | Callable[[F64, F64], Any]

ROTATIONS = ("matrix", "nlerp", "geodesic")  # in the order of mp_rotation_method
_JOINT_PADDING = 8  # MP_JOINT_PADDING


def blend(poses: Pose | Iterable[Pose], weights: ArrayLike, rotation: RotationMethod = "matrix") -> Pose:
    """Blend K poses, given as a batch or a list, by `weights` (..., K), into poses of shape (...).

    Translations, scales and morphs are weighted sums; the weights are neither clamped nor normalised.
    `rotation` is "matrix", "nlerp", "geodesic", or a callable that takes the keys' quaternions (K, J, 4) and
    weights (N, K) and returns quaternions (N, J, 4), which need not be of unit length.

    >>> from morphpose import Rig
    >>> rest = Pose(Rig(["arm"], [-1]))
    >>> blend([rest, rest.translate("arm", x=8)], [0.75, 0.25]).translation.tolist()
    [[2.0, 0.0, 0.0]]
    """
    keys = poses if isinstance(poses, Pose) else Pose.stack(poses)
    if len(keys.shape) != 1 or not keys:
        raise ValueError(f"poses must be a batch of shape (K,), with K at least 1, not {keys.shape}")
    amounts = finite(weights, "weights", "...", len(keys))
    return Blender(keys, rotation)(amounts.reshape(-1, len(keys)), amounts.shape[:-1])


def check_rotation(rotation: object) -> None:
    if isinstance(rotation, str):
        check_choice(rotation, "rotation", ROTATIONS)
    elif not callable(rotation):
        raise TypeError(f"rotation must be a name or a callable, not {type(rotation).__name__}")


def aligned(quaternions: F64) -> F64:
    """Quaternions (K, J, 4), each with the sign that is nearer to its joint's mean over all the keys."""
    count, joints = quaternions.shape[:2]
    rig_sized = np.zeros((count, joints, 3))
    arrays = rig_sized, quaternions, rig_sized, np.zeros((count, 0))
    mean = _core.blend(_packed(arrays, "matrix"), np.ones((1, count)), False)[1]
    toward = np.einsum("kji,ji->kj", quaternions, mean)
    # For a key half a turn from the mean, any rule will do that ignores the signs given and the keys' order.
    askew = np.array([0.13, 0.17, 0.29, 1.0])
    toward = np.where(abs(toward) > 1e-12, toward, (quaternions @ askew) * (mean @ askew))
    return np.where(toward[..., None] < 0, -quaternions, quaternions)


def _packed(arrays: tuple[F64, F64, F64, F64], method: RotationMethod) -> Any:
    """The fields of an mp_key_poses. For a user's method, no joint turns."""
    translation, rotation, scale, morphs = map(np.ascontiguousarray, arrays)
    built_in = isinstance(method, str)
    turning = np.flatnonzero((rotation != rotation[0]).any(axis=(0, 2)) & built_in).astype(np.int32)
    turns = rotation[:, np.resize(turning, -(-len(turning) // _JOINT_PADDING) * _JOINT_PADDING)]
    if built_in and method == "nlerp":
        turns = aligned(turns)
    code = ROTATIONS.index(method) if isinstance(method, str) else 0
    return translation, rotation, scale, morphs, turning, turns.swapaxes(1, 2).copy(), code


class Blender:
    """Key poses (K,), laid out once to be blended many times."""

    __slots__ = ("_custom", "_keys", "_packed", "_rig")

    def __init__(self, keys: Pose, rotation: RotationMethod) -> None:
        check_rotation(rotation)
        self._keys, self._rig = keys, keys.rig
        self._custom = None if isinstance(rotation, str) else rotation
        self._packed = _packed(channels(keys), rotation)

    def __call__(self, weights: F64, shape: tuple[int, ...]) -> Pose:
        """The poses for `weights` (N, K), as a batch of `shape`."""
        if self._custom is None:
            poses = adopt(self._rig, *_core.blend(self._packed, weights, shape != ()))
            return poses if len(shape) < 2 else reshaped(poses, shape)
        poses = adopt(self._rig, *_core.blend(self._packed, weights, True))
        turned = self._custom(self._keys.rotation, frozen(weights.view()))
        checked = finite(turned, "the rotation method's result", *poses.rotation.shape)
        return reshaped(poses.replace(rotation=checked), shape)
