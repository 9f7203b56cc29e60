"""Dragging a piece directly: which node a press grabs, and how inverse kinematics moves the others."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig, ancestry
from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import IDENTITY, about_axis, multiply, nearest_quaternion, rotations_of
from morphpose._editor.events import Pixel
from morphpose._editor.view3d.gizmo import Gizmo, with_node_moved, with_rotation
from morphpose._editor.view3d.picking import centroid_of
from morphpose._geometry.asset import Asset
from morphpose._model.model import Model
from morphpose.motion._limbs import Limbs

SHORTEST_LEVER = 0.1  # of a limb's length, from its line to the point that aims its knee

PoseForPixel = Callable[[Pixel], Pose]  # the pose for the pointer's current position in a drag


def grabbed_node(model: Model, node: int, selected: int) -> int:
    """The node that a press grabs. A finger or toe that isn't selected gives its hand or foot."""
    ends = model._body.nodes_named("hand", "foot")
    return node if node == selected else next((up for up in ancestry(model.rig, node) if up in ends), node)


def moves_hips(model: Model, node: int) -> bool:
    """Whether `node` is the hips or one of their ancestors."""
    return node in ancestry(model.rig, model._body.hips)


def grab(gizmo: Gizmo, point: F64, start: Pixel, pins: Sequence[int]) -> PoseForPixel:
    """Start a drag of the piece at the world `point`.

    The end of a limb pulls the limb by inverse kinematics, and the rest of a pinned limb aims its knee or
    elbow. The hips translate if there are pins, and so does a hand or foot with no limb. Any other piece
    rotates about its pivot.
    """
    model, node, body = gizmo.model, gizmo.node, gizmo.model._body
    limb, is_end = body.limb_above(node), node in body.nodes_named("hand", "foot")
    if is_end and limb:
        limbs = Limbs.of(model._body, [node])
        return lambda end: _reached(limbs, gizmo.pose, gizmo.pivot + gizmo.viewport.shift(point, start, end))
    if pin := next((pin for pin in pins if node in _bending_joints(model, pin)), None):
        return _drag_by_knee(gizmo, point, start, pin)
    if is_end or (pins and moves_hips(model, node)):
        return lambda end: gizmo.translated(point, start, end)
    is_in_head = not body.nodes_named("head").isdisjoint(ancestry(model.rig, node))
    if limb and not is_in_head and _is_last_piece(gizmo):
        return _drag_by_tip(gizmo, point, start, [*limb, node])
    return lambda end: gizmo.swung(point, end)


def with_position(model: Model, pose: Pose, node: int, position: Sequence[float]) -> Pose:
    """`pose` with a node at a position in the world. A hand or a foot brings its limb along."""
    if node in model._body.nodes_named("hand", "foot") and model._body.limb_above(node):
        return _reached(Limbs.of(model._body, [node]), pose, np.array(position))
    return with_node_moved(model, pose, node, position - model.positions(pose)[node])


def with_pins_held(model: Model, pins: Sequence[str], before: Pose, after: Pose, node: int) -> Pose:
    """`after`, in which `node` has changed, with the pins below it back at their world poses in `before`."""
    rig, body = model.rig, model._body
    held = [pin for pin in map(rig.index, pins) if node in ancestry(rig, body.limb_above(pin)[0])[1:]]
    if not held or after == before:
        return after
    old, new = model.transforms(before), model.transforms(after)
    for pin in held:
        parent = rotations_of(new[rig.parents[pin]])
        back = nearest_quaternion(parent.T @ rotations_of(old[pin]) @ rotations_of(new[pin]).T @ parent)
        after = with_rotation(after, pin, multiply(back, after.rotation[pin]))
    limbs = replace(Limbs.of(body, held, pinned=True), softness=0)  # a key needs its pins exactly
    return _reached(limbs, after, old[held, :3, 3])


def _is_last_piece(gizmo: Gizmo) -> bool:
    """Whether no child of the node is a long bone or has geometry."""
    body = gizmo.model._body
    return not any(
        body.has_long_chain[child] or centroid_of(gizmo.model, gizmo.pose, child) is not None
        for child in body.children[gizmo.node]
    )


def _reached(limbs: Limbs, pose: Pose, goals: F64) -> Pose:
    return limbs.reach(pose[None], goals.reshape(1, -1, 3))[0]


def _bending_joints(model: Model, pin: int) -> list[int]:
    """The joints that bend the limb of a pinned node, without any collar bone; none if it has no knee."""
    limb, tops = model._body.limb_above(pin), model._body.nodes_named("thigh", "upper arm")
    joints = limb[next((index for index, joint in enumerate(limb) if joint in tops), 0) :]
    return joints if len(joints) > 1 else []


def _drag_by_knee(gizmo: Gizmo, point: F64, start: Pixel, pin: int) -> PoseForPixel:
    """Swing a limb about the line from its top to its pinned end, so its knee follows the pointer."""
    model, pose = gizmo.model, gizmo.pose
    top, *below = _bending_joints(model, pin)
    knee = next((joint for joint in below if joint in model._body.nodes_named("shin", "forearm")), below[0])
    positions, parents = model.positions(pose), model._asset.parent_transforms(pose)[:, :3, :3]
    axis = unit(positions[pin] - positions[top])

    def across(vector: F64) -> F64:
        return vector - (vector @ axis) * axis

    # A straight leg's knee is on the line, so its lever is taken to point ahead.
    lever, shortest = (
        across(positions[knee] - positions[top]),
        SHORTEST_LEVER * math.dist(*positions[[pin, top]]),
    )
    if np.linalg.norm(lever) < shortest:
        lever = shortest * unit(lever + 0.1 * shortest * across(model._body.axes.matrix[2]))

    def pose_for(end: Pixel) -> Pose:
        aim = lever + across(gizmo.viewport.shift(point, start, end))
        angle = math.atan2(np.cross(lever, aim) @ axis, lever @ aim)
        swung = pose
        # The pinned end turns back by as much, about the same line, so it keeps its orientation.
        for node, turn in ((top, angle), (pin, -angle)):
            local = about_axis(
                np.linalg.pinv(parents[node]) @ axis, turn * np.sign(np.linalg.det(parents[node]))
            )
            swung = with_rotation(swung, node, multiply(local, pose.rotation[node]))
        return swung

    return pose_for


def _drag_by_tip(gizmo: Gizmo, point: F64, start: Pixel, joints: list[int]) -> PoseForPixel:
    """Pull a limb that has no hand or foot, by adding an end effector to a copy of the rig with no mesh."""
    model, pose, node = gizmo.model, gizmo.pose, gizmo.node
    if (middle := centroid_of(model, pose, node)) is not None:
        direction = unit(gizmo.viewport.ray(start)[1])
        point = point + (middle - point) @ direction * direction
    offset = (np.linalg.pinv(model.transforms(pose)[node]) @ (*point, 1))[:3]
    rig = Rig([*pose.rig.names, max(pose.rig.names, key=len) + "'"], [*pose.rig.parents, node])

    def with_tip(source: Pose) -> Pose:
        return Pose(
            rig, [*source.translation, offset], [*source.rotation, IDENTITY], [*source.scale, (1, 1, 1)]
        )

    bare = Asset(with_tip(model.rest), (), (), model.up, conversion=model._asset.conversion)
    limbs, tipped = Limbs.of(Model(bare)._body, [len(pose.rig.names)], joints), with_tip(pose)

    def pose_for(end: Pixel) -> Pose:
        reached = _reached(limbs, tipped, point + gizmo.viewport.shift(point, start, end))
        return pose.replace(rotation=reached.rotation[:-1])

    return pose_for
