"""The samples' key poses, take and clip."""

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take

# By node name, rotations in degrees about its local x, y and z axes.
Rotations = dict[str, tuple[float, float, float]]

CHEER: Rotations = {
    "chest": (-7, 0, 0),
    "head": (-10, 0, 0),
    "left_ear": (0, 14, 0),
    "left_arm": (-22, -66, 0),
    "left_forearm": (0, -24, 0),
    "left_leg": (-6, -20, 0),
    "left_shin": (24, 0, 0),
    "left_foot": (22, 0, 0),
    "tail": (-18, 0, 0),
    "tail_tip": (-16, 0, 0),
}
CROUCH: Rotations = {
    "chest": (12, 0, 0),
    "head": (-14, 0, 0),
    "left_ear": (16, -8, 0),
    "left_arm": (-22, -8, 0),
    "left_forearm": (-85, 0, 0),
    "left_leg": (-46, 0, 0),
    "left_shin": (92, 0, 0),
    "left_foot": (-46, 0, 0),
    "tail": (10, 0, 0),
    "tail_tip": (18, 0, 0),
}
WAVE: Rotations = {
    "hips": (0, -5, 0),
    "chest": (0, -7, -4),
    "head": (-5, -2, 4),
    "left_ear": (0, -10, 0),
    "right_ear": (0, -16, 0),
    "left_arm": (-26, -56, 0),
    "left_forearm": (-10, -34, 0),
    "right_arm": (-10, 26, 0),
    "right_forearm": (-70, -40, 0),
    "left_leg": (0, 9, 0),
    "left_foot": (0, -4, 0),
    "right_leg": (-34, 30, 0),
    "right_shin": (22, 0, 0),
    "right_foot": (-10, 0, 0),
    "tail": (0, 0, -45),
    "tail_tip": (0, 20, -20),
}

# The cursor is at the next of STEPS on every beat, which lasts BEAT seconds. The path is a closed loop.
BEAT = 0.375
STEPS = [
    *[(0, -0.5), (1, 0), (0, -0.6), (-1, 0)] * 2,
    *[(0, -1), (0, 1), (0, -0.7), (0, 1)],
    *[(0.8, 0.25), (0, 0.7), (-0.8, 0.25), (0, 0.1)],
]


def mirrored(rotations: Rotations) -> Rotations:
    """The same pose, with left and right exchanged."""
    other = {"left": "right", "right": "left"}
    return {
        "_".join(other.get(word, word) for word in node.split("_")): (x, -y, -z)
        for node, (x, y, z) in rotations.items()
    }


def posed(rest: Pose, rotations: Rotations, sideways: float, rise: float) -> Pose:
    pose = rest.translate("hips", x=sideways, z=rise)
    for node, (x, y, z) in rotations.items():
        pose = pose.rotate(node, x=x, y=y, z=z)
    return pose


def dance_keys(rest: Pose) -> dict[str, tuple[tuple[float, float], Pose]]:
    return {
        "stand": ((0, 0), rest),
        "cheer": ((0, 1), posed(rest, CHEER | mirrored(CHEER), 0, 10)),
        "crouch": ((0, -1), posed(rest, CROUCH | mirrored(CROUCH), 0, -5.4)),
        "left": ((-1, 0), posed(rest, mirrored(WAVE), -2, 0)),
        "right": ((1, 0), posed(rest, WAVE, 2, 0)),
    }


def dance_take() -> Take:
    """A closed Catmull-Rom spline through the steps, sampled 25 times a second."""
    rate = 25
    beat, t = np.divmod(np.arange(round(len(STEPS) * BEAT * rate)) / (rate * BEAT), 1)
    a, b, c, d = (np.take(STEPS, beat.astype(int) + ahead, axis=0, mode="wrap").T for ahead in (-1, 0, 1, 2))
    points = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
    return Take(points.T.clip(-1, 1).round(4), rate=rate, loop=1 / rate)


def swimming(rest: Pose) -> Clip:
    """Four strokes. Two shapes a quarter of a stroke apart add up to a wave that travels down the body."""
    times = np.linspace(0, 4, 97)
    phase = 2 * np.pi * times
    poses = rest.morph(bend=np.cos(phase), wave=np.sin(phase))
    poses = poses.translate("fish", y=0.012 * np.sin(phase / 2))
    return Clip.from_keys(poses.rotate("fish", y=14 * np.sin(phase / 4), z=4 * np.cos(phase / 2)), times)
