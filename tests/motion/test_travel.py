"""`travel` and `in_place`."""

import numpy as np
import pytest

import morphpose as mp
from morphpose.motion import in_place, travel
from morphpose.samples._gaits import RUN, WALK
from tests.motion.humanoids import flailing, humanoid


@pytest.fixture(scope="module")
def panda():
    return mp.samples.character()


def slip(model, clip, feet, share):
    """The mean speed of feet in the lowest `share` of their heights, over the figure's. For Y up."""
    times = np.linspace(clip.start, clip.end, 1500)
    places = model.positions(clip(times))[:, [model.rig.index(foot) for foot in feet]]
    heights, speeds = places[1:, :, 1], np.linalg.norm(np.diff(places[..., ::2], axis=0), axis=2)
    is_planted = heights < heights.min(axis=0) + share * np.ptp(heights, axis=0)
    return speeds[is_planted].mean() / np.linalg.norm(np.diff(places[..., ::2], axis=0).mean(axis=(0, 1)))


@pytest.mark.parametrize(("clip", "gait"), [(mp.samples.walk, WALK), (mp.samples.run, RUN)])
def test_a_cycle_covers_the_ground_that_it_was_made_for_even_in_the_air(panda, clip, gait):
    laps = clip().looped().trim(0, 4 * gait.period)
    times = np.linspace(0, laps.end, 41)
    shifts = panda.vertices(travel(panda, laps)(times)) - panda.vertices(laps(times))
    np.testing.assert_allclose(np.ptp(shifts, axis=1), 0, atol=1e-3)
    np.testing.assert_allclose(-np.diff(shifts[:, 0, 1]), gait.stride / 10, rtol=0.15)
    np.testing.assert_allclose(shifts[-1, 0], (0, -4 * gait.stride, 0), atol=0.12 * gait.stride)
    np.testing.assert_allclose(shifts[0], 0, atol=1e-5)


def test_named_feet_stay_put_in_an_exported_models_world(panda, tmp_path):
    model = mp.load(mp.export(panda, tmp_path / "a.glb", clips={"walk": mp.samples.walk()}))
    feet = ["left_foot", "right_foot"]
    assert slip(model, travel(model, model.clips["walk"], feet), feet, 0.01) < 0.02


def test_a_loop_that_travels_and_jumps_back_goes_on_smoothly(panda):
    once = travel(panda, mp.samples.walk())
    hips = panda.positions(travel(panda, once.looped(0).trim(0, 2.7))(np.linspace(0, 2.7, 500)))[:, 0, 1]
    assert hips[-1] == pytest.approx(-3 * WALK.stride, rel=0.02)
    assert abs(np.diff(hips)).max() < 0.3


def test_a_figure_that_stands_goes_nowhere(panda):
    waving = mp.Clip.from_keys([panda.rest, panda.rest.rotate("left_arm", y=-90)], [3, 4])
    mp.testing.assert_poses_close(travel(panda, waving)([3, 3.5, 9]), waving([3, 3.5, 9]))
    mp.testing.assert_poses_close(travel(panda, waving.trim(3, 3))(3), panda.rest)


def test_a_foot_that_is_held_up_carries_nothing(panda):
    kicks = panda.rest.rotate("left_leg", x=[-45, -70, -45])
    clip = mp.Clip.from_keys(kicks, [0, 1, 2])
    mp.testing.assert_poses_close(travel(panda, clip, ["left_foot", "right_foot"])(1), clip(1))


def test_legs_of_one_piece_stand_on_their_tips():
    rest = mp.Pose(mp.Rig(["body", "a", "b"], [-1, 0, 0]), [(0, 1, 0), (0.2, 0, 0), (-0.2, 0, 0)])
    points = [(x + side, y, 0) for x in (0.2, -0.2) for side, y in ((0, 0), (0.1, 1), (-0.1, 1))]
    model = mp.Model.from_arrays(
        points, [(0, 1, 2), (3, 4, 5)], rest=rest, skin=np.eye(3)[[1, 1, 1, 2, 2, 2]]
    )
    clip = mp.Clip.from_keys(rest.rotate("a", x=[-10, 10]).translate("b", y=0.3), [0, 1])
    tips = model.vertices(travel(model, clip)(np.linspace(0, 1, 9)))[:, 0]
    np.testing.assert_allclose(tips[:, 2], tips[0, 2], atol=1e-4)


