"""Telling a humanoid's limbs by their shape, when its names give only their sides, as a German Biped's do."""

from collections.abc import Iterator, Sequence

import numpy as np

from morphpose._animation.rig import ancestry
from morphpose._base.arrays import F64
from morphpose._geometry.camera import UPRIGHT
from morphpose._geometry.model import Model
from morphpose.motion._names import Label

ARM_KINDS, LEG_KINDS = ("collar", "upper arm", "forearm", "hand"), ("", "thigh", "shin", "foot", "toes")
ENDS = {"nub", "end", "top"}


def limbs_by_shape(
    model: Model, labels: Sequence[Label], side: str, arm: int | None
) -> Iterator[tuple[str, int]]:
    """A side's two longest chains are its arm and, lower, its leg. Their longest bones meet at the bend.

    `arm` is a node that is named as one, since an animal's may be the lower.
    """
    places, up = model.positions(), UPRIGHT[model.up][1]
    chains = sorted(
        _chains(model, [label.side == side for label in labels]), key=lambda own: -_lengths(places, own).sum()
    )
    limbs = sorted(
        (own for own in chains[:2] if len(own) >= 3), key=lambda own: (arm not in own, -places[own[0]] @ up)
    )
    for chain, kinds in zip(limbs, (ARM_KINDS, LEG_KINDS), strict=True) if len(limbs) == 2 else ():
        lengths = _lengths(places, chain)
        first = int((lengths[:-1] * lengths[1:]).argmax())
        nodes = dict(enumerate(chain, 1 - first))
        yield from ((kind, nodes[place]) for place, kind in enumerate(kinds) if kind and place in nodes)


def head_by_shape(model: Model, labels: Sequence[Label], chest: int) -> int:
    """The highest node above the chest that has no side and is no mere end."""
    central = [
        node
        for node, label in enumerate(labels)
        if not ENDS.intersection(label.words)
        and chest in (line := ancestry(model.rig, node))
        and not any(labels[own].side for own in line)
    ]
    heights = model.positions() @ UPRIGHT[model.up][1]
    return max(central, key=lambda node: heights[node], default=chest)


def _chains(model: Model, is_member: Sequence[bool]) -> list[list[int]]:
    """The longest way down each branch that is made of members."""
    places, parents = model.positions(), model.rig.parents.tolist()
    ways: dict[int, tuple[float, list[int]]] = {}
    for node in reversed(range(len(parents))):
        length, way = ways.setdefault(node, (0.0, [node]))
        if is_member[node] and (parent := parents[node]) >= 0 and is_member[parent]:
            longer = length + float(np.linalg.norm(places[node] - places[parent])), [parent, *way]
            ways[parent] = max(ways.get(parent, longer), longer)
    return [
        way
        for node, (_, way) in ways.items()
        if is_member[node] and (parents[node] < 0 or not is_member[parents[node]])
    ]


def _lengths(places: F64, chain: Sequence[int]) -> F64:
    lengths: F64 = np.linalg.norm(np.diff(places[list(chain)], axis=0), axis=1)
    return lengths
