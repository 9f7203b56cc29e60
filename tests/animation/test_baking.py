import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

import morphpose as mp
from morphpose._animation import baking
from morphpose._animation.baking import MOST_NUMBERS, bake
from morphpose._animation.clip import clip_of_tracks
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.tracks import Track
from tests.export.models import creature, random_pose, wandering


@pytest.fixture
def model():
    return mp.Model.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)], targets=[np.eye(3)])


@pytest.mark.parametrize("tolerance", [1e-2, 1e-4])
@pytest.mark.parametrize("scheme", ["heightfield", "inverse-square"])
def test_an_independent_player_stays_within_the_tolerance(rng, scheme, tolerance):
    model = creature(rng)
    space = mp.PoseSpace(model, scheme)
    for site in rng.uniform(-1, 1, (5, 2)):
        space.add(site, random_pose(rng, model.rest))
    clip = space.animate(mp.Take(rng.uniform(-1, 1, (4, 2)), times=[1, 1.3, 2, 2.1]))
    times = rng.uniform(clip.start, clip.end, 2000)
    true, tracks = clip(times), bake(model, clip, tolerance)
    assert len(tracks) == 3 * 9 + 3
    for track in tracks:
        assert (track.times[0], track.times[-1], track.interpolation) == (clip.start, clip.end, "linear")
        expected = getattr(true, track.channel)[:, track.index]
        if track.channel == "rotation":
            played = Slerp(track.times, Rotation.from_quat(track.values))(times)
            errors = (played.inv() * Rotation.from_quat(expected)).magnitude()
        elif track.channel == "morphs":
            errors = np.interp(times, track.times, track.values[:, 0]) - expected
        else:
            continue
        assert abs(errors).max() < 1.5 * tolerance  # the worst moment may lie between two probes


def test_linear_and_step_keys_pass_through(rng):
    model = creature(rng)
    for easing in ("linear", "step"):
        tracks = bake(model, wandering(rng, model, easing=easing))
        assert {(tuple(track.times), track.interpolation) for track in tracks} == {((0, 0.7, 1.5), easing)}


def test_a_curve_that_meets_its_chord_in_the_middle_is_refined(model):
    clip = mp.Clip.from_keys([model.rest, model.rest.morph({0: 1})], [0, 0.05], easing="smooth")
    (track,) = bake(model, clip)
    assert np.interp(0.0125, track.times, track.values[:, 0]) == pytest.approx(0.15625, abs=2e-4)


def test_a_jump_is_found_with_few_keys(model):
    (track,) = bake(model, mp.Clip(lambda t: model.rest.morph({0: t > 0.123456}), 0, 1))
    assert np.interp([0.1234, 0.1235], track.times, track.values[:, 0]).tolist() == [0, 1]
    assert len(track.times) < 30


def test_many_turns_keep_their_direction_and_their_signs(model):
    (track,) = bake(model, mp.Clip(lambda t: model.rest.rotate("root", z=3600 * t), 0, 1))
    assert (track.values[1:] * track.values[:-1]).sum(axis=1).min() > 0
    assert np.unwrap(2 * np.arctan2(*track.values[:, 2:].T))[-1] == pytest.approx(20 * np.pi)


def test_tracks_are_cut_and_extended_to_the_clip(model):
    slide = Track("translation", 0, np.array([0.0, 10]), np.array([(0.0, 0, 0), (10, 0, 0)]))
    late = Track("morphs", 0, np.array([2.5]), np.array([[1.0]]))
    tracks = {
        track.channel: track for track in bake(model, mp.Clip(Keyframes(model.rest, (slide, late)), 2, 3))
    }
    assert tracks["translation"].values[:, 0].tolist() == [2, 3]
    assert tracks["morphs"].times.tolist() == [2, 2.5, 3]


def test_a_still_clip_keeps_its_length_and_its_pose(model):
    (track,) = bake(model, mp.Clip.from_keys([model.rest] * 2, [1, 4]))
    assert track.times.tolist() == [1, 4]
    (track,) = bake(model, mp.Clip.from_keys([model.rest.morph({0: 2})] * 2, [1, 4]))
    assert (track.channel, track.values.tolist()) == ("morphs", [[2], [2]])
    assert bake(model, clip_of_tracks(model.rest, []))[0].times.tolist() == [0]


@pytest.mark.parametrize("end", [1, 1e9])
def test_noise_ends_in_a_warning(model, rng, monkeypatch, end):
    monkeypatch.setattr(baking, "MOST_KEYS", 500)
    with pytest.warns(mp.MorphposeWarning, match="only approximated"):
        (track,) = bake(model, mp.Clip(lambda t: model.rest.morph({0: rng.random(t.shape)}), 0, end))
    assert len(track.times) == 500


def test_a_clip_of_another_rig_is_refused(model, rng):
    with pytest.raises(ValueError, match="another rig"):
        bake(model, wandering(rng, creature(rng)))


def test_values_that_never_move_cost_nothing_of_the_budget(rng):
    rig = mp.Rig([f"node {index}" for index in range(2000)], [-1, *[0] * 1999])
    model = mp.Model.from_arrays(np.eye(3), [(0, 1, 2)], rig=rig)
    clip = mp.Clip(lambda t: model.rest.rotate(1, z=40 * np.sin(8 * t)), 0, 15)
    (track,) = bake(model, clip)  # with no warning
    assert len(track.times) > MOST_NUMBERS / 20_000
    times = rng.uniform(0, 15, 50)
    angles = 2 * np.degrees(np.arcsin(np.interp(times, track.times, track.values[:, 2])))
    np.testing.assert_allclose(angles, 40 * np.sin(8 * times), atol=0.1)
