"""Finding the poses that put a figure's nodes at given positions. C fits them; see motion_fit.h there."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Nodes, ancestry, one_or_more, with_ancestors
from morphpose._base.arrays import F64, I32, check_shape
from morphpose._base.errors import check_limit
from morphpose._base.transforms import inverse, multiply, quaternion_of, rotations_of
from morphpose._body.body import Body
from morphpose._body.feet import stands_on_legs
from morphpose._body.joint_springs import joint_springs
from morphpose._model.model import Model, check_model

# Lengths below are fractions of the figure's size.
LEAST_NOISE, MOST_NOISE = 1e-4, 0.02  # the range of the estimated error in a position
CUT = 0.1  # points that move this far in a frame, as a root mean square, start a new motion
FARTHEST = 1e9
FEWEST_POINTS = 3  # that determine the whole figure's rotation
UNLIKE_BONES = 2  # the factor by which the points' bones may be longer or shorter than the model's


def from_positions(model: Model, positions: ArrayLike, nodes: Nodes | None = None) -> Pose:
    """Find the poses whose nodes come nearest to some positions.

    Bones keep their lengths. Positions don't show how a bone twists, so twists are chosen to be natural and
    smooth in time: elbows and knees bend as hinges, and a hand lines up with its forearm. The noisier the
    positions are, the more the motion is smoothed.

    Parameters
    ----------
    model : Model
        What is posed.
    positions : array_like (T, N, 3) or (N, 3)
        Consecutive frames of points in the world, in the model's axes and units. NaN marks a missing point.
    nodes : iterable of str or int, optional
        The N nodes that the points belong to. By default, all the rig's.

    Returns
    -------
    Pose
        A batch of shape (T,), or a single pose for a single frame.

    Raises
    ------
    ValueError
        If every point is missing, or the points are plainly in another unit than the model.

    Examples
    --------
    >>> import morphpose as mp
    >>> body = mp.samples.smpl()
    >>> points = body.positions(body.rest.rotate("left_knee", x=[30, 35, 40]))
    >>> poses = mp.motion.from_positions(body, points)
    >>> poses.shape, bool(abs(body.positions(poses) - points).max() < 0.001)
    ((3,), True)
    """
    check_model(model)
    chosen = range(len(model.rig.names)) if nodes is None else list(map(model.rig.index, one_or_more(nodes)))
    if len(set(chosen)) < len(chosen):
        raise ValueError("nodes must name each node only once")
    points = np.asarray(positions)
    if points.dtype.kind not in "fiu":
        raise TypeError(f"positions must hold real numbers, not {points.dtype.name}")
    frames = points[None] if points.ndim == 2 else points
    if frames.ndim == 3 and frames.shape[1] != len(chosen) and nodes is None:
        raise ValueError(
            f"positions has {frames.shape[1]} points in a frame, and the model has {len(chosen)} nodes; "
            "say which they are with nodes="
        )
    check_shape(frames, "positions", "T", len(chosen), 3)
    poses = fitted_poses(model._body, frames, chosen)
    return poses[0] if points.ndim == 2 else poses


def fitted_poses(body: Body, positions: NDArray[np.floating], nodes: Sequence[int]) -> Pose:
    """Poses (T,) for `positions` (T, N, 3), in which NaN marks a missing point."""
    neutral, frames = body.neutral.pose, len(positions)
    check_limit(7 * frames * len(body.rig.names), _core.MAX_ANIMATION_VALUES, "animation values")
    goals = np.full((frames, len(body.rig.names), 3), np.nan)
    goals[:, nodes] = positions
    if (abs(goals) > FARTHEST * body.size).any():
        raise ValueError(
            "positions must be finite and within reach of the model, or NaN where one is missing"
        )
    goals[np.isnan(goals).any(axis=2)] = np.nan
    seen = np.flatnonzero(~np.isnan(goals[..., 0]).all(axis=0)).tolist()
    if frames and not seen:
        raise ValueError("every one of the positions is missing")

    changes, tops = np.tile((0.0, 0, 0, 1), (frames, len(body.rig.names), 1)), dict[int, F64]()
    springs = joint_springs(body)
    for tree in _trees(body, seen):
        tops[tree[0]], changes[:, tree] = _fitted_tree(body, tree, springs[tree], goals[:, tree])
    parent_frames = body.asset.parent_transforms(neutral)
    axes = quaternion_of(rotations_of(parent_frames))
    rotation = multiply(multiply(inverse(axes), changes), multiply(axes, neutral.rotation))
    return neutral.replace(translation=_translations(body, parent_frames, tops, frames), rotation=rotation)


def _trees(body: Body, seen: list[int]) -> list[list[int]]:
    """The nodes to fit, in groups that bones hold together. Each group's first node moves freely.

    Whatever is above a figure's hips, or beside them, isn't tied to them by a bone.
    """
    rig = body.rig
    top = body.hips
    if not stands_on_legs(body):
        top = min((node for node in ancestry(rig, top) if body.is_joint[node]), default=top)
    above = {-1, *ancestry(rig, top)[1:]}
    needed = with_ancestors(rig, seen)
    trees: dict[int, list[int]] = {}
    for node in sorted(needed - (above - set(seen))):
        parent = int(rig.parents[node])
        trees[node] = [] if parent in above else trees[parent]
        trees[node].append(node)
    return [tree for node, tree in trees.items() if tree[0] == node]


def _fitted_tree(body: Body, tree: list[int], springs: F64, goals: F64) -> tuple[F64, F64]:
    """The first node's positions (T, 3), and each node's rotation from the neutral pose (T, N, 4)."""
    parents = np.append(-1, np.searchsorted(tree, body.rig.parents[tree[1:]])).astype(np.int32)
    neutral, goals = body.positions[tree] / body.size, goals / body.size
    offsets = neutral - np.vstack([neutral, np.zeros(3)])[parents]
    positions, rotations = _core.fit_motion(
        parents,
        np.hstack([offsets, springs]),
        goals,
        _follows(goals),
        _is_determined(parents, ~np.isnan(goals[..., 0])).view(np.uint8),
        _noise(parents, offsets, goals),
    )
    return positions * body.size, rotations


def _follows(goals: F64) -> I32:
    """Whether each frame continues the one before it, as one that follows a cut doesn't."""
    steps = np.diff(goals, axis=0)
    counts = np.maximum((~np.isnan(steps[..., :1])).sum(axis=1, keepdims=True), 1)
    steps -= np.nansum(steps, axis=1, keepdims=True) / counts
    is_near = np.nansum(steps**2, axis=(1, 2)) < CUT**2 * counts[:, 0, 0]
    return np.append(False, is_near).astype(np.int32)


