"""Weighted blends of poses."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._animation.pose import Pose, channels, reshaped, unchecked_pose
from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F64, I32, finite, frozen, starts_of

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
    if isinstance(rotation, str):
        return reshaped(blend_pool(keys, None, rows, rotation), amounts.shape[:-1])
    poses = blend_pool(keys, None, rows, "nlerp").replace(rotation=custom_rotations(rotation, keys, rows))
    return reshaped(poses, amounts.shape[:-1])


def check_rotation(rotation: object) -> None:
    if isinstance(rotation, str):
        check_choice(rotation, "rotation", ROTATION_METHODS)
    elif not callable(rotation):
        raise TypeError(f"rotation must be a name or a callable, not {type(rotation).__name__}")


def blend_pool(pool: Pose, chosen: I32 | None, weights: F64, rotation: str, mask: F64 | None = None) -> Pose:
    """Blend N poses from the `chosen` (N, L) of a batch, or else from all of it, by `weights` (N, L).

    `mask` (L, J + M) multiplies each layer's weight for each node and then each morph. The weights are then
    rescaled to their original sum.
    """
    masks, groups = np.empty((0, weights.shape[1])), np.empty(0, np.intp)
    if mask is not None:
        masks, groups = np.unique(mask.T, axis=0, return_inverse=True)
    method, grouped = ROTATION_METHODS[rotation].code, (masks, groups.ravel().astype(np.int32))
    translation, rotations, scale, morphs = _core.blend_layers(
        channels(pool), turning_joints(pool.rotation), method, chosen, weights, grouped
    )
    if scale is None:
        scale = np.broadcast_to(pool.scale[0], translation.shape)
    return unchecked_pose(pool.rig, translation, rotations, scale, morphs)


def blend_layers(layers: Sequence[Pose], weights: F64, rotation: str, mask: F64 | None = None) -> Pose:
    """Blend L batches of N poses, frame by frame, by `weights` (N, L). A batch of one pose is constant."""
    starts = starts_of([len(layer) for layer in layers])
    chosen = np.minimum(starts[:-1] + np.arange(len(weights), dtype=np.int32)[:, None], starts[1:] - 1)
    return blend_pool(Pose.concatenate(layers), chosen, weights, rotation, mask)


def custom_rotations(method: CustomRotationMethod, keys: Pose, weights: F64) -> F64:
    """The unit quaternions (N, J, 4) that a user's `method` makes of `keys` and `weights` (N, K)."""
    result = method(keys.rotation, frozen(weights.view()))
    checked = finite(result, "the rotation method's result", len(weights), *keys.rotation.shape[1:])
    return keys[0].replace(rotation=checked).rotation


def turning_joints(quaternions: F64) -> I32:
    """The joints whose quaternions (K, J, 4) are not the same in every key."""
    return np.flatnonzero((quaternions != quaternions[0]).any(axis=(0, 2))).astype(np.int32)
