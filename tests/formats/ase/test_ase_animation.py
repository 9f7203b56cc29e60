import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.formats.ase.builder import (
    TETRAHEDRON,
    TICKS,
    TRIANGLE,
    animation,
    axis_angle,
    block,
    load,
    load_text,
    matrix,
    mesh,
    moved,
    node,
    node_matrix,
    solid,
    track,
)

CORNERS, _ = TETRAHEDRON
NO_AXIS = (0, 0, 0, 0)


def clip_of(folder, *tracks):
    return load(folder, node("box", mesh(), animation(*tracks))).clips["animation"]


def turn_about_z(pose):
    return Rotation.from_quat(pose.rotation[..., 0, :].copy()).as_rotvec()[..., 2]


def frames(shapes, ticks):
    meshes = (
        mesh(shape, [(0, 1, 2)], f"*TIMEVALUE {time}") for shape, time in zip(shapes, ticks, strict=True)
    )
    return block("MESH_ANIMATION", *meshes)


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 3, 0.5), (-1, -1, -1)])
def test_samples_are_parent_relative_and_rotations_are_deltas(tmp_path, rng, scale):
    turns, places = Rotation.from_quat(rng.normal(size=(6, 4))), rng.normal(size=(6, 3))
    deltas = [turns[0], *(turns[1:] * turns[:-1].inv())]
    parent = matrix((5, 0, 1), Rotation.from_rotvec((1, 0.2, 0)), (2, 2, 2))
    worlds = [parent @ matrix(place, turn, scale) for place, turn in zip(places, turns, strict=True)]
    keys = animation(
        track("POS_TRACK", "POS_SAMPLE", *enumerate(places)),
        track("ROT_TRACK", "ROT_SAMPLE", *enumerate(map(axis_angle, deltas))),
    )
    model = load(tmp_path, node("hub", world=parent), solid("arm", worlds[0], keys, parent="hub"))
    expected = [moved(world, CORNERS) for world in worlds]
    assert_allclose(model.vertices(model.clips["animation"](np.arange(6))), expected, atol=1e-4)


def test_a_positive_angle_turns_clockwise(tmp_path):
    clip = clip_of(
        tmp_path, track("ROT_TRACK", "ROT_SAMPLE", (0, NO_AXIS), (1, 0, 0, 1, 0.5), (2, 0, 0, 1, 0.5))
    )
    assert_allclose(turn_about_z(clip([0, 0.5, 1, 2])), [0, -0.25, -0.5, -1], atol=1e-9)


def test_linear_keys_and_the_samples_of_version_110_are_not_deltas(tmp_path):
    keys = (0, 0, 0, -1, 0.5), (1, 0, 0, -1, 0.75)
    assert turn_about_z(clip_of(tmp_path, track("ROT_LINEAR", "ROT_KEY", *keys))(1)) == pytest.approx(0.75)
    old = "*3DSMAX_ASCIIEXPORT 110\n" + node(
        "box", mesh(), animation(track("ROT_TRACK", "ROT_SAMPLE", *keys))
    )
    assert turn_about_z(load_text(tmp_path, old).clips["animation"](1)) == pytest.approx(0.75)


def test_a_clip_keeps_the_time_axis_of_its_file(tmp_path):
    rate = block("SCENE", "*SCENE_FRAMESPEED 24", "*SCENE_TICKSPERFRAME 100")
    late = track("POS_TRACK", "POS_SAMPLE", (1, 1, 0, 0), (2, 3, 0, 0))
    clip = load(tmp_path, node("box", mesh(), animation(late, block("CONTROL_ROT_TRACK"))), rate).clips[
        "animation"
    ]
    assert (clip.start, clip.end) == (2, 4)
    assert clip([0, 3, 9]).translation[:, 0, 0].tolist() == [1, 2, 3]


def test_empty_tracks_and_lone_keys_make_no_clip(tmp_path):
    still = animation(block("CONTROL_POS_TRACK"), track("ROT_TRACK", "ROT_SAMPLE", (0, NO_AXIS)))
    assert not load(tmp_path, node("box", mesh(), still)).clips


