"""What a press on a piece takes hold of, and how the rest of the figure answers."""

from collections.abc import Callable, Sequence

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig, ancestry
from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import IDENTITY, multiply, nearest_quaternion, rotations_of
from morphpose._editor.events import Pixel
from morphpose._editor.view3d.gizmo import Handle, with_rotation
from morphpose._editor.view3d.picking import middle_of
from morphpose._geometry.asset import Asset
from morphpose._geometry.model import Model
from morphpose.motion._body import body_of
from morphpose.motion._reach import Limbs

Pull = Callable[[Pixel], Pose]  # from where the pointer is now


def grabbed_node(model: Model, node: int, selected: int) -> int:
    """A finger or a toe stands for its hand or foot, unless it has been selected."""
    ends = body_of(model).nodes_named("hand", "foot")
    return node if node == selected else next((own for own in ancestry(model.rig, node) if own in ends), node)


def rides_on_pins(model: Model, node: int) -> bool:
    return node in ancestry(model.rig, body_of(model).hips)


def grab(handle: Handle, point: F64, start: Pixel, *, has_pins: bool) -> Pull:
    """The end of a limb draws the limb after it. Hips over pinned feet move. Anything else swings."""
    model, node, body = handle.model, handle.node, body_of(handle.model)
    limb, is_end = body.limb_above(node), node in body.nodes_named("hand", "foot")
    if is_end and limb:
        limbs = Limbs.of(model, [node])
        return lambda end: _reached(limbs, handle.pose, handle.pivot + handle.lens.shift(point, start, end))
    if is_end or (has_pins and rides_on_pins(model, node)):
        return lambda end: handle.moved(point, start, end)
    is_in_head = not body.nodes_named("head").isdisjoint(ancestry(model.rig, node))
    if limb and not is_in_head and _is_last_piece(handle):
        return _pull_of_tip(handle, point, start, [*limb, node])
    return lambda end: handle.swung(point, end)


def with_pins_held(model: Model, pins: Sequence[str], before: Pose, after: Pose, node: int) -> Pose:
    """`after`, in which `node` has changed, with the pins below it put back as they were `before`."""
    rig, body = model.rig, body_of(model)
    held = [pin for pin in map(rig.index, pins) if node in ancestry(rig, body.limb_above(pin)[0])[1:]]
    if not held or after == before:
        return after
    old, new = model.transforms(before), model.transforms(after)
    for pin in held:
        parent = rotations_of(new[rig.parents[pin]])
        back = nearest_quaternion(parent.T @ rotations_of(old[pin]) @ rotations_of(new[pin]).T @ parent)
        after = with_rotation(after, pin, multiply(back, after.rotation[pin]))
    return _reached(Limbs.of(model, held), after, old[held, :3, 3])


def _is_last_piece(handle: Handle) -> bool:
    body = body_of(handle.model)
    return not any(
        body.is_long[child] or middle_of(handle.model, handle.pose, child) is not None
        for child in body.children[handle.node]
    )


def _reached(limbs: Limbs, pose: Pose, goals: F64) -> Pose:
    return limbs.reach(pose[None], goals.reshape(1, -1, 3))[0]


def _pull_of_tip(handle: Handle, point: F64, start: Pixel, joints: list[int]) -> Pull:
    """For a limb with no hand or foot. A bare copy of the rig gets one, inside the piece."""
    model, pose, node = handle.model, handle.pose, handle.node
    if (middle := middle_of(model, pose, node)) is not None:
        sight = unit(handle.lens.ray(start)[1])
        point = point + (middle - point) @ sight * sight
    offset = (np.linalg.pinv(model.transforms(pose)[node]) @ (*point, 1))[:3]
    rig = Rig([*pose.rig.names, max(pose.rig.names, key=len) + "'"], [*pose.rig.parents, node])

    def with_tip(own: Pose) -> Pose:
        return Pose(rig, [*own.translation, offset], [*own.rotation, IDENTITY], [*own.scale, (1, 1, 1)])

    bare = Asset(with_tip(model.rest), (), (), model.up, conversion=model._asset.conversion)
    limbs, tipped = Limbs.of(Model(bare), [len(pose.rig.names)], joints), with_tip(pose)

    def pull(end: Pixel) -> Pose:
        reached = _reached(limbs, tipped, point + handle.lens.shift(point, start, end))
        return pose.replace(rotation=reached.rotation[:-1])

    return pull
