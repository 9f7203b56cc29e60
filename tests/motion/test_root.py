"""`root`, `in_place`, `follow` and `chain`."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose._animation.keyframes import Keyframes
from morphpose.motion import chain, follow, in_place, root, travel
from tests.motion.walkers import HEAD, HIPS, frames_of, placed, slide, walk, walker

MODEL = walker()


def yaw(matrices):
    return np.degrees(np.unwrap(np.arctan2(matrices[..., 0, 2], matrices[..., 2, 2])))


def elsewhere(clip, degrees=70, x=3, z=-2):
    times = clip._span.key_times
    return mp.Clip.from_keys(placed(clip(times), degrees, x, z), times)


@pytest.mark.parametrize("turn", [0, 40, -100])
def test_a_cycle_in_place_is_the_cycle_that_never_left(turn):
    found, expected = in_place(MODEL, elsewhere(walk(MODEL, turn=turn))), walk(MODEL, travels=False)
    times = frames_of(expected, 60)
    mp.testing.assert_poses_close(found(times), expected(times), degrees=0.1, atol=1e-3)


@pytest.mark.parametrize(("start", "end"), [(0.1, 0.75), (0.3, 2.6), (0, 9.4)])
def test_any_stretch_of_a_walk_keeps_its_swivel_and_a_steady_head(start, end):
    clip, times = walk(MODEL, laps=10).trim(start, end), np.linspace(start, end, 200)
    before, after = (MODEL.transforms(each(times)) for each in (clip, in_place(MODEL, elsewhere(clip))))
    assert abs(yaw(after[:, HEAD]) - yaw(before[:, HEAD])).max() < 2
    assert abs(yaw(after[:, HIPS]) - yaw(before[:, HIPS])).max() < 2
    assert abs(after[:, HIPS, 2, 3]).max() < 0.02
    assert np.ptp(after[:, HIPS, 0, 3]) > 0.4 * np.ptp(before[:, HIPS, 0, 3])


@pytest.mark.parametrize("laps", [1, 6])
def test_the_root_times_the_clip_in_place_is_the_clip(laps, rng):
    clip, times = elsewhere(walk(MODEL, turn=50, laps=laps)), rng.uniform(-0.5, laps + 0.5, (5, 8))
    matrices = root(MODEL, clip, times)
    found = matrices[..., None, :, :] @ MODEL.transforms(in_place(MODEL, clip)(times))
    assert_allclose(found, MODEL.transforms(clip(times)), atol=1e-9)
    assert_allclose(matrices[..., 1, :], np.broadcast_to((0, 1, 0, 0), (5, 8, 4)), atol=1e-12)
    assert_allclose(np.diff(yaw(root(MODEL, clip, np.linspace(0, laps, 13)))), 50 * laps / 12, atol=1.5)


def test_a_loop_that_jumps_back_is_smooth_in_place():
    loop, expected = walk(MODEL, turn=60).looped(0), walk(MODEL, travels=False).looped(0)
    times = np.linspace(0, 3, 1000)
    for clip in (loop, loop.trim(0, 3)):
        assert_allclose(
            *(MODEL.positions(each(times)) for each in (in_place(MODEL, clip), expected)), atol=2e-3
        )


@pytest.mark.parametrize("axis", ["x", "z"])
def test_a_roll_or_a_cartwheel_is_not_spun(axis):
    times = np.linspace(0, 1.5, 46)
    lean = {"x": 3, "z": 3} | {axis: 240 * times}
    poses = MODEL.rest.rotate(HIPS, **{name: lean[name] for name in lean if name != axis}).rotate(
        HIPS, **{axis: lean[axis]}
    )
    found = in_place(
        MODEL, mp.Clip.from_keys(poses.translate(HIPS, **{"xz".replace(axis, ""): times}), times)
    )
    mp.testing.assert_poses_close(found(times), poses, degrees=5, atol=0.1)


def test_a_bare_head_keeps_its_turn_even_on_a_fitted_pad():
    rest = mp.Pose(mp.Rig(["head", "eye.L", "eye.R"], [-1, 0, 0]), [(0, 0, 0), (0.3, 0.2, 1), (-0.3, 0.2, 1)])
    head, times = mp.Model.from_arrays([], [], rest=rest), np.linspace(0, 3, 91)
    clip = mp.Clip.from_keys(rest.rotate(0, y=50 * np.sin(times), x=10 * np.cos(2 * times)), times)
    assert in_place(head, clip)(times) == clip(times)
    replay = mp.PoseSpace.from_clips(head, {"look": clip}, keys=8).animate("look")
    mp.testing.assert_poses_close(replay(times), clip(times), degrees=3)


def test_a_straight_walk_in_place_keeps_exact_keys(rng):
    clip, times = in_place(MODEL, elsewhere(walk(MODEL))), rng.uniform(0, 1, 40)
    keyed = mp.Clip(Keyframes(clip(0), clip._span.exact_tracks), 0, 1)
    mp.testing.assert_poses_close(keyed(times), clip(times), degrees=1e-6, atol=1e-9)


def test_travel_gives_back_what_in_place_took_though_the_feet_slip():
    skating = mp.Clip(lambda times: walk(MODEL)(times).translate(HIPS, z=0.3 * times), 0, 1)
    trip = travel(MODEL, in_place(MODEL, skating).looped().retime(2).trim(0, 2))
    assert_allclose(np.diff(MODEL.positions(trip([0, 2]))[:, HIPS], axis=0), [(0, 0, 4 * 1.5)], atol=0.03)


def test_a_walk_follows_a_path_at_its_own_speed_on_locked_feet():
    angles = np.linspace(0, 1.5 * np.pi, 60)
    path = np.column_stack([2 * np.cos(angles) + 5, np.full(60, 9), 2 * np.sin(angles)])
    found = follow(MODEL, elsewhere(walk(MODEL, laps=10)), path)
    assert (found.start, found.end) == (0, pytest.approx(3 * np.pi / 1.2, rel=0.02))
    matrices = root(MODEL, found, frames_of(found, 10))[5:-5]
    offsets = matrices[:, ::2, 3][:, :2] - (5, 0)
    assert_allclose(np.linalg.norm(offsets, axis=1), 2, atol=0.08)
    assert (np.cross(np.insert(offsets / 2, 1, 0, axis=1), matrices[:, :3, 2])[:, 1] < -0.95).all()
    assert slide(MODEL, found) < 0.03
    assert pickle.loads(pickle.dumps(found))(2.5) == found(2.5)
    assert follow(MODEL, walk(MODEL, laps=2), path).end == 2


def test_what_cannot_follow_a_path_says_why():
    with pytest.raises(ValueError, match=r"on the spot.*motion\.travel"):
        follow(MODEL, walk(MODEL, travels=False), [(0, 0, 0), (1, 0, 0)])
    for path in ([(0, 0, 0)], [(0, 0, 0), (0, 5, 0)], np.empty((0, 3))):
        with pytest.raises(ValueError, match="two points or more"):
            follow(MODEL, walk(MODEL), path)


@pytest.mark.parametrize("fade", [0, 0.2])
def test_each_clip_of_a_chain_goes_on_from_the_last(fade):
    clips = [elsewhere(walk(MODEL, turn=90)), elsewhere(walk(MODEL), -20, 9, 9), walk(MODEL, turn=-90)]
    found = chain(MODEL, clips, fade)
    assert (found(0.5), found.duration) == (clips[0](0.5), pytest.approx(3 - 2 * fade))
    hips = MODEL.transforms(found(frames_of(found)))[:, HIPS]
    assert np.linalg.norm(np.diff(hips[:, :3, 3], axis=0), axis=1).max() < 1.5 / 120
    assert abs(np.diff(yaw(hips))).max() < 2
    assert yaw(hips)[-1] == pytest.approx(yaw(hips)[0], abs=1)
    with pytest.raises(ValueError, match="at least one clip"):
        chain(MODEL, [])


def test_a_real_run_keeps_its_head_its_speed_and_its_way(corpus):
    man = mp.load(corpus / "characters/fbx/pab_arnaud.fbx", clips=[corpus / "characters/fbx/pab_run.fbx"])
    run, head = man.clips["pab_run"], man.rig.index("Head")
    still, times = in_place(man, run), frames_of(run)
    before, after = (
        (man.transforms(clip(times)) @ np.linalg.inv(man.transforms()))[:, head] for clip in (run, still)
    )
    assert abs(yaw(after) - yaw(before)).max() < 0.5
    trip = travel(man, still.looped().trim(0, 3 * run.duration))
    stride, covered = (np.diff(man.positions(clip([0, clip.end]))[:, 0], axis=0) for clip in (run, trip))
    assert_allclose(covered / 3, stride, atol=0.01 * np.linalg.norm(stride))


def test_twisting_the_shoulders_over_still_hips_is_no_turn():
    model = walker()
    twist = mp.Clip.from_keys([model.rest, model.rest.rotate("mixamorig:Spine", y=80)], [0, 3])
    np.testing.assert_allclose(mp.motion.root(model, twist, [0, 1.5, 3]), [np.eye(4)] * 3, atol=1e-9)


@pytest.mark.parametrize("name", ["bvh/cmu_01_01.bvh", "bvh/fair_zombie.bvh", "fbx/pab_run.fbx"])
def test_a_capture_in_place_is_left_alone(corpus, name):
    model = mp.load(corpus / "characters" / name)
    still = mp.motion.in_place(model, next(iter(model.clips.values())).trim(0.01))
    assert mp.motion.in_place(model, still) is still
