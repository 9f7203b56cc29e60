"""How freely each of a figure's joints rotates, which decides what positions alone leave open."""

from typing import NamedTuple

import numpy as np

from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import rotations_of
from morphpose._body.body import Body
from morphpose._body.humanoid import ARM, FRONT, LEFT, LEG, SIDES
from morphpose._body.t_pose import t_pose_rotations


class Range(NamedTuple):
    """A joint's usual rotation from the neutral pose, as standard deviations in radians."""

    swing: float
    twist: float
    sideways: float = np.inf  # out of the plane in which it bends


USUAL_RANGE = Range(0.5, 0.3)
RANGES = {
    "collar": Range(0.25, 0.1),
    "upper arm": Range(1.5, 1.0),
    "forearm": Range(1.5, 0.8, 0.08),
    "hand": Range(0.7, 0.15, 0.15),
    "thigh": Range(1.0, 0.4),
    "shin": Range(1.5, 0.1, 0.1),
    "foot": Range(0.4, 0.15, 0.2),
}
BACKWARD = 0.05  # radians, for an elbow or a knee that bends the wrong way
NO_LENGTH = 1e-4  # of the figure's size


def joint_springs(body: Body) -> F64:
    """For each node, the members of an mp_joint after its offset; see csrc/core/motion/joint_fit.h."""
    bones = _bone_directions(body)
    ranges = np.tile(USUAL_RANGE, (len(bones), 1))
    sideways, backward = np.zeros((2, len(bones), 3))
    if humanoid := body.humanoid:
        # From the upright frame of a T-pose to the world, as each node lies in the neutral pose.
        from_t_pose = rotations_of(body.matrices) @ t_pose_rotations(body).swapaxes(1, 2)
        for (_, kind), node in humanoid.bones.items():
            ranges[node] = RANGES.get(kind, USUAL_RANGE)
        for side, (limb, bend) in ((side, each) for side in SIDES for each in ((ARM, FRONT), (LEG, -FRONT))):
            if len(nodes := humanoid.limb(side, limb)) == len(limb):
                top, hinge, end = nodes
                along, lower = unit(np.diff(body.positions[nodes], axis=0))
                sideways[hinge] = unit(np.cross(along, from_t_pose[top] @ bend))
                backward[hinge] = np.cross(along, sideways[hinge]) / BACKWARD
                across = from_t_pose[end] @ (FRONT if limb is ARM else LEFT)
                bones[hinge] = lower
                sideways[end] = unit(across - (across @ bones[end]) * bones[end])
    swing, twist, out_of_plane = ranges.T[..., None]
    return np.hstack([bones, bones / twist, sideways / out_of_plane, backward, swing**-2])


def _bone_directions(body: Body) -> F64:
    """Towards each node's children, looking past any that share its pivot. A leaf continues its own bone."""
    parents, shortest = body.rig.parents, NO_LENGTH * body.size
    offsets = body.positions - body.positions[parents]
    sums = np.zeros((len(parents) + 1, 3))
    for node in np.flatnonzero(body.is_joint)[::-1]:
        sums[parents[node]] += offsets[node] if np.linalg.norm(offsets[node]) > shortest else sums[node]
    directions = unit(sums[:-1], shortest)
    return np.where(directions.any(axis=1, keepdims=True), directions, unit(offsets, shortest))
