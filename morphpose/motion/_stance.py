"""How a model stands, in terms that two models can share.

The shared frame has x to the figure's left, y up and z ahead. The shared pose is a T: arms out with the
elbows bending forward, legs straight down, and feet flat. A stance says how each node's axes would lie in
that pose, whatever pose the model rests in.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import rotations_of, swing
from morphpose._geometry.camera import UPRIGHT
from morphpose._geometry.model import Model
from morphpose.motion._humanoid import ARM, FINGERS, LEG, SIDES, Humanoid

LEFT, UP, AHEAD = np.eye(3)
OUTWARD = {"left": LEFT, "right": -LEFT}
LOPSIDED = 0.15  # of a leg's length, between the sides; then the rest pose is some frame of a motion
BENT = np.sin(np.radians(25))  # enough to show which way an elbow or a knee bends
UPRIGHT_ENOUGH = np.cos(np.radians(40))
PLANTED = 10  # the percentile of a foot's heights at which it is on the ground
MOST_CLIPS, SAMPLES = 8, 240  # that are looked at


@dataclass(frozen=True, eq=False)
class Stance:
    world: F64  # (3, 3) from the model's world to the shared frame
    matrices: F64  # (J, 4, 4) of the nodes, in the model's most neutral pose
    turns: F64  # (J, 3, 3) from each node's axes to the shared pose
    contacts: list[
        tuple[int, F64, float]
    ]  # a node, an offset along its axes, and that point's standing height
    hips: tuple[int, int]  # the figure is halfway between these nodes
    size: float

    @property
    def places(self) -> F64:
        return self.matrices[:, :3, 3]


def plain_stance(model: Model, nodes: Sequence[int]) -> Stance:
    """Of any figure, as it rests and by its declared axes. The first of its `nodes` carries the others."""
    world, matrices = UPRIGHT[model.up], model.transforms()
    heights = matrices[nodes, :3, 3] @ world[1]
    size = float(heights[0] - heights.min())
    span = float(np.ptp(matrices[nodes, :3, 3], axis=0).max())
    feet = [node for node, height in zip(nodes, heights, strict=True) if height <= heights.min() + size / 4]
    frames = _frames(model) if model._asset.is_skeleton else matrices[None]
    contacts = [
        (node, np.zeros(3), float(np.percentile(frames[:, node, :3, 3] @ world[1], PLANTED))) for node in feet
    ]
    return Stance(
        world,
        matrices,
        world @ rotations_of(matrices),
        contacts,
        (nodes[0], nodes[0]),
        size if size > span / 10 else span,
    )


def humanoid_stance(model: Model, body: Humanoid) -> Stance:
    return _HumanoidStance(model, body).stance()


def _frames(model: Model) -> F64:
    """The nodes' matrices through the model's clips, or else at rest; shape (N, J, 4, 4)."""
    clips = list(islice(model.clips.values(), MOST_CLIPS))
    times = np.linspace(0, 1, SAMPLES // max(len(clips), 1))
    return np.concatenate(
        [model.transforms(clip(clip.start + times * clip.duration)) for clip in clips]
        or [model.transforms()[None]]
    )


def _places(matrices: F64, nodes: Sequence[int]) -> F64:
    return matrices[..., :3, 3][..., nodes, :]


def _frame(left: F64, up: F64) -> F64:
    """The turn that takes `up` to y, and `left` as near to x as it then can."""
    ahead = unit(np.cross(left, up))
    return np.array([np.cross(unit(up), ahead), unit(up), ahead]) if ahead.any() else swing(up, UP)


def _nearest_axis(direction: F64) -> F64:
    axis = abs(direction).argmax()
    nearest: F64 = np.eye(3)[axis] * np.copysign(1, direction[axis])
    return nearest


class _HumanoidStance:
    def __init__(self, model: Model, body: Humanoid) -> None:
        self._model, self._body, self._is_skeleton = model, body, model._asset.is_skeleton
        self._thighs, self._arms = ([body.bones[side, limb[0]] for side in SIDES] for limb in (LEG, ARM))
        self._matrices, self._frames = self._with_true_offsets(), _frames(model)
        self._size = self._leg_length(self._matrices)
        self._world = self._find_world()
        if self._is_lopsided() and (bound := self._bind_pose()) is not None:
            self._matrices = bound
        self._is_posed = self._is_lopsided()
        self._axes = rotations_of(self._matrices)

    def stance(self) -> Stance:
        turns = self._torso_turns()
        contacts = []
        for side in SIDES:
            self._turn_arm(turns, side)
            self._straighten(turns, self._body.limb(side, LEG), turns[self._body.torso[0]], -UP, -AHEAD)
        turns = turns @ self._axes
        for side in SIDES:
            contacts += self._flatten_foot(turns, side)
        return Stance(
            self._world, self._matrices, turns, contacts, (self._thighs[0], self._thighs[1]), self._size
        )

    def _with_true_offsets(self) -> F64:
        """The rest pose. A capture may give its bones' lengths only in its frames."""
        rest, clip = self._model.rest, next(iter(self._model.clips.values()), None)
        if not self._is_skeleton or clip is None:
            return self._model.transforms()
        translation = clip(clip.start).translation.copy()
        translation[: self._body.torso[0] + 1] = rest.translation[: self._body.torso[0] + 1]
        return self._model.transforms(rest.replace(translation=translation))

    def _leg_length(self, matrices: F64) -> float:
        bones = (pair for side in SIDES for pair in pairwise(self._body.limb(side, LEG)))
        return sum(float(np.linalg.norm(matrices[a, :3, 3] - matrices[b, :3, 3])) for a, b in bones) / 2

    def _across(self, matrices: F64, pair: Sequence[int]) -> F64:
        return matrices[..., pair[0], :3, 3] - matrices[..., pair[1], :3, 3]

    def _spine(self, matrices: F64) -> F64:
        return unit((_places(matrices, self._arms) - _places(matrices, self._thighs)).sum(axis=-2))

    def _find_world(self) -> F64:
        """Up is as declared, unless the figure never stands so. Ahead is the axis nearest its facing."""
        declared, spine = UPRIGHT[self._model.up], self._spine(self._matrices)
        is_declared = max(spine @ declared[1], (self._spine(self._frames) @ declared[1]).mean()) > 0.5
        up, left = (
            declared[1] if is_declared else _nearest_axis(spine),
            self._across(self._matrices, self._thighs),
        )
        return _frame(_nearest_axis(left - (left @ up) * up) if spine @ up > 0.5 else declared[0], up)

    def _is_lopsided(self) -> bool:
        frame = _frame(self._across(self._matrices, self._thighs), self._spine(self._matrices))
        places = (self._matrices[:, :3, 3] - self._matrices[self._thighs, :3, 3].mean(axis=0)) @ frame.T
        pairs = (zip(*(self._body.limb(side, limb) for side in SIDES), strict=False) for limb in (ARM, LEG))
        gaps = (np.linalg.norm(places[a] - places[b] * (-1, 1, 1)) for limb in pairs for a, b in limb)
        return bool(max(gaps) > LOPSIDED * self._size)

    def _bind_pose(self) -> F64 | None:
        """The pose in which a skin with all the limbs was bound, stood upright on the ground."""
        needed = {*self._thighs, *self._arms}
        parts = [
            own for own in self._model._asset.parts if own.skin and needed <= set(own.skin.nodes.tolist())
        ]
        part = max(parts, key=lambda own: len(own.positions), default=None)
        if part is None or part.skin is None:
            return None
        known = dict(zip(part.skin.nodes.tolist(), np.linalg.pinv(part.skin.offsets), strict=True))
        rest, first = self._matrices, min(known)
        for node, parent in enumerate(self._model.rig.parents.tolist()):
            # A node that moves no vertex keeps its place beside its parent, or else beside the first bone.
            guide = first if parent < 0 else parent
            known.setdefault(node, known[guide] @ np.linalg.pinv(rest[guide]) @ rest[node])
        bound = np.array([known[node] for node in range(len(rest))])
        placing = np.eye(4)
        upright = _frame(self._across(bound, self._thighs), _nearest_axis(self._spine(bound)))
        placing[:3, :3] = self._world.T @ upright * self._size / (self._leg_length(bound) or 1)
        middle = placing[:3, :3] @ bound[self._thighs, :3, 3].mean(axis=0)
        up, points = (
            self._world[1],
            np.vstack([part.positions, _places(bound, list(self._body.bones.values()))]),
        )
        placing[:3, 3] = (middle @ up - np.nanmin(points @ placing[:3, :3].T @ up)) * up - middle
        placed: F64 = placing @ bound
        return placed

    def _body_turn(self, pair: Sequence[int], *, upright: bool) -> F64:
        """A neutral pose leans as its maker meant. One from a motion has its lean taken out."""
        spine = self._spine(self._matrices)
        axis = _nearest_axis(spine)
        return _frame(
            self._across(self._matrices, pair), axis if upright and axis @ spine > UPRIGHT_ENOUGH else spine
        )

    def _chest_turn(self) -> F64:
        return self._body_turn(self._arms if self._is_posed else self._thighs, upright=not self._is_posed)

    def _torso_turns(self) -> F64:
        """Turns from the neutral pose to the shared one. Every node starts with that of the hips."""
        torso, hips = self._body.torso, self._body_turn(self._thighs, upright=not self._is_posed)
        turns = np.tile(hips, (len(self._matrices), 1, 1))
        turns[torso[(len(torso) + 1) // 2 :]] = self._chest_turn()
        # Whatever their bodies do, people hold their heads level.
        turns[self._body.limb("", ("neck", "head"))] = self._body_turn(self._thighs, upright=True)
        return turns

    def _straighten(
        self, turns: F64, chain: Sequence[int], turn: F64, along: F64, bend: F64 | None = None
    ) -> None:
        """Lay a chain's bones `along` a direction, and roll the first so that the joint bends to `bend`."""
        bones = unit(np.diff(self._matrices[chain, :3, 3], axis=0))
        for place, node in enumerate(chain):
            if place < len(bones):
                turn = swing(turn @ bones[place], along) @ turn
            if bend is not None and place == 0 and len(bones) > 1:
                aside = turn @ bones[1] - (turn @ bones[1] @ along) * along
                if np.linalg.norm(aside) > BENT and unit(aside) @ bend > -0.5:
                    turn = swing(aside, bend) @ turn
            turns[node] = turn

    def _turn_arm(self, turns: F64, side: str) -> None:
        body, outward, chest = self._body, OUTWARD[side], self._chest_turn()
        turns[body.limb(side, ["collar"])] = chest
        arm = body.limb(side, ARM)
        knuckle = (body.finger(side, "middle") or body.finger(side, "index"))[:1]
        self._straighten(turns, arm + knuckle, chest, outward, AHEAD)
        turns[body.finger(side, "thumb")] = turns[arm[-1]]
        for name in FINGERS[1:]:
            self._straighten(turns, body.finger(side, name), turns[arm[-1]], outward)

    def _flatten_foot(self, turns: F64, side: str) -> list[tuple[int, F64, float]]:
        """Set the `turns` of a foot and its toes, and return where they touch the ground."""
        leg, up = self._body.limb(side, LEG), self._world[1]
        foot = self._body.limb(side, ("foot", "toes")) or leg[-1:]
        planted = self._planted(leg, foot)
        from_clips = self._is_posed and len(planted) > 0
        matrices = planted[len(planted) // 2] if from_clips else self._matrices
        turn = self._world if from_clips else self._body_turn(self._thighs, upright=True)
        if (
            self._is_skeleton and not from_clips
        ):  # a capture may rest with its legs apart, and its feet tipped
            turn = swing(turn @ self._across(matrices, leg[-2:]) * (1, 1, 0), UP) @ turn
        toward = turn @ self._across(matrices, [foot[-1], foot[0]]) * (1, 0, 1)
        turns[foot] = swing(toward, AHEAD) @ turn @ rotations_of(matrices[foot])
        tip = turns[foot[-1]].T @ AHEAD * np.linalg.norm(toward) / 2
        heights = self._matrices[foot, :3, 3] @ up
        is_on_ground = not self._is_posed and abs(heights.min()) < self._size / 4
        if len(planted) and not is_on_ground and (self._is_skeleton or self._is_posed):
            heights = np.median(_places(planted, foot) @ up, axis=0)
        points = [(node, np.zeros(3), float(height)) for node, height in zip(foot, heights, strict=True)]
        return [*points, (foot[-1], tip, points[-1][2])]

    def _planted(self, leg: Sequence[int], foot: Sequence[int]) -> F64:
        """The frames of the model's clips in which it stands on this foot, lowest first."""
        frames, up = self._frames, self._world[1]
        frames = frames[unit(self._across(frames, leg[-2:])) @ up > UPRIGHT_ENOUGH]
        order = np.argsort((_places(frames, foot) @ up).sum(axis=1), kind="stable")
        lowest: F64 = frames[order[: 1 + 2 * PLANTED * len(order) // 100]]
        return lowest
