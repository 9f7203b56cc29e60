"""All of a model's parts and morphs in one frame, which is where a morphing works."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from morphpose._animation.rig import plain_morph_names
from morphpose._base.arrays import F64, I32
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import Deformer, inverses, joined_faces
from morphpose._geometry.parts import Shape


@dataclass(frozen=True, eq=False)
class RestMesh:
    """In the world, with the nodes at rest and every morph at 0."""

    points: F64  # (V, 3)
    faces: I32  # (F, 3)
    parts: I32  # (V,) the part of each vertex
    shapes: list[Shape]  # of each morph
    names: list[str]  # of each morph; those of a group are alike
    to_local: F64  # (V, 3, 3) from a move in the world to one before the skin

    @staticmethod
    def of(asset: Asset) -> RestMesh:
        deformer, firsts = Deformer.of(asset), asset.first_vertices
        slopes = deformer.skin_jacobians(asset.rest)[0]
        shapes = map(deformer.targets.shape, range(len(asset.rest.morphs)))
        return RestMesh(
            deformer.skinned(asset.rest, deformer.base[None])[0].astype(np.float64),
            joined_faces(asset.parts, firsts),
            np.repeat(np.arange(len(asset.parts), dtype=np.int32), np.diff(firsts)),
            [Shape.from_entries(own.vertices, own.transformed_deltas(slopes)) for own in shapes],
            list(plain_morph_names(asset.rest.rig)),
            inverses(slopes),
        )
