"""A real capture in the forms of AMASS and HumanML3D, whose own files can't be shared."""

import numpy as np
from scipy.spatial.transform import Rotation

import morphpose as mp

# CMU's joints in the order of SMPL's first 22. They have other proportions, and bones of no length.
CMU_JOINTS = [
    name.replace("*", side)
    for pair in (
        "Hips",
        "*UpLeg",
        "LowerBack",
        "*Leg",
        "Spine",
        "*Foot",
        "Spine1",
        "*ToeBase",
        "Neck1",
        "*Shoulder",
        "Head",
        "*Arm",
        "*ForeArm",
        "*Hand",
    )
    for name, side in ((pair, "Left"), (pair, "Right"))[: 1 + ("*" in pair)]
]


def cmu(corpus):
    """The capture without the T-pose that opens it."""
    model = mp.load(corpus / "characters/bvh/cmu_01_01.bvh")
    return model, model.clips["cmu_01_01"].trim(1 / 120, 10)


def cmu_joints(corpus):
    """Positions (T, 22, 3) in metres at 20 Hz, with the floor at 0."""
    model, clip = cmu(corpus)
    points = (
        model.positions(clip(clip.times(20)))[:, list(map(model.rig.index, CMU_JOINTS))]
        * model.meters_per_unit
    )
    return points - (0, points[..., 1].min(), 0)


def smpl_poses(corpus, joints, fps=60):
    model, clip = cmu(corpus)
    return mp.motion.retarget(model, clip(clip.times(fps)), mp.samples.smpl(joints))


def amass_arrays(poses, fps=60):
    """Z-up, with `trans` measured from a pelvis that rests away from the origin."""
    to_z_up, angles = Rotation.from_euler("x", 90, degrees=True), poses.rotations("axis-angle")
    angles[:, 0] = (to_z_up * Rotation.from_rotvec(angles[:, 0])).as_rotvec()
    trans = to_z_up.apply(poses.translation[:, 0].copy()) + np.array([0, 0.2, -0.17])
    return {
        "poses": angles.reshape(len(poses), -1),
        "trans": trans,
        "mocap_framerate": fps,
        "gender": b"female",
    }


def humanml3d_features(points, rng):
    """Features (T, 263) for positions that start over the origin, under a heading that wanders."""
    features = rng.normal(size=(len(points), 263))
    features[:, 0] = rng.normal(0.02, 0.05, len(points))
    roots, angle = points[:, 0] * (1, 0, 1), 0
    for frame, row in enumerate(features):
        undo = Rotation.from_rotvec((0, -2 * angle, 0)).inv()
        row[3], row[4:67] = points[frame, 0, 1], undo.apply(points[frame, 1:] - roots[frame]).ravel()
        if frame:
            features[frame - 1, 1:3] = undo.apply(roots[frame] - roots[frame - 1])[[0, 2]]
        angle += row[0]
    return features
