"""How much smaller a blend is than its keys."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from morphpose import _core
from morphpose._analysis.pose_errors import batches
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, F64, I32, extent_of, finite_rows
from morphpose._geometry.deformation import weld
from morphpose._geometry.graphs import components
from morphpose._geometry.model import Model
from morphpose._spaces.space import PoseSpace

MOST_POINTS = 100
FLAT = 1e-6  # a volume, over the cube of the model's size, that is only rounding


@dataclass(frozen=True, eq=False)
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
        edges = np.sort(_sides(faces), axis=1)
        edges, faces = edges[weld(edges)[1]], np.vstack([faces, _lids(points, faces)])
        sizes = _sizes(model, faces, edges, space.poses) if len(faces) else np.zeros((len(space), 2))
        size = extent_of(points[edges[:, 0]])
        return Shrinkage(model, faces, edges, sizes, bool(abs(sizes[:, 1]).min() > FLAT * size**3))

    def __call__(self, space: PoseSpace, points: F64) -> dict[str, float]:
        """The largest shares that are lost at some of `points`, from the weighted mean of the keys' sizes."""
        if not len(self.faces):
            return {}
        points = points[:MOST_POINTS]
        sizes, expected = (
            _sizes(self.model, self.faces, self.edges, space(points)),
            space.weights(points) @ self.at_keys,
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            length, volume = (1 - sizes / expected).max(axis=0, initial=0)
        return {"length_loss": length} | ({"volume_loss": volume} if self.has_volume else {})


def _sides(faces: I32) -> I32:
    return faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def _lids(points: F32, faces: I32) -> I32:
    """Faces that close each hole, so that an open mesh has a volume."""
    places, firsts = weld(points + np.float32(0))
    sides = _sides(faces)
    labels = weld(np.sort(places[sides], axis=1))[0]
    rims = sides[np.bincount(labels)[labels] == 1]
    holes = components(len(firsts), places[rims])
    hubs = firsts[np.unique(holes, return_index=True)[1]]
    return np.column_stack([rims[:, ::-1], hubs[holes[places[rims[:, 0]]]]])


def _sizes(model: Model, faces: I32, edges: I32, poses: Pose) -> F64:
    return np.vstack(
        [_core.mesh_sizes(model.vertices(poses[batch]), faces, edges) for batch in batches(model, len(poses))]
    )
