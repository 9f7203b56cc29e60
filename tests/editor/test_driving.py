"""A gait that walks under the pointer, a cursor that a user's code drives, and pads of many dimensions."""

from dataclasses import replace

import numpy as np
import pytest

import morphpose as mp
from morphpose._rendering.following import shifted
from morphpose._rendering.framing import frame
from morphpose._rendering.scene import Scene
from morphpose._rendering.settings import Settings
from morphpose.testing import assert_poses_close
from tests.editor.driving import User, arm_model, three_keys
from tests.spaces.test_player import gait


def many_dimensions(rng):
    space = mp.PoseSpace(arm_model())
    for point in rng.normal(size=(7, 5)):
        space.add(point, space.model.rest.rotate("arm", z=20 * point[4]))
    return space


def test_the_floor_passes_under_a_gait_as_far_as_a_player_goes():
    user, player = User(space := gait()), mp.Player(space, travel=True)
    user.move(user.marker("key.1"))
    start = user.frame.ground.scroll
    for _ in range(20):
        user.wait(0.1)
        shown, pose = user.frame, player.step((1, 0), 0.1)
    gone = space.model.positions(pose)[0] - space.model.positions(shown.pose)[0]
    assert np.linalg.norm(gone) > 50
    assert np.subtract(shown.ground.scroll, start) == pytest.approx(
        shown.scene.ground.scrolled(gone).scroll, abs=0.02
    )
    np.testing.assert_allclose(shown.pose.rotation, pose.rotation, atol=1e-6)
    assert User(three_keys()).frame.ground is None


def test_a_function_drives_the_cursor_and_a_recording():
    point = [None]
    user = User(space := three_keys(), cursor=lambda: point[0])
    user.move(user.marker(space.names[1]))
    assert_poses_close(user.frame.pose, space.poses[1])
    point[0] = 0.1, 0.2
    assert_poses_close(user.frame.pose, space((0.1, 0.2)))
    user.type("r")
    for x in np.linspace(0.1, 0.5, 26):
        point[0] = x, 0.2
        assert_poses_close(user.frame.pose, space(point[0]))
        user.wait(0.04)
    user.type(" ")
    np.testing.assert_allclose(
        space.takes["take"]([0, 0.5, 1]), [(0.1, 0.2), (0.3, 0.2), (0.5, 0.2)], atol=0.02
    )


@pytest.mark.parametrize(
    ("cursor", "cause"), [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: (1, 2, 3), "shape")]
)
def test_a_cursor_that_fails_is_reported(cursor, cause):
    user = User(three_keys(), cursor=cursor)
    assert user.reads("Reading the cursor failed")
    assert user.reads(cause)
    with pytest.raises(TypeError, match="cursor must be a function"):
        mp.view(three_keys(), cursor=(0, 0))


def test_a_pad_of_five_dimensions_is_blended_driven_and_edited(rng):
    point = [None]
    user = User(space := many_dimensions(rng), cursor=lambda: point[0])
    for key, name in enumerate(space.names):
        user.move(user.marker(name))
        assert_poses_close(user.frame.pose, space.poses[key], degrees=0.5)
    point[0] = rng.normal(size=5)
    assert_poses_close(user.frame.pose, space(point[0]))
    before, start = space.sites, user.marker("key.0")
    user.drag(start, np.add(start, (20, 0)))
    assert np.argwhere(~np.isclose(space.sites, before)).tolist() == [[0, 0]]
    user.press("Pose")
    user.click((400, 330))
    assert space.sites.shape == (8, 5)


def test_a_scrolled_floor_looks_as_if_the_figure_had_moved():
    model, gone = mp.samples.character(), np.array([13.0, -41, 0])
    scene, settings = Scene.of(model, ground=True), Settings.of(size=(160, 120))
    view, moved = frame(model, None, 4 / 3), model.rest.translate("hips", x=gone[0], y=gone[1])
    expected = scene.pictures(moved, lambda _: shifted(view, gone), settings).astype(int)
    errors = [
        abs(
            replace(scene, ground=scene.ground.scrolled(by)).pictures(model.rest, lambda _: view, settings)
            - expected
        ).mean()
        for by in (gone, -gone, 0 * gone)
    ]
    assert errors[0] < min(errors[1:]) / 10
