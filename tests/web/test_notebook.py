"""The widget in a real JupyterLab."""

import base64
import json
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import morphpose as mp
from tests.web.browsing import TWO_FRAMES, decibels, drag, screenshot, touch
from tests.web.lab import Notebook, eventually, jupyterlab

pytestmark = pytest.mark.unsanitized

PRELUDE = """
import os, time
import morphpose as mp
from morphpose._rendering.gpu import pose_numbers
from tests.editor.driving import FRONT, arm_model, give_another_rig, three_keys
"""
# A scheme written in a cell. It stalls the kernel for as long as there is a file named "stall".
STALLING = """
def stalling(sites):
    def weigh(points):
        while os.path.exists("stall"):
            time.sleep(0.01)
        return mp.schemes.get("nearest")(sites)(points)
    return weigh
"""


@pytest.fixture(scope="module")
def notebook(browser, tmp_path_factory, pytestconfig):
    pytest.importorskip("anywidget")
    pytest.importorskip("jupyterlab")
    folder = tmp_path_factory.mktemp("lab")
    with jupyterlab(folder) as server:
        page = browser.new_page(viewport={"width": 1000, "height": 800}, has_touch=True)
        opened = Notebook(page, server, folder)
        opened.python(after=f"import sys; sys.path.append({str(pytestconfig.rootpath)!r})\n{PRELUDE}")
        yield opened
        opened.client.stop_channels()
        page.close()


@pytest.fixture(autouse=True)
def no_earlier_work(notebook):
    """The tests share a kernel, and an offer of another test's keys would cover some of the pad."""
    notebook.python(after="from morphpose._web import edited_spaces; edited_spaces._work_by_space.clear()")


def await_pose(notebook, pose):
    expected = notebook.python(f"pose_numbers(space.model._surface, {pose}).tolist()")
    eventually(lambda: np.allclose(notebook.pose_table()[: len(expected)], expected, atol=1e-5))


def test_place_a_key_pose_it_record_and_read_it_in_python(notebook):
    notebook.show(
        "editor = mp.widget(arm_model(), size=(600, 400))\nspace = editor.space\nspace.camera = FRONT\neditor"
    )
    page, at = notebook.page, notebook.pixel
    for point in ((-0.5, -0.5), (0.5, -0.5)):
        page.mouse.move(*at(point))
        page.keyboard.press("p")
        page.mouse.click(*at(point))
    unit = 1 / (16 * np.tan(np.radians(15)))  # of the world, on the pad
    page.mouse.click(*at((1.5 * unit, 0)), button="right")
    drag(
        page,
        *(at((unit + 0.6 * np.cos(angle), 0.6 * np.sin(angle))) for angle in np.radians([90, 110, 150])),
    )
    page.keyboard.press("v")  # which closes the side panel, as that may reach to the first key
    notebook.editor.get_by_label("Z angle").wait_for(state="detached")
    page.mouse.move(*at((-0.5, -0.5)))
    page.keyboard.press("r")
    notebook.skip(0.2)
    page.mouse.move(*at((0.5, -0.5)), steps=5)
    notebook.skip(0.2)
    page.keyboard.press("Space")

    eventually(lambda: notebook.python("list(space.takes)"))
    np.testing.assert_allclose(
        notebook.python("space.sites.tolist()"), [(-0.5, -0.5), (0.5, -0.5)], atol=0.01
    )
    np.testing.assert_allclose(
        notebook.python("space.poses[1].rotation[1].tolist()"), (0, 0, 0.5, 0.866), atol=0.01
    )
    ends = notebook.python("space.takes['take'].points[[0, -1]].tolist()")
    np.testing.assert_allclose(ends, [(-0.5, -0.5), (0.5, -0.5)], atol=0.01)
    seen = set()
    eventually(lambda: seen.add(notebook.pose_table().tobytes()) or len(seen) > 3)  # it plays by itself
    cells = "[...jupyterapp.shell.currentWidget.model.cells].map((cell) => cell.type)"
    assert page.evaluate(cells) == ["code"]  # to JupyterLab, R and V would convert and paste a cell


def test_edits_in_python_show_and_can_be_undone(notebook):
    notebook.show("space = three_keys()\nmp.widget(space, size=(500, 400))")
    notebook.page.mouse.move(*notebook.pixel((0.25, 0.25)))
    await_pose(notebook, "space((0.25, 0.25))")
    notebook.python(
        after="before = space((0.25, 0.25)); space.add((0.25, 0.25), before.rotate('arm', z=-80))"
    )
    await_pose(notebook, "before.rotate('arm', z=-80)")
    notebook.editor.press("Control+z")
    await_pose(notebook, "before")
    assert notebook.python("len(space)") == 3

    notebook.python(after="[space.remove(0) for _ in range(3)]; space.add((0, 0, 0, 0), before)")
    notebook.editor.get_by_text("Press P, then click to place a second").wait_for()


