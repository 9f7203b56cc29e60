"""Blending poses. Each rotation method follows its namesake in csrc/core/blend."""

import math

from morphpose._animation.blend import ROTATION_METHODS
from morphpose._base.arguments import check_choice
from morphpose._base.rotation_forms import (
    TINY,
    AnyArray,
    Namespace,
    components,
    cross,
    dot,
    from_axis_angle,
    matmul,
    normalised,
    top_eigenvectors,
)
from morphpose._base.transforms import product
from morphpose.autodiff._arrays import ArrayKind, check_shape
from morphpose.autodiff._poses import Poses, arrays_of, flat_batch

NEWTON_STEPS = 6  # towards a geodesic mean; each doubles the correct digits
SMALL_SINE = 1e-4  # the squared sine of half an angle, below which a series replaces its arctangent


def blend(keys: Poses, weights: AnyArray, rotation: str = "matrix") -> Poses:
    """Blend poses by weights, as `mp.blend` does, with gradients for both.

    Parameters
    ----------
    keys : Poses
        A batch of K poses.
    weights : array (..., K)
        They are neither clamped nor normalised, and nor are the morphs that result.
    rotation : {"matrix", "nlerp", "geodesic"}
        How rotations are averaged.

    Returns
    -------
    Poses
        A batch of shape (...).

    Examples
    --------
    >>> import morphpose as mp
    >>> space = mp.samples.dance()
    >>> keys = mp.autodiff.from_pose(space.poses, like=space.sites)
    >>> mp.autodiff.blend(keys, space.weights([(0, 0.5), (1, 0)])).rotation.shape
    (2, 17, 4)
    """
    check_choice(rotation, "rotation", ROTATION_METHODS)
    given = arrays_of(keys)
    kind = ArrayKind.of(*given, weights)
    if given[1].ndim < 2 or not given[3].ndim:
        raise ValueError("keys must have rotations of shape (K, J, 4), and morphs of shape (K, M)")
    flat, shape = flat_batch(kind, keys, given[1].shape[-2], given[3].shape[-1])
    if len(shape) != 1 or not shape[0]:
        raise ValueError(f"keys must be a batch of shape (K,), with K at least 1, not {shape}")
    xp, amounts = kind.xp, kind.floats(weights)
    check_shape(amounts, "weights", *shape)
    rows = xp.reshape(amounts, (-1, *shape))
    blended = Poses(
        _weighted_sums(xp, rows, flat.translation),
        _mean_rotations(xp, rows, flat.rotation, rotation),
        _weighted_sums(xp, rows, flat.scale),
        _weighted_sums(xp, rows, flat.morphs),
    )
    return Poses(*(xp.reshape(array, (*amounts.shape[:-1], *array.shape[1:])) for array in blended))


def _weighted_sums(xp: Namespace, weights: AnyArray, values: AnyArray) -> AnyArray:
    """`weights` (N, K) times `values` (K, ...)."""
    sums = matmul(xp, weights, xp.reshape(values, (len(values), math.prod(values.shape[1:]))))
    return xp.reshape(sums, (len(weights), *values.shape[1:]))


def _mean_rotations(xp: Namespace, weights: AnyArray, keys: AnyArray, method: str) -> AnyArray:
    """The means (N, J, 4), each with the sign that is nearer to its heaviest key."""
    products = keys[..., :, None] * keys[..., None, :]
    heaviest = xp.take(keys, xp.argmax(weights, axis=1), axis=0)
    if method == "nlerp":
        aligned = _nearer_sign(xp, keys, top_eigenvectors(xp, xp.mean(products, axis=0)))
        sums = _weighted_sums(xp, weights, aligned)
        means = normalised(xp, xp.where(dot(xp, sums, sums) < TINY, heaviest, sums), 3)
    else:
        means = top_eigenvectors(xp, _weighted_sums(xp, weights, products))
    if method == "geodesic":
        means = _geodesic_means(xp, weights, keys, means)
    return _nearer_sign(xp, means, heaviest)


