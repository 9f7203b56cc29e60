"""Which nodes, vertices and triangles of two versions are the same ones."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from morphpose._analysis.diff.changes import SHARE_TOLERANCES
from morphpose._analysis.diff.version import Version
from morphpose._base.arrays import F64, I32
from morphpose._base.immutable import immutable
from morphpose._geometry.deformation import weld

Indices = NDArray[np.intp]
Sparse = tuple["csr_array[np.float64]", "csr_array[np.float64]"]  # of the old version and the new

ROUNDING = 2e-6  # of an asset's size or its distance from the origin, in single precision
# Vertices in one place, as on closed lips, are told apart by their targets and their skin. These scales are
# small enough that a change to those never pairs a vertex with a neighbour.
TARGETS_SCALE, SKIN_SCALE = 1e-3, 5e-5
MOST_CANDIDATES = 256  # among siblings, for a node that was renamed


class Counterparts(NamedTuple):
    """For each drawn vertex of one version, a vertex of the other."""

    vertices: Indices
    distances: F64  # at rest; infinite if the other version has no vertices
    is_same: NDArray[np.bool_]  # it is the same vertex, though it may have moved; otherwise only the nearest


@immutable
class Pairing:
    old: Version
    new: Version
    tolerance: float

    @cached_property
    def limit(self) -> float:
        """The distance, in metres, that counts as a change."""
        farthest = abs(self.old.points[self.old.drawn]).max(initial=self.old.size)
        return max(self.tolerance * self.old.size, ROUNDING * float(farthest))

    def length_text(self, meters: float) -> str:
        number, unit = (
            (meters, "m")
            if meters >= 1
            else (100 * meters, "cm")
            if meters >= 0.01
            else (1000 * meters, "mm")
        )
        share = float(f"{100 * meters / self.old.size:.2g}")
        return f"{float(f'{number:.3g}'):g} {unit} ({share:g}% of the size)"

    # Nodes

    @cached_property
    def nodes(self) -> dict[int, int]:
        """The new node for each old one that has one: that of its name, or else one in its very place."""
        old, new = self.old.model.rig, self.new.model.rig
        by_name = {name: node for node, name in enumerate(new.names)}
        found = {node: by_name[name] for node, name in enumerate(old.names) if name in by_name}
        free: dict[int, list[int]] = {}
        for node in sorted(set(by_name.values()) - set(found.values())):
            free.setdefault(int(new.parents[node]), []).append(node)
        for node, parent in enumerate(old.parents.tolist()):
            if node not in found and (siblings := free.get(found.get(parent, -1), [])):
                places = self.new.rest_frames[siblings[:MOST_CANDIDATES], :, 3]
                is_there = np.linalg.norm(places - self.old.rest_frames[node, :, 3], axis=1) <= self.limit
                if is_there.any():
                    found[node] = siblings.pop(is_there.argmax())
        return dict(sorted(found.items()))

    @cached_property
    def owners(self) -> tuple[I32, I32]:
        """For the nodes of each version, the old node that each is or hangs from, among those that both have.

        The arrays have a last entry, -1, for the world.
        """
        result = []
        for version, shared in (
            (self.old, {node: node for node in self.nodes}),
            (self.new, {new: old for old, new in self.nodes.items()}),
        ):
            parents = version.model.rig.parents.tolist()
            owners = np.full(len(parents) + 1, -1, np.int32)
            for node, parent in enumerate(parents):
                owners[node] = shared.get(node, owners[parent])
            result.append(owners)
        return result[0], result[1]

    # What moves the vertices, in columns that both versions share

    @cached_property
    def targets(self) -> dict[str, int]:
        names = dict.fromkeys([*self.old.target_names, *self.new.target_names])
        return {name: column for column, name in enumerate(names)}

    @cached_property
    def deltas(self) -> Sparse:
        return self.old.deltas(self.targets), self.new.deltas(self.targets)

    @cached_property
    def weights(self) -> Sparse:
        """By old node. A mesh that hangs from a joint counts as skinned to it."""
        joints = np.append(self.old.model._asset.controlling_joints, np.int32(-1))
        old, new = (self.owners[0][joints[owners]] for owners in self.owners)
        return self.old.weights(old, len(joints)), self.new.weights(new, len(joints))

    # Vertices and triangles

    @cached_property
    def forward(self) -> Counterparts:
        return self._counterparts(self.old, self.new, *self._features)

    @cached_property
    def backward(self) -> Counterparts:
        return self._counterparts(self.new, self.old, *self._features[::-1])

    @cached_property
    def vertices(self) -> tuple[Indices, Indices]:
        """Pairs of an old vertex and the same new one. Every copy of a split vertex is in some pair."""
        forward, backward = self.forward, self.backward
        pairs = np.vstack(
            [
                np.column_stack([self.old.drawn, forward.vertices])[forward.is_same],
                np.column_stack([backward.vertices, self.new.drawn])[backward.is_same],
            ]
        )
        old, new = pairs[weld(pairs)[1]].T
        return old, new

    @cached_property
    def places(self) -> tuple[Indices, Indices]:
        """A label for each vertex of each version, which is equal for the same place on the surface."""
        old, new = self.vertices
        labels = np.asarray(weld(self.old.points.astype(np.float32))[0], np.intp)
        new_labels = -1 - np.arange(len(self.new.points))
        new_labels[new] = labels[old]
        labels[old] = new_labels[new]  # this joins old vertices that only rounding had set apart
        return labels, new_labels

    @cached_property
    def _features(self) -> tuple[F64, F64]:
        """For each version's drawn vertices, their positions and random projections of what moves them."""
        targets = self._projections(self.deltas, self.limit)
        skins = self._projections(self.weights, SHARE_TOLERANCES * self.tolerance)
        old, new = (
            np.hstack([version.points, TARGETS_SCALE * of_targets + SKIN_SCALE * self.old.size * of_skin])[
                version.drawn
            ]
            for version, of_targets, of_skin in zip((self.old, self.new), targets, skins, strict=True)
        )
        return old, new

    def _projections(self, matrices: Sparse, limit: float) -> list[F64]:
        """Two random sums of each row. Columns that have changed would mislead, and are left out."""
        random, extremes = np.random.default_rng(0), []
        for version, matrix in zip((self.old, self.new), matrices, strict=True):
            # A column's extremes, weighted by place, don't depend on the order or the splitting of vertices.
            entries = matrix[version.drawn].tocoo()
            weighted = (
                entries.data * np.cos(version.points[version.drawn] @ (3, 1, 2) / self.old.size)[entries.row]
            )
            extremes.append(np.zeros((2, matrix.shape[1])))
            np.maximum.at(extremes[-1], ((weighted < 0).astype(int), entries.col), abs(weighted))
        is_kept = abs(extremes[1] - extremes[0]).max(axis=0) <= max(limit, ROUNDING)
        directions = random.normal(size=(len(is_kept), 2)) * is_kept[:, None]
        return [np.asarray(matrix @ directions) for matrix in matrices]

    def _counterparts(self, one: Version, other: Version, ours: F64, theirs: F64) -> Counterparts:
        if not len(theirs):
            return Counterparts(
                np.zeros(len(ours), np.intp), np.full(len(ours), np.inf), np.zeros(len(ours), bool)
            )
        distinct = weld(theirs)[1]  # a tree of many equal points is slow
        tree = KDTree(theirs[distinct])
        # A search for a far point's exact nearest neighbour may visit much of the tree.
        nearest = np.array(tree.query(ours, distance_upper_bound=4 * self.limit + 1e-3 * self.old.size)[1])
        if (is_far := nearest == len(distinct)).any():
            nearest[is_far] = tree.query(ours[is_far], eps=0.2)[1]
        vertices = other.drawn[distinct[nearest]].astype(np.intp)
        is_same = np.linalg.norm(one.points[one.drawn] - other.points[vertices], axis=1) <= self.limit
        if not is_same.all():
            # A part that has only been reshaped keeps its vertex order.
            in_order = _in_order(one, other)[one.drawn]
            is_reshaped = np.isin(one.vertex_parts[one.drawn], one.vertex_parts[one.drawn[~is_same]])
            is_known = is_reshaped & (in_order >= 0)
            vertices[is_known], is_same[is_known] = in_order[is_known], True
        return Counterparts(
            vertices, np.linalg.norm(one.points[one.drawn] - other.points[vertices], axis=1), is_same
        )


def _in_order(one: Version, other: Version) -> Indices:
    """For each vertex, the drawn one of its number in a part with the same name and triangles; or -1."""
    ours, theirs = one.model._asset, other.model._asset
    by_name = {part.name: index for index, part in enumerate(theirs.parts)}
    our_firsts, their_firsts = ours.first_vertices, theirs.first_vertices
    result = np.full(len(one.points), -1)
    for index, part in enumerate(ours.parts):
        twin = theirs.parts[by_name[part.name]] if part.name in by_name else None
        if twin and len(twin.positions) == len(part.positions) and np.array_equal(twin.faces, part.faces):
            numbers = np.arange(len(part.positions))
            result[our_firsts[index] + numbers] = their_firsts[by_name[part.name]] + numbers
    return np.where(np.isin(result, other.drawn), result, -1)
