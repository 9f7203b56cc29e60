import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests import twins

RIG = mp.Rig(["hips", "left arm", "head"], [-1, 0, 0], ["smile", "self"])


def rotation_of(pose, node):
    return Rotation.from_quat(pose.rotation[..., node, :].copy())


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a", "a", "a"], ("a", "a.1", "a.2")),
        (["a", "a", "a.1"], ("a", "a.2", "a.1")),
        ([None, "", "node.0"], ("node.0.1", "node.1", "node.0")),
    ],
)
def test_names_become_unique_and_given_ones_keep_their_owner(names, expected):
    assert mp.Rig(names, [-1] * 3).names == expected


def test_bad_rigs_are_refused():
    with pytest.raises(ValueError, match="parent of 'a'"):
        mp.Rig(["a", "b"], [1, 0])
    with pytest.raises(ValueError, match="shape"):
        mp.Rig(["a", "b"], [-1])
    with pytest.raises(mp.LimitError, match="65,536"):
        mp.Rig([None] * 65_537, [-1] * 65_537)


def test_an_unknown_name_suggests_the_closest():
    with pytest.raises(KeyError, match="did you mean 'left arm'"):
        mp.Pose(RIG).rotate("Left_Arm", z=1)
    with pytest.raises(KeyError, match="did you mean 'smile'"):
        mp.Pose(RIG).morph(smiel=1)
    with pytest.raises(KeyError, match="index 3"):
        mp.Pose(RIG).translate(3, x=1)


def test_rotate_is_about_the_nodes_own_axes(rng):
    pose = twins.random_pose(rng, RIG)
    turned = pose.rotate("head", x=20, y=-50, z=110)
    expected = rotation_of(pose, 2) * Rotation.from_euler("XYZ", [20, -50, 110], degrees=True)
    assert (rotation_of(turned, 2) * expected.inv()).magnitude() < 1e-12
    assert np.array_equal(turned.rotation[:2], pose.rotation[:2])
    assert np.array_equal(turned.translation, pose.translation)


def test_rotate_takes_quaternions_and_scipy_rotations(rng):
    pose, turn = twins.random_pose(rng, RIG), Rotation.from_rotvec([[0, 0, 0.5], [0, 0, -2]])
    expected = pose.rotate(1, z=np.degrees([0.5, -2])).rotation
    np.testing.assert_allclose(pose.rotate(1, turn).rotation, expected, atol=1e-15)
    np.testing.assert_allclose(pose.rotate(1, 3 * turn.as_quat()).rotation, expected, atol=1e-15)


def test_translate_adds_and_morph_sets():
    pose = (
        mp.Pose(RIG).translate("hips", z=-5).translate("hips", x=1, z=1).morph(smile=3).morph({0: -2}, self=1)
    )
    assert pose.translation[0].tolist() == [1, 0, -4]
    assert pose.morphs.tolist() == [-2, 1]
    assert repr(pose) == "<Pose of 3 nodes and 2 morphs: smile=-2, self=1>"


def test_a_pose_shares_nothing_writable():
    morphs = np.array([0.5, 0.5])
    pose = mp.Pose(RIG).replace(morphs=morphs)
    morphs[0] = 9
    for each in (pose, pickle.loads(pickle.dumps(pose)), mp.Pose.stack([pose])[0]):
        assert each.morphs.tolist() == [0.5, 0.5]
        with pytest.raises(ValueError, match="read-only"):
            each.rotation[0] = 0


def test_batches_index_as_numpy_does(rng):
    poses = twins.random_pose(rng, RIG, (4, 5))
    for key in [
        1,
        (1, 2),
        slice(1, 3),
        (..., 2),
        [0, 3],
        np.arange(4) > 1,
        (slice(None), None),
        ([0, 1], [2, 3]),
    ]:
        cells = np.arange(20).reshape(4, 5)[key]
        assert poses[key].shape == cells.shape
        assert np.array_equal(poses[key].rotation, poses.rotation.reshape(20, 3, 4)[cells])
        assert np.array_equal(poses[key].morphs, poses.morphs.reshape(20, 2)[cells])
    assert mp.Pose.stack(poses) == poses
    with pytest.raises(IndexError):
        poses[0, 0, 0]
    with pytest.raises(TypeError, match="single pose"):
        len(poses[0, 0])


def test_pickling_is_exact(rng):
    poses = twins.random_pose(rng, RIG, (50,))
    assert {pickle.loads(pickle.dumps(poses))} == {poses}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rotation": np.zeros((3, 4))}, "length 0"),
        ({"rotation": np.ones((2, 4))}, r"shape \(..., 3, 4\)"),
        ({"scale": np.full((3, 3), np.inf)}, "finite"),
        ({"morphs": np.zeros((4, 2)), "scale": np.ones((5, 3, 3))}, "broadcast"),
    ],
)
def test_bad_arrays_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        mp.Pose(RIG).replace(**changes)


@pytest.mark.parametrize("size", [1e-320, 1e-200, 1e200, 1e307])
def test_a_quaternion_of_any_length_is_made_unit(size):
    pose = mp.Pose(mp.Rig(["root"], [-1]), rotation=[(size, 0, 0, -size)])
    np.testing.assert_allclose(pose.rotation, [(0.5**0.5, 0, 0, -(0.5**0.5))])


def test_one_edit_gives_the_bits_that_a_batch_of_it_does(rng):
    pose = mp.Pose(mp.Rig(["a", "b"], [-1, 0]), rotation=rng.normal(size=(2, 4)))
    for _ in range(300):  # enough for the length to drift
        angles = dict(zip("xyz", (rng.uniform(-400, 400, 3) * rng.integers(2, size=3)).tolist(), strict=True))
        batch, pose = pose[None], pose.rotate("b", **angles).translate("b", **angles)
        assert batch.rotate("b", **angles).translate("b", **angles)[0] == pose
    with pytest.raises(ValueError, match="finite"):
        pose.translate("b", x=1e308).translate("b", x=1e308)
