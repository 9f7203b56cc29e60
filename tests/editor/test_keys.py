"""Placing, moving, deleting and blending keys, and undoing it."""

import numpy as np
import pytest

import morphpose as mp
from morphpose._editor.editor import space_to_edit
from tests.editor.driving import User, arm_model, give_another_rig, three_keys

IDLE, WAVE, FAT = (250, 450), (550, 450), (400, 150)


@pytest.mark.parametrize(
    ("size", "pixel", "point"),
    [
        ((800, 600), (400, 300), (0, 0)),
        ((800, 600), (700, 150), (1, 0.5)),
        ((800, 600), (400, 600), (0, -1)),
        ((400, 800), (0, 600), (-1, -1)),
    ],
)
def test_p_and_a_click_place_a_key_on_the_window_as_a_pad(size, pixel, point):
    user = User(mp.PoseSpace(arm_model()), size)
    user.click(pixel)
    assert len(user.space) == 0
    user.type("p")
    user.click(pixel)
    user.click((200, 200))
    np.testing.assert_allclose(user.space.sites, [point])


def test_a_new_key_starts_from_the_pose_shown_when_p_was_pressed():
    user = User(three_keys())
    user.move((400, 450))
    shown = user.space((0, -0.5))
    user.type("P")
    user.click((100, 100))
    assert user.space.poses[3] == shown == user.frame.pose


def test_the_pad_widens_only_for_keys_outside_it():
    space = three_keys()
    space.add((1.3, 1), space.model.rest)
    user = User(space)
    assert user.session.pad.mapping.pixels((1, 1)).tolist() == [700, 0]
    space.add((40, -300), space.model.rest, name="far")
    assert user.reads("far")
    pixels = user.session.pad.mapping.pixels(space.sites)
    assert ((pixels > 20) & (pixels < (780, 580))).all()
    user.undo()
    assert user.session.pad.mapping.pixels((1, 1)).tolist() == [700, 0]


def test_a_key_on_the_edge_has_a_whole_marker():
    space = three_keys()
    space.add((0, -1), space.model.rest, name="low")
    user = User(space)
    assert all(box.y + box.height <= 600 for box in user.frame.shapes if getattr(box, "radius", 0) == 6)
    user.click((400, 565))  # clear of the hints
    assert (user.mode, user.session.selection.key) == ("Posing", "low")


def test_the_mouse_blends_and_each_marker_shows_its_weight():
    user = User(three_keys())
    user.move((325, 450))
    assert user.frame.pose == user.space((-0.25, -0.5))
    assert user.reads("idle 0.75 wave 0.25 fat 0.00")
    assert user.frame.redraw_in is None


def test_a_marker_is_dragged_in_view_and_clicked_to_pose_it_again():
    user = User(three_keys())
    user.drag(WAVE, (600, 400), (700, 300))
    np.testing.assert_allclose(user.space.sites[1], (1, 0))
    assert user.mode == "Viewing"
    user.drag((702, 301), (703, 303))
    np.testing.assert_allclose(user.space.sites[1], (1, 0))
    assert (user.mode, user.frame.pose) == ("Posing", user.space.poses[1])
    user.click(FAT)
    assert user.frame.pose == user.space.poses[2]


def test_a_dragged_key_stays_in_the_window_and_off_other_keys():
    user = User(three_keys())
    user.drag(WAVE, (2000, 300), IDLE)
    np.testing.assert_allclose(user.space.sites[:2], [(-0.5, -0.5), (4 / 3, 0)])
    assert user.session.pad.mapping.pixels((1, 1)).tolist() == [700, 0]


def test_delete_takes_the_key_under_the_pointer_or_being_posed():
    user = User(three_keys())
    user.move((100, 300))
    user.type("Delete")
    assert len(user.space) == 3
    user.move(IDLE)
    user.type("Delete")
    user.click(FAT)
    user.move(WAVE)
    user.type("Backspace")
    assert (user.space.names, user.mode) == (("wave",), "Viewing")


