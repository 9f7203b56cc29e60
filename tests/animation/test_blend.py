import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation, Slerp

from morphpose import Pose, Rig, blend
from morphpose._base.transforms import degrees_between
from morphpose._core import ROTATION_METHODS

each_method = pytest.mark.parametrize("method", ROTATION_METHODS)
WHEEL = Pose(Rig(["wheel"], [-1]))


def random_keys(rng, count, joints=11, spread=None):
    """Poses whose rotations are anywhere, or within about `spread` radians of one another."""
    turns = rng.normal(size=(count, joints, 4))
    if spread is not None:
        small = Rotation.from_rotvec(rng.normal(size=(count * joints, 3)) * spread / 3)
        turns = (Rotation.from_quat(np.tile(turns[0], (count, 1))) * small).as_quat().reshape(turns.shape)
    turns *= rng.choice([-1, 1], (count, joints, 1))
    rig = Rig([None] * joints, [-1] * joints, ["a", "b", "c"])
    return Pose(
        rig,
        rng.normal(size=(count, joints, 3)),
        turns,
        rng.normal(size=(count, joints, 3)),
        rng.normal(size=(count, 3)),
    )


def mixed_weights(rng, rows, count):
    """They sum to 1, and some are negative."""
    return 1.6 * rng.dirichlet(np.ones(count), rows) - 0.6 / count


def nearest_rotation(quaternions, weights):
    matrices = Rotation.from_quat(quaternions.reshape(-1, 4)).as_matrix().reshape(len(quaternions), -1, 3, 3)
    u, _, vt = np.linalg.svd(np.einsum("nk,kjab->njab", weights, matrices))
    u[..., 2] *= np.linalg.det(u @ vt)[..., None]
    return Rotation.from_matrix((u @ vt).reshape(-1, 3, 3)).as_quat().reshape(len(weights), -1, 4)


def normalised_sum(quaternions, weights):
    mean = np.linalg.eigh(np.einsum("kja,kjb->jab", quaternions, quaternions))[1][..., -1]
    total = np.einsum("nk,kj,kja->nja", weights, np.sign((quaternions * mean).sum(axis=-1)), quaternions)
    return total / np.linalg.norm(total, axis=-1, keepdims=True)


def pull(means, quaternions, weights):
    """The weighted sum of the shortest turns from each of `means` (N, J, 4) to the keys."""
    inverse = Rotation.from_quat(means.reshape(-1, 4)).inv()
    turns = [
        (inverse * Rotation.from_quat(np.tile(key, (len(weights), 1)))).as_rotvec() for key in quaternions
    ]
    return np.einsum("nk,knja->nja", weights, np.reshape(turns, (len(turns), len(weights), -1, 3)))


def karcher_mean(quaternions, weights):
    means = quaternions[weights.argmax(axis=1)]
    for _ in range(25):
        step = Rotation.from_rotvec(pull(means, quaternions, weights).reshape(-1, 3))
        means = (Rotation.from_quat(means.reshape(-1, 4)) * step).as_quat().reshape(means.shape)
    return means


def assert_same_rotations(actual, expected, degrees=1e-8):
    assert degrees_between(actual, expected).max() < degrees


@pytest.mark.parametrize(
    ("method", "twin", "spread"),
    [
        ("matrix", nearest_rotation, None),
        ("matrix", nearest_rotation, 1e-4),
        ("nlerp", normalised_sum, None),
        ("geodesic", karcher_mean, 1),
    ],
)
@pytest.mark.parametrize("count", [2, 3, 9])
def test_rotations_match_a_twin(rng, method, twin, spread, count):
    keys, weights = random_keys(rng, count, spread=spread), mixed_weights(rng, 60, count)
    assert_same_rotations(blend(keys, weights, method).rotation, twin(keys.rotation, weights))


def test_the_matrix_mean_takes_weights_of_any_sign_and_size(rng):
    keys, weights = random_keys(rng, 6), rng.normal(size=(2000, 6))
    expected = nearest_rotation(keys.rotation, weights)
    for size in (1, 1e-300, 1e300):
        assert_same_rotations(blend(keys, size * weights).rotation, expected)


