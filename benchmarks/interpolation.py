"""Key weights and pose blending, against SciPy, NumPy and numba."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial.transform import Rotation

import morphpose as mp
from benchmarks import weight_peers
from benchmarks.chunks import CORES, on_every_core
from benchmarks.timing import Row, best_times
from morphpose._base.arrays import F64

Weigh = Callable[[F64], F64]

POINTS = 1_000_000


def rows() -> Iterator[Row]:
    linear = partial(weight_peers.height_field, kernel="linear")
    for keys, count, target in ((32, POINTS, 4), (256, POINTS // 10, None)):
        yield weights_row(
            "heightfield", "threaded `cdist` and matmul", linear, target, keys, count, 2 * keys * (keys + 3)
        )
    spline = partial(weight_peers.height_field, kernel="thin_plate_spline")
    yield weights_row("thin-plate", "threaded `cdist` and matmul", spline, None, flops=2 * 32 * 35)
    for name, peer in weight_peers.COMPILED.items():
        yield weights_row(name, "numba", peer, 1.2 if name == "inverse-square" else None)
    yield weights_row("barycentric", "SciPy's `LinearNDInterpolator`", weight_peers.barycentric, None)
    yield rotation_row()
    yield latency_row()


def weights_row(
    name: str,
    peer: str,
    fit: Callable[[F64], Weigh],
    target: float | None,
    keys: int = 32,
    count: int = POINTS,
    flops: float = 0,
) -> Row:
    rng = np.random.default_rng(1)
    sites, points = rng.uniform(-1, 1, (keys, 2)), rng.uniform(-1, 1, (count, 2))
    sites[:4] = [(-1, -1), (1, -1), (-1, 1), (1, 1)]  # SciPy's barycentric weights exist only within the hull
    ours, theirs = mp.schemes.get(name)(sites), fit(sites)
    np.testing.assert_allclose(ours(points[:2000]), theirs(points[:2000]), atol=1e-7)
    our_time, their_time = best_times(lambda: ours(points), lambda: theirs(points), seconds=0.6)
    work = f"{name} weights, {keys} keys, {count:,} points"
    return Row(work, peer, our_time, their_time, target, flops * count, 8 * count * (keys + 2))


def matrix_mean(outer_products: F64, weights: F64) -> F64:
    """The weighted mean of quaternions: the dominant eigenvector of their weighted outer products."""
    means: F64 = np.linalg.eigh(np.tensordot(weights, outer_products, 1))[1][..., -1]
    return means


def mean_by_squaring(outer_products: F64, cores: int = CORES) -> Weigh:
    """As `matrix_mean`, with the eigenvector found as the longest column of the matrix's 32nd power."""
    # One long array for each of the 16 entries is many times faster than `@` on a stack of 4×4 matrices.
    entries = outer_products.transpose(2, 3, 0, 1).copy()

    def fill(weights: F64, out: F64) -> None:
        power = (weights @ entries).reshape(4, 4, -1)
        square = np.empty_like(power)
        for _ in range(5):
            for row in range(4):
                np.einsum("kn,kjn->jn", power[row], power[:, row:], out=square[row, row:])
                square[row + 1 :, row] = square[row, row + 1 :]
            power, square = square, power
        column = np.take_along_axis(power, np.einsum("iin->in", power).argmax(axis=0)[None, None], 0)[0]
        np.divide(column, np.sqrt(np.einsum("in,in->n", column, column)), out=out.reshape(-1, 4).T)

    return on_every_core(fill, outer_products.shape[1:3], 256, cores)


def scattered_poses(rest: mp.Pose, count: int) -> mp.Pose:
    """Random poses, in which every joint is translated, and rotated by about 35°."""
    rng = np.random.default_rng(2)
    return rest.replace(
        rotation=rest.rotation + rng.normal(0, 0.18, (count, *rest.rotation.shape)),
        translation=rest.translation + rng.normal(0, 0.1, (count, *rest.translation.shape)),
    )