def test_undo_and_redo_walk_through_every_kind_of_edit():
    user = User(three_keys())

    def work():
        space = user.space
        return space.names, space.sites.tolist(), space.poses, dict(space.takes), space.scheme

    edits = [
        lambda: (user.type("p"), user.click((100, 100))),
        lambda: user.drag((500, 300), (480, 250), (400, 200)),
        lambda: user.drag((500, 300), (480, 250), (400, 200), shift=True),
        lambda: (user.type("v"), user.drag(WAVE, (600, 400), (650, 380))),
        lambda: (user.type("r"), user.wait(1), user.type("v")),
        lambda: user.type("i"),
        lambda: (user.move(IDLE), user.type("Delete")),
        lambda: user.space.remove("fat"),
    ]
    states = [work()]
    for edit in edits:
        edit()
        assert work() != states[-1]
        assert user.project.unsaved
        states.append(work())
    for state in reversed(states[:-1]):
        user.undo()
        assert work() == state
    assert not user.project.unsaved
    user.undo()
    assert work() == states[0]
    for step, state in enumerate(states[1:]):
        user.type("yZ"[step % 2], ctrl=True, shift=step % 2 == 1)
        assert work() == state


def test_an_edit_after_undo_drops_what_could_be_redone():
    user = User(three_keys())
    user.drag(WAVE, (700, 300))
    user.undo()
    user.drag(FAT, (100, 300))
    user.type("y", ctrl=True)
    np.testing.assert_allclose(user.space.sites[1:], [(0.5, -0.5), (-1, 0)])


def test_other_code_may_remove_a_key_in_the_middle_of_a_drag():
    user = User(three_keys())
    user.click(WAVE)
    user.send("press", (500, 300))
    user.space.remove("wave")
    user.move((400, 200))
    assert (user.space.names, user.mode) == (("idle", "fat"), "Viewing")


def test_a_key_past_the_limit_is_a_message(monkeypatch):
    monkeypatch.setattr("morphpose._core.MAX_KEYS", 3)
    user = User(three_keys())
    user.type("p")
    user.click((100, 100))
    assert len(user.space) == 3
    assert user.reads("past the limit")


def test_a_path_is_not_a_model():
    with pytest.raises(TypeError, match=r"morphpose\.load"):
        space_to_edit("robot.ase")


@pytest.mark.parametrize(("selected", "afterwards"), [("body", "body"), ("hand", "arm")])
def test_undo_sees_a_change_of_rig(selected, afterwards):
    user = User(three_keys())
    before, keys = user.space.model, user.space.poses
    user.edit("wave", selected)
    after = give_another_rig(user.space)
    assert (user.frame.scene.model, user.frame.pose) == (after, after.rest)
    assert after.rig.names[user.session.selection.node] == afterwards
    assert user.project.unsaved
    user.undo()
    assert (user.space.model, user.space.poses, user.frame.scene.model) == (before, keys, before)
    assert not user.project.unsaved
    user.type("y", ctrl=True)
    assert user.frame.scene.model is user.space.model is after


def test_on_a_line_a_click_above_a_marker_places_a_key_beside_it():
    space = mp.PoseSpace(three_keys().model)
    space.add(0.5, wave := space.model.rest.rotate("arm", z=60), "wave")
    space.add(-0.5, space.model.rest, "idle")
    user = User(space)
    x, y = user.marker("wave")
    user.move((100, y))
    user.type("p")
    user.click((x, y - 200))
    assert (space.names, space.poses[0]) == (("wave", "idle", "key.2"), wave)
    assert 0 < abs(space.sites[2, 0] - 0.5) < 0.1


def test_a_new_name_is_kept_on_clicking_away_and_dropped_by_escape():
    user = User(three_keys())
    for name, leave in (("no", lambda: user.type("Escape")), ("yes", lambda: user.click((700, 150)))):
        user.move(user.marker("wave"))
        user.type("F2")
        user.write(name)
        leave()
    assert user.space.names == ("idle", "yes", "fat")
