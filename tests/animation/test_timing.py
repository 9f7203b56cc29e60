"""Editing the time of clips and takes."""

import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

import morphpose as mp
from morphpose._animation.baking import bake
from morphpose._animation.clip import clip_of_tracks
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.tracks import Track
from morphpose.testing import assert_poses_close
from tests.editor.driving import three_keys
from tests.export.models import creature, wandering


@pytest.fixture
def model(rng):
    return creature(rng)


EDITS = {
    "trim": lambda a, _: a.trim(0.3, 1.2),
    "trim beyond": lambda a, _: mp.Clip(a.trim(0.3, 1.2), -1, 3),
    "retime": lambda a, _: a.trim(0.1).retime(2.5),
    "laps": lambda a, _: a.looped(0).trim(-2.1, 4),
    "then": lambda a, b: a.trim(0.2, 1).then(b).then(a),
    "layer": lambda a, b: a.layer(b.retime(2).looped(0), ["bone 1", "dent"]),
}
FADES = {"looped": lambda a, _: a.looped().trim(0, 4), "fade": lambda a, b: a.then(b, 0.4)}


def test_a_trim_keeps_its_times_and_holds_its_ends(rng, model):
    clip = wandering(rng, model)
    part = clip.trim(0.3, 1.2)
    assert (part.start, part.end) == (0.3, 1.2)
    assert part([0, 0.5, 2]) == clip([0.3, 0.5, 1.2])
    assert part._span.key_times.tolist() == [0.3, 0.7, 1.2]


def test_retiming_keeps_the_start_and_scales_slopes(rng, model):
    track = Track("translation", 2, np.array([1.0, 3]), rng.normal(size=(2, 3, 3)), "cubic")
    clip = clip_of_tracks(model.rest, [track])
    fast, times = clip.retime(4), rng.uniform(0, 0.5, 20)
    assert (fast.start, fast.end) == (1, 1.5)
    assert_poses_close(fast(1 + times), clip(1 + 4 * times))
    assert_poses_close(Keyframes(model.rest, fast._span.exact_tracks)(1 + times), fast(1 + times))


def test_a_loop_has_no_seam_and_changes_only_its_fade(rng, model):
    clip = wandering(rng, model, (1, 1.7, 2.5), "linear")
    loop, times = clip.looped(0.3), rng.uniform(1, 2.2, 20)
    assert (loop.start, loop.end) == (1, 2.5)
    assert loop(times) == clip(times)
    assert_poses_close(loop(times + 1.5 * rng.integers(-9, 9, 20)), clip(times))
    assert_poses_close(loop([2.2 + 1e-9, 2.5 - 1e-9, 2.5 + 1e-9]), clip([2.2, 1, 1]))


def test_a_clip_that_loops_already_is_unchanged():
    walk, times = mp.samples.walk(), np.linspace(0, 0.9, 50)
    assert walk.looped()(times) == walk(times)
    assert walk.looped()._span.exact_tracks is not None
    assert walk.trim(0.2, 0.2).looped()(5) == walk(0.2)


def test_one_clip_fades_into_the_next(rng, model):
    first, second = wandering(rng, model), wandering(rng, model, (5, 6))
    both = first.then(second, 0.4)
    assert both.duration == pytest.approx(2.1)
    assert_poses_close(both([2, 0.5]), mp.Pose.stack([second(5.9), first(0.5)]))
    a, b, found = first(1.2), second(5.1), both(1.2)
    share = 3 * 0.25**2 - 2 * 0.25**3
    np.testing.assert_allclose(found.translation, (1 - share) * a.translation + share * b.translation)
    turn = Slerp([0, 1], Rotation.from_quat([a.rotation[3], b.rotation[3]]))(share)
    assert abs(turn.as_quat() @ found.rotation[3]) == pytest.approx(1)
    assert both([]).shape == (0,)


def test_a_layer_takes_nodes_with_their_descendants_and_morphs(rng, model):
    base, over, times = wandering(rng, model), wandering(rng, model, (5, 6)), rng.uniform(0, 1.5, 9)
    found, ours, theirs = base.layer(over, ["bone 1", 6, "dent"])(times), base(times), over(5 + times)
    taken = np.isin(range(9), [1, 2, 3, 6])[:, None]
    for channel in ("translation", "rotation", "scale"):
        expected = np.where(taken, getattr(theirs, channel), getattr(ours, channel))
        np.testing.assert_allclose(getattr(found, channel), expected, atol=1e-15)
    np.testing.assert_allclose(found.morphs, np.where([0, 1, 0], theirs.morphs, ours.morphs), atol=1e-15)


@pytest.mark.parametrize("easings", [("linear", "linear"), ("step", "linear"), ("step", "step")])
@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edited_clip_exports_its_exact_keys(rng, model, edit, easings):
    clip = edit(*(wandering(rng, model, easing=easing) for easing in easings))
    tracks, times = bake(model, clip), rng.uniform(clip.start, clip.end, 200)
    assert max(len(track.times) for track in tracks) < 30
    assert_poses_close(Keyframes(model.rest, tuple(tracks))(times), clip(times), atol=1e-9)


