"""A page in an article, on a small screen, and under the keyboard."""

from itertools import combinations

import numpy as np
import pytest

import morphpose as mp
from morphpose._spaces.projection import PadProjection
from tests.web.browsing import PHONE, SPY, TWO_FRAMES, screenshot, touch
from tests.web.lab import eventually
from tests.web.spaces import bumpy, random_space
from tests.web.test_page import assert_shows

pytestmark = pytest.mark.unsanitized

ARTICLE = """<!DOCTYPE html><meta name="viewport" content="width=device-width"><body style="margin: 0">
<a href="#">Top</a><div style="height: 1500px"></div>
<iframe src="page.html" style="display: block; width: 100%; height: 400px; border: 0"></iframe>
<div style="height: 3000px"></div>
<script>onscroll = onscrollend = ({type}) => (window.isAtRest = type === "scrollend")</script>"""


@pytest.fixture
def article(browser, tmp_path):
    pages = []

    def open_article(**device):
        mp.export(mp.samples.dance(), tmp_path / "page.html")
        (tmp_path / "article.html").write_text(ARTICLE)
        pages.append(page := browser.new_page(**device))
        page.add_init_script(SPY)
        page.goto((tmp_path / "article.html").as_uri())
        page.frame_locator("iframe").locator("main").wait_for()
        return page, page.frames[1]

    yield open_article
    for page in pages:
        page.close()


def scroll_to_the_embed(page, frame):
    page.evaluate("scrollTo(0, 1500)")
    frame.wait_for_selector("canvas[aria-busy=false]")
    return seen(frame)


def seen(frame, what="view"):
    return frame.evaluate(f"{TWO_FRAMES}.then(() => [...spied.{what}])")


def test_the_wheel_scrolls_the_article_until_the_figure_is_clicked(article):
    page, frame = article(viewport={"width": 640, "height": 420})
    first = scroll_to_the_embed(page, frame)
    page.mouse.move(300, 200)
    for _ in range(10):
        page.mouse.wheel(0, 6)  # as a trackpad does
    eventually(lambda: page.evaluate("scrollY") == 1560)
    assert seen(frame) == first
    page.mouse.click(340, 170)  # away from the wheel gesture, to end it: it is locked to the article
    top = page.evaluate("scrollY")
    page.mouse.wheel(0, 100)
    eventually(lambda: seen(frame) != first)
    assert page.evaluate("scrollY") == top


@pytest.mark.emulated
def test_a_swipe_scrolls_the_article_until_the_figure_is_tapped(article):
    page, frame = article(**PHONE)
    scroll_to_the_embed(page, frame)
    pose = seen(frame, "pose")
    touch(page, *([(180, y)] for y in (300, 280, 260, 240, 240, 240, 240, 240, 240)))
    eventually(lambda: page.evaluate("scrollY") > 1520)
    assert seen(frame, "pose") == pose
    eventually(lambda: page.evaluate("isAtRest"))
    scroll_to_the_embed(page, frame)
    touch(page, [(180, 200)])
    frame.wait_for_selector("main:not(.passive)")
    touch(page, *([(180, y)] for y in (300, 250, 100)))
    assert seen(frame, "pose") != pose
    assert page.evaluate("scrollY") == 1500


@pytest.mark.emulated
@pytest.mark.parametrize("leaving", ["pointer", "escape", "scrolling"])
def test_after_a_click_the_keyboard_goes_back_to_the_article(article, leaving):
    page, frame = article(viewport={"width": 640, "height": 600})
    scroll_to_the_embed(page, frame)
    page.mouse.click(340, 170)
    pose = seen(frame, "pose")
    page.keyboard.press("ArrowDown")
    assert (seen(frame, "pose") != pose, page.evaluate("scrollY")) == (True, 1500)
    if leaving == "pointer":
        page.mouse.move(340, 550, steps=3)
    elif leaving == "escape":
        page.keyboard.press("Escape")
    else:
        frame.get_by_label("Shading").focus()
        page.evaluate("scrollTo(0, 2200)")
    frame.wait_for_selector("main.passive")
    for key in ("ArrowDown", "Space", "PageDown"):
        before = page.evaluate("[scrollY, (isAtRest = false)][0]")
        page.keyboard.press(key)
        page.wait_for_function("(before) => isAtRest && scrollY > before", arg=before, timeout=20_000)


