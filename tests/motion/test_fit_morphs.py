import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import lsq_linear

import morphpose as mp
from morphpose.motion import fit_morphs
from tests.formats.fbx.test_meshes import with_in_betweens
from tests.geometry.tubes import arm, curling_fish


@pytest.mark.parametrize("bounds", [(0, 1), None, (0, None), (-0.2, np.linspace(0.1, 2, 12))])
@pytest.mark.parametrize("likeness", [0, 30])
def test_against_scipy(rng, bounds, likeness):
    base, moves = rng.normal(size=(40, 3)), rng.normal(size=(12, 40, 3)) + likeness * rng.normal(size=(40, 3))
    model = mp.Model.from_arrays(base, [(0, 1, 2)], targets=base + moves)
    scans = (
        base + np.tensordot(rng.normal(0.4, 0.6, (3, 10, 12)), moves, 1) + rng.normal(0, 0.3, (3, 10, 40, 3))
    )
    low, high = bounds or (-np.inf, None)
    limits = low, np.inf if high is None else high
    expected = [
        lsq_linear(moves.reshape(12, -1).T, (scan - base).ravel(), limits, "bvls").x
        for scan in scans.reshape(30, 40, 3)
    ]
    assert_allclose(
        fit_morphs(model, scans, bounds=bounds).morphs, np.reshape(expected, (3, 10, 12)), atol=1e-4
    )


def test_in_a_pose_or_in_one_for_each_frame(rng):
    model = arm({"a": (0, 0, 50), "b": (0, 50, 0)}).replace(skinning="dual-quaternion")
    for stance in (model.rest.rotate("elbow", z=70), model.rest.rotate("elbow", z=[0, 70, 0, 20])):
        truth = stance.replace(morphs=rng.random((4, 2)))
        found = fit_morphs(model, model.vertices(truth), pose=stance)
        assert_allclose(found.morphs, truth.morphs, atol=1e-5)
        assert found.replace(morphs=truth.morphs) == truth
    assert fit_morphs(model, model.vertices()).shape == ()
    assert fit_morphs(model, model.vertices(truth[:0])).shape == (0,)


def test_morphs_that_the_vertices_cant_tell_apart():
    model = arm({"a": (0, 0, 50), "twin": (0, 0, 50), "idle": (0, 0, 0)})
    found = fit_morphs(model, model.vertices(model.rest.morph(a=0.8)), pose=model.rest.morph(idle=0.3))
    assert_allclose(found.morphs, (0.4, 0.4, 0.3), atol=1e-3)


def test_morphs_that_are_not_linear(tmp_path, rng):
    plain = arm({"a": (0, 0, 50), "b": (0, 50, 0)})
    both = plain.rest.morph(a=1, b=1)
    corrected = mp.edit.add_corrective(plain, both, plain.vertices(both) + np.array([0.2, 0, 0]))
    for model in (curling_fish(), corrected, with_in_betweens(tmp_path)):
        truth = model.rest.replace(morphs=rng.random((6, 2)))
        assert_allclose(fit_morphs(model, model.vertices(truth)).morphs, truth.morphs, atol=2e-3)


def test_a_noisy_scan_of_a_real_face(corpus, rng):
    face = mp.load(corpus / "characters/face/face.glb")
    truth = face.rest.morph({name: rng.random(20) * (rng.random(20) < 0.3) for name in face.rig.morph_groups})
    scans = face.vertices(truth)
    assert (
        abs(fit_morphs(face, scans + rng.normal(0, 5e-4, scans.shape)).morphs - truth.morphs).mean() < 0.008
    )


def test_bad_input_is_named():
    model = arm({"a": (0, 0, 50)})
    scan = model.vertices()
    with pytest.raises(ValueError, match="no morphs"):
        fit_morphs(arm(), scan)
    for vertices, options, message in [
        (scan[1:], {}, r"shape \(\.\.\., 492, 3\)"),
        (scan * np.nan, {}, "finite"),
        (scan, {"bounds": (1, 0)}, "least value to the greatest"),
        (scan, {"bounds": (0, [1, 1])}, "each of bounds"),
        ([scan] * 2, {"pose": model.rest.morph(a=[0, 0, 0])}, "doesn't fit"),
    ]:
        with pytest.raises(ValueError, match=message):
            fit_morphs(model, vertices, **options)
