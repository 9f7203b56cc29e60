import pickle

import numpy as np
import pytest

import morphpose as mp
from tests.rendering.scenes import FRONT, box

POST = box((-0.1, -0.5, -0.1), (0.1, 0.5, 0.1))
WAIT = mp.Actor(POST, mp.Clip.from_keys([POST.rest] * 2, [0, 2]), color="blue")
FLAT = {"size": (200, 200), "camera": mp.Camera(0, 0, 100, (0, 0, 0), fov=1.1459), "shading": "unlit"}


def reds(picture):
    """The (x, y) of each red pixel, for a camera that sees from −1 to 1."""
    rows, columns = np.nonzero((picture[..., 0] > 200) & (picture[..., 1] < 128))
    return np.column_stack([columns + 0.5 - 100, 100 - rows - 0.5]) / 100


def staged(points, **options):
    return mp.Stage(WAIT, ground=False, marks=mp.Marks(points, color="red", **options))


def test_a_dot_has_its_place_and_its_width():
    found = reds(staged([(0.5, -0.3, 0), (np.nan, 0, 0)], size=0.3).render(**FLAT))
    np.testing.assert_allclose(found.mean(axis=0), (0.5, -0.3), atol=0.005)
    np.testing.assert_allclose(np.ptp(found, axis=0), 0.3, atol=0.02)


@pytest.mark.parametrize("moves", [False, True])
def test_a_line_is_hidden_behind_a_figure_and_broken_by_nan(moves):
    points = [(-0.8, 0, -1), (0.8, 0, -1), (np.nan,) * 3, (0.8, 0.3, 1), (0.8, 0.3, 0.5), (-0.8, 0.3, 1)]
    x, y = reds(staged((lambda _: points) if moves else points, size=0.06, line=True).render(**FLAT)).T
    assert np.minimum(abs(y), abs(y - 0.3)).max() < 0.035
    assert abs(x[y < 0.1]).min() > 0.09
    assert abs(x[y > 0.1]).min() < 0.01
    assert np.ptp(x) == pytest.approx(1.66, abs=0.03)


def test_marks_cast_shadows_and_do_not_move_the_floor():
    post = mp.Actor(box((0, 0, 0), (0.1, 1, 0.1)))
    options = {"size": (160, 120), "camera": mp.Camera(0, 60, 4, (0, 0, 0)), "background": "transparent"}
    bare, buried, marked = (
        mp.Stage(post, marks=[mp.Marks([(-0.8, y, 0)], size=0.3) for y in heights]).render(**options)
        for heights in ([], [-3], [0.6])
    )
    assert (buried == bare).all()
    assert ((marked[..., :3].max(axis=2) < 10) & (marked[..., 3] > 60) & (bare[..., 3] == 0)).sum() > 50


def trail(t):
    return [(0.3 + step / 10, t / 4, 0) for step in range(int(2 * t))]


def test_a_function_may_give_any_number_of_points_and_they_export(tmp_path):
    stage = staged(trail, size=0.06)
    exported = mp.load(mp.export(pickle.loads(pickle.dumps(stage)), tmp_path / "marks.glb"))
    for t in (0, 0.5, 1.5, 2, 3):
        picture = stage.render(t, **FLAT)
        assert len(reds(picture)) == pytest.approx(27 * int(2 * t), rel=0.2)
        if t <= stage.duration:
            assert (reds(mp.render(exported, exported.clips["stage"](t), **FLAT)) == reds(picture)).all()


def test_hidden_marks_and_a_followed_figures_path_do_not_widen_the_picture():
    far = mp.Actor(POST, offset=(50, 0, 0), label="post")
    options = {"size": (80, 60), "ground": False}
    assert (mp.Stage(far, marks=mp.Marks(trail)).render(**options) == mp.Stage(far).render(**options)).all()
    options["camera"], path = mp.Camera(follow="post"), mp.Marks([(0, 9, 0), (99, 9, 0)], line=True)
    assert (mp.Stage(far, marks=path).render(**options) == mp.Stage(far).render(**options)).all()


def test_to_stage_puts_a_mark_on_a_models_vertex():
    panda = mp.samples.character()
    actor, top = (
        mp.Actor(panda, offset=(0.2, -0.6, 0), color="blue"),
        max(panda.vertices(), key=lambda v: v[2]),
    )
    stage = mp.Stage(actor, ground=False, marks=mp.Marks(actor.to_stage(top), color="red", size=0.02))
    picture = stage.render(**FLAT)
    assert reds(picture)[:, 1].max() == pytest.approx(
        1 - np.argwhere(picture[..., 1] < 99)[0, 0] / 100, abs=0.01
    )
    assert reds(picture)[:, 0].mean() == pytest.approx(0.2 + top[0] / 100, abs=0.01)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: mp.Marks([(1, 2)]), ValueError, r"shape \(N, 3\)"),
        (lambda: mp.Marks([(np.inf, 0, 0)]), ValueError, "finite, or NaN"),
        (lambda: mp.Marks(np.zeros((20_001, 3))), mp.LimitError, "20,000"),
        (lambda: mp.Marks([], size=0), ValueError, "size"),
        (lambda: mp.Stage(WAIT, marks=np.zeros((2, 3))), TypeError, r"Marks\(points\)"),
        (lambda: staged(lambda _: "here").render(camera=FRONT), TypeError, "real numbers"),
    ],
)
def test_errors(make, error, message):
    with pytest.raises(error, match=message):
        make()
