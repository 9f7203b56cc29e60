"""Exchanging left and right in a motion.

A node's new world matrix is F W C: the figure's reflection, its twin's matrix, and a constant *axis map* from
the node's own axes to its twin's. So each local rotation is the twin's between two constant rotations, and
tracks can be mirrored exactly.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.changes import Motion, changed, check_motion
from morphpose._base.arrays import F64, I32, unit
from morphpose._base.cache import cached_in_argument
from morphpose._base.transforms import nearest_quaternion, rotation_matrix
from morphpose._body.body import Body
from morphpose._body.permutations import SIGNED_PERMUTATIONS
from morphpose._body.twins import Sides, sides_of
from morphpose._model.model import Model, check_model
from morphpose.motion._node_mapping import NodeMapping, between

# Programs lay one side's axes along the other's, so an axis map is usually a signed permutation.
MOST_MISFIT = 0.25  # of such a map to the bones' unit directions
LEAST_TRACE = 1 + 2 * np.cos(np.radians(60))  # of the rotation between such a map and what a pose suggests


def mirror(model: Model, motion: Motion) -> Motion:
    """Exchange left and right in a motion, morphs too.

    Twins are found by their names, such as "hand.L" and "hand.R" or "blinkLeft" and "blinkRight", or else by
    lying as mirror images. The joints' own axes don't matter, and every bone keeps its own length.

    Parameters
    ----------
    model : Model
        What is posed.
    motion : Pose or Clip
        A pose, a batch or a clip.

    Returns
    -------
    Pose or Clip
        The same kind of motion, with the same shape or span.

    Raises
    ------
    ValueError
        If the model has no left and right.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character()
    >>> waving = mp.motion.mirror(panda, panda.rest.rotate("left_arm", y=-60))
    >>> mp.testing.assert_poses_close(waving, panda.rest.rotate("right_arm", y=60))
    """
    check_model(model)
    check_motion(motion, model.rig)
    body = model._body.for_motion(motion)
    body.require_neutral("model")
    return changed(motion, _mirroring(body))


@cached_in_argument
def _mirroring(body: Body) -> NodeMapping:
    sides, parents = sides_of(body), body.rig.parents
    pose, twins = (
        sides.pose,
        np.array([sides.nodes.get(node, node) for node in range(len(parents))], np.int32),
    )
    signs = np.where(pose.scale < 0, -1.0, 1.0)
    before, maps = _axis_maps(body, sides, twins, rotation_matrix(pose.rotation) * signs[:, None])
    after = signs[twins][:, :, None] * maps * signs[:, None]
    sizes = np.cbrt(abs(np.linalg.det(body.asset.parent_transforms(pose))))
    translations = before * _ratios(sizes[twins], sizes)[:, None, None]
    return NodeMapping(
        twins,
        np.array([sides.morphs.get(morph, morph) for morph in range(len(pose.morphs))], np.int32),
        pose,
        pose.translation if sides.is_symmetric else _homes(body, sides, twins, translations),
        translations,
        between(_quaternions(before), _quaternions(after)),
        _nearest_permutations(after) * _ratios(pose.scale[:, :, None], pose.scale[twins][:, None]),
        (1, -1, -1),
    )


def _axis_maps(body: Body, sides: Sides, twins: I32, local: F64) -> tuple[F64, F64]:
    """For each node, the map from its twin's parent's axes to its own parent's, and its own axis map."""
    parents = body.rig.parents
    world = np.concatenate([local, unit(body.asset.root_transform[None, :3, :3])])  # the last is node -1
    for node, parent in enumerate(parents.tolist()):
        world[node] = world[parent] @ local[node]
    maps = world[np.append(twins, -1)].swapaxes(1, 2) @ sides.reflection @ world  # if the pose is symmetric
    before = world[parents].swapaxes(1, 2) @ sides.reflection @ world[parents[twins]]
    is_lone = np.zeros(len(parents) + 1, bool)  # such as a prop in one hand, which only follows that hand
    for node, (parent, twin) in enumerate(zip(parents.tolist(), twins.tolist(), strict=True)):
        is_lone[node] = twin == node and (is_lone[parent] or parent in sides.nodes)
        if not sides.is_symmetric and not is_lone[node]:
            if parents[twin] == sides.nodes.get(parent, parent):
                before[node] = maps[parent].T
            guess = local[twin].T @ before[node].T @ local[node]
            maps[node] = (
                maps[twin].T if twin < node else _fitted(body, sides, node, twins, guess, maps[parent])
            )
    before[is_lone[:-1]] = maps[:-1][is_lone[:-1]] = np.eye(3)
    return before, maps[:-1]


