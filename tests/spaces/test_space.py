import copy
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import RBFInterpolator

from morphpose import Camera, LimitError, Model, MorphposeWarning, Pose, PoseSpace, Rig, Take, blend, schemes
from morphpose._core import ROTATION_METHODS
from morphpose.schemes._catalog import NAMES
from tests.schemes.layouts import grid

MODEL = Model.from_arrays(
    np.eye(3), [(0, 1, 2)], targets={"big": 2 * np.eye(3)}, rig=Rig(["hips", "arm"], [-1, 0])
)
REST = MODEL.rest
WAVE = REST.rotate("arm", z=70).morph(big=1)
CROUCH = REST.translate("hips", z=-5).rotate("arm", x=40)
TAKE = Take([(0, 0), (1, 0), (0, 1)], times=[2, 3, 5])
POINTS = grid(5)


@pytest.fixture
def space():
    space = PoseSpace(MODEL)
    space.add((0, 0), REST, "idle")
    space.add((1, 0), WAVE, "wave")
    space.add((0, 1), CROUCH, "crouch")
    return space


def test_it_blends_its_keys_by_its_weights(space):
    assert (len(space), space.names, space.model) == (3, ("idle", "wave", "crouch"), MODEL)
    assert_allclose(space.weights((0.2, 0.1)), [0.7, 0.2, 0.1])
    space.morph_range = None
    assert space(POINTS) == blend([REST, WAVE, CROUCH], space.weights(POINTS))
    for batch in [(), (0,), (1,), (4, 3)]:
        assert space(np.zeros((*batch, 2))).shape == batch
        assert space.weights(np.zeros((*batch, 2))).shape == (*batch, 3)
    assert repr(space) == (
        "<PoseSpace of 3 keys on a 2D pad: 'idle', 'wave', 'crouch'; scheme heightfield, rotation matrix>"
    )


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("rotation", ROTATION_METHODS)
def test_at_a_key_it_is_exactly_that_key(space, name, rotation):
    space.add((0.7, 0.9), WAVE.rotate("hips", y=33))
    space.scheme, space.rotation = name, rotation
    assert space.scheme == schemes.get(name)
    assert space(space.sites) == space.poses


def test_the_same_name_or_point_replaces_in_place(space):
    assert space.add((0, 1), WAVE) == "crouch"
    assert space.add((-0.0, 0), CROUCH, "low") == "low"
    space.add((2, 0), REST, "wave")
    assert space.names == ("low", "wave", "crouch")
    assert space.sites.tolist() == [[0, 0], [2, 0], [0, 1]]
    assert space.poses == Pose.stack([CROUCH, REST, WAVE])


def test_a_cell_that_swaps_two_keys_can_be_run_again(space):
    space.add((0, 0), WAVE, "wave")
    assert space.names == ("wave", "crouch")
    space.add((1, 0), REST, "idle")
    assert dict(zip(space.names, space.sites.tolist(), strict=True)) == {
        "wave": [0, 0],
        "idle": [1, 0],
        "crouch": [0, 1],
    }


def test_unnamed_keys_keep_their_names_and_never_share_one():
    space = PoseSpace(MODEL)
    assert [space.add(x, REST) for x in range(3)] == ["key.0", "key.1", "key.2"]
    space.remove(0)
    space.add(7, REST)
    assert space.names == ("key.1", "key.2", "key.3")


def test_edits_leave_no_trace(space):
    before = space(POINTS)
    space.add((1, 1), REST.morph(big=-3), "odd")
    assert space(POINTS) != before
    space.move(-1, (2, 2))
    assert space((2, 2)) == REST.morph(big=-3)
    space.remove("odd")
    assert space(POINTS) == before


def test_a_refused_edit_changes_nothing(space):
    state = space._state
    for error, message, edit in [
        (ValueError, "'idle' is there", lambda: space.move("wave", (0, 0))),
        (KeyError, "did you mean 'wave'", lambda: space.remove("wav")),
        (KeyError, "index 3", lambda: space.move(3, (5, 5))),
        (ValueError, r"shape \(2\)", lambda: space.add((1, 2, 3), REST)),
        (ValueError, "finite", lambda: space.add((1, np.nan), REST)),
        (ValueError, "single pose", lambda: space.add((1, 2), space.poses)),
        (ValueError, "another rig", lambda: space.add((1, 2), Pose(Rig(["x"], [-1])))),
        (TypeError, "expected a Pose", lambda: space.add((1, 2), None)),
        (TypeError, "must be a string", lambda: space.add((1, 2), REST, 3)),
        (ValueError, "empty", lambda: space.add((1, 2), REST, "")),
        (ValueError, "no scheme named", lambda: setattr(space, "scheme", "spline")),
        (TypeError, r"HeightField\(\)", lambda: setattr(space, "scheme", schemes.HeightField)),
        (ValueError, "rotation must be", lambda: setattr(space, "rotation", "slerp")),
        (TypeError, "Camera", lambda: setattr(space, "camera", (1, 2, 3))),
        (TypeError, "must be a Take", lambda: space.takes.update(a=[(0, 0)])),
        (ValueError, "read-only", lambda: space.sites.fill(0)),
    ]:
        with pytest.raises(error, match=message):
            edit()
    assert space._state is state


def test_an_empty_space():
    space = PoseSpace(MODEL)
    assert (len(space), space.poses.shape, len(space.sites)) == (0, (0,), 0)
    for evaluate in (space, space.weights, lambda _: space.animate(TAKE)):
        with pytest.raises(ValueError, match="no keys"):
            evaluate((0, 0))


def test_bad_points(space):
    for scheme in ("heightfield", lambda sites: lambda rows: np.ones((len(rows), 3))):
        space.scheme = scheme
        for points in [(0, np.nan), (1, 2, 3), 0.5]:
            with pytest.raises(ValueError, match="points must"):
                space(points)


