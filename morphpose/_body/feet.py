"""A figure's feet: the points that touch the ground, and how high they are when they do."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from morphpose._animation.kinematics import world_matrices_of
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Nodes, ancestry, one_or_more, topmost, with_descendants
from morphpose._base.arrays import F64
from morphpose._base.cache import cached_in_argument
from morphpose._body.body import Body
from morphpose._body.estimated_pose import planted_frames
from morphpose._body.humanoid import LEG, SIDES
from morphpose._body.twins import named_twins

LOW = 0.08  # of the figure's size; a point that is this near to the lowest may touch the ground
PLANTED = 10  # the percentile of a point's heights at which it is on the ground, in a figure with no ankles


class SolePoint(NamedTuple):
    node: int
    offset: F64  # (4,) homogeneous, in the node's frame
    standing: float  # its height when the foot is planted


class Foot(NamedTuple):
    node: int  # the foot's topmost node, which names it
    points: list[SolePoint]  # from heel to toe


@cached_in_argument
def feet_of(body: Body) -> list[Foot]:
    """What the figure stands on in its neutral pose. A fish, or a bare head, has no feet."""
    if body.humanoid:
        return [_humanoid_foot(body, side) for side in SIDES]
    if named := body.nodes_named("foot") and body.nodes_named("foot", "hand"):
        candidates = {node for node in with_descendants(body.rig, named) if body.is_joint[node]}
    else:
        candidates = _moving_nodes(body).difference(ancestry(body.rig, body.hips))
    points = [sole_point(body, node) for node in sorted(candidates)]
    heights = _neutral_heights(body, points)
    highest_low = heights.min(initial=np.inf) + LOW * body.size
    low = [point for point, height in zip(points, heights, strict=True) if height <= highest_low]
    tops = {*named, *(point.node for point in low)}
    top_of, feet = topmost(body.rig, tops), dict[int, list[SolePoint]]()
    for point in low:
        feet.setdefault(top_of[point.node], []).append(point)
    return [Foot(*foot) for foot in sorted(feet.items())]


def stands_on_legs(body: Body) -> bool:
    """Whether it has two feet or more that are well below its hips, as the eyes of a bare head aren't."""
    heights = [_neutral_heights(body, foot.points).min() for foot in feet_of(body)]
    is_below = len(heights) > 1 and max(heights) < body.positions[body.hips] @ body.up - LOW * body.size
    return bool(body.four_limbs or is_below)


@cached_in_argument
def pinnable_feet(body: Body) -> list[int]:
    """The feet at the ends of legs. Those of an animal include any paw that is raised in its neutral pose."""
    if not stands_on_legs(body):
        return []
    feet = {foot.node for foot in feet_of(body)}
    if not body.humanoid:
        twins = named_twins(body)
        feet |= {twins.get(foot, foot) for foot in feet}
        feet |= body.nodes_named("hand", "foot") if body.four_limbs else set()
    return [
        foot
        for foot in sorted(feet)
        if body.limb_above(foot) and feet.isdisjoint(ancestry(body.rig, foot)[1:])
    ]


def chosen_feet(body: Body, feet: Nodes | None) -> list[Foot]:
    """The nodes that a user names as feet, or by default the figure's own. There must be one."""
    known = {foot.node: foot for foot in feet_of(body)}
    nodes = known if feet is None else sorted({body.rig.index(name) for name in one_or_more(feet)})
    if not nodes:
        raise ValueError("the model has no feet; name the nodes that touch the ground with feet=")
    return [known.get(node) or Foot(node, [sole_point(body, node)]) for node in nodes]


def sole_point(body: Body, node: int) -> SolePoint:
    """A node's pivot. But a leg that is one piece, as a puppet's may be, stands on its lowest vertex."""
    point = body.positions[node]
    if _moving_nodes(body).isdisjoint(body.children[node]):
        vertices = body.vertices[body.vertex_owners == node]
        heights = np.nan_to_num(vertices @ body.up, nan=np.inf)
        if heights.size and heights.min() < point @ body.up - 2 * LOW * body.size:
            point = vertices[heights.argmin()]
    return _attached(body, node, point)


def world_points(body: Body, points: Sequence[SolePoint], poses: Pose) -> F64:
    """Where the points are in `poses` (...); shape (..., P, 3)."""
    matrices = world_matrices_of(poses, [point.node for point in points])
    offsets = np.reshape([point.offset for point in points], (-1, 4))
    positions: F64 = np.einsum("...pab,pb->...pa", matrices, offsets) @ body.asset.root_transform[:3].T
    return positions


def _humanoid_foot(body: Body, side: str) -> Foot:
    assert body.humanoid
    nodes = body.humanoid.limb(side, ("foot", "toes"))
    if not nodes:  # the leg ends in a piece with no ankle, and its sole is straight below that piece's pivot
        node = body.humanoid.limb(side, LEG)[-1]
        drop = body.positions[node] @ body.up - body.ground
        return Foot(node, [_attached(body, node, body.positions[node] - drop * body.up)])
    heights, rows = body.positions[nodes] @ body.up, np.empty(0, int)
    if not body.rests_on_the_ground and body.frames:
        rows = planted_frames(body.humanoid, body.frame_positions, side, body.up)
    if rows.size:
        heights = np.median(body.frame_positions[rows][:, nodes] @ body.up, axis=0)
    origin = np.array([0.0, 0, 0, 1])
    return Foot(
        nodes[0],
        [SolePoint(node, origin, height) for node, height in zip(nodes, heights.tolist(), strict=True)],
    )


def _attached(body: Body, node: int, position: F64) -> SolePoint:
    """The point of a node that is at `position` in the neutral pose."""
    offset = np.append(np.linalg.pinv(body.matrices[node, :3, :3]) @ (position - body.positions[node]), 1)
    point = SolePoint(node, offset, float(position @ body.up))
    if body.rests_on_the_ground or not body.frames:
        return point
    return point._replace(
        standing=float(np.percentile(world_points(body, [point], body.frames) @ body.up, PLANTED))
    )


def _neutral_heights(body: Body, points: Iterable[SolePoint]) -> F64:
    return np.array([(body.matrices[point.node] @ point.offset)[:3] @ body.up for point in points])


@cached_in_argument
def _moving_nodes(body: Body) -> set[int]:
    """The nodes whose motion shows: a skeleton's joints, or those that have the most weight in a vertex."""
    nodes = np.flatnonzero(body.is_joint) if body.asset.is_skeleton else np.unique(body.vertex_owners)
    return set(nodes.tolist()) - {-1}
