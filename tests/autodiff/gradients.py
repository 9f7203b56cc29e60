"""Gradients against differences of the C path, under the library that MORPHPOSE_AUTODIFF names.

test_values.py runs these under JAX, and .ci/pytorch under PyTorch. Both use a GPU if there is one.
"""

import os
from functools import partial

import numpy as np
import pytest

import morphpose as mp
from morphpose._animation.pose import channels
from morphpose.autodiff._arrays import to_numpy
from tests.autodiff.figures import SCHEMES, creature, near_the_corrective, scattered

if os.environ.get("MORPHPOSE_AUTODIFF") == "torch":
    import torch
    from torch.func import vjp, vmap

    def array(values):
        return torch.tensor(np.asarray(values), device="cuda" if torch.cuda.is_available() else "cpu")

    def compiled(function):
        return function

else:
    import jax
    from jax import jit as compiled
    from jax import vjp, vmap
    from jax.numpy import asarray as array

    jax.config.update("jax_enable_x64", True)


def gradients(function, values, upstream):
    """The function's result, and the gradients of its dot product with `upstream`."""

    def both(inputs, direction):
        result, backward = vjp(function, *inputs)
        return result, backward(direction)

    result, found = compiled(both)([array(each) for each in values], array(upstream))
    return to_numpy(result), [to_numpy(each) for each in found]


def assert_gradients_agree(rng, function, reference, values, step=1e-6, tolerance=1e-5):
    expected = reference(*values)
    upstream = rng.normal(size=expected.shape)
    result, found = gradients(function, values, upstream)
    np.testing.assert_allclose(result, expected, atol=1e-5 * abs(expected).max())
    for index, gradient in enumerate(found):
        direction = rng.normal(size=np.shape(values[index]))
        ahead, behind = (
            reference(
                *(
                    value + sign * step * direction if at == index else value
                    for at, value in enumerate(values)
                )
            )
            for sign in (1, -1)
        )
        slope = np.sum((ahead - behind) * upstream) / (2 * step)
        assert abs(np.sum(gradient * direction) - slope) <= tolerance * np.linalg.norm(gradient), index


def assert_finite_in_single_precision(rng, function, values):
    singles = [np.asarray(each, np.float32) for each in values]
    upstream = rng.normal(size=function(*singles).shape).astype(np.float32)
    result, found = gradients(function, singles, upstream)
    assert all(np.isfinite(each).all() for each in (result, *found))
    return result


@pytest.mark.parametrize("scheme", SCHEMES)
def test_weights_by_sites_and_points(rng, scheme):
    sites, function = rng.normal(size=(7, 2)), partial(mp.autodiff.weights, scheme)
    reference = mp.schemes.get(scheme)
    assert_gradients_agree(
        rng, function, lambda *given: reference(given[0])(given[1]), [sites, rng.normal(size=(9, 2))]
    )
    in_line = np.arange(7)[:, None] * (0.3, 0.4)
    for keys in (sites, in_line):
        np.testing.assert_allclose(
            assert_finite_in_single_precision(rng, function, [keys, keys]), np.eye(7), atol=1e-4
        )


def test_weights_by_parameters(rng):
    sites, points = rng.normal(size=(7, 2)), rng.normal(size=(9, 2))
    assert_gradients_agree(
        rng,
        lambda smoothing, epsilon: mp.autodiff.weights(
            "gaussian", sites, points, smoothing=smoothing, epsilon=epsilon
        ),
        lambda smoothing, epsilon: mp.schemes.HeightField("gaussian", smoothing, epsilon=epsilon)(sites)(
            points
        ),
        [0.1, 0.8],
    )
    assert_gradients_agree(
        rng,
        lambda power: mp.autodiff.weights("inverse-square", sites, np.vstack([sites, points]), power=power),
        lambda power: mp.schemes.InverseDistance(power)(sites)(np.vstack([sites, points])),
        [1.5],
    )


