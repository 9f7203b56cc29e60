import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import morphpose as mp
from morphpose import _core
from morphpose._spaces.fitting.embedding import embedding_of
from morphpose.schemes._catalog import NAMES
from tests.twins import random_pose

GRID = np.stack(np.meshgrid(*[np.linspace(-1.2, 1.2, 90)] * 2), axis=-1).reshape(-1, 2)


def plain_inverse_square(sites):
    """NaN at each key."""

    def weigh(points):
        closeness = 1 / cdist(points, sites) ** 2
        return closeness / closeness.sum(axis=1, keepdims=True)

    return weigh


def dance(scheme="heightfield"):
    space = mp.samples.dance()
    space.scheme = scheme
    return space


def test_the_yardstick_measures_joints_and_vertices(rng):
    panda, fish = mp.samples.character(), mp.samples.fish()
    shapes = fish.rest.replace(morphs=rng.normal(size=(4, 2)))
    for model, poses in ((panda, random_pose(rng, panda.rig, (4,))), (fish, shapes)):
        places = model.vertices(poses), model.positions(poses)
        plain = sum(pdist(points.reshape(4, -1), "sqeuclidean") / points.shape[1] for points in places)
        np.testing.assert_allclose(pdist(embedding_of(model)(poses), "sqeuclidean"), plain, rtol=2e-3)


def test_the_cheapest_path_is_the_best_of_all(rng, simd):
    costs, places = rng.random((6, 5)), rng.random((5, 1))
    moves = np.where(cdist(places, places) < 0.6, cdist(places, places), np.inf).astype(np.float32)
    follows = np.array([0, 1, 1, 0, 1, 1], np.int32)

    def cost(path):
        return costs[range(6), path].sum() + moves[path[:-1], path[1:]][follows[1:] == 1].sum()

    best = min(itertools.product(range(5), repeat=6), key=cost)
    assert tuple(_core.cheapest_path(costs, moves, follows, 1e9)) == best


@pytest.mark.parametrize("scheme", [*NAMES, plain_inverse_square])
def test_no_point_of_a_fine_grid_is_nearer(rng, scheme):
    space = dance(scheme)
    panda, embedding = space.model, embedding_of(space.model)
    poses = mp.blend(space.poses, rng.dirichlet(np.ones(5), 12)).rotate("head", z=rng.normal(0, 20, 12))
    ours = np.linalg.norm(embedding(space(space.locate(poses))) - embedding(poses), axis=1)
    assert (ours <= 1.002 * cdist(embedding(poses), embedding(space(GRID))).min(axis=1)).all()

    hand = panda.rig.index("left_forearm")
    goals = panda.positions(poses)[:, hand] + rng.normal(0, 9, (12, 3))
    ours = np.linalg.norm(
        panda.positions(space(space.locate({"left_forearm": goals})))[:, hand] - goals, axis=1
    )
    assert (ours <= 1.002 * cdist(goals, panda.positions(space(GRID))[:, hand]).min(axis=1)).all()


@pytest.mark.parametrize("dims", [1, 2, 3])
def test_a_pose_of_the_space_gives_its_point_in_any_units(rng, dims):
    panda, units = mp.samples.character(), np.array([90, 3, 0.5])[:dims]
    space = mp.PoseSpace(panda)
    for site in rng.uniform(-1, 1, (8, dims)):
        space.add(
            site * units,
            panda.rest.replace(rotation=panda.rest.rotation + rng.normal(0, 0.1, panda.rest.rotation.shape)),
        )
    points = rng.dirichlet(np.ones(8), (2, 3)) @ space.sites
    np.testing.assert_allclose(space.locate(space(points)) / units, points / units, atol=1e-4)
    assert space.locate(space(points[:0])).shape == (0, 3, dims)


def test_goals_that_cannot_be_located():
    space = dance()
    for goal, error, message in [
        ({}, ValueError, "at least one node"),
        ({"paw": (0, 0, 0)}, KeyError, "paw"),
        ({"head": (0, np.nan, 0)}, ValueError, "finite"),
        (mp.samples.walk(), TypeError, "track takes a clip"),
        (mp.samples.fish().rest, ValueError, "rig"),
    ]:
        with pytest.raises(error, match=message):
            space.locate(goal)
    with pytest.raises(ValueError, match="no keys"):
        mp.PoseSpace(space.model).locate(space.model.rest)


@pytest.mark.parametrize("scheme", ["heightfield", "barycentric", plain_inverse_square])
def test_tracking_recovers_a_performance_on_its_own_time_axis(scheme):
    space, times = dance(scheme), np.linspace(5, 7, 61)
    circle = mp.Take(0.6 * np.column_stack([np.cos(3 * times), np.sin(3 * times)]), times, loop=None)
    take = space.track(space.animate(circle))
    assert take.loop is None
    np.testing.assert_allclose(take.times, times)
    np.testing.assert_allclose(take.points, circle.points, atol=2e-3)


def test_the_cursor_does_not_jump_even_if_the_clip_does():
    space = dance()
    take = space.track(mp.Clip.from_keys(space.poses[[1, 2, 3, 4, 1]], np.arange(5), easing="step"))
    speeds = np.linalg.norm(np.diff(take.points, axis=0), axis=1) / np.diff(take.times)
    assert speeds.max() <= 9 * pdist(space.sites).max()
    np.testing.assert_allclose(take([0.5, 1.5, 2.5]), space.sites[1:4], atol=0.02)


def test_a_long_clip_has_no_seam_between_its_windows():
    space, times = dance(), np.arange(4500) / 30
    path = mp.Take(0.7 * np.column_stack([np.cos(times), np.sin(1.3 * times)]), times, loop=None)
    np.testing.assert_allclose(space.track(space.animate(path)).points, path.points, atol=2e-3)
