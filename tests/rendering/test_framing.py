"""The values that are chosen for the fields that a camera leaves unset."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose._rendering import framing
from morphpose._rendering.framing import frame
from tests.rendering.scenes import HALVES, SQUARE, made_of


def cloud(points):
    return mp.Model.from_arrays(points, np.arange(len(points)).reshape(-1, 3))


def bounds(model, view, aspect, poses=None):
    """((left, bottom), (right, top)) of the vertices, where the picture runs from −1 to 1."""
    local = (model.vertices(poses).reshape(-1, 3) - view.eye) @ view.axes.T
    assert (local[:, 2] < -view.near).all()
    places = local[:, :2] / -local[:, 2:] / np.tan(np.radians(view.fov) / 2) / (aspect, 1)
    return np.array([places.min(axis=0), places.max(axis=0)])


def covered(model, **options):
    return mp.render(model, size=(64, 48), background=None, **options)[..., 3] / 255


@pytest.mark.parametrize("seed", range(12))
def test_any_shape_fills_nine_tenths_with_equal_margins(seed):
    rng = np.random.default_rng(seed)
    model, aspect = cloud(rng.normal(size=(60, 3)) * rng.uniform(0.2, 3, 3) + 9), 2 ** rng.uniform(-2, 2)
    camera = mp.Camera(rng.uniform(-180, 180), rng.uniform(-90, 90), fov=rng.uniform(5, 60))
    low, high = bounds(model, frame(model, camera, aspect), aspect)
    assert max(*-low, *high) == pytest.approx(0.9, abs=1e-4)
    np.testing.assert_allclose(-low, high, atol=0.02)


def test_what_the_camera_says_is_kept(rng):
    model = cloud(rng.normal(size=(60, 3)))
    aimed, distant = (
        frame(model, camera, 1) for camera in (mp.Camera(target=(1, 2, 0)), mp.Camera(0, 0, 50))
    )
    assert (aimed.azimuth, aimed.elevation, aimed.target) == (30, 20, (1, 2, 0))
    assert abs(bounds(model, aimed, 1)).max() == pytest.approx(0.9, abs=1e-4)
    assert (distant.azimuth, distant.elevation, distant.distance) == (0, 0, 50)
    np.testing.assert_allclose(bounds(model, distant, 1).sum(axis=0), 0, atol=0.03)


@pytest.mark.parametrize("scale", [1e-30, 1e-6, 1e6, 1e30])
@pytest.mark.parametrize("shading", ["flat", "smooth"])
def test_units_do_not_matter(rng, scale, shading):
    points = rng.normal(size=(30, 3)) + 100
    plain, scaled = (mp.render(cloud(p), size=(64, 48), shading=shading) for p in (points, scale * points))
    assert (abs(plain.astype(int) - scaled) > 1).any(axis=-1).sum() < 10


def test_vertices_that_are_unused_or_not_finite_are_ignored(rng):
    points = rng.normal(size=(30, 3))
    model = cloud(points)
    spoiled = mp.Model.from_arrays([*points, (0, 0, 0), (1e6, 0, 0)], [*model.faces, (0, 1, 30)])
    spoiled._asset.parts[0].positions[30] = np.nan
    np.testing.assert_allclose(covered(spoiled), covered(model), atol=0.26)


def test_a_needle_that_points_at_the_eye_is_whole():
    model = cloud([(0, 0, 100), (0.01, 0, -100), (0, 0.01, -100)])
    assert abs(bounds(model, frame(model, mp.Camera(0, 0), 1), 1)).max() <= 0.9


@pytest.mark.parametrize("numbers_at_once", [1, 2**20])
def test_a_batch_is_held_by_one_view(rng, monkeypatch, numbers_at_once):
    monkeypatch.setattr(framing, "NUMBERS_PER_BATCH", numbers_at_once)
    model = cloud(rng.normal(size=(30, 3)))
    poses = model.rest.translate(0, x=rng.uniform(-9, 9, (3, 4)), y=rng.uniform(-9, 9, (3, 4)))
    assert abs(bounds(model, frame(model, None, 2, poses), 2, poses)).max() == pytest.approx(0.9, abs=1e-4)


def test_a_clip_is_held_between_its_keys_and_at_the_briefest_of_them():
    model = cloud([(9, 0, 0), (10, 0, 0), (9, 1, 1)])
    rest = model.rest
    swing = mp.Clip.from_keys([rest.rotate(0, z=10), rest.rotate(0, z=170)], [3, 4])
    blink = mp.Clip.from_keys([rest, rest, rest.translate(0, y=30), rest, rest], [0, 0.501, 0.502, 0.503, 1])
    for clip in (swing, blink):
        poses = clip(np.linspace(clip.start, clip.end, 1001))
        assert abs(bounds(model, frame(model, None, 1, clip), 1, poses)).max() == pytest.approx(0.9, abs=0.01)


def test_the_dance_is_held_all_through():
    space = mp.samples.dance()
    clip = space.animate("dance")
    view = frame(space.model, None, 16 / 9, clip)
    reached = bounds(space.model, view, 16 / 9, clip(np.linspace(0, 6, 500)))
    np.testing.assert_allclose(reached[:, 1], (-0.9, 0.9), atol=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_a_flat_model_is_seen_from_the_side_that_is_drawn(seed):
    turn = Rotation.random(random_state=seed)
    model = made_of(mp.Model.from_arrays(turn.apply(SQUARE), HALVES, up="xyz"[seed % 3]), two_sided=False)
    np.testing.assert_allclose(frame(model, None, 1).axes[2], turn.apply((0, 0, 1)), atol=0.003)
    assert covered(model).mean() > 0.25


def test_a_thin_model_is_seen_at_a_slant_and_so_is_one_that_a_morph_lifts():
    ground = SQUARE[:, [0, 2, 1]]
    bent = ground + [(0, 0.05, 0), (0, 0, 0)] * 2
    for model in (mp.Model.from_arrays(bent, HALVES), mp.Model.from_arrays(ground, HALVES, targets=[bent])):
        view = frame(model, None, 1)
        assert (view.azimuth, view.elevation) == pytest.approx((30, 40), abs=0.2)
