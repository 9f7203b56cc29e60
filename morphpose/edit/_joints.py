"""Changing what hangs from what, and where it turns, with nothing moving."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.changes import Change, changed
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, unchecked_pose
from morphpose._animation.rig import Rig, ancestry, plain_morph_names
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64, I32, finite
from morphpose._base.errors import warn
from morphpose._base.messages import listed
from morphpose._base.transforms import compose, decompose, nearest_placement
from morphpose._geometry.asset import Asset, Edit
from morphpose._geometry.camera import Point
from morphpose._geometry.deformation import world_matrices, world_matrices_of
from morphpose._geometry.model import Model, check_model
from morphpose._geometry.parts import Part
from morphpose._geometry.shear import ROUNDING, VISIBLE, shear_of, with_remainders
from morphpose.edit._correctives import carried_over

SAMPLES = 16  # of each clip, to see whether it still plays as it did


def set_parent(model: Model, node: str | int, parent: str | int | None) -> Model:
    """Hang a node from another.

    Nothing moves: not at rest, nor in the model's clips.

    Parameters
    ----------
    model : Model
        What to change.
    node : str or int
        A name or an index.
    parent : str, int or None
        Its new parent. With None, the node becomes a root.

    Returns
    -------
    Model
        Poses of the old model don't suit it. Parents come before their children, so the order of the nodes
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
    """Make a node turn about another point.

    Nothing moves: not at rest, nor in the model's clips.

    Parameters
    ----------
    model : Model
        What to change.
    node : str or int
        A name or an index.
    point : array_like (3,)
        In the world, at rest.

    Returns
    -------
    Model
        Poses of the old model don't suit it.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.edit.set_pivot(mp.samples.character(), "head", (0, 0, 70))
    >>> panda.positions()[panda.rig.index("head")].tolist()
    [0.0, 0.0, 70.0]
    """
    check_model(model)
    pivots = {_name(model, node): finite(point, "point", 3)}
    return model._edited(EditJoints({}, in_rig_frame(pivots, model._conversion)))


def in_rig_frame(pivots: Mapping[str, ArrayLike], conversion: F64) -> dict[str, Point]:
    """Points of the world as a `EditJoints` holds them, so that they suit both a model and its export."""
    to_rig = np.linalg.inv(conversion)[:3, :3]
    return {name: tuple((to_rig @ finite(point, "a pivot", 3)).tolist()) for name, point in pivots.items()}


def _name(model: Model, node: str | int) -> str:
    return model.rig.names[model.rig.index(node)]


@dataclass(frozen=True, eq=False)
class EditJoints(Edit):
    """By the names of nodes. Each node's new frame is its old one times a constant, which its meshes undo."""

    parents: dict[str, str | None]
    pivots: dict[str, Point]  # in the frame of the rig's roots

    def applied(self, asset: Asset) -> Asset:
        change = self.change(asset)
        places = np.append(np.argsort(change.order), -1).astype(np.int32)
        remainders = {node: np.linalg.inv(shift).astype(np.float64) for node, shift in change.shifts.items()}
        parts = tuple(_renumbered(with_remainders(part, remainders), places) for part in asset.parts)
        if sheared := [name for name, clip in asset.clips.items() if self.parents and change.shears(clip)]:
            warn(
                f"in {listed(sheared, 6)}, an uneven or a zero scale keeps a node from staying where it was "
                "under its new parent"
            )
        clips = {name: changed(clip, change) for name, clip in asset.clips.items()}
        rejointed = replace(asset, rest=change(asset.rest), parts=parts, clips=clips)
        return replace(rejointed, correctives=carried_over(asset, rejointed, change))

    def change(self, asset: Asset) -> JointChange:
        """What becomes of the asset's poses."""
        old = asset.rest.rig
        parents = old.parents.tolist()
        for name, above in self.parents.items():
            parents[old.index(name)] = -1 if above is None else old.index(above)
        order = _parents_first(old, parents)
        places = {node: place for place, node in enumerate(order)} | {-1: -1}
        links = np.array([places[parents[node]] for node in order], int)
        rig = Rig([old.names[node] for node in order], links, plain_morph_names(old))
        pivots = {old.index(name): np.append(point, 1) for name, point in self.pivots.items()}
        moved = [node for node in order if parents[node] != old.parents[node]]
        # An uneven scale above a new child would shear it as it turned, so that goes into the meshes.
        above_moved = {order[own] for node in moved for own in ancestry(rig, places[node])[1:]}
        return JointChange(
            rig, order, parents, old, *_new_frames(asset.rest, order, parents, pivots, above_moved)
        )


