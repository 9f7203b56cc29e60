"""Finding a figure's left and right: which nodes and morphs are twins, and the plane between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from morphpose._base.arrays import F64, unit
from morphpose._base.messages import listed
from morphpose._geometry.camera import UPRIGHT
from morphpose._geometry.model import Model
from morphpose.motion._body import Body, body_of
from morphpose.motion._names import OPPOSITES, words_of

NEAR = 0.1  # of the figure's size, from one twin to the other's mirror image
CLEARLY = 0.35  # that distance, as a share of the one from a twin to its own image
APART = 1e-3  # of the figure's size; twins that are closer say nothing of the plane
SQUARE = np.cos(np.radians(10))  # a posed figure's plane that is this near to one of the world's is that one

Twins = dict[int, int]  # both ways round


@dataclass(frozen=True, eq=False)
class Sides:
    nodes: Twins
    morphs: Twins
    reflection: F64  # (3, 3) in the world
    is_symmetric: bool  # the rest pose is its own mirror image


@dataclass(frozen=True, eq=False)
class Plane:
    normal: F64
    point: F64

    @property
    def reflection(self) -> F64:
        return np.eye(3) - 2 * np.outer(self.normal, self.normal)

    def images(self, points: F64) -> F64:
        return self.point + (points - self.point) @ self.reflection


def sides_of(model: Model) -> Sides:
    body, rig = body_of(model), model.rig
    groups, marks, effects = list(rig.morph_groups.values()), _node_marks(model), _morph_marks(model)
    named_nodes, named_groups = _named_twins(rig.names), _named_twins(list(rig.morph_groups))
    # Limbs may be posed, so the plane is best told by where they leave the body.
    thighs = [node for node in body.nodes_named("thigh") if node in named_nodes]
    tops = thighs or [node for node in named_nodes if rig.parents[node] not in named_nodes]
    ends = [marks[[node, named_nodes[node]], 0] for node in tops]
    if not any(np.linalg.norm(a - b) > APART * body.size for a, b in ends):
        ends = [marks[list(pair), 1] for pair in named_nodes.items()]
        ends += [effects[list(pair), 0] for pair in named_groups.items()]
    trials = [
        (plane, _node_twins(body, marks, plane, named_nodes), _morph_twins(effects, plane, named_groups))
        for plane in _planes(model, body, np.reshape(ends, (-1, 2, 3)))
    ]
    plane, nodes, paired = max(trials, key=lambda trial: len(trial[1]) + len(trial[2]))
    if not nodes and not paired:
        raise ValueError(
            "the model has no left and right: no two nodes or morphs are named for opposite sides, or lie as "
            f"mirror images; it has {listed((*rig.names, *rig.morph_groups), 6)}"
        )
    morphs = {a: b for one, other in paired.items() for a, b in zip(groups[one], groups[other], strict=False)}
    joints = [
        node
        for node in nodes
        if body.is_joint[node] and (body.places[node] != body.places[nodes[node]]).any()
    ]
    misses = plane.images(body.places[joints]) - body.places[[nodes[node] for node in joints]]
    is_symmetric = bool(abs(misses).max(initial=0) <= APART * body.size)
    if not is_symmetric and abs(plane.normal).max() > SQUARE:
        plane = Plane(np.eye(3)[abs(plane.normal).argmax()], plane.point)
    return Sides(nodes, morphs, plane.reflection, is_symmetric)


def _named_twins(names: Sequence[str]) -> Twins:
    """Names that differ only in their sides; or in those and a last number, as the Fox's do."""
    twins: Twins = {}
    spellings = [tuple(words_of(name)) for name in names]

    def match(key: Callable[[tuple[str, ...]], Hashable]) -> None:
        holders = defaultdict(list)
        for place, words in enumerate(spellings):
            if place not in twins and OPPOSITES.keys() & words:
                holders[key(words)].append(place)
        for places in holders.values():
            others = holders.get(key(tuple(OPPOSITES.get(word, word) for word in spellings[places[0]])), [])
            twins.update(zip(places, others, strict=True) if len(places) == len(others) else ())

    match(tuple)
    match(lambda words: words[:-1] if words[-1].isdigit() else words)
    return twins


def _node_marks(model: Model) -> F64:
    """Each node's pivot, and the middle of what it moves; shape (J, 2, 3). An OBJ's pivots are all at 0."""
    places, vertices, (nodes, weights) = model.positions(), np.nan_to_num(model.vertices()), model.skin
    owners = (nodes.ravel() + 1, len(places) + 1)
    totals = np.bincount(owners[0], weights.ravel(), owners[1])[1:, None]
    sums = [np.bincount(owners[0], (weights * axis[:, None]).ravel(), owners[1])[1:] for axis in vertices.T]
    middles = np.where(totals > 0, np.transpose(sums) / np.maximum(totals, 1e-30), places)
    return np.stack([places, middles], axis=1)