def _nearer_sign(xp: Namespace, quaternions: AnyArray, others: AnyArray) -> AnyArray:
    return xp.where(dot(xp, quaternions, others) < 0, -quaternions, quaternions)


def multiply(xp: Namespace, a: AnyArray, b: AnyArray) -> AnyArray:
    return xp.stack(product(components(a), components(b)), axis=-1)


def inverse(xp: Namespace, quaternions: AnyArray) -> AnyArray:
    return xp.concat([-quaternions[..., :3], quaternions[..., 3:]], axis=-1)


def _geodesic_means(xp: Namespace, weights: AnyArray, keys: AnyArray, means: AnyArray) -> AnyArray:
    """Newton's method from the matrix `means`, as in geodesic.c. A sum of 0 or less has no mean."""
    totals = xp.sum(weights, axis=1, keepdims=True)
    has_mean = totals > 1e-12 * xp.max(xp.abs(weights), axis=1, keepdims=True)
    shares = xp.where(has_mean, weights / xp.where(has_mean, totals, 1.0), 0.0)[..., None, None]
    # In an extrapolation, the rotation to a key is followed past 180°, so that the mean doesn't reverse.
    is_followed = (shares < 0) | (xp.sum(xp.where(shares < 0, shares, 0.0), axis=1, keepdims=True) < -1)
    expected = None
    for _ in range(NEWTON_STEPS):
        relative = multiply(xp, inverse(xp, means)[:, None], keys)
        vectors, sideways, along = _rotation_vectors(xp, relative, expected, is_followed)
        residual = xp.sum(shares * vectors, axis=1)
        rows = [xp.sum(shares * along * vectors * vectors[..., axis, None], axis=1) for axis in range(3)]
        step = _newton_step(xp, rows, xp.sum(shares * sideways, axis=1), residual)
        means, expected = multiply(xp, means, from_axis_angle(xp, step)), vectors - step[:, None]
    return normalised(xp, means, 3)


def _rotation_vectors(
    xp: Namespace, quaternions: AnyArray, expected: AnyArray | None, is_followed: AnyArray
) -> tuple[AnyArray, AnyArray, AnyArray]:
    """The rotation vectors r, and the factors a and b of each one's Hessian, a I + b r rᵀ."""
    signed = xp.where(quaternions[..., 3:] < 0, -quaternions, quaternions)
    axes, cosines = signed[..., :3], signed[..., 3:]
    squares = dot(xp, axes, axes)
    is_small = squares < SMALL_SINE
    sines = xp.sqrt(xp.where(is_small, 1.0, squares))
    angles = 2 * xp.atan2(sines, cosines)
    if expected is not None:
        turns = xp.round((dot(xp, expected, axes) / sines - angles) / math.tau)
        angles = angles + math.tau * xp.where(is_followed, turns, 0.0)
    ratios = xp.where(is_small, 2 + squares * (1 / 3 + squares * 0.15), angles / sines)
    sideways = ratios * cosines / 2
    return ratios * axes, sideways, xp.where(is_small, 1 / 12, (1 - sideways) / angles**2)


def _newton_step(xp: Namespace, rows: list[AnyArray], diagonal: AnyArray, residual: AnyArray) -> AnyArray:
    """Solve for the Hessian that is `rows` plus `diagonal`; or if it isn't safely positive, the residual."""
    units = [xp.concat([diagonal * (row == axis) for axis in range(3)], axis=-1) for row in range(3)]
    x, y, z = (row + unit for row, unit in zip(rows, units, strict=True))
    adjugate = cross(xp, y, z), cross(xp, z, x), cross(xp, x, y)
    determinant = dot(xp, x, adjugate[0])
    is_stable = (x[..., :1] > 0) & (adjugate[2][..., 2:] > 0) & (determinant > 0.01)
    solved = xp.concat([dot(xp, row, residual) for row in adjugate], axis=-1)
    return xp.where(is_stable, solved / xp.where(is_stable, determinant, 1.0), residual)
