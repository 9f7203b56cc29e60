"""A figure's left and right: which nodes and morphs are twins, and the plane between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, unit
from morphpose._base.cache import cached_in_argument
from morphpose._base.immutable import immutable
from morphpose._base.messages import listed
from morphpose._body.bind_pose import bind_pose
from morphpose._body.body import Body
from morphpose._body.names import OPPOSITES, words_of

NEAR = 0.1  # of the figure's size; the most from one twin to the other's mirror image
CLEARLY = 0.35  # that limit again, as a fraction of the distance from a twin to its own image
APART = 1e-3  # of the figure's size; twins that are closer say nothing of the plane
NEARLY_SQUARE = np.cos(
    np.radians(35)
)  # a posed figure's plane that is this near to a world axis's is that one

Twins = dict[int, int]  # each pair is there in both orders
Words = tuple[str, ...]


@immutable
class Sides:
    nodes: Twins
    morphs: Twins
    pose: Pose  # the most nearly symmetric one that is known
    reflection: F64  # (3, 3) in the world
    is_symmetric: bool  # `pose` was made to be its own mirror image


@immutable
class Plane:
    normal: F64
    point: F64

    @property
    def reflection(self) -> F64:
        return np.eye(3) - 2 * np.outer(self.normal, self.normal)

    def images(self, points: F64) -> F64:
        return self.point + (points - self.point) @ self.reflection


@cached_in_argument
def sides_of(body: Body) -> Sides:
    tried = []
    for pose in _candidate_poses(body):
        tried.append(_sides_in(body, pose))
        if tried[-1].is_symmetric:
            return tried[-1]
    return tried[0] if body.neutral.pose is body.asset.rest else _sides_in(body, body.neutral.pose)


def _candidate_poses(body: Body) -> Iterator[Pose]:
    """The poses that may be symmetric. A rest pose counts only if it stands, unlike many a capture's."""
    if body.neutral.source == "rest":
        yield body.asset.rest
    if body.neutral.source in ("declared", "authored"):
        yield body.neutral.pose
    if body.neutral.source == "rest" and (bound := bind_pose(body.asset, ())):
        yield bound


def _sides_in(body: Body, pose: Pose) -> Sides:
    rig, marks, effects = body.rig, _node_marks(body, pose), _morph_marks(body, pose)
    named_nodes = named_twins(body)
    groups = dict(enumerate(map(tuple, map(words_of, rig.morph_groups))))
    named_groups = _twins_by_name(groups, groups)
    # Limbs may be posed, so the plane is best told by where they leave the body.
    thighs = [node for node in body.nodes_named("thigh") if node in named_nodes]
    tops = thighs or [node for node in named_nodes if rig.parents[node] not in named_nodes]
    ends = [marks[[node, named_nodes[node]], 0] for node in tops]
    if not any(np.linalg.norm(one - other) > APART * body.size for one, other in ends):
        ends = [marks[list(pair), 1] for pair in named_nodes.items()]
        ends += [effects[list(pair), 0] for pair in named_groups.items()]
    trials = [
        (plane, _node_twins(body, _matcher(body, marks, plane)), _morph_twins(effects, plane, named_groups))
        for plane in _planes(body, marks[:, 0], np.reshape(ends, (-1, 2, 3)))
    ]
    plane, nodes, paired = max(trials, key=lambda trial: len(trial[1]) + len(trial[2]))
    if not nodes and not paired:
        raise ValueError(
            "the model has no left and right: no two nodes or morphs are named for opposite sides, or lie as "
            f"mirror images; it has {listed((*rig.names, *rig.morph_groups), 6)}"
        )
    members, pivots = list(rig.morph_groups.values()), marks[:, 0]
    morphs = {
        a: b for one, other in paired.items() for a, b in zip(members[one], members[other], strict=False)
    }
    joints = [node for node in nodes if body.is_joint[node] and (pivots[node] != pivots[nodes[node]]).any()]
    errors = plane.images(pivots[joints]) - pivots[[nodes[node] for node in joints]]
    is_authored = pose is not body.neutral.pose or body.neutral.source != "estimated"
    is_symmetric = is_authored and bool(abs(errors).max(initial=0) <= APART * body.size)
    if not is_symmetric and abs(plane.normal).max() > NEARLY_SQUARE:
        plane = Plane(np.eye(3)[abs(plane.normal).argmax()], plane.point)
    return Sides(nodes, morphs, pose, plane.reflection, is_symmetric)


