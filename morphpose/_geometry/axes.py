"""Which way is up in a model's world, and which way the model faces."""

from __future__ import annotations

from functools import cache
from typing import Literal, NamedTuple, cast

import numpy as np

from morphpose._base.arrays import F64, frozen

Axis = Literal["x", "y", "z"]
SignedAxis = Literal["+x", "-x", "+y", "-y", "+z", "-z"]

USUAL_FRONT: dict[Axis, SignedAxis] = {"x": "+z", "y": "+z", "z": "-y"}


class WorldAxes(NamedTuple):
    up: Axis
    front: SignedAxis

    @staticmethod
    def usual(up: Axis) -> WorldAxes:
        return WorldAxes(up, USUAL_FRONT[up])

    @property
    def matrix(self) -> F64:
        """The rotation from the world to the *upright frame*, in which y is up and z is the front.

        Its rows are the figure's left (the right of a viewer in front), its up and its front.
        """
        return _matrix(self)


@cache
def _matrix(axes: WorldAxes) -> F64:
    up, front = axis_vector(f"+{axes.up}"), axis_vector(axes.front)
    matrix: F64 = np.array([np.cross(up, front), up, front]) + 0.0  # adding 0 turns −0 into 0
    return frozen(matrix)


def axis_vector(axis: str) -> F64:
    """The unit vector of a signed axis, such as "-z"."""
    return np.where(np.arange(3) == "xyz".index(axis[1]), -1.0 if axis[0] == "-" else 1.0, 0.0)


def nearest_axis(direction: F64) -> SignedAxis:
    index = int(abs(direction).argmax())
    return cast(SignedAxis, "+-"[bool(direction[index] < 0)] + "xyz"[index])
