"""The check for seams that tear open.

A seam is a set of boundary edges that coincide, so that a surface looks whole although its vertices are
duplicated there.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from morphpose._analysis.checks.findings import Finding
from morphpose._analysis.checks.patches import Incidence, lengths, rounding_noise
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, I32, gather_rows
from morphpose._base.messages import counted
from morphpose._base.transforms import about_axis, multiply
from morphpose._geometry.deformation import NO_TARGETS, Deformer, joined, skin_of_vertices, weld
from morphpose._geometry.edges import half_edges_of
from morphpose._model.model import Model

MAX_PARTNERS = 7  # where many edges coincide, each is paired with this many before and after it
GAP_TOLERANCE = 0.01  # a gap narrower than this fraction of its edge's length is ignored


class Seams:
    """A model's seams, within and between its parts, in world space at rest."""

    def __init__(self, model: Model, rest: Pose) -> None:
        self.parts = model._asset.parts
        self.first_vertices = model._asset.first_vertices
        self.points = model.vertices(rest)
        self.noise = 4 * rounding_noise(self.points)
        edges = _boundary_edges(model.faces)
        welded = weld(self.points + np.float32(0))[0][edges]
        edges = np.where(welded[:, :1] < welded[:, 1:], edges, edges[:, ::-1])
        usable = (welded[:, 0] != welded[:, 1]) & np.isfinite(self.points[edges]).all(axis=(1, 2))
        self.edges: I32 = edges[usable]  # (E, 2)
        # (P, 2) indices of coincident edges, in both orders.
        self.pairs = _pairs_of_equals(weld(np.sort(welded[usable], axis=1))[0])
        self._partners = np.bincount(self.pairs[:, 0], minlength=len(self.edges))
        self._incidence = Incidence(self.edges[self.pairs].reshape(-1, 4), len(self.points))

    def tear(self, moved: I32, points: F32) -> tuple[int, float, dict[str, Any]] | None:
        """Test whether seams open when the vertices in `moved` go to their positions in `points`.

        Returns how many edges separate from all their partners, the widest gap and its location; or None.
        """
        pairs = self.pairs[self._incidence.rows_with(moved)]
        first, second = self.edges[pairs[:, 0]], self.edges[pairs[:, 1]]
        gaps = lengths(points[first].astype(np.float64) - points[second])
        spans = lengths(self.points[first[:, 0]].astype(np.float64) - self.points[first[:, 1]])
        separated = np.flatnonzero(gaps.max(axis=1) > np.maximum(GAP_TOLERANCE * spans, self.noise))
        edges, counts = np.unique(pairs[separated, 0], return_counts=True)
        exposed = edges[counts == self._partners[edges]]
        if not exposed.size:
            return None
        torn = separated[np.isin(pairs[separated, 0], exposed)]
        vertex = int(first[torn].ravel()[gaps[torn].argmax()])
        part = int(np.searchsorted(self.first_vertices, vertex, side="right")) - 1
        location = {"part": self.parts[part].name, "vertex": vertex - int(self.first_vertices[part])}
        return exposed.size, float(gaps[torn].max()), location


def seam_findings(model: Model, skipped: set[int]) -> Iterator[Finding]:
    """Seams that open under a morph, other than those `skipped`, or when the joints of a skin turn."""
    if not any(part.shapes or part.skin for part in model._asset.parts):
        return
    rest = model.rest.replace(morphs=np.zeros(len(model.rig.morph_names)))
    seams = Seams(model, rest)
    if seams.pairs.size:
        with np.errstate(invalid="ignore", over="ignore"):
            found = [*_torn_by_morphs(model, rest, seams, skipped), *_torn_by_joints(model, rest, seams)]
        yield from found


def _torn_by_morphs(model: Model, rest: Pose, seams: Seams, skipped: set[int]) -> Iterator[Finding]:
    deformer = model._deformer
    targets = deformer.targets
    # Skin the moved vertices of all targets in one call, by treating them as one mesh.
    reshaped = deformer.base[targets.vertices] + targets.deltas
    target_positions = Deformer(reshaped, skin_of_vertices(deformer.skin, targets.vertices), NO_TARGETS)(
        rest
    )[0]
    points = seams.points.copy()
    for name, group in model.rig.morph_groups.items():
        if skipped.intersection(group):
            continue
        entries = gather_rows(targets.starts, np.array(group, np.int32))[1]
        moved = targets.vertices[entries]
        points[moved] = target_positions[entries]
        if tear := seams.tear(moved, points):
            count, gap, location = tear
            message = (
                f"a seam opens, baring {counted(count, 'edge')}, by up to {gap:.3g} units;"
                " move the vertices on both of its sides together"
            )
            yield Finding("torn-seam", "error", message, {"morph": name, **location})
        points[moved] = seams.points[moved]


def _torn_by_joints(model: Model, rest: Pose, seams: Seams) -> Iterator[Finding]:
    """Rotate every joint about a random axis, which separates duplicated vertices if their weights differ."""
    skinned = joined((np.full(len(part.positions), bool(part.skin)) for part in seams.parts), bool)
    axes = np.random.default_rng(0).normal(size=(len(model.rig.names), 3))
    points = model.vertices(rest.replace(rotation=multiply(rest.rotation, about_axis(axes, 0.5))))
    points[~skinned] = np.nan  # rigid parts are meant to move apart, and NaN never counts as a gap
    if tear := seams.tear(np.flatnonzero(skinned).astype(np.int32), points):
        count, _, location = tear
        message = (
            f"a seam opens when joints turn, baring {counted(count, 'edge')};"
            " give the vertices on both of its sides the same skin weights"
        )
        yield Finding("torn-seam", "warning", message, location)


def _boundary_edges(faces: I32) -> I32:
    """The edges that only one triangle has; shape (E, 2)."""
    edges = np.sort(half_edges_of(faces), axis=1)
    labels, first_edges = weld(edges)
    single: I32 = edges[first_edges[np.bincount(labels) == 1]]
    return single


def _pairs_of_equals(labels: I32) -> I32:
    """Pairs of indices whose labels are equal, in both orders; shape (P, 2)."""
    order = np.argsort(labels, kind="stable").astype(np.int32)
    candidates = (np.column_stack([order[:-step], order[step:]]) for step in range(1, MAX_PARTNERS + 1))
    pairs = joined((pair[labels[pair[:, 0]] == labels[pair[:, 1]]] for pair in candidates), np.int32, 2)
    return np.concatenate([pairs, pairs[:, ::-1]])
