"""An exported stage in a real browser."""

import numpy as np
import pytest

import morphpose as mp
from morphpose._editor.shapes import BACKGROUND
from morphpose._rendering.settings import SHADINGS
from tests.rendering.scenes import box, crowd
from tests.web.browsing import decibels, drag

pytestmark = pytest.mark.unsanitized


def camera_of(page):
    """The page's camera, recovered from the view matrix that its shaders receive."""
    matrix = page.spied("view").reshape(4, 4)
    eye, target = (np.linalg.solve(matrix, (0, 0, z, 1))[:3] for z in (0, -1))
    return mp.Camera.look_at(eye, target)


def test_it_matches_the_renderer_in_each_shading_and_from_another_side(visit, rng):
    stage = crowd(rng)
    page = visit(stage, device={"viewport": {"width": 400, "height": 300}})
    page.slide("Time", 0.5)
    drag(page.page, (300, 200), (150, 215))
    for shading in SHADINGS:
        page.choose("Shading", shading)
        picture = page.picture()
        options = {
            "size": picture.shape[1::-1],
            "camera": camera_of(page),
            "shading": shading,
            "background": BACKGROUND,
        }
        match = decibels(picture, stage.render(0.5, **options))
        assert match > 35
        assert decibels(picture, stage.render(0.5, ground=False, **options)) < match - 5


def test_labels_are_text_and_keep_over_their_figures(visit):
    post = box((-0.2, 0, -0.2), (0.2, 2, 0.2))
    walk = mp.Clip(lambda t: post.rest.translate("root", x=3 * t), 0, 1)
    names = ["<img src=x onerror=alert(1)>", "идти"]
    page = visit(
        mp.Stage(
            [mp.Actor(post, label=names[0]), mp.Actor(post, walk, label=names[1], color="red")], ground=False
        )
    )
    tags = page.page.locator(".figure")
    assert tags.all_text_contents() == names
    page.slide("Time", 0)
    page.picture()
    still, walking = (tag.bounding_box() for tag in tags.all())
    assert abs(still["y"] - walking["y"]) >= still["height"]
    page.slide("Time", 1)
    picture = page.picture().astype(int)
    walking, reds = tags.nth(1).bounding_box(), np.argwhere(picture[..., 0] - picture[..., 1] > 100)
    assert walking["x"] + walking["width"] / 2 == pytest.approx(np.median(reds[:, 1]), abs=15)


def test_a_page_follows_as_a_video_does(visit):
    model = box((-0.2, 0, -0.2), (0.2, 2, 0.2))
    space = mp.PoseSpace(model)
    space.camera = mp.Camera(distance=8, follow="root")
    page = visit(space, clips={"walk": mp.Clip(lambda t: model.rest.translate("root", x=3 * t), 0, 4)})
    page.slide("Time", 2.5)
    np.testing.assert_allclose(camera_of(page).target, (7.5, 0, 0), atol=1e-3)
