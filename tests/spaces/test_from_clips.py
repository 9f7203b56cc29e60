import pickle

import numpy as np
import pytest
from scipy.cluster.vq import kmeans2
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist, pdist
from scipy.special import softmax
from scipy.stats import spearmanr

import morphpose as mp

PANDA = mp.samples.character()
CMU_CENTIMETERS = 2.54 / 0.45

pytestmark = pytest.mark.filterwarnings("ignore:joint .* will snap")


def medley():
    return mp.samples.walk().looped().trim(0, 2).then(mp.samples.dance().animate("dance"), fade=0.5)


def distance(places, truth):
    return np.linalg.norm(places - truth, axis=-1).mean()


def plain_error(poses, keys, places_of):
    """With k-means keys, classical scaling, and the best point of a grid for each frame."""
    truth = places_of(poses)
    rows = truth.reshape(len(poses), -1).astype(float)
    chosen = np.unique(cdist(kmeans2(rows, keys, minit="++", seed=0)[0], rows).argmin(axis=1))
    left, sizes, _ = np.linalg.svd(rows[chosen] - rows[chosen].mean(axis=0), full_matrices=False)
    sites = (left * sizes)[:, :2]
    grid = np.stack(np.meshgrid(*np.linspace(1.2 * sites.min(axis=0), 1.2 * sites.max(axis=0), 50).T), -1)
    weights = RBFInterpolator(sites, np.eye(len(sites)), kernel="linear", degree=1)(grid.reshape(-1, 2))
    blends = places_of(mp.blend(poses[chosen], weights))
    return distance(blends[cdist(rows, blends.reshape(len(blends), -1)).argmin(axis=1)], truth)


def fitted_error(model, poses, keys, places_of):
    times = np.arange(len(poses)) / 30
    space = mp.PoseSpace.from_clips(model, mp.Clip.from_keys(poses, times), keys=keys)
    path = space.takes["take"](times)
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() <= 0.3 * pdist(space.sites).max()
    return distance(places_of(space(path)), places_of(poses))


def frames(model, clip, first=0):
    return mp.motion.in_place(model, clip(np.arange(clip.start + first, clip.end, 1 / 30)))


@pytest.mark.parametrize(("keys", "centimeters"), [(10, 2.8), (20, 2.3), (40, 1.8)])
def test_the_error_on_cmus_capture(corpus, keys, centimeters):
    model = mp.load(corpus / "characters/bvh/cmu_01_01.bvh")
    poses = frames(model, model.clips["cmu_01_01"], 1 / 120)
    assert CMU_CENTIMETERS * fitted_error(model, poses, keys, model.positions) < centimeters


@pytest.mark.parametrize(
    "file", ["characters/bvh/mocapbank.bvh", "characters/fbx/pab_walk.fbx", "gltf/Fox.glb"]
)
def test_it_beats_the_plain_method_on_real_motion(corpus, file):
    model = mp.load(corpus / file)
    poses = frames(model, next(iter(model.clips.values())))
    assert fitted_error(model, poses, 12, model.positions) < 0.9 * plain_error(poses, 12, model.positions)


@pytest.mark.filterwarnings("ignore:.*match no morph")
def test_it_beats_the_plain_method_on_a_face(corpus):
    face = mp.load(corpus / "characters/face/face.glb", clips=[corpus / "characters/face/take.csv"])
    poses = frames(face, face.clips["take"])

    def some_vertices(poses):
        return np.array([face.vertices(pose)[::20] for pose in poses])

    assert fitted_error(face, poses, 12, some_vertices) < 0.9 * plain_error(poses, 12, some_vertices)
    space = mp.PoseSpace.from_clips(face, "take")
    captured = face.clips["take"](space.takes["take"].times).morphs
    assert (space.poses.morphs.clip(captured.min(axis=0), captured.max(axis=0)) == space.poses.morphs).all()


def test_like_poses_are_near_each_other():
    space = mp.PoseSpace.from_clips(PANDA, medley(), keys=14)
    assert spearmanr(pdist(space.sites), pdist(PANDA.vertices(space.poses).reshape(14, -1)))[0] > 0.6
    assert pdist(space.sites).min() > 0.05
    assert abs(space.sites).max() == pytest.approx(1)


def test_each_clip_gets_a_take_on_its_own_times_and_a_seed_fixes_all():
    clips = {"late": mp.Clip(mp.samples.walk().looped(), 3, 4), "run": mp.samples.run()}
    space, again = (mp.PoseSpace.from_clips(PANDA, clips, keys=10, seed=4) for _ in range(2))
    assert {name: (take.times[0], take.times[-1]) for name, take in space.takes.items()} == {
        name: (clip.start, clip.end) for name, clip in clips.items()
    }
    assert (space.poses, space.takes["run"]) == (again.poses, again.takes["run"])
    assert not np.array_equal(space.sites, mp.PoseSpace.from_clips(PANDA, clips, keys=10).sites)


