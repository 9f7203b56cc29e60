"""The rest pose, from the objects' world matrices.

A node has a translation, a rotation and a scale, so it can't hold the shear that a parent-relative matrix may
have. Pivots stay exact all the same, and the remainder goes into the vertices.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError
from morphpose._base.messages import listed
from morphpose._base.names import unique_names
from morphpose._base.transforms import IDENTITY, about_axis, compose, nearest_quaternion, rotation_matrix
from morphpose._formats.ase.hierarchy import parents_by_name, parents_first
from morphpose._formats.ase.keys import Controller, Controllers
from morphpose._formats.common.parsed import Parsed
from morphpose._geometry.deformation import world_matrices

# The ways to mirror by scaling. 3ds Max's own is the first.
MIRRORS = np.array([(-1.0, -1, -1), (-1, 1, 1), (1, -1, 1), (1, 1, -1)])

# Files have four decimals, so shear below this share of the scale is rounding.
SHEAR = 2e-3


class AseNodes:
    """The objects as a rig. Arrays are in the rig's order, and end with a row for the world, at index -1."""

    def __init__(self, parsed: Parsed, keys: Controllers) -> None:
        objects = parsed["objects"]
        names = parsed.strings(objects["name"])
        parents = parents_by_name(names, parsed.strings(objects["parent"]), parsed.source)
        order = np.array(parents_first(parents, names, objects["line"].tolist()), int)
        self.of_object: list[int] = np.argsort(order).tolist()
        unique = unique_names(names, "node")
        self.rig = Rig(
            [unique[index] for index in order],
            np.array([*self.of_object, -1])[parents][order] if names else [],
        )

        self.written = np.concatenate([_written_matrices(objects)[order], np.eye(4)[None]])
        self._replace_flat_matrices(parsed)
        # Each node's axes within its object's: turned only to let it follow scale keys along slanted axes.
        self.frames = np.tile(np.eye(3), (len(order) + 1, 1, 1))
        for (owner, channel), own in keys.items():
            if channel == "scale":
                self.frames[self.of_object[owner]] = _common_axes(own)
        self.rest, self.world = self._rest_pose(keys)

    def _replace_flat_matrices(self, parsed: Parsed) -> None:
        linear = self.written[:, :3, :3]
        sizes = np.linalg.norm(linear, axis=1)
        flat = ~(abs(np.linalg.det(linear)) > 1e-9 * sizes.prod(axis=1)) | (sizes.min(axis=1) < 1e-20)
        if flat.any():
            names = listed([self.rig.names[node] for node in np.flatnonzero(flat)])
            parsed.source.warn(
                f"some objects are scaled to nothing, and were given the world's axes: {names}"
            )
            linear[flat] = np.eye(3)

    def _rest_pose(self, keys: Controllers) -> tuple[Pose, F64]:
        parents = self.rig.parents
        linear = self.written[:, :3, :3] @ self.frames
        local = np.linalg.inv(linear)[parents] @ linear[:-1]
        rotation = nearest_quaternion(_evenly_scaled(local) * self._mirrors(local, keys)[:, None])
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

    def _mirrors(self, local: F64, keys: Controllers) -> F64:
        """The signs of each node's scale.

        A mirror can be written with several choices of signs. For an animated node, this picks the one that
        agrees with its first keys.
        """
        mirrored = np.linalg.det(local) < 0
        turns, turning = np.tile(IDENTITY, (len(local), 1)), np.zeros(len(local), bool)
        stated = {}
        for (owner, channel), own in keys.items():
            node = self.of_object[owner]
            if mirrored[node] and channel == "rotation":
                turns[node], turning[node] = own.values[0, :4], True
            elif mirrored[node] and channel == "scale" and own.values[0, :3].prod() < 0:
                stretch = self.frames[node].T @ own.stretches(own.values[:, :3])[0] @ self.frames[node]
                stated[node] = np.where(stretch.diagonal() < 0, -1.0, 1.0)
        axes = self.frames[self.rig.parents].swapaxes(1, 2) @ rotation_matrix(turns) @ self.frames[:-1]
        agreement = ((axes * local).sum(axis=1) / np.linalg.norm(local, axis=1)) @ MIRRORS.T
        best = np.where(turning & (agreement.max(axis=1) < 2.5), 0, agreement.argmax(axis=1))
        signs = np.where(mirrored[:, None], MIRRORS[best], 1.0)
        for node, own_signs in stated.items():
            if own_signs.prod() < 0:
                signs[node] = own_signs
        return signs


def _written_matrices(objects: NDArray[Any]) -> F64:
    """World matrices for column vectors, from *TM_ROW0..3, or else from their parts."""
    matrices = compose(objects["position"], about_axis(objects["axis"], -objects["angle"]), objects["scale"])
    has_rows = objects["has_rows"] != 0
    matrices[has_rows, :3] = objects["rows"][has_rows].swapaxes(1, 2)
    return np.clip(matrices, -1e38, 1e38)


def _evenly_scaled(matrices: F64) -> F64:
    scaled: F64 = matrices / abs(matrices).max(axis=(1, 2), keepdims=True, initial=0)
    return scaled


def has_shear(stretches: F64) -> bool:
    """Whether any of these matrices (K, 3, 3) does more than scale along the axes."""
    sizes = abs(stretches).max(axis=(1, 2), keepdims=True)
    return bool((abs(stretches * (1 - np.eye(3))) > SHEAR * sizes).any())


def _common_axes(keys: Controller) -> F64:
    """The axes along which all these scale keys act. They are the object's own, unless others fit better."""
    factors = keys.values[:, :3]
    stretches = keys.stretches(factors)
    if has_shear(stretches):
        axes: F64 = keys.scale_axes[np.ptp(factors, axis=1).argmax()]
        if not has_shear(axes.T @ stretches @ axes):
            return axes
    return np.eye(3)
