"""Keeping the rest shape exact where a node's matrix has shear, which a pose can't hold.

A node's true world matrix is the rig's matrix times a remainder. That remainder is applied, once, to the
meshes and bones that are attached to the node.
"""

from dataclasses import replace

import numpy as np

from morphpose._base.arrays import F64, unit
from morphpose._geometry.parts import Attribute, Part, Shape

ROUNDING = 1e-5  # the relative error of a matrix that was printed to six digits
VISIBLE = 2e-3  # the smallest shear that is worth a warning


def shear_of(exact: F64, posed: F64) -> F64:
    """The largest error of each `posed` matrix, relative to the largest entry of the `exact` one."""
    size = abs(exact[..., :3, :3]).max(axis=(-2, -1))
    error: F64 = abs(exact - posed)[..., :3, :3].max(axis=(-2, -1)) / np.maximum(size, 1e-300)
    return error


def remainders(parents: list[int], exact: F64, posed: F64) -> dict[int, F64]:
    """The remainder (4, 4) of each node that has one, given the nodes' parent-relative matrices."""
    found: dict[int, F64] = {}
    for node, sheared in enumerate((shear_of(exact, posed) > ROUNDING).tolist()):
        if sheared or parents[node] in found:
            wanted = found.get(parents[node], np.eye(4))[:3, :3] @ exact[node, :3, :3]
            actual = posed[node, :3, :3]
            found[node] = np.eye(4)
            found[node][:3, :3] += np.linalg.pinv(actual) @ (wanted - actual)
    return found


def with_remainders(part: Part, remainder_of: dict[int, F64]) -> Part:
    """`part` with the remainders baked in, so that its rest shape matches the file's."""
    if part.skin:
        offsets = part.skin.offsets.copy()
        for bone, node in enumerate(part.skin.nodes.tolist()):
            if node in remainder_of:
                offsets[bone] = remainder_of[node] @ offsets[bone]
        return replace(part, skin=replace(part.skin, offsets=offsets))
    if part.node not in remainder_of:
        return part
    matrix, normals = remainder_of[part.node][:3, :3].T, part.normals
    cofactors = np.cross(matrix[[1, 2, 0]], matrix[[2, 0, 1]])
    attributes = dict(part.passthrough_attributes)
    if (tangents := attributes.get("TANGENT")) is not None and tangents.shape[1] == 4:
        attributes["TANGENT"] = np.hstack([unit(tangents[:, :3] @ matrix), tangents[:, 3:]], dtype=np.float32)
    return replace(
        part,
        positions=(part.positions @ matrix + remainder_of[part.node][:3, 3]).astype(np.float32),
        normals=normals and Attribute((normals.values @ cofactors).astype(np.float32), normals.corners),
        shapes=transformed_shapes(part.shapes, matrix),
        in_between_shapes=transformed_shapes(part.in_between_shapes, matrix),
        corrective_shapes=transformed_shapes(part.corrective_shapes, matrix),
        normal_shapes=transformed_shapes(part.normal_shapes, cofactors),
        passthrough_attributes=attributes,
        tangent_shapes=transformed_shapes(part.tangent_shapes, matrix),
    )


def transformed_shapes(shapes: dict[int, Shape], matrix: F64) -> dict[int, Shape]:
    return {
        morph: Shape(shape.vertices, (shape.deltas @ matrix).astype(np.float32))
        for morph, shape in shapes.items()
    }
