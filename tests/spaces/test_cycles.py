"""Keys that are clips, and pins."""

import pickle

import numpy as np
import pytest
from scipy.integrate import trapezoid

import morphpose as mp
from morphpose._animation.blend import blend_layers
from morphpose._animation.clip import clip_of_tracks
from morphpose._animation.tracks import Track
from morphpose.testing import assert_poses_close
from tests import twins
from tests.motion.humanoids import humanoid

SITES = [(0, 0), (1, 0), (0, 1), (1, 1)]


def chordal(quaternions, weights):
    return np.einsum("nk,kji->nji", weights, quaternions * np.sign(quaternions[..., 3:]))


def gaits(rng, easing="linear", rotation="matrix"):
    """A space of three clips and a pose, and each key's pose at a phase."""
    rig = twins.random_rig(rng, 11, 3)
    model = mp.Model.from_arrays(
        np.eye(3), [(0, 1, 2)], rig=rig, targets=dict.fromkeys(rig.morph_names, np.eye(3))
    )
    space, samplers = mp.PoseSpace(model, "gradient-band", rotation), []
    for site, count, shift in zip(SITES, (3, 9, 1, 5), (0, 0.3, 0, -1.25), strict=True):
        poses = twins.random_pose(rng, rig, (count,))
        poses = poses.replace(
            rotation=(rng.normal(0, 0.25, (count, 11, 4)) + np.array([0, 0, 0, 1]))
            * rng.choice([-1, 1], (count, 11, 1))
        )
        clip = mp.Clip.from_keys(poses, np.cumsum(rng.uniform(0.1, 0.4, count)), easing=easing)
        space.add(site, clip if count > 1 else poses[0], phase=shift)
        samplers.append(
            lambda phase, clip=clip, shift=shift: clip(clip.start + (phase + shift) % 1 * clip.duration)
        )
    return space, samplers


@pytest.mark.parametrize("rotation", ["matrix", "nlerp", "geodesic", chordal])
@pytest.mark.parametrize("easing", ["linear", "step", "smooth"])
def test_a_batch_is_what_blending_frame_by_frame_gives(rng, easing, rotation):
    space, samplers = gaits(rng, easing, rotation)
    points, phases = np.vstack([SITES, rng.uniform(-0.2, 1.2, (30, 2))]), rng.uniform(-2, 3, 34)
    expected = (
        mp.blend([sample(phase) for sample in samplers], space.weights(point), rotation)
        for point, phase in zip(points, phases, strict=True)
    )
    assert_poses_close(space(points, phases), mp.Pose.stack(expected), degrees=1e-6, atol=1e-11)
    assert space.poses == mp.Pose.stack(sample(0) for sample in samplers)
    assert_poses_close(space(points, 0.0), space(points))


def test_a_half_turn_between_keys_is_sampled_exactly():
    rest = mp.Pose(mp.Rig(["wheel"], [-1]))
    space, phases = mp.PoseSpace(mp.Model.from_arrays([], [], rest=rest)), np.linspace(0, 0.999, 50)
    space.add(0, mp.Clip.from_keys(rest.rotate(0, z=[0, 179.9]), [0, 1]))
    assert_poses_close(space(0, phases), rest.rotate(0, z=179.9 * phases), degrees=1e-11)


def test_every_simd_level_and_thread_count_gives_the_same_bits(rng, simd, plainest):
    space, _ = gaits(rng)
    points, phases = rng.random((3000, 2)), rng.random(3000)
    found = space(points, phases)
    with plainest():
        assert space(points, phases) == found


def test_points_and_phases_broadcast(rng):
    space, _ = gaits(rng)
    points, phases = rng.random((4, 1, 2)), rng.random(3)
    assert space(points, phases)[2, 1] == space(points[2, 0], phases[1])
    assert space(points[0, 0], phases[:0]).shape == (0,)
    assert mp.samples.dance()((0, 0), phases).shape == (3,)
    with pytest.raises(ValueError, match="doesn't fit"):
        space(points[:, 0], phases)
    with pytest.raises(ValueError, match="phase must be finite"):
        space((0, 0), np.nan)


