"""Whatever is saved opens again: after its clips are renamed, or with another model in its model's place."""

import json
import shutil
import unicodedata
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.editor.driving import arm_model
from tests.formats.facts import DATA

PHASES = np.linspace(0, 1, 7)


def swing(model, degrees=60):
    return mp.Clip.from_keys([model.rest, model.rest.rotate(1, z=degrees)], [0, 1])


def saved(model, key, path):
    space = mp.PoseSpace(model)
    space.add(0, model.rest, "rest")
    space.add(1, key, "key")
    mp.save_project(space, path)
    return space


def assert_plays_alike(found, expected, atol=1e-5):
    ours, theirs = (space.model.transforms(space(1, phase=PHASES)) for space in (found, expected))
    order = [found.model.rig.index(name) for name in expected.model.rig.names]
    assert_allclose(ours[:, order], theirs, atol=atol)


@pytest.mark.parametrize("clips", [["Sprint"], ["Jog", "Sprint"], []])
def test_a_keys_clip_is_kept_when_the_model_is_exported_again_without_it(tmp_path, clips):
    model = arm_model()
    fox = mp.load(mp.export(model, tmp_path / "fox.glb", clips={"Run": swing(model)}))
    space = saved(fox, fox.clips["Run"], tmp_path / "fox.json")
    mp.export(model, tmp_path / "fox.glb", clips={name: swing(model, 10) for name in clips})
    with pytest.warns(mp.MorphposeWarning, match="has changed"):
        mp.save_project(space, tmp_path / "fox.json")
    with pytest.warns(mp.MorphposeWarning, match="has changed"):
        assert_plays_alike(mp.load_project(tmp_path / "fox.json"), space)


def as_version_2(path):
    project = json.loads(path.read_text("utf-8"))
    for key in project["keys"]:
        key.pop("source", None)
    path.write_text(json.dumps(project | {"version": 2, "morph_range": None}))


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("as_clips", [False, True])
@pytest.mark.parametrize("name", ["wälk", unicodedata.normalize("NFD", "Wälk")])
def test_a_capture_whose_name_has_changed_in_copying(tmp_path, name, as_clips, is_old):
    capture = shutil.copy(DATA / "arm.bvh", tmp_path / "Wälk.bvh")
    model = mp.load(DATA / "arm.bvh", clips=[capture]) if as_clips else mp.load(capture)
    space = saved(model, model.clips["Wälk"], tmp_path / "a.json")
    if is_old:
        as_version_2(tmp_path / "a.json")
    capture.rename(tmp_path / f"{name}.bvh")
    assert_plays_alike(mp.load_project(tmp_path / "a.json"), space)


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("given", [str, mp.load])
def test_a_capture_under_another_name(tmp_path, given, is_old):
    model = mp.load(shutil.copy(DATA / "arm.bvh", tmp_path / "walk.bvh"))
    space = saved(model, model.clips["walk"], tmp_path / "a.json")
    if is_old:
        as_version_2(tmp_path / "a.json")
    moved = (tmp_path / "walk.bvh").rename(tmp_path / "walk_v2.bvh")
    found = mp.load_project(tmp_path / "a.json", model=given(moved))
    assert_plays_alike(found, space)
    mp.save_project(found, tmp_path / "a.json")
    assert_plays_alike(mp.load_project(tmp_path / "a.json"), space)


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_text("junk")])
def test_a_file_of_clips_is_needed_only_by_the_keys_that_use_it(tmp_path, harm):
    files = [shutil.copy(DATA / "arm.bvh", tmp_path / f"{name}.bvh") for name in ("spare", "used")]
    model = mp.load(DATA / "arm.bvh", clips=files)
    space = saved(model, model.clips["used"], tmp_path / "a.json")
    harm(files[0])
    with pytest.warns(mp.MorphposeWarning, match=r"the clips of spare\.bvh were left out"):
        found = mp.load_project(tmp_path / "a.json")
    assert_plays_alike(found, space)

    mp.save_project(found, tmp_path / "a.json")
    shutil.copy(DATA / "arm.bvh", files[0])
    harm(files[1])
    with warnings.catch_warnings(action="ignore"):
        with pytest.raises(mp.FormatError, match=r"keys\[1\]: its clip 'used' is in used\.bvh"):
            mp.load_project(tmp_path / "a.json")
        shutil.copy(DATA / "arm.bvh", files[1])
        assert list(mp.load_project(tmp_path / "a.json").model.clips) == ["arm", "spare", "used"]