def _twins_by_name(ours: Mapping[int, Words], theirs: Mapping[int, Words]) -> Twins:
    """Pair names that differ only in their sides; and then those that differ in their numbers too."""
    twins: Twins = {}
    for keeps in (lambda word: True, lambda word: not word.isdigit()):
        found: list[dict[Words, list[int]]] = [defaultdict(list), defaultdict(list)]
        for holders, names, swaps in zip(found, (ours, theirs), ({}, OPPOSITES), strict=True):
            for index, words in names.items():
                if index not in twins and OPPOSITES.keys() & words:
                    holders[tuple(swaps.get(word, word) for word in filter(keeps, words))].append(index)
        for key, indices in found[0].items():
            if len(indices) == len(found[1][key]):
                twins.update(
                    [*zip(indices, found[1][key], strict=True), *zip(found[1][key], indices, strict=True)]
                )
    return twins


def named_twins(body: Body) -> Twins:
    """The pairs of nodes that their names alone give."""
    return _node_twins(body, lambda *_: {})


def _node_twins(body: Body, by_shape: Callable[[list[int], list[int]], Twins]) -> Twins:
    """Pair nodes from the roots down, so that twins have one parent, or parents that are twins.

    That keeps numbers from misleading, as when one arm's run from the shoulder and the other's from the hand.
    Only a node that is left over takes a namesake from elsewhere in the hierarchy.
    """
    words = dict(enumerate(tuple(words_of(name)) for name in body.rig.names))
    by_words = {spelling: node for node, spelling in words.items()}
    twins: Twins = {}

    def unpaired(parent: int) -> dict[int, Words]:
        return {child: words[child] for child in body.children[parent] if child not in twins}

    for parent in _breadth_first(body):
        other = twins.get(parent, parent)
        twins |= _twins_by_name(unpaired(parent), unpaired(other))
        for child, spelling in unpaired(parent).items():
            namesake = by_words.get(tuple(OPPOSITES.get(word, word) for word in spelling), child)
            if (
                OPPOSITES.keys() & spelling
                and namesake != child
                and twins.keys().isdisjoint((child, namesake))
            ):
                twins |= {child: namesake, namesake: child}
        twins |= by_shape(list(unpaired(parent)), list(unpaired(other)))
    return twins


def _breadth_first(body: Body) -> list[int]:
    order = [-1]
    for parent in order:
        order += body.children[parent]
    return order


def _node_marks(body: Body, pose: Pose) -> F64:
    """Each node's pivot, and the middle of its vertices, since an OBJ's pivots are all 0; (J, 2, 3)."""
    pivots, skin = body.asset.positions(pose), body.deformer.skin
    vertices, owners = np.nan_to_num(body.deformer(pose)[0])[skin.vertices], skin.nodes[skin.bones] + 1
    *sums, totals = (
        np.bincount(owners, skin.weights * column, len(pivots) + 1)[1:] for column in (*vertices.T, 1)
    )
    middles = np.where(totals > 0, np.divide(sums, np.maximum(totals, 1e-30)), pivots.T).T
    return np.stack([pivots, middles], axis=1)


