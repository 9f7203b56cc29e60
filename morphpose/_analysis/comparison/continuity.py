"""Finding discontinuities in weights (jumps) and in their slopes (kinks).

Each probe is a short line segment, which is halved repeatedly around its largest finite difference. A
discontinuity keeps its size as the probe shrinks, while a smooth feature, however steep, tends to zero.
"""

from collections.abc import Callable

import numpy as np

from morphpose._base.arrays import F64, unit

Weigh = Callable[[F64], F64]

# How many times a probe's step is halved before its coarse and its fine measurement. Kinks are measured
# earlier, because rounding error swamps a slope sooner than a value.
KINK_SCALES = (8, 12)
JUMP_SCALES = (15, 19)
MIN_JUMP = 1e-6
MIN_KINK = 1e-2
STENCIL = np.array([-2.0, -1, 1, 2])


def jump_and_kink(weigh: Weigh, lines: F64, diameter: float) -> tuple[float, float]:
    """The largest step in a weight, and in its slope per `diameter`, on `lines` (2, L, D)."""
    starts, ends = lines[:, np.linalg.norm(lines[1] - lines[0], axis=1) > 1e-3 * diameter]
    if not len(starts):
        return 0.0, 0.0
    # The stencils move at most 16 of these steps from where they begin, so they never leave the line.
    centers = starts + np.linspace(0.2, 0.8, len(starts))[:, None] * (ends - starts)
    steps = (ends - starts) / 128
    # A fourth difference detects a small jump even on a strong curve, but locates it less well than a second.
    centers = _sharpest(weigh, centers, steps, radius=12, order=4)
    jumps, kinks = [], []
    for halvings in range(JUMP_SCALES[-1] + 1):
        centers = _sharpest(weigh, centers, steps, radius=3, order=2)
        if halvings in KINK_SCALES:
            kinks.append(_slope_changes(weigh, centers, steps) * diameter)
        if halvings in JUMP_SCALES:
            weights = _weights_along(weigh, centers, steps, STENCIL)
            jumps.append(abs(weights[:, -1] - weights[:, 0]).max(axis=1))
        steps = steps / 2
    jump = _scale_invariant(jumps, MIN_JUMP)
    return float(jump.max()), float(np.where(jump > 0, 0, _scale_invariant(kinks, MIN_KINK)).max())


def kink_at(weigh: Weigh, points: F64, directions: F64, diameter: float) -> float:
    """The largest step in a weight's slope per `diameter`, on passing through `points` along `directions`."""
    steps = unit(directions) * diameter
    kinks = [_slope_changes(weigh, points, fraction * steps) * diameter for fraction in (2**-16, 2**-20)]
    return float(_scale_invariant(kinks, MIN_KINK).max())


def _weights_along(weigh: Weigh, centers: F64, steps: F64, offsets: F64) -> F64:
    """The weights at `offsets` steps from each centre; shape (L, len(offsets), K)."""
    points = centers[:, None] + offsets[:, None] * steps[:, None]
    return weigh(points.reshape(-1, centers.shape[1])).reshape(len(centers), len(offsets), -1)


def _sharpest(weigh: Weigh, centers: F64, steps: F64, radius: int, order: int) -> F64:
    """Move each centre to the largest finite difference of the weights within `radius` steps of it.

    The difference's `order` must be even.
    """
    weights = _weights_along(weigh, centers, steps, np.arange(-radius, radius + 1.0))
    offsets = abs(np.diff(weights, order, axis=1)).max(axis=2).argmax(axis=1) + order // 2 - radius
    moved: F64 = centers + offsets[:, None] * steps
    return moved


def _slope_changes(weigh: Weigh, centers: F64, steps: F64) -> F64:
    """The largest difference between a weight's slopes just before and just after each centre."""
    before, _, after = np.diff(_weights_along(weigh, centers, steps, STENCIL), axis=1).swapaxes(0, 1)
    changes: F64 = abs(after - before).max(axis=1) / np.maximum(np.linalg.norm(steps, axis=1), 1e-300)
    return changes


def _scale_invariant(sizes: list[F64], minimum: float) -> F64:
    """Keep the sizes that exceed `minimum` and agree at the coarse and the fine scale, and zero the rest.

    Between the two scales, a smooth feature shrinks and a rounding error grows.
    """
    coarse, fine = sizes
    return np.where((fine > minimum) & (abs(fine - coarse) < 0.2 * fine), fine, 0.0)
