"""Every threaded kernel, on input large enough to use the pool, from several callers. Also run under TSan."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import morphpose as mp
from morphpose.schemes._catalog import NAMES

POINTS = np.random.default_rng(0).uniform(-1.5, 1.5, (20_000, 2))


def weights(scheme):
    space = mp.samples.dance()
    space.scheme = scheme
    return lambda _: space.weights(POINTS)


def rotations(method):
    space = mp.samples.dance()
    space.rotation = method
    return lambda _: space(POINTS[:2000]).rotation


def vertices():
    fish, swim = mp.samples.fish(), mp.samples.swim()
    return lambda _: fish.vertices(swim(np.linspace(0, 1, 3000)))


def pictures(shading):
    space = mp.samples.dance()
    return lambda _: mp.render(space.model, space(POINTS[:2]), size=(320, 240), shading=shading)


JOBS = [
    *((weights, name) for name in NAMES),
    *((rotations, method) for method in ("matrix", "nlerp", "geodesic")),
    *((pictures, shading) for shading in ("smooth", "cel")),
    (vertices,),
]


@pytest.mark.parametrize("job", JOBS, ids=lambda job: "-".join([job[0].__name__, *job[1:]]))
def test_threads_that_share_a_fresh_model_get_the_serial_result(job, monkeypatch):
    prepare, *options = job
    monkeypatch.setenv("MORPHPOSE_THREADS", "1")
    expected = prepare(*options)(0)
    monkeypatch.setenv("MORPHPOSE_THREADS", "4")
    with ThreadPoolExecutor(3) as callers:
        for result in callers.map(prepare(*options), range(6)):
            assert np.array_equal(result, expected)
