"""The timeline, second passes, travel, and clips on the pad."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import morphpose as mp
from tests.editor.driving import User, three_keys
from tests.editor.test_takes import record_a_sweep

SWEEP = mp.Take([(-0.5, -0.5), (0.5, -0.5), (0, 0.5)], times=[0, 2, 4])


def playing():
    space = three_keys()
    space.takes["sweep"] = SWEEP
    user = User(space)
    user.type(" ")
    return user


def walker():
    return mp.Model(replace(mp.samples.character()._asset, clips={"walk": mp.samples.walk()}))


def test_a_take_is_scrubbed_trimmed_smoothed_and_retimed():
    user = playing()
    user.drag(user.on_timeline(0.5, "scale"), (user.on_timeline(2.2)[0], 100))
    assert user.frame.pose == user.space(SWEEP(2.2))
    user.fill("Frame", "30")
    user.press("Edit the take", "Trim off what comes before")
    user.fill("Frame", "60")
    user.press("Edit the take", "Trim off what comes after", "Edit the take", "Smooth", "Edit the take")
    user.fill("Length", "5")
    assert user.space.takes["sweep"] == SWEEP.trim(1, 3).smooth(0.2).retime(0.5)
    for _ in range(4):
        user.undo()
    assert user.space.takes["sweep"] is SWEEP


def test_several_takes_are_recorded_renamed_chosen_and_deleted():
    user = playing()
    user.press("Edit the take", "Record another take")
    user.send("press", (100, 300))
    user.wait(1)
    user.send("release", (200, 300))
    user.press("Edit the take")
    user.fill("Name", "sweep")
    assert user.reads("already a take named")
    user.fill("Name", "second")
    assert list(user.space.takes) == ["sweep", "second"]
    user.press("Clips", "sweep", "Edit the take", "Delete the take")
    assert list(user.space.takes) == ["second"]


def test_a_plain_click_after_record_counts_in_and_a_still_take_replaces_nothing():
    user = playing()
    user.press("Record")
    user.click((100, 300))
    user.wait(1.5)
    assert "2" in [text.text for text in user.texts]
    user.wait(2.5)
    assert user.reads("Recording, 1 s")
    user.click((100, 300))
    assert user.space.takes["sweep"] is SWEEP
    assert user.reads("never moved")


def test_a_recording_that_was_left_behind_replaces_nothing():
    space = three_keys()
    abandoned, later = User(space), User(space)
    record_a_sweep(abandoned, [0.05] * 4)
    record_a_sweep(later, [0.05] * 20)
    later.type("v")
    abandoned.editor.finish(500)
    assert [len(take.times) for take in space.takes.values()] == [26]


def test_a_second_pass_drives_its_part_everywhere(tmp_path):
    user = playing()
    space, times = user.space, np.linspace(0, 4, 9)
    user.press("Edit the take", "Record a second pass for", "arm")
    user.move((550, 450))
    user.wait(4)
    np.testing.assert_allclose(user.frame.pose.rotation[1], space.poses[1].rotation[1], atol=1e-9)
    user.wait(4)
    assert user.frame.redraw_in == 0
    assert user.mode == "PlayingTake"

    mp.save_project(space, tmp_path / "a.json")
    copies = mp.load_project(tmp_path / "a.json"), pickle.loads(pickle.dumps(space))
    exported = mp.load(mp.export(space, tmp_path / "a.glb")).clips["sweep"]
    trimmed = space.animate(space.takes["sweep"].trim(0, 4).smooth(0.001))
    for clip in (*(copy.animate("sweep") for copy in copies), exported, trimmed):
        np.testing.assert_allclose(clip(times).rotation[:, 1], [space.poses[1].rotation[1]] * 9, atol=1e-3)
        np.testing.assert_allclose(clip(times).morphs, space(SWEEP(times)).morphs, atol=2e-3)
    user.press("Edit the take", "Drop the pass for 'arm'")
    assert space.takes["sweep"] == SWEEP


def test_frames_of_a_clip_become_keys_without_losing_the_place():
    user = User(mp.PoseSpace(walker()))
    clip = user.space.model.clips["walk"]
    user.type("c")
    user.wait(0.3)
    user.type("p")
    user.wait(9)
    user.click((100, 300))
    user.type("ArrowRight", "p")
    user.click((700, 300))
    user.type("ArrowRight", "p")
    user.click((102, 300))
    assert user.reads("Replaced key.0")
    np.testing.assert_allclose(
        user.space.poses.rotation, clip(0.3 + np.array([2, 1]) / clip.fps).rotation, atol=1e-9
    )
    user.click((700, 300))
    user.type("c")
    np.testing.assert_allclose(user.frame.pose.rotation, clip(0.3 + 2 / clip.fps).rotation, atol=1e-9)


def test_a_pinned_clip_travels_with_the_camera_following(tmp_path):
    user = User(mp.PoseSpace(walker()), path=tmp_path / "a.json")
    user.press("Play", "Use the clip", "Pin the whole clip as a key")
    user.click((100, 300))
    user.type("r")
    user.wait(4)
    user.type(" ")
    user.press("Edit the take", "Travel over the ground")
    model, start, pixel = user.space.model, user.frame.pose, user.pivot("hips")
    user.wait(3)
    assert np.linalg.norm(model.positions(user.frame.pose)[0] - model.positions(start)[0]) > 50
    np.testing.assert_allclose(user.pivot("hips"), pixel, atol=20)
    user.press("Save")
    saved = mp.load_project(tmp_path / "a.json")
    np.testing.assert_allclose(saved.animate("take")(3).translation, user.frame.pose.translation, atol=1e-6)
    assert saved.camera.follow == "hips"


def test_one_command_fits_a_pad_and_one_undoes_it():
    user = User(mp.PoseSpace(walker()))
    user.press("Play", "Use the clip", "Fit a pad to it")
    user.await_job()
    assert (len(user.space), user.mode, user.session.selection.take_name) == (8, "PlayingTake", "walk")
    user.undo()
    assert (len(user.space), dict(user.space.takes)) == (0, {})


@pytest.mark.parametrize(
    ("row", "suffix"), [("Everything, as GLB", ".glb"), ("Everything, as a page", ".html")]
)
def test_exports_go_beside_the_project(row, suffix, tmp_path):
    user = User(playing().space, path=tmp_path / "a.json")
    user.press("More", "Export", row)
    user.await_job()
    expected = mp.export(user.space, tmp_path.parent / f"a{suffix}")
    assert (tmp_path / f"a{suffix}").read_bytes() == expected.read_bytes()


def test_an_export_shows_its_progress_and_can_be_cancelled(tmp_path):
    space = three_keys()
    space.takes["slow"] = SWEEP.retime(0.01)
    user = User(space, path=tmp_path / "a.json")
    user.type("e", ctrl=True)
    while not user.session.ui.job.progress:
        assert user.reads("Exporting a.mp4")
    user.press("Cancel")
    user.await_job()
    assert user.reads("it was interrupted")
    assert not list(tmp_path.iterdir())


def test_save_as_asks_before_it_replaces_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.json").write_text("someone's")
    user = User(three_keys())
    user.type("S", ctrl=True, shift=True)
    user.write("other", "Enter")
    assert (tmp_path / "other.json").read_text("utf-8") == "someone's"
    user.press("Replace it")
    user.space.remove("fat")
    user.press("Save")
    assert mp.load_project("other.json").names == ("idle", "wave")


def test_a_newer_unsaved_copy_is_offered(tmp_path):
    user = User(three_keys(), path=tmp_path / "a.json")
    user.press("Save")
    user.space.remove("fat")
    user.project.rescue()
    again = User(mp.load_project(tmp_path / "a.json"), path=tmp_path / "a.json")
    assert again.reads("a.unsaved.json has work that is newer")
    again.press("Open it", "Save")
    assert again.space.names == ("idle", "wave")
    assert not User(again.space, path=tmp_path / "a.json").reads("newer")
