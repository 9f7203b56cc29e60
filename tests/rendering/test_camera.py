import pickle

import numpy as np
import pytest

import morphpose as mp
from morphpose._rendering.framing import frame
from tests.rendering.scenes import HALVES, SQUARE

TURNS = {"y": np.eye(3), "z": [(1, 0, 0), (0, 0, 1), (0, -1, 0)], "x": [(0, -1, 0), (1, 0, 0), (0, 0, 1)]}
CORNERS = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
FACES = [(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)]


def speck(point, up):
    return mp.Model.from_arrays(point + 0.04 * CORNERS, FACES, up=up)


def place_of(model, camera):
    """Right and up from the middle of the picture, where its top is 1."""
    alpha = mp.render(model, size=(300, 200), camera=camera, background=None)[..., 3]
    row, column = (np.average(index + 0.5, weights=alpha) for index in np.indices(alpha.shape))
    return np.array([column - 150, 100 - row]) / 100


@pytest.mark.parametrize(
    ("up", "azimuth", "elevation", "right", "top"),
    [
        ("y", 0, 0, (1, 0, 0), (0, 1, 0)),
        ("y", 90, 0, (0, 0, -1), (0, 1, 0)),
        ("y", 0, 90, (1, 0, 0), (0, 0, -1)),
        ("z", 0, 0, (1, 0, 0), (0, 0, 1)),
        ("z", 90, 0, (0, 1, 0), (0, 0, 1)),
        ("z", -180, -90, (-1, 0, 0), (0, 1, 0)),
        ("x", 0, 0, (0, -1, 0), (1, 0, 0)),
    ],
)
def test_which_way_is_right_and_up(up, azimuth, elevation, right, top):
    camera = mp.Camera(azimuth, elevation, distance=2, target=(5, 6, 7), fov=90)
    model = speck((5, 6, 7) + 1.0 * np.array(right) + 0.5 * np.array(top), up)
    np.testing.assert_allclose(place_of(model, camera), (0.5, 0.25), atol=0.01)


@pytest.mark.parametrize("up", "xyz")
def test_look_at_is_a_pinhole_at_the_eye(rng, up):
    eye, target = 5 * rng.normal(size=(2, 3))
    ahead = (target - eye) / np.linalg.norm(target - eye)
    right = np.cross(ahead, np.eye(3)["xyz".index(up)])
    right /= np.linalg.norm(right)
    point = eye + 3 * (ahead + np.tan(np.radians(25)) * (-1.2 * right + 0.6 * np.cross(right, ahead)))
    camera = mp.Camera.look_at(eye, target, up=up, fov=50)
    np.testing.assert_allclose(place_of(speck(point, up), camera), (-1.2, 0.6), atol=0.01)


@pytest.mark.parametrize("up", "xz")
def test_a_model_saved_with_another_up_axis_gives_the_same_picture(rng, up):
    points, colors = CORNERS * (1, 3, 2), rng.random((4, 3))
    turned, upright = (
        mp.render(mp.Model.from_arrays(points @ TURNS[axis], FACES, colors=colors, up=axis), size=(80, 80))
        for axis in (up, "y")
    )
    np.testing.assert_allclose(turned, upright.astype(int), atol=1)


def test_the_matrices_for_opengl_agree_with_the_picture():
    model, camera = speck((0.3, -0.2, 0.5), "z"), mp.Camera(50, -20, 3, (0, 0, 0.1), 40)
    view = frame(model, camera, 1.5)
    x, y, _, w = view.projection(1.5) @ view.matrix() @ (0.3, -0.2, 0.5, 1)
    np.testing.assert_allclose(place_of(model, camera), (1.5 * x / w, y / w), atol=0.01)


def test_a_camera_is_a_value():
    camera = mp.Camera(np.float32(10), target=np.arange(3))
    assert {pickle.loads(pickle.dumps(camera))} == {mp.Camera(10, target=[0, 1, 2])}


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"azimuth": np.nan}, ValueError, "azimuth must be finite"),
        ({"azimuth": "left"}, TypeError, "azimuth"),
        ({"elevation": 91}, ValueError, "elevation must be from -90 to 90"),
        ({"distance": 0}, ValueError, "distance must be positive"),
        ({"target": (1, 2)}, ValueError, "target"),
        ({"fov": 180}, ValueError, "fov must be from"),
    ],
)
def test_bad_cameras(options, error, message):
    with pytest.raises(error, match=message):
        mp.Camera(**options)


def test_looking_at_the_eye_itself():
    with pytest.raises(ValueError, match="different points"):
        mp.Camera.look_at((1, 2, 3), (1, 2, 3))


@pytest.mark.parametrize("distance", [1e-300, 1e-40, 1e40, 1e300])
@pytest.mark.parametrize("fov", [0.01, 179])
def test_absurd_cameras_still_give_a_picture(distance, fov):
    camera = mp.Camera(20, 20, distance, (distance, 0, 0), fov)
    image = mp.render(mp.Model.from_arrays(SQUARE, HALVES), size=(70, 9), camera=camera, shading="cel")
    assert (image[..., 3] == 255).all()
