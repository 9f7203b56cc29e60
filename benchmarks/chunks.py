"""Spreading a peer's NumPy code over every core, in chunks that fit the cache."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import ThreadpoolController

from morphpose._base.arrays import F64

CORES = len(os.sched_getaffinity(0))


def on_every_core(
    fill: Callable[[F64, F64], object], shape: tuple[int, ...], size: int, cores: int = CORES
) -> Callable[[F64], F64]:
    """Make a parallel function from N rows to an array (N, *shape).

    `fill(rows, out)` computes one chunk of `size` rows.
    """
    libraries = ThreadpoolController()

    def run(rows: F64) -> F64:
        out = np.empty((len(rows), *shape))

        def fill_chunks(starts: range) -> None:
            for start in starts:
                fill(rows[start : start + size], out[start : start + size])

        starts_by_core = (range(core * size, len(rows), cores * size) for core in range(cores))
        # BLAS's threads would compete with the pool's.
        with libraries.limit(limits=1), ThreadPoolExecutor(cores) as pool:
            list(pool.map(fill_chunks, starts_by_core))
        return out

    return run
