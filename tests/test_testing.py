import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

import morphpose as mp
from morphpose.testing import Golden, assert_clip_matches, assert_frame_matches, assert_poses_close

REST = mp.Pose(mp.Rig(["body", "arm"], [-1, 0], ["smile"]))


@pytest.fixture(autouse=True)
def comparing(monkeypatch):
    monkeypatch.delenv("MORPHPOSE_UPDATE_GOLDEN", raising=False)


@pytest.fixture
def frame(rng):
    return np.dstack([rng.integers(10, 200, (10, 20, 3), np.uint8), np.full((10, 20), 255, np.uint8)])


@pytest.fixture
def golden(tmp_path, frame):
    Image.fromarray(frame).save(tmp_path / "shot.png")
    return tmp_path / "shot.png"


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_quaternion_equals_its_negative():
    pose = REST.rotate("arm", x=[10, 180])
    assert_poses_close(pose.replace(rotation=-pose.rotation), pose, degrees=0, atol=0)


@pytest.mark.parametrize(
    ("pose", "message"),
    [
        (REST.rotate("arm", y=0.01), "rotation of 'arm': by 0.01 degrees"),
        (REST.translate("body", z=0.01), "translation of 'body': by 0.01,"),
        (REST.replace(scale=[(1, 1, 1), (1, 1.01, 1)]), "scale of 'arm'"),
        (REST.morph(smile=-0.01), "morph 'smile'"),
    ],
)
def test_each_channel_is_held_to_its_tolerance(pose, message):
    assert_poses_close(pose, REST, degrees=0.011, atol=0.011)
    with pytest.raises(AssertionError, match=message):
        assert_poses_close(pose, REST)


def test_batches_and_rigs_must_agree():
    with pytest.raises(AssertionError, match=r"in pose \[2\].*2 of 3 differ"):
        assert_poses_close(REST.morph(smile=[0, 1, 2]), REST.morph(smile=[0, 0, 0]))
    with pytest.raises(AssertionError, match="batch shapes"):
        assert_poses_close(REST[None], REST)
    with pytest.raises(AssertionError, match="different rigs"):
        assert_poses_close(mp.Pose(mp.Rig(["body"], [-1])), REST)
    with pytest.raises(TypeError, match="expected a Pose"):
        assert_poses_close(REST, None)


def test_tolerance_and_share_are_inclusive(frame, golden):
    frame[0, :2, 1] += 5
    assert_frame_matches(frame, golden, tolerance=5)
    assert_frame_matches(frame[..., :3], golden, share=0.01)
    for options in [{"tolerance": 4}, {"share": 0.009}]:
        with pytest.raises(AssertionError, match=r"2 of 200 pixels differ .* up to 5"):
            assert_frame_matches(frame, golden, **options)


def test_a_failure_leaves_three_images_until_it_is_mended(frame, golden, tmp_path):
    changed = frame.copy()
    changed[3, 4, 3] = 0
    with pytest.raises(AssertionError, match=r"shot\.diff\.png"):
        assert_frame_matches(changed, golden)
    expected, actual, diff = (
        mp.load_image(tmp_path / f"shot.{kind}.png") for kind in ("expected", "actual", "diff")
    )
    np.testing.assert_array_equal([expected, mp.load_image(golden), actual], [frame, frame, changed])
    assert np.argwhere((diff == (255, 0, 0, 255)).all(axis=2)).tolist() == [[3, 4]]
    assert_frame_matches(frame, golden)
    assert names(tmp_path) == ["shot.png"]


def test_another_size_fails_whatever_the_tolerance(frame, golden):
    with pytest.raises(AssertionError, match="20×10 pixels, but the new one is 10×20"):
        assert_frame_matches(frame.swapaxes(0, 1), golden, tolerance=254, share=0.99)


def test_a_missing_golden_fails_and_is_not_created(frame, tmp_path):
    for _ in range(2):
        with pytest.raises(AssertionError, match=r"(?s)no golden image.*--morphpose-update"):
            assert_frame_matches(frame, tmp_path / "new" / "shot.png")
    assert names(tmp_path / "new") == ["shot.actual.png"]


def test_the_variable_updates_unless_the_call_forbids_it(frame, golden, monkeypatch):
    monkeypatch.setenv("MORPHPOSE_UPDATE_GOLDEN", "1")
    with pytest.raises(AssertionError):
        assert_frame_matches(frame[::-1], golden, update=False)
    assert_frame_matches(frame[::-1], golden)
    np.testing.assert_array_equal(mp.load_image(golden), frame[::-1])


def test_colours_that_cannot_be_seen_do_not_count(frame, golden):
    frame[..., 3] = 0
    assert_frame_matches(frame, golden, update=True)
    assert_frame_matches(np.zeros_like(frame), golden)


