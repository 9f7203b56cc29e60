import numpy as np
import pytest

import morphpose as mp
from morphpose._base.arrays import unit
from morphpose._base.transforms import degrees_between
from tests.motion.smpl_captures import cmu, smpl_poses


def turns(poses):
    return degrees_between(poses.rotation[1:], poses.rotation[:-1])


def errors(model, poses, points):
    """In millimetres."""
    return np.linalg.norm(model.positions(poses) - points, axis=-1) * model.meters_per_unit * 1000


@pytest.fixture(scope="module")
def capture(corpus):
    model, clip = cmu(corpus)
    poses = clip(clip.times())
    return model, poses, model.positions(poses)


@pytest.mark.parametrize("name", ["cmu_01_01", "fair_dab", "rokoko_dance", "mocapbank", "makehuman_walk"])
def test_a_captures_own_positions_are_matched_smoothly_with_its_own_bones(corpus, name):
    model = mp.load(corpus / f"characters/bvh/{name}.bvh")
    clip = model.clips[name]
    truth = clip(clip.times()[1:])
    found = mp.motion.from_positions(model, model.positions(truth))
    assert errors(model, found, model.positions(truth)).max() < 0.1
    assert turns(found).max() < 1.2 * turns(truth).max()
    assert not np.ptp(found.translation[:, sorted(model._body.joints_below_hips)], axis=0).any()


def test_noise_is_smoothed_and_not_turned_into_twists(capture, rng):
    model, truth, points = capture
    noisy = points + rng.normal(0, 0.01 / model.meters_per_unit, points.shape)
    found = mp.motion.from_positions(model, noisy)
    assert errors(model, found, points).mean() < 0.6 * errors(model, truth, noisy).mean()
    assert turns(found).max() < 20


def test_gaps_are_bridged(capture, rng):
    model, truth, points = capture
    gapped = np.where(rng.random((*points.shape[:2], 1)) < 0.1, np.nan, points)
    gapped[300:306] = np.nan
    gapped[:50, model.rig.index("RightFoot"), 1] = np.nan
    gapped[400:520, [model.rig.index("LeftForeArm")]] = np.nan
    gapped[700:730, model.rig.index("RightForeArm") :] = np.nan
    found = mp.motion.from_positions(model, gapped)
    assert np.nanmax(errors(model, found, gapped)) < 3
    assert errors(model, found, points).mean() < 2
    assert errors(model, found, points)[300:306].max() < 30
    assert turns(found).max() < 1.2 * turns(truth).max()


def test_a_few_joints_give_hinged_limbs_and_straight_hands(corpus):
    model, truth = mp.samples.smpl(52), smpl_poses(corpus, 52)
    found = mp.motion.from_positions(model, model.positions(truth)[:, :22], model.rig.names[:22])
    assert errors(model, found, model.positions(truth))[:, :22].max() < 0.1
    np.testing.assert_allclose(found.rotation[:, 20:, 3], 1)
    angles = np.degrees(found.rotations("axis-angle"))
    assert abs(angles[:, [18, 19], 2]).max() < 12  # an elbow bends about y, and a knee about x
    assert abs(angles[:, [4, 5], 2]).max() < 12
    assert angles[:, 18, 1].max() < 5 > -angles[:, 19, 1].min()


def test_a_forearms_twist_keeps_the_hand_from_bending_sideways():
    model = mp.samples.smpl()
    truth = (
        model.rest.rotate("left_elbow", y=-70).rotate("left_elbow", x=[-70] * 9).rotate("left_wrist", z=-50)
    )
    found = mp.motion.from_positions(model, model.positions(truth))
    assert abs(np.degrees(found.rotations("axis-angle"))[:, model.rig.index("left_wrist"), 1]).max() < 5


def test_a_limb_that_straightens_doesnt_spin(rng):
    model, bends = mp.samples.smpl(), 60 * np.sin(np.linspace(0, 6, 200)).clip(0)
    truth = (
        model.rest.rotate("left_shoulder", x=50).rotate("left_elbow", y=-bends).rotate("left_knee", x=bends)
    )
    found = mp.motion.from_positions(model, model.positions(truth) + rng.normal(0, 0.003, (200, 24, 3)))
    assert turns(found)[:, [1, 4, 16, 18]].max() < 10  # the left leg and arm


