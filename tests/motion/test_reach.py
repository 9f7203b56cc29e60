"""Inverse kinematics, against the closed form for two bones and against SciPy."""

import pickle

import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose._base.arrays import unit
from morphpose.motion import reach
from tests.motion.humanoids import NAMINGS, flailing, humanoid

THIGH, SHIN, FOOT, TOES = 9, 10, 11, 12
ARM, FOREARM, HAND = 6, 7, 8


def chain(lengths):
    """It hangs straight down from the origin."""
    rig = mp.Rig([f"link{node}" for node in range(len(lengths) + 1)], range(-1, len(lengths)))
    offsets = [(0, 0, 0), *((0, -length, 0) for length in lengths)]
    return mp.Model.from_arrays([], [], rest=mp.Pose(rig, offsets))


def turned(rng, poses, nodes, count, degrees=30):
    for node in nodes:
        poses = poses.rotate(node, Rotation.from_rotvec(rng.normal(0, np.radians(degrees), (count, 3))))
    return poses


def misses(model, poses, goals):
    places = model.positions(poses)
    return max(np.linalg.norm(places[..., node, :] - goal, axis=-1).max() for node, goal in goals.items())


def closed_form_knee(hip, knee, foot, goal):
    """By the law of cosines, on the side of the old knee once the leg has swung the least way."""
    upper, lower, span = (np.linalg.norm(bone) for bone in (knee - hip, foot - knee, goal - hip))
    old, new = unit(foot - hip), unit(goal - hip)
    swing = Rotation.from_rotvec(unit(np.cross(old, new)) * np.arccos(old @ new))
    side = swing.apply(unit(knee - hip - ((knee - hip) @ old) * old))
    along = (upper**2 - lower**2 + span**2) / (2 * span)
    return hip + along * new + np.sqrt(upper**2 - along**2) * side


def two_legs_with_goals(rng):
    """Some knees are straight, some goals are out of reach, and some thighs are scaled unevenly."""
    model = humanoid("Mixamo", rng)
    poses = turned(rng, flailing(model, rng, 61), [10, 18], 61, 40)
    poses = mp.Pose.concatenate([poses, mp.Pose.stack([model.rest] * 6)])
    scale = poses.scale * np.float32(1 + 1e-7 * rng.normal(size=poses.scale.shape))
    scale[::9, THIGH] *= (1, 1.2, 0.9)
    poses = poses.replace(scale=scale)
    places = model.positions(poses)
    return model, poses, {foot: places[:, foot] + rng.normal(0, 0.1, (67, 3)) for foot in (FOOT, 19)}


def test_the_vector_kernel_agrees_with_the_general_solver(rng):
    model, poses, goals = two_legs_with_goals(rng)
    # An upper arm alone is one bone, so a goal for the elbow sends every frame to the general solver.
    general = reach(model, poses, {**goals, FOREARM: model.positions(poses)[:, FOREARM]})
    legs = [THIGH, SHIN, FOOT, 17, 18, 19]
    ours = reach(model, poses, goals).rotation[:, legs]
    assert not np.array_equal(ours, general.rotation[:, legs])
    np.testing.assert_allclose(ours, general.rotation[:, legs], atol=1e-9)


def test_a_frame_has_the_same_bits_in_any_batch_and_at_any_level(rng, simd, plainest):
    model, poses, goals = two_legs_with_goals(rng)
    with plainest():
        alone = [
            reach(model, pose, {foot: goal[i] for foot, goal in goals.items()})
            for i, pose in enumerate(poses)
        ]
    assert np.array_equal(reach(model, poses, goals).rotation, mp.Pose.stack(alone).rotation)


@pytest.mark.parametrize("mirrored", [False, True])
def test_two_bones_follow_the_closed_form(rng, mirrored):
    model = humanoid("Mixamo", rng, size=2.5, mirrored=mirrored)
    poses = turned(rng, flailing(model, rng, 40), [18], 40, 60)
    places = model.positions(poses)[:, 17:20]
    bends = np.linalg.norm(np.cross(*unit(np.diff(places, axis=1)).swapaxes(0, 1)), axis=1)
    poses, places = poses[bends > 0.2], places[bends > 0.2]
    goals = places[:, 0] + unit(rng.normal(size=(len(poses), 3))) * rng.uniform(0.1, 2.2, (len(poses), 1))
    found = model.positions(reach(model, poses, {19: goals}))
    np.testing.assert_allclose(found[:, 19], goals, atol=1e-9)
    expected = [closed_form_knee(*leg, goal) for leg, goal in zip(places, goals, strict=True)]
    np.testing.assert_allclose(found[:, 18], expected, atol=1e-7)


