"""Forward kinematics, one level of the hierarchy at a time.

Matrices are held as arrays (J, 3, 4, N), with the batch last. Their products are then a few long elementwise
operations, which both libraries run several times faster than many 4×4 matrix products.
"""

from typing import NamedTuple

import numpy as np

from morphpose._animation.rig import sizes_of
from morphpose._base.rotation_forms import AnyArray, Namespace, identity_like, matrix_rows
from morphpose._model.model import Model, check_model
from morphpose.autodiff._arrays import ArrayKind, split, take, unstack
from morphpose.autodiff._poses import Poses, arrays_of, flat_batch


def transforms(model: Model, poses: Poses) -> AnyArray:
    """Compute each node's world matrix, as `Model.transforms` does.

    Parameters
    ----------
    model : Model
        What is posed.
    poses : Poses
        One pose or a batch (...).

    Returns
    -------
    array (..., J, 4, 4)
        For column vectors.

    Examples
    --------
    >>> import morphpose as mp
    >>> body = mp.samples.smpl()
    >>> mp.autodiff.transforms(body, mp.autodiff.from_pose(body.rest, like=[0.0])).shape
    (24, 4, 4)
    """
    kind, flat, batch = checked_poses(model, poses)
    xp, world = kind.xp, kind.xp.permute_dims(world_matrices(kind, model, flat), (3, 0, 1, 2))
    bottom = xp.broadcast_to(kind.identity(4)[3:], (*world.shape[:2], 1, 4))
    return xp.reshape(xp.concat([world, bottom], axis=2), (*batch, len(model.rig.names), 4, 4))


def positions(model: Model, poses: Poses) -> AnyArray:
    """Compute each node's position in the world, as `Model.positions` does.

    Parameters
    ----------
    model : Model
        What is posed.
    poses : Poses
        One pose or a batch (...).

    Returns
    -------
    array (..., J, 3)
        In the model's units.

    Examples
    --------
    >>> import morphpose as mp
    >>> body = mp.samples.smpl()
    >>> mp.autodiff.positions(body, mp.autodiff.from_pose(body.rest, like=[0.0]))[0].tolist()
    [0.0, 0.94, 0.0]
    """
    kind, flat, batch = checked_poses(model, poses)
    points = kind.xp.permute_dims(world_matrices(kind, model, flat)[:, :, 3], (2, 0, 1))
    return contiguous(kind.xp, points, (*batch, len(model.rig.names), 3))


def contiguous(xp: Namespace, array: AnyArray, shape: tuple[int, ...]) -> AnyArray:
    """`array` in a new shape, and in C order, which PyTorch's `view` needs."""
    return xp.reshape(xp.reshape(array, (-1,)), shape)


def checked_poses(model: Model, poses: Poses) -> tuple[ArrayKind, Poses, tuple[int, ...]]:
    check_model(model)
    kind = ArrayKind.of(*arrays_of(poses))
    return kind, *flat_batch(kind, poses, *sizes_of(model.rig))


class Levels(NamedTuple):
    """The nodes in order of depth."""

    order: AnyArray  # (J,) the nodes
    ranks: AnyArray  # (J,) each node's index in `order`
    sizes: list[int]  # of each level
    parents: list[AnyArray]  # for each level below the roots, its nodes' indices in the level above
    root: AnyArray | None  # (1, 3, 4, 1) the transform above the roots


def _levels(model: Model, kind: ArrayKind) -> Levels:
    parents, depths = model.rig.parents, [0] * len(model.rig.names)
    for node, parent in enumerate(parents.tolist()):
        depths[node] = depths[parent] + 1 if parent >= 0 else 0
    order, sizes = np.argsort(depths, kind="stable"), np.bincount(depths, minlength=1)
    ranks, ends = np.argsort(order), np.cumsum(sizes)
    above = [
        ranks[parents[level]] - first
        for level, first in zip(np.split(order, ends[:-1])[1:], ends - sizes, strict=False)
    ]
    conversion = model._asset.conversion
    root = None if conversion is None else kind.floats(conversion[None, :3, :, None])
    return Levels(
        kind.indices(order), kind.indices(ranks), sizes.tolist(), list(map(kind.indices, above)), root
    )


def world_matrices(kind: ArrayKind, model: Model, poses: Poses) -> AnyArray:
    """The upper three rows of each node's world matrix, for a flat batch; shape (J, 3, 4, N)."""
    xp, levels = kind.xp, kind.constants(model, _levels)
    values = xp.permute_dims(xp.concat(poses[:3], axis=2), (2, 1, 0))
    parts = unstack(take(xp, values, levels.order, axis=1))
    translation, rows, scale = parts[:3], matrix_rows(*parts[3:7]), parts[7:]
    entries = [
        entry
        for row, shift in zip(rows, translation, strict=True)
        for entry in (*(each * factor for each, factor in zip(row, scale, strict=True)), shift)
    ]
    local = xp.reshape(xp.stack(entries, axis=1), (len(levels.order), 3, 4, values.shape[2]))
    roots, *below = split(xp, local, levels.sizes)
    world = [roots if levels.root is None else compose(xp, levels.root, roots)]
    for parents, matrices in zip(levels.parents, below, strict=True):
        world.append(compose(xp, take(xp, world[-1], parents, axis=0), matrices))
    return take(xp, xp.concat(world), levels.ranks, axis=0)


def compose(xp: Namespace, outer: AnyArray, inner: AnyArray) -> AnyArray:
    """The products of affine matrices (J, 3, 4, N)."""
    linear, shift = split(xp, outer, [3, 1], axis=2)
    products = xp.sum(linear[:, :, :, None] * inner[:, None], axis=2)
    return products + shift * identity_like(xp, inner)[3, :, None]
