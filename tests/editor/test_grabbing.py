"""Dragging pieces, limbs and rings, and changing the rig."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose._base.transforms import degrees_between
from morphpose._editor.events import RIGHT
from morphpose._editor.view3d.gizmo import RING_RADIUS, Gizmo, angles_from
from morphpose._editor.view3d.grabbing import with_pins_held
from morphpose._editor.view3d.picking import centroid_of, hit_at
from tests.editor.driving import FRONT, User, arm_model, three_keys
from tests.editor.test_posing import PARENT_SCALES, posing
from tests.motion.walkers import walker


def spot_on(user, name):
    """A pixel at which that node's piece is seen, clear of the rings and the cross."""
    model, pose, viewport = user.space.model, user.frame.pose, user.editor.switcher.mode.viewport
    node, gizmo = model.rig.index(name), Gizmo(model, pose, user.session.selection.node, viewport)
    middle = viewport.pixels(centroid_of(model, pose, node))
    offsets = sorted(np.mgrid[-30:31:3, -30:31:3].reshape(2, -1).T.tolist(), key=np.linalg.norm)
    for pixel in middle + offsets:
        hit = hit_at(model, pose, viewport, tuple(pixel))
        if hit and hit.node == node and not gizmo.ring_at(pixel):
            return tuple(pixel), hit.point
    raise AssertionError(f"{name} can't be seen")


def turned_nodes(user):
    rest = user.space.model.rest
    return {
        rest.rig.names[node]
        for node in np.flatnonzero(degrees_between(user.frame.pose.rotation, rest.rotation) > 1e-4)
    }


def carried(user, name, point):
    """The pixel to which the pose moves `point`, which is on that node's piece at rest."""
    model, node = user.space.model, user.space.model.rig.index(name)
    return user.pixel_of(
        (model.transforms(user.frame.pose)[node] @ np.linalg.solve(model.transforms()[node], (*point, 1)))[:3]
    )


@pytest.mark.parametrize("scale", PARENT_SCALES)
def test_a_grabbed_point_stays_under_the_pointer(scale):
    user = posing(arm_model(scale))
    point = np.multiply((0.4, 0.3, 0), scale)
    start, pivot = np.array(user.pixel_of(point)), user.pivot("body")
    end = pivot + 0.4 * (start - pivot)[::-1]
    user.drag(start, end)
    np.testing.assert_allclose(carried(user, "body", point), end, atol=1e-3)


def test_the_pandas_hand_draws_its_arm_and_leaves_the_body():
    user = posing(mp.samples.character(), camera=None)
    start, point = spot_on(user, "left_forearm")
    end = np.add(start, (-5, -70))
    user.drag(start, end)
    assert turned_nodes(user) == {"left_arm", "left_forearm"}
    assert np.hypot(*(carried(user, "left_forearm", point) - end)) < 15  # the point is on the paw's skin


def test_a_dragged_foot_follows_exactly_and_stays_flat():
    model = mp.samples.character()
    user, foot = posing(model, camera=None), model.rig.index("left_foot")
    start, point = spot_on(user, "left_foot")
    user.drag(start, np.add(start, (10, -30)))
    np.testing.assert_allclose(carried(user, "left_foot", point), np.add(start, (10, -30)), atol=0.01)
    np.testing.assert_allclose(
        model.transforms(user.frame.pose)[foot, :3, :3], model.transforms()[foot, :3, :3], atol=1e-6
    )


@pytest.mark.parametrize("seed", range(6))
def test_any_drag_that_comes_back_changes_nothing(seed):
    rng, user = np.random.default_rng(seed), posing(mp.samples.character(), camera=None)
    for start, *path in rng.uniform((280, 120), (520, 500), (8, 6, 2)):
        user.drag(start, *path, start)
        assert user.frame.pose == user.space.model.rest


def test_a_crouch_takes_a_pin_and_a_drag():
    model = mp.samples.character()
    user, feet = posing(model, camera=None), [model.rig.index(f"{side}_foot") for side in ("left", "right")]
    user.press("Pin the feet")
    hips = user.pivot("hips")
    user.drag(hips, hips + np.array([0, 30]))
    np.testing.assert_allclose(user.pivot("hips") - hips, (0, 30), atol=1e-6)
    user.fill("Z angle", "15")
    np.testing.assert_allclose(model.transforms(user.frame.pose)[feet], model.transforms()[feet], atol=1e-4)
    user.press("Pin the feet")
    assert user.space.pins == ()


def test_a_pinned_hand_keeps_its_place_and_orientation_as_the_hips_move():
    model = walker()
    hand, hips = model.rig.index("mixamorig:LeftHand"), model.rig.index("mixamorig:Hips")
    moved = model.rest.translate(hips, x=0.1, y=-0.1)
    held = with_pins_held(model, [model.rig.names[hand]], model.rest, moved, hips)
    np.testing.assert_allclose(model.transforms(held)[hand], model.transforms()[hand], atol=1e-4)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("camera", [FRONT, mp.Camera(40, 30, 16, (0, 0, 0))])
