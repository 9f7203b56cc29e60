"""Dual-quaternion skinning, as csrc/core/deform/dual.h describes it."""

from typing import NamedTuple

from morphpose._base.rotation_forms import TINY, AnyArray, Namespace, cross, dot, from_axes
from morphpose.autodiff._arrays import take, unstack
from morphpose.autodiff._blend import inverse, multiply

POLAR_STEPS = 4  # as in dual.c


class DualSkin(NamedTuple):
    bones: AnyArray  # (I, V) the heaviest first
    weights: AnyArray  # (I, V)
    fractions: AnyArray  # (V,) of dual-quaternion skinning; the rest is linear


def dual_skinned(
    xp: Namespace, matrices: AnyArray, skin: DualSkin, points: AnyArray, linear: AnyArray
) -> AnyArray:
    """Skin `points` (N, V, 3) by `matrices` (B, 3, 4, N). `linear` has them as linear skinning does."""
    bones, weights, fractions = skin
    x, y, z, origins = unstack(xp.permute_dims(matrices, (2, 3, 0, 1)))
    rotations = _polar_rotations(xp, [x, y, z])
    pure = (xp.concat([column, xp.zeros_like(column[..., :1])], axis=-1) for column in (x, y, z, origins))
    table = xp.stack([rotations, *(multiply(xp, column, rotations) for column in pure)])
    first, total = take(xp, rotations, bones[0], axis=1), 0
    for chosen, shares in zip(unstack(bones), unstack(weights), strict=True):
        rows = take(xp, table, chosen, axis=2)
        total = total + xp.where(dot(xp, rows[0], first) < 0, -shares[:, None], shares[:, None]) * rows
    rotation, *columns, dual = unstack(total)
    dual = dual + sum(column * points[..., axis, None] for axis, column in enumerate(columns))
    skinned = multiply(xp, dual, inverse(xp, rotation))[..., :3] / (dot(xp, rotation, rotation) + TINY)
    return linear + fractions[:, None] * (skinned - linear)


def _polar_rotations(xp: Namespace, axes: list[AnyArray]) -> AnyArray:
    """The rotations of matrices, given by columns, by Higham's iteration. A reflection scales by −1."""

    def halved(columns: list[AnyArray]) -> list[AnyArray]:
        size = xp.sqrt(sum(dot(xp, column, column) for column in columns) / 3 + TINY)
        return [column / (2 * size) for column in columns]

    for _ in range(POLAR_STEPS):
        x, y, z = axes = halved(axes)
        cofactors = halved([cross(xp, y, z), cross(xp, z, x), cross(xp, x, y)])
        is_mirrored = dot(xp, x, cofactors[0]) < 0
        axes = [
            xp.where(is_mirrored, -axis, axis) + other for axis, other in zip(axes, cofactors, strict=True)
        ]
    return from_axes(xp, *axes)
