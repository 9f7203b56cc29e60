"""One bad part of a good file is left out, with a warning, and the rest loads."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.formats.collada import builder as collada
from tests.formats.fbx.builder import Fbx
from tests.formats.gltf.builder import TRIANGLE, Gltf

NAN = float("nan")


def glb_with(folder, weight, bind):
    file = Gltf()
    file.node["skin"] = file.add(
        "skins",
        joints=[file.add("nodes", name="bone")],
        inverseBindMatrices=file.accessor([np.eye(4) * bind]),
    )
    file.attributes["JOINTS_0"] = file.accessor(np.zeros((3, 4)), "uint8")
    file.attributes["WEIGHTS_0"] = file.accessor([(weight, 0, 0, 0)] * 3)
    return file.load(folder)


def fbx_with(folder, weight, bind):
    file = Fbx()
    mesh, bone = file.mesh(file.model("prop"), TRIANGLE, [(0, 1, 2)]), file.model("bone")
    file.skin(mesh, [(bone, [0, 1, 2], [weight] * 3, np.eye(4))])
    file.objects.children[-1]["Transform"].values[0] *= bind
    return file.load(folder)


def dae_with(folder, weight, bind):
    skin = collada.skin("skin", "base", {"bone": np.eye(4) * bind}, [{0: weight}] * 3)
    scene = {"node": '<instance_controller url="#skin"/>', "beside": '<node id="bone" sid="bone"/>'}
    return collada.load(folder, collada.document(collada.geometry(), skin, **scene))


@pytest.mark.parametrize(("weight", "bind"), [(NAN, 1), (np.inf, 1), (1, NAN)])
@pytest.mark.parametrize("load", [glb_with, fbx_with, dae_with])
def test_a_prop_whose_skin_is_not_finite_stays_where_it_is(tmp_path, load, weight, bind):
    with pytest.warns(mp.MorphposeWarning) as caught:
        model = load(tmp_path, weight, bind)
    assert "weights that are NaN or infinite" in str(caught[0].message)
    assert_allclose(model.vertices(), TRIANGLE)


@pytest.mark.parametrize(
    "instance", ['<instance_controller url="#skin"/>', '<instance_geometry url="#gone"/>']
)
def test_an_instance_whose_geometry_is_gone(tmp_path, instance):
    skin = collada.skin("skin", "gone", {"body": np.eye(4)}, [])
    with pytest.warns(mp.MorphposeWarning) as caught:
        model = collada.load(
            tmp_path, collada.document(collada.geometry(), skin, node=collada.SHOWN + instance)
        )
    assert "aren't in the file were left out: '#gone'" in str(caught[0].message)
    assert len(model.faces) == 1


def test_a_morph_whose_target_is_gone_moves_nothing(tmp_path):
    libraries = (
        collada.geometry(),
        collada.geometry("tall", 2 * TRIANGLE),
        collada.morph("m", "base", {"gone": 1, "tall": 0.5}),
    )
    with pytest.warns(mp.MorphposeWarning, match="aren't in the file were left out: 'gone'"):
        model = collada.load(tmp_path, collada.document(*libraries, node='<instance_controller url="#m"/>'))
    assert model.rig.morph_names == ("gone", "tall")
    assert_allclose(model.vertices(), 1.5 * TRIANGLE)