def test_the_keys_of_a_look_at_target_do_not_move_its_camera(tmp_path):
    def sliding(name, to):
        return animation(f'*NODE_NAME "{name}"', track("POS_TRACK", "POS_SAMPLE", (0, 0, 0, 0), (1, to)))

    target = node_matrix("aim", matrix((1, 1, 1)))
    camera = node("eye", target, sliding("aim", (9, 9, 9)), sliding("eye", (1, 0, 0)), kind="CAMERAOBJECT")
    clip = load(tmp_path, camera, node("box", mesh())).clips["animation"]
    assert clip(1).translation[0].tolist() == [1, 0, 0]


@pytest.mark.parametrize("axes", [Rotation.identity(), Rotation.from_rotvec((0.4, 0.1, -0.6))])
def test_scale_samples_act_along_their_own_axes(tmp_path, axes):
    scales = track("SCALE_TRACK", "SCALE_SAMPLE", (0, 1, 1, 1, NO_AXIS), (1, 2, 0.5, 3, axis_angle(axes)))
    world = matrix((1, 2, 3), Rotation.from_rotvec((0, 1, 0)))
    rider = solid("rider", world, parent="box")
    model = load(tmp_path, solid("box", world, animation(scales)), rider)
    stretch = matrix(rotation=axes, scale=(2, 0.5, 3)) @ matrix(rotation=axes.inv())
    expected = np.tile(moved(world @ stretch, CORNERS), (2, 1))
    assert_allclose(model.vertices(model.clips["animation"](1)), expected, atol=1e-5)


def test_rotations_still_hold_beside_scale_samples_along_slanted_axes(tmp_path):
    axes, turn = Rotation.from_rotvec([(0.4, 0.1, -0.6), (0, 0.5, 0.9)])
    scales = track("SCALE_TRACK", "SCALE_SAMPLE", (0, 1, 1, 1, NO_AXIS), (1, 2, 0.5, 3, axis_angle(axes)))
    turns = track("ROT_TRACK", "ROT_SAMPLE", (0, NO_AXIS), (1, axis_angle(turn)))
    rider = solid("rider", np.eye(4), animation(turns), parent="box")
    model = load(tmp_path, solid("box", np.eye(4), animation(scales, turns)), rider)
    box = matrix(rotation=turn * axes, scale=(2, 0.5, 3)) @ matrix(rotation=axes.inv())
    expected = [*moved(box, CORNERS), *moved(box @ matrix(rotation=turn), CORNERS)]
    assert_allclose(model.vertices(model.clips["animation"](1)), expected, atol=1e-5)


def test_scale_axes_that_change_are_named(tmp_path):
    scales = track("SCALE_TRACK", "SCALE_SAMPLE", (0, 2, 1, 1, 0, 0, 1, 0.3), (1, 3, 1, 1, 0, 0, 1, 0.9))
    with pytest.warns(mp.MorphposeWarning, match="approximated.*'box'"):
        clip_of(tmp_path, scales)


def test_a_mirror_survives_scale_samples_that_leave_it_out(tmp_path):
    scales = track("SCALE_TRACK", "SCALE_SAMPLE", (0, 1, 1, 1, NO_AXIS), (1, 2, 2, 2, NO_AXIS))
    model = load(tmp_path, solid("box", matrix(scale=(-1, 1, 1)), animation(scales)))
    assert_allclose(model.vertices(model.clips["animation"](1)), np.multiply(CORNERS, (-2, 2, 2)), atol=1e-6)


def test_bezier_keys_follow_their_tangents(tmp_path, rng):
    times, (places, slopes) = [0, 1, 3], rng.normal(size=(2, 3, 3))
    keys = zip(times, places, -slopes / TICKS, slopes / TICKS, [0] * 3, strict=True)
    clip, at = clip_of(tmp_path, track("POS_BEZIER", "BEZIER_POS_KEY", *keys)), np.linspace(0, 3, 13)
    assert_allclose(clip(at).translation[:, 0], CubicHermiteSpline(times, places, slopes)(at), atol=1e-8)


def test_a_bezier_step_holds_its_value(tmp_path):
    keys = (0, 1, 0, 0, np.zeros(6), 2 << 10), (1, 5, 0, 0, np.zeros(6), 0)
    clip = clip_of(tmp_path, track("POS_BEZIER", "BEZIER_POS_KEY", *keys))
    assert_allclose(clip([0.5, 0.99, 1]).translation[:, 0, 0], [1, 1, 5])