def test_the_matrix_mean_stays_accurate_up_to_a_half_turn():
    for gap in 10.0 ** np.arange(1, -5, -0.5):
        keys = WHEEL.rotate("wheel", x=20).rotate("wheel", z=[0, 180 - gap])
        expected = WHEEL.rotate("wheel", x=20).rotate("wheel", z=90 - gap / 2)
        assert_same_rotations(blend(keys, [0.5, 0.5]).rotation, expected.rotation, 1e-6)


def test_the_turns_from_a_geodesic_mean_cancel_however_far_apart_the_keys(rng):
    keys, weights = random_keys(rng, 7), rng.dirichlet(np.ones(7), 300)
    assert abs(pull(blend(keys, weights, "geodesic").rotation, keys.rotation, weights)).max() < 1e-10


def test_geodesic_blending_has_even_speed(rng):
    keys, t = random_keys(rng, 2, joints=1), np.linspace(0, 1, 21)
    expected = Slerp([0, 1], Rotation.from_quat(keys.rotation[:, 0].copy()))(t).as_quat()
    assert_same_rotations(blend(keys, np.column_stack([1 - t, t]), "geodesic").rotation[:, 0], expected)


@pytest.mark.parametrize("degrees", [10, 90, 170])
def test_geodesic_blending_extrapolates_through_whole_turns(degrees):
    start, t = WHEEL.rotate("wheel", x=33, y=71), np.arange(-10, 10.1, 0.25)
    poses = blend(start.rotate("wheel", z=[0, degrees]), np.column_stack([1 - t, t]), "geodesic")
    assert_same_rotations(poses.rotation, start.rotate("wheel", z=degrees * t).rotation, 1e-6)


@pytest.mark.parametrize("joints", [1, 11, 40])
def test_the_other_channels_are_weighted_sums(rng, joints):
    keys, weights = random_keys(rng, 5, joints), rng.normal(size=(2, 7, 5))
    poses = blend(list(keys), weights)
    assert poses.shape == (2, 7)
    for channel in ("translation", "scale", "morphs"):
        assert_allclose(getattr(poses, channel), np.tensordot(weights, getattr(keys, channel), 1), atol=1e-13)


@each_method
def test_one_key_alone_is_exactly_that_key(rng, method):
    keys = random_keys(rng, 5)
    assert blend(keys, np.eye(5), method) == keys
    assert blend(keys, np.eye(5)[2], method) == keys[2]


@each_method
def test_what_all_keys_share_is_kept_exactly(rng, method):
    base = random_keys(rng, 1)[0]
    poses = blend(base.rotate(3, x=[0, 30, 60]), mixed_weights(rng, 50, 3), method)
    assert (poses.translation == base.translation).all()
    assert (np.delete(poses.rotation - base.rotation, 3, axis=1) == 0).all()


@each_method
def test_order_sign_and_frame_make_no_difference(rng, method):
    keys, weights = random_keys(rng, 6, spread=2), mixed_weights(rng, 50, 6)
    expected, order = blend(keys, weights, method), rng.permutation(6)
    assert_same_rotations(blend(keys[order], weights[:, order], method).rotation, expected.rotation)
    negated = keys.replace(rotation=keys.rotation * rng.choice([-1, 1], (6, 11, 1)))
    assert_same_rotations(blend(negated, weights, method).rotation, expected.rotation)
    turned = blend(keys.rotate(4, x=100, y=-50), weights, method)
    assert_same_rotations(turned.rotation, expected.rotate(4, x=100, y=-50).rotation)


@each_method
def test_it_turns_the_short_way(method):
    keys = WHEEL.replace(rotation=[[(-0.062, 0.997, -0.003, 0.052)], [(0.046, -0.742, -0.042, 0.668)]])
    t = np.linspace(0, 1, 50)
    path = blend(keys, np.column_stack([1 - t, t]), method).rotation
    assert degrees_between(path[1:], path[:-1]).sum() == pytest.approx(90, abs=1)


