"""Selecting, rotating and translating pieces, and moving the camera."""

import numpy as np
import pytest

import morphpose as mp
from morphpose._editor.events import MIDDLE, RIGHT
from morphpose._editor.view3d.gizmo import Gizmo
from tests.editor.driving import FRONT, User, arm_model, three_keys

PARENT_SCALES = [(1, 1, 1), (-1, 1, 1), (1, 1, -1), (1.5, 0.5, 1), (-0.6, 1.4, 2)]


def posing(model, piece=None, camera=FRONT):
    space = mp.PoseSpace(model)
    space.camera = camera
    user = User(space)
    user.type("p")
    user.click((100, 500))
    if piece:
        user.session.selection.node = model.rig.index(piece)
    return user


def angle_of(offset):
    return np.degrees(np.arctan2(-offset[1], offset[0]))


def test_a_piece_is_always_selected_and_a_right_click_selects_another():
    user = posing(arm_model())
    assert user.frame.highlight == 0
    for point, node in [((2.5, 0, 0), 2), ((0, 3, 0), 2), ((1.5, 0.3, 0), 1), ((0, 0, 0), 0)]:
        user.click(user.pixel_of(point), RIGHT)
        assert user.frame.highlight == node
    assert user.space.camera == FRONT


@pytest.mark.parametrize(("miss", "node"), [(4, 2), (12, 0)])
def test_a_near_miss_still_selects(miss, node):
    user = posing(arm_model())
    x, y = user.pixel_of((2.5, 0.4, 0))
    user.click((x, y - miss), RIGHT)
    assert user.frame.highlight == node


def test_the_first_selection_is_not_a_speck():
    rig = mp.Rig(["speck", "body"], [-1, 0])
    corners, skin = np.vstack([np.eye(3) / 100, np.eye(3)]), np.repeat(np.eye(2), 3, axis=0)
    model = mp.Model.from_arrays(corners, [(0, 1, 2), (3, 4, 5)], rig=rig, skin=skin)
    assert posing(model).session.selection.node == 1


def test_the_tint_lifts_while_a_slider_is_in_use():
    user = posing(arm_model())
    name = next(text for text in user.texts if text.text == "fat")
    user.send("press", (name.x, name.y))
    user.move((300, 300))
    assert user.frame.highlight == -1
    user.send("release", (300, 300))
    assert user.frame.highlight == 0


def test_keys_and_the_menu_reach_pieces_that_cannot_be_clicked():
    user = posing(arm_model())
    for key, node in [("ArrowDown", 1), ("Tab", 2), ("ArrowDown", 2), ("ArrowUp", 1)]:
        user.type(key)
        assert user.frame.highlight == node
    user.press("arm")
    user.press("hand")
    assert user.frame.highlight == 2


def test_on_a_skin_the_joint_that_most_moves_the_spot_is_selected():
    rig = mp.Rig(["left", "right", "both"], [-1, -1, -1])
    weights = [(0.6, 0, 0.4), (0, 0.6, 0.4), (0, 0.6, 0.4), (0.6, 0, 0.4)]
    corners = [(-3, -1, 0), (3, -1, 0), (3, 1, 0), (-3, 1, 0)]
    user = posing(mp.Model.from_arrays(corners, [(0, 1, 2), (0, 2, 3)], rig=rig, skin=np.array(weights)))
    for x, node in [(1.2, 1), (0.8, 2), (-1.2, 0), (-0.8, 2)]:
        user.click(user.pixel_of((x, 0.5, 0)), RIGHT)
        assert user.session.selection.node == node


@pytest.mark.parametrize("scale", PARENT_SCALES)
@pytest.mark.parametrize("steps", [1, 20])
def test_a_drag_around_the_pivot_takes_the_piece_with_it(scale, steps):
    user = posing(arm_model(scale), "arm")
    pivot = user.pivot("arm")
    start = angle_of(user.pivot("hand") - pivot)
    angles = np.radians(np.linspace(start, start + 70, steps + 1))
    user.drag(*(pivot + 240 * np.column_stack([np.cos(angles), -np.sin(angles)])))
    np.testing.assert_allclose(user.pivot("arm"), pivot)
    assert (angle_of(user.pivot("hand") - pivot) - start) % 360 == pytest.approx(70, abs=1e-6)