def rotation_row() -> Row:
    """The target is for the peer on one thread, so it is scaled by what the peer gains from every core."""
    joints, frames, count = 64, 10_000, 8
    keys = scattered_poses(mp.Pose(mp.Rig([None] * joints, range(-1, joints - 1))), count)
    weights = 1.4 * np.random.default_rng(3).dirichlet(np.ones(count), frames) - 0.4 / count
    outer_products = np.einsum("kja,kjb->kjab", keys.rotation, keys.rotation)
    mean, serial_mean = mean_by_squaring(outer_products), mean_by_squaring(outer_products, 1)
    agreement = (mp.blend(keys, weights[:200]).rotation * mean(weights[:200])).sum(axis=-1)
    np.testing.assert_allclose(abs(agreement), 1, atol=1e-12)
    ours, theirs, serial = best_times(
        lambda: mp.blend(keys, weights), lambda: mean(weights), lambda: serial_mean(weights)
    )
    work = f"rotation blend, {joints} joints, {frames:,} frames"
    flops = 42 * count + 400  # the weighted sums over the keys, plus an estimate for the eigenvector
    return Row(
        work,
        "five matrix squarings in threaded NumPy",
        ours,
        theirs,
        15 * theirs / serial,
        flops * joints * frames,
        80 * joints * frames,
    )


def skinned_model() -> tuple[str, mp.Model]:
    """The glTF sample Fox if the corpus is available, or else a random skinned mesh of the same size."""
    if corpus := os.environ.get("MORPHPOSE_CORPUS"):
        return "Fox", mp.load(Path(corpus, "gltf", "Fox.glb"))
    rng, vertices, joints = np.random.default_rng(4), 1728, 26
    return "a Fox-sized skin", mp.Model.from_arrays(
        rng.normal(size=(vertices, 3)),
        np.arange(vertices).reshape(-1, 3),
        rig=mp.Rig([None] * joints, [-1, *(joint // 2 for joint in range(joints - 1))]),
        skin=(rng.integers(joints, size=(vertices, 4)), rng.random((vertices, 4)) * (1, 1, 0, 0)),
    )


def numpy_poser(space: mp.PoseSpace) -> Callable[[F64], F64]:
    """A function from a point to vertices, in NumPy and SciPy, with everything possible precomputed."""
    keys, parents = space.poses, space.model.rig.parents.tolist()
    weigh = RBFInterpolator(space.sites, np.eye(len(space)), kernel="linear", degree=1)
    outer = np.einsum("kja,kjb->kjab", keys.rotation, keys.rotation)
    linear = np.stack([keys.translation, keys.scale], axis=1)
    deformer = space.model._deformer
    skin, base = deformer.skin, np.pad(deformer.base, ((0, 0), (0, 1)), constant_values=1)
    influence = np.zeros((len(base), len(skin.nodes)), np.float32)
    np.add.at(influence, (skin.vertices, skin.bones), skin.weights)

    def pose(point: F64) -> F64:
        weights = weigh(point[None])[0]
        translation, scale = np.tensordot(weights, linear, 1)
        world = np.tile(np.eye(4), (len(parents) + 1, 1, 1))
        world[:-1, :3, :3] = Rotation.from_quat(matrix_mean(outer, weights)).as_matrix() * scale[:, None]
        world[:-1, :3, 3] = translation
        for joint, parent in enumerate(parents):
            world[joint] = world[parent] @ world[joint]
        bones = (world[skin.nodes] @ skin.offsets)[:, :3].astype(np.float32).reshape(-1, 12)
        vertices: F64 = np.einsum("vij,vj->vi", (influence @ bones).reshape(-1, 3, 4), base)
        return vertices

    return pose


def latency_row(count: int = 8) -> Row:
    name, model = skinned_model()
    space, points = mp.PoseSpace(model), np.random.default_rng(5).uniform(-1, 1, (50, 2))
    for site, pose in zip(points[-count:] * 1.1, scattered_poses(model.rest, count), strict=True):
        space.add(site, pose)
    peer = numpy_poser(space)
    np.testing.assert_allclose(model.vertices(space(points[0])), peer(points[0]), atol=1e-3)
    ours, theirs = best_times(
        lambda: [model.vertices(space(point)) for point in points], lambda: [peer(point) for point in points]
    )
    work = f"one point to vertices, {name}, {count} keys"
    return Row(work, "SciPy and NumPy", ours / len(points), theirs / len(points), 10)
