"""FBX's chain of transforms, against plain matrices."""

from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.formats.fbx.builder import SQUARE, Fbx
from tests.formats.gltf.builder import matrix_of, moved

ORDERS = ["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"]
POINTS = [
    "Lcl_Translation",
    "RotationOffset",
    "RotationPivot",
    "ScalingOffset",
    "ScalingPivot",
    "GeometricTranslation",
]
TURNS = ["Lcl_Rotation", "PreRotation", "PostRotation", "GeometricRotation"]


def rotation_of(degrees, order=0):
    angles = [degrees["xyz".index(axis)] for axis in ORDERS[order]]
    return matrix_of(rotation=Rotation.from_euler(ORDERS[order], angles, degrees=True).as_quat())


def chain(properties):
    rotation_pivot, scale_pivot = (
        matrix_of(properties["RotationPivot"]),
        matrix_of(properties["ScalingPivot"]),
    )
    steps = [
        *(
            matrix_of(properties["Lcl_Translation"]),
            matrix_of(properties["RotationOffset"]),
            rotation_pivot,
            rotation_of(properties["PreRotation"]),
        ),
        *(
            rotation_of(properties["Lcl_Rotation"], properties["RotationOrder"]),
            rotation_of(properties["PostRotation"]).T,
            np.linalg.inv(rotation_pivot),
        ),
        *(
            matrix_of(properties["ScalingOffset"]),
            scale_pivot,
            matrix_of(scale=properties["Lcl_Scaling"]),
            np.linalg.inv(scale_pivot),
        ),
    ]
    return reduce(np.matmul, steps)


def geometric(properties):
    return (
        matrix_of(properties["GeometricTranslation"])
        @ rotation_of(properties["GeometricRotation"])
        @ matrix_of(scale=properties["GeometricScaling"])
    )


def random_properties(rng, order):
    scales = {
        name: rng.uniform(0.5, 2, 3) * rng.choice([-1, 1, 1], 3)
        for name in ("Lcl_Scaling", "GeometricScaling")
    }
    turns = {name: rng.uniform(-180, 180, 3) for name in TURNS}
    return {name: rng.normal(size=3) for name in POINTS} | turns | scales | {"RotationOrder": order}


@pytest.mark.parametrize("order", range(6))
def test_the_whole_chain_at_rest_and_moving(tmp_path, rng, order):
    file, (upper, lower) = Fbx(), (random_properties(rng, order) for _ in range(2))
    parent = file.model("parent", **upper)
    file.mesh(parent)
    file.mesh(file.model("child", parent, **lower))
    ends = {
        name: upper[name] + rng.normal(size=3) * size
        for name, size in (("Lcl_Rotation", 200), ("Lcl_Scaling", 0.2))
    }
    layer = file.stack("move")[1]
    for name, end in ends.items():
        file.animate(
            layer,
            parent,
            name.replace("_", " "),
            [0, 1],
            **dict(zip("XYZ", np.c_[upper[name], end], strict=True)),
        )
    model = file.load(tmp_path)
    for pose, share in [(model.rest, 0), *((model.clips["move"](t), t) for t in (0.13, 0.5, 1))]:
        now = upper | {name: upper[name] + share * (end - upper[name]) for name, end in ends.items()}
        matrices = chain(now) @ geometric(now), chain(now) @ chain(lower) @ geometric(lower)
        expected = np.vstack([moved(matrix, SQUARE) for matrix in matrices])
        assert_allclose(model.vertices(pose), expected, atol=2e-3 * np.ptp(expected) if share else 1e-4)


def test_a_node_turns_about_its_rotation_pivot(tmp_path):
    file = Fbx()
    file.mesh(file.model("door", RotationPivot=(1, 0, 0), ScalingPivot=(1, 0, 0), Lcl_Translation=(0, 0, 5)))
    model = file.load(tmp_path)
    assert_allclose(model.positions(), [(1, 0, 5)])
    assert_allclose(model.vertices(model.rest.rotate("door", z=180))[:2], [(2, 0, 5), (1, 0, 5)], atol=1e-6)


