import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from morphpose import MorphposeWarning, schemes
from morphpose.schemes._catalog import NAMES
from tests.schemes.layouts import grid


def with_close_pair(gap):
    return np.vstack([grid(2), (0.1, 0), (0.1 + gap, 0)])


@pytest.mark.parametrize("name", ["heightfield", "local-heightfield"])
def test_close_keys_leave_the_linear_kernel_calm(name):
    weights = schemes.get(name)(with_close_pair(0.001))(grid(41))
    assert weights.min() > -0.2
    assert weights.max() < 1.05


@pytest.mark.parametrize("kernel", ["thin-plate", "cubic", "gaussian", "multiquadric"])
def test_kernels_that_overshoot_name_the_close_keys(kernel):
    with pytest.warns(MorphposeWarning, match=r"overshoot.* keys 4 at \(0.1, 0\) and 5 at \(0.101, 0\) are"):
        weigh = schemes.HeightField(kernel)(with_close_pair(0.001))
    assert weigh(grid(41)).max() > 10


def test_smoothing_calms_them():
    assert schemes.HeightField("thin-plate", 0.01)(with_close_pair(0.001))(grid(41)).max() < 1.5


@pytest.mark.parametrize("name", ["heightfield", "thin-plate", "gaussian", "barycentric"])
def test_keys_too_close_to_tell_apart_are_named(name):
    with pytest.warns(MorphposeWarning, match=r"tell keys 4 at \(0.1, 0\) and 5 at \(0.1, 0\) apart"):
        weigh = schemes.get(name)(with_close_pair(3e-17))
    assert abs(weigh(grid(41))).max() < 1.5


def test_a_kernel_too_wide_to_solve_warns():
    with pytest.warns(MorphposeWarning, match="ill-conditioned"):
        weigh = schemes.HeightField("gaussian", epsilon=1e-3)(grid(4))
    assert_allclose(weigh(grid(9)).sum(axis=1), 1, atol=1e-4)


def test_keys_that_barely_leave_a_line_are_named():
    with pytest.warns(MorphposeWarning, match=r"all but in a line.*2 at \(2, 5e-05\)"):
        schemes.HeightField()([(0, 0), (1, 0), (2, 5e-5), (3, 0), (4, 0)])


@pytest.mark.parametrize("name", ["barycentric", "natural-neighbor"])
def test_a_narrow_axis_that_tells_keys_apart_is_kept(name):
    weights = schemes.get(name)([(0, 0), (1e7, 0), (0, 1), (1e7, 1)])((0, 0.25))
    assert_allclose(weights, [0.75, 0, 0.25, 0], atol=1e-9)


@pytest.mark.parametrize("name", ["heightfield", "local-heightfield", "thin-plate", "barycentric"])
def test_ordinary_keys_raise_no_alarm(rng, name):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for count in range(1, 40):
            schemes.get(name)(rng.uniform(-1, 1, (count, 2)))
    assert not caught


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
@pytest.mark.parametrize("name", NAMES)
def test_awkward_keys_give_finite_weights_that_are_exact_at_the_keys(rng, name):
    for trial in range(60):
        lattice = rng.integers(-2, 3, (rng.integers(2, 12), 2)) * (1, 10.0 ** -rng.choice([0, 0, 4, 7, 12]))
        jitter = 10.0 ** -rng.integers(3, 20) * rng.normal(size=lattice.shape)
        sites = np.unique(
            (lattice + jitter) @ (np.eye(2) if trial % 2 else [(0.6, 0.8), (-0.8, 0.6)]), axis=0
        )
        weigh = schemes.get(name)(sites)
        assert np.isfinite(weigh(3 * grid(13))).all()
        assert_array_equal(weigh(sites), np.eye(len(sites)))
