"""An asset's parts compiled into the flat arrays that morph and skin them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from morphpose import _core
from morphpose._animation.kinematics import node_arrays
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, F64, I32, gather_rows, starts_of
from morphpose._base.errors import check_limit
from morphpose._base.immutable import immutable
from morphpose._geometry.asset import Asset
from morphpose._geometry.driven_targets import DrivenTargets
from morphpose._geometry.parts import Part, Shape, Skin


def joined(arrays: Iterable[NDArray[Any]], dtype: DTypeLike, *row: int) -> NDArray[Any]:
    """Concatenate `arrays`, whose rows have the shape `row`. There may be no arrays."""
    return np.concatenate([np.empty((0, *row), dtype), *arrays], dtype=dtype)


def joined_faces(parts: Sequence[Part], first_vertices: I32) -> I32:
    return joined((part.faces + first_vertices[index] for index, part in enumerate(parts)), np.int32, 3)


def bone_matrices(skin: Skin, pose: Pose, *, for_normals: bool = False) -> F32:
    """Column-major skinning matrices, of shape (N, B, 4, 4) for N poses; see mp_bone_matrices."""
    return _core.bone_matrices(node_arrays(pose), skin.conversion, skin.nodes, skin.offsets, for_normals)


def mirroring_bones(skin: Skin, pose: Pose) -> NDArray[np.bool_]:
    """Which bones have a negative determinant in a single pose, and so flip their faces; shape (B,)."""
    # For normals, a matrix's last entry holds the sign of the bone's determinant.
    return bone_matrices(skin, pose, for_normals=True)[0, :, 3, 3] < 0


def complete_skin(part: Part) -> Skin:
    """The part's skin with weights that sum to 1 at every vertex. A rigid part has one bone."""
    skin = _normalised_skin(part)
    if skin.dual_weights is None:
        return skin
    # Largest weight first: dual-quaternion blending aligns the signs with a vertex's first bone.
    order = np.lexsort((-skin.weights, skin.vertices))
    return replace(skin, bones=skin.bones[order], weights=skin.weights[order])


def _normalised_skin(part: Part) -> Skin:
    count, skin = len(part.positions), part.skin
    if skin is None:
        nodes, starts = np.array([part.node], np.int32), np.arange(count + 1, dtype=np.int32)
        return Skin(nodes, np.eye(4)[None], starts, np.zeros(count, np.int32), np.ones(count, np.float32))
    vertices = skin.vertices
    is_fallback = (skin.weights == 0) & (np.diff(skin.starts) == 1)[vertices]
    if is_fallback.any():
        skin = replace(skin, weights=np.where(is_fallback, np.float32(1), skin.weights))
    sums = skin.sums
    has_weight = np.isfinite(sums) & (abs(sums) > 1e-30)
    kept = has_weight[vertices]
    weights = (skin.weights[kept] / sums[vertices[kept]]).astype(np.float32)
    if has_weight.all():
        return replace(skin, weights=weights)
    # Bind each vertex that has no weight to an extra bone, on the world.
    unweighted = np.searchsorted(vertices[kept], np.flatnonzero(~has_weight))
    return Skin(
        np.append(skin.nodes, np.int32(-1)),
        np.concatenate([skin.offsets, np.eye(4)[None]]),
        starts_of(np.where(has_weight, np.diff(skin.starts), 1)),
        np.insert(skin.bones[kept], unweighted, len(skin.nodes)),
        np.insert(weights, unweighted, 1),
        dual_weights=skin.dual_weights,
    )


