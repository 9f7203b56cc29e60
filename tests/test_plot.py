import io
import itertools
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text

import morphpose as mp
from tests.analysis.shapes import SITES, arm, raises, slide, sliding_space
from tests.rendering.scenes import box

PLOTS = ["weight_field", "height_field", "dominant_key", "weights_along", "contact_sheet"]


def axes(plot=""):
    return Figure(figsize=(2, 2), dpi=40).add_subplot(projection="3d" if plot == "height_field" else None)


def draw(plot, space, **options):
    small = {"grid": 2, "size": (16, 16)} if plot == "contact_sheet" else {"resolution": 8}
    ax = getattr(mp.plot, plot)(space, **small | options)
    ax.figure.savefig(io.BytesIO())
    return ax


def with_take(space):
    space.takes["tour"] = mp.Take(space.sites, rate=2)
    return space


def test_the_map_shows_each_weight_at_its_position_and_masks_zeros():
    space = sliding_space()
    ax = mp.plot.weight_field(space, 2, ax=axes(), scheme="barycentric", bounds=(-1, 1, 0, 1), resolution=4)
    (image,) = ax.images
    points = np.stack(np.meshgrid([-0.75, -0.25, 0.25, 0.75], [0.125, 0.375, 0.625, 0.875]), axis=-1)
    expected = sliding_space(scheme="barycentric").weights(points)[..., 2]
    np.testing.assert_array_equal(image.get_array().filled(0), expected)
    np.testing.assert_array_equal(image.get_array().mask, expected == 0)
    assert (image.origin, list(image.get_extent())) == ("lower", [-1, 1, 0, 1])
    assert space.scheme == mp.schemes.get("heightfield")


def test_a_3d_pad_is_cut_through_the_key_or_a_given_point():
    space = sliding_space([(0, 0, 0), (0, 0, 1)])
    for options, weight in [({}, 1), ({"through": (0, 0, 0.25)}, 0.25)]:
        ax = mp.plot.weight_field(space, 1, ax=axes(), resolution=2, **options)
        np.testing.assert_allclose(ax.images[0].get_array(), weight)


def test_the_dominant_key_has_the_colour_of_its_curve():
    space = with_take(sliding_space([(0, 0), (1, 0)], "nearest"))
    left, right = mp.plot.dominant_key(space, ax=axes(), resolution=2).images[0].get_array()[0]
    colors = [line.get_color() for line in mp.plot.weights_along(space, ax=axes()).lines]
    np.testing.assert_allclose(1 - np.array([left, right]), 0.9 * (1 - np.array(colors)))


def test_the_curves_are_the_weights_along_the_take():
    space, take = sliding_space(), mp.Take(SITES[:3], [5, 6, 8])
    lines = mp.plot.weights_along(space, take, ax=axes()).lines
    times = lines[0].get_xdata()
    assert (times[0], times[-1]) == (5, 8.5)
    np.testing.assert_array_equal(
        np.transpose([line.get_ydata() for line in lines]), space.weights(take(times))
    )


def test_the_contact_sheet_puts_each_pose_at_its_point():
    space, camera = sliding_space(), mp.Camera(distance=20, target=(0, 0, 0))
    options = {"size": (24, 24), "camera": camera, "background": "white"}
    images = mp.plot.contact_sheet(space, ax=axes(), grid=(3, 2), **options).images
    centers = [np.reshape(image.get_extent(), (2, 2)).mean(axis=1) for image in images]
    np.testing.assert_allclose(centers, [(x, y) for y in (-1, 1) for x in (-1, 0, 1)], atol=1e-12)
    for image, center in zip(images, centers, strict=True):
        np.testing.assert_array_equal(image.get_array(), mp.render(space.model, space(center), **options))


@pytest.mark.parametrize("plot", PLOTS)
@pytest.mark.parametrize(
    "sites", [[(3, 4)], [(0,), (2,)], [(0, 0), (0, 1)], np.eye(3), list(np.ndindex(5, 5))]
)
def test_every_layout_draws_on_the_given_axes(plot, sites):
    ax = axes(plot)
    assert draw(plot, with_take(sliding_space(sites)), ax=ax) is ax
    assert ax.has_data()
    assert pyplot.get_fignums() == []


@pytest.mark.parametrize("plot", PLOTS)
def test_a_new_figure_is_made_by_default(plot):
    ax = draw(plot, with_take(sliding_space()))
    assert pyplot.get_fignums() == [ax.figure.number]
    pyplot.close(ax.figure)


