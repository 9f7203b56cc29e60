import pickle

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

import morphpose as mp
from morphpose._animation.clip import clip_of_tracks
from morphpose._animation.tracks import Track
from tests import twins

REST = mp.Pose(mp.Rig(["body"], [-1], ["bend"]))
BENT = REST.morph(bend=1)


def test_linear_keys_match_scipy(rng):
    keys, times = twins.random_pose(rng, twins.random_rig(rng, 3, 2), (5,)), [2, 2.5, 4, 4.1, 7]
    clip, at = mp.Clip.from_keys(keys, times), rng.uniform(2, 7, 200)
    poses = clip(at)
    assert (clip.start, clip.end, clip.duration) == (2, 7, 5)
    for node in range(3):
        expected = Slerp(times, Rotation.from_quat(keys.rotation[:, node].copy()))(at)
        assert (Rotation.from_quat(poses.rotation[:, node].copy()) * expected.inv()).magnitude().max() < 1e-12
        np.testing.assert_allclose(poses.scale[:, node, 1], np.interp(at, times, keys.scale[:, node, 1]))
    assert clip(times) == keys
    assert pickle.loads(pickle.dumps(clip))(at) == poses


@pytest.mark.parametrize(
    ("easing", "rising"), [("linear", [0.25, 0.5]), ("smooth", [0.15625, 0.5]), ("step", [0, 0])]
)
def test_easing_dwells_and_held_ends(easing, rising):
    clip = mp.Clip.from_keys([REST, BENT, BENT, REST], [0, 1, 3, 4], easing=easing)
    assert clip([-1, 0.25, 0.5, 1, 2.7, 4, 9]).morphs[:, 0].tolist() == [0, *rising, 1, 1, 0, 0]


def test_cubic_tracks_match_scipy(rng):
    times, values, slopes = np.array([0, 0.3, 2.0]), rng.normal(size=(3, 3)), rng.normal(size=(3, 3))
    track = Track("translation", 0, times, np.stack([slopes, values, slopes], axis=1), "cubic")
    at = rng.uniform(0, 2, 50)
    found = clip_of_tracks(REST, [track])(at).translation[:, 0]
    np.testing.assert_allclose(found, CubicHermiteSpline(times, values, slopes)(at), atol=1e-12)


def test_the_result_has_the_shape_of_the_times():
    clip = mp.Clip.from_keys([BENT], [3])
    assert clip(0) == BENT
    assert [clip(np.zeros(shape)).shape for shape in [(0,), (2, 3)]] == [(0,), (2, 3)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: mp.Clip.from_keys([], []), "at least one"),
        (lambda: mp.Clip.from_keys([REST, BENT], [1, 0]), "increase"),
        (lambda: mp.Clip.from_keys([REST, BENT], [0]), "shape"),
        (lambda: mp.Clip.from_keys([REST], [0], easing="bounce"), "'linear', 'smooth', 'step'"),
        (lambda: mp.Clip.from_keys([REST], [0])(np.nan), "finite"),
        (lambda: mp.Clip(lambda t: REST, 0, 1)([0, 1]), "batch of 2"),
        (lambda: mp.Clip(lambda t: REST, 1, 0), "before its start"),
    ],
)
def test_bad_clips_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
