import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

from morphpose import LimitError, schemes
from morphpose.schemes._catalog import NAMES
from tests.schemes import twins
from tests.schemes.layouts import grid, ring, scattered, within

FIELDS = ["heightfield", "thin-plate", "cubic", "gaussian", "multiquadric"]
MESHES = ["barycentric", "natural-neighbor"]
NON_NEGATIVE = [*MESHES, "inverse-square", "gradient-band", "polar-band", "nearest"]
CARTESIAN = [name for name in NAMES if name != "polar-band"]
PROJECTING = [name for name in CARTESIAN if name != "inverse-square"]
ANY_DIMENSION = [name for name in CARTESIAN if name != "natural-neighbor"]

LAYOUTS = {
    "one": np.array([(0.3, 0.4)]),
    "two": np.array([(0.0, 0.0), (1.0, 0.5)]),
    "row": np.array([(1.0, 4.0), (2.0, 4.0), (3.0, 4.0)]),
    "square": grid(2),
    "grid": grid(5),
    "turned grid": grid(4) @ np.array([(0.8, 0.6), (-0.6, 0.8)]),
    "ring": ring(8),
    "wheel": np.vstack([ring(6), (0, 0)]),
    "scattered": scattered(np.random.default_rng(1), 19),
}
# Many of these are ties between keys, or lie on the edges between them.
POINTS = np.vstack([2 * grid(17), np.random.default_rng(2).normal(size=(200, 2))])

each_scheme = pytest.mark.parametrize("name", NAMES)


def weights_of(name, sites, points):
    return schemes.get(name)(sites)(points)


@each_scheme
@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_every_scheme_keeps(rng, name, layout):
    sites = LAYOUTS[layout]
    weigh = schemes.get(name)(sites)
    weights = weigh(POINTS)
    assert_array_equal(weigh(sites), np.eye(len(sites)))
    assert_allclose(weights.sum(axis=1), 1, atol=1e-10)
    assert name not in NON_NEGATIVE or weights.min() >= 0
    if name != "polar-band":  # its direction is undefined at the origin
        assert_allclose(weigh(sites + 1e-9 * rng.normal(size=sites.shape)), np.eye(len(sites)), atol=1e-6)
    for _ in range(3):
        order = rng.permutation(len(sites))
        assert_allclose(weights_of(name, sites[order], POINTS), weights[:, order], atol=1e-14, rtol=0)


