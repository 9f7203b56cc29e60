"""Guessing a hierarchy for loose parts, from where they touch."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.rig import ancestry
from morphpose._base.arrays import F64, I32, starts_of
from morphpose._base.errors import check_limit
from morphpose._base.messages import counted
from morphpose._geometry.model import Model, check_model
from morphpose.edit._joints import EditJoints, in_rig_frame

SAMPLES = 40_000  # points on all the surfaces
FEWEST_SAMPLES = 32  # on one piece
NEIGHBORS = 24  # of each point, among which another piece's are looked for
MOST_PIECES = 1024
GAP_STEP = (
    1.5  # pieces that touch nothing are joined nearest first, with any that are up to this much farther
)


def join_parts(model: Model, root: str | int | None = None) -> Model:
    """Make a puppet of loose parts: each hangs from one that it touches, and turns about where they do.

    Nothing moves. Parts that already hang from another, or from a skeleton, are left as they are. Mend a
    wrong guess with `set_parent` and `set_pivot`.

    Parameters
    ----------
    model : Model
        What to change.
    root : str or int, optional
        The node or the part that carries the rest. By default, the one that touches the most others.

    Returns
    -------
    Model
        It has a new hierarchy, so poses of the old model don't suit it.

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
    surfaces, rig = _Surfaces.of(model), model.rig
    pieces = {node: piece for piece, node in enumerate(surfaces.nodes)}
    # The piece that each already moves with.
    tops = [[pieces[own] for own in ancestry(rig, node) if own in pieces][-1] for node in surfaces.nodes]
    contacts = surfaces.contacts()
    if root is None:
        touching = np.bincount([piece for piece, _ in contacts], minlength=len(pieces))
        first = tops[int(np.lexsort((surfaces.areas, touching))[-1])]
    else:
        first = _piece_named(model, root, pieces)
    joints = _grown(surfaces, contacts, np.array(tops, np.int32), tops[first])
    names = [rig.names[node] for node in surfaces.nodes]
    pivots = {piece: point for piece, (_, point) in joints.items()}
    if joints and tops.count(tops[first]) == 1:
        pivots[first] = surfaces.points[surfaces.owners == first].mean(axis=0)
    parents: dict[str, str | None] = {names[piece]: names[parent] for piece, (parent, _) in joints.items()}
    return EditJoints(
        parents, in_rig_frame({names[piece]: point for piece, point in pivots.items()}, model._conversion)
    )


def _piece_named(model: Model, root: str | int, pieces: dict[int, int]) -> int:
    holders = {part.name: part.node for part in model._asset.parts if part.name not in model.rig.names}
    node = holders[root] if isinstance(root, str) and root in holders else model.rig.index(root)
    if node not in pieces:
        raise ValueError(f"the root must be a node with a loose mesh, and {model.rig.names[node]!r} has none")
    return pieces[node]


Contacts = dict[
    tuple[int, int], tuple[float, F64]
]  # for two pieces, the area in which they touch, and its middle


