import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.formats.gltf.builder import TRIANGLE, avatar, early_avatar, seen, vrm_animation

CASES = Path(__file__).parents[1] / "cases"


def loaded(tmp_path, file, name="a.vrm"):
    (tmp_path / name).write_bytes(file.glb())
    return mp.load(tmp_path / name)


@pytest.mark.parametrize("version", ["VRM", "VRMC_vrm"])
def test_expressions_are_morphs(tmp_path, version):
    model = loaded(tmp_path, avatar(version))
    assert model.rig.morph_names == ("lid", "aa.1", "blink", "aa")
    assert model._asset.humanoid == {"hips": "body"}
    for name, move in {"blink": (0, 0, 1), "aa": (0.5, 0, 0.25), "aa.1": (1, 0, 0)}.items():
        assert_allclose(model.vertices(model.rest.morph({name: 1})), TRIANGLE + move)
    assert not list(mp.check(model))


def test_as_a_glb_it_has_only_its_targets(tmp_path):
    assert loaded(tmp_path, avatar("VRM"), "a.glb").rig.morph_names == ("lid", "aa")


def test_what_an_expression_cannot_do_is_named(tmp_path):
    file = avatar("VRMC_vrm")
    blush = {"materialColorBinds": [{}], "morphTargetBinds": [{"node": 0, "index": 7}]}
    file["extensions"]["VRMC_vrm"]["expressions"]["custom"] = {"blush": blush}
    with pytest.warns(mp.MorphposeWarning) as caught:
        assert "blush" not in loaded(tmp_path, file).rig.morph_names
    assert ["names no morph target" in str(caught[0].message), "'blush'" in str(caught[1].message)] == [
        True,
        True,
    ]


def test_an_early_avatar_has_minus_one_for_what_it_lacks_and_mtoon_ignores_vertex_colours(tmp_path):
    file = early_avatar()
    model = loaded(tmp_path, file)
    assert model.rig.morph_names == ("lift", "joy")
    assert seen(model).tolist() == [255] * 4
    del file["extensions"]["VRM"]["materialProperties"]
    assert seen(loaded(tmp_path, file)).tolist() == [0, 0, 255, 255]
    file["materials"][0]["extensions"] = {"VRMC_materials_mtoon": {}}
    assert seen(loaded(tmp_path, file)).tolist() == [255] * 4


def test_a_binary_expression_is_off_or_on_in_a_project_and_an_export_too(tmp_path):
    model, weights = loaded(tmp_path, early_avatar()), [-1, 0, 0.4, 0.5, 0.501, 1, 2]
    space = mp.PoseSpace(model)
    space.add((0, 0), model.rest)
    mp.save_project(space, tmp_path / "a.json")
    for each in (model, mp.load_project(tmp_path / "a.json").model):
        assert_allclose(each.vertices(each.rest.morph(joy=weights))[:, 0, 2], [0] * 4 + [-1] * 3, atol=1e-6)
    ramp = mp.Clip.from_keys([model.rest, model.rest.morph(joy=1)], [0, 1])
    back = mp.load(mp.export(model, tmp_path / "a.glb", clips={"ramp": ramp}))
    assert_allclose(back.vertices(back.clips["ramp"]([0.49, 0.51]))[:, 0, 2], [0, 1], atol=1e-3)


def test_a_column_drives_an_expression_and_not_its_target_as_well(tmp_path):
    file = avatar("VRMC_vrm")
    file.mesh["extras"]["targetNames"] = ["blendShape1.Blink", "AA"]
    loaded(tmp_path, file)
    (tmp_path / "take.csv").write_text("Time,Blink,Aa\n0,1,0\n1,0,1")
    with pytest.warns(mp.MorphposeWarning, match="have no column"):
        model = mp.load(tmp_path / "a.vrm", clips=[tmp_path / "take.csv"])
    assert model.clips["take"]([0, 1]).morphs.tolist() == [[0, 0, 1, 0], [0, 0, 0, 1]]


def test_a_vrm_animation_moves_an_avatar_whose_bones_have_other_names():
    wanted = json.loads((CASES / "walk.json").read_text())  # by plain forward kinematics
    walk, figure = mp.load(CASES / "walk.vrma"), mp.load(CASES / "figure.vrm", clips=[CASES / "walk.vrma"])
    for clip in (figure.clips["walk"], mp.motion.retarget(walk, walk.clips["go"], figure)):
        assert_allclose(figure.vertices(clip(np.array(wanted["times"]))), wanted["vertices"], atol=0.02)


def test_a_vrm_animations_expressions_drive_an_avatar_of_the_other_version(tmp_path):
    file = vrm_animation()
    (smile,) = loaded(tmp_path, file, "smile.vrma").clips.values()
    assert smile([0.25, 1]).morphs.tolist() == [[0.5], [1]]
    loaded(tmp_path, early_avatar())
    model = mp.load(tmp_path / "a.vrm", clips=[tmp_path / "smile.vrma"])
    assert model.clips["smile"](0.25).morphs.tolist() == [0, 0.5]
    file["extensions"]["VRMC_vrm_animation"]["lookAt"] = {"node": 0}
    with pytest.warns(mp.MorphposeWarning, match="gaze was left out"):
        loaded(tmp_path, file, "smile.vrma")
