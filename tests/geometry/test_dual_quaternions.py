import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import morphpose as mp
from tests.geometry.tubes import arm
from tests.twins import dually_skinned, random_pose, random_rig, vertex_normals


def random_skin(rng, count=600):
    rig, points = random_rig(rng, 7), rng.normal(size=(count, 3))
    weights = np.repeat(rng.random((count // 2, 7)) * (rng.random((count // 2, 7)) < 0.4), 2, axis=0)
    weights[:, 0] += 0.01
    rest = random_pose(rng, rig).replace(scale=np.ones((7, 3)))
    return mp.Model.from_arrays(points, [(0, 1, 2)], rig=rig, rest=rest, skin=weights), points, weights


def test_against_the_textbook(rng, simd, plainest):
    linear, points, weights = random_skin(rng)
    model = linear.replace(skinning="dual-quaternion")
    poses = random_pose(rng, model.rig, (20,)).replace(scale=np.ones((7, 3)))
    found = model.vertices(poses)
    assert_allclose(found, [dually_skinned(points, weights, model.rest, pose) for pose in poses], atol=1e-4)
    with plainest():
        assert_array_equal(found, [model.vertices(pose) for pose in poses])
    assert (linear.skinning, model.skinning) == ("linear", "dual-quaternion")
    assert_array_equal(model.replace(skinning="linear").vertices(poses), linear.vertices(poses))


@pytest.mark.parametrize("degrees", [90, 179, -179])
def test_a_twisted_elbow_keeps_its_girth_and_its_normals(degrees):
    model = arm().replace(skinning="dual-quaternion")
    pose = model.rest.rotate("elbow", x=degrees)
    points = model.vertices(pose)
    assert_allclose(np.linalg.norm(points[:, 1:], axis=1), 0.05, atol=1e-6)
    assert ((model.normals(pose) * vertex_normals(points, model.faces)).sum(axis=1) > 0.98).all()


@pytest.mark.parametrize("scale", [(0.01, 0.01, 0.01), (-3, 3, 3), (1e6, 1e6, 1e6)])
def test_scaling_or_mirroring_the_whole_figure_does_just_that(scale):
    model = arm().replace(skinning="dual-quaternion")
    pose = model.rest.rotate("elbow", x=100, z=60)
    scaled = model.vertices(pose.replace(scale=[scale, (1, 1, 1), (1, 1, 1)]))
    assert_allclose(scaled / scale, model.vertices(pose), atol=1e-6)


@pytest.mark.parametrize("scale", [(2, 0.5, 1), (1, 0, 1), (0, 0, 0)])
def test_bones_that_only_stretch_blend_linearly(scale):
    linear = arm()
    pose = linear.rest.replace(scale=[(1, 1, 1), scale, (1, 1, 1)])
    assert_allclose(
        linear.replace(skinning="dual-quaternion").vertices(pose), linear.vertices(pose), atol=1e-6
    )


def test_a_target_sculpted_in_a_twisted_pose():
    model = arm().replace(skinning="dual-quaternion")
    pose = model.rest.rotate("elbow", x=180)
    shape = model.vertices(pose) * (1, 2, 1)
    sculpted = mp.edit.add_targets(model, {"fat": shape}, pose)
    assert_allclose(sculpted.vertices(mp.motion.adopt(sculpted, pose).morph(fat=1)), shape, atol=1e-6)


def test_an_unknown_skinning_is_named():
    with pytest.raises(ValueError, match="'linear', 'dual-quaternion'"):
        arm().replace(skinning="dual")