def _fitted(body: Body, sides: Sides, node: int, twins: I32, guess: F64, parents_map: F64) -> F64:
    """A node's axis map, for a figure with no symmetric pose. `guess` is what its best pose suggests.

    However the figure is posed, twins' children have mirrored offsets along their parents' own axes.
    """
    offsets = sides.pose.translation
    children = [
        child
        for child in body.children[node]
        if body.is_joint[child] and body.rig.parents[twins[child]] == twins[node] and offsets[child].any()
    ]
    if node < body.hips:
        return guess  # the offset of the hips is a position over the ground, and not a bone
    if not children:  # a hand or a head is built as its parent is; a mesh may lie any way
        is_alike = np.trace(parents_map.T @ guess) > LEAST_TRACE
        is_usual = body.is_joint[node] and np.allclose(abs(parents_map).max(axis=1), 1)
        return parents_map if is_usual and is_alike and _suits(parents_map, guess, node, twins) else guess
    ours, theirs = offsets[children], offsets[twins[children]]
    covariance = unit(theirs).T @ ours / np.linalg.norm(ours, axis=1).sum()
    fits, traces = (np.einsum("mab,ab->m", SIGNED_PERMUTATIONS, matrix) for matrix in (covariance, guess))
    least = max(1 - MOST_MISFIT**2 / 2, np.sum(guess * covariance) - 1e-6)
    is_usable = (fits > least) & (traces > LEAST_TRACE) & _suits(SIGNED_PERMUTATIONS, guess, node, twins)
    if is_usable.any():
        chosen: F64 = SIGNED_PERMUTATIONS[np.where(is_usable, traces, -np.inf).argmax()]
        return chosen
    sign = np.copysign(1, np.linalg.det(guess))
    return float(sign) * rotation_matrix(nearest_quaternion(sign * (covariance + 1e-3 * guess)))


def _homes(body: Body, sides: Sides, twins: I32, translations: F64) -> F64:
    """A bone keeps its own offset. A control that is far from its twin's image is posed, and takes that."""
    offsets, parents = sides.pose.translation, body.rig.parents
    images, lengths = np.einsum("jab,jb->ja", translations, offsets[twins]), np.linalg.norm(offsets, axis=1)
    is_far = np.linalg.norm(images - offsets, axis=1) > MOST_MISFIT * np.maximum(lengths, lengths[twins])
    is_control = (parents >= 0) & ~np.isin(parents, list(sides.nodes)) & body.is_joint
    return np.where((is_far & is_control)[:, None], images, offsets)


def _suits(maps: F64, guess: F64, node: int, twins: I32) -> NDArray[np.bool_]:
    """Whether each map has the guess's handedness; and for a node with no twin, is its own inverse."""
    is_invertible = np.isclose(maps, np.swapaxes(maps, -1, -2)).all(axis=(-2, -1)) | (twins[node] != node)
    return np.asarray(is_invertible & (np.linalg.det(maps) * np.linalg.det(guess) > 0))


def _quaternions(maps: F64) -> F64:
    """A reflection is minus a rotation, and the two signs on either side of a local rotation cancel."""
    return nearest_quaternion(maps * np.sign(np.linalg.det(maps))[:, None, None])


def _nearest_permutations(maps: F64) -> F64:
    """The permutation that takes each twin's axes most nearly to the node's."""
    orders = SIGNED_PERMUTATIONS[(SIGNED_PERMUTATIONS >= 0).all(axis=(1, 2))]
    nearest: F64 = orders[np.einsum("mba,jab->jm", orders, maps**2).argmax(axis=1)]
    return nearest


def _ratios(above: F64, below: F64) -> F64:
    return np.where((above != 0) & (below != 0), above / np.where(below != 0, below, 1), 1)