def test_on_a_page_by_itself_the_arrows_need_no_click(visit):
    page = visit(mp.samples.dance())
    first = page.spied("pose")
    page.page.keyboard.press("ArrowUp")
    assert (page.spied("pose") != first).any()


@pytest.mark.emulated
def test_the_button_plays_and_pauses_a_blend_of_clips(visit):
    model = bumpy(1)
    space = mp.PoseSpace(model)
    for site in (0, 1):
        space.add(site, mp.Clip.from_keys(model.rest.morph({0: [0, 1 + site, 0]}), [0, 4, 8]))
    page = visit(space, device={"viewport": {"width": 640, "height": 420}, "reduced_motion": "reduce"})
    first = page.spied("pose")
    assert (page.spied("pose") == first).all()
    page.page.get_by_label("Play").click()
    eventually(lambda: (page.spied("pose") != first).any())
    page.page.get_by_label("Pause").click()
    assert (page.spied("pose") == page.spied("pose")).all()
    assert page.page.get_by_label("Motion").input_value() == "Blend the keys"


@pytest.mark.emulated
def test_on_a_phone_the_hint_and_reset_stay_in_view_and_a_double_tap_resets_the_camera(visit):
    model = bumpy(53)
    page = visit(model, clips={"still": mp.Clip.from_keys([model.rest] * 2, [0, 9])}, device=PHONE)
    assert "Double-tap" in page.page.locator(".hint:visible").inner_text()
    page.slide("Time", 0)
    page.page.get_by_label(model.rig.morph_names[-1], exact=True).press("Home")
    side, reset = (
        each.bounding_box()
        for each in (page.page.locator("aside"), page.page.get_by_text("Reset", exact=True))
    )
    assert side["y"] <= reset["y"] < side["y"] + 30
    first = page.spied("view")
    touch(page.page, [(100, 100)], [(140, 100)], [(200, 120)])
    assert (page.spied("view") != first).any()
    session = page.page.context.new_cdp_session(page.page)
    for step, points in enumerate([[{"x": 150, "y": 150}], []] * 2):
        event = {"type": "touchStart" if points else "touchEnd", "touchPoints": points}
        session.send("Input.dispatchTouchEvent", event | {"timestamp": 4e9 + step / 20})
    assert (page.spied("view") == first).all()


def test_tab_brings_the_figure_into_view(article):
    page, frame = article(viewport={"width": 640, "height": 420})
    page.get_by_text("Top").focus()
    for _ in range(2):  # Firefox stops at the frame itself
        if not frame.evaluate("document.activeElement.matches('main')"):
            page.keyboard.press("Tab")
    eventually(lambda: 1450 < page.evaluate("scrollY") < 1560)
    assert frame.evaluate("document.activeElement.matches('main')")


def test_the_keyboard_blends_steps_orbits_and_zooms(visit, rng):
    space = random_space(rng)
    page = visit(space)
    keys, first, pad = page.page.keyboard, page.spied("view"), PadProjection(space.sites)
    page.stage.focus()
    keys.press("]")
    assert_shows(page, space.model, space.poses[1], 1e-5)
    assert page.page.get_by_role("status").inner_text() == "key 1"
    for _ in range(3):
        keys.press("ArrowDown")
    assert_shows(
        page, space.model, space(pad.from_square(pad.to_square(space.sites[1:2]) - (0, 0.15))[0]), 0.03
    )
    for key in ("Shift+ArrowLeft", "+"):
        page.stage.focus()
        keys.press(key)
        assert (page.spied("view") != first).any()
        page.page.get_by_label("Shading").press("f")
        assert (page.spied("view") == first).all()
    assert page.page.get_by_label("Shading").input_value() == "smooth"


def test_labels_differ_and_never_overlap_and_the_aimed_one_is_whole(visit, rng):
    space = mp.PoseSpace(bumpy(1))
    for index, site in enumerate(rng.uniform(-1, 1, (30, 2))):
        space.add(
            site, space.model.rest, f"{'AB'[index % 2]}_a_long_performance_take_{index:02}_final_version"
        )
    page = visit(space, device={"viewport": {"width": 360, "height": 640}})
    markers = [page.marker(name) for name in space.names]
    for name in space.names[:6]:
        page.page.mouse.move(*page.marker(name))
        page.picture()
        tags = page.page.locator(".tag:visible")
        texts, boxes = (
            tags.all_inner_texts(),
            tags.evaluate_all("(all) => all.map((tag) => tag.getBoundingClientRect().toJSON())"),
        )
        assert name in texts
        assert len(set(texts)) == len(texts) > 10
        assert all(0 <= box["left"] < box["right"] <= 361 for box in boxes)
        for x, y in markers:
            assert not any(box["left"] < x < box["right"] and box["top"] < y < box["bottom"] for box in boxes)
        for a, b in combinations(boxes, 2):
            assert (
                max(
                    a["left"] - b["right"],
                    b["left"] - a["right"],
                    a["top"] - b["bottom"],
                    b["top"] - a["bottom"],
                )
                > -1
            )


