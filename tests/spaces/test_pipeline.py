"""There is one path from a point to a pose."""

import numpy as np
import pytest

import morphpose as mp
from morphpose import _core
from tests.editor.driving import User, three_keys
from tests.test_gait_job import gait


@pytest.mark.parametrize("rotation", ["matrix", lambda keys, weights: keys[weights.argmax(axis=1)]])
def test_a_space_its_clips_a_player_the_editor_and_exports_agree(rotation, tmp_path):
    space, point = three_keys(), (0.3, -0.4)
    space.rotation, space.takes["still"] = rotation, mp.Take([point] * 2)
    user, expected = User(space), space(point).rotation
    user.move(tuple(user.session.pad.mapping.pixels(point)))
    for pose in (
        space([[point]])[0, 0],
        space.animate("still")(0),
        mp.Player(space).step(point, 1),
        user.frame.pose,
    ):
        np.testing.assert_allclose(pose.rotation, expected, atol=1e-9)
    exported = mp.load(mp.export(space, tmp_path / "a.glb")).clips["still"](0)
    np.testing.assert_allclose(exported.rotation[:3], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("edit", "remade"),
    [
        (lambda space: space.move("walk", (2, 0)), ["scheme"]),
        (lambda space: setattr(space, "scheme", "nearest"), ["scheme"]),
        (lambda space: space.add((0, 0), space.model.rest), ["keys"]),
        (lambda space: setattr(space, "rotation", "nlerp"), ["keys"]),
        (lambda space: space.add((1, 0), mp.samples.run()), ["keys", "cycle"]),
        (lambda space: setattr(space, "pins", "left_foot"), ["pins"]),
        (lambda space: space.rename("walk", "stroll"), []),
    ],
)
def test_an_edit_compiles_only_what_it_touched(edit, remade):
    before = (space := gait())._pipeline.compiled().tables
    edit(space)
    new = [
        content for content in space._pipeline.compiled().tables if not any(content is old for old in before)
    ]
    assert [_core.TABLE_KINDS[content[0]] for content in new] == remade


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
