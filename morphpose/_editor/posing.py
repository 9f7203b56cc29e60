"""How a drag in the picture turns or moves a node.

Directions are carried into the parent's frame and compared there, so the piece follows the pointer whether
its parent is turned, mirrored or stretched.
"""

import math

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import about_axis, multiply
from morphpose._editor.events import Pixel
from morphpose._editor.lens import Lens
from morphpose._geometry.model import Model, conversion_of

BALL = 0.1  # of the window's shorter side: this close to its pivot, a piece rolls like a trackball


def pivot_of(model: Model, pose: Pose, node: int) -> F64:
    return model.transforms(pose)[node, :3, 3]


def turned(model: Model, pose: Pose, node: int, lens: Lens, start: Pixel, end: Pixel) -> Pose:
    """Dragging around the pivot swings the piece in the picture; dragging to or from it tilts the piece."""
    x, y = lens.pixel(pivot_of(model, pose, node)) or (lens.width / 2, lens.height / 2)
    radius = BALL * min(lens.width, lens.height)
    before, after = complex(start[0] - x, y - start[1]), complex(end[0] - x, y - end[1])
    # Close to the pivot the angle around it is wild, so there the swing fades into the tilt.
    firmness = min(1.0, abs(before) / radius, abs(after) / radius) ** 2
    swung = before * (after / before / abs(after / before)) ** firmness if firmness else before

    into_parent = _into_parent(model, pose, node) @ lens.view.axes.T
    flat = [(before.real, before.imag, 0), (swung.real, swung.imag, 0)] @ into_parent.T
    raised = [(swung.real, swung.imag, radius), (after.real, after.imag, radius)] @ into_parent.T
    swing = _turn(flat[0], flat[1], np.cross(into_parent[:, 0], into_parent[:, 1]))
    tilt = _turn(raised[0], raised[1], np.cross(raised[0], raised[1]))
    rotation = pose.rotation.copy()
    rotation[node] = multiply(multiply(tilt, swing), rotation[node])
    return pose.replace(rotation=rotation)


def moved(model: Model, pose: Pose, node: int, lens: Lens, start: Pixel, end: Pixel) -> Pose:
    """The pivot keeps pace with the pointer."""
    x, y, z = _into_parent(model, pose, node) @ lens.shift(pivot_of(model, pose, node), start, end)
    return pose.translate(node, x=x, y=y, z=z)


def restored(pose: Pose, node: int, rest: Pose) -> Pose:
    """`pose` with one node as it is at rest."""
    chosen = (np.arange(len(pose.rig.names)) == node)[:, None]
    return pose.replace(
        translation=np.where(chosen, rest.translation, pose.translation),
        rotation=np.where(chosen, rest.rotation, pose.rotation),
        scale=np.where(chosen, rest.scale, pose.scale),
    )


def _into_parent(model: Model, pose: Pose, node: int) -> F64:
    parent = pose.rig.parents[node]
    frame = conversion_of(model) if parent < 0 else model.transforms(pose)[parent]
    return np.asarray(np.linalg.pinv(frame[:3, :3]), np.float64)


def _turn(start: F64, end: F64, axis: F64) -> F64:
    """The quaternion that takes one direction to another, about an axis square to both."""
    return about_axis(axis, math.atan2(np.cross(start, end) @ unit(axis), start @ end))
