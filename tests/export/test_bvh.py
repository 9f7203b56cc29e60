import warnings

import bvhio
import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.export.models import creature, wandering
from tests.formats.facts import DATA


def assert_replays(model, clip, path):
    back = mp.load(mp.export(model, path, clips=clip))
    (again,) = back.clips.values()
    frames = int(path.read_text("utf-8").partition("Frames:")[2].split()[0])
    times = np.linspace(0, clip.duration, frames)
    nodes = [back.rig.index(name.replace(" ", "_")) for name in model.rig.names]
    expected = model.positions(clip(clip.start + times))
    expected = expected[..., [0, 2, 1]] * (1, 1, -1) if model.up == "z" else expected
    assert again.duration == pytest.approx(clip.duration)
    assert_allclose(back.positions(again(times))[:, nodes], expected, atol=3e-5 * np.ptp(expected))
    return back, frames


def test_a_capture_keeps_its_joints_and_its_frames(tmp_path):
    arm = mp.load(DATA / "arm.bvh")
    back, frames = assert_replays(arm, arm.clips["arm"], tmp_path / "a.bvh")
    assert back.rig.names == ("root", "Upper_arm", "Hand_offset", "Hand", "Hand.end", "Ball", "Ball.end")
    assert frames == 3
    assert_allclose(back.clips["a"](0.04).rotation[[1, 3, 4, 5]], arm.clips["arm"](0.04).rotation, atol=1e-6)


def test_a_z_up_dance_is_stood_on_y(tmp_path):
    space = mp.samples.dance()
    assert_replays(space.model, space.animate("dance"), tmp_path / "a.bvh")


def test_turned_scaled_and_mirrored_joints(tmp_path, rng):
    model = creature(rng)
    with pytest.warns(mp.MorphposeWarning, match="no morphs"):
        assert_replays(model, wandering(rng, model), tmp_path / "a.bvh")


def test_a_locked_gimbal_and_a_hostile_name(tmp_path):
    rest = mp.Pose(mp.Rig(["a }\nMOTION", "b"], [-1, 0]), [(0, 0, 0), (1, 2, 3)])
    model, pose = (
        mp.Model.from_arrays([], [], rest=rest),
        rest.rotate(0, z=30).rotate(0, x=90).rotate(0, y=20),
    )
    back = mp.load(mp.export(model, tmp_path / "a.bvh", clips=mp.Clip.from_keys([pose], [0])))
    assert back.rig.names[0] == "a___MOTION"
    assert_allclose(back.positions(back.clips["a"](0))[:2], model.positions(pose), atol=1e-5)


def test_it_takes_exactly_one_clip(tmp_path):
    with pytest.raises(ValueError, match="one clip, and there are none"):
        mp.export(mp.samples.pyramid(), tmp_path / "a.bvh")
    assert not list(tmp_path.iterdir())


def assert_others_play(read_outside, model, clip, path):
    """Every joint that the model and its BVH share must be in its place, in three.js and in bvhio."""
    frame, upright = int(0.6 * clip.duration * 30), model._axes.matrix
    mp.export(model, path, clips=clip, fps=30)
    expected = model.positions(clip(clip.start + frame / 30)) @ upright.T
    names = {name.replace(":", "_").replace(" ", "_"): node for node, name in enumerate(model.rig.names)}
    (three,) = read_outside((path, [["animation", frame / 30]]))[0]["joints"]
    root = bvhio.readAsHierarchy(str(path)).loadPose(frame)
    for found in (three, {joint.Name: list(joint.PositionWorld) for joint, *_ in root.layout()}):
        shared = [name for name in names if name in found]
        assert {names[name] for name in shared} >= set(model._body.true_joints.tolist())
        assert_allclose(
            [found[name] for name in shared],
            expected[[names[name] for name in shared]],
            atol=2e-4 * np.ptp(expected),
        )


def test_other_programs_play_several_roots_sliding_joints_and_namespaces(tmp_path, rng, read_outside):
    rig = mp.Rig(["rig:hips", "rig:spine", "rig:hand.L", "prop"], [-1, 0, 1, -1])
    rest = mp.Pose(rig, rng.normal(size=(4, 3)))
    model = mp.Model.from_arrays([], [], rest=rest)
    moved = (
        rest.translate("rig:hips", y=1).rotate("rig:hips", z=50).translate("rig:spine", x=2).rotate(1, x=30)
    )
    assert_others_play(read_outside, model, mp.Clip.from_keys([rest, moved], [0, 1]), tmp_path / "a.bvh")
    back = mp.load(tmp_path / "a.bvh")
    spine, hips = (back.positions()[back.rig.index(name)] for name in ("rig_spine", "rig_hips"))
    assert_allclose(spine - hips, rest.translation[1], atol=1e-6)


def test_other_programs_play_every_real_character(tmp_path, corpus, read_outside):
    characters = corpus / "characters"
    with warnings.catch_warnings(action="ignore", category=mp.MorphposeWarning):
        models = [mp.load(path) for path in (*characters.glob("fbx/*.fbx"), *characters.glob("*/Knight.glb"))]
        rigged = [model for model in models if model._asset.joints and model.clips]
        for model in rigged:
            assert_others_play(read_outside, model, [*model.clips.values()][-1], tmp_path / "a.bvh")
    assert len(rigged) > 6
