"""Videos of the user's own pictures."""

import numpy as np
import pytest
from PIL import Image

import morphpose as mp
from morphpose._video.write import SUFFIXES
from tests.video.videos import contents, decoded

COLORS = np.array([(255, 0, 0), (0, 160, 0), (0, 0, 255), (40, 40, 40), (250, 200, 0)], np.uint8)


def in_one_array():
    frame = np.empty((18, 32, 3), np.uint8)
    for frame[:] in COLORS:
        yield frame


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_generator_may_reuse_its_array_and_bring_new_colours_late(tmp_path, suffix):
    frames = decoded(mp.write_video(in_one_array(), tmp_path / f"a{suffix}", fps=10))
    assert frames.shape == (5, 18, 32, 4)
    np.testing.assert_allclose(frames[:, 9, 16, :3], COLORS, atol=4)


def test_any_kind_of_image_will_do(tmp_path):
    grey = np.full((4, 6), 51, np.uint8)
    image = Image.fromarray(grey)
    kinds = [
        grey,
        grey / 255,
        grey.tolist(),
        np.dstack([grey] * 3)[::-1],
        image,
        image.convert("P"),
        image.convert("CMYK"),
    ]
    assert (decoded(mp.write_video(kinds, tmp_path / "a.png")) == (51, 51, 51, 255)).all()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_clear_pixels_stay_clear_or_become_white(tmp_path, suffix, recwarn):
    batch = np.zeros((3, 16, 16, 4), np.uint8)
    pixel = decoded(mp.write_video(batch, tmp_path / f"a{suffix}"))[-1, 8, 8]
    is_opaque = suffix in (".mp4", ".avi")
    assert pixel.tolist() == [255] * 4 if is_opaque else pixel[3] == 0
    assert len(recwarn) == is_opaque


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("frames", "error", "words"),
    [
        ([], ValueError, "no frames"),
        (np.zeros((8, 8, 3)), TypeError, "not one image"),
        (
            [np.zeros((8, 8)), np.zeros((8, 9))],
            ValueError,
            "frame 1 is 9 by 8 pixels, but the first is 8 by 8",
        ),
        ([np.zeros((8, 8)), np.full((8, 8), 255.0)], ValueError, "frame 1 must lie between 0 and 1"),
        ([np.zeros((8, 8, 2), np.uint8)], ValueError, "3 or 4 channels"),
        ([np.zeros((1, 8193), np.uint8)], mp.LimitError, "8,192"),
    ],
)
def test_bad_frames_are_named_and_lose_nothing(tmp_path, suffix, frames, error, words):
    (tmp_path / f"a{suffix}").write_text("old")
    with pytest.raises(error, match=words):
        mp.write_video(frames, tmp_path / f"a{suffix}")
    assert contents(tmp_path) == {f"a{suffix}": b"old"}
