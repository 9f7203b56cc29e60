"""Rotations as the arrays that other programs use, to and from xyzw quaternions.

The functions that take `xp` work on the arrays of any library that follows the array API, of which it is the
namespace. Their gradients are finite everywhere, because `mp.autodiff` differentiates them.
"""

from typing import Any, Literal, get_args

import numpy as np

from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F64

Form = Literal["quaternion", "wxyz", "matrix", "6d", "axis-angle"]
Namespace = Any
AnyArray = Any

_SHAPES = {"quaternion": (4,), "wxyz": (4,), "matrix": (3, 3), "6d": (6,), "axis-angle": (3,)}
TINY = 1e-24  # a smaller squared length counts as 0; its powers in a gradient still fit in float32
SMALL_ANGLE = 1e-3  # a squared angle below which a series replaces the sine and cosine
# Each squaring doubles the power to which the ratio of the two largest eigenvalues is raised. This many
# separate two rotations that are 179.7° apart.
SQUARINGS = 14


def shape_of(form: str) -> tuple[int, ...]:
    """The shape of one rotation in a form, which must be known."""
    check_choice(form, "form", get_args(Form))
    return _SHAPES[form]


def in_form(quaternions: F64, form: str) -> F64:
    """Unit quaternions (..., 4) as a new array of another form."""
    shape_of(form)
    if form in ("quaternion", "wxyz"):
        return np.roll(quaternions, int(form == "wxyz"), axis=-1)
    if form == "axis-angle":
        vectors, cosines = quaternions[..., :3], quaternions[..., 3:]
        sines = np.linalg.norm(vectors, axis=-1, keepdims=True)
        angles = np.copysign(2 * np.arctan2(sines, abs(cosines)), cosines)
        return np.asarray(vectors * (angles / np.where(sines > 0, sines, 1)))
    rows = matrix_rows(*components(quaternions))
    if form == "6d":
        return np.stack([row[column] for column in range(2) for row in rows], axis=-1)
    return np.stack([np.stack(row, axis=-1) for row in rows], axis=-2)


def matrix_rows(x: AnyArray, y: AnyArray, z: AnyArray, w: AnyArray) -> list[list[AnyArray]]:
    """The entries of the rotation matrices of unit quaternions, row by row."""
    return [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]


def from_form(xp: Namespace, values: AnyArray, form: str) -> AnyArray:
    """The unit quaternions (..., 4) of rotations in any form. One that has no direction is the identity."""
    if form == "axis-angle":
        return from_axis_angle(xp, values)
    if form == "matrix":
        return top_eigenvectors(xp, quaternion_products(xp, *(values[..., axis] for axis in range(3))))
    if form == "6d":  # by Gram-Schmidt, as Zhou and others (2019) define it
        x, second = normalised(xp, values[..., :3], 0), values[..., 3:]
        y = normalised(xp, second - dot(xp, x, second) * x, 1)
        return from_axes(xp, x, y, cross(xp, x, y))
    return normalised(xp, xp.roll(values, -1, axis=-1) if form == "wxyz" else values, 3)


def from_axis_angle(xp: Namespace, vectors: AnyArray) -> AnyArray:
    squares = dot(xp, vectors, vectors)
    is_small = squares < SMALL_ANGLE
    angles = xp.sqrt(xp.where(is_small, 1.0, squares))
    scales = xp.where(is_small, 1 / 2 - squares * (1 / 48 - squares / 3840), xp.sin(angles / 2) / angles)
    cosines = xp.where(is_small, 1 - squares * (1 / 8 - squares / 384), xp.cos(angles / 2))
    return xp.stack([*components(scales * vectors), cosines[..., 0]], axis=-1)


def from_axes(xp: Namespace, x: AnyArray, y: AnyArray, z: AnyArray) -> AnyArray:
    """The quaternions of true rotation matrices, given by their columns."""
    return _longest_column(xp, quaternion_products(xp, x, y, z) + identity_like(xp, x))


