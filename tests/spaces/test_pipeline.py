"""There is one path from a point to a pose."""

import numpy as np
import pytest

import morphpose as mp
from morphpose._spaces import pipeline
from tests.editor.driving import User, three_keys


@pytest.fixture
def leaning(monkeypatch):
    """Adds a stage that turns the hand by as many tens of degrees as the second key weighs."""

    def stage(poses, weights, _phases):
        return poses.rotate("hand", z=10 * weights[:, 1].reshape(poses.shape))

    monkeypatch.setattr(pipeline, "POSE_STAGES", (*pipeline.POSE_STAGES, lambda _state: stage))


@pytest.mark.usefixtures("leaning")
@pytest.mark.parametrize("rotation", ["matrix", lambda keys, weights: keys[weights.argmax(axis=1)]])
def test_a_new_stage_reaches_spaces_clips_the_editor_and_exports(rotation, tmp_path):
    space = three_keys()
    space.rotation, space.takes["still"] = rotation, mp.Take([(0.5, -0.5)] * 2)
    user = User(space)
    user.move(tuple(user.session.pad.mapping.pixels((0.5, -0.5))))
    exported = mp.load(mp.export(space, tmp_path / "a.glb")).clips["still"](0)
    expected = space.poses[1].rotate("hand", z=10).rotation
    for pose in (
        space((0.5, -0.5)),
        space([[(0.5, -0.5)]])[0, 0],
        space.animate("still")(0),
        user.frame.pose,
    ):
        np.testing.assert_allclose(pose.rotation, expected, atol=1e-9)
    np.testing.assert_allclose(exported.rotation[:3], expected, atol=1e-6)


def test_an_edit_keeps_the_fit_unless_it_changes_the_keys_or_the_scheme():
    fits = []
    space = three_keys(lambda sites: fits.append(len(sites)) or mp.schemes.get("nearest")(sites))
    space((0, 0))
    space.rotation, space.camera, space.takes["a"] = "nlerp", None, mp.Take([(0, 0)])
    space((0, 0))
    assert fits == [3]
    space.remove(0)
    space((0, 0))
    assert fits == [3, 2]
