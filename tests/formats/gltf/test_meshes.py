"""Accessors, primitives and morph targets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import morphpose as mp
from tests.formats.gltf.builder import TRIANGLE, Gltf

SQUARE = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]


def test_vertices_keep_their_order_even_if_repeated_or_unused(tmp_path):
    points = [(9, 9, 9), *TRIANGLE, TRIANGLE[0]]
    file = Gltf(points)
    file.primitive["indices"] = file.accessor([4, 2, 3], "uint8")
    model = file.load(tmp_path)
    assert_array_equal(model.vertices(), points)
    assert (model.faces.tolist(), model.up, model.meters_per_unit) == ([[4, 2, 3]], "y", 1)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "uint32"])
def test_primitives_with_the_same_attributes_share_their_vertices(tmp_path, dtype):
    file = Gltf(SQUARE)
    file.mesh["primitives"] = [
        file.primitive | {"indices": file.accessor(face, dtype)} for face in ([0, 1, 2], [2, 1, 3])
    ]
    model = file.load(tmp_path)
    assert (len(model.vertices()), model.faces.tolist()) == (4, [[0, 1, 2], [2, 1, 3]])


@pytest.mark.parametrize(
    ("mode", "faces"), [(5, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]), (6, [[0, 1, 2], [0, 2, 3], [0, 3, 4]])]
)
def test_strips_and_fans(tmp_path, mode, faces):
    file = Gltf([*SQUARE, (0, 2, 0)])
    file.primitive["mode"] = mode
    assert file.load(tmp_path).faces.tolist() == faces


@pytest.mark.parametrize(
    ("dtype", "stored", "meant"),
    [
        ("int8", [-128, -127, 127], [-1, -1, 1]),
        ("uint8", [0, 51, 255], [0, 0.2, 1]),
        ("int16", [-32768, 0, 32767], [-1, 0, 1]),
        ("uint16", [0, 13107, 65535], [0, 0.2, 1]),
    ],
)
@pytest.mark.parametrize("normalized", [False, True])
def test_quantised_positions_and_targets(tmp_path, dtype, stored, meant, normalized):
    file = Gltf()
    file["extensionsRequired"] = ["KHR_mesh_quantization"]
    file.attributes["POSITION"] = file.accessor([stored] * 3, dtype, normalized=normalized)
    file.primitive["targets"] = [dict(file.attributes)]
    model = file.load(tmp_path)
    point = np.array(meant if normalized else stored)
    assert_allclose(model.vertices(model.rest.morph({0: [0, 1]}))[:, 0], [point, 2 * point], rtol=1e-6)


def test_interleaved_attributes_whose_last_element_ends_the_view(tmp_path):
    file = Gltf()
    rows = np.column_stack([np.tile((1, 0, 0), (3, 1)), TRIANGLE, np.full(3, 99)]).astype(np.float32)
    view = file.view(rows.tobytes()[:-4], byteStride=28)
    for name, offset in (("NORMAL", 0), ("POSITION", 12)):
        file.attributes[name] = file.add(
            "accessors", bufferView=view, byteOffset=offset, componentType=5126, count=3, type="VEC3"
        )
    model = file.load(tmp_path)
    assert_array_equal(model.vertices(), TRIANGLE)
    assert_array_equal(model.normals(), [(1, 0, 0)] * 3)


@pytest.mark.parametrize("backed", [False, True])
@pytest.mark.parametrize("as_target", [False, True])
def test_sparse_accessors_replace_what_is_stored_or_else_zeros(tmp_path, backed, as_target):
    file = Gltf()
    index = file.accessor(np.full((3, 3), 7), sparse=file.sparse([0, 2], [(1, 2, 3), (4, 5, 6)]))
    if not backed:
        del file["accessors"][index]["bufferView"]
    expected = np.array([(1, 2, 3), (7 * backed,) * 3, (4, 5, 6)])
    if as_target:
        file.primitive["targets"], file.mesh["weights"] = [{"POSITION": index}], [1]
    else:
        file.attributes["POSITION"] = index
    assert_array_equal(file.load(tmp_path).vertices(), expected + as_target * TRIANGLE)


def test_any_number_of_targets_are_deltas_with_any_weight(tmp_path, rng):
    deltas, weights = rng.normal(size=(70, 3, 3)), rng.uniform(-2, 2, 70)
    file = Gltf()
    file.primitive["targets"] = [{"POSITION": file.accessor(target)} for target in deltas]
    model = file.load(tmp_path)
    assert not model.rest.morphs.any()
    expected = TRIANGLE + np.tensordot(weights, deltas, 1)
    assert_allclose(model.vertices(model.rest.replace(morphs=weights)), expected, atol=1e-4)


def test_each_instance_has_its_own_morphs_and_its_weights_override_the_meshs(tmp_path):
    file = Gltf()
    file.primitive["targets"] = [{"POSITION": 0}, {"NORMAL": 0}]
    file.mesh.update(weights=[0.5, 0.25], extras={"targetNames": ["grow", "shine"]})
    file.add("nodes", mesh=0, weights=[-1, 0])
    file.add("nodes", mesh=0, weights=[])
    model = file.load(tmp_path)
    assert model.rig.morph_names[:4] == ("grow", "shine", "grow.1", "shine.1")
    assert_allclose(model.vertices().reshape(3, 3, 3), [1.5 * TRIANGLE, 0 * TRIANGLE, 1.5 * TRIANGLE])


@pytest.mark.parametrize("extras", [7, {"targetNames": "ab"}, {"targetNames": [None]}, {"targetNames": []}])
def test_extras_that_hold_no_names(tmp_path, extras):
    file = Gltf()
    file.primitive["targets"], file.mesh["extras"] = [{"POSITION": 0}], extras
    assert file.load(tmp_path).rig.morph_names == ("morph.0",)


def test_one_morph_moves_all_of_a_meshs_primitives(tmp_path):
    file = Gltf()
    file.primitive["targets"] = [{"POSITION": 0}]
    second = {"POSITION": file.accessor(TRIANGLE + 5)}
    file.mesh["primitives"].append({"attributes": second, "targets": [second]})
    model = file.load(tmp_path)
    assert_array_equal(model.vertices(model.rest.replace(morphs=[1])), 2 * model.vertices())


def test_normals_follow_a_morph(tmp_path):
    file = Gltf()
    file.attributes["NORMAL"] = file.accessor([(0, 0, 1)] * 3)
    file.primitive["targets"] = [{"POSITION": file.accessor([(0, 0, 0), (0, 0, 0), (0, -1, 1)])}]
    model = file.load(tmp_path)
    assert_allclose(model.normals(model.rest.replace(morphs=[1])), [(0, -1, 0)] * 3, atol=1e-6)


def test_lines_in_many_meshes_share_one_warning(tmp_path):
    file = Gltf()
    for number in range(20):
        mesh = file.add("meshes", name=f"edge {number}", primitives=[file.primitive | {"mode": 1}])
        file.add("nodes", mesh=mesh)
    with pytest.warns(mp.MorphposeWarning, match="lines of meshes were left out: 'edge 0', .* and 8 more"):
        model = file.load(tmp_path)
    assert (len(model.faces), len(model.warnings)) == (1, 1)


def test_a_file_of_only_points_is_an_error_that_says_so(tmp_path):
    file = Gltf()
    file.primitive["mode"] = 0
    with pytest.raises(mp.FormatError, match=r"no triangles.*the points of meshes were left out"):
        file.load(tmp_path)
