import pickle

import numpy as np
import pytest

import morphpose as mp

POINTS = [(0, 0), (1, 0), (1, 2)]


def test_samples_are_25_a_second_and_the_loop_closes_in_half_a_second():
    take = mp.Take(POINTS)
    assert take.times.tolist() == [0, 0.04, 0.08]
    assert take.duration == pytest.approx(0.58)
    np.testing.assert_allclose(
        take([0.02, 0.08, 0.33, 0.58]), [(0.5, 0), (1, 2), (0.5, 1), (0, 0)], atol=1e-12
    )


def test_a_take_repeats_for_ever_in_both_directions(rng):
    take = mp.Take(rng.normal(size=(9, 3)), times=5 + np.cumsum(rng.uniform(0.1, 1, 9)))
    times = rng.uniform(5, 12, (4, 5))
    for laps in (-3, 1, 1000):
        np.testing.assert_allclose(take(times + laps * take.duration), take(times), atol=1e-9)
    assert np.array_equal(take(take.times), take.points)


def test_without_a_loop_the_ends_hold():
    take = mp.Take(POINTS, times=[1, 2, 4], loop=None)
    assert take.duration == 3
    assert take([-9, 3, 9]).tolist() == [[0, 0], [1, 1], [1, 2]]


@pytest.mark.parametrize("loop", [None, 0, 0.5])
def test_one_sample_stands_still(loop):
    assert mp.Take([(3, 4)], loop=loop)([-1, 0, 7]).tolist() == [[3, 4]] * 3


def test_pickling():
    take = mp.Take([0, 1, 5], rate=10, loop=2)
    assert pickle.loads(pickle.dumps(take)) == take != mp.Take([0, 1, 5], rate=10)
    assert repr(take) == "<Take of 3 samples, 2.2 s, looping>"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"points": []}, "at least one"),
        ({"points": [(0, np.nan)]}, "finite"),
        ({"times": [0, 1]}, "shape"),
        ({"times": [0, 1, 1]}, "increase"),
        ({"rate": 0}, "positive"),
        ({"loop": -1}, "loop"),
    ],
)
def test_bad_takes_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        mp.Take(**{"points": POINTS, **changes})


@pytest.mark.parametrize(("flag", "seconds"), [(False, None), (np.False_, None), (True, 0.5), (0, 0.0)])
def test_loop_may_be_a_flag(flag, seconds):
    assert mp.Take([0, 1], loop=flag).loop == seconds
