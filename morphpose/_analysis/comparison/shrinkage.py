"""How much edge length and volume a blended mesh loses or gains, compared with its keys."""

from __future__ import annotations

import numpy as np

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, F64, I32, extent_of, finite_rows
from morphpose._base.immutable import immutable
from morphpose._geometry.deformation import weld
from morphpose._geometry.edges import edges_of, half_edges_of
from morphpose._geometry.graphs import components
from morphpose._model.model import Model
from morphpose._spaces.space import PoseSpace
from morphpose.metrics._frames import batches

MAX_POINTS = 100
ZERO_VOLUME = 1e-6  # a volume below this fraction of the model's size cubed is rounding error


@immutable
class Shrinkage:
    model: Model
    faces: I32
    edges: I32
    at_keys: F64  # (K, 2) the total length of the edges, and the volume
    has_volume: bool

    @staticmethod
    def of(space: PoseSpace) -> Shrinkage:
        model, points = space.model, space.model.vertices()
        faces = model.faces[finite_rows(points)[model.faces].all(axis=1)]
        edges, faces = edges_of(faces), np.vstack([faces, _hole_caps(points, faces)])
        sizes = _sizes(model, faces, edges, space.poses) if len(faces) else np.zeros((len(space), 2))
        size = extent_of(points[edges[:, 0]])
        return Shrinkage(model, faces, edges, sizes, bool(abs(sizes[:, 1]).min() > ZERO_VOLUME * size**3))

    def __call__(self, space: PoseSpace, points: F64) -> dict[str, float]:
        """The largest fractional changes from the keys' weighted mean, at the first `MAX_POINTS` points."""
        if not len(self.faces):
            return {}
        points = points[:MAX_POINTS]
        sizes, expected = (
            _sizes(self.model, self.faces, self.edges, space(points)),
            space.weights(points) @ self.at_keys,
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            length, volume = abs(1 - sizes / expected).max(axis=0, initial=0)
        return {"length_loss": length} | ({"volume_loss": volume} if self.has_volume else {})


def _hole_caps(points: F32, faces: I32) -> I32:
    """A fan of triangles over each hole, so that an open mesh has a volume."""
    welded, firsts = weld(points + np.float32(0))
    half_edges = half_edges_of(faces)
    labels = weld(np.sort(welded[half_edges], axis=1))[0]
    boundary = half_edges[np.bincount(labels)[labels] == 1]
    holes = components(len(firsts), welded[boundary])
    fan_vertices = firsts[np.unique(holes, return_index=True)[1]]
    return np.column_stack([boundary[:, ::-1], fan_vertices[holes[welded[boundary[:, 0]]]]])


def _sizes(model: Model, faces: I32, edges: I32, poses: Pose) -> F64:
    return np.vstack(
        [_core.mesh_sizes(model.vertices(poses[batch]), faces, edges) for batch in batches(model, len(poses))]
    )
