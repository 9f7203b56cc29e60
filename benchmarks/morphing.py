"""Morph targets against one float32 matrix product, dense or sparse."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csc_array, csr_array

import morphpose as mp
from benchmarks.timing import Row, best_times
from morphpose._base.arrays import F32

VERTICES, TARGETS = 50_000, 50


def compare(work: str, base: F32, deltas: F32, frames: int, target: float) -> Row:
    model = mp.Model.from_arrays(base, [(0, 1, 2)], targets=base + deltas)
    morphs = np.random.default_rng(1).uniform(-1, 1, (frames, TARGETS)).astype(np.float32)
    poses = model.rest.replace(morphs=morphs)
    # The base is one more row, with a weight of 1, which saves BLAS a pass over the result.
    matrix = np.vstack([base.reshape(1, -1), deltas.reshape(TARGETS, -1)])
    weights = np.column_stack([np.ones(frames, np.float32), morphs])
    # Both sides write into an existing array. Otherwise page faults would dominate the time.
    out = np.empty((frames, VERTICES, 3), np.float32)
    flat = np.empty((frames, 3 * VERTICES), np.float32)
    peers: dict[str, Callable[[], F32]] = {"BLAS": lambda: np.dot(weights, matrix, flat)}
    moved = int(np.count_nonzero(deltas))
    if moved < deltas.size / 2:
        by_row, by_column, columns = csr_array(matrix.T), csc_array(matrix.T), weights.T.copy()
        peers["scipy.sparse, CSR"] = lambda: (by_row @ columns).T
        peers["scipy.sparse, CSC"] = lambda: (by_column @ columns).T
    ours, *others = best_times(lambda: model.vertices(poses, out), *peers.values())
    theirs, fastest = min(zip(others, peers, strict=True))
    np.testing.assert_allclose(out.reshape(flat.shape), peers[fastest](), atol=1e-4)
    name = f"50k vertices, 50 {work}, {frames} frame{'s' * (frames > 1)}"
    return Row(name, fastest, ours, theirs, target, flops=frames * moved, traffic=4 * moved + out.nbytes)


def rows() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    base = rng.normal(size=(VERTICES, 3)).astype(np.float32)
    dense = rng.normal(scale=0.1, size=(TARGETS, VERTICES, 3)).astype(np.float32)
    scattered = rng.random((TARGETS, VERTICES, 1)) < 0.1
    patches = (np.arange(VERTICES) - rng.integers(VERTICES, size=(TARGETS, 1))) % VERTICES < VERTICES // 10
    for work, deltas, targets in [
        ("targets that each move a scattered tenth", dense * scattered, (5, 3)),
        ("targets that each move a tenth in one patch", dense * patches[..., None], (5, 3)),
        ("dense targets", dense, (0.9, 0.9)),
    ]:
        for frames, target in zip((1, 256), targets, strict=True):
            yield compare(work, base, deltas, frames, target)
