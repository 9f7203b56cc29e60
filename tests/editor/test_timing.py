"""The timeline of a take: its marks, its spans, and the changes of timing that they make."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose._editor.shapes import Picture
from morphpose._editor.timeline import timing
from morphpose._editor.timeline.bands import COLORS
from tests.editor.driving import User, arm_model
from tests.editor.test_performing import SWEEP, playing

GLIDE = mp.Take([0, 4], times=[1, 5], loop=None, phases=[0, 8]).layer(mp.Take([4, 0], times=[0, 4]), "arm")


def steepest_change_of_speed(take):
    times = np.arange(take.times[0], take.times[-1], 0.04)
    return abs(np.diff(take(times), 2, axis=0)).max() / 0.04


def test_a_hold_eases_in_and_out_and_leaves_the_rest_as_it_was():
    held = timing.held(GLIDE, 3, 1)
    assert_allclose(held([2, 3.2, 3.8, 5, 6])[:, 0], [1, 2, 2, 3, 4])
    assert_allclose(held.layers[0].take(3.5), [2])
    assert steepest_change_of_speed(held) < 0.25 < steepest_change_of_speed(GLIDE.warp([3, 3], [3, 4]))


def test_a_cut_bridges_its_gap_and_keeps_a_gaits_stride():
    cut = timing.cut(GLIDE, (2, 3))
    assert_allclose(cut([1.5, 2, 2.5, 4])[:, 0], [0.5, 1.5, 2.5, 4], atol=0.02)
    assert abs(np.diff(cut(np.linspace(1, 4, 301)), axis=0)).max() < 0.08
    assert_allclose(cut.phases, 2 * (cut.times - 1), atol=1e-9)
    assert_allclose(cut.layers[0].take(2.5), [1.5])


@pytest.mark.parametrize("seed", range(20))
def test_any_span_can_be_held_sped_cut_or_overwritten(seed):
    rng = np.random.default_rng(seed)
    take = mp.Take(
        rng.normal(size=(9, 2)), np.cumsum(rng.uniform(0.01, 1, 9)), loop=rng.choice([None, 0, 0.5])
    )
    first, last = take.times[[0, -1]]
    start, end = np.sort(
        rng.choice([take.times[-(seed % 2)], *rng.uniform(first, last, 2)], 2, replace=False)
    )
    flat = timing.overwritten(take, (start, end), lambda seconds: np.full((len(seconds), 2), 7.0), 25)
    assert_allclose(flat((start + end) / 2), 7)
    for edited, added in (
        (timing.held(take, start, 0.3), 0.3),
        (timing.with_speed(take, (start, end), 2), (start - end) / 2),
        (timing.cut(take, (start, end)), start - end),
        (flat, 0),
    ):
        assert edited.duration == pytest.approx(take.duration + added)
        kept = take.times[(take.times < start - timing.EASE) & (take.times > first)]
        assert_allclose(edited(kept), take(kept), atol=1e-9)


def test_the_timeline_has_frame_numbers_and_a_band_for_each_key():
    user = playing()
    assert all(user.reads(words) for words in ("50 100", "idle wave fat"))
    (bands,) = (
        shape.pixels for shape in user.frame.shapes if isinstance(shape, Picture) and shape.width > 99
    )
    column = bands[:, round(len(bands[0]) * 1 / SWEEP.duration), :3]
    shares = [(column == color).all(axis=1).mean() for color in COLORS[:3]]
    weights = user.space.weights(SWEEP(1)).clip(0)
    assert_allclose(shares, weights / weights.sum(), atol=0.03)


def test_dragging_a_mark_moves_its_key_in_one_step_and_escape_puts_it_back():
    user = playing()
    user.drag(*(user.on_timeline(seconds, "marks") for seconds in (2, 2.5, 3)))
    take = user.space.takes["sweep"]
    assert_allclose(take([0, 3, 4]), SWEEP.points, atol=0.03)
    user.send("press", user.on_timeline(3, "marks"))
    user.move(user.on_timeline(1, "marks"))
    user.type("Escape")
    assert user.space.takes["sweep"] is take
    user.undo()
    assert user.space.takes["sweep"] is SWEEP


def test_a_pose_is_held_a_beat_sped_up_and_a_span_cut_and_all_is_saved(tmp_path):
    user = playing()
    user.click(user.on_timeline(2, "scale"))
    user.press("Timing", "Hold this pose")
    assert_allclose(user.space.takes["sweep"]([2.15, 2.35]), [(0.5, -0.5)] * 2)
    user.click(user.on_timeline(1))
    user.press("Timing", "Speed up the span")
    assert user.space.takes["sweep"].duration == pytest.approx(SWEEP.duration + 0.5 - 2 / 3, abs=0.05)
    before = user.space.takes["sweep"].duration
    user.drag(user.on_timeline(2.5), user.on_timeline(3))
    user.press("Timing", "Cut the span")
    assert user.space.takes["sweep"].duration == pytest.approx(before - 0.5)
    assert mp.load_project(mp.save_project(user.space, tmp_path / "a.json")).takes == user.space.takes
    for _ in range(3):
        user.undo()
    assert user.space.takes["sweep"] is SWEEP


def perform(user, pixel, seconds):
    """Wait out the count-in at `pixel`, and stay near it."""
    user.move(pixel)
    for step in range(round(10 * (3 + seconds)) + 1):
        user.wait(0.1)
        user.move((pixel[0] + step % 2, pixel[1]))


def test_a_span_is_recorded_again_and_a_second_pass_survives_that_and_a_whole_new_take():
    user = playing()
    user.space.takes["sweep"] = layered = SWEEP.layer(mp.Take([(0, 0.5)]), "fat")
    user.drag(user.on_timeline(1), user.on_timeline(3))
    user.press("Timing", "Record the span again")
    perform(user, user.marker("idle"), 2)
    take = user.space.takes["sweep"]
    assert user.mode == "PlayingTake"
    assert_allclose(take([0.5, 1, 1.5, 2.5, 3, 3.5]), SWEEP([0.5, 1, 0, 0, 3, 3.5]), atol=0.01)
    assert take.layers == layered.layers
    user.type("r")
    perform(user, user.marker("wave"), 0)
    assert user.frame.pose.morphs[0] == pytest.approx(1)
    user.type(" ")
    assert [layer.nodes for layer in user.space.takes["sweep"].layers] == [("fat",)]


def test_a_second_pass_for_chosen_morphs_leaves_the_others():
    model = arm_model(morphs=("smile", "blink", "frown"))
    space = mp.PoseSpace(model)
    for point, morphs in (((-0.5, 0), {}), ((0.5, 0), {"smile": 1}), ((0, 0.5), {"blink": 1})):
        space.add(point, model.rest.morph(morphs), name=next(iter(morphs), "idle").upper())
    space.takes["talk"] = mp.Take([(0.5, 0)] * 2, times=[0, 1])
    user = User(space)
    user.press("Play", "Edit the take", "Record a second pass for", "Some of the morphs", "frown", "blink")
    user.press("Record 1 morph")
    perform(user, user.marker("BLINK"), 1.5)
    assert_allclose(space.animate("talk")(0.5).morphs, [1, 1, 0], atol=0.02)
