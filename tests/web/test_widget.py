"""The kernel's side of the widget, driven by a stand-in for the browser."""

import pickle
import sys

import numpy as np
import pytest

import morphpose as mp
from morphpose._rendering.gpu import pose_numbers
from morphpose._rendering.packing import pack
from morphpose._web import cells
from tests.editor.driving import three_keys
from tests.web.spaces import bumpy, space_showing
from tests.web.unpacking import unpack


class Browser:
    def __init__(self, space, **options):
        pytest.importorskip("anywidget")
        self.widget = mp.widget(space, **options)
        self.received = []
        self.widget.send = lambda content, buffers=(): self.received.append((content, buffers))
        self.last_serials = {}

    def post(self, content):
        self.widget._handle_custom_msg(content, [])

    def ask(self, *events, view="a", time=0):
        last_serial = self.last_serials.get(view, 0)
        self.post(
            {"view": view, "time": time, "size": [400, 400], "events": events, "lastSerial": last_serial}
        )
        content, self.buffers = self.received.pop()
        assert content == {"view": view, "kind": "frame"}
        frame = unpack(self.buffers[0])
        self.last_serials[view] = frame["serial"]
        return frame


def move(x, y, time=0):
    return {"kind": "move", "time": time, "x": 200 + 200 * x, "y": 200 - 200 * y}


def key(letter, time=0):
    return {"kind": "key", "time": time, "key": letter}


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    monkeypatch.delitem(sys.modules, "morphpose._web.notebook", raising=False)
    with pytest.raises(ImportError, match="pip install anywidget"):
        mp.widget(three_keys())


def test_wrong_arguments():
    pytest.importorskip("anywidget")
    with pytest.raises(TypeError, match="Model or a PoseSpace"):
        mp.widget("fish.dae")
    with pytest.raises(ValueError, match="at least 1 by 1"):
        mp.widget(three_keys(), size=(0, 10))


def test_the_mesh_travels_once_and_a_frame_is_small():
    model = bumpy(30)
    space = space_showing(model, model.rest.replace(morphs=np.ones(30)))
    browser = Browser(space)
    browser.ask(move(0.2, 0.2))
    whole, mesh = browser.buffers
    assert len(mesh) > 100_000
    frame = browser.ask(move(0.3, 0.1))
    np.testing.assert_allclose(frame["pose"], pose_numbers(model._surface, space((0.3, 0.1))), atol=1e-6)
    (changes,) = browser.buffers
    assert len(changes) < min(1500, len(whole) / 2)


def test_a_view_that_missed_a_frame_gets_a_whole_one():
    browser = Browser(three_keys())
    browser.ask()  # two thumbnails are drawn for a frame
    browser.last_serials["a"] -= 1
    first = browser.ask(key("w"))
    again = browser.ask()
    assert "field" not in again
    assert all(isinstance(shape, int) for shape in again["shapes"])
    browser.last_serials["a"] -= 1
    whole = browser.ask()
    assert whole["shapes"] == first["shapes"]
    assert (whole["field"]["pixels"] == first["field"]["pixels"]).all()


def test_a_take_is_timed_by_its_events_however_late_they_come():
    space = three_keys()
    space.move("wave", (0.5, 0))
    path = [move(step / 100, 0, 50 + step / 50) for step in range(51)]
    Browser(space).ask(path[0], key("r", 50), *path, key("v", 51), time=90)
    take = space.takes["take"]
    np.testing.assert_allclose(take.times, np.arange(26) / 25)
    np.testing.assert_allclose(take.points[:, 0], take.times / 2, atol=1e-9)


def test_stale_moves_make_no_edits():
    space, edits = three_keys(), []
    space._store.observers.append(lambda: edits.append(space.sites[2].tolist()))
    moves = [move(step / 100, 0.5) for step in range(51)]
    Browser(space).ask({**moves[0], "kind": "press"}, *moves, {**moves[-1], "kind": "release"})
    assert edits == [[0.5, 0.5]]


