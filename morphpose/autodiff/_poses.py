"""Poses as plain arrays of any library."""

import math
from typing import Any, NamedTuple

import numpy as np

from morphpose._animation.pose import CHANNELS, Pose, channels
from morphpose._animation.rig import Rig
from morphpose._base.rotation_forms import AnyArray, Form, from_form, normalised, shape_of
from morphpose.autodiff._arrays import ArrayKind, check_shape, to_numpy


class Poses(NamedTuple):
    """The four arrays of a `Pose`, as a named tuple, which JAX and PyTorch can map over and differentiate.

    The arrays broadcast to one batch, so `poses._replace(rotation=batch)` gives a batch.

    Parameters
    ----------
    translation : array (..., J, 3)
        Each node's pivot in its parent's frame.
    rotation : array (..., J, 4)
        Quaternions, xyzw. They are normalised wherever they are used.
    scale : array (..., J, 3)
        Factors along each node's own axes.
    morphs : array (..., M)
        0 is the base and 1 the target.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.autodiff.Poses._fields
    ('translation', 'rotation', 'scale', 'morphs')
    """

    translation: AnyArray
    rotation: AnyArray
    scale: AnyArray
    morphs: AnyArray


def from_pose(pose: Pose, like: AnyArray) -> Poses:
    """Copy a pose, or a batch, into arrays of another library.

    Parameters
    ----------
    pose : Pose
        What to copy.
    like : array
        Any array of NumPy, PyTorch or JAX, whose library, device and precision are to be used.

    Returns
    -------
    Poses
        New arrays, shaped as the pose's are.

    Examples
    --------
    >>> import morphpose as mp
    >>> import numpy as np
    >>> mp.autodiff.from_pose(mp.samples.fish().rest, like=np.zeros(1, np.float32)).morphs
    array([0., 0.], dtype=float32)
    """
    if not isinstance(pose, Pose):
        raise TypeError(f"expected a Pose, not {type(pose).__name__}")
    return Poses(*map(ArrayKind.of(like).floats, channels(pose)))


def to_pose(rig: Rig, poses: Poses) -> Pose:
    """Copy arrays of any library, and from any device, into a `Pose`.

    Parameters
    ----------
    rig : Rig
        The rig that they pose, such as `model.rig`.
    poses : Poses
        What to copy.

    Returns
    -------
    Pose
        One pose or a batch, which has no gradients.

    Examples
    --------
    >>> import morphpose as mp
    >>> rest = mp.samples.fish().rest
    >>> mp.autodiff.to_pose(rest.rig, mp.autodiff.from_pose(rest, like=rest.morphs)) == rest
    True
    """
    return Pose(rig, *map(to_numpy, arrays_of(poses)))


def quaternions(values: AnyArray, form: Form) -> AnyArray:
    """Convert rotations to unit quaternions.

    Parameters
    ----------
    values : array
        Rotations, shaped as `Pose.rotations` gives them. They needn't be exact: see `Pose.with_rotations`.
    form : {"quaternion", "wxyz", "matrix", "6d", "axis-angle"}
        Their form.

    Returns
    -------
    array (..., 4)
        xyzw. Values that are all 0 give the identity.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.autodiff.quaternions([0, 2, 0, -1, 0, 0], "6d").round(3).tolist()
    [0.0, 0.0, 0.707, 0.707]
    """
    kind = ArrayKind.of(values)
    array = kind.floats(values)
    check_shape(array, f"{form} values", *shape_of(form))
    return from_form(kind.xp, array, form)


def arrays_of(poses: Any) -> tuple[AnyArray, ...]:
    """The four arrays of `Poses`, or of a `Pose`."""
    if not isinstance(poses, Poses | Pose):
        raise TypeError(f"expected mp.autodiff.Poses, not {type(poses).__name__}; from_pose makes them")
    return tuple(getattr(poses, channel) for channel in CHANNELS)


def flat_batch(kind: ArrayKind, poses: Poses, nodes: int, morphs: int) -> tuple[Poses, tuple[int, ...]]:
    """The poses as arrays of `kind` with one batch axis and unit rotations; and the batch's true shape."""
    arrays, tails = list(map(kind.floats, arrays_of(poses))), ((nodes, 3), (nodes, 4), (nodes, 3), (morphs,))
    for array, channel, tail in zip(arrays, CHANNELS, tails, strict=True):
        check_shape(array, channel, *tail)
    xp, arrays[1] = kind.xp, normalised(kind.xp, arrays[1], 3)
    pairs = list(zip(arrays, tails, strict=True))
    batch = np.broadcast_shapes(*(tuple(array.shape[: -len(tail)]) for array, tail in pairs))
    flat = (
        xp.reshape(xp.broadcast_to(array, batch + tail), (math.prod(batch), *tail)) for array, tail in pairs
    )
    return Poses(*flat), batch
