import numpy as np
import pytest

from morphpose import Model, MorphposeWarning, PoseSpace, Rig
from morphpose._base.transforms import degrees_between
from morphpose._spaces.snaps import find_snaps
from tests.schemes.layouts import grid, ring

MODEL = Model.from_arrays(np.eye(3), [(0, 1, 2)], rig=Rig(["body", "arm", "leg"], [-1, 0, 0]))


def snaps(sites, angles, method):
    return find_snaps(np.array(sites, float), MODEL.rest.rotate("arm", z=angles), method)


def test_the_warning_names_the_joints_and_keys_and_comes_once():
    space = PoseSpace(MODEL)
    space.add((0, 0), MODEL.rest, "idle")
    space.add((1, 0), MODEL.rest.rotate("arm", z=175).rotate("leg", x=160), "wave")
    with pytest.warns(MorphposeWarning, match="'arm' turns 175° .* 'idle' and 'wave'.*snap.*'leg'") as caught:
        space((0.5, 0))
    assert caught[0].filename == __file__
    path = space(np.linspace((0, 0), (1, 0), 101)).rotation[:, 1]
    assert degrees_between(path[1:], path[:-1]).max() > 10 * 1.75


@pytest.mark.parametrize(
    ("method", "calm", "snapping"), [("matrix", 150, 155), ("nlerp", 179, 180), ("geodesic", 179, 180)]
)
def test_each_method_has_its_own_limit(method, calm, snapping):
    assert not snaps([(0, 0), (1, 0)], [0, calm], method)
    (snap,) = snaps([(0, 0), (1, 0)], [0, snapping], method)
    assert (snap.joint, snap.keys, snap.degrees) == (1, (0, 1), pytest.approx(snapping))


@pytest.mark.parametrize("method", ["matrix", "geodesic"])
def test_keys_with_others_between_them_are_not_neighbours(method):
    assert not snaps([(0, 0), (1, 0), (2, 0)], [0, 90, 180], method)
    assert not snaps(grid(2), [0, 90, 90, 180], method)
    assert not snaps(ring(4), [0, 90, 180, 270], method)


def test_clusters_are_neighbours_across_a_gap(rng):
    sites = np.vstack([rng.normal(size=(30, 2)), rng.normal(size=(30, 2)) + 100])
    (snap,) = snaps(sites, np.repeat([0, 170], 30), "matrix")
    assert snap.keys[0] < 30 <= snap.keys[1]


def test_nlerp_goes_the_long_way_round_a_full_turn():
    (snap,) = snaps(ring(4), [0, 90, 180, 270], "nlerp")
    assert snap.degrees == pytest.approx(270)
    assert "long way" in snap.message


def test_a_users_method_is_not_judged():
    assert not snaps([(0, 0), (1, 0)], [0, 180], lambda quaternions, weights: None)
