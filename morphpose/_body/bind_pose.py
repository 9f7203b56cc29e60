"""The pose in which a skin was bound, which is usually neutral even if the file was saved in mid-motion."""

from collections.abc import Collection

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import finite_rows
from morphpose._base.transforms import nearest_placement, rotations_of
from morphpose._body.permutations import AXIS_ROTATIONS
from morphpose._geometry.asset import Asset


def bind_pose(asset: Asset, needed: Collection[int]) -> Pose | None:
    """The bind pose of the largest skin that has all the `needed` nodes, if any does.

    A skin is bound in a space of its own. That is scaled to suit the rest pose, and turned to it by right
    angles. A node that the skin lacks stays at rest relative to its parent.
    """
    parts = (part for part in asset.parts if part.skin and set(needed) <= set(part.skin.nodes.tolist()))
    part = max(parts, key=lambda part: len(part.positions), default=None)
    if part is None or part.skin is None:
        return None
    determinants, rest = np.linalg.det(part.skin.offsets), asset.transforms(asset.rest)
    is_usable = (part.skin.nodes >= 0) & np.isfinite(determinants) & (determinants != 0)
    if not is_usable.any():
        return None
    nodes, bound = part.skin.nodes[is_usable], np.linalg.inv(part.skin.offsets[is_usable])
    agreement = np.einsum("nab,ncb->ac", rotations_of(rest[nodes]), rotations_of(bound))
    scale = np.cbrt(np.median(np.linalg.det(rest[nodes]) * determinants[is_usable]))
    to_world = np.eye(4)
    to_world[:3, :3] = scale * AXIS_ROTATIONS[np.einsum("mab,ab->m", AXIS_ROTATIONS, agreement).argmax()]

    known = dict(zip(nodes.tolist(), to_world @ bound, strict=True))
    local = np.linalg.pinv(asset.parent_transforms(asset.rest)) @ rest
    world = {-1: asset.root_transform}
    for node, parent in enumerate(asset.rest.rig.parents.tolist()):
        if node in known:
            local[node] = np.linalg.pinv(world[parent]) @ known[node]
        world[node] = world[parent] @ local[node]
    if not finite_rows(local.reshape(-1, 16)).all():
        return None
    translation, rotation, scales = nearest_placement(local, np.where(asset.rest.scale < 0, -1.0, 1.0))
    return asset.rest.replace(translation=translation, rotation=rotation, scale=scales)
