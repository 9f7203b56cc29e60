"""A skeleton with the names, order and axes of SMPL's, and proportions of our own.

It rests in a T, with Y up, facing +Z, and every joint's axes along the world's. Lengths are in metres.
"""

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig

JOINT_COUNTS = 22, 24, 52, 55

Joint = tuple[str, str, tuple[float, float, float]]  # a name, its parent's, and its offset from that

# An asterisk stands for "left" and then "right". Offsets are those of the left side.
_BODY: list[Joint] = [
    ("pelvis", "", (0, 0.94, 0)),
    ("*_hip", "pelvis", (0.07, -0.09, -0.01)),
    ("spine1", "pelvis", (0, 0.11, -0.03)),
    ("*_knee", "*_hip", (0.03, -0.39, 0)),
    ("spine2", "spine1", (0, 0.14, 0.01)),
    ("*_ankle", "*_knee", (-0.01, -0.4, -0.03)),
    ("spine3", "spine2", (0, 0.06, 0.02)),
    ("*_foot", "*_ankle", (0.02, -0.06, 0.12)),
    ("neck", "spine3", (0, 0.21, -0.04)),
    ("*_collar", "spine3", (0.07, 0.12, -0.03)),
    ("head", "neck", (0, 0.09, 0.04)),
    ("*_shoulder", "*_collar", (0.11, 0.03, -0.01)),
    ("*_elbow", "*_shoulder", (0.26, 0, -0.01)),
    ("*_wrist", "*_elbow", (0.25, 0, 0)),
]
_HANDS: list[Joint] = [("*_hand", "*_wrist", (0.08, 0, 0))]
_FACE: list[Joint] = [("jaw", "head", (0, -0.01, 0.02)), ("*_eye", "head", (0.03, 0.06, 0.07))]
# Each finger's knuckle from the wrist, and then each of its bones.
_FINGERS = {
    "index": ((0.095, 0, 0.025), (0.03, 0, 0)),
    "middle": ((0.1, 0, 0), (0.03, 0, 0)),
    "pinky": ((0.08, -0.01, -0.04), (0.02, 0, -0.005)),
    "ring": ((0.095, -0.005, -0.02), (0.028, 0, 0)),
    "thumb": ((0.035, -0.015, 0.025), (0.02, -0.005, 0.02)),
}


def smpl_rest(count: int) -> Pose:
    """The rest pose of the skeleton with one of `JOINT_COUNTS` joints. Its toes are on the floor."""
    hand: list[Joint] = [
        (f"*_{finger}{joint}", f"*_{finger}{joint - 1}" if joint > 1 else "*_wrist", offsets[joint > 1])
        for finger, offsets in _FINGERS.items()
        for joint in (1, 2, 3)
    ]
    unsided = _BODY + {24: _HANDS, 55: _FACE}.get(count, [])
    joints = [
        _on_side(joint, side) for joint in unsided for side in ("left", "right")[: 1 + ("*" in joint[0])]
    ]
    joints += [_on_side(joint, side) for side in ("left", "right") for joint in hand if count >= 52]
    names, parents, offsets = zip(*joints, strict=True)
    return Pose(Rig(names, [names.index(parent) if parent else -1 for parent in parents]), np.array(offsets))


def _on_side(joint: Joint, side: str) -> Joint:
    name, parent, (x, y, z) = joint
    return name.replace("*", side), parent.replace("*", side), (-x if side == "right" else x, y, z)
