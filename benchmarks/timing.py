"""Timing two ways of doing one job, and the rows that report it."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One comparison. Its ratio is `theirs / ours`, so more is better."""

    work: str
    peer: str
    ours: float
    theirs: float
    target: float | None = None
    unit: str = "s"  # or "B"
    flops: float = 0  # useful float64 operations of our kernel, a float32 one counting half, if they bound it
    traffic: float = 0  # bytes that our kernel must move through memory, if they bound it


def best_times(*jobs: Callable[[], object], seconds: float = 1.0, rounds: int = 3) -> list[float]:
    """Each job's shortest time. They take turns, so that a busy moment can't fall on just one of them."""
    best = [float("inf")] * len(jobs)
    for job in jobs:
        job()
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            time.sleep(0.2)  # BLAS threads spin for a while after their work, and would slow the next job
            deadline = time.perf_counter() + seconds / rounds
            while (start := time.perf_counter()) < deadline:
                job()
                best[index] = min(best[index], time.perf_counter() - start)
    return best