def test_unrelated_poses_of_any_heading_are_each_found(rng):
    model = mp.samples.smpl()
    angles = rng.normal(0, 0.3, (60, 24, 3))
    angles[:, 0] = rng.normal(0, 2, (60, 3))
    points = model.positions(model.rest.with_rotations(angles, "axis-angle"))
    assert errors(model, mp.motion.from_positions(model, points), points).max() < 0.1
    assert mp.motion.from_positions(model, points[0]).shape == ()
    assert mp.motion.from_positions(model, points[:0]).shape == (0,)


def test_any_rig_is_fitted_whatever_its_axes_and_scale(rng):
    parents = [-1, 0, 1, 2, 2, 4, -1, 6]
    offsets = rng.normal(size=(8, 3)) * (np.arange(8) != 4)[:, None]
    rest = mp.Pose(mp.Rig([None] * 8, parents), offsets, rng.normal(size=(8, 4)), np.full((8, 3), -1.2))
    model, swing = mp.Model.from_arrays([], [], rest=rest), np.linspace(0, 0.5, 30)[:, None, None]
    points = model.positions(
        rest.replace(rotation=rest.rotation + swing * rng.normal(size=(8, 4))).translate(6, x=3)
    )
    assert errors(model, mp.motion.from_positions(model, points), points).max() < 0.1


def test_the_result_is_the_same_on_any_number_of_threads(capture, plainest):
    model, _, points = capture
    with plainest():
        expected = mp.motion.from_positions(model, points)
    assert mp.motion.from_positions(model, points) == expected


def test_mistakes_are_named():
    model = mp.samples.smpl()
    points = model.positions()[None]
    for wrong, nodes, message in (
        (points[:, :22], None, "22 points in a frame, and the model has 24 nodes"),
        (points[..., :2], None, r"shape \(T, 24, 3\)"),
        (100 * points, None, "100 times as long"),
        (np.nan * points, None, "every one"),
        (np.inf + points, None, "finite"),
        (points[:, :2], ["head", "head"], "only once"),
    ):
        with pytest.raises(ValueError, match=message):
            mp.motion.from_positions(model, wrong, nodes)


@pytest.mark.parametrize("rest", ["standing", "first frame", "zeros"])
def test_joint_positions_alone_are_retargeted(corpus, rest):
    skeleton, hero = mp.samples.smpl(22), mp.load(corpus / "characters/fbx/pab_arnaud.fbx")
    truth = smpl_poses(corpus, 22, fps=20)[20:]
    points = skeleton.positions(truth)
    offsets = points - np.pad(points, ((0, 0), (0, 1), (0, 0)))[:, skeleton.rig.parents]
    resting = {"standing": skeleton.rest.translation, "first frame": offsets[0], "zeros": None}[rest]
    source = mp.Model.from_arrays([], [], rest=mp.Pose(skeleton.rig, resting))
    clip = mp.Clip.from_keys(source.rest.replace(translation=offsets), np.arange(len(points)) / 20)
    moved = mp.motion.retarget(source, clip, hero)
    assert (moved.fps, moved.end) == (20, clip.end)
    ours, expected = (
        hero.positions(moved(clip.times())),
        hero.positions(mp.motion.retarget(skeleton, truth, hero)),
    )
    bones = hero._body.bones
    for side in ("left", "right"):
        for pair in (("upper arm", "forearm"), ("forearm", "hand"), ("thigh", "shin"), ("shin", "foot")):
            a, b = (
                unit(np.diff(each[:, [bones[side, kind] for kind in pair]], axis=1))
                for each in (ours, expected)
            )
            assert np.sum(a * b, axis=-1).min() > np.cos(np.radians(2))
    heights = (ours - expected)[:, bones["left", "foot"]] @ hero._body.up
    assert abs(heights).mean() * hero.meters_per_unit < 0.03
