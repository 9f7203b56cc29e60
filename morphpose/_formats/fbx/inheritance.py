"""Emulating FBX's modes of scale inheritance in a rig, whose nodes always inherit their parent's matrix.

With InheritType 0, a node's scale is multiplied by its parent's, axis by axis, however the node is rotated.
With 2, which Maya's joints use, the parent's local scale is ignored. In both modes, the parent's scale still
affects the node's position.

If a parent's scale is always uniform, a factor in the child's scale gives the same result. Otherwise the
parent's scale moves to a new child node, "NAME.scale", and everything that inherits it normally goes under
that.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from morphpose._animation.changes import Change
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig, plain_morph_names
from morphpose._base.arrays import F64
from morphpose._geometry.asset import Asset
from morphpose._geometry.parts import Part

MULTIPLIES_SCALES, USUAL, IGNORES_SCALE = 0, 1, 2
TOLERANCE = 1e-4  # relative tolerance for comparing scales


def with_inheritance(asset: Asset, kinds: F64) -> Asset:
    """Convert the asset's rest pose and clips to ordinary inheritance. `kinds` has each InheritType."""
    rig, parents = asset.rest.rig, asset.rest.rig.parents.tolist()
    special = {
        node: int(kind)
        for node, kind in enumerate(kinds.tolist())
        if kind in (MULTIPLIES_SCALES, IGNORES_SCALE) and parents[node] >= 0
    }
    if not special:
        return asset
    is_scaled, is_nonuniform = _scaling(asset.rest, asset.clips.values())
    for node in (
        node for node, kind in special.items() if kind == MULTIPLIES_SCALES or parents[node] in special
    ):
        is_scaled[node] |= is_scaled[parents[node]]
        is_nonuniform[node] |= is_nonuniform[parents[node]]
    split = list(dict.fromkeys(parents[node] for node in special if is_nonuniform[parents[node]]))
    if not split and not any(
        kind == IGNORES_SCALE and is_scaled[parents[node]] for node, kind in special.items()
    ):
        return asset
    change = Inheritance.of(rig, special, split)
    return replace(
        asset.with_motions(change),
        joints=asset.joints
        and (*asset.joints, *(change.rig.names[change.scale_nodes[node]] for node in split)),
        parts=tuple(change.reattached(part) for part in asset.parts),
    )


def _scaling(rest: Pose, clips: Iterable[Clip]) -> tuple[list[bool], list[bool]]:
    """For each node, whether its scale is ever other than 1, and whether it is ever non-uniform or 0."""
    tracks = [track for clip in clips for track in clip._span.exact_tracks or () if track.channel == "scale"]
    scales = np.vstack([rest.scale, *(track.values for track in tracks)])
    nodes = np.concatenate(
        [np.arange(len(rest.scale)), *(np.full(len(track.values), track.index) for track in tracks)]
    )
    is_scaled = abs(scales - 1).max(axis=1) > TOLERANCE
    is_nonuniform = np.ptp(scales, axis=1) >= TOLERANCE * abs(scales).max(axis=1)
    scaled, nonuniform = ((np.bincount(nodes, flags) > 0).tolist() for flags in (is_scaled, is_nonuniform))
    return scaled, nonuniform


@dataclass(frozen=True)
class Inheritance(Change):
    """Converts poses of the file's nodes to poses of `rig`, which has any added "NAME.scale" nodes."""

    rig: Rig
    parents: tuple[int, ...]  # of the file's nodes
    kinds: dict[int, int]  # the InheritType of each node that isn't `USUAL`, parents first
    indices: list[int]  # each node's index in the new rig
    scale_nodes: list[int]  # the index in the new rig of the node that has each node's scale

    @staticmethod
    def of(rig: Rig, kinds: dict[int, int], split: Sequence[int]) -> Inheritance:
        names: list[str] = []
        parents: list[int] = []
        indices: list[int] = []
        scale_nodes: list[int] = []
        is_split = set(split)
        for node, (name, parent) in enumerate(zip(rig.names, rig.parents.tolist(), strict=True)):
            indices.append(len(names))
            names.append(name)
            parents.append(-1 if parent < 0 else (indices if node in kinds else scale_nodes)[parent])
            if node in is_split:
                names.append(f"{name}.scale")
                parents.append(indices[node])
            scale_nodes.append(len(names) - 1)
        larger = Rig(names, parents, plain_morph_names(rig))
        return Inheritance(larger, tuple(rig.parents.tolist()), kinds, indices, scale_nodes)

    def __call__(self, poses: Pose) -> Pose:
        translation, scale = poses.translation.copy(), poses.scale.copy()
        inherited = np.ones_like(scale)
        compensation = np.ones_like(scale)  # cancels the scale that the rig's parent passes down
        for node, kind in self.kinds.items():
            parent = self.parents[node]
            parent_scale = scale[..., parent, :]
            inherited[..., node, :] = parent_scale if kind == MULTIPLIES_SCALES else inherited[..., parent, :]
            scale[..., node, :] *= inherited[..., node, :]
            if self.scale_nodes[parent] == self.indices[parent]:
                compensation[..., node, :] = 1 / np.where(abs(parent_scale) > 1e-12, parent_scale, 1e-12)
            else:
                translation[..., node, :] *= parent_scale
        arrays = [
            np.tile(identity, (*poses.shape, len(self.rig.names), 1))
            for identity in ([0.0] * 3, [0.0, 0, 0, 1], [1.0] * 3)
        ]
        for array, values in zip(arrays, (translation, poses.rotation, compensation), strict=True):
            array[..., self.indices, :] = values
        arrays[2][..., self.scale_nodes, :] *= scale
        return Pose(self.rig, arrays[0], arrays[1], arrays[2], poses.morphs)

    def reattached(self, part: Part) -> Part:
        """Attach the part, and its skin's bones, to the nodes that have their scale."""
        scale_nodes = np.array(self.scale_nodes, np.int32)
        skin = part.skin and replace(part.skin, nodes=scale_nodes[part.skin.nodes])
        return replace(part, node=self.scale_nodes[part.node], skin=skin)