@pytest.mark.parametrize("method", ["matrix", "nlerp", "geodesic"])
def test_blends_between_keys_and_on_them(rng, method):
    keys = scattered(mp.Pose(mp.Rig(["a", "b"], [-1, 0])), rng, 3, spread=0.3)
    keys = keys.replace(rotation=np.where([[True], [False]], keys.rotation, (0, 0, 0, 1)))
    weights = np.vstack([np.eye(3), 1.3 * rng.dirichlet(np.ones(3), 5) - 0.1])

    def blended(rotation, amounts):
        return mp.autodiff.blend(
            mp.autodiff.from_pose(keys, amounts)._replace(rotation=rotation), amounts, method
        ).rotation

    def reference(rotation, amounts):
        return mp.blend(keys.replace(rotation=rotation), amounts, method).rotation

    assert_gradients_agree(rng, blended, reference, [keys.rotation, weights], step=1e-4)
    half_turn = np.array([[(0, 0, 0, 1)] * 2, [(1, 0, 0, 0)] * 2, [(0, 0, 0, -1)] * 2])
    assert_finite_in_single_precision(rng, blended, [half_turn, [*np.eye(3), (0.5, 0.5, 0), (0, 0, 0)]])


@pytest.mark.parametrize("skinning", ["linear", "dual-quaternion"])
def test_vertices_by_poses(rng, skinning):
    model = creature(rng, skinning)
    pose = mp.Pose.concatenate([near_the_corrective(model, rng, 2), scattered(model.rest, rng, 1)])

    def deformed(*arrays):
        return mp.autodiff.vertices(model, mp.autodiff.Poses(*arrays))

    def reference(*arrays):  # the C path is in single precision, so the steps are long
        return model.vertices(mp.Pose(model.rig, *arrays)).astype(np.float64)

    assert_gradients_agree(rng, deformed, reference, channels(pose), step=3e-4, tolerance=3e-3)
    special = mp.Pose.stack([model.rest, model.rest.rotate("b", z=60).morph(blink=1)])
    result = assert_finite_in_single_precision(rng, deformed, channels(special))
    np.testing.assert_allclose(result, model.vertices(special), atol=1e-5 * abs(result).max())


@pytest.mark.parametrize("form", ["quaternion", "wxyz", "matrix", "6d", "axis-angle"])
def test_rotation_forms_at_rest_and_away_from_it(rng, form):
    rest = mp.Pose(mp.Rig(["a"], [-1]))
    values = mp.Pose.concatenate([rest, scattered(rest, rng, 4, spread=0.2)]).rotations(form)
    function = partial(mp.autodiff.quaternions, form=form)
    assert_gradients_agree(rng, function, lambda given: rest.with_rotations(given, form).rotation, [values])
    assert_finite_in_single_precision(rng, function, [np.concatenate([values, 0 * values])])


def test_a_whole_pad_can_be_mapped_over_layouts(rng):
    space = mp.samples.dance()
    layouts, points = space.sites + rng.normal(0, 0.05, (3, 5, 2)), rng.normal(0, 0.5, (4, 2))

    def posed(sites):
        weights = mp.autodiff.weights("thin-plate", sites, points)
        return mp.autodiff.positions(
            space.model, mp.autodiff.blend(mp.autodiff.from_pose(space.poses, sites), weights)
        )

    expected = [
        space.model.positions(mp.blend(space.poses, mp.schemes.get("thin-plate")(sites)(points)))
        for sites in layouts
    ]
    np.testing.assert_allclose(to_numpy(compiled(vmap(posed))(array(layouts))), expected, atol=1e-6)
    np.testing.assert_allclose(to_numpy(posed(array(layouts[0]))), expected[0], atol=1e-6)


def test_precision_and_device_are_kept():
    fish, like = mp.samples.fish(), array(np.zeros(1, np.float32))
    poses = mp.autodiff.from_pose(fish.rest, like)
    result = mp.autodiff.vertices(fish, poses)
    assert (type(result), result.dtype, result.device) == (type(like), like.dtype, like.device)
    mp.testing.assert_poses_close(mp.autodiff.to_pose(fish.rig, poses), fish.rest)
