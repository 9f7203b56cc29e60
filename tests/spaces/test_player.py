"""Playing a space live, and takes that travel."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator

import morphpose as mp
from morphpose.testing import assert_poses_close
from tests.motion.walkers import slide, walk, walker
from tests.spaces.test_cycles import chordal

TRIP = mp.Take([(0, 0), (1, 0), (0.5, 0.5), (0, 1)], [0, 1, 1.5, 2.5], loop=None)
WALKER = walker()
HIPS = WALKER.rig.index("mixamorig:Hips")


def gait(scheme="heightfield", rotation="matrix"):
    space = mp.PoseSpace(mp.samples.character(), scheme, rotation)
    for point, key in [((0, 0), space.model.rest), ((1, 0), mp.samples.walk()), ((0, 1), mp.samples.run())]:
        space.add(point, key)
    return space


def scipy_rbf(sites):
    return RBFInterpolator(sites, np.eye(len(sites)))


def walking(**options):
    space = mp.PoseSpace(WALKER, "barycentric")
    space.add(0, WALKER.rest)
    space.add(1, walk(WALKER, **options))
    return space


def stepped(player, take, rate, **options):
    times = np.arange(round(take.duration * rate) + 1) / rate
    return times, mp.Pose.stack(player.step(take(time), (time > 0) / rate, **options) for time in times)


@pytest.mark.parametrize("travels", [False, True])
@pytest.mark.parametrize(
    ("scheme", "rotation", "pins"),
    [
        ("barycentric", "matrix", ()),
        (scipy_rbf, "nlerp", ["left_foot"]),
        ("heightfield", chordal, ["right_foot"]),
    ],
)
def test_stepping_along_a_take_gives_what_animate_gives(scheme, rotation, pins, travels):
    space = gait(scheme, rotation)
    space.pins = pins
    clip = space.animate(mp.Take(TRIP.points, TRIP.times, loop=None, travels=travels))
    for rate in (60, 30):
        times, poses = stepped(mp.Player(space, travel=travels), TRIP, rate)
        assert_poses_close(poses, clip(times), degrees=1e-6, atol=1e-6)
    assert (np.ptp(space.model.positions(poses)[:, 0, 1]) > 50) == travels


def test_the_phase_goes_by_the_period_at_the_cursor():
    player = mp.Player(space := gait())
    assert_poses_close(player.step((1, 0), 0.3), mp.samples.walk()(0.3))
    player.step((0, 1), 0.1)
    assert player.phase == pytest.approx(0.3 / 0.9 + 0.1 / 0.5)
    player.phase = 0.25
    assert player.step((0.2, 0.3), 0) == space((0.2, 0.3), 0.25)
    assert not player.step((0.2, 0.3), 0).rotation.flags.writeable


@pytest.mark.parametrize("travels", [True, False], ids=["a clip that travels", "one on the spot"])
def test_a_key_goes_at_its_own_speed_with_its_feet_planted(travels):
    space, held = walking(travels=travels), mp.Take([1, 1], [0, 5], loop=None)
    times, poses = stepped(mp.Player(space, travel=True), held, 60)
    assert_allclose(np.diff(WALKER.positions(poses)[[60, 300], HIPS], axis=0), [(0, 0, 4 * 1.2)], atol=0.05)
    assert slide(WALKER, mp.Clip.from_keys(poses, times)) < 0.05


def test_a_turn_makes_a_circle_and_an_idle_figure_turns_on_the_spot():
    player = mp.Player(walking(), travel=True)
    hips = WALKER.positions(stepped(player, mp.Take([1, 1], [0, 4], loop=None), 60, turn=90)[1])[:, HIPS]
    assert_allclose(hips[[120, 240], 0], [2 * 1.2 / np.radians(90), 0], atol=0.1)
    player.reset()
    assert_poses_close(player.step(0, 1, turn=90), WALKER.rest.rotate(HIPS, y=90), atol=1e-9)


def test_poses_alone_walk_by_their_feet():
    space, cycle, angles = mp.PoseSpace(WALKER), walk(WALKER, travels=False), np.arange(12) / 12
    for angle in angles:
        space.add((np.cos(2 * np.pi * angle), np.sin(2 * np.pi * angle)), cycle(angle))
    circles = mp.Take(np.tile(space.sites, (3, 1)), rate=12, loop=1 / 12, travels=True)
    assert_allclose(WALKER.positions(space.animate(circles)(3))[HIPS, ::2], (0, 3.6), atol=0.2)


def test_it_follows_edits_and_keeps_its_place():
    player = mp.Player(space := mp.PoseSpace(WALKER), travel=True)
    with pytest.raises(ValueError, match="no keys"):
        player.step(0, 0.1)
    space.add(1, walk(WALKER), "walk")
    before = WALKER.positions(player.step(1, 2))[HIPS]
    space.add(0, WALKER.rest)
    assert_allclose(WALKER.positions(player.step(1, 0))[HIPS], before, atol=1e-9)
    assert_poses_close(pickle.loads(pickle.dumps(player)).step(1, 0.5), player.step(1, 0.5), atol=0.01)
    space.remove("walk")
    assert (player.step(1, 0.1).rotation.tolist(), player.phase) == (
        WALKER.rest.rotation.tolist(),
        pytest.approx(2.5),
    )


@pytest.mark.parametrize("scheme", ["heightfield", scipy_rbf])
@pytest.mark.parametrize(
    ("arguments", "options", "error", "cause"),
    [
        (((0, 0, 0), 0.1), {}, ValueError, r"shape \(\.\.\., 2\)"),
        (([(0, 0)] * 2, 0.1), {}, ValueError, "one point"),
        (((np.nan, 0), 0.1), {}, ValueError, "finite"),
        (("here", 0.1), {}, TypeError, "numbers"),
        (((0, 0), -1), {}, ValueError, "dt"),
        (((0, 0), np.inf), {}, ValueError, "dt"),
        (((0, 0), 0.1), {"turn": np.nan}, ValueError, "turn"),
    ],
)
def test_a_bad_step_changes_nothing(scheme, arguments, options, error, cause):
    player = mp.Player(gait(scheme))
    with pytest.raises(error, match=cause):
        player.step(*arguments, **options)
    assert player.phase == 0


def test_a_figure_with_no_feet_cannot_travel():
    space = mp.PoseSpace(mp.Model.from_arrays(np.eye(3), [(0, 1, 2)]))
    space.add(0, space.model.rest)
    with pytest.raises(ValueError, match="no feet"):
        mp.Player(space, travel=True).step(0, 0.1)
    with pytest.raises(TypeError, match="PoseSpace"):
        mp.Player(space.model)


def test_it_is_the_same_at_any_simd_level_and_thread_count(plainest, rng):
    points, phases = rng.random((3000, 2)), rng.random(3000)

    def results():
        space = gait(rotation="nlerp")
        space.pins = "left_foot"
        return space(points, phases), stepped(mp.Player(space, travel=True), TRIP, 30)[1]

    with plainest():
        expected = results()
    assert results() == expected


@pytest.mark.parametrize("speed", [1, 1.15])
def test_track_finds_the_phase_too(speed):
    space = gait()
    truth = (
        space.animate(mp.Take([(1, 0), (0.5, 0.5), (0, 1), (0.6, 0)], [0, 1, 2, 3]))
        .trim(0.37, 3)
        .retime(speed)
    )
    take = space.track(truth)
    assert take.phases[0] % 1 == pytest.approx(0.44, abs=0.03)
    assert (
        abs(
            space.model.positions(space.animate(take)(take.times)) - space.model.positions(truth(take.times))
        ).max()
        < 0.5
    )


def test_track_compares_a_clip_that_travels_in_place():
    take = walking().track(walk(WALKER, laps=3, phase=0.3))
    assert_allclose(take.points, 1, atol=0.05)
    assert np.ptp(take.phases) == pytest.approx(3, abs=0.03)
