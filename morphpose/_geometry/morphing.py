"""Non-linear morphing, expressed as offsets from the linear blend, which are added before skinning."""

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
from morphpose._base.tables import Compiled
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import Deformer
from morphpose._geometry.rest_mesh import RestMesh

BuiltInMorphing = Literal["linear", "gradient"]
# A user's method. It takes the base (V, 3), the faces (F, 3) and the targets (M, V, 3), and returns a
# function from weights (N, M) to vertices (N, V, 3).
CustomMorphing = Callable[[F64, I32, F64], Callable[[F64], ArrayLike]]
Morphing = BuiltInMorphing | CustomMorphing

Offsets = Callable[[F64], F32]  # morph weights (N, M) → offsets (N, V, 3), before skinning


def check_morphing(morphing: object) -> None:
    if not callable(morphing):
        check_choice(morphing, "morphing", get_args(BuiltInMorphing))


class NonlinearMorpher:
    """Computes an asset's offsets from its morph weights. The method's precomputation runs on first use."""

    def __init__(self, asset: Asset, morphing: Morphing) -> None:
        self.asset, self._morphing = asset, morphing
        self._fit = Once(partial(_fitted, asset, morphing))
        # Morphs with in-betweens get no offsets, since their artist has already defined their path.
        with_in_betweens = [between.morph for between in asset.in_betweens]
        self.is_nonlinear = ~np.isin(np.arange(len(asset.rest.morphs)), with_in_betweens)
        self._latest: tuple[bytes, F32] | None = None

    @property
    def affected_parts(self) -> list[bool]:
        return [bool(part.shapes) or callable(self._morphing) for part in self.asset.parts]

    @property
    def compiled(self) -> Compiled | None:
        """The runtime's table; None for a user's method."""
        return fit if isinstance(fit := self._fit.get(), Compiled) else None

    def _offsets(self, morphs: F64) -> F32:
        fit, weights = self._fit.get(), morphs * self.is_nonlinear
        return _core.gradient_offsets(fit.handle, weights) if isinstance(fit, Compiled) else fit(weights)

    def __call__(self, morphs: F64) -> F32:
        if len(morphs) != 1:
            return self._offsets(morphs)
        # Cache the latest pose, which one picture needs several times: for points, normals, shadows and
        # labels.
        latest = self._latest
        if latest is None or latest[0] != morphs.tobytes():
            latest = self._latest = morphs.tobytes(), frozen(self._offsets(morphs))
        return latest[1]

    def __reduce__(self) -> tuple[object, ...]:
        return NonlinearMorpher, (self.asset, self._morphing)


@dataclass(frozen=True)
class BoundMorpher:
    """A morpher, and the indices of its first part and morph in a model. A stage's model has several."""

    morpher: NonlinearMorpher
    first_part: int = 0
    first_morph: int = 0


def nonlinear_parts(morphers: tuple[BoundMorpher, ...], asset: Asset) -> list[bool]:
    """Whether a morpher adds offsets to each part of the asset."""
    is_nonlinear = [False] * len(asset.parts)
    for bound in morphers:
        affected = bound.morpher.affected_parts
        is_nonlinear[bound.first_part : bound.first_part + len(affected)] = affected
    return is_nonlinear


def deformer_with_offsets(morphers: tuple[BoundMorpher, ...], asset: Asset) -> Deformer:
    return replace(
        Deformer.of(asset),
        offsets=partial(_joined_offsets, morphers, asset.first_vertices) if morphers else None,
    )


def _joined_offsets(morphers: tuple[BoundMorpher, ...], first_vertices: I32, pose: Pose) -> F32:
    morphs = pose.morphs.reshape(-1, pose.morphs.shape[-1])
    pieces = [
        bound.morpher(morphs[:, bound.first_morph :][:, : len(bound.morpher.asset.rest.morphs)])
        for bound in morphers
    ]
    if pieces[0].shape[1] == first_vertices[-1]:
        return pieces[0]
    whole = np.zeros((len(morphs), first_vertices[-1], 3), np.float32)
    for bound, piece in zip(morphers, pieces, strict=True):
        whole[:, first_vertices[bound.first_part] :][:, : piece.shape[1]] = piece
    return whole


def _fitted(asset: Asset, morphing: Morphing) -> Offsets | Compiled:
    if callable(morphing):
        return _custom_offsets(RestMesh.of(asset), morphing)
    from morphpose._geometry.gradient import gradient_table  # it needs SciPy, which is slow to import

    return Compiled([gradient_table(RestMesh.of(asset))])


def _custom_offsets(mesh: RestMesh, morphing: CustomMorphing) -> Offsets:
    base = mesh.points
    check_limit(len(mesh.shapes) * base.nbytes, _core.MAX_FILE_BYTES, "bytes of targets for a morphing")
    deltas = np.array([shape.dense(len(base)) for shape in mesh.shapes], np.float64)
    blend = morphing(base.copy(), mesh.faces.copy(), base + deltas)
    if not callable(blend):
        raise TypeError(f"a morphing must return a function of the weights, not {type(blend).__name__}")
    is_finite = finite_rows(base)

    def offsets(morphs: F64) -> F32:
        shapes = np.asarray(blend(morphs.copy()), np.float64)
        check_shape(shapes, "what a morphing gives", len(morphs), *base.shape)
        if not np.isfinite(shapes[:, is_finite]).all():
            raise ValueError("a morphing gave NaN or infinity")
        with np.errstate(invalid="ignore"):
            differences = np.nan_to_num(shapes - base - np.tensordot(morphs, deltas, 1))
        return np.ascontiguousarray(
            (mesh.to_local @ differences.transpose(1, 2, 0)).transpose(2, 0, 1), np.float32
        )

    return offsets
