"""Placing the pieces that have no still vertex, such as fins, teeth and eyeballs.

Edges say nothing of where such a piece is. So it gets a pivot: the point, carried by one of its faces, that
moves least. That goes in a straight line, as seen from the world or from a face of a nearby piece, its host.
Struts join the pivot to the piece and to the host. Each is an edge that turns with a face.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from morphpose._base.arrays import F64, I32
from morphpose._base.transforms import rotation_matrix
from morphpose._geometry.gradient.turns import edges_of, turns_between
from morphpose._geometry.gradient.web import Web
from morphpose._geometry.graphs import components
from morphpose._geometry.parts import Shape

WORLD = -1
SHARE_PER_ROUND = 1 / 16  # of the pieces that still need a host, the least that get one
SLIGHT_TURN = 1e-4  # in squared radians; it keeps the pivot near, along an axis or when nothing turns


def tied(web: Web) -> Web:
    """The web with a pivot and struts for each loose piece."""
    pieces = components(len(web.points), np.vstack([web.faces[:, :2], web.faces[:, 1:]]))
    is_loose = ~np.isin(pieces, pieces[~web.is_free])
    return _Tying(web, pieces, is_loose).tied() if is_loose.any() else web


class _Tying:
    def __init__(self, web: Web, pieces: I32, is_loose: NDArray[np.bool_]) -> None:
        self._web, self._loose = web, np.flatnonzero(is_loose)
        self._held = np.flatnonzero(web.is_free & ~is_loose)
        self._owners = np.unique(pieces[self._loose], return_inverse=True)[1]
        self._count = int(self._owners.max()) + 1
        first, second = edges_of(web.points, web.faces).transpose(1, 0, 2)
        areas = np.linalg.norm(np.cross(first, second), axis=1)
        used, corners = _least_of_each(web.faces.ravel(), -areas.repeat(3))
        self._largest_faces = np.zeros(len(web.points), np.int32)  # at each point
        self._largest_faces[used] = corners // 3

    def tied(self) -> Web:
        web, loose, owners = self._web, self._loose, self._owners
        in_world = self._unrest(np.full(self._count, WORLD))
        hosts = self._nearest_hosts(owners[in_world.argmin()])
        on_hosts = self._unrest(hosts)
        calmest, calmest_on_hosts = (_least_of_each(owners, own)[1] for own in (in_world, on_hosts))
        is_hosted = on_hosts[calmest_on_hosts] < in_world[calmest] / 2
        anchors = loose[np.where(is_hosted, calmest_on_hosts, calmest)]
        arms = self._arms(anchors, np.where(is_hosted, hosts, WORLD))
        pivots = len(web.points) + np.arange(self._count)
        own, theirs = self._largest_faces[anchors], self._largest_faces[hosts]

        def with_pivots(gesture: Shape) -> Shape:
            moves = web.moves(gesture)
            swings = np.einsum("pij,pj->pi", self._turns(moves, anchors) - np.eye(3), arms)
            return Shape.from_deltas(np.vstack([moves, moves[anchors] + swings]))

        def pairs(first: NDArray[np.integer], second: NDArray[np.integer]) -> I32:
            return np.column_stack([first, second]).astype(np.int32)

        return replace(
            web,
            points=np.vstack([web.points, web.points[anchors] + arms]),
            is_free=np.append(web.is_free, is_hosted),
            gestures=list(map(with_pivots, web.gestures)),
            struts=np.vstack([pairs(anchors, pivots), pairs(hosts, pivots)[is_hosted]]),
            strut_faces=np.vstack([pairs(own, own), pairs(theirs, own)[is_hosted]]),
            contacts=pairs(theirs, own)[is_hosted],
        )

    def _nearest_hosts(self, calmest: int) -> I32:
        """For each piece, the nearest point of those placed before it, outward from the held ones."""
        points, loose, owners = self._web.points, self._loose, self._owners
        hosts, is_placed = np.full(self._count, WORLD, np.int32), np.zeros(self._count, bool)
        is_placed[calmest] = not self._held.size
        while not is_placed.all():
            placed, waiting = np.append(self._held, loose[is_placed[owners]]), ~is_placed[owners]
            gaps, nearest = map(np.asarray, KDTree(points[placed]).query(points[loose[waiting]]))
            pieces, closest = _least_of_each(owners[waiting], gaps)
            is_next = gaps[closest] <= np.quantile(gaps[closest], SHARE_PER_ROUND)
            hosts[pieces[is_next]], is_placed[pieces[is_next]] = placed[nearest[closest[is_next]]], True
        return hosts

    def _turns(self, moves: F64, at: NDArray[np.integer]) -> F64:
        """The matrices of the faces at these points."""
        faces, points = self._web.faces[self._largest_faces[at]], self._web.points
        turns = turns_between(edges_of(points, faces), edges_of(points + moves, faces))
        return rotation_matrix(turns * (at != WORLD)[:, None])

    def _seen_from(self, hosts: I32, turns: F64, moves: F64, at: NDArray[np.integer]) -> F64:
        """How points move, in the frame of the host that each has."""
        spans = self._web.points[at] - self._web.points[hosts]
        changes = moves[at] - moves[hosts] * (hosts != WORLD)[:, None]
        seen: F64 = np.einsum("pji,pj->pi", turns, spans + changes) - spans
        return seen

    def _unrest(self, hosts: I32) -> F64:
        """The sum of each loose point's squared moves, as its piece's host sees them."""
        sums = np.zeros(len(self._loose))
        for moves in map(self._web.moves, self._web.gestures):
            turns = self._turns(moves, hosts)[self._owners]
            sums += (self._seen_from(hosts[self._owners], turns, moves, self._loose) ** 2).sum(axis=1)
        return sums

    def _arms(self, anchors: NDArray[np.integer], hosts: I32) -> F64:
        """From each anchor to its pivot. If that would be far off, it is the middle of the piece."""
        squares, sides = np.tile(SLIGHT_TURN * np.eye(3), (self._count, 1, 1)), np.zeros((self._count, 3))
        for moves in map(self._web.moves, self._web.gestures):
            turns = self._turns(moves, hosts)
            swings = turns.swapaxes(1, 2) @ self._turns(moves, anchors) - np.eye(3)
            squares += swings.swapaxes(1, 2) @ swings
            sides -= np.einsum("pji,pj->pi", swings, self._seen_from(hosts, turns, moves, anchors))
        arms = np.linalg.solve(squares, sides[..., None])[..., 0]
        spans = self._web.points[self._loose] - self._web.points[anchors][self._owners]
        lengths = np.linalg.norm(spans, axis=1)
        is_near = np.linalg.norm(arms, axis=1) <= lengths[_least_of_each(self._owners, -lengths)[1]]
        middles = np.column_stack([np.bincount(self._owners, own) for own in spans.T])
        return np.where(is_near[:, None], arms, middles / np.bincount(self._owners)[:, None])


def _least_of_each(
    groups: NDArray[np.integer], values: F64
) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """The distinct groups, and the index of each one's least value."""
    order = np.lexsort((values, groups))
    distinct, firsts = np.unique(groups[order], return_index=True)
    return distinct, order[firsts]
