"""Inverse kinematics against SciPy, and what it costs for keys to be clips."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.optimize import least_squares

import morphpose as mp
from benchmarks.interpolation import scattered_poses
from benchmarks.timing import Row, best_times
from morphpose import _core
from morphpose._animation.clip import Easing
from morphpose._base.arrays import F64

POSES = 10_000
PEERS_POSES = 100  # SciPy takes each pose on its own, so its time for these is scaled up


def skew(vector: F64) -> F64:
    x, y, z = vector
    return np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])


def turn_and_slope(vector: F64) -> tuple[F64, F64]:
    """The matrix of a rotation vector, and its left Jacobian."""
    angle, cross = np.sqrt(vector @ vector) + 1e-12, skew(vector)
    sine, versine, square = np.sin(angle) / angle, (1 - np.cos(angle)) / angle**2, cross @ cross
    return np.eye(3) + sine * cross + versine * square, np.eye(3) + versine * cross + (
        1 - sine
    ) / angle**2 * square


def solved_leg(hip: F64, knee: F64, foot: F64, goal: F64) -> float:
    """One leg on its own, in the world, with an exact Jacobian. Returns the miss."""
    thigh, shin, aim = knee - hip, foot - knee, goal - hip

    def miss(turns: F64) -> F64:
        missed: F64 = turn_and_slope(turns[:3])[0] @ thigh + turn_and_slope(turns[3:])[0] @ shin - aim
        return np.append(missed, np.zeros(3))  # MINPACK wants as many rows as unknowns

    def slopes(turns: F64) -> F64:
        matrix = np.zeros((6, 6))
        for first, bone in ((0, thigh), (3, shin)):
            turn, slope = turn_and_slope(turns[first : first + 3])
            matrix[:3, first : first + 3] = -skew(turn @ bone) @ slope
        return matrix

    return float(np.linalg.norm(least_squares(miss, np.zeros(6), slopes, method="lm", xtol=1e-4).fun))


def reach_row() -> Row:
    panda, rng = mp.samples.character(), np.random.default_rng(0)
    poses = mp.samples.walk()(rng.uniform(0, 0.9, POSES))
    legs = [
        [panda.rig.index(f"{side}_{bone}") for bone in ("leg", "shin", "foot")] for side in ("left", "right")
    ]
    places = panda.positions(poses)
    goals = {leg[2]: places[:, leg[2]] + rng.uniform((-1, -1, 2), (1, 1, 6), (POSES, 3)) for leg in legs}

    def peer() -> list[float]:
        some = panda.positions(poses[:PEERS_POSES])
        return [
            solved_leg(own[leg[0]], own[leg[1]], own[leg[2]], goals[leg[2]][i])
            for i, own in enumerate(some)
            for leg in legs
        ]

    found = panda.positions(mp.motion.reach(panda, poses, goals))
    np.testing.assert_allclose([found[:, foot] for foot in goals], list(goals.values()), atol=1e-2)
    np.testing.assert_allclose(np.median(peer()), 0, atol=1e-2)
    ours, theirs = best_times(lambda: mp.motion.reach(panda, poses, goals), peer)
    # The peer is given both cores, as if a process pool cost nothing.
    scaled = theirs * POSES / PEERS_POSES / _core.runtime()[1]
    return Row(f"IK, two feet, {POSES:,} poses", "`least_squares`, leg by leg", ours, scaled, 100)


def cycle_rows() -> Iterator[Row]:
    joints, rng = 64, np.random.default_rng(1)
    model = mp.Model.from_arrays([], [], rig=mp.Rig([None] * joints, range(-1, joints - 1)))
    keys, points, phases = (
        scattered_poses(model.rest, 90),
        rng.dirichlet((1, 1, 1), POSES)[:, :2],
        rng.random(POSES),
    )

    def blender(easing: Easing | None) -> Callable[[], mp.Pose]:
        space = mp.PoseSpace(model)
        for number, site in enumerate([(0, 0), (1, 0), (0, 1)]):
            poses = keys[30 * number : 30 * number + 30]
            space.add(
                site, mp.Clip.from_keys(poses, np.arange(30) / 30, easing=easing) if easing else poses[0]
            )
        return lambda: space(points, phases)

    targets: dict[Easing, float | None] = {"linear": 1 / 4, "smooth": None}
    for easing, target in targets.items():
        ours, theirs = best_times(blender(easing), blender(None))
        work = f"three {easing} clips as keys, {joints} joints, {POSES:,} frames"
        yield Row(work, "our three poses", ours, theirs, target)


def rows() -> Iterator[Row]:
    yield reach_row()
    yield from cycle_rows()
