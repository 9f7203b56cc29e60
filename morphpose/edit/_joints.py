"""Reparenting nodes and moving their pivots, while every vertex stays where it was."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.changes import Change
from morphpose._animation.clip import Clip
from morphpose._animation.kinematics import world_matrices, world_matrices_of
from morphpose._animation.pose import Pose, unchecked_pose
from morphpose._animation.rig import Rig, ancestry, plain_morph_names, with_ancestors
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64, I32, finite
from morphpose._base.errors import warn
from morphpose._base.immutable import immutable
from morphpose._base.messages import listed
from morphpose._base.transforms import compose, decompose, nearest_placement
from morphpose._geometry.asset import Asset, Edit
from morphpose._geometry.camera import Point
from morphpose._geometry.parts import Part
from morphpose._geometry.shear import ROUNDING, VISIBLE, shear_of, with_remainders
from morphpose._model.model import Model, check_model
from morphpose.edit._correctives import converted_correctives

SAMPLES = 16  # how many times of each clip are sampled, to check that the edit doesn't change its motion


def set_parent(model: Model, node: str | int, parent: str | int | None) -> Model:
    """Give a node a new parent.

    No vertex moves, either at rest or in the model's clips.

    Parameters
    ----------
    model : Model
        The model to edit.
    node : str or int
        A name or an index.
    parent : str, int or None
        Its new parent. With None, the node becomes a root.

    Returns
    -------
    Model
        Poses of the old model don't fit it. Parents come before their children, so the order of the nodes
        may change.

    Examples
    --------
    >>> import morphpose as mp
    >>> rig = mp.edit.set_parent(mp.samples.character(), "tail", "head").rig
    >>> rig.names[rig.parents[rig.index("tail")]]
    'head'
    """
    check_model(model)
    return model._edited(
        EditJoints({_name(model, node): None if parent is None else _name(model, parent)}, {})
    )


def set_pivot(model: Model, node: str | int, point: ArrayLike) -> Model:
    """Move the point that a node rotates about.

    No vertex moves, either at rest or in the model's clips.

    Parameters
    ----------
    model : Model
        The model to edit.
    node : str or int
        A name or an index.
    point : array_like (3,)
        The new pivot, in world space in the rest pose.

    Returns
    -------
    Model
        Poses of the old model don't fit it.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.edit.set_pivot(mp.samples.character(), "head", (0, 0, 70))
    >>> panda.positions()[panda.rig.index("head")].tolist()
    [0.0, 0.0, 70.0]
    """
    check_model(model)
    pivots = {_name(model, node): finite(point, "point", 3)}
    return model._edited(EditJoints({}, in_rig_frame(pivots, model._asset.root_transform)))


def in_rig_frame(pivots: Mapping[str, ArrayLike], conversion: F64) -> dict[str, Point]:
    """Convert world-space pivots to the rig roots' parent frame, in which a model and its export agree."""
    to_rig = np.linalg.inv(conversion)[:3, :3]
    return {name: tuple((to_rig @ finite(point, "a pivot", 3)).tolist()) for name, point in pivots.items()}


def _name(model: Model, node: str | int) -> str:
    return model.rig.names[model.rig.index(node)]


