"""Morph targets against one dense float32 matrix product."""

from collections.abc import Iterator

import numpy as np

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
    # Both write into an array that exists, or both would mostly be timing the kernel's page faults.
    out = np.empty((frames, VERTICES, 3), np.float32)
    flat = np.empty((frames, 3 * VERTICES), np.float32)
    ours, theirs = best_times(lambda: model.vertices(poses, out), lambda: np.dot(weights, matrix, flat))
    np.testing.assert_allclose(out.reshape(flat.shape), flat, atol=1e-4)
    moved = int(np.count_nonzero(deltas))
    name = f"50k vertices, 50 {work}, {frames} frame{'s' * (frames > 1)}"
    return Row(name, "BLAS", ours, theirs, target, flops=frames * moved, traffic=4 * moved + out.nbytes)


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
