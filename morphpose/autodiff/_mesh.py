"""Morphs and skins.

Vertices are taken in blocks, each of which only a few bones move. Linear skinning is then one matrix product
over each block's bones, and needs no matrix for each vertex but where a morph moves it.
"""

from typing import NamedTuple

import numpy as np

from morphpose._base.arrays import F32, F64, I32
from morphpose._base.cache import cached_in_argument
from morphpose._base.rotation_forms import AnyArray, Namespace, matmul
from morphpose._geometry.deformation import influence_columns
from morphpose._model.model import Model
from morphpose.autodiff._arrays import ArrayKind, split, take
from morphpose.autodiff._dual import DualSkin, dual_skinned
from morphpose.autodiff._hierarchy import checked_poses, compose, contiguous, world_matrices
from morphpose.autodiff._poses import Poses
from morphpose.autodiff._targets import target_weights

BLOCK = 256  # vertices


def vertices(model: Model, poses: Poses) -> AnyArray:
    """Compute each vertex's position in the world, as `Model.vertices` does.

    Morphs, in-betweens, correctives and both skinnings all have gradients.

    Parameters
    ----------
    model : Model
        What is posed.
    poses : Poses
        One pose or a batch (...).

    Returns
    -------
    array (..., V, 3)
        In the model's units.

    Raises
    ------
    ValueError
        If the model's morphing isn't linear.

    Examples
    --------
    >>> import morphpose as mp
    >>> pyramid = mp.samples.pyramid()
    >>> mp.autodiff.vertices(pyramid, mp.autodiff.from_pose(pyramid.rest, like=[0.0])).shape
    (9, 3)
    """
    kind, flat, batch = checked_poses(model, poses)
    if model._morphers:
        method = "gradient" if model.morphing == "gradient" else "custom"
        raise ValueError(
            f'{method} morphing is not supported by mp.autodiff; use model.replace(morphing="linear")'
        )
    xp, count, frames = kind.xp, len(model._deformer.base), len(flat.morphs)
    if not count or not frames:
        return xp.zeros((*batch, count, 3), dtype=kind.dtype, device=kind.device)
    blocks = kind.constants(model, _converted_blocks)
    world = xp.concat([world_matrices(kind, model, flat), xp.broadcast_to(blocks.world, (1, 3, 4, frames))])
    bones = compose(xp, take(xp, world, blocks.bone_nodes, axis=0), blocks.offsets)
    shifts = None
    if moved := blocks.morphed[1]:
        shifts = matmul(xp, blocks.deltas, target_weights(kind, model, flat).T)
        shifts = xp.reshape(shifts, (moved, BLOCK, 3, frames))
    points = _by_pose(xp, _linear_skinned(xp, blocks, bones, shifts), count)
    if blocks.dual:
        bound = _with_morphed(
            xp, blocks, xp.broadcast_to(blocks.base, (len(blocks.base), BLOCK, 3, frames)), shifts
        )
        points = dual_skinned(xp, bones, blocks.dual, _by_pose(xp, bound, count), points)
    return contiguous(xp, points, (*batch, count, 3))


class Blocks(NamedTuple):
    """A model's G blocks of C vertices, each with K bones. Both are padded. B counts the model's bones."""

    bone_nodes: AnyArray  # (B,) the world is one past the last node
    offsets: AnyArray  # (B, 3, 4, 1) inverse bind matrices
    world: AnyArray  # (1, 3, 4, 1)
    bones: AnyArray  # (G K,)
    base: AnyArray  # (G, C, 3, 1)
    weighted: AnyArray  # (G, C, 4 K) each vertex's homogeneous coordinates, times its weight for each bone
    morphed: list[int]  # the numbers of blocks before, within and after the run of H that targets move
    weights: AnyArray  # (H, C, K)
    deltas: AnyArray  # (H C 3, T)
    dual: DualSkin | None


