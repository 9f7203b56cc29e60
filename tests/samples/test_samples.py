import re

import numpy as np
import pytest

import morphpose as mp
from morphpose.samples._make import write_all

MODELS = [mp.samples.character, mp.samples.fish, mp.samples.pyramid]


def volume(model, pose=None):
    return np.linalg.det(model.vertices(pose)[model.faces]).sum() / 6


def test_the_shipped_files_are_what_the_script_makes(tmp_path):
    """Numbers may differ in the last written digit, because sines round differently on other processors."""
    write_all(tmp_path)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == sorted(path.name for path in mp.samples.path("fish.dae").parent.iterdir())
    for made, shipped in ((tmp_path / name, mp.samples.path(name)) for name in names):
        if made.suffix == ".tga":
            assert (mp.load_image(made) != mp.load_image(shipped)).mean() < 1e-3, made.name
            continue
        words = (re.split(r"[\s<>]+", path.read_text("utf-8")) for path in (made, shipped))
        for ours, theirs in zip(*words, strict=True):
            assert ours == theirs or float(ours) == pytest.approx(float(theirs), abs=1.1e-4), made.name


@pytest.mark.parametrize("sample", MODELS)
def test_models_are_textured_closed_and_wound_outwards(sample):
    model = sample()
    assert model.warnings == ()
    assert all(material.texture for material in model._asset.materials)
    edges = {(a, b) for face in model.faces.tolist() for a, b in zip(face, face[1:] + face[:1], strict=True)}
    assert len(edges) == model.faces.size
    assert edges == {(b, a) for a, b in edges}
    assert volume(model) > 0


def test_the_character_stands_on_the_ground_and_faces_minus_y():
    model = mp.samples.character()
    pivots = dict(zip(model.rig.names, model.transforms()[:, :3, 3], strict=True))
    assert model.up == "z"
    assert model.vertices()[:, 2].min() == pytest.approx(0, abs=1e-3)
    assert pivots["tail"][1] > 0
    assert pivots["left_arm"][0] == -pivots["right_arm"][0] > 0


def test_the_dance_is_fresh_stays_above_ground_and_loops_smoothly():
    mp.samples.dance().remove("cheer")
    space = mp.samples.dance()
    clip = space.animate("dance")
    assert (len(space), abs(space.sites).max(), clip.duration) == (5, 1, 6)
    points = space.model.vertices(clip(np.arange(181) / 30))
    assert points[..., 2].min() > -2
    steps = abs(np.diff(points, axis=0)).max(axis=(1, 2))
    assert steps[-1] < 2 * np.median(steps)


def test_the_fish_swings_its_tail_more_than_its_head():
    fish, swim = mp.samples.fish(), mp.samples.swim()
    x, swing = fish.vertices()[:, 0], abs(fish.vertices(fish.rest.morph(bend=1)) - fish.vertices())[:, 2]
    assert swing[x.argmin()] > 5 * swing[x.argmax()]
    np.testing.assert_allclose(fish.vertices(swim(swim.start)), fish.vertices(swim(swim.end)), atol=1e-6)


def test_the_pyramid_becomes_a_cube():
    model = mp.samples.pyramid()
    assert (volume(model), volume(model, model.rest.morph(cube=1))) == pytest.approx((1 / 3, 1))


@pytest.mark.parametrize(("name", "hint"), [("fish", "did you mean 'fish."), ("../__init__.py", "there are")])
def test_only_sample_files_have_a_path(name, hint):
    with pytest.raises(KeyError, match=hint):
        mp.samples.path(name)
