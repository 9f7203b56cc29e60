import numpy as np
import pytest
from scipy.spatial import KDTree

import morphpose as mp
from morphpose._animation.clip import clip_of_tracks
from morphpose._animation.tracks import Track
from morphpose._base.arrays import unit
from morphpose.motion import mirror
from tests.motion.humanoids import NAMINGS, flailing, humanoid

TWINS = [*range(5), *range(13, 21), *range(5, 13)]
FLIP = np.array([-1, 1, 1])


def gap(points, others):
    return max(KDTree(a).query(b)[0].max() for a, b in ((points, others), (others, points)))


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("naming", [*NAMINGS, "joint"])
def test_every_joint_goes_to_its_twins_image_whatever_its_axes(rng, naming, mirrored):
    model = humanoid(naming, rng, droop=30, size=3, up="z" if mirrored else "y", mirrored=mirrored)
    poses = flailing(model, rng).translate(8, x=0.1)
    poses = poses.replace(scale=poses.scale * rng.uniform(0.8, 1.2, (12, 21, 1)))
    found = mirror(model, poses)
    np.testing.assert_allclose(model.positions(found), model.positions(poses)[:, TWINS] * FLIP, atol=1e-9)
    mp.testing.assert_poses_close(mirror(model, found), poses)
    mp.testing.assert_poses_close(mirror(model, model.rest), model.rest)


def test_a_figure_that_rests_in_some_pose(rng):
    neutral = humanoid("Biped")
    posed = neutral.rest.rotate(6, z=-35).rotate(9, x=-30).rotate(10, x=50).rotate(15, y=40).rotate(4, y=25)
    model = mp.Model.from_arrays([], [], rest=posed)
    poses = flailing(neutral, rng)
    mp.testing.assert_poses_close(mirror(model, poses), mirror(neutral, poses))


def test_a_figure_that_faces_any_way_off_the_origin(rng):
    upright = humanoid("joint")
    model = mp.Model.from_arrays([], [], rest=upright.rest.rotate(0, y=33).translate(0, x=5))
    mp.testing.assert_poses_close(mirror(model, model.rest.rotate(6, z=40)), model.rest.rotate(14, z=-40))


def test_the_samples_surface_is_mirrored():
    space = mp.samples.dance()
    pose = space((0.7, 0.2))
    rest, *posed = space.model.vertices(mp.Pose.stack([space.model.rest, pose, mirror(space.model, pose)]))
    assert gap(posed[1], posed[0] * FLIP) < gap(rest, rest * FLIP) + 1e-3  # its tail is a little lopsided
    mp.testing.assert_poses_close(mirror(space.model, space.poses[3]), space.poses[4])


def face(names):
    points = np.array([(x, y, 0) for y in range(3) for x in (-2, -1, 0, 1, 2)], float)
    moves = [(10, (0, 0, 1)), (14, (0, 0, 1)), (2, (1, 0, 0)), (2, (-1, 0, 0)), (7, (0, -1, 0))]
    targets = {
        name: points + np.outer(np.arange(15) == at, move)
        for name, (at, move) in zip(names, moves, strict=True)
    }
    return mp.Model.from_arrays(points, [(0, 4, 12)], targets=targets)


@pytest.mark.parametrize(
    "names",
    [
        ["eyeBlinkLeft", "eyeBlinkRight", "jawLeft", "jawRight", "jawOpen"],
        ["blink_R", "blink_L", "L_jaw", "R_jaw", "open"],
        ["a", "b", "c", "d", "e"],
    ],
)
def test_morphs_change_sides_by_name_or_by_shape(names):
    model = face(names)
    pose = model.rest.replace(morphs=[1, 2, 3, 4, 5]).rotate(0, y=20)
    mp.testing.assert_poses_close(
        mirror(model, pose), model.rest.replace(morphs=[2, 1, 4, 3, 5]).rotate(0, y=-20)
    )


@pytest.mark.parametrize("interpolation", ["step", "linear", "cubic"])
def test_a_clip_keeps_its_exact_tracks(rng, interpolation):
    model, times = humanoid("Unreal", rng, mirrored=True), np.array([0.5, 1, 2])
    shape = (3, 3) if interpolation == "cubic" else (3,)
    tracks = [
        Track(channel, node, times, unit(rng.normal(size=(*shape, width))), interpolation)
        for channel, node, width in (("rotation", 6, 4), ("translation", 17, 3), ("scale", 10, 3))
    ]
    clip, at = clip_of_tracks(model.rest, tracks), rng.uniform(0, 2, 30)
    found = mirror(model, clip)
    assert [(track.index, track.interpolation) for track in found._span.exact_tracks] == [
        (node, interpolation) for node in (14, 9, 18)
    ]
    mp.testing.assert_poses_close(found(at), mirror(model, clip(at)))


def test_a_rig_with_no_sides_or_another_rigs_motion_is_refused():
    fish = mp.samples.fish()
    with pytest.raises(ValueError, match="no left and right"):
        mirror(fish, fish.rest)
    with pytest.raises(ValueError, match="another rig"):
        mirror(mp.samples.character(), fish.rest)


@pytest.mark.parametrize(
    ("name", "clip", "lopsided"),
    [
        (
            "characters/gltf/Knight.glb",
            "Running_Strafe_Left",
            ("Sword", "Shield", "Cape", "Body", "Head", "Helmet"),
        ),
        ("gltf/Fox.glb", "Survey", ()),
        ("ase/MotionCaptureROM.ase", "animation", ("Schritte", "Fu_")),
    ],
)
@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
def test_real_surfaces_are_mirrored(corpus, name, clip, lopsided):
    model = mp.load(corpus / name)
    model = mp.edit.remove_parts(
        model, [part for part in model.parts if any(word in part for word in lopsided)]
    )
    motion, size = model.clips[clip], np.ptp(model.vertices(), axis=0).max()
    poses = motion(np.linspace(motion.start, motion.end, 7))
    middle = np.array([2 * model.positions()[0, 0], 0, 0])
    for ours, theirs in zip(model.vertices(mirror(model, poses)), model.vertices(poses), strict=True):
        assert gap(ours, middle + theirs * FLIP) < 0.003 * size


def test_a_real_face_and_its_teeth_change_sides(corpus):
    model = mp.load(corpus / "characters/face/face.glb")
    found = mirror(model, model.rest.morph(eyeBlink_L=1, jawLeft=0.5, jawOpen=0.25))
    mp.testing.assert_poses_close(found, model.rest.morph(eyeBlink_R=1, jawRight=0.5, jawOpen=0.25))