def _is_determined(parents: I32, is_known: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether the points that set each joint's swing and twist are there: its own, and the next two down."""
    is_seen = np.asarray(is_known.any(axis=0))
    is_missing = is_seen & ~is_known
    lacks_child, lacks_grandchild = np.zeros((2, *is_known.shape), bool)
    for node in reversed(range(1, len(parents))):
        lacks_child[:, parents[node]] |= is_missing[:, node] if is_seen[node] else lacks_child[:, node]
        lacks_grandchild[:, parents[node]] |= (lacks_child if is_seen[node] else lacks_grandchild)[:, node]
    is_determined = ~(is_missing | lacks_child | lacks_grandchild)
    is_determined[:, 0] = is_known.sum(axis=1) >= min(FEWEST_POINTS, is_seen.sum())
    return np.asarray(is_determined)


def _noise(parents: I32, offsets: F64, goals: F64) -> float:
    """The error of a coordinate, estimated from how far the bones between points are from their lengths."""
    lengths = np.linalg.norm(goals[:, 1:] - goals[:, parents[1:]], axis=2)
    wanted = np.broadcast_to(np.linalg.norm(offsets[1:], axis=1), lengths.shape)
    is_measured = ~np.isnan(lengths) & (wanted > 0)
    lengths, wanted = lengths[is_measured], wanted[is_measured]
    if not lengths.size:
        return LEAST_NOISE
    if not 1 / UNLIKE_BONES < (ratio := lengths.sum() / wanted.sum()) < UNLIKE_BONES:
        raise ValueError(
            f"the bones between these positions are {ratio:.3g} times as long as the model's; "
            "give the positions in the model's units, and in the order of nodes="
        )
    # For normal errors, the median error of a length is about the deviation of a coordinate.
    return float(np.clip(np.median(abs(lengths - wanted)), LEAST_NOISE, MOST_NOISE))


def _translations(body: Body, parent_frames: F64, tops: dict[int, F64], frames: int) -> F64:
    """The neutral translations, but for those that put each tree's first node at its world positions."""
    translation = np.tile(body.neutral.pose.translation, (frames, 1, 1))
    shifts: dict[int, F64] = {}  # in the world; the nodes above a tree are shifted but never rotated
    for node, positions in tops.items():
        shifts[node] = positions - body.positions[node]
        carried = next((shifts[above] for above in ancestry(body.rig, node)[1:] if above in shifts), 0.0)
        translation[:, node] += (shifts[node] - carried) @ np.linalg.pinv(parent_frames[node, :3, :3]).T
    return translation
