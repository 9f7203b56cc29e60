import numpy as np
import pytest
from PIL import ImageColor

import morphpose as mp
from morphpose._base.pad_style import PAD_STYLE
from morphpose._base.placing import Placer
from morphpose._rendering.settings import Settings
from morphpose._video import overlay
from morphpose._video.overlay import Overlay

CURSOR = ImageColor.getcolor(PAD_STYLE.cursor_color, "RGBA")


def clip_over(sites, path, names=None):
    model = mp.Model.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    space = mp.PoseSpace(model)
    for index, site in enumerate(sites):
        space.add(site, model.rest, name=names and names[index])
    return space.animate(mp.Take(path, times=range(len(path))))


def drawn(clip, time, size=(1280, 720)):
    settings = Settings.of(size=size)
    return Overlay(clip, settings).over(np.zeros(settings.shape, np.uint8), time)


def pixels_of(picture, color):
    """(x, y) of each pixel of exactly this colour."""
    return np.argwhere((picture == color).all(axis=-1))[:, ::-1]


def test_the_cursor_moves_as_on_the_pad_with_y_up():
    clip = clip_over([(0, 0), (400, 0), (0, 400)], [(0, 0), (400, 0), (400, 400)])
    a, b, c = (pixels_of(drawn(clip, time), CURSOR).mean(axis=0) for time in range(3))
    side = b[0] - a[0]
    assert side > 150
    np.testing.assert_allclose([b - a, c - b], [(side, 0), (0, -side)], atol=1)


def halo_pixels(picture):
    """The x of each pixel of the positive halos, which are pale red, and of the negative, pale blue."""
    red, green, blue = np.moveaxis(picture[..., :3].astype(int), -1, 0)
    is_positive = (red - blue > 25) & (abs(green - blue) < 12)
    is_negative = (blue - red > 35) & (red > 170) & (picture == np.roll(picture, 2, axis=0)).all(axis=-1)
    return np.nonzero(is_positive)[1], np.nonzero(is_negative)[1]


def test_halos_show_the_size_and_sign_of_weights():
    clip = clip_over([(0, 0), (1, 0)], [(0.5, 1), (0.9, 1), (2, 1)])
    halves, leaning, beyond = (halo_pixels(drawn(clip, time)) for time in range(3))
    middle = pixels_of(drawn(clip, 0), CURSOR)[:, 0].mean()
    assert (halves[0] > middle).mean() == pytest.approx(0.5, abs=0.1)
    assert (leaning[0] > middle).mean() > 0.8
    assert len(halves[1]) < 10
    assert (beyond[1] < middle).sum() > 1000
    assert (beyond[1] > middle).sum() < 10


def test_only_the_corner_is_touched():
    picture = drawn(mp.samples.dance().animate("dance"), 1)
    assert picture[500:, 1000:].any()
    assert not picture[:400].any()
    assert not picture[:, :950].any()


@pytest.mark.parametrize(
    ("sites", "path"),
    [
        ([(3, 3)], [(3, 3)]),
        ([(0,), (1,)], [(0.5,)]),
        (np.eye(4), np.eye(4)),
        (np.eye(40)[:, :40], np.eye(40)[:2]),
    ],
    ids=["one key", "1D", "4D", "many keys"],
)
def test_any_pad_at_any_size(sites, path):
    clip = clip_over(sites, path)
    assert len(pixels_of(drawn(clip, 0), CURSOR)) > 50
    for size in [(1, 1), (2, 300), (9, 7)]:
        assert drawn(clip, 0, size).shape == (size[1], size[0], 4)


def test_any_name_is_text():
    plain, odd = (
        drawn(clip_over([(0, 0)], [(0, 0)], [name]), 0) for name in ("a", "é\n字\udce9\0" + "x" * 999)
    )
    assert (plain != odd).any()


@pytest.mark.parametrize("names", [("leve", "levé"), ("größe", "grüße"), ("идти", "идем"), ("αβγ", "αβδ")])
def test_names_that_differ_in_a_letter_look_different(names):
    one, other = (drawn(clip_over([(0, 0)], [(0, 0)], [name]), 0) for name in names)
    assert (one != other).any()


def test_labels_never_cover_each_other_and_the_heaviest_is_always_shown(rng, monkeypatch):
    sites = rng.normal(size=(20, 2))
    clip = clip_over(sites, sites[:8] + 0.1, [f"a long name {index}"[::-1] for index in range(20)])
    pad, names, boxes, label, block = clip._sampler.performance.pad, [], [], overlay._label, Placer.block
    monkeypatch.setattr(overlay, "_label", lambda name, *rest: names.append(name) or label(name, *rest))
    monkeypatch.setattr(
        Placer, "block", lambda self, *box: boxes.append((names[-1], box)) or block(self, *box)
    )
    for time in range(8):
        boxes.clear()
        drawn(clip, time)
        layers = np.zeros((302, 302), int)
        for _, (left, top, width, height) in boxes:
            layers[round(top) :, round(left) :][:height, :width] += 1
        assert boxes[0][0] == pad.names[pad.weights(sites[time] + 0.1).argmax()]
        assert layers.max() == 1