def _new_frames(
    rest: Pose, order: list[int], parents: list[int], pivots: dict[int, F64], evened: set[int]
) -> tuple[dict[int, F64], dict[int, F64]]:
    """The `shifts` and `signs` of a `JointChange`. Whatever a placement can't hold goes into a shift."""
    world = np.concatenate([world_matrices(rest), np.eye(4)[None]])  # the last is node -1
    shifts: dict[int, F64] = {}
    signs: dict[int, F64] = {}
    for node in order:
        parent, is_stretched = parents[node], node in evened and _is_uneven(rest.scale[node])
        if (
            parent == rest.rig.parents[node]
            and node not in pivots
            and parent not in shifts
            and not is_stretched
        ):
            continue
        above, wanted = world[parent] @ shifts.get(parent, np.eye(4)), world[node].copy()
        if not np.linalg.det(above) or not np.linalg.det(wanted):
            raise ValueError(f"{rest.rig.names[node]!r} or its parent has a scale of 0, so it has no frame")
        wanted[:, 3] = pivots.get(node, wanted[:, 3])
        exact, signs[node] = np.linalg.solve(above, wanted), np.sign(rest.scale[node])
        if np.linalg.det(exact) * signs[node].prod() < 0:
            signs[node] = np.sign(decompose(exact)[2])
        translation, rotation, scale = nearest_placement(exact, signs[node])
        if node in evened and _is_uneven(scale):
            scale = signs[node] * np.cbrt(abs(scale.prod()))
        placed = compose(translation, rotation, scale)
        if node in pivots or shear_of(exact, placed) > 1e-9:
            shifts[node] = np.linalg.solve(world[node], above @ placed)
    return shifts, signs


def _is_uneven(scale: F64) -> bool:
    return bool(np.ptp(abs(scale)) > ROUNDING * abs(scale).max())


@dataclass(frozen=True, eq=False)
class JointChange(Change):
    """Nodes go by their old indices."""

    rig: Rig
    order: list[int]  # the old node for each new one
    parents: list[int]  # the new ones
    old: Rig
    shifts: dict[int, F64]  # (4, 4) from a node's new frame to its old one
    signs: dict[int, F64]  # of the new scale, for each node whose placement changes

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
        if (is_moved := parents != self.old.parents[nodes]).any():
            world = world_matrices(poses)
            above = world[..., parents[is_moved], :, :]
            has_frame = (parents[is_moved] >= 0) & (np.linalg.det(above) != 0)
            matrices[..., is_moved, :, :] = np.linalg.solve(
                np.where(has_frame[..., None, None], above, np.eye(4)),
                world[..., np.array(nodes)[is_moved], :, :],
            )
        exact: F64 = np.linalg.inv(self._shifts_of(parents.tolist())) @ matrices @ self._shifts_of(nodes)
        return exact

    def _shifts_of(self, nodes: list[int]) -> F64:
        same = np.eye(4)
        return np.reshape([self.shifts.get(node, same) for node in nodes], (-1, 4, 4))

    def after(self, earlier: Change) -> JointChange | None:
        if not isinstance(earlier, JointChange):
            return None
        first_index = [*earlier.order, -1]  # of each node that this change takes, and last of the world
        parents = [first_index[self.parents[node]] for node in np.argsort(earlier.order).tolist()]
        shifts = {
            first_index[node]: earlier.shifts.get(first_index[node], np.eye(4)) @ shift
            for node, shift in self.shifts.items()
        }
        signs = {first_index[node]: signs for node, signs in self.signs.items()}
        order = [first_index[node] for node in self.order]
        return JointChange(
            self.rig, order, parents, earlier.old, earlier.shifts | shifts, earlier.signs | signs
        )

    def shears(self, clip: Clip) -> bool:
        poses = clip(np.linspace(clip.start, clip.end, SAMPLES))
        nodes = list(self.signs)
        wanted = world_matrices_of(poses, nodes) @ self._shifts_of(nodes)
        found = world_matrices_of(self(poses), [self.order.index(node) for node in nodes])
        return bool((shear_of(wanted, found) > VISIBLE).any())

    def of_tracks(self, tracks: tuple[Track, ...]) -> tuple[Track, ...] | None:
        """Exact if nothing moves that the changed placements depend on."""
        involved: set[int] = set()
        for node in self.signs:
            above = ancestry(self.old, self.parents[node]) if self.parents[node] >= 0 else []
            involved |= set(ancestry(self.old, node)).symmetric_difference(above)
        places = {node: place for place, node in enumerate(self.order)}
        kept = []
        for track in tracks:
            if track.channel == "morphs":
                kept.append(track)
            elif track.index in involved:
                return None
            else:
                kept.append(replace(track, index=places[track.index]))
        return tuple(kept)


def _parents_first(rig: Rig, parents: list[int]) -> list[int]:
    """The nodes in their own order, but for any that must wait for their parents."""
    order: dict[int, None] = {}
    for node in range(len(parents)):
        line: dict[int, None] = {}
        while node >= 0 and node not in order:
            if node in line:
                first, second = (rig.names[own] for own in (node, parents[node]))
                advice = "itself" if first == second else f"{second!r}, which hangs from it"
                raise ValueError(f"{first!r} can't hang from {advice}: that would make a cycle")
            line[node], node = None, parents[node]
        order |= dict.fromkeys(reversed(line))
    return list(order)


def _renumbered(part: Part, places: I32) -> Part:
    skin = part.skin and replace(part.skin, nodes=places[part.skin.nodes])
    return replace(part, node=int(places[part.node]), skin=skin)
