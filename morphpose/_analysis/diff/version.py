"""One version of an asset, in terms that a conversion keeps: upright, in metres, and by name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from morphpose._animation.pose import Pose
from morphpose._animation.rig import plain_morph_names
from morphpose._base.arrays import F64, I32, extent_of, finite_rows
from morphpose._base.immutable import immutable
from morphpose._geometry.deformation import Deformer
from morphpose._model.model import Model

SHORTEST = 0.01  # of the asset's size; a shorter length says little of its scale
AGREEMENT, AGREEING_SHARE = 0.005, 0.8  # the asset is scaled if this share of its lengths are, to within 0.5%


@immutable
class Version:
    model: Model
    scale: float  # from the model's units to the metres in which the versions are compared

    @cached_property
    def to_upright(self) -> F64:
        """The matrix (3, 3) from the model's coordinates."""
        return self.scale * self.model._axes.matrix

    @cached_property
    def points(self) -> F64:
        """The vertices (V, 3) at rest, with no morph applied."""
        deformer = self._deformer
        return self._upright(deformer.skinned(self.model.rest, deformer.base[None])[0])

    @cached_property
    def drawn(self) -> I32:
        """The vertices that are finite, and in a triangle that is shown."""
        is_used = np.bincount(self.model.faces.ravel(), minlength=len(self.points)) > 0
        return np.flatnonzero(is_used & finite_rows(self.points)).astype(np.int32)

    @cached_property
    def vertex_parts(self) -> I32:
        counts = np.diff(self.model._asset.first_vertices)
        return np.repeat(np.arange(len(counts), dtype=np.int32), counts)

    @cached_property
    def size(self) -> float:
        return extent_of(self.points[self.drawn]) or self.scale * self.model._body.size

    @cached_property
    def rest_frames(self) -> F64:
        return self.frames(self.model.rest)

    @cached_property
    def unplaced_nodes(self) -> set[int]:
        """The nodes that only name a skinned mesh. They move nothing, and programs put them anywhere."""
        asset = self.model._asset
        rigid = {part.node for part in asset.parts if not part.skin}
        return (
            {part.node for part in asset.parts}
            - rigid
            - asset.skinning_nodes
            - {*self.model.rig.parents.tolist()}
        )

    def frames(self, poses: Pose) -> F64:
        """Each node's three axes and its position, as columns; shape (..., J, 3, 4)."""
        return np.asarray(self.to_upright @ self.model.transforms(poses)[..., :3, :], np.float64)

    def posed(self, pose: Pose) -> F64:
        """The vertices (V, 3) in a pose; or a skeleton's nodes."""
        model = self.model
        return self._upright(model.positions(pose) if model._asset.is_skeleton else model.vertices(pose))

    @cached_property
    def target_names(self) -> list[str]:
        """The name of each linear target. Morphs that move together have the same one."""
        return [*plain_morph_names(self.model.rig), *self.model._asset.driven_targets.names]

    def deltas(self, columns: Mapping[str, int]) -> csr_array[np.float64]:
        """How far each target moves each vertex at rest; shape (V, 3T), with x, y and z for each column."""
        targets, shape = self._deformer.targets, (len(self.points), 3 * len(columns))
        if not len(targets.vertices):
            return csr_array(shape)
        jacobians = self._deformer.skin_jacobians(self.model.rest)[0]
        moves = self._upright(np.einsum("eij,ej->ei", jacobians[targets.vertices], targets.deltas))
        firsts = np.repeat([3 * columns[name] for name in self.target_names], np.diff(targets.starts))
        places = np.repeat(targets.vertices, 3), (firsts[:, None] + np.arange(3)).ravel()
        # A move that isn't finite counts as a large one.
        return csr_array((np.where(np.isfinite(moves), moves, self.size).ravel(), places), shape)

    def weights(self, columns: I32, count: int) -> csr_array[np.float64]:
        """The skin weights (V, count), with each node's in its entry of `columns`; -1 is the last."""
        skin = self._deformer.skin
        places = skin.vertices, columns[skin.nodes[skin.bones]] % count
        return csr_array((skin.weights.astype(np.float64), places), (len(self.points), count))

    @cached_property
    def _deformer(self) -> Deformer:
        """The model's deformer, made linear as a GLB makes it."""
        deformer = self.model._deformer
        return replace(deformer, skin=replace(deformer.skin, dual_weights=None), offsets=None)

    def _upright(self, vectors: np.ndarray) -> F64:
        return np.asarray(vectors @ self.to_upright.T, np.float64)


def scale_between(old: Version, new: Version) -> float:
    """The factor by which the whole asset has grown; 1 unless nearly all of its lengths agree on another."""
    before, after = _lengths(old), _lengths(new)
    shared = [name for name in before if name in after and before[name] > SHORTEST * old.size]
    ratios = np.sort([after[name] / before[name] for name in shared])
    ratio = float(ratios[len(ratios) // 2]) if shared else 1.0
    agreeing = np.count_nonzero(abs(ratios - ratio) < AGREEMENT * ratio)
    return ratio if agreeing >= AGREEING_SHARE * len(shared) and 0 < ratio < np.inf else 1.0


def _lengths(version: Version) -> dict[tuple[str, int], float]:
    """The three sides of each part's box, and the length of each bone, by name."""
    model, lengths = version.model, dict[tuple[str, int], float]()
    runs = np.split(version.drawn, np.searchsorted(version.drawn, model._asset.first_vertices[1:-1]))
    for name, vertices in [("", version.drawn), *zip(model.parts, runs, strict=False)]:
        sides = np.ptp(version.points[vertices], axis=0).tolist() if len(vertices) else []
        lengths |= {(name, axis): side for axis, side in enumerate(sides)}
    positions, parents = version.rest_frames[..., 3], model.rig.parents
    bones = np.linalg.norm(positions - positions[parents], axis=1)
    return lengths | {(model.rig.names[node], -1): bones[node] for node in np.flatnonzero(parents >= 0)}
