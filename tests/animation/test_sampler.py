"""A clip that wraps another keeps its exact export, its overlay and its place in a project."""

from dataclasses import replace

import numpy as np
import pytest

import morphpose as mp
from morphpose._animation.baking import bake
from morphpose._animation.sampler import Altered
from morphpose._base.immutable import immutable
from tests.editor.driving import three_keys
from tests.export.models import creature, wandering
from tests.video.videos import decoded
from tests.web.unpacking import content_of


@immutable
class Lifted(Altered):
    """As a mirrored or a travelling clip would, this changes every pose."""

    height: float

    def __call__(self, times):
        return self.source(times).translate(0, y=self.height)


def lifted(clip):
    return mp.Clip(Lifted(clip._sampler, 0.5), clip.start, clip.end)


@pytest.fixture
def space():
    space = three_keys()
    space.takes["walk"] = mp.Take([(-0.5, -0.5), (0.5, -0.5), (0, 0.5)], times=[0, 1, 2], loop=None)
    return space


def reopened(model, clip, folder):
    carrier = mp.Model(replace(model._asset, clips={"clip": clip}))
    mp.save_project(mp.PoseSpace(carrier), folder / "project.json")
    return mp.load_project(folder / "project.json").model.clips["clip"]


@pytest.mark.parametrize("easing", ["linear", "step"])
def test_an_excerpt_is_exported_with_its_own_keys(rng, easing):
    model = creature(rng)
    tracks = bake(model, mp.Clip(wandering(rng, model, easing=easing), 0.25, 1))
    assert {(tuple(track.times), track.interpolation) for track in tracks} == {((0.25, 0.7, 1), easing)}


def test_an_excerpt_of_a_capture_is_exported_at_the_captures_rate(tmp_path):
    model = mp.samples.character()
    times = np.arange(121) / 120
    capture = mp.Clip.from_keys(model.rest.rotate("head", x=30 * np.sin(9 * times)), times)
    path = mp.export(model, tmp_path / "half.bvh", clips={"half": mp.Clip(capture, 0, 0.5)})
    assert "Frames: 61\n" in path.read_text("utf-8")


def test_wrapped_clips_keep_the_overlay(space, tmp_path):
    clip = space.animate("walk")
    options = {"fps": 2, "size": (200, 200), "overlay": True, "camera": mp.Camera(0, 0, 5, (50, 0, 0))}
    whole, excerpt, altered = (
        decoded(mp.record(space.model, each, tmp_path / name / "a.png", **options))
        for name, each in {"whole": clip, "excerpt": mp.Clip(clip, 0, 2), "altered": lifted(clip)}.items()
    )
    assert (whole[0] != whole[1]).any()  # the model is out of sight, so this is the cursor
    np.testing.assert_array_equal(excerpt, whole)
    np.testing.assert_array_equal(altered, whole)
    np.testing.assert_array_equal(lifted(clip)._span.key_times, [0, 1, 2])


def test_a_page_blends_live_only_what_blending_would_replay(space, tmp_path):
    clip = space.animate("walk")
    clips = {"wrapped": mp.Clip(clip, 0, 2), "shorter": mp.Clip(clip, 0.5, 2), "altered": lifted(clip)}
    motions = content_of(mp.export(space, tmp_path / "page.html", clips=clips))["motions"]
    assert [("passes" in motion, "tracks" in motion) for motion in motions] == [(1, 0), (0, 1), (0, 1)]


def test_a_project_saves_a_clips_own_form(rng, tmp_path):
    model = creature(rng)
    clip = mp.Clip(wandering(rng, model, easing="smooth"), 0.1, 1.2).looped()
    found, times = reopened(model, clip, tmp_path), rng.uniform(0, 1.5, 50)
    assert (found.start, found.end, type(found._sampler)) == (0.1, 1.2, type(clip._sampler))
    assert found(times) == clip(times)


def test_a_project_bakes_a_clip_that_has_no_form_of_its_own(space, rng, tmp_path):
    clip, times = lifted(space.animate("walk")), rng.uniform(0, 2, 50)
    mp.testing.assert_poses_close(
        reopened(space.model, clip, tmp_path)(times), clip(times), degrees=0.02, atol=1e-3
    )
