"""Inverse kinematics for poses and clips."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.changes import Motion, check_motion
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, broadcast, flattened, reshaped
from morphpose._animation.rig import Nodes, Rig, one_or_more
from morphpose._animation.sampler import Altered
from morphpose._base.arrays import F64, finite
from morphpose._base.immutable import immutable
from morphpose._model.model import Model, check_model
from morphpose.motion._limbs import Limbs

Point = ArrayLike | Callable[[F64], ArrayLike]


def reach(
    model: Model,
    pose: Motion,
    goals: Mapping[Any, Point],
    *,
    joints: Nodes | None = None,
    poles: Mapping[Any, Point] | None = None,
) -> Motion:
    """Turn limbs so that nodes come to points of the world: inverse kinematics.

    A knee or an elbow bends on in the plane that it is bent in, and the limb swings the least way. A foot
    keeps its orientation in the world, so it stays flat. A hand, or any other node, follows its limb. Out of
    reach, a limb points at its goal.

    Parameters
    ----------
    model : Model
        What is posed.
    pose : Pose or Clip
        A pose, a batch or a clip.
    goals : mapping
        From nodes to points of the world (..., 3). They broadcast with the batch. For a clip, each is one
        point, or a function from times (N,) to points (N, 3).
    joints : str, int or iterable, optional
        The nodes that may turn. By default, each goal's ancestors up to where its limb leaves the body. Any
        that are outside the limb, such as the spine, turn only when the limb alone can't reach.
    poles : mapping, optional
        From nodes that have goals to the points that their knees or elbows aim at, given as goals are.

    Returns
    -------
    Pose or Clip
        The same kind of motion, in which only rotations have changed.

    Raises
    ------
    ValueError
        If a goal's node has no limb above it, or a pole's node has no goal.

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
    points, aims = (
        _by_node(model.rig, goals, "goal"),
        _by_node(model.rig, {} if poles is None else poles, "pole"),
    )
    if stray := aims.keys() - points.keys():
        raise ValueError(f"{model.rig.names[min(stray)]!r} has a pole, but no goal")
    turning = None if joints is None else {model.rig.index(node) for node in one_or_more(joints)}
    targets = Targets(model.rig, points, aims)
    limbs = Limbs.of(model._body, list(points), turning)
    if isinstance(pose, Pose):
        return _reached(limbs, pose, targets.at(None))
    targets.at(np.array([pose.start, pose.end]))  # so that a wrong goal is refused now
    return Clip(Reaching(pose._sampler, limbs, targets), pose.start, pose.end)


def _by_node(rig: Rig, given: Mapping[Any, Point], kind: str) -> dict[int, Point]:
    if not isinstance(given, Mapping):
        raise TypeError(f"{kind}s must map nodes to points, not be a {type(given).__name__}")
    points: dict[int, Point] = {
        rig.index(node): point
        if callable(point)
        else finite(point, f"the {kind} for {node!r}", "...", 3).copy()
        for node, point in given.items()
    }
    if len(points) < len(given):
        raise ValueError(f"a node has two {kind}s: one by its name, and one by its index")
    return points


@immutable
class Targets:
    rig: Rig
    goals: dict[int, Point]
    poles: dict[int, Point]

    def at(self, times: F64 | None) -> list[F64]:
        """The goals (..., G, 3); and if there are any, their poles, or NaN. `times` is None for poses."""
        kinds = {"goal": self.goals, "pole": self.poles} if self.poles else {"goal": self.goals}
        return [self._points(given, kind, times) for kind, given in kinds.items()]

    def _points(self, given: dict[int, Point], kind: str, times: F64 | None) -> F64:
        points = [
            self._point(given[node], f"the {kind} for {self.rig.names[node]!r}", times)
            if node in given
            else np.full(3, np.nan)
            for node in self.goals
        ]
        return np.stack(np.broadcast_arrays(*points), axis=-2) if points else np.empty((0, 3))

    @staticmethod
    def _point(point: Point, name: str, times: F64 | None) -> F64:
        if not callable(point):
            return finite(point, name, *(("...",) if times is None else ()), 3)
        if times is None:
            raise TypeError(f"{name} is a function of time, which only a clip can have")
        found = finite(point(times.copy()), name, "...", 3)
        return found if found.ndim == 1 else finite(found, name, len(times), 3)


@immutable
class Reaching(Altered):
    limbs: Limbs
    targets: Targets

    def __call__(self, times: F64) -> Pose:
        return _reached(self.limbs, self.source(times), self.targets.at(times))


def _reached(limbs: Limbs, poses: Pose, targets: list[F64]) -> Pose:
    batch, each = np.broadcast_shapes(*(points.shape[:-2] for points in targets)), targets[0].shape[-2:]
    try:
        shape = np.broadcast_shapes(poses.shape, batch)
    except ValueError:
        raise ValueError(f"a batch of poses {poses.shape} doesn't fit one of goals {batch}") from None
    rows = flattened(broadcast(poses, shape))
    flat = (np.broadcast_to(points, shape + each).reshape(len(rows), *each) for points in targets)
    return reshaped(limbs.reach(rows, *flat), shape)
