"""What `render` takes and returns."""

import gc
import inspect
import pickle
import weakref

import numpy as np
import pytest

import morphpose as mp
from morphpose._rendering.settings import DEFAULTS, SHADINGS
from tests.rendering.scenes import FRONT, HALVES, SQUARE, soup
from tests.test_robustness import python

SMALL = (12, 9)


@pytest.fixture(scope="module")
def pyramid():
    return mp.samples.pyramid()


def test_the_defaults(pyramid):
    image = mp.render(pyramid)
    options = {"shading": "smooth", "camera": mp.Camera(30, 20), "antialias": True, "background": "#fff"}
    assert (image.shape, image.dtype, image.flags.writeable) == ((720, 1280, 4), np.uint8, True)
    assert np.array_equal(image, mp.render(pyramid, pyramid.rest, size=(1280, 720), **options))


@pytest.mark.parametrize(
    "function", [mp.render, mp.record, mp.Stage.render, mp.Stage.record, mp.plot.side_by_side]
)
def test_a_drawing_function_lists_the_picture_options_and_rejects_others(function):
    assert set(DEFAULTS) <= set(inspect.signature(function).parameters)
    assert all(f"\n{name} : " in function.__doc__ for name in DEFAULTS)
    with pytest.raises(TypeError, match=rf"^{function.__qualname__}\(\) got an unexpected .* 'shadin'"):
        function(shadin="cel")


@pytest.mark.parametrize("shape", [(0,), (1,), (3,), (2, 0), (2, 3)], ids=str)
def test_a_batch_gives_the_pictures_of_its_poses(pyramid, rng, shape):
    poses, camera = pyramid.rest.morph(cube=rng.random(shape)), mp.Camera(distance=4, target=(0, 0.5, 0))
    images = mp.render(pyramid, poses, size=SMALL, camera=camera)
    assert images.shape == mp.render(pyramid, poses, size=SMALL).shape == (*shape, 9, 12, 4)
    for index in np.ndindex(shape):
        assert np.array_equal(images[index], mp.render(pyramid, poses[index], size=SMALL, camera=camera))


@pytest.mark.parametrize(
    ("background", "expected"),
    [
        ("black", (0, 0, 0, 255)),
        ("SteelBlue", (70, 130, 180, 255)),
        ("#369", (51, 102, 153, 255)),
        ("#33669903", (51, 102, 153, 3)),
        ((0, 200, 40), (0, 200, 40, 255)),
        (np.array([1, 0.2, 0, 0.6]), (255, 51, 0, 153)),
        ((255, 255, 255, 0), (255, 255, 255, 0)),
        ("transparent", (0, 0, 0, 0)),
        (None, (0, 0, 0, 0)),
    ],
    ids=str,
)
def test_the_background_is_exact_both_beside_the_model_and_far_from_it(pyramid, background, expected):
    image = mp.render(pyramid, size=(300, 40), background=background)
    assert (image[0] == expected).all()
    assert image[20, 150, 3] == 255


def test_edges_on_a_clear_background_have_no_fringe():
    model = mp.Model.from_arrays(SQUARE, HALVES, color=(250, 120, 10))
    image = mp.render(model, model.rest.rotate(0, z=20), size=(64, 64), shading="unlit", background=None)
    assert set(image[..., 3].flat) == {0, 64, 128, 191, 255}
    assert abs(image[image[..., 3] > 0][:, :3] - np.array([250, 120, 10])).max() <= 3


@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize(
    ("vertices", "faces"),
    [
        (np.empty((0, 3)), []),
        (SQUARE, []),
        (SQUARE, [(0, 0, 0)]),
        (np.outer([0, 1, 2], [1, 0, 0]), [(0, 1, 2)]),
    ],
    ids=["empty", "no faces", "a point", "a line"],
)
def test_a_model_with_no_area_gives_the_background(vertices, faces, shading):
    assert (mp.render(mp.Model.from_arrays(vertices, faces), size=SMALL, shading=shading) == 255).all()


@pytest.mark.parametrize("scale", [0, 1e300])
def test_a_pose_that_collapses_or_overflows_gives_the_background(pyramid, scale):
    assert (
        mp.render(pyramid, pyramid.rest.replace(scale=scale * pyramid.rest.scale), size=SMALL) == 255
    ).all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"model": "fox.glb"}, TypeError, "morphpose.load"),
        ({"pose": (0, 0)}, TypeError, "expected a Pose"),
        ({"pose": mp.Pose(mp.Rig(["x"], [-1]))}, ValueError, "another rig"),
        ({"size": (0, 10)}, ValueError, "at least 1 by 1"),
        ({"size": (8193, 1)}, mp.LimitError, "8,192"),
        ({"size": (1, 10**30)}, mp.LimitError, "8,192"),
        ({"size": 512}, TypeError, r"\(width, height\)"),
        ({"size": (64.5, 48)}, TypeError, "two integers"),
        ({"size": (4, 4, 4)}, ValueError, "two integers"),
        ({"shading": "toon"}, ValueError, "'cel'"),
        ({"camera": (30, 20)}, TypeError, "must be a Camera"),
        ({"antialias": 4}, ValueError, "True or False"),
        ({"background": "whtie"}, ValueError, "must be a colour"),
        ({"background": (300, 0, 0)}, ValueError, "between 0 and 255"),
        ({"background": (255.0, 0.0, 0.0)}, ValueError, "floats to 1"),
        ({"background": [(0, 0, 0)] * 2}, ValueError, "background"),
        ({"backend": "opengl"}, ValueError, "'gl'"),
    ],
    ids=str,
)
def test_bad_arguments(pyramid, options, error, message):
    with pytest.raises(error, match=message):
        mp.render(**{"model": pyramid, "size": SMALL} | options)


def test_what_is_prepared_for_a_model_does_not_keep_it_alive(rng):
    model = soup(rng)
    mp.render(model, size=SMALL)
    watch = weakref.ref(model)
    del model
    gc.collect()
    assert watch() is None


def test_a_model_that_has_been_drawn_can_be_pickled():
    model = mp.samples.character()
    image = mp.render(model, size=SMALL)
    assert np.array_equal(mp.render(pickle.loads(pickle.dumps(model)), size=SMALL), image)


def test_one_frame_leaves_no_trace_in_the_next(rng):
    first, second = (soup(rng, 200, alpha_modes=("opaque", "cutout", "blend")) for _ in range(2))
    before, _, after = (
        mp.render(m, size=(150, 90), camera=FRONT, shading="cel") for m in (first, second, first)
    )
    assert np.array_equal(before, after)


@pytest.mark.linux
@pytest.mark.parametrize("alpha", [255, 100], ids=["opaque", "blended"])
def test_ctrl_c_stops_a_frame_that_would_take_an_hour(alpha):
    script = f"""
        import signal, numpy as np, morphpose as mp
        model = mp.Model.from_arrays(np.eye(3), [(0, 1, 2)] * 200_000, color=(9, 9, 9, {alpha}))
        mp.render(model, size=(1, 1))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            mp.render(model, size=(4000, 4000), camera=mp.Camera(distance=0.1))
        except KeyboardInterrupt:
            print("stopped")
    """
    assert python(script, timeout=120).stdout == "stopped\n"
