"""A humanoid's limbs and spine, and measurements of its poses."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.rig import ancestry, common_ancestor
from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import swing
from morphpose._geometry.asset import Asset

Bone = tuple[str, str]  # a side, or "", and a kind
Bones = dict[Bone, int]  # the node of each

SIDES = ("left", "right")
FINGERS = ("thumb", "index", "middle", "ring", "little")
ARM, LEG = ("upper arm", "forearm", "hand"), ("thigh", "shin", "foot")

LEFT, UP, FRONT = np.eye(3)  # the axes of the upright frame
OUTWARD = {"left": LEFT, "right": -LEFT}

NEARLY_ALONG = np.cos(np.radians(40))  # a spine or a leg that is within this of a direction lies along it
LOPSIDED = 0.15  # of a leg's length; if the two sides differ by more, the pose is some frame of a motion


@dataclass(frozen=True)
class Humanoid:
    """The methods that take `positions` want those of all nodes, of shape (..., J, 3)."""

    bones: Bones
    stand_ins: Collection[Bone]  # unnamed nodes, which only show where a limb ends
    torso: Sequence[int]  # from the node that carries the body, to the head if there is one

    @staticmethod
    def of(asset: Asset, named: Bones) -> Humanoid | None:
        """Fill in, from the hierarchy, the bones that the names don't give. None if there are no hips."""
        rig, positions, bones = asset.rest.rig, asset.positions(asset.rest), dict(named)

        def distance(one: int, other: int) -> float:
            return float(np.linalg.norm(positions[one] - positions[other]))

        for side, (above, end) in (
            (side, pair) for side in SIDES for pair in (ARM[1:], LEG[1:], ("foot", "toes"))
        ):
            children = np.flatnonzero(rig.parents == bones.get((side, above))).tolist()
            children = [child for child in children if asset.is_joint[child]] or children
            if children and (side, end) not in bones:
                bones[side, end] = max((distance(child, bones[side, above]), child) for child in children)[1]
        thighs, arms = ([bones[side, limb[0]] for side in SIDES] for limb in (LEG, ARM))
        thigh_length = distance(thighs[0], bones.get(("left", "shin"), arms[0]))
        hips = bones.get(("", "hips"), common_ancestor(rig, thighs))
        if hips is None:
            return None
        # A Biped's legs hang from its spine. Its pelvis, and the node that carries that, are the meshes just
        # above.
        meshes = {part.node for part in asset.parts if not part.skin}
        while (parent := int(rig.parents[hips])) in meshes and distance(parent, hips) < thigh_length / 2:
            hips = parent
        # The pelvis is the lowest of the nodes between the thighs: a Biped has its carrier there too.
        shared = set(ancestry(rig, thighs[0])) & set(ancestry(rig, thighs[1]))
        middle = positions[thighs].mean(axis=0)
        limit = np.linalg.norm(positions[hips] - middle) + 1e-3 * thigh_length
        central = (
            node for node in shared if node > hips and np.linalg.norm(positions[node] - middle) <= limit
        )
        bones["", "hips"] = max(central, default=hips)
        top = bones.get(("", "head"), bones.get(("", "neck"), common_ancestor(rig, arms)))
        top = hips if top is None else top
        root = common_ancestor(rig, [hips, top])
        # Legs may hang from a node above the hips. One that is down on the floor is no part of the body.
        whole = common_ancestor(rig, [hips, top, *thighs])
        if whole is not None and distance(whole, hips) < thigh_length:
            root = whole
        chain = ancestry(rig, top)
        torso = chain[: chain.index(root) + 1][::-1] if root in chain else [hips, top]
        return Humanoid(bones, {bone for bone in bones if bone[0] and bone not in named}, torso)

    def limb(self, side: str, kinds: Sequence[str]) -> list[int]:
        return [self.bones[side, kind] for kind in kinds if (side, kind) in self.bones]

    def finger(self, side: str, name: str) -> list[int]:
        return self.limb(side, [f"{name} {joint}" for joint in range(3)])

    def pair(self, kind: str) -> list[int]:
        """The left node of a kind, and then the right."""
        return [self.bones[side, kind] for side in SIDES]

    def across(self, positions: F64, kind: str = "thigh") -> F64:
        """The vector from the right bone of a kind to the left."""
        left, right = self.pair(kind)
        return positions[..., left, :] - positions[..., right, :]

    def middle(self, positions: F64, kind: str = "thigh") -> F64:
        middle: F64 = positions[..., self.pair(kind), :].mean(axis=-2)
        return middle

    def spine(self, positions: F64) -> F64:
        """The vector from between the hips to between the shoulders."""
        return self.middle(positions, "upper arm") - self.middle(positions)

    def leg_bones(self, positions: F64) -> F64:
        """The vectors down both thighs and shins; shape (..., B, 3). Legs of one piece have none."""
        pairs = np.array([pair for side in SIDES for pair in pairwise(self.limb(side, LEG))], int).reshape(
            -1, 2
        )
        return positions[..., pairs[:, 1], :] - positions[..., pairs[:, 0], :]

    def leg_length(self, positions: F64) -> float:
        """In one pose; 0 for legs of one piece."""
        return float(np.linalg.norm(self.leg_bones(positions), axis=-1).sum()) / 2

    def is_on_all_fours(self, positions: F64, up: F64) -> NDArray[np.bool_]:
        """Whether the spine is level and the thighs point down, as an animal's do."""
        thighs = unit(self.leg_bones(positions)[..., ::2, :].sum(axis=-2))
        return np.asarray((abs(unit(self.spine(positions)) @ up) < 0.5) & (thighs @ up < -0.5))

    def is_standing(self, positions: F64, tolerance: float = LOPSIDED) -> bool:
        """Whether a pose has its legs under its spine and its two sides alike, however it is oriented."""
        spine = self.spine(positions)
        local = (positions - self.middle(positions)) @ frame_from(self.across(positions), spine).T
        pairs = (zip(*(self.limb(side, limb) for side in SIDES), strict=False) for limb in (ARM, LEG))
        gaps = [
            np.linalg.norm(local[left] - local[right] * (-1, 1, 1)) for limb in pairs for left, right in limb
        ]
        is_symmetric = max(gaps) <= tolerance * (self.leg_length(positions) or np.linalg.norm(spine))
        return bool(is_symmetric and (unit(self.leg_bones(local)) @ -UP > NEARLY_ALONG).all())


def frame_from(left: F64, up: F64) -> F64:
    """The rotation that takes `up` to y, and `left` as near to x as it then can."""
    front = unit(np.cross(left, up))
    return np.array([np.cross(unit(up), front), unit(up), front]) if front.any() else swing(up, UP)
