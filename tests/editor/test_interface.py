"""Buttons, menus, messages and the weight field."""

import itertools
import warnings
from dataclasses import replace

import numpy as np
import pytest

import morphpose as mp
from morphpose._editor.events import MIDDLE, RIGHT, Event
from morphpose._editor.shapes import Text
from tests.editor.driving import User, three_keys
from tests.editor.test_performing import walker


def test_a_take_is_made_with_the_mouse_alone():
    user = User(three_keys())
    user.press("Record")
    user.wait(5)
    user.send("press", (250, 450))
    user.wait(1)
    user.send("release", (550, 450))
    np.testing.assert_allclose(user.space.takes["take"].points[[0, 25]], [(-0.5, -0.5), (0.5, -0.5)])
    assert (user.mode, user.space.sites[0].tolist()) == ("PlayingTake", [-0.5, -0.5])


def test_the_pose_button_starts_from_the_last_key_and_not_from_the_far_corner():
    user = User(three_keys())
    user.click((550, 450))
    user.press("View")
    user.press("Pose")
    user.click((100, 300))
    np.testing.assert_allclose(user.space.poses[3].rotation, user.space.poses[1].rotation, atol=1e-12)


def test_the_mode_buttons_switch_modes():
    user = User(three_keys())
    user.space.takes["take"] = mp.Take([(0, 0)])
    for caption, mode in [
        ("Pose", "Placing"),
        ("View", "Viewing"),
        ("Record", "Armed"),
        ("Play", "PlayingTake"),
    ]:
        user.press(caption)
        user.wait(1)
        assert user.mode == mode
    assert len(user.space) == 3


def test_scheme_and_shading_switch_live_and_a_users_scheme_stays_on_the_menu():
    def even(sites):
        return lambda points: np.full((len(points), len(sites)), 1 / len(sites))

    user = User(three_keys(even))
    user.press("even")
    user.press("inverse-square")
    assert user.space.scheme == mp.schemes.get("inverse-square")
    user.press("inverse-square")
    user.press("even")
    assert user.reads("idle 0.33")
    user.press("smooth")
    user.press("cel")
    user.type("h")
    assert user.frame.shading == "unlit"


def test_play_with_nothing_made_yet_plays_the_models_clip():
    model = three_keys().model
    clip = mp.Clip.from_keys([model.rest, model.rest.morph(fat=1)], [0, 2])
    user = User(mp.PoseSpace(mp.Model(replace(model._asset, clips={"swell": clip}))))
    user.press("Play")
    user.wait(1)
    assert user.frame.pose == clip(1)


@pytest.mark.parametrize("size", [(320, 240), (640, 480)])
def test_after_p_no_control_can_take_the_click(size):
    for pixel in itertools.product(range(10, size[0], 37), (10, 30, 50, size[1] - 10)):
        user = User(mp.PoseSpace(three_keys().model), size)
        user.type("p")
        user.click(pixel)
        np.testing.assert_allclose(user.session.pad.mapping.pixels(user.space.sites), [pixel])
        user.drag(user.marker("key.0"), (size[0] / 2 + 20, size[1] / 2))
        assert user.frame.pose.morphs == 0
        assert user.frame.pose != user.space.model.rest


def test_middle_drags_and_right_clicks_pass_through_the_controls():
    user = User(three_keys())
    user.click((250, 450))
    user.drag((700, 90), (650, 90), button=MIDDLE)
    assert user.frame.pose.translation[0, 0] < 0
    user.drag((30, 20), (80, 20), button=RIGHT)
    assert user.space.camera.azimuth == -20


def test_a_long_menu_opens_at_the_current_choice():
    rig = mp.Rig([f"joint{index}" for index in range(200)], [-1] * 200)
    user = User(mp.PoseSpace(mp.Model.from_arrays(np.eye(3), [(0, 1, 2)], rig=rig)))
    user.type("p")
    user.click((100, 300))
    user.session.selection.node = 150
    user.press("joint150")
    user.press("joint151")
    assert user.frame.highlight == 151


def test_tools_that_do_not_fit_are_under_more():
    user = User(three_keys(), (340, 400))
    for caption in ("More", "Shading: smooth", "flat"):
        user.press(caption)
    assert user.frame.shading == "flat"


def test_escape_closes_a_menu_and_never_quits():
    calls = []
    user = User(three_keys(), close=lambda: calls.append("quit"))
    user.type("F1")
    assert user.reads("Shift+right drag")
    user.type("Escape")
    assert (calls, user.reads("Shift+right drag")) == ([], False)
    user.type("Escape")
    assert calls == []


@pytest.mark.parametrize("size", [(240, 180), (320, 240), (480, 320), (640, 480), (1920, 1080)])
@pytest.mark.parametrize("keys", ["v", "p", "r"])
def test_the_toolbar_and_help_fit_the_window(size, keys):
    user = User(mp.PoseSpace(three_keys().model), size)
    user.type(*keys)
    assert user.reads("More")
    for text in user.texts:
        assert 0 <= text.x <= size[0] - text.width
        assert text.y < 32 or text.y > size[1] - 45
    for one, other in itertools.combinations(user.texts, 2):
        apart = one.x + one.width <= other.x or other.x + other.width <= one.x
        assert apart or abs(one.y - other.y) > 12