def test_what_cannot_travel_says_why(panda):
    with pytest.raises(ValueError, match="no feet"):
        travel(mp.samples.fish(), mp.samples.swim())
    with pytest.raises(KeyError, match="did you mean 'left_foot'"):
        travel(panda, mp.samples.walk(), "leftfoot")
    with pytest.raises(mp.LimitError, match="seconds of travel"):
        travel(panda, mp.samples.walk().retime(1e-9))
    with pytest.raises(TypeError, match="expected a Clip"):
        travel(panda, panda.rest)


@pytest.mark.parametrize("up", ["y", "z"])
def test_in_place_forgets_where_a_figure_is_and_keeps_its_shape(rng, up):
    model, vertical = humanoid("Mixamo", rng, up=up), np.eye(3)["xyz".index(up)]
    poses = flailing(model, rng)
    halves = rng.uniform(-2, 2, (12, 1))
    turns = np.hstack([np.sin(halves) * vertical, np.cos(halves)])
    rotation = poses.rotation.copy()
    rotation[:, 0] = (
        poses.replace(rotation=turns[:, None] * np.ones((21, 1)))
        .rotate(0, poses.rotation[:, 0])
        .rotation[:, 0]
    )
    found = in_place(model, poses)
    mp.testing.assert_poses_close(in_place(model, poses.replace(rotation=rotation).translate(0, x=7)), found)
    np.testing.assert_array_equal(found.rotation[:, 1:], poses.rotation[:, 1:])
    np.testing.assert_allclose(
        model.positions(found) @ vertical, model.positions(poses) @ vertical, atol=1e-12
    )
    np.testing.assert_allclose(np.cross(model.positions(found)[:, 0], vertical), 0, atol=1e-12)


def test_in_place_works_below_a_scene_that_is_turned_and_mirrored(panda):
    rig = mp.Rig(["scene", *panda.rig.names], [-1, *(panda.rig.parents + 1)])
    rest = mp.Pose(rig, np.vstack([(3, 4, 5), panda.rest.translation]), scale=[(2, -2, 2), *panda.rest.scale])
    model = mp.Model.from_arrays([], [], rest=rest.rotate("scene", x=-90))
    found = in_place(model, model.rest.translate("hips", x=9, y=5, z=2).rotate("hips", z=50))
    mp.testing.assert_poses_close(found, model.rest.translate("hips", z=2))


def test_four_keys_of_the_foxs_walk_carry_it_forward(corpus):
    fox = mp.load(corpus / "gltf/Fox.glb")
    walk, space, angles = (
        fox.clips["Walk"],
        mp.PoseSpace(fox, rotation="geodesic"),
        np.linspace(0, 2 * np.pi, 40, endpoint=False),
    )
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    for key in range(4):
        space.add(circle[10 * key], walk(walk.duration * key / 4))
    trip = travel(fox, space.animate(mp.Take(circle, rate=40, loop=1 / 40)).trim(0, 3))
    feet = ["b_LeftHand_011", "b_RightHand_08", "b_LeftFoot02_018", "b_RightFoot02_022"]
    assert np.diff(fox.positions(trip(np.linspace(0, 3, 60)))[:, 4, 2]).min() > 1
    assert slip(fox, trip, feet, 0.1) < 0.08


def test_the_knight_half_walking_and_half_running_keeps_his_toes(corpus):
    knight = mp.load(corpus / "characters/gltf/Knight.glb")
    space = mp.PoseSpace(knight)
    for speed, name in enumerate(["Walking_A", "Running_A"]):
        space.add(speed, knight.clips[name])
    trip = travel(knight, space.animate(mp.Take([0.5, 0.5], [0, 5.6], loop=None)))
    assert slip(knight, trip, ["toes.l", "toes.r"], 0.15) < 0.08
    run = travel(knight, knight.clips["Running_A"])
    speeds = np.diff(knight.positions(run(np.linspace(0, 0.8, 17)))[:, 2, 2])
    assert speeds.min() > 0.7 * speeds.mean()