def test_pads_of_other_dimensions(rng):
    slider, cube = PoseSpace(MODEL), PoseSpace(MODEL)
    slider.add(0, REST)
    slider.add([2], WAVE)
    assert_allclose(slider(0.5).morphs, [0.25])
    assert slider([0, 1, 2]) == slider([[0], [1], [2]])
    assert slider.animate(Take([0, 2]))(0.04) == WAVE
    for site in rng.normal(size=(9, 5)):
        cube.add(site, REST.morph(big=site.sum()))
    cube.morph_range = None
    assert_allclose(cube(np.ones(5)).morphs, [5])


def test_the_limit_on_keys():
    space = PoseSpace(MODEL, "nearest")
    for x in range(4096):
        space.add(x, REST)
    with pytest.raises(LimitError, match="4,097 keys"):
        space.add(-1, REST)
    space.add(7, WAVE)
    assert space(7.2) == WAVE


def test_it_fits_once_for_each_edit_however_many_threads_ask(space):
    fits = []

    def slow(sites):
        fits.append(len(sites))
        time.sleep(0.02)
        return RBFInterpolator(sites, np.eye(len(sites)))

    space.scheme = slow
    space.add((1, 1), REST)
    assert not fits
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(space, [POINTS] * 8))) == 1
    space.takes["a"], space.rotation = TAKE, "nlerp"
    space.animate("a")(0)
    space.remove(-1)
    space.weights(POINTS)
    assert fits == [4, 3]


def test_a_users_scheme_cannot_harm_the_space_or_the_callers_points(space):
    buffer = np.zeros((1, 3))

    def careless(sites):
        sites += 5

        def weigh(points):
            buffer[:] = points[0, 0]
            points += 5
            return buffer

        return weigh

    space.scheme, point = careless, np.array([1.0, 2.0])
    first = space.weights(point)
    space.weights((3, 3))
    assert (first.tolist(), point.tolist(), space.sites[0].tolist()) == ([1, 1, 1], [1, 2], [0, 0])


@pytest.mark.parametrize(
    ("weights", "message"), [(np.ones((3, 1)), r"shape \(1, 3\), not \(3, 1\)"), ([[0, np.nan, 1]], "finite")]
)
def test_a_faulty_scheme_is_named(space, weights, message):
    def mine(sites):
        return lambda points: weights

    space.scheme = mine
    with pytest.raises(ValueError, match=f"weights from scheme 'mine' must .*{message}"):
        space((0, 0))


@pytest.mark.parametrize("scheme", ["thin-plate", lambda sites: schemes.get("thin-plate")(sites)])
def test_an_ill_conditioned_fit_names_the_keys(space, scheme):
    space.scheme = scheme
    space.add((1, 0.001), REST, "twin")
    with pytest.warns(MorphposeWarning, match=r"'wave' at \(1, 0\) and 'twin' at \(1, 0.001\)") as caught:
        space((0, 0))
    assert caught[0].filename == __file__


def test_a_clip_follows_the_take_and_ignores_later_edits(space):
    space.takes["dance"] = TAKE
    clip, times = space.animate("dance"), np.linspace(0, 9, 40)
    expected = space(TAKE(times))
    space.remove("wave")
    assert (clip.start, clip.end) == (2, 5.5)
    assert clip(times) == pickle.loads(pickle.dumps(clip))(times) == expected
    assert_array_equal(clip._span.key_times, [2, 3, 5, 5.5])
    performance = clip._sampler.performance
    assert (len(performance.pad.names), performance.take) == (3, TAKE)
    with pytest.raises(KeyError, match="did you mean 'dance'"):
        space.animate("dense")
    with pytest.raises(ValueError, match="take is 1D"):
        space.animate(Take([0, 1]))


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda space: pickle.loads(pickle.dumps(space))]
)
def test_copies_are_equal_and_independent(space, duplicate):
    space.takes["a"], space.rotation = TAKE, "geodesic"
    space.camera = Camera(azimuth=10)
    before = space(POINTS)
    space._store.observers.append(lambda: pytest.fail("the copy's edit was seen"))
    twin = duplicate(space)
    assert replace(twin._state, model=space.model) == space._state
    assert_array_equal(twin.model.vertices(before), space.model.vertices(before))
    assert twin(POINTS) == before
    assert not twin.sites.flags.writeable
    twin.remove(0)
    twin.takes.clear()
    assert (space(POINTS), space.takes) == (before, {"a": TAKE})


def test_every_edit_is_seen_and_can_be_undone(space):
    first, before, seen = space._state, space(POINTS), []
    space._store.observers.append(lambda: seen.append(space._state))
    space.takes["a"] = TAKE
    del space.takes["a"]
    space.scheme = "nearest"
    space.move("idle", (3, 3))
    assert [state == first for state in seen] == [False, True, False, False]
    space._store.update(lambda _: first)
    assert (space(POINTS), len(seen)) == (before, 5)


def test_copies_of_a_space_grow_apart():
    first = PoseSpace(Model.from_arrays(np.eye(3), [(0, 1, 2)]))
    first.add((0, 0), first.model.rest, "shared")
    second, third = copy.copy(first), copy.copy(first)
    first.add((1, 0), first.model.rest, "a")
    second.add((2, 0), first.model.rest, "b")
    first.add((2, 0), first.model.rest, "b")
    assert second.add((1, 0), first.model.rest) == "key.2"
    assert (first.names, second.names, third.names) == (
        ("shared", "a", "b"),
        ("shared", "b", "key.2"),
        ("shared",),
    )
    assert second.sites.tolist() == [[0, 0], [2, 0], [1, 0]]