def test_wrong_arguments_are_not_failures(frame, golden):
    with pytest.raises(TypeError, match="uint8"):
        assert_frame_matches(frame / 255, golden)
    with pytest.raises(ValueError, match="shape"):
        assert_frame_matches(frame[None], golden)
    with pytest.raises(ValueError, match=r"\.png"):
        assert_frame_matches(frame, golden.with_suffix(".jpg"))
    for options in [{"tolerance": np.nan}, {"tolerance": 255}, {"share": 1}]:
        with pytest.raises(ValueError, match=next(iter(options))):
            assert_frame_matches(frame, golden, **options)


def test_a_clip_fails_at_the_frame_that_changed(tmp_path):
    model = mp.Model.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)], color=(255, 0, 0))
    options = {"frames": 5, "size": (32, 24), "camera": mp.Camera(distance=6, target=(0, 0, 0))}
    first, second = (
        mp.Clip.from_keys(model.rest.rotate("root", z=[0, 9, 0, z, 0]), range(5)) for z in (0, 90)
    )
    assert_clip_matches(model, first, tmp_path / "spin.png", update=True, **options)
    assert mp.load_image(tmp_path / "spin.png").shape == (48, 96, 4)
    assert_clip_matches(model, first, tmp_path / "spin.png", **options)
    with pytest.raises(AssertionError, match=r"match\n  frame 3 at 3 s: .*\n  expected"):
        assert_clip_matches(model, second, tmp_path / "spin.png", **options)


def test_a_clip_at_half_speed_fails_unless_the_golden_holds_only_pixels(tmp_path):
    fish, swim, path = mp.samples.fish(), mp.samples.swim(), tmp_path / "swim.png"
    times = np.linspace(swim.start, swim.end, 9)
    clip, slow = (mp.Clip.from_keys(swim(times), stretch * times) for stretch in (1, 2))
    assert_clip_matches(fish, clip, path, update=True, size=(48, 36))
    with pytest.raises(AssertionError, match="the clip lasts"):
        assert_clip_matches(fish, slow, path, size=(48, 36))
    Image.fromarray(mp.load_image(path)).save(path)
    assert_clip_matches(fish, slow, path, size=(48, 36))


def test_one_changed_pose_does_not_move_the_camera_of_the_others(tmp_path):
    model, path = mp.samples.fish(), tmp_path / "clip.png"
    near, far = (mp.Clip.from_keys(model.rest.translate(0, x=[0, 0, x]), range(3)) for x in (1, 2))
    assert_clip_matches(model, near, path, update=True, frames=3, size=(48, 36))
    with pytest.raises(AssertionError, match=r"match\n  frame 2 at 2 s: .*\n  expected"):
        assert_clip_matches(model, far, path, frames=3, size=(48, 36))


def test_golden_names_stay_in_their_folder_and_distinct(tmp_path):
    paths = {
        Golden(tmp_path, test).path() for test in ["t[../a]", "t[..:a]", "t[.._a]", "t" * 300, "t" * 301]
    }
    assert len(paths) == 5
    assert all(path.parent == tmp_path and len(path.name) < 150 for path in paths)


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
def test_a_golden_from_an_fbx_accepts_its_glb_but_not_one_of_another_size(corpus, tmp_path):
    models = [model for model in map(mp.load, sorted(corpus.glob("characters/fbx/*.fbx"))) if model.clips]
    assert len(models) > 10
    for model in models:
        name, clip = max(model.clips.items(), key=lambda item: item[1].duration)
        mp.testing.assert_clip_matches(model, clip, tmp_path / "golden.png", update=True)
        converted = mp.load(mp.export(model, tmp_path / "model.glb"))
        mp.testing.assert_clip_matches(converted, converted.clips[name], tmp_path / "golden.png")
    with pytest.raises(AssertionError):
        mp.testing.assert_clip_matches(
            converted.replace(meters_per_unit=1.02), converted.clips[name], tmp_path / "golden.png"
        )


def test_a_golden_whose_camera_is_in_the_files_units_still_matches(tmp_path):
    panda, walk, path = mp.samples.character(), mp.samples.walk(), tmp_path / "golden.png"
    picture = mp.render(panda, walk(0), size=(320, 240), camera=mp.Camera(distance=300, target=(5, 0, 50)))
    notes = PngInfo()
    notes.add_text("morphpose", f'{{"duration":{walk.duration},"distance":300,"target":[5,0,50]}}')
    Image.fromarray(picture).save(path, pnginfo=notes)
    mp.testing.assert_clip_matches(panda, walk, path, frames=1)
