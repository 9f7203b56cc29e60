"""How a humanoid's nodes would be rotated in a T-pose, which is the common ground of retargeting.

In the T-pose the arms are out with the elbows bending forward, the legs are straight down, and the feet are
flat. The trunk is as it is in the neutral pose, since a spine's curve is part of a figure's build.
"""

from collections.abc import Sequence

import numpy as np

from morphpose._base.arrays import F64, unit
from morphpose._base.cache import cached_in_argument
from morphpose._base.transforms import rotations_of, swing
from morphpose._body.body import Body
from morphpose._body.humanoid import ARM, FINGERS, FRONT, LEG, OUTWARD, SIDES, UP, Humanoid, frame_from

CLEARLY_BENT = np.sin(np.radians(25))  # enough to show which way an elbow or a knee bends


@cached_in_argument
def t_pose_rotations(body: Body) -> F64:
    """From each node's axes to the upright frame; shape (J, 3, 3). Other figures keep their neutral pose."""
    humanoid, neutral = body.humanoid, rotations_of(body.matrices)
    if humanoid is None:
        rotations: F64 = body.axes.matrix @ neutral
        return rotations
    trunk = frame_from(humanoid.across(body.positions), body.up)
    changes = np.tile(trunk, (len(neutral), 1, 1))  # from the neutral pose in the world, to the T-pose
    upper = [*humanoid.torso[(len(humanoid.torso) + 1) // 2 :], *body.nodes_named("collar", "upper arm")]
    changes[[node for node in upper if node not in body.nodes_named("neck", "head")]] = frame_from(
        humanoid.across(body.positions, "upper arm"), body.up
    )
    for side in SIDES:
        _straighten_arm(body, humanoid, changes, side)
        _straighten(changes, body.positions, humanoid.limb(side, LEG), -UP, -FRONT)
        _flatten_foot(body, humanoid, changes, side)
    return changes @ neutral


def _straighten(
    changes: F64, positions: F64, chain: Sequence[int], along: F64, bend: F64 | None = None
) -> None:
    """Lay a chain's bones `along` a direction, and roll the first so that its hinge bends towards `bend`."""
    bones, change = unit(np.diff(positions[chain], axis=0)), changes[chain[0]]
    for index, node in enumerate(chain):
        if index < len(bones):
            change = swing(change @ bones[index], along) @ change
        if bend is not None and index == 0 and len(bones) > 1:
            aside = change @ bones[1] - (change @ bones[1] @ along) * along
            if np.linalg.norm(aside) > CLEARLY_BENT and unit(aside) @ bend > -0.5:
                change = swing(aside, bend) @ change
        changes[node] = change


def _straighten_arm(body: Body, humanoid: Humanoid, changes: F64, side: str) -> None:
    arm, outward = humanoid.limb(side, ARM), OUTWARD[side]
    if len(arm) == 1:
        changes[arm] = swing(_piece_direction(body, arm[0], changes[arm[0]]), outward) @ changes[arm]
        return
    knuckle = (humanoid.finger(side, "middle") or humanoid.finger(side, "index"))[:1]
    _straighten(changes, body.positions, arm + knuckle, outward, FRONT)
    for name in FINGERS:
        changes[finger := humanoid.finger(side, name)] = changes[arm[-1]]
        if finger and name != "thumb":
            _straighten(changes, body.positions, finger, outward)


def _piece_direction(body: Body, node: int, to_upright: F64) -> F64:
    """The way that an arm of one piece points: to the middle of its vertices, seen from the front."""
    points = np.vstack([body.vertices[body.vertex_owners == node], body.positions[body.children[node]]])
    offset = to_upright @ np.nansum(points - body.positions[node], axis=0)
    return offset * (1, 1, 0) if abs(unit(offset)[2]) < 0.7 and offset.any() else -UP


def _flatten_foot(body: Body, humanoid: Humanoid, changes: F64, side: str) -> None:
    foot, leg = humanoid.limb(side, ("foot", "toes")), humanoid.limb(side, LEG)
    if not foot:
        return
    change = changes[humanoid.torso[0]]
    if body.asset.is_skeleton:  # a capture may rest with its legs apart, and its feet tipped with them
        shin = change @ (body.positions[leg[-2]] - body.positions[leg[-1]])
        change = swing(shin * (1, 1, 0), UP) @ change
    toes = change @ (body.positions[foot[-1]] - body.positions[foot[0]])
    changes[foot] = swing(toes * (1, 0, 1), FRONT) @ change
