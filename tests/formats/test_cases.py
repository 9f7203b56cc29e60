"""Tiny files that other readers have been reported to get wrong."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.formats.gltf.builder import seen

CASES = Path(__file__).with_name("cases")


def first_clip(model):
    return next(iter(model.clips.values()))


def test_a_vertex_with_no_weight_follows_its_first_joint():
    with pytest.warns(
        mp.MorphposeWarning, match="no skin weights at 1 vertex; such a vertex follows its first"
    ):
        model = mp.load(CASES / "zero_weights.glb")
    assert_allclose(model.vertices()[2], (5, 1, 0))


@pytest.mark.parametrize(("name", "count"), [("empty_scene_id.dae", 1), ("trailing_slash.obj", 2)])
def test_sloppy_but_clear_files_load(name, count):
    assert len(mp.load(CASES / name).faces) == count


def test_a_node_that_grows_from_nothing_does_not_spin():
    model = mp.load(CASES / "zero_scale_key.dae")
    assert_allclose(model.vertices(first_clip(model)(0.5))[1], (0, 0.5, 0), atol=1e-6)


def test_a_targets_own_normals_are_used_and_survive_saving(tmp_path):
    model = mp.load(CASES / "target_normals.glb")
    exported = mp.load(mp.export(model, tmp_path / "again.glb"))
    for each in (model, exported):
        assert_allclose(each.normals(each.rest.morph({0: 1})), [(0.6, 0, 0.8)] * 3, atol=1e-6)
        assert_allclose(each.normals(), [(0, 0, 1)] * 3, atol=1e-6)


def test_what_is_behind_glass_shows():
    picture = mp.render(mp.load(CASES / "glass.glb"), size=(32, 32), camera=mp.Camera(azimuth=0, elevation=0))
    red, green, _, _ = picture.astype(int).transpose(2, 0, 1)
    assert np.count_nonzero(red > green + 100) > 50


@pytest.mark.parametrize("name", ["emissive.gltf", "avif.gltf"])
def test_these_are_red(name):
    red, green, blue, alpha = seen(mp.load(CASES / name))
    assert (red > 250, max(green, blue) < 100, alpha) == (True, True, 255)


def test_emission_does_not_fill_a_cutout():
    assert not seen(mp.load(CASES / "emissive_cutout.gltf")).any()


def test_a_pointer_to_one_weight_plays():
    assert_allclose(first_clip(mp.load(CASES / "pointer_to_one_weight.gltf"))(1).morphs, (0, 1))


@pytest.mark.parametrize(
    ("name", "morph"), [("shared_target_name.glb", "jawOpen"), ("avatar.vrm", "blink"), ("draco.glb", 0)]
)
def test_a_morph_lifts_every_vertex(name, morph):
    model = mp.load(CASES / name)
    assert_allclose(model.vertices(model.rest.morph({morph: 1}))[:, 2], 1, atol=1e-6)


def test_a_body_plays_a_file_that_has_no_mesh():
    model = mp.load(CASES / "body.glb", clips=[CASES / "wave.glb"])
    assert_allclose(model.vertices(model.clips["wave"](1)), [(0, 0, 0), (0, 1, 0), (-1, 0, 0)], atol=1e-6)