def test_joined_clips_that_stand_still_in_other_poses_get_a_step(model):
    first, second = (
        mp.Clip.from_keys([pose, pose], [0, 1]) for pose in (model.rest, model.rest.morph(all=1))
    )
    (track,) = bake(model, first.then(second))
    assert (track.interpolation, track.values[[0, -1], 0].tolist()) == ("step", [model.rest.morphs[0], 1])


@pytest.mark.parametrize("edit", (EDITS | FADES).values(), ids=EDITS | FADES)
def test_an_edited_clip_pickles_and_is_saved_exactly_as_a_key(rng, model, edit, tmp_path):
    clip, phases = edit(wandering(rng, model), wandering(rng, model)), rng.random(30)
    space = mp.PoseSpace(model)
    space.add(0, pickle.loads(pickle.dumps(clip)))
    mp.save_project(space, tmp_path / "a.json")
    assert mp.load_project(tmp_path / "a.json")(0, phases) == space(0, phases)


@pytest.mark.parametrize("edit", (EDITS | FADES).values(), ids=EDITS | FADES)
def test_the_overlays_cursor_stays_with_the_poses(rng, edit, tmp_path):
    """One morph is the cursor's x, so it shows where the cursor should be."""
    model = creature(rng)
    space = mp.PoseSpace(model)
    for x in (0, 1):
        space.add(x, model.rest.morph(all=x))
    clip = edit(*(space.animate(mp.Take(rng.random(4), [0, 0.4, 1, 1.5], loop=None)) for _ in "ab"))
    times = rng.uniform(clip.start, clip.end, 100)
    np.testing.assert_allclose(
        clip._sampler.performance.take(times)[:, 0], clip(times).morphs[:, 0], atol=0.03
    )
    assert mp.record(model, clip, tmp_path / "a.gif", fps=1, size=(64, 64), overlay=True).exists()


@pytest.mark.parametrize(
    ("edit", "error", "words"),
    [
        (lambda clip: clip.trim(1, 0.5), ValueError, "before its start"),
        (lambda clip: clip.trim(7, 9), ValueError, "runs from 0 to 4 s"),
        (lambda clip: clip.trim(np.nan), ValueError, "finite"),
        (lambda clip: clip.retime(0), ValueError, "speed must be positive"),
        (lambda clip: clip.looped(-1), ValueError, "fade must be 0 or more"),
        (lambda clip: clip.then(clip, 5), ValueError, "longer than a clip of 4 s"),
        (lambda clip: clip.then(mp.samples.walk()), ValueError, "another rig"),
        (lambda clip: clip.then(clip(0)), TypeError, "expected a Clip"),
        (
            lambda clip: clip.layer(clip, "bent"),
            KeyError,
            "no node or morph named 'bent'; did you mean 'bend'",
        ),
        (lambda clip: clip.looped().trim(0, 1e12)._span.key_times, mp.LimitError, "laps of a loop"),
    ],
)
def test_wrong_edits_of_a_clip_are_refused(edit, error, words):
    with pytest.raises(error, match=words):
        edit(mp.samples.swim())


def test_a_take_is_trimmed_and_retimed(rng):
    take = mp.Take(rng.random((9, 2)), np.arange(1, 10), loop=2)
    part, fast, times = take.trim(2.5, 10), take.retime(2), rng.uniform(2.5, 10, 30)
    assert (part.times[[0, 1, -1]].tolist(), part.loop) == ([2.5, 3, 10], 2)
    np.testing.assert_allclose(part(times), take(times))
    assert take.trim() == take
    assert (fast.times[0], fast.duration) == (1, take.duration / 2)
    np.testing.assert_allclose(fast(1 + times), take(1 + 2 * times))
    for wrong, words in (
        (lambda: take.trim(20, 30), "nothing would be left"),
        (lambda: take.trim(3, 2), "before"),
        (lambda: take.retime(-1), "positive"),
        (lambda: take.smooth(-1), "0 or more"),
    ):
        with pytest.raises(ValueError, match=words):
            wrong()


def test_smoothing_is_a_gaussian_with_no_lag():
    times = np.arange(400) / 100
    waves = np.sin(2 * np.pi * times[:, None] * (0.5, 10))
    found = mp.Take(waves, times, loop=0.01).smooth(0.2)
    gains = np.exp(-2 * (np.pi * 0.1 * np.array([0.5, 10])) ** 2)
    np.testing.assert_array_equal(found.times, times)
    np.testing.assert_allclose(found.points, waves * gains, atol=1e-3)


def test_smoothing_keeps_the_ends_and_rounds_a_corner():
    take = mp.Take([0, 1, 0], [0, 1, 2], loop=None)
    found = take.smooth(0.2)
    np.testing.assert_allclose(
        found([0, 0.3, 1, 2])[:, 0], [0, 0.3, 1 - 0.1 * np.sqrt(2 / np.pi), 0], atol=2e-3
    )
    assert take.smooth(0) == take
    assert np.isfinite([take.smooth(1e9)(1), take.smooth(1e-3)(1)]).all()


def test_batches_are_joined():
    poses = three_keys().poses
    assert mp.Pose.concatenate([poses[:2], poses[:0], poses[2]]) == poses
    with pytest.raises(ValueError, match=r"shapes \(3,\), \(1, 3\)"):
        mp.Pose.concatenate([poses, poses[None]])
    with pytest.raises(ValueError, match="another rig"):
        mp.Pose.concatenate([poses, mp.samples.fish().rest])
