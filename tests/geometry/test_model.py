import pickle

import numpy as np
import pytest

import morphpose as mp
from tests import twins

TRIANGLE = np.eye(3), [(0, 1, 2)]
TWO_NODES = mp.Rig(["a", "b"], [-1, 0])


def test_from_arrays_copies_and_the_model_is_read_only():
    vertices, faces = np.eye(3, dtype=np.float32), np.int32([(0, 1, 2)])
    model = mp.Model.from_arrays(vertices, faces)
    vertices[:], faces[:] = 7, 0
    assert np.array_equal(model.vertices(), np.eye(3))
    assert model.faces.tolist() == [[0, 1, 2]]
    with pytest.raises(ValueError, match="read-only"):
        model.faces[0, 0] = 1
    with pytest.raises(AttributeError):
        model.faces = faces
    with pytest.raises(TypeError):
        model.clips["new"] = None


def test_a_mesh_with_no_skin_rotates_about_the_first_nodes_pivot():
    rest = mp.Pose(TWO_NODES).translate("a", x=1)
    model = mp.Model.from_arrays(*TRIANGLE, rest=rest)
    np.testing.assert_allclose(model.vertices(), np.eye(3), atol=1e-7)
    turned = model.vertices(model.rest.rotate("a", z=180))
    np.testing.assert_allclose(turned, [(1, 0, 0), (2, -1, 0), (2, 0, 1)], atol=1e-6)


def test_pickling_after_use(rng):
    points, faces = twins.ball(rng)
    model = mp.Model.from_arrays(points, faces, targets={"big": 2 * points}, up="z", meters_per_unit=0.01)
    pose = model.rest.morph(big=0.3)
    expected = model.vertices(pose)
    copy = pickle.loads(pickle.dumps(model))
    assert np.array_equal(copy.vertices(pose), expected)
    assert (copy.up, copy.meters_per_unit) == ("z", 0.01)
    assert repr(copy) == "<Model: 60 vertices, 116 triangles, 1 node, morphs ['big']>"


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"vertices": np.eye(3)[:, :2]}, ValueError, r"shape \(V, 3\)"),
        ({"vertices": np.eye(3) * np.nan}, ValueError, "finite"),
        ({"vertices": np.eye(3) * 1e300}, ValueError, "float32"),
        ({"vertices": [[0, 0, 0], [1, 1]]}, ValueError, "regular array"),
        ({"vertices": np.broadcast_to(0.0, (50_000_001, 3))}, mp.LimitError, "50,000,000"),
        ({"faces": [(0, 1, 3)]}, ValueError, "index 3"),
        ({"faces": [(0, 1, -1)]}, ValueError, "index -1"),
        ({"faces": [(0, 1, 2**32)]}, ValueError, "index 4294967296"),
        ({"faces": [(0, 1, 1.5)]}, TypeError, "integers"),
        ({"faces": [(0, 1, 2, 0)]}, ValueError, r"\(F, 3\)"),
        ({"targets": {"bend": np.zeros((4, 3))}}, ValueError, "'bend' has 4 vertices, but the base has 3"),
        ({"texture": np.zeros((2, 2, 3))}, ValueError, "needs uvs"),
        ({"uvs": np.zeros((4, 2))}, ValueError, "uvs must have shape"),
        ({"uvs": np.zeros((3, 2)), "texture": np.zeros((1, 16_385))}, mp.LimitError, "16,384"),
        ({"color": (2.0, 0, 0)}, ValueError, "between 0 and 1"),
        ({"skin": ([[2]] * 3, [[1]] * 3), "rig": TWO_NODES}, ValueError, "index 2"),
        ({"rig": mp.Rig(["a"], [-1], ["smile"])}, ValueError, "smile"),
        ({"up": "w"}, ValueError, "'x', 'y', 'z'"),
        ({"meters_per_unit": 0}, ValueError, "positive"),
    ],
)
def test_bad_arrays_are_refused(changes, error, message):
    with pytest.raises(error, match=message):
        mp.Model.from_arrays(**{"vertices": TRIANGLE[0], "faces": TRIANGLE[1], **changes})


@pytest.mark.parametrize(
    ("out", "error"),
    [
        (np.empty((3, 3)), TypeError),
        ([[0.0] * 3] * 3, TypeError),
        (np.empty((3, 3), ">f4"), TypeError),
        (np.empty((2, 3), np.float32), ValueError),
        (np.empty((3, 6), np.float32)[:, ::2], ValueError),
        (np.frombuffer(bytes(36), np.float32).reshape(3, 3), ValueError),
        (np.frombuffer(bytearray(37), np.float32, offset=1).reshape(3, 3), ValueError),
    ],
)
def test_a_wrong_out_is_refused(out, error):
    with pytest.raises(error, match="out must"):
        mp.Model.from_arrays(*TRIANGLE).vertices(out=out)


def test_a_pose_of_another_rig_is_refused():
    model = mp.Model.from_arrays(*TRIANGLE)
    with pytest.raises(ValueError, match="another rig"):
        model.vertices(mp.Pose(TWO_NODES))
    with pytest.raises(TypeError, match="expected a Pose"):
        model.normals(np.zeros(3))
