"""The floor and its shadows, against rays cast towards the sun."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import binary_erosion, center_of_mass

import morphpose as mp
from morphpose._geometry.axes import WorldAxes
from morphpose._geometry.camera import axes_of
from morphpose._rendering.floor_level import ground_under
from morphpose._rendering.settings import SHADINGS
from tests.rendering.scenes import HALVES, SQUARE, box, crowd, made_of, pixel_of

SUN = np.array([-0.30, 0.86, 0.41])
SIZE = (320, 240)
ABOVE = mp.Camera(azimuth=25, elevation=55, distance=9, target=(0.3, 0, -0.3))
POST = (-0.4, 0, -0.4), (0.4, 2, 0.4)


def floor_points(camera):
    """Where the ray through each pixel meets y = 0; shape (H, W, 3)."""
    axes, (rows, columns) = (
        axes_of(camera.azimuth, camera.elevation, WorldAxes.usual("y")),
        np.indices(SIZE[::-1]) + 0.5,
    )
    zoom = SIZE[1] / 2 / np.tan(np.radians(camera.fov / 2))
    rays = np.dstack([columns - SIZE[0] / 2, SIZE[1] / 2 - rows, np.full(rows.shape, -zoom)]) @ axes
    eye = camera.target + camera.distance * axes[2]
    return eye - rays * eye[1] / rays[..., 1:2]


def is_under(points, low, high):
    """Whether the ray from each point to the sun passes through a box."""
    near, far = np.sort([(low - points) / SUN, (high - points) / SUN], axis=0)
    return (near.max(axis=-1) < far.min(axis=-1)) & (far.min(axis=-1) > 0)


def shadow_of(model, pose=None, camera=ABOVE, **options):
    """The strength of the shadow at each pixel, from 0 to 1, and NaN where the figure is."""
    options = {"size": SIZE, "camera": camera, "background": "transparent", **options}
    figure = mp.render(model, pose, **options)[..., 3] > 0
    return np.where(figure, np.nan, mp.render(model, pose, ground=True, **options)[..., 3] / 255 / 0.34)


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("lift", [0, 0.7])
@pytest.mark.parametrize("azimuth", [25, 140, 270])
def test_the_shadow_is_where_the_sun_is_hidden_from_whichever_side_it_is_seen(azimuth, lift, antialias):
    model, camera = box(*POST), replace(ABOVE, azimuth=azimuth)
    shadow = shadow_of(model, model.rest.translate("root", y=lift), camera, antialias=antialias)
    hidden = is_under(floor_points(camera), *np.add(POST, (0, lift, 0)))
    dark, lit = (binary_erosion(mask, iterations=4) & ~np.isnan(shadow) for mask in (hidden, ~hidden))
    assert dark.sum() > 100
    np.testing.assert_allclose(shadow[dark], 1, atol=0.02)
    assert not shadow[lit].any()
    assert ((shadow > 0.1) & (shadow < 0.9)).sum() > 100  # its edge is soft


def test_the_squares_are_fixed_in_the_world_and_fade_away():
    picture = mp.render(box(*POST), size=SIZE, camera=ABOVE, ground=True)[..., 0].astype(int)
    for x, z in [(-0.75, 0.75), (-1.25, 0.25), (0.25, 0.75), (1.25, 0.75)]:  # squares of half a metre
        here, beside = (picture[pixel_of((x + step, 0, z), ABOVE, SIZE)] for step in (0, 0.5))
        assert 6 < (here - beside) * (-1) ** int(np.floor(2 * x) + np.floor(2 * z) + 1) < 20
    low = mp.render(box(*POST), size=SIZE, camera=mp.Camera(elevation=8), ground=True, background="tan")
    assert (low[:110, :40] == (210, 180, 140, 255)).all()
    assert abs(np.diff(low[:, 5, 0].astype(int))).max() < 20


def test_on_a_dark_background_the_floor_is_lighter_and_the_shadow_still_shows():
    picture = mp.render(box(*POST), size=SIZE, camera=ABOVE, ground=True, background="black")[..., 0]
    shaded, lit = (picture[pixel_of(point, ABOVE, SIZE)] for point in [(0.75, 0, -0.75), (0.75, 0, 1.25)])
    assert 15 < shaded < 0.8 * lit


@pytest.mark.parametrize("up", ["x", "z"])
@pytest.mark.parametrize("scale", [1e-3, 1e4])
def test_axes_and_units_change_nothing(up, scale):
    model = box(*POST)
    turned = scale * model.vertices() @ WorldAxes.usual(up).matrix
    other = mp.Model.from_arrays(turned, model.faces, up=up, meters_per_unit=1 / scale)
    one, another = (mp.render(each, size=SIZE, ground=True).astype(int) for each in (model, other))
    assert (abs(one - another) > 3).mean() < 0.002


def test_a_shadow_stays_put_while_something_else_moves():
    post, speck = box(*POST), box((0, 0, 0), (0.1, 0.1, 0.1))
    wandering = mp.Clip(lambda t: speck.rest.translate("root", x=-3 - 1.234 * t, z=2 + 0.77 * t), 0, 1)
    frames = mp.Stage([mp.Actor(post), mp.Actor(speck, wandering)]).render(
        np.linspace(0, 1, 7), size=SIZE, camera=ABOVE
    )
    assert abs(frames[:, :, 100:].astype(int) - frames[0, :, 100:]).max() <= 1


def test_a_shadow_glides_with_its_figure():
    model, steps = box((-0.3, 0, -0.3), (0.3, 0.3, 0.3)), np.arange(12) * 0.004
    camera = mp.Camera(0, 90, distance=9, target=(0.6, 0, -0.9))
    poses = model.rest.translate("root", x=steps, y=2.5)
    middles = [center_of_mass(np.nan_to_num(shadow_of(model, pose, camera)))[1] for pose in poses]
    zoom = SIZE[1] / 2 / np.tan(np.radians(15)) / 9
    np.testing.assert_allclose(np.subtract(middles, middles[0]), zoom * steps, atol=0.2)  # pixels


@pytest.mark.parametrize(
    ("mode", "alpha", "expected"), [("blend", 0.5, 0.5), ("cutout", 0.2, 0), ("opaque", 0.2, 1)]
)
def test_a_sheet_casts_as_much_as_it_hides_even_with_its_back_to_the_sun(mode, alpha, expected):
    corners = np.vstack([SQUARE[:, [0, 2, 1]] * 0.5 + (0, 2, 0), [(-3, 0, 3)] * 3])
    sheet = mp.Model.from_arrays(corners, [*HALVES, (4, 5, 6)], color=(1, 1, 1, alpha))
    shadow = shadow_of(made_of(sheet, alpha_mode=mode, two_sided=False))
    assert shadow[pixel_of((0, 2, 0) - SUN * 2 / SUN[1], ABOVE, SIZE)] == pytest.approx(expected, abs=0.03)


def test_a_round_figure_does_not_shade_itself():
    turn, tilt = np.meshgrid(np.linspace(0, 2 * np.pi, 49), np.linspace(-np.pi / 2, np.pi / 2, 25))
    points = np.dstack([np.sin(turn) * np.cos(tilt), np.sin(tilt), np.cos(turn) * np.cos(tilt)]).reshape(
        -1, 3
    )
    quads = np.arange(len(points)).reshape(25, 49)[:-1, :-1].reshape(-1, 1) + np.array([0, 1, 50, 49])
    quads -= 48 * (quads % 49 == 48)  # which closes the seam
    ball = mp.Model.from_arrays(points, quads[:, HALVES].reshape(-1, 3))
    picture = mp.render(ball, size=(240, 240), ground=True)[60:180, 60:180, 0].astype(int)
    assert max(abs(np.diff(picture, axis=axis)).max() for axis in (0, 1)) <= 4


def test_the_floor_hides_what_dips_through_it_but_not_from_below():
    model = box(*POST, color=(255, 0, 0))
    poses = model.rest.translate("root", y=[0] * 9 + [-0.5])
    for elevation, is_seen in [(20, False), (-20, True)]:
        camera = mp.Camera(0, elevation, distance=9, target=(0, 0, 0))
        picture = mp.render(model, poses, size=SIZE, camera=camera, ground=True)[-1]
        assert (picture[pixel_of((0, -0.25, 0.4), camera, SIZE)][1] < 50) == is_seen


def test_the_floor_is_the_models_own_unless_the_motion_keeps_below_it(corpus):
    model = box(*POST)
    assert [ground_under(model, model.rest.translate("root", y=y)).level for y in (1, -0.02, -1)] == [
        0,
        0,
        -1,
    ]
    capture = mp.load(corpus / "characters/bvh/cmu_01_01.bvh")
    clip = next(iter(capture.clips.values()))
    assert capture.positions()[:, 1].min() < -15
    assert abs(ground_under(capture, clip(2)).level) < 1


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("shading", SHADINGS)
def test_the_bytes_are_the_same_with_any_threads_and_simd(
    monkeypatch, simd, plainest, rng, shading, antialias
):
    stage = crowd(rng)
    options = {"size": (203, 131), "shading": shading, "antialias": antialias, "background": "#c0d0e0c0"}
    with plainest():
        expected = stage.render(0.5, **options)
    assert len(np.unique(expected.view(np.uint32))) > 300
    for threads in (1, 2, 7):
        monkeypatch.setenv("MORPHPOSE_THREADS", str(threads))
        np.testing.assert_array_equal(stage.render(0.5, **options), expected)


@pytest.mark.parametrize("far", [1e3, 1e12, 1e37])
@pytest.mark.parametrize(
    "camera", [ABOVE, replace(ABOVE, elevation=0), replace(ABOVE, fov=0.01), replace(ABOVE, fov=179)]
)
def test_a_vertex_that_flies_off_spoils_nothing_else(far, camera):
    post = box(*POST, color=(255, 0, 0))
    corners = np.vstack([post.vertices(), [(-3, 1, 3)] * 3])
    flown = np.vstack([post.vertices(), [(-far, far, far)] * 3])
    model = mp.Model.from_arrays(
        corners, [*post.faces, (24, 25, 26)], color=(255, 0, 0), targets={"fly": flown}
    )
    options = {"size": (64, 48), "camera": camera, "shading": "unlit", "antialias": False}
    plain, grounded = (
        mp.render(model, model.rest.morph(fly=1), ground=each, **options) for each in (False, True)
    )
    np.testing.assert_array_equal(grounded[..., 1] == 0, plain[..., 1] == 0)


@pytest.mark.parametrize("option", ["ground", "skeleton"])
def test_a_flag_must_be_a_flag(option):
    with pytest.raises(ValueError, match=f"{option} must be True or False"):
        mp.render(box(*POST), **{option: "no"})
