"""Finding jumps and kinks in weights, and telling them from slopes and curves that are merely steep.

Each probe is a short line, which is halved again and again around its sharpest bend. A jump or a kink keeps
its size as the probe shrinks, while anything smooth fades away.
"""

from collections.abc import Callable

import numpy as np

from morphpose._base.arrays import F64, unit

Weigh = Callable[[F64], F64]

# Halvings of a probe's first step, for a wider and a closer look. Slopes drown in rounding sooner.
KINK_LOOKS = (8, 12)
JUMP_LOOKS = (15, 19)
LEAST_JUMP = 1e-6
LEAST_KINK = 1e-2
STENCIL = np.array([-2.0, -1, 1, 2])


def jump_and_kink(weigh: Weigh, lines: F64, diameter: float) -> tuple[float, float]:
    """The largest step in a weight, and in its slope per `diameter`, on `lines` (2, L, D)."""
    starts, ends = lines[:, np.linalg.norm(lines[1] - lines[0], axis=1) > 1e-3 * diameter]
    if not len(starts):
        return 0.0, 0.0
    # The stencils reach at most 16 of these steps from where they begin, so they never leave the line.
    centers = starts + np.linspace(0.2, 0.8, len(starts))[:, None] * (ends - starts)
    steps = (ends - starts) / 128
    # A fourth difference shows a small step even on a strong curve, but places it less well than a second.
    centers = _sharpest(weigh, centers, steps, reach=12, order=4)
    jumps, kinks = [], []
    for halvings in range(JUMP_LOOKS[-1] + 1):
        centers = _sharpest(weigh, centers, steps, reach=3, order=2)
        if halvings in KINK_LOOKS:
            kinks.append(_bends(weigh, centers, steps) * diameter)
        if halvings in JUMP_LOOKS:
            weights = _along(weigh, centers, steps, STENCIL)
            jumps.append(abs(weights[:, -1] - weights[:, 0]).max(axis=1))
        steps = steps / 2
    jump = _lasting(jumps, LEAST_JUMP)
    return float(jump.max()), float(np.where(jump > 0, 0, _lasting(kinks, LEAST_KINK)).max())


def kink_at(weigh: Weigh, points: F64, directions: F64, diameter: float) -> float:
    """The largest step in a weight's slope per `diameter`, on passing through `points` along `directions`."""
    steps = unit(directions) * diameter
    kinks = [_bends(weigh, points, share * steps) * diameter for share in (2**-16, 2**-20)]
    return float(_lasting(kinks, LEAST_KINK).max())


def _along(weigh: Weigh, centers: F64, steps: F64, offsets: F64) -> F64:
    points = centers[:, None] + offsets[:, None] * steps[:, None]
    return weigh(points.reshape(-1, centers.shape[1])).reshape(len(centers), len(offsets), -1)


def _sharpest(weigh: Weigh, centers: F64, steps: F64, reach: int, order: int) -> F64:
    """Move each centre to the sharpest bend within `reach` steps of it.

    Bends are measured by the weights' finite difference of this `order`, which must be even.
    """
    weights = _along(weigh, centers, steps, np.arange(-reach, reach + 1.0))
    offsets = abs(np.diff(weights, order, axis=1)).max(axis=2).argmax(axis=1) + order // 2 - reach
    places: F64 = centers + offsets[:, None] * steps
    return places


def _bends(weigh: Weigh, centers: F64, steps: F64) -> F64:
    """The largest difference between a weight's slopes just before and just after each centre."""
    before, _, after = np.diff(_along(weigh, centers, steps, STENCIL), axis=1).swapaxes(0, 1)
    bends: F64 = abs(after - before).max(axis=1) / np.maximum(np.linalg.norm(steps, axis=1), 1e-300)
    return bends


def _lasting(looks: list[F64], least: float) -> F64:
    """Keep the sizes that are the same in the wide and the close look, and make the others 0.

    Between the two looks, a smooth feature shrinks and a rounding error grows.
    """
    wide, close = looks
    return np.where((close > least) & (abs(close - wide) < 0.2 * close), close, 0.0)
