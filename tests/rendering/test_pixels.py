"""The CPU renderer's pixels, against a ray caster and against Mesa."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import binary_dilation
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose._rendering.settings import SHADINGS
from tests.rendering import raycast
from tests.rendering.scenes import FRONT, HALVES, SQUARE, cloudy, floor, lighting_cases, made_of, soup

SIZE = (83, 70)  # four tiles, three of them cut short
EVERY_ALPHA = ("opaque", "cutout", "blend")


def premultiplied(image):
    return image * np.where([1, 1, 1, 0], image[..., 3:] / 255, 1)


def assert_as_cast(model, pose=None, *, size=SIZE, **options):
    """Compare with the ray caster, allowing for rounding and for samples within a subpixel of an edge."""
    expected = raycast.premultiplied(model, pose, size=size, **options)
    errors = abs(premultiplied(mp.render(model, pose, size=size, **options)) - expected).max(axis=-1)
    drawn = (abs(expected - expected[0, 0]) > 10).any(axis=-1).sum()
    assert drawn > 400
    assert (errors > 4).sum() < 0.015 * drawn
    assert errors[errors <= 4].sum() < 1.2 * drawn


@pytest.mark.parametrize("textured", [False, True], ids=["plain", "textured"])
@pytest.mark.parametrize("antialias", [False, True], ids=["1 sample", "4 samples"])
@pytest.mark.parametrize("shading", SHADINGS)
def test_each_shading_of_crossing_one_sided_and_mirrored_triangles(rng, shading, antialias, textured):
    assert_as_cast(soup(rng, 12, textured=textured), shading=shading, antialias=antialias)


@pytest.mark.parametrize("background", ["white", "#00000000", "#2060c080"])
@pytest.mark.parametrize("alpha_modes", [("cutout",), ("blend",), EVERY_ALPHA], ids="-".join)
@pytest.mark.parametrize("antialias", [False, True], ids=["1 sample", "4 samples"])
def test_alpha_over_any_background(rng, alpha_modes, antialias, background):
    assert_as_cast(soup(rng, alpha_modes=alpha_modes), antialias=antialias, background=background)


@pytest.mark.parametrize("case", lighting_cases())
@pytest.mark.parametrize("shading", SHADINGS)
def test_emission(rng, shading, case):
    model = made_of(soup(rng, 12, alpha_modes=("opaque", "blend")), **lighting_cases()[case])
    assert_as_cast(model, shading=shading, antialias=False)


@pytest.mark.parametrize("with_vertex_colours", [False, True])
@pytest.mark.parametrize("color", [(255, 128, 30), (8, 11, 250)])
def test_a_colour_multiplies_every_level_of_a_texture_in_linear_light(color, with_vertex_colours):
    ramp = np.arange(256).reshape(16, 16)
    tint = {"colors": [color] * 4} if with_vertex_colours else {"color": color}
    model = mp.Model.from_arrays(SQUARE, HALVES, uvs=(SQUARE[:, :2] + 1) / 2, texture=ramp, **tint)
    model = made_of(model, texture=replace(model._asset.materials[0].texture, nearest=True))
    image = mp.render(model, size=(32, 32), camera=FRONT, shading="unlit")[::2, ::2, :3]
    light = raycast.light_of(ramp[..., None] / 255) * raycast.light_of(np.divide(color, 255))
    assert abs(image - 255 * raycast.srgb_of(light)).max() < 0.7


def test_a_material_is_drawn_the_same_whatever_other_materials_there_are(rng):
    tinted = mp.Actor(made_of(floor(cloudy(rng, 8, 8)[..., :3], 1, 1), color=(0.9, 0.5, 0.1, 1)))
    behind_the_eye = mp.Actor(soup(rng), offset=(0, 0, 50))
    alone, together = (
        mp.Stage(actors, ground=False).render(size=SIZE, camera=FRONT)
        for actors in ([tinted], [tinted, behind_the_eye])
    )
    np.testing.assert_array_equal(alone, together)


@pytest.mark.parametrize("size", [(150, 150), (560, 560), (900, 900)], ids=str)
@pytest.mark.parametrize(("roll", "antialias"), [(0, True), (45, True), (30, False)])
@pytest.mark.parametrize("alpha_mode", ["opaque", "cutout"])
@pytest.mark.parametrize("backend", ["cpu", "gl"])
def test_a_face_seen_at_a_grazing_angle_is_outlined_but_not_filled(
    backend, alpha_mode, roll, antialias, size, request
):
    if backend == "gl":
        request.getfixturevalue("opengl")
    model = made_of(
        mp.Model.from_arrays(SQUARE[:, [0, 2, 1]], HALVES, color=(255, 255, 255)), alpha_mode=alpha_mode
    )
    pose = model.rest.replace(rotation=[Rotation.from_euler("xz", (3, roll), degrees=True).as_quat()])
    options = {"size": size, "camera": mp.Camera(0, 0, 4, (0, 0, 0), 45), "antialias": antialias}
    plain, cel = (
        mp.render(model, pose, shading=shading, background=None, backend=backend, **options)
        for shading in ("unlit", "cel")
    )
    inside = plain[..., 3] == 255
    assert inside.sum() > 100
    assert cel[inside, :3].min() > 150
    around = binary_dilation(plain[..., 3] > 127) & (plain[..., 3] <= 127)
    assert (cel[around, 3] > 127).mean() > 0.95


def test_outlines_follow_cut_outs_and_lie_under_glass(rng):
    assert_as_cast(soup(rng, alpha_modes=EVERY_ALPHA), shading="cel", antialias=False)


def test_outlines_widen_with_the_picture_and_cross_tiles(rng):
    assert_as_cast(soup(rng, 2, textured=False), size=(541, 540), shading="cel", antialias=False)


@pytest.mark.parametrize(("gap_in_pixels", "inked"), [(9.5, 0), (10.5, 52**2 - 50**2)])
def test_an_outline_shows_only_where_a_surface_stands_clear_of_another(gap_in_pixels, inked):
    corners = np.vstack([SQUARE / 2, 2 * SQUARE - (0, 0, gap_in_pixels / 50)])
    model = mp.Model.from_arrays(corners, [*HALVES, *(HALVES + 4)])
    image = mp.render(model, size=(100, 100), camera=FRONT, shading="cel")
    assert (image == (26, 26, 31, 255)).all(axis=-1).sum() == inked


@pytest.mark.parametrize("seed", range(6))
def test_from_inside_where_triangles_cross_the_near_plane_and_pass_the_eye(seed):
    rng = np.random.default_rng(seed)
    model = soup(rng, alpha_modes=EVERY_ALPHA, spread=0.5, size=3)
    camera = mp.Camera(rng.uniform(0, 360), rng.uniform(-90, 90), 20 ** (seed % 2), (0, 0, 0), 100)
    eye = mp.Camera.look_at((0, 0, 0), -raycast.frame(model, camera, 1).eye, fov=100)
    assert_as_cast(model, camera=eye, antialias=seed < 4, shading=("smooth", "flat")[seed % 3 == 0])


@pytest.mark.parametrize("shape", [(64, 64), (37, 90), (1, 50)])
@pytest.mark.parametrize("wrap", ["repeat", "mirror"])
def test_a_texture_in_perspective_through_all_its_mipmap_levels(rng, shape, wrap):
    model = floor(cloudy(rng, *shape)[..., :3], wrap=(wrap, wrap))
    assert_as_cast(model, camera=FRONT, shading="unlit")


@pytest.mark.parametrize("nearest", [False, True])
def test_a_magnified_texture(rng, nearest):
    model = floor(rng.integers(256, size=(5, 4, 3)), half_side=1.1, tiles=0.7, nearest=nearest)
    assert_as_cast(model, camera=mp.Camera(10, 70), shading="unlit")


def test_a_texture_at_its_own_size_is_copied_exactly(rng):
    texture = rng.integers(256, size=(64, 64, 3))
    model = mp.Model.from_arrays(SQUARE, HALVES, uvs=(SQUARE[:, :2] + 1) / 2, texture=texture)
    image = mp.render(model, size=(64, 64), camera=FRONT, shading="unlit")
    np.testing.assert_allclose(image[..., :3], texture, rtol=0, atol=1)


def test_distant_checks_are_grey_and_not_noise():
    checks = 255 * (np.indices((256, 256)).sum(axis=0) % 2)
    image = mp.render(floor(checks, tiles=100), size=(96, 96), camera=FRONT, shading="unlit")
    np.testing.assert_allclose(image[52:, :, :3], 128, atol=1)


def test_more_layers_of_glass_than_a_tile_holds_at_once(rng):
    colors = np.column_stack([rng.integers(256, size=(40, 3)), np.full(40, 60)])
    depths = rng.permutation(40) / 50
    corners = 3 * SQUARE - depths[:, None, None] * (0, 0, 1)
    faces = HALVES + 4 * np.arange(40)[:, None, None]
    model = mp.Model.from_arrays(
        corners.reshape(-1, 3), faces.reshape(-1, 3), colors=colors.repeat(4, axis=0)
    )
    expected = np.full(3, 255.0)
    for color in colors[np.argsort(-depths), :3]:
        expected += (color - expected) * 60 / 255
    image = mp.render(model, size=(64, 64), camera=FRONT, shading="unlit")
    assert abs(image[..., :3] - expected).max() < 2


def test_vertex_colours_are_drawn_as_given():
    colors = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 0, 255)]
    image = mp.render(
        mp.Model.from_arrays(SQUARE, HALVES, colors=colors), size=(200, 200), camera=FRONT, shading="unlit"
    )
    corners = raycast.light_of(image[[-1, -1, 0, 0], [0, -1, -1, 0], :3] / 255)
    np.testing.assert_allclose(255 * corners, colors, atol=2)


@pytest.mark.parametrize("backend", ["cpu", "gl"])
def test_all_of_nine_targets_count_with_one_at_minus_one(rng, backend, request):
    if backend == "gl":
        request.getfixturevalue("opengl")
    moves, amounts = rng.uniform(-0.12, 0.12, (9, 4, 3)), np.array([1.0] * 8 + [-1])
    model = mp.Model.from_arrays(SQUARE / 2, HALVES, targets=SQUARE / 2 + moves)
    options = {"size": (96, 96), "camera": FRONT, "shading": "flat", "backend": backend}
    expected = mp.render(mp.Model.from_arrays(SQUARE / 2 + moves.T.dot(amounts).T, HALVES), **options)
    all_nine, *one_left_out = mp.render(
        model, model.rest.replace(morphs=amounts * (1 - np.eye(10, 9, -1))), **options
    )
    assert (abs(all_nine - expected.astype(int)) > 1).any(axis=-1).sum() < 5
    assert min((image != expected).any(axis=-1).sum() for image in one_left_out) > 100


@pytest.mark.parametrize(
    ("turn", "mirror", "seen"), [(0, 1, True), (180, 1, False), (0, -1, True), (180, -1, False)]
)
def test_a_one_sided_face_stays_outside_when_a_pose_mirrors_it(turn, mirror, seen):
    model = made_of(mp.Model.from_arrays(SQUARE, HALVES), two_sided=False)
    pose = model.rest.rotate(0, y=turn).replace(scale=[(mirror, 1, 1)])
    plain, image = mp.render(
        model, mp.Pose.stack([model.rest, pose]), size=(8, 8), camera=FRONT, background=None
    )
    np.testing.assert_array_equal(image, plain * seen)


def test_the_back_of_a_two_sided_face_is_lit_as_its_front():
    model = mp.Model.from_arrays(SQUARE, HALVES)
    front, back = mp.render(model, model.rest.rotate(0, y=[30, 210]), size=(32, 32), camera=FRONT)
    np.testing.assert_array_equal(front, back)


@pytest.mark.parametrize("antialias", [False, True], ids=["1 sample", "4 samples"])
@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.usefixtures("opengl")
def test_the_sample_character_looks_as_mesa_draws_it(shading, antialias):
    space = mp.samples.dance()
    options = {"size": (240, 300), "shading": shading, "antialias": antialias}
    ours, mesa = (
        mp.render(space.model, space((0.7, 0.3)), backend=name, **options) for name in ("cpu", "gl")
    )
    assert 10 * np.log10(255**2 / np.mean((ours[..., :3] - mesa[..., :3].astype(float)) ** 2)) > 42
