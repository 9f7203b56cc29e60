import pickle

import numpy as np
import pytest

import morphpose as mp
from morphpose._body.names import namesakes

BONES = ["Hips", "Spine", "LeftArm", "RightArm", "LeftHandIndex1"]


@pytest.mark.parametrize(
    "spelt",
    [
        "mixamorig:{}",
        "mixamorig1:{}",
        "mixamorig{}",
        "mixamorig_{}",
        "Armature|ns:{}",
        "Bip01 {}",
        "Character1_{}",
    ],
)
def test_prefixes_do_not_count_on_either_side(spelt):
    prefixed, matches = [spelt.format(name) for name in BONES], dict(enumerate(range(5)))
    assert namesakes(BONES, prefixed) == namesakes(prefixed, BONES) == matches
    assert namesakes([f"other:{name.lower()}" for name in BONES], prefixed) == matches


@pytest.mark.parametrize(
    ("wanted", "offered", "found"),
    [
        (["a:hip", "b:hip"], ["b:hip", "a:hip"], {0: 1, 1: 0}),
        (["hand.L", "hand.R"], ["RightHand", "LeftHand"], {0: 1, 1: 0}),
        (["spine.001", "spine.002"], ["spine.002", "tail.001"], {1: 0}),
        (["Blink.L", "Blink.Right"], ["Smile.L", "Smile.Right"], {}),
        (["头", "手"], ["手", "足"], {1: 0}),
        (["mouthLeft", "mouthRight"], ["MouthRight"], {1: 0}),
    ],
)
def test_only_true_namesakes_match(wanted, offered, found):
    assert namesakes(wanted, offered) == found


@pytest.fixture
def model():
    rest = mp.Pose(
        mp.Rig(["hips", "tail", "head"], [-1, 0, 0], ["jaw", "brow_L", "jaw"]), np.eye(3), morphs=[0, 0.5, 0]
    )
    return mp.Model.from_arrays(np.eye(3), [(0, 1, 2)], rest=rest, targets=[2 * np.eye(3)] * 3)


def test_a_pose_a_batch_and_a_clip_agree_and_the_rest_stays_at_rest(model):
    other = mp.Pose(mp.Rig(["x:Head", "x:Hat"], [-1, 0], ["Jaw"]))
    clip = mp.Clip.from_keys([other, other.rotate(0, z=90).rotate(1, x=9).morph(Jaw=1)], [2, 3])
    adopted = mp.motion.adopt(model, clip)
    times = np.array([[2, 2.5, 3]])
    assert (adopted.start, adopted.end, adopted(times)) == (2, 3, mp.motion.adopt(model, clip(times)))
    mp.testing.assert_poses_close(
        adopted(3), model.rest.rotate("head", z=90).translate("head", z=-1).morph(jaw=1)
    )
    assert [(track.channel, track.index) for track in adopted._span.exact_tracks] == [
        ("rotation", 2),
        ("morphs", 0),
        ("morphs", 2),
    ]
    assert pickle.loads(pickle.dumps(adopted))(2.5) == adopted(2.5)


def test_members_of_a_group_keep_their_own_weights(model):
    pose = model.rest.morph({"jaw": 1, "jaw.1": 0.25})
    apart = mp.Pose(mp.Rig([], [], ["jaw.1", "jaw"]), morphs=[0.25, 1])
    assert mp.motion.adopt(model, pose) == mp.motion.adopt(model, apart) == pose


def test_a_motion_that_names_nothing_is_an_error(model):
    with pytest.raises(ValueError, match=r"names no node or morph.*'wheel'.*'hips'"):
        mp.motion.adopt(model, mp.Pose(mp.Rig(["wheel"], [-1])))
    with pytest.raises(TypeError, match="Pose or a Clip"):
        mp.motion.adopt(model, "walk")
