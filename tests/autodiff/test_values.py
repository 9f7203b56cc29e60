"""`mp.autodiff` on NumPy's arrays, against the C path. gradients.py tests JAX and PyTorch."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose._base.transforms import degrees_between
from tests.autodiff.figures import SCHEMES, creature, near_the_corrective, scattered
from tests.export.models import every_real_model

SINGLE = np.zeros(1, np.float32)


def assert_posed_alike(model, pose, like=SINGLE):
    poses = mp.autodiff.from_pose(pose, like)
    for name in ("vertices", "positions", "transforms"):
        ours, truth = getattr(mp.autodiff, name)(model, poses), getattr(model, name)(pose)
        assert (ours.shape, ours.dtype) == (truth.shape, like.dtype)
        np.testing.assert_allclose(ours, truth, rtol=0, atol=1e-5 * np.nanmax(abs(truth), initial=0))


@pytest.mark.parametrize("skinning", ["linear", "dual-quaternion"])
def test_every_deformation_agrees_with_c(rng, skinning):
    model = creature(rng, skinning)
    for pose in (model.rest, scattered(model.rest, rng, 2, 3), near_the_corrective(model, rng, 9)):
        assert_posed_alike(model, pose)
    assert_posed_alike(model, scattered(model.rest, rng, 4).replace(scale=rng.choice([-1, 1.5], (4, 5, 3))))
    assert_posed_alike(model, scattered(model.rest, rng, 0))


@pytest.mark.parametrize("skinning", [None, "dual-quaternion"])
def test_every_real_model_agrees_with_c(corpus, rng, skinning):
    for _, model in every_real_model(corpus):
        assert_posed_alike(model.replace(skinning=skinning), scattered(model.rest, rng, 2, spread=0.2))


def test_arrays_broadcast_and_rotations_are_normalised(rng):
    model = creature(rng)
    rotations = rng.normal(size=(7, 5, 4))
    poses = mp.autodiff.from_pose(model.rest, rotations)._replace(rotation=rotations)
    expected = model.rest.replace(rotation=rotations)
    np.testing.assert_allclose(mp.autodiff.positions(model, poses), model.positions(expected), atol=1e-12)
    assert mp.autodiff.to_pose(model.rig, poses) == expected


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    ("keys", "dims", "spanned"), [(9, 2, 2), (12, 4, 4), (5, 1, 1), (2, 2, 1), (5, 3, 2), (1, 2, 0)]
)
def test_weights_agree_with_c(rng, scheme, keys, dims, spanned):
    sites = 50 + 7 * rng.normal(size=(keys, spanned)) @ rng.normal(size=(spanned, dims))
    points = np.vstack([sites, 50 + 7 * rng.normal(size=(40, dims))])
    with warnings.catch_warnings(action="ignore"):
        expected = mp.schemes.get(scheme)(sites)(points)
    np.testing.assert_allclose(mp.autodiff.weights(scheme, sites, points), expected, atol=1e-7)


@pytest.mark.parametrize("scheme", ["thin-plate", "cubic", "gaussian"])
def test_a_crowded_height_field_keeps_its_digits_in_float32(rng, scheme):
    sites, points = rng.random((2, 200, 2), np.float32)
    ours = mp.autodiff.weights(scheme, sites, points)
    with warnings.catch_warnings(action="ignore"):
        expected = mp.schemes.get(scheme)(sites)(points)
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "parameters", "scheme"),
    [
        ("inverse-square", {"power": 0.7}, mp.schemes.InverseDistance(0.7)),
        ("thin-plate", {"smoothing": 0.3}, mp.schemes.HeightField("thin-plate", 0.3)),
        ("cubic", {"smoothing": 2}, mp.schemes.HeightField("cubic", 2)),
        (
            "gaussian",
            {"smoothing": 0.1, "epsilon": 0.4},
            mp.schemes.HeightField("gaussian", 0.1, epsilon=0.4),
        ),
    ],
)
def test_parameters_mean_what_they_do_in_a_scheme(rng, name, parameters, scheme):
    sites, points = 3 * rng.normal(size=(8, 2)), 3 * rng.normal(size=(4, 5, 2))
    for ours in (
        mp.autodiff.weights(name, sites, points, **parameters),
        mp.autodiff.weights(scheme, sites, points),
    ):
        np.testing.assert_allclose(ours, scheme(sites)(points), atol=1e-9)


@pytest.mark.parametrize("method", ["matrix", "nlerp", "geodesic"])
def test_blends_agree_with_c(rng, method):
    keys = scattered(creature(rng).rest, rng, 6, spread=0.3)
    weights = np.vstack([np.eye(6), 1.6 * rng.dirichlet(np.ones(6), 200) - 0.1])
    ours, expected = (
        mp.autodiff.blend(mp.autodiff.from_pose(keys, weights), weights, method),
        mp.blend(keys, weights, method),
    )
    for name, array in ours._asdict().items():
        np.testing.assert_allclose(array, getattr(expected, name), atol=1e-8)


@pytest.mark.parametrize("method", ["matrix", "nlerp", "geodesic"])
def test_wide_turns_and_extrapolations_agree_with_c(method):
    keys = mp.Pose(mp.Rig(["arm"], [-1])).rotate("arm", z=[0, 175])
    shares = np.linspace(-0.6, 1.6, 45)
    weights = np.column_stack([1 - shares, shares]).astype(np.float32)
    ours = mp.autodiff.blend(mp.autodiff.from_pose(keys, SINGLE), weights, method)
    assert degrees_between(ours.rotation, mp.blend(keys, weights, method).rotation).max() < 1e-3


@pytest.mark.parametrize("form", ["quaternion", "wxyz", "matrix", "6d", "axis-angle"])
def test_quaternions_of_each_form_and_of_zeros(form):
    pose = mp.Pose(mp.Rig(["arm"], [-1]), rotation=Rotation.random(50, 1).as_quat()[:, None])
    values = pose.rotations(form).astype(np.float32)
    assert degrees_between(mp.autodiff.quaternions(values, form), pose.rotation).max() < 1e-4
    assert mp.autodiff.quaternions(0 * values[0, 0], form).tolist() == [0, 0, 0, 1]


def test_mistakes_are_named(rng):
    fish, sites = mp.samples.fish(), rng.random((4, 2))
    poses = mp.autodiff.from_pose(fish.rest, sites)
    with pytest.raises(ValueError, match="gradient morphing is not supported"):
        mp.autodiff.vertices(fish.replace(morphing="gradient"), poses)
    with pytest.raises(ValueError, match=r"translation must have shape \(\.\.\., 17, 3\)"):
        mp.autodiff.positions(mp.samples.character(), poses)
    with pytest.raises(ValueError, match=r"barycentric has no gradients.*'thin-plate'"):
        mp.autodiff.weights("barycentric", sites, sites)
    with pytest.raises(TypeError, match="no parameter 'epsilon'"):
        mp.autodiff.weights("thin-plate", sites, sites, epsilon=1)
    with pytest.raises(ValueError, match=r"points must have shape \(\.\.\., 2\)"):
        mp.autodiff.weights("cubic", sites, [1, 2, 3])
    with pytest.raises(ValueError, match=r"keys must be a batch of shape \(K,\)"):
        mp.autodiff.blend(poses, [1])


def test_neither_library_is_imported():
    script = (
        "import sys, morphpose as mp; mp.autodiff.weights('cubic', [0, 1], 0.5); "
        "assert not {'jax', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
@pytest.mark.unsanitized
@pytest.mark.parametrize("tests", ["weights", "not weights"])
def test_under_jax(tests):
    """In a process of its own, since JAX's threads would endanger the tests that fork."""
    command = [sys.executable, "-m", "pytest", "-q", "-k", tests, Path(__file__).with_name("gradients.py")]
    result = subprocess.run(
        command, env=os.environ | {"MORPHPOSE_AUTODIFF": "jax"}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