def test_a_mirroring_geometric_transform_keeps_faces_outward(tmp_path):
    file = Fbx()
    mesh = file.mesh(file.model("a", GeometricScaling=(-1, 1, 1)))
    file.layer(mesh, "Normal", "AllSame", Normals=np.array([0.0, 0, 1]))
    model = file.load(tmp_path)
    a, b, c = model.vertices()[model.faces[0]]
    assert_allclose([np.cross(b - a, c - a), model.normals()[0]], [(0, 0, 1)] * 2)


def test_a_template_gives_what_an_object_lacks(tmp_path):
    file = Fbx()
    file.template("Model", Lcl_Translation=(0, 0, 7), RotationActive=0)
    file.mesh(file.model("plain", PreRotation=(0, 0, 90)))
    file.mesh(file.model("own", Lcl_Translation=(0, 0, 1), PreRotation=(0, 0, 90), RotationActive=1))
    assert_allclose(file.load(tmp_path).vertices()[[1, 5]], [(1, 0, 7), (0, 1, 1)], atol=1e-6)


@pytest.mark.parametrize("scale", [(2, 2, 2), (3, 1, 0.5)])
@pytest.mark.parametrize("kind", [0, 1, 2])
def test_how_a_scale_is_inherited(tmp_path, kind, scale):
    file = Fbx()
    parent = file.model("parent", Lcl_Rotation=(0, 30, 0))
    file.mesh(parent)
    file.mesh(
        file.model("child", parent, Lcl_Translation=(1, 1, 0), Lcl_Rotation=(0, 0, 90), InheritType=kind)
    )
    file.animate(
        file.stack("grow")[1],
        parent,
        "Lcl Scaling",
        [0, 1],
        **{axis: [1, end] for axis, end in zip("XYZ", scale, strict=True)},
    )
    model = file.load(tmp_path)
    now = matrix_of(scale=np.add(scale, 1) / 2)
    linear = [rotation_of((0, 0, 90)) @ now, now @ rotation_of((0, 0, 90)), rotation_of((0, 0, 90))][kind]
    child = matrix_of(moved(now, (1, 1, 0))) @ linear
    expected = np.vstack([moved(rotation_of((0, 30, 0)) @ matrix, SQUARE) for matrix in (now, child)])
    assert_allclose(model.vertices(model.clips["grow"](0.5)), expected, atol=1e-5)
    assert len(model.rig.names) == 2 + (kind != 1 and scale[0] != scale[1])


def test_a_rotation_space_for_limits_alone_turns_nothing(tmp_path):
    file = Fbx()
    turns = {"PreRotation": (0, 0, 90), "PostRotation": (40, 0, 0), "RotationOrder": 5, "RotationActive": 1}
    file.mesh(file.model("a", Lcl_Rotation=(10, 20, 30), RotationSpaceForLimitOnly=1, **turns))
    assert_allclose(file.load(tmp_path).vertices(), moved(rotation_of((10, 20, 30)), SQUARE), atol=1e-6)


@pytest.mark.parametrize(("axis", "head"), [(0, (-2, 0, 0)), (1, (0, -2, 0)), (2, (0, 0, -2))])
def test_a_negative_up_axis_stands_upright_everywhere(tmp_path, axis, head):
    file = Fbx(UpAxis=axis, UpAxisSign=-1, UnitScaleFactor=100.0)
    node = file.model("head", file.model("foot", subkind="LimbNode"), "LimbNode", Lcl_Translation=head)
    file.mesh(node, SQUARE / 10)
    file.animate(file.stack("grow")[1], node, "Lcl Translation", [0, 1], **{"XYZ"[axis]: [-2, -3]})
    model = file.load(tmp_path)
    assert model.up == "xyz"[axis]
    assert_allclose(model.positions(model.clips["grow"](1))[1], np.multiply(head, -1.5), atol=1e-6)
    assert model.vertices()[0, axis] == 2
    mp.export(model, tmp_path / "a.glb")
    assert_allclose(mp.load(tmp_path / "a.glb").positions()[1], (0, 2, 0), atol=1e-6)
