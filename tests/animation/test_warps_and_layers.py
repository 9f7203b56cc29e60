"""Warping clips and takes, and a take's second passes."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose.testing import assert_poses_close
from tests.export.models import creature, wandering
from tests.spaces.test_player import gait


def random_warp(rng):
    old = np.sort(rng.choice(rng.uniform(0.1, 1.4, 3), 4))
    return old, rng.uniform(-1, 1) + np.cumsum(rng.uniform(0.1, 1, 4))


def old_times(times, old, new):
    """Outside the moments, time keeps its speed."""
    return np.interp(times, [new[0] - 99, *new, new[-1] + 99], [old[0] - 99, *old, old[-1] + 99])


@pytest.mark.parametrize("easing", ["linear", "step", "smooth"])
@pytest.mark.parametrize("seed", range(4))
def test_a_warped_clip_plays_so_as_a_key_in_a_project_and_in_a_glb(easing, seed, tmp_path):
    model = creature(rng := np.random.default_rng(seed))
    clip, (old, new) = wandering(rng, model, easing=easing), random_warp(rng)
    warped = clip.warp(old, new)
    assert (warped.start, warped.end) == pytest.approx((new[0] - old[0], new[-1] + 1.5 - old[-1]))
    phases = rng.random(60)
    times = warped.start + phases * warped.duration
    expected, space = clip(old_times(times, old, new)), mp.PoseSpace(model)
    space.add(0, warped)
    opened = mp.load_project(mp.save_project(space, tmp_path / "a.json"))
    for poses in (warped(times), space(0, phases), opened(0, phases)):
        assert_poses_close(poses, expected, degrees=1e-4, atol=1e-6)
    back = mp.load(mp.export(model, tmp_path / "a.glb", clips={"warped": warped}))
    exported = back.clips["warped"]
    shown = back.positions(exported(exported.start + phases * warped.duration))
    assert_allclose(
        shown[:, list(map(back.rig.index, model.rig.names))], model.positions(expected), atol=0.05
    )


@pytest.mark.parametrize("loop", [None, 0, 0.5])
@pytest.mark.parametrize("seed", range(4))
def test_a_warped_take_keeps_its_path_its_passes_and_its_phases(loop, seed):
    rng = np.random.default_rng(seed)
    times, other = [0, 0.4, 0.9, 1.2], mp.Take(rng.random((3, 2)), [0, 0.5, 1.2], loop=loop)
    take = mp.Take(rng.random((4, 2)), times, loop=loop, travels=True, phases=times).layer(other, "head")
    warped = take.warp(*(moments := random_warp(rng)))
    at = warped.times[0] + warped.duration * rng.random(60)
    assert_allclose(warped(at), take(old_times(at, *moments)), atol=1e-9)
    assert_allclose(warped.layers[0].take(at), other(old_times(at, *moments)), atol=1e-9)
    assert_allclose(warped.phases, old_times(warped.times, *moments).clip(0, 1.2), atol=1e-9)
    assert warped.travels


def test_holding_an_end_makes_it_longer():
    for motion in (mp.samples.walk(), mp.Take([0, 1], [0, 0.9], loop=None)):
        assert motion.warp([0, 0, 0.9, 0.9], [0, 1, 1.9, 3]).duration == pytest.approx(3)


@pytest.mark.parametrize(
    ("times", "new_times", "cause"),
    [
        ([], [], "at least one"),
        ([1, 0], [0, 1], "in order"),
        ([0, 1], [1, 1], "increase"),
        ([0, 1], [0], "new_times"),
        ([np.nan], [0], "finite"),
    ],
)
def test_a_bad_warp(times, new_times, cause):
    for motion in (mp.samples.walk(), mp.Take([0, 1])):
        with pytest.raises(ValueError, match=cause):
            motion.warp(times, new_times)


def test_a_pass_drives_its_nodes_as_a_clips_layer_does(tmp_path):
    space, main = gait(), mp.Take([(0, 0), (1, 0)], [3, 6], loop=None)
    other, times = mp.Take([(0, 1), (0.5, 0)], [1, 2]), np.linspace(3, 6, 40)
    space.takes["both"] = main.layer(main, "head").layer(other, ["left_arm", "head"])
    expected = space.animate(main).layer(space.animate(other), ["left_arm", "head"])(times)
    for each in (space, mp.load_project(mp.save_project(space, tmp_path / "a.json"))):
        assert_poses_close(each.animate("both")(times), expected, degrees=1e-6, atol=1e-8)


def test_a_take_is_all_in_its_fields():
    main = mp.Take([0, 1, 3], travels=True, phases=[0, 1, 2])
    take = main.layer(mp.Take([2]), "head").layer(main, "arm").layer(mp.Take([5, 6]), "head")
    assert [layer.nodes for layer in take.layers] == [("arm",), ("head",)]
    fields = {
        name: getattr(take, name) for name in ("points", "times", "loop", "travels", "layers", "phases")
    }
    assert mp.Take(**fields) == pickle.loads(pickle.dumps(take)) == take
    for name, other in {"travels": False, "layers": (), "phases": None}.items():
        assert mp.Take(**fields | {name: other}) != take


@pytest.mark.parametrize(
    ("other", "nodes", "error", "cause"),
    [
        (mp.Take([(0, 0)]), "head", ValueError, "2D"),
        (mp.Take([0]), [], ValueError, "at least one"),
        (mp.Take([0]), 3, TypeError, "names"),
        ([0, 1], "head", TypeError, "Take"),
        (mp.Take([0]).layer(mp.Take([0]), "arm"), "head", ValueError, "passes of its own"),
    ],
)
def test_a_bad_pass(other, nodes, error, cause):
    with pytest.raises(error, match=cause):
        mp.Take([0, 1]).layer(other, nodes)
