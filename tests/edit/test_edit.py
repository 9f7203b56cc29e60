import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose._cli.main import main
from tests.export.models import creature, wandering
from tests.formats.facts import copy_of_data, everything
from tests.formats.gltf.builder import png, seen


@pytest.fixture
def crane(tmp_path):
    return mp.load(copy_of_data(tmp_path) / "crane.ase")


def test_skin_and_positions_are_enough_to_deform_a_model(rng):
    rest = mp.Pose(mp.Rig(["a", "b", "c"], [-1, 0, 1]), rng.normal(size=(3, 3)))
    model = mp.Model.from_arrays(rng.normal(size=(9, 3)), [(0, 1, 2)], rest=rest, skin=rng.random((9, 3)))
    poses, (nodes, weights) = rest.translate("b", x=[1, 2]).translate("c", y=3), model.skin
    translations = (model.positions(poses) - model.positions())[:, nodes]
    assert_allclose(
        model.vertices() + (translations * weights[..., None]).sum(axis=2), model.vertices(poses), atol=1e-5
    )
    assert (np.diff(weights) <= 0).all()


def test_replace_changes_only_what_is_declared(crane, tmp_path):
    small = crane.replace(meters_per_unit=0.01).replace(up="y")
    assert (small.up, small.meters_per_unit, crane.up, everything(small)) == (
        "y",
        0.01,
        "z",
        everything(crane),
    )
    exported = mp.load(mp.export(small, tmp_path / "a.glb"))
    assert_allclose(exported.vertices().max(axis=0), crane.vertices().max(axis=0) / 100, atol=1e-6)
    for wrong in ({"up": "w"}, {"meters_per_unit": 0}, {"meters_per_unit": np.nan}):
        with pytest.raises(ValueError, match=next(iter(wrong))):
            crane.replace(**wrong)


def test_remove_parts(crane):
    bare = mp.edit.remove_parts(crane, "jib arm")
    pose = crane.clips["animation"](0.5)
    assert (bare.parts, bare.rig) == (crane.parts[1:], crane.rig)
    assert np.array_equal(bare.vertices(pose), crane.vertices(pose)[4:])
    assert not any(material.texture for material in bare._asset.materials)
    assert mp.render(mp.edit.remove_parts(bare, [0]), size=(32, 32)).std() > 0
    with pytest.raises(KeyError, match="did you mean 'jib arm'"):
        mp.edit.remove_parts(crane, ["jib"])


def test_set_material(crane, tmp_path):
    (tmp_path / "new.png").write_bytes(png())
    jib = mp.edit.remove_parts(crane, 1)
    assert seen(mp.edit.set_material(jib, "jib arm", color="#336699")).tolist() == [0x33, 0x66, 0x99, 255]
    assert seen(mp.edit.set_material(jib, 0, color=(1.0, 0, 1), texture=np.full((2, 2), 200))).tolist() == [
        200,
        0,
        200,
        255,
    ]
    assert mp.edit.set_material(jib, 0, texture=tmp_path / "new.png")._asset.materials[
        0
    ].texture.pixels.shape == (2, 2, 4)
    for options, cause in [
        ({}, "give a color"),
        ({"color": "reed"}, "color must be"),
        ({"texture": [[0]]}, "needs UVs"),
    ]:
        with pytest.raises(ValueError, match=cause):
            mp.edit.set_material(mp.Model.from_arrays(np.eye(3), [(0, 1, 2)]), 0, **options)


def test_a_target_is_reached_exactly_in_the_pose_that_it_was_sculpted_in(rng):
    model = creature(rng)
    pose = wandering(rng, model)(0.4)
    shape = model.vertices(pose) + rng.normal(0, 0.1, model.vertices().shape)
    larger = mp.edit.add_targets(model, {"bulge": shape}, pose)
    again = mp.motion.adopt(larger, pose)
    assert_allclose(larger.vertices(again.morph(bulge=[0, 1])), [model.vertices(pose), shape], atol=1e-4)


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ({"flag.frame0": np.zeros((7, 3))}, "already has"),
        ({"a": np.zeros((6, 3))}, "has 6 vertices"),
        ({"a": np.full((7, 3), np.nan)}, "finite"),
    ],
)
def test_a_target_that_does_not_fit(crane, shapes, cause):
    with pytest.raises(ValueError, match=cause):
        mp.edit.add_targets(crane, shapes)


@pytest.fixture
def saved(crane, tmp_path):
    model = mp.edit.add_targets(crane.replace(meters_per_unit=0.5), {"wide": crane.vertices() * 2})
    model = mp.edit.set_material(mp.edit.remove_parts(model, 1), 0, color="red", texture=np.eye(3))
    space = mp.PoseSpace(model)
    space.add((0, 0), model.rest.morph(wide=0.5))
    mp.save_project(space, tmp_path / "a.json")
    return space


def test_a_project_keeps_the_edits_beside_the_file(saved, tmp_path):
    record = json.loads((tmp_path / "a.json").read_text("utf-8"))["model"]
    assert (record["path"], [edit["kind"] for edit in record["edits"]]) == (
        "crane.ase",
        ["replace", "add_targets", "remove_parts", "set_material"],
    )
    opened = mp.load_project(tmp_path / "a.json")
    assert (opened.poses, opened.model.meters_per_unit) == (saved.poses, 0.5)
    assert (
        everything(opened.model)
        == everything(saved.model)
        == everything(pickle.loads(pickle.dumps(saved.model)))
    )
    before = (tmp_path / "a.json").read_bytes()
    (tmp_path / "crane.ase").touch()
    mp.save_project(opened, tmp_path / "a.json")
    assert (tmp_path / "a.json").read_bytes() == before


def test_an_edit_that_no_longer_fits_the_file_is_named(saved, tmp_path):
    path = tmp_path / "crane.ase"
    path.write_bytes(path.read_bytes().replace(b"jib arm", b"boom"))
    with (
        pytest.warns(mp.MorphposeWarning),
        pytest.raises(mp.FormatError, match=r"edits\[1\]: no part named 'jib arm'"),
    ):
        mp.load_project(tmp_path / "a.json")


def test_the_command_line(crane, tmp_path):
    words = ["--without", "jib arm", "--up", "y", "--meters-per-unit", "2", "-o", str(tmp_path / "a.glb")]
    assert main(["export", str(tmp_path / "crane.ase"), *words]) == 0
    assert_allclose(mp.load(tmp_path / "a.glb").vertices(), 2 * crane.vertices()[4:], atol=1e-5)
