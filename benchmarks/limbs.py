"""Inverse kinematics against SciPy."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import least_squares

import morphpose as mp
from benchmarks.timing import Row, best_times
from morphpose import _core
from morphpose._base.arrays import F64

POSES = 10_000
PEER_POSES = 100  # SciPy solves one pose at a time, so its time is extrapolated from this many


def skew(vector: F64) -> F64:
    x, y, z = vector
    return np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])


def rotation_and_jacobian(vector: F64) -> tuple[F64, F64]:
    """The matrix of a rotation vector, and its left Jacobian."""
    angle, cross = np.sqrt(vector @ vector) + 1e-12, skew(vector)
    sine, versine, square = np.sin(angle) / angle, (1 - np.cos(angle)) / angle**2, cross @ cross
    return np.eye(3) + sine * cross + versine * square, np.eye(3) + versine * cross + (
        1 - sine
    ) / angle**2 * square


def solved_leg(hip: F64, knee: F64, foot: F64, goal: F64) -> float:
    """Solve one leg in world space by Levenberg-Marquardt. Returns the foot's distance from the goal."""
    thigh, shin, aim = knee - hip, foot - knee, goal - hip

    def residuals(vectors: F64) -> F64:
        error: F64 = (
            rotation_and_jacobian(vectors[:3])[0] @ thigh + rotation_and_jacobian(vectors[3:])[0] @ shin - aim
        )
        return np.append(error, np.zeros(3))  # MINPACK needs at least as many residuals as unknowns

    def jacobian(vectors: F64) -> F64:
        matrix = np.zeros((6, 6))
        for first, bone in ((0, thigh), (3, shin)):
            rotation, left_jacobian = rotation_and_jacobian(vectors[first : first + 3])
            matrix[:3, first : first + 3] = -skew(rotation @ bone) @ left_jacobian
        return matrix

    return float(np.linalg.norm(least_squares(residuals, np.zeros(6), jacobian, method="lm", xtol=1e-4).fun))


def reach_row() -> Row:
    panda, rng = mp.samples.character(), np.random.default_rng(0)
    poses = mp.samples.walk()(rng.uniform(0, 0.9, POSES))
    legs = [
        [panda.rig.index(f"{side}_{bone}") for bone in ("leg", "shin", "foot")] for side in ("left", "right")
    ]
    positions = panda.positions(poses)
    goals = {leg[2]: positions[:, leg[2]] + rng.uniform((-1, -1, 2), (1, 1, 6), (POSES, 3)) for leg in legs}

    def peer() -> list[float]:
        some = panda.positions(poses[:PEER_POSES])
        return [
            solved_leg(joints[leg[0]], joints[leg[1]], joints[leg[2]], goals[leg[2]][i])
            for i, joints in enumerate(some)
            for leg in legs
        ]

    found = panda.positions(mp.motion.reach(panda, poses, goals))
    np.testing.assert_allclose([found[:, foot] for foot in goals], list(goals.values()), atol=1e-2)
    np.testing.assert_allclose(np.median(peer()), 0, atol=1e-2)
    ours, theirs = best_times(lambda: mp.motion.reach(panda, poses, goals), peer)
    # The peer's time is divided by the number of cores, as if a process pool had no overhead.
    scaled = theirs * POSES / PEER_POSES / _core.runtime()[1]
    return Row(f"IK, two feet, {POSES:,} poses", "`least_squares`, leg by leg", ours, scaled, 100)


def rows() -> Iterator[Row]:
    yield reach_row()
