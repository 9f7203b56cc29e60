"""A skeleton, which is a model with no vertices, works wherever any other model does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose._editor.events import RIGHT
from tests.editor.driving import User
from tests.formats.facts import DATA
from tests.formats.fbx.builder import Fbx
from tests.video.videos import decoded

FRONT = mp.Camera(azimuth=0, elevation=0, distance=8, target=(1.5, 1, 0))


@pytest.fixture
def arm():
    return mp.load(DATA / "arm.bvh")


@pytest.fixture
def space(arm):
    space = mp.PoseSpace(arm)
    for number, point in enumerate([(-0.5, -0.5), (0.5, -0.5), (0, 0.5)]):
        space.add(point, arm.rest.rotate(0, z=40 * number))
    space.camera = FRONT
    return space


def test_a_bone_is_drawn_from_each_joint_to_its_child(arm):
    poses = arm.rest.rotate(0, z=[0, -90])
    upright, level = mp.render(arm, poses, size=(80, 80), camera=FRONT, background=None)[..., 3] > 0
    assert upright[24:58, 39:41].any(axis=1).all()
    assert level[57:60, 41:74].any(axis=0).all()
    assert not upright[:, 50:].any()


def test_cameras_and_markers_on_the_floor_are_no_bones(tmp_path):
    file = Fbx()
    file.model("target", file.model("camera", subkind="Camera"), Lcl_Translation=(900, 0, 0))
    hips = file.model("hips", file.model("floor", subkind="LimbNode"), "LimbNode", Lcl_Translation=(0, 5, 0))
    file.model("head", hips, "LimbNode", Lcl_Translation=(0, 1, 0))
    file.animate(file.stack("walk")[1], hips, "Lcl Translation", [0, 1], Z=[0, 50])
    model = file.load(tmp_path)
    for skeleton, unit in ((model, 1), (mp.load(mp.export(model, tmp_path / "a.glb")), 0.01)):
        corners = skeleton._drawn_model.vertices() / unit
        assert_allclose([corners.min(axis=0), corners.max(axis=0)], [(0, 5, 0), (0, 6, 0)], atol=0.2)


def test_it_records_and_exports(arm, tmp_path):
    clip = arm.clips["arm"]
    first, *_, last = decoded(mp.record(arm, clip, tmp_path / "a.gif", fps=50, size=(64, 64)))
    assert not np.array_equal(first, last)
    again = mp.load(mp.export(arm, tmp_path / "a.glb"))
    assert (again.rig, again.parts) == (arm.rig, ())
    assert_allclose(again.positions(again.clips["arm"](0.05)), arm.positions(clip(0.05)), atol=1e-5)
    assert np.load(mp.export(arm, tmp_path / "a.npz"))["vertices"].shape == (0, 3)
    assert mp.load(mp.export(arm, tmp_path / "a.obj")).parts == ("bones", "joints")


def test_it_is_a_pose_space_whose_distances_are_between_joints(space, tmp_path):
    mp.save_project(space, tmp_path / "a.json")
    assert mp.load_project(tmp_path / "a.json").poses == space.poses
    assert mp.check(space)
    lifted = space.poses.translate(0, x=2).translate("Ball", x=2)
    (row,) = mp.compare(space, ["nearest"], truth=(space.sites, lifted))
    assert row.truth_distance == pytest.approx(2)


def test_a_click_on_a_bone_selects_its_joint(space):
    space.move(2, (-1, 0.5))  # or its marker would lie over the hand
    user = User(space)
    user.edit(space.names[0])
    for point, node in [((1.5, 2.12, 0.06), "Hand"), ((1.5, 0.6, 0), "Upper arm")]:
        user.click(user.pixel_of(point), RIGHT)
        assert space.model.rig.names[user.session.selection.node] == node