def test_a_mask_weighs_each_joint_as_its_own_blend_would(rng):
    rig = twins.random_rig(rng, 5, 2)
    layers = [twins.random_pose(rng, rig, (count,)) for count in (6, 1, 6)]
    weights, mask = rng.dirichlet((1, 1, 1), 6), rng.random((3, 7))
    mask[:, 4] = 0
    found = blend_layers(layers, weights, "matrix", mask)
    for frame, entry in np.ndindex(6, 7):
        masked = weights[frame] * mask[:, entry] if entry != 4 else np.array([1.0, 0, 0])
        expected = mp.blend([layer[min(frame, len(layer) - 1)] for layer in layers], masked / masked.sum())
        for channel in ("translation", "rotation", "scale") if entry < 5 else ("morphs",):
            np.testing.assert_allclose(
                getattr(found[frame], channel)[entry % 5], getattr(expected, channel)[entry % 5], atol=1e-9
            )


def clocks(*periods):
    """Each clip's morph is its phase. A period of 0 is a pose."""
    rest = mp.Pose(mp.Rig(["root"], [-1], ["phase", "running"]))
    space = mp.PoseSpace(
        mp.Model.from_arrays(
            np.eye(3),
            [(0, 1, 2)],
            rig=mp.Rig(["root"], [-1]),
            targets=dict.fromkeys(rest.rig.morph_names, np.eye(3)),
        ),
        "barycentric",
    )
    for site, period in enumerate(periods):
        space.add(
            site, mp.Clip.from_keys(rest.morph(phase=[0, 1], running=1), [2, 2 + period]) if period else rest
        )
    return space


@pytest.mark.parametrize("loop", [None, 1])
def test_the_phase_advances_at_the_blended_period(loop):
    take, times = mp.Take([0, 2, 0.5], [10, 12, 13], loop=loop), np.array([9.1, 10.3, 11.9, 13.4, 19.7])
    found = clocks(1.2, 0.4, 0.9).animate(take)(times).morphs[:, 0]
    steps = np.linspace(10, times, 100_001)
    rates = 1 / np.interp(take(steps)[..., 0], [0, 1, 2], [1.2, 0.4, 0.9])
    expected = trapezoid(rates, steps, axis=0) % 1
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_pose_has_no_say_in_the_period():
    phase, running = clocks(0, 0.8).animate(mp.Take([0.25]))(0.2).morphs
    assert (phase / running, running) == pytest.approx((0.25, 0.25))


def test_keys_keep_their_clips_through_edits_and_pickling(rng):
    space, samplers = gaits(rng)
    space.rename(1, "walk")
    space.rename("walk", "walk")
    space.move("walk", (5, 5))
    space.remove(0)
    assert space.names == ("walk", "key.2", "key.3")
    assert_poses_close(pickle.loads(pickle.dumps(space))((5, 5), 0.4), samplers[1](0.4))
    space.add((5, 5), space.model.rest)
    assert_poses_close(space((5, 5), 0.4), space.model.rest)
    for name, error, words in (
        ("key.2", ValueError, "another has that name"),
        ("", ValueError, "empty"),
        (3, TypeError, "string"),
    ):
        with pytest.raises(error, match=words):
            space.rename("walk", name)
    with pytest.raises(ValueError, match="another rig"):
        space.add((9, 9), mp.samples.swim())


def crouching():
    panda, feet = mp.samples.character(), ["left_foot", "right_foot"]
    goals = {foot: panda.positions()[panda.rig.index(foot)] for foot in feet}
    space = mp.PoseSpace(panda, "barycentric")
    for site, (x, z) in zip(SITES, [(0, 0), (6, -5), (-5, -9), (0, -14)], strict=True):
        space.add(
            site,
            mp.motion.reach(panda, panda.rest.translate("hips", x=x, z=z).rotate("hips", z=3 * x), goals),
        )
    return space, feet


def test_pins_hold_feet_that_stand_still_in_every_key(rng):
    (space, feet), points = crouching(), rng.random((200, 2))

    def slide():
        return abs(space.model.positions(space(points))[:, 13:15] - space.model.positions()[13:15]).max()

    assert slide() > 1
    space.pins = feet
    assert space.pins == tuple(feet)
    assert slide() < 0.05  # of a leg of 21; a pin is soft while its leg is nearly straight
    points = points[
        space.weights(points) @ space.poses.translation[:, 0, 2] < space.model.rest.translation[0, 2] - 1
    ]
    assert slide() < 1e-6
    assert_poses_close(space(space.sites), space.poses)
    assert space(points[0]) == space(points)[0]
    space.pins = ()
    assert slide() > 1


