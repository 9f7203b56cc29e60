"""Making a skeleton and its rotations out of joint positions alone."""

from dataclasses import replace

import numpy as np

from morphpose._animation.changes import Motion, sample_of
from morphpose._animation.clip import Clip, clip_of_frames
from morphpose._animation.pose import Pose, flattened, reshaped
from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import nearest_quaternion, rotation_matrix
from morphpose._body.body import Body
from morphpose._body.humanoid import ARM, LEG, frame_from
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import Deformer
from morphpose.motion._from_positions import fitted_poses

SWUNG = np.cos(np.radians(3))  # a bone that a translation turns by more than this has been posed by it
FLOOR_PERCENTILE = 5  # of the lowest joint's heights
MOST_MEASURED = 2000  # frames that are used to measure bones


def floor_of(heights: F64) -> float:
    """The level that joints with these `heights` (T, J) stand on."""
    return float(np.nanpercentile(np.fmin.reduce(heights, axis=1), FLOOR_PERCENTILE))


def fitted_skeleton(template: Body, positions: F64) -> tuple[Asset, Pose]:
    """A skeleton like `template`, with the proportions of `positions` (T, J, 3), and its poses for them.

    Its rest pose is the template's neutral one, with every joint's axes along the world's.
    """
    parents, sampled = template.rig.parents, positions[:: 1 + len(positions) // MOST_MEASURED]
    offsets = template.positions - np.vstack([template.positions, np.zeros(3)])[parents]
    for parent, children in enumerate(template.children[:-1]):
        if bones := sorted(template.joints_below_hips.intersection(children)):
            offsets[bones] = _aligned_bones(offsets[bones], sampled[:, bones] - sampled[:, [parent]])
    asset = replace(
        template.asset, parts=(), materials=(), clips={}, conversion=None, front=template.front, neutral=None
    )
    rest, figure = Pose(template.rig, offsets, morphs=asset.rest.morphs), sorted(template.joints_below_hips)
    if figure:
        lift = (
            floor_of(sampled[:, figure] @ template.up) - (asset.positions(rest)[figure] @ template.up).min()
        )
        offsets[template.hips] += np.nan_to_num(lift) * template.up
    rest = rest.replace(translation=offsets)
    asset = replace(asset, rest=rest)
    return asset, fitted_poses(_body_of(replace(asset, neutral=rest)), positions, range(len(parents)))


def _aligned_bones(template: F64, frames: F64) -> F64:
    """The typical shape of one joint's bones in `frames` (T, B, 3), turned to lie as `template` does."""
    frames = frames[~np.isnan(frames).any(axis=(1, 2))]
    if not len(frames):
        return template
    template = np.where(template.any(axis=1, keepdims=True), template, frames[0])
    rotations = rotation_matrix(nearest_quaternion(template.T @ frames))
    lengths = np.median(np.linalg.norm(frames, axis=2), axis=0)
    bones: F64 = unit(np.einsum("tij,tbj->bi", rotations, frames)) * lengths[:, None]
    return bones


def has_only_translations(body: Body, motion: Pose | Clip) -> bool:
    """Whether no joint rotates, while translations swing a humanoid's limb, or half of any other's bones."""
    poses, rest, bones = sample_of(motion), body.asset.rest, sorted(body.joints_below_hips)
    if not poses or not bones or (abs(poses.rotation - rest.rotation)[:, bones] > 1e-9).any():
        return False
    directions = unit(poses.translation)
    resting = np.where(rest.translation.any(axis=1, keepdims=True), unit(rest.translation), -directions[0])
    is_swung = (directions.any(axis=2) & (np.sum(directions * resting, axis=2) < SWUNG)).any(axis=0)
    limbs = sorted(body.nodes_named(*ARM[1:], *LEG[1:]))
    return bool(is_swung[limbs].any() or is_swung[bones].mean() >= 0.5)


def with_rotations(body: Body, motion: Motion) -> tuple[Body, Motion]:
    """A skeleton and a motion of it that put the joints where a motion of translations does."""
    if isinstance(motion, Clip):
        times = np.union1d(motion.times()[:-1], [motion.start, motion.end])
        skeleton, poses = with_rotations(body, motion(times))
        return skeleton, clip_of_frames(poses, times, motion._frame_rate)
    given = flattened(motion)
    positions = body.asset.positions(given)
    asset, poses = fitted_skeleton(_template(body, given), positions)
    return _body_of(replace(asset, neutral=asset.rest)), reshaped(
        poses.replace(morphs=given.morphs), motion.shape
    )


def _template(body: Body, poses: Pose) -> Body:
    """The body, if its rest pose shows how it stands. Otherwise the most upright of the poses does."""
    asset, resting = body.asset, body.asset.positions(body.asset.rest)
    has_bones = bool(np.ptp(resting, axis=0).any())
    if asset.neutral or (has_bones and (not body.humanoid or body.humanoid.is_standing(resting))):
        return body
    asset = replace(asset, rest=poses[0], neutral=poses[0], clips={})
    if not (humanoid := _body_of(asset).humanoid):
        return _body_of(asset)
    positions, axes = asset.positions(poses), body.axes
    uprightness = (
        unit(humanoid.spine(positions)) - unit(humanoid.leg_bones(positions)).sum(axis=1)
    ) @ body.up
    best = positions[uprightness.argmax()]
    facing_front = best @ frame_from(humanoid.across(best), body.up).T @ axes.matrix
    facing_front -= humanoid.middle(facing_front)
    rest = Pose(asset.rest.rig, facing_front - np.vstack([facing_front, np.zeros(3)])[body.rig.parents])
    return _body_of(replace(asset, rest=rest, neutral=rest, parts=(), conversion=None, front=axes.front))


def _body_of(asset: Asset) -> Body:
    return Body(asset, Deformer.of(asset))