@cached_in_argument
def _block_skin(model: Model) -> tuple[I32, F32]:
    """Each block's bones (G, K), and its vertices' weights for them (G, C, K)."""
    bones, weights = influence_columns(model._deformer.skin)
    vertices, columns = np.nonzero(weights)
    bone_count, block_count = len(model._deformer.skin.nodes), -(-len(bones) // BLOCK)
    pairs, pair_of_entry = np.unique(
        vertices // BLOCK * bone_count + bones[vertices, columns], return_inverse=True
    )
    pair_blocks, pair_bones = np.divmod(pairs, bone_count)
    slots = np.arange(len(pairs)) - np.searchsorted(pair_blocks, pair_blocks)
    block_bones = np.zeros((block_count, slots.max() + 1), np.int32)
    block_bones[pair_blocks, slots] = pair_bones
    dense = np.zeros((block_count, BLOCK, block_bones.shape[1]), np.float32)
    dense[vertices // BLOCK, vertices % BLOCK, slots[pair_of_entry]] = weights[vertices, columns]
    return block_bones, dense


def _converted_blocks(model: Model, kind: ArrayKind) -> Blocks:
    deformer, (bones, weights) = model._deformer, _block_skin(model)
    skin, targets, count = deformer.skin, deformer.targets, len(bones)
    base: F64 = np.ones((count * BLOCK, 4))
    base[: len(deformer.base), :3] = deformer.base
    base = base.reshape(count, BLOCK, 4)
    moved = targets.vertices // BLOCK
    first, end = (int(moved.min()), int(moved.max()) + 1) if moved.size else (0, 0)
    deltas = np.zeros(((end - first) * BLOCK, 3, len(targets.starts) - 1), np.float32)
    owners = np.repeat(np.arange(deltas.shape[2]), np.diff(targets.starts))
    deltas[targets.vertices - first * BLOCK, :, owners] = targets.deltas
    dual = None
    if skin.dual_weights is not None:
        columns, shares = influence_columns(skin)
        dual = DualSkin(kind.indices(columns.T), kind.floats(shares.T), kind.floats(skin.dual_weights))
    return Blocks(
        kind.indices(np.where(skin.nodes < 0, len(model.rig.names), skin.nodes)),
        kind.floats(skin.offsets[:, :3, :, None]),
        kind.floats(model._asset.root_transform[None, :3, :, None]),
        kind.indices(bones.ravel()),
        kind.floats(base[..., :3, None]),
        kind.floats((weights[..., None] * base[:, :, None]).reshape(count, BLOCK, -1)),
        [first, end - first, count - end],
        kind.floats(weights[first:end]),
        kind.floats(deltas.reshape(3 * len(deltas), deltas.shape[2])),
        dual,
    )


def _linear_skinned(xp: Namespace, blocks: Blocks, bones: AnyArray, shifts: AnyArray | None) -> AnyArray:
    """The vertices (G, C, 3, N) for `bones` (B, 3, 4, N), and for the targets' `shifts` (H, C, 3, N)."""
    count, frames = len(blocks.base), bones.shape[3]
    columns = take(xp, xp.permute_dims(bones, (0, 2, 1, 3)), blocks.bones, axis=0)
    points = matmul(xp, blocks.weighted, xp.reshape(columns, (count, -1, 3 * frames)))
    if shifts is not None:
        first, moved, _ = blocks.morphed
        axes = xp.reshape(columns, (count, -1, 4, 3 * frames))[first : first + moved]
        shifts = sum(
            xp.reshape(matmul(xp, blocks.weights, axes[:, :, axis]), shifts.shape) * along
            for axis, along in enumerate(split(xp, shifts, [1, 1, 1], axis=2))
        )
    return _with_morphed(xp, blocks, xp.reshape(points, (count, BLOCK, 3, frames)), shifts)


def _with_morphed(xp: Namespace, blocks: Blocks, points: AnyArray, shifts: AnyArray | None) -> AnyArray:
    if shifts is None:
        return points
    before, within, after = split(xp, points, blocks.morphed)
    return xp.concat([before, within + shifts, after])


def _by_pose(xp: Namespace, points: AnyArray, count: int) -> AnyArray:
    """From (G, C, 3, N) to (N, V, 3)."""
    frames = points.shape[3]
    return xp.reshape(xp.reshape(points, (-1, frames))[: 3 * count].T, (frames, count, 3))
