"""Morphing that is not linear, as offsets from the linear blend. DrivenTargets and the skin add to it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F32, F64, I32, check_shape, finite_rows, frozen
from morphpose._base.errors import check_limit
from morphpose._base.locks import Once
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import Deformer
from morphpose._geometry.rest_mesh import RestMesh

BuiltInMorphing = Literal["linear", "gradient"]
# Takes the base (V, 3), the faces (F, 3) and the targets (M, V, 3). Its result blends weights (N, M).
OwnMorphing = Callable[[F64, I32, F64], Callable[[F64], ArrayLike]]
Morphing = BuiltInMorphing | OwnMorphing

Offsets = Callable[[F64], F32]  # morphs (N, M) → (N, V, 3), before the skin


def check_morphing(morphing: object) -> None:
    if not callable(morphing):
        check_choice(morphing, "morphing", get_args(BuiltInMorphing))


class NonlinearMorpher:
    """One asset's offsets. The method is fitted on first use."""

    def __init__(self, asset: Asset, morphing: Morphing) -> None:
        self.asset, self._morphing = asset, morphing
        self._offsets = Once(partial(_fitted, asset, morphing))
        self._latest: tuple[bytes, F32] | None = None

    @property
    def bends_part(self) -> list[bool]:
        return [bool(part.shapes) or callable(self._morphing) for part in self.asset.parts]

    def __call__(self, morphs: F64) -> F32:
        if len(morphs) != 1:
            return self._offsets.get()(morphs)
        # One picture asks for its pose several times: for points, normals, shadows and labels.
        latest = self._latest
        if latest is None or latest[0] != morphs.tobytes():
            latest = self._latest = morphs.tobytes(), frozen(self._offsets.get()(morphs))
        return latest[1]

    def __reduce__(self) -> tuple[object, ...]:
        return NonlinearMorpher, (self.asset, self._morphing)


@dataclass(frozen=True)
class BoundMorpher:
    """A bender, and where its parts and morphs are in a model that may have others, as a stage does."""

    morpher: NonlinearMorpher
    first_part: int = 0
    first_morph: int = 0


def nonlinear_parts(bends: tuple[BoundMorpher, ...], asset: Asset) -> list[bool]:
    """For each part of the asset."""
    found = [False] * len(asset.parts)
    for bend in bends:
        own = bend.morpher.bends_part
        found[bend.first_part : bend.first_part + len(own)] = own
    return found


def deformer_with_offsets(bends: tuple[BoundMorpher, ...], asset: Asset) -> Deformer:
    return replace(
        Deformer.of(asset), offsets=partial(_joined_offsets, bends, asset.first_vertices) if bends else None
    )


def _joined_offsets(bends: tuple[BoundMorpher, ...], firsts: I32, pose: Pose) -> F32:
    morphs = pose.morphs.reshape(-1, pose.morphs.shape[-1])
    pieces = [
        own.morpher(morphs[:, own.first_morph :][:, : len(own.morpher.asset.rest.morphs)]) for own in bends
    ]
    if pieces[0].shape[1] == firsts[-1]:
        return pieces[0]
    whole = np.zeros((len(morphs), firsts[-1], 3), np.float32)
    for bend, piece in zip(bends, pieces, strict=True):
        whole[:, firsts[bend.first_part] :][:, : piece.shape[1]] = piece
    return whole


def _fitted(asset: Asset, morphing: Morphing) -> Offsets:
    mesh = RestMesh.of(asset)
    if callable(morphing):
        offsets = _own_offsets(mesh, morphing)
    else:
        from morphpose._geometry.gradient import gradient_offsets  # it needs SciPy, which is slow to import

        offsets = gradient_offsets(mesh)
    # A morph with in-betweens already has the path that its artist gave it.
    is_bent = ~np.isin(np.arange(len(mesh.shapes)), [own.morph for own in asset.in_betweens])
    return lambda morphs: offsets(morphs * is_bent)


def _own_offsets(mesh: RestMesh, morphing: OwnMorphing) -> Offsets:
    base = mesh.points
    check_limit(len(mesh.shapes) * base.nbytes, _core.MAX_FILE_BYTES, "bytes of targets for a morphing")
    moves = np.array([shape.dense(len(base)) for shape in mesh.shapes], np.float64)
    blend = morphing(base.copy(), mesh.faces.copy(), base + moves)
    if not callable(blend):
        raise TypeError(f"a morphing must return a function of the weights, not {type(blend).__name__}")
    is_finite = finite_rows(base)

    def offsets(morphs: F64) -> F32:
        shapes = np.asarray(blend(morphs.copy()), np.float64)
        check_shape(shapes, "what a morphing gives", len(morphs), *base.shape)
        if not np.isfinite(shapes[:, is_finite]).all():
            raise ValueError("a morphing gave NaN or infinity")
        with np.errstate(invalid="ignore"):
            gaps = np.nan_to_num(shapes - base - np.tensordot(morphs, moves, 1))
        return np.ascontiguousarray((mesh.to_local @ gaps.transpose(1, 2, 0)).transpose(2, 0, 1), np.float32)

    return offsets
