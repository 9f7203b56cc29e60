"""Describing limbs to the C core's inverse kinematics; see csrc/core/motion/goals.h."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from morphpose import _core
from morphpose._animation.kinematics import node_arrays
from morphpose._animation.pose import Pose, unchecked_pose
from morphpose._animation.rig import ancestry
from morphpose._base.arrays import F64, I32, U8, starts_of, unit
from morphpose._base.errors import check_limit
from morphpose._base.immutable import immutable
from morphpose._base.tables import table
from morphpose._body.body import Body
from morphpose._body.feet import feet_of, stands_on_legs
from morphpose._geometry.deformation import joined

TOLERANCE = 1e-7  # of the model's size
MOST_GOALS = 256
# Radians within which a hinge counts as straight: one whose way to bend is known, and one that is a guess.
KNOWN_SLACK, GUESSED_SLACK = np.radians(3), np.radians(0.05)
CLEARLY_BENT = np.sin(np.radians(10))
SOFTNESS = 0.015  # of a pinned limb's length; this near to full reach, a knee is bent by 20° or less


@immutable
class Limbs:
    """All that `_core.reach_goals` needs but the poses and the goals."""

    moved: list[int]  # the nodes whose rotations may change
    order: I32  # the goals, with those of ancestors first
    chains: tuple[I32, I32, I32, F64]
    helpers: tuple[I32, F64]
    from_world: F64  # (4, 4)
    tolerance: float
    softness: float

    @staticmethod
    def of(
        body: Body, nodes: Sequence[int], joints: Collection[int] | None = None, *, pinned: bool = False
    ) -> Limbs:
        """A `pinned` node keeps its orientation, as any foot does, and its limb is soft at full reach."""
        key = Limbs, tuple(nodes), None if joints is None else frozenset(joints), pinned
        return body._cache.get(key, lambda: Limbs._planned(body, nodes, joints, pinned))

    @staticmethod
    def _planned(body: Body, nodes: Sequence[int], joints: Collection[int] | None, pinned: bool) -> Limbs:
        check_limit(len(nodes), MOST_GOALS, "goals")
        from_world = np.linalg.inv(body.asset.root_transform).astype(np.float64)
        limbs: list[_Limb] = []
        for node in sorted(nodes):
            taken = {joint for limb in limbs for joint in limb.turning}
            limbs.append(
                _Limb.of(body, node, joints, taken, keeps_orientation=pinned or _is_foot(body, node))
            )
        chains = (
            np.array([(limb.first, limb.last, limb.keeps_orientation) for limb in limbs], np.int32).reshape(
                -1, 3
            ),
            starts_of([len(limb.chain) for limb in limbs]),
            joined((np.array(limb.chain, np.int32) for limb in limbs), np.int32),
            joined((limb.hinge_axes(body) for limb in limbs), np.float64, 3),
        )
        levers, scale = _levers(body, limbs), float(np.linalg.norm(from_world[:3, 0]))
        check_limit(len(levers), _core.MAX_HELPERS, "joints that turn together")
        return Limbs(
            sorted({*nodes, *(joint for limb in limbs for joint in limb.turning)}),
            np.argsort(nodes).astype(np.int32),
            chains,
            (np.array(list(levers), np.int32), scale * np.array(list(levers.values()))),
            from_world,
            TOLERANCE * body.size * scale,
            SOFTNESS * pinned,
        )

    @property
    def table(self) -> U8:
        """The limbs as the runtime's pins."""
        return table("pins", *self.chains, *self.helpers, self.tolerance, float(self.softness))

    def reach(self, poses: Pose, goals: F64, poles: F64 | None = None) -> Pose:
        """For N poses, and world points (N, G, 3) in the order of the given nodes. A NaN pole is none."""
        points = np.full((len(goals), len(self.order), 2, 3), np.nan)
        for index, given in enumerate([goals] if poles is None else [goals, poles]):
            points[:, :, index] = self._in_rig(given.take(self.order, axis=1))
        rotation = _core.reach_goals(
            node_arrays(poses),
            self.chains,
            self.helpers,
            points.reshape(*goals.shape[:2], 6),
            self.tolerance,
            self.softness,
        )
        return unchecked_pose(poses.rig, poses.translation, rotation, poses.scale, poses.morphs)

    def _in_rig(self, points: F64) -> F64:
        """World points in the frame above the roots, which for most models is the world itself."""
        if np.array_equal(self.from_world, np.eye(4)):
            return points
        moved: F64 = points.reshape(-1, 3) @ self.from_world[:3, :3].T + self.from_world[:3, 3]
        return moved.reshape(points.shape)


