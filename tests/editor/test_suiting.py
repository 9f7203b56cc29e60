"""Controls that suit the model: for legs, for faces, for clips, and for how it is drawn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose._editor.shapes import Picture
from morphpose._editor.view3d.gizmo import Gizmo
from tests.editor.driving import FRONT, User, arm_model, three_keys
from tests.editor.test_performing import walker


def posing(model, pose=None, piece=None):
    space = mp.PoseSpace(model)
    space.add((-0.9, 0.5), pose or model.rest, name="one")
    user = User(space)
    user.edit("one", piece)
    return user


@pytest.fixture
def knight(corpus):
    return mp.load(corpus / "characters/gltf/Knight.glb")


@pytest.mark.parametrize("crouch", [0, 0.1])
def test_dragging_the_knee_of_a_pinned_leg_aims_it(knight, crouch):
    knight = mp.edit.remove_parts(knight, [part.name for part in knight._asset.parts if not part.skin])
    knee, foot = map(knight.rig.index, ("lowerleg.l", "foot.l"))
    pose = mp.motion.reach(knight, knight.rest.translate("hips", y=-crouch), {foot: knight.positions()[foot]})
    user = posing(knight, pose)
    user.press("Pin the feet")
    user.click((30, 400))  # so that no ring of the hips is in the way
    start = user.pivot("lowerleg.l")
    user.drag(start, np.add(start, (25, 0)))
    before, after = knight.transforms(pose), knight.transforms(user.space.poses[0])
    assert_allclose(after[foot], before[foot], atol=1e-5)
    assert after[knee, 0, 3] >= before[knee, 0, 3] + crouch / 5
    assert (after[knee, :3, :3] @ before[knee, :3, :3].T @ (0, 0, 1))[0] > 0.2


def test_a_position_is_typed_and_a_foot_brings_its_leg(knight):
    user = posing(knight, piece="foot.l")
    user.fill("Y position", "0.25")
    pose = user.space.poses[0]
    assert knight.positions(pose)[knight.rig.index("foot.l"), 1] == pytest.approx(0.25, abs=1e-4)
    assert_allclose(pose.translation, knight.rest.translation)
    user = posing(arm_model(), arm_model().rest.rotate("body", z=90), "arm")
    user.fill("X position", "2")
    assert_allclose(user.space.model.positions(user.space.poses[0])[1], (2, 1, 0), atol=1e-9)


def test_a_change_is_made_to_all_the_keys_in_one_step():
    user = User(three_keys())
    rest, before = user.space.model.rest, user.space.poses
    user.edit("idle", "arm")
    user.press("Change all the keys")
    user.fill("Z angle", "-40")
    wanted = [rest.rotate("arm", z=-40), rest.rotate("arm", z=20), rest.rotate("arm", z=-40).morph(fat=1)]
    mp.testing.assert_poses_close(user.space.poses, mp.Pose.stack(wanted))
    user.undo()
    assert user.space.poses == before


def test_a_ring_that_is_edge_on_leaves_a_drag_to_the_piece_under_it():
    model = arm_model()
    user = posing(model, piece="arm")
    user.space.camera = FRONT
    start = np.add(user.pivot("arm"), (50, 0))
    assert Gizmo(model, model.rest, 1, user.editor.switcher.mode.viewport).ring_at(start)
    user.drag(start, start - (50, 50))
    assert_allclose(user.space.poses[0].rotation, model.rest.rotate("arm", z=90).rotation, atol=0.01)


def test_an_animal_with_paws_in_the_air_has_all_four_pinned_and_a_head_has_none(corpus):
    fox = mp.load(corpus / "gltf/Fox.glb")
    user = posing(fox.replace(neutral=fox.clips["Run"](0.1)))
    user.press("Pin the feet")
    assert len(user.space.pins) == 4
    user = posing(mp.load(corpus / "characters/face/face.glb"), piece="teeth")
    user.type("Tab")
    assert user.reads("Piece")
    assert not user.reads("Pin the feet")


def test_a_click_on_the_background_deselects_and_a_drag_there_then_orbits():
    user = User(three_keys())
    user.edit("idle", "arm")
    assert user.frame.highlight == 1
    user.click((100, 100))
    assert (user.frame.highlight, user.reads("Angles")) == (-1, False)
    user.drag((100, 100), (150, 100))
    assert (user.space.camera != FRONT, user.project.unsaved) == (True, False)
    user.click(user.pixel_of((2.5, 0, 0)))
    assert user.frame.highlight == 2


def test_thumbnails_show_what_differs_between_the_keys(knight):
    def difference(space):
        user = User(space)
        while user.frame.redraw_in == 0:
            pass
        one, other = (shape.pixels.astype(int) for shape in user.frame.shapes if isinstance(shape, Picture))
        return (abs(one - other).max(axis=-1) > 24).mean()

    space, waving = mp.PoseSpace(knight), knight.rest.rotate("foot.l", x=60)
    space.add((-0.9, 0), knight.rest)
    space.add((0.9, 0), waving)
    one, other = (mp.render(knight, pose, size=(88, 88)).astype(int) for pose in space.poses)
    assert difference(space) > 3 * (abs(one - other).max(axis=-1) > 24).mean()


def test_a_flat_face_of_layers_opens_face_on():
    square = np.array([(0, -1, -1), (0, 1, -1), (0, 1, 1), (0, -1, 1)], float)
    vertices = np.vstack([square, square / 4 + (0.02, 0, 0)])
    smile = vertices * np.repeat([(1, 1, 1), (1, 1, 2)], 4, axis=0)
    faces = [(0, 1, 2), (0, 2, 3), (4, 5, 6), (4, 6, 7)]
    view = posing(mp.Model.from_arrays(vertices, faces, targets={"smile": smile})).frame.view
    assert (view.azimuth, view.elevation) == (90, 0)


def test_a_pinned_clip_has_a_phase(tmp_path):
    model = walker()
    user = posing(model, model.clips["walk"])
    user.fill("Phase value", "0.25")
    walk = model.clips["walk"]
    mp.testing.assert_poses_close(user.frame.pose, walk(walk.start + walk.duration / 4))
    assert mp.load_project(mp.save_project(user.space, tmp_path / "a.json")).poses == user.space.poses


def test_a_frame_of_a_clip_that_travels_stands_with_the_other_keys(corpus):
    characters = corpus / "characters"
    model = mp.load(
        characters / "fbx/pab_arnaud.fbx", clips=[characters / "fbx/pab_run.fbx"], texture_dirs=[]
    )
    user, hips = User(mp.PoseSpace(model)), model.rig.index("Hips")
    user.press("Clips", "pab_run")
    user.type("End")
    far = model.positions(user.frame.pose)[hips] - model.positions()[hips]
    user.type("p")
    user.click((100, 300))
    near = model.positions(user.space.poses[0])[hips] - model.positions()[hips]
    assert np.hypot(*near[::2]) < 0.1 * np.hypot(*far[::2])


def test_morphing_skinning_and_the_range_are_chosen_undone_and_saved(tmp_path):
    user = User(three_keys())
    user.press("More", "Deformation", "Morphing: linear", "gradient")
    user.press("More", "Deformation", "Skinning: linear", "dual-quaternion")
    user.press("More", "Deformation", "The range of the morphs", "Unlimited")
    saved = mp.load_project(mp.save_project(user.space, tmp_path / "a.json"))
    assert (saved.model.morphing, saved.model.skinning, saved.morph_range) == (
        "gradient",
        "dual-quaternion",
        None,
    )
    for _ in range(3):
        user.undo()
    assert (user.space.model.morphing, user.space.model.skinning) == ("linear", "linear")


def test_the_scheme_menu_shows_four_and_the_one_in_use():
    user = User(three_keys())
    user.press("heightfield")
    assert sum(user.reads(name) for name in ("heightfield", "barycentric", "nearest", "gaussian")) == 2
    user.press("More schemes", "gaussian", "gaussian")
    assert (user.space.scheme, user.reads("soft bump")) == (mp.schemes.get("gaussian"), True)


def test_the_ground_the_bones_and_the_shading_are_saved_but_not_undone(tmp_path):
    user = User(three_keys())
    user.space.remove("fat")
    user.type("g", "b", "h")
    user.undo()
    again = User(mp.load_project(mp.save_project(user.space, tmp_path / "a.json")))
    assert (len(again.space), again.frame.shading, bool(again.frame.ground)) == (3, "cel", True)
    assert again.session.state.display.bones


def test_enter_picks_the_only_search_result():
    user = posing(mp.samples.character(), piece="hips")
    user.press("hips")
    user.write("left", "Enter")
    assert user.session.ui.menu
    user.fill("Search the nodes", "head")
    assert (user.space.model.rig.names[user.session.selection.node], user.session.ui.menu) == ("head", None)


def test_a_schemes_long_error_keeps_its_line_and_hides_no_other_message():
    def scheme(sites):
        raise RuntimeError("/a/long/path" * 20 + " and more" * 200)

    user = User(three_keys(scheme), size=(400, 600))
    user.type(" ")
    assert user.reads(f"line {scheme.__code__.co_firstlineno + 1})")
    assert user.reads("There is no take")
    assert not any(text.text.endswith("…") and "path" in text.text for text in user.texts)


def test_undo_goes_back_and_forth_through_a_key_of_four_dimensions():
    user = User(mp.PoseSpace(arm_model()))
    for edit in (lambda: user.space.add((1, 0, 0, 0), user.space.model.rest), lambda: user.space.remove(0)):
        edit()
        user.move((300, 300))
    user.type("p")
    user.click((200, 200))
    shapes = []
    for _ in range(3):
        user.undo()
        shapes.append(user.frame and user.space.sites.size)
    assert shapes == [0, 4, 0]
