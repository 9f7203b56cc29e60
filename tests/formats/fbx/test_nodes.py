"""FBX's chain of transforms and its curves, against plain matrices and SciPy."""

from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.formats.fbx.builder import AUTOMATIC, CONSTANT, CUBIC, SQUARE, TICKS, Fbx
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


def heights(tmp_path, at, times, values, *arguments):
    file = Fbx()
    node = file.model("a")
    file.animate(file.stack("rise")[1], node, "Lcl Translation", times, *arguments, Y=values)
    return file.load(tmp_path).clips["rise"](at).translation[:, 0, 1]


def test_a_repeating_curve_is_held_with_a_warning(tmp_path):
    file = Fbx()
    curve = file.animate(file.stack("rise")[1], file.model("a"), "Lcl Translation", [0, 1], Y=[0, 2])
    curve.add("Post-Extrapolation", Type="R")
    with pytest.warns(mp.MorphposeWarning, match="beyond their keys are held there"):
        assert file.load(tmp_path).clips["rise"](1.5).translation[0, 1] == 2


def test_constant_keys_jump(tmp_path):
    at = [0, 0.999, 1, 1.001, 2, 3]
    assert heights(tmp_path, at, [0, 1, 2], [5, 6, 7], CONSTANT).tolist() == [5, 5, 6, 6, 7, 7]
    assert heights(tmp_path, at[1::2], [0, 1, 2], [5, 6, 7], CONSTANT | 0x100).tolist() == [6, 7, 7]


def test_cubic_keys_follow_their_slopes(tmp_path, rng):
    times, (values, slopes), at = [0, 0.5, 2, 3], rng.normal(size=(2, 4)), np.linspace(0, 3, 99)
    data = np.c_[slopes, np.roll(slopes, -1), np.zeros((4, 2))]
    assert_allclose(
        heights(tmp_path, at, times, values, CUBIC, data),
        CubicHermiteSpline(times, values, slopes)(at),
        atol=2e-3,
    )


def test_weighted_handles_bend_time(tmp_path):
    weights = np.uint32([8999 | 1000 << 16]).view(np.float32)[0]
    along = np.linspace(0, 1, 30)[:, None]
    at, expected = (3 * along * (1 - along) * ((1 - along) * (0.9, 0) + along * (0.9, 1)) + along**3).T
    assert_allclose(
        heights(tmp_path, at, [0, 1], [0, 1], CUBIC | 0x3000000, (0, 0, weights, 0)), expected, atol=2e-3
    )


def test_automatic_slopes_are_smooth_and_never_overshoot(tmp_path):
    at = np.linspace(0, 3, 61)
    expected = CubicHermiteSpline([0, 1, 2, 3], [0, 1, 3, 2], [0, 1.5, 0, 0])(at)
    assert_allclose(heights(tmp_path, at, [0, 1, 2, 3], [0, 1, 3, 2], AUTOMATIC), expected, atol=2e-3)


def test_a_spin_is_kept_but_a_flip_between_frames_is_not(tmp_path):
    file = Fbx()
    node = file.model("a")
    file.animate(file.stack("spin")[1], node, "Lcl Rotation", [0, 1], Z=[0, 720])
    file.animate(file.stack("baked")[1], node, "Lcl Rotation", [0, 1 / 30], Z=[179, -179])
    clips = file.load(tmp_path).clips
    poses = clips["spin"](0.3125), clips["baked"](1 / 60)
    turned = [Rotation.from_quat(pose.rotation[0].copy()).apply((1, 0, 0)) for pose in poses]
    assert_allclose(turned, [(-(0.5**0.5), -(0.5**0.5), 0), (-1, 0, 0)], atol=1e-6)


def test_each_stack_is_a_clip_over_its_own_span(tmp_path):
    file = Fbx()
    node = file.model("a")
    file.stack("Take 001")
    file.animate(
        file.stack("cut", LocalStart=TICKS, LocalStop=2 * TICKS)[1], node, "Lcl Translation", [0, 4], X=[0, 4]
    )
    file.animate(file.stack("whole")[1], node, "Lcl Translation", [3, 5], X=[0, 4])
    assert {name: (clip.start, clip.end) for name, clip in file.load(tmp_path).clips.items()} == {
        "cut": (1, 2),
        "whole": (3, 5),
    }


@pytest.mark.parametrize(
    ("properties", "x"), [({}, 14), ({"Weight": 50.0}, 9), ({"BlendMode": 1}, 10), ({"Mute": 1}, 4)]
)
def test_a_second_layer(tmp_path, properties, x):
    file = Fbx()
    node, (stack, base) = file.model("a"), file.stack("both")
    file.animate(base, node, "Lcl Translation", [0, 1], X=[0, 4])
    file.animate(
        file.object("AnimationLayer", "", "", stack).set(properties), node, "Lcl Translation", [0], X=[10]
    )
    assert_allclose(file.load(tmp_path).clips["both"](1).translation, [(x, 0, 0)])