def top_eigenvectors(xp: Namespace, matrices: AnyArray) -> AnyArray:
    """The unit eigenvector of the largest eigenvalue of each symmetric matrix (..., 4, 4), with w ≥ 0.

    It squares a shifted matrix repeatedly. A library's `eigh` has no gradient where any two eigenvalues are
    equal, and three are whenever the matrix comes from a single rotation.
    """
    identity = identity_like(xp, matrices)

    def traces(of: AnyArray) -> AnyArray:
        return xp.sum(of * identity, axis=(-2, -1), keepdims=True)

    traceless = matrices - traces(matrices) / 4 * identity
    # No eigenvalue of a traceless 4×4 matrix is larger than this, so the shift leaves none negative.
    bounds = xp.sqrt(0.75 * xp.sum(traceless * traceless, axis=(-2, -1), keepdims=True) + TINY)
    powers = (traceless / bounds + identity) / 2
    for step in range(SQUARINGS):
        powers = matmul(xp, powers, powers)
        if step % 3 == 2:  # often enough that float32 doesn't underflow
            powers = powers / traces(powers)
    return _longest_column(xp, powers / traces(powers))


def matmul(xp: Namespace, a: AnyArray, b: AnyArray) -> AnyArray:
    """`a @ b`. On a GPU, JAX would otherwise round float32 operands to ten bits."""
    return xp.matmul(a, b, precision="highest") if is_jax(xp) else a @ b


def components(vectors: AnyArray) -> list[AnyArray]:
    return [vectors[..., index] for index in range(vectors.shape[-1])]


def dot(xp: Namespace, a: AnyArray, b: AnyArray) -> AnyArray:
    """The dot products along the last axis, which is kept with a length of 1."""
    return xp.sum(a * b, axis=-1, keepdims=True)


def cross(xp: Namespace, a: AnyArray, b: AnyArray) -> AnyArray:
    (ax, ay, az), (bx, by, bz) = components(a), components(b)
    return xp.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def normalised(xp: Namespace, vectors: AnyArray, default_axis: int) -> AnyArray:
    """`vectors` scaled to length 1. One of no length becomes the unit vector along `default_axis`."""
    squares = dot(xp, vectors, vectors)
    default = identity_like(xp, vectors)[default_axis, : vectors.shape[-1]]
    return xp.where(squares < TINY, default, vectors / xp.sqrt(xp.where(squares < TINY, 1.0, squares)))


def identity_like(xp: Namespace, like: AnyArray) -> AnyArray:
    """The 4×4 identity. Only PyTorch needs to be told the device; JAX's arrays have none while traced."""
    return xp.eye(4, dtype=like.dtype, **({"device": like.device} if is_torch(xp) else {}))


def is_torch(xp: Namespace) -> bool:
    return bool(xp.__name__.endswith("torch"))


def is_jax(xp: Namespace) -> bool:
    return bool(xp.__name__ == "jax.numpy")


def quaternion_products(xp: Namespace, x: AnyArray, y: AnyArray, z: AnyArray) -> AnyArray:
    """The symmetric matrix that is 4 q qᵀ − I if the columns x, y and z are those of the rotation q."""
    (xx, yx, zx), (xy, yy, zy), (xz, yz, zz) = map(components, (x, y, z))
    rows = [
        [xx - yy - zz, xy + yx, xz + zx, zy - yz],
        [xy + yx, yy - xx - zz, yz + zy, xz - zx],
        [xz + zx, yz + zy, zz - xx - yy, yx - xy],
        [zy - yz, xz - zx, yx - xy, xx + yy + zz],
    ]
    return xp.stack([xp.stack(row, axis=-1) for row in rows], axis=-2)


def _longest_column(xp: Namespace, products: AnyArray) -> AnyArray:
    """The unit quaternion q, with w ≥ 0, of a multiple of q qᵀ."""
    best, largest = products[..., 3], products[..., 3, 3:]
    for index in range(3):
        diagonal = products[..., index, index : index + 1]
        best = xp.where(diagonal > largest, products[..., index], best)
        largest = xp.where(diagonal > largest, diagonal, largest)
    return normalised(xp, xp.where(best[..., 3:] < 0, -best, best), 3)
