"""The hierarchy, scenes and skins."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.formats.gltf.builder import TRIANGLE, Gltf, matrix_of, moved


def random_placement(rng):
    return {
        "translation": rng.normal(size=3).tolist(),
        "rotation": Rotation.from_rotvec(rng.normal(size=3)).as_quat().tolist(),
        "scale": (rng.uniform(0.5, 2, 3) * rng.choice([-1, 1], 3)).tolist(),
    }


def test_children_listed_before_their_parents(tmp_path, rng):
    inner, outer = random_placement(rng), random_placement(rng)
    file = Gltf()
    file.node.update(inner)
    file.add("nodes", name="parent", children=[0], **outer)
    model = file.load(tmp_path)
    assert (model.rig.names, model.rig.parents.tolist()) == (("parent", "body"), [-1, 0])
    assert_allclose(model.vertices(), moved(matrix_of(**outer) @ matrix_of(**inner), TRIANGLE), atol=1e-5)


def test_matrices_are_column_major_and_exact_even_with_shear_and_mirrors(tmp_path, rng):
    for _ in range(10):
        matrices = np.tile(np.eye(4), (3, 1, 1))
        matrices[:, :3] = rng.normal(size=(3, 3, 4))
        file = Gltf()
        file.node["matrix"] = matrices[2].T.ravel().tolist()
        for child, matrix in enumerate(matrices[1::-1]):
            file.add("nodes", children=[child], matrix=matrix.T.ravel().tolist())
        expected = moved(np.linalg.multi_dot(matrices), TRIANGLE)
        assert_allclose(file.load(tmp_path).vertices(), expected, atol=1e-4)


def test_a_mirrored_node_still_faces_outward(tmp_path):
    file = Gltf()
    file.node["scale"] = [-1, 1, 1]
    model = file.load(tmp_path)
    a, b, c = model.vertices()[model.faces[0]]
    assert np.cross(b - a, c - a)[2] > 0


def test_a_very_deep_hierarchy(tmp_path):
    file = Gltf()
    for child in range(3000):
        file.add("nodes", children=[child], translation=[1, 0, 0])
    assert file.load(tmp_path).vertices()[0].tolist() == [3000, 0, 0]


def test_names_are_made_unique(tmp_path):
    file = Gltf()
    file["nodes"] += [{"name": "body"}, {}, {"name": "\ud800"}]
    assert file.load(tmp_path).rig.names == ("body", "body.1", "node.2", "\\ud800")


def test_only_the_default_scene_is_read(tmp_path):
    file = Gltf()
    other = file.add("meshes", name="spare", primitives=[file.primitive])
    file.update(scene=1, scenes=[{"nodes": [file.add("nodes", mesh=other)]}, {"nodes": [0]}])
    with pytest.warns(mp.MorphposeWarning, match="default scene doesn't show were left out: 'spare'"):
        assert file.load(tmp_path).rig.names == ("body",)


def test_a_library_of_meshes_with_no_nodes(tmp_path):
    file = Gltf()
    file.mesh["name"] = "shape"
    del file["nodes"]
    assert file.load(tmp_path).rig.names == ("shape",)


def test_gpu_instances_become_children(tmp_path):
    file = Gltf()
    copies = {"TRANSLATION": file.accessor([(1, 0, 0), (2, 0, 0)]), "SCALE": file.accessor([(3, 3, 3)] * 2)}
    file.node.update(scale=[2, 2, 2], extensions={"EXT_mesh_gpu_instancing": {"attributes": copies}})
    expected = [2 * (3 * TRIANGLE + (x, 0, 0)) for x in (1, 2)]
    assert_allclose(file.load(tmp_path).vertices(), np.vstack(expected))


def skinned(joints, weights, dtype="float32", **options):
    file = Gltf()
    for number, first in enumerate(range(0, np.shape(joints)[1], 4)):
        four = np.s_[:, first : first + 4]
        file.attributes[f"JOINTS_{number}"] = file.accessor(np.array(joints)[four], "uint16")
        file.attributes[f"WEIGHTS_{number}"] = file.accessor(np.array(weights)[four], dtype, **options)
    file.node["skin"] = 0
    return file


def test_morphs_then_any_number_of_influences_and_not_the_nodes_own_transform(tmp_path, rng):
    joints, weights = [rng.permutation(12) for _ in TRIANGLE], rng.dirichlet(np.ones(12), 3)
    placements = [random_placement(rng) for _ in range(12)]
    binds = np.array([matrix_of(**random_placement(rng)) for _ in placements])
    file = skinned(joints, weights)
    file.node.update(random_placement(rng), weights=[0.5])
    file.primitive["targets"] = [{"POSITION": 0}]
    nodes = [file.add("nodes", **members) for members in placements]
    file.add("skins", joints=nodes, inverseBindMatrices=file.accessor(binds.swapaxes(1, 2)))
    bones = np.array([matrix_of(**members) for members in placements]) @ binds
    blended = np.einsum("vi,vijk->vjk", weights, bones[joints])
    expected = [moved(matrix, 1.5 * point) for matrix, point in zip(blended, TRIANGLE, strict=True)]
    assert_allclose(file.load(tmp_path).vertices(), expected, atol=1e-4)


def test_quantised_weights_are_renormalised_and_joints_may_be_outside_the_scene(tmp_path):
    file = skinned([(0, 1, 77, 0)] * 3, [(30, 90, 0, 0)] * 3, "uint8", normalized=True)
    file.add("skins", joints=[file.add("nodes", translation=[x, 0, 0]) for x in (0, 4)])
    file["scenes"] = [{"nodes": [0]}]
    with pytest.warns(mp.MorphposeWarning, match="3 vertices of 'body' don't sum to 1"):
        assert_allclose(file.load(tmp_path).vertices(), TRIANGLE + np.array((3, 0, 0)), rtol=1e-6)


def test_a_mesh_with_joints_on_a_node_with_no_skin_is_rigid(tmp_path):
    file = skinned([(0, 0, 0, 0)] * 3, [(1, 0, 0, 0)] * 3)
    file["nodes"] = [{"mesh": 0, "scale": [2, 2, 2]}]
    assert_allclose(file.load(tmp_path).vertices(), 2 * TRIANGLE)
