"""A few steps of L-BFGS (Nocedal, 1980).

SciPy's calls a second copy of BLAS, whose threads then fight NumPy's for the cores, and that takes longer
than the work itself.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from morphpose._base.arrays import F64

MEMORY = 8
ENOUGH = 1e-4  # of the fall that the slope promises


def minimized(objective: Callable[[F64], tuple[float, F64]], start: F64, calls: int) -> F64:
    """The best point found in this many `calls` of a function that gives a cost and its gradient."""
    point, (cost, slope) = start, objective(start)
    history: deque[tuple[F64, F64, float]] = deque(maxlen=MEMORY)
    step = -slope / max(float(np.linalg.norm(slope)), 1)
    for _ in range(calls):
        new_cost, new_slope = objective(point + step)
        if not new_cost <= cost + ENOUGH * (step @ slope):
            step = step / 4
            continue
        if (curvature := float(step @ (new_slope - slope))) > 1e-12:
            history.append((step, new_slope - slope, curvature))
        point, cost, slope = point + step, new_cost, new_slope
        step = -_newton(slope, history) if history else step
    return point


def _newton(slope: F64, history: deque[tuple[F64, F64, float]]) -> F64:
    direction, shares = slope.copy(), []
    for step, change, curvature in reversed(history):
        shares.append(step @ direction / curvature)
        direction -= shares[-1] * change
    direction *= history[-1][2] / (history[-1][1] @ history[-1][1])
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - change @ direction / curvature) * step
    return direction