@pytest.mark.parametrize("naming", [*NAMINGS, "joint"])
def test_several_goals_are_met_and_only_their_limbs_turn(rng, naming):
    model = humanoid(naming, rng, mirrored=True)
    poses = flailing(model, rng, 30)
    limbs = [5, 6, 7, 13, 14, 15, 9, 10, 17, 18, 19]
    wanted = model.positions(turned(rng, poses, limbs, 30))
    goals = {node: wanted[:, node] for node in (20, HAND, FOOT, 16)}
    found = reach(model, poses, goals)
    assert misses(model, found, goals) < 1e-5
    changed = np.flatnonzero(abs(found.rotation - poses.rotation).max(axis=(0, 2)) > 0)
    assert set(changed) <= {*limbs, *goals}
    assert found.replace(rotation=poses.rotation) == poses.replace(rotation=poses.rotation)
    frames = [model.transforms(pose)[:, [20, FOOT], :3, :3] for pose in (found, poses)]
    np.testing.assert_allclose(*frames, atol=1e-9)
    np.testing.assert_array_equal(found.rotation[:, [HAND, 16]], poses.rotation[:, [HAND, 16]])


@pytest.mark.parametrize("stretched", [0, THIGH, SHIN, FOOT])
def test_goals_are_met_through_uneven_scales(rng, stretched):
    model = humanoid("KayKit", rng)
    scale = model.rest.scale.copy()
    scale[stretched] *= (1.3, -0.8, 1.1)
    poses = flailing(model, rng, 20).replace(scale=scale)
    places = model.positions(poses)
    for node in (FOOT, TOES):
        goals = {
            node: places[:, node] + 0.2 * (places[:, THIGH] - places[:, FOOT]) + rng.normal(0, 0.01, (20, 3))
        }
        assert misses(model, reach(model, poses, goals), goals) < 1e-5


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize("naming", ["Mixamo", "German Biped"])
def test_a_straight_knee_bends_ahead_and_an_elbow_back(rng, naming, up):
    model = humanoid(naming, rng, up=up)
    places, ahead = model.positions(), np.array((0, 0, 1) if up == "y" else (0, -1, 0))
    goals = {
        end: places[end] + 0.3 * (places[top] - places[end]) for top, end in ((THIGH, FOOT), (ARM, HAND))
    }
    moves = unit(model.positions(reach(model, model.rest, goals)) - places) @ ahead
    assert moves[SHIN] > 0.8
    assert moves[FOREARM] < -0.8


@pytest.mark.parametrize(("degrees", "side"), [(40, 1), (-8, -1), (-1, 1)])
def test_a_knee_keeps_its_way_unless_it_is_all_but_straight(degrees, side):
    model = humanoid("Mixamo")
    pose = model.rest.rotate(THIGH, x=-degrees / 2).rotate(SHIN, x=degrees)
    knee = model.positions(reach(model, pose, {FOOT: (0.1, 0.4, 0)}))[SHIN]
    assert side * knee[2] > 0.3


def test_toes_keep_the_foot_flat_until_the_heel_must_lift():
    model = humanoid("Mixamo")
    rest = model.positions()
    low, high = model.positions(reach(model, model.rest.translate(0, y=[-0.2, 0.03]), {TOES: rest[TOES]}))
    np.testing.assert_allclose(low[[FOOT, TOES]], rest[[FOOT, TOES]], atol=1e-9)
    np.testing.assert_allclose(high[TOES], rest[TOES], atol=1e-6)
    assert high[FOOT, 1] > rest[FOOT, 1] + 0.02


@pytest.mark.parametrize(("top", "end"), [(THIGH, FOOT), (THIGH, TOES), (5, HAND)])
def test_out_of_reach_a_limb_points_at_the_goal(rng, top, end):
    model = humanoid("CMU", rng)
    poses, ways = flailing(model, rng, 20), unit(rng.normal(size=(20, 3)))
    goals = model.positions(poses)[:, top] + ways * rng.uniform(1.1, 50, (20, 1))
    bones = np.diff(model.positions(reach(model, poses, {end: goals}))[:, top : end + 1], axis=1)
    assert np.einsum("nbi,ni->nb", unit(bones), ways).min() > np.cos(np.radians(0.5))