@each_method
@pytest.mark.parametrize("angles", [[0, 180], [0, 120, 240], [0, 90, 180, 270]])
@pytest.mark.parametrize("axis", "xyz")
def test_an_undefined_mean_is_a_rotation_that_order_and_sign_do_not_change(rng, method, angles, axis):
    keys, weights = WHEEL.rotate("wheel", **{axis: angles}), np.full(len(angles), 1 / len(angles))
    expected = blend(keys, weights, method).rotation
    assert np.linalg.norm(expected) == pytest.approx(1)
    for _ in range(6):
        signs = rng.choice([-1, 1], (len(angles), 1, 1))
        other = keys.replace(rotation=signs * rng.permutation(keys.rotation))
        assert_same_rotations(blend(other, weights, method).rotation, expected)


@each_method
def test_any_finite_weights_give_unit_rotations(rng, method):
    awkward = [
        (0, 0, 0),
        (1, -1, 0),
        (-1, 0, 0),
        (-1, -1, -1),
        (5e-324, 0, 5e-324),
        (1e300, -1e300, 1),
        (1e6, -1e6, 1),
    ]
    for keys in (random_keys(rng, 3), random_keys(rng, 3, spread=1e-9)):
        assert_allclose(np.linalg.norm(blend(keys, awkward, method).rotation, axis=-1), 1)


@each_method
def test_every_bit_is_the_same_at_any_width_thread_count_and_place_in_a_batch(
    rng, monkeypatch, simd, plainest, method
):
    keys, weights = random_keys(rng, 6, joints=21), mixed_weights(rng, 300, 6)
    with plainest():
        expected = blend(keys, weights, method)
    for threads in ("1", "3"):
        monkeypatch.setenv("MORPHPOSE_THREADS", threads)
        assert blend(keys, weights[::-1], method)[::-1] == expected
        assert blend(keys, weights[7], method) == expected[7]


def test_a_rotation_method_of_the_users(rng):
    def heaviest(quaternions, weights):
        assert (quaternions.shape, weights.shape) == ((4, 11, 4), (6, 4))
        assert not quaternions.flags.writeable
        assert not weights.flags.writeable
        return 3 * quaternions[weights.argmax(axis=1)]

    keys, weights = random_keys(rng, 4), rng.random((2, 3, 4))
    poses = blend(keys, weights, heaviest)
    assert_allclose(poses.rotation, keys.rotation[weights.argmax(axis=-1)])
    assert_array_equal(poses.translation, blend(keys, weights).translation)
    assert weights.flags.writeable


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (np.ones((1, 4)), r"shape \(1, 1, 4\)"),
        (np.full((1, 1, 4), np.nan), "finite"),
        (np.zeros((1, 1, 4)), "length 0"),
    ],
)
def test_a_faulty_rotation_method_is_a_value_error(result, message):
    with pytest.raises(ValueError, match=message):
        blend([WHEEL, WHEEL], [0.5, 0.5], lambda quaternions, weights: result)


def test_bad_arguments():
    keys = WHEEL.rotate("wheel", z=[0, 90])
    assert blend(keys, np.zeros((0, 2))).shape == (0,)
    for poses, weights, method, message in [
        (keys, [1, 0, 0], "matrix", r"shape \(..., 2\)"),
        (keys, [1, np.nan], "matrix", "finite"),
        (keys, [1, 0], "slerp", "rotation must be one of"),
        (WHEEL, [1], "matrix", "batch"),
        (keys[:0], [], "matrix", "at least 1"),
        ([WHEEL, Pose(Rig(["other"], [-1]))], [1, 0], "matrix", "another rig"),
    ]:
        with pytest.raises(ValueError, match=message):
            blend(poses, weights, method)
    with pytest.raises(TypeError, match="name or a callable"):
        blend(keys, [1, 0], None)


@pytest.mark.parametrize("total", [1, 0.5])
def test_a_scale_that_the_keys_share_is_multiplied_by_the_sum_of_the_weights(rng, total):
    keys = random_keys(rng, 4)
    weights = mixed_weights(rng, 6, 4) * np.array([1, 1, 1, 1, 1, total])[:, None]
    blended = blend(keys.replace(scale=keys.scale[0]), weights)
    assert_array_equal(blended.scale[:5], [keys.scale[0]] * 5)
    assert_allclose(blended.scale[5], total * keys.scale[0])
