"""Morphs and skins, against the specification's formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.formats.collada.builder import (
    BLENDER,
    ONE_FACE,
    SHOWN,
    document,
    geometry,
    load,
    morph,
    skin,
    words,
)
from tests.formats.gltf.builder import TRIANGLE, matrix_of, moved

UP, EYE = np.array((0, 0, 1)), np.eye(4)
WHOLLY = [{0: 1}] * 3


def instance(name, *roots):
    skeletons = "".join(f"<skeleton>#{root}</skeleton>" for root in roots)
    return f'<instance_controller url="#{name}">{skeletons}</instance_controller>'


def joint(attributes, height, inside=""):
    return f"<node {attributes}><translate>0 0 {height}</translate>{inside}</node>"


def random_matrix(rng):
    return matrix_of(rng.normal(size=3), rng.normal(size=4), rng.uniform(0.5, 2, 3))


@pytest.mark.parametrize("method", ["NORMALIZED", "RELATIVE", None])
@pytest.mark.parametrize("body", [ONE_FACE, ""], ids=["primitives", "none"])
def test_morph_methods(tmp_path, rng, method, body):
    shapes, saved, other = rng.normal(size=(9, 3, 3)), rng.uniform(-1, 2, 9), rng.uniform(-1, 2, 9)
    weights = {f"shape{number}": weight for number, weight in enumerate(saved)}
    targets = (geometry(name, shape, body) for name, shape in zip(weights, shapes, strict=True))
    text = document(geometry(), *targets, morph("m", "base", weights, method), node=instance("m"))
    model = load(tmp_path, text.replace('method="None"', ""))
    assert (model.rig.morph_names, len(model.faces)) == (tuple(weights), 1)
    for pose, amounts in ((model.rest, saved), (model.rest.replace(morphs=other), other)):
        share = 1 if method == "RELATIVE" else 1 - amounts.sum()
        assert_allclose(model.vertices(pose), share * TRIANGLE + np.tensordot(amounts, shapes, 1), atol=1e-5)


def test_a_morph_whose_targets_the_exporter_lost(tmp_path):
    with pytest.warns(mp.MorphposeWarning, match="'base' lists no targets: the exporter lost them"):
        model = load(tmp_path, document(geometry(), morph("m", "base", {}), node=instance("m")))
    assert (model.rig.morph_names, len(model.faces)) == ((), 1)


def test_blenders_shape_keys_are_found_although_nothing_refers_to_them(tmp_path):
    libraries = geometry(), geometry("big", 3 * TRIANGLE), morph("m", "base", {"big": 0.5})
    assert_allclose(load(tmp_path, document(BLENDER, *libraries, node=SHOWN)).vertices(), 2 * TRIANGLE)
    with pytest.warns(mp.MorphposeWarning, match="that the scene doesn't show were left out"):
        assert_allclose(load(tmp_path, document(*libraries, node=SHOWN)).vertices(), TRIANGLE)


def test_any_number_of_influences_with_a_bind_shape_and_not_the_nodes_own_transform(tmp_path, rng):
    worlds, inverses = (np.array([random_matrix(rng) for _ in range(11)]) for _ in range(2))
    weights, shape = rng.dirichlet(np.ones(11), 3), random_matrix(rng)
    joints = {f"j{number}": inverse for number, inverse in enumerate(inverses)}
    bones = skin("s", "base", joints, [dict(enumerate(row)) for row in weights], shape)
    nodes = "".join(f'<node sid="j{n}"><matrix>{words(row)}</matrix></node>' for n, row in enumerate(worlds))
    text = document(geometry(), bones, node=f"<scale>9 9 9</scale>{instance('s')}", beside=nodes)
    blended = np.tensordot(weights, worlds @ inverses @ shape, 1)
    expected = [moved(matrix, point) for matrix, point in zip(blended, TRIANGLE, strict=True)]
    assert_allclose(load(tmp_path, text).vertices(), expected, atol=1e-4)


def test_weights_are_renormalised_and_joint_minus_one_is_the_bind_shape(tmp_path):
    bones = skin("s", "base", {"j": EYE}, [{0: 0.18}, {0: 0.88, -1: 0.88}, {}], np.diag([2, 2, 2, 1]))
    with (
        pytest.warns(mp.MorphposeWarning, match=r"don't sum to 1 \(sums run from 0\.18 to 1\.76\)"),
        pytest.warns(mp.MorphposeWarning, match="no skin weights at 1 vertex; such a vertex stays"),
    ):
        model = load(tmp_path, document(geometry(), bones, node=instance("s"), beside=joint('sid="j"', 4)))
    assert_allclose(model.vertices(), 2 * TRIANGLE + [4 * UP, 2 * UP, 0 * UP], atol=1e-6)


@pytest.mark.parametrize("which", ["inverse bind", "bind shape"])
def test_a_bind_matrix_with_perspective_is_warned_of(tmp_path, which):
    skewed = np.vstack([EYE[:3], (0.5, 0, 0, 1)])
    inverse, shape = (skewed, EYE) if which == "inverse bind" else (EYE, skewed)
    bones = skin("s", "base", {"j": inverse}, WHOLLY, shape)
    with pytest.warns(mp.MorphposeWarning, match="is not affine"):
        model = load(tmp_path, document(geometry(), bones, node=instance("s"), beside=joint('sid="j"', 0)))
    assert_allclose(model.vertices(), TRIANGLE)


@pytest.mark.parametrize(("kind", "height"), [("Name", 1), ("IDREF", 2)])
def test_names_are_sids_and_idrefs_are_ids(tmp_path, kind, height):
    nodes = joint('name="j"', 3) + joint('id="j"', 2) + joint('sid="j"', 1)
    text = document(
        geometry(), skin("s", "base", {"j": EYE}, WHOLLY, kind=kind), node=instance("s"), beside=nodes
    )
    assert_allclose(load(tmp_path, text).vertices(), TRIANGLE + height * UP)


def test_each_instance_binds_to_its_own_skeleton(tmp_path):
    nodes = joint('id="a"', 1, joint('sid="j"', 0)) + joint('id="b"', 2, joint('sid="j"', 0))
    shown = instance("s", "b") + instance("s", "a")
    text = document(geometry(), skin("s", "base", {"j": EYE}, WHOLLY), node=shown, beside=nodes)
    assert load(tmp_path, text).vertices()[:, 2].tolist() == [2, 2, 2, 1, 1, 1]


def test_each_copy_of_an_instanced_character_binds_to_its_own_joints(tmp_path):
    figure = f"""<library_nodes><node id="figure">{joint('id="j"', 1)}{instance("s", "j")}</node>
        </library_nodes>"""
    copies = "".join(joint("", height, '<instance_node url="#figure"/>') for height in (10, 20))
    text = document(geometry(), skin("s", "base", {"j": EYE}, WHOLLY), figure, node=copies)
    assert load(tmp_path, text).vertices()[::3, 2].tolist() == [11, 21]


def test_joint_names_that_hold_spaces(tmp_path):
    names = ["Bip01", "Bip01 L Thigh", "左\u3000足"]
    bones = skin("s", "base", dict.fromkeys(names, EYE), [{0: 1}, {1: 1}, {2: 1}])
    nodes = "".join(joint(f'sid="{name}"', height) for height, name in enumerate([*names, "Bip01 L"], 1))
    model = load(tmp_path, document(geometry(), bones, node=instance("s"), beside=nodes))
    assert model.vertices()[:, 2].tolist() == [1, 2, 3]


def test_a_missing_joint_stays_as_it_was_bound(tmp_path):
    bones = skin("s", "base", {"gone": np.diag([5, 5, 5, 1])}, WHOLLY)
    with pytest.warns(mp.MorphposeWarning, match="joints that are not in the scene .*'gone'"):
        assert_allclose(load(tmp_path, document(geometry(), bones, node=instance("s"))).vertices(), TRIANGLE)


@pytest.mark.parametrize("chain", ["skin of a morph", "morph of a skin", "morph of skins"])
def test_controllers_chain_both_ways(tmp_path, chain):
    def bones(name, base):
        return skin(name, base, {"j": EYE}, WHOLLY)

    controllers = {
        "skin of a morph": [morph("m", "base", {"big": 0.5}), bones("top", "m")],
        "morph of a skin": [bones("s", "base"), morph("top", "s", {"big": 0.5})],
        "morph of skins": [bones("s", "base"), bones("t", "big"), morph("top", "s", {"t": 0.5})],
    }[chain]
    shapes = geometry(), geometry("big", 3 * TRIANGLE)
    model = load(tmp_path, document(*shapes, *controllers, node=instance("top"), beside=joint('sid="j"', 1)))
    assert_allclose(model.vertices(), 2 * TRIANGLE + UP)
    posed = model.rest.morph(big=1).rotate("j", z=180)
    assert_allclose(model.vertices(posed), -3 * TRIANGLE + UP, atol=1e-6)


def test_a_morph_of_a_morph(tmp_path):
    def chained(method):
        shapes = geometry(), geometry("big", 3 * TRIANGLE), geometry("high", TRIANGLE + 8 * UP)
        morphs = morph("in", "base", {"big": 0.5}), morph("out", "in", {"high": 0.25}, method)
        return load(tmp_path, document(*shapes, *morphs, node=instance("out")))

    assert_allclose(chained("RELATIVE").vertices(), 2.25 * TRIANGLE + 2 * UP)
    with pytest.warns(mp.MorphposeWarning, match="exact only at the inner one's saved weights"):
        assert_allclose(chained("NORMALIZED").vertices(), 1.75 * TRIANGLE + 2 * UP)
