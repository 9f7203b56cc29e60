"""Inferring a figure's up axis, front and unit, for files that don't declare them."""

from typing import cast

import numpy as np

from morphpose._base.arrays import F64, unit
from morphpose._body.humanoid import SIDES, Bones, Humanoid
from morphpose._geometry.axes import Axis, SignedAxis, WorldAxes, axis_vector, nearest_axis

ON_THE_FLOOR = 0.25  # of a leg's length; a joint that is this near to a height of 0 may be on the floor
# Millimetres, centimetres, inches, the unit of CMU's captures, decimetres, feet and metres.
USUAL_UNITS = np.array([0.001, 0.01, 0.0254, 0.0254 / 0.45, 0.1, 0.3048, 1.0])
HUMAN_LEG = 0.75  # metres from hip to ankle; between a child's and a tall adult's


def inferred_up(humanoid: Humanoid, frames: F64, expected: Axis) -> Axis:
    """The axis that the spine lies along in `frames` (N, J, 3), unless the figure is only lying down.

    A figure that lies down has a floor at 0 on the `expected` axis, and less clearly one on the spine's.
    """
    spine = unit(humanoid.spine(frames))
    axis = nearest_axis(spine.mean(axis=0))
    if axis[0] == "-" or (spine @ axis_vector(f"+{expected}")).mean() > 0.5:
        return expected
    floors = abs(np.median(frames[:, list(humanoid.bones.values())].min(axis=1), axis=0))
    expected_floor, spine_floor = floors["xyz".index(expected)], floors["xyz".index(axis[1])]
    is_lying = expected_floor < min(ON_THE_FLOOR * humanoid.leg_length(frames[0]), spine_floor)
    return expected if is_lying else cast(Axis, axis[1])


def inferred_unit(leg_length: float) -> float:
    """The usual unit, in metres, that makes a leg of this length most nearly human."""
    return float(USUAL_UNITS[abs(np.log(USUAL_UNITS * leg_length / HUMAN_LEG)).argmin()])


def facing(bones: Bones, positions: F64, up: F64) -> F64:
    """The level direction that a pose faces, by which side its left limbs are on; 0 if it has no sides."""
    pairs = [[bones.get((side, kind)) for side in SIDES] for kind in ("thigh", "upper arm")]
    across = (
        positions[left] - positions[right] for left, right in pairs if left is not None and right is not None
    )
    return unit(np.cross(sum(across, np.zeros(3)), up))


def has_swapped_sides(bones: Bones, positions: F64, up: F64) -> bool:
    """Whether toes point against the `facing`, as they do in a rig that is named as a viewer sees it."""
    if not all((side, kind) in bones for side in SIDES for kind in ("thigh", "foot", "toes")):
        return False
    thighs, feet, toes = (
        positions[[bones[side, kind] for side in SIDES]] for kind in ("thigh", "foot", "toes")
    )
    is_standing = (unit(thighs - feet) @ up > 0.9).all()
    return bool(is_standing and (unit(toes - feet) @ facing(bones, positions, up) < -0.5).all())


def inferred_front(direction: F64, up: Axis, *, is_posed: bool) -> SignedAxis:
    """The axis nearest to a level `direction`. A posed figure must be turned well away from the usual one."""
    usual = WorldAxes.usual(up)
    is_turned = direction @ usual.matrix[2] < np.cos(np.radians(70 if is_posed else 45))
    return nearest_axis(direction) if is_turned and direction.any() else usual.front
