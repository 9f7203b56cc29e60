"""Positioning the floating components of a mesh, which have no fixed vertex: fins, teeth or eyeballs.

The Poisson problem leaves such a component's translation undetermined. So each gets a pivot: the point,
rigidly attached to one of its faces, that moves least. The pivot is interpolated linearly, either in world
space or in the frame of a face of a nearby component, its host. Links join the pivot to the component and to
the host. A link is a virtual edge that rotates with a face.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from morphpose._base.arrays import F64, I32
from morphpose._base.transforms import rotation_matrix
from morphpose._geometry.gradient.rotations import edges_of, rotations_between
from morphpose._geometry.gradient.solver_mesh import SolverMesh
from morphpose._geometry.graphs import components
from morphpose._geometry.parts import Shape

WORLD = -1
HOSTED_PER_ROUND = 1 / 16  # each round gives a host to at least this fraction of the remaining components
REGULARIZATION = 1e-4  # in squared radians; keeps a pivot near its anchor where rotations don't determine it


def with_pivots(mesh: SolverMesh) -> SolverMesh:
    """The mesh with a pivot and links added for each floating component."""
    labels = components(len(mesh.points), np.vstack([mesh.faces[:, :2], mesh.faces[:, 1:]]))
    is_floating = ~np.isin(labels, labels[~mesh.is_free])
    return _PivotFinder(mesh, labels, is_floating).with_pivots() if is_floating.any() else mesh


class _PivotFinder:
    """Chooses each floating component's host, its anchor (the vertex that moves least), and its pivot."""

    def __init__(self, mesh: SolverMesh, labels: I32, is_floating: NDArray[np.bool_]) -> None:
        self._mesh, self._floating = mesh, np.flatnonzero(is_floating)
        # The free points of the components that aren't floating.
        self._attached = np.flatnonzero(mesh.is_free & ~is_floating)
        self._labels = np.unique(labels[self._floating], return_inverse=True)[1]  # of each floating point
        self._count = int(self._labels.max()) + 1
        first, second = edges_of(mesh.points, mesh.faces).transpose(1, 0, 2)
        areas = np.linalg.norm(np.cross(first, second), axis=1)
        used, corners = _argmin_by_group(mesh.faces.ravel(), -areas.repeat(3))
        self._largest_faces = np.zeros(len(mesh.points), np.int32)  # the largest face at each point
        self._largest_faces[used] = corners // 3

    def with_pivots(self) -> SolverMesh:
        mesh, floating, labels = self._mesh, self._floating, self._labels
        in_world = self._motion(np.full(self._count, WORLD))
        hosts = self._nearest_hosts(labels[in_world.argmin()])
        on_hosts = self._motion(hosts)
        stillest, stillest_on_hosts = (_argmin_by_group(labels, motion)[1] for motion in (in_world, on_hosts))
        is_hosted = on_hosts[stillest_on_hosts] < in_world[stillest] / 2
        anchors = floating[np.where(is_hosted, stillest_on_hosts, stillest)]
        offsets = self._pivot_offsets(anchors, np.where(is_hosted, hosts, WORLD))
        pivots = len(mesh.points) + np.arange(self._count)
        anchor_faces, host_faces = self._largest_faces[anchors], self._largest_faces[hosts]

        def with_pivot_deltas(target: Shape) -> Shape:
            deltas = mesh.deltas(target)
            swings = np.einsum("pij,pj->pi", self._rotations(deltas, anchors) - np.eye(3), offsets)
            return Shape.from_deltas(np.vstack([deltas, deltas[anchors] + swings]))

        def pairs(first: NDArray[np.integer], second: NDArray[np.integer]) -> I32:
            return np.column_stack([first, second]).astype(np.int32)

        return replace(
            mesh,
            points=np.vstack([mesh.points, mesh.points[anchors] + offsets]),
            is_free=np.append(mesh.is_free, is_hosted),
            targets=list(map(with_pivot_deltas, mesh.targets)),
            links=np.vstack([pairs(anchors, pivots), pairs(hosts, pivots)[is_hosted]]),
            link_faces=np.vstack(
                [pairs(anchor_faces, anchor_faces), pairs(host_faces, anchor_faces)[is_hosted]]
            ),
            contacts=pairs(host_faces, anchor_faces)[is_hosted],
        )

    def _nearest_hosts(self, stillest: int) -> I32:
        """Each component's host point: the nearest point of the components that were given hosts before it.

        The search grows outward from the attached points, or from the `stillest` component if there are none.
        """
        points, floating, labels = self._mesh.points, self._floating, self._labels
        hosts, is_placed = np.full(self._count, WORLD, np.int32), np.zeros(self._count, bool)
        is_placed[stillest] = not self._attached.size
        while not is_placed.all():
            placed, waiting = np.append(self._attached, floating[is_placed[labels]]), ~is_placed[labels]
            distances, nearest = map(np.asarray, KDTree(points[placed]).query(points[floating[waiting]]))
            candidates, closest = _argmin_by_group(labels[waiting], distances)
            is_next = distances[closest] <= np.quantile(distances[closest], HOSTED_PER_ROUND)
            hosts[candidates[is_next]] = placed[nearest[closest[is_next]]]
            is_placed[candidates[is_next]] = True
        return hosts

    def _rotations(self, deltas: F64, indices: NDArray[np.integer]) -> F64:
        """The rotation matrix of the largest face at each of these points; the identity for WORLD."""
        faces, points = self._mesh.faces[self._largest_faces[indices]], self._mesh.points
        rotations = rotations_between(edges_of(points, faces), edges_of(points + deltas, faces))
        return rotation_matrix(rotations * (indices != WORLD)[:, None])

    def _relative_deltas(self, hosts: I32, rotations: F64, deltas: F64, indices: NDArray[np.integer]) -> F64:
        """The displacements of the points `indices`, each in the moving frame of its host."""
        spans = self._mesh.points[indices] - self._mesh.points[hosts]
        changes = deltas[indices] - deltas[hosts] * (hosts != WORLD)[:, None]
        relative: F64 = np.einsum("pji,pj->pi", rotations, spans + changes) - spans
        return relative

    def _motion(self, hosts: I32) -> F64:
        """Each floating point's squared displacement relative to its host, summed over the targets."""
        sums = np.zeros(len(self._floating))
        for deltas in map(self._mesh.deltas, self._mesh.targets):
            rotations = self._rotations(deltas, hosts)[self._labels]
            relative = self._relative_deltas(hosts[self._labels], rotations, deltas, self._floating)
            sums += (relative**2).sum(axis=1)
        return sums

    def _pivot_offsets(self, anchors: NDArray[np.integer], hosts: I32) -> F64:
        """The offset from each anchor to its pivot, which minimises the pivot's motion by least squares.

        If that point is farther from the anchor than the whole component is, the centroid is used instead.
        """
        lhs, rhs = np.tile(REGULARIZATION * np.eye(3), (self._count, 1, 1)), np.zeros((self._count, 3))
        for deltas in map(self._mesh.deltas, self._mesh.targets):
            rotations = self._rotations(deltas, hosts)
            swings = rotations.swapaxes(1, 2) @ self._rotations(deltas, anchors) - np.eye(3)
            lhs += swings.swapaxes(1, 2) @ swings
            rhs -= np.einsum("pji,pj->pi", swings, self._relative_deltas(hosts, rotations, deltas, anchors))
        offsets = np.linalg.solve(lhs, rhs[..., None])[..., 0]
        spans = self._mesh.points[self._floating] - self._mesh.points[anchors][self._labels]
        lengths = np.linalg.norm(spans, axis=1)
        is_near = np.linalg.norm(offsets, axis=1) <= lengths[_argmin_by_group(self._labels, -lengths)[1]]
        sums = np.column_stack([np.bincount(self._labels, axis) for axis in spans.T])
        return np.where(is_near[:, None], offsets, sums / np.bincount(self._labels)[:, None])


def _argmin_by_group(
    groups: NDArray[np.integer], values: F64
) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """The distinct groups, and the index of the smallest value in each."""
    order = np.lexsort((values, groups))
    distinct, firsts = np.unique(groups[order], return_index=True)
    return distinct, order[firsts]
