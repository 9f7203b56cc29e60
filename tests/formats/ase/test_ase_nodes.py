import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.formats.ase.builder import TETRAHEDRON, block, load, matrix, mesh, moved, node, node_matrix, solid
from tests.formats.facts import area_vectors

CORNERS, _ = TETRAHEDRON


def parents(model):
    names = model.rig.names
    return {name: names[up] if up >= 0 else None for name, up in zip(names, model.rig.parents, strict=True)}


def test_vertices_are_in_world_space_and_turn_about_the_pivot(tmp_path):
    shoulder = matrix((0, 0, 5), Rotation.from_euler("x", 90, degrees=True), (2, 2, 2))
    elbow = shoulder @ matrix((3, 0, 0))
    model = load(tmp_path, solid("upper", shoulder), solid("lower", elbow, parent="upper"))
    assert_allclose(model.rest.translation, [(0, 0, 5), (3, 0, 0)], atol=1e-9)
    assert_allclose(model.transforms(), [shoulder, elbow], atol=1e-9)
    bent = elbow @ matrix(rotation=Rotation.from_euler("z", 30, degrees=True))
    expected = np.concatenate([moved(shoulder, CORNERS), moved(bent, CORNERS)])
    assert_allclose(model.vertices(model.rest.rotate("lower", z=30)), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_any_hierarchy_keeps_its_shape_pivots_and_outward_faces(tmp_path, seed):
    """Non-uniform scales give the parent-relative matrices shear, and half of the objects are mirrored."""
    rng = np.random.default_rng(seed)
    scales = rng.uniform(0.5, 2, (12, 3)) * rng.choice([-1, 1], (12, 3))
    worlds = [matrix(rng.normal(size=3), Rotation.from_quat(rng.normal(size=4)), scale) for scale in scales]
    ups = [None, *(f"n{rng.integers(index)}" for index in range(1, 12))]
    order = rng.permutation(12)
    model = load(tmp_path, *(solid(f"n{index}", worlds[index], parent=ups[index]) for index in order))

    assert parents(model) == {f"n{index}": up for index, up in enumerate(ups)}
    points = model.vertices()
    assert_allclose(points, np.concatenate([moved(worlds[index], CORNERS) for index in order]), atol=1e-4)
    written = np.array([worlds[int(name[1:])] for name in model.rig.names])
    assert_allclose(model.transforms()[:, :3, 3], written[:, :3, 3], atol=1e-8)
    assert np.array_equal(np.linalg.det(model.transforms()) < 0, np.linalg.det(written) < 0)
    outward = points[model.faces].mean(axis=1) - points.reshape(12, 4, 3).mean(axis=1).repeat(4, axis=0)
    assert ((area_vectors(points, model.faces) * outward).sum(axis=1) > 0).all()


def test_a_mirrored_object_keeps_its_faces_and_its_negative_scale(tmp_path):
    model = load(tmp_path, node("left", mesh(), world=matrix(scale=(-1, 1, 1))))
    assert model.faces.tolist() == [[0, 1, 2]]
    assert_allclose(model.rest.scale, [(-1, 1, 1)])
    assert_allclose(model.normals(), [(0, 0, 1)] * 3, atol=1e-6)


def test_without_rows_the_matrix_comes_from_its_parts(tmp_path):
    parts = block("NODE_TM", "*TM_POS 1 2 3", "*TM_ROTAXIS 0 0 1", "*TM_ROTANGLE 0.5", "*TM_SCALE 1 2 4")
    model = load(tmp_path, block("GEOMOBJECT", parts, mesh()))
    assert_allclose(model.transforms()[0], matrix((1, 2, 3), Rotation.from_rotvec((0, 0, -0.5)), (1, 2, 4)))


def test_helpers_lights_and_target_cameras_are_parents(tmp_path):
    camera = node_matrix("eye.Target", matrix((9, 9, 9)))
    model = load(
        tmp_path,
        block('GROUP "outer"', block('GROUP "inner"', node("dummy", kind="HELPEROBJECT"))),
        node("eye", camera, parent="dummy", world=matrix((0, -4, 0)), kind="CAMERAOBJECT"),
        node("lamp", parent="eye", kind="LIGHTOBJECT"),
        node("box", mesh(), parent="lamp"),
    )
    assert parents(model) == {"dummy": None, "eye": "dummy", "lamp": "eye", "box": "lamp"}
    assert model.rest.translation[1].tolist() == [0, -4, 0]


def test_a_repeated_name_means_the_latest_object_that_has_it(tmp_path):
    arm = node("arm"), node("hand", mesh(), parent="arm")
    model = load(tmp_path, *arm, *arm, node("hand", parent="hand"))
    assert parents(model) == {
        "arm": None,
        "hand": "arm",
        "arm.1": None,
        "hand.1": "arm.1",
        "hand.2": "hand.1",
    }


def test_a_missing_parent_is_named(tmp_path):
    with pytest.warns(mp.MorphposeWarning, match="became roots: 'gone'"):
        model = load(tmp_path, solid("box", matrix((1, 0, 0)), parent="gone"))
    assert_allclose(model.vertices(), np.add(CORNERS, (1, 0, 0)))


@pytest.mark.parametrize("length", [1, 2, 5])
def test_a_cycle_of_parents_is_an_error(tmp_path, length):
    ring = [node(f"n{index}", parent=f"n{(index + 1) % length}") for index in range(length)]
    with pytest.raises(mp.FormatError, match=r"line 2: \*NODE_PARENT makes a cycle of 'n0'"):
        load(tmp_path, *ring, node("box", mesh(), parent="n0"))


def test_a_chain_may_be_deeper_than_any_stack(tmp_path):
    links = (f'*HELPEROBJECT {{ *NODE_NAME "{index}" *NODE_PARENT "{index + 1}" }}' for index in range(5000))
    model = load(tmp_path, node("tip", mesh(), parent="0"), *links, node("5000"))
    assert model.vertices(model.rest.translate("5000", z=2))[:, 2].tolist() == [2, 2, 2]


def test_an_object_that_is_scaled_to_nothing_keeps_its_vertices(tmp_path):
    with pytest.warns(mp.MorphposeWarning, match="scaled to nothing.*'flat'"):
        model = load(tmp_path, node("flat", mesh(*TETRAHEDRON), world=matrix((1, 1, 1), scale=(1, 1, 0))))
    assert_allclose(model.vertices(), CORNERS)