@pytest.mark.parametrize("name", FIELDS + MESHES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_linear_fields_are_reproduced(rng, name, layout):
    sites = LAYOUTS[layout]
    points = within(rng, sites, 300)
    if name in FIELDS:
        points = 3 * points - 2 * sites[0]
    assert_allclose(weights_of(name, sites, points) @ sites, points, atol=1e-10)


@pytest.mark.parametrize("name", [name for name in CARTESIAN if name != "nearest"])
@pytest.mark.parametrize("layout", ["grid", "turned grid", "ring", "scattered"])
def test_there_are_no_jumps(name, layout):
    t = np.linspace(0, 1, 20_000)[:, None]
    spiral = 2 * t * np.hstack([np.cos(20 * t), np.sin(20 * t)])
    assert abs(np.diff(weights_of(name, LAYOUTS[layout], spiral), axis=0)).max() < 0.06


@pytest.mark.parametrize(
    ("name", "smooth"), [("natural-neighbor", True), ("thin-plate", True), ("barycentric", False)]
)
def test_slopes_are_continuous_between_keys(name, smooth):
    line = np.linspace((-0.9, -0.5), (0.9, 0.4), 20_001)
    slopes = np.diff(weights_of(name, grid(4), line), axis=0) * 10_000
    assert (abs(np.diff(slopes, axis=0)).max() < 0.05) == smooth


@pytest.mark.parametrize("name", ["gradient-band", "local-heightfield"])
@pytest.mark.parametrize("layout", ["grid", "turned grid", "scattered"])
def test_a_key_weighs_nothing_beyond_another(name, layout):
    least = twins.bands(LAYOUTS[layout], POINTS).min(axis=2)
    weights = weights_of(name, LAYOUTS[layout], POINTS)
    assert (least <= 0).mean() > 0.5
    assert not weights[least <= 0].any()
    assert weights[least > 1e-6].all()


def test_global_schemes_are_global(rng):
    sites, points = LAYOUTS["scattered"], rng.uniform(-1, 1, (100, 2))
    assert weights_of("inverse-square", sites, points).min() > 0
    field = weights_of("heightfield", sites, points)
    assert field.all()
    assert field.min() < 0


def test_natural_neighbors_are_those_of_the_point_once_inserted(rng):
    sites = LAYOUTS["scattered"]
    for point in within(rng, sites, 20):
        starts, neighbors = Delaunay(np.vstack([point, sites])).vertex_neighbor_vertices
        assert set(np.flatnonzero(weights_of("natural-neighbor", sites, point))) == set(
            neighbors[: starts[1]] - 1
        )


@pytest.mark.parametrize(("side", "dims"), [(2, 3), (4, 3), (3, 4)])
def test_barycentric_on_a_lattice_is_continuous_and_clamps_to_the_box(rng, side, dims):
    sites = grid(side, dims)
    weigh = schemes.Barycentric()(sites)
    points = np.vstack([rng.uniform(-2, 2, (500, dims)), rng.integers(-8, 9, (500, dims)) / 6])
    weights = weigh(points)
    assert_allclose(weights @ sites, points.clip(-1, 1), atol=1e-12)
    assert_allclose(weigh(points + 1e-8 * rng.normal(size=points.shape)), weights, atol=1e-6)
    assert (weights > 0).sum(axis=1).max() == dims + 1
    assert_array_equal(schemes.Barycentric()(sites[::-1])(points), weights[:, ::-1])


@pytest.mark.parametrize("name", PROJECTING)
@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_keys_in_a_row_are_solved_along_it(rng, name, precision):
    along, direction = np.array([0, 0.1, 0.35, 0.7, 1.3]), np.array([np.cos(1), np.sin(1)])
    start = np.array([1, 4])
    sites = (start + along[:, None] * direction).astype(precision)
    points = rng.normal(size=(100, 2))
    expected = weights_of(name, along[:, None], points @ direction[:, None])
    tolerance = 1e-10 if precision is np.float64 else 1e-3
    assert_allclose(weights_of(name, sites, start + points), expected, atol=tolerance)


@pytest.mark.parametrize("name", PROJECTING)
def test_keys_in_a_plane_are_solved_in_it(rng, name):
    sites, points = scattered(rng, 9), rng.normal(size=(100, 3))
    rotation = Rotation.from_rotvec([0.3, 1.1, -0.6])
    tilted = rotation.apply(np.pad(sites, ((0, 0), (0, 1)))) + 7
    assert_allclose(
        weights_of(name, tilted, rotation.apply(points) + 7),
        weights_of(name, sites, points[:, :2]),
        atol=1e-9,
    )


@pytest.mark.parametrize("name", ANY_DIMENSION)
def test_a_few_keys_in_many_dimensions(rng, name):
    sites = rng.normal(size=(6, 100))
    assert_allclose(weights_of(name, sites, sites + 1e-10), np.eye(6), atol=1e-7)


@each_scheme
@pytest.mark.parametrize(("scale", "offset"), [(1e-300, 0), (1e-9, 0), (500, 960), (1, 1e6), (1e300, 0)])
def test_the_units_of_the_pad_make_no_difference(rng, name, scale, offset):
    sites, points = LAYOUTS["scattered"], rng.normal(size=(100, 2))
    offset *= name != "polar-band"
    moved = weights_of(name, sites * scale + offset, points * scale + offset)
    assert_allclose(moved, weights_of(name, sites, points), atol=1e-7)


@each_scheme
@pytest.mark.parametrize("scale", [5e-324, 1e-200, 1, 8e307])
def test_any_finite_numbers_give_finite_weights(name, scale):
    points = np.vstack([distance * ring(12) for distance in (1e-320, 1e9, 1e20, 1e150, 1.7e308)])
    weights = weights_of(name, scale * np.array([(-2, -2), (2, -1), (0, 0), (1, 2), (-2, 1)]), points)
    assert np.isfinite(weights).all()
    if name in NON_NEGATIVE:
        assert_allclose(weights.sum(axis=1), 1)


@pytest.mark.parametrize("name", ["nearest", "gradient-band", *MESHES])
def test_from_far_away_the_outermost_key_wins(rng, name):
    sites, directions = LAYOUTS["scattered"], rng.normal(size=(50, 2))
    for distance in (1e9, 1e30, 1e300):
        weights = weights_of(name, sites, distance * directions)
        assert_allclose(weights, np.eye(len(sites))[(directions @ sites.T).argmax(axis=1)], atol=1e-12)


def test_polar_bands_blend_speed_and_direction():
    weigh = schemes.get("polar-band")([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)])
    assert_allclose(weigh(ring(8)[1]), [0, 0.5, 0.5, 0, 0], atol=1e-12)
    assert_allclose(weigh((0, -0.25)), [0.75, 0, 0, 0, 0.25], atol=1e-12)
    opposite = schemes.get("polar-band")([(1, 0), (-1, 0)])
    assert_allclose(opposite(ring(8))[:, 1], np.array([0, 1, 2, 3, 4, 3, 2, 1]) / 4, atol=1e-12)
    assert_allclose(schemes.get("polar-band")([-1, 0, 1])([-0.5, 0.25]), [[0.5, 0.5, 0], [0, 0.75, 0.25]])