def test_unrefined_keys_are_true_frames():
    times = np.arange(60) / 30
    poses = medley()(times * 4)
    space = mp.PoseSpace.from_clips(PANDA, mp.Clip.from_keys(poses, times), refine=False, in_place=False)
    gaps = cdist(*(PANDA.vertices(batch).reshape(len(batch), -1) for batch in (space.poses, poses)))
    assert gaps.min(axis=1).max() < 1e-3
    assert len(set(gaps.argmin(axis=1))) == 12


@pytest.mark.parametrize(("keys", "dims"), [(2, 1), (2, 3), (3, 2), (6, 1), (10, 4)])
@pytest.mark.parametrize("scheme", ["heightfield", "gradient-band", "nearest"])
def test_any_pad_does_better_than_standing_still(keys, dims, scheme):
    clip = mp.samples.run()
    space = mp.PoseSpace.from_clips(PANDA, clip, keys=keys, dims=dims, scheme=scheme, in_place=False)
    take = space.takes["take"]
    truth = PANDA.positions(clip(take.times))
    assert space.sites.shape == (keys, dims)
    assert distance(PANDA.positions(space(take.points)), truth) < 0.8 * distance(truth.mean(axis=0), truth)


def test_travel_is_left_out_of_all_that_a_saved_space_tracks(tmp_path):
    walk = mp.samples.walk()
    away = mp.Clip(lambda times: walk(times).translate("hips", x=500 * times).rotate("hips", z=80), 0, 0.9)
    space = mp.PoseSpace.from_clips(PANDA, away)
    mp.save_project(space, tmp_path / "walk.json")
    for twin in (mp.load_project(tmp_path / "walk.json"), pickle.loads(pickle.dumps(space))):
        np.testing.assert_allclose(twin.track(away).points, space.takes["take"].points, atol=1e-6)
        np.testing.assert_allclose(twin.locate(away(0.3)), space.takes["take"](0.3), atol=0.05)
    assert np.ptp(PANDA.positions(mp.PoseSpace.from_clips(PANDA, away, in_place=False).poses)) > 300


@pytest.mark.parametrize(
    ("clips", "options", "error", "message"),
    [
        (mp.samples.walk().trim(0, 0.1), {}, ValueError, "only 4 frames, too few for 12 keys"),
        (mp.Clip.from_keys([PANDA.rest] * 2, [0, 9]), {}, ValueError, "stands still"),
        (
            mp.Clip.from_keys(mp.samples.dance().poses, range(5), easing="step"),
            {"in_place": False},
            ValueError,
            "5 distinct",
        ),
        (mp.Clip.from_keys([PANDA.rest] * 2, [0, 1e9]), {}, mp.LimitError, "frames to track"),
        (mp.samples.swim(), {}, ValueError, "rig"),
        ([], {}, ValueError, "at least one clip"),
        ("jig", {}, KeyError, "jig"),
        (PANDA.rest, {}, TypeError, "Clip"),
        (mp.samples.walk(), {"keys": 1}, ValueError, "keys must be at least 2"),
        (mp.samples.walk(), {"dims": 99}, mp.LimitError, "dimensions"),
    ],
)
def test_what_cannot_be_fitted(clips, options, error, message):
    with pytest.raises(error, match=message):
        mp.PoseSpace.from_clips(PANDA, clips, **options)


def blurry(sites):
    return lambda points: softmax(-12 * cdist(points, sites) ** 2, axis=1)


def test_a_neutral_layout_has_true_frames_at_the_same_sites_for_every_scheme():
    panda, clip = mp.samples.character(), mp.samples.dance().animate("dance")
    one, other = (
        mp.PoseSpace.from_clips(panda, clip, scheme=scheme, layout="neutral", in_place=False)
        for scheme in ("heightfield", blurry)
    )
    assert (one.sites.tolist(), one.poses) == (other.sites.tolist(), other.poses)
    frames = list(clip(one.takes["take"].times))
    assert all(key in frames for key in one.poses)


@pytest.mark.parametrize("scheme", [blurry, "gaussian"])
def test_a_fitted_layout_suits_its_own_scheme_best(scheme):
    panda, clip = mp.samples.character(), mp.samples.dance().animate("dance")
    layouts = [{"scheme": scheme}, {"scheme": "heightfield"}, {"layout": "neutral"}]
    spaces = [mp.PoseSpace.from_clips(panda, clip, refine=False, **layout) for layout in layouts]
    tuned, *others = (
        mp.compare(one, [scheme], clips=clip, samples=1).rows[0].replay_distance for one in spaces
    )
    assert tuned < min(others)
    assert np.ptp(spaces[0].sites, axis=0).max() == pytest.approx(2)
