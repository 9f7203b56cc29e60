"""Estimating a neutral pose from a motion, for a skeleton whose file has none.

In many captures, zero angles lay every bone along one axis. But a joint's own axes can still be related to
the body: a bone points at its child, a knee bends about one axis, and a planted foot is flat. What those
leave open, such as the roll of a head, is taken from the joint's mean rotation over the frames.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import (
    nearest_quaternion,
    rotation_matrix,
    rotations_of,
    swing,
)
from morphpose._body.humanoid import (
    ARM,
    FINGERS,
    FRONT,
    LEFT,
    LEG,
    NEARLY_ALONG,
    OUTWARD,
    SIDES,
    UP,
    Humanoid,
    frame_from,
)
from morphpose._body.permutations import AXIS_ROTATIONS
from morphpose._geometry.asset import Asset

SHORTEST_BONE = 0.05  # of the spine's length; a shorter offset gives no direction
CLEARLY_BENT = np.sin(np.radians(8))  # a hinge's mean bend, for its axis to count
ALONG_AN_AXIS = np.cos(np.radians(3))
# In a rig whose bones lie along their axes, an estimate this near to a right-angled orientation is that one.
SNAP_TRACE = 1 + 2 * np.cos(np.radians(32))
PLANTED = 0.2  # the fraction of the frames, from the lowest up, in which a foot is taken to be on the ground
RAISED = 0.1  # of a leg's length; a foot that never comes this near to the other's lowest is not planted


class Alignment(NamedTuple):
    """A direction in a node's own axes, and the direction of the upright frame that it has in a T-pose."""

    local: F64
    wanted: F64


class Evidence(NamedTuple):
    exact: Alignment
    roll: Alignment | None = None  # settles the rotation about the first
    is_bone: bool = False  # the first holds even after snapping


class Frames:
    """World rotations (N, J, 3, 3) and positions (N, J, 3) of the nodes, in the upright frame."""

    def __init__(self, asset: Asset, poses: Pose, upright: F64) -> None:
        matrices = asset.transforms(poses)
        self.rotations, self.positions = upright @ rotations_of(matrices), matrices[..., :3, 3] @ upright.T

    def mean_in_axes_of(self, node: int, vectors: F64, rows: slice | NDArray[np.intp] = slice(None)) -> F64:
        mean: F64 = (vectors[..., None, :] @ self.rotations[:, node])[rows, 0].mean(axis=0)
        return mean

    def between(self, start: int, end: int) -> F64:
        return self.positions[:, end] - self.positions[:, start]


def estimated_t_pose(asset: Asset, humanoid: Humanoid, poses: Pose, upright: F64) -> Pose:
    """A T-pose that faces the front. It is not yet placed on the ground."""
    frames, root = Frames(asset, poses, upright), humanoid.torso[0]
    evidence = dict(_torso_evidence(humanoid, frames))
    for side in SIDES:
        evidence |= dict(_limb_evidence(humanoid, frames, side)) | dict(
            _foot_evidence(humanoid, frames, side)
        )
    bones = [abs(unit(found.exact.local)).max() for found in evidence.values() if found.is_bone]
    snaps = bool(bones) and np.median(bones) > ALONG_AN_AXIS
    body_nodes = {*humanoid.torso, *humanoid.bones.values()}

    mean = mean_pose(asset, poses, root)
    mean_world = upright @ rotations_of(np.vstack([asset.transforms(mean), asset.root_transform[None]]))
    across, spine = humanoid.across(frames.positions), humanoid.spine(frames.positions)
    world = mean_world.copy()
    for node, parent in enumerate(asset.rest.rig.parents.tolist()):
        world[node] = world[parent] @ mean_world[parent].T @ mean_world[node]
        if node == root:
            world[node] = frame_from(
                frames.mean_in_axes_of(node, across), frames.mean_in_axes_of(node, spine)
            )
        if node in body_nodes:
            world[node] = _refined(world[node], evidence.get(node), snaps=snaps)
    return with_world_rotations(mean, mean_world, world)


def mean_pose(asset: Asset, poses: Pose, root: int) -> Pose:
    """Each joint's mean rotation and median offset. Nodes up to the body's `root` stay at rest."""
    rotation = nearest_quaternion(rotation_matrix(poses.rotation).mean(axis=0))
    translation = np.median(poses.translation, axis=0)
    rotation[: root + 1], translation[: root + 1] = (
        asset.rest.rotation[: root + 1],
        asset.rest.translation[: root + 1],
    )
    return asset.rest.replace(translation=translation, rotation=rotation)


def with_world_rotations(pose: Pose, old: F64, new: F64) -> Pose:
    """`pose` with its nodes' world rotations changed from `old` to `new`, which end with the world's own."""
    parents = pose.rig.parents
    old_local, new_local = (world[parents].swapaxes(1, 2) @ world[:-1] for world in (old, new))
    change = new_local @ old_local.swapaxes(1, 2)  # going by the change keeps the signs of mirrored scales
    return pose.replace(rotation=nearest_quaternion(change @ rotation_matrix(pose.rotation)))