@dataclass(frozen=True, eq=False)
class _Surfaces:
    """Points spread evenly over each piece, which is all the rigid parts of one node."""

    nodes: list[int]
    areas: F64
    points: F64  # (N, 3)
    owners: I32  # (N,) the piece of each

    @staticmethod
    def of(model: Model) -> _Surfaces:
        asset, vertices = model._asset, model.vertices().astype(np.float64)
        bones = set(np.flatnonzero(asset.is_joint).tolist()) if asset.joints else set()
        triangles: dict[int, list[F64]] = {}
        for part, first in zip(
            asset.parts, starts_of([len(own.positions) for own in asset.parts]), strict=False
        ):
            corners = vertices[first + part.faces]
            corners = corners[np.isfinite(corners).all(axis=(1, 2))]
            if len(corners) and not part.skin and bones.isdisjoint(ancestry(model.rig, part.node)):
                triangles.setdefault(part.node, []).append(corners)
        if len(triangles) < 2:
            raise ValueError(
                f"the model has {counted(len(triangles), 'loose part')}, so there is nothing to join; "
                "each needs a node of its own, and no skin"
            )
        check_limit(len(triangles), MOST_PIECES, "loose parts")
        meshes = [np.concatenate(own) for own in triangles.values()]
        sizes = [
            np.linalg.norm(np.cross(own[:, 1] - own[:, 0], own[:, 2] - own[:, 0]), axis=1) / 2 + 1e-300
            for own in meshes
        ]
        areas, rng = np.array([own.sum() for own in sizes]), np.random.default_rng(0)
        counts = np.maximum(SAMPLES * areas / areas.sum(), FEWEST_SAMPLES).astype(int)
        clouds = []
        for corners, own, count in zip(meshes, sizes, counts, strict=True):
            faces = np.searchsorted(np.cumsum(own), (np.arange(count) + 0.5) / count * own.sum())
            clouds.append(np.einsum("nc,nci->ni", rng.dirichlet((1, 1, 1), count), corners[faces]))
        return _Surfaces(
            list(triangles),
            areas,
            np.concatenate(clouds),
            np.repeat(np.arange(len(counts), dtype=np.int32), counts),
        )

    def contacts(self) -> Contacts:
        """Two pieces touch where their points are about as near as those of one piece are."""
        from scipy.spatial import KDTree

        spacing = np.sqrt(self.areas.sum() / SAMPLES)
        near = KDTree(self.points).query(self.points, NEIGHBORS, distance_upper_bound=2 * spacing)[1]
        others = np.append(self.owners, -1)[near]
        rows, columns = np.nonzero((others >= 0) & (others != self.owners[:, None]))
        found = np.unique(np.column_stack([rows, others[rows, columns]]), axis=0)
        shares = (self.areas / np.bincount(self.owners))[self.owners]
        members: dict[tuple[int, int], list[int]] = {}
        for point, other in found.tolist():
            for pair in ((int(self.owners[point]), other), (other, int(self.owners[point]))):
                members.setdefault(pair, []).append(point)
        return {
            pair: (float(shares[own].sum()), self.points[own].mean(axis=0)) for pair, own in members.items()
        }

    def across_gaps(self, is_joined: NDArray[np.bool_]) -> Contacts:
        """For the pieces that are nearest to the joined ones, where they are nearest."""
        from scipy.spatial import KDTree

        inner, outer = (np.flatnonzero(is_joined[self.owners] == side) for side in (True, False))
        gaps, nearest = map(np.asarray, KDTree(self.points[inner]).query(self.points[outer]))
        order = np.argsort(gaps)[: np.count_nonzero(gaps <= GAP_STEP * gaps.min())]
        found: Contacts = {}
        for place in order[np.unique(self.owners[outer[order]], return_index=True)[1]]:
            pair = [outer[place], inner[nearest[place]]]
            piece, parent = self.owners[pair].tolist()
            found[piece, parent] = 0, self.points[pair].mean(axis=0)
        return found


def _grown(surfaces: _Surfaces, contacts: Contacts, tops: I32, first: int) -> dict[int, tuple[int, F64]]:
    """A parent and a pivot for each of `tops` but the `first`: a spanning tree of the firmest holds."""
    joints: dict[int, tuple[int, F64]] = {}
    is_joined = tops == first
    holds = sorted(contacts, key=lambda pair: -contacts[pair][0] / surfaces.areas[pair[0]])
    while not is_joined.all():
        holds = [pair for pair in holds if not is_joined[pair[0]]]
        firmest = next((pair for pair in holds if is_joined[pair[1]]), None)
        found = {firmest: contacts[firmest]} if firmest else surfaces.across_gaps(is_joined)
        for (piece, parent), (_, point) in found.items():
            joints[int(tops[piece])] = parent, point
            is_joined |= tops == tops[piece]
    return joints
