"""The check for a target whose vertices are in another order than the base's.

It must not flag a target that is merely very different. Modelling moves neighbouring vertices together,
however far. Reordering separates them, and puts each vertex where another one belongs.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from morphpose._analysis.checks.patches import Patch, lengths
from morphpose._base.arrays import F64, I32

Mask = NDArray[np.bool_]

FEW_VERTICES = 8  # no more misplaced vertices than this could come from ordinary modelling
LOG_STRETCH_TOLERANCE = 0.3  # ordinary modelling may change the log of an edge's length by this much
MAX_LOG_SHRINK = 1  # an edge whose log length falls further, as inside a bent elbow, counts as this


class Edges:
    """A patch's half-edges, with their lengths in the base (`old`) and in the target (`new`)."""

    def __init__(self, patch: Patch) -> None:
        self.tails, self.heads = patch.faces.ravel(), patch.faces[:, [1, 2, 0]].ravel()
        old, new = (points[self.heads] - points[self.tails] for points in (patch.before, patch.after))
        self.old, self.new, self.change = lengths(old), lengths(new), lengths(new - old)
        self.reversed = np.einsum("ij,ij->i", old, new) < -0.1 * self.old * self.new


def misplaced_vertices(patch: Patch) -> tuple[I32, bool]:
    """The part's vertices that seem to have been renumbered, and whether that is certain.

    It is not certain if only a few are affected, as they may have been dragged past one another, or if no
    edge changed its length, as a symmetric shape may have been mirrored.
    """
    edges = Edges(patch)
    if not edges.reversed.any() and not (edges.new > 2 * edges.old + patch.noise).any():
        return patch.vertices[:0], False
    misplaced = patch.vertices[next(_renumbered(patch, edges), slice(0))]
    return misplaced, misplaced.size > FEW_VERTICES and not np.allclose(
        edges.new, edges.old, 1e-3, patch.noise
    )


def _renumbered(patch: Patch, edges: Edges) -> Iterator[Mask]:
    """Yield a mask of misplaced vertices for each test that finds some, the most reliable test first."""
    before, after = patch.before, patch.after
    moved = lengths(after - before) > patch.noise
    if _is_permutation(before, after, patch.noise) or _is_tangled(patch, edges, moved):
        yield moved
    # The remaining tests allow for a target that was also reshaped. They fit a scale and an offset along each
    # axis from the mean and the standard deviation, which reordering doesn't change.
    stretch = after.std(axis=0) / np.maximum(before.std(axis=0), max(patch.noise, 1e-300))
    fitted = after.mean(axis=0) + stretch * (before - before.mean(axis=0))
    if _is_permutation(fitted, after, patch.noise):
        yield lengths(after - fitted) > 10 * patch.noise
    wanted = lengths(fitted[edges.heads] - fitted[edges.tails])
    # That fit describes a bend badly, so an edge that keeps its original length passes too.
    resized = (abs(edges.new - wanted) > 0.2 * wanted) & (abs(edges.new - edges.old) > 0.2 * edges.old)
    broken = np.tile(resized & (edges.change > edges.old), 2)
    ends, others = np.append(edges.tails, edges.heads), np.append(edges.heads, edges.tails)
    for fraction in (0.5, 0.25):  # on a mesh of a few vertices, even a wrong edge often has the right length
        suspects = moved & (np.bincount(ends, broken) > fraction * np.bincount(ends))
        to_good_neighbor = suspects[ends] & ~suspects[others]
        drift = np.zeros_like(before)  # the mean residual of each suspect's good neighbours
        np.add.at(drift, ends[to_good_neighbor], (after - fitted)[others[to_good_neighbor]])
        drift /= np.maximum(np.bincount(ends[to_good_neighbor], minlength=len(before)), 1)[:, None]
        if any(_have_swapped(expected[suspects], after[suspects]) for expected in (fitted + drift, fitted)):
            yield suspects
    yield from _shifted_by_one(patch, edges)


def _shifted_by_one(patch: Patch, edges: Edges) -> Iterator[Mask]:
    """Yield the vertices from some index on, if shifting their numbers by one repairs most of the edges.

    Deleting a vertex and adding it again causes such a shift. The other tests miss it, because each vertex
    stays close to where it belongs.
    """
    after, noise = patch.after, max(patch.noise, 1e-300)
    wanted = edges.old * lengths(after.std(axis=0)) / (lengths(patch.before.std(axis=0)) + noise)

    def strain(order: NDArray[np.intp]) -> F64:
        new = lengths(after[order[edges.heads]] - after[order[edges.tails]])
        stretch = np.maximum(np.log((new + noise) / (wanted + noise)), -MAX_LOG_SHRINK)
        excess: F64 = np.square(np.maximum(abs(stretch) - LOG_STRETCH_TOLERANCE, 0))
        return excess

    indices = np.arange(len(after))
    as_given = strain(indices)
    if np.count_nonzero(as_given) <= 4 * FEW_VERTICES:
        return
    for step in (1, -1):
        gains = as_given - strain(np.roll(indices, step))
        onward = np.bincount(np.minimum(edges.tails, edges.heads), gains)[::-1].cumsum()
        first = len(onward) - 1 - int(onward.argmax())
        if strain(np.append(indices[:first], np.roll(indices[first:], step))).sum() < as_given.sum() / 3:
            yield indices >= first


def _is_permutation(before: F64, after: F64, noise: float) -> bool:
    """Whether the points have moved, but only to one another's positions."""
    # Project both sets onto an arbitrary direction, and sort. In practice only equal sets then agree.
    projections = [np.sort(points @ (0.5257, 0.7071, 0.4729)) for points in (before, after)]
    return bool(
        abs(projections[0] - projections[1]).max() <= 10 * noise < lengths(after - before).max() / 100
    )


def _is_tangled(patch: Patch, edges: Edges, moved: Mask) -> bool:
    """Whether edges that were short now join points as far apart as any two picked at random."""
    among = moved[edges.tails] & moved[edges.heads]
    if moved.sum() <= FEW_VERTICES or among.sum() < moved.sum():
        return False
    old, new = edges.old[among].mean(), np.median(edges.new[among])
    before, after = (np.sqrt(2 * points[moved].var(axis=0).sum()) for points in (patch.before, patch.after))
    return bool(new > 0.6 * after and new > 2 * old and new * before > 2 * old * after)


def _have_swapped(expected: F64, actual: F64) -> bool:
    """Whether most `actual` positions are near another vertex's `expected` one, and the reverse."""
    if len(actual) < 2:
        return False
    from scipy.spatial import KDTree  # slow to import, and a valid target never gets here

    sample = slice(None, None, 1 + len(actual) // 1000)  # a search from far outside a tree is slow
    slack = 0.25 * lengths(actual - expected)[sample]
    pairs = (expected, actual), (actual, expected)
    return all(
        (KDTree(tree_points).query(queries[sample])[0] < slack).mean() >= 0.7
        for tree_points, queries in pairs
    )