def join_skins(skins: Sequence[Skin]) -> Skin:
    """Concatenate skins, merging the bones that have the same node and inverse bind matrix."""
    nodes = joined((skin.nodes for skin in skins), np.int32)
    offsets = joined((skin.offsets for skin in skins), np.float64, 4, 4)
    labels, firsts = weld(np.column_stack([nodes, offsets.reshape(-1, 16)]))
    first_bones = starts_of([len(skin.nodes) for skin in skins])
    has_dual_weights = any(skin.dual_weights is not None for skin in skins)
    dual_weights = (
        np.zeros(len(skin.starts) - 1) if skin.dual_weights is None else skin.dual_weights for skin in skins
    )
    return Skin(
        nodes[firsts],
        offsets[firsts],
        starts_of(joined((np.diff(skin.starts) for skin in skins), np.int32)),
        labels[joined((skin.bones + first_bones[index] for index, skin in enumerate(skins)), np.int32)],
        joined((skin.weights for skin in skins), np.float32),
        dual_weights=joined(dual_weights, np.float32) if has_dual_weights else None,
    )


def skin_of_vertices(skin: Skin, vertices: I32) -> Skin:
    starts, entries = gather_rows(skin.starts, vertices)
    dual = None if skin.dual_weights is None else skin.dual_weights[vertices]
    return replace(
        skin, starts=starts, bones=skin.bones[entries], weights=skin.weights[entries], dual_weights=dual
    )


