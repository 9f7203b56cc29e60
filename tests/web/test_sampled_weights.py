"""The sampled tables that a page uses in place of a user's code or a huge scheme, and the size of a page."""

import numpy as np
import pytest

import morphpose as mp
from morphpose._base.labels import distinct_labels
from morphpose._spaces.projection import PadProjection
from morphpose.schemes._catalog import NAMES
from tests.web import spaces
from tests.web.spaces import random_space
from tests.web.unpacking import content_of, weights_of


@pytest.fixture
def page(tmp_path):
    return tmp_path / "page.html"


def as_users(name):
    return lambda sites: mp.schemes.get(name)(sites).__call__


def assert_exact_at_the_keys(space, page):
    positions = content_of(page)["keys"]["positions"].reshape(-1, 2)
    np.testing.assert_allclose(positions, PadProjection(space.sites).to_square(space.sites))
    stored, keys, counts = np.unique(positions.astype(np.float32), True, False, True, 0)
    np.testing.assert_array_equal(
        weights_of(page)(stored)[counts == 1], np.eye(len(space))[keys[counts == 1]]
    )


def errors_between(space, page, rng):
    places = rng.uniform(-1, 1, (5000, 2))
    return abs(weights_of(page)(places) - space.weights(PadProjection(space.sites).from_square(places))).max(
        axis=1
    )


@pytest.mark.parametrize("scheme", [*map(as_users, NAMES), spaces.scipy_rbf])
def test_exact_at_the_keys_and_close_between(scheme, page, rng):
    space = random_space(rng, scheme)
    mp.export(space, page)
    assert_exact_at_the_keys(space, page)
    errors = errors_between(space, page, rng)
    assert errors.mean() < 0.002
    assert np.quantile(errors, 0.99) < 0.005
    np.testing.assert_allclose(weights_of(page)(rng.uniform(-1, 1, (99, 2))).sum(axis=1), 1, atol=1e-12)


@pytest.mark.parametrize(
    "sites",
    [
        [(3, 4)],
        [(0, 0), (0, 1)],
        [(0, 0), (1, 1), (2, 2)],
        [(1e6, 100), (1e6 + 640, 100), (1e6, 580)],
        [(0, 0), (1e-9, 0), (1, 0), (0, 1)],
        [(0,), (1,), (5,)],
        [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)],
    ],
    ids=["one", "column", "diagonal", "pixels", "twins", "1D", "cube"],
)
def test_any_layout(sites, page, rng):
    space = mp.PoseSpace(spaces.bumpy(1), as_users("inverse-square"))
    for site in sites:
        space.add(site, space.model.rest)
    mp.export(space, page)
    assert_exact_at_the_keys(space, page)
    assert errors_between(space, page, rng).mean() < 0.002
    pad = PadProjection(space.sites)
    np.testing.assert_allclose(pad.from_square(pad.to_square(space.sites)), space.sites, atol=1e-9)
    assert abs(pad.to_square(space.sites)).max() < 0.9


@pytest.mark.parametrize("scheme", [spaces.nan_outside_the_hull, spaces.nan_on_a_key])
def test_a_scheme_with_no_answer_in_places(scheme, page, rng):
    space = random_space(rng, scheme)
    mp.export(space, page)
    assert_exact_at_the_keys(space, page)
    inside = rng.dirichlet(np.ones(6), 200) @ space.sites
    np.testing.assert_allclose(
        weights_of(page)(PadProjection(space.sites).to_square(inside)), space.weights(inside), atol=0.01
    )


def test_a_broken_scheme_writes_nothing(page, rng):
    space = random_space(rng, lambda sites: lambda points: np.ones((len(points), 2)))
    with pytest.raises(ValueError, match="the weights from scheme"):
        mp.export(space, page)
    assert not list(page.parent.iterdir())


def test_a_scheme_too_wild_to_sample_warns(page, rng):
    space = random_space(rng, lambda sites: lambda points: np.sin(5000 * points @ sites.T))
    with pytest.warns(mp.MorphposeWarning, match="differ from the scheme's"):
        mp.export(space, page)


def test_the_sample_stays_small_with_many_keys_and_a_long_take(page, rng):
    dance = mp.samples.dance()
    space = mp.PoseSpace(dance.model, rotation="geodesic")
    for point in rng.uniform(-1, 1, (30, 2)):
        space.add(point, dance(point))
    space.takes["long"] = mp.Take(rng.uniform(-1, 1, (25 * 300, 2)))
    assert mp.export(space, page).stat().st_size < 600_000
    space.takes = {}
    assert mp.export(space, page).stat().st_size < 400_000


def test_the_same_space_gives_the_same_bytes(page, rng):
    space = random_space(rng)
    assert mp.export(space, page).read_bytes() == mp.export(space, page).read_bytes()


def test_a_scheme_with_no_answer_on_a_key_keeps_its_weights_outside_the_hull(page, rng):
    space = random_space(rng, spaces.nan_on_a_key)
    mp.export(space, page)
    assert errors_between(space, page, rng).mean() < 0.002


def test_a_page_grows_no_faster_than_its_keys(page, rng):
    dance = mp.samples.dance()
    space = mp.PoseSpace(dance.model)
    for point in rng.uniform(-1, 1, (600, 2)):
        space.add(point, dance(point))
    assert mp.export(space, page).stat().st_size < 800_000


def test_shortened_names_stay_unlike(rng):
    for _ in range(200):
        words = rng.choice(["mouth", "Smile_", "Left", "a_long_middle.", "7"], (12, rng.integers(1, 9)))
        names = sorted({"".join(row) for row in words})
        assert len(set(distinct_labels(names, 14))) == len(names)
    assert distinct_labels(["rig.mouthSmileLeft", "rig.mouthSmileRight"], 15) == [
        "mouthSmileLeft",
        "mouthSmileRight",
    ]


@pytest.mark.parametrize("has_clips", [False, True])
def test_a_take_may_touch_a_key_at_which_the_scheme_is_nan(tmp_path, has_clips):
    def shepard(sites):
        def weigh(points):
            with np.errstate(all="ignore"):
                inverse = 1 / ((points[:, None] - sites) ** 2).sum(axis=2)
                return inverse / inverse.sum(axis=1, keepdims=True)

        return weigh

    space = mp.samples.dance()
    if has_clips:
        space.add((1, 1), mp.samples.walk())
    space.scheme = shepard
    assert mp.export(space, tmp_path / "page.html").exists()
    with pytest.raises(ValueError, match=r"take 'dance' .* scheme 'shepard' .* exactly on the key 'crouch'"):
        mp.export(space, tmp_path / "dance.glb")
