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
    assert (back.rig.names, frames) == (("Upper_arm", "Hand", "Hand.end", "Ball", "Ball.end"), 3)
    assert_allclose(back.clips["a"](0.04).rotation[:4], arm.clips["arm"](0.04).rotation, atol=1e-6)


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
