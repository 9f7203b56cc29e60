"""Bringing the work of one space into another."""

from copy import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose._spaces.merging import merged
from morphpose._spaces.rigging import with_joint_edit
from morphpose.edit._joints import EditJoints
from tests.editor.driving import arm_model, three_keys

TAKE = mp.Take([(0, 0), (0.5, 0)])


def bring(now, earlier, base):
    now._store.update(lambda state: merged(state, earlier._state, base._state))
    return now


@pytest.fixture
def spaces():
    """Two runs of one cell, and a copy of the first as it began."""
    earlier = three_keys()
    return three_keys(), earlier, copy(earlier)


def turned(space, degrees):
    return space.model.rest.rotate("hand", z=degrees)


def test_with_no_work_nothing_changes(spaces):
    now, earlier, base = (space._state for space in spaces)
    assert not merged(now, earlier, base).changes_from(now)


def test_both_sides_keep_what_they_did(spaces):
    now, earlier, _ = spaces
    earlier.add((0.9, 0.9), turned(earlier, 10))
    earlier.move("idle", (-0.7, -0.7))
    earlier.remove("fat")
    earlier.rename("wave", "hello")
    earlier.takes["take"], earlier.scheme = TAKE, "nearest"
    now.add((-0.9, 0.9), turned(now, 20))
    now.add((-0.5, -0.5), turned(now, 30), "idle")
    now.takes["take"], now.pins, now.morph_range = TAKE.retime(2), ["hand"], (0, 2)
    bring(*spaces)
    assert dict(zip(now.names, now.sites.tolist(), strict=True)) == {
        "idle": [-0.7, -0.7],
        "key.3": [-0.9, 0.9],
        "hello": [0.5, -0.5],
        "key.3.1": [0.9, 0.9],
    }
    assert list(now.poses) == [turned(now, 30), turned(now, 20), earlier.poses[1], turned(now, 10)]
    assert dict(now.takes) == {"take": TAKE.retime(2), "take.1": TAKE}
    assert (now.scheme, now.pins, now.morph_range) == (mp.schemes.Nearest(), ("hand",), (0, 2))


def test_a_key_that_both_have_posed_is_kept_twice_and_a_cells_new_scheme_wins(spaces):
    now, earlier, _ = spaces
    for space, degrees, scheme in ((now, 10, "barycentric"), (earlier, 20, "nearest")):
        space.add((0, 0.5), turned(space, degrees), "fat")
        space.scheme = scheme
    state = bring(*spaces)._state
    assert (now.names[2:], list(now.poses[2:])) == (("fat", "fat.1"), [turned(now, 10), turned(now, 20)])
    assert now.scheme == mp.schemes.Barycentric()
    assert bring(*spaces)._state.is_same_work(state)


@pytest.mark.parametrize("seed", range(20))
def test_no_pose_that_either_side_made_is_lost(spaces, seed):
    rng, made = np.random.default_rng(seed), []
    for space in spaces[:2]:
        poses = [turned(space, degrees) for degrees in rng.uniform(-90, 90, 6)]
        for pose in poses:
            space.add(rng.integers(-1, 2, 2) / 2, pose, rng.choice([None, "idle", "a"]))
            space.move(int(rng.integers(len(space))), rng.normal(size=2))
        made += [pose for pose in poses if pose in list(space.poses)]
    now = bring(*spaces)
    assert all(pose in list(now.poses) for pose in made)
    assert len(set(now.names)) == len(np.unique(now.sites, axis=0)) == len(now)


def test_onto_a_model_with_one_more_target_and_a_wider_pad():
    earlier, now = mp.PoseSpace(arm_model()), mp.PoseSpace(arm_model(morphs=("new", "fat")))
    base, rest = copy(earlier), earlier.model.rest
    earlier.add(0.5, rest.morph(fat=1))
    earlier.add(1, mp.Clip.from_keys([rest, turned(earlier, 90)], [0, 1]))
    earlier.takes["take"] = mp.Take([[0.5], [1]])
    now.add((0, 1), now.model.rest.morph(new=1), "new")
    bring(now, earlier, base)
    assert now.sites.tolist() == [[0, 1], [0.5, 0], [1, 0]]
    assert now.poses.morphs.tolist() == [[1, 0], [0, 1], [0, 0]]
    assert_allclose(now((1, 0), phase=0.5).rotation, turned(now, 45).rotation, atol=1e-9)
    assert now.takes["take"].points.tolist() == [[0.5, 0], [1, 0]]


@pytest.mark.parametrize("side", [0, 1])
def test_a_change_of_joints_on_either_side_leaves_every_key_looking_as_it_did(spaces, side):
    now, earlier, _ = spaces
    earlier.add((0.9, 0.9), turned(earlier, 40).rotate("arm", z=20), "hand")
    expected = earlier.model.vertices(earlier.poses)
    spaces[side]._store.update(
        lambda state: with_joint_edit(state, EditJoints({"hand": "body"}, {"arm": (0, 1, 0)}))
    )
    bring(*spaces)
    assert now.model.rig.parents.tolist() == [-1, 0, 0]
    assert_allclose(now.model.vertices(now.poses), expected, atol=1e-5)
