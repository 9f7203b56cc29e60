"""Pads of every dimension and scale, their markers, and the controls that lie over them."""

import tracemalloc
from itertools import combinations

import numpy as np
import pytest

import morphpose as mp
from morphpose._editor.events import RIGHT
from morphpose._editor.shapes import RED, Picture, Text
from tests.editor.driving import User, arm_model, three_keys
from tests.editor.test_posing import posing

MORPHS = [f"blendShape1.mouthSmile{index}" for index in range(52)]


def space_at(sites, model=None):
    space = mp.PoseSpace(model or arm_model())
    for index, site in enumerate(sites):
        space.add(site, space.model.rest.rotate(1, z=10 * index))
    return space


@pytest.mark.parametrize("dims", [1, 2, 3])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e4])
def test_pointing_at_a_marker_gives_its_key_on_any_pad(dims, scale, rng):
    user = User(space_at(scale * (rng.uniform(-0.7, 0.7, (5, dims)) + 2000 * (scale < 1))))
    for key, name in enumerate(user.space.names):
        user.move(user.marker(name))
        np.testing.assert_allclose(user.frame.pose.rotation, user.space.poses[key].rotation, atol=1e-5)


def test_axes_with_unlike_units_each_fill_the_window():
    user = User(space_at([(x, y) for x in (-90, 0, 90) for y in (0, 1, 3)]))
    assert min(np.hypot(*(a - b)) for a, b in combinations(user.session.pad.markers, 2)) > 100


def test_a_pad_changes_its_dimension_with_the_keys_where_they_are_seen():
    space = three_keys()
    space.takes["take"] = mp.Take(space.sites)
    user, before = User(space), space.animate("take")(0.04)
    pixels = user.session.pad.markers
    user.press("More", "Pad: 2D", "3D")
    np.testing.assert_allclose(user.session.pad.markers, pixels)
    assert user.frame.scene.ground
    user.press("More", "Pad: 3D", "1D")
    np.testing.assert_allclose(space.sites, [[-0.5], [0.5], [0]], atol=1e-9)
    np.testing.assert_allclose(space.animate("take")(0.04).rotation, before.rotation, atol=1e-9)


def test_a_3d_key_is_moved_by_its_marker_or_its_shadow():
    space = space_at([(-30, 0, 60), (30, 10, 40)], mp.samples.character())
    user = User(space)
    np.testing.assert_allclose(user.marker("key.0"), user.pixel_of((-30, 0, 60)))
    user.drag(user.pixel_of((30, 10, 0)), user.pixel_of((40, -20, 0)))
    np.testing.assert_allclose(space.sites[1], (40, -20, 40), atol=1)
    user.drag(user.marker("key.0"), (200, 200))
    np.testing.assert_allclose(user.pixel_of(space.sites[0]), (200, 200))


def test_the_cursor_leads_a_foot():
    model = mp.samples.character()
    space, foot = mp.PoseSpace(model), model.rig.index("left_foot")
    for site, goal in zip([(-1, 0), (1, 0), (0, 0.5)], [(8, 0, 8), (16, 0, 12), (10, -8, 16)], strict=True):
        space.add(site, mp.motion.reach(model, model.rest, {foot: goal}))
    user = User(space)
    user.edit("key.0", foot)
    user.press("Piece", "Lead it with the cursor")
    user.type("p")
    user.click(np.add(user.marker("key.2"), (25, -5)))
    user.fill("X angle", "5")
    np.testing.assert_allclose(space.sites, model.positions(space.poses)[:, foot], atol=1e-4)
    user.type("v")
    user.move(pixel := user.session.pad.markers.mean(axis=0))
    np.testing.assert_allclose(user.pivot(foot), pixel, atol=0.5)


def test_no_marker_or_tag_lies_under_a_control(rng):
    space = space_at(rng.uniform(-1, 1, (30, 2)) * (1.33, 1), arm_model(morphs=MORPHS))
    user = User(space)
    user.edit("key.0")
    frame = user.editor.frame(0)
    spots = [
        *user.session.pad.markers,
        *((text.x, text.y) for text in frame.shapes if isinstance(text, Text)),
    ]
    assert not [spot for spot in spots for panel in frame.panels if panel.box.holds(spot)]


def test_a_markers_menu_renames_duplicates_mirrors_and_resets():
    model = mp.samples.character()
    space = mp.PoseSpace(model)
    space.add((-1, 0), wave := model.rest.rotate("left_arm", y=-60))
    user = User(space)
    user.move((100, 300))
    user.type("F2")
    user.write("wave", "Enter")
    user.click((100, 300), RIGHT)
    user.press("Duplicate")
    user.click((700, 400))
    user.click((700, 400), RIGHT)
    user.press("Mirror")
    user.click((100, 300), RIGHT)
    user.press("Reset")
    assert (space.names, list(space.poses)) == (
        ("wave", "wave.1"),
        [model.rest, mp.motion.mirror(model, wave)],
    )


def test_thumbnails_show_the_keys_as_they_are_now():
    user = User(three_keys())
    user.space.add((0, 0.5), pose := user.space.model.rest.rotate("body", z=90))
    assert user.frame.redraw_in == 0
    *_, last = (shape.pixels for shape in user.frame.shapes if isinstance(shape, Picture))
    np.testing.assert_array_equal(
        last, mp.render(user.space.model, pose, size=(88, 88), background="transparent")
    )


def test_a_positive_weight_is_red_as_in_the_plots():
    user = User(three_keys("nearest"))
    user.type("w")
    assert user.frame.field[120 - 30, 50, :3].tobytes().hex() == RED[1:]


def test_backspace_spares_a_key_that_the_pointer_has_left():
    user = User(three_keys())
    user.move(user.marker("idle"))
    user.send("leave")
    user.type("Backspace")
    assert len(user.space) == 3


def test_many_morphs_are_told_apart_scrolled_searched_and_typed():
    user = posing(arm_model(morphs=MORPHS))
    assert user.reads("mouthSmile0")
    for _ in range(10):
        user.send("wheel", (700, 400), amount=-0.1)
    assert user.reads("mouthSmile2")
    user.drag((791, 400), (700, 590))
    assert user.reads("mouthSmile51")
    assert not user.frame.pose.morphs.any()
    user.fill("Search the morphs", "SMILE 47")
    user.fill("mouthSmile47 value", "2.5")
    assert user.frame.pose == user.space.model.rest.morph({47: 2.5})


def test_the_tree_is_searched():
    user = posing(mp.samples.character(), "hips")
    user.press("hips")
    user.write("rig fo")
    assert not user.reads("left_foot")
    user.press("right_foot")
    assert user.space.model.rig.names[user.session.selection.node] == "right_foot"


def test_a_snap_is_announced_and_the_menu_has_the_remedy():
    space = three_keys()
    space.add((0.5, -0.5), space.model.rest.rotate("arm", z=170))
    with pytest.warns(mp.MorphposeWarning):
        space((0, 0))
    user = User(space)
    assert user.reads("rotation='geodesic'")
    user.press("heightfield")
    assert user.reads("Lingers at each key")
    user.press("Rotations: matrix", "geodesic")
    assert space.rotation == "geodesic"


def test_undo_shares_what_did_not_change(rng):
    model = mp.samples.character()
    user = User(space_at(rng.uniform(-0.9, 0.9, (500, 2)), model))
    user.space.scheme = "inverse-square"
    user.move((400, 300))
    tracemalloc.start()
    for step in range(30):
        user.space.move(0, (1, step / 100))
        assert user.editor.frame(0).pose != model.rest
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 3e6  # the poses alone are 0.7 MB
