"""Turning a mouse drag into a rotation or a translation of a node.

Each result depends only on where the drag began and where it is now, so a drag that comes back undoes itself.
Directions are transformed into the parent's frame and compared there, so the piece follows the pointer even
if its parent is rotated, mirrored or scaled.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import about_axis, inverse, multiply, rotation_matrix
from morphpose._editor.events import Pixel
from morphpose._editor.view3d.viewport import Viewport
from morphpose._model.model import Model

TRACKBALL_RADIUS = 0.1  # as a fraction of the window's shorter side
CROSS_RADIUS = 22  # pixels around the pivot in which a press picks the crosshair, and never a ring
RING_RADIUS = 64  # pixels
RING_POINTS = 48
EDGE_ON = 0.25  # the sine of the angle within which a ring is dragged along its tangent


@dataclass(frozen=True)
class Gizmo:
    """The manipulator of one node: a crosshair at its pivot, and a ring about each of its local axes."""

    model: Model
    pose: Pose
    node: int
    viewport: Viewport

    @cached_property
    def _frames(self) -> F64:
        """Each node's world matrix, then that of the roots' parent, so that a parent of -1 indexes it."""
        return np.concatenate([self.model.transforms(self.pose), self.model._asset.root_transform[None]])

    @property
    def pivot(self) -> F64:
        return self._frames[self.node, :3, 3]

    @property
    def _from_parent(self) -> F64:
        return self._frames[self.pose.rig.parents[self.node], :3, :3]

    @cached_property
    def _into_parent(self) -> F64:
        return np.asarray(np.linalg.pinv(self._from_parent), np.float64)

    def rotated(self, start: Pixel, end: Pixel) -> Pose:
        """Free rotation: dragging around the pivot rolls the piece, and toward or away from it tilts it."""
        (x, y), radius = (
            self.viewport.pixels(self.pivot),
            TRACKBALL_RADIUS * min(self.viewport.width, self.viewport.height),
        )
        before, after = complex(start[0] - x, y - start[1]), complex(end[0] - x, y - end[1])
        # Near the pivot the angle around it is unstable, so there the roll fades into a trackball's tilt.
        swing_weight = min(1.0, abs(before) / radius, abs(after) / radius) ** 2
        swung = before * (after / before / abs(after / before)) ** swing_weight if swing_weight else before

        into_parent = self._into_parent @ self.viewport.view.axes.T
        flat = [(before.real, before.imag, 0), (swung.real, swung.imag, 0)] @ into_parent.T
        raised = [(swung.real, swung.imag, radius), (after.real, after.imag, radius)] @ into_parent.T
        swing = _rotation_between(flat[0], flat[1], np.cross(into_parent[:, 0], into_parent[:, 1]))
        return self._rotated_by(
            multiply(_rotation_between(raised[0], raised[1], np.cross(raised[0], raised[1])), swing)
        )

    def swung(self, point: F64, end: Pixel) -> Pose:
        """Rotate the node to bring the world `point` of the piece nearest to the pointer's ray."""
        eye, lever = (
            self._into_parent @ (position - self.pivot) for position in (self.viewport.view.eye, point)
        )
        direction = unit(self._into_parent @ self.viewport.ray(end)[1])
        nearest = eye - (eye @ direction) * direction
        along = math.sqrt(max(float(lever @ lever - nearest @ nearest), 0))
        aim = nearest + math.copysign(along, lever @ (lever - eye)) * direction
        return self._rotated_by(_rotation_between(lever, aim, np.cross(lever, aim)))

    def translated(self, point: F64, start: Pixel, end: Pixel) -> Pose:
        """Translate the node parallel to the screen, so that the world `point` follows the pointer."""
        return with_node_moved(self.model, self.pose, self.node, self.viewport.shift(point, start, end))

    @cached_property
    def _local_axes(self) -> F64:
        """The node's axes as rows in world space, scaled so that the longest is a ring's radius."""
        axes = (self._from_parent @ rotation_matrix(self.pose.rotation[self.node])).T
        radius = np.linalg.norm(self.viewport.shift(self.pivot, (0, 0), (RING_RADIUS, 0)))
        return axes * float(radius / (np.linalg.norm(axes, axis=1).max() or 1))

    def _on_ring(self, axis: int, angles: F64) -> F64:
        first, second = self._local_axes[[axis - 2, axis - 1]]
        return np.array(self.pivot + np.outer(np.cos(angles), first) + np.outer(np.sin(angles), second))

    @cached_property
    def rings(self) -> list[tuple[F64, F64]]:
        """For each local axis, the angles and the pixels along the arc of its ring that faces the camera."""
        arcs = []
        for axis in range(3):
            toward = unit(self._local_axes @ (self.viewport.view.eye - self.pivot))
            half = np.pi if abs(toward[axis]) > 0.8 else 0.55 * np.pi
            angles = math.atan2(toward[axis - 1], toward[axis - 2]) + np.linspace(-half, half, RING_POINTS)
            arcs.append((angles, self.viewport.pixels(self._on_ring(axis, angles))))
        return arcs

    def is_on_cross(self, pixel: Pixel) -> bool:
        return math.dist(pixel, self.viewport.pixels(self.pivot)) <= CROSS_RADIUS

    def ring_at(self, pixel: Pixel) -> tuple[int, float] | None:
        """The axis of the ring that is under the pointer, and the angle on it."""
        gaps = np.array([np.hypot(*(pixels - pixel).T) for _, pixels in self.rings])
        axis, index = divmod(int(gaps.argmin()), RING_POINTS)
        return (axis, self.rings[axis][0][index]) if gaps.min() <= 6 and not self.is_on_cross(pixel) else None

    @cached_property
    def _into_rings(self) -> F64:
        """Takes a world vector, as a row, to the node's axes, where each ring is a unit circle."""
        return np.asarray(np.linalg.pinv(self._local_axes), np.float64)

    @property
    def _eye_in_rings(self) -> F64:
        return (self.viewport.view.eye - self.pivot) @ self._into_rings

    def is_edge_on(self, axis: int) -> bool:
        return bool(abs(unit(self._eye_in_rings)[axis]) <= EDGE_ON)

    def rotated_by_ring(self, axis: int, angle: float, start: Pixel, end: Pixel) -> Pose:
        """Rotate the node about a local axis, by a drag that grabbed that axis's ring at `angle`."""
        if not self.is_edge_on(axis):
            eye = self._eye_in_rings
            directions = (self.viewport.ray(pixel)[1] @ self._into_rings for pixel in (start, end))
            first, last = (eye - direction * eye[axis] / (direction[axis] or 1) for direction in directions)
            radians = math.atan2(np.cross(first, last)[axis], first @ last)
        else:
            behind, ahead = self.viewport.pixels(self._on_ring(axis, np.array([angle - 0.1, angle + 0.1])))
            radians = float(np.subtract(end, start) @ unit(ahead - behind)) / RING_RADIUS
        return self.pose.rotate(self.node, about_axis(np.eye(3)[axis], radians))

    def _rotated_by(self, rotation: F64) -> Pose:
        return with_rotation(self.pose, self.node, multiply(rotation, self.pose.rotation[self.node]))


