"""The input of a non-linear morphing: all of a model's parts and morph targets, in world space."""

from __future__ import annotations

import numpy as np

from morphpose._animation.rig import plain_morph_names
from morphpose._base.arrays import F64, I32
from morphpose._base.immutable import immutable
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import Deformer, inverses, joined_faces
from morphpose._geometry.parts import Shape


@immutable
class RestMesh:
    """A model's mesh in world space, with its nodes at rest and every morph at 0."""

    points: F64  # (V, 3)
    faces: I32  # (F, 3)
    parts: I32  # (V,) the part of each vertex
    shapes: list[Shape]  # the world-space deltas of each morph
    names: list[str]  # the name of each morph; the morphs of a group have the same name
    to_local: F64  # (V, 3, 3) maps a displacement in world space to one before skinning

    @staticmethod
    def of(asset: Asset) -> RestMesh:
        deformer, firsts = Deformer.of(asset), asset.first_vertices
        jacobians = deformer.skin_jacobians(asset.rest)[0]
        shapes = map(deformer.targets.shape, range(len(asset.rest.morphs)))
        return RestMesh(
            deformer.skinned(asset.rest, deformer.base[None])[0].astype(np.float64),
            joined_faces(asset.parts, firsts),
            np.repeat(np.arange(len(asset.parts), dtype=np.int32), np.diff(firsts)),
            [Shape.from_entries(shape.vertices, shape.transformed_deltas(jacobians)) for shape in shapes],
            list(plain_morph_names(asset.rest.rig)),
            inverses(jacobians),
        )
