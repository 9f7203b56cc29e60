import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import morphpose as mp
from morphpose.edit import add_corrective
from tests.geometry.tubes import arm

LIFT = np.array([0, 0, 0.1])


def lifted(model, pose, times=1):
    return add_corrective(model, pose, model.vertices(pose) + times * LIFT)


def corrective_weight(model, plain, poses):
    """The fraction of `LIFT` that `model` adds to `plain` at the last vertex."""
    return (model.vertices(poses) - plain.vertices(poses))[..., -1, 2] / LIFT[2]


@pytest.mark.parametrize("skinning", ["linear", "dual-quaternion"])
@pytest.mark.parametrize("seed", range(4))
def test_each_sculpt_is_met_and_leaves_the_earlier_ones(seed, skinning):
    rng = np.random.default_rng(seed)
    model = arm({"a": (0, 0, 60), "b": (0, 40, 0)}).replace(
        skinning=skinning, morphing=["linear", "gradient"][seed % 2]
    )
    poses, shapes = [model.rest], [model.vertices()]
    for angle, a, b, x in rng.permutation(np.indices((3, 2, 2, 2)).reshape(4, -1).T[1:])[:8]:
        poses.append(model.rest.rotate("elbow", z=50 * angle).morph(a=a, b=b).translate("elbow", x=0.1 * x))
        shapes.append(model.vertices(poses[-1]) + rng.normal(0, 0.01, shapes[0].shape))
        model = add_corrective(model, poses[-1], shapes[-1])
        assert_allclose(model.vertices(mp.Pose.stack(poses)), shapes, atol=1e-5)


def test_it_fades_every_way_and_ignores_other_joints():
    plain = arm()
    bent = plain.rest.rotate("elbow", z=80)
    model = lifted(plain, bent)
    weights = corrective_weight(model, plain, plain.rest.rotate("elbow", z=np.linspace(-80, 170, 26)))
    assert_array_equal(weights[:9].round(6), 0)
    assert (np.diff(weights[8:17]) > 0).all()
    assert (np.diff(weights[16:25]) < 0).all()
    assert corrective_weight(model, plain, bent.rotate("elbow", y=40)) < 0.6
    others = mp.Pose.stack(
        [bent.rotate("shoulder", z=70), bent.rotate("spare", x=90), bent.replace(rotation=-bent.rotation)]
    )
    assert_allclose(corrective_weight(model, plain, others), 1, atol=1e-5)
    assert model.rig == plain.rig


def test_between_keys_it_is_the_gradient_band_eased():
    plain = arm({"a": (0, 0, 30)})
    outer = lifted(plain, plain.rest.morph(a=1))
    model, amounts = lifted(outer, plain.rest.morph(a=0.7)), np.linspace(0, 1, 21)
    band = mp.schemes.GradientBand()([[0], [0.7], [1]])(amounts[:, None])[:, 1]
    assert_allclose(
        corrective_weight(model, outer, plain.rest.morph(a=amounts)), band**2 * (3 - 2 * band), atol=1e-5
    )


def test_a_combination_shows_only_while_both_morphs_apply():
    plain = arm({"a": (0, 0, 30), "b": (0, 30, 0)})
    model = lifted(plain, plain.rest.morph(a=1, b=1))
    morphs = [(1, 0), (0, 1), (0.6, 0), (1, -1), (0.5, 0.5), (1, 1)]
    assert_allclose(
        corrective_weight(model, plain, plain.rest.replace(morphs=morphs)), [0, 0, 0, 0, 0.5, 1], atol=1e-5
    )


def test_two_joints_correctives_add_up_and_a_pose_can_be_sculpted_again():
    plain = arm()
    first, second = plain.rest.rotate("elbow", z=80), plain.rest.rotate("spare", z=80)
    model = lifted(lifted(lifted(plain, first), second, 2), first, 4)
    poses = mp.Pose.stack([first, second, first.rotate("spare", z=80)])
    assert_allclose(corrective_weight(model, plain, poses), [5, 2, 7], atol=1e-5)


def test_it_survives_other_edits_and_a_stage():
    plain = arm()
    bent = plain.rest.rotate("elbow", z=80)
    model = mp.edit.add_targets(lifted(plain, bent), {"fat": plain.vertices() * 2})
    model = mp.edit.set_parent(model, "elbow", "spare")
    pose = model.rest.rotate("elbow", z=80)
    assert_allclose(model.vertices(pose), plain.vertices(bent) + LIFT, atol=1e-5)
    frozen = mp.Model.from_arrays(model.vertices(pose), model.faces)
    ours, expected = (
        mp.Stage([mp.Actor(arm({"a": (0, 0, 9)}), offset=(0, 0, -1)), actor]).render(
            size=(96, 96), shading="flat"
        )
        for actor in (mp.Actor(model, pose), mp.Actor(frozen))
    )
    assert abs(ours - expected.astype(int)).mean() < 0.05


def test_on_a_real_character(corpus):
    model = mp.load(corpus / "characters/fbx/maya_kenney_character_7700_binary.fbx")
    pose = model.rest.rotate("LeftForeArm", z=100)
    sculpt = model.replace(skinning="dual-quaternion").vertices(pose)
    size = np.ptp(sculpt)
    assert abs(sculpt - model.vertices(pose)).max() > 1e-3 * size
    assert_allclose(add_corrective(model, pose, sculpt, "elbow").vertices(pose), sculpt, atol=1e-5 * size)


def test_what_cant_be_done_is_said():
    model = arm()
    bent, shape = model.rest.rotate("elbow", x=180), model.vertices()
    with pytest.warns(mp.MorphposeWarning, match="12 vertices can't reach"):
        add_corrective(model, bent, shape)
    for arguments, message in [
        ((model.rest, shape), "rest pose"),
        ((bent[None], shape), "single pose"),
        ((bent, shape[1:]), "shape"),
        ((bent, shape, ""), "name"),
    ]:
        with pytest.raises(ValueError, match=message):
            add_corrective(model, *arguments)
