"""Left for right.

A node's new world matrix is F W C: the figure's reflection, its twin's matrix, and a constant that takes the
node's own axes to its twin's. So each local rotation is the twin's between two constant turns, and tracks can
be mirrored exactly.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np

from morphpose._animation.changes import Change, Motion, changed, check_motion
from morphpose._animation.pose import Pose, unchecked_pose
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64, I32, unit
from morphpose._base.transforms import multiply, nearest_quaternion, rotation_matrix
from morphpose._geometry.model import Model, cached_per_model, check_model
from morphpose.motion._body import body_of

# The ways in which a program may lay one side's axes along the other's.
AXIS_MAPS = np.array(
    [
        np.eye(3)[list(order)] * signs
        for order in permutations(range(3))
        for signs in product((1, -1), repeat=3)
    ]
)
MOST_MISFIT = 0.25  # of such a map to the bones' directions
MOST_TWIST = np.radians(60)  # between such a map and what a posed figure's rest suggests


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
    return changed(motion, Mirroring.of(model))


@dataclass(frozen=True, eq=False)
class Mirroring(Change):
    nodes: I32  # (J,) the twin of each, or itself
    morphs: I32  # (M,)
    rest: Pose
    homes: F64  # (J, 3) the node's translation when its twin's is as at rest
    moves: F64  # (J, 3, 3) from how far the twin has moved from there, to how far the node does
    turns: F64  # (J, 4, 4) from the twin's quaternion to the node's
    growth: F64  # (J, 3, 3) likewise for scales

    @staticmethod
    @cached_per_model
    def of(model: Model) -> Mirroring:
        from morphpose.motion._pairs import sides_of  # it needs SciPy, which is slow to import

        sides, rest, parents = sides_of(model), model.rest, model.rig.parents
        twins = np.array([sides.nodes.get(node, node) for node in range(len(parents))], np.int32)
        signs = np.where(rest.scale < 0, -1.0, 1.0)
        local = rotation_matrix(rest.rotation) * signs[:, None]
        world = np.concatenate([local, unit(model._conversion[None, :3, :3])])  # the last is node -1
        for node, parent in enumerate(parents.tolist()):
            world[node] = world[parent] @ local[node]
        # From each node's axes to its twin's, if the rest pose is its own mirror image.
        maps = world[np.append(twins, -1)].swapaxes(1, 2) @ sides.reflection @ world
        before = world[parents].swapaxes(1, 2) @ sides.reflection @ world[parents[twins]]
        is_lone = np.zeros(len(parents) + 1, bool)  # a prop in one hand, which only follows it
        for node, (parent, twin) in enumerate(zip(parents.tolist(), twins.tolist(), strict=True)):
            is_lone[node] = twin == node and (is_lone[parent] or parent in sides.nodes)
            if not sides.is_symmetric and not is_lone[node]:
                if parents[twin] == sides.nodes.get(parent, parent):
                    before[node] = maps[parent].T
                guess = local[twin].T @ before[node].T @ local[node]
                maps[node] = maps[twin].T if twin < node else _fitted(model, node, twins, guess, maps[parent])
        before[is_lone[:-1]] = maps[:-1][is_lone[:-1]] = np.eye(3)
        after = signs[twins][:, :, None] * maps[:-1] * signs[:, None]
        sizes = np.append(np.cbrt(abs(np.linalg.det(model.transforms()[:, :3, :3]))), 1)
        moves = before * _ratios(sizes[parents[twins]], sizes[parents])[:, None, None]
        return Mirroring(
            twins,
            np.array([sides.morphs.get(morph, morph) for morph in range(len(rest.morphs))], np.int32),
            rest,
            rest.translation if sides.is_symmetric else _homes(model, twins, moves),
            moves,
            multiply(multiply(_turns(before)[:, None], np.eye(4)), _turns(after)[:, None]).swapaxes(1, 2),
            _nearest_order(after) * _ratios(rest.scale[:, :, None], rest.scale[twins][:, None]),
        )

    def __call__(self, poses: Pose) -> Pose:
        moved = (poses.translation - self.rest.translation)[..., self.nodes, :]
        grown = (poses.scale - self.rest.scale)[..., self.nodes, :]
        return unchecked_pose(
            poses.rig,
            self.homes + np.einsum("jab,...jb->...ja", self.moves, moved),
            np.einsum("jab,...jb->...ja", self.turns, poses.rotation[..., self.nodes, :]),
            self.rest.scale + np.einsum("jab,...jb->...ja", self.growth, grown),
            poses.morphs[..., self.morphs],
        )

    def of_tracks(self, tracks: tuple[Track, ...]) -> tuple[Track, ...]:
        return tuple(map(self._of_track, tracks))

    def _of_track(self, track: Track) -> Track:
        if track.channel == "morphs":
            return replace(track, index=int(self.morphs[track.index]))
        node = int(self.nodes[track.index])
        matrix = {"translation": self.moves, "rotation": self.turns, "scale": self.growth}[track.channel][
            node
        ]
        values = track.values @ matrix.T
        if track.channel != "rotation":
            rest = getattr(self.rest, track.channel)
            keys = values[:, 1] if track.interpolation == "cubic" else values  # and not the slopes
            keys += (rest if track.channel == "scale" else self.homes)[node] - matrix @ rest[track.index]
        return replace(track, index=node, values=values)


def _fitted(model: Model, node: int, twins: I32, guess: F64, parents_map: F64) -> F64:
    """From a node's axes to its twin's, for a figure that rests in some pose, as a Biped does.

    Its bones still lie alike along their own axes. `guess` is what the rest pose says.
    """
    body, offsets = body_of(model), model.rest.translation
    children = [
        child
        for child in body.children[node]
        if body.is_joint[child] and model.rig.parents[twins[child]] == twins[node] and offsets[child].any()
    ]
    ours, theirs = offsets[children], offsets[twins[children]]
    if not children:  # a hand or a head is built as its parent is; a mesh may lie anyhow
        is_alike = np.trace(parents_map.T @ guess) > 1 + 2 * np.cos(MOST_TWIST)
        is_usual = body.is_joint[node] and np.allclose(abs(parents_map).max(axis=1), 1)
        return parents_map if is_usual and is_alike and _suits(parents_map, guess, node, twins) else guess
    spread = unit(theirs).T @ (unit(ours) * np.linalg.norm(ours, axis=1, keepdims=True))
    spread /= np.linalg.norm(ours, axis=1).sum()
    fits, nearness = (np.einsum("mab,ab->m", AXIS_MAPS, own) for own in (spread, guess))
    least = max(1 - MOST_MISFIT**2 / 2, np.sum(guess * spread) - 1e-6)
    usable = (fits > least) & _suits(AXIS_MAPS, guess, node, twins)
    usable &= nearness > 1 + 2 * np.cos(MOST_TWIST)
    if usable.any():
        chosen: F64 = AXIS_MAPS[np.where(usable, nearness, -np.inf).argmax()]
        return chosen
    sign = np.copysign(1, np.linalg.det(guess))
    return float(sign) * rotation_matrix(nearest_quaternion(sign * (spread + 1e-3 * guess)))


def _homes(model: Model, twins: I32, moves: F64) -> F64:
    """A bone keeps its own offset. A joint far from its twin's image, as a control may be, is posed."""
    own = model.rest.translation
    images = np.einsum("jab,jb->ja", moves, own[twins])
    lengths = np.linalg.norm(own, axis=1)
    is_far = np.linalg.norm(images - own, axis=1) > MOST_MISFIT * np.maximum(lengths, lengths[twins])
    return np.where((is_far & body_of(model).is_joint & (model.rig.parents >= 0))[:, None], images, own)


def _suits(maps: F64, guess: F64, node: int, twins: I32) -> F64:
    """Whether they have the guess's handedness; and for a node in the middle, undo themselves."""
    undo = np.isclose(maps, np.swapaxes(maps, -1, -2)).all(axis=(-2, -1)) | (twins[node] != node)
    suited: F64 = undo & (np.linalg.det(maps) * np.linalg.det(guess) > 0)
    return suited


def _turns(maps: F64) -> F64:
    """A reflection is minus a turn, and the two signs around a rotation cancel."""
    return nearest_quaternion(maps * np.sign(np.linalg.det(maps))[:, None, None])


def _nearest_order(maps: F64) -> F64:
    """The permutation that takes the twin's axes most nearly to the node's."""
    orders = AXIS_MAPS[::8]
    nearest: F64 = orders[np.einsum("mba,jab->jm", orders, maps**2).argmax(axis=1)]
    return nearest


def _ratios(above: F64, below: F64) -> F64:
    return np.where((above != 0) & (below != 0), above / np.where(below != 0, below, 1), 1)