def test_a_slow_kernel_drops_stale_moves_but_keeps_a_takes_path_and_timing(notebook):
    notebook.show(f"{STALLING}\nspace = three_keys(stalling)\nmp.widget(space, size=(500, 400))")
    page, at, stall = notebook.page, notebook.pixel, notebook.path.with_name("stall")
    page.mouse.move(*at((-0.5, -0.5)))
    await_pose(notebook, "space.poses[0]")

    stall.touch()
    page.evaluate("sent.length = 0")
    for x in np.linspace(-0.5, 0.5, 21):
        page.mouse.move(*at((x, -0.5)))
    stall.unlink()
    await_pose(notebook, "space.poses[1]")
    assert 1 <= page.evaluate("sent.join()").count('"kind":"move"') <= 5

    stall.touch()
    page.mouse.move(*at((0, 0)))
    notebook.editor.get_by_text("Waiting for the kernel").wait_for()
    clock = "performance.now() / 1000"
    earliest = page.evaluate(clock)
    page.keyboard.press("r")
    for point in ((0.25, 0), (0.25, -0.25), (0, 0.25)):
        page.mouse.move(*at(point))
        notebook.skip(0.3)
    page.keyboard.press("v")
    longest = page.evaluate(clock) - earliest
    notebook.skip(0.5)
    stall.unlink()

    eventually(lambda: notebook.python("list(space.takes)"))
    assert 0.85 < notebook.python("float(space.takes['take'].times[-1])") <= longest + 0.01
    points = np.array(notebook.python("space.takes['take'].points.tolist()"))
    assert (abs(points - (0.25, -0.25)).max(axis=1) < 0.01).sum() >= 4


@pytest.mark.emulated
def test_a_finger_blends_and_taps(notebook):
    notebook.show("space = three_keys()\nmp.widget(space, size=(500, 400))")
    at = notebook.pixel
    touch(notebook.page, [at((0.7, 0.3))], [at((0.5, 0.1))], [at((0.25, -0.25))])
    await_pose(notebook, "space((0.25, -0.25))")
    assert notebook.python("space.camera == FRONT")
    touch(notebook.page, [at((0, 0.5))])
    notebook.editor.press("Delete")
    eventually(lambda: notebook.python("space.names") == ("idle", "wave"))


PANDA = """
editor = mp.widget(mp.samples.character(), size=(500, 400))
editor.space.camera = mp.Camera(azimuth=20, elevation=10, distance=260, target=(0, 0, 55))
"""
BENT = """
from tests.test_nonlinear_job import twisting
source = twisting()
space = mp.PoseSpace(source.model)
space.add((0.9, -0.9), source((0.6, 0.4)))
space.camera = mp.Camera(azimuth=20, elevation=40, distance=2, target=(0.4, 0, 0))
editor = mp.widget(space, size=(500, 400))
"""


@pytest.mark.parametrize("cell", [PANDA, BENT], ids=["panda", "bent"])
def test_looks_like_the_picture_that_a_saved_notebook_keeps(notebook, cell):
    notebook.show(f"{cell}editor")
    notebook.command("docmanager:save")
    output, _ = json.loads(notebook.path.read_text("utf-8"))["cells"][0]["outputs"]
    saved = np.asarray(Image.open(BytesIO(base64.b64decode(output["data"]["image/png"]))))
    notebook.page.evaluate(TWO_FRAMES)
    middle = slice(40, 350), slice(10, 490)  # between the toolbar and the help
    assert saved[middle].std() > 30
    left, top = (int(notebook.editor.bounding_box()[axis] + 0.5) for axis in "xy")  # as a canvas is placed
    assert decibels(screenshot(notebook.page)[top:, left:][middle], saved[middle]) > 30


def test_one_widget_shown_twice_and_after_a_reload(notebook):
    notebook.show("space = three_keys()\neditor = mp.widget(space, size=(300, 240))\ndisplay(editor, editor)")
    first, second = (notebook.page.locator(".morphpose-widget").nth(index) for index in (0, 1))
    second.locator("canvas[aria-busy=false]").wait_for()
    before = screenshot(second)
    first.click(position={"x": 150, "y": 60})
    first.press("Delete")
    eventually(lambda: (screenshot(second) != before).any())
    assert notebook.python("space.names") == ("idle", "wave")

    notebook.command("docmanager:save")
    notebook.page.reload()
    second.locator("canvas[aria-busy=false]").wait_for()