def with_new_joints(model):
    return mp.edit.set_pivot(mp.edit.set_parent(model, "tail", "head"), "left_arm", (20, 5, 40))


def edited(model):
    model = mp.edit.remove_parts(with_new_joints(model), "left_ear")
    return mp.edit.add_targets(model, {"wide": model.vertices() * (2, 1, 1)})


@pytest.fixture
def panda(tmp_path):
    for name in ("character.ase", "character.tga"):
        shutil.copy(mp.samples.path(name), tmp_path)
    return tmp_path / "character.ase"


def posed(model):
    return model.rest.rotate("tail", x=50).rotate("head", z=40).rotate("left_arm", y=70)


def assert_looks_alike(found, expected):
    assert_allclose(found.model.vertices(found(1)), expected.model.vertices(expected(1)), atol=1e-3)


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize(
    "stand_in",
    [str, mp.load, lambda path: edited(mp.load(path)), lambda path: with_new_joints(mp.load(path))],
    ids=["path", "model", "edited", "partly edited"],
)
def test_a_model_in_its_place_gets_the_edits_that_it_lacks(panda, stand_in, is_packed):
    model = edited(mp.samples.character() if is_packed else mp.load(panda))
    space = saved(model, posed(model).morph(wide=0.5), panda.with_name("a.json"))
    found = mp.load_project(panda.with_name("a.json"), model=stand_in(panda))
    assert_looks_alike(found, space)
    mp.save_project(found, panda.with_name("b.json"))
    assert_looks_alike(mp.load_project(panda.with_name("b.json")), space)


@pytest.mark.parametrize("has_edits", [False, True])
def test_an_export_in_its_place_has_other_axes_and_units(panda, has_edits):
    original = mp.load(panda).replace(meters_per_unit=0.01)
    model = with_new_joints(original)
    space = saved(model, posed(model), panda.with_name("a.json"))
    exported = mp.export(model if has_edits else original, panda.with_name("export.glb"))
    with pytest.warns(mp.MorphposeWarning, match="has changed"):
        found = mp.load_project(panda.with_name("a.json"), model=exported)
    x, y, z = 0.01 * model.positions(space(1)).T
    order = [found.model.rig.index(name) for name in model.rig.names]
    assert_allclose(found.model.positions(found(1))[order], np.column_stack([x, z, -y]), atol=1e-5)
    assert (found.model.up, found.model.meters_per_unit) == ("y", 1)


def test_the_joints_of_a_packed_model_that_lists_no_edits(panda):
    model, path = with_new_joints(mp.samples.character()), panda.with_name("a.json")
    space = saved(model, posed(model), path)
    project = json.loads(path.read_text("utf-8"))
    del project["model"]["edits"]
    path.write_text(json.dumps(project))
    assert_looks_alike(mp.load_project(path, model=panda), space)


def test_a_model_that_cant_take_the_saved_joints_is_refused(panda):
    model = with_new_joints(mp.load(panda))
    saved(model, model.rest, panda.with_name("a.json"))
    with pytest.raises(mp.FormatError, match=r"model\.edits: no node named 'head'"):
        mp.load_project(panda.with_name("a.json"), model=arm_model())


def test_many_pivots_leave_a_clip_one_change_deep(tmp_path, rng):
    model = arm_model()
    moved = original = mp.load(mp.export(model, tmp_path / "arm.glb", clips={"swing": swing(model)}))
    for _ in range(60):
        moved = mp.edit.set_pivot(moved, int(rng.integers(3)), rng.normal(size=3))
    saved(moved, moved.clips["swing"], tmp_path / "a.json")
    found = mp.load_project(tmp_path / "a.json").model
    assert found.clips["swing"]._sampler.depth == 2
    assert_allclose(
        found.vertices(found.clips["swing"](PHASES)),
        original.vertices(original.clips["swing"](PHASES)),
        atol=1e-4,
    )
