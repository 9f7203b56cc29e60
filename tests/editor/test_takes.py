"""Recording and playing takes, and playing a model's clips."""

from dataclasses import replace

import numpy as np
import pytest

import morphpose as mp
from morphpose._editor.shapes import Line
from tests.editor.driving import User, arm_model, three_keys


def wide_keys():
    """Keys that span (−1, 0) to (1, 0), so that a cursor between those points is never eased."""
    space = three_keys()
    space.move("idle", (-1, 0))
    space.move("wave", (1, 0))
    return space


def record_a_sweep(user, intervals):
    """Move the pointer right from (−1, 0), at one unit a second."""
    user.move((100, 300))
    user.type("r")
    for interval, elapsed in zip(intervals, np.cumsum(intervals), strict=True):
        user.wait(interval)
        user.move((100 + 300 * elapsed, 300))


@pytest.mark.parametrize("rate", [13, 25, 60, 1000, "uneven"])
def test_a_take_has_25_samples_a_second_however_events_come(rate, rng):
    intervals = rng.uniform(0.01, 0.03, 100) if rate == "uneven" else np.ones(2 * rate)
    user = User(wide_keys())
    record_a_sweep(user, 2 * intervals / intervals.sum())
    user.type("v")
    take = user.space.takes["take"]
    np.testing.assert_array_equal(take.times, np.arange(51) / 25)
    np.testing.assert_allclose(take.points, np.column_stack([take.times - 1, np.zeros(51)]), atol=1e-9)
    assert take.loop == 0.5


def test_a_resting_pointer_is_recorded_at_rest():
    user = User(wide_keys())
    user.move((100, 300))
    user.type("r")
    user.wait(2)
    user.move((700, 300))
    user.wait(1)
    user.editor.finish(user.time)
    np.testing.assert_allclose(user.space.takes["take"]([0, 1.9, 2, 3])[:, 0], (-1, -1, 1, 1), atol=1e-9)


def test_recording_replaces_the_take_and_undo_brings_it_back():
    space = wide_keys()
    space.takes = before = {"dance": mp.Take([(0, 0), (1, 1)]), "other": mp.Take([(0, 0), (0, 1)])}
    user = User(space)
    record_a_sweep(user, [0.05] * 20)
    user.type("r")
    assert (len(space.takes["dance"].points), space.takes["other"]) == (26, before["other"])
    user.undo()
    assert dict(space.takes) == before


def test_a_recording_with_no_length_keeps_the_old_take():
    space = wide_keys()
    space.takes["take"] = before = mp.Take([(0, 0), (1, 1)])
    User(space).type("r", " ")
    assert space.takes["take"] is before


def test_play_loops_between_the_samples_and_draws_the_path():
    user = User(wide_keys())
    record_a_sweep(user, [0.05] * 20)
    user.type(" ")
    start = user.time
    user.move((10, 100))
    for seconds, x in [(0.01, -0.99), (1, 0), (1.25, -0.5), (1.5, -1), (3.3, -0.7)]:
        user.time = start + seconds
        frame = user.frame
        np.testing.assert_allclose(frame.pose.rotation, user.space((x, 0)).rotation, atol=1e-9)
        assert frame.redraw_in == 0
    path = max((shape.points for shape in frame.shapes if isinstance(shape, Line)), key=len)
    np.testing.assert_allclose(path, np.linspace((100, 300), (400, 300), 26))
    cursors = [(box.x + box.radius, box.y + box.radius) for box in frame.shapes if hasattr(box, "radius")]
    assert np.isclose(cursors, (190, 300)).all(axis=1).any()
    user.type(" ")
    user.wait(5)
    assert (user.frame.pose, user.frame.redraw_in) == (frame.pose, None)


def test_play_with_no_take_says_how_to_make_one_for_a_while():
    user = User(three_keys())
    user.type(" ")
    assert user.mode == "Viewing"
    assert user.reads("no take to play")
    user.wait(user.frame.redraw_in)
    assert not user.reads("no take to play")
    assert user.frame.redraw_in is None


def test_saving_while_recording_saves_the_take(tmp_path):
    user = User(three_keys(), path=tmp_path / "a.json")
    record_a_sweep(user, [0.05] * 4)
    user.type("s", ctrl=True)
    assert list(mp.load_project(tmp_path / "a.json").takes) == ["take"]


def test_a_frame_of_the_models_clip_becomes_a_key():
    model = arm_model()
    clip = mp.Clip.from_keys([model.rest, model.rest.rotate("arm", z=90)], [10, 12])
    user = User(mp.PoseSpace(mp.Model(replace(model._asset, clips={"lift": clip}))))
    user.press("Clips")
    user.press("lift")
    user.wait(2.5)
    assert user.frame.pose == clip(10.5)
    user.type(" ", "ArrowRight")
    user.wait(1)
    assert user.frame.redraw_in is None
    user.type("p")
    user.click((400, 300))
    np.testing.assert_allclose(user.space.poses[0].rotation, clip(10.5 + 1 / 30).rotation)


def test_the_cursor_eases_to_a_stop_beyond_the_keys_and_a_take_records_that():
    user = User(wide_keys())
    user.move((400, 560))
    user.type("r")
    user.wait(1)
    shown = user.frame.pose
    user.type("v")
    stop = (0, -0.25 * 0.5)  # a quarter of the keys' height
    np.testing.assert_allclose(user.space.takes["take"].points[-1], stop, atol=1e-6)
    np.testing.assert_allclose(shown.rotation, user.space(stop).rotation, atol=1e-6)


def test_a_takes_new_name_is_kept_on_clicking_away():
    space = wide_keys()
    space.takes["take"] = mp.Take([(0, 0), (1, 0)])
    user = User(space)
    user.type(" ")
    user.press("Edit the take", "take")
    user.write("dance")
    user.click((400, 80))
    assert list(space.takes) == ["dance"]


def test_fitting_a_pad_keeps_the_settings_and_replaces_the_takes_with_the_keys():
    model = arm_model()
    poses = [model.rest.rotate("arm", z=angle).morph(fat=angle % 20 / 20) for angle in range(0, 90, 5)]
    clip = mp.Clip.from_keys(poses, np.arange(18) / 6)
    space = mp.PoseSpace(mp.Model(replace(model._asset, clips={"swing": clip})))
    space.add((0, 0), model.rest)
    space.pins, space.morph_range, space.takes["old"] = ["hand"], (0, 2), mp.Take([(0, 0), (1, 0)])
    user = User(space)
    user.type("c")
    user.editor.switcher.mode._fit(4)
    user.await_job()
    assert (len(space), list(space.takes), space.pins, space.morph_range) == (4, ["swing"], ("hand",), (0, 2))
    user.undo()
    assert list(space.takes) == ["old"]
