"""Gradient morphing, dual quaternions, fitted morphs and normals."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.sparse import coo_array, diags_array
from scipy.sparse.linalg import splu
from scipy.spatial.transform import Rotation

import morphpose as mp
from benchmarks.timing import Budget, Row, best_times
from morphpose._base.arrays import F32, F64, I32

SIDE = 100  # rings in the tube, and vertices in a ring
SHAPES, FRAMES = 57, 200


def tube() -> tuple[F64, I32]:
    x, angle = np.meshgrid(np.linspace(0, 1, SIDE), np.arange(SIDE) * 2 * np.pi / SIDE, indexing="ij")
    here = np.arange((SIDE - 1) * SIDE, dtype=np.int32)
    beside = here - here % SIDE + (here + 1) % SIDE
    faces = np.vstack([np.c_[here, beside, beside + SIDE], np.c_[here, beside + SIDE, here + SIDE]])
    return np.stack([x, 0.1 * np.cos(angle), 0.1 * np.sin(angle)], axis=-1).reshape(-1, 3), faces


def arc(points: F64, angle: float) -> F64:
    x, y, z = points.T
    return np.column_stack(
        [(1 / angle - y) * np.sin(angle * x), y + (1 / angle - y) * (1 - np.cos(angle * x)), z]
    )


def numpy_gradient(base: F64, faces: I32, target: F64) -> Callable[[float], F64]:
    """Gradient morphing in NumPy, with all but the blend and the solve precomputed.

    It doesn't unwrap rotations, so they must be under 180°.
    """

    def frames(points: F64) -> F64:
        first, second = (points[faces[:, corner]] - points[faces[:, 0]] for corner in (1, 2))
        normals = np.cross(first, second)
        return np.stack([first, second, normals / np.linalg.norm(normals, axis=1, keepdims=True)], axis=2)

    rest, count = frames(base), len(faces)
    gradients = frames(target) @ np.linalg.inv(rest)
    left, _, right = np.linalg.svd(gradients)
    rotations = Rotation.from_matrix(left @ right).as_rotvec()
    angles = np.linalg.norm(rotations, axis=1)
    axes = (rotations / angles[:, None]).T
    edges = rest[..., :2].transpose(1, 2, 0)
    stretches = ((left @ right).swapaxes(1, 2) @ gradients @ rest)[..., :2].transpose(1, 2, 0) - edges
    # Rodrigues's formula is linear in the edges, so its products with the axes can be precomputed.
    along = [axes[:, None] * (axes[:, None] * vectors).sum(axis=0) for vectors in (edges, stretches)]
    across = [np.cross(axes[:, None], vectors, axis=0) for vectors in (edges, stretches)]
    terms = np.ascontiguousarray([along, [edges - along[0], stretches - along[1]], across], np.float32)
    single_angles = angles.astype(np.float32)

    ends = np.concatenate([faces[:, 1], faces[:, 2], faces[:, 0], faces[:, 0]])
    to_edges = coo_array(
        (np.repeat([1.0, -1.0], 2 * count), (np.tile(np.arange(2 * count), 2), ends))
    ).tocsr()
    metric = np.linalg.inv(rest.swapaxes(1, 2) @ rest) * abs(np.linalg.det(rest))[:, None, None]
    diagonal, beside = np.append(metric[:, 0, 0], metric[:, 1, 1]), metric[:, 0, 1]
    divergence = (to_edges.T @ diags_array([beside, diagonal, beside], offsets=[-count, 0, count])).tocsr()[
        SIDE:
    ]
    laplacian = (divergence @ to_edges).tocsc()
    fixed_terms = laplacian[:, :SIDE] @ base[:SIDE]
    factors = splu(laplacian[:, SIDE:], "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})

    def blend(weight: float) -> F64:
        parallel, perpendicular, crossed = terms[:, 0] + weight * terms[:, 1]
        blended = (
            parallel
            + np.cos(weight * single_angles) * perpendicular
            + np.sin(weight * single_angles) * crossed
        )
        return np.vstack([base[:SIDE], factors.solve(divergence @ blended.reshape(3, -1).T - fixed_terms)])

    return blend


def gradient_rows() -> Iterator[Row]:
    base, faces = tube()
    target = arc(base, 3)
    model = mp.Model.from_arrays(base, faces, targets={"curl": target}).replace(morphing="gradient")
    peer, amounts = numpy_gradient(base, faces, target), np.linspace(0.1, 0.9, 32).tolist()
    poses = model.rest.morph(curl=amounts)
    np.testing.assert_allclose(model.vertices(poses[9]), peer(amounts[9]), atol=1e-4)
    singles = list(poses)
    each, batch, theirs = best_times(
        lambda: [model.vertices(pose) for pose in singles],
        lambda: model.vertices(poses),
        lambda: [peer(amount) for amount in amounts],
    )
    yield Row("Gradient morph, 10k vertices, 32 poses one at a time", "NumPy and `splu`", each, theirs, 5)
    yield Row("Gradient morph, 10k vertices, 32 poses as a batch", "NumPy and `splu`", batch, theirs, 5)


def skinning_rows() -> Iterator[Budget]:
    (base, faces), rng = tube(), np.random.default_rng(0)
    rig = mp.Rig([f"joint{index}" for index in range(32)], range(-1, 31))
    bones = (base[:, :1] * 28).astype(int) + np.arange(4)
    linear = mp.Model.from_arrays(base, faces, rig=rig, skin=(bones, rng.random(bones.shape)))
    dual = linear.replace(skinning="dual-quaternion")
    poses = linear.rest.replace(rotation=rng.normal((0, 0, 0, 1), 0.1, (64, 32, 4)))
    out = linear.vertices(poses)
    ours, theirs = best_times(lambda: dual.vertices(poses, out), lambda: linear.vertices(poses, out))
    yield Budget("Dual quaternions, 10k vertices, 64 poses", "2× a linear skin", ours, 2 * theirs)


def face() -> mp.Model:
    """A stand-in for a face rig. Each morph target is a smooth bump that overlaps several others."""
    (base, faces), rng = tube(), np.random.default_rng(0)
    distances = np.linalg.norm(base - base[rng.integers(len(base), size=SHAPES), None], axis=2, keepdims=True)
    bumps = np.maximum(1 - (distances / 0.18) ** 2, 0) ** 2 * rng.normal(scale=0.02, size=(SHAPES, 1, 3))
    return mp.Model.from_arrays(base, faces, targets=base + bumps)


def face_rows() -> Iterator[Row | Budget]:
    model, rng = face(), np.random.default_rng(1)
    poses = model.rest.replace(morphs=rng.random((FRAMES, SHAPES)) * (rng.random((FRAMES, SHAPES)) < 0.4))
    scans: F32 = model.vertices(poses) + rng.normal(scale=5e-4, size=(FRAMES, SIDE**2, 3)).astype(np.float32)
    base = model.vertices().ravel()
    columns = (
        model.vertices(model.rest.replace(morphs=np.eye(SHAPES))).reshape(SHAPES, -1).astype(float) - base
    )

    def reduced() -> F64:
        """Solve by the normal equations, which reduce each frame to a system of SHAPES rows."""
        upper = cholesky(columns @ columns.T)
        sides = solve_triangular(upper, columns @ (scans.reshape(FRAMES, -1) - base).T, trans="T")
        return np.array([lsq_linear(upper, side, (0, 1), "bvls").x for side in sides.T])

    np.testing.assert_allclose(mp.motion.fit_morphs(model, scans).morphs, reduced(), atol=1e-4)
    ours, theirs = best_times(lambda: mp.motion.fit_morphs(model, scans), reduced)
    work = f"`fit_morphs`, {SHAPES} shapes on 10k vertices, {FRAMES} frames"
    yield Row(work, "`lsq_linear` on the normal equations", ours, theirs, 10)
    few = poses[:20]
    ours, theirs = best_times(lambda: model.normals(few), lambda: model.vertices(few))
    yield Budget("`normals` of 20 morphed poses", "15× `vertices`", ours, 15 * theirs)


def rows() -> Iterator[Row | Budget]:
    yield from gradient_rows()
    yield from skinning_rows()
    yield from face_rows()