@immutable
class EditJoints(Edit):
    """Changes the parents and pivots of nodes, given by name.

    A node's new frame is its old one times a constant matrix. The inverse is baked into its meshes and skins.
    """

    parents: dict[str, str | None]
    pivots: dict[str, Point]  # in the rig roots' parent frame

    def applied(self, asset: Asset) -> Asset:
        change = self.change(asset)
        new_index = np.append(np.argsort(change.order), -1).astype(np.int32)
        remainders = {
            node: np.linalg.inv(frame_change).astype(np.float64)
            for node, frame_change in change.frame_changes.items()
        }
        parts = tuple(_renumbered(with_remainders(part, remainders), new_index) for part in asset.parts)
        if sheared := [name for name, clip in asset.clips.items() if self.parents and change.shears(clip)]:
            warn(
                f"in {listed(sheared, 6)}, an uneven or a zero scale keeps a node from staying where it was "
                "under its new parent"
            )
        edited = replace(asset.with_motions(change), parts=parts)
        return replace(edited, correctives=converted_correctives(asset, edited, change))

    def change(self, asset: Asset) -> JointChange:
        """The change that converts the asset's poses to the new rig."""
        old = asset.rest.rig
        parents = old.parents.tolist()
        for name, parent in self.parents.items():
            parents[old.index(name)] = -1 if parent is None else old.index(parent)
        order = _parents_first(old, parents)
        new_index = {node: index for index, node in enumerate(order)} | {-1: -1}
        new_parents = np.array([new_index[parents[node]] for node in order], int)
        rig = Rig([old.names[node] for node in order], new_parents, plain_morph_names(old))
        pivots = {old.index(name): np.append(point, 1) for name, point in self.pivots.items()}
        reparented = [node for node in order if parents[node] != old.parents[node]]
        # A non-uniform scale above a reparented node would shear it as it rotated, so it is baked into
        # meshes.
        chosen_parents = (rig.parents.item(new_index[node]) for node in reparented)
        new_ancestors = {order[ancestor] for ancestor in with_ancestors(rig, chosen_parents)}
        return JointChange(
            rig, order, parents, old, *_new_frames(asset.rest, order, parents, pivots, new_ancestors)
        )


def _new_frames(
    rest: Pose, order: list[int], parents: list[int], pivots: dict[int, F64], uniform_nodes: set[int]
) -> tuple[dict[int, F64], dict[int, F64]]:
    """The `frame_changes` and `signs` of a `JointChange`.

    A frame change absorbs a moved pivot, any shear, and the non-uniform scale of the `uniform_nodes`.
    """
    world = np.concatenate([world_matrices(rest), np.eye(4)[None]])  # the last is node -1
    frame_changes: dict[int, F64] = {}
    signs: dict[int, F64] = {}
    for node in order:
        parent, needs_uniform_scale = (
            parents[node],
            node in uniform_nodes and _is_nonuniform(rest.scale[node]),
        )
        if (
            parent == rest.rig.parents[node]
            and node not in pivots
            and parent not in frame_changes
            and not needs_uniform_scale
        ):
            continue
        parent_world, wanted = world[parent] @ frame_changes.get(parent, np.eye(4)), world[node].copy()
        if not np.linalg.det(parent_world) or not np.linalg.det(wanted):
            raise ValueError(f"{rest.rig.names[node]!r} or its parent has a scale of 0, so it has no frame")
        wanted[:, 3] = pivots.get(node, wanted[:, 3])
        exact, signs[node] = np.linalg.solve(parent_world, wanted), np.sign(rest.scale[node])
        if np.linalg.det(exact) * signs[node].prod() < 0:
            signs[node] = np.sign(decompose(exact)[2])
        translation, rotation, scale = nearest_placement(exact, signs[node])
        if node in uniform_nodes and _is_nonuniform(scale):
            scale = signs[node] * np.cbrt(abs(scale.prod()))
        placed = compose(translation, rotation, scale)
        if node in pivots or shear_of(exact, placed) > 1e-9:
            frame_changes[node] = np.linalg.solve(world[node], parent_world @ placed)
    return frame_changes, signs


def _is_nonuniform(scale: F64) -> bool:
    return bool(np.ptp(abs(scale)) > ROUNDING * abs(scale).max())