def test_the_picture_follows_a_change_of_rig_and_its_undo(notebook):
    def is_green():
        red, green, _ = screenshot(notebook.editor)[250, 250].tolist()
        return green > red + 80

    notebook.show("space = three_keys()\nmp.widget(space, size=(500, 400))")
    assert not is_green()
    notebook.python(after="give_another_rig(space)")
    eventually(is_green)
    assert notebook.editor.locator("canvas.morphpose-model").count() == 1
    notebook.editor.focus()
    notebook.page.keyboard.press("Control+z")
    eventually(lambda: not is_green())


@pytest.mark.emulated
def test_the_controls_are_real_and_take_typing_and_scrolling(notebook):
    notebook.show("space = mp.PoseSpace(arm_model(morphs=[f'<b>{n}' for n in range(40)]))\nmp.widget(space)")
    page, editor = notebook.page, notebook.editor
    editor.get_by_role("button", name="Pose", exact=True).click()
    page.mouse.click(*notebook.pixel((-1, 0)))
    editor.get_by_label("Z angle").fill("90")
    page.keyboard.press("Enter")
    box = editor.get_by_role("slider", name="<b>4", exact=True).bounding_box()
    touch(page, *([(box["x"] + box["width"] - 9, box["y"] + 9 - 25 * step)] for step in range(5)))
    assert editor.get_by_role("group", name="morphs").evaluate("(list) => list.scrollTop") > 30
    editor.get_by_label("Search the morphs").press_sequentially("39")
    editor.get_by_role("slider", name="<b>3", exact=True).wait_for(state="detached")
    editor.get_by_role("slider", name="<b>39").press("End")
    await_pose(notebook, "space.model.rest.rotate('body', z=90).morph({39: 1.5})")

    editor.get_by_role("button", name="key.0").click()
    editor.get_by_label("Name", exact=True).fill("")
    page.keyboard.type("pvr x")
    page.keyboard.press("Enter")
    eventually(lambda: notebook.python("space.names") == ("pvr x",))


def test_a_new_name_is_kept_on_clicking_away_and_by_saving(notebook):
    notebook.show(
        "space = three_keys()  # to rename\nmp.widget(space, size=(500, 400), project='named.json')"
    )
    page = notebook.page
    leaving = {
        "dropped": lambda: page.keyboard.press("Escape"),
        "clicked": lambda: page.mouse.click(*notebook.pixel((-1, 0.5))),
        "saved": lambda: page.keyboard.press("Control+s"),
    }
    for (name, leave), site in zip(leaving.items(), [(-0.5, -0.5), (0.5, -0.5), (0, 0.5)], strict=True):
        page.mouse.click(*notebook.pixel(site), button="right")
        (field := notebook.editor.get_by_label("Name", exact=True)).click()
        page.keyboard.press("Control+a")
        page.keyboard.type(name)
        leave()
        field.wait_for(state="detached")
    notebook.editor.get_by_text("Saved").wait_for()
    assert mp.load_project(notebook.path.with_name("named.json")).names == ("idle", "clicked", "saved")
    eventually(lambda: "# to rename" in notebook.path.read_text("utf-8"))


def place_a_key(notebook, point):
    notebook.editor.get_by_role("button", name="Pose", exact=True).click()
    notebook.page.mouse.click(*notebook.pixel(point))


def reload(notebook):
    notebook.page.reload()
    notebook.editor.locator("canvas[aria-busy=false]").wait_for()
    notebook.page.wait_for_selector("#jupyterlab-splash", state="detached")
    notebook.editor.scroll_into_view_if_needed()


def test_running_the_cell_again_offers_the_work_and_the_saved_widget_is_out_of_date(notebook):
    code = "w = mp.widget(arm_model(morphs=['again']), size=(500, 400))\nw"
    notebook.show(code)
    place_a_key(notebook, (-1, 0))
    eventually(lambda: notebook.python("len(w.space)") == 1)
    notebook.command("docmanager:save")
    notebook.show(code)
    notebook.editor.get_by_role("button", name="Bring them here").click()
    eventually(lambda: notebook.python("len(w.space)") == 1)
    notebook.page.once("dialog", lambda dialog: dialog.accept())
    notebook.page.reload()
    notebook.editor.get_by_text("out of date").wait_for()


def test_history_is_the_spaces_and_each_cell_is_a_step(notebook):
    notebook.show("space = three_keys()\nmp.widget(space, size=(500, 400))")
    notebook.command("docmanager:save")
    notebook.editor.evaluate("(editor) => (editor.style.display = 'none')")
    for name in ("fat", "wave"):
        notebook.python(after=f"space.remove({name!r})")
    reload(notebook)
    for names in (("idle", "wave"), ("idle", "wave", "fat")):
        notebook.editor.press("Control+z")
        eventually(lambda names=names: notebook.python("space.names") == names)


