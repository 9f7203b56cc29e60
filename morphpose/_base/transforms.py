"""Quaternions (xyzw) and affine matrices (for column vectors), over any leading axes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64, unit
from morphpose._base.rotation_forms import components, from_axes, matrix_rows, quaternion_products

IDENTITY = (0.0, 0.0, 0.0, 1.0)


def multiply(a: ArrayLike, b: ArrayLike) -> F64:
    """The rotation `b` followed by `a`."""
    return np.stack(
        product(*(np.moveaxis(np.asarray(quaternion, np.float64), -1, 0) for quaternion in (a, b))), axis=-1
    )


def product(a: Iterable[Any], b: Iterable[Any]) -> list[Any]:
    """As `multiply`, for quaternions given as four components, each a number or an array."""
    (ax, ay, az, aw), (bx, by, bz, bw) = a, b
    x = aw * bx + ax * bw + ay * bz - az * by
    y = aw * by - ax * bz + ay * bw + az * bx
    z = aw * bz + ax * by - ay * bx + az * bw
    return [x, y, z, aw * bw - ax * bx - ay * by - az * bz]


def inverse(quaternion: F64) -> F64:
    return quaternion * (-1, -1, -1, 1)


def about_axis(axis: ArrayLike, radians: ArrayLike) -> F64:
    """The quaternion of a right-handed rotation about `axis`. A zero axis gives the identity."""
    direction = unit(np.asarray(axis))
    half = np.where(direction.any(axis=-1), np.asarray(radians, np.float64) / 2, 0.0)[..., None]
    return np.concatenate([direction * np.sin(half), np.cos(half)], axis=-1)


def degrees_between(a: F64, b: F64) -> F64:
    """The angle of the shortest rotation from one unit quaternion to another."""
    chord = np.minimum(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1))
    angle: F64 = np.degrees(4 * np.arcsin(chord / 2))
    return angle


def rotation_matrix(quaternion: ArrayLike) -> F64:
    rows = matrix_rows(*components(np.asarray(quaternion, np.float64)))
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def quaternion_of(rotation: F64) -> F64:
    """The quaternion of a true rotation matrix, with w ≥ 0."""
    return np.asarray(from_axes(np, *components(rotation)))


def nearest_quaternion(matrix: F64) -> F64:
    """The rotation closest to any 3×3 matrix, with w ≥ 0 (Bar-Itzhack, 2000)."""
    best = np.linalg.eigh(quaternion_products(np, *components(matrix)))[1][..., -1]
    return np.where(best[..., 3:] < 0, -best, best)


def swing(start: F64, end: F64) -> F64:
    """The matrix of the shortest rotation from one direction (3,) to another; the identity if either is 0."""
    a, b = unit(start), unit(end)
    axis = np.cross(a, b)
    if a @ b < 0 and not unit(axis, 1e-9).any():
        axis = np.cross(a, np.eye(3)[abs(a).argmin()])
    return rotation_matrix(about_axis(axis, np.arctan2(np.linalg.norm(np.cross(a, b)), a @ b)))


def rotations_of(matrices: F64) -> F64:
    """The rotation part of affine matrices (..., 4, 4). A mirror counts as a scale of −1 on every axis."""
    linear = matrices[..., :3, :3]
    signs = np.where(np.linalg.det(linear) < 0, -1, 1)[..., None, None]
    rotations: F64 = signs * np.swapaxes(unit(np.swapaxes(linear, -1, -2)), -1, -2)
    skewed = abs(np.swapaxes(rotations, -1, -2) @ rotations - np.eye(3)).max(axis=(-2, -1)) > 1e-6
    rotations[skewed] = rotation_matrix(nearest_quaternion(rotations[skewed]))
    return rotations


def compose(translation: ArrayLike, rotation: ArrayLike, scale: ArrayLike) -> F64:
    """The 4×4 matrix that scales, rotates and then translates."""
    linear = rotation_matrix(rotation) * np.asarray(scale)[..., None, :]
    matrix = np.zeros((*np.broadcast_shapes(linear.shape[:-2], np.shape(translation)[:-1]), 4, 4))
    matrix[..., :3, :3] = linear
    matrix[..., :3, 3] = translation
    matrix[..., 3, 3] = 1
    return matrix


def decompose(matrix: F64) -> tuple[F64, F64, F64]:
    """The translation, rotation and scale closest to a finite 4×4 matrix. Shear is dropped.

    A mirror goes into the scale of the one axis that leaves the smallest rotation.
    """
    axes = np.swapaxes(unit(np.swapaxes(matrix[..., :3, :3], -1, -2)), -1, -2)
    most_reversed = np.diagonal(axes, axis1=-2, axis2=-1).argmin(axis=-1)
    flipped = (np.linalg.det(axes) < 0)[..., None] & (np.arange(3) == most_reversed[..., None])
    return nearest_placement(matrix, np.where(flipped, -1.0, 1.0))


def nearest_placement(matrix: F64, signs: F64) -> tuple[F64, F64, F64]:
    """As `decompose`, for a scale that has these `signs` (..., 3)."""
    axes = np.swapaxes(unit(np.swapaxes(matrix[..., :3, :3], -1, -2)), -1, -2)
    rotation = nearest_quaternion(axes * signs[..., None, :])
    scale = np.einsum("...ij,...ij->...j", rotation_matrix(rotation), matrix[..., :3, :3])
    return matrix[..., :3, 3].copy(), rotation, scale
