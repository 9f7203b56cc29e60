"""Embedding poses as feature vectors, whose Euclidean distances are those of the model's joints and vertices.

The squared distance between two vectors is the mean squared distance between the joints, plus that between
the vertices. A node's vertices count only through their second moments, which four points can represent, so
the cost doesn't depend on the mesh. A blended skin is approximated by its rigid pieces, and morphs are
measured in the rest pose.
"""

from __future__ import annotations

import numpy as np

from morphpose import _core
from morphpose._animation.kinematics import node_arrays
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, I32
from morphpose._base.cache import cached_in_argument
from morphpose._base.immutable import immutable
from morphpose._model.model import Model

MOST_VERTICES = 20_000  # vertices that are sampled to measure morphs
INVISIBLE_MORPH = 1e-3  # of the model's size; the distance that a morph adds even if it moves no vertex
NEGLIGIBLE = 1e-10  # of a node's largest moment; smaller ones are dropped


@immutable
class PoseEmbedding:
    nodes: I32  # (P,) the node that carries each point
    points: F64  # (P, 4) homogeneous points in their nodes' frames
    morphs: F64  # (M, M) the linear map from morph weights to features
    size: float  # the model's size, which is positive

    def __call__(self, poses: Pose) -> F64:
        """The feature vectors of a batch of N poses; shape (N, F)."""
        moved = _core.attached_points(node_arrays(poses), self.nodes, self.points)
        rows = moved.reshape(len(poses), 3 * len(self.nodes))
        return np.hstack([rows, poses.morphs @ self.morphs]) if self.morphs.size else rows


@cached_in_argument
def embedding_of(model: Model) -> PoseEmbedding:
    measured = np.nan_to_num(model._measured_points(), posinf=0, neginf=0)
    size = (float(np.ptp(measured, axis=0).max()) if len(measured) else 0.0) or 1.0
    values, vectors = np.linalg.eigh(_moments(model, size))
    nodes, columns = np.nonzero(values > NEGLIGIBLE * values[:, -1:])
    points = vectors[nodes, :, columns] * np.sqrt(values[nodes, columns, None])
    to_nodes = np.linalg.pinv(model.transforms()[nodes, :3, :3])
    points[:, :3] = np.einsum("pab,pb->pa", to_nodes, size * points[:, :3])
    # The points are transformed into the frame of the rig's roots.
    unit = np.linalg.norm(model._asset.root_transform[:3, 0])
    return PoseEmbedding(nodes.astype(np.int32), unit * points, _morph_factors(model, size), size)


def _moments(model: Model, size: float) -> F64:
    """For each node, the sum of w p pᵀ, with p = (x, y, z, 1) from its pivot in units of `size`."""
    is_joint, (owners, weights) = model._asset.is_joint, model.skin
    moments = np.zeros((len(is_joint), 4, 4))
    moments[is_joint, 3, 3] = 1 / max(is_joint.sum(), 1)
    vertices, entries = np.nonzero((weights != 0) & (owners >= 0))
    nodes, entry_weights = owners[vertices, entries], weights[vertices, entries] / max(len(weights), 1)
    offsets = np.nan_to_num(model.vertices()[vertices] - model.positions()[nodes], posinf=0, neginf=0) / size
    columns = [*offsets.T, 1]
    for row, column in zip(*np.tril_indices(4), strict=True):  # the triangle that `eigh` reads
        moments[:, row, column] += np.bincount(
            nodes, entry_weights * columns[row] * columns[column], len(moments)
        )
    return moments


def _morph_factors(model: Model, size: float) -> F64:
    """The Cholesky factor of the Gram matrix of the morphs' displacements."""
    count, rest = len(model.rig.morph_names), model.rest
    step = 1 + len(model.vertices()) // MOST_VERTICES
    base = model.vertices()[::step]
    displacements = np.zeros((count, base.size))
    for morph, row in enumerate(displacements):
        moved = model.vertices(rest.replace(morphs=rest.morphs + (np.arange(count) == morph)))[::step]
        row[:] = np.nan_to_num(moved - base, posinf=0, neginf=0).ravel()
    gram = displacements @ displacements.T / max(len(base), 1) + (INVISIBLE_MORPH * size) ** 2 / max(
        count, 1
    ) * np.eye(count)
    return np.linalg.cholesky(gram).astype(np.float64)
