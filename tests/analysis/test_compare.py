import json
import multiprocessing
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.interpolate import LinearNDInterpolator, RBFInterpolator
from scipy.spatial.distance import cdist

import morphpose as mp
from morphpose._analysis.hull import Hull
from morphpose.schemes._catalog import NAMES
from tests.analysis.shapes import (
    SITES,
    not_a_number,
    raises,
    slide,
    sliding_space,
    turning_space,
    wrong_shape,
)

DIAMETER = 8**0.5


def measured(scheme, space=None, **options):
    (row,) = mp.compare(space or sliding_space(), [scheme], **{"samples": 500} | options)
    assert row.error is None
    return row


def altered(change, name="thin-plate"):
    """A smooth, exact scheme, with `change(weights, points)` applied."""

    def scheme(sites):
        weigh = mp.schemes.get(name)(sites)
        return lambda points: change(weigh(points), points)

    return scheme


def transferring(amount):
    """Moves `amount(points)` of weight from the second key to the first."""
    return altered(lambda w, p: w + np.outer(amount(p), np.eye(w.shape[1])[0] - np.eye(w.shape[1])[1]))


def warns(sites):
    warnings.warn(f"{len(sites)} keys are a lot", stacklevel=1)
    return mp.schemes.get("nearest")(sites)


def timeless(report):
    return [replace(row, fit_seconds=None, point_seconds=None) for row in report]


def test_a_sound_scheme_has_clean_figures():
    row = measured("thin-plate", truth=slide)
    for figure in ["key_error", "sum_error", "linear_error", "jump", "kink", "key_kink", "loo_degrees"]:
        assert getattr(row, figure) == pytest.approx(0, abs=1e-9), figure
    assert max(row.loo_distance, row.truth_distance) < 1e-6


def test_key_error_catches_a_scheme_that_misses_its_keys():
    row = measured(altered(lambda w, _: 0.3 * w + 0.7 / w.shape[1]))
    assert (row.key_error, row.sum_error) == pytest.approx((0.6, 0))


def test_sum_error_catches_weights_that_are_not_normalised():
    assert measured(altered(lambda w, _: 1.25 * w)).sum_error == pytest.approx(0.25)


def test_min_weight_catches_negative_weights():
    assert measured("barycentric").min_weight == pytest.approx(0)
    assert measured(altered(lambda w, _: 2 * w - 0.25, "barycentric")).min_weight == pytest.approx(-0.25)


def test_active_keys_and_reach_catch_a_scheme_that_leaks():
    tight, leaky = measured("nearest"), measured(altered(lambda w, _: w + 1e-6, "nearest"))
    assert (tight.active_keys, leaky.active_keys) == (1, len(SITES))
    assert tight.reach < 0.4
    assert 0.9 < leaky.reach <= 1


def test_linear_error_catches_a_scheme_that_is_off_to_one_side():
    def shifted(sites):
        return lambda points: mp.schemes.get("thin-plate")(sites)(np.add(points, (0.3, 0.4)))

    assert measured(shifted).linear_error == pytest.approx(0.5 / DIAMETER)


@pytest.mark.parametrize("size", [0.5, 1e-3])
def test_jump_measures_a_step(size):
    row = measured(transferring(lambda p: size * (p[:, 0] > 0.3)))
    assert (row.jump, row.kink) == pytest.approx((size, 0), abs=1e-6)


def test_kink_measures_a_crease():
    row = measured(transferring(lambda p: 0.1 * abs(p[:, 0] - 0.3)))
    assert (row.jump, row.kink) == pytest.approx((0, 0.2 * DIAMETER), rel=0.02)


def test_a_steep_but_smooth_scheme_has_no_jump_or_kink():
    row = measured(transferring(lambda p: np.tanh(500 * p[:, 0])))
    assert (row.jump, row.kink) == (0, 0)


def test_key_kink_catches_cones_at_the_keys():
    row = measured("heightfield")
    assert row.kink == 0
    assert row.key_kink > 1


def test_leave_one_out_error_matches_a_case_worked_by_hand():
    # Without them, the keys are guessed to be 30°, 0° and 30°. Each vertex is 1 from the pivot.
    row = measured("nearest", turning_space({(0,): 0, (1,): 30, (3,): 90}))
    assert row.loo_degrees == pytest.approx(40)
    assert row.loo_distance == pytest.approx(np.mean(2 * np.sin(np.radians([15, 15, 30]))))


def test_truth_is_a_function_or_points_with_poses():
    space = turning_space({(0,): 0, (1,): 60})
    rest = space.model.rest
    row = measured("nearest", space, truth=lambda p: rest.rotate("arm", z=60 * p[:, 0]))
    assert row.truth_degrees == pytest.approx(15, rel=0.1)
    row = measured("nearest", space, truth=([(0.1,)], [rest.rotate("arm", z=60)]))
    assert (row.truth_degrees, row.truth_distance) == pytest.approx((60, 1))
    assert measured("nearest", space).truth_degrees is None


def test_take_acceleration_catches_a_jerky_scheme():
    space, times = sliding_space(), np.arange(61) / 60
    assert measured("nearest", space).take_acceleration is None
    space.takes["fall"] = mp.Take(np.outer(times**2 / 2, (0, 1)), times, loop=None)
    assert measured("thin-plate", space).take_acceleration == pytest.approx(1, rel=1e-3)
    assert measured("nearest", space, take=mp.Take(SITES, rate=5)).take_acceleration > 100