def test_a_reload_in_any_mode_loses_nothing(notebook):
    notebook.show("space = three_keys()\nw = mp.widget(space, size=(500, 400))\nw")
    notebook.command("docmanager:save")
    page, at = notebook.page, notebook.pixel
    for key, hint in (("p", "Click where"), ("r", "Recording,")):
        page.mouse.move(*at((0, 0)))
        notebook.editor.press(key)
        page.mouse.move(*at((0.5, 0.5)))
        notebook.editor.get_by_text(hint).wait_for()
        reload(notebook)
    page.mouse.move(*at((-0.5, -0.5)))
    notebook.editor.press("r")
    page.mouse.move(*at((0.5, -0.5)), steps=5)
    notebook.skip(0.3)
    notebook.editor.press("Space")
    notebook.editor.get_by_text("Space pauses").wait_for()
    reload(notebook)
    assert notebook.python(
        "(good is space.takes['take'], len(space.takes), len(space))",
        after="good = space.takes['take']; w.close()",
    ) == (True, 1, 3)


def test_escape_gives_the_keyboard_back_and_any_alphabet_works(notebook):
    notebook.show("space = three_keys()  # for Ctrl+S\nmp.widget(space, size=(500, 400))")
    notebook.editor.focus()
    notebook.editor.dispatch_event("keydown", {"key": "з", "code": "KeyP"})
    notebook.editor.get_by_text("Click where").wait_for()
    notebook.page.keyboard.press("Escape")
    notebook.editor.get_by_text("Move the mouse").wait_for()
    notebook.page.keyboard.press("Control+s")
    notebook.editor.get_by_text("Saved").wait_for()
    eventually(lambda: "# for Ctrl+S" in notebook.path.read_text("utf-8"))
    assert len(mp.load_project(notebook.path.with_name("animation.json"))) == 3
    cells = "jupyterapp.shell.currentWidget.model.cells.length"
    notebook.page.keyboard.press("Escape")
    notebook.page.keyboard.press("b")
    eventually(lambda: notebook.page.evaluate(cells) == 2)
    notebook.command("notebook:delete-cell")


def test_with_its_kernel_gone_a_saved_notebook_shows_the_picture(notebook):
    notebook.show("w = mp.widget(three_keys(), size=(500, 400))\nw")
    picture = notebook.page.locator(".morphpose-stand-in")
    picture.wait_for(state="hidden")
    notebook.command("docmanager:save")
    notebook.python(after="w.close()")
    notebook.page.reload()
    picture.wait_for()
    error = notebook.page.get_by_text("model not found")
    assert error.evaluate("(text) => getComputedStyle(text).fontSize") == "0px"


def test_a_shown_page_plays_in_a_notebook_and_a_table_keeps_its_numbers_whole(notebook):
    page = notebook.page
    table = "mp.compare(mp.samples.dance(), ['nearest'], samples=20)"
    notebook.run(f"display({table}); mp.show(arm_model(), size=(300, 200))")
    page.frame_locator(".jp-OutputArea iframe").locator("canvas[aria-busy=false]").wait_for()
    page.add_style_tag(content=".jp-OutputArea table { width: 100px }")
    cells = page.locator(".jp-OutputArea td")
    lines = """(all) => all.map((cell) => {
      const range = new Range();
      range.selectNodeContents(cell);
      return range.getClientRects().length;
    })"""
    assert set(cells.evaluate_all(lines)) == {1}


def test_the_timeline_a_refused_value_and_a_long_message_in_a_wide_font(notebook):
    notebook.show(
        "space = three_keys()\nspace.takes['sweep'] = mp.Take(space.sites, [0, 2, 4], loop=None)\n"
        "mp.widget(space, size=(400, 400))"
    )
    page, editor = notebook.page, notebook.editor
    page.add_style_tag(content=".morphpose-controls { font-family: 'DejaVu Sans', monospace !important }")
    editor.get_by_role("button", name="Play", exact=True).click()
    editor.get_by_role("button", name="Pause").click()
    box = editor.get_by_role("toolbar", name="timeline").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 19)
    page.mouse.down()
    page.mouse.move(box["x"] + 8 + 0.75 * (box["width"] - 16), box["y"] + 19, steps=4)
    page.mouse.up()
    eventually(lambda: notebook.python("float(abs(space.takes['sweep'](3) - space.sites[1]).max())") < 0.03)

    field = editor.get_by_label("Frame", exact=True)
    field.fill("no number " * 12)
    page.keyboard.press("Enter")
    lines = editor.get_by_role("alert").locator("span")
    lines.first.wait_for()
    eventually(lambda: field.input_value() == "90")
    assert lines.evaluate_all(
        "(all) => all.length > 1 && all.every((line) => line.scrollWidth <= line.clientWidth)"
    )
