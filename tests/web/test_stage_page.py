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


def test_values_and_marks_match_the_renderer_as_time_goes(visit):
    post = box((-0.3, 0, -0.3), (0.3, 2, 0.3))
    heights = post.vertices()[:, 1]
    actors = [
        mp.Actor(post, mp.Clip.from_keys([post.rest] * 2, [5, 7]), values=lambda t: heights * (t - 5)),
        mp.Actor(post, offset=(1, 0, 0), values=np.where(heights > 1, np.nan, 3)),
    ]
    stage = mp.Stage(actors, marks=mp.Marks(lambda t: [(x, 1, 1) for x in range(int(2 * t))], size=0.4))
    page = visit(stage, device={"viewport": {"width": 400, "height": 300}})
    assert page.page.locator(".color-bar span").all_inner_texts() == ["0", "1", "2", "3", "4"]
    page.page.add_style_tag(content=".color-bars { display: none }")
    for time in (0.5, 1.5):
        page.slide("Time", time)
        picture = page.picture()
        options = {"size": picture.shape[1::-1], "camera": camera_of(page), "background": BACKGROUND}
        right, wrong = stage.render([time, 2 - time], **options)[..., :330, :]
        assert decibels(picture[:, :330], right) > 33 > 25 > decibels(picture[:, :330], wrong)


def test_a_models_page_takes_a_floor_bones_a_shading_a_background_and_a_camera(visit):
    panda, walk = mp.samples.character(), mp.samples.walk()
    options = {"ground": True, "skeleton": True, "shading": "clay", "background": "#203040"}
    options["camera"] = mp.Camera(70, 15, 300, (0, 0, 50))
    device = {"viewport": {"width": 400, "height": 300}}
    page = visit(panda, clips={"run": mp.samples.run(), "walk": walk}, device=device, **options)
    page.choose("Motion", "walk")
    page.slide("Time", 0.3)
    picture = page.picture()
    assert decibels(picture, mp.render(panda, walk(0.3), size=picture.shape[1::-1], **options)) > 30


def test_sliders_never_take_the_figure_out_of_the_picture(visit):
    fish = mp.load(mp.samples.path("fish.dae"), targets={"curl": mp.samples.path("fish_curl.dae")})
    page = visit(fish.replace(morphing="gradient"), background="white")
    first = page.spied("view")
    for weight in (0.25, 0.6, -1, 2):
        page.slide("curl", weight)
        picture = page.picture()
        assert (picture[[0, -2]] == 255).all()
        assert (picture[:, [0, -2]] == 255).all()
        assert not 0 < weight < 1 or (page.spied("view") == first).all()