@pytest.mark.parametrize("end", [FOOT, TOES, HAND])
def test_near_goals_give_near_poses_in_and_out_of_reach(rng, end):
    model = humanoid("Mixamo", rng)
    start = model.positions()[end]
    steps = np.linspace(0, 2 * np.pi, 4000)[:, None]
    goals = start + 0.25 * np.sin(steps * (1, 2, 3)) + (0.01, 0.01, 0.02)
    places = model.positions(reach(model, model.rest, {end: goals}))
    # At full stretch, a knee moves as the square root of its foot does.
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 0.03


def test_a_goal_that_is_met_changes_nothing(rng):
    model = humanoid("Rigify", rng)
    for poses in (model.rest, flailing(model, rng)):
        places = model.positions(poses)
        mp.testing.assert_poses_close(
            reach(model, poses, {node: places[..., node, :] for node in (TOES, HAND)}), poses
        )


@pytest.mark.parametrize("count", [1, 3, 12])
def test_a_chain_of_any_length_reaches(rng, count):
    model = chain(rng.uniform(0.8, 1.2, count))
    for start in (model.rest, turned(rng, model.rest, range(count), 50, 15)):
        goals = {count: model.positions(turned(rng, model.rest, range(count), 50, 35))[:, count]}
        assert misses(model, reach(model, start, goals), goals) < 1e-5 * count


def test_shared_joints_come_as_near_as_least_squares_does(rng):
    model, joints = humanoid("Mixamo", rng), [1, 2, 5, 6, 7, 13, 14, 15]
    for goals in (
        {HAND: (0.5, 1.0, 0.6), 16: (0.1, 1.3, 0.7)},
        {HAND: (1.2, 1.6, 0.5), 16: (-0.9, 1.2, 0.6)},
    ):

        def errors(vectors, goals=goals):
            rotation = model.rest.rotation.copy()
            rotation[joints] = (
                Rotation.from_quat(rotation[joints]) * Rotation.from_rotvec(vectors.reshape(-1, 3))
            ).as_quat()
            return (
                model.positions(model.rest.replace(rotation=rotation))[list(goals)] - list(goals.values())
            ).ravel()

        best = np.linalg.norm(least_squares(errors, rng.normal(0, 0.1, 3 * len(joints)), max_nfev=150).fun)
        found = model.positions(reach(model, model.rest, goals, joints=joints))[list(goals)]
        assert np.linalg.norm(found - list(goals.values())) < best + 1e-4


def test_the_spine_helps_only_when_the_arm_is_too_short():
    model = humanoid("Mixamo")
    near, far = reach(model, model.rest, {HAND: [(0.4, 1.4, 0.3), (0.3, 1.2, 0.8)]}, joints=[1, 2, 5, 6, 7])
    np.testing.assert_array_equal(near.rotation[[1, 2, 5]], model.rest.rotation[[1, 2, 5]])
    np.testing.assert_allclose(model.positions(far)[HAND], (0.3, 1.2, 0.8), atol=1e-6)


def test_goals_along_one_limb_are_met_together(rng):
    model = humanoid("KayKit", rng)
    wanted = model.positions(turned(rng, model.rest, [THIGH, SHIN, FOOT], 20))
    goals = {node: wanted[:, node] for node in (TOES, SHIN, FOOT)}
    assert misses(model, reach(model, model.rest, goals), goals) < 1e-6


def test_batches_broadcast_and_match_single_poses_at_any_thread_count(rng, plainest):
    model = humanoid("CMU", rng)
    poses, goals = flailing(model, rng, 300), rng.normal((0.2, 1.4, 0), 0.3, (2, 1, 3))
    found = reach(model, poses, {HAND: goals})
    assert found.shape == (2, 300)
    assert found[1, 7] == reach(model, poses[7], {HAND: goals[1, 0]})
    assert reach(model, poses[:0], {HAND: goals[0, 0]}).shape == (0,)
    assert reach(model, poses, {}) == poses
    with plainest():
        assert reach(model, poses, {HAND: goals}) == found


def test_a_clip_of_an_exported_model_reaches_in_that_models_world(tmp_path):
    model = mp.load(mp.export(mp.samples.dance(), tmp_path / "panda.glb"))
    foot = model.rig.index("left_foot")
    goals = {foot: model.positions()[foot] + (0, 0.14, 0.02)}
    clip = pickle.loads(pickle.dumps(reach(model, model.clips["dance"].trim(0, 2), goals)))
    assert misses(model, clip(np.linspace(0, 2, 30)), goals) < 1e-7


def test_a_scale_of_zero_or_an_odd_goal_gives_a_finite_pose():
    model = chain([1, 1, 1])
    poses = model.rest.replace(scale=1 - np.eye(4)[:, None, :, None] * np.ones(3))
    goals = {3: [(0, 0, 0), (0, 3, 0), (1, 1, 0), (1e300, 0, 0)]}
    for joints in ([0, 1, 2], [1, 2]):
        assert np.isfinite(reach(model, poses, goals, joints=joints).rotation).all()


