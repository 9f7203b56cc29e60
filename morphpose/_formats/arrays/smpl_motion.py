"""The motions of AMASS and HumanML3D, as clips of a skeleton like SMPL's."""

import math
from dataclasses import replace

import numpy as np

from morphpose import _core
from morphpose._animation.clip import clip_of_frames
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, finite
from morphpose._base.errors import FormatError, check_limit
from morphpose._base.transforms import about_axis, rotation_matrix
from morphpose._body.body import Body
from morphpose._body.smpl import JOINT_COUNTS, smpl_rest
from morphpose._formats.arrays.members import Members
from morphpose._formats.common.source import Source
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import Deformer
from morphpose.motion._point_skeleton import MOST_MEASURED, fitted_skeleton, floor_of

RATE_NAMES = "mocap_framerate", "mocap_frame_rate"
BODY_JOINTS, FEATURES, HUMANML3D_RATE = 22, 263, 20
# The bones of a generated motion vary in length by a few hundredths. Past this fraction, it is no body.
WAVERING_BONES = 0.25
# An AMASS file is taken for Y-up only if its spine lies along +Y at least this closely, and its feet, and not
# its whole body, keep to one level of Y.
ALONG_Y = 0.8


def is_amass(shape: tuple[int, ...]) -> bool:
    return any(shape[1:] in ((3 * count,), (count, 3)) for count in JOINT_COUNTS)


def is_humanml3d(shape: tuple[int, ...]) -> bool:
    """A generator may save its sample as a batch of one."""
    return any(
        shape[1:] == frame or (shape[:1], shape[2:]) == ((1,), frame)
        for frame in ((BODY_JOINTS, 3), (FEATURES,))
    )


def amass_asset(source: Source, members: Members) -> Asset:
    """The file's own rotations, on our skeleton, lifted or lowered onto the floor."""
    frames, *frame_shape = members.shape("poses")
    rest = smpl_rest(math.prod(frame_shape) // 3)
    _check_frames(frames, rest)
    rate_name = next((name for name in RATE_NAMES if name in members), None)
    if rate_name is None:
        raise FormatError(f"the file has no {RATE_NAMES[0]}, so its speed is unknown; save it with one")
    if members.shape(rate_name) not in ((), (1,)):
        raise FormatError(f"{rate_name} must be one number")
    if not 1 <= (rate := members.finite(rate_name, "...").item()) <= 10_000:
        raise FormatError(
            f"{rate_name} must be a positive number of frames a second, from 1 to 10,000, not {rate:g}"
        )
    translation = np.tile(rest.translation, (frames, 1, 1))
    translation[:, 0] = members.finite("trans", frames, 3)
    angles = finite(members.numbers("poses"), "poses", "...").reshape(frames, -1, 3)
    poses = rest.with_rotations(angles, "axis-angle").replace(translation=translation)

    asset = Asset(rest, (), ())
    positions = asset.positions(poses[:: 1 + frames // MOST_MEASURED])[:, :BODY_JOINTS]
    if not _is_y_up(rest, positions):
        standing = rest.translate(0, y=-rest.translation[0, 1], z=rest.translation[0, 1]).rotate(0, x=90)
        asset = Asset(standing, (), (), up="z")
    lift = -floor_of(positions[..., "xyz".index(asset.up)])
    source.note_unexportable("AMASS's own arrays, such as the body's shape")
    return _with_clip(asset, source.path.stem, poses.translate(0, **{str(asset.up): lift}), rate)


def _is_y_up(rest: Pose, positions: F64) -> bool:
    """AMASS is Z-up, but other programs write its layout Y-up. Someone who lies along Y is told apart."""
    spine = positions[:, rest.rig.index("neck")] - positions[:, 0]
    if np.mean(spine[:, 1] / np.linalg.norm(spine, axis=1)) < ALONG_Y:
        return False
    lowest = positions.min(axis=1)
    wandering = np.percentile(lowest, 75, axis=0) - np.percentile(lowest, 25, axis=0)
    return bool(wandering[1] < wandering[2] / 2)


def humanml3d_asset(array: F64, name: str) -> Asset:
    """Positions, or features that give them, on a skeleton with their proportions."""
    is_features, rest = array.shape[-1] == FEATURES, smpl_rest(BODY_JOINTS)
    _check_frames(array.size // (FEATURES if is_features else 3 * BODY_JOINTS), rest)
    if is_features:
        positions = _positions_of(
            finite(array.reshape(-1, FEATURES)[:, : 1 + 3 * BODY_JOINTS], "the features", "...")
        )
    else:
        positions = array.reshape(-1, BODY_JOINTS, 3)
    _check_is_a_body(positions, rest, is_features=is_features)
    template = Asset(rest, (), ())
    asset, poses = fitted_skeleton(Body(template, Deformer.of(template)), positions)
    return _with_clip(replace(asset, front=None), name, poses, HUMANML3D_RATE)


def _positions_of(features: F64) -> F64:
    """The world positions (T, 22, 3) in HumanML3D's features, which are relative to a moving root."""
    headings = -2 * (np.cumsum(features[:, 0]) - features[:, 0])
    turns = rotation_matrix(about_axis((0, 1, 0), headings))
    steps = np.zeros((len(features), 3))
    steps[1:, [0, 2]] = features[:-1, 1:3]
    roots = np.cumsum(np.einsum("tij,tj->ti", turns, steps), axis=0)
    pelvis = features[:, None, 3:4] * (0, 1, 0)
    joints = np.concatenate([pelvis, features[:, 4:].reshape(len(features), -1, 3)], axis=1)
    positions: F64 = joints @ turns.swapaxes(1, 2) + roots[:, None]
    return positions


def _check_frames(frames: int, rest: Pose) -> None:
    if not frames:
        raise FormatError("the motion has no frames")
    check_limit(7 * frames * len(rest.rig.names), _core.MAX_ANIMATION_VALUES, "animation values")


def _check_is_a_body(positions: F64, rest: Pose, *, is_features: bool) -> None:
    if not (abs(positions[~np.isnan(positions)]) < 1e9).all():
        raise FormatError("the positions must be finite, or NaN where one is missing")
    lengths = np.linalg.norm(positions[:, 1:] - positions[:, rest.rig.parents[1:]], axis=2)
    lengths = lengths[:, ~np.isnan(lengths).all(axis=0)]
    typical = np.nanmedian(lengths, axis=0) if lengths.size else np.zeros(1)
    if not typical.any() or np.nanmean(abs(lengths - typical)) > WAVERING_BONES * typical.mean():
        advice = "; if they are normalised, multiply them by Std.npy and add Mean.npy" if is_features else ""
        raise FormatError(f"the numbers don't give a body, whose bones would have steady lengths{advice}")


def _with_clip(asset: Asset, name: str, poses: Pose, rate: float) -> Asset:
    return replace(asset, clips={name: clip_of_frames(poses, np.arange(len(poses)) / rate, rate)})
