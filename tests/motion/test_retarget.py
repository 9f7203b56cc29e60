import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose._cli.main import main
from morphpose.motion import retarget
from tests.motion.humanoids import (
    BONES,
    FEET,
    NAMINGS,
    THIGHS,
    flailing,
    humanoid,
    names_of,
    sided,
    upright,
    worst_degrees,
)
from tests.video.videos import decoded


@pytest.mark.parametrize("naming", NAMINGS)
def test_limbs_point_alike_between_any_namings_axes_and_rests(naming, rng):
    plain, odd = humanoid("Mixamo"), humanoid(naming, rng, droop=45, leg=0.4, size=100, up="z", mirrored=True)
    for source, target in ((plain, odd), (odd, plain)):
        poses = flailing(source, rng)
        result = retarget(source, poses, target)
        assert worst_degrees(upright(source, poses), upright(target, result)) < 1e-3
        assert_allclose(
            result.translation[:, 1:], np.broadcast_to(target.rest.translation[1:], (12, 20, 3)), atol=1e-9
        )


def test_every_joint_turns_in_the_world_as_its_twin_does(rng):
    """Both rest in a T, so each one's turn from its rest is the other's."""
    source, target = humanoid("CMU", rng), humanoid("Unreal", rng, leg=0.3)
    poses = flailing(source, rng)
    ours, theirs = (
        (model.transforms(motion) @ np.linalg.inv(model.transforms()))[..., :3, :3]
        for model, motion in ((target, retarget(source, poses, target)), (source, poses))
    )
    assert_allclose(ours, theirs, atol=1e-9)


def test_travel_and_jumps_scale_with_the_legs(rng):
    source, target = humanoid("CMU"), humanoid("KayKit", rng, leg=0.3, size=10, up="z")
    result = upright(target, retarget(source, source.rest.translate(0, x=3, y=[0, 0.6], z=-6), target))
    assert_allclose(
        result[:, THIGHS].mean(axis=1) - upright(target)[THIGHS].mean(axis=0),
        [(10, 0, -20), (10, 2, -20)],
        atol=1e-9,
    )


def test_a_crouch_keeps_the_feet_on_the_ground_whatever_the_proportions():
    source, target = humanoid("CMU"), humanoid("KayKit", leg=0.3)
    target = mp.Model.from_arrays(
        [],
        [],
        rest=target.rest.translate(10, y=0.1)
        .translate(11, y=-0.1)
        .translate(18, y=0.1)
        .translate(19, y=-0.1),
    )
    crouch = source.rest.translate(0, y=0.45 * (np.cos(np.radians(80)) + np.cos(np.radians(30)) - 2))
    for thigh in THIGHS:
        crouch = crouch.rotate(thigh, x=-80).rotate(thigh + 1, x=110).rotate(thigh + 2, x=-30)
    assert_allclose(target.positions(retarget(source, crouch, target))[FEET, 1], [0.08, 0.02] * 2, atol=1e-9)


def test_a_figure_that_faces_backward_walks_its_own_way():
    source, target = humanoid("CMU"), humanoid("VRoid")
    target = mp.Model.from_arrays([], [], rest=target.rest.rotate(0, y=180))
    moved = target.positions(retarget(source, source.rest.translate(0, z=2), target)) - target.positions()
    assert_allclose(moved, [(0, 0, -2)] * 21, atol=1e-9)


def test_bones_that_hang_apart_from_their_limb_are_carried_along(rng):
    """As Rigify's are, and the feet of rigs that were posed by IK."""
    source, whole = humanoid("CMU"), humanoid("Rigify", droop=30)
    parents = np.where(np.isin(np.arange(21), [5, 9, 11, 13, 17, 19]), -1, whole.rig.parents)
    places = whole.positions() - np.vstack([whole.positions(), (0, 0, 0)])[parents]
    apart = mp.Model.from_arrays([], [], rest=mp.Pose(mp.Rig(whole.rig.names, parents), places))
    poses = flailing(source, rng)
    assert_allclose(
        *(figure.positions(retarget(source, poses, figure)) for figure in (apart, whole)), atol=1e-9
    )


@pytest.mark.parametrize("source_naming", ["CMU", "bone"])
def test_names_pair_skeletons_that_are_not_known(rng, source_naming):
    source, target = humanoid(source_naming), humanoid("n", rng, droop=40, size=3)
    with pytest.raises(ValueError, match=r"has no bones known as 'left upper arm'.*names="):
        retarget(source, source.rest, target)
    poses, names = flailing(source, rng), dict(zip(source.rig.names, target.rig.names, strict=True))
    assert (
        worst_degrees(upright(source, poses), upright(target, retarget(source, poses, target, names))) < 1e-3
    )
    with pytest.raises(KeyError, match="no node named 'tail'"):
        retarget(source, poses, target, {"tail": "n1"})


