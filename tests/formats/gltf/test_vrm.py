import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.formats.gltf.builder import TRIANGLE, avatar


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
