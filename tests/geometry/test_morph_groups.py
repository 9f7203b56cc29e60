"""Meshes that share a target's name move together, wherever a morph is named."""

import pickle

import numpy as np
import pytest

import morphpose as mp
from morphpose._cli.main import main
from tests.editor.test_posing import posing
from tests.export.test_glb import document
from tests.formats.gltf.builder import Gltf


def face(*meshes):
    """A glTF model of triangles. Each of `meshes` lists the name and the z offset of each of its targets."""
    file = Gltf()
    file["meshes"], file["nodes"] = [], [{"mesh": mesh} for mesh in range(len(meshes))]
    for lifts in meshes:
        targets = [{"POSITION": file.accessor([(0, 0, lift)] * 3)} for _, lift in lifts]
        file.add(
            "meshes",
            primitives=[file.primitive | {"targets": targets}],
            extras={"targetNames": [name for name, _ in lifts]},
        )
    return file


@pytest.fixture
def model(tmp_path):
    return face([("jaw", 0), ("brow", 5)], [("jaw", 1), ("brow", 5)], [("jaw", 2)]).load(tmp_path)


def test_a_plain_name_sets_all_and_a_suffixed_one_wins(model):
    assert model.rig.morph_names == ("jaw", "brow", "jaw.1", "brow.1", "jaw.2")
    assert model.rig.morph_groups == {"jaw": (0, 2, 4), "brow": (1, 3)}
    assert model.rest.morph(jaw=[1, 2]).morphs.tolist() == [[1, 0, 1, 0, 1], [2, 0, 2, 0, 2]]
    assert model.rest.morph({"jaw.2": 3, 0: 4}, jaw=1).morphs.tolist() == [4, 0, 1, 0, 3]


def test_namesakes_on_one_mesh_and_names_that_only_look_suffixed_stay_apart(tmp_path):
    rig = face([("a", 1), ("a", 2), ("b", 3), ("b.1", 4)], [("a", 5)]).load(tmp_path).rig
    assert rig.morph_groups == {"a": (0, 4), "a.1": (1,), "b": (2,), "b.1": (3,)}


def test_groups_survive_a_glb_a_pickle_and_a_packed_project(model, tmp_path):
    path = mp.export(model, tmp_path / "out.glb")
    assert [mesh["extras"]["targetNames"] for mesh in document(path)["meshes"]] == [["jaw", "brow"]] * 2 + [
        ["jaw"]
    ]
    exported = mp.load(mp.export(mp.load(path), tmp_path / "again.glb"))
    space = mp.PoseSpace(exported)
    space.add((0, 0), model.rest.morph({0: 1}))
    (tmp_path / "again.glb").unlink()
    mp.save_project(space, tmp_path / "a.json")
    opened = mp.load_project(tmp_path / "a.json")
    assert opened.poses == space.poses
    for other in (exported, opened.model, pickle.loads(pickle.dumps(model))):
        assert (other.rig, other.rig.morph_groups) == (model.rig, model.rig.morph_groups)
        assert other.vertices(other.rest.morph(jaw=1))[::3, 2].tolist() == [0, 1, 2]


def test_check_judges_a_group_as_one(model, tmp_path):
    assert not [finding for finding in mp.check(model) if finding.code.endswith("-target")]
    dead = face([("jaw", 0), ("brow", 1)], [("jaw", 0), ("brow", 1)]).load(tmp_path)
    assert [(finding.code, finding.where) for finding in mp.check(dead)] == [
        ("dead-target", {"morph": "jaw"})
    ]


def test_the_command_line(model, tmp_path, capsys):
    path = str(mp.export(model, tmp_path / "out.glb"))
    assert (
        main(["export", path, "--morph", "jaw=2", "--morph", "jaw.2=1", "-o", str(tmp_path / "a.npz")]) == 0
    )
    assert np.load(tmp_path / "a.npz")["vertices"][::3, 2].tolist() == [0, 2, 2]
    assert (
        main(["record", path, "--size=8x8", "--fps=1", "-o", str(tmp_path / "a.gif")])
        == main(["info", path])
        == 0
    )
    printed = capsys.readouterr().out
    assert ["6 frames" in printed, "jaw (on 3 meshes)" in printed] == [True, True]


def test_the_editor_has_one_slider_for_each_name(model):
    user = posing(model)
    assert [text.text for text in user.texts if text.text.startswith("jaw")] == ["jaw"]
    user.press("jaw")
    first, _, second, _, third = user.space.poses[0].morphs
    assert first == second == third != 0