def test_a_pin_goes_to_the_mean_of_its_places_at_the_phase(rng):
    panda, clips = mp.samples.character(), [mp.samples.walk(), mp.samples.run()]
    space, phases = mp.PoseSpace(panda), rng.random(50)
    for site, clip in enumerate(clips):
        space.add(site, clip)
    space.pins = "left_foot"
    walking, running = (panda.positions(clip(phases * clip.duration))[:, 13] for clip in clips)
    np.testing.assert_allclose(
        panda.positions(space(0.3, phases))[:, 13], 0.7 * walking + 0.3 * running, atol=1e-6
    )


def test_a_wrong_pin_is_refused_at_once():
    space = mp.samples.dance()
    with pytest.raises(KeyError, match="did you mean 'left_foot'"):
        space.pins = ["left_foto"]
    with pytest.raises(ValueError, match="no limb leads to 'hips'"):
        space.pins = ["hips"]
    assert space.pins == ()


def test_a_pinned_knee_leaves_straight_at_a_finite_rate_and_check_names_a_pin_that_snaps():
    model = humanoid("CMU")
    feet = {name: model.positions()[model.rig.index(name)] for name in ("LeftFoot", "RightFoot")}
    space = mp.PoseSpace(model)
    for site in ((0, 0), (1, 0), (1, 1)):
        space.add(site, model.rest.rotate("Head", x=10 * site[0], y=10 * site[1]))
    space.add((0, 1), mp.motion.reach(model, model.rest.translate("Hips", y=-0.3), feet))
    space.pins = feet
    assert "snapping-joint" not in [finding.code for finding in mp.check(space).findings]
    space.add((1, 0), model.rest.rotate("LeftUpLeg", x=25).rotate("LeftLeg", x=-50).translate("Hips", y=-0.3))
    (finding,) = (finding for finding in mp.check(space).findings if finding.code == "snapping-joint")
    assert "the pin on 'LeftFoot'" in finding.message


def wobbling(rest):
    return mp.Clip(
        lambda t: rest.rotate(0, x=40 * np.sin(9 * t), z=400 * t).translate(1, y=(t > 0.41) + t**5), 0, 1
    )


def splined(rest, rng):
    values = rng.normal(size=(5, 3, 4))
    values[:, 1] /= np.linalg.norm(values[:, 1], axis=1, keepdims=True)
    return clip_of_tracks(rest, [Track("rotation", 0, np.arange(5.0), values, "cubic")])


def unevenly_keyed(rest, rng):
    """So long, and with such unlike times, that its tracks aren't merged."""
    times = np.sort(rng.uniform(0, 1, (len(rest.rig.names), 4000)))
    tracks = [Track("translation", node, row, rng.normal(size=(4000, 3))) for node, row in enumerate(times)]
    return clip_of_tracks(rest, tracks)


@pytest.mark.parametrize("make", [lambda rest, _: wobbling(rest), splined, unevenly_keyed])
def test_any_clip_is_compiled_closely(make, rng):
    space = mp.PoseSpace(gaits(rng)[0].model)
    space.add(0, clip := make(space.model.rest, rng))
    phases = rng.random(500)
    assert_poses_close(space(0, phases), clip(clip.start + phases * clip.duration), degrees=1e-4, atol=1e-6)


def test_a_clip_that_goes_far_from_its_start_is_compiled_to_a_share_of_that_distance(rng):
    space = mp.PoseSpace(gaits(rng)[0].model)
    space.add(0, clip := mp.Clip(lambda t: space.model.rest.translate(0, x=1e15 * np.sin(3 * t)), 0, 1))
    assert_poses_close(space(0, 0.3), clip(0.3), atol=1e9)


def test_a_clip_of_noise_is_compiled_with_a_warning(rng):
    space = mp.PoseSpace(gaits(rng)[0].model)
    space.add(0, mp.Clip(lambda t: space.model.rest.rotate(0, x=40 * np.sin(1e8 * t)), 0, 1))
    with pytest.warns(mp.MorphposeWarning, match="only approximated"):
        space(0, 0.5)
