"""What is known of any figure, humanoid or not: where its body is, and where its limbs start."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.rig import Rig, ancestry, children_of, roots_of
from morphpose._base.arrays import F64, extent_of, unit
from morphpose._geometry.camera import UPRIGHT
from morphpose._geometry.model import Model, cached_per_model
from morphpose.motion._humanoid import SIDES, Bone, humanoid_of, lacking, named_bones

BRANCH = (
    0.2  # of the skeleton's size. A shorter chain, such as a finger or a prop, makes no body of its parent
)


@dataclass(frozen=True, eq=False)
class Body:
    rig: Rig
    bones: Mapping[Bone, int]  # those that their names give away
    places: F64  # (J, 3) at rest
    size: float  # above 0
    up: F64
    ahead: F64
    hips: int  # the node that carries the figure over the ground
    children: list[list[int]]
    is_joint: list[bool]
    is_long: list[bool]  # a long chain hangs from the node

    def nodes_named(self, *kinds: str) -> set[int]:
        return {node for (_, kind), node in self.bones.items() if kind in kinds}

    def limb_above(self, node: int) -> list[int]:
        """The node's ancestors, from where its limb leaves the body. A head's limb is the spine."""
        line = ancestry(self.rig, node)
        trunk = ancestry(self.rig, self.hips)
        trunk = trunk if any(len(self.children[own]) > 1 for own in trunk) else []  # a lone chain is all limb
        tops = [ancestry(self.rig, own) for own in self.nodes_named("thigh", "upper arm")]
        limb: list[int] = []
        for below, own in pairwise(line):
            is_fork = any(self.is_long[child] for child in self.children[own] if child != below)
            is_fork |= any(own in top[1:] and below not in top for top in tops)
            if own in trunk or (is_fork and limb) or (self.is_joint[below] and not self.is_joint[own]):
                break
            limb.append(own)
        return limb[::-1]


@cached_per_model
def body_of(model: Model) -> Body:
    rig, places, is_joint = model.rig, model.positions(), model._asset.is_joint
    lengths = np.zeros(len(places) + 1)
    for node, parent in reversed(list(enumerate(rig.parents.tolist()))):
        lengths[parent] = max(lengths[parent], lengths[node] + np.linalg.norm(places[node] - places[parent]))
    is_long = (lengths[:-1] > BRANCH * extent_of(places[is_joint])).tolist()
    bones, (_, up, front) = named_bones(model), UPRIGHT[model.up]
    pairs = [[bones.get((side, kind)) for side in SIDES] for kind in ("thigh", "upper arm")]
    left = sum((places[a] - places[b] for a, b in pairs if a is not None and b is not None), np.zeros(3))
    ahead = unit(np.cross(left, up))
    return Body(
        rig,
        bones,
        places,
        extent_of(model._measured_points()) or extent_of(places) or 1.0,
        up,
        ahead if ahead.any() else front,
        humanoid_of(model, bones).torso[0] if _has_hips(rig, bones) else _first_fork(rig, is_joint, is_long),
        children_of(rig),
        is_joint.tolist(),
        is_long,
    )


def _has_hips(rig: Rig, bones: Mapping[Bone, int]) -> bool:
    return not lacking(bones) and len({roots_of(rig)[bones[side, "thigh"]] for side in SIDES}) == 1


def _first_fork(rig: Rig, is_joint: NDArray[np.bool_], is_long: list[bool]) -> int:
    """Down the largest tree, the first joint with long chains or most of its nodes on other branches."""
    children, counts = children_of(rig), np.array([*is_joint, 0], int)
    for node in reversed(range(len(is_joint))):
        counts[rig.parents[node]] += counts[node]
    line = [max(children[-1], key=lambda root: counts[root], default=-1)]
    while below := children[line[-1]]:
        is_fork = sum(is_long[child] for child in below) > 1 or 2 * counts[below].max() < counts[line[-1]]
        if is_fork and len(below) > 1:
            return line[-1]
        line.append(below[counts[below].argmax()])
    return next((node for node in line if node >= 0 and is_joint[node]), line[0])
