"""Cameras that follow a node, and cameras that are functions of time."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.ndimage import center_of_mass

import morphpose as mp
from tests.editor.driving import User
from tests.rendering.scenes import box
from tests.video.videos import decoded

OPTIONS = {"size": (96, 72), "background": "transparent"}
MODEL = box((-0.3, -1, -0.1), (0.3, 1, 0.1), rig=mp.Rig(["mixamorig:Hips"], [-1]))
WALK = mp.Clip(lambda t: MODEL.rest.translate(0, x=5 * t, y=0.1 * np.sin(4 * np.pi * t)), 2, 6)


def frames_of(folder, camera, clip=WALK, **options):
    folder.mkdir(exist_ok=True)
    return decoded(mp.record(MODEL, clip, folder / "a.png", fps=8, camera=camera, **OPTIONS, **options))


def test_a_figure_that_is_followed_stays_large_and_still_bobs(tmp_path):
    alphas = frames_of(tmp_path, mp.Camera(0, 0, follow="Hips"))[..., 3]
    rows, columns = np.array([center_of_mass(alpha) for alpha in alphas]).T
    assert (alphas > 0).any(axis=2).sum(axis=1).min() > 55
    assert not alphas[:, [0, -1]].any()
    np.testing.assert_allclose(columns, 47.5, atol=0.2)
    assert np.ptp(rows) > 4  # a camera that was bolted to the node would show none of that


@pytest.mark.parametrize(
    ("target", "column"), [(None, 47.5), ((1, 0, 0), 47.5 - 36 / np.tan(np.pi / 12) / 10)]
)
def test_with_a_distance_the_target_is_measured_from_the_node(target, column):
    camera = mp.Camera(0, 0, distance=10, target=target, follow=0)
    for picture in mp.render(MODEL, WALK([2.1, 5]), camera=camera, **OPTIONS):
        np.testing.assert_allclose(center_of_mass(picture[..., 3]), (35.5, column), atol=0.2)


def test_a_function_gives_the_camera_at_the_clips_own_time_here_or_on_workers(tmp_path):
    def camera(t):
        return mp.Camera(20 * t, 10, distance=8, target=(5 * t, 0, 0))

    frames = frames_of(tmp_path / "here", camera)
    np.testing.assert_array_equal(frames[5], mp.render(MODEL, WALK(2.625), camera=camera(2.625), **OPTIONS))
    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_array_equal(frames_of(tmp_path / "there", camera, executor=pool), frames)


@pytest.mark.parametrize("follow", [None, "Hips"])
def test_a_turntable_holds_the_figure_from_one_distance(tmp_path, follow):
    clip = mp.Clip(lambda t: MODEL.rest.translate(0, x=t * bool(follow)), 0, 2)
    seen = frames_of(tmp_path, lambda t: mp.Camera(180 * t, 0, follow=follow), clip)[..., 3] > 0
    heights, widths = seen.any(axis=2).sum(axis=1), seen.any(axis=1).sum(axis=1)
    assert 58 <= heights.min() <= heights.max() <= 66
    assert widths.max() > 2 * widths.min()


@pytest.mark.parametrize(
    ("camera", "error", "words"),
    [
        (mp.Camera(follow="Hipz"), KeyError, "no node named 'Hipz'"),
        (lambda t: None, TypeError, "must return a Camera"),
        ("front", TypeError, "a function of time"),
    ],
)
def test_a_wrong_camera_leaves_no_video(tmp_path, camera, error, words):
    with pytest.raises(error, match=words):
        frames_of(tmp_path, camera)
    assert not list(tmp_path.iterdir())


def test_follow_is_a_name_or_an_index():
    camera = mp.Camera(follow=np.int64(2))
    assert pickle.loads(pickle.dumps(camera)) == mp.Camera(follow=2)
    assert repr(camera).endswith("fov=30.0, follow=2)")
    with pytest.raises(TypeError, match="follow must be"):
        mp.Camera(follow=True)


def test_a_golden_clip_follows_too(tmp_path):
    options = {"camera": mp.Camera(follow="Hips"), "size": (40, 40), "frames": 3}
    mp.testing.assert_clip_matches(MODEL, WALK, tmp_path / "walk.png", update=True, **options)
    faster = mp.Clip(lambda t: WALK(t).translate(0, x=t), 2, 6)
    mp.testing.assert_clip_matches(MODEL, faster, tmp_path / "walk.png", **options)


def test_the_editor_follows_a_clip_and_goes_on_doing_so_after_an_orbit(tmp_path):
    space = mp.PoseSpace(mp.load(mp.export(MODEL, tmp_path / "walker.glb", clips={"walk": WALK})))
    space.camera = mp.Camera(distance=10, follow="Hips")
    user = User(space)
    user.wait(1)
    user.send("wheel", (400, 300), amount=1)
    user.type("c")
    for _ in range(3):
        user.wait(1)
        np.testing.assert_allclose(user.pivot(0), (400, 300), atol=15)
    assert space.camera.follow == "Hips"
    assert space.camera.distance < 10
    space.camera = mp.Camera(follow="gone")
    assert np.isfinite(user.pivot(0)).all()