@pytest.mark.parametrize("plot", ["weight_field", "dominant_key", "weights_along"])
def test_names_stay_text(plot):
    space, names = mp.PoseSpace(arm()), [r"$\nosuchcommand$", "_hidden"]
    for x, name in enumerate(names):
        space.add((x, 0), slide((x, 0)), name=name)
    ax = draw(plot, with_take(space), ax=axes())
    assert set(names) <= {text.get_text() for text in ax.findobj(Text)}


def test_without_matplotlib_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        mp.plot.dominant_key(sliding_space())


@pytest.mark.parametrize(
    ("plot", "options", "error", "message"),
    [
        ("weight_field", {"key": "absent"}, KeyError, "no key"),
        ("weight_field", {"bounds": (1, 0, 0, 1)}, ValueError, "bounds"),
        ("dominant_key", {"resolution": 1}, ValueError, "resolution"),
        ("height_field", {"ax": axes()}, ValueError, "3d"),
        ("weights_along", {}, ValueError, "no takes"),
        ("contact_sheet", {"grid": 0}, ValueError, "grid"),
    ],
)
def test_wrong_arguments_are_refused_before_a_figure_is_made(plot, options, error, message):
    with pytest.raises(error, match=message):
        draw(plot, sliding_space(), **options)
    assert pyplot.get_fignums() == []


def test_each_panel_of_the_video_shows_its_own_scheme(tmp_path):
    space, schemes = (
        sliding_space(),
        ["nearest", "heightfield", "barycentric", "thin-plate", "inverse-square"],
    )
    take = mp.Take(SITES[:2], [1, 2], loop=None)
    options = {"size": (40, 30), "camera": mp.Camera(distance=15, target=(0, 0, 0))}
    mp.plot.side_by_side(space, schemes, tmp_path / "panels.png", take=take, fps=4, **options)
    frames = [mp.load_image(path) for path in sorted(tmp_path.iterdir())]
    assert np.shape(frames) == (4, 2 * 46, 3 * 40, 4)
    for index, scheme in enumerate(schemes):
        panel = frames[1][index // 3 * 46 :, index % 3 * 40 :][:46, :40]
        pose = sliding_space(scheme=scheme)(take(1.25))
        np.testing.assert_array_equal(panel[16:], mp.render(space.model, pose, **options))
        assert panel[:16].min() < 230  # the caption


def test_a_scheme_that_raises_leaves_no_video(tmp_path):
    with pytest.raises(ZeroDivisionError):
        mp.plot.side_by_side(with_take(sliding_space()), ["nearest", raises], tmp_path / "out.mp4")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("start", [1, 40], ids=["on the take's axis", "on its own"])
def test_a_ground_truth_is_a_panel(tmp_path, start):
    space = sliding_space()
    take = mp.Take([space.sites[0], space.sites[1]], [1, 2])
    truth = mp.Clip.from_keys([space.poses[1], space.poses[2]], [start, start + 1])
    camera = mp.Camera(20, 30, distance=9, target=(0, 0, 0))
    options = {"size": (40, 30), "camera": camera, "skeleton": True}
    mp.plot.side_by_side(space, [truth, "nearest"], tmp_path / "a.png", take=take, fps=2, **options)
    panel = mp.load_image(tmp_path / "a_0001.png")[16:, :40]
    np.testing.assert_array_equal(panel, mp.render(space.model, truth(start + 0.5), **options))


@pytest.mark.parametrize("travel", [0, 12], ids=["on the spot", "travelling"])
def test_a_strobe_has_figures_in_a_row_that_grow_more_solid(travel):
    model = box((0, 0, 0), (0.5, 2, 0.5), color=(0, 0, 0))
    clip = mp.Clip(lambda t: model.rest.translate("root", z=travel * t, y=0.2 * t), 0, 1)
    options = {"size": (400, 100), "ground": False, "shading": "unlit", "antialias": False}
    spacing = None if travel else 1.5
    picture = mp.plot.strobe(model, clip, 4, spacing=spacing, **options).images[0].get_array()
    levels = [level for level, _ in itertools.groupby(picture[50, :, 0].tolist()) if level < 255]
    np.testing.assert_allclose(levels, 255 * (1 - np.linspace(0.3, 1, 4)), atol=1)


@pytest.mark.parametrize("count", [0, 1001])
def test_a_strobe_needs_a_sensible_count(count):
    with pytest.raises(ValueError, match="count must be from 1"):
        mp.plot.strobe(mp.samples.fish(), mp.samples.swim(), count)
