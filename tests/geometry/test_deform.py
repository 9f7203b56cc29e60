import numpy as np
import pytest

import morphpose as mp
from tests import twins


def random_case(rng, vertices, morphs, nodes=5):
    """A random case with targets from sparse to dense, and both single-bone runs and blended vertices."""
    rig = twins.random_rig(rng, nodes, morphs)
    rest = twins.random_pose(rng, rig)
    base = rng.normal(size=(vertices, 3))
    moved = rng.random((morphs, vertices, 1)) < rng.choice([0, 0.02, 0.3, 0.6, 1], (morphs, 1, 1))
    targets = base + moved * rng.normal(size=(morphs, vertices, 3))
    weights = np.eye(nodes)[np.arange(vertices) // 70 % nodes]
    mixed = np.arange(vertices) % 300 > 200
    weights[mixed] += rng.random((mixed.sum(), nodes))
    model = mp.Model.from_arrays(base, [(0, 0, 0)], targets=targets, rest=rest, skin=weights)
    return model, lambda pose: twins.deformed(base, targets, weights, rest, pose)


@pytest.mark.usefixtures("simd")
@pytest.mark.parametrize(("vertices", "morphs"), [(1, 0), (3, 2), (255, 9), (256, 1), (257, 40), (1100, 23)])
def test_vertices_match_numpy(rng, vertices, morphs):
    model, twin = random_case(rng, vertices, morphs)
    poses = twins.random_pose(rng, model.rig, (19,))
    np.testing.assert_allclose(model.vertices(poses), [twin(pose) for pose in poses], rtol=1e-4, atol=2e-4)


def test_a_frame_is_the_same_in_any_batch_on_any_machine(rng, monkeypatch, simd, plainest):
    model, _ = random_case(rng, 3000, 20)
    poses = twins.random_pose(rng, model.rig, (70,))
    with plainest():
        alone = np.array([model.vertices(pose) for pose in poses])
    for threads in ("1", "3", "8"):
        monkeypatch.setenv("MORPHPOSE_THREADS", threads)
        assert np.array_equal(model.vertices(poses), alone)


@pytest.mark.usefixtures("simd")
@pytest.mark.parametrize("vertices", [1, 21, 22, 256, 300])
def test_nothing_is_written_outside_out(rng, vertices):
    model = mp.Model.from_arrays(rng.normal(size=(vertices, 3)), [(0, 0, 0)])
    frames = np.full((7, vertices, 3), np.nan, np.float32)
    middle = frames[1:6]
    assert model.vertices(mp.Pose.stack([model.rest] * 5), out=middle) is middle
    assert np.isnan(frames[[0, 6]]).all()
    assert (middle == model.vertices()).all()


def test_nine_targets_all_count_with_one_at_minus_one():
    base = np.zeros((9, 3))
    targets = [base + np.eye(9)[index][:, None] for index in range(9)]
    model = mp.Model.from_arrays(base, [(0, 1, 2)], targets=targets)
    morphs = [1] * 8 + [-1]
    assert model.vertices(model.rest.replace(morphs=morphs))[:, 0].tolist() == morphs


def test_transforms_match_scipy(rng):
    rig = twins.random_rig(rng, 12)
    poses = twins.random_pose(rng, rig, (2, 3))
    model = mp.Model.from_arrays(np.eye(3), [(0, 1, 2)], rig=rig)
    expected = [[twins.world_matrices(pose) for pose in row] for row in poses]
    np.testing.assert_allclose(model.transforms(poses), expected, atol=1e-12)


def test_a_chain_at_the_node_limit():
    count = 65_536
    rig = mp.Rig([None] * count, np.arange(count) - 1)
    model = mp.Model.from_arrays(np.eye(3), [(0, 1, 2)], rig=rig, skin=([[count - 1]] * 3, [[1]] * 3))
    pose = model.rest.replace(translation=np.tile([1.0, 0, 0], (count, 1)))
    assert model.vertices(pose)[:, 0].tolist() == [count + 1, count, count]


def test_a_vertex_with_no_weight_stays_put():
    rig = mp.Rig(["a", "b"], [-1, -1])
    model = mp.Model.from_arrays(np.eye(3), [(0, 1, 2)], rig=rig, skin=[[0.2, 0], [0, 0], [0.5, 1.5]])
    moved = model.vertices(model.rest.translate("a", x=4)) - np.eye(3)
    np.testing.assert_allclose(moved[:, 0], [4, 0, 1])


@pytest.mark.parametrize("amount", [0, 0.5, 1, -0.5, 2])
def test_normals_follow_the_morph(rng, amount):
    points, faces = twins.ball(rng)
    model = mp.Model.from_arrays(points, faces, targets={"egg": points * (1, 1.8, 0.7)})
    pose = model.rest.morph(egg=amount).rotate("root", x=40, z=70)
    expected = twins.vertex_normals(model.vertices(pose), faces)
    np.testing.assert_allclose(model.normals(pose), expected, atol=1e-4)


def test_normals_stay_perpendicular_and_outward_under_a_stretched_mirror():
    corners = np.eye(3)
    model = mp.Model.from_arrays(corners, [(0, 1, 2)])
    pose = model.rest.replace(scale=[(-2, 1, 0.25)])
    expected = np.array([-0.5, 1, 4]) / np.linalg.norm([0.5, 1, 4])
    np.testing.assert_allclose(model.normals(pose), [expected] * 3, atol=1e-6)


def test_a_vertex_with_no_area_points_up():
    model = mp.Model.from_arrays([*np.eye(3), (5, 5, 5)], [(0, 1, 2)], up="z")
    assert model.normals()[3].tolist() == [0, 0, 1]


def test_empty_batches(rng):
    model, _ = random_case(rng, 10, 2)
    none = twins.random_pose(rng, model.rig, (0,))
    assert model.vertices(none).shape == model.normals(none).shape == (0, 10, 3)
    assert model.transforms(none).shape == (0, 5, 4, 4)


@pytest.mark.usefixtures("simd")
def test_a_batch_too_large_for_the_cache_equals_small_ones(rng):
    model, _ = random_case(rng, 1001, 6)
    poses = twins.random_pose(rng, model.rig, (100,))
    repeated = model.vertices(poses[np.arange(2900) % 100])
    assert repeated.nbytes > 2**25
    assert (repeated.reshape(29, 100, -1, 3) == model.vertices(poses)).all()


@pytest.mark.parametrize("varying", ["translation", "rotation", "scale", "morphs"])
def test_channels_that_a_batch_shares_give_what_copies_of_them_do(rng, varying):
    model, _ = random_case(rng, 300, 3)
    shared = model.rest.replace(**{varying: getattr(twins.random_pose(rng, model.rig, (2, 5)), varying)})
    copied = mp.Pose.stack([mp.Pose.stack(list(row)) for row in shared])
    assert 0 in shared.rotation.strides or varying == "rotation"
    for method in (model.transforms, model.positions, model.vertices):
        assert np.array_equal(method(shared), method(copied))


@pytest.mark.parametrize("step", [3, -1, -2])
def test_a_slice_of_a_batch_gives_that_slice_of_the_results(rng, step):
    model, _ = random_case(rng, 300, 3)
    poses = twins.random_pose(rng, model.rig, (11,))
    for method in (model.transforms, model.positions, model.vertices):
        assert np.array_equal(method(poses[::step]), method(poses)[::step])


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
def test_positions_are_the_last_columns_of_the_transforms_in_any_axes(rng, tmp_path):
    panda = mp.samples.character()
    for model in (panda, mp.load(mp.export(panda, tmp_path / "y_up.glb"))):
        poses = twins.random_pose(rng, model.rig, (3000,))
        assert np.array_equal(model.positions(poses), model.transforms(poses)[..., :3, 3])