@pytest.mark.parametrize("scale", PARENT_SCALES)
def test_a_drag_across_the_pivot_rolls_the_near_side_along(scale):
    user = posing(arm_model(scale), "arm")
    model, pivot = user.space.model, user.pivot("arm")
    gizmo = Gizmo(model, model.rest, 1, user.editor.switcher.mode.viewport)
    turn = model.transforms(gizmo.rotated(pivot, pivot + np.array([0, -30])))[1] @ np.linalg.inv(
        model.transforms()[1]
    )
    x, y, z = turn[:3, 2]
    assert (x, y / z) == pytest.approx((0, 0.5), abs=1e-9)


@pytest.mark.parametrize("scale", PARENT_SCALES)
@pytest.mark.parametrize("how", [{"button": MIDDLE}, {"shift": True}])
def test_a_moved_pivot_keeps_pace_with_the_pointer(scale, how):
    user = posing(arm_model(scale), "arm", mp.Camera(50, 25, 16, (1, 0, 0)))
    pivot, body = user.pivot("arm"), user.pivot("body")
    user.drag((300, 300), (320, 280), (340, 230), **how)
    np.testing.assert_allclose(user.pivot("arm") - pivot, (40, -70), atol=1e-6)
    np.testing.assert_array_equal(user.pivot("body"), body)
    user.type("x")
    assert user.frame.pose == user.space.model.rest


def test_a_piece_under_a_flattened_parent_can_be_dragged():
    user = posing(arm_model(), "arm")
    user.space.add(user.space.sites[0], user.frame.pose.replace(scale=np.zeros((3, 3))))
    before = user.frame.pose
    user.drag((300, 300), (340, 230))
    user.drag((300, 300), (340, 230), button=MIDDLE)
    assert user.frame.pose == before


def test_a_slider_sets_a_morph_past_both_ends_and_sticks_at_1():
    user = posing(arm_model())
    name = next(text for text in user.texts if text.text == "fat")
    track = name.y + 14
    amounts = []
    for x in range(round(name.x), 735):
        user.click((x, track))
        amounts.append(user.space.poses[0].morphs[0])
    assert (amounts[0], amounts[-1]) == (-0.5, 1.5)
    assert (np.diff(amounts) >= 0).all()
    assert amounts.count(1) >= 5
    user.drag((name.x + 40, track), (0, 300))
    assert user.frame.pose == user.space.model.rest.morph(fat=-0.5)


def test_the_wheel_reaches_every_slider():
    user = posing(arm_model(morphs=[f"m{index}" for index in range(50)]))
    assert not user.reads("m49")
    for _ in range(50):
        user.send("wheel", (750, 400), amount=-1)
    user.press("m49")
    assert user.frame.pose.morphs.nonzero()[0].tolist() == [49]
    assert user.space.camera == FRONT


def test_orbit_pan_and_zoom_go_to_the_space_and_are_not_edits():
    user = User(three_keys())
    user.drag((100, 300), (150, 325), button=RIGHT)
    assert (user.space.camera.azimuth, user.space.camera.elevation) == (-20, 10)
    user.drag((100, 300), (100, 5000))
    assert user.space.camera.elevation == 90
    user.drag((100, 300), (130, 280), button=RIGHT, shift=True)
    np.testing.assert_allclose(user.pixel_of((0, 0, 0)), (430, 280))
    user.send("wheel", (100, 300), amount=1)
    assert user.space.camera.distance < FRONT.distance
    assert user.frame.view.camera == user.space.camera
    assert not user.project.unsaved
    user.type("f")
    assert user.space.camera is None


@pytest.mark.parametrize("size", [(320, 240), (960, 720), (400, 900)])
def test_the_first_view_keeps_every_key_pose_clear_of_the_bars(size):
    space = three_keys()
    space.camera = None
    user = User(space, size)
    pixels = np.array([user.pixel_of(point) for point in space.model.vertices(space.poses).reshape(-1, 3)])
    assert (pixels > (0, 36)).all()
    assert (pixels < np.subtract(size, (0, 42))).all()