@immutable
class JointChange(Change):
    """Converts poses to the rig that an `EditJoints` makes. All node indices are those of the old rig."""

    rig: Rig
    order: list[int]  # the old node for each new one
    parents: list[int]  # each node's new parent
    old: Rig
    frame_changes: dict[int, F64]  # (4, 4) from a node's new frame to its old one
    signs: dict[int, F64]  # the signs of the new scale, for each node whose local transform changes

    def __call__(self, poses: Pose) -> Pose:
        arrays = [array.copy() for array in (poses.translation, poses.rotation, poses.scale)]
        if nodes := list(self.signs):
            placements = nearest_placement(self._exact(poses, nodes), np.array(list(self.signs.values())))
            for array, values in zip(arrays, placements, strict=True):
                array[..., nodes, :] = values
        translation, rotation, scale = (array[..., self.order, :] for array in arrays)
        return unchecked_pose(self.rig, translation, rotation, scale, poses.morphs)

    def _exact(self, poses: Pose, nodes: list[int]) -> F64:
        """The nodes' new matrices in their new parents' frames; shape (..., G, 4, 4)."""
        parents = np.array(self.parents)[nodes]
        matrices = compose(
            *(array[..., nodes, :] for array in (poses.translation, poses.rotation, poses.scale))
        )
        if (is_reparented := parents != self.old.parents[nodes]).any():
            world = world_matrices(poses)
            parent_world = world[..., parents[is_reparented], :, :]
            has_frame = (parents[is_reparented] >= 0) & (np.linalg.det(parent_world) != 0)
            matrices[..., is_reparented, :, :] = np.linalg.solve(
                np.where(has_frame[..., None, None], parent_world, np.eye(4)),
                world[..., np.array(nodes)[is_reparented], :, :],
            )
        exact: F64 = (
            np.linalg.inv(self._frame_changes_of(parents.tolist())) @ matrices @ self._frame_changes_of(nodes)
        )
        return exact

    def _frame_changes_of(self, nodes: list[int]) -> F64:
        identity = np.eye(4)
        return np.reshape([self.frame_changes.get(node, identity) for node in nodes], (-1, 4, 4))

    def after(self, earlier: Change) -> JointChange | None:
        if not isinstance(earlier, JointChange):
            return None
        # Maps this change's input nodes to the original ones, and -1 to -1.
        original = [*earlier.order, -1]
        parents = [original[self.parents[node]] for node in np.argsort(earlier.order).tolist()]
        frame_changes = {
            original[node]: earlier.frame_changes.get(original[node], np.eye(4)) @ frame_change
            for node, frame_change in self.frame_changes.items()
        }
        signs = {original[node]: signs for node, signs in self.signs.items()}
        order = [original[node] for node in self.order]
        return JointChange(
            self.rig,
            order,
            parents,
            earlier.old,
            earlier.frame_changes | frame_changes,
            earlier.signs | signs,
        )

    def shears(self, clip: Clip) -> bool:
        """Whether the change visibly distorts a clip, because the new poses would need shear."""
        poses = clip(np.linspace(clip.start, clip.end, SAMPLES))
        nodes = list(self.signs)
        wanted = world_matrices_of(poses, nodes) @ self._frame_changes_of(nodes)
        found = world_matrices_of(self(poses), [self.order.index(node) for node in nodes])
        return bool((shear_of(wanted, found) > VISIBLE).any())

    def of_tracks(self, tracks: tuple[Track, ...]) -> tuple[Track, ...] | None:
        """The renumbered tracks, or None if any animates a node that a changed transform depends on."""
        involved: set[int] = set()
        for node in self.signs:
            new_ancestors = ancestry(self.old, self.parents[node]) if self.parents[node] >= 0 else []
            involved |= set(ancestry(self.old, node)).symmetric_difference(new_ancestors)
        new_index = {node: index for index, node in enumerate(self.order)}
        kept = []
        for track in tracks:
            if track.channel == "morphs":
                kept.append(track)
            elif track.index in involved:
                return None
            else:
                kept.append(replace(track, index=new_index[track.index]))
        return tuple(kept)


def _parents_first(rig: Rig, parents: list[int]) -> list[int]:
    """The nodes in their current order, except that each parent is moved ahead of its children."""
    order: dict[int, None] = {}
    for node in range(len(parents)):
        chain: dict[int, None] = {}
        while node >= 0 and node not in order:
            if node in chain:
                first, second = (rig.names[index] for index in (node, parents[node]))
                advice = "itself" if first == second else f"{second!r}, which hangs from it"
                raise ValueError(f"{first!r} can't hang from {advice}: that would make a cycle")
            chain[node], node = None, parents[node]
        order |= dict.fromkeys(reversed(chain))
    return list(order)


def _renumbered(part: Part, new_index: I32) -> Part:
    skin = part.skin and replace(part.skin, nodes=new_index[part.skin.nodes])
    return replace(part, node=int(new_index[part.node]), skin=skin)