def test_times_catch_a_slow_scheme():
    def slow(sites):
        time.sleep(0.02)
        return lambda points: time.sleep(len(points) // 500 / 20) or np.ones((len(points), len(sites)))

    row = measured(slow, sliding_space([(0,)]))
    assert row.fit_seconds >= 0.02
    assert row.point_seconds >= 1e-4


def test_results_follow_the_seed_and_not_the_order_of_the_keys():
    first, again, other = (
        timeless(mp.compare(sliding_space(), samples=200, seed=seed)) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert [row.scheme for row in first] == list(NAMES)
    backwards = mp.compare(sliding_space(SITES[::-1]), samples=200, seed=1)
    assert [row.linear_error for row in backwards] == pytest.approx([row.linear_error for row in first])


def test_figures_of_the_weights_ignore_the_unit_of_the_pad():
    pixels = sliding_space(np.multiply(SITES, 500) + 4000)
    for scheme in ["barycentric", "nearest", "heightfield"]:
        one, other = measured(scheme), measured(scheme, pixels)
        for figure in ["reach", "linear_error", "jump", "kink", "key_kink"]:
            assert getattr(one, figure) == pytest.approx(getattr(other, figure), rel=0.01, abs=1e-9), figure


@pytest.mark.parametrize(
    "sites",
    [
        [(2, 3)],
        [(0,), (1,)],
        [(1, 4), (2, 4), (3, 4)],
        list(np.ndindex(2, 2, 2)),
        [(0, 0, 0), (1, 0, 1), (0, 1, 1), (1, 1, 2)],
        [*np.eye(6), np.zeros(6), np.ones(6)],
    ],
)
def test_any_dimension_and_any_number_of_keys(sites):
    report = mp.compare(sliding_space(sites), samples=50)
    assert report.ok, report
    assert max(row.key_error for row in report) < 1e-9
    assert (report["nearest"].loo_distance is None) == (len(sites) == 1)
    json.dumps(report.to_dict(), allow_nan=False)


def test_samples_are_even_over_the_hull(rng):
    points = Hull(np.array([(0, 0), (2, 0), (0, 2), (0.1, 0.1), (0.2, 0.1)])).sample(20_000, rng)
    assert points.min() >= 0
    assert points.sum(axis=1).max() <= 2
    assert (points.sum(axis=1) < 1).mean() == pytest.approx(0.25, abs=0.01)


def test_a_broken_scheme_fails_only_its_own_row():
    space = sliding_space()
    before = space._state
    report = mp.compare(space, [raises, "nearest", wrong_shape, not_a_number, warns], samples=50)
    assert report["raises"].error == "ZeroDivisionError: no luck"
    assert "shape" in report["wrong_shape"].error
    assert "NaN" in report["not_a_number"].error
    assert report["nearest"].error is None
    assert report["warns"].warnings == ("7 keys are a lot",)
    assert not report.ok
    assert "raises failed: ZeroDivisionError: no luck" in str(report)
    assert space._state is before


def test_scipy_interpolators_are_schemes_even_where_they_cannot_extrapolate():
    schemes = {
        "rbf": lambda s: RBFInterpolator(s, np.eye(len(s))),
        "linear": lambda s: LinearNDInterpolator(s, np.eye(len(s))),
    }
    report = mp.compare(sliding_space(), schemes, samples=200)
    assert report["rbf"].min_weight == pytest.approx(measured("thin-plate", samples=200).min_weight)
    assert report["linear"].kink == pytest.approx(measured("barycentric", samples=200).kink, rel=1e-3)
    assert report["linear"].loo_degrees is None
    assert "leave-one-out" in report["linear"].warnings[-1]


def test_labels_come_from_names_and_stay_distinct():
    def uniform(sites):
        return lambda points: np.full_like(cdist(points, sites), 1 / len(sites))

    report = mp.compare(sliding_space(), [uniform, uniform, mp.schemes.InverseDistance(3)], samples=10)
    assert [row.scheme for row in report] == ["uniform", "uniform.1", "InverseDistance(power=3.0)"]
    with pytest.raises(KeyError, match="did you mean 'uniform'"):
        report["unifrm"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"schemes": ["hightfield"]}, ValueError, "did you mean 'heightfield'"),
        ({"schemes": []}, ValueError, "at least one"),
        ({"schemes": [3]}, TypeError, "name or a callable"),
        ({"samples": 0}, ValueError, "samples"),
        ({"take": "absent"}, KeyError, "no take"),
        ({"take": mp.Take([0, 1])}, ValueError, "1D"),
        ({"truth": lambda p: slide(p[:3])}, ValueError, "batch of 2000"),
        ({"truth": 3}, TypeError, "truth"),
        ({"executor": 4}, TypeError, "Executor"),
    ],
)
def test_wrong_arguments_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        mp.compare(sliding_space(), **options)


def test_a_space_needs_keys():
    with pytest.raises(ValueError, match="no keys"):
        mp.compare(sliding_space([]))


def test_an_executor_gives_the_serial_rows(executor):
    space = sliding_space(scheme=lambda sites: raises(sites))
    space.takes["tour"] = mp.Take(SITES)
    schemes = [*NAMES, raises, wrong_shape, warns]
    if not isinstance(executor, ProcessPoolExecutor):
        schemes.append(lambda sites: mp.schemes.Nearest()(sites))
    run = partial(mp.compare, space, schemes, truth=lambda points: slide(points), samples=100)
    assert timeless(run(executor=executor)) == timeless(run())


def test_a_scheme_that_cannot_be_sent_fails_only_its_own_row():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        report = mp.compare(
            sliding_space(), {"local": lambda s: s, "fine": "nearest"}, samples=10, executor=pool
        )
    assert "local object" in report["local"].error
    assert report["fine"].error is None
