"""Poses as rows of numbers, whose distances are those of the model's joints and vertices.

The squared distance between two rows is the mean squared distance between the joints, plus that between the
vertices. A node's vertices count only through their second moments, which four points can stand for. So the
cost doesn't depend on the mesh. A blended skin counts as its rigid pieces, and morphs count as at rest.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, I32
from morphpose._geometry.deformation import node_arrays
from morphpose._geometry.model import Model, cached_per_model

MOST_VERTICES = 20_000  # that are looked at for morphs
UNSEEN = 1e-3  # of the model's size; what a morph that moves nothing counts for
NEGLIGIBLE = 1e-10  # of the largest moment


@dataclass(frozen=True, eq=False)
class Yardstick:
    nodes: I32  # (P,)
    marks: F64  # (P, 4) in their nodes' frames; a last number of 0 makes one a direction
    morphs: F64  # (M, R)
    size: float  # of the model; above 0

    def __call__(self, poses: Pose) -> F64:
        """For a batch of N poses; shape (N, F)."""
        points = _core.carried_points(node_arrays(poses), self.nodes, self.marks)
        rows = points.reshape(len(poses), 3 * len(self.nodes))
        return np.hstack([rows, poses.morphs @ self.morphs]) if self.morphs.size else rows


@cached_per_model
def yardstick_of(model: Model) -> Yardstick:
    points = np.nan_to_num(model._measured_points(), posinf=0, neginf=0)
    size = (float(np.ptp(points, axis=0).max()) if len(points) else 0.0) or 1.0
    values, vectors = np.linalg.eigh(_moments(model, size))
    nodes, columns = np.nonzero(values > NEGLIGIBLE * values[:, -1:])
    marks = vectors[nodes, :, columns] * np.sqrt(values[nodes, columns, None])
    to_nodes = np.linalg.pinv(model.transforms()[nodes, :3, :3])
    marks[:, :3] = np.einsum("pab,pb->pa", to_nodes, size * marks[:, :3])
    unit = np.linalg.norm(model._conversion[:3, 0])  # marks are carried in the frame of the rig's roots
    return Yardstick(nodes.astype(np.int32), unit * marks, _morph_factors(model, size), size)


def _moments(model: Model, size: float) -> F64:
    """For each node, the sum of w p pᵀ, with p = (x, y, z, 1) from its pivot in units of `size`."""
    is_joint, (owners, weights) = model._asset.is_joint, model.skin
    moments = np.zeros((len(is_joint), 4, 4))
    moments[is_joint, 3, 3] = 1 / max(is_joint.sum(), 1)
    vertices, entries = np.nonzero((weights != 0) & (owners >= 0))
    nodes, shares = owners[vertices, entries], weights[vertices, entries] / max(len(weights), 1)
    offsets = np.nan_to_num(model.vertices()[vertices] - model.positions()[nodes], posinf=0, neginf=0) / size
    columns = [*offsets.T, 1]
    for row, column in zip(*np.tril_indices(4), strict=True):  # the triangle that `eigh` reads
        moments[:, row, column] += np.bincount(nodes, shares * columns[row] * columns[column], len(moments))
    return moments


def _morph_factors(model: Model, size: float) -> F64:
    count, rest = len(model.rig.morph_names), model.rest
    step = 1 + len(model.vertices()) // MOST_VERTICES
    base = model.vertices()[::step]
    moves = np.zeros((count, base.size))
    for morph, own in enumerate(moves):
        moved = model.vertices(rest.replace(morphs=rest.morphs + (np.arange(count) == morph)))[::step]
        own[:] = np.nan_to_num(moved - base, posinf=0, neginf=0).ravel()
    products = moves @ moves.T / max(len(base), 1) + (UNSEEN * size) ** 2 / max(count, 1) * np.eye(count)
    return np.linalg.cholesky(products).astype(np.float64)