def influence_columns(skin: Skin, multiple: int = 1) -> tuple[I32, F32]:
    """A skin as two tables (V, I): each vertex's bones, largest weight first, and their weights.

    A bone that a vertex lists twice is merged. Rows are padded with 0, to a multiple of `multiple`.
    """
    count, bone_count = len(skin.starts) - 1, max(len(skin.nodes), 1)
    pairs, inverse = np.unique(skin.vertices.astype(np.int64) * bone_count + skin.bones, return_inverse=True)
    pair_vertices, pair_bones = np.divmod(pairs, bone_count)
    sums = np.bincount(inverse, skin.weights).astype(np.float32)
    order = np.lexsort((-sums, pair_vertices))
    order = order[sums[order] != 0]
    rows = pair_vertices[order]
    columns = np.arange(len(rows)) - starts_of(np.bincount(rows, minlength=count))[rows]
    width = multiple * (int(columns.max(initial=0)) // multiple + 1)
    check_limit(8 * count * width, _core.MAX_FILE_BYTES, "bytes of skin weights")
    bones, weights = np.zeros((count, width), np.int32), np.zeros((count, width), np.float32)
    bones[rows, columns], weights[rows, columns] = pair_bones[order], sums[order]
    return bones, weights


def weld(rows: NDArray[Any]) -> tuple[I32, I32]:
    """Find the rows that are equal, bit for bit.

    Returns a label for each row, and the first row that has each label. Labels count up from 0 in order of
    appearance.
    """
    labels, firsts, count = _core.weld(np.ascontiguousarray(rows).view(np.uint32))
    return labels, firsts[:count]


def inverses(matrices: NDArray[Any]) -> F64:
    """The pseudo-inverses of `matrices` (N, 3, 3). Many are usually equal, so each is computed only once."""
    labels, firsts = weld(matrices.reshape(-1, 9))
    return np.linalg.pinv(np.nan_to_num(matrices[firsts].astype(np.float64), posinf=0, neginf=0))[labels]


@immutable
class MorphTable:
    """The shapes of all the targets, concatenated."""

    starts: I32  # (M + 1,) where each target's entries start in `vertices` and `deltas`
    vertices: I32  # (E,) increasing within each target
    deltas: F32  # (E, 3)

    @staticmethod
    def join(morph_count: int, shapes: Sequence[Mapping[int, Shape]], first_vertices: I32) -> MorphTable:
        """Join the `shapes` of several parts. `first_vertices` has the index of each part's first vertex."""
        pieces = sorted((morph, part) for part, part_shapes in enumerate(shapes) for morph in part_shapes)
        counts = np.zeros(morph_count, np.int32)
        for morph, part in pieces:
            counts[morph] += len(shapes[part][morph].vertices)
        vertices = joined(
            (shapes[part][morph].vertices + first_vertices[part] for morph, part in pieces), np.int32
        )
        deltas = joined((shapes[part][morph].deltas for morph, part in pieces), np.float32, 3)
        return MorphTable(starts_of(counts), vertices, deltas)

    def extended(self, shapes: Iterable[Shape]) -> MorphTable:
        """A copy with `shapes` appended as further targets."""
        everything = [*map(self.shape, range(len(self.starts) - 1)), *shapes]
        return MorphTable.join(len(everything), [dict(enumerate(everything))], starts_of([0]))

    def shape(self, morph: int) -> Shape:
        entries = slice(*self.starts[morph : morph + 2])
        return Shape(self.vertices[entries], self.deltas[entries])


NO_TARGETS = MorphTable.join(0, [], starts_of([]))


@immutable
class Deformer:
    """Points, or normals, with the morphs and the skin that move them."""

    base: F32  # (V, 3)
    skin: Skin
    targets: MorphTable
    for_normals: bool = False  # if true, the results are normals, which are not normalised
    driven_targets: DrivenTargets = DrivenTargets()
    # Returns the offsets (N, V, 3) that a non-linear morphing adds before skinning, for a batch of N poses.
    offsets: Callable[[Pose], F32] | None = None

    @staticmethod
    def of(asset: Asset) -> Deformer:
        parts = asset.linear_parts
        return Deformer(
            joined((part.positions for part in parts), np.float32, 3),
            replace(join_skins([complete_skin(part) for part in parts]), conversion=asset.conversion),
            MorphTable.join(asset.target_count, [part.shapes for part in parts], asset.first_vertices),
            driven_targets=asset.driven_targets,
        )

    @cached_property
    def kernel(self) -> object:
        """The compiled form: a capsule around an mp_deformer."""
        skin, targets = self.skin, self.targets
        influences = skin.starts, skin.bones, skin.weights, skin.dual_weights
        return _core.new_deformer(
            self.base, len(skin.nodes), *influences, targets.starts, targets.vertices, targets.deltas
        )

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "kernel"}

    def __call__(self, pose: Pose, out: F32 | None = None) -> F32:
        """World-space results of shape (N, V, 3) for a batch of N poses; a single pose is a batch of 1."""
        return self._deformed(pose, bone_matrices(self.skin, pose, for_normals=self.for_normals), out)

    def unskinned(self, pose: Pose) -> F32:
        """The morphed results before skinning; shape (N, V, 3)."""
        return self._deformed(pose, None, None)

    def _deformed(self, pose: Pose, matrices: F32 | None, out: F32 | None) -> F32:
        weights = self.driven_targets.target_weights(pose)[:, : len(self.targets.starts) - 1]
        return _core.deform(self.kernel, matrices, weights, self.offsets(pose) if self.offsets else None, out)

    def skinned(self, pose: Pose, points: F32) -> F32:
        """Apply only the skin to the given `points` (N, V, 3)."""
        return self._only_skinned(bone_matrices(self.skin, pose), points)

    def skin_jacobians(self, pose: Pose) -> F32:
        """The matrices that map each vertex's displacement before skinning to world space; (N, V, 3, 3)."""
        matrices = bone_matrices(self.skin, pose)
        matrices[:, :, 3] = 0
        basis = (
            np.broadcast_to(axis, (len(matrices), *self.base.shape)) for axis in np.eye(3, dtype=np.float32)
        )
        return np.stack([self._only_skinned(matrices, vectors) for vectors in basis], axis=-1)

    def _only_skinned(self, matrices: F32, points: F32) -> F32:
        return _core.deform(self._skin_only.kernel, matrices, np.empty((len(matrices), 0)), points, None)

    @cached_property
    def _skin_only(self) -> Deformer:
        """A deformer with a base of 0 and no targets, which skins the offsets that it is given."""
        return Deformer(np.zeros_like(self.base), self.skin, NO_TARGETS)
