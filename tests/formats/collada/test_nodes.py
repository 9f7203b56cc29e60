"""Transforms, the hierarchy and instances of nodes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from tests.formats.collada.builder import BLENDER, SHOWN, animation, document, geometry, load, words
from tests.formats.gltf.builder import TRIANGLE, matrix_of, moved


def random_transform(rng):
    """An element, and its matrix."""
    vector, degrees, matrix = rng.normal(size=3), rng.uniform(-400, 400), np.eye(4)
    matrix[:3] = rng.normal(size=(3, 4))
    turn = Rotation.from_rotvec(degrees * vector / np.linalg.norm(vector), degrees=True).as_quat()
    return [
        (f"<translate>{words(vector)}</translate>", matrix_of(translation=vector)),
        (f"<rotate>{words(vector)} {degrees}</rotate>", matrix_of(rotation=turn)),
        (f"<scale>{words(vector)}</scale>", matrix_of(scale=vector)),
        (f"<matrix>{words(matrix)}</matrix>", matrix),
    ][rng.integers(4)]


def test_transforms_compose_in_order_and_rest_exactly_even_with_shear(tmp_path, rng):
    for _ in range(25):
        elements, matrices = zip(*(random_transform(rng) for _ in range(6)), strict=True)
        node = f"{''.join(elements[:3])}<node>{''.join(elements[3:])}{SHOWN}</node>"
        expected = moved(np.linalg.multi_dot(matrices), TRIANGLE)
        assert_allclose(load(tmp_path, document(node=node)).vertices(), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ("<lookat>5 0 0  0 0 0  0 1 0</lookat>", [(5, 0, 0), (5, 0, -1), (5, 1, 0)]),
        ("<skew>45  0 1 0  1 0 0</skew>", [(0, 0, 0), (1, 0, 0), (1, 1, 0)]),
        ("<rotate>0 0 0 90</rotate>", TRIANGLE),
        ("<scale>0 2 1</scale>", [(0, 0, 0), (0, 0, 0), (0, 2, 0)]),
        ("<matrix>1 0 0 3  0 1 0 0  0 0 1 0  0 0 0 0</matrix>", [(3, 0, 0), (4, 0, 0), (3, 1, 0)]),
    ],
)
def test_rarer_transforms(tmp_path, transform, expected):
    assert_allclose(load(tmp_path, document(node=transform + SHOWN)).vertices(), expected, atol=1e-6)


def test_each_instance_of_a_node_is_posed_on_its_own(tmp_path):
    library = (
        f'<library_nodes><node id="leg-id" name="leg"><scale>2 2 2</scale>{SHOWN}</node></library_nodes>'
    )
    leg = '<instance_node url="#leg-id"/>'
    beside = f'<node sid="far"><translate>0 0 5</translate>{leg}</node>'
    model = load(tmp_path, document(geometry(), library, node=leg, beside=beside))
    assert (model.rig.names, model.rig.parents.tolist()) == (("body", "leg", "far", "leg.1"), [-1, 0, -1, 2])
    expected = [*2 * TRIANGLE, *(2 * TRIANGLE + (0, 0, 6))]
    assert_allclose(model.vertices(model.rest.translate("leg.1", z=1)), expected)


@pytest.mark.parametrize("axis", "xyz")
def test_axes_and_units_are_reported_and_not_applied(tmp_path, axis):
    asset = f'<asset><unit meter="0,010000"/><up_axis> {axis.upper()}_UP </up_axis></asset>'
    model = load(tmp_path, document(asset, geometry()))
    assert (model.up, model.meters_per_unit, model.vertices().tolist()) == (axis, 0.01, TRIANGLE.tolist())


def test_the_chosen_scene_is_read(tmp_path):
    other = '<library_visual_scenes><visual_scene id="draft"/></library_visual_scenes>'
    assert load(tmp_path, document(geometry(), other)).rig.names == ("body",)


def test_blenders_decomposed_transforms_are_read_as_blender_applies_them(tmp_path):
    stack = """<scale sid="scale">2 3 4</scale><rotate sid="rotationZ">0 0 1 30</rotate>
        <rotate sid="rotationY">0 1 0 20</rotate><rotate sid="rotationX">1 0 0 10</rotate>
        <translate sid="location">1 0 0</translate>"""
    slide = animation("body/location.X", [0, 1], [1, 5])
    model = load(tmp_path, document(BLENDER, geometry(), slide, node=stack + SHOWN))
    turned = Rotation.from_euler("xyz", (10, 20, 30), degrees=True).apply(TRIANGLE * (2, 3, 4))
    assert_allclose(model.vertices(), turned + np.array([1, 0, 0]), atol=1e-6)
    assert_allclose(model.vertices(model.clips["animation"](1)), turned + np.array([5, 0, 0]), atol=1e-6)
