"""Choosing a figure's neutral pose, in which it stands upright and faces the front."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import nearest_quaternion, rotation_matrix
from morphpose._body.bind_pose import bind_pose
from morphpose._body.estimated_pose import estimated_t_pose
from morphpose._body.humanoid import ARM, NEARLY_ALONG, SIDES, Humanoid, frame_from
from morphpose._body.placement import Placement
from morphpose._geometry.asset import Asset
from morphpose._geometry.axes import axis_vector, nearest_axis

NEARLY_UNROTATED = 1 + 2 * np.cos(np.radians(10))  # the trace of a rotation that is too small to make
SAME_OFFSET = 0.01  # of a leg's length, between a bone's offset in the file's header and in its frames
CALIBRATED = 0.02  # of a leg's length; how symmetric and straight a T-pose that opens a capture is
NEAR_ORIGIN = 0.25  # of a leg's length; a posed figure this near to the origin belongs over it


class Neutral(NamedTuple):
    pose: Pose
    # "rest" and "declared" poses stay at their own height, and the others are yet to be put on the ground.
    # "unknown" is an estimate from a rest pose that no person could take, so it shouldn't be trusted.
    source: Literal["rest", "declared", "authored", "estimated", "unknown"]


def neutral_of(asset: Asset, humanoid: Humanoid, frames: Callable[[], Pose | None], upright: F64) -> Neutral:
    """The rest pose, the bind pose or a capture's opening T-pose, whichever stands; or an estimate."""
    rest = _with_true_offsets(asset, humanoid)
    for pose in _authored_poses(asset, humanoid, rest, frames):
        if humanoid.is_standing(asset.positions(pose)):
            rotation = upright.T @ _body_frame(humanoid, asset.positions(pose))
            if pose is rest and (rotation @ upright[1]) @ upright[1] > NEARLY_ALONG:
                is_unrotated = np.trace(rotation) > NEARLY_UNROTATED
                return Neutral(
                    pose if is_unrotated else _placed(asset, humanoid, pose, rotation, None), "rest"
                )
            return Neutral(_placed(asset, humanoid, pose, rotation, upright[1]), "authored")
    poses = frames()
    estimate = estimated_t_pose(asset, humanoid, rest[None] if poses is None else poses, upright)
    is_unknown = poses is None and not _is_possible(humanoid, asset.positions(rest))
    return Neutral(
        _placed(asset, humanoid, estimate, np.eye(3), upright[1]), "unknown" if is_unknown else "estimated"
    )


def typical_frame(asset: Asset, limbs: Humanoid, frames: Pose, upright: F64) -> Neutral:
    """For an animal whose rest pose doesn't stand: the frame nearest to the mean, turned to the front."""
    rotations = rotation_matrix(frames.rotation[:, limbs.torso[0] + 1 :])
    pose = frames[int(np.einsum("njab,jab->n", rotations, rotations.mean(axis=0)).argmax())]
    rotation = upright.T @ frame_from(limbs.across(asset.positions(pose)), upright[1])
    return Neutral(_placed(asset, limbs, pose, rotation, upright[1]), "estimated")


def _authored_poses(
    asset: Asset, humanoid: Humanoid, rest: Pose, frames: Callable[[], Pose | None]
) -> Iterator[Pose]:
    yield rest
    if bound := bind_pose(asset, [*humanoid.pair("thigh"), *humanoid.pair("upper arm")]):
        yield bound
    if poses := frames():
        positions = asset.positions(poses[0])
        across = unit(humanoid.across(positions))
        arms = [unit(np.diff(positions[humanoid.limb(side, ARM)], axis=0)) @ across for side in SIDES]
        if humanoid.is_standing(positions, CALIBRATED) and (abs(np.concatenate(arms)) > 1 - CALIBRATED).all():
            yield poses[0]


def _with_true_offsets(asset: Asset, humanoid: Humanoid) -> Pose:
    """The rest pose, with the bones' offsets of the first frame if a capture gives them only there."""
    rest, clip = asset.rest, next(iter(asset.clips.values()), None)
    if not asset.is_skeleton or clip is None:
        return rest
    translation, body_start = clip(clip.start).translation.copy(), humanoid.torso[0] + 1
    translation[:body_start] = rest.translation[:body_start]
    pose, bones = rest.replace(translation=translation), list(humanoid.bones.values())
    positions = asset.positions(pose)
    is_same = abs(positions - asset.positions(rest))[bones].max() <= SAME_OFFSET * humanoid.leg_length(
        positions
    )
    return rest if is_same else pose


def _body_frame(humanoid: Humanoid, positions: F64) -> F64:
    """From the world to a standing pose's upright frame. A pose that is near an axis keeps its lean."""
    spine = unit(humanoid.spine(positions))
    axis = axis_vector(nearest_axis(spine))
    return frame_from(humanoid.across(positions), axis if axis @ spine > NEARLY_ALONG else spine)


def _is_possible(humanoid: Humanoid, positions: F64) -> bool:
    """Whether a person could take a pose: not both thighs point up the spine, or straight sideways."""
    frame = frame_from(humanoid.across(positions), humanoid.spine(positions))
    thighs = unit(humanoid.leg_bones(positions)[::2]) @ frame.T
    return not thighs.size or not ((thighs[:, 1] > 0.5) | (abs(thighs[:, 0]) > 0.95)).all()


def _placed(asset: Asset, humanoid: Humanoid, pose: Pose, rotation: F64, up: F64 | None) -> Pose:
    """The pose rotated about its hips. Given `up`, they also move over their resting spot, or the origin."""
    positions = asset.positions(pose)
    hips = destination = humanoid.middle(positions)
    if up is not None:
        root = asset.positions(asset.rest)[humanoid.torso[0]]
        spot = root - (root @ up) * up
        destination = spot * (np.linalg.norm(spot) > NEAR_ORIGIN * humanoid.leg_length(positions))
    placement = Placement.of(asset, [humanoid.torso[0], *humanoid.bones.values()])
    return placement(pose, nearest_quaternion(rotation), hips, destination)
