import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

import morphpose as mp
from tests.formats.gltf.builder import Gltf

TIMES = np.array([0.5, 0.75, 2, 4])
BETWEEN = np.linspace(0.5, 4, 29)
WIDTHS = {"translation": 3, "scale": 3, "weights": 2, "rotation": 4}


def played(folder, path, values, at, **options):
    """The values of a clip that animates `path` with keys at TIMES."""
    file = Gltf()
    file.primitive["targets"] = [{"POSITION": 0}] * 2
    file.animate(path, TIMES, np.reshape(values, (-1, 1 if path == "weights" else WIDTHS[path])), **options)
    (clip,) = file.load(folder).clips.values()
    assert (clip.start, clip.end) == (0.5, 4)
    return clip(at).morphs if path == "weights" else getattr(clip(at), path)[:, 0]


def assert_same_rotations(ours, theirs):
    assert_allclose((Rotation.from_quat(ours) * theirs.inv()).magnitude(), 0, atol=1e-4)


@pytest.mark.parametrize("path", ["translation", "scale", "weights"])
def test_linear_keys_are_held_beyond_their_ends(tmp_path, rng, path):
    values, at = rng.normal(size=(4, WIDTHS[path])), np.linspace(-1, 6, 29)
    expected = np.transpose([np.interp(at, TIMES, column) for column in values.T])
    assert_allclose(played(tmp_path, path, values, at), expected, atol=1e-6)


@pytest.mark.parametrize("path", ["translation", "scale", "weights"])
def test_a_step_is_taken_at_its_key(tmp_path, rng, path):
    values = rng.normal(size=(4, WIDTHS[path]))
    ours = played(tmp_path, path, values, [0, 0.74, 0.75, 3.99, 4], interpolation="STEP")
    assert_allclose(ours, values[[0, 0, 1, 2, 3]], atol=1e-6)


def test_rotations_turn_evenly_and_the_short_way(tmp_path, rng):
    rotations = Rotation.from_rotvec(rng.normal(size=(4, 3)))
    ours = played(tmp_path, "rotation", rotations.as_quat() * [[1], [-1], [-1], [1]], BETWEEN)
    assert_same_rotations(ours, Slerp(TIMES, rotations)(BETWEEN))


def test_quantised_rotations(tmp_path, rng):
    rotations = Rotation.from_rotvec(rng.normal(size=(4, 3)))
    stored = np.round(rotations.as_quat() * 32767)
    assert_same_rotations(
        played(tmp_path, "rotation", stored, TIMES, dtype="int16", normalized=True), rotations
    )


@pytest.mark.parametrize("path", WIDTHS)
def test_cubic_splines_have_three_values_a_key_and_slopes_per_second(tmp_path, rng, path):
    keys = rng.normal(size=(4, 3, WIDTHS[path]))
    keys[:, 1] /= np.linalg.norm(keys[:, 1], axis=1, keepdims=True)
    arriving, values, leaving = keys.swapaxes(0, 1)
    expected = np.empty((len(BETWEEN), WIDTHS[path]))
    for k in range(3):
        spline = CubicHermiteSpline(TIMES[k : k + 2], values[k : k + 2], [leaving[k], arriving[k + 1]])
        inside = TIMES[k] <= BETWEEN
        expected[inside] = spline(BETWEEN[inside])
    ours = played(tmp_path, path, keys, BETWEEN, interpolation="CUBICSPLINE")
    if path == "rotation":
        assert_same_rotations(ours, Rotation.from_quat(expected))
    else:
        assert_allclose(ours, expected, atol=1e-5)


def test_clips_keep_their_order_and_leave_other_channels_at_rest(tmp_path):
    file = Gltf()
    file.node["scale"] = [2, 2, 2]
    for name in ("walk", "idle", "walk"):
        file.animate("translation", [1], [(1, 2, 3)])
        file["animations"][-1]["name"] = name
    clips = file.load(tmp_path).clips
    assert list(clips) == ["walk", "idle", "walk.1"]
    assert (clips["idle"](0).translation.tolist(), clips["idle"](0).scale.tolist()) == (
        [[1, 2, 3]],
        [[2] * 3],
    )


def test_pointers_to_a_nodes_transform_are_followed_and_others_are_named(tmp_path):
    file = Gltf()
    for pointer in ("/nodes/0/scale", "/materials/0/emissiveFactor"):
        channel = file.animate("scale", [0], [(1, 2, 3)])
        channel["target"] = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
    with pytest.warns(mp.MorphposeWarning, match="animates '/materials/0/emissiveFactor'"):
        assert file.load(tmp_path).clips["clip.0"](0).scale.tolist() == [[1, 2, 3]]