def with_rotation(pose: Pose, node: int, rotation: F64) -> Pose:
    rotations = pose.rotation.copy()
    rotations[node] = rotation
    return pose.replace(rotation=rotations)


def with_node_moved(model: Model, pose: Pose, node: int, shift: F64) -> Pose:
    """`pose` with a node moved by a vector of the world."""
    x, y, z = np.linalg.pinv(model._asset.parent_transforms(pose)[node, :3, :3]) @ shift
    return pose.translate(node, x=x, y=y, z=z)


def changed_alike(pose: Pose, before: Pose, after: Pose) -> Pose:
    """`pose`, with the change from `before` to `after` made to it too. Turns are in each parent's frame."""
    is_turned = (before.rotation != after.rotation).any(axis=1, keepdims=True)
    turned = multiply(multiply(after.rotation, inverse(before.rotation)), pose.rotation)
    return pose.replace(
        translation=pose.translation + (after.translation - before.translation),
        rotation=np.where(is_turned, turned, pose.rotation),
        scale=pose.scale + (after.scale - before.scale),
        morphs=pose.morphs + (after.morphs - before.morphs),
    )


def angles_from(rest: Pose, pose: Pose, node: int) -> list[float]:
    """The Euler angles in degrees for which `rest.rotate(node, x=, y=, z=)` gives the rotation in `pose`."""
    rotation = rotation_matrix(multiply(inverse(rest.rotation[node]), pose.rotation[node]))
    y = math.atan2(rotation[0, 2], level := math.hypot(rotation[0, 0], rotation[0, 1]))
    if level < 1e-7:  # gimbal lock: x and z rotate about the same axis
        return [math.degrees(math.atan2(rotation[2, 1], rotation[1, 1])), math.degrees(y), 0.0]
    x, z = math.atan2(-rotation[1, 2], rotation[2, 2]), math.atan2(-rotation[0, 1], rotation[0, 0])
    return [math.degrees(angle) for angle in (x, y, z)]


def with_angles(rest: Pose, pose: Pose, node: int, angles: list[float]) -> Pose:
    x, y, z = angles
    return with_rotation(pose, node, rest.rotate(node, x=x, y=y, z=z).rotation[node])


def restored(pose: Pose, node: int, rest: Pose) -> Pose:
    """`pose` with one node's transform reset to that of `rest`."""
    chosen = (np.arange(len(pose.rig.names)) == node)[:, None]
    return pose.replace(
        translation=np.where(chosen, rest.translation, pose.translation),
        rotation=np.where(chosen, rest.rotation, pose.rotation),
        scale=np.where(chosen, rest.scale, pose.scale),
    )


def _rotation_between(start: F64, end: F64, axis: F64) -> F64:
    """The quaternion that rotates `start` to `end` about `axis`, which is perpendicular to both."""
    return about_axis(axis, math.atan2(np.cross(start, end) @ unit(axis), start @ end))
