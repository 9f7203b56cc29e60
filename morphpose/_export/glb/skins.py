"""Skins as glTF and its readers need them."""

from dataclasses import replace

import numpy as np

from morphpose._base.errors import warn
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import complete_skin
from morphpose._geometry.parts import Part, Skin


def storable_skin(part: Part) -> Skin:
    """The part's skin as glTF requires it: no negative weights, and each vertex's weights sum to 1."""
    skin = complete_skin(part)
    if (skin.weights >= 0).all():
        return skin
    warn(f"glTF can't hold negative skin weights, so those of {part.name!r} became 0")
    return complete_skin(replace(part, skin=replace(skin, weights=np.maximum(skin.weights, 0))))


class Skeletons:
    """The nodes that a file marks as joints, grouped by the topmost joint above each."""

    def __init__(self, asset: Asset) -> None:
        self._parents, self._rest = asset.rest.rig.parents.tolist(), asset.transforms(asset.rest)
        self._tops: dict[int, int] = {}  # for each node at or below a joint
        self._members: dict[int, list[int]] = {}
        marked = set(asset.joints)
        for node, name in enumerate(asset.rest.rig.names):
            if name in marked or self._parents[node] in self._tops:
                self._tops[node] = self._tops.get(self._parents[node], node)
            if name in marked:
                self._members.setdefault(self._tops[node], []).append(node)

    def completed(self, skin: Skin) -> Skin:
        """The skin with all its skeletons' joints, as only a skin's joints are bones to other programs.

        An added joint moves no vertex. Its bind pose is its rest, relative to its parent or the first bone.
        """
        offsets = {
            node: offset
            for node, offset in zip(skin.nodes.tolist(), skin.offsets, strict=True)
            if node in self._tops
        }
        tops, first = dict.fromkeys(self._tops[node] for node in offsets), next(iter(offsets), -1)
        added = [node for top in tops for node in self._members[top] if node not in offsets]
        for node in added:
            known = self._parents[node] if self._parents[node] in offsets else first
            offsets[node] = np.linalg.pinv(self._rest[node]) @ self._rest[known] @ offsets[known]
        return replace(
            skin,
            nodes=np.append(skin.nodes, added).astype(np.int32),
            offsets=np.concatenate([skin.offsets, np.reshape([offsets[node] for node in added], (-1, 4, 4))]),
        )
