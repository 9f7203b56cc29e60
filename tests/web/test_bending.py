"""Morphs and skins that are not linear, in a page."""

import numpy as np
import pytest

import morphpose as mp
from morphpose._spaces.projection import PadProjection
from tests.test_nonlinear_job import SPACES, curling
from tests.web.browsing import decibels
from tests.web.test_page import assert_shows, point_at, rendered
from tests.web.unpacking import content_of

pytestmark = pytest.mark.unsanitized


def pointed_at(page, space, point):
    """Moves the pointer to the pixel nearest `point`, and returns the pose that is there."""
    return space(point_at(page, space, PadProjection(space.sites, space.takes.values()).to_square(point)))


@pytest.mark.parametrize("make", SPACES)
def test_a_page_shows_what_the_renderer_does(visit, make):
    space = make()
    space.camera = mp.Camera(azimuth=20, elevation=50, distance=3, target=space.model.vertices().mean(axis=0))
    page = visit(space)
    for point in [(0.6, 0.2), (0.2, 0.7)]:
        pose, picture = pointed_at(page, space, point), page.picture()
        assert decibels(picture, rendered(space, pose, picture)) > 33


def test_gradient_morphing_is_exact_for_any_sliders_and_during_a_clip(visit):
    fish = curling().model
    swim = mp.motion.adopt(fish, mp.samples.swim())
    page = visit(fish, clips={"swim": swim})
    page.slide("Time", 0.3)
    page.slide("curl", 0.9)
    assert_shows(page, fish, swim(0.3).morph(curl=0.9), 2e-3)  # the clip is baked
    page.choose("Motion", "At rest")
    page.slide("bend", -0.8)
    assert_shows(page, fish, fish.rest.morph(curl=0.9, bend=-0.8), 5e-5)  # single precision, in the normals


def test_a_stage_morphs_each_of_its_actors(visit, tmp_path):
    fish = curling().model
    stage = mp.Stage(
        [
            mp.Actor(model, model.rest, offset=(x, 0, 0))
            for x, model in enumerate([mp.samples.fish(), fish, fish])
        ]
    )
    page, joined = visit(stage), stage._joined(np.zeros(1)).model
    page.slide("curl", 0.7)
    assert_shows(page, joined, stage._joined(np.zeros(1)).clip(0).morph(curl=0.7), 5e-5)


def test_a_users_morphing_is_baked_within_a_thousandth_of_the_size(visit, tmp_path):
    bent = curling().model
    model = bent.replace(morphing=lambda *_: lambda weights: bent.vertices(bent.rest.replace(morphs=weights)))
    page = visit(model)
    mesh = content_of(tmp_path / "page.html")["mesh"]
    texels, points = mesh["shapes"].reshape(-1, 4), mesh["vertices"].reshape(-1, 12)[:, :3]
    for amount in (0.37, 0.81, -0.43, 1.29):
        page.slide("curl", amount)
        table = page.spied("pose")
        moves = [
            table[texels[first:end:2, 3].astype(int)] @ texels[first:end:2, :3]
            for *_, first, end in mesh["spans"].reshape(-1, 4)
        ]
        true = model.vertices(model.rest.morph(curl=amount))
        assert np.linalg.norm((points + moves)[:, None] - true, axis=2).min(axis=1).max() < 1e-3 * 0.5


def test_a_range_holds_in_a_page(visit):
    fish = mp.samples.fish()
    space = mp.PoseSpace(fish)
    for point, morphs in [((0, 0), (0, 0)), ((1, 0), (1, 0)), ((0, 1), (0, 1))]:
        space.add(point, fish.rest.replace(morphs=morphs))
    space.morph_range = (0.2, None)
    page = visit(space)
    pose = pointed_at(page, space, (0.9, 0.05))
    assert pose.morphs[1] == 0.2
    assert_shows(page, fish, pose, 1e-6)