def test_the_markers_answer_the_pointer_while_a_take_is_paused(visit):
    space = mp.samples.dance()
    page = visit(space)
    page.page.get_by_label("Play").click()
    page.page.get_by_label("Pause").click()
    page.page.mouse.move(*page.marker("left"))
    assert_shows(page, space.model, space.poses[space.names.index("left")], 1e-4)


@pytest.mark.parametrize("size", [(358, 300), (300, 150)])
def test_in_a_small_frame_the_face_has_the_room(visit, corpus, size):
    model = mp.load(corpus / "characters/face/face.glb")
    page = visit(model, clips=[], device={"viewport": {"width": size[0], "height": size[1]}})
    box = page.stage.bounding_box()
    assert (box["width"], box["height"] > size[1] - 36) == (size[0], True)
    page.page.get_by_role("button", name="Morphs").click()
    name = next(name for name in model.rig.morph_groups if "jawOpen" in name)
    page.page.get_by_label(name, exact=True).press("End")
    assert_shows(page, model, model.rest.morph({name: 2}), 1e-5)


@pytest.mark.emulated
def test_a_swipe_scrolls_the_morphs_and_a_drag_along_one_sets_it(visit):
    model = bumpy(30)
    page = visit(model, device=PHONE)
    box = page.page.get_by_label(model.rig.morph_names[2], exact=True).bounding_box()
    x, y = box["x"] + box["width"], box["y"] + box["height"] / 2
    touch(page.page, [(x - 60, y)], [(x - 40, y)], [(x - 20, y)], [(x + 5, y)])
    assert_shows(page, model, model.rest.morph({2: 2}), 1e-6)
    touch(page.page, *([(x - 70, y - 15 * step)] for step in range(6)))
    assert page.page.locator("aside").evaluate("(list) => list.scrollTop") > 20
    assert_shows(page, model, model.rest.morph({2: 2}), 1e-6)


@pytest.mark.emulated
def test_it_honours_dark_mode_forced_colours_and_reduced_motion(visit):
    fish, clips, small = (
        mp.samples.fish(),
        {"swim": mp.samples.swim()},
        {"viewport": {"width": 640, "height": 420}},
    )
    page = visit(fish, clips=clips, device={**small, "color_scheme": "dark", "reduced_motion": "reduce"})
    assert np.median(screenshot(page.page)) < 60
    assert (page.spied("pose") == page.spied("pose")).all()
    page.page.emulate_media(forced_colors="active")
    assert np.ptp(screenshot(page.page.get_by_label("Play"))[8:-8, 8:-8]) > 150


@pytest.mark.parametrize("scheme", ["heightfield", "inverse-square"])
def test_with_many_keys_the_poses_are_sampled(visit, rng, scheme):
    dance = mp.samples.dance()
    space = mp.PoseSpace(dance.model, scheme)
    for point in rng.uniform(-1, 1, (100, 2)):
        space.add(point, dance(point))
    page, pad = visit(space), PadProjection(space.sites)
    page.stage.focus()
    page.page.keyboard.press("]")
    assert_shows(page, space.model, space.poses[1], 1e-4)
    markers = np.array([page.pixel(place) for place in pad.to_square(space.sites)])
    for place in rng.uniform(-0.8, 0.8, (12, 2)):
        if np.hypot(*(markers - page.pixel(place)).T).min() > 12:
            page.page.mouse.move(*page.pixel(place))
            assert_shows(page, space.model, space(pad.from_square(place[None])[0]), 0.4)  # of 110 cm


def test_axes_with_unlike_units_fill_the_canvas(visit):
    space = mp.PoseSpace(bumpy(1))
    for x, y in np.ndindex(3, 3):
        space.add((90 * x - 90, (0, 1, 3)[y]), space.model.rest)
    page = visit(space)
    assert (np.ptp([page.marker(name) for name in space.names], axis=0) > (320, 280)).all()