def planted_frames(humanoid: Humanoid, positions: F64, side: str, up: F64) -> NDArray[np.intp]:
    """The indices of the frames (N, J, 3) in which the figure stands on one foot, the lowest first."""
    leg, foot = humanoid.limb(side, LEG), humanoid.limb(side, ("foot", "toes"))
    if len(leg) < len(LEG):
        return np.empty(0, int)
    heights = positions @ up
    is_upright = unit(positions[:, leg[-2]] - positions[:, leg[-1]]) @ up > NEARLY_ALONG
    lowest = min(heights[:, humanoid.limb(either, LEG)[-1]].min() for either in SIDES)
    rows = np.flatnonzero(is_upright)
    rows = rows[np.argsort(heights[rows][:, foot].sum(axis=1), kind="stable")][: 1 + int(PLANTED * len(rows))]
    is_raised = len(positions) == 1 and heights[0, leg[-1]] > lowest + RAISED * humanoid.leg_length(
        positions[0]
    )
    return rows[:0] if is_raised else rows


def _refined(guess: F64, evidence: Evidence | None, *, snaps: bool) -> F64:
    """A node's world rotation, corrected from the `guess` that its mean rotation gives."""
    rotation = guess
    if evidence and (
        evidence.is_bone or unit(guess @ evidence.exact.local) @ evidence.exact.wanted > NEARLY_ALONG
    ):
        rotation = swing(guess @ evidence.exact.local, evidence.exact.wanted) @ guess
    if evidence and evidence.roll:
        axis, found = evidence.exact.wanted, rotation @ evidence.roll.local
        angle = np.arctan2(np.cross(found, evidence.roll.wanted) @ axis, found @ evidence.roll.wanted)
        rotation = rotation_matrix(np.append(axis * np.sin(angle / 2), np.cos(angle / 2))) @ rotation
    traces = np.einsum("mab,ab->m", AXIS_ROTATIONS, rotation)
    if snaps and traces.max() > SNAP_TRACE:
        rotation = AXIS_ROTATIONS[traces.argmax()]
    if evidence and evidence.is_bone:
        rotation = swing(rotation @ evidence.exact.local, evidence.exact.wanted) @ rotation
    return rotation


def _torso_evidence(humanoid: Humanoid, frames: Frames) -> Iterator[tuple[int, Evidence]]:
    """The spine is straight, and the nodes that the limbs hang from have them on either side."""
    positions, torso = frames.positions, humanoid.torso
    shortest = SHORTEST_BONE * np.linalg.norm(humanoid.spine(positions[0]))
    shoulders = "collar" if all((side, "collar") in humanoid.bones for side in SIDES) else "upper arm"
    for index, node in enumerate(torso):
        bones = (frames.mean_in_axes_of(node, frames.between(node, other)) for other in torso[index + 1 :])
        # With no bone above it, the node is a head, and people mostly hold their heads level.
        up = next(
            (bone for bone in bones if np.linalg.norm(bone) > shortest), frames.mean_in_axes_of(node, UP)
        )
        roll = None
        for kind in ("thigh", shoulders):
            across = humanoid.across(positions, kind)
            local, width = frames.mean_in_axes_of(node, across), np.linalg.norm(across, axis=1).mean()
            # A pair is fixed to the node if its mean keeps the whole length of the vector between them.
            if len(positions) > 1 and shortest < width < (1 + 1e-6) * np.linalg.norm(local):
                roll = Alignment(local, LEFT)
        yield node, Evidence(Alignment(up, UP), roll)


def _limb_evidence(humanoid: Humanoid, frames: Frames, side: str) -> Iterator[tuple[int, Evidence]]:
    """Limbs and fingers are straight. Elbows bend forward, knees bend back, and palms face down."""
    outward, arm = OUTWARD[side], humanoid.limb(side, ARM)
    fingers = [chain for name in FINGERS[1:] if (chain := humanoid.finger(side, name))]
    knuckle = (humanoid.finger(side, "middle") or humanoid.finger(side, "index"))[:1]
    limbs = [(arm + knuckle, outward, FRONT), (humanoid.limb(side, LEG), -UP, -FRONT)]
    for chain, along, bend in (*limbs, *((finger, outward, None) for finger in fingers)):
        bones = [unit(frames.between(*pair)) for pair in pairwise(chain)]
        for index, (node, bone) in enumerate(zip(chain, bones, strict=False)):
            roll = None
            if bend is not None and index < 2 <= len(bones):
                hinge = frames.mean_in_axes_of(node, np.cross(bones[0], bones[1]))
                roll = (
                    Alignment(hinge, np.cross(along, bend)) if np.linalg.norm(hinge) > CLEARLY_BENT else None
                )
            elif node == arm[-1] and len(fingers) > 2:
                roll = Alignment(
                    frames.mean_in_axes_of(node, frames.between(fingers[-1][0], fingers[0][0])), FRONT
                )
            yield node, Evidence(Alignment(frames.mean_in_axes_of(node, bone), along), roll, is_bone=True)


def _foot_evidence(humanoid: Humanoid, frames: Frames, side: str) -> Iterator[tuple[int, Evidence]]:
    """A planted foot is flat, and its toes point to the front."""
    foot, rows = humanoid.limb(side, ("foot", "toes")), planted_frames(humanoid, frames.positions, side, UP)
    for node in foot if rows.size else ():
        toes = frames.mean_in_axes_of(node, frames.between(foot[0], foot[-1]) * (1, 0, 1), rows)
        up = Alignment(frames.mean_in_axes_of(node, UP, rows), UP)
        yield node, Evidence(up, Alignment(toes, FRONT) if toes.any() else None, is_bone=True)
