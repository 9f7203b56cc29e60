"""What a notebook shows for our objects."""

import base64
from io import BytesIO

import nbformat
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from nbconvert import HTMLExporter
from PIL import Image

import morphpose as mp
from tests.web.browsing import SPY, TWO_FRAMES
from tests.web.lab import eventually

MARKUP = "<img src=x onerror=alert(1)>"


def output_of(thing):
    data, _ = DisplayFormatter().format(thing)
    return (
        data | {"image/png": base64.b64encode(thing._repr_png_()).decode()} if "image/png" in data else data
    )


def failing(_):
    raise AssertionError("a preview shouldn't run the scheme")


def odd_space(dims):
    space = mp.PoseSpace(mp.samples.fish(), failing)
    space.add(np.zeros(dims), space.model.rest, MARKUP)
    return space


@pytest.mark.parametrize(
    ("make", "fact"),
    [
        (mp.samples.fish, "bend"),
        (mp.samples.smpl, "pelvis"),
        (mp.samples.dance, "crouch"),
        (lambda: mp.PoseSpace(mp.samples.fish()), "none"),
        (lambda: odd_space(1), "&lt;img"),
        (lambda: odd_space(4), "4D"),
        (lambda: mp.Stage(mp.Actor(mp.samples.fish(), label=MARKUP)), "&lt;img"),
        (lambda: mp.samples.dance().takes["dance"], "6 s, looping"),
        (lambda: mp.Take([0, 1, 0.5], loop=None), "holding"),
        (lambda: mp.Take([(1, 2)]), "1 on a 2D pad"),
    ],
)
def test_a_picture_and_a_summary(make, fact):
    output = output_of(make())
    assert fact in output["text/html"]
    assert output["text/html"].count("<img") == 1
    assert np.asarray(Image.open(BytesIO(base64.b64decode(output["image/png"])))).min() < 128


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (["fish.dae"], {}, TypeError, "expected a Model"),
        ([mp.samples.fish(), "swim"], {}, KeyError, "no clip or take named 'swim'"),
        ([mp.samples.fish(), mp.samples.swim()([0, 1])], {}, ValueError, "single pose"),
        ([mp.samples.fish()], {"grund": True}, TypeError, "unexpected keyword argument 'grund'"),
        ([mp.samples.fish()], {"shading": "toon"}, ValueError, "shading must be"),
    ],
)
def test_what_show_refuses(arguments, options, error, message):
    with pytest.raises(error, match=message):
        mp.show(*arguments, **options)


@pytest.mark.unsanitized
def test_shown_pages_play_after_nbconvert(browser, tmp_path):
    fish, small = mp.samples.fish(), {"size": (300, 200)}
    pages = [mp.show(mp.samples.dance(), "dance", **small), mp.show(fish, fish.rest.morph(bend=0.5), **small)]
    outputs = [nbformat.v4.new_output("display_data", output_of(page)) for page in pages]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=outputs)])
    exporter = HTMLExporter(mathjax_url="", require_js_url="", mermaid_js_url="")
    (tmp_path / "notebook.html").write_text(exporter.from_notebook_node(notebook)[0], "utf-8")
    with browser.new_page(offline=True) as page:
        page.add_init_script(SPY)
        page.goto((tmp_path / "notebook.html").as_uri())
        playing, still = (page.frame_locator("iframe").nth(index) for index in range(2))
        playing.locator("canvas[aria-busy=false]").wait_for()
        eventually(lambda: float(playing.get_by_label("Time").input_value()) > 0.2)
        page.evaluate(TWO_FRAMES)
        assert float(still.get_by_label("bend", exact=True).input_value()) == 0.5