@pytest.mark.parametrize(
    ("goals", "joints", "error", "words"),
    [
        ({"left_fot": (0, 0, 0)}, None, KeyError, "did you mean 'left_foot'"),
        ({"left_foot": (0, np.nan, 0)}, None, ValueError, "goal for 'left_foot' must be finite"),
        ({"left_foot": (0, 0)}, None, ValueError, "must have shape"),
        ({"hips": (0, 0, 0)}, None, ValueError, "no limb leads to 'hips'"),
        ({"left_foot": (0, 0, 0)}, "head", ValueError, "none of the joints is an ancestor"),
        ({"left_foot": (0, 0, 0), 13: (0, 0, 0)}, None, ValueError, "two goals"),
        ({"left_foot": np.zeros((3, 3))}, None, ValueError, "doesn't fit"),
        ([(0, 0, 0)], None, TypeError, "must map nodes"),
    ],
)
def test_wrong_goals_are_named(goals, joints, error, words):
    panda = mp.samples.character()
    with pytest.raises(error, match=words):
        reach(panda, mp.Pose.stack([panda.rest] * 2), goals, joints=joints)


@pytest.mark.parametrize(
    ("name", "limb"),
    [
        ("characters/gltf/Knight.glb", ["upperleg.r", "lowerleg.r", "foot.r", "toes.r"]),
        ("gltf/Fox.glb", ["b_LeftUpperArm_09", "b_LeftForeArm_010", "b_LeftHand_011"]),
        ("gltf/RobotExpressive.glb", ["UpperArm.L", "LowerArm.L", "Palm2.L"]),
        ("ase/MotionCaptureROM.ase", ["Bip01 R Oberarm", "Bip01 R Unterarm", "Bip01 R Hand"]),
    ],
)
@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
def test_real_limbs_reach(corpus, rng, name, limb):
    model = mp.load(corpus / name)
    clip, end = list(model.clips.values())[-1], model.rig.index(limb[-1])
    poses = clip(rng.uniform(clip.start, clip.end, 100))
    goals = {end: model.positions(turned(rng, poses, limb[:-1], 100))[:, end]}
    assert misses(model, reach(model, poses, goals), goals) < 1e-5 * np.ptp(model.vertices(), axis=0).max()


def test_a_pole_aims_the_knee_and_leaves_the_foot_where_it_is(rng):
    model = humanoid("Unreal", rng, mirrored=True)
    poses = flailing(model, rng, 20)
    hips = model.positions(poses)[:, THIGH]
    goals, poles = hips + rng.normal(0, 0.25, (20, 3)), hips + rng.normal(0, 2, (20, 3))
    goals[0] += 9  # out of reach, so the leg is straight
    found, plain = (reach(model, poses, {FOOT: goals}, poles=given) for given in ({FOOT: poles}, None))
    np.testing.assert_allclose(*(model.transforms(pose)[:, FOOT] for pose in (found, plain)), atol=1e-7)
    knees, aims = (
        unit(np.cross(goals - hips, point - hips)) for point in (model.positions(found)[:, SHIN], poles)
    )
    np.testing.assert_allclose(knees[1:], aims[1:], atol=1e-5)
    with pytest.raises(ValueError, match="'hand_l' has a pole, but no goal"):
        reach(model, poses, {FOOT: goals}, poles={HAND: poles})


def test_a_clips_goal_and_pole_may_move():
    model, times = humanoid("CMU"), np.linspace(2, 3, 7)
    clip = mp.Clip.from_keys([model.rest] * 2, [2, 3])

    def circle(at):
        return np.column_stack([0.3 + 0.1 * np.cos(6 * at), 1.4 + 0.1 * np.sin(6 * at), 0.3 + 0 * at])

    found = reach(model, clip, {HAND: circle}, poles={HAND: lambda at: circle(at) - (0, 5, 0)})
    assert found(times) == reach(
        model, clip(times), {HAND: circle(times)}, poles={HAND: circle(times) - (0, 5, 0)}
    )
    np.testing.assert_allclose(model.positions(found(times))[:, HAND], circle(times), atol=1e-6)
    with pytest.raises(TypeError, match="only a clip can have"):
        reach(model, model.rest, {HAND: circle})
    with pytest.raises(ValueError, match=r"the goal for 'LeftHand' must have shape \(2, 3\)"):
        reach(model, clip, {HAND: lambda at: np.zeros((5, 3))})
