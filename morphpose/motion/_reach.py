"""Inverse kinematics: choosing what each limb is, for the C core to solve."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._animation.changes import Change, Motion, changed, check_motion
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, broadcast, flattened, reshaped, unchecked_pose
from morphpose._animation.rig import Nodes, ancestry, one_or_more
from morphpose._base.arrays import F64, I32, finite, starts_of, unit
from morphpose._base.errors import check_limit
from morphpose._geometry.deformation import joined, node_arrays
from morphpose._geometry.model import Model, check_model
from morphpose.motion._body import Body, body_of

TOLERANCE = 1e-7  # of the model's size
MOST_GOALS = 256
# Radians within which a hinge counts as straight: one whose way to bend is known, and one that is a guess.
KNOWN_SLACK, GUESSED_SLACK = np.radians(3), np.radians(0.05)
CLEARLY_BENT = np.sin(np.radians(10))


def reach(
    model: Model, pose: Motion, goals: Mapping[Any, ArrayLike], *, joints: Nodes | None = None
) -> Motion:
    """Turn limbs so that nodes come to points of the world: inverse kinematics.

    A knee or an elbow bends on in the plane that it is bent in, and the limb swings the least way. Each
    goal's node keeps its orientation in the world, so a planted foot stays flat. Out of reach, a limb points
    at its goal.

    Parameters
    ----------
    model : Model
        What is posed.
    pose : Pose or Clip
        A pose, a batch or a clip.
    goals : mapping
        From nodes to points of the world (..., 3). They broadcast with the batch. For a clip, each is one
        point.
    joints : str, int or iterable, optional
        The nodes that may turn. By default, each goal's ancestors up to where its limb leaves the body. Any
        that are outside the limb, such as the spine, turn only when the limb alone can't reach.

    Returns
    -------
    Pose or Clip
        The same kind of motion, in which only rotations have changed.

    Raises
    ------
    ValueError
        If a goal's node has no limb above it.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character()
    >>> crouch = mp.motion.reach(panda, panda.rest.translate("hips", z=-6), {"left_foot": (8, 0, 5)})
    >>> (panda.positions(crouch)[panda.rig.index("left_foot")].round(4) + 0).tolist()
    [8.0, 0.0, 5.0]
    """
    check_model(model)
    check_motion(pose, model.rig)
    if not isinstance(goals, Mapping):
        raise TypeError(f"goals must map nodes to points, not be a {type(goals).__name__}")
    batch = () if isinstance(pose, Clip) else ("...",)
    points = {
        model.rig.index(node): finite(goals[node], f"the goal for {node!r}", *batch, 3) for node in goals
    }
    if len(points) < len(goals):
        raise ValueError("a node has two goals: one by its name, and one by its index")
    turning = None if joints is None else {model.rig.index(node) for node in one_or_more(joints)}
    limbs = Limbs.of(model, list(points), turning)
    stacked = np.stack(np.broadcast_arrays(*points.values()), axis=-2) if points else np.empty((0, 3))
    return changed(pose, Reaching(limbs, stacked))


@dataclass(frozen=True, eq=False)
class Reaching(Change):
    limbs: Limbs
    goals: F64  # (..., G, 3)

    def __call__(self, poses: Pose) -> Pose:
        try:
            shape = np.broadcast_shapes(poses.shape, self.goals.shape[:-2])
        except ValueError:
            raise ValueError(
                f"a batch of poses {poses.shape} doesn't fit one of goals {self.goals.shape[:-2]}"
            ) from None
        rows, each = flattened(broadcast(poses, shape)), self.goals.shape[-2:]
        goals = np.broadcast_to(self.goals, shape + each).reshape(len(rows), *each)
        return reshaped(self.limbs.reach(rows, goals), shape)


@dataclass(frozen=True, eq=False)
class Limbs:
    """All that `_core.reach_goals` needs but the poses and the goals. See mp_ik_problem."""

    moved: list[int]  # the nodes whose rotations may change
    order: I32  # the goals, with those of ancestors first
    lines: tuple[I32, I32, I32, F64]
    helpers: tuple[I32, F64]
    from_world: F64  # (4, 4)
    tolerance: float

    @staticmethod
    def of(model: Model, nodes: Sequence[int], joints: Collection[int] | None = None) -> Limbs:
        check_limit(len(nodes), MOST_GOALS, "goals")
        body, from_world = body_of(model), np.linalg.inv(model._conversion).astype(np.float64)
        limbs: list[_Limb] = []
        for node in sorted(nodes):
            limbs.append(_Limb.of(body, node, joints, {own for limb in limbs for own in limb.turning}))
        frames = np.concatenate([model.transforms(), model._conversion[None]])  # the last is node -1
        lines = (
            np.array([(limb.first, limb.last) for limb in limbs], np.int32).reshape(-1, 2),
            starts_of([len(limb.line) for limb in limbs]),
            joined((np.array(limb.line, np.int32) for limb in limbs), np.int32),
            joined((limb.axes(body, frames) for limb in limbs), np.float64, 3),
        )
        levers, scale = _levers(body, limbs), float(np.linalg.norm(from_world[:3, 0]))
        check_limit(len(levers), _core.MAX_HELPERS, "joints that turn together")
        helpers = np.array(list(levers), np.int32), scale * np.array(list(levers.values()))
        return Limbs(
            sorted({*nodes, *(own for limb in limbs for own in limb.turning)}),
            np.argsort(nodes).astype(np.int32),
            lines,
            helpers,
            from_world,
            TOLERANCE * body.size * scale,
        )

    def reach(self, poses: Pose, goals: F64) -> Pose:
        """For a batch of N poses, and world points (N, G, 3) in the order that their nodes were given."""
        points = goals[:, self.order] @ self.from_world[:3, :3].T + self.from_world[:3, 3]
        rotation = _core.reach_goals(node_arrays(poses), self.lines, self.helpers, points, self.tolerance)
        return unchecked_pose(poses.rig, poses.translation, rotation, poses.scale, poses.morphs)


@dataclass(frozen=True)
class _Limb:
    """An mp_limb. `first`, `last` and `hinges` are places in `line`."""

    line: list[int]
    turning: list[int]  # the nodes of the line that may turn
    first: int
    last: int
    hinges: list[int]

    @staticmethod
    def of(body: Body, node: int, joints: Collection[int] | None, taken: Collection[int]) -> _Limb:
        """`taken` are the joints of earlier limbs."""
        line, usual = ancestry(body.rig, node)[::-1], body.limb_above(node)
        turning = usual if joints is None else [own for own in line[:-1] if own in joints]
        if not turning:
            name = body.rig.names[node]
            raise ValueError(
                f"no limb leads to {name!r}, so nothing can turn to move it; name its ancestors with joints="
                if joints is None
                else f"none of the joints is an ancestor of {name!r}, so nothing can turn to move it"
            )
        free = [own for own in turning if own not in taken]
        own = [joint for joint in free if joint in usual] or free
        tops, ends = body.nodes_named("thigh", "upper arm"), body.nodes_named("foot", "hand")
        own = own[next((place for place, joint in enumerate(own) if joint in tops), 0) :]
        last = next((joint for joint in own[1:] if joint in ends), node)
        own = [joint for joint in own if joint < last]
        hinges = [joint for joint in own[1:] if joint in body.nodes_named("shin", "forearm")] or own[1:]
        return _Limb(
            line, turning, line.index([*own, last][0]), line.index(last), list(map(line.index, hinges))
        )

    def axes(self, body: Body, frames: F64) -> F64:
        """A straight hinge bends as it does at rest. Failing that, an elbow goes back and all else ahead."""
        axes, corners = np.zeros((len(self.line), 3)), [self.first, *self.hinges, self.last]
        for above, place, below in zip(corners, corners[1:], corners[2:], strict=False):
            node, to_parent = self.line[place], np.linalg.pinv(frames[self.line[place - 1], :3, :3])
            bones = np.diff(body.places[[self.line[above], node, self.line[below]]], axis=0)
            along, onward = unit(bones @ to_parent.T)
            is_named, bend = node in body.nodes_named("shin", "forearm"), np.cross(along, onward)
            is_bent = np.linalg.norm(bend) > CLEARLY_BENT
            toward = -body.ahead if node in body.nodes_named("forearm") else body.ahead
            toward = body.up if abs(unit(bones[0]) @ toward) > 0.9 else toward
            axis = bend if is_bent else np.cross(to_parent @ toward, along)
            axes[place] = unit(axis) * (KNOWN_SLACK if is_named or is_bent else GUESSED_SLACK)
        return axes


def _levers(body: Body, limbs: Sequence[_Limb]) -> dict[int, float]:
    """The joints that help when the limbs alone fail, each with about how far a radian of it moves a goal."""
    levers: dict[int, float] = {}
    for limb in limbs:
        # A limb with one hinge leaves nothing to gain from its own joints, unless they carry another goal.
        solved = limb.line[limb.first : limb.last] if len(limb.hinges) < 2 else []
        for node in (own for own in limb.turning if own not in solved):
            end = limb.line[limb.first if node < limb.line[limb.first] else -1]
            lever = float(np.linalg.norm(body.places[end] - body.places[node]))
            levers[node] = max(levers.get(node, 0), lever, 1e-3 * body.size)
    return levers