@pytest.mark.parametrize("tension", [0, 0.5, 1])
def test_tcb_keys_make_a_cardinal_spline(tmp_path, rng, tension):
    places, at = rng.normal(size=(5, 3)), np.linspace(1, 3, 41)
    keys = ((time, place, tension, 0, 0, 0, 0) for time, place in enumerate(places))
    spline = CubicHermiteSpline(range(5), places, (1 - tension) * np.gradient(places, axis=0))
    clip = clip_of(tmp_path, track("POS_TCB", "TCB_POS_KEY", *keys))
    assert_allclose(clip(at).translation[:, 0], spline(at), atol=3e-3)


def test_a_continuity_of_minus_one_makes_straight_lines_and_ease_slows_the_ends(tmp_path):
    corner = ((time, x, 0, 0, 0, -1, 0, 0, 0) for time, x in enumerate([0, 4, 2]))
    clip = clip_of(tmp_path, track("POS_TCB", "TCB_POS_KEY", *corner))
    assert_allclose(clip([0.25, 1.5]).translation[:, 0, 0], [1, 3])
    eased = ((time, time, 0, 0, 0, 0, 0, 0.5, 0.5) for time in (0, 1))
    clip = clip_of(tmp_path, track("POS_TCB", "TCB_POS_KEY", *eased))
    assert_allclose(clip([0.25, 0.5, 0.75]).translation[:, 0, 0], [0.125, 0.5, 0.875])


def test_a_tcb_rotation_may_turn_more_than_once(tmp_path):
    keys = (0, NO_AXIS, np.zeros(5)), (1, 0, 0, -1, 4 * np.pi, np.zeros(5))
    clip = clip_of(tmp_path, track("ROT_TCB", "TCB_ROT_KEY", *keys))
    assert_allclose(turn_about_z(clip([0.125, 0.375, 0.625])), np.array([1, -1, 1]) * np.pi / 2, atol=1e-6)


def test_samples_win_over_the_keys_beside_them(tmp_path):
    samples = track("POS_TRACK", "POS_SAMPLE", (0, 0, 0, 0), (1, 5, 0, 0), (2, 2, 0, 0))
    keys = track("POS_LINEAR", "POS_KEY", (0, 0, 0, 0), (2, 2, 0, 0))
    for tracks in [(samples, keys), (keys, samples)]:
        assert clip_of(tmp_path, *tracks)(1).translation[0, 0] == 5


def test_mesh_frames_are_morphs_and_not_the_base(tmp_path, rng):
    shapes = rng.normal(size=(3, 3, 3))
    model = load(tmp_path, node("flag", frames(shapes, [0, TICKS, 3 * TICKS]), mesh()))
    assert model.rig.morph_names == ("flag.frame0", "flag.frame1", "flag.frame2")
    assert np.array_equal(model.vertices(), TRIANGLE)
    expected = [*shapes, shapes[1:].mean(axis=0)]
    assert_allclose(model.vertices(model.clips["animation"]([0, 1, 3, 2])), expected, atol=1e-6)


def test_mesh_frames_already_hold_the_motion_of_their_node(tmp_path, rng):
    shapes = rng.normal(size=(2, 3, 3))
    sliding = animation(track("POS_TRACK", "POS_SAMPLE", (0, 0, 0, 0), (1, 7, 0, 0)))
    model = load(tmp_path, node("flag", mesh(), frames(shapes, [0, TICKS]), sliding))
    assert_allclose(model.vertices(model.clips["animation"]([0, 1])), shapes, atol=1e-5)


def test_an_object_with_only_frames_rests_in_the_first(tmp_path, rng):
    shapes = rng.normal(size=(2, 3, 3))
    model = load(tmp_path, node("pole", mesh()), node("flag", frames(shapes, [0, 0])))
    clip = model.clips["animation"]
    assert clip.end == pytest.approx(1 / 30)
    assert_allclose(model.vertices()[3:], shapes[0], atol=1e-6)
    assert_allclose(model.vertices(clip(clip.end))[3:], shapes[1], atol=1e-6)


def test_frames_with_other_vertices_are_left_out_with_a_warning(tmp_path):
    with pytest.warns(
        mp.MorphposeWarning, match="'flag' is left out: a frame has 4 vertices, but the mesh has 3"
    ):
        assert not load(tmp_path, node("flag", mesh(), frames([TRIANGLE, CORNERS], [0, 1]))).rig.morph_names