def test_a_vrms_table_names_its_bones(rng):
    kinds = ["Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"]
    bones = [
        "hips",
        "spine",
        "chest",
        "neck",
        "head",
        *(side + kind for side in ("left", "right") for kind in kinds),
    ]
    source, target = humanoid("CMU"), humanoid("骨", rng, droop=40)
    target = mp.Model(replace(target._asset, humanoid=dict(zip(bones, names_of("骨"), strict=True))))
    poses = flailing(source, rng)
    assert worst_degrees(upright(source, poses), upright(target, retarget(source, poses, target))) < 1e-3


def test_a_motion_comes_back_as_the_same_kind(rng, plainest):
    source, target = humanoid("CMU"), humanoid("Biped", rng)
    clip, times = (
        mp.Clip.from_keys(flailing(source, rng, 3), [1, 2, 4]),
        np.linspace(1, 4, 600).reshape(2, -1),
    )
    result = pickle.loads(pickle.dumps(retarget(source, clip, target)))
    assert (result.start, result.end, result(2)) == (1, 4, retarget(source, clip(2), target))
    with plainest():
        expected = retarget(source, clip(times), target)
    assert result(times) == expected
    with pytest.raises(ValueError, match="another rig than the source's"):
        retarget(target, clip, source)


# The names from the shoulder to the wrist and from the hip to the knee, and how they take their side.
REAL = {
    "bvh/cmu_01_01.bvh": ("Arm ForeArm Hand UpLeg Leg", "{Side}{}"),
    "bvh/mocapbank.bvh": ("Shoulder Elbow Wrist Hip Knee", "{Side}{}"),
    "fbx/maya_kenney_character_7700_binary.fbx": ("Arm ForeArm Hand UpLeg Leg", "{Side}{}"),
    "../ase/MotionCaptureROM.ase": ("Oberarm Unterarm Hand Oberschenkel Unterschenkel", "Bip01 {S} {}"),
    "gltf/Knight.glb": ("upperarm lowerarm wrist upperleg lowerleg", "{}.{s}"),
}


def real(corpus, name):
    """The model, and the nodes at the ends of the bones of its arms and thighs."""
    model = mp.load(corpus / "characters" / name)
    nodes = np.reshape([model.rig.index(bone) for bone in sided(*REAL[name])], (2, -1))
    return model, nodes[:, [(0, 1), (1, 2), (3, 4)]].reshape(-1, 2)


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
@pytest.mark.parametrize("name", REAL)
def test_real_skeletons(corpus, name):
    (model, bones), plain = real(corpus, name), humanoid("Unreal", droop=45)
    clip = next(iter(model.clips.values()))
    poses = clip(np.linspace(clip.start, clip.end, 50))
    result, ours = retarget(model, poses, plain), BONES[[0, 1, 2, 4, 5, 6]]
    assert worst_degrees(upright(model, poses), upright(plain, result), bones, ours) < 1
    assert (
        worst_degrees(upright(model, retarget(plain, result, model)), upright(plain, result), bones, ours) < 1
    )
    assert plain.positions(result)[:, FEET, 1].min() == pytest.approx(0.02, abs=0.01)


def test_a_real_mans_soles_meet_the_ground_and_lie_flat(corpus):
    source, man = (
        mp.load(corpus / "characters" / name) for name in ("bvh/cmu_01_01.bvh", "fbx/pab_arnaud.fbx")
    )
    poses = retarget(source, source.clips["cmu_01_01"](np.linspace(0.1, 22, 200)), man)
    lowest = man.vertices(poses)[..., 1].min(axis=1)
    assert lowest.min() > -1
    assert np.median(lowest) < 1 < 15 < lowest.max()
    foot = (man.transforms(poses[0]) @ np.linalg.inv(man.transforms()))[man.rig.index("LeftFoot"), :3, :3]
    assert Rotation.from_matrix(foot).apply((0, 1, 0))[1] > np.cos(np.radians(12))


def test_the_command_plays_a_capture_on_the_knight(corpus, tmp_path, capsys):
    files = [str(corpus / "characters" / name) for name in ("bvh/cmu_01_01.bvh", "gltf/Knight.glb")]
    words = ["retarget", *files, "--without", "2H_Sword", "-o"]
    assert main([*words, str(tmp_path / "a.gif"), "--size=64x64", "--fps=0.5"]) == 0
    assert main([*words, str(tmp_path / "a.glb")]) == 0
    knight = mp.load(tmp_path / "a.glb")
    assert (len(decoded(tmp_path / "a.gif")), list(knight.clips), "2H_Sword" in knight.parts) == (
        11,
        ["cmu_01_01"],
        False,
    )
    assert main([*words, str(tmp_path / "b.glb"), "--name", "Hips"]) == 2
    assert "FROM=TO" in capsys.readouterr().err