def _morph_marks(model: Model) -> F64:
    """Where each group of morphs acts, and its mean move there; shape (G, 2, 3). NaN if it moves nothing."""
    rest = model.rest.replace(morphs=np.zeros(len(model.rig.morph_names)))
    points = np.nan_to_num(model.vertices(rest)).astype(np.float64)
    marks = np.full((len(model.rig.morph_groups), 2, 3), np.nan)
    for own, name in zip(marks, model.rig.morph_groups, strict=True):
        moves = np.nan_to_num(model.vertices(rest.morph({name: 1}))) - points
        if (weights := np.einsum("vi,vi->v", moves, moves)).any():
            own[:] = weights @ points / weights.sum(), weights @ moves / weights.sum()
    return marks


def _planes(model: Model, body: Body, ends: F64) -> list[Plane]:
    """The plane between the `ends` (P, 2, 3) of named twins; or with none, some upright ones to try."""
    ends = ends[np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) > APART * body.size]
    if len(ends):
        # Some may be lopsided, so the plane is the one that most agree on.
        directions = unit(ends[:, 0] - ends[:, 1])
        principal = np.linalg.eigh((ends[:, 0] - ends[:, 1]).T @ (ends[:, 0] - ends[:, 1]))[1][:, -1]
        normal = unit(np.median(directions * np.copysign(1, directions @ principal)[:, None], axis=0))
        return [Plane(normal, np.median(ends.mean(axis=1) @ normal) * normal)]
    points = np.nan_to_num(model._measured_points())
    level = UPRIGHT[model.up][[0, 2]]
    flat = (points - points.mean(axis=0)) @ level.T if len(points) else np.zeros((1, 2))
    normals = [*level, *(np.linalg.eigh(flat.T @ flat)[1].T @ level)]
    clouds = [cloud for cloud in (body.places[body.is_joint], points) if len(cloud)]
    return [Plane(normal, cloud.mean(axis=0)) for normal in normals for cloud in clouds] or [
        Plane(level[0], np.zeros(3))
    ]


def _node_twins(body: Body, marks: F64, plane: Plane, named: Twins) -> Twins:
    """The `named` twins, and those nodes that are mirror images and have twins or one node for parents."""
    twins, pivots = dict(named), marks[:, :1]
    # A pivot that many nodes share, such as the origin, is no part of their shape.
    _, labels, counts = np.unique(pivots[:, 0], axis=0, return_inverse=True, return_counts=True)
    marks = np.where((counts[labels.ravel()] > 2)[:, None, None], marks[:, 1:], marks)
    images = plane.images(marks)
    for parent in range(-1, len(marks)):
        ours, theirs = (
            [child for child in body.children[node] if child not in twins]
            for node in (parent, twins.get(parent, parent))
        )
        twins |= _nearest_twins(marks, images, ours, theirs, NEAR * body.size)
    return twins


def _morph_twins(marks: F64, plane: Plane, named: Twins) -> Twins:
    free = [group for group, own in enumerate(marks) if group not in named and np.isfinite(own).all()]
    images = np.stack([plane.images(marks[:, 0]), marks[:, 1] @ plane.reflection], axis=1)
    found = _nearest_twins(marks, images, free, free, np.inf)
    moves = np.linalg.norm(marks[:, 1], axis=1)
    return named | {
        a: b
        for a, b in found.items()
        if np.linalg.norm(images[a, 1] - marks[b, 1]) <= CLEARLY * max(moves[[a, b]])
    }


def _nearest_twins(marks: F64, images: F64, ours: list[int], theirs: list[int], most: float) -> Twins:
    """Each of `ours` whose image is nearest to one of `theirs`, and the other way round."""
    if not ours or not theirs:
        return {}
    marks, images = marks.reshape(len(marks), -1), images.reshape(len(marks), -1)
    misses, nearest = map(np.asarray, KDTree(marks[theirs]).query(images[ours]))
    back = np.asarray(KDTree(marks[ours]).query(images[theirs])[1])
    limits = np.minimum(CLEARLY * np.linalg.norm(images[ours] - marks[ours], axis=1), most)
    pairs = [(ours[i], theirs[nearest[i]]) for i in np.flatnonzero(misses < limits) if back[nearest[i]] == i]
    return dict(pairs) | {b: a for a, b in pairs}