def _is_foot(body: Body, node: int) -> bool:
    feet = body.nodes_named("foot") | {foot.node for foot in feet_of(body) if stands_on_legs(body)}
    return not feet.isdisjoint(ancestry(body.rig, node))


@dataclass(frozen=True)
class _Limb:
    """An mp_limb. `first`, `last` and `hinges` are indices into `chain`."""

    chain: list[int]
    turning: list[int]  # the nodes of the chain that may rotate
    first: int
    last: int
    hinges: list[int]
    keeps_orientation: bool

    @staticmethod
    def of(
        body: Body,
        node: int,
        joints: Collection[int] | None,
        taken: Collection[int],
        *,
        keeps_orientation: bool,
    ) -> _Limb:
        """`taken` has the joints of earlier limbs."""
        chain, usual = ancestry(body.rig, node)[::-1], body.limb_above(node)
        turning = usual if joints is None else [joint for joint in chain[:-1] if joint in joints]
        if not turning:
            name = body.rig.names[node]
            raise ValueError(
                f"no limb leads to {name!r}, so nothing can turn to move it; name its ancestors with joints="
                if joints is None
                else f"none of the joints is an ancestor of {name!r}, so nothing can turn to move it"
            )
        free = [joint for joint in turning if joint not in taken]
        limb = [joint for joint in free if joint in usual] or free
        tops, ends = body.nodes_named("thigh", "upper arm"), body.nodes_named("foot", "hand")
        limb = limb[next((index for index, joint in enumerate(limb) if joint in tops), 0) :]
        end = next((joint for joint in limb[1:] if joint in ends), node)
        limb = [joint for joint in limb if joint < end]
        hinges = [joint for joint in limb[1:] if joint in body.nodes_named("shin", "forearm")] or limb[1:]
        first, last = chain.index([*limb, end][0]), chain.index(end if keeps_orientation else node)
        return _Limb(chain, turning, first, last, list(map(chain.index, hinges)), keeps_orientation)

    def hinge_axes(self, body: Body) -> F64:
        """A straight hinge bends as in the neutral pose; or else an elbow goes back, and any other ahead."""
        axes, corners = np.zeros((len(self.chain), 3)), [self.first, *self.hinges, self.last]
        for above, index, below in zip(corners, corners[1:], corners[2:], strict=False):
            node, to_parent = self.chain[index], np.linalg.pinv(body.matrices[self.chain[index - 1], :3, :3])
            bones = np.diff(body.positions[[self.chain[above], node, self.chain[below]]], axis=0)
            along, onward = unit(bones @ to_parent.T)
            is_named, bend = node in body.nodes_named("shin", "forearm"), np.cross(along, onward)
            is_bent = np.linalg.norm(bend) > CLEARLY_BENT
            toward = body.axes.matrix[2] * (-1 if node in body.nodes_named("forearm") else 1)
            toward = body.up if abs(unit(bones[0]) @ toward) > 0.9 else toward
            axis = bend if is_bent else np.cross(to_parent @ toward, along)
            axes[index] = unit(axis) * (KNOWN_SLACK if is_named or is_bent else GUESSED_SLACK)
        return axes


def _levers(body: Body, limbs: Sequence[_Limb]) -> dict[int, float]:
    """The joints that help when the limbs alone fail, each with about how far a radian of it moves a goal."""
    levers: dict[int, float] = {}
    for limb in limbs:
        # A limb with one hinge has nothing to gain from its own joints, unless they carry another goal.
        solved = limb.chain[limb.first : limb.last] if len(limb.hinges) < 2 else []
        for node in (joint for joint in limb.turning if joint not in solved):
            end = limb.chain[limb.first if node < limb.chain[limb.first] else -1]
            lever = float(np.linalg.norm(body.positions[end] - body.positions[node]))
            levers[node] = max(levers.get(node, 0), lever, 1e-3 * body.size)
    return levers
