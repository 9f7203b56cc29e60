import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

import morphpose as mp
from morphpose.schemes import HeightField, InverseDistance
from morphpose.schemes._catalog import NAMES

SMOOTH = ["heightfield", "thin-plate", "cubic", "gaussian", "multiquadric", "inverse-square"]


def space_at(sites, scheme):
    space = mp.PoseSpace(mp.samples.pyramid(), scheme)
    for site in sites:
        space.add(site, space.model.rest)
    return space


def five_point_slopes(weigh, points, step=1e-4):
    def along(way):
        near, far = (weigh(points + k * way) - weigh(points - k * way) for k in (step, 2 * step))
        return (8 * near - far) / (12 * step)

    return np.stack([along(way) for way in np.eye(points.shape[1])], axis=-1)


@pytest.mark.parametrize("dims", [1, 2, 3, 5])
@pytest.mark.parametrize("scheme", [*SMOOTH, InverseDistance(3.5), HeightField(smoothing=0.1)], ids=str)
def test_exact_slopes_are_those_of_the_weights(rng, scheme, dims):
    sites = (
        rng.uniform(-1, 1, (9, dims))
        if dims > 1
        else np.linspace(-1, 1, 9)[:, None] ** 3 + np.arange(9)[:, None]
    )
    space, points = space_at(sites, scheme), rng.uniform(-1.5, 1.5, (20, dims))
    np.testing.assert_allclose(space.gradients(points), five_point_slopes(space.weights, points), atol=2e-6)


def test_they_are_those_of_scipys_interpolant(rng):
    sites, points = rng.normal(0, 30, (12, 2)), rng.normal(0, 30, (20, 2))
    theirs = RBFInterpolator(sites, np.eye(12), kernel="thin_plate_spline")
    ours = space_at(sites, "thin-plate").gradients(points)
    np.testing.assert_allclose(ours, five_point_slopes(theirs, points, 1e-3), atol=1e-9)


@pytest.mark.parametrize("scheme", ["heightfield", "inverse-square"])
def test_keys_on_a_line_of_a_plane(rng, scheme):
    space, points = space_at([(0, 0), (1, 2), (3, 6)], scheme), rng.normal(size=(9, 2))
    np.testing.assert_allclose(space.gradients(points), five_point_slopes(space.weights, points), atol=1e-7)


@pytest.mark.parametrize("scheme", NAMES)
def test_slopes_are_finite_at_the_keys_and_sum_to_nothing(rng, scheme):
    space = space_at(rng.normal(size=(7, 2)), scheme)
    slopes = space.gradients(np.stack([space.sites, space.sites + 0.1]))
    assert slopes.shape == (2, 7, 7, 2)
    np.testing.assert_allclose(slopes.sum(axis=-2), 0, atol=1e-6)


def test_a_users_scheme_gets_differences():
    space = space_at(
        [0, 1], lambda sites: lambda points: np.hstack([np.cos(points) ** 2, np.sin(points) ** 2])
    )
    np.testing.assert_allclose(space.gradients([0.4]), [[-np.sin(0.8)], [np.sin(0.8)]], atol=1e-8)
    with pytest.raises(ValueError, match="finite"):
        space.gradients([np.nan])
