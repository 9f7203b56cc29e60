"""The rest pose, from the objects' world matrices.

A node has a translation, a rotation and a scale, so it can't hold the shear that a parent-relative matrix may
have. Pivots still end up at their exact positions, and the shear is baked into the vertices.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.kinematics import world_matrices
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError
from morphpose._base.messages import listed
from morphpose._base.names import unique_names
from morphpose._base.transforms import IDENTITY, about_axis, compose, nearest_quaternion, rotation_matrix
from morphpose._formats.ase.hierarchy import parents_by_name, rig_order
from morphpose._formats.ase.keys import Controller, Controllers
from morphpose._formats.common.parsed import Parsed

# The signs of scale that give a reflection. 3ds Max uses the first.
MIRRORS = np.array([(-1.0, -1, -1), (-1, 1, 1), (1, -1, 1), (1, 1, -1)])

# Files have four decimals, so shear below this fraction of the scale is only rounding error.
SHEAR_TOLERANCE = 2e-3


class AseNodes:
    """The objects as a rig. Arrays are in the rig's order, and end with a row for the world, at index -1."""

    def __init__(self, parsed: Parsed, keys: Controllers) -> None:
        objects = parsed["objects"]
        names = parsed.strings(objects["name"])
        parents = parents_by_name(names, parsed.strings(objects["parent"]), parsed.source)
        order = np.array(rig_order(parents, names, objects["line"].tolist()), int)
        self.of_object: list[int] = np.argsort(order).tolist()
        unique = unique_names(names, "node")
        self.rig = Rig(
            [unique[index] for index in order],
            np.array([*self.of_object, -1])[parents][order] if names else [],
        )

        self.written = np.concatenate([_written_matrices(objects)[order], np.eye(4)[None]])
        self._replace_singular_matrices(parsed)
        # Each node's axes in its object's frame. They differ only if its scale keys act along oblique axes.
        self.frames = np.tile(np.eye(3), (len(order) + 1, 1, 1))
        for (owner, channel), controller in keys.items():
            if channel == "scale":
                self.frames[self.of_object[owner]] = _common_axes(controller)
        self.rest, self.world = self._rest_pose(keys)

    def _replace_singular_matrices(self, parsed: Parsed) -> None:
        linear = self.written[:, :3, :3]
        sizes = np.linalg.norm(linear, axis=1)
        singular = ~(abs(np.linalg.det(linear)) > 1e-9 * sizes.prod(axis=1)) | (sizes.min(axis=1) < 1e-20)
        if singular.any():
            names = listed([self.rig.names[node] for node in np.flatnonzero(singular)])
            parsed.source.warn(
                f"some objects are scaled to nothing, and were given the world's axes: {names}"
            )
            linear[singular] = np.eye(3)

    def _rest_pose(self, keys: Controllers) -> tuple[Pose, F64]:
        parents = self.rig.parents
        linear = self.written[:, :3, :3] @ self.frames
        local = np.linalg.inv(linear)[parents] @ linear[:-1]
        rotation = nearest_quaternion(_normalized(local) * self._scale_signs(local, keys)[:, None])
        scale = np.einsum("nij,nij->nj", rotation_matrix(rotation), local)
        try:
            pose = Pose(self.rig, rotation=rotation, scale=scale)
            world = np.concatenate([world_matrices(pose), np.eye(4)[None]])
            world[:, :3, 3] = pivots = self.written[:, :3, 3]
            steps = np.linalg.solve(world[parents, :3, :3], (pivots[:-1] - pivots[parents])[..., None])
            np.linalg.inv(world)
            return pose.replace(translation=steps[..., 0]), world
        except ValueError as error:
            raise FormatError("the objects' matrices are too distorted to form a hierarchy") from error

    def _scale_signs(self, local: F64, keys: Controllers) -> F64:
        """The signs of each node's scale.

        A mirror can be written with several choices of signs. For an animated node, this picks the one that
        agrees with its first keys.
        """
        mirrored = np.linalg.det(local) < 0
        first_rotations, has_rotation_keys = np.tile(IDENTITY, (len(local), 1)), np.zeros(len(local), bool)
        signs_in_keys = {}
        for (owner, channel), controller in keys.items():
            node = self.of_object[owner]
            if mirrored[node] and channel == "rotation":
                first_rotations[node], has_rotation_keys[node] = controller.values[0, :4], True
            elif mirrored[node] and channel == "scale" and controller.values[0, :3].prod() < 0:
                first_scale = controller.scale_matrices(controller.values[:, :3])[0]
                stretch = self.frames[node].T @ first_scale @ self.frames[node]
                signs_in_keys[node] = np.where(stretch.diagonal() < 0, -1.0, 1.0)
        axes = (
            self.frames[self.rig.parents].swapaxes(1, 2) @ rotation_matrix(first_rotations) @ self.frames[:-1]
        )
        agreement = ((axes * local).sum(axis=1) / np.linalg.norm(local, axis=1)) @ MIRRORS.T
        best = np.where(has_rotation_keys & (agreement.max(axis=1) < 2.5), 0, agreement.argmax(axis=1))
        signs = np.where(mirrored[:, None], MIRRORS[best], 1.0)
        for node, key_signs in signs_in_keys.items():
            if key_signs.prod() < 0:
                signs[node] = key_signs
        return signs


def _written_matrices(objects: NDArray[Any]) -> F64:
    """World matrices for column vectors, from *TM_ROW0..3, or else from position, rotation and scale."""
    matrices = compose(objects["position"], about_axis(objects["axis"], -objects["angle"]), objects["scale"])
    has_rows = objects["has_rows"] != 0
    matrices[has_rows, :3] = objects["rows"][has_rows].swapaxes(1, 2)
    return np.clip(matrices, -1e38, 1e38)


def _normalized(matrices: F64) -> F64:
    scaled: F64 = matrices / abs(matrices).max(axis=(1, 2), keepdims=True, initial=0)
    return scaled


def has_shear(scale_matrices: F64) -> bool:
    """Whether any of these matrices (K, 3, 3) does more than scale along the axes."""
    sizes = abs(scale_matrices).max(axis=(1, 2), keepdims=True)
    return bool((abs(scale_matrices * (1 - np.eye(3))) > SHEAR_TOLERANCE * sizes).any())


def _common_axes(keys: Controller) -> F64:
    """The axes along which all these scale keys act: the object's axes, unless others avoid shear."""
    factors = keys.values[:, :3]
    scale_matrices = keys.scale_matrices(factors)
    if has_shear(scale_matrices):
        axes: F64 = keys.scale_axes[np.ptp(factors, axis=1).argmax()]
        if not has_shear(axes.T @ scale_matrices @ axes):
            return axes
    return np.eye(3)
