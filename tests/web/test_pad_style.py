"""The editor, a video's overlay and a page draw the pad by the same rules."""

import re

import numpy as np
import pytest
from PIL import ImageColor

import morphpose as mp
from morphpose._base.pad_style import PAD_STYLE
from morphpose._editor.shapes import Box
from morphpose._rendering.settings import Settings
from morphpose._video import overlay
from tests.editor.driving import User, arm_model

HALO_COLORS = PAD_STYLE.halo_color(1), PAD_STYLE.halo_color(-1)
WEIGHTS = np.zeros(45)  # too many keys to label them all, but few enough for a page to keep every weight
WEIGHTS[[5, 12, 22, 31, 42, 43]] = 0.3, -1.2, 2.5, 0.03, -0.63, 0.001
LABELS = ["k22", "k12", "k42", "k5"]  # by the magnitude of the weight
HALOS = [
    (PAD_STYLE.halo_color(WEIGHTS[key]), PAD_STYLE.halo_radius(WEIGHTS[key])) for key in (5, 12, 22, 31, 42)
]


@pytest.fixture
def space():
    """A grid of keys whose weights are the same everywhere."""
    space = mp.PoseSpace(arm_model(), lambda sites: lambda points: np.tile(WEIGHTS, (len(points), 1)))
    for key in range(len(WEIGHTS)):
        space.add((key % 9 / 8 - 0.5, key // 9 / 4 - 0.5), space.model.rest, f"k{key}")
    return space


def test_the_rules():
    assert PAD_STYLE.labelled_keys(np.array([0.01, 0.04, -0.6, 0.5, 0]), [4]) == [4, 2, 3, 0, 1]
    assert PAD_STYLE.labelled_keys(np.linspace(0, 0.04, 50)) == [49]
    assert PAD_STYLE.labelled_keys(np.zeros(50)) == PAD_STYLE.labelled_keys(np.zeros(0)) == []
    assert [PAD_STYLE.halo_radius(weight) for weight in (0.001, -0.25, 1)] == [0, 16, 26]
    assert PAD_STYLE.halo_radius(9) == PAD_STYLE.halo_radius(2)


def test_the_editor(space):
    user = User(space)
    user.move((400, 110))
    halos = [box for box in user.frame.shapes if isinstance(box, Box) and box.color in HALO_COLORS]
    assert [(box.color, box.radius) for box in halos] == HALOS
    assert [text.text for text in user.texts if text.text in space.names] == LABELS


def test_the_overlay(space, monkeypatch):
    discs, names, label = [], [], overlay._label
    monkeypatch.setattr(overlay.Overlay, "_draw_disc", lambda *given: discs.append((given[-1], given[-2])))
    monkeypatch.setattr(overlay, "_label", lambda name, *rest: names.append(name) or label(name, *rest))
    settings, clip = Settings.of(size=(1280, 720)), space.animate(mp.Take([(0, 0), (1, 1)], [0, 1]))
    overlay.Overlay(clip, settings).over(np.zeros(settings.shape, np.uint8), 0)
    assert [disc for disc in discs if disc[0] in HALO_COLORS] == HALOS
    assert names == LABELS


def test_the_page(space, visit):
    page = visit(space)
    page.page.mouse.move(*page.pixel((0, 0.98)))
    page.picture()
    shadows = page.page.locator(".key").evaluate_all(
        "(all) => all.map((key) => getComputedStyle(key).boxShadow)"
    )
    halos = [[float(number) for number in re.findall(r"-?[\d.]+", text)[-8:]] for text in shadows]
    shown = [(*halo[:3], 255 * halo[3], PAD_STYLE.marker_radius + halo[7]) for halo in halos if halo[7] > 0]
    np.testing.assert_allclose(shown, [(*ImageColor.getrgb(color), size) for color, size in HALOS], atol=0.2)
    assert sorted(page.page.locator(".tag:visible").all_inner_texts()) == sorted(LABELS)
    for name in LABELS:
        box = page.page.locator(".tag", has_text=re.compile(f"^{name}$")).bounding_box()
        corner, *_ = PAD_STYLE.label_corners(page.marker(name), box["width"], box["height"], np.inf)
        assert (box["x"], box["y"]) == pytest.approx(corner, abs=1)