@each_scheme
@pytest.mark.parametrize("count", [5, 32, 75])
def test_every_bit_is_the_same_at_any_width_thread_count_and_position_in_a_batch(
    rng, monkeypatch, simd, plainest, name, count
):
    weigh, points = schemes.get(name)(scattered(rng, count)), rng.normal(size=(5000, 2))
    with plainest():
        expected = weigh(points)
    for threads in ("1", "3"):
        monkeypatch.setenv("MORPHPOSE_THREADS", threads)
        assert_array_equal(weigh(points[::-1])[::-1], expected)
        assert_array_equal([weigh(point) for point in points[:20]], expected[:20])


@each_scheme
def test_schemes_and_their_fits_pickle(name):
    scheme = schemes.get(name)
    assert pickle.loads(pickle.dumps(scheme)) == scheme
    weigh = scheme(LAYOUTS["scattered"])
    assert_array_equal(pickle.loads(pickle.dumps(weigh))(POINTS), weigh(POINTS))


@each_scheme
def test_a_fit_is_apart_from_the_array_that_it_was_given(name):
    sites = LAYOUTS["wheel"].copy()
    weigh = schemes.get(name)(sites)
    sites += 1
    assert_array_equal(weigh(POINTS), weights_of(name, LAYOUTS["wheel"], POINTS))


@each_scheme
def test_shapes(name):
    weigh = schemes.get(name)([(0, 0), (1, 0), (0, 1)])
    for batch in [(), (0,), (4,), (2, 0), (2, 5)]:
        assert weigh(np.zeros((*batch, 2), np.int8)).shape == (*batch, 3)


@each_scheme
def test_bad_input_is_refused(name):
    scheme = schemes.get(name)
    with pytest.raises(ValueError, match=r"keys 0 at \(0, 1\) and 2 at \(0, 1\) are at the same point"):
        scheme([(0, 1), (1, 0), (0, 1)])
    for sites in [[], np.zeros((0, 2)), np.zeros((1, 0)), [(0, np.nan)], np.zeros((2, 2, 2)), [(0, 1), (2,)]]:
        with pytest.raises(ValueError, match="sites"):
            scheme(sites)
    with pytest.raises(LimitError, match="4,097 keys"):
        scheme(np.arange(4097.0))
    weigh = scheme([(0, 0), (1, 0)])
    for points in [(np.nan, 0), [(0, 0), (0, np.inf)], (1, 2, 3), 1.0, [(0, 1), (2,)]]:
        with pytest.raises(ValueError, match="points"):
            weigh(points)
    with pytest.raises(TypeError, match="real numbers"):
        weigh(("1", "2"))


def test_what_a_scheme_cannot_do_is_an_error_that_says_so(rng):
    with pytest.raises(ValueError, match="span 3 dimensions"):
        schemes.get("natural-neighbor")(grid(2, 3))
    with pytest.raises(ValueError, match="2D pad"):
        schemes.get("polar-band")(grid(2, 3))
    with pytest.raises(LimitError, match="500 keys in 12 dimensions"):
        schemes.get("barycentric")(rng.normal(size=(500, 12)))