def test_each_other_view_hears_once_of_any_number_of_edits():
    space = three_keys()
    browser = Browser(space)
    browser.ask(view="a")
    browser.ask(move(0, 0.5), key("Delete"), view="b")
    assert browser.received == [({"view": "a", "kind": "edited"}, ())]
    for step in range(100):
        space.move("idle", (0, step / 100))
    assert browser.received[1:] == [({"view": "b", "kind": "edited"}, ())]


def test_closing_keeps_a_take_under_way_and_lets_go_of_the_space():
    space = three_keys()
    browser = Browser(space)
    browser.ask(key("r"), move(0.5, 0, 1), time=1)
    assert pickle.loads(pickle.dumps(space)).names == space.names
    browser.post({"view": "a", "closed": True})
    assert space.takes["take"].times[-1] == 1
    browser.widget.close()
    assert not space._store.observers


def test_a_failing_scheme_is_shown_and_not_raised():
    browser = Browser(three_keys(lambda sites: 1 / 0))
    assert "ZeroDivisionError" in str(browser.ask()["panels"])
    assert "image/png" in browser.widget._repr_mimebundle_()[0]


def test_packed_arrays_are_aligned_and_shared():
    times = np.arange(1000.0)
    content = pack(
        {"odd": np.arange(3, dtype=np.uint8), "both": [times, times.copy()], "every other": times[::2]}
    )
    value = unpack(content)
    assert len(content) < 1.6 * times.nbytes
    assert (value["both"] == times).all()
    assert (value["every other"] == times[::2]).all()
    assert value["both"][0].flags.aligned


def test_what_a_scheme_prints_and_where_it_exits_are_shown_until_it_is_mended():
    broken = [True]

    def scheme(sites):
        def weigh(points):
            print("weighing", len(points))
            return sys.exit(3) if broken and len(points) > 1 else mp.schemes.get("nearest")(sites)(points)

        return weigh

    browser = Browser(three_keys(scheme))
    frame = browser.ask(key("w"))
    assert frame["printed"].startswith("weighing 1")
    (failure,) = (panel for panel in frame["panels"] if panel["name"] == "failure")
    message = " ".join(line["label"] for line in failure["items"])
    assert f"SystemExit: 3 (in weigh, line {scheme.__code__.co_firstlineno + 3})" in message
    broken.clear()
    browser.last_serials.clear()
    assert "SystemExit" not in str(browser.ask()["panels"])


def test_a_linked_slider_drives_the_cursor():
    ipywidgets = pytest.importorskip("ipywidgets")
    browser, slider = Browser(space := three_keys()), ipywidgets.FloatSlider(0.1)
    ipywidgets.dlink((slider, "value"), (browser.widget, "cursor"), lambda x: (x, 0.2))
    for slider.value in (0.3, 0.4):
        frame = browser.ask(move(-0.5, -0.5))
        np.testing.assert_allclose(
            frame["pose"], pose_numbers(space.model._surface, space((slider.value, 0.2)))
        )
    browser.widget.cursor = None
    assert browser.received.pop()[0] == {"view": "a", "kind": "edited"}
    with pytest.raises(ValueError, match="cursor must have shape"):
        browser.widget.cursor = 1, 2, 3


def test_a_scheme_that_was_interrupted_is_left_alone_until_a_cell_runs():
    hangs, calls = [], []

    def scheme(sites):
        def weigh(points):
            calls.append(1)
            if hangs:
                raise KeyboardInterrupt
            return mp.schemes.get("nearest")(sites)(points)

        return weigh

    browser = Browser(three_keys(scheme))
    browser.ask()
    hangs.append(True)
    assert "was interrupted" in str(browser.ask(move(0.1, 0.1))["panels"])
    calls.clear()
    browser.ask(move(0.2, 0.1))
    assert not calls
    hangs.clear()
    cells._after_cell(None)
    browser.last_serials.clear()
    assert "interrupted" not in str(browser.ask(move(0.3, 0.1))["panels"])
