"""Surfaces that are coloured by values."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from matplotlib import colormaps
from PIL import Image

import morphpose as mp
from morphpose._rendering.color_bars import ticks_of
from morphpose._rendering.color_maps import STOPS, color_table
from morphpose._rendering.coloring import ColorScale
from tests.rendering.scenes import FRONT, HALVES, SQUARE, box

EXACT = {"size": (200, 200), "camera": FRONT, "shading": "unlit", "colorbar": False}
RAMP = np.array([0.0, 1, 1, 0])
SHEET = mp.Model.from_arrays(SQUARE, HALVES, color=(255, 0, 0), colors=np.eye(4, 3))


def mapped(fractions, name="viridis"):
    return 255 * np.asarray(colormaps[name](np.asarray(fractions, float)))[..., :3]


@pytest.fixture(params=["cpu", "gl"])
def backend(request):
    if request.param == "gl":
        request.getfixturevalue("opengl")
    return request.param


@pytest.mark.parametrize("name", [*STOPS, "magma_r", "twilight"])
def test_maps_match_matplotlib(name):
    np.testing.assert_allclose(color_table(name), mapped(np.linspace(0, 1, 256), name), atol=4.5)


def test_a_list_or_an_object_is_a_map_too():
    assert color_table(["black", (255, 0, 0)])[[0, 51, 255]].tolist() == [[0, 0, 0], [51, 0, 0], [255, 0, 0]]
    assert (color_table(colormaps["twilight"]) == color_table("twilight")).all()


def test_common_maps_need_no_matplotlib():
    code = "import sys, morphpose as mp; f = mp.samples.fish(); mp.render(f, values=f.vertices()[:, 0])"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'matplotlib' not in sys.modules"], check=True)


def test_a_triangle_interpolates_the_values_and_not_their_colours(backend):
    row = mp.render(SHEET, values=7 + 2 * RAMP, cmap="turbo", backend=backend, **EXACT)[100, :, :3]
    np.testing.assert_allclose(row, mapped((np.arange(200) + 0.5) / 200, "turbo"), atol=7)


def test_values_beyond_the_range_take_its_ends():
    picture = mp.render(SHEET, values=[[-np.inf] * 4, [5] * 4, [0.5] * 4], value_range=(0, 2), **EXACT)
    np.testing.assert_allclose(picture[:, 100, 100, :3], mapped([0, 1, 0.25]), atol=3)


@pytest.mark.parametrize("values", [[9, 9, 9, np.nan], np.ma.masked_equal([9, 9, 9, 0], 0)])
def test_nan_is_grey_and_shows_no_false_colour(backend, values):
    picture = mp.render(SHEET, values=values, value_range=(0, 10), backend=backend, **EXACT)[..., :3]
    assert (picture[:40, :40] == 160).all()
    np.testing.assert_allclose(picture[110:].reshape(-1, 3) - mapped(0.9), 0, atol=3)


def test_clay_keeps_the_colours(backend):
    red, green, blue, _ = mp.render(SHEET, values=RAMP, backend=backend, **EXACT | {"shading": "clay"})[
        100, 2
    ]
    assert blue > red > green


def test_the_bar_has_the_map_and_is_clear_of_the_figure():
    wide = box((-4, 0, 0), (4, 1, 1))
    options = {"size": (400, 300), "values": np.zeros(len(wide.vertices())), "shading": "unlit"}
    picture = mp.render(wide, value_range=(-1, 1), **options)[..., :3]
    top, middle, bottom = (np.argwhere(abs(picture - mapped(at)).max(axis=2) < 6) for at in (1, 0.5, 0))
    assert top[:, 0].max() < 150 < bottom[:, 0].min()
    columns = np.unique(middle[:, 1])
    assert columns[np.diff(columns).argmax()] < top[:, 1].min() - 3
    assert (mp.render(wide, colorbar=False, **options)[:, -15:] == 255).all()


@pytest.mark.parametrize(
    ("low", "high", "texts"),
    [
        (0, 1, ["0", "0.2", "0.4", "0.6", "0.8", "1"]),
        (-3.2, 7, ["0", "5"]),
        (1000.1, 1000.2, ["1000.1", "1000.12", "1000.14", "1000.16", "1000.18", "1000.2"]),
        (-1e308, 1e308, ["−1e+308", "−5e+307", "0", "5e+307", "1e+308"]),
    ],
)
def test_ticks_are_round_and_in_their_places(low, high, texts):
    fractions, shown = zip(*ticks_of(ColorScale(b"", low, high)), strict=True)
    assert list(shown) == texts
    expected = [(float(text.replace("−", "-")) / 2 - low / 2) / (high / 2 - low / 2) for text in texts]
    np.testing.assert_allclose(fractions, expected, atol=1e-6)


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)])
def test_a_video_has_one_scale_for_all_its_frames(tmp_path, backend, executor):
    clip = mp.Clip.from_keys([SHEET.rest] * 2, [2, 5])
    options = {"fps": 1, "backend": backend, "executor": executor, **EXACT}
    mp.record(SHEET, clip, tmp_path / "f%d.png", values=lambda t: np.full(4, t), **options)
    colors = [Image.open(tmp_path / f"f{n}.png").getpixel((99, 99))[:3] for n in range(3)]
    np.testing.assert_allclose(colors, mapped([0, 0.5, 1]), atol=3)


def test_actors_share_a_scale_and_go_by_their_own_clips(tmp_path, backend):
    late = mp.Clip.from_keys([SHEET.rest] * 2, [10, 14])
    actors = [
        mp.Actor(
            SHEET, late, offset=(-1, 0, 0), values=lambda t: np.full(4, t), colorbar=False, skeleton=True
        ),
        mp.Actor(SHEET, offset=(1, 0, 0), values=np.full(4, 6), colorbar=False),
    ]
    stage = mp.Stage(actors, ground=False)
    pictures = stage.render([0, 9], size=(200, 200), camera=FRONT, shading="unlit", backend=backend)
    np.testing.assert_allclose(pictures[:, 20, [50, 150], :3], mapped([[0.5, 0], [1, 0]]), atol=3)
    with pytest.warns(mp.MorphposeWarning, match="values at time 0"):
        exported = mp.load(mp.export(stage, tmp_path / "stage.glb"))
    np.testing.assert_allclose(mp.render(exported, **EXACT)[20, [50, 150], :3], mapped([0.5, 0]), atol=3)


def test_a_skeleton_takes_a_value_for_each_node_and_otherwise_shows_its_sides():
    body, options = mp.samples.smpl(), {"size": (200, 200), "camera": mp.Camera(0, 0), "shading": "unlit"}
    is_left = body.positions()[:, 0] > 0.05
    for picture in (
        mp.render(body, values=1.0 * is_left, cmap=["red", "blue"], colorbar=False, **options),
        mp.render(body, **options),
    ):
        blueness = picture[..., 2].astype(int) - picture[..., 0]
        assert np.argwhere(blueness > 120)[:, 1].min() > 99
        assert np.median(np.argwhere(blueness < -120)[:, 1]) < 99


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"values": [1, 2]}, ValueError, r"one for each vertex, must have shape \(4\), not \(2,\)"),
        ({"values": lambda _: "red"}, TypeError, "must hold real numbers"),
        ({"values": RAMP, "cmap": "virdis"}, ValueError, "did you mean 'viridis'"),
        ({"values": RAMP, "cmap": 3}, TypeError, "cmap must be"),
        ({"values": RAMP, "value_range": (1, 1)}, ValueError, "must rise"),
    ],
)
def test_errors(options, error, message):
    with pytest.raises(error, match=message):
        mp.render(SHEET, **options)
