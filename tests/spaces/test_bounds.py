"""What keeps a blend from running wild: the bounds of morphs, and a cursor that stops beyond the keys."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import Delaunay

import morphpose as mp
from morphpose._spaces.easing import Easing
from tests.editor.driving import arm_model

FAR = np.random.default_rng(0).normal(0, 4, (300, 2))


@pytest.fixture
def face():
    space = mp.PoseSpace(arm_model(morphs=("smile", "frown", "gape")))
    for point, morphs in {
        (0, 0): {"smile": 1},
        (1, 0): {"frown": 0.5},
        (0, 1): {"gape": 1.5, "frown": -0.25},
    }.items():
        space.add(point, space.model.rest.morph(morphs))
    return space


def test_each_morph_stays_within_0_and_1_and_what_the_keys_give_it(face):
    assert face.morph_range == "auto"
    free = face.weights(FAR) @ face.poses.morphs
    assert_allclose(face(FAR).morphs, free.clip((0, -0.25, 0), (1, 1, 1.5)), atol=1e-9)
    face.morph_range = None
    assert_allclose(face(FAR).morphs, free, atol=1e-9)
    with pytest.raises(ValueError, match="'auto', None or a pair"):
        face.morph_range = "none"


def test_a_clip_widens_the_bounds_to_its_peaks(face):
    rest = face.model.rest
    wave = mp.Clip(lambda t: rest.morph(smile=2 * np.sin(2 * np.pi * t)), 0, 1)
    face.add((1, 1), wave)
    phases = np.linspace(0, 1, 101)
    assert_allclose(face((1, 1), phase=phases).morphs, wave(phases).morphs, atol=1e-6)


@pytest.mark.parametrize("bounds", ["auto", None, (0, 1)])
def test_a_project_keeps_the_range(face, tmp_path, bounds):
    face.morph_range = bounds
    mp.save_project(face, tmp_path / "a.json")
    assert mp.load_project(tmp_path / "a.json").morph_range == bounds


def test_an_old_project_that_stored_no_range_has_none(face, tmp_path):
    mp.save_project(face, tmp_path / "a.json")
    project = json.loads((tmp_path / "a.json").read_text("utf-8"))
    del project["morph_range"]
    (tmp_path / "a.json").write_text(json.dumps(project | {"version": 2}))
    assert mp.load_project(tmp_path / "a.json").morph_range is None


def test_exports_list_the_bounds(face, tmp_path):
    expected = [[0, 1], [-0.25, 1], [0, 1.5]]
    with np.load(mp.export(face, tmp_path / "a.npz")) as arrays:
        assert arrays["morph_bounds"].tolist() == expected
    content = mp.export(face, tmp_path / "a.glb").read_bytes()
    document = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
    assert list(document["extras"]["morphpose"]["pad"]["morph_bounds"].values()) == expected


@pytest.mark.parametrize("dims", [2, 3])
def test_the_cursor_is_free_among_the_keys_and_continuous_beyond(rng, dims):
    sites = rng.normal(size=(9, dims))
    ease, points = Easing(sites), rng.normal(0, 0.7, (200, dims))
    for point in points[Delaunay(sites).find_simplex(points) >= 0]:
        assert (ease(point) == point).all()
    path = np.linspace(sites.mean(axis=0), rng.normal(0, 9, dims), 400)
    eased = np.array([ease(point) for point in path])
    steps = [np.linalg.norm(np.diff(points, axis=0), axis=1) for points in (eased, path)]
    assert (steps[0] <= 1.5 * steps[1]).all()
    assert steps[0][-1] < 0.5 * steps[1][-1]


def test_the_cursor_stops_a_quarter_of_the_keys_extent_beyond_them():
    ease = Easing(np.array([[0.0], [4.0]]))
    found = [ease(np.array([x]))[0] for x in (-99, -0.5, 4.5, 5, 99)]
    assert_allclose(found, [-1, -0.5, 4.5, 4.5 + 0.5 * np.tanh(1), 5])


def test_keys_in_a_thin_band_keep_their_weights_small():
    sites = np.array([(0, 0), (1, 0.02), (2, 0)])
    eased = list(map(Easing(sites), FAR))
    assert abs(mp.schemes.get("heightfield")(sites)(eased)).max() < 1.6
