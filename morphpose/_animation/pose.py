"""Poses: where each node is, relative to its parent, and how far each morph is applied."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morphpose._animation.rig import Rig
from morphpose._base.arrays import F64, finite, frozen
from morphpose._base.messages import counted
from morphpose._base.rotation_forms import Form, from_form, in_form, shape_of
from morphpose._base.transforms import IDENTITY, product

CHANNELS = ("translation", "rotation", "scale", "morphs")
ROUNDING = 1e-14  # the rounding error allowed in the length of a unit quaternion


class HasQuaternion(Protocol):
    """The part of SciPy's `Rotation` that is used, so that SciPy needn't be imported."""

    def as_quat(self) -> Any: ...


class Pose:
    """One pose of a rig, or a batch of them.

    A pose is immutable, so each edit returns a new one. Poses usually come from `Model.rest` and its edits,
    from a `PoseSpace` or from a `Clip`. The arrays broadcast to one batch `shape`, and any that is left out
    is the identity. A batch has a length, and is indexed and iterated as a NumPy array is.

    Parameters
    ----------
    rig : Rig
        The J nodes and M morphs.
    translation : array_like (..., J, 3), optional
        Each node's pivot in its parent's frame, in the model's units.
    rotation : array_like (..., J, 4), optional
        Quaternions, xyzw, relative to each node's parent. They are normalised.
    scale : array_like (..., J, 3), optional
        Factors along each node's own axes.
    morphs : array_like (..., M), optional
        0 is the base and 1 the target.

    Raises
    ------
    ValueError
        If an array has the wrong shape or isn't finite, or a quaternion has length 0.

    Examples
    --------
    >>> import morphpose as mp
    >>> pose = mp.Pose(mp.Rig(["body", "arm"], [-1, 0], ["smile"]))
    >>> pose.rotate("arm", z=[0, 45, 90]).morph(smile=1).shape
    (3,)
    """

    __slots__ = ("_morphs", "_rig", "_rotation", "_scale", "_translation")

    def __init__(
        self,
        rig: Rig,
        translation: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        morphs: ArrayLike | None = None,
    ) -> None:
        if not isinstance(rig, Rig):
            raise TypeError(f"rig must be a Rig, not {type(rig).__name__}")
        nodes, targets = len(rig.names), len(rig.morph_names)
        identity = np.zeros((nodes, 3)), np.tile(IDENTITY, (nodes, 1)), np.ones((nodes, 3)), np.zeros(targets)
        self._set(rig, *_replaced(identity, (translation, rotation, scale, morphs)))

    def _set(self, rig: Rig, translation: F64, rotation: F64, scale: F64, morphs: F64) -> None:
        self._rig = rig
        self._translation = frozen(translation)
        self._rotation = frozen(rotation)
        self._scale = frozen(scale)
        self._morphs = frozen(morphs)

    @property
    def rig(self) -> Rig:
        """The nodes and morphs that the arrays refer to."""
        return self._rig

    @property
    def translation(self) -> F64:
        """Each node's pivot in its parent's frame; float64 of shape (..., J, 3)."""
        return self._translation

    @property
    def rotation(self) -> F64:
        """Unit quaternions, xyzw, relative to each node's parent; float64 of shape (..., J, 4)."""
        return self._rotation

    @property
    def scale(self) -> F64:
        """Scale along each node's own axes; float64 of shape (..., J, 3)."""
        return self._scale

    @property
    def morphs(self) -> F64:
        """How far each morph is applied, where 0 is the base and 1 the target; float64 of shape (..., M)."""
        return self._morphs

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch; () for a single pose."""
        return self._morphs.shape[:-1]

    def rotations(self, form: Form = "quaternion") -> F64:
        """Give each node's rotation, relative to its parent, in a form that other programs use.

        Parameters
        ----------
        form : {"quaternion", "wxyz", "matrix", "6d", "axis-angle"}
            "quaternion" is xyzw. "matrix" acts on column vectors, and "6d" is its first column and then its
            second. "axis-angle" is the axis times an angle from 0 to π, in radians.

        Returns
        -------
        ndarray
            A new float64 array, of shape (..., J, 4), (..., J, 3, 3), (..., J, 6) or (..., J, 3).

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.Pose(mp.Rig(["arm"], [-1])).rotate("arm", z=90).rotations("axis-angle").round(3).tolist()
        [[0.0, 0.0, 1.571]]
        """
        return in_form(self._rotation, form)

    def with_rotations(self, values: ArrayLike, form: Form = "quaternion") -> Pose:
        """Replace every node's rotation.

        A network's output needn't be exact. Quaternions are normalised, "6d" columns are made orthonormal in
        turn, and a matrix gives the rotation that is nearest to it.

        Parameters
        ----------
        values : array_like (..., J, ...)
            Rotations relative to each node's parent, shaped as `rotations` gives them.
        form : {"quaternion", "wxyz", "matrix", "6d", "axis-angle"}
            As for `rotations`.

        Returns
        -------
        Pose
            The new pose. A batch of values gives a batch of poses.

        Raises
        ------
        ValueError
            If a value is no rotation at all, as a quaternion of length 0 or a reflection isn't.

        Examples
        --------
        >>> import morphpose as mp
        >>> import numpy as np
        >>> mp.samples.smpl().rest.with_rotations(np.zeros((100, 24, 3)), "axis-angle").shape
        (100,)
        """
        given = finite(values, f"{form} values", "...", len(self._rig.names), *shape_of(form))
        if form in ("quaternion", "wxyz"):  # `replace` normalises these, and leaves exact ones as they are
            return self.replace(rotation=np.roll(given, -int(form == "wxyz"), axis=-1))
        if form == "matrix" and (np.linalg.det(given) <= 0).any():
            raise ValueError("a matrix reflects or flattens, so it is no rotation")
        if form == "6d" and not np.cross(given[..., :3], given[..., 3:]).any(axis=-1).all():
            raise ValueError("the two columns of a 6d rotation are parallel, or one is 0")
        return self.replace(rotation=from_form(np, given, form))

    def rotate(
        self,
        node: str | int,
        rotation: ArrayLike | HasQuaternion | None = None,
        *,
        x: ArrayLike = 0.0,
        y: ArrayLike = 0.0,
        z: ArrayLike = 0.0,
    ) -> Pose:
        """Turn a node about its pivot.

        Parameters
        ----------
        node : str or int
            A name or an index.
        rotation : array_like (..., 4) or scipy Rotation, optional
            An xyzw quaternion. It is applied before the angles.
        x, y, z : array_like (...)
            Degrees about the node's own axes, applied in that order.

        Returns
        -------
        Pose
            The new pose. Arrays of rotations broadcast with the batch.

        Examples
        --------
        >>> import morphpose as mp
        >>> pose = mp.Pose(mp.Rig(["arm"], [-1]))
        >>> pose.rotate("arm", z=90).rotation.round(3).tolist()
        [[0.0, 0.0, 0.707, 0.707]]
        """
        index = self._rig.index(node)
        rotated = _components(self._rotation[..., index, :])
        if rotation is not None:
            quaternion = rotation.as_quat() if hasattr(rotation, "as_quat") else rotation
            rotated = product(rotated, _components(normalised(finite(quaternion, "rotation", "...", 4))))
        for axis, degrees in enumerate(
            (_scalar_or_array(x, "x"), _scalar_or_array(y, "y"), _scalar_or_array(z, "z"))
        ):
            if not isinstance(degrees, float) or degrees:
                half = np.radians(degrees) / 2
                about_axis = [0.0, 0.0, 0.0, np.cos(half)]
                about_axis[axis] = np.sin(half)
                rotated = product(rotated, about_axis)
        if _are_scalars(rotated) and abs(math.hypot(*rotated) - 1) < ROUNDING / 2:
            rows = _with_scalar_row(self._rotation, index, rotated)
            return unchecked_pose(self._rig, self._translation, rows, self._scale, self._morphs)
        return self.replace(rotation=_with_row(self._rotation, index, rotated))

    def translate(
        self, node: str | int, *, x: ArrayLike = 0.0, y: ArrayLike = 0.0, z: ArrayLike = 0.0
    ) -> Pose:
        """Move a node, with its mesh and its descendants.

        Parameters
        ----------
        node : str or int
            A name or an index.
        x, y, z : array_like (...)
            How far to move it along its parent's axes, in the model's units.

        Returns
        -------
        Pose
            The new pose. Arrays of offsets broadcast with the batch.

        Examples
        --------
        >>> import morphpose as mp
        >>> pose = mp.Pose(mp.Rig(["body"], [-1]))
        >>> pose.translate("body", y=[1, 2]).translation.tolist()
        [[[0.0, 1.0, 0.0]], [[0.0, 2.0, 0.0]]]
        """
        index = self._rig.index(node)
        steps = _scalar_or_array(x, "x"), _scalar_or_array(y, "y"), _scalar_or_array(z, "z")
        moved = list(map(operator.add, _components(self._translation[..., index, :]), steps))
        if _are_scalars(moved) and math.isfinite(sum(moved)):
            rows = _with_scalar_row(self._translation, index, moved)
            return unchecked_pose(self._rig, rows, self._rotation, self._scale, self._morphs)
        return self.replace(translation=_with_row(self._translation, index, moved))

    def morph(self, morphs: Mapping[Any, ArrayLike] | None = None, /, **named: ArrayLike) -> Pose:
        """Set some morphs, and keep the others.

        A name that several meshes share sets them all. A suffixed name, such as "jaw.1", or an index sets
        just one, and wins over the shared name.

        Parameters
        ----------
        morphs : mapping, optional
            From names or indices to amounts (...). 0 is the base and 1 the target. They aren't clamped.
        **named : array_like (...)
            Further amounts, by name.

        Returns
        -------
        Pose
            The new pose. Arrays of amounts broadcast with the batch.

        Examples
        --------
        >>> import morphpose as mp
        >>> pose = mp.Pose(mp.Rig(["head"], [-1], ["jaw", "jaw", "blink"]))
        >>> pose.morph({"jaw.1": 0.5}, jaw=1).morphs.tolist()
        [1.0, 0.5, 0.0]
        """
        given, groups = {**(morphs or {}), **named}, self._rig.morph_groups
        amounts = {name: finite(value, f"morph {name!r}", "...") for name, value in given.items()}
        batch = np.broadcast_shapes(self.shape, *(amount.shape for amount in amounts.values()))
        result = np.broadcast_to(self._morphs, batch + self._morphs.shape[-1:]).copy()
        for name in sorted(amounts, key=lambda name: len(groups.get(name, ())) < 2):
            result[..., list(groups.get(name) or [self._rig.morph_index(name)])] = amounts[name][..., None]
        if batch == self.shape:
            return unchecked_pose(self._rig, self._translation, self._rotation, self._scale, result)
        return self.replace(morphs=result)

    def replace(
        self,
        *,
        translation: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        morphs: ArrayLike | None = None,
    ) -> Pose:
        """Replace whole arrays, and keep the others.

        Parameters
        ----------
        translation, scale : array_like (..., J, 3), optional
            As for a new `Pose`.
        rotation : array_like (..., J, 4), optional
            Quaternions, xyzw. They are normalised.
        morphs : array_like (..., M), optional
            The amount of every morph.

        Returns
        -------
        Pose
            The new pose. A batch of arrays gives a batch of poses.

        Examples
        --------
        >>> import morphpose as mp
        >>> pose = mp.Pose(mp.Rig(["head"], [-1], ["smile"]))
        >>> pose.replace(morphs=[[0], [0.5], [1]]).shape
        (3,)
        """
        return unchecked_pose(self._rig, *_replaced(channels(self), (translation, rotation, scale, morphs)))

    @staticmethod
    def stack(poses: Iterable[Pose]) -> Pose:
        """Join poses along a new first axis.

        Parameters
        ----------
        poses : iterable of Pose
            N poses or batches, of one rig and one shape (...).

        Returns
        -------
        Pose
            A batch of shape (N, ...).

        Examples
        --------
        >>> import morphpose as mp
        >>> pose = mp.Pose(mp.Rig(["arm"], [-1]))
        >>> mp.Pose.stack([pose, pose.rotate("arm", x=90)]).shape
        (2,)
        """
        members = _of_one_rig(poses)
        return unchecked_pose(members[0].rig, *map(np.stack, zip(*map(channels, members), strict=True)))

    @staticmethod
    def concatenate(poses: Iterable[Pose]) -> Pose:
        """Join batches end to end, along their first axis.

        Parameters
        ----------
        poses : iterable of Pose
            Batches of one rig that differ only in their first axis. A single pose is a batch of one.

        Returns
        -------
        Pose
            A batch of shape (N, ...), where N is the sum of their lengths.

        Examples
        --------
        >>> import morphpose as mp
        >>> pose = mp.Pose(mp.Rig(["arm"], [-1]))
        >>> mp.Pose.concatenate([pose, pose.rotate("arm", x=[30, 60])]).shape
        (3,)
        """
        members = [pose if pose.shape else pose[None] for pose in _of_one_rig(poses)]
        if len({pose.shape[1:] for pose in members}) > 1:
            shapes = ", ".join(dict.fromkeys(str(pose.shape) for pose in members))
            raise ValueError(f"batches can differ only in their first axis, but these have shapes {shapes}")
        return unchecked_pose(members[0].rig, *map(np.concatenate, zip(*map(channels, members), strict=True)))

    def __getitem__(self, key: Any) -> Pose:
        """Index the batch as NumPy would.

        Parameters
        ----------
        key : int, slice, array_like or tuple
            An index into the batch's axes.

        Returns
        -------
        Pose
            One pose, or a batch.
        """
        if not self.shape and key is not None:
            raise TypeError("a single pose can't be indexed")
        batch = key if isinstance(key, tuple) else (key,)
        picked = (array[batch + (slice(None),) * (array.ndim - len(self.shape))] for array in channels(self))
        return unchecked_pose(self._rig, *picked)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a single pose has no length; use Pose.stack to make a batch")
        return self.shape[0]

    def __iter__(self) -> Iterator[Pose]:
        return (self[index] for index in range(len(self)))

    def __bool__(self) -> bool:
        return 0 not in self.shape

    def __eq__(self, other: object) -> bool:
        """Exact equality of rigs and arrays; `morphpose.testing` compares with a tolerance."""
        if not isinstance(other, Pose):
            return NotImplemented
        return self._rig == other._rig and all(map(np.array_equal, channels(self), channels(other)))

    def __hash__(self) -> int:
        # Adding 0.0 turns −0.0 into 0.0, which it equals.
        return hash((self._rig, *((array + 0.0).tobytes() for array in channels(self))))

    def __reduce__(self) -> tuple[object, ...]:
        return Pose, (self._rig, *channels(self))

    def __repr__(self) -> str:
        size = f"{counted(len(self._rig.names), 'node')} and {counted(len(self._rig.morph_names), 'morph')}"
        if self.shape:
            return f"<Pose batch {self.shape} of {size}>"
        active = [
            f"{self._rig.morph_names[index]}={self._morphs[index]:g}" for index in self._morphs.nonzero()[0]
        ]
        shown = ", ".join(active[:6]) + (", ..." if len(active) > 6 else "")
        return f"<Pose of {size}{': ' + shown if shown else ''}>"


def unchecked_pose(rig: Rig, translation: F64, rotation: F64, scale: F64, morphs: F64) -> Pose:
    """Make a pose from arrays that are known to be valid. They are neither checked nor copied."""
    pose = Pose.__new__(Pose)
    pose._set(rig, translation, rotation, scale, morphs)
    return pose


def frozen_pose(rig: Rig, translation: F64, rotation: F64, scale: F64, morphs: F64) -> Pose:
    """Like `unchecked_pose`, but quicker, for arrays that are already read-only."""
    pose = Pose.__new__(Pose)
    pose._rig, pose._translation, pose._rotation = rig, translation, rotation
    pose._scale, pose._morphs = scale, morphs
    return pose


def channels(pose: Pose) -> tuple[F64, F64, F64, F64]:
    """The four arrays, in the order of `CHANNELS`."""
    return pose._translation, pose._rotation, pose._scale, pose._morphs


def reshaped(pose: Pose, shape: tuple[int, ...]) -> Pose:
    """The same poses in a batch of another shape."""
    rank = len(pose.shape)
    return unchecked_pose(pose.rig, *(array.reshape(shape + array.shape[rank:]) for array in channels(pose)))


def broadcast(pose: Pose, shape: tuple[int, ...]) -> Pose:
    """The same poses, repeated to fill a batch of `shape`."""
    rank = len(pose.shape)
    return unchecked_pose(
        pose.rig, *(np.broadcast_to(array, shape + array.shape[rank:]) for array in channels(pose))
    )


def flattened(pose: Pose) -> Pose:
    """The same poses along exactly one batch axis."""
    return pose if len(pose.shape) == 1 else reshaped(pose, (math.prod(pose.shape),))


def moving_nodes(poses: Pose, rest: Pose) -> NDArray[np.bool_]:
    """Whether each node differs from `rest` in any of a batch of poses (N,)."""
    pairs = zip(channels(poses)[:3], channels(rest), strict=False)
    return np.asarray(np.any([(values != at_rest).any(axis=(0, 2)) for values, at_rest in pairs], axis=0))


def check_pose(pose: object, rig: Rig | None) -> None:
    """Require a pose of `rig`."""
    if not isinstance(pose, Pose):
        raise TypeError(f"expected a Pose, not {type(pose).__name__}")
    if pose._rig is not rig and pose._rig != rig:
        raise ValueError(f"the pose is for another rig: {pose._rig!r}, not {rig!r}")


def _of_one_rig(poses: Iterable[Pose]) -> list[Pose]:
    members = list(poses)
    if not members:
        raise ValueError("there must be at least one pose")
    for pose in members:
        check_pose(pose, getattr(members[0], "rig", None))
    return members


def _lengths(quaternions: F64) -> F64:
    """Shape (..., 1). This is several times faster than reducing along so short an axis."""
    with np.errstate(over="ignore"):
        squares = np.square(quaternions)
        total: F64 = squares[..., 0:1] + squares[..., 1:2] + squares[..., 2:3] + squares[..., 3:4]
        return np.sqrt(total)


def normalised(quaternions: F64) -> F64:
    lengths = _lengths(quaternions)
    if (is_extreme := (lengths < 1e-100) | (lengths > 1e100)).any():  # their squares overflow or vanish
        largest = abs(quaternions).max(axis=-1, keepdims=True)
        if not largest.all():
            raise ValueError("rotation holds a quaternion of length 0")
        return normalised(quaternions / np.where(is_extreme, largest, 1.0))
    # A quaternion that is already of unit length is left alone, so that saving and pickling are exact.
    return quaternions / np.where(abs(lengths - 1) < ROUNDING, 1.0, lengths)


def _replaced(current: tuple[F64, ...], given: tuple[ArrayLike | None, ...]) -> list[F64]:
    """The `current` arrays, with each replaced by a checked copy of its `given` one unless that is None.

    The results are broadcast to one batch shape.
    """
    rank = current[-1].ndim - 1
    tails = [array.shape[rank:] for array in current]
    arrays = list(current)
    for index, (name, values) in enumerate(zip(CHANNELS, given, strict=True)):
        if values is not None:
            checked = finite(values, name, "...", *tails[index])
            arrays[index] = normalised(checked) if name == "rotation" else checked.copy()
    batch = np.broadcast_shapes(*(a.shape[: -len(tail)] for a, tail in zip(arrays, tails, strict=True)))
    return [np.broadcast_to(frozen(a), batch + tail) for a, tail in zip(arrays, tails, strict=True)]


# `rotate` and `translate` work on the components of one node's row. For a single pose those are plain floats,
# which are ten times faster than arrays.


def _components(row: F64) -> list[Any]:
    return list(row.tolist() if row.ndim == 1 else np.moveaxis(row, -1, 0))


def _scalar_or_array(value: ArrayLike, name: str) -> float | F64:
    if isinstance(value, int | float) and abs(value) < 2**53:
        return float(value)
    amounts = finite(value, name, "...")
    return amounts if amounts.ndim else float(amounts)


def _are_scalars(components: list[Any]) -> bool:
    return np.ndarray not in map(type, components)


def _with_scalar_row(rows: F64, index: int, components: list[float]) -> F64:
    result = rows.copy()
    result[index] = components
    return result


def _with_row(rows: F64, index: int, components: list[Any]) -> F64:
    row = np.stack(np.broadcast_arrays(*components), axis=-1)
    batch = np.broadcast_shapes(rows.shape[:-2], row.shape[:-1])
    result = np.broadcast_to(rows, batch + rows.shape[-2:]).copy()
    result[..., index, :] = row
    return result
