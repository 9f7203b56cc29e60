"""Which samples the CPU renderer gives to which triangle, however awkward the triangles are."""

import numpy as np
import pytest
from scipy.spatial import Delaunay

import morphpose as mp
from morphpose._rendering.settings import SHADINGS
from tests.rendering.scenes import FRONT, HALVES, SQUARE, floor, made_of, soup

pytestmark = pytest.mark.parametrize("antialias", [False, True], ids=["1 sample", "4 samples"])

GLASS = (255, 255, 255, 100)


def alpha_of(model, antialias, size=(128, 128), pose=None, camera=FRONT):
    return mp.render(model, pose, size=size, camera=camera, antialias=antialias, background=None)[..., 3]


def sheet(points, rng):
    """Glass through `points`, wound both ways. A sample drawn twice or missed changes the alpha."""
    points = np.unique(np.vstack([points, 2 * abs(points).max() * SQUARE[:, :2]]), axis=0)
    faces = rng.permuted(Delaunay(points).simplices, axis=1)
    return mp.Model.from_arrays(np.pad(points, [(0, 0), (0, 1)]), faces, color=GLASS)


def test_shared_edges_are_watertight(rng, antialias, simd):
    assert (alpha_of(sheet(rng.uniform(-1, 1, (3000, 2)), rng), antialias) == GLASS[3]).all()


@pytest.mark.parametrize("steps_a_pixel", [0.25, 2, 8])
def test_edges_and_corners_exactly_on_samples_are_watertight(rng, antialias, steps_a_pixel):
    steps = int(16 * steps_a_pixel)
    points = rng.integers(-steps, steps, (2000, 2)) / steps
    assert (alpha_of(sheet(points, rng), antialias, (32, 32)) == GLASS[3]).all()


@pytest.mark.parametrize("reach", [1e2, 1e4, 1e6])
def test_clipped_edges_are_watertight(rng, antialias, reach):
    turns = np.sort(rng.uniform(0, 2 * np.pi, 60))
    points = np.vstack([reach * np.column_stack([np.cos(turns), np.sin(turns)]), (0.1, 0.2)])
    fan = [(60, i, (i + 1) % 60) for i in range(60)]
    model = mp.Model.from_arrays(np.pad(points, [(0, 0), (0, 1)]), fan, color=GLASS)
    assert (alpha_of(model, antialias) == GLASS[3]).all()
    assert (alpha_of(model, antialias, pose=model.rest.rotate(0, x=35, y=10)) == GLASS[3]).all()


def test_an_edge_covers_a_pixel_in_steps(antialias):
    model = mp.Model.from_arrays(4 * SQUARE - (5, 0, 0), HALVES)
    poses = model.rest.translate(0, x=np.arange(5) / 2 + 0.01)
    expected = [0, 64, 128, 191, 255] if antialias else [0, 0, 255, 255, 255]
    assert alpha_of(model, antialias, (1, 1), poses).ravel().tolist() == expected


def test_the_near_plane_is_a_hundredth_of_the_distance_and_there_is_no_far_one(antialias):
    model = mp.Model.from_arrays(SQUARE, HALVES)
    depths = np.array([-1, 0, 0.0099, 0.0101, 1e9])
    poses = model.rest.translate(0, z=1 - depths).replace(
        scale=np.maximum(1, 2 * depths)[:, None, None] * [1, 1, 1]
    )
    assert alpha_of(model, antialias, (4, 4), poses).mean(axis=(1, 2)).tolist() == [0, 0, 0, 255, 255]


@pytest.mark.parametrize(("gap", "winner"), [(0, 0), (1e-5, 1), (-1e-5, 0)])
def test_the_nearer_surface_wins_and_else_the_earlier(antialias, gap, winner):
    colors = np.array([(255, 0, 0), (0, 0, 255)])
    corners = np.vstack([2 * SQUARE, 2 * SQUARE + (0, 0, gap)])
    model = mp.Model.from_arrays(corners, [*HALVES, *(HALVES + 4)], colors=colors.repeat(4, axis=0))
    image = mp.render(model, size=(70, 70), camera=FRONT, shading="unlit", antialias=antialias)
    assert (image[..., :3] == colors[winner]).all()


