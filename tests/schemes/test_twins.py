from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from morphpose import schemes
from tests.schemes import twins
from tests.schemes.layouts import grid, ring, scattered, within

KERNELS = ["linear", "thin-plate", "cubic", "gaussian", "multiquadric"]
TWINS = {
    **{schemes.InverseDistance(p): partial(twins.inverse_distance, power=p) for p in (0.5, 1, 2, 3, 4, 17.5)},
    **{schemes.HeightField(kernel): partial(twins.height_field, kernel=kernel) for kernel in KERNELS},
    schemes.Nearest(): twins.nearest,
    schemes.GradientBand(): twins.gradient_band,
    schemes.LocalHeightField(): twins.local_height_field,
    schemes.LocalHeightField("thin-plate"): partial(twins.local_height_field, kernel="thin-plate"),
}


@pytest.mark.parametrize("scheme", TWINS, ids=repr)
@pytest.mark.parametrize(("count", "dims"), [(3, 1), (3, 2), (16, 2), (21, 3), (70, 2), (12, 6)])
def test_matches_its_twin(rng, scheme, count, dims):
    sites, points = scattered(rng, count, dims), rng.uniform(-1.5, 1.5, (101, dims))
    assert_allclose(scheme(sites)(points), TWINS[scheme](sites, points), atol=1e-9, rtol=0)


@pytest.mark.parametrize("kernel", KERNELS)
def test_smoothing_and_epsilon_mean_what_they_do_in_scipy(rng, kernel):
    sites = 300 * scattered(rng, 14) + 500
    points = np.vstack([sites, rng.uniform(100, 900, (50, 2))])
    smoothing = {"linear": 40, "thin-plate": 4e3, "cubic": 4e5}.get(kernel, 0.3)
    options = {"smoothing": smoothing, "epsilon": 0.01 if smoothing < 1 else None}
    weights = schemes.HeightField(kernel, **options)(sites)(points)
    assert_allclose(weights, twins.height_field(sites, points, kernel, **options), atol=1e-9)
    assert weights[:14].diagonal().min() < 0.95


@pytest.mark.parametrize("power", [0.01, 0.5, 2.5, 40])
def test_any_power_is_accurate_over_many_orders_of_magnitude(rng, simd, power):
    distances = 10 ** rng.uniform(-6, 0, 2000)
    weights = schemes.InverseDistance(power)([0, -1])(distances)
    ratios = (distances / (1 + distances)) ** power
    assert_allclose(weights[:, 1] / weights[:, 0], ratios, rtol=4e-16 * (4 - np.log(ratios).min()))


@pytest.mark.parametrize("kernel", KERNELS)
def test_height_fields_lose_only_a_few_roundings(rng, simd, kernel):
    sites, points = np.vstack([ring(5), (0, 0)]), rng.uniform(-1, 1, (999, 2))
    weights = schemes.HeightField(kernel)(sites)(points)
    assert_allclose(weights, twins.height_field(sites, points, kernel), atol=5e-14, rtol=0)


@pytest.mark.parametrize("kernel", ["thin-plate", "cubic"])
@pytest.mark.parametrize("dims", [1, 2, 3])
def test_steep_kernels_stay_accurate_far_from_the_keys(rng, kernel, dims):
    sites, directions = scattered(rng, 7, dims), rng.normal(size=(40, dims))
    weigh, points = schemes.HeightField(kernel)(sites), np.geomspace(1, 60, 40)[:, None] * directions
    assert_allclose(weigh(points), twins.height_field(sites, points, kernel), atol=1e-6, rtol=1e-6)
    for distance in (1e3, 1e6, 1e12):
        weights = weigh(distance * directions)
        assert_allclose(weights.sum(axis=1), 1, atol=1e-10 * distance, rtol=0)
        assert_allclose(weights @ sites / distance, directions, atol=1e-10)


@pytest.mark.parametrize("kernel", ["thin-plate", "cubic"])
def test_a_row_across_many_dimensions_weighs_as_on_a_line(kernel):
    along, points = np.array([0, 0.1, 0.2, 0.4, 1.9]), np.linspace(-30, 30, 601)
    scheme, diagonal = schemes.HeightField(kernel), np.ones(200)
    weights = scheme(np.outer(along, diagonal))(np.outer(points, diagonal))
    assert_allclose(weights, scheme(along)(points), atol=1e-7)


def test_a_height_field_of_many_keys(rng):
    sites, points = scattered(rng, 1100), rng.uniform(-1, 1, (20, 2))
    assert_allclose(schemes.HeightField()(sites)(points), twins.height_field(sites, points), atol=1e-9)


@pytest.mark.parametrize(("count", "angle_weight"), [(2, 2), (5, 2), (20, 0.5), (70, 2)])
def test_polar_bands(rng, count, angle_weight):
    sites, points = scattered(rng, count), rng.uniform(-1.5, 1.5, (300, 2))
    weights = schemes.GradientBand(polar=True, angle_weight=angle_weight)(sites)(points)
    assert_allclose(weights, twins.polar_band(sites, points, angle_weight), atol=1e-11)


@pytest.mark.parametrize(("count", "dims"), [(3, 2), (4, 2), (40, 2), (300, 2), (4, 3), (30, 3), (12, 5)])
def test_barycentric(rng, count, dims):
    sites = scattered(rng, count, dims)
    points = np.vstack(
        [within(rng, sites, 100), rng.normal(size=(300, dims)), 30 * rng.normal(size=(50, dims))]
    )
    assert_allclose(schemes.Barycentric()(sites)(points), twins.barycentric(sites, points), atol=1e-9)


@pytest.mark.parametrize("count", [3, 5, 14])
def test_natural_neighbors(rng, count):
    sites, points = scattered(rng, count), rng.uniform(-1, 1, (40, 2))
    assert_allclose(
        schemes.NaturalNeighbor()(sites)(points), twins.natural_neighbor(sites, points), atol=1e-8
    )


@pytest.mark.parametrize("sites", [grid(3), ring(7)], ids=["grid", "ring"])
def test_natural_neighbors_on_edges_and_at_the_centres_of_circles(sites):
    points = 0.5 * grid(5)[(grid(5) != 0).any(axis=1)]
    assert_allclose(
        schemes.NaturalNeighbor()(sites)(points), twins.natural_neighbor(sites, points), atol=1e-8
    )
