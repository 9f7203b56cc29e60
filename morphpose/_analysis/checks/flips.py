"""The check for triangles that collapse or turn inside out between a base and its target.

A triangle's area vector is quadratic in the morph's weight, so its smallest area is found exactly. A triangle
that only rotates, as on a limb, keeps much of its area. One that flips passes through zero area.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from morphpose._analysis.checks.findings import Finding
from morphpose._analysis.checks.patches import Patch, lengths
from morphpose._base.arrays import F64, unit
from morphpose._base.messages import counted

# A triangle is pinched if its area falls below this fraction of the smaller of its areas in the base and the
# target. A rigid rotation of under 150° keeps more.
PINCHED_AREA = 0.05
VANISHED_AREA = 1e-4  # it has vanished if the target leaves it this fraction of its area in the base
FEW_AREA = 0.001  # flipped triangles are only `info` if they have at most this fraction of the part's area

ROTATION_ADVICE = "a joint, or gradient morphing (morphing='gradient')"
PROBLEMS = [
    (
        "flipped-triangle",
        "it turns {} inside out; keep vertices from crossing edges, or for a large turn use "
        + ROTATION_ADVICE,
    ),
    (
        "collapsed-triangle",
        "it shrinks {} to nothing on the way; for a turn of over 150°, use " + ROTATION_ADVICE,
    ),
    ("collapsed-triangle", "it leaves {} with no area; unless that is meant, move the corners apart"),
]


def area_vectors(corners: F64) -> F64:
    """Twice each triangle's area, along its normal; from shape (T, 3, 3)."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def flip_findings(
    patch: Patch, part_area: float, where: dict[str, Any], *, is_linear: bool
) -> Iterator[Finding]:
    """Check one patch. Weights between 0 and 1 are checked only if the vertices move linearly."""
    before, after = patch.before[patch.faces], patch.after[patch.faces]
    start, end = area_vectors(before), area_vectors(after)
    old, new = lengths(start), lengths(end)
    # A triangle that has no area in the base is free to open in any direction.
    has_area = old > 4 * patch.noise * (
        lengths(before[:, 1] - before[:, 0]) + lengths(before[:, 2] - before[:, 0])
    )
    vanishes = has_area & (new < VANISHED_AREA * old)
    weights, pinched = _pinches(start, area_vectors((before + after) / 2), end)
    pinched &= has_area & ~vanishes & is_linear
    flips = pinched & (np.einsum("ij,ij->i", start, end) < 0)
    for (code, problem), found in zip(PROBLEMS, (flips, pinched & ~flips, vanishes), strict=True):
        if found.any():
            worst = int(np.where(found, old, 0).argmax())
            are_few = found is flips and old[found].sum() <= FEW_AREA * part_area
            location = {"triangle": int(patch.triangles[worst]), "weight": round(float(weights[worst]), 6)}
            message = problem.format(counted(int(found.sum()), "triangle"))
            yield Finding(code, "info" if are_few else "warning", message, where | location)


def _pinches(start: F64, middle: F64, end: F64) -> tuple[F64, Any]:
    """Find the triangles that shrink to almost nothing on the way from base to target.

    The arguments are area vectors at the weights 0, ½ and 1. Returns the weight at which each triangle is
    smallest, and whether it is pinched there.
    """
    floor = PINCHED_AREA * np.minimum(lengths(start), lengths(end))
    # The area vector stays in the convex hull of its three Bézier control points. That proves cheaply, for
    # most triangles, that it never comes near zero.
    control, direction = 2 * middle - (start + end) / 2, unit(middle)
    clearance = np.min([np.einsum("ij,ij->i", point, direction) for point in (start, control, end)], axis=0)
    weights, pinched = np.ones(len(start)), np.zeros(len(start), bool)
    if (close := np.flatnonzero(clearance < floor)).size:
        a, b, c = start[close], 2 * (control - start)[close], (start - 2 * control + end)[close]
        weights[close], smallest = shortest_on_parabola(a, b, c)
        pinched[close] = smallest < floor[close]
    return weights, pinched


def shortest_on_parabola(a: F64, b: F64, c: F64) -> tuple[F64, F64]:
    """The w from 0 to 1 at which each a + b·w + c·w² is shortest, and that length."""
    ab, ac, bb, bc, cc = (np.einsum("ij,ij->i", *pair) for pair in [(a, b), (a, c), (b, b), (b, c), (c, c)])
    k0, k1, k2, k3 = ab, bb + 2 * ac, 3 * bc, 2 * cc  # the slope of the squared length, halved
    # That cubic rises through zero at most once before its first turning point, and once after its second.
    discriminant = k2 * k2 - 3 * k1 * k3
    has_extrema = (discriminant > 0) & (k3 > 0)
    root, divisor = np.sqrt(np.where(has_extrema, discriminant, 0)), np.where(has_extrema, 3 * k3, 1)
    first, second = (
        np.where(has_extrema, (-k2 - root) / divisor, 1),
        np.where(has_extrema, (-k2 + root) / divisor, 0),
    )
    low, high = np.clip([np.zeros_like(first), second], 0, 1), np.clip([first, np.ones_like(first)], 0, 1)
    for _ in range(32):
        w = (low + high) / 2
        falling = k0 + w * (k1 + w * (k2 + w * k3)) < 0
        low, high = np.where(falling, w, low), np.where(falling, high, w)
    sizes = lengths(a + high[..., None] * (b + high[..., None] * c))
    return np.where(sizes[0] <= sizes[1], high[0], high[1]), sizes.min(axis=0)