def _morph_marks(body: Body, pose: Pose) -> F64:
    """Where each group of morphs acts, and its mean displacement; (G, 2, 3). NaN if it moves nothing."""
    plain = pose.replace(morphs=np.zeros(len(body.rig.morph_names)))
    points = np.nan_to_num(body.deformer(plain)[0]).astype(np.float64)
    marks = np.full((len(body.rig.morph_groups), 2, 3), np.nan)
    for row, name in zip(marks, body.rig.morph_groups, strict=True):
        deltas = np.nan_to_num(body.deformer(plain.morph({name: 1}))[0]) - points
        if (weights := np.einsum("vi,vi->v", deltas, deltas)).any():
            row[:] = weights @ points / weights.sum(), weights @ deltas / weights.sum()
    return marks


def _planes(body: Body, pivots: F64, ends: F64) -> list[Plane]:
    """The plane between the `ends` (P, 2, 3) of named twins; or with none, some vertical ones to try."""
    ends = ends[np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) > APART * body.size]
    if len(ends):
        # Some pairs may be lopsided, so the plane is the median of theirs.
        across = ends[:, 0] - ends[:, 1]
        principal = np.linalg.eigh(across.T @ across)[1][:, -1]
        normal = unit(np.median(unit(across) * np.copysign(1, across @ principal)[:, None], axis=0))
        return [Plane(normal, np.median(ends.mean(axis=1) @ normal) * normal)]
    joints, level = pivots[body.is_joint], body.axes.matrix[[0, 2]]
    points = joints if body.asset.is_skeleton else np.nan_to_num(body.vertices)
    flat = (points - points.mean(axis=0)) @ level.T if len(points) else np.zeros((1, 2))
    normals = [*level, *(np.linalg.eigh(flat.T @ flat)[1].T @ level)]
    centres = [cloud.mean(axis=0) for cloud in (joints, points) if len(cloud)] or [np.zeros(3)]
    return [Plane(normal, centre) for normal in normals for centre in centres]


def _matcher(body: Body, marks: F64, plane: Plane) -> Callable[[list[int], list[int]], Twins]:
    """A function that pairs those of two lists of nodes which are mirror images."""
    # A pivot that many nodes share, such as the origin, is no part of their shape.
    _, labels, counts = np.unique(marks[:, 0], axis=0, return_inverse=True, return_counts=True)
    marks = np.where((counts[labels.ravel()] > 2)[:, None, None], marks[:, 1:], marks)
    images = plane.images(marks)
    return lambda ours, theirs: _nearest_twins(marks, images, ours, theirs, NEAR * body.size)


def _morph_twins(marks: F64, plane: Plane, named: Twins) -> Twins:
    free = [group for group, row in enumerate(marks) if group not in named and np.isfinite(row).all()]
    images = np.stack([plane.images(marks[:, 0]), marks[:, 1] @ plane.reflection], axis=1)
    found, lengths = _nearest_twins(marks, images, free, free, np.inf), np.linalg.norm(marks[:, 1], axis=1)
    return named | {
        a: b
        for a, b in found.items()
        if np.linalg.norm(images[a, 1] - marks[b, 1]) <= CLEARLY * max(lengths[[a, b]])
    }


def _nearest_twins(marks: F64, images: F64, ours: list[int], theirs: list[int], most: float) -> Twins:
    """Pair one of `ours` and one of `theirs` if each is the nearest to the other's image."""
    from scipy.spatial import KDTree  # SciPy is slow to import

    if not ours or not theirs:
        return {}
    marks, images = marks.reshape(len(marks), -1), images.reshape(len(marks), -1)
    distances, nearest = map(np.asarray, KDTree(marks[theirs]).query(images[ours]))
    back = np.asarray(KDTree(marks[ours]).query(images[theirs])[1])
    limits = np.minimum(CLEARLY * np.linalg.norm(images[ours] - marks[ours], axis=1), most)
    pairs = [
        (ours[i], theirs[nearest[i]]) for i in np.flatnonzero(distances < limits) if back[nearest[i]] == i
    ]
    return dict(pairs) | {b: a for a, b in pairs}