@pytest.mark.parametrize("size", [(1, 1), (1, 67), (130, 1), (63, 65), (8192, 3), (5, 8192)], ids=str)
@pytest.mark.parametrize("shading", ["unlit", "cel"])
def test_every_pixel_is_drawn_at_any_size(antialias, size, shading):
    model = made_of(mp.Model.from_arrays(1e4 * SQUARE, HALVES, color=(10, 20, 30)), unlit=True)
    image = mp.render(model, size=size, camera=FRONT, shading=shading, antialias=antialias)
    assert image.shape == (size[1], size[0], 4)
    assert (image == (10, 20, 30, 255)).all()


@pytest.mark.unsanitized
def test_the_largest_frame_has_its_edges_in_the_right_place(antialias):
    """Edge functions are at their largest here. The triangle is what lies below y = 3x/4, out to far away."""
    model = mp.Model.from_arrays([(-40, -30, 0), (40, -30, 0), (40, 30, 0)], [(0, 1, 2)])
    options = {"camera": FRONT, "shading": "unlit", "antialias": antialias, "background": None}
    heights = mp.render(model, size=(8192, 8192), **options)[..., 3].sum(axis=0, dtype=np.uint32) / 255
    np.testing.assert_allclose(
        heights, 1024 + 0.75 * (np.arange(8192) + 0.5), rtol=0, atol=0.25 if antialias else 0.5
    )


@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_corner_that_is_not_finite_costs_only_its_triangle(antialias, shading, value):
    corners = np.vstack([SQUARE / 2, np.add(SQUARE[:3], (0, 0, 0.1))])
    spoiled, sound = (mp.Model.from_arrays(corners, faces) for faces in ([*HALVES, (4, 5, 6)], HALVES))
    spoiled._asset.parts[0].positions[5, 1] = value
    options = {"size": (40, 40), "camera": FRONT, "shading": shading, "antialias": antialias}
    np.testing.assert_array_equal(mp.render(spoiled, **options), mp.render(sound, **options))


@pytest.mark.parametrize("half_side", [1e3, 1e5, 1e10, 1e20, 1e30])
def test_a_huge_floor_reaches_the_horizon(antialias, half_side):
    alpha = alpha_of(floor(np.full((1, 1), 90), half_side), antialias)
    assert not alpha[:64].any()
    assert (alpha[64:] == 255).all()


@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize("seed", range(3))
def test_the_bytes_are_the_same_with_any_threads_and_simd(
    monkeypatch, simd, plainest, antialias, shading, seed
):
    """Thousands of specks; then large layers of glass, seen from among them; then vertices of every size."""
    rng = np.random.default_rng(seed)
    count, size = [(5000, 0.04), (300, 2), (200, 0.5)][seed]
    model = soup(rng, count, alpha_modes=("opaque", "cutout", "blend")[seed == 1 :], size=size)
    if seed == 2:
        for part in model._asset.parts:
            part.positions[::7] *= 10 ** rng.uniform(-38, 38, part.positions[::7].shape)
            part.uvs.values[::5] *= 10 ** rng.uniform(-38, 38, part.uvs.values[::5].shape)
    options = {"size": (150, 67), "shading": shading, "antialias": antialias, "background": "#20408060"}
    with plainest():
        images = [mp.render(model, camera=FRONT, **options)]
    for threads in (1, 2, 7):
        monkeypatch.setenv("MORPHPOSE_THREADS", str(threads))
        images.append(mp.render(model, camera=FRONT, **options))
    assert len(np.unique(images[0].view(np.uint32))) > (100 if shading == "clay" else 300)  # clay has one hue
    assert (np.array(images) == images[0]).all()
