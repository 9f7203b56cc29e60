"""Forward kinematics: from a pose to its nodes' world matrices."""

import math
from collections.abc import Sequence

import numpy as np

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._animation.rig import with_ancestors
from morphpose._base.arrays import F64, I32


def node_arrays(pose: Pose) -> tuple[I32, F64, F64, F64]:
    """The fields of C's mp_poses: parents, and translations, rotations and scales with one batch axis."""
    parents = pose.rig.parents
    rows = math.prod(pose.shape), len(parents)
    return (
        parents,
        pose.translation.reshape(*rows, 3),
        pose.rotation.reshape(*rows, 4),
        pose.scale.reshape(*rows, 3),
    )


def world_matrices(pose: Pose, root: F64 | None = None) -> F64:
    """Each node's world matrix, for column vectors; shape (..., J, 4, 4). `root` is above the roots."""
    return _core.world_matrices(node_arrays(pose), root).reshape(*pose.translation.shape[:-1], 4, 4)


def world_positions(pose: Pose, root: F64 | None = None) -> F64:
    """The last columns of `world_matrices`, without the memory for the rest; shape (..., J, 3)."""
    return _core.world_positions(node_arrays(pose), root).reshape(pose.translation.shape)


def world_matrices_of(pose: Pose, nodes: Sequence[int]) -> F64:
    """The world matrices of a few nodes, computing only them and their ancestors; shape (..., G, 4, 4)."""
    needed = np.array(sorted(with_ancestors(pose.rig, nodes)), np.int32)
    parents, *arrays = node_arrays(pose)
    links = np.where(parents[needed] < 0, -1, np.searchsorted(needed, parents[needed])).astype(np.int32)
    translation, rotation, scale = (array.take(needed, axis=1) for array in arrays)
    matrices = _core.world_matrices((links, translation, rotation, scale), None)
    return matrices[:, np.searchsorted(needed, nodes)].reshape(*pose.shape, len(nodes), 4, 4)
