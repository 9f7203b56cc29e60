"""Guessing a hierarchy for separate rigid parts, from where they touch.

A piece is all the rigid parts of one node. The hierarchy is a spanning tree of the pieces' contacts.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.rig import ancestry, topmost
from morphpose._base.arrays import F64, I32
from morphpose._base.errors import check_limit
from morphpose._base.immutable import immutable
from morphpose._base.messages import counted
from morphpose._model.model import Model, check_model
from morphpose.edit._joints import EditJoints, in_rig_frame

SAMPLES = 40_000  # the number of sample points on all the pieces together
MIN_SAMPLES = 32  # on one piece
NEIGHBORS = 24  # how many of each point's nearest neighbours are searched for another piece
MAX_PIECES = 1024
# Pieces that touch nothing are joined in rounds: the nearest one, and all within this multiple of its gap.
GAP_STEP = 1.5


def join_parts(model: Model, root: str | int | None = None) -> Model:
    """Join loose parts into a hierarchy: each gets a parent that it touches, and pivots at the contact.

    No vertex moves. Parts that are already below another, or in a skeleton, are left as they are. Fix a
    wrong guess with `set_parent` and `set_pivot`.

    Parameters
    ----------
    model : Model
        The model to edit.
    root : str or int, optional
        The node or part to make the root. By default, the one that touches the most others.

    Returns
    -------
    Model
        It has a new hierarchy, so poses of the old model don't fit it.

    Examples
    --------
    >>> import morphpose as mp
    >>> loose = mp.edit.set_parent(mp.samples.character(), "left_ear", None)
    >>> rig = mp.edit.join_parts(loose, "hips").rig
    >>> rig.names[rig.parents[rig.index("left_ear")]]
    'head'
    """
    check_model(model)
    return model._edited(guessed_joints(model, root))


def guessed_joints(model: Model, root: str | int | None = None) -> EditJoints:
    samples, rig = _SurfaceSamples.of(model), model.rig
    pieces = {node: piece for piece, node in enumerate(samples.nodes)}
    # For each piece, its topmost ancestor piece, which it already moves with.
    tops = topmost(rig, pieces)
    roots = [pieces[tops[node]] for node in samples.nodes]
    contacts = samples.contacts()
    if root is None:
        touching = np.bincount([piece for piece, _ in contacts], minlength=len(pieces))
        first = roots[int(np.lexsort((samples.areas, touching))[-1])]
    else:
        first = _piece_named(model, root, pieces)
    joints = _spanning_tree(samples, contacts, np.array(roots, np.int32), roots[first])
    names = [rig.names[node] for node in samples.nodes]
    pivots = {piece: point for piece, (_, point) in joints.items()}
    if joints and roots.count(roots[first]) == 1:
        pivots[first] = samples.points[samples.pieces == first].mean(axis=0)
    parents: dict[str, str | None] = {names[piece]: names[parent] for piece, (parent, _) in joints.items()}
    return EditJoints(
        parents,
        in_rig_frame({names[piece]: point for piece, point in pivots.items()}, model._asset.root_transform),
    )


def _piece_named(model: Model, root: str | int, pieces: dict[int, int]) -> int:
    part_nodes = {part.name: part.node for part in model._asset.parts if part.name not in model.rig.names}
    node = part_nodes[root] if isinstance(root, str) and root in part_nodes else model.rig.index(root)
    if node not in pieces:
        raise ValueError(f"the root must be a node with a loose mesh, and {model.rig.names[node]!r} has none")
    return pieces[node]


# For each pair of pieces that touch, the area of the contact and its centroid.
Contacts = dict[tuple[int, int], tuple[float, F64]]


@immutable
class _SurfaceSamples:
    """Points sampled uniformly by area over each piece."""

    nodes: list[int]  # the node of each piece
    areas: F64  # the area of each piece
    points: F64  # (N, 3)
    pieces: I32  # (N,) the piece of each point

    @staticmethod
    def of(model: Model) -> _SurfaceSamples:
        asset, vertices = model._asset, model.vertices().astype(np.float64)
        bones = set(np.flatnonzero(asset.is_joint).tolist()) if asset.joints else set()
        triangles: dict[int, list[F64]] = {}
        for part, first in zip(asset.parts, asset.first_vertices, strict=False):
            corners = vertices[first + part.faces]
            corners = corners[np.isfinite(corners).all(axis=(1, 2))]
            if len(corners) and not part.skin and bones.isdisjoint(ancestry(model.rig, part.node)):
                triangles.setdefault(part.node, []).append(corners)
        if len(triangles) < 2:
            raise ValueError(
                f"the model has {counted(len(triangles), 'loose part')}, so there is nothing to join; "
                "each needs a node of its own, and no skin"
            )
        check_limit(len(triangles), MAX_PIECES, "loose parts")
        meshes = [np.concatenate(parts) for parts in triangles.values()]
        sizes = [
            np.linalg.norm(np.cross(mesh[:, 1] - mesh[:, 0], mesh[:, 2] - mesh[:, 0]), axis=1) / 2 + 1e-300
            for mesh in meshes
        ]
        areas, rng = np.array([face_areas.sum() for face_areas in sizes]), np.random.default_rng(0)
        counts = np.maximum(SAMPLES * areas / areas.sum(), MIN_SAMPLES).astype(int)
        clouds = []
        for corners, face_areas, count in zip(meshes, sizes, counts, strict=True):
            faces = np.searchsorted(
                np.cumsum(face_areas), (np.arange(count) + 0.5) / count * face_areas.sum()
            )
            clouds.append(np.einsum("nc,nci->ni", rng.dirichlet((1, 1, 1), count), corners[faces]))
        return _SurfaceSamples(
            list(triangles),
            areas,
            np.concatenate(clouds),
            np.repeat(np.arange(len(counts), dtype=np.int32), counts),
        )

    def contacts(self) -> Contacts:
        """Find the contacts. Two pieces touch where their samples are within twice the sample spacing."""
        from scipy.spatial import KDTree

        spacing = np.sqrt(self.areas.sum() / SAMPLES)
        near = KDTree(self.points).query(self.points, NEIGHBORS, distance_upper_bound=2 * spacing)[1]
        others = np.append(self.pieces, -1)[near]
        rows, columns = np.nonzero((others >= 0) & (others != self.pieces[:, None]))
        found = np.unique(np.column_stack([rows, others[rows, columns]]), axis=0)
        point_areas = (self.areas / np.bincount(self.pieces))[self.pieces]
        members: dict[tuple[int, int], list[int]] = {}
        for point, other in found.tolist():
            for pair in ((int(self.pieces[point]), other), (other, int(self.pieces[point]))):
                members.setdefault(pair, []).append(point)
        return {
            pair: (float(point_areas[points].sum()), self.points[points].mean(axis=0))
            for pair, points in members.items()
        }

    def across_gaps(self, is_joined: NDArray[np.bool_]) -> Contacts:
        """A contact of no area for each piece near the joined ones, midway between the closest samples."""
        from scipy.spatial import KDTree

        inner, outer = (np.flatnonzero(is_joined[self.pieces] == side) for side in (True, False))
        gaps, nearest = map(np.asarray, KDTree(self.points[inner]).query(self.points[outer]))
        order = np.argsort(gaps)[: np.count_nonzero(gaps <= GAP_STEP * gaps.min())]
        found: Contacts = {}
        for index in order[np.unique(self.pieces[outer[order]], return_index=True)[1]]:
            pair = [outer[index], inner[nearest[index]]]
            piece, parent = self.pieces[pair].tolist()
            found[piece, parent] = 0, self.points[pair].mean(axis=0)
        return found


def _spanning_tree(
    samples: _SurfaceSamples, contacts: Contacts, roots: I32, first: int
) -> dict[int, tuple[int, F64]]:
    """Choose a parent and a pivot for each of `roots` but `first`, by Prim's algorithm.

    The strongest contact is the one that covers the largest fraction of the child's area.
    """
    joints: dict[int, tuple[int, F64]] = {}
    is_joined = roots == first
    pairs = sorted(contacts, key=lambda pair: -contacts[pair][0] / samples.areas[pair[0]])
    while not is_joined.all():
        pairs = [pair for pair in pairs if not is_joined[pair[0]]]
        strongest = next((pair for pair in pairs if is_joined[pair[1]]), None)
        found = {strongest: contacts[strongest]} if strongest else samples.across_gaps(is_joined)
        for (piece, parent), (_, point) in found.items():
            joints[int(roots[piece])] = parent, point
            is_joined |= roots == roots[piece]
    return joints