@pytest.mark.parametrize("stage", ["fit", "weigh"])
def test_a_scheme_that_raises_shows_its_error_and_the_editor_goes_on(stage):
    def broken(sites):
        return 1 / 0 if stage == "fit" else lambda points: 1 / 0

    user = User(three_keys(broken))
    user.type("w")
    assert user.reads("Blending with broken failed: ZeroDivisionError: division by zero")
    assert (user.frame.pose, user.frame.field) == (user.space.model.rest, None)
    user.type("i")
    assert not user.reads("failed")
    assert user.frame.field is not None


def test_a_schemes_warning_is_shown():
    def wary(sites):
        warnings.warn("these keys are too close", mp.MorphposeWarning, stacklevel=1)
        return mp.schemes.get("heightfield")(sites)

    assert User(three_keys(wary)).reads("these keys are too close")


def test_the_weight_field_is_that_of_the_marker_last_pointed_at():
    user = User(three_keys("inverse-square"))
    assert user.frame.field is None
    user.type("w")
    for marker in [(250, 450), (400, 150)]:
        user.move(marker)
        user.move((20, 300))
        opacity = user.frame.field[..., 3]
        peak = np.argwhere(opacity == opacity.max()).mean(axis=0) / np.subtract(opacity.shape, 1)
        np.testing.assert_allclose(peak[::-1] * (800, 600), marker, atol=4)
    assert user.frame.field is user.frame.field


def test_an_awkward_name_stays_on_one_short_line():
    space = three_keys()
    space.add((0, 0), space.model.rest, name="a\nb" + "Ж" * 100_000)
    (text,) = (text for text in User(space).texts if text.text.startswith("a\\nbЖ"))
    assert text.text.endswith("…")
    assert text.width <= 120


@pytest.mark.parametrize("seed", range(4))
def test_random_input_breaks_nothing_and_can_all_be_undone(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(seed)
    user = User(three_keys())
    before = user.space._state
    keys = [
        *"ppvr wfxihczygb12",
        "F2",
        "Enter",
        "Delete",
        "Tab",
        "F1",
        "Escape",
        "ArrowUp",
        "ArrowLeft",
        "?",
        "",
    ]
    kinds = ["move"] * 6 + ["press", "release", "key"] * 3 + ["wheel", "leave", "resize", "text"]
    for _ in range(500):
        user.wait(rng.uniform(0, 0.1))
        x, y = rng.choice([rng.uniform(-20, 820, 2), (rng.uniform(0, 800), 20), (550, 450)]).tolist()
        shift, ctrl = rng.random(2) < 0.15
        button, key = int(rng.choice([0, 0, 1, 2])), str(rng.choice(keys))
        user.window.handle(Event(rng.choice(kinds), user.time, x, y, button, key, bool(shift), bool(ctrl), 1))
        assert all(shape.width >= 0 for shape in user.frame.shapes if isinstance(shape, Text))
    user.editor.finish(user.time)
    user.await_job()
    for _ in range(500):
        user.session.space._store.step_history(-1)
    assert (user.space._state.keys, user.space._state.takes) == (before.keys, before.takes)


def rummage(user, rng, steps):
    """Uses the controls at random, in every menu, and drags about between them."""
    for _ in range(steps):
        user.wait(rng.choice([0.02, 0.3, 2]))
        panels = [panel for panel in user.frame.panels if not panel.is_inert and panel.items]
        choice = rng.random()
        if choice < 0.6 and panels:
            items = panels[-1 if user.session.ui.menu else rng.integers(len(panels))].items
            item = items[rng.integers(len(items))]
            if item.control.label not in ("Export", "Fit a pad to it", "Keys"):
                text = str(rng.choice(["", "3", "-1e9", "1e-9", "key.0", "take"]))
                user.editor.handle(Event("use", user.time, key=text, amount=rng.normal(), control=item.id))
        elif choice < 0.9:
            spots = [*rng.uniform((250, 100), (550, 500), (3, 2)), *user.session.pad.markers[:2]]
            path = [tuple(spots[index]) for index in rng.integers(len(spots), size=rng.integers(1, 4))]
            user.drag(*path, button=int(rng.choice([0, 0, 0, 1, 2])))
        elif choice < 0.97:
            user.type(str(rng.choice([*"pprc v", "Escape", "Delete"])))
        else:
            user.undo()


@pytest.mark.parametrize("seed", range(3))
def test_no_use_of_the_controls_breaks_it_or_makes_what_cannot_be_saved(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    user = User(mp.PoseSpace(walker()))
    rummage(user, np.random.default_rng(seed), 400)
    mp.save_project(user.space, "end.json")
    assert mp.load_project("end.json").takes == user.space.takes
