"""Timing two ways of doing one job, and the rows that report it."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One job against its strongest outside peer. Its ratio is `theirs / ours`, so higher is better."""

    work: str
    peer: str
    ours: float
    theirs: float
    target: float | None = None  # the ratio that we aim for
    flops: float = 0  # for a compute-bound kernel, its useful float64 operations; a float32 one counts half
    traffic: float = 0  # for a memory-bound kernel, the bytes that it must read and write


@dataclass(frozen=True)
class Budget:
    """A cost that has no outside peer, and the most that we allow it."""

    work: str
    rule: str  # how the allowance is worked out
    ours: float
    allowed: float
    unit: str = "s"  # or "B"


def best_times(*jobs: Callable[[], object], seconds: float = 1.0, rounds: int = 3) -> list[float]:
    """Each job's shortest time. The jobs alternate, so that a burst of load can't affect only one."""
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
