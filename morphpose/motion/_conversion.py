"""Carrying a motion exactly between two copies of one skeleton, which may differ in unit, axes and parents.

Exporters disagree on all three: one writes centimetres, and another metres under an armature that is rotated
and scaled. The bones' own offsets are still the same, but for one factor.
"""

from collections.abc import Mapping

import numpy as np

from morphpose._animation.changes import Motion, changed, sample_of
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, moving_nodes
from morphpose._animation.rig import ancestry, with_ancestors, with_descendants
from morphpose._base.arrays import F64
from morphpose._base.transforms import nearest_quaternion, rotations_of
from morphpose._body.body import Body
from morphpose._body.humanoid import ARM, LEG
from morphpose.motion._adopt import Adoption
from morphpose.motion._node_mapping import NodeMapping, between

SAME_BONES = 0.03  # the most that two skeletons' offsets differ, as a fraction of the bones' total length
SAME_FACTOR = 0.02  # a measured factor this near to that of the declared units is that factor


def is_same_skeleton(source: Body, target: Body, pairs: Mapping[int, int], motion: Pose | Clip) -> bool:
    """Whether `pairs`, from the target's nodes to the source's, are the same bones with the same parents."""
    if source.rig == target.rig and source.asset.rest == target.asset.rest:
        return all(ours == theirs for ours, theirs in pairs.items())
    bones = _matching_bones(source, target, pairs)
    main = target.nodes_named(*ARM[:2], *LEG[:2])
    unpaired = with_ancestors(source.rig, pairs.values()) - set(pairs.values())
    return (
        bool(bones)
        and main <= pairs.keys()
        and 2 * len(bones) >= len(pairs.keys() & target.joints_below_hips)
        and bone_mismatch(source, target, pairs) < SAME_BONES
        and not moving_nodes(sample_of(motion), source.asset.rest)[list(unpaired)].any()
    )


def bone_mismatch(source: Body, target: Body, pairs: Mapping[int, int]) -> float:
    """How much the matching bones' offsets differ but for one factor, as a fraction of their total length."""
    theirs, ours = _offsets(source, target, pairs)
    total = np.linalg.norm(ours, axis=1).sum()
    return (
        float(np.linalg.norm(ours - _factor(theirs, ours) * theirs, axis=1).sum() / total) if total else 0.0
    )


def converted(source: Body, motion: Motion, target: Body, adoption: Adoption) -> Motion:
    """The motion by name, with the world that it gives converted to the target's unit and axes."""
    adopted, mapping = changed(motion, adoption), _conversion(source, target, adoption.nodes)
    return adopted if mapping is None else changed(adopted, mapping)


def _matching_bones(source: Body, target: Body, pairs: Mapping[int, int]) -> list[int]:
    """The target's joints below its hips that are paired, and whose parents are paired with each other."""
    return [
        node
        for node in sorted(pairs.keys() & target.joints_below_hips)
        if pairs.get(int(target.rig.parents[node])) == source.rig.parents[pairs[node]]
    ]


def _offsets(source: Body, target: Body, pairs: Mapping[int, int]) -> tuple[F64, F64]:
    bones = _matching_bones(source, target, pairs)
    return source.asset.rest.translation[[pairs[node] for node in bones]], target.asset.rest.translation[
        bones
    ]


def _factor(theirs: F64, ours: F64) -> float:
    """The median ratio of our bones' lengths to theirs; 0 if none has a length."""
    below, above = np.linalg.norm([theirs, ours], axis=2)
    has_length = (below > 1e-3 * below.max(initial=0)) & (above > 0)
    return float(np.median(above[has_length] / below[has_length])) if has_length.any() else 0.0


def _conversion(source: Body, target: Body, pairs: Mapping[int, int]) -> NodeMapping | None:
    """The map that makes each paired node's world matrix G W C; or None if it would change nothing.

    W is the source node's. G converts the world, and the constant C converts the node's own frame.
    """
    rest, parents = target.asset.rest, target.rig.parents.tolist()
    theirs, ours = source.asset.transforms(source.asset.rest), target.asset.transforms(rest)
    their_parents = source.asset.parent_transforms(source.asset.rest)
    world_scale, local_scale = _scales(source, target, pairs, theirs, ours)
    to_world = np.eye(4)
    to_world[:3, :3] = world_scale * target.axes.matrix.T @ source.axes.matrix
    above_hips = set(ancestry(target.rig, target.hips)[1:])

    before, after = np.tile(np.eye(4), (2, len(parents), 1, 1))
    local, world = (
        np.linalg.pinv(target.asset.parent_transforms(rest)) @ ours,
        {-1: target.asset.root_transform},
    )
    for node, parent in enumerate(parents):
        if node not in pairs:
            world[node] = world[parent] @ local[node]
            continue
        converted_world = to_world @ theirs[pairs[node]]
        after[node, :3, :3] /= local_scale
        if node in above_hips or not (parent in pairs or target.is_joint[node] or node == target.hips):
            # A scene's node has no bones to fix its axes, so its rest is taken to the target's.
            fitted = np.linalg.pinv(converted_world[:3, :3]) @ ours[node, :3, :3]
            after[node, :3, :3] = fitted if np.linalg.det(fitted) > 0 else after[node, :3, :3]
        world[node] = converted_world @ after[node]
        if pairs.get(parent) == source.rig.parents[pairs[node]]:
            before[node] = np.linalg.inv(after[parent])
        else:
            before[node] = np.linalg.pinv(world[parent]) @ to_world @ their_parents[pairs[node]]
    if np.allclose([before, after], np.eye(4), rtol=0, atol=1e-6):
        return None
    scales = np.cbrt(np.linalg.det(before) * np.linalg.det(after))
    return NodeMapping(
        np.arange(len(parents), dtype=np.int32),
        np.arange(len(rest.morphs), dtype=np.int32),
        rest.replace(translation=0 * rest.translation, scale=0 * rest.scale),
        before[:, :3, 3],
        before[:, :3, :3],
        between(*(nearest_quaternion(rotations_of(matrices)) for matrices in (before, after))),
        scales[:, None, None] * np.eye(3),
        (world_scale, world_scale, 1),
    )


def _scales(
    source: Body, target: Body, pairs: Mapping[int, int], theirs: F64, ours: F64
) -> tuple[float, float]:
    """The factors from the source's lengths to the target's: in the world, and within a bone's own frame."""
    declared = source.asset.meters_per_unit / target.asset.meters_per_unit
    sizes = [np.linalg.det(ours[list(pairs)]), np.linalg.det(theirs[list(pairs.values())])]
    is_sized = (
        (sizes[0] != 0) & (sizes[1] != 0) & np.isin(list(pairs), with_descendants(target.rig, [target.hips]))
    )
    frames = (
        float(np.median(np.cbrt(abs(sizes[0] / np.where(is_sized, sizes[1], 1)))[is_sized]))
        if is_sized.any()
        else 1.0
    )
    measured = _factor(*_offsets(source, target, pairs)) * frames
    is_measured = measured and bone_mismatch(source, target, pairs) < SAME_BONES
    world = measured if is_measured and abs(measured / declared - 1) > SAME_FACTOR else declared
    return world, world / frames
