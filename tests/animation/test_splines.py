"""`Clip.from_keys(curve=)`, against SciPy's splines."""

import pickle

import numpy as np
import pytest
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation, RotationSpline

import morphpose as mp
from morphpose.testing import assert_poses_close

SCIPY = {"cubic": lambda *keys: CubicSpline(*keys, bc_type="natural"), "monotone": PchipInterpolator}
REST = mp.Pose(mp.Rig(["a", "b"], [-1, 0], ["smile"]))


def uneven_times(rng, count):
    return np.cumsum(rng.uniform(0.2, 1, count))


def rotations(poses):
    return Rotation.from_quat(poses.rotation[:, 0].copy())


@pytest.mark.parametrize("curve", SCIPY)
@pytest.mark.parametrize("count", [2, 3, 4, 30])
def test_plain_values_follow_scipy(curve, count, rng):
    times = uneven_times(rng, count)
    keys = REST.replace(
        translation=rng.normal(size=(count, 2, 3)).round(),  # some neighbours are equal
        scale=rng.uniform(1, 2, (count, 2, 3)),
        morphs=rng.random((count, 1)),
    )
    at = rng.uniform(times[0] - 1, times[-1] + 1, 200)
    poses = mp.Clip.from_keys(keys, times, curve=curve)(at)
    for channel in ("translation", "scale", "morphs"):
        expected = SCIPY[curve](times, getattr(keys, channel))(at.clip(times[0], times[-1]))
        np.testing.assert_allclose(getattr(poses, channel), expected, atol=1e-12)


@pytest.mark.parametrize("curve", SCIPY)
def test_a_turn_about_one_axis_is_the_spline_of_its_angles_past_any_half_turn(curve, rng):
    times, angles, axis = uneven_times(rng, 20), np.cumsum(rng.uniform(-1, 3, 20)), np.array([1, 2, 2]) / 3
    quaternions = Rotation.from_rotvec(angles[:, None] * axis).as_quat() * rng.choice([-1, 1], (20, 1))
    clip = mp.Clip.from_keys(REST.replace(rotation=quaternions[:, None].repeat(2, 1)), times, curve=curve)
    at = np.linspace(times[0], times[-1], 2000)
    expected = Rotation.from_rotvec(SCIPY[curve](times, angles)(at)[:, None] * axis)
    assert (rotations(clip(at)) * expected.inv()).magnitude().max() < 5e-4


@pytest.mark.parametrize("curve", SCIPY)
def test_tumbling_passes_through_the_keys_with_no_jump_in_angular_velocity(curve, rng):
    times, keys = uneven_times(rng, 12), REST.replace(rotation=rng.normal(size=(12, 2, 4)))
    clip, step = mp.Clip.from_keys(keys, times, curve=curve), 1e-6
    assert_poses_close(clip(times), keys)
    inner = clip._span.key_times[1:-1]
    before, at, after = (rotations(clip(inner + side * step)) for side in (-1, 0, 1))
    change = (at.inv() * after).as_rotvec() - (before.inv() * at).as_rotvec()
    assert abs(change).max() / step < 1e-3


def test_a_gentle_motion_is_near_scipys_rotation_spline(rng):
    times = np.arange(30) / 6
    keys = Rotation.from_rotvec(np.cumsum(rng.normal(0, 0.15, (30, 3)), axis=0))
    clip = mp.Clip.from_keys(
        REST.replace(rotation=keys.as_quat()[:, None].repeat(2, 1)), times, curve="cubic"
    )
    at = np.linspace(times[8], times[-9], 500)  # SciPy's has other conditions at its ends
    assert np.degrees((rotations(clip(at)) * RotationSpline(times, keys)(at).inv()).magnitude()).max() < 0.2
    assert clip.fps == 6


def inverse_square(sites):
    def weigh(points):
        closeness = 1 / (cdist(points, sites) ** 2 + 1e-300)
        return closeness / closeness.sum(axis=1, keepdims=True)

    return weigh


def test_a_scheme_is_a_curve_on_a_pad_of_time():
    clip = mp.Clip.from_keys(REST.morph(smile=[0, 1, 0]), [1, 2, 4], curve=inverse_square)
    expected = [0, 1, 1 / (1 / 4 + 2), 0]
    for played in (clip, pickle.loads(pickle.dumps(clip))):
        np.testing.assert_allclose(played([0, 2, 3, 9]).morphs[:, 0], expected, atol=1e-12)
    assert clip([]).shape == (0,)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"curve": "quintic"}, ValueError, "curve must be one of"),
        ({"curve": "cubic", "easing": "step"}, ValueError, "easing"),
        ({"curve": lambda sites: sites}, TypeError, "must return a function"),
        ({"curve": lambda _: lambda points: points}, ValueError, "the curve's weights"),
    ],
)
def test_a_wrong_curve_is_refused_at_once(options, error, words):
    with pytest.raises(error, match=words):
        mp.Clip.from_keys(REST.morph(smile=[0, 1]), [0, 1], **options)


def test_one_key_stands_still():
    assert mp.Clip.from_keys([REST], [3], curve="cubic")(0) == REST


@pytest.mark.parametrize("curve", ["cubic", "monotone", mp.schemes.get("thin-plate")])
def test_a_curve_is_a_key_and_is_saved(curve, tmp_path):
    panda, times = mp.samples.character(), np.linspace(0, 0.9, 6)
    clip, space = mp.Clip.from_keys(mp.samples.walk()(times), times, curve=curve), mp.PoseSpace(panda)
    space.add(0, clip, phase=0)
    phases = np.linspace(0, 0.7, 40)
    assert_poses_close(space(0, phases), clip(0.9 * phases), degrees=1e-3, atol=1e-3)
    reopened = mp.load_project(mp.save_project(space, tmp_path / "walk.json"))
    assert_poses_close(reopened(0, phases), space(0, phases), degrees=0.03, atol=0.03)
