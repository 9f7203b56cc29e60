"""Nodes that don't take their parent's scale as a pose's nodes do.

With InheritType 0, a node's scale is its own times its parent's, axis by axis, whichever way it is turned.
With 2, that of Maya's joints, the parent's own scale doesn't count. In both, the parent's scale still moves
the node.

While a parent's scale is even, a factor in the child's scale does that. Where it isn't, the parent keeps none
of it: a new child, "NAME.scale", has the scale, and holds all that the parent stretches in the usual way.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from morphpose._animation.changes import Change, changed
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig, plain_morph_names
from morphpose._base.arrays import F64
from morphpose._geometry.asset import Asset
from morphpose._geometry.parts import Part

MULTIPLIES_SCALES, USUAL, IGNORES_SCALE = 0, 1, 2
NEAR = 1e-4  # scales that differ by less than this share are equal


def with_inheritance(asset: Asset, kinds: F64) -> Asset:
    """`asset`, whose poses are as the file has them, with poses that put everything where the file means."""
    rig, parents = asset.rest.rig, asset.rest.rig.parents.tolist()
    special = {
        node: int(kind)
        for node, kind in enumerate(kinds.tolist())
        if kind in (MULTIPLIES_SCALES, IGNORES_SCALE) and parents[node] >= 0
    }
    if not special:
        return asset
    is_scaled, is_uneven = _scaling(asset.rest, asset.clips.values())
    for node in (
        node for node, kind in special.items() if kind == MULTIPLIES_SCALES or parents[node] in special
    ):
        is_scaled[node] |= is_scaled[parents[node]]
        is_uneven[node] |= is_uneven[parents[node]]
    split = list(dict.fromkeys(parents[node] for node in special if is_uneven[parents[node]]))
    if not split and not any(
        kind == IGNORES_SCALE and is_scaled[parents[node]] for node, kind in special.items()
    ):
        return asset
    change = Inheritance.of(rig, special, split)
    return replace(
        asset,
        rest=change(asset.rest),
        joints=asset.joints and (*asset.joints, *(change.rig.names[change.holders[node]] for node in split)),
        parts=tuple(change.rehung(part) for part in asset.parts),
        clips={name: changed(clip, change) for name, clip in asset.clips.items()},
    )


def _scaling(rest: Pose, clips: Iterable[Clip]) -> tuple[list[bool], list[bool]]:
    """Whether each node's scale is ever other than 1, and whether it is ever uneven or nothing."""
    tracks = [own for clip in clips for own in clip._span.exact_tracks or () if own.channel == "scale"]
    scales = np.vstack([rest.scale, *(track.values for track in tracks)])
    nodes = np.concatenate(
        [np.arange(len(rest.scale)), *(np.full(len(own.values), own.index) for own in tracks)]
    )
    is_scaled = abs(scales - 1).max(axis=1) > NEAR
    is_uneven = np.ptp(scales, axis=1) >= NEAR * abs(scales).max(axis=1)
    scaled, uneven = ((np.bincount(nodes, flags) > 0).tolist() for flags in (is_scaled, is_uneven))
    return scaled, uneven


@dataclass(frozen=True)
class Inheritance(Change):
    rig: Rig
    parents: tuple[int, ...]  # of the file's nodes
    kinds: dict[int, int]  # of those that aren't usual, parents first
    places: list[int]  # of each in the new rig
    holders: list[int]  # the node of the new rig that has each one's scale

    @staticmethod
    def of(rig: Rig, kinds: dict[int, int], split: Sequence[int]) -> Inheritance:
        names: list[str] = []
        parents: list[int] = []
        places: list[int] = []
        holders: list[int] = []
        is_split = set(split)
        for node, (name, parent) in enumerate(zip(rig.names, rig.parents.tolist(), strict=True)):
            places.append(len(names))
            names.append(name)
            parents.append(-1 if parent < 0 else (places if node in kinds else holders)[parent])
            if node in is_split:
                names.append(f"{name}.scale")
                parents.append(places[node])
            holders.append(len(names) - 1)
        larger = Rig(names, parents, plain_morph_names(rig))
        return Inheritance(larger, tuple(rig.parents.tolist()), kinds, places, holders)

    def __call__(self, poses: Pose) -> Pose:
        translation, scale = poses.translation.copy(), poses.scale.copy()
        inherited = np.ones_like(scale)
        undone = np.ones_like(scale)  # the factor that takes back what the rig's parent passes down
        for node, kind in self.kinds.items():
            parent = self.parents[node]
            whole = scale[..., parent, :]
            inherited[..., node, :] = whole if kind == MULTIPLIES_SCALES else inherited[..., parent, :]
            scale[..., node, :] *= inherited[..., node, :]
            if self.holders[parent] == self.places[parent]:
                undone[..., node, :] = 1 / np.where(abs(whole) > 1e-12, whole, 1e-12)
            else:
                translation[..., node, :] *= whole
        arrays = [
            np.tile(own, (*poses.shape, len(self.rig.names), 1))
            for own in ([0.0] * 3, [0.0, 0, 0, 1], [1.0] * 3)
        ]
        for array, values in zip(arrays, (translation, poses.rotation, undone), strict=True):
            array[..., self.places, :] = values
        arrays[2][..., self.holders, :] *= scale
        return Pose(self.rig, arrays[0], arrays[1], arrays[2], poses.morphs)

    def rehung(self, part: Part) -> Part:
        holders = np.array(self.holders, np.int32)
        skin = part.skin and replace(part.skin, nodes=holders[part.skin.nodes])
        return replace(part, node=self.holders[part.node], skin=skin)
