"""Inverse kinematics against the same closed form in NumPy.

The peer keeps each component in an array of its own, which is several times faster than `np.cross` on rows.
"""

from collections.abc import Iterator

import numpy as np

import morphpose as mp
from benchmarks.timing import Row, best_times
from morphpose._animation.rig import ancestry
from morphpose._base.arrays import F64

POSES = 10_000


def dot(a: F64, b: F64) -> F64:
    products: F64 = np.einsum("in,in->n", a, b)
    return products


def cross(a: F64, b: F64) -> F64:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def unit(a: F64) -> F64:
    return a / np.sqrt(dot(a, a))


def times(a: F64, b: F64) -> F64:
    return np.vstack([a[3] * b[:3] + b[3] * a[:3] + cross(a, b), a[3] * b[3] - dot(a[:3], b[:3])])


def inverse(quaternion: F64) -> F64:
    return np.vstack([-quaternion[:3], quaternion[3]])


def rotated(quaternion: F64, vector: F64) -> F64:
    twice = 2 * cross(quaternion, vector)
    result: F64 = vector + quaternion[3] * twice + cross(quaternion, twice)
    return result


def between(start: F64, end: F64) -> F64:
    return unit(np.vstack([cross(start, end), dot(start, end) + np.sqrt(dot(start, start) * dot(end, end))]))


def numpy_reach(poses: mp.Pose, goals: dict[int, F64]) -> F64:
    """The rotations with which each foot is at its goal, and keeps its orientation. There may be no scale."""
    result = poses.rotation.copy()
    for foot, goal in goals.items():
        chain = ancestry(poses.rig, foot)[::-1]
        *trunk, hip_at, upper, shin = (poses.translation[:, node].T.copy() for node in chain)
        *turns, hip, knee, ankle = (poses.rotation[:, node].T.copy() for node in chain)
        aim = goal.T
        for offset, turn in zip(trunk, turns, strict=True):
            aim = rotated(inverse(turn), aim - offset)
        aim, lower = aim - hip_at, rotated(knee, shin)
        upper_square, lower_square = dot(upper, upper), dot(lower, lower)
        lengths = np.sqrt(upper_square * lower_square)
        wanted = (dot(aim, aim) - upper_square - lower_square) / (2 * lengths)
        half = (np.arccos(wanted.clip(-1, 1)) - np.arccos((dot(upper, lower) / lengths).clip(-1, 1))) / 2
        bend = np.vstack([unit(cross(upper, lower)) * np.sin(half), np.cos(half)])
        before, bent = rotated(hip, upper + lower), rotated(hip, upper + rotated(bend, lower))
        new_hip, new_knee = times(times(between(before, aim), between(bent, before)), hip), times(bend, knee)
        new_ankle = times(inverse(times(new_hip, new_knee)), times(times(hip, knee), ankle))
        for node, rotation in zip(chain[-3:], (new_hip, new_knee, new_ankle), strict=True):
            result[:, node] = rotation.T
    return result


def rows() -> Iterator[Row]:
    panda, rng = mp.samples.character(), np.random.default_rng(0)
    # The knees are bent, since the peer has no rule for the way that a straight one folds.
    poses = mp.samples.walk()(rng.uniform(0, 0.9, POSES)).rotate("left_shin", x=15).rotate("right_shin", x=15)
    feet = [panda.rig.index(f"{side}_foot") for side in ("left", "right")]
    positions = panda.positions(poses)
    goals = {foot: positions[:, foot] + rng.uniform((-1, -1, 2), (1, 1, 6), (POSES, 3)) for foot in feet}
    np.testing.assert_allclose(
        mp.motion.reach(panda, poses, goals).rotation, numpy_reach(poses, goals), atol=1e-6
    )
    ours, theirs = best_times(lambda: mp.motion.reach(panda, poses, goals), lambda: numpy_reach(poses, goals))
    yield Row(f"IK, two feet, {POSES:,} poses", "the whole closed form in NumPy", ours, theirs, 3)
