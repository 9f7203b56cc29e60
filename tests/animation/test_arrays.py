"""Rotations in other forms, and frame rates."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose._base.transforms import degrees_between

REST = mp.Pose(mp.Rig(["a", "b"], [-1, 0]))


def in_scipys_words(rotations, form):
    matrices = rotations.as_matrix()
    return {
        "quaternion": rotations.as_quat(),
        "wxyz": rotations.as_quat()[:, [3, 0, 1, 2]],
        "matrix": matrices,
        "6d": np.hstack([matrices[:, :, 0], matrices[:, :, 1]]),
        "axis-angle": rotations.as_rotvec(),
    }[form]


@pytest.mark.parametrize("form", ["quaternion", "wxyz", "matrix", "6d", "axis-angle"])
def test_each_form_agrees_with_scipy(rng, form):
    angles = np.concatenate([[0, 1e-12, 1e-5, 0.03, 0.04, np.pi - 1e-9], rng.uniform(0, 6, 54)])
    rotations = Rotation.from_rotvec(angles[:, None] * Rotation.random(60, 2).apply((1, 0, 0)))
    pose, values = (
        REST.replace(rotation=rotations.as_quat().reshape(5, 6, 2, 4)),
        in_scipys_words(rotations, form),
    )
    values = values.reshape(5, 6, 2, *values.shape[1:])
    np.testing.assert_allclose(pose.rotations(form), values, atol=1e-12)
    assert degrees_between(REST.with_rotations(values, form).rotation, pose.rotation).max() < 1e-9


def test_inexact_matrices_and_columns_are_made_rotations(rng):
    matrices = 3 * Rotation.random(40, 3).as_matrix().reshape(20, 2, 3, 3) + rng.normal(0, 0.3, (20, 2, 3, 3))
    left, _, right = np.linalg.svd(matrices)
    np.testing.assert_allclose(
        REST.with_rotations(matrices, "matrix").rotations("matrix"), left @ right, atol=1e-12
    )
    q, r = np.linalg.qr(matrices[..., :2])
    expected = (
        (q * np.sign(np.diagonal(r, axis1=-2, axis2=-1))[..., None, :]).swapaxes(2, 3).reshape(20, 2, 6)
    )
    columns = matrices[..., :2].swapaxes(2, 3).reshape(20, 2, 6)
    np.testing.assert_allclose(REST.with_rotations(columns, "6d").rotations("6d"), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("values", "form", "message"),
    [
        (np.zeros((2, 3)), "euler", "form must be one of"),
        (np.zeros(6), "axis-angle", r"shape \(\.\.\., 2, 3\)"),
        (np.zeros((2, 4)), "wxyz", "length 0"),
        (np.ones((2, 6)), "6d", "parallel"),
        ([-np.eye(3)] * 2, "matrix", "reflects"),
        (np.full((2, 3), np.nan), "axis-angle", "finite"),
    ],
)
def test_what_is_no_rotation_is_refused(values, form, message):
    with pytest.raises(ValueError, match=message):
        REST.with_rotations(values, form)


def keyed(times):
    return mp.Clip.from_keys(REST.rotate("a", x=np.arange(len(times))), times)


@pytest.mark.parametrize(
    ("times", "fps"),
    [
        (np.arange(9) / 24 + 5, 24),
        (np.arange(3000) * 0.008333, 120),
        ((np.arange(3000) / 30).astype(np.float32), 30),
        (np.arange(90) * 1001 / 30000, 30000 / 1001),
        (np.array([0, 1, 2, 3, 9, 10]) / 25, 25),
        ([0, 0.1, 0.2, 0.7], None),
        ([0, 0.031, 0.05, 0.11], None),
        ([0, 1, 2], None),
        ([3], None),
    ],
)
def test_the_rate_is_that_of_the_keys(times, fps):
    clip = keyed(times)
    assert clip.fps == (fps and pytest.approx(fps, rel=1e-9))
    assert (clip.times()[0], np.diff(clip.times()[:2]).tolist()) == (
        clip.start,
        pytest.approx([1 / (fps or 30)][: len(times) - 1], rel=1e-4),
    )
    if fps and len(times) > 6:
        np.testing.assert_allclose(clip.times(), times, atol=1e-5)


def test_times_are_even_and_within_the_clip():
    np.testing.assert_allclose(keyed([1, 2.07]).times(10), 1 + np.arange(11) / 10)
    with pytest.raises(ValueError, match="positive"):
        keyed([0, 1]).times(0)
    with pytest.raises(mp.LimitError):
        keyed([0, 1]).times(1e300)


def test_edits_tools_and_projects_keep_the_rate(corpus, tmp_path):
    model, panda = mp.load(corpus / "characters/bvh/cmu_01_01.bvh"), mp.samples.character()
    clip = model.clips["cmu_01_01"].trim(0.3041, 1.71)
    moved, still = mp.motion.retarget(model, clip, panda), mp.motion.in_place(model, clip)
    edits = (
        clip.retime(1.1),
        clip.looped(),
        clip.then(clip, 0.2),
        clip.layer(clip, "Head"),
        clip.warp([1], [2]),
    )
    tools = (tool(model, clip) for tool in (mp.motion.mirror, mp.motion.lock_feet, mp.motion.adopt))
    space = mp.PoseSpace(panda)
    space.add((0, 0), moved)
    reopened = mp.load_project(mp.save_project(space, tmp_path / "a.json"))._state.keys.cycles[0].clip
    others = moved, still, mp.motion.travel(model, still), mp.motion.chain(model, [clip, clip]), reopened
    assert {each.fps for each in (clip, *edits, *tools, *others)} == {120}
    assert mp.samples.dance().animate("dance").fps is None
    assert mp.load(corpus / "characters/fbx/pab_walk.fbx").clips["walk"].fps == 30


@pytest.mark.parametrize("suffix", ["glb", "bvh", "npz"])
def test_an_export_is_sampled_at_the_rate_that_is_asked_for(tmp_path, suffix):
    space = mp.samples.dance()
    back = mp.load(mp.export(space, tmp_path / f"dance.{suffix}", fps=12))
    clip, times = back.clips["dance"], np.arange(73) / 12
    np.testing.assert_allclose(clip._span.key_times, times, atol=1e-6)
    truth = space.model.positions(space.animate("dance")(times))
    ours, theirs = (
        np.linalg.norm(each - each[:, :1], axis=2).max(axis=1)
        for each in (back.positions(clip(times)), truth)
    )
    assert clip.fps == 12
    if suffix != "bvh":  # which adds End Sites
        np.testing.assert_allclose(ours * back.meters_per_unit, theirs * 0.01, rtol=1e-5)
    with pytest.raises(mp.LimitError):
        mp.export(space, tmp_path / f"dance.{suffix}", fps=1e7)
