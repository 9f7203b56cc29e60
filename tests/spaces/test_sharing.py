"""One space, used from several threads or across a fork."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import morphpose as mp
from tests.analysis.shapes import arm, slide, sliding_space


@pytest.fixture
def _eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("_eager_switching")
def test_no_edit_is_lost():
    space = mp.PoseSpace(arm())

    def edit(thread):
        for number in range(250):
            space.add((thread, number), slide((thread, number)))
        for number in range(50):
            space.takes[f"{thread} {number}"] = mp.Take([(0, 0), (1, 1)])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(edit, range(4)))
    assert (len(space), len(set(space.names)), len(space.takes)) == (1000, 1000, 200)
    assert space.poses == slide(space.sites)


@pytest.mark.linux
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_that_is_forked_during_a_fit_can_use_the_space():
    fitting, forked = threading.Event(), threading.Event()

    def scheme(sites):
        if not fitting.is_set():
            fitting.set()
            forked.wait()
        return lambda points: np.full((len(points), len(sites)), 1 / len(sites))

    space = sliding_space(scheme=scheme)

    def use():
        space.weights((0, 0))
        space.add((5, 5), slide((5, 5)))

    with ThreadPoolExecutor(1) as pool:
        pool.submit(space.weights, (0, 0))
        fitting.wait()
        child = multiprocessing.get_context("fork").Process(target=use, daemon=True)
        child.start()
        forked.set()
    child.join(60)
    assert child.exitcode == 0


def test_a_take_must_have_the_dimensions_of_the_keys():
    space = sliding_space()
    with pytest.raises(ValueError, match="is 3D, but the keys are on a 2D pad"):
        space.takes["deep"] = mp.Take([(0, 0, 0), (1, 1, 1)])
    assert not space.takes
