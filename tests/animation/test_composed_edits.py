"""Clips that are edits of edits play the same by themselves, as keys, in a GLB and in a project."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.editor.driving import arm_model

MODEL = arm_model()


def turning(degrees, times, easing):
    poses = [MODEL.rest.rotate("arm", z=angle).morph(fat=abs(angle) / 90) for angle in degrees]
    return mp.Clip.from_keys(poses, times, easing=easing)


STEP = turning([0, 90, 0], [0, 0.6, 1], "step")
SWING = turning([0, 45, -45], [0, 0.3, 0.8], "linear")


def random_keys(rng):
    times = rng.choice([0, 0.25]) + np.append(
        0, np.cumsum(rng.choice([0.1, 0.3, 1 / 3, 0.7], rng.integers(1, 4)))
    )
    return turning(rng.uniform(-70, 70, len(times)), times, rng.choice(["step", "step", "linear", "smooth"]))


def composed(rng, depth):
    if not depth:
        return random_keys(rng)
    clip = composed(rng, depth - 1)
    start, length, fade = clip.start, clip.duration, rng.choice([0, 0, 0.2])

    def joined():
        other = composed(rng, rng.integers(depth))
        return clip.then(other, fade=fade * min(length, other.duration))

    edits = [
        lambda: clip.retime(rng.choice([0.7, 1.3, 3])),
        lambda: clip.trim(start + length * rng.choice([0, 0.2]), start + length * rng.choice([0.7, 1, 1.5])),
        lambda: clip.looped(fade * length).trim(start, start + length * rng.choice([1.8, 2, 3])),
        lambda: clip.layer(composed(rng, rng.integers(depth)), rng.choice(["hand", "arm", "fat"])),
        lambda: mp.Clip(clip, start, start + 0.9 * length),
        joined,
    ]
    return edits[rng.integers(len(edits))]()


def degrees_apart(one, other):
    turns = [Rotation.from_quat(poses.rotation[:, 1].copy()) for poses in (one, other)]
    return np.degrees((turns[0] * turns[1].inv()).magnitude()).max()


def assert_plays_alike_everywhere(clip, rng, folder):
    shares = rng.uniform(0, 1, 200)
    times = clip.start + shares * clip.duration
    expected = clip(times)
    space = mp.PoseSpace(MODEL)
    space.add(0, clip, "clip")
    as_key = space(0, phase=shares)
    assert degrees_apart(as_key, expected) < 1e-6
    assert_allclose(as_key.morphs, expected.morphs, atol=1e-6)

    mp.save_project(space, folder / "project.json")
    assert mp.load_project(folder / "project.json")(0, phase=shares) == as_key

    exported = mp.load(mp.export(space, folder / "clip.glb")).clips["clip"]
    assert (exported.start, exported.end) == pytest.approx((clip.start, clip.end), abs=1e-5)
    assert degrees_apart(exported(times), expected) < 0.1
    assert_allclose(exported(times).morphs, expected.morphs, atol=2e-3)


@pytest.mark.parametrize(
    "clip",
    [
        STEP.retime(0.7),
        SWING.then(STEP, fade=0),
        SWING.looped(0).trim(0, 1.8),
        SWING.looped(0).trim(0, 1.6).trim(0, 3),
        STEP.looped(0).trim(0, 2).trim(0, 3),
    ],
)
def test_clips_with_jumps(clip, rng, tmp_path):
    assert_plays_alike_everywhere(clip, rng, tmp_path)


@pytest.mark.parametrize("seed", range(60))
def test_any_composition(seed, tmp_path):
    rng = np.random.default_rng(seed)
    assert_plays_alike_everywhere(composed(rng, 1 + seed % 4), rng, tmp_path)


def test_hundreds_of_clips_in_a_row(rng, tmp_path):
    chain = SWING
    for _ in range(299):
        chain = chain.then(SWING, fade=0.1)
    assert chain.duration == pytest.approx(0.8 + 299 * 0.7)
    assert degrees_apart(chain([200 * 0.7 + 0.3]), SWING([0.3])) < 1e-6
    assert pickle.loads(pickle.dumps(chain))(100.0) == chain(100.0)
    assert_plays_alike_everywhere(chain, rng, tmp_path)


def test_hundreds_of_edits_of_one_clip(rng, tmp_path):
    clip = SWING
    for number in range(400):
        clip = clip.retime(2 if number % 2 else 0.5).trim()
    assert degrees_apart(clip([0.1, 0.5]), SWING([0.1, 0.5])) < 1e-6
    assert pickle.loads(pickle.dumps(clip))(0.5) == clip(0.5)
    assert_plays_alike_everywhere(clip, rng, tmp_path)


def test_a_clip_that_is_doubled_again_and_again_is_refused():
    def doubled(clip, times):
        for _ in range(times):
            clip = clip.then(clip, fade=0)
        return clip

    with pytest.raises(mp.LimitError, match="clips and edits in one clip"):
        doubled(SWING, 15)