def test_a_ring_turns_about_one_axis(axis, camera):
    model = arm_model()
    # The pivot is above the arm, since a ring that is edge on can't be held where it crosses the figure.
    model = mp.edit.set_pivot(model, "arm", (1, 1, 0))
    user = posing(model, "arm", camera)
    angles, pixels = Gizmo(model, model.rest, 1, user.editor.switcher.mode.viewport).rings[axis]
    user.drag(pixels[9], pixels[15])
    found = Rotation.from_quat(user.frame.pose.rotation[1]).as_rotvec()
    np.testing.assert_allclose(np.delete(found, axis), 0, atol=1e-9)
    is_edge_on = camera is FRONT and axis < 2  # then the angle is the drag's length over the radius
    wanted = np.hypot(*(pixels[15] - pixels[9])) / RING_RADIUS if is_edge_on else angles[15] - angles[9]
    assert found[axis] == pytest.approx(wanted, rel=0.01)


def test_typed_angles_are_those_of_rotate(rng):
    model = mp.samples.character()
    user = posing(model, "head", None)
    for name, text in zip("XYZ", ("10", "-20,5", "130"), strict=True):
        user.fill(f"{name} angle", text)
    np.testing.assert_allclose(
        user.frame.pose.rotation, model.rest.rotate("head", x=10, y=-20.5, z=130).rotation, atol=1e-9
    )
    user.fill("X angle", "nan")
    assert user.reads("X angle must be a number")
    for x, y, z in [*rng.uniform(-89, 89, (20, 3)), (30, 90, 0)]:
        np.testing.assert_allclose(
            angles_from(model.rest, model.rest.rotate(2, x=x, y=y, z=z), 2), (x, y, z), atol=1e-5
        )


def test_escape_cancels_a_drag_a_placement_and_a_field_and_never_quits():
    quits = []
    user = User(three_keys(), close=lambda: quits.append(1))
    user.edit("idle")
    user.send("press", (200, 200))
    user.move((300, 100))
    user.type("Escape", "p", "Escape")
    user.press("0.00")
    user.write("7", "Escape")
    assert (quits, user.mode, user.frame.pose, user.project.unsaved) == (
        [],
        "Posing",
        user.space.model.rest,
        False,
    )
    user.type("Escape")
    assert quits == []
    user.type("q", ctrl=True)
    assert quits == [1]


def test_a_model_of_one_node_is_not_tinted():
    assert posing(mp.samples.fish()).frame.highlight == -1


def test_the_wheel_zooms_to_the_pointer_and_digits_choose_a_side():
    user = User(three_keys())
    pixel = user.pixel_of((2, 1, 0))
    user.send("wheel", pixel, amount=3)
    np.testing.assert_allclose(user.pixel_of((2, 1, 0)), pixel)
    user.type("2")
    assert (user.frame.view.azimuth, user.frame.view.elevation) == (90, 0)


def test_a_pivot_moves_alone_and_a_parent_is_set_with_every_key_as_it_was(tmp_path):
    user = User(three_keys())
    shapes = user.space.model.vertices(user.space.poses)
    user.edit("wave", "hand")
    wanted = user.pivot("hand") + np.array([12, -20])
    user.press("Piece", "Move its pivot alone")
    user.click(wanted)
    np.testing.assert_allclose(user.pivot("hand"), wanted, atol=1e-6)
    user.press("Piece", "Set its parent")
    user.click(user.pixel_of((0, 0, 0)))
    mp.save_project(user.space, tmp_path / "a.json")
    saved = mp.load_project(tmp_path / "a.json")
    assert saved.model.rig.parents.tolist() == [-1, 0, 0]
    np.testing.assert_allclose(saved.model.vertices(saved.poses), shapes, atol=1e-5)
    user.undo()
    assert user.space.model.rig.parents.tolist() == [-1, 0, 1]


def test_a_parent_that_would_make_a_cycle_is_a_message():
    user = posing(arm_model(), "body")
    user.press("Piece", "Set its parent")
    user.click(user.pixel_of((2.5, 0, 0)))
    assert user.reads("cycle")


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
def test_on_the_robot_a_click_selects_the_joint_that_carries_the_mesh(corpus):
    model = mp.load(corpus / "gltf/RobotExpressive.glb")
    user = posing(model, camera=None)
    user.click(spot_on(user, "UpperArm.L")[0], RIGHT)
    assert user.frame.highlight == model.rig.index("UpperArm.L")
    start, _ = spot_on(user, "Foot.L")
    user.drag(start, np.add(start, (0, -20)))
    assert turned_nodes(user) == set()
    assert user.frame.pose != model.rest
