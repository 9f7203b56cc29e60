"""Recognising a humanoid's limbs by shape, when its names give only sides, as a German Biped's do."""

from collections.abc import Iterator, Sequence

import numpy as np

from morphpose._animation.rig import ancestry
from morphpose._base.arrays import F64
from morphpose._body.names import Label
from morphpose._geometry.asset import Asset
from morphpose._geometry.axes import WorldAxes

ARM_KINDS, LEG_KINDS = ("collar", "upper arm", "forearm", "hand"), ("", "thigh", "shin", "foot", "toes")
END_WORDS = {"nub", "end", "top"}


def limbs_by_shape(
    asset: Asset, labels: Sequence[Label], side: str, arm: int | None
) -> Iterator[tuple[str, int]]:
    """The kind and node of each limb bone on one side.

    The side's two longest chains are its arm and its leg, and each bends where its longest bones meet. The
    arm is the one that has the node `arm`, or else branches off farther from the root, or else is higher.
    """
    rig, positions, up = asset.rest.rig, asset.positions(asset.rest), WorldAxes.usual(asset.up).matrix[1]
    chains = _chains(rig.parents.tolist(), positions, [label.side == side for label in labels])
    chains.sort(key=lambda chain: -_bone_lengths(positions, chain).sum())
    limbs = sorted(
        (chain for chain in chains[:2] if len(chain) >= 3),
        key=lambda chain: (arm not in chain, -len(ancestry(rig, chain[0])), -positions[chain[0]] @ up),
    )
    for chain, kinds in zip(limbs, (ARM_KINDS, LEG_KINDS), strict=True) if len(limbs) == 2 else ():
        lengths = _bone_lengths(positions, chain)
        top = int((lengths[:-1] * lengths[1:]).argmax())
        nodes = dict(enumerate(chain, 1 - top))
        yield from ((kind, nodes[index]) for index, kind in enumerate(kinds) if kind and index in nodes)


def head_by_shape(asset: Asset, labels: Sequence[Label], chest: int, thighs: Sequence[int]) -> int:
    """The descendant of the chest that lies farthest along the spine, has no side, and is no end marker."""
    central = [
        node
        for node, label in enumerate(labels)
        if not END_WORDS.intersection(label.words)
        and chest in (chain := ancestry(asset.rest.rig, node))
        and not any(labels[ancestor].side for ancestor in chain)
    ]
    positions = asset.positions(asset.rest)
    heights = positions @ (positions[chest] - positions[thighs].mean(axis=0))
    return max(central, key=lambda node: heights[node], default=chest)


def _chains(parents: Sequence[int], positions: F64, is_member: Sequence[bool]) -> list[list[int]]:
    """For each subtree that is made of members, the longest chain from its top to a leaf."""
    longest: dict[int, tuple[float, list[int]]] = {}
    for node in reversed(range(len(parents))):
        length, chain = longest.setdefault(node, (0.0, [node]))
        if is_member[node] and (parent := parents[node]) >= 0 and is_member[parent]:
            extended = length + float(np.linalg.norm(positions[node] - positions[parent])), [parent, *chain]
            longest[parent] = max(longest.get(parent, extended), extended)
    return [
        chain
        for node, (_, chain) in longest.items()
        if is_member[node] and (parents[node] < 0 or not is_member[parents[node]])
    ]


def _bone_lengths(positions: F64, chain: Sequence[int]) -> F64:
    lengths: F64 = np.linalg.norm(np.diff(positions[list(chain)], axis=0), axis=1)
    return lengths
